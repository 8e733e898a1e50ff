//! What coding agents would ignore or change.

use include_skill_format::check::Findings;
use include_skill_format::hook::claude_code::lost_path;
use include_skill_format::lint::Lint;
use include_skill_format::places::agents::CODEX_SETTINGS;
use include_skill_format::{fields, hook, sort};

use super::target::{self, Target};
use super::{Subject, placeholders, restriction, stores};
use crate::frontmatter::yaml::{self, Node};

/// Where Claude Code cuts a skill's entry in its list, in characters.
const LISTING: usize = 1536;
/// A larger `openai.yaml` is not read.
const CODEX_SETTINGS_BYTES: u64 = 64 << 10;

/// For Claude Code itself, and for a plugin, whose skills it runs.
pub(super) fn claude_code(subject: &Subject<'_>, target: Target, findings: &mut Findings<'_>) {
    let (skill, tree) = (subject.skill(), subject.tree);
    placeholders::check(subject, findings);
    hooks(subject, target == Target::Plugin, findings);
    let when_to_use = skill.field("when_to_use").and_then(fields::text);
    let listed = skill
        .description()
        .chars()
        .chain(when_to_use.unwrap_or_default().chars());
    if let Some(node) = tree.get("when_to_use").filter(|_| listed.count() > LISTING) {
        let message = format!(
            "Claude Code cuts `description` and `when_to_use` at {LISTING} characters in all"
        );
        findings.add(
            Lint::RewrittenText,
            node.span.clone(),
            &message,
            "shorten them",
        );
    }
    if let Some(node) = tree
        .get("name")
        .filter(|_| target != Target::Plugin && skill.name() == "synced")
    {
        let message =
            "Claude Code keeps the name `synced` for itself, and skips a skill that has it";
        findings.add(
            Lint::RefusedText,
            node.span.clone(),
            message,
            "rename the skill and its folder",
        );
    }
    let is_on = |node: &&Node| fields::flag(node.value()) == Some(true);
    if let Some(node) = tree.get("auto_load").filter(is_on) {
        let message = "Claude Code ignores `auto_load`, so the hooks are armed only once the skill is invoked";
        let help = "for hooks that are always on there, put them in its settings too";
        findings.add(Lint::IgnoredRestriction, node.span.clone(), message, help);
    }
    for (key, value) in tree.entries() {
        if let Some(field) =
            restriction(key.text(), value.value()).filter(|field| *field != key.text())
        {
            let message = format!("Claude Code ignores `{}`", key.text());
            findings.add(
                Lint::IgnoredRestriction,
                key.span.clone(),
                &message,
                &format!("write `{field}`"),
            );
        }
    }
}

pub(super) fn other(subject: &Subject<'_>, target: Target, findings: &mut Findings<'_>) {
    let known: &[&str] = match target {
        Target::Amplifier => &[
            "allowed-tools",
            "disable-model-invocation",
            "hooks",
            "user-invocable",
        ],
        Target::Copilot => &[
            "allowed-tools",
            "disable-model-invocation",
            "user-invocable",
        ],
        Target::Cursor => &["disable-model-invocation"],
        _ => &[],
    };
    match target {
        Target::Codex => stores::byte_order_mark(subject, target, findings),
        Target::OpenCode => stores::name(subject, target, findings),
        _ => {}
    }
    let place = target::place(target);
    for (key, value) in subject
        .tree
        .entries()
        .filter(|(key, _)| !known.contains(&key.text()))
    {
        let ignored = format!("{place} ignores `{}`", key.text());
        let (message, help) = match (target, restriction(key.text(), value.value())) {
            (_, None) => continue,
            (Target::Codex, Some("disable-model-invocation")) if hides_from_codex(subject) => {
                continue;
            }
            (Target::Codex, Some("disable-model-invocation")) => (
                format!("{ignored} unless `{CODEX_SETTINGS}` says the same"),
                format!(
                    "write `policy: {{allow_implicit_invocation: false}}` in `{CODEX_SETTINGS}`"
                ),
            ),
            (_, Some(field)) if known.contains(&field) => (ignored, format!("write `{field}`")),
            _ => (
                ignored,
                format!("set the limit in {place} itself, or do not rely on it there"),
            ),
        };
        findings.add(Lint::IgnoredRestriction, key.span.clone(), &message, &help);
    }
}

fn hides_from_codex(subject: &Subject<'_>) -> bool {
    let setting = || {
        let file = subject
            .files
            .iter()
            .find(|file| file.path == CODEX_SETTINGS);
        let file = file
            .filter(|file| file.size <= CODEX_SETTINGS_BYTES)?
            .read()
            .ok()?;
        let root = yaml::parse(file.text()?.trim_start_matches('\u{feff}'), 0).ok()??;
        root.value()
            .get("policy")?
            .get("allow_implicit_invocation")?
            .as_bool()
    };
    setting() == Some(false)
}

fn hooks(subject: &Subject<'_>, is_in_plugin: bool, findings: &mut Findings<'_>) {
    let Some(all) = subject.tree.get("hooks") else {
        return;
    };
    let mut commands = Vec::new();
    find_commands(all, &mut commands);
    sort::by(&mut commands, |a, b| a.0.cmp(b.0));
    let help = match is_in_plugin {
        true => format!(
            "start the path with `${{CLAUDE_PLUGIN_ROOT}}/skills/{}/`",
            subject.skill().name()
        ),
        false => "start the path with `${CLAUDE_PLUGIN_ROOT}/`, which is the skill's folder there"
            .to_owned(),
    };
    for hook in hook::hooks(subject.skill()) {
        if let Some(why) = lost_path(&hook, subject.skill(), is_in_plugin) {
            let first = commands.get(commands.partition_point(|(own, _)| *own < hook.command()));
            let node = first.filter(|(own, _)| *own == hook.command());
            let span = node.map_or(all, |(_, node)| node).span.clone();
            let message = format!("this hook fails in Claude Code, where {why}");
            findings.add(Lint::IgnoredRestriction, span, &message, &help);
        }
    }
}

/// Each command with its node, in the order of the file.
fn find_commands<'a>(node: &'a Node, found: &mut Vec<(&'a str, &'a Node)>) {
    if let Some(command) = node.get("command") {
        found.push((command.text().trim(), command));
    }
    for child in &node.children {
        find_commands(child, found);
    }
}
