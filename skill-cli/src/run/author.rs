//! Who the user is to git, which in the sandbox does not see their settings.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The name and the address that git would use in `folder`.
///
/// This git is not confined, so none is taken from the `writable` folders, where an earlier run
/// may have left a program of that name.
pub(super) fn of_user(folder: &Path, writable: &[&PathBuf]) -> Option<(String, String)> {
    let writable: Vec<_> = writable
        .iter()
        .flat_map(|path| path.canonicalize())
        .collect();
    let is_writable = |step: &Path| {
        step.canonicalize()
            .is_ok_and(|real| writable.iter().any(|path| real.starts_with(path)))
    };
    let path = env::var_os("PATH")?;
    let git = env::split_paths(&path)
        .map(|programs| programs.join("git"))
        .find(|git| git.is_absolute() && git.is_file() && !git.ancestors().any(is_writable))?;
    let query = ["config", "--null", "--get-regexp", r"^user\.(name|email)$"];
    let output = Command::new(git)
        .args(query)
        .current_dir(folder)
        .output()
        .ok()?;
    let settings = String::from_utf8_lossy(&output.stdout);
    let value = |variable: &str, key: &str| {
        let setting = settings
            .rsplit('\0')
            .find_map(|entry| entry.strip_prefix(key));
        env::var(variable).ok().or(setting.map(str::to_owned))
    };
    let address = value("GIT_AUTHOR_EMAIL", "user.email\n").or_else(|| env::var("EMAIL").ok());
    value("GIT_AUTHOR_NAME", "user.name\n").zip(address)
}
