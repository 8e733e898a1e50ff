//! Tool scope: what `allowed-tools` and `disallowed-tools` leave of the host's tools.

mod condition;
mod paths;
mod places;
mod touched;

use std::path::Path;

use include_skill_compiler::matching::{self, command_pattern};
use include_skill_format::places::paths::resolved;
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
pub(crate) struct Scope {
    skills: Vec<Entry>,
    /// Whether `allowed-tools` takes nothing away, as in Claude Code.
    allows_unlisted: bool,
}

impl Scope {
    /// The same skills, with or without what their `allowed-tools` leave out.
    pub(crate) fn allowing_unlisted(self, allows_unlisted: bool) -> Self {
        Self {
            allows_unlisted,
            ..self
        }
    }

    fn rules(&self) -> impl Iterator<Item = Rules<'_>> {
        self.skills
            .iter()
            .map(|entry| Rules::of(entry, self.allows_unlisted))
    }

    /// The scope inside a skill.
    pub(crate) fn within(&self, entry: &Entry) -> Self {
        Self {
            skills: self.skills.iter().chain([entry]).cloned().collect(),
            ..*self
        }
    }

    /// Whether some use of the tool may pass [`check`](Self::check).
    pub(crate) fn offers(&self, tool: ToolName<'_>, is_exempt: bool) -> bool {
        self.rules().all(|rules| rules.offers(tool, is_exempt))
    }

    pub(crate) fn check(&self, usage: &ToolUse<'_>) -> Result<(), String> {
        self.rules().try_for_each(|rules| {
            let name = rules.entry.name();
            let refusal = |why| format!("outside the tool scope of skill {name:?}: {why}");
            rules.check(usage).map_err(refusal)
        })?;
        if let (Runs::Line(line), Some(cwd)) = (&usage.runs, &usage.places.cwd) {
            self.check_files_of(&usage.places.expand(line), cwd, usage)?;
        }
        let check = |file: &super::FileUse| self.paths(usage).check(&file.real, &file.written);
        usage.file.as_ref().map_or(Ok(()), check)
    }

    /// Holds the files that a shell line names to the path bans.
    fn check_files_of(&self, line: &str, cwd: &Path, usage: &ToolUse<'_>) -> Result<(), String> {
        let [reading, editing] =
            [("Read", FileRule::Read), ("Edit", FileRule::Edit)].map(|(name, kind)| {
                let tool = ToolName {
                    name,
                    alias: None,
                    files: Some(kind),
                };
                let bans = self
                    .rules()
                    .map(|rules| rules.paths(tool, None, &usage.places));
                PathFilter(bans.filter(|paths| !paths.banned.is_empty()).collect())
            });
        if reading.0.is_empty() && editing.0.is_empty() {
            return Ok(());
        }
        touched::files(line, cwd)
            .into_iter()
            .try_for_each(|(kind, path)| {
                let bans = if kind == FileRule::Read {
                    &reading
                } else {
                    &editing
                };
                bans.check(&resolved(&path), &path)
            })
    }

    /// The files that a use may touch, for a tool that finds them as it goes.
    pub(crate) fn paths(&self, usage: &ToolUse<'_>) -> PathFilter {
        let skills = self.rules().filter(|_| usage.tool.files.is_some());
        let paths =
            |rules: Rules<'_>| rules.paths(usage.tool, rules.narrowing(usage), &usage.places);
        PathFilter(skills.map(paths).collect())
    }

    pub(crate) fn skills(&self) -> &[Entry] {
        &self.skills
    }
}

/// The two lists of one skill.
struct Rules<'a> {
    entry: &'a Entry,
    allowed: Option<Vec<Rule<'a>>>,
    disallowed: Vec<Rule<'a>>,
}

impl<'a> Rules<'a> {
    fn of(entry: &'a Entry, allows_unlisted: bool) -> Self {
        let allowed = entry.skill.allowed_tools().filter(|_| !allows_unlisted);
        let disallowed = entry.skill.disallowed_tools().into_iter();
        let untrusted = (!entry.is_trusted()).then_some(BASH);
        Self {
            entry,
            allowed: allowed.map(|entries| entries.into_iter().filter_map(Rule::parse).collect()),
            disallowed: disallowed.chain(untrusted).flat_map(bans).collect(),
        }
    }

    fn offers(&self, tool: ToolName<'_>, is_exempt: bool) -> bool {
        let bans = |rule: &Rule<'_>| forbids(rule, tool) && !narrows(rule, tool);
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
        let mut bans = self
            .disallowed
            .iter()
            .filter(|rule| binds(rule, usage.tool));
        if let Some(parameter) = bans.find_map(|rule| parameter_of(rule, usage)) {
            return Err(format!("that value of {parameter:?} is disallowed"));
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
                spellings
                    .iter()
                    .any(|words| matching::allows(pattern, words))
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
            Runs::Line(line) => matching::split(&usage.places.expand(line))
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

    fn paths(
        &self,
        tool: ToolName<'_>,
        needed: Option<&[Rule<'_>]>,
        places: &Places,
    ) -> SkillPaths {
        let patterns = |rules: &[Rule<'_>], is_ban| {
            let applies = if is_ban { forbids } else { covers };
            let rules = rules
                .iter()
                .filter(|rule| applies(rule, tool) && narrows(rule, tool));
            (rules.filter_map(|rule| rule.specifier))
                .flat_map(|text| Pattern::all(text, self.entry, places, is_ban))
                .collect()
        };
        SkillPaths {
            skill: self.entry.name().to_owned(),
            needed: needed.map(|rules| patterns(rules, false)),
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
    matching::names(rule, tool.name) || tool.alias.is_some_and(|alias| matching::names(rule, alias))
}

/// Whether a rule is about the tool: by its name, or as `Edit(..)` is about every tool that edits.
fn covers(rule: &Rule<'_>, tool: ToolName<'_>) -> bool {
    names(rule, tool) || (rule.specifier.is_some() && is_of_kind(rule, tool))
}

/// Whether a ban is about the tool. It reaches further, so that no other tool does the same harm.
fn binds(rule: &Rule<'_>, tool: ToolName<'_>) -> bool {
    let bans_writing = rule.specifier.is_some() && matching::names(rule, "Write");
    names(rule, tool)
        || is_of_kind(rule, tool)
        || (bans_writing && tool.files == Some(FileRule::Edit))
}

/// The same for `disallowed-tools`, where what may not be read may not be changed either.
fn forbids(rule: &Rule<'_>, tool: ToolName<'_>) -> bool {
    let bans_reading = rule.specifier.is_some() && matching::names(rule, "Read");
    binds(rule, tool) || (bans_reading && tool.files.is_some())
}

/// The parameter that a rule such as `Bash(run_in_background:true)` names, if the use fits it.
fn parameter_of<'a>(rule: &Rule<'a>, usage: &ToolUse<'_>) -> Option<&'a str> {
    let (name, pattern) = rule.specifier?.split_once(':')?;
    let given = usage.input.get(name.trim())?;
    let text = given
        .as_str()
        .map_or_else(|| given.to_string(), str::to_owned);
    // `Bash(command:*)` is about the shell's `command`.
    (name != "command" && matching::wildcard(pattern.trim(), &text)).then_some(name)
}

fn is_of_kind(rule: &Rule<'_>, tool: ToolName<'_>) -> bool {
    tool.files.is_some_and(|kind| match kind {
        FileRule::Read => matching::names(rule, "Read"),
        FileRule::Edit => matching::names(rule, "Edit"),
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

/// Whether a restriction applies to any of these commands.
fn catches(words: &[String], commands: &[Vec<String>]) -> bool {
    commands
        .iter()
        .any(|command| matching::catches(words, command))
}
