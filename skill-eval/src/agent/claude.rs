//! Claude Code: `claude --print --output-format stream-json`.

use std::fs;
use std::path::Path;

use include_skill_format::places::agents::CLAUDE;
use include_skill_runtime::model::{ModelErrorKind, Usage};
use serde_json::{Value, json};

use super::log::{Cast, Log, Start, content, items, text};
use crate::error::Error;
use crate::workspace::Workspace;

pub(super) const ARGS: [&str; 5] = [
    "--print",
    "--output-format",
    "stream-json",
    "--verbose",
    "--no-session-persistence",
];

/// These outrank the user's own settings and add to them, where `--settings` would be replaced by
/// one of the user's arguments.
const SETTINGS: &str = ".claude/settings.local.json";
/// The plugin that holds the run's skills when they need names of their own.
const PLUGIN: &str = "eval";

/// Turns off the user's copies of the run's skills.
///
/// A skill in the user's home hides a project's of the same name, and both are turned off by that
/// name. So where there is one, the project's folder is loaded as a plugin.
pub(super) fn arrange(cast: &Cast<'_>, workspace: &mut Workspace) -> Result<Start, Error> {
    let home = CLAUDE.of_user().unwrap_or_default();
    let command = |name| home.with_file_name("commands").join(format!("{name}.md"));
    let is_hidden = cast
        .names()
        .any(|name| home.join(name).exists() || command(name).exists());
    let mut settings = json!({ "skillOverrides": {}, "enabledPlugins": {} });
    let written = workspace.read(SETTINGS).unwrap_or_default();
    for (key, value) in
        serde_json::from_slice::<serde_json::Map<_, _>>(&written).unwrap_or_default()
    {
        if value.is_object() || settings.get(&key).is_none() {
            settings[key] = value;
        }
    }
    for name in cast.names() {
        let is_on = !is_hidden && cast.installed.iter().any(|skill| skill.name() == name);
        settings["skillOverrides"][name] = json!(if is_on { "on" } else { "off" });
    }
    for plugin in plugins_with(cast.tested, &home) {
        settings["enabledPlugins"][plugin] = json!(false);
    }
    workspace.put(SETTINGS.as_ref(), settings.to_string().as_bytes(), false)?;

    let (mut args, mut prefix) = (Vec::new(), String::new());
    if is_hidden {
        let manifest = json!({ "name": PLUGIN }).to_string();
        workspace.put(
            ".claude/.claude-plugin/plugin.json".as_ref(),
            manifest.as_bytes(),
            false,
        )?;
        let folder = workspace.root().join(".claude");
        args = vec!["--plugin-dir".to_owned(), folder.to_string_lossy().into()];
        prefix = format!("{PLUGIN}:");
    }
    let loads = cast.called.is_some_and(|skill| skill.is_user_invocable());
    let call = match cast.called {
        Some(skill) if loads => format!("/{prefix}{} ", skill.name()),
        Some(skill) => format!("Use the skill {prefix}{}.\n\n", skill.name()),
        None => String::new(),
    };
    Ok(Start { args, call, loads })
}

/// The installed plugins that have a skill of this name.
fn plugins_with(skill: &str, home: &Path) -> Vec<String> {
    let bytes = fs::read(
        home.with_file_name("plugins")
            .join("installed_plugins.json"),
    );
    let record: Value = serde_json::from_slice(&bytes.unwrap_or_default()).unwrap_or_default();
    let has_skill = |copy: &Value| {
        let folder = Path::new(text(&copy["installPath"]));
        folder.join("skills").join(skill).exists()
    };
    let plugins = record["plugins"].as_object().into_iter().flatten();
    let with_skill = plugins.filter(|(_, copies)| items(copies).iter().any(has_skill));
    with_skill.map(|(name, _)| name.clone()).collect()
}

/// A copy of the tested skill that the agent still has, though it is not the run's.
pub(super) fn stray_copy<'a>(cast: &Cast<'_>, log: &'a Log) -> Option<&'a str> {
    let is_stray = |listed: &&String| {
        let (plugin, name) = listed.rsplit_once(':').unwrap_or((PLUGIN, listed));
        name == cast.tested && plugin != PLUGIN
    };
    log.listed.iter().find(is_stray).map(String::as_str)
}

/// A judge has no tool, no skill and no server.
pub(super) fn judge_args(system: &str) -> Vec<String> {
    let args = [
        "--tools",
        "",
        "--strict-mcp-config",
        "--disable-slash-commands",
        "--system-prompt",
        system,
    ];
    args.map(str::to_owned).into()
}

pub(super) fn read(log: &mut Log, event: &Value) {
    let blocks = items(&event["message"]["content"]);
    match (text(&event["type"]), text(&event["subtype"])) {
        ("system", "init") => {
            log.model = event["model"].as_str().map(str::to_owned);
            let skills = items(&event["skills"]).iter();
            log.listed = skills.map(|name| text(name).to_owned()).collect();
        }
        // It renews an expired login after the first refusal, and would go on for minutes.
        ("system", "api_retry")
            if event["error"] == "authentication_failed" && event["attempt"] != 1 =>
        {
            log.fail(
                ModelErrorKind::Authentication,
                "its provider refused its login or key",
            );
        }
        ("assistant", _) if event["error"].is_string() => {
            let kind = match text(&event["error"]) {
                "max_output_tokens" => return,
                "authentication_failed" | "oauth_org_not_allowed" => ModelErrorKind::Authentication,
                "billing_error" | "rate_limit" => ModelErrorKind::RateLimited,
                _ => ModelErrorKind::Unavailable,
            };
            log.fail(kind, &content(&event["message"]["content"]));
        }
        ("assistant", _) => blocks.iter().for_each(|block| said(log, block)),
        ("user", _) => {
            for block in blocks.iter().filter(|block| block["type"] == "tool_result") {
                let (id, is_error) = (text(&block["tool_use_id"]), block["is_error"] == true);
                log.result(id, content(&block["content"]), is_error);
            }
        }
        ("result", _) => ended(log, event),
        _ => {}
    }
}

fn said(log: &mut Log, block: &Value) {
    let (name, input) = (text(&block["name"]), &block["input"]);
    match text(&block["type"]) {
        "text" => log.say(text(&block["text"])),
        "tool_use" => log.call(text(&block["id"]), name, input.clone()),
        _ => {}
    }
    match name {
        "Skill" => {
            let skill = text(&input["skill"]).trim_start_matches('/');
            log.load(skill.strip_prefix(&format!("{PLUGIN}:")).unwrap_or(skill));
        }
        "Read" => log.load_by_path(text(&input["file_path"])),
        "Bash" => log.load_by_path(text(&input["command"])),
        _ => {}
    }
}

fn ended(log: &mut Log, event: &Value) {
    let tokens = |key: &str| event["usage"][key].as_u64().unwrap_or_default();
    let input = [
        "input_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
    ];
    log.usage += Usage::new(
        input.map(tokens).into_iter().fold(0, u64::saturating_add),
        tokens("output_tokens"),
    );
    let denials = items(&event["permission_denials"]).iter();
    log.refused
        .extend(denials.map(|denial| text(&denial["tool_name"]).to_owned()));

    let errors = items(&event["errors"]).iter().map(text);
    let words = errors
        .chain(event["result"].as_str())
        .collect::<Vec<_>>()
        .join("; ");
    match text(&event["subtype"]) {
        limit if limit.starts_with("error_max") => {
            log.ending = Some(Err(format!("{limit}: {words}")))
        }
        _ if event["is_error"] == true => log.fail(ModelErrorKind::Unavailable, &words),
        _ => {
            // The answer of a skill that is a fork comes only here.
            if !words.is_empty() && log.last_words() != words {
                log.say(&words);
            }
            log.ending = Some(Ok(()));
        }
    }
}
