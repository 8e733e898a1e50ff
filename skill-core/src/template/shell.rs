//! Shell spans: found here, run by a host.

use include_skill_format::sort;

use super::bindings::{Bindings, Slot};
use super::quoting::{Place, Quoting};

/// A command from a `` !`command` `` span, or from a fence whose info string is `!`.
///
/// Arguments are never spliced into the command. Each placeholder becomes a quoted reference to an
/// environment variable, so a value that holds shell syntax stays a value. A command that
/// hands its text to another interpreter, as `eval` and `sh -c` do, hands the values on too.
///
/// ```
/// # use include_skill::{Part, Skill};
/// let skill = Skill::builder("tea", "Brews tea.").instructions("!`echo $ARGUMENTS`").build()?;
/// let parts = skill.call().text("a; b").parts()?;
/// let Part::Shell(shell) = &parts[0] else { panic!() };
///
/// assert_eq!(shell.source(), "!`echo $ARGUMENTS`");
/// assert!(!shell.command().contains("a; b"));
/// assert!(shell.env().eq([("ARGUMENTS", "a; b")]));
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellCommand {
    source: String,
    command: String,
    /// Sorted by name.
    env: Vec<(String, String)>,
}

impl ShellCommand {
    /// The span as it stands in the instructions.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The text for `sh -c`.
    pub fn command(&self) -> &str {
        &self.command
    }

    /// The variables that carry the arguments: `ARGUMENTS` and `SKILL_ARG_n`.
    ///
    /// The host adds `SKILL_DIR` and `CLAUDE_SKILL_DIR`.
    pub fn env(&self) -> impl Iterator<Item = (&str, &str)> {
        self.env
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub(super) fn new(source: &str, text: &str, bindings: &mut Bindings<'_>) -> Self {
        let mut shell = Self {
            source: source.to_owned(),
            command: String::new(),
            env: Vec::new(),
        };
        // The variable of each placeholder, in arithmetic or outside it. Sorted.
        let mut variables: Vec<((&str, bool), String)> = Vec::new();
        let mut quoting = Quoting::default();
        let mut rest = text;
        while !rest.is_empty() {
            let place = quoting.place();
            let is_number = place == Place::Arithmetic;
            let is_filled = |(_, slot): &(usize, Slot<'_>)| match place {
                Place::Verbatim => false,
                // Between single quotes `$2` is awk's or sed's, as it would be to the shell.
                Place::Single => {
                    rest.starts_with('{')
                        || matches!(slot, Slot::All | Slot::Word(_) | Slot::SkillDir)
                }
                _ => true,
            };
            let before = &text[..text.len() - rest.len()];
            if let Some((length, slot)) = bindings.placeholder(before, rest).filter(is_filled) {
                let (written, after) = rest.split_at(length);
                let key = (written, is_number);
                let known = variables.binary_search_by(|(own, _)| own.cmp(&key));
                let index = known.ok().or_else(|| {
                    let index = known.err()?;
                    variables.insert(index, (key, shell.bind(slot, is_number, bindings)?));
                    Some(index)
                });
                if let Some(index) = index {
                    shell
                        .command
                        .push_str(&reference(&variables[index].1, place));
                    rest = after;
                    continue;
                }
            }
            let (read, after) = rest.split_at(quoting.step(&shell.command, rest));
            shell.command.push_str(read);
            rest = after;
        }
        sort::by(&mut shell.env, |a, b| a.0.cmp(&b.0));
        shell
    }

    /// Puts the slot's value in the environment. The skill never chooses the variable's name, so an
    /// argument called `PATH` or `LD_PRELOAD` changes nothing.
    fn bind(
        &mut self,
        slot: Slot<'_>,
        is_number: bool,
        bindings: &mut Bindings<'_>,
    ) -> Option<String> {
        let variable = match slot {
            Slot::SkillDir => return Some("SKILL_DIR".to_owned()),
            Slot::All if !is_number => "ARGUMENTS".to_owned(),
            _ => format!("SKILL_ARG_{}", self.env.len()),
        };
        let mut value = bindings.take(slot)?.into_owned();
        // Where `sh` is bash, arithmetic on `a[$(command)]` runs the command, however it is quoted.
        if is_number && value.parse::<i64>().is_err() {
            value.clear();
        }
        self.env.push((variable.clone(), value));
        Some(variable)
    }
}

fn reference(variable: &str, place: Place) -> String {
    match place {
        Place::Bare => format!("\"${{{variable}}}\""),
        Place::Double | Place::Verbatim => format!("${{{variable}}}"),
        Place::Single => format!("'\"${{{variable}}}\"'"),
        Place::Arithmetic => format!("${{{variable}:?is not a whole number}}"),
    }
}
