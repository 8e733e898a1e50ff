//! The value of a named argument.

use std::borrow::Cow;

use include_skill_format::text::json;

/// The value of a named argument: text, a number, a boolean, or an `Option` or list of those.
///
/// Text fills a placeholder as it is; anything else fills it as JSON.
///
/// ```
/// # use include_skill::Skill;
/// let skill = Skill::builder("tea", "Brews tea.").instructions("Pour {{cups}}.").build()?;
/// let prompt = skill.call().arg("cups", ["mug", "glass"]).render()?;
/// assert!(prompt.ends_with(r#"Pour ["mug","glass"]."#));
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument(Form);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Form {
    Text(String),
    Json(String),
}

impl Argument {
    /// A value that a JSON library has already serialized. The text is not checked.
    ///
    /// Pass a string through `From` instead, or its quotes will show in the instructions.
    ///
    /// ```
    /// # use include_skill::{Argument, Skill};
    /// let skill = Skill::builder("tea", "Brews tea.").instructions("Use {{kettle}}.").build()?;
    /// let call = skill.call().arg("kettle", Argument::json(r#"{"litres":2}"#));
    /// assert!(call.render()?.ends_with(r#"Use {"litres":2}."#));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn json(json: impl Into<String>) -> Self {
        Self(Form::Json(json.into()))
    }

    #[inline]
    pub(crate) fn as_str(&self) -> &str {
        let (Form::Text(text) | Form::Json(text)) = &self.0;
        text
    }

    #[inline]
    pub(crate) fn write_json(&self, out: &mut String) {
        match &self.0 {
            Form::Text(text) => json::write_string(text, out),
            Form::Json(json) => out.push_str(json),
        }
    }
}

macro_rules! convert {
    ($form:ident: $($source:ty),*) => {$(
        impl From<$source> for Argument {
            #[inline]
            fn from(value: $source) -> Self {
                Self(Form::$form(value.to_string()))
            }
        }
    )*};
}

convert!(Text: &str, &String, String, Cow<'_, str>, char);
convert!(Json: bool, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

macro_rules! convert_float {
    ($($source:ty),*) => {$(
        impl From<$source> for Argument {
            #[inline]
            fn from(value: $source) -> Self {
                let form = if value.is_finite() { Form::Json } else { Form::Text };
                Self(form(format!("{value:?}")))
            }
        }
    )*};
}

convert_float!(f32, f64);

impl<T: Into<Argument>> From<Option<T>> for Argument {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or_else(|| Self::json("null"), Into::into)
    }
}

impl<T: Into<Argument>> From<Vec<T>> for Argument {
    #[inline]
    fn from(items: Vec<T>) -> Self {
        let mut list = String::new();
        let write = |item: T, out: &mut String| item.into().write_json(out);
        json::write_list(items.into_iter(), ['[', ']'], &mut list, write);
        Self::json(list)
    }
}

impl<T: Into<Argument>, const N: usize> From<[T; N]> for Argument {
    #[inline]
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}
