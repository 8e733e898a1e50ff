//! Templating: one pass over the instructions, in which inserted text is never scanned again.

mod bindings;
mod folder;
mod quoting;
mod shell;
pub(crate) mod words;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use self::bindings::Input;
use self::bindings::{Bindings, Slot};
pub use self::shell::ShellCommand;
use include_skill_format::Error;
use include_skill_format::placeholders::{awk_programs, shell_spans};
use include_skill_format::text::{joined, json};

/// A piece of a rendered prompt.
///
/// ```
/// # use include_skill::{Part, Skill};
/// let skill = Skill::builder("tea", "Brews tea.").instructions("It is !`date`.").build()?;
/// let mut prompt = String::new();
/// for part in skill.call().parts()? {
///     match part {
///         Part::Text(text) => prompt += &text,
///         Part::Shell(_) => prompt += "tea time",
///         _ => prompt += "skills/tea",
///     }
/// }
/// assert_eq!(prompt, "It is tea time.");
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Finished text.
    Text(String),
    /// The place of `${SKILL_DIR}`.
    SkillDir,
    /// A command whose output belongs here. Nothing has run it.
    Shell(ShellCommand),
}

pub(crate) fn expand(call: Input<'_>) -> Result<Vec<Part>, Error> {
    let body = call.skill.instructions();
    let mut expansion = Expansion {
        body,
        bindings: Bindings::new(call)?,
        parts: Vec::new(),
    };
    expansion.push(&preamble(call));
    let mut done = 0;
    for span in shell_spans(body) {
        let source = &body[span.range.clone()];
        expansion.prose(done..span.range.start - usize::from(span.escaped));
        if span.escaped {
            expansion.push(source);
        } else {
            let command = ShellCommand::new(source, &span.command, &mut expansion.bindings);
            expansion.parts.push(Part::Shell(command));
        }
        done = span.range.end;
    }
    expansion.prose(done..body.len());
    let unused = expansion.bindings.unused_text();
    if !unused.is_empty() {
        expansion.push(&format!("\n\nARGUMENTS: {unused}"));
    }
    Ok(expansion.parts)
}

/// The named arguments as JSON. With every `<` escaped, no value can close the element.
fn preamble(call: Input<'_>) -> String {
    if call.named.is_empty() {
        return String::new();
    }
    let mut object = String::new();
    let entries = call
        .named
        .iter()
        .map(|(name, value)| (name.as_str(), value));
    json::write_map(entries, &mut object, |value, out| value.write_json(out));
    format!(
        "<arguments>\n{}\n</arguments>\n\n",
        joined(&Vec::from_iter(object.split('<')), "\\u003c")
    )
}

struct Expansion<'a> {
    body: &'a str,
    bindings: Bindings<'a>,
    parts: Vec<Part>,
}

impl Expansion<'_> {
    fn prose(&mut self, range: Range<usize>) {
        let text = &self.body[range];
        let awk = awk_programs(text);
        let mut done = 0;
        for (at, _) in text.match_indices(['$', '{']) {
            if at < done {
                continue;
            }
            let Some((length, slot)) = self.bindings.placeholder(&text[..at], &text[at..]) else {
                continue;
            };
            let program = awk.get(awk.partition_point(|program| program.end <= at));
            if matches!(slot, Slot::Position(_))
                && program.is_some_and(|program| program.start <= at)
            {
                continue;
            }
            let (before, written) = (&text[done..at], &text[at..at + length]);
            done = at + length;
            if let Some(before) = before.strip_suffix('\\') {
                self.push(before);
                self.push(written);
                continue;
            }
            self.push(before);
            if slot == Slot::SkillDir {
                self.parts.push(Part::SkillDir);
            } else if slot == Slot::Siblings {
                self.parts.push(Part::SkillDir);
                self.push("/..");
            } else {
                let value = self.bindings.take(slot).map(Cow::into_owned);
                self.push(value.as_deref().unwrap_or(written));
            }
        }
        self.push(&text[done..]);
    }

    fn push(&mut self, text: &str) {
        match self.parts.last_mut() {
            Some(Part::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.parts.push(Part::Text(text.to_owned())),
        }
    }
}
