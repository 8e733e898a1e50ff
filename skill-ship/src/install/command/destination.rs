//! The flags that choose the folders.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use include_skill_format::error::error;
use include_skill_format::text::printable;

use crate::install::{Agent, Caller, Installer, places, project_root};
use crate::{Error, ErrorKind};

// A doc comment would become the help of the command that holds these flags.
#[allow(missing_docs)]
#[derive(Clone, Debug, clap::Args)]
pub struct Destination {
    /// Use this agent's folder; may be repeated
    #[arg(long, default_value = "shared", value_delimiter = ',', value_parser = Choice::parser())]
    agent: Vec<Choice>,
    /// Use the home folder, and not the current one
    #[arg(long)]
    user: bool,
    /// Use the root of the repository or workspace, and not the current folder
    #[arg(
        id = "skills-project-root",
        long = "project-root",
        conflicts_with = "user"
    )]
    project_root: bool,
    /// Use exactly this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["agent", "user", "skills-project-root"])]
    to: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
enum Choice {
    One(Agent),
    Detected,
    All,
}

impl Choice {
    fn parser() -> impl TypedValueParser<Value = Self> {
        let agents = Agent::ALL.iter().filter_map(Agent::to_possible_value);
        let groups = [
            PossibleValue::new("detected").help("Each agent on this machine or in this project"),
            PossibleValue::new("all").help("Every agent above"),
        ];
        PossibleValuesParser::new(agents.chain(groups)).try_map(|name| match name.as_str() {
            "detected" => Ok(Self::Detected),
            "all" => Ok(Self::All),
            agent => Agent::from_str(agent, false).map(Self::One),
        })
    }
}

impl Destination {
    /// An installer for each folder that the flags name. Its notices go to stderr.
    pub fn installers(&self) -> Result<Vec<Installer>, Error> {
        let installers = match &self.to {
            Some(folder) => vec![Installer::new(folder)],
            None if self.user => Installer::users(&self.agents()?)?,
            None => {
                let root = match self.project_root {
                    true => project_root(".")?,
                    false => PathBuf::from("."),
                };
                let installer = |agent| places::in_project(&root, agent, Caller::CommandLine);
                places::distinct(&self.agents()?, installer)?
            }
        };
        let for_people = |mut installer: Installer| {
            installer.caller = Caller::CommandLine;
            installer.on_notice(|notice| note(&notice.to_string()))
        };
        Ok(installers.into_iter().map(for_people).collect())
    }

    fn agents(&self) -> Result<Vec<Agent>, Error> {
        let mut agents = Vec::new();
        for choice in &self.agent {
            match choice {
                Choice::One(agent) => agents.push(*agent),
                Choice::All => agents.extend(Agent::ALL),
                Choice::Detected => {
                    let root = project_root(".").ok();
                    let folders = root.as_deref().into_iter().chain([Path::new(".")]);
                    agents.extend(folders.flat_map(Agent::detected));
                }
            }
        }
        if agents.is_empty() {
            let message =
                "no agent was detected on this machine or in this project; name one with `--agent`";
            return Err(error(ErrorKind::InvalidOption, message.to_owned()));
        }
        Ok(agents)
    }
}

pub(super) fn note(text: &str) {
    // With stderr closed there is nowhere left to report to.
    let _ = writeln!(io::stderr(), "note: {}", printable(text));
}
