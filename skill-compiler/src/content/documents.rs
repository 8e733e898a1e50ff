//! Reads the files of a skill that hold text.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::io::Read;
use std::ops::Range;

use include_skill_format::check::extension;
use include_skill_format::markdown::{self, Code};
use include_skill_format::sort;
use include_skill_format::text::{occurrences, offset_in};

use super::mentions::{self, Mention};
use crate::{Checked, Content, File};

/// The content of a larger file is not scanned.
pub(crate) const SCANNED_BYTES: u64 = 1 << 20;
/// Nor is more than this in one skill. Markdown comes first.
const SCANNED_IN_ALL: u64 = 32 << 20;
/// A file that stands in for a binary one, as an LFS pointer does, is no larger.
const STAND_IN_BYTES: u64 = 1024;

const BINARY: [&str; 28] = [
    "png", "jpg", "jpeg", "gif", "webp", "ico", "pdf", "ttf", "otf", "woff", "woff2", "zip", "gz",
    "tar", "mp3", "mp4", "wav", "docx", "xlsx", "pptx", "wasm", "so", "dll", "exe", "jar", "bin",
    "parquet", "npy",
];

pub(crate) struct Document<'a> {
    /// In the skill.
    pub(crate) path: &'a str,
    pub(crate) text: Cow<'a, str>,
    pub(crate) is_markdown: bool,
    /// Where the frontmatter ends.
    pub(crate) body: usize,
    /// The `hooks` field, whose paths have rules of their own.
    pub(super) hooks: Range<usize>,
    /// The first byte that is not UTF-8 text, and where it stands. `text` has U+FFFD for such bytes.
    pub(crate) bad_byte: Option<(u8, usize)>,
    code: OnceCell<Vec<Stretch>>,
    comments: OnceCell<Vec<Range<usize>>>,
    mentions: OnceCell<Vec<Mention>>,
}

/// A stretch of code, without the borrows of [`Code`].
pub(crate) struct Stretch {
    pub(crate) range: Range<usize>,
    /// A fence's first word, in lower case. `None` for a span, and empty for an indented block.
    pub(crate) language: Option<String>,
}

impl<'a> Document<'a> {
    pub(crate) fn manifest(source: &'a str, body: usize, hooks: Range<usize>) -> Self {
        Self {
            body,
            hooks,
            ..Self::new("SKILL.md", source.into(), None)
        }
    }

    fn new(path: &'a str, text: Cow<'a, str>, bad_byte: Option<(u8, usize)>) -> Self {
        Self {
            path,
            body: body_start(&text),
            text,
            is_markdown: is_markdown(path),
            hooks: 0..0,
            bad_byte,
            code: OnceCell::new(),
            comments: OnceCell::new(),
            mentions: OnceCell::new(),
        }
    }

    pub(crate) fn is_manifest(&self) -> bool {
        self.path == "SKILL.md"
    }

    /// The folder that holds it, with a last `/` unless that is the skill's own.
    pub(crate) fn folder(&self) -> &'a str {
        &self.path[..self.path.rfind('/').map_or(0, |end| end + 1)]
    }

    pub(crate) fn name(&self) -> &'a str {
        &self.path[self.folder().len()..]
    }

    /// Whether it is Markdown for the model to follow, and not for people or for copying.
    pub(crate) fn is_instructions(&self) -> bool {
        let notes = [
            "README",
            "CHANGELOG",
            "CONTRIBUTING",
            "INSTALL",
            "AGENTS",
            "CLAUDE",
        ];
        self.is_markdown
            && !(self.is_fixture() || self.is_template())
            && !notes.iter().any(|name| self.name().starts_with(name))
    }

    /// Whether it is input for a test, which may be broken on purpose.
    pub(crate) fn is_fixture(&self) -> bool {
        let mut folders = self.folder().split('/');
        folders.any(|name| matches!(name, "evals" | "test" | "tests" | "fixtures" | "testdata"))
    }

    /// Whether it tells of what was or is to be, and so names files that are not there today.
    pub(super) fn is_history(&self) -> bool {
        let name = &self.path[self.folder().len()..];
        let mut folders = self.folder().split('/');
        ["CHANGELOG", "CHANGES", "HISTORY", "ROADMAP", "TODO"]
            .iter()
            .any(|start| name.starts_with(start))
            || folders.any(|name| {
                name.starts_with('.')
                    || matches!(name, "research" | "plans" | "archive" | "history")
            })
    }

    /// Whether it is a pattern or a sample of output, whose paths mean the place where it will be.
    pub(crate) fn is_template(&self) -> bool {
        let path = self.path.to_ascii_lowercase();
        let is_sample = path
            .split(['/', '-', '_', '.'])
            .any(|word| word == "sample");
        let name = &path[self.folder().len()..];
        let is_example = name == "example.md" || name.starts_with("example-");
        path.starts_with("assets/") || path.contains("template") || is_sample || is_example
    }

    /// What it names. `skill` is the name of the skill that it is part of.
    pub(crate) fn mentions(&self, skill: &str) -> &[Mention] {
        self.mentions
            .get_or_init(|| mentions::find(&self.text, skill))
    }

    /// All its code, in order. Finding that is slow, so it waits until a finding depends on it.
    pub(super) fn code(&self) -> &[Stretch] {
        self.code.get_or_init(|| {
            let stretch = |Code { range, form, .. }| {
                let language = match form {
                    markdown::Form::Span => None,
                    markdown::Form::Indented => Some(""),
                    markdown::Form::Fence { info, .. } => info.split([' ', ',', '{']).next(),
                };
                Stretch {
                    range: self.body + range.start..self.body + range.end,
                    language: language.map(str::to_ascii_lowercase),
                }
            };
            let code = markdown::code(&self.text[self.body..]);
            code.into_iter().map(stretch).collect()
        })
    }

    pub(crate) fn code_at(&self, offset: usize) -> Option<&Stretch> {
        let code = self.code();
        let next = code.get(code.partition_point(|stretch| stretch.range.end <= offset));
        next.filter(|stretch| stretch.range.start <= offset)
    }

    /// The HTML comment that holds this byte.
    pub(super) fn comment_at(&self, offset: usize) -> Option<&Range<usize>> {
        let comments = self.comments.get_or_init(|| {
            let (mut comments, mut done) = (Vec::new(), 0);
            for start in occurrences(&self.text, "<!--", 1) {
                if start >= done && self.code_at(start).is_none() {
                    let Some(length) = self.text[start..].find("-->") else {
                        break;
                    };
                    done = start + length + 3;
                    comments.push(start..done);
                }
            }
            comments
        });
        let next = comments.get(comments.partition_point(|comment| comment.end <= offset));
        next.filter(|comment| comment.start <= offset)
    }

    /// Whether this byte is in a block of code, and not in prose or a span.
    pub(crate) fn is_in_block(&self, offset: usize) -> bool {
        self.code_at(offset)
            .is_some_and(|code| code.language.is_some())
    }

    /// The span of a slice of the text.
    pub(crate) fn span(&self, part: &str) -> Range<usize> {
        let start = offset_in(&self.text, part);
        start..start + part.len()
    }
}

pub(crate) fn is_markdown(path: &str) -> bool {
    let is = |own: &str| {
        ["md", "markdown"]
            .iter()
            .any(|known| own.eq_ignore_ascii_case(known))
    };
    extension(path).is_some_and(is)
}

/// Where the text starts, after any byte order mark and frontmatter.
fn body_start(text: &str) -> usize {
    let rest = text.trim_start_matches('\u{feff}');
    let mut lines = rest.split_inclusive('\n');
    let is_rule = |line: &&str| line.trim_end() == "---";
    let has_field = lines.next().is_some_and(|line| is_rule(&line))
        && lines.next().is_some_and(|line| line.contains(':'));
    let closer = has_field.then(|| lines.take(200).find(is_rule)).flatten();
    closer.map_or(text.len() - rest.len(), |line| {
        offset_in(text, line) + line.len()
    })
}

/// The texts among the files, by path.
pub(crate) fn read(files: &[File]) -> Vec<Document<'_>> {
    let (markdown, others): (Vec<_>, Vec<_>) =
        files.iter().partition(|file| is_markdown(&file.path));
    let (mut documents, mut room) = (Vec::new(), SCANNED_IN_ALL);
    for file in markdown.into_iter().chain(others) {
        let is_binary = extension(&file.path).is_some_and(|own| BINARY.contains(&own));
        let most = if is_binary {
            STAND_IN_BYTES
        } else {
            SCANNED_BYTES
        };
        if file.size <= most.min(room) {
            room -= file.size;
            documents.extend(document(file));
        }
    }
    sort::by(&mut documents, |a, b| a.path.cmp(b.path));
    documents
}

/// The text of one file of a skill that has been checked, or nothing if it can no longer be read.
pub(crate) fn text_of(skill: &Checked, path: &str) -> String {
    let text = match skill.files.iter().find(|file| file.path == path) {
        Some(file) => document(file).map(|it| it.text.into_owned()),
        None => skill.data().map(|skill| skill.source.to_owned()),
    };
    text.unwrap_or_default()
}

/// `None` for a binary file, and for one that can no longer be read, which embedding it reports.
fn document(file: &File) -> Option<Document<'_>> {
    let mut bytes = Vec::with_capacity(file.size as usize + 1);
    match &file.content {
        Content::Memory(resource) => bytes.extend_from_slice(resource.bytes()),
        Content::Disk(path) => {
            let mut content = std::fs::File::open(path).ok()?.take(SCANNED_BYTES);
            content.read_to_end(&mut bytes).ok()?;
        }
    }
    let has_nul = bytes.contains(&0);
    if has_nul && !is_markdown(&file.path) {
        return None;
    }
    let (text, bad_byte) = match String::from_utf8(bytes) {
        Ok(text) => {
            let nul = has_nul.then(|| text.find('\0')).flatten();
            (text, nul.map(|at| (0, at)))
        }
        Err(error) => {
            let (bytes, at) = (error.as_bytes(), error.utf8_error().valid_up_to());
            (
                String::from_utf8_lossy(bytes).into_owned(),
                Some((bytes[at], at)),
            )
        }
    };
    Some(Document::new(&file.path, text.into(), bad_byte))
}
