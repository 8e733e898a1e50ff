//! The verbs, each of which can stand alone in a program's command line.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::builder::StringValueParser;
use include_skill_format::text::printable;

use super::destination::Destination;
use super::give_way::GiveWay;
use super::invocation::{Stub, WithWords};
use super::show::show;
use super::steps::{self, Format};
use crate::install::siblings::{find, with_siblings};
use crate::install::{Installer, Status};
use crate::{Error, ErrorKind, Skill, SkillSet};

/// The example of one verb in a program's own tree.
macro_rules! example {
    ($verb:literal, $variant:literal, $type:literal, $arguments:literal, $code:literal) => {
        concat!(
            "```\n",
            "# use clap::Parser;\n",
            "# include_skill::include_skills!(mod skills = \"../../../../skills\");\n",
            "#[derive(Parser)]\n",
            "enum Cli {\n",
            "    ",
            $variant,
            "(include_skill::install::",
            $type,
            "),\n",
            "}\n\n",
            "# fn main() {\n",
            "# let project = tempfile::tempdir().unwrap();\n",
            "# std::env::set_current_dir(&project).unwrap();\n",
            "let Cli::",
            $variant,
            "(command) = Cli::parse_from([\"mytool\", \"",
            $verb,
            "\", \"triage-issue\"]);\n",
            "assert_eq!(command.run(",
            $arguments,
            "), std::process::ExitCode::",
            $code,
            ");\n",
            "# }\n",
            "```",
        )
    };
}

/// `list [NAME..]`: each skill, and how its copy stands.
///
#[doc = example!("list-skills", "ListSkills", "ListCommand", "\"mytool\", &skills::ALL", "SUCCESS")]
#[derive(Clone, Debug, clap::Args)]
#[command(about = "Show each skill, and whether its copy is current", long_about = None)]
#[group(skip)]
pub struct ListCommand {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    _give_way: GiveWay,
}

/// `status [NAME..]`: as [`ListCommand`], with JSON, and exit code 1 unless all are current.
///
#[doc = example!("doctor", "Doctor", "StatusCommand", "\"mytool\", &skills::ALL", "FAILURE")]
#[derive(Clone, Debug, clap::Args)]
#[command(about = "Show how each copy stands, and fail unless all are current", long_about = None)]
#[group(skip)]
pub struct StatusCommand {
    #[command(flatten)]
    selection: Selection,
    /// How to print the result
    #[arg(id = "skills-format", long = "format", value_name = "FORMAT")]
    #[arg(value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    _give_way: GiveWay,
}

/// `show NAME [FILE]`: prints a skill's `SKILL.md`, or another of its files, from memory.
///
#[doc = example!("guide", "Guide", "ShowCommand", "&skills::ALL", "SUCCESS")]
#[derive(Clone, Debug, clap::Args)]
#[command(about = "Print a skill, or one of its files", long_about = None)]
#[group(skip)]
pub struct ShowCommand {
    /// The skill
    #[arg(id = "skill_name", value_name = "NAME", value_parser = WithWords(StringValueParser::new()))]
    name: (String, String),
    /// A file of the skill, such as references/api.md
    #[arg(id = "skill_file", value_name = "FILE")]
    file: Option<String>,
}

/// `install [NAME..]`: copies the skills, with the siblings that they link to.
///
/// On its own it has no `--stub`, since it cannot know where your program's `show` is.
///
#[doc = example!("setup", "Setup", "InstallCommand", "\"mytool\", &skills::ALL", "SUCCESS")]
#[derive(Clone, Debug, clap::Args)]
#[command(about = "Copy skills to where agents find them, or update the copies", long_about = None)]
#[group(skip)]
pub struct InstallCommand {
    #[command(flatten)]
    stub: Stub,
    #[command(flatten)]
    change: Change,
}

/// `uninstall [NAME..]`: removes the copies.
///
#[doc = example!("teardown", "Teardown", "UninstallCommand", "\"mytool\", &skills::ALL", "SUCCESS")]
#[derive(Clone, Debug, clap::Args)]
#[command(about = "Remove the copies", long_about = None)]
#[group(skip)]
pub struct UninstallCommand {
    #[command(flatten)]
    change: Change,
}

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
struct Selection {
    /// The skills; all of them if none is named
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
struct Change {
    #[command(flatten)]
    selection: Selection,
    /// Even if a copy was edited, or was put there by something else
    #[arg(long)]
    force: bool,
    /// Also remove the unedited copies of skills that this program has renamed or dropped
    #[arg(id = "skills-prune", long = "prune")]
    prune: bool,
    #[command(flatten)]
    _give_way: GiveWay,
}

impl ListCommand {
    /// As [`SkillsCommand::run`](super::SkillsCommand::run).
    #[must_use = "the exit code tells whether it failed"]
    pub fn run(&self, source: &str, skills: &SkillSet) -> ExitCode {
        Job::new(source, skills).run(&self.selection, |installer, skill| {
            Ok((true, steps::status(installer, skill, Format::Text)?.1))
        })
    }
}

impl StatusCommand {
    /// As [`SkillsCommand::run`](super::SkillsCommand::run).
    #[must_use = "the exit code tells whether all are current"]
    pub fn run(&self, source: &str, skills: &SkillSet) -> ExitCode {
        Job::new(source, skills).run(&self.selection, |installer, skill| {
            let (status, line) = steps::status(installer, skill, self.format)?;
            Ok((status == Status::Current, line))
        })
    }
}

impl InstallCommand {
    /// As [`SkillsCommand::run`](super::SkillsCommand::run).
    #[must_use = "the exit code tells whether it failed"]
    pub fn run(&self, source: &str, skills: &SkillSet) -> ExitCode {
        let job = self.change.job(source, skills);
        job.run(&self.change.selection, |installer, skill| {
            let mut installer = installer.clone();
            installer.stub.clone_from(&self.stub.0);
            Ok((true, steps::install(&installer, skill)?))
        })
    }
}

impl UninstallCommand {
    /// As [`SkillsCommand::run`](super::SkillsCommand::run).
    #[must_use = "the exit code tells whether it failed"]
    pub fn run(&self, source: &str, skills: &SkillSet) -> ExitCode {
        let job = Job {
            brings_siblings: false,
            ..self.change.job(source, skills)
        };
        job.run(&self.change.selection, |installer, skill| {
            Ok((true, steps::uninstall(installer, skill.name())?))
        })
    }
}

impl ShowCommand {
    /// Prints the file: byte for byte into a pipe, and with control characters spelt out on a terminal.
    /// With no file named it prints `SKILL.md`, and lists the skill's other files on stderr.
    ///
    /// The exit code is 2 if there is no such skill or file. It is 1 if the file cannot be printed,
    /// or the skill is installed as a stub and has since gained a hook or a restriction.
    #[must_use = "the exit code tells whether it failed"]
    pub fn run(&self, skills: &SkillSet) -> ExitCode {
        let (name, words) = &self.name;
        match find(skills, name).and_then(|skill| show(skill, self.file.as_deref(), words)) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) if error.kind() == ErrorKind::InvalidOption => fail(&error, 2),
            Err(error) => fail(&error, 1),
        }
    }
}

impl Change {
    fn job<'a>(&self, source: &'a str, skills: &'a SkillSet) -> Job<'a> {
        Job {
            force: self.force,
            prune: self.prune,
            ..Job::new(source, skills)
        }
    }
}

/// A verb's work on each chosen skill in each chosen folder.
struct Job<'a> {
    source: &'a str,
    skills: &'a SkillSet,
    force: bool,
    prune: bool,
    brings_siblings: bool,
}

impl<'a> Job<'a> {
    fn new(source: &'a str, skills: &'a SkillSet) -> Self {
        Self {
            source,
            skills,
            force: false,
            prune: false,
            brings_siblings: true,
        }
    }

    /// `step` gives whether all is well, and the line to print.
    fn run(
        &self,
        selection: &Selection,
        step: impl Fn(&Installer, &Skill) -> Result<(bool, String), Error>,
    ) -> ExitCode {
        let chosen = match self.choose(&selection.names) {
            Ok(chosen) => chosen,
            Err(error) => return fail(&error, 2),
        };
        let installers = match selection.destination.installers() {
            Ok(installers) => installers,
            Err(error) => return fail(&error, 1),
        };
        let mut code = ExitCode::SUCCESS;
        for installer in installers {
            let installer = installer.source(self.source).force(self.force);
            for skill in &chosen {
                match step(&installer, skill) {
                    Ok((is_well, line)) => {
                        print(&line);
                        code = if is_well { code } else { ExitCode::FAILURE };
                    }
                    Err(error) => code = fail(&error, 1),
                }
            }
            let is_offered = |name: &str| self.skills.get(name).is_some();
            match steps::sweep(&installer, &[], &[], is_offered, self.prune) {
                Ok(lines) => lines.iter().for_each(|line| print(line)),
                Err(error) => code = fail(&error, 1),
            }
        }
        code
    }

    fn choose(&self, names: &[String]) -> Result<Vec<&'a Skill>, Error> {
        if names.is_empty() {
            return Ok(self.skills.iter().collect());
        }
        let named = names.iter().map(|name| find(self.skills, name));
        let named = named.collect::<Result<_, _>>()?;
        Ok(match self.brings_siblings {
            true => with_siblings(self.skills, named),
            false => named,
        })
    }
}

fn print(line: &str) {
    // A reader that has gone, as `head` does, is no reason to stop halfway.
    let _ = writeln!(io::stdout(), "{}", printable(line));
}

fn fail(error: &Error, code: u8) -> ExitCode {
    // With stderr closed there is nowhere left to report to.
    let _ = writeln!(io::stderr(), "error: {}", printable(&error.to_string()));
    ExitCode::from(code)
}
