//! Reads the notation that people abbreviate commands with.

use std::ops::Range;

use crate::verify::find::{Kind, Snippet, UNKNOWN, Word};

/// Brackets deeper than this are read as if they were not there.
const DEPTH: usize = 16;
/// The longest flag, in bytes, that is written out again for each of its values.
const NAME: usize = 200;

#[derive(Debug)]
pub(super) enum Item {
    Word(Word),
    /// `...`: any words, or none.
    Anything,
    /// `[OPTIONS]`: any flags of this subcommand.
    Options,
    /// `[a]`, `a|b`, `(a | b)` or `{a,b}`. An optional part has an empty alternative.
    Choice(Vec<Vec<Item>>),
    /// `<a|b>`, whose words may be meant literally or may only describe what to write.
    Described(Vec<Word>),
}

/// `source` is the text that the words' spans are in.
pub(super) fn read(words: &[Word], source: &str) -> Vec<Item> {
    let mut groups = Groups::default();
    for word in words {
        let written = &source[word.span.clone()];
        if written == "|" {
            groups.or();
            continue;
        }
        let (openers, closers) = brackets(written);
        let end = word.text.len().saturating_sub(closers.len());
        let Some(text) = word.text.get(openers.len()..end) else {
            groups.push(Item::Anything);
            continue;
        };
        let span = word.span.start + openers.len()..word.span.end - closers.len();
        openers.chars().for_each(|opener| groups.open(opener));
        if !span.is_empty() {
            let is_quoted = source[span.clone()].contains(['\'', '"']);
            let text = text.to_owned();
            let word = Word { text, span };
            groups.push(if is_quoted {
                Item::Word(word)
            } else {
                item(word)
            });
        }
        for closer in closers.replace("...", "…").chars() {
            match closer {
                '…' => groups.push(Item::Anything),
                _ => groups.close(),
            }
        }
    }
    groups.finish()
}

/// Whether the words are all meant as they are written.
pub(crate) fn is_literal(words: &[Word], snippet: &Snippet) -> bool {
    let is_plain = |item: &Item| match item {
        Item::Word(word) if snippet.slice(word.span.clone()).starts_with(['\'', '"']) => {
            // Brackets and capitals in quotes are JSON or a query.
            let is_template = word.text.starts_with('{') && !word.text.contains([':', '"']);
            !word.text.contains([UNKNOWN, '<', '…']) && !word.text.contains("...") && !is_template
        }
        Item::Word(word) => !is_placeholder(&word.text),
        _ => false,
    };
    match snippet.kind {
        Kind::Script => !words.iter().any(|word| word.text.contains(UNKNOWN)),
        _ => read(words, &snippet.text).iter().all(is_plain),
    }
}

/// Whether the words leave room for flags that they do not show: `...`, `[OPTIONS]` or `"$@"`.
pub(crate) fn has_gap(words: &[Word], snippet: &Snippet) -> bool {
    let is_spread = |word: &Word| {
        let name = snippet.slice(word.span.clone()).to_lowercase();
        let is_list = ["@", "$*", "args", "arguments", "flag", "opts", "options"];
        word.text.starts_with(UNKNOWN) && is_list.iter().any(|part| name.contains(part))
    };
    fn is_gap(item: &Item) -> bool {
        match item {
            Item::Anything | Item::Options => true,
            Item::Choice(alternatives) => alternatives.iter().flatten().any(is_gap),
            Item::Word(_) | Item::Described(_) => false,
        }
    }
    words.iter().any(is_spread)
        || (snippet.kind != Kind::Script && read(words, &snippet.text).iter().any(is_gap))
}

/// Whether a word describes what to write: `<file>`, `{name}`, `FILE`, `KEY=VALUE`, `$VAR`.
pub(crate) fn is_placeholder(text: &str) -> bool {
    let encloses = |open, close| {
        text.split_once(open)
            .is_some_and(|(_, rest)| rest.contains(close))
    };
    let is_capitals = text.starts_with(char::is_uppercase) && !text.contains(char::is_lowercase);
    is_capitals
        || encloses('<', '>')
        || encloses('{', '}')
        || encloses('[', ']')
        || text.contains([UNKNOWN, '$', '…'])
        || text.contains("...")
}

/// The brackets that open before a word, and the brackets and dots that follow it. Those with a
/// partner in the middle of the word, as in `--color[=WHEN]`, are part of it.
fn brackets(written: &str) -> (&str, &str) {
    let mut start = written.len() - written.trim_start_matches(['[', '(']).len();
    let mut core = &written[start..];
    while let Some(shorter) = ["]", ")", "...", "…"]
        .iter()
        .find_map(|end| core.strip_suffix(end))
    {
        // In `a,...` and `--name=...` the dots stand for a value.
        if shorter.ends_with([',', '=']) && core.ends_with(['.', '…']) {
            break;
        }
        core = shorter;
    }
    let mut end = start + core.len();
    let (opened, closed) = (
        core.matches(['[', '(']).count(),
        core.matches([']', ')']).count(),
    );
    start -= closed.saturating_sub(opened).min(start);
    let closers = written[end..].match_indices([']', ')']);
    if let Some((at, _)) = closers.take(opened.saturating_sub(closed)).last() {
        end += at + 1;
    }
    (&written[..start], &written[end..])
}

/// What one unquoted word stands for.
fn item(word: Word) -> Item {
    let text = word.text.as_str();
    let name = text.trim_matches(['<', '>', '{', '}', '.']).to_lowercase();
    if is_placeholder(text) && !text.starts_with('-') {
        if is_options(&name) {
            return Item::Options;
        }
        if name.ends_with("args") || name.ends_with("arguments") || text.ends_with("...>") {
            return Item::Anything;
        }
    }
    if text.starts_with('-') {
        return flag(word);
    }
    match alternatives(&word, 0) {
        Some(words) if text.starts_with('<') => Item::Described(words),
        Some(words) => choice(words.into_iter().map(Item::Word)),
        None => Item::Word(word),
    }
}

fn is_options(name: &str) -> bool {
    let last = name.rsplit([' ', '-', '_']).next().unwrap_or_default();
    matches!(last, "option" | "options" | "opts" | "flag" | "flags")
}

/// `-f|--force`, `-f/--force`, `-f,`, `--color[=WHEN]`, `--[no-]color` or `--format=json|text`.
fn flag(word: Word) -> Item {
    let text = word.text.as_str();
    let spellings = split(&word, 0..text.len(), &['|', '/', ',']);
    let is_flag = |part: &Word| part.text.len() > 1 && part.text.starts_with('-');
    if spellings.len() > 1 && spellings.iter().all(is_flag) {
        return choice(spellings.into_iter().map(flag));
    }
    if let [short, rest] = &spellings[..]
        && rest.text.is_empty()
        && short.text.len() == 2
    {
        return Item::Choice(vec![vec![Item::Word(short.clone())], Vec::new()]);
    }
    let with_text = |text: String| Word {
        text,
        span: word.span.clone(),
    };
    if let Some(name) = text.strip_prefix("--[no-]") {
        let both = [format!("--{name}"), format!("--no-{name}")];
        return choice(both.map(with_text).map(Item::Word));
    }
    if let Some((name, _)) = text.split_once("[=") {
        return Item::Word(with_text(format!("{name}={UNKNOWN}")));
    }
    let Some((name, values)) = text
        .split_once('=')
        .filter(|(name, _)| name.len() <= NAME)
        .and_then(|(name, _)| Some((name, alternatives(&word, name.len() + 1)?)))
    else {
        return Item::Word(word);
    };
    let whole = values
        .iter()
        .map(|value| with_text(format!("{name}={}", value.text)));
    if text.ends_with('>') {
        Item::Described(whole.collect())
    } else {
        choice(whole.map(Item::Word))
    }
}

/// The parts of `a|b`, `<a|b>`, `(a|b)`, `{a|b}` or `{a,b}`, which starts at `from` in the word.
fn alternatives(word: &Word, from: usize) -> Option<Vec<Word>> {
    let text = &word.text[from..];
    let pairs = [('<', '>'), ('(', ')'), ('[', ']'), ('{', '}')];
    let is_enclosed = |&(open, close): &(char, char)| {
        let inside = text
            .strip_prefix(open)
            .and_then(|rest| rest.strip_suffix(close));
        inside.is_some_and(|inside| !inside.contains(close))
    };
    let margin = usize::from(pairs.iter().any(is_enclosed));
    let separators: &[char] = if text.starts_with('{') {
        &['|', ',']
    } else {
        &['|']
    };
    let parts = split(word, from + margin..word.text.len() - margin, separators);
    let is_whole = |part: &Word| {
        let is_closed =
            |&(open, close): &(char, char)| part.text.contains(open) == part.text.contains(close);
        !part.text.is_empty() && pairs.iter().all(is_closed)
    };
    (parts.len() > 1 && parts.iter().all(is_whole)).then_some(parts)
}

pub(super) fn split(word: &Word, range: Range<usize>, separators: &[char]) -> Vec<Word> {
    let mut at = range.start;
    let part = |text: &str| {
        let start = at + text.len() - text.trim_start().len();
        at += text.len() + 1;
        let text = text.trim().to_owned();
        let span = word.part(start..start + text.len());
        Word { text, span }
    };
    word.text[range].split(separators).map(part).collect()
}

fn choice(items: impl IntoIterator<Item = Item>) -> Item {
    Item::Choice(items.into_iter().map(|item| vec![item]).collect())
}

/// The items so far, and the brackets that are open around the next.
#[derive(Default)]
struct Groups {
    items: Vec<Item>,
    open: Vec<Group>,
}

struct Group {
    is_optional: bool,
    before: Vec<Item>,
    alternatives: Vec<Vec<Item>>,
}

impl Groups {
    fn push(&mut self, item: Item) {
        self.items.push(item);
    }

    fn open(&mut self, bracket: char) {
        if self.open.len() < DEPTH {
            self.open.push(Group {
                is_optional: bracket == '[',
                before: std::mem::take(&mut self.items),
                alternatives: Vec::new(),
            });
        }
    }

    fn or(&mut self) {
        match self.open.last_mut() {
            Some(group) => group.alternatives.push(std::mem::take(&mut self.items)),
            None => self.push(Item::Anything),
        }
    }

    fn close(&mut self) {
        let Some(mut group) = self.open.pop() else {
            return;
        };
        let mut last = std::mem::replace(&mut self.items, group.before);
        if group.is_optional {
            // `[path]` describes a word, as `<path>` does.
            if group.alternatives.is_empty()
                && let Some(Item::Word(word)) = last.first()
                && !word.text.starts_with('-')
            {
                let text = format!("<{}>", word.text);
                let span = word.span.clone();
                last = vec![item(Word { text, span })];
            }
            group.alternatives.push(Vec::new());
        }
        group.alternatives.push(last);
        self.push(Item::Choice(group.alternatives));
    }

    fn finish(mut self) -> Vec<Item> {
        while !self.open.is_empty() {
            self.close();
        }
        self.items
    }
}
