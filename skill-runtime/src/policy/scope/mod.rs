//! Tool scope: what `allowed-tools` and `disallowed-tools` leave of the host's tools.

mod condition;
mod paths;
mod places;
mod split;

use include_skill_compiler::matching;
use include_skill_format::rule::Rule;

pub(super) use self::condition::may_fit;
pub(crate) use self::paths::PathFilter;
use self::paths::{Pattern, SkillPaths};
pub(crate) use self::places::Places;
use super::{BASH, FileRule, Runs, ToolName, ToolUse};
use crate::skills::Entry;

/// The restrictions of each skill that a call runs within. All of them must agree, so entering a
/// skill never widens the scope.
#[derive(Clone, Default)]
pub(crate) struct Scope(Vec<Entry>);

impl Scope {
    /// The scope inside a skill.
    pub(crate) fn within(&self, entry: &Entry) -> Self {
        Self(self.0.iter().chain([entry]).cloned().collect())
    }

    /// Whether some use of the tool may pass [`check`](Self::check).
    pub(crate) fn offers(&self, tool: ToolName<'_>, is_exempt: bool) -> bool {
        let mut skills = self.0.iter();
        skills.all(|entry| Rules::of(entry).offers(tool, is_exempt))
    }

    pub(crate) fn check(&self, usage: &ToolUse<'_>) -> Result<(), String> {
        self.0.iter().try_for_each(|entry| {
            let refusal =
                |why| format!("outside the tool scope of skill {:?}: {why}", entry.name());
            Rules::of(entry).check(usage).map_err(refusal)
        })?;
        let check = |file: &super::FileUse| self.paths(usage).check(&file.real, &file.written);
        usage.file.as_ref().map_or(Ok(()), check)
    }

    /// The files that a use may touch, for a tool that finds them as it goes.
    pub(crate) fn paths(&self, usage: &ToolUse<'_>) -> PathFilter {
        let skills = self.0.iter().filter(|_| usage.tool.files.is_some());
        PathFilter(skills.map(|entry| Rules::of(entry).paths(usage)).collect())
    }

    pub(crate) fn skills(&self) -> &[Entry] {
        &self.0
    }
}

/// The two lists of one skill.
struct Rules<'a> {
    entry: &'a Entry,
    allowed: Option<Vec<Rule<'a>>>,
    disallowed: Vec<Rule<'a>>,
}

impl<'a> Rules<'a> {
    fn of(entry: &'a Entry) -> Self {
        let allowed = entry.skill.allowed_tools();
        let disallowed = entry.skill.disallowed_tools().into_iter();
        let untrusted = (!entry.is_trusted()).then_some(BASH);
        Self {
            entry,
            allowed: allowed.map(|entries| entries.into_iter().filter_map(Rule::parse).collect()),
            disallowed: disallowed.chain(untrusted).flat_map(bans).collect(),
        }
    }

    fn offers(&self, tool: ToolName<'_>, is_exempt: bool) -> bool {
        let bans = |rule: &Rule<'_>| binds(rule, tool) && !narrows(rule, tool);
        let grants = |rule: &Rule<'_>| covers(rule, tool) && is_enforceable(rule, tool);
        let is_granted = self
            .allowed
            .as_ref()
            .is_none_or(|rules| rules.iter().any(grants));
        !self.disallowed.iter().any(bans) && (is_exempt || is_granted)
    }

    fn check(&self, usage: &ToolUse<'_>) -> Result<(), String> {
        if !self.offers(usage.tool, usage.is_exempt) {
            return Err(format!("{} is not allowed", usage.tool.name));
        }
        if matches!(usage.runs, Runs::Nothing) {
            return Ok(());
        }
        let patterns = |rules: &[Rule<'_>], by_name| {
            let patterns = rules.iter().filter_map(command_pattern);
            patterns
                .flat_map(|words| usage.places.spell(&words, self.entry, by_name))
                .collect()
        };
        // A script's command line is the runtime's own, in which `skills/NAME` is that skill.
        let is_script = usage.tool.alias == Some(BASH);
        let needed: Option<Vec<Vec<String>>> = self
            .narrowing(usage)
            .map(|rules| patterns(rules, is_script));
        let banned: Vec<Vec<String>> = patterns(&self.disallowed, true);
        if needed.is_none() && banned.is_empty() {
            return Ok(());
        }
        let check = |spellings: &[Vec<String>]| {
            let shown = spellings
                .first()
                .map(|words| words.join(" "))
                .unwrap_or_default();
            if banned.iter().any(|pattern| catches(pattern, spellings)) {
                return Err(format!("{shown:?} is disallowed"));
            }
            let fits = |pattern: &Vec<String>| {
                spellings.iter().any(|words| matching::fits(pattern, words))
            };
            match &needed {
                Some(patterns) if !patterns.iter().any(fits) => {
                    let patterns: Vec<_> = patterns.iter().map(|words| words.join(" ")).collect();
                    Err(format!("{shown:?} fits none of {patterns:?}"))
                }
                _ => Ok(()),
            }
        };
        match &usage.runs {
            Runs::Nothing => Ok(()),
            Runs::Program(spellings) => check(spellings),
            Runs::Line(line) => split::split(&usage.places.expand(line))
                .map_err(|what| format!("the command holds {what}, which cannot be checked"))?
                .chunks(1)
                .try_for_each(check),
        }
    }

    /// The allowed rules, if the use must fit the specifier of one of them.
    fn narrowing(&self, usage: &ToolUse<'_>) -> Option<&[Rule<'a>]> {
        let grants_all = |rule: &Rule<'_>| names(rule, usage.tool) && rule.specifier.is_none();
        let allowed = self.allowed.as_deref();
        allowed.filter(|rules| !usage.is_exempt && !rules.iter().any(grants_all))
    }

    fn paths(&self, usage: &ToolUse<'_>) -> SkillPaths {
        let patterns = |rules: &[Rule<'_>], is_ban| {
            let applies = if is_ban { binds } else { covers };
            let rules = rules
                .iter()
                .filter(|rule| applies(rule, usage.tool) && narrows(rule, usage.tool));
            (rules.filter_map(|rule| rule.specifier))
                .flat_map(|text| Pattern::all(text, self.entry, &usage.places, is_ban))
                .collect()
        };
        SkillPaths {
            skill: self.entry.name().to_owned(),
            needed: self.narrowing(usage).map(|rules| patterns(rules, false)),
            banned: patterns(&self.disallowed, true),
        }
    }
}

/// Says which entries of the skill's tool lists do less, or more, than they seem to.
pub(crate) fn review(entry: &Entry, tools: &[ToolName<'_>]) -> Vec<String> {
    let allowed = entry.skill.allowed_tools().unwrap_or_default();
    let lists = [
        ("allowed-tools", allowed, "grants nothing"),
        (
            "disallowed-tools",
            entry.skill.disallowed_tools(),
            "disallows the whole tool",
        ),
    ];
    let mut notes = Vec::new();
    for (field, written, effect) in lists {
        let at = format!("{field} of skill {:?}", entry.name());
        let is_here = |rule: &Rule<'_>| tools.iter().any(|&tool| covers(rule, tool));
        let (matched, unmatched): (Vec<_>, Vec<_>) = written
            .into_iter()
            .partition(|text| bans(text).iter().any(is_here));
        for text in matched {
            let is_enforced = |rule: Rule<'_>| {
                let mut covered = tools.iter().filter(|&&tool| covers(&rule, tool));
                covered.all(|&tool| is_enforceable(&rule, tool))
            };
            if !Rule::parse(text).is_some_and(is_enforced) {
                notes.push(format!("{at}: {text:?} cannot be enforced, so it {effect}"));
            }
        }
        if !unmatched.is_empty() {
            notes.push(format!("{at}: no tool here matches {unmatched:?}"));
        }
    }
    notes
}

/// What an entry of `disallowed-tools` bans. One that is not a plain rule bans the whole of every
/// tool that it mentions.
fn bans(text: &str) -> Vec<Rule<'_>> {
    let is_name_part = |c: char| c.is_alphanumeric() || "_-*".contains(c);
    match Rule::parse(text) {
        Some(rule) if !rule.tool.contains(['|', ';', '+', '&']) => vec![rule],
        _ => {
            let words = text.split(|c| !is_name_part(c));
            words
                .filter(|word| *word != "*")
                .filter_map(Rule::parse)
                .collect()
        }
    }
}

fn names(rule: &Rule<'_>, tool: ToolName<'_>) -> bool {
    matching::names(&rule, tool.name)
        || tool
            .alias
            .is_some_and(|alias| matching::names(&rule, alias))
}

/// Whether a rule is about the tool: by its name, or as `Edit(..)` is about every tool that edits.
fn covers(rule: &Rule<'_>, tool: ToolName<'_>) -> bool {
    names(rule, tool) || (rule.specifier.is_some() && is_of_kind(rule, tool))
}

/// Whether a ban is about the tool. It reaches further, so that no other tool does the same harm.
fn binds(rule: &Rule<'_>, tool: ToolName<'_>) -> bool {
    let bans_writing = rule.specifier.is_some() && matching::names(&rule, "Write");
    names(rule, tool)
        || is_of_kind(rule, tool)
        || (bans_writing && tool.files == Some(FileRule::Edit))
}

fn is_of_kind(rule: &Rule<'_>, tool: ToolName<'_>) -> bool {
    tool.files.is_some_and(|kind| match kind {
        FileRule::Read => matching::names(&rule, "Read"),
        FileRule::Edit => matching::names(&rule, "Edit"),
    })
}

fn is_enforceable(rule: &Rule<'_>, tool: ToolName<'_>) -> bool {
    rule.specifier.is_none() || narrows(rule, tool)
}

/// Whether the rule has a specifier that can be enforced on the tool.
fn narrows(rule: &Rule<'_>, tool: ToolName<'_>) -> bool {
    match tool.files {
        Some(_) => rule.specifier.is_some_and(Pattern::is_valid),
        None => command_pattern(rule).is_some(),
    }
}

/// The words of a specifier that can be enforced: one simple command under `Bash`.
fn command_pattern(rule: &Rule<'_>) -> Option<Vec<String>> {
    let text = rule
        .specifier
        .filter(|_| rule.tool.eq_ignore_ascii_case(BASH))?;
    let is_simple =
        !places::without_placeholder(text).contains(['$', '`', '|', '&', ';', '<', '>']);
    shlex::split(text).filter(|words| is_simple && !words.is_empty())
}

/// Whether a restriction applies to any of these commands. One on `rm` covers `/bin/rm`.
fn catches(pattern: &[String], commands: &[Vec<String>]) -> bool {
    commands.iter().any(|words| {
        let program = words.first().and_then(|path| path.rsplit('/').next());
        let arguments = words.iter().skip(1).cloned();
        let bare: Vec<String> = program
            .map(str::to_owned)
            .into_iter()
            .chain(arguments)
            .collect();
        matching::fits(pattern, words) || matching::fits(pattern, &bare)
    })
}
