//! Frontmatter values, read in place from one packed string.
//!
//! A value is packed as its kind, its length in bytes, a colon and its content: `p3:tea`. A list
//! holds its items and a map its keys and values in turn. One string literal a skill costs rustc
//! far less than a tree of expressions, and needs no relocations in the binary.

use std::fmt;

use crate::text::json::{write_list, write_map, write_string};

/// A frontmatter value: a scalar, a list or a map. It borrows from its skill and never allocates.
///
/// Scalars keep their text, so `version: 1.10` is `"1.10"` to [`as_str`](Self::as_str). The other
/// accessors type them by the YAML 1.2 core schema.
///
/// ```
/// # use include_skill::Skill;
/// # let source = "---\nname: tea\ndescription: Brews tea.\nkettle: {litres: 1.5, whistles: true}\n---\nBoil.";
/// # let skill = Skill::from_files([("SKILL.md", source)])?;
/// // kettle: {litres: 1.5, whistles: true}
/// let kettle = skill.frontmatter().get("kettle").unwrap();
/// assert_eq!(kettle.get("litres").unwrap().as_f64(), Some(1.5));
/// assert_eq!(kettle.to_json(), r#"{"litres":1.5,"whistles":true}"#);
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Value<'a> {
    kind: Kind,
    content: &'a str,
}

/// The first byte of a packed value.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// An unquoted scalar, whose type follows from its text.
    Plain = b'p',
    /// A quoted or block scalar, which is always text.
    Text = b't',
    /// Its content is its items.
    List = b'l',
    /// Its content is its keys and values in turn.
    Map = b'm',
}

impl Kind {
    /// Appends a value of this kind to `packed`.
    #[inline]
    pub fn pack(self, content: &str, packed: &mut String) {
        packed.push(char::from(self as u8));
        packed.push_str(&content.len().to_string());
        packed.push(':');
        packed.push_str(content);
    }
}

impl<'a> Value<'a> {
    fn take(packed: &mut &'a str) -> Option<Self> {
        let kind = match packed.as_bytes().first()? {
            b'p' => Kind::Plain,
            b't' => Kind::Text,
            b'l' => Kind::List,
            b'm' => Kind::Map,
            _ => return None,
        };
        let (length, rest) = packed[1..].split_once(':')?;
        let (content, rest) = rest.split_at_checked(length.parse().ok()?)?;
        *packed = rest;
        Some(Self { kind, content })
    }

    /// The value of this key, if this is a map that has it.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nvalue: {leaf: green}\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // value: {leaf: green}
    /// let value = skill.frontmatter().get("value").unwrap();
    /// assert_eq!(value.get("leaf").unwrap().as_str(), Some("green"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn get(self, key: &str) -> Option<Value<'a>> {
        let (_, value) = self.as_map()?.find(|(name, _)| *name == key)?;
        Some(value)
    }

    /// Whether this is `null`, `~` or nothing at all.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nvalue: ~\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // value: ~
    /// let value = skill.frontmatter().get("value").unwrap();
    /// assert!(value.is_null());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn is_null(self) -> bool {
        matches!(self.plain(), Some("" | "~" | "null" | "Null" | "NULL"))
    }

    /// The text of any scalar but null.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nvalue: 1.10\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // value: 1.10
    /// let value = skill.frontmatter().get("value").unwrap();
    /// assert_eq!(value.as_str(), Some("1.10"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn as_str(self) -> Option<&'a str> {
        scalar(self).filter(|_| !self.is_null())
    }

    /// The value of an unquoted `true` or `false`.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nvalue: true\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // value: true
    /// let value = skill.frontmatter().get("value").unwrap();
    /// assert_eq!(value.as_bool(), Some(true));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn as_bool(self) -> Option<bool> {
        match self.plain()? {
            "true" | "True" | "TRUE" => Some(true),
            "false" | "False" | "FALSE" => Some(false),
            _ => None,
        }
    }

    /// The value of an unquoted integer.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nvalue: 0x10\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // value: 0x10
    /// let value = skill.frontmatter().get("value").unwrap();
    /// assert_eq!(value.as_i64(), Some(16));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        self.integer()?.try_into().ok()
    }

    /// The value of an unquoted number.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nvalue: 1.5\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // value: 1.5
    /// let value = skill.frontmatter().get("value").unwrap();
    /// assert_eq!(value.as_f64(), Some(1.5));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[inline]
    pub fn as_f64(self) -> Option<f64> {
        let text = self.plain()?;
        match text {
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Some(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Some(f64::NEG_INFINITY),
            ".nan" | ".NaN" | ".NAN" => Some(f64::NAN),
            // Rust would also read `inf` and `nan`, which are words to YAML.
            _ if text.bytes().all(|byte| b"0123456789+-.eE".contains(&byte)) => text.parse().ok(),
            _ => self.integer().map(|integer| integer as f64),
        }
    }

    /// The items of a list.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nvalue: [green, black]\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // value: [green, black]
    /// let value = skill.frontmatter().get("value").unwrap();
    /// let leaves = value.as_list().unwrap().filter_map(|leaf| leaf.as_str());
    /// assert!(leaves.eq(["green", "black"]));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn as_list(self) -> Option<impl Iterator<Item = Value<'a>> + Clone> {
        (self.kind == Kind::List).then_some(items(self))
    }

    /// The keys and values of a map, in the order they were written.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nvalue: {green: 2, black: 4}\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // value: {green: 2, black: 4}
    /// let value = skill.frontmatter().get("value").unwrap();
    /// assert!(value.as_map().unwrap().map(|(leaf, _)| leaf).eq(["green", "black"]));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn as_map(self) -> Option<impl Iterator<Item = (&'a str, Value<'a>)> + Clone> {
        let mut rest = self.content;
        let next = move || Some((Self::take(&mut rest)?.content, Self::take(&mut rest)?));
        (self.kind == Kind::Map).then_some(std::iter::from_fn(next))
    }

    /// The value as JSON. `.inf` and `.nan`, which JSON lacks, become strings.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nvalue: [2, \"2\"]\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // value: [2, "2"]
    /// let value = skill.frontmatter().get("value").unwrap();
    /// assert_eq!(value.to_json(), r#"[2,"2"]"#);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[inline]
    pub fn to_json(self) -> String {
        let mut json = String::new();
        write_json(self, &mut json);
        json
    }

    #[inline]
    fn integer(self) -> Option<i128> {
        let text = self.plain()?;
        let (digits, radix) = match text.split_at_checked(2) {
            Some(("0x", digits)) => (digits, 16),
            Some(("0o", digits)) => (digits, 8),
            _ => return text.parse().ok(),
        };
        let signed = digits.starts_with(['+', '-']);
        i128::from_str_radix(digits, radix).ok().filter(|_| !signed)
    }

    fn plain(self) -> Option<&'a str> {
        (self.kind == Kind::Plain).then_some(self.content)
    }
}

/// Reads a packed value. What is none reads as null.
pub fn unpack(mut packed: &str) -> Value<'_> {
    Value::take(&mut packed).unwrap_or(Value {
        kind: Kind::Plain,
        content: "",
    })
}

/// The text of anything but a list or a map, even of `null`.
pub fn scalar(value: Value<'_>) -> Option<&str> {
    matches!(value.kind, Kind::Plain | Kind::Text).then_some(value.content)
}

/// The items of a list. Anything else has none.
pub fn items(value: Value<'_>) -> impl Iterator<Item = Value<'_>> + Clone {
    let mut rest = match value.kind {
        Kind::List => value.content,
        _ => "",
    };
    std::iter::from_fn(move || Value::take(&mut rest))
}

#[inline]
fn write_json(value: Value<'_>, json: &mut String) {
    if let Some(entries) = value.as_map() {
        write_map(entries, json, write_json);
    } else if let Some(items) = value.as_list() {
        write_list(items, ['[', ']'], json, write_json);
    } else if let Some(flag) = value.as_bool() {
        json.push_str(&flag.to_string());
    } else if let Some(integer) = value.integer() {
        json.push_str(&integer.to_string());
    } else if let Some(number) = value.as_f64().filter(|number| number.is_finite()) {
        json.push_str(&format!("{number:?}"));
    } else if let Some(text) = value.as_str() {
        write_string(text, json);
    } else {
        json.push_str("null");
    }
}

impl fmt::Debug for Value<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_json())
    }
}
