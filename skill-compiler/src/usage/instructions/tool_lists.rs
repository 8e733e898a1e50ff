//! Lists of tools that restrict less than their author thinks.

use include_skill_format::check::Findings;
use include_skill_format::fields;
use include_skill_format::lint::Lint;
use include_skill_format::rule::Rule;

use crate::content::context::is_among;
use crate::frontmatter::matchers::TOOLS;
use crate::frontmatter::yaml::Node;
use crate::usage::Subject;

/// Those that Claude Code has or had, beside the ones that hooks are written for.
const MORE_TOOLS: &str = "Artifact BashOutput CronCreate CronDelete CronList EnterPlanMode \
    EnterWorktree ExitWorktree KillShell ListAgents ListMcpResourcesTool Monitor NotebookRead \
    PushNotification ReadMcpResourceTool RemoteTrigger ScheduleWakeup SendMessage SendUserFile \
    SlashCommand TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoRead ToolSearch Workflow";

pub(super) fn known_tools() -> Vec<&'static str> {
    let mut tools = TOOLS.to_vec();
    tools.extend(MORE_TOOLS.split(' '));
    tools
}

/// The rules of a field, or `None` if it is unset or invalid.
pub(super) fn rules<'a>(tree: &'a Node, field: &str) -> Option<Vec<Rule<'a>>> {
    let entries = fields::tools(tree.get(field)?.value())?;
    Some(entries.into_iter().filter_map(Rule::parse).collect())
}

pub(super) fn check(skill: &Subject<'_>, tree: &Node, findings: &mut Findings<'_>) {
    for (key, value) in tree
        .entries()
        .filter(|(key, _)| key.text().ends_with("tools"))
    {
        let (name, known) = (key.text().replace('_', "-"), known_tools());
        let rules = rules(tree, &name).unwrap_or_default();
        let meant = match name.trim_end_matches("tools").trim_end_matches('-') {
            "allowed" | "disallowed" => {
                for rule in &rules {
                    if let Some(near) = slip(rule.tool, &known, skill.is_for_claude_code()) {
                        let item = value
                            .children
                            .iter()
                            .find(|it| it.text().contains(rule.tool));
                        let span = item.unwrap_or(value).span.clone();
                        let message = format!("no tool is called `{}`", rule.tool);
                        let help = format!("did you mean `{near}`?");
                        findings.add(Lint::MisspelledTool, span, &message, &help);
                    }
                }
                continue;
            }
            word if word.is_empty() || is_among(word, "allow permitted") => "allowed-tools",
            word if is_among(word, "disallow deny denied blocked forbidden") => "disallowed-tools",
            _ => continue,
        };
        // Some skills list the programs that they need under `tools`.
        let is_tool = |rule: &Rule<'_>| known.iter().any(|it| it.eq_ignore_ascii_case(rule.tool));
        if tree.get(meant).is_none() && rules.iter().any(is_tool) {
            let message = format!(
                "`{}` is no field of a skill, so it has no effect",
                key.text()
            );
            let help = format!("write `{meant}`");
            findings.add(Lint::ToolsField, key.span.clone(), &message, &help);
        }
    }
}

/// The tool that was meant. A host may give a tool any name, so only a near miss counts.
fn slip(name: &str, known: &[&'static str], minds_case: bool) -> Option<&'static str> {
    if name.len() > 32 || name.contains('*') || known.contains(&name) {
        return None;
    }
    let lower = name.to_ascii_lowercase();
    let distance = |tool: &&str| strsim::osa_distance(&tool.to_ascii_lowercase(), &lower);
    let near = known.iter().copied().min_by_key(distance)?;
    let is_slip = match distance(&near) {
        0 => minds_case,
        1 => minds_case || name.starts_with(char::is_uppercase),
        2 => minds_case && name.len() > 7,
        _ => false,
    };
    is_slip.then_some(near)
}
