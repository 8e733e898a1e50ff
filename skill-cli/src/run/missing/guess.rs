//! The flags that a skill appears to need, going by its text.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use include_skill::{Resource, Skill};
use include_skill_compiler::matching;
use include_skill_format::places::paths::normalise;
use include_skill_format::places::plugin::{self, PLUGIN_ROOT_VARIABLE};
use include_skill_format::rule::Rule;

use super::{Lack, has, user_files};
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
pub(super) const FETCHES: &str = "curl |wget |yt-dlp |git clone|git fetch|git pull|git push|gh pr |gh api |gh issue |gh run |\
                                  webfetch|websearch|requests.get|requests.post|urlopen(|httpx.|urllib.request|await fetch(";
pub(super) const INSTALLS: &str = "pip install|pip3 install|pipx |npm install|npm i |npm ci|npm create|npx |pnpm add|pnpm dlx|yarn add|\
                                   yarn install|bun add|bun install|bunx |uvx |uv run|uv add|uv sync|uv tool |poetry add|poetry install|\
                                   cargo add|cargo install|go get |go install|go mod tidy|bundle install|mvn |pre-commit run";
const NPM_GLOBAL: &str = "npm install -g|npm i -g|npm install --global|npm i --global";
const GIT_SETTINGS: &str = "husky|lefthook|pre-commit install|.git/hooks|git config core.|git config --local|git config --add|\
                            git remote add|git remote set-url|git lfs install|git submodule add|git push -u|--set-upstream";
const TEMPORARY: &str = "/tmp/|mktemp|tmpdir|temp dir|temporary dir";
pub(super) const SERVERS: &str = "localhost:|127.0.0.1|http.server";

/// It puts what `npm install -g` installs into the session's `HOME`, in a folder that is on `PATH`.
pub(super) const NPM_PREFIX: &str = "--env 'NPM_CONFIG_PREFIX=~/.npm'";

/// What is known of a skill before it runs.
#[derive(Default)]
pub(in crate::run) struct Guess {
    /// What it appears to need, and the flags do not grant.
    pub(super) needs: Vec<Lack>,
    /// Whether the model is not even offered what the skill is about, so that nothing will fail.
    pub(super) is_hopeless: bool,
    pub(super) instructions: String,
    /// The path and the text of each script.
    pub(super) scripts: Vec<(String, String)>,
}

pub(super) fn installs_globally(code: &str, powers: &Powers) -> bool {
    let has_prefix =
        (powers.env.iter()).any(|(name, _)| name.eq_ignore_ascii_case("npm_config_prefix"));
    has(code, NPM_GLOBAL) && !has_prefix && !powers.no_sandbox
}

/// The flag for more time than processes have now.
pub(super) fn more_time(powers: &Powers) -> String {
    let now = powers.process_timeout.map_or(0, |time| time.as_secs());
    format!("--process-timeout {}", now.saturating_mul(2).max(300))
}

/// The path and the text of the scripts that the skill in `folder` names in its plugin.
fn plugin_scripts(skill: &Skill, folder: &Path) -> Vec<(String, String)> {
    const MOST_BYTES: u64 = 1 << 20;
    let named = skill.instructions().split(PLUGIN_ROOT_VARIABLE).skip(1);
    let names = named.filter_map(|rest| {
        let rest = rest.trim_start_matches(['}', '"']).strip_prefix('/')?;
        normalise(rest.split([' ', '\r', '\n', '"', '\'', '`', ')']).next()?)
    });
    let read = |name: String| {
        let path = plugin::root_of(folder)?.join(&name);
        let about = path.metadata().ok()?;
        let text = (about.is_file() && about.len() < MOST_BYTES).then(|| fs::read_to_string(path));
        Some((name, text?.ok()?))
    };
    let names: BTreeSet<_> = names.filter(|name| !name.ends_with(".md")).collect();
    names.into_iter().filter_map(read).collect()
}

fn scripts(skill: &Skill, folder: &Path) -> Vec<(String, String)> {
    let is_script = |file: &&Resource| {
        let extension = file.path().rsplit('.').next().unwrap_or_default();
        file.is_executable() || ["py", "sh", "js", "mjs", "cjs", "ts"].contains(&extension)
    };
    let own = skill.resources().iter().filter(is_script);
    let own = own.filter_map(|file| Some((file.path().to_owned(), file.text()?.to_owned())));
    own.chain(plugin_scripts(skill, folder)).collect()
}

/// The skill's own npm packages, which no process can install, as its folder is read-only.
fn uninstalled<'a>(skill: &'a Skill, folder: &'a Path) -> impl Iterator<Item = Lack> {
    let places = ["", "scripts/"].into_iter().filter(|place| {
        let is_manifest =
            |file: &&Resource| file.path().strip_prefix(place) == Some("package.json");
        let text = skill
            .resources()
            .iter()
            .find(is_manifest)
            .and_then(Resource::text);
        text.is_some_and(|text| text.contains("\"dependencies\""))
            && !folder.join(place).join("node_modules").exists()
    });
    places.map(|place| {
        let command = with_path("npm install --ignore-scripts --prefix", folder.join(place));
        Lack::words(
            "the skill's own packages are not installed",
            format!("first run `{command}`"),
        )
    })
}

impl Guess {
    pub(in crate::run) fn of(
        skill: &Skill,
        folder: &Path,
        is_trusted: bool,
        powers: &Powers,
    ) -> Self {
        let text = skill.instructions().to_lowercase().replace("\r\n", "\n");
        let named_scripts = scripts(skill, folder);
        let scripts: Vec<_> = named_scripts
            .iter()
            .map(|(_, text)| text.as_str())
            .collect();
        let all = format!("{text}\n{}", scripts.join("\n"));
        let says = |phrases: &str| phrases.split('|').any(|phrase| text.contains(phrase));
        let does = |phrases: &str| phrases.split('|').any(|phrase| all.contains(phrase));
        let allowed = skill.allowed_tools();
        let entries = || allowed.iter().flatten();
        let lists = |tools: &str| {
            let mut rules = entries().filter_map(|entry| Rule::parse(entry));
            rules.any(|rule| tools.split('|').any(|tool| matching::names(&rule, tool)))
        };
        let code: Vec<_> = text.split('`').skip(1).step_by(2).collect();
        let programs: Vec<_> = (code.iter().flat_map(|code| code.lines()))
            .filter_map(|line| Some(line.trim_start_matches([' ', '$']).split_once(' ')?.0))
            .filter(|word| PROGRAMS.split('|').any(|program| program == *word))
            .collect();

        let runs = says(SHELL_FENCES) || says(GIT) || !programs.is_empty();
        let (edits, delegates) = (says(EDITS), says(DELEGATES));
        let is_narrowed = allowed.is_some() && !powers.allow_unlisted_tools;
        let is_ruled =
            |program: &&str| entries().any(|entry| *entry == "Bash" || entry.contains(program));
        let uses = [
            (runs, "Bash"),
            (edits, "Write|Edit"),
            (delegates, "Task|Agent"),
        ];
        let is_held_back = is_narrowed
            && (uses
                .iter()
                .any(|(is_used, tools)| *is_used && !lists(tools))
                || !programs.iter().all(is_ruled));
        let lacks_trust = !is_trusted && (runs || !scripts.is_empty());
        let lacks_bash = !powers.bash && (runs || lists("Bash"));
        let lacks_edit = !powers.edit && (edits || lists("Write|Edit|Glob|Grep"));
        let lacks_project = powers.workspace.is_none() && (says(GIT) || says(PROJECT));
        let has_shell_lines = says("```!| !`|\n!`") || text.starts_with("!`");
        let is_online = does(FETCHES) || does(INSTALLS) || lists("WebFetch|WebSearch");
        let (is_confined, more_time) = (!powers.no_sandbox, more_time(powers));
        #[rustfmt::skip]
        let table = [
            (lacks_trust, "--trust", "run programs, and is not trusted"),
            (lacks_bash, "--bash", "run commands"),
            (lacks_edit, "--edit", "work on files"),
            (!powers.task && (delegates || lists("Task|Agent")), "--task", "use subagents"),
            (is_held_back, "--allow-unlisted-tools", "use tools that its `allowed-tools` leaves out"),
            (!powers.allow_shell && has_shell_lines, "--allow-shell", "have shell lines"),
            (lacks_project, "--workspace .", "work on a project"),
            (!powers.has_network() && is_online, "--network", "use the network"),
            (!powers.has_network() && !is_online && !powers.loopback && does(SERVERS), "--loopback", "start a local server"),
            (powers.process_timeout.is_none() && does(INSTALLS), &more_time, "install packages, which takes time"),
            (installs_globally(&all, powers), NPM_PREFIX, "install npm packages globally"),
            (is_confined && !powers.allow_git_config && does(GIT_SETTINGS), "--allow-git-config", "change git's hooks or settings"),
            (is_confined && !powers.keep_tmp && says(TEMPORARY), "--keep-tmp", "leave files in /tmp"),
        ];
        let needed = table.into_iter().filter(|(is_needed, ..)| *is_needed);
        let needed = needed
            .map(|(_, flag, purpose)| Lack::flag(format!("the skill appears to {purpose}"), flag));
        let texts = [&[skill.instructions()], &scripts[..]].concat();
        let hidden = user_files::hidden(&texts, &[code, scripts.clone()].concat(), powers);
        let is_idle = is_narrowed && !lists("Bash") && (runs || (edits && !lists("Write|Edit")));
        Self {
            needs: needed
                .chain(user_files::stores(skill.instructions(), &scripts, powers))
                .chain(hidden)
                .chain(uninstalled(skill, folder))
                .collect(),
            is_hopeless: lacks_trust
                || lacks_bash
                || lacks_project
                || is_idle
                || (lacks_edit && !powers.bash),
            instructions: skill.instructions().to_owned(),
            scripts: named_scripts,
        }
    }

    pub(in crate::run) fn flags(&self) -> Vec<String> {
        self.needs
            .iter()
            .filter_map(|need| need.flag.clone())
            .collect()
    }

    /// The text of the skill's scripts that this `command` names.
    pub(super) fn scripts_in(&self, command: &str) -> Vec<&str> {
        let is_named = |path: &str| command.contains(path.rsplit('/').next().unwrap_or(path));
        let named = self.scripts.iter().filter(|(path, _)| is_named(path));
        named.map(|(_, text)| text.as_str()).collect()
    }
}
