//! Hook matchers that nothing can meet. A host may give a tool any name, so an unknown name is none.

use include_skill_format::hook::HookEvent;

use crate::matching::Matcher;

/// The tools of the runtime and of Claude Code that hooks are usually written for.
pub(crate) const TOOLS: [&str; 20] = [
    "Bash",
    "PowerShell",
    "Read",
    "Write",
    "Edit",
    "MultiEdit",
    "NotebookEdit",
    "Glob",
    "Grep",
    "WebFetch",
    "WebSearch",
    "Task",
    "Agent",
    "Skill",
    "TodoWrite",
    "AskUserQuestion",
    "ExitPlanMode",
    "activate_skill",
    "read_skill_resource",
    "run_skill_script",
];

/// Why the matcher is idle, and what to write.
pub(crate) fn fault(
    event: HookEvent,
    text: &str,
    matcher: &Matcher<'_>,
) -> Option<(String, String)> {
    let causes: &[&str] = match (event, matcher) {
        (_, Matcher::All) => return None,
        (HookEvent::PreToolUse | HookEvent::PostToolUse, Matcher::Names(names)) => {
            return names.iter().find_map(|name| name_fault(name));
        }
        (HookEvent::PreToolUse | HookEvent::PostToolUse, Matcher::Pattern(_)) => {
            return text
                .split('|')
                .find_map(|branch| branch_fault(branch, text));
        }
        (HookEvent::SessionStart, _) => &["startup", "resume", "clear", "compact", "fork"],
        (HookEvent::SessionEnd, _) => &[
            "clear",
            "resume",
            "logout",
            "prompt_input_exit",
            "bypass_permissions_disabled",
            "other",
        ],
        (HookEvent::Stop | HookEvent::UserPromptSubmit, _) if matcher.matches("") => return None,
        (HookEvent::Stop | HookEvent::UserPromptSubmit, _) => {
            let message = format!(
                "`{}` has nothing to match, so the hook always runs",
                event.name()
            );
            return Some((message, "remove `matcher`".to_owned()));
        }
    };
    (!causes.iter().any(|cause| matcher.matches(cause))).then(|| {
        let message = format!("no `{}` event can meet `{text}`", event.name());
        (
            message,
            format!(
                "match one of `{}`, or remove `matcher`",
                causes.join("`, `")
            ),
        )
    })
}

fn name_fault(name: &str) -> Option<(String, String)> {
    let lower = name.to_lowercase();
    let distance = |tool: &&str| strsim::osa_distance(&tool.to_lowercase(), &lower);
    let help = if name.contains(' ') {
        format!(
            "join names with `|`: `{}`",
            name.split_whitespace().collect::<Vec<_>>().join("|")
        )
    } else if name
        .strip_prefix("mcp__")
        .is_some_and(|server| !server.trim_end_matches('_').contains("__"))
    {
        format!(
            "for every tool of the server, write `{}__.*`",
            name.trim_end_matches('_')
        )
    } else if name.len() < 32 && name.starts_with(char::is_uppercase) {
        let near = TOOLS
            .into_iter()
            .min_by_key(distance)
            .filter(|tool| distance(tool) == 1)?;
        format!("did you mean `{near}`?")
    } else {
        return None;
    };
    Some((format!("no tool is called `{name}`"), help))
}

/// A branch of a regex that asks for what a tool's name never holds.
fn branch_fault(branch: &str, whole: &str) -> Option<(String, String)> {
    let plain = branch.replace("(?:", "(").replace("(?i:", "(");
    let rule = plain.trim_matches(['^', '$']).split_once('(');
    let tool = rule
        .map(|(tool, _)| tool.trim_end_matches('\\'))
        .filter(|tool| TOOLS.contains(tool));
    let is_about_input = tool.is_some() || plain.contains("\\.") || plain.contains(['/', ':', ' ']);
    // A branch that is no regex alone was cut out of a group, which only the whole can judge.
    let matcher = Matcher::new(Some(branch))
        .or_else(|_| Matcher::new(Some(whole)))
        .ok()?;
    let is_met = TOOLS.iter().any(|tool| matcher.matches(tool))
        || plain.contains("mcp__")
        || plain.contains('[');
    let help = match tool {
        Some(tool) => format!("write `matcher: {tool}`, and give the hook `if: \"{tool}(..)\"`"),
        None => {
            "name tools here, and narrow the hook with `if`, as in `if: \"Edit(*.rs)\"`".to_owned()
        }
    };
    let message =
        format!("a matcher is tried on a tool's name alone, so no tool can meet `{branch}`");
    (is_about_input && !is_met).then_some((message, help))
}
