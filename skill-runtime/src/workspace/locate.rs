//! Which file a model's path names, if it is one that the file tools may touch.

use std::env;
use std::path::{Path, PathBuf};

use include_skill_format::places::paths::slashed;

use super::Workspace;
use super::files::real_path;
use crate::error::Hint;
use crate::process::Scratch;

impl Workspace {
    /// The host's path for what the model wrote. `~` and the session's `HOME` stand for the user's
    /// home, as they do for a process that was granted a part of it.
    pub(crate) fn written(&self, given: &str) -> Option<PathBuf> {
        match self.below_home(given) {
            Some(rest) => Some(env::home_dir()?.join(rest)),
            None => Some(self.existing_cwd()?.join(given)),
        }
    }

    fn below_home<'a>(&self, given: &'a str) -> Option<&'a Path> {
        let of_session = self.scratch.as_ref().map(Scratch::home);
        let mut homes = of_session.into_iter().chain(["~".into()]);
        homes.find_map(|home| Path::new(given).strip_prefix(home).ok())
    }

    /// The real path of something in the workspace, a skill's folder, a folder that the host made
    /// readable or the session's `/tmp` and `HOME`. It need not exist.
    pub(crate) fn to_read(&self, given: &str) -> Option<PathBuf> {
        let home = self.scratch.as_ref().map(Scratch::home);
        let left = home.as_ref().zip(self.below_home(given));
        let left = left.map(|(home, rest)| home.join(rest));
        let plugin_root = self.config.plugin_root(None);
        let path = match plugin_root.zip(given.strip_prefix("${CLAUDE_PLUGIN_ROOT}/")) {
            Some((root, rest)) => root.join(rest),
            None => left.filter(|path| path.exists()).or(self.written(given))?,
        };
        let tmp = self.scratch.as_ref().map(Scratch::tmp);
        let mut roots: Vec<_> = self
            .read_only()
            .iter()
            .flat_map(|root| root.canonicalize())
            .collect();
        roots.extend(
            self.writable()
                .into_iter()
                .map(Path::to_owned)
                .chain(tmp.clone())
                .chain(home),
        );
        let inside = |path: &Path| {
            real_path(path).filter(|real| roots.iter().any(|root| real.starts_with(root)))
        };
        inside(&path).or_else(|| inside(&tmp?.join(Path::new(given).strip_prefix("/tmp").ok()?)))
    }

    /// Tells the host, and not the model, if what `given` names exists out of reach.
    pub(crate) fn note_unreadable(&mut self, given: &str) {
        let real = self
            .written(given)
            .and_then(|path| path.canonicalize().ok());
        if let Some(real) = real.filter(|_| self.to_read(given).is_none()) {
            let hint = Hint::Readable(slashed(&real));
            self.missing
                .push((format!("{given:?} is outside the workspace"), hint));
        }
    }

    /// The real path of something in the workspace or a writable folder. It need not exist.
    pub(crate) fn locate_change(&mut self, given: &str) -> Result<PathBuf, String> {
        let outside = || format!("{given:?} is outside the workspace");
        let written = self.written(given).ok_or_else(outside)?;
        let real = real_path(&written).ok_or_else(outside)?;
        let root = self
            .writable()
            .into_iter()
            .find(|root| real.starts_with(root));
        let (problem, hint) = match root {
            Some(root) if self.config.git_config || !steers_git(root, &real) => return Ok(real),
            Some(_) => (
                format!("{given:?} belongs to git, and is read-only"),
                Hint::GitConfig,
            ),
            None => {
                if let Some(draft) = self.draft(&written) {
                    return Ok(draft);
                }
                let folder = slashed(real.parent().unwrap_or(&real));
                (outside(), Hint::Writable(folder))
            }
        };
        self.missing.push((problem.clone(), hint));
        Err(problem)
    }

    /// The real path of a file that a process has made in the session's `/tmp`, or of a new one in
    /// a folder that it has filled there. Any other path under `/tmp` may be meant as the host's.
    fn draft(&self, written: &Path) -> Option<PathBuf> {
        let tmp = self.scratch.as_ref()?.tmp();
        let inside = written.strip_prefix(&tmp).or(written.strip_prefix("/tmp"));
        let real = real_path(&tmp.join(inside.ok()?)).filter(|real| real.starts_with(&tmp))?;
        let folder = real.parent().filter(|folder| *folder != tmp);
        let is_filled = folder
            .and_then(|folder| folder.read_dir().ok()?.next())
            .is_some();
        (real != tmp && (real.is_file() || is_filled)).then_some(real)
    }

    /// A real path as the model would write it.
    pub(crate) fn display(&self, real: &Path) -> String {
        let inside = self
            .existing_cwd()
            .and_then(|cwd| real.strip_prefix(cwd).ok());
        slashed(inside.unwrap_or(real))
    }
}

/// Besides the hooks and the settings, several files in `.git` can send git to others. So of all
/// that is there, only the list of files to ignore may be changed.
fn steers_git(root: &Path, real: &Path) -> bool {
    let inside = real.strip_prefix(root).unwrap_or(real);
    let is_in_git = inside.iter().any(|name| name.eq_ignore_ascii_case(".git"));
    let mut targets = [".git/hooks", ".git/config"]
        .into_iter()
        .filter_map(|link| root.join(link).canonicalize().ok());
    (is_in_git && !inside.ends_with(".git/info/exclude"))
        || targets.any(|target| real.starts_with(target))
}
