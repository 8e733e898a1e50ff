//! Which file a model's path names, if it is one that the file tools may touch.

use std::path::{Path, PathBuf};

use include_skill_format::places::plugin::PLUGIN_ROOT_VARIABLE;

use super::Workspace;
use super::files::real_path;

impl Workspace {
    /// The real path of something in the workspace, a skill's folder, a folder that the host made
    /// readable or the session's `/tmp`. It need not exist.
    pub(crate) fn to_read(&self, given: &str) -> Option<PathBuf> {
        let cwd = self.existing_cwd()?;
        let plugin_root = self.config.env.get(PLUGIN_ROOT_VARIABLE);
        let path = match plugin_root.zip(given.strip_prefix("${CLAUDE_PLUGIN_ROOT}/")) {
            Some((root, rest)) => Path::new(root).join(rest),
            None => cwd.join(given),
        };
        let tmp = self.scratch.as_ref().map(|scratch| scratch.tmp());
        let mut roots: Vec<_> = self
            .read_only()
            .iter()
            .flat_map(|root| root.canonicalize())
            .collect();
        roots.extend([cwd.to_owned()].into_iter().chain(tmp.clone()));
        let inside = |path: &Path| {
            real_path(path).filter(|real| roots.iter().any(|root| real.starts_with(root)))
        };
        inside(&path).or_else(|| inside(&tmp?.join(Path::new(given).strip_prefix("/tmp").ok()?)))
    }

    /// The real path of something in the workspace, which need not exist.
    pub(crate) fn to_change(&self, given: &str) -> Result<PathBuf, String> {
        let outside = || format!("{given:?} is outside the workspace");
        let cwd = self.existing_cwd().ok_or_else(outside)?;
        let real = real_path(&cwd.join(given)).ok_or_else(outside)?;
        let inside = real.strip_prefix(cwd).map_err(|_| outside())?;
        if !self.config.git_config && steers_git(cwd, inside) {
            return Err(format!("{given:?} belongs to git, and is read-only"));
        }
        Ok(real)
    }

    /// A real path as the model would write it.
    pub(crate) fn display(&self, real: &Path) -> String {
        let inside = self
            .existing_cwd()
            .and_then(|cwd| real.strip_prefix(cwd).ok());
        inside.unwrap_or(real).to_string_lossy().into_owned()
    }
}

/// Besides the hooks and the settings, several files in `.git` can send git to others. So of all
/// that is there, only the list of files to ignore may be changed.
fn steers_git(cwd: &Path, inside: &Path) -> bool {
    let is_in_git = inside.iter().any(|name| name.eq_ignore_ascii_case(".git"));
    let mut targets = [".git/hooks", ".git/config"]
        .into_iter()
        .filter_map(|link| cwd.join(link).canonicalize().ok());
    (is_in_git && !inside.ends_with(".git/info/exclude"))
        || targets.any(|target| cwd.join(inside).starts_with(target))
}
