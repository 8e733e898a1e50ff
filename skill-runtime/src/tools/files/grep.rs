//! `Grep`, named and shaped as skills and hooks expect it.

use std::path::{Path, PathBuf};
use std::{io, thread};

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};
use ignore::types::{Types, TypesBuilder};
use include_skill_compiler::glob::Glob;
use include_skill_format::places::paths::slashed;
use include_skill_sandbox::Secrets;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::oneshot;

use super::glob::LONGEST_PATTERN;
use crate::error::Hint;
use crate::limits::boundary;
use crate::model::ToolDefinition;
use crate::policy::FileRule;
use crate::tools::{Context, Failure, ToolHandler, ToolOutput};
use crate::workspace::files;
use crate::workspace::walk::Walk;

const DEFAULT_LINES: usize = 250;
const MOST_LINES: usize = 10_000;
const LONGEST_LINE: usize = 500;

/// The most bytes of a compiled pattern. The time that a byte of text takes grows with them.
const LARGEST_PROGRAM: usize = 10 << 20;

pub(crate) struct Grep;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// A regular expression, as ripgrep reads it.
    pattern: String,
    /// The file or folder to search, if not the workspace.
    path: Option<String>,
    /// Only files that fit, such as `*.{js,ts}`.
    glob: Option<String>,
    /// Only files of this type, such as `py` or `rust`.
    r#type: Option<String>,
    /// The default is `files_with_matches`.
    output_mode: Option<Mode>,
    /// Ignore case.
    #[serde(rename = "-i")]
    ignores_case: Option<bool>,
    /// Number the lines, which is the default.
    #[serde(rename = "-n")]
    is_numbered: Option<bool>,
    /// Show only the part of a line that matches.
    #[serde(rename = "-o")]
    only_matching: Option<bool>,
    /// Lines to show after a match.
    #[serde(rename = "-A")]
    after: Option<usize>,
    /// Lines to show before a match.
    #[serde(rename = "-B")]
    before: Option<usize>,
    /// Lines to show on both sides.
    #[serde(rename = "-C")]
    around: Option<usize>,
    /// The same as `-C`.
    context: Option<usize>,
    /// Let a match span lines.
    multiline: Option<bool>,
    /// The most lines of output. The default is 250.
    head_limit: Option<usize>,
    /// Lines of output to skip.
    offset: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Mode {
    Content,
    #[default]
    FilesWithMatches,
    Count,
}

impl ToolHandler for Grep {
    type Input = Input;
    const FILES: Option<FileRule> = Some(FileRule::Read);

    fn definition(&self) -> ToolDefinition {
        Self::define("Grep", "Search the text files that git does not ignore.")
    }

    async fn run(&self, input: Input, mut context: Context<'_>) -> Result<ToolOutput, Failure> {
        if input
            .pattern
            .len()
            .max(input.glob.as_ref().map_or(0, String::len))
            > LONGEST_PATTERN
        {
            return Err(format!("the pattern is over {LONGEST_PATTERN} bytes").into());
        }
        let [start, written] = context.search_root(input.path.as_deref().unwrap_or_default())?;
        let cwd = context.workspace.existing_cwd();
        let top = cwd.filter(|cwd| start.starts_with(cwd)).unwrap_or(&start);
        let (matcher, types) = (input.matcher()?, input.types()?);
        // A glob with a folder in it may start at the path that is searched, or at the workspace.
        let globs = input.globs()?;
        let is_wanted = |file: &Path| {
            [&start, top]
                .iter()
                .any(|root| globs.take(inside(file, root)))
                && !types.matched(file, false).is_ignore()
                && context.permitted.allows(file, &start, &written)
        };
        let walk = Walk {
            start: &start,
            ignoring_from: Some(top),
            depth: None,
        };
        let found = walk.files(is_wanted).await?.into_iter();
        let files: Vec<_> = found
            .map(|file| (context.workspace.display(&file), file))
            .collect();
        let (secrets, time) = (
            context.workspace.secrets.clone(),
            context.workspace.process_time(),
        );

        // Nothing interrupts a regex, so it gets a thread that neither the call nor Tokio's
        // shutdown has to wait for.
        let (sender, outcome) = oneshot::channel();
        thread::Builder::new().spawn(move || {
            let text = search(Report::new(&input, &matcher), files, &secrets, &|| {
                sender.is_closed()
            });
            let _ = sender.send(text);
        })?;
        let Ok(text) = tokio::time::timeout(time, outcome).await else {
            let problem = format!("the search timed out after {time:?}");
            context
                .workspace
                .missing
                .push((problem.clone(), Hint::ProcessTime));
            return Err(format!("{problem}; give a simpler pattern or a narrower path").into());
        };
        Ok(ToolOutput::Text(text??))
    }
}

/// The path of `file` from `root`, or its name if it is the one file that is searched.
fn inside<'a>(file: &'a Path, root: &Path) -> &'a Path {
    let rest = file.strip_prefix(root).ok().filter(|_| file != root);
    rest.or(file.file_name().map(Path::new)).unwrap_or(file)
}

/// Searches `files`, each of which comes with its name for the model.
fn search(
    mut report: Report<'_>,
    files: Vec<(String, PathBuf)>,
    secrets: &Secrets,
    is_abandoned: &dyn Fn() -> bool,
) -> io::Result<String> {
    let mut too_large = 0;
    for (name, file) in files {
        match files::read(&file) {
            Ok(bytes) if bytes.contains(&0) => {}
            // Searching the masked text keeps a pattern from probing a secret.
            Ok(bytes) => report.search(name, &secrets.mask_bytes(&bytes, false), is_abandoned)?,
            Err(error) => too_large += usize::from(error.kind() == io::ErrorKind::FileTooLarge),
        }
        if report.is_full() {
            break;
        }
    }
    Ok(report.finish(too_large))
}

/// A text that comes in pieces, and fails once nobody waits for the search.
struct Interruptible<'a>(&'a [u8], &'a dyn Fn() -> bool);

impl io::Read for Interruptible<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1() {
            return Err(io::Error::other("the search was abandoned"));
        }
        self.0.read(buffer)
    }
}

impl Input {
    fn is_multiline(&self) -> bool {
        self.multiline == Some(true)
    }

    fn matcher(&self) -> Result<RegexMatcher, Failure> {
        let mut builder = RegexMatcherBuilder::new();
        builder
            .case_insensitive(self.ignores_case == Some(true))
            .size_limit(LARGEST_PROGRAM)
            .multi_line(true)
            .dot_matches_new_line(self.is_multiline())
            .line_terminator((!self.is_multiline()).then_some(b'\n'));
        Ok(builder.build(&self.pattern)?)
    }

    /// Blanks separate patterns, and so do commas where there are no braces.
    fn globs(&self) -> Result<Globs, Failure> {
        let mut globs = Globs::default();
        for word in self.glob.iter().flat_map(|text| text.split_whitespace()) {
            let has_braces = word.contains('{');
            for text in word
                .split(|c| c == ',' && !has_braces)
                .filter(|text| !text.is_empty())
            {
                let (list, text) = match text.strip_prefix('!') {
                    Some(text) => (&mut globs.left_out, text.trim_end_matches('/')),
                    None => (&mut globs.wanted, text),
                };
                let anywhere = if text.contains('/') { "" } else { "**/" };
                let glob = Glob::new(&format!("{anywhere}{}", text.trim_start_matches('/')));
                list.push(glob.map_err(|why| format!("invalid glob {text:?}: {why}"))?);
            }
        }
        Ok(globs)
    }

    fn types(&self) -> Result<Types, Failure> {
        Ok(match self.r#type.as_deref() {
            None | Some("") => Types::empty(),
            Some(name) => TypesBuilder::new().add_defaults().select(name).build()?,
        })
    }
}

#[derive(Default)]
struct Globs {
    wanted: Vec<Glob>,
    /// Those that start with `!`.
    left_out: Vec<Glob>,
}

impl Globs {
    fn take(&self, file: &Path) -> bool {
        let fit =
            |globs: &[Glob], path: &Path| globs.iter().any(|glob| glob.matches(&slashed(path)));
        (self.wanted.is_empty() || fit(&self.wanted, file))
            && !file.ancestors().any(|path| fit(&self.left_out, path))
    }
}

/// The lines of output that were asked for, and one more if there is one.
struct Report<'a> {
    input: &'a Input,
    matcher: &'a RegexMatcher,
    mode: Mode,
    to_skip: usize,
    limit: usize,
    lines: Vec<String>,
    file: String,
    matches_in_file: usize,
}

impl<'a> Report<'a> {
    fn new(input: &'a Input, matcher: &'a RegexMatcher) -> Self {
        Self {
            input,
            matcher,
            mode: input.output_mode.unwrap_or_default(),
            to_skip: input.offset.unwrap_or(0),
            limit: match input.head_limit.unwrap_or(DEFAULT_LINES) {
                0 => MOST_LINES,
                limit => limit.min(MOST_LINES),
            },
            lines: Vec::new(),
            file: String::new(),
            matches_in_file: 0,
        }
    }

    fn search(
        &mut self,
        file: String,
        text: &str,
        is_abandoned: &dyn Fn() -> bool,
    ) -> io::Result<()> {
        (self.file, self.matches_in_file) = (file, 0);
        let input = self.input;
        let side = |lines: Option<usize>| {
            let lines = lines.or(input.context).or(input.around);
            lines
                .filter(|_| self.mode == Mode::Content)
                .unwrap_or(0)
                .min(MOST_LINES)
        };
        let mut searcher = SearcherBuilder::new()
            .multi_line(input.is_multiline())
            .before_context(side(input.before))
            .after_context(side(input.after))
            .build();
        // So that `$` finds the end of a line that was saved on Windows.
        let text = text.replace("\r\n", "\n");
        searcher.search_reader(
            self.matcher,
            Interruptible(text.as_bytes(), is_abandoned),
            &mut *self,
        )?;
        match (self.mode, self.matches_in_file) {
            (Mode::Content, _) | (_, 0) => {}
            (Mode::FilesWithMatches, _) => self.push(self.file.clone()),
            (Mode::Count, count) => self.push(format!("{}:{count}", self.file)),
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.lines.len() > self.limit
    }

    fn push(&mut self, line: String) {
        if self.to_skip > 0 {
            self.to_skip -= 1;
        } else if !self.is_full() {
            self.lines.push(line);
        }
    }

    /// As ripgrep prints them: `:` marks a match, and `-` the lines around it.
    fn push_lines(&mut self, first: Option<u64>, mark: char, bytes: &[u8]) {
        for (line, number) in String::from_utf8_lossy(bytes)
            .lines()
            .zip(first.unwrap_or(1)..)
        {
            let number = match self.input.is_numbered {
                Some(false) => String::new(),
                _ => format!("{number}{mark}"),
            };
            let (shown, rest) = line.split_at(boundary(line, LONGEST_LINE));
            let cut = if rest.is_empty() { "" } else { " [cut]" };
            self.push(format!("{}{mark}{number}{shown}{cut}", self.file));
        }
    }

    fn finish(mut self, too_large: usize) -> String {
        if self.is_full() {
            let next = self.input.offset.unwrap_or(0).saturating_add(self.limit);
            self.lines[self.limit] = format!("[there is more; continue with offset {next}]");
        } else if self.lines.is_empty() {
            self.lines.push("No matches found".to_owned());
        }
        if too_large > 0 {
            let limit = files::LARGEST >> 20;
            self.lines.push(format!(
                "[files over {limit} MiB that were not searched: {too_large}]"
            ));
        }
        self.lines.join("\n")
    }
}

impl Sink for Report<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch<'_>) -> io::Result<bool> {
        self.matches_in_file += 1;
        let (bytes, line) = (found.bytes(), found.line_number());
        match self.mode {
            Mode::FilesWithMatches => return Ok(false),
            Mode::Count => {}
            Mode::Content if self.input.only_matching == Some(true) => {
                self.matcher.find_iter(bytes, |part| {
                    self.push_lines(line, ':', &bytes[part]);
                    !self.is_full()
                })?;
            }
            Mode::Content => self.push_lines(line, ':', bytes),
        }
        Ok(!self.is_full())
    }

    fn context(&mut self, _: &Searcher, near: &SinkContext<'_>) -> io::Result<bool> {
        self.push_lines(near.line_number(), '-', near.bytes());
        Ok(!self.is_full())
    }

    fn context_break(&mut self, _: &Searcher) -> io::Result<bool> {
        self.push("--".to_owned());
        Ok(true)
    }
}
