//! Codex: `codex exec --json`. Its steps get the names of Claude Code's tools, as checks use them.

use include_skill_format::places::agents::CODEX;
use include_skill_runtime::model::{ModelErrorKind, Usage};
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::log::{Cast, Log, Start, content, items, text};
use crate::workspace::Workspace;

pub(super) const ARGS: [&str; 4] = ["exec", "--json", "--skip-git-repo-check", "--ephemeral"];

/// Turns off every skill with the name of the tested one, and then turns on the run's by its path.
pub(super) fn arrange(cast: &Cast<'_>, workspace: &Workspace) -> Start {
    let rule = |key, value: &str, is_on| format!("{{{key}={},enabled={is_on}}}", json!(value));
    let mut rules = vec![rule("name", cast.tested, false)];
    // A plugin's skill has a longer name. It lies in `plugins/cache/MARKET/PLUGIN/VERSION/skills`.
    let plugins = CODEX.own_folder().map(|home| home.join("plugins/cache"));
    for version in plugins
        .iter()
        .flat_map(|cache| WalkDir::new(cache).min_depth(3).max_depth(3))
        .flatten()
    {
        let file = version
            .path()
            .join("skills")
            .join(cast.tested)
            .join("SKILL.md");
        rules.extend(
            file.exists()
                .then(|| rule("path", &file.to_string_lossy(), false)),
        );
    }
    let own = CODEX
        .in_project(workspace.root())
        .join(cast.tested)
        .join("SKILL.md");
    rules.extend(
        own.exists()
            .then(|| rule("path", &own.to_string_lossy(), true)),
    );
    Start {
        args: vec![
            "-c".to_owned(),
            format!("skills.config=[{}]", rules.join(",")),
        ],
        call: (cast.called.map(|skill| format!("${} ", skill.name()))).unwrap_or_default(),
        loads: cast.called.is_some(),
    }
}

/// A judge has no shell, no search, no subagent and no skill.
pub(super) fn judge_args(system: &str) -> Vec<String> {
    let settings = [
        "features.shell_tool=false",
        "features.multi_agent=false",
        "web_search=\"disabled\"",
        "skills.include_instructions=false",
        &format!("developer_instructions={}", json!(system)),
    ];
    let pairs = settings.into_iter().flat_map(|setting| ["-c", setting]);
    pairs.map(str::to_owned).collect()
}

pub(super) fn read(log: &mut Log, event: &Value) {
    match text(&event["type"]) {
        "item.started" => step(log, &event["item"], false),
        "item.completed" => step(log, &event["item"], true),
        "turn.completed" => {
            let tokens = |key: &str| event["usage"][key].as_u64().unwrap_or_default();
            log.usage += Usage::new(tokens("input_tokens"), tokens("output_tokens"));
            log.ending = Some(Ok(()));
        }
        "turn.failed" => {
            let message = text(&event["error"]["message"]);
            log.fail(kind_of(message), message);
        }
        // It has renewed an expired login before it reports that it will try again.
        "error" if kind_of(text(&event["message"])) == ModelErrorKind::Authentication => {
            log.fail(ModelErrorKind::Authentication, text(&event["message"]));
        }
        _ => {}
    }
}

/// Its errors have words and no code.
fn kind_of(message: &str) -> ModelErrorKind {
    let message = message.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| message.contains(word));
    if has(&[
        "401 unauthorized",
        "403 forbidden",
        "sign in again",
        "log in",
        "missing environment variable",
    ]) {
        ModelErrorKind::Authentication
    } else if has(&[
        "quota",
        "usage limit",
        "credits",
        "402 payment",
        "429 too many",
    ]) {
        ModelErrorKind::RateLimited
    } else {
        ModelErrorKind::Unavailable
    }
}

fn step(log: &mut Log, item: &Value, is_complete: bool) {
    let (name, arguments, output) = match text(&item["type"]) {
        "agent_message" if is_complete => return log.say(text(&item["text"])),
        "command_execution" => {
            let (command, output) = (text(&item["command"]), text(&item["aggregated_output"]));
            log.load_by_path(command);
            // The event does not tell the folder of a command, which may be the skill's.
            let name = output.lines().find_map(|line| line.strip_prefix("name:"));
            if let Some(name) =
                name.filter(|_| command.contains(" SKILL.md") && output.starts_with("---"))
            {
                log.load(name.trim().trim_matches(['"', '\'']));
            }
            (
                "Bash".to_owned(),
                json!({ "command": command }),
                output.to_owned(),
            )
        }
        "file_change" => {
            let only_adds = items(&item["changes"])
                .iter()
                .all(|change| change["kind"] == "add");
            let name = if only_adds { "Write" } else { "Edit" };
            (
                name.to_owned(),
                json!({ "changes": item["changes"] }),
                text(&item["status"]).to_owned(),
            )
        }
        "mcp_tool_call" => (
            format!("mcp__{}__{}", text(&item["server"]), text(&item["tool"])),
            item["arguments"].clone(),
            content(&item["result"]["content"]) + text(&item["error"]["message"]),
        ),
        "web_search" if is_complete => (
            "WebSearch".to_owned(),
            json!({ "query": item["query"] }),
            String::new(),
        ),
        "collab_tool_call" => (
            "Task".to_owned(),
            json!({ "action": item["tool"], "prompt": item["prompt"] }),
            text(&item["status"]).to_owned(),
        ),
        _ => return,
    };
    let (id, status) = (text(&item["id"]), text(&item["status"]));
    if !log.calls.contains_key(id) {
        log.call(id, &name, arguments);
    }
    if is_complete {
        log.result(id, output, matches!(status, "failed" | "declined"));
        log.refused.extend((status == "declined").then_some(name));
    }
}
