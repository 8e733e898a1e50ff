//! A place where a skill shows a command of the program.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use include_skill_format::places::paths::slashed;

use super::files::{File, Finding};
use super::find::{Call, Format, Kind, Program, Simple, Snippet, Stance, UNKNOWN, Word};

/// How many words of a command line can be subcommands, where no definition says which are.
const LEVELS: usize = 5;

/// A command line that runs the program, and its place in a skill.
///
/// ```
/// use include_skill::{Skill, verify::Verifier};
///
/// let text = "Run `tea brew --cup 'large one'`, and never `tea spill`.";
/// let skill = Skill::builder("tea", "Brews tea.").instructions(text).build()?;
///
/// let uses = Verifier::new(skill).parser("tea", |_| Ok(())).uses();
/// assert_eq!(uses[0].words(), ["brew", "--cup", "large one"]);
/// assert_eq!((uses[1].text(), uses[1].is_warning()), ("tea spill", true));
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone)]
pub struct Use {
    pub(super) file: Arc<File>,
    snippet: usize,
    pub(super) program: String,
    /// In the snippet, as are the spans of the words.
    pub(super) span: Range<usize>,
    pub(super) pipeline: Range<usize>,
    pub(super) arguments: Vec<Word>,
    words: Vec<String>,
    /// The command that it is piped into.
    #[cfg(feature = "schemars")]
    pub(super) reader: Option<Vec<Word>>,
    /// More arguments are added when it runs.
    pub(super) is_open: bool,
    pub(super) meaning: Meaning,
}

/// What a command line says, in one spelling whatever aliases it uses.
#[derive(Clone, Default)]
pub(super) struct Meaning {
    /// Each subcommand with those above it, each flag, and each value, as in `tool config`,
    /// `tool config set`, `--scope` and `--scope=user`.
    pub(super) terms: BTreeSet<String>,
    /// The last subcommand, if a definition tells it from an argument.
    pub(super) command: Option<String>,
    /// It only prints help.
    pub(super) is_help: bool,
}

impl Meaning {
    /// With no definition, a word after a flag may be its value, or may be a subcommand. In a rule
    /// it is the value, and only a use `is_ambiguous`.
    pub(super) fn literal(program: &str, words: &[Word], is_ambiguous: bool) -> Self {
        let mut terms = BTreeSet::new();
        let mut paths = vec![program.to_owned()];
        let mut flag: Option<&str> = None;
        let mut levels = 0..LEVELS;
        let words = words
            .iter()
            .map(|word| word.text.trim_matches(['[', ']', '(', ')']));
        for word in words.take_while(|&word| word != "--") {
            if word.starts_with('-') {
                let spellings = word
                    .split('|')
                    .flat_map(|it| [it, it.split('=').next().unwrap_or(it)]);
                terms.extend(spellings.map(str::to_owned));
                flag = Some(word).filter(|word| !word.contains('='));
                continue;
            }
            terms.extend(flag.map(|flag| format!("{flag}={word}")));
            if (is_ambiguous || (flag.is_none() && !word.starts_with('<')))
                && levels.next().is_some()
            {
                let longer: Vec<String> =
                    paths.iter().map(|path| format!("{path} {word}")).collect();
                terms.extend(longer.iter().cloned());
                paths.retain(|_| flag.is_some());
                paths.extend(longer);
            }
            flag = None;
        }
        let is_help = ["--help", "-h", &format!("{program} help")]
            .iter()
            .any(|it| terms.contains(*it));
        Self {
            terms,
            command: None,
            is_help,
        }
    }
}

/// A simple command, among those of a file's snippet.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) file: &'a Arc<File>,
    pub(super) snippet: usize,
    pub(super) commands: &'a [Simple],
    pub(super) command: usize,
}

impl<'a> Place<'a> {
    /// Visits each command of a file, or the offset at which a snippet nests too deeply.
    pub(super) fn each(
        file: &Arc<File>,
        program: &Program,
        mut visit: impl FnMut(Result<Place<'_>, Range<usize>>),
    ) {
        for (index, snippet) in file.snippets.iter().enumerate() {
            match program.commands(snippet) {
                Ok(commands) => (0..commands.len()).for_each(|command| {
                    visit(Ok(Place {
                        file,
                        snippet: index,
                        commands: &commands,
                        command,
                    }));
                }),
                Err(at) => visit(Err(snippet.locate(at..at, &file.source))),
            }
        }
    }

    pub(super) fn snippet(&self) -> &'a Snippet {
        &self.file.snippets[self.snippet]
    }

    pub(super) fn words(&self) -> &'a [Word] {
        &self.commands[self.command].words
    }

    pub(super) fn stance(&self) -> Stance {
        stance(self.file, self.snippet(), self.words()[0].span.clone())
    }
}

fn stance(file: &File, snippet: &Snippet, span: Range<usize>) -> Stance {
    let from_prose = || file.stance(snippet.locate(span, &file.source).start);
    snippet.stance.unwrap_or_else(from_prose)
}

impl Use {
    pub(super) fn new(place: Place<'_>, program: &str, call: &Call<'_>, meaning: Meaning) -> Self {
        let own = &place.commands[place.command];
        let reader = own.reader.map(|reader| &place.commands[reader].words);
        let last = reader.unwrap_or(&own.words).last();
        let word = |word: &Word| match word.text.contains(UNKNOWN) {
            true => place.snippet().slice(word.span.clone()).to_owned(),
            false => word.text.clone(),
        };
        Self {
            file: Arc::clone(place.file),
            snippet: place.snippet,
            program: program.to_owned(),
            span: call.span.clone(),
            pipeline: own.pipeline..last.map_or(call.span.end, |word| word.span.end),
            arguments: call.arguments.to_vec(),
            words: call
                .arguments
                .iter()
                .filter(|it| !it.span.is_empty())
                .map(word)
                .collect(),
            #[cfg(feature = "schemars")]
            reader: reader.cloned(),
            is_open: call.is_open,
            meaning,
        }
    }

    /// Each use of a program that has no definition.
    pub(super) fn all(files: &[Arc<File>], program: &Program) -> Vec<Self> {
        let mut uses = Vec::new();
        for file in files.iter().filter(|file| file.format != Format::Other) {
            Place::each(file, program, |place| {
                if let Ok(place) = place
                    && let Some(call) = program.call(place.words())
                    && call.is_use(place.snippet().kind, || place.stance())
                    && !(place.snippet().kind == Kind::Unlabelled && call.is_english(0))
                {
                    let meaning = Meaning::literal(&program.name, call.arguments, true);
                    uses.push(Self::new(place, &program.name, &call, meaning));
                }
            });
        }
        uses
    }

    /// The program's name, as the verifier was given it.
    pub fn program(&self) -> &str {
        &self.program
    }

    /// The words after the program's name, without their quotes. One that holds a variable is as written.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// The command as written, from the program's name on.
    pub fn text(&self) -> &str {
        self.snippet().slice(self.span.clone()).trim_end()
    }

    /// The command as written, with all that is piped into it and the command that it is piped into.
    pub fn pipeline(&self) -> &str {
        self.snippet().slice(self.pipeline.clone()).trim_end()
    }

    /// Whether the skill shows it only to warn against it, as in "Never run `tally gui`".
    pub fn is_warning(&self) -> bool {
        self.stance() == Stance::Warned
    }

    /// The file, by the path that a diagnostic would give.
    pub fn file(&self) -> &Path {
        &self.file.path
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.before().matches('\n').count() + 1
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        let line = self.before().rsplit('\n').next().unwrap_or_default();
        line.trim_start_matches('\u{feff}').chars().count() + 1
    }

    fn before(&self) -> &str {
        self.file
            .source
            .get(..self.place().start)
            .unwrap_or_default()
    }

    pub(super) fn snippet(&self) -> &Snippet {
        &self.file.snippets[self.snippet]
    }

    /// Its bytes in the file.
    pub(super) fn place(&self) -> Range<usize> {
        self.snippet().locate(self.span.clone(), &self.file.source)
    }

    /// Whether it is in any region, where the text is a program's and not advice.
    pub(super) fn is_generated(&self) -> bool {
        self.file.markers.around(self.place().start).is_some()
    }

    pub(super) fn stance(&self) -> Stance {
        stance(&self.file, self.snippet(), self.span.clone())
    }

    /// `span` is in the snippet.
    pub(super) fn finding(&self, span: Range<usize>, message: String, help: String) -> Finding {
        let span = self.snippet().locate(span, &self.file.source);
        Finding::new(&self.file, span, message, help)
    }
}

impl fmt::Debug for Use {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, line, column) = (slashed(self.file()), self.line(), self.column());
        write!(f, "{:?} at {file}:{line}:{column}", self.text())
    }
}
