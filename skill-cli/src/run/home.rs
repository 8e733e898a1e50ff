//! Which parts of the user's home the command may advise opening to a skill.

use std::env;
use std::path::{Path, PathBuf};

use include_skill_compiler::source::is_secret;
use include_skill_format::places::paths::{resolved, slashed};

/// Folders that many programs share. Each list has a `|` between its entries.
const SHARED: &str = ".config|.local|.local/share|.local/state|.cache|.claude|.codex|.agents|\
                      Library|Library/Application Support";
/// Beside the usual secrets, these hold keys or a browser's cookies, or start programs.
const PRIVATE: &str = ".bashrc|.bash_profile|.zshrc|.zshenv|.zprofile|.profile|.gitconfig|.git-credentials|.config/git|\
                       .claude.json|.claude/.credentials.json|.claude/settings.json|.claude/hooks|\
                       .codex/auth.json|.codex/config.toml|.config/autostart|.config/systemd|.config/fish|\
                       .config/chromium|.config/google-chrome|.mozilla";

/// The least that must be writable for `path` to be made, if that may be advised. `--writable`
/// creates what is missing as a folder, so it cannot name a file that does not exist.
pub(super) fn to_write(path: &Path, is_folder: bool) -> Option<&Path> {
    let above = path.ancestors().skip(1);
    let mut choices: Vec<_> = above.take_while(|step| !step.exists()).collect();
    choices.reverse();
    choices.extend(path.parent().filter(|_| !path.is_dir()));
    choices.extend((is_folder || path.exists()).then_some(path));
    let is_narrow =
        |choice: &&Path| may_advise_changing(choice) && !env::temp_dir().starts_with(choice);
    choices
        .into_iter()
        .find(is_narrow)
        .filter(|_| may_advise_changing(path))
}

/// As [`may_advise`], and not where a file would become one of the user's commands.
pub(super) fn may_advise_changing(path: &Path) -> bool {
    let on_path = env::var_os("PATH").unwrap_or_default();
    let real = resolved(path);
    let is_of_programs = |folder: PathBuf| {
        let folder = resolved(&folder);
        real.starts_with(&folder) || folder.starts_with(&real)
    };
    let usual = ["bin", ".local/bin", ".cargo/bin"].map(|name| Some(env::home_dir()?.join(name)));
    let mut folders = env::split_paths(&on_path).chain(usual.into_iter().flatten());
    may_advise(path) && !folders.any(|folder| folder.is_absolute() && is_of_programs(folder))
}

/// Whether `path` is neither the home, nor a shared folder in it, nor a secret. A link counts as
/// both its name and its target.
pub(super) fn may_advise(path: &Path) -> bool {
    let holds_keys = |path: &Path| is_secret(&slashed(path)) || is_secret(&(slashed(path) + "/"));
    if holds_keys(path) || holds_keys(&resolved(path)) {
        return false;
    }
    let Some(home) = env::home_dir() else {
        return true;
    };
    let is_narrow = |path: &Path, home: &Path| match path.strip_prefix(home) {
        _ if home.starts_with(path) => false,
        Ok(inside) => {
            !SHARED.split('|').any(|shared| inside == Path::new(shared))
                && !PRIVATE.split('|').any(|secret| inside.starts_with(secret))
        }
        Err(_) => true,
    };
    is_narrow(path, &home) && is_narrow(&resolved(path), &resolved(&home))
}
