//! One text file of a skill, and a fault in it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use include_skill_compiler::frontmatter::Spans;
use include_skill_core::inner;

use super::regions::{self, Markers};
use crate::Skill;
use crate::verify::find::{self, Code, Format, Kind, Prose, Snippet, Stance};

pub(crate) struct File {
    /// The real one, or else one that starts with the skill's name.
    pub(crate) path: PathBuf,
    pub(crate) is_on_disk: bool,
    pub(crate) source: String,
    pub(crate) format: Format,
    /// Where the text after the frontmatter starts.
    pub(crate) body: usize,
    pub(crate) code: Vec<Code>,
    pub(crate) prose: Prose,
    pub(crate) snippets: Vec<Snippet>,
    pub(crate) markers: Markers,
}

impl File {
    pub(super) fn manifest(skill: &Skill, path: PathBuf, is_on_disk: bool) -> Self {
        let source = skill.source();
        // The instructions are trimmed, and the indentation of their first line may make it code.
        let body = source[..inner::data(skill).body.0]
            .trim_end_matches([' ', '\t'])
            .len();
        let mut file = Self::at(
            body,
            (path, is_on_disk),
            source.to_owned(),
            Format::Markdown,
        );
        let description = Spans::new(inner::data(skill))
            .of(skill.description())
            .unwrap_or_default();
        let described = source.get(..description.end).into_iter();
        let described = described.flat_map(|text| find::code(text, description.start));
        let spans = described.filter(|code| code.language.is_none());
        file.code.splice(..0, spans);
        file.prose = Prose::new(source, &file.code);
        file.snippets.splice(..0, find::frontmatter(skill));
        file
    }

    pub(super) fn resource(place: (PathBuf, bool), source: String, format: Format) -> Self {
        let start = source.len() - source.trim_start_matches('\u{feff}').len();
        Self::at(start, place, source, format)
    }

    fn at(
        body: usize,
        (path, is_on_disk): (PathBuf, bool),
        source: String,
        format: Format,
    ) -> Self {
        let is_markdown = format == Format::Markdown;
        let code = if is_markdown {
            find::code(&source, body)
        } else {
            Vec::new()
        };
        let snippets = match format {
            Format::Script => vec![Snippet::at(body, source[body..].into(), Kind::Script)],
            _ => find::snippets(&source, &code),
        };
        let prose = Prose::new(if is_markdown { &source } else { "" }, &code);
        Self {
            markers: regions::markers(prose.text()),
            path,
            is_on_disk,
            source,
            format,
            body,
            code,
            prose,
            snippets,
        }
    }

    /// The index of the code that holds an offset, or else of the next.
    pub(crate) fn code_from(&self, at: usize) -> usize {
        self.code.partition_point(|code| code.range.end <= at)
    }

    pub(crate) fn stance(&self, at: usize) -> Stance {
        self.prose.stance(at, &self.code, self.format)
    }
}

/// What is wrong at some bytes of a file.
#[derive(Clone)]
pub(crate) struct Finding {
    pub(crate) file: Arc<File>,
    pub(crate) span: Range<usize>,
    pub(crate) message: String,
    pub(crate) help: String,
    /// The text that belongs there, for a fact or a region.
    pub(crate) update: Option<(Range<usize>, String)>,
}

impl Finding {
    pub(crate) fn new(file: &Arc<File>, span: Range<usize>, message: String, help: String) -> Self {
        Self {
            file: Arc::clone(file),
            span,
            message,
            help,
            update: None,
        }
    }

    pub(crate) fn add_help(&mut self, sentence: &str) {
        if !self.help.ends_with('?') {
            self.help.push('.');
        }
        self.help += &format!(" {sentence}");
    }

    /// The name of the region that it is in.
    pub(crate) fn region(&self) -> Option<&str> {
        self.file.markers.around(self.span.start)
    }
}
