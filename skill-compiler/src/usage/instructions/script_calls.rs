//! Flags and verbs that a command gives to a script of the skill, and that the script lacks.
//!
//! Nothing here parses a script. A word is lacking if neither the script nor a file that it names
//! holds it, and the script does not pass on what it does not know.

use std::cell::{Cell, OnceCell};

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;

use super::sentence::Sentence;
use crate::content::context::is_among;
use crate::content::documents::{Document, Stretch};
use crate::libraries::nearest;
use crate::usage::shipped::Language;
use crate::usage::{Subject, line_at};

/// How many bytes of a command are read.
const LONGEST: usize = 2000;
/// How many bytes are searched for one skill, which keeps growth linear.
const SEARCHED: usize = 64 << 20;

const RUNNERS: &str = "py node bun deno tsx ts-node bash sh zsh run";
const READS: &str = "argparse|argv|click|typer|commander|parseArgs|Deno.args|$1|${1|$@|getopt";
/// With these, or with a module from outside the skill, it takes words that it does not hold.
const PASSES_ON: &str = "parse_known|REMAINDER|ignore_unknown|allow_extra|allowUnknown|\
    +=(\"$1\")|runpy|os.exec|+ sys.argv|*sys.argv|extend(sys.argv|...process.argv|hydra|fire.Fire|\
    HfArgumentParser|../../";
const TAKES_ALL: &str = "argv[1:]|argv[2:]|argv.slice(|Deno.args";
const PARSERS: &str = ".parse_args(|parseArgs|commander";
const STARTS_PROGRAMS: &str = "subprocess|os.system|child_process|spawn|Deno.Command";
const CHOOSES: &str = "case $1|case $cmd|case $command|case $action|case $verb|case $sub";
const WARNINGS: &str = "wrong bad incorrect never don't avoid removed deprecated";
const BUILDS_FLAGS: &str = "\"--{|'--{|\"--\" +|'--' +|\"--%|'--%";
const HAS_VERBS: &str = "add_subparsers|.command(|argv[1] ==|argv[2] ==|command ==|cmd ==|\
    action ==|verb ==|switch (process.argv|switch (args[0]|switch (command|switch (cmd|switch (action|switch (verb";

/// The scripts of one skill, each read when a command first calls it.
pub(in crate::usage) struct Scripts<'a> {
    documents: &'a [Document<'a>],
    /// For each document. `None` if its arguments cannot be known.
    read: Vec<OnceCell<Option<Script>>>,
    searched: Cell<usize>,
}

struct Script {
    /// With that of the files that it names.
    text: String,
    /// Every flag is written out with its dashes.
    spells_flags: bool,
    has_verbs: bool,
}

impl<'a> Scripts<'a> {
    pub(in crate::usage) fn new(documents: &'a [Document<'a>]) -> Self {
        let mut read = Vec::new();
        read.resize_with(documents.len(), OnceCell::new);
        Self {
            documents,
            read,
            searched: Cell::new(0),
        }
    }

    fn affords(&self, bytes: usize) -> bool {
        self.searched.replace(self.searched.get() + bytes) < SEARCHED
    }

    /// The one document at this path, or with this name.
    fn named(&self, path: &str) -> Option<usize> {
        let mut found = None;
        let affords = self.affords(64 * self.documents.len());
        for (index, document) in self.documents.iter().enumerate().take_while(|_| affords) {
            let folder = document.path.strip_suffix(path);
            let is_it = folder.is_some_and(|folder| folder.is_empty() || folder.ends_with('/'));
            if is_it && found.replace(index).is_some() {
                return None;
            }
        }
        found
    }

    fn script(&self, index: usize) -> Option<&Script> {
        self.read[index].get_or_init(|| self.load(index)).as_ref()
    }

    fn load(&self, index: usize) -> Option<Script> {
        let own = &self.documents[index];
        let language = Language::of(own)?;
        if !has_any(&own.text, READS) && own.text.len() > 2000 {
            return None;
        }
        let (mut text, mut files, mut next) = (String::new(), vec![own], 0);
        while let Some(file) = files.get(next).copied() {
            if passes_on(file) {
                return None;
            }
            text += &file.text;
            next += 1;
            let imports = imports(file);
            for other in self.documents.iter().filter(|other| !other.is_markdown) {
                if !self.affords(imports.len() + 64 * files.len()) {
                    return None;
                }
                let path = other.path.strip_prefix(own.folder()).unwrap_or(other.path);
                let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
                let is_named = |name| name != "scripts" && has_word(&imports, name);
                if stem.split('/').any(is_named) && !files.iter().any(|it| it.path == other.path) {
                    files.push(other);
                }
            }
        }
        let is_by_hand = has_any(&text, TAKES_ALL) && !has_any(&text, PARSERS);
        let has_verbs = has_verbs(&own.text, language);
        // It hands all its arguments to something, unless it looks for some itself.
        if is_by_hand
            && (has_any(&text, STARTS_PROGRAMS) || !(has_verbs || has_any(&text, "\"--|'--")))
        {
            return None;
        }
        has_any(&text, READS).then(|| Script {
            spells_flags: text.contains(".add_argument(") && !has_any(&text, BUILDS_FLAGS),
            has_verbs,
            text,
        })
    }
}

impl Script {
    fn lacks(&self, word: &str) -> bool {
        let name = word.trim_start_matches('-');
        let name = name.strip_prefix("no-").unwrap_or(name);
        if matches!(name, "h" | "help") {
            false
        } else if self.spells_flags && word.starts_with("--") {
            // argparse takes the start of a flag for the whole.
            !self.text.contains(&format!("--{name}")) && !self.text.contains(word)
        } else if word.starts_with('-') && !word.starts_with("--") {
            self.spells_flags && word.len() == 2 && !self.text.contains(word)
        } else {
            let bare = |text: &str| text.to_ascii_lowercase().replace(['-', '_'], "");
            !self.text.contains(name) && !bare(&self.text).contains(&bare(name))
        }
    }
}

pub(super) fn check(
    skill: &Subject<'_>,
    scripts: &Scripts<'_>,
    document: &Document<'_>,
    findings: &mut Findings<'_>,
) {
    if !findings.wants(Lint::ScriptArgument) {
        return;
    }
    let text = &*document.text;
    for mention in document.mentions(skill.name) {
        let rest = &text[mention.span.end..];
        let rest = rest.strip_prefix(['"', '\'']).unwrap_or(rest);
        let is_called = rest.starts_with([' ', '\t']) && !mention.path.ends_with(".md");
        let Some(index) = is_called.then(|| scripts.named(&mention.path)).flatten() else {
            continue;
        };
        let (code, (before, line)) = (
            document.code_at(mention.span.start),
            line_at(text, mention.span.start),
        );
        let end = code.map_or(mention.span.start + line.len(), |code| code.range.end);
        let mut arguments = arguments(text.get(document.span(rest).start..end).unwrap_or_default());
        if code.is_none() {
            // In prose, nothing shows where the command ends.
            arguments.truncate(
                arguments
                    .iter()
                    .take_while(|it| it.starts_with("--"))
                    .count(),
            );
        }
        let inside = mention.span.start - code.map_or(0, |code| code.range.start);
        if arguments.is_empty() || !is_program(&before[before.len().saturating_sub(inside)..]) {
            continue;
        }
        let Some(script) = scripts.script(index) else {
            continue;
        };
        for (place, word) in arguments.into_iter().enumerate() {
            let is_optional = word.starts_with('[');
            let word = word.trim_matches(['[', ']']).split('=').next();
            let word = word.unwrap_or_default().trim_end_matches(['.', ',']);
            let kind = match word.strip_prefix('-') {
                Some(name) if is_name(name.strip_prefix('-').unwrap_or(name)) => "flag",
                None if place == 0 && script.has_verbs && is_verb(word) && !is_optional => "verb",
                _ => continue,
            };
            if !scripts.affords(script.text.len())
                || !script.lacks(word)
                || is_wrong_on_purpose(text, code, mention.span.start)
            {
                continue;
            }
            let message = format!("`{}` has no {kind} `{word}`", scripts.documents[index].path);
            let quoted = script.text.split(['"', '\'', ' ', ')', '|']);
            let known = quoted.filter(|own| own.starts_with("--") == word.starts_with("--"));
            let near =
                (word.len() > 2 && findings.affords_suggestion()).then(|| nearest(word, known));
            let help = match near.flatten() {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("correct the command, or give the script that {kind}"),
            };
            findings.add(Lint::ScriptArgument, document.span(word), &message, &help);
        }
    }
}

fn is_wrong_on_purpose(text: &str, code: Option<&Stretch>, at: usize) -> bool {
    let Some(block) = code.filter(|code| code.language.is_some()) else {
        return Sentence::around(text, code.map_or(at..at, |code| code.range.clone())).refuses();
    };
    let above = (at - line_at(text, at).0.len()).saturating_sub(1);
    let is_comment =
        text.is_char_boundary(above) && line_at(text, above).0.trim_start().starts_with('#');
    let remark = if is_comment { above } else { block.range.start };
    Sentence::above(text, remark).follows(8, WARNINGS)
}

/// Whether the path that follows this start of a line is run.
fn is_program(line: &str) -> bool {
    // What is attached to the path stands for its folder.
    let (lead, _) = line.rsplit_once([' ', '(']).unwrap_or_default();
    let mut words = lead.trim_end().rsplit([' ', '`', '/', '(']);
    let last = words
        .find(|word| word.len() < 2 || !word.starts_with('-'))
        .unwrap_or_default();
    !lead.trim_start().starts_with('#') && (is_runner(last) || is_among(last, " $ ! && ; > then"))
}

/// Whether this word of a command runs the script that follows it.
pub(super) fn is_runner(word: &str) -> bool {
    word.starts_with("python") || is_among(word, RUNNERS)
}

fn has_verbs(text: &str, language: Language) -> bool {
    let is_arm = |piece: &str| {
        let arm = piece.split_once(')').map_or("", |(arm, _)| arm);
        let is_choice = |word: &str| is_verb(word.trim_matches(['"', ' '])) && word != "help";
        let choices = arm.rsplit(" in ").next().unwrap_or(arm).trim_start();
        !arm.contains('(') && choices.split('|').any(is_choice)
    };
    // The first argument of argparse that is no flag.
    let first = text
        .split(".add_argument(")
        .skip(1)
        .find(|it| !it.trim_start().starts_with("\"-") && !it.trim_start().starts_with("'-"));
    match language {
        Language::Shell => {
            has_any(&text.to_ascii_lowercase().replace(['"', '{'], ""), CHOOSES)
                && text.split(['\n', ';']).any(is_arm)
        }
        _ if has_any(text, HAS_VERBS) => true,
        Language::Python => first.is_some_and(|it| {
            it.split(')')
                .next()
                .is_some_and(|it| it.contains("choices="))
        }),
        _ => text.contains("] = process.argv") && text.contains("switch ("),
    }
}

/// The words of a command after its program. One in quotes or brackets is kept whole.
fn arguments(rest: &str) -> Vec<&str> {
    let (mut words, mut start, mut closer) = (Vec::new(), 0, None);
    let (bytes, mut is_margin) = (rest.as_bytes(), false);
    for at in 0..=bytes.len().min(LONGEST) {
        let byte = bytes.get(at).copied().unwrap_or(b'\n');
        let (word, next) = (&bytes[start..at], bytes.get(at + 1));
        if closer.is_some() {
            closer = closer.filter(|closer| *closer != byte);
            continue;
        }
        is_margin &= matches!(byte, b' ' | b'>');
        match byte {
            b'"' | b'\'' => closer = Some(byte),
            b'(' if word.ends_with(b"$") => closer = Some(b')'),
            b'{' => closer = Some(b'}'),
            b'<' if next.is_some_and(u8::is_ascii_alphabetic) => closer = Some(b'>'),
            b'\r' if word == b"\\" => {}
            b'\n' if matches!(word, b"\\" | b"\\\r") => (start, is_margin) = (at + 1, true),
            b'>' if is_margin && word.is_empty() => start = at + 1,
            b'#' | b'(' | 0x80.. if word.is_empty() => break,
            b' ' | b'\t' | b'\r' | b'\n' | b'|' | b';' | b'&' | b'<' | b'>' | b')' | b'`' => {
                if matches!(word, b"--" | b"-") {
                    break;
                }
                words.extend((!word.is_empty()).then(|| &rest[start..at]));
                start = at + 1;
                if !matches!(byte, b' ' | b'\t') {
                    break;
                }
            }
            _ => {}
        }
    }
    words
}

/// The lines of a script that may bring in another file.
fn imports(file: &Document<'_>) -> String {
    let mut imports = String::new();
    for line in file.text.lines() {
        if has_any(line, "import|from |require|source |.sh|.json|.y") || line.starts_with(". ") {
            imports += line;
            imports.push('\n');
        }
    }
    imports
}

fn passes_on(file: &Document<'_>) -> bool {
    // A shell script that hands its arguments to a function of its own has kept them.
    let hands_over = |line: &str| {
        let first = line.trim_start().split(' ').next().unwrap_or_default();
        let is_own = is_name(first) && file.text.contains(&format!("{first}()"));
        !(is_own || is_among(first, "for echo printf log #") || line.contains("getopt"))
    };
    has_any(&file.text, PASSES_ON)
        || (Language::of(file) == Some(Language::Shell)
            && file
                .text
                .lines()
                .filter(|line| has_any(line, "$@|${@| $*"))
                .take(50)
                .any(hands_over))
}

fn has_any(text: &str, list: &str) -> bool {
    list.split('|').any(|part| text.contains(part))
}

fn has_word(text: &str, word: &str) -> bool {
    let is_part = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut places = text.match_indices(word);
    places.any(|(at, _)| {
        !text[..at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part)
    })
}

fn is_name(word: &str) -> bool {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    word.starts_with(|first: char| first.is_ascii_alphabetic()) && word.bytes().all(is_part)
}

fn is_verb(word: &str) -> bool {
    word.len() > 1 && is_name(word) && !word.contains(char::is_uppercase)
}
