//! The rules that a test gives, and the run that applies them all.

use std::fmt;
use std::path::Path;

use include_skill_format::error::{drift, invalid};
use include_skill_format::text::printable;

use super::check::Definition;
use super::coverage::Coverage;
use super::files::{Files, Finding};
use super::find::Program;
use super::rules::programs::{Grammar, Survey};
use super::rules::{self, Rule};
use super::uses::Use;
use super::{Command, report, update};
use crate::{Error, SkillSet};

/// Holds what skills say of a program to the program itself, in a test.
///
/// Give it the skills, add rules in any order, and call [`check`](Self::check). No command is run.
/// [The guide](crate::guide::verifying) has the details of each rule.
///
/// ```
/// use clap::{Command, arg};
/// use include_skill::{Skill, verify::Verifier};
///
/// let tea = Command::new("tea").subcommand(Command::new("brew").arg(arg!(--yes)));
/// let skill = Skill::builder("tea", "Brews 3 teas.").instructions("Run `tea brew`.").build()?;
///
/// let error = Verifier::new(skill)
///     .command(tea)
///     .require("tea brew", ["--yes"], "otherwise it asks")
///     .fact("{} teas", 4)
///     .check()
///     .unwrap_err();
/// assert_eq!(error.diagnostics()[0].message(), r#"the skill says "3 teas", and the program has "4 teas""#);
/// assert_eq!(error.diagnostics()[1].message(), "`tea brew` needs `--yes`: otherwise it asks");
/// # Ok::<(), include_skill::Error>(())
/// ```
#[must_use = "nothing is verified until `check` is called"]
pub struct Verifier {
    files: Files,
    grammars: Vec<Grammar>,
    exceptions: Vec<String>,
    rules: Vec<Rule>,
}

fn strings(list: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    list.into_iter().map(|it| it.as_ref().to_owned()).collect()
}

impl Verifier {
    /// Verifies the skills under a folder, or one skill. In a test, a relative path starts at the package.
    ///
    /// They also go through the compiler, under `[package.metadata.include-skill]`, and
    /// [`check`](Self::check) reports its errors with all the others.
    ///
    /// # Errors
    ///
    /// If no skill there can be read.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Files::load(path.as_ref()).map(Self::of)
    }

    /// Verifies skills that you have already, such as `&skills::ALL`.
    ///
    /// A skill holds no path. Faults are shown, and updates made, in the folder of this package or
    /// its repository that has the same files. If none has, paths start with the skill's name.
    pub fn new(skills: impl Into<SkillSet>) -> Self {
        Self::of(Files::of(&skills.into(), |_| true))
    }

    fn of(files: Files) -> Self {
        Self {
            files,
            grammars: Vec::new(),
            exceptions: Vec::new(),
            rules: Vec::new(),
        }
    }

    /// Checks each use of a clap program: its subcommands, flags and literal values.
    ///
    /// Beyond what [`commands`](super::commands) finds, these are faults unless they are
    /// [excepted](Self::except): a hidden subcommand or flag, a word that only passes for an
    /// external subcommand, and a wrong command in a span that leaves out the program's name.
    ///
    /// # Panics
    ///
    /// Where clap itself does: in a debug build, if the definition is not valid.
    pub fn command(mut self, command: Command) -> Self {
        self.grammars
            .push(Grammar::Clap(Box::new(Definition::new(command))));
        self
    }

    /// Checks each use of a program with its own parser, which gets the words after the program's name.
    ///
    /// It is given only lines that are whole and literal: none with a placeholder or a variable,
    /// and a code span only if the skill says to run it as it stands.
    ///
    /// ```
    /// use include_skill::{Skill, verify::Verifier};
    ///
    /// let skill = Skill::builder("tea", "Brews tea.").instructions("Run `tea spill`.").build()?;
    /// let verifier = Verifier::new(skill).parser("tea", |words| match words[0].as_str() {
    ///     "brew" | "pour" => Ok(()),
    ///     other => Err(format!("no command `{other}`")),
    /// });
    /// assert!(verifier.check().unwrap_err().to_string().contains("no command `spill`"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn parser(
        mut self,
        name: impl AsRef<str>,
        parse: impl Fn(&[String]) -> Result<(), String> + 'static,
    ) -> Self {
        self.grammars.push(Grammar::Parser(
            Program::named(name.as_ref()),
            Box::new(parse),
        ));
        self
    }

    /// Accepts names that are right though the program does not show them: a hidden subcommand or
    /// flag, a plugin, or a word with the prefix of the [tools](Self::tools).
    ///
    /// Write each as its fault does, such as `tally debug`, `tally count --fast` or only `--fast`.
    pub fn except(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.exceptions.extend(strings(names));
        self
    }

    /// Makes it a fault to tell the agent to run a command, by any alias. A warning against it is none.
    ///
    /// The command may have flags and values, as in `tally log --format tui`, and covers the
    /// subcommands below it. The program's name alone forbids running it with no arguments.
    pub fn forbid(self, command: impl Into<String>, reason: impl Into<String>) -> Self {
        self.with(Rule::Forbid {
            command: command.into(),
            reason: reason.into(),
        })
    }

    /// Makes it a fault to tell the agent to run a command without at least one of these flags,
    /// in any spelling. A flag may have a value, as in `--format json`.
    pub fn require(
        self,
        command: impl Into<String>,
        flags: impl IntoIterator<Item = impl AsRef<str>>,
        reason: impl Into<String>,
    ) -> Self {
        self.with(Rule::Require {
            command: command.into(),
            flags: strings(flags),
            reason: reason.into(),
        })
    }

    /// Says that a command prints `T` as JSON, and holds to that the `jq` filters that it is piped
    /// into, and the samples and paths that follow it.
    ///
    /// If two rules fit a line, the one with more flags counts. If they are equal, either type will do.
    ///
    /// ```
    /// use include_skill::{Skill, verify::Verifier};
    ///
    /// #[derive(schemars::JsonSchema)]
    /// struct Pot { cups: u8 }
    ///
    /// let text = "Run `tea pot --json | jq .cup`.";
    /// let skill = Skill::builder("tea", "Brews tea.").instructions(text).build()?;
    /// let error = Verifier::new(skill).output::<Pot>("tea pot --json").check().unwrap_err();
    /// assert_eq!(error.diagnostics()[0].help(), "did you mean `cups`?");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[cfg(feature = "schemars")]
    pub fn output<T: schemars::JsonSchema + ?Sized>(self, command: &str) -> Self {
        let settings = schemars::generate::SchemaSettings::draft2020_12().for_serialize();
        let schema = settings
            .into_generator()
            .into_root_schema_for::<T>()
            .to_value();
        self.with(Rule::Output {
            command: command.to_owned(),
            schema,
        })
    }

    /// Holds the MCP tools that the skills name, and the argument names in their examples, to the
    /// array that `tools/list` gives.
    ///
    /// ```
    /// use include_skill::{Skill, verify::Verifier};
    ///
    /// let tools = serde_json::json!([{"name": "tea_brew", "inputSchema": {"properties": {"cups": {}}}}]);
    /// let text = "Call `tea_brew(pots=1)`, and then `tea_pour`.";
    /// let skill = Skill::builder("tea", "Brews tea.").instructions(text).build()?;
    /// let error = Verifier::new(skill).tools(tools).check().unwrap_err();
    /// assert_eq!(error.diagnostics()[0].message(), "the tool `tea_brew` has no argument `pots`");
    /// assert_eq!(error.diagnostics()[1].message(), "the server has no tool `tea_pour`");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn tools(self, list: serde_json::Value) -> Self {
        self.with(Rule::Tools(list))
    }

    /// Requires `value` in place of `{}`, wherever a skill has the phrase, such as `{} languages`.
    pub fn fact(self, phrase: impl Into<String>, value: impl fmt::Display) -> Self {
        self.with(Rule::Fact {
            phrase: phrase.into(),
            value: value.to_string(),
        })
    }

    /// Requires `text` between `<!-- include-skill: begin NAME -->` and
    /// `<!-- include-skill: end NAME -->`. No other rule applies there.
    pub fn region(self, name: impl Into<String>, text: impl fmt::Display) -> Self {
        self.with(Rule::Region {
            name: name.into(),
            text: text.to_string(),
        })
    }

    /// Adds a rule of your own. It gets each of the [`uses`](Self::uses), and its error becomes a
    /// fault at that place.
    ///
    /// ```
    /// use include_skill::{Skill, verify::Verifier};
    ///
    /// let skill = Skill::builder("tea", "Brews tea.").instructions("Run `yes | tea brew`.").build()?;
    /// let verifier = Verifier::new(skill).parser("tea", |_| Ok(())).rule(|found| {
    ///     match found.pipeline().starts_with("tea") {
    ///         true => Ok(()),
    ///         false => Err("`allowed-tools` does not cover a pipe into `tea`".into()),
    ///     }
    /// });
    /// assert_eq!(verifier.check().unwrap_err().diagnostics()[0].column(), 12);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn rule(self, test: impl Fn(&Use) -> Result<(), String> + 'static) -> Self {
        self.with(Rule::Own(Box::new(test)))
    }

    fn with(mut self, rule: Rule) -> Self {
        self.rules.push(rule);
        self
    }

    /// Each use of a program that was given to [`command`](Self::command) or
    /// [`parser`](Self::parser), outside the regions.
    pub fn uses(&self) -> Vec<Use> {
        let mut uses = self.survey(&self.files).uses;
        uses.retain(|found| !found.is_generated());
        uses
    }

    /// What the skills mention of the programs, whether or not they have faults.
    pub fn coverage(&self) -> Coverage {
        self.survey(&self.files).coverage
    }

    fn survey<'a>(&'a self, files: &'a Files) -> Survey<'a> {
        let mut survey = Survey::new(&files.list, &self.grammars, &self.exceptions);
        survey.faults.retain(|fault| !self.keeps(fault));
        survey
            .coverage
            .unknown
            .retain(|(_, finding)| !self.keeps(finding));
        survey
    }

    /// Whether it is in a region whose text this verifier has.
    fn keeps(&self, finding: &Finding) -> bool {
        finding.region().is_some_and(|region| {
            (self.rules.iter())
                .any(|rule| matches!(rule, Rule::Region { name, .. } if name == region))
        })
    }

    /// Applies every rule. With `INCLUDE_SKILL_UPDATE=1`, it first rewrites the stale facts and
    /// regions on disk; without it, nothing is written.
    ///
    /// # Errors
    ///
    /// - [`Drift`](crate::ErrorKind::Drift), with a [diagnostic](Error::diagnostics) for each fault.
    ///   Its message also has a diff of what is stale, and names each rule that could never fail
    ///   because its command, phrase or region does not exist.
    /// - [`Invalid`](crate::ErrorKind::Invalid) if only the compiler found errors, or a Markdown
    ///   file or a shell script is larger than 4 MiB.
    /// - [`Io`](crate::ErrorKind::Io) if a file cannot be updated.
    pub fn check(&self) -> Result<Coverage, Error> {
        let stale = |files: &Files| {
            let found = self.rules.iter().flat_map(|rule| rule.stale(files));
            found.flatten().collect()
        };
        let files = match update::is_wanted() {
            true => &update::run(&self.files, stale)?,
            false => &self.files,
        };
        files.refusal.clone().map_or(Ok(()), Err)?;
        let mut survey = self.survey(files);
        let (mut findings, mut notes) = rules::apply(&self.rules, files, &mut survey);
        findings.retain(|finding| !self.keeps(finding));
        findings.append(&mut survey.faults);
        notes.append(&mut survey.idle);
        if self.rules.is_empty() && self.grammars.is_empty() && !files.is_compiled() {
            notes.push("the verifier has no rule, so nothing was checked".to_owned());
        }

        let note = |text: &String| format!("error: {}", printable(text));
        let mut notes: Vec<String> = notes.iter().map(note).collect();
        let updates = findings.iter().filter(|finding| finding.update.is_some());
        notes.extend(update::diffs(updates.cloned().collect()));
        let faults = report::diagnostics(findings);
        match (faults.is_empty() && notes.is_empty(), &files.errors[..]) {
            (true, []) => Ok(survey.coverage),
            (true, errors) => Err(invalid(errors)),
            (false, errors) => Err(drift([errors, &faults].concat(), &notes)),
        }
    }
}

impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verifier")
            .field("skills", &self.files.names)
            .finish_non_exhaustive()
    }
}
