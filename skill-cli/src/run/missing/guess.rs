//! The flags that a skill appears to need, going by its text.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use include_skill::{Resource, Skill};
use include_skill_compiler::matching;
use include_skill_format::places::paths::normalise;
use include_skill_format::places::plugin::{self, PLUGIN_ROOT_VARIABLE};
use include_skill_format::rule::Rule;

use super::user_files;
use crate::run::flags::with_path;
use crate::run::powers::Powers;

/// Each list has a `|` between its entries.
const SHELL_FENCES: &str = "```bash|```sh\n|```shell|```zsh|```console";
const PROGRAMS: &str = "git|gh|npm|npx|pnpm|yarn|bun|node|python|python3|pip|uv|uvx|pytest|cargo|go|make|bash|sh|curl|docker";
const GIT: &str = "git status|git diff|git log|git add|git commit|git branch|git checkout|git worktree|git rev-parse";
const EDITS: &str = "write tool|edit tool|`write`|`edit`|`glob`|`grep`|save to|save it to|save the|saved to|\
                     write to|write it to|create a file|create the file|write the file|edit the|update the file";
const DELEGATES: &str = "subagent|sub-agent|task tool|agent tool";
const PROJECT: &str = "codebase|this repo|the repo|current project|project root|working tree";
pub(super) const NETWORK: &str = "curl |wget |yt-dlp |pip install|pip3 install|npm install|npm i |npx |uvx |uv run|git clone|git fetch|\
                       git pull|git push|gh pr |gh api |gh issue |gh run |webfetch|websearch|requests.get|requests.post|urlopen(|httpx.|\
                       urllib.request|await fetch(";
pub(super) const SERVERS: &str = "localhost:|127.0.0.1|http.server";

#[derive(Clone)]
pub(in crate::run) struct Need {
    pub(in crate::run) flag: String,
    /// It follows "the skill appears to".
    pub(super) purpose: &'static str,
}

/// The text of the scripts that the skill in `folder` names in its plugin.
fn plugin_scripts(skill: &Skill, folder: &Path) -> Vec<String> {
    const MOST_BYTES: u64 = 1 << 20;
    let named = skill.instructions().split(PLUGIN_ROOT_VARIABLE).skip(1);
    let names = named.filter_map(|rest| {
        let rest = rest.trim_start_matches(['}', '"']).strip_prefix('/')?;
        normalise(rest.split([' ', '\r', '\n', '"', '\'', '`', ')']).next()?)
    });
    let read = |name: String| {
        let path = plugin::root_of(folder)?.join(name);
        let about = path.metadata().ok()?;
        (about.is_file() && about.len() < MOST_BYTES).then(|| fs::read_to_string(path).ok())?
    };
    let names: BTreeSet<_> = names.filter(|name| !name.ends_with(".md")).collect();
    names.into_iter().filter_map(read).collect()
}

/// Those that `powers` do not grant.
pub(in crate::run) fn needs(
    skill: &Skill,
    folder: &Path,
    is_trusted: bool,
    powers: &Powers,
) -> Vec<Need> {
    let text = skill.instructions().to_lowercase().replace("\r\n", "\n");
    let is_script = |file: &&Resource| {
        let extension = file.path().rsplit('.').next().unwrap_or_default();
        file.is_executable() || ["py", "sh", "js", "mjs", "cjs", "ts"].contains(&extension)
    };
    let of_plugin = plugin_scripts(skill, folder);
    let scripts: Vec<_> = skill
        .resources()
        .iter()
        .filter(is_script)
        .filter_map(Resource::text)
        .chain(of_plugin.iter().map(String::as_str))
        .collect();
    let says = |phrases: &str| phrases.split('|').any(|phrase| text.contains(phrase));
    let does = |phrases: &str| {
        says(phrases)
            || phrases
                .split('|')
                .any(|phrase| scripts.iter().any(|script| script.contains(phrase)))
    };
    let allowed = skill.allowed_tools();
    let lists = |tools: &str| {
        let mut rules = allowed
            .iter()
            .flatten()
            .filter_map(|entry| Rule::parse(entry));
        rules.any(|rule| tools.split('|').any(|tool| matching::names(&rule, tool)))
    };
    let code: Vec<_> = text.split('`').skip(1).step_by(2).collect();
    let mut in_code = code.iter().flat_map(|code| code.lines());
    let is_command = |line: &str| {
        let start = line.trim_start_matches([' ', '$']).split_once(' ');
        start.is_some_and(|(word, _)| PROGRAMS.split('|').any(|program| program == word))
    };

    let runs = says(SHELL_FENCES) || says(GIT) || in_code.any(is_command);
    let (edits, delegates) = (says(EDITS), says(DELEGATES));
    let uses = [
        (runs, "Bash"),
        (edits, "Write|Edit"),
        (delegates, "Task|Agent"),
    ];
    let is_held_back = allowed.is_some()
        && uses
            .iter()
            .any(|(is_used, tools)| *is_used && !lists(tools));
    let has_shell_lines = says("```!| !`|\n!`") || text.starts_with("!`");
    let has_network = powers.network || powers.no_sandbox;
    #[rustfmt::skip]
    let all = [
        (!is_trusted && (runs || !scripts.is_empty()), "--trust", "run programs, and is not trusted"),
        (!powers.bash && (runs || lists("Bash")), "--bash", "run commands"),
        (!powers.edit && (edits || lists("Write|Edit|Glob|Grep")), "--edit", "work on files"),
        (!powers.task && (delegates || lists("Task|Agent")), "--task", "use subagents"),
        (!powers.allow_unlisted_tools && is_held_back, "--allow-unlisted-tools", "use tools that its `allowed-tools` leaves out"),
        (!powers.allow_shell && has_shell_lines, "--allow-shell", "have shell lines"),
        (powers.workspace.is_none() && (says(GIT) || says(PROJECT)), "--workspace .", "work on a project"),
        (!has_network && (does(NETWORK) || lists("WebFetch|WebSearch")), "--network", "use the network"),
        (!has_network && !powers.loopback && does(SERVERS), "--loopback", "start a local server"),
    ];
    let needed = all.into_iter().filter(|(is_needed, ..)| *is_needed);
    let needed = needed.map(|(_, flag, purpose)| Need {
        flag: flag.to_owned(),
        purpose,
    });
    let texts = [&[skill.instructions()], &scripts[..]].concat();
    let files = user_files::wanted(&texts, &[code, scripts].concat());
    let hidden = files
        .iter()
        .filter(|path| !powers.shows(path))
        .map(|path| Need {
            flag: with_path("--readable", path),
            purpose: "use files in your HOME, which is hidden from it",
        });
    needed.chain(hidden).collect()
}
