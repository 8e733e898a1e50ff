//! The commands that agents have built in. A user calls a skill in the same way, as `/name`.

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;

use super::Subject;
use super::target::{self, Target};

/// With its bundled skills and the aliases. `verify` is meant to be replaced by a project's own.
const CLAUDE_CODE: &str = "add-dir advisor agents artifacts autocompact autofix-pr background batch \
    branch btw bug cd checkpoint chrome claude-api clear code-review color compact config context \
    continue copy cost dataviz debug deep-research design-sync desktop diff doctor effort exit export \
    fast feedback focus fork goal help hooks ide import init insights keybindings list-agents login \
    logout loop mcp memory mobile model new permissions plan plugin quit recap release-notes \
    remote-control rename reset resume review rewind run sandbox schedule security-review settings \
    share simplify skills stats status statusline stop subtask tasks team-onboarding teleport \
    terminal-setup theme undo upgrade usage voice workflows";
const GEMINI: &str = "about agents auth bug chat clear commands compress copy directory docs editor \
    extensions help hooks ide init mcp memory model permissions plan policies privacy quit restore \
    resume rewind settings setup-github shortcuts skills stats tasks terminal-setup theme tools vim";

pub(super) fn check(subject: &Subject<'_>, target: Target, findings: &mut Findings<'_>) {
    let (agent, commands) = match target {
        Target::ClaudeCode | Target::Plugin => (Target::ClaudeCode, CLAUDE_CODE),
        Target::Gemini => (target, GEMINI),
        _ => return,
    };
    let name = subject.skill().name();
    let is_taken = commands.split(' ').any(|command| command == name);
    if let Some(node) = subject.tree.get("name").filter(|_| is_taken) {
        let agent = target::place(agent);
        let message =
            format!("{agent} has a `/{name}` of its own, and one of the two hides the other");
        let help = "rename the skill and its folder";
        findings.add(Lint::BuiltinName, node.span.clone(), &message, help);
    }
}
