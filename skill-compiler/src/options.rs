//! The options that one skill is checked under.

use include_skill_format::error::error;
use include_skill_format::lint::{Group, Levels, Lint};
use include_skill_format::{Error, ErrorKind, Level};

use crate::libraries::nearest;
use crate::source::{Filter, Selector};
use crate::targets::Target;

/// Levels, globs and targets. The methods of `Loader` say what each setting means.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The level of each lint.
    pub levels: Levels,
    pub(crate) filter: Filter,
    /// Sorted, and each once.
    pub(crate) targets: Vec<Target>,
    /// The most characters that the instructions should have.
    pub(crate) budget: Option<usize>,
}

impl Options {
    /// Sets a lint, a group, `warnings` or `strict`. `None` allows it.
    ///
    /// # Errors
    ///
    /// If there is no such name, or the lint is always an error.
    pub fn level(&mut self, name: &str, level: Option<Level>) -> Result<(), Error> {
        let invalid = |message| error(ErrorKind::InvalidOption, message);
        let settable = |group: &Group| group.name() == name && *group != Group::Fatal;
        if matches!(name, "warnings" | "strict") {
            self.levels.set_warnings(name == "strict", level);
        } else if let Some(group) = Group::ALL.into_iter().find(settable) {
            self.levels.set_group(group, level);
        } else {
            let lint = lint_named(name).map_err(invalid)?;
            if lint.group() == Group::Fatal && level != Some(Level::Error) {
                return Err(invalid(format!(
                    "`{name}` is always an error; its level cannot be lowered"
                )));
            }
            self.levels.set_lint(lint, level);
        }
        Ok(())
    }

    /// Leaves out what a glob matches.
    ///
    /// # Errors
    ///
    /// If the glob is malformed or leaves the skill.
    pub fn exclude(&mut self, glob: &str) -> Result<(), Error> {
        Selector::new(glob).map(|glob| self.filter.exclude.push(glob))
    }

    /// Keeps the junk, secrets and outside links that a glob matches.
    ///
    /// # Errors
    ///
    /// As [`exclude`](Self::exclude).
    pub fn include(&mut self, glob: &str) -> Result<(), Error> {
        Selector::new(glob).map(|glob| self.filter.include.push(glob))
    }

    /// Applies the rules of a store or an agent too.
    pub fn target(&mut self, target: Target) {
        if let Err(place) = self.targets.binary_search(&target) {
            self.targets.insert(place, target);
        }
    }

    /// Adds options that come after these, and so win where the two differ.
    pub(crate) fn extend(&mut self, later: &Self) {
        self.levels.extend(&later.levels);
        for target in &later.targets {
            self.target(*target);
        }
        self.filter.exclude.extend_from_slice(&later.filter.exclude);
        self.filter.include.extend_from_slice(&later.filter.include);
    }
}

/// The lint of this name. Hyphens may stand for underscores.
///
/// # Errors
///
/// If there is none, with the nearest name.
pub fn lint_named(name: &str) -> Result<Lint, String> {
    let wanted = name.replace('-', "_");
    let found = Lint::ALL.iter().copied().find(|lint| lint.name() == wanted);
    found.ok_or_else(|| {
        let lints = Lint::ALL.iter().map(|lint| lint.name());
        let groups = Group::ALL[1..].iter().map(|group| group.name());
        let help = match nearest(&wanted, lints.chain(groups).chain(["warnings", "strict"])) {
            Some(near) if near == name => {
                "it stands for many, which `include-skill explain` lists".to_owned()
            }
            Some(near) => format!("did you mean `{near}`?"),
            None => "`include-skill explain` lists them all".to_owned(),
        };
        format!("unknown lint `{}`; {help}", name.escape_debug())
    })
}
