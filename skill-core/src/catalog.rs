//! The catalog: what a model is told of each skill before it activates one.

use include_skill_format::text::joined;

use crate::{Skill, SkillSet};

const DEFAULT_BUDGET: usize = 32_000;
const OPEN: &str = "<available_skills>\n";
const CLOSE: &str = "</available_skills>";

impl SkillSet {
    /// The catalog for a system prompt, in at most 32,000 bytes.
    ///
    /// It lists the name, description, declared arguments and path of each skill that a model may
    /// invoke, as XML. The same skills always give the same bytes, and no skills give none.
    ///
    /// ```
    /// # use include_skill::{Skill, SkillSet};
    /// let skill = Skill::builder("tea", "Brews tea.").build()?;
    /// assert!(SkillSet::from(skill).catalog().contains("<description>Brews tea.</description>"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn catalog(&self) -> String {
        self.catalog_within(DEFAULT_BUDGET)
    }

    /// The [catalog](Self::catalog) in at most `budget` bytes.
    ///
    /// Over the budget the longest descriptions shorten first. Then only names are left. Only then
    /// are the last names dropped, and the catalog says how many.
    ///
    /// ```
    /// # use include_skill::{Skill, SkillSet};
    /// let skill = Skill::builder("tea", "Brews tea.").build()?;
    /// let catalog = SkillSet::from(skill).catalog_within(80);
    /// assert!(catalog.len() <= 80 && catalog.contains("<name>tea</name>"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn catalog_within(&self, budget: usize) -> String {
        let visible = self.iter().filter(|skill| skill.is_model_invocable());
        let entries: Vec<Entry> = visible.map(Entry::new).collect();
        let room = budget.saturating_sub(OPEN.len() + CLOSE.len());
        let list = described(&entries, room).unwrap_or_else(|| named(&entries, room));
        if list.is_empty() {
            return list;
        }
        format!("{OPEN}{list}{CLOSE}")
    }
}

/// One skill's lines, already escaped.
struct Entry {
    name: String,
    description: String,
    rest: String,
}

impl Entry {
    const FRAME: usize = "<skill><name></name><description></description></skill>\n".len();

    fn new(skill: &Skill) -> Self {
        let name = escape(skill.name());
        let mut description = escape(skill.description());
        if let Some(when) = skill.when_to_use() {
            description = format!("{description} {}", escape(when));
        }
        let mut rest = format!("<path>skills/{name}/SKILL.md</path>");
        let arguments = skill.arguments();
        if !arguments.is_empty() {
            rest = format!("<arguments>{}</arguments>{rest}", joined(&arguments, " "));
        }
        Self {
            name,
            description,
            rest,
        }
    }

    fn size(&self, cap: usize) -> usize {
        Self::FRAME + self.name.len() + self.description.len().min(cap) + self.rest.len()
    }

    fn line(&self, cap: usize) -> String {
        let Self {
            name,
            description,
            rest,
        } = self;
        let description = shorten(description, cap);
        format!(
            "<skill><name>{name}</name><description>{description}</description>{rest}</skill>\n"
        )
    }
}

/// Full entries, with descriptions cut to the greatest common length that fits.
fn described(entries: &[Entry], room: usize) -> Option<String> {
    let fits = |cap| entries.iter().map(|entry| entry.size(cap)).sum::<usize>() <= room;
    let mut cap = '…'.len_utf8();
    if !fits(cap) {
        return None;
    }
    let mut too_long = entries.iter().map(|entry| entry.description.len()).max()? + 1;
    while cap + 1 < too_long {
        let middle = cap.midpoint(too_long);
        if fits(middle) {
            cap = middle;
        } else {
            too_long = middle;
        }
    }
    Some(entries.iter().map(|entry| entry.line(cap)).collect())
}

fn named(entries: &[Entry], room: usize) -> String {
    let line = |entry: &Entry| format!("<skill><name>{}</name></skill>\n", entry.name);
    let mut lines: Vec<String> = entries.iter().map(line).collect();
    let mut size: usize = lines.iter().map(String::len).sum();
    let mut omitted = String::new();
    while size + omitted.len() > room {
        let Some(dropped) = lines.pop() else {
            return String::new();
        };
        size -= dropped.len();
        omitted = format!("<omitted count=\"{}\"/>\n", entries.len() - lines.len());
    }
    String::from_iter(lines) + &omitted
}

/// Cuts escaped text to `cap` bytes, never inside a character or an entity.
fn shorten(text: &str, cap: usize) -> String {
    if text.len() <= cap {
        return text.to_owned();
    }
    let end = (0..=cap - '…'.len_utf8()).rfind(|&end| text.is_char_boundary(end));
    let kept = &text[..end.unwrap_or(0)];
    let kept = match kept.rsplit_once('&') {
        Some((before, entity)) if !entity.as_bytes().contains(&b';') => before,
        _ => kept,
    };
    format!("{kept}…")
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            // An entry stays on its line, and XML has no way to write most of these.
            '\u{fffe}' | '\u{ffff}' => escaped.push(' '),
            _ if character.is_control() => escaped.push(' '),
            _ => escaped.push(character),
        }
    }
    escaped
}
