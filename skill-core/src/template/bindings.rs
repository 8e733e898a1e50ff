//! What each placeholder stands for in one call.

use std::borrow::Cow;

use include_skill_format::error::error;
use include_skill_format::fields::is_name_character;
use include_skill_format::placeholders::{SKILL_DIR, braced_name};
use include_skill_format::text::joined;
use include_skill_format::{Error, ErrorKind, sort};

use super::folder::{self, Folder};
use super::words::{self, Word};
use crate::{Argument, Skill};

/// A skill, and the arguments of one call of it.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) skill: &'a Skill,
    /// Sorted by name.
    pub(crate) named: &'a [(String, Argument)],
    pub(crate) text: &'a str,
}

impl<'a> Input<'a> {
    fn by_name(self, name: &str) -> Option<&'a str> {
        let index = self
            .named
            .binary_search_by(|(own, _)| own.as_str().cmp(name));
        Some(self.named[index.ok()?].1.as_str())
    }
}

/// What a placeholder asks for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot<'a> {
    /// `{{name}}` or `$name`.
    Named(&'a str),
    /// `$ARGUMENTS`.
    All,
    /// `$ARGUMENTS[N]`, which is empty if there is no such word.
    Word(usize),
    /// `$N`, which stays as written if there is no such word.
    Position(usize),
    SkillDir,
    /// The folder above that.
    Siblings,
}

pub(super) struct Bindings<'a> {
    call: Input<'a>,
    declared: Vec<&'a str>,
    /// Each declared name, and the word that fills it if it was not given by name. Sorted.
    filled: Vec<(&'a str, Option<usize>)>,
    longest_name: usize,
    has_positions: bool,
    words: Vec<Word<'a>>,
    taken: Vec<bool>,
    all_taken: bool,
}

impl<'a> Bindings<'a> {
    pub(super) fn new(call: Input<'a>) -> Result<Self, Error> {
        let declared = call.skill.arguments();
        let words = words::split(call.text);
        let mut free = 0..words.len();
        let mut filled = Vec::new();
        let mut missing = Vec::new();
        for &name in &declared {
            if call.by_name(name).is_some() {
                filled.push((name, None));
            } else if let Some(word) = free.next() {
                filled.push((name, Some(word)));
            } else {
                missing.push(name);
            }
        }
        if !missing.is_empty() {
            let message = format!(
                "the skill `{}` needs a value for `{}` (its arguments are: {})",
                call.skill.name().escape_debug(),
                joined(&missing, "`, `"),
                joined(&declared, ", "),
            );
            return Err(error(ErrorKind::MissingArgument, message));
        }
        sort::by(&mut filled, |a, b| a.0.cmp(b.0));
        Ok(Self {
            call,
            filled,
            longest_name: declared.iter().map(|name| name.len()).max().unwrap_or(0),
            has_positions: !declared.is_empty() || call.skill.argument_hint().is_some(),
            declared,
            taken: vec![false; words.len()],
            words,
            all_taken: false,
        })
    }

    /// The length and meaning of the placeholder at the start of `text`, if one is there.
    pub(super) fn placeholder<'t>(&self, before: &str, text: &'t str) -> Option<(usize, Slot<'t>)> {
        if let Some(name) = braced_name(text) {
            let known = self.filling(name).is_some() || self.call.by_name(name).is_some();
            return known.then_some((name.len() + 4, Slot::Named(name)));
        }
        if let Some(spelling) = SKILL_DIR
            .iter()
            .find(|spelling| text.starts_with(**spelling))
        {
            return Some((spelling.len(), Slot::SkillDir));
        }
        match folder::placeholder(before, text, self.call.skill) {
            Some((length, Folder::Own)) => return Some((length, Slot::SkillDir)),
            Some((length, Folder::Above)) => return Some((length, Slot::Siblings)),
            None => {}
        }
        let (rest, slot) = self.dollar(text.strip_prefix('$')?)?;
        Some((text.len() - rest.len(), slot))
    }

    /// Reads what follows a `$`, and returns the text after it.
    fn dollar<'t>(&self, text: &'t str) -> Option<(&'t str, Slot<'t>)> {
        let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
        if let Some(rest) = text
            .strip_prefix("ARGUMENTS")
            .filter(|after| !after.starts_with(is_word))
        {
            let indexed = rest.strip_prefix('[').and_then(number);
            let word =
                indexed.and_then(|(n, after)| Some((after.strip_prefix(']')?, Slot::Word(n))));
            return word.or(Some((rest, Slot::All)));
        }
        // The longest declared name wins, and `$file-name` may be `$file` before a hyphen.
        let ends = text
            .char_indices()
            .take_while(|(_, character)| is_name_character(*character));
        let ends = ends
            .map(|(at, character)| at + character.len_utf8())
            .take_while(|&end| end <= self.longest_name);
        let splits = ends
            .map(|end| text.split_at(end))
            .filter(|(_, after)| !after.starts_with(is_word));
        if let Some((name, rest)) = splits
            .filter(|(name, _)| self.filling(name).is_some())
            .last()
        {
            return Some((rest, Slot::Named(name)));
        }
        let (position, rest) = text.split_at_checked(1)?;
        let fraction = rest.strip_prefix(['.', ',']).unwrap_or(rest);
        let is_price = fraction.starts_with(|next: char| next.is_ascii_digit());
        (self.has_positions && !is_price).then_some((rest, Slot::Position(position.parse().ok()?)))
    }

    /// The value of a slot, which then counts as used.
    pub(super) fn take(&mut self, slot: Slot<'_>) -> Option<Cow<'_, str>> {
        match slot {
            Slot::Named(name) => match self.filling(name) {
                Some(Some(word)) => self.take_word(word),
                _ => self.call.by_name(name),
            }
            .map(Cow::Borrowed),
            Slot::All => {
                self.all_taken = true;
                Some(self.all())
            }
            Slot::Word(index) => Some(self.take_word(index).unwrap_or_default().into()),
            Slot::Position(index) => self.take_word(index).map(Cow::Borrowed),
            Slot::SkillDir | Slot::Siblings => None,
        }
    }

    /// With no argument text, the declared arguments are the words, so a typed call fills `$0`.
    fn take_word(&mut self, index: usize) -> Option<&str> {
        if self.words.is_empty() {
            return self.call.by_name(self.declared.get(index)?);
        }
        *self.taken.get_mut(index)? = true;
        Some(&self.words[index].value)
    }

    fn all(&self) -> Cow<'a, str> {
        if !self.words.is_empty() {
            return Cow::Borrowed(self.call.text);
        }
        let values: Vec<&str> = self
            .declared
            .iter()
            .filter_map(|name| self.call.by_name(name))
            .collect();
        joined(&values, " ").into()
    }

    /// What `filled` has for a declared name.
    fn filling(&self, name: &str) -> Option<Option<usize>> {
        let index = self.filled.binary_search_by(|(own, _)| (*own).cmp(name));
        Some(self.filled[index.ok()?].1)
    }

    /// The argument text that no placeholder took, as it was typed.
    pub(super) fn unused_text(&self) -> String {
        let mut unused = String::new();
        for (word, &taken) in self.words.iter().zip(&self.taken) {
            if !taken && !self.all_taken {
                unused.push_str(word.written);
            }
        }
        unused.trim_end().to_owned()
    }
}

fn number(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}
