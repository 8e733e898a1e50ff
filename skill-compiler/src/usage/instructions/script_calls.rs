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
use crate::usage::Subject;
use crate::usage::shipped::Language;

/// How many bytes of a command are read.
const LONGEST: usize = 2000;
/// How many bytes are searched for one skill, which keeps growth linear.
const SEARCHED: usize = 64 << 20;

const RUNNERS: &str =
    "python python3 py node bun deno tsx ts-node bash sh zsh run -u $ ! && ; then";
const READS: &str = "argparse|argv|click|typer|commander|parseArgs|Deno.args|$1|${1|getopt";
const PASSES_ON: &str = "parse_known|REMAINDER|ignore_unknown|allow_extra|allowUnknown|\
    +=(\"$1\")|runpy|os.exec|+ sys.argv|*sys.argv|extend(sys.argv|...process.argv|...args|...rest|\
    ...argv|hydra|fire.Fire|HfArgumentParser";
const BUILDS_FLAGS: &str = "\"--{|'--{|\"--\" +|'--' +|\"--%|'--%";
const HAS_VERBS: &str = "add_subparsers|.command(|argv[1] ==|argv[2] ==|command ==|cmd ==|\
    action ==|verb ==|switch (command|switch (cmd|switch (action|switch (verb|switch (process.argv";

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
        let is_verb_arm = |line: &str| {
            let arm = line.trim_start().split_once(')').map_or("", |(arm, _)| arm);
            arm.split('|')
                .any(|word| is_verb(word.trim_matches(['"', ' '])) && word != "help")
        };
        has_any(&text, READS).then(|| Script {
            spells_flags: text.contains(".add_argument(") && !has_any(&text, BUILDS_FLAGS),
            has_verbs: match language {
                Language::Shell => own.text.lines().any(is_verb_arm),
                _ => has_any(&own.text, HAS_VERBS),
            },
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
        let Some(code) = document.code_at(mention.span.start) else {
            continue;
        };
        let before = &text[code.range.start..mention.span.start];
        let rest = text.get(document.span(rest).start..code.range.end);
        let arguments = arguments(rest.unwrap_or_default());
        if arguments.is_empty() || !is_program(before) {
            continue;
        }
        let Some(script) = scripts.script(index) else {
            continue;
        };
        for (place, word) in arguments.into_iter().enumerate() {
            let word = word.trim_matches(['[', ']']).split('=').next();
            let word = word.unwrap_or_default();
            let kind = match word.strip_prefix('-') {
                Some(name) if is_name(name.strip_prefix('-').unwrap_or(name)) => "flag",
                None if place == 0 && script.has_verbs && is_verb(word) => "verb",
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

fn is_wrong_on_purpose(text: &str, code: &Stretch, at: usize) -> bool {
    if code.language.is_none() {
        return Sentence::around(text, code.range.clone()).refuses();
    }
    let (above, _) = text[..at].rsplit_once('\n').unwrap_or_default();
    let is_comment = above
        .rsplit('\n')
        .next()
        .is_some_and(|line| line.trim_start().starts_with('#'));
    let remark = Sentence::above(
        text,
        if is_comment {
            above.len()
        } else {
            code.range.start
        },
    );
    remark.follows(
        8,
        "wrong bad incorrect never don't avoid removed deprecated",
    )
}

/// Whether the path that follows this start of a stretch of code is run.
fn is_program(before: &str) -> bool {
    let line = &before[before.rfind('\n').map_or(0, |at| at + 1)..];
    // What is attached to the path stands for its folder.
    let (lead, _) = line.rsplit_once([' ', '(']).unwrap_or_default();
    let last = lead.trim_end().rsplit([' ', '`', '/', '(']).next();
    let last = last.unwrap_or_default();
    !lead.trim_start().starts_with('#')
        && (last.is_empty() || last.starts_with("python") || is_among(last, RUNNERS))
}

/// The words of a command after its program. One in quotes or brackets is kept whole.
fn arguments(rest: &str) -> Vec<&str> {
    let (mut words, mut start, mut closer) = (Vec::new(), 0, None);
    let bytes = rest.as_bytes();
    for at in 0..=bytes.len().min(LONGEST) {
        let byte = bytes.get(at).copied().unwrap_or(b'\n');
        let (word, next) = (&bytes[start..at], bytes.get(at + 1));
        if closer.is_some() {
            closer = closer.filter(|closer| *closer != byte);
            continue;
        }
        match byte {
            b'"' | b'\'' => closer = Some(byte),
            b'(' if word.ends_with(b"$") => closer = Some(b')'),
            b'{' => closer = Some(b'}'),
            b'<' if next.is_some_and(u8::is_ascii_alphabetic) => closer = Some(b'>'),
            b'\r' if word == b"\\" => {}
            b'\n' if matches!(word, b"\\" | b"\\\r") => start = at + 1,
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
        has_any(line, "$@|${@")
            && !is_among(first, "for echo printf #")
            && !line.contains("getopt")
            && !(is_name(first) && file.text.contains(&format!("{first}()")))
    };
    has_any(&file.text, PASSES_ON)
        || (Language::of(file) == Some(Language::Shell)
            && file.text.lines().take(5000).any(hands_over))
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
