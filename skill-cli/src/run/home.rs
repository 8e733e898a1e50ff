//! Which parts of the user's home the command may advise opening to a skill.

use std::env;
use std::path::Path;

use include_skill_compiler::source::is_secret;
use include_skill_format::places::paths::{resolved, slashed};

/// Folders that many programs share. Each list has a `|` between its entries.
const SHARED: &str = ".config|.local|.local/share|.local/state|.cache|.claude|.codex|.agents|\
                      Library|Library/Application Support";
/// Beside the usual secrets, these hold keys or a browser's cookies.
const PRIVATE: &str = ".bashrc|.bash_profile|.zshrc|.zshenv|.zprofile|.profile|.gitconfig|.git-credentials|.config/git|\
                       .claude.json|.claude/.credentials.json|.codex/auth.json|.config/chromium|.config/google-chrome|.mozilla";

/// Whether `path` is neither the home, nor a shared folder in it, nor a secret. A link counts as
/// both its name and its target.
pub(super) fn may_advise(path: &Path) -> bool {
    let Some(home) = env::home_dir() else {
        return true;
    };
    let is_narrow = |path: &Path, home: &Path| match path.strip_prefix(home) {
        _ if home.starts_with(path) => false,
        Ok(inside) => {
            let name = slashed(inside);
            !SHARED.split('|').any(|shared| inside == Path::new(shared))
                && !PRIVATE.split('|').any(|secret| inside.starts_with(secret))
                && !is_secret(&name)
                && !is_secret(&format!("{name}/"))
        }
        Err(_) => true,
    };
    is_narrow(path, &home) && is_narrow(&resolved(path), &resolved(&home))
}
