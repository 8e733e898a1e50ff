//! Finds the folders to install into.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use include_skill_format::error::error;
use include_skill_format::places::paths::{resolved, slashed};

use super::{Agent, Caller, Installer};
use crate::disk::cannot;
use crate::{Error, ErrorKind};

const REPOSITORIES: [&str; 3] = [".git", ".hg", ".jj"];
const MANIFESTS: [&str; 4] = ["Cargo.toml", "package.json", "pyproject.toml", "go.mod"];

/// The root of the project that holds `folder`.
///
/// That is the nearest repository of git, Mercurial or Jujutsu. Outside one, it is the nearest Cargo
/// workspace, or else the nearest folder with a `Cargo.toml`, `package.json`, `pyproject.toml` or
/// `go.mod`. The home folder is never a project's root, even if its dot files are in git.
///
/// ```
/// use include_skill::install::project_root;
///
/// # let temporary = tempfile::tempdir()?;
/// # let project = temporary.path().canonicalize()?;
/// std::fs::create_dir_all(project.join(".git"))?;
/// std::fs::create_dir_all(project.join("src/bin"))?;
/// assert_eq!(project_root(project.join("src/bin"))?, project);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If `folder` cannot be read, or is in no project.
pub fn project_root(folder: impl AsRef<Path>) -> Result<PathBuf, Error> {
    let folder = folder.as_ref();
    let start = fs::canonicalize(folder).map_err(cannot("read", folder))?;
    let home = env::home_dir().and_then(|home| fs::canonicalize(home).ok());
    let candidates = || {
        let ancestors = start.ancestors();
        ancestors.take_while(|folder| Some(*folder) != home.as_deref())
    };
    let holds = |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    let root = candidates()
        .find(|folder| holds(folder, &REPOSITORIES))
        .or_else(|| candidates().find(|folder| is_workspace(folder)))
        .or_else(|| candidates().find(|folder| holds(folder, &MANIFESTS)));
    root.map(Path::to_owned).ok_or_else(|| {
        let message = format!(
            "{start:?} is in no project: no folder above it has a `.git` or a `Cargo.toml`"
        );
        error(ErrorKind::Io(io::ErrorKind::NotFound), message)
    })
}

fn is_workspace(folder: &Path) -> bool {
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
    let mut lines = manifest.trim_start_matches('\u{feff}').lines();
    lines.any(|line| line.trim_start().starts_with("[workspace"))
}

impl Installer {
    /// Installs into an agent's folder in the project at `root`.
    ///
    /// ```
    /// use include_skill::install::{Agent, Installer};
    ///
    /// let installer = Installer::project(".", Agent::Cursor)?;
    /// assert!(installer.folder().ends_with(".agents/skills"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `root` cannot be read, or a link leads the folder out of it, as one in a cloned repository could.
    pub fn project(root: impl AsRef<Path>, agent: Agent) -> Result<Self, Error> {
        in_project(root.as_ref(), agent, Caller::Program)
    }

    /// Installs into an agent's folder in the home folder, for all of the user's projects.
    ///
    /// ```
    /// use include_skill::install::{Agent, Installer};
    ///
    /// let installer = Installer::user(Agent::Cursor)?;
    /// assert!(installer.folder().ends_with(".cursor/skills"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the system knows of no home folder.
    pub fn user(agent: Agent) -> Result<Self, Error> {
        agent.folders().of_user().map(Self::new).ok_or_else(|| {
            let message = "cannot find the home folder".to_owned();
            error(ErrorKind::Io(io::ErrorKind::NotFound), message)
        })
    }

    /// [`project`](Self::project) for several agents. A folder that they share comes once.
    ///
    /// ```
    /// use include_skill::install::{Agent, Installer};
    ///
    /// let installers = Installer::projects(".", &[Agent::Codex, Agent::Cursor, Agent::Claude])?;
    /// assert_eq!(installers.len(), 2);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`project`](Self::project).
    pub fn projects(root: impl AsRef<Path>, agents: &[Agent]) -> Result<Vec<Self>, Error> {
        distinct(agents, |agent| Self::project(&root, agent))
    }

    /// [`user`](Self::user) for several agents. A folder that they share comes once.
    ///
    /// ```
    /// use include_skill::install::{Agent, Installer};
    ///
    /// assert_eq!(Installer::users(&[Agent::Shared, Agent::Cline])?.len(), 1);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`user`](Self::user).
    pub fn users(agents: &[Agent]) -> Result<Vec<Self>, Error> {
        distinct(agents, Self::user)
    }
}

pub(super) fn in_project(root: &Path, agent: Agent, caller: Caller) -> Result<Installer, Error> {
    let real_root = fs::canonicalize(root).map_err(cannot("read", root))?;
    let folder = agent.folders().in_project(root);
    let real = resolved(&folder);
    if real.starts_with(real_root) {
        return Ok(Installer::new(folder));
    }
    let message = format!(
        "{:?} leads out of the project, to {:?}; to install there, name it with {}",
        slashed(&folder),
        slashed(&real),
        caller.folder()
    );
    Err(error(ErrorKind::Conflict, message))
}

/// One installer for each real folder: projects often link one agent's folder to another's.
pub(super) fn distinct(
    agents: &[Agent],
    installer: impl Fn(Agent) -> Result<Installer, Error>,
) -> Result<Vec<Installer>, Error> {
    let installers = agents.iter().copied().map(installer);
    let mut installers = installers.collect::<Result<Vec<_>, _>>()?;
    let mut seen = BTreeSet::new();
    installers.retain(|installer| seen.insert(resolved(installer.folder())));
    Ok(installers)
}
