//! Where a session's processes run, what they may touch, and what of their output a model gets.

pub(crate) mod copies;
pub(crate) mod files;
mod leftovers;
mod locate;
mod processes;
mod temporary;
#[cfg(feature = "search")]
pub(crate) mod walk;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use include_skill_core::Skill;
use include_skill_sandbox::Secrets;

use self::copies::{Known, SkillCopies};
use self::temporary::Temporary;
use crate::error::{Error, ErrorKind, Hint};
use crate::limits::{self, Limits};
use crate::process::{Executor, LocalExecutor, Scratch};
use crate::skills::{Entry, Source, VisibleSkills};

/// What the workspaces of one runtime have in common.
#[derive(Clone)]
pub(crate) struct WorkspaceConfig {
    /// The folder that the host named, if it did.
    pub(crate) folder: Option<PathBuf>,
    /// Whether a temporary one stays if it holds a file.
    pub(crate) keeps_files: bool,
    /// Whether the same goes for a session's `/tmp` and `HOME`.
    pub(crate) keeps_scratch: bool,
    pub(crate) executor: Arc<dyn Executor>,
    pub(crate) network: bool,
    pub(crate) loopback: bool,
    pub(crate) git_config: bool,
    pub(crate) env: BTreeMap<String, OsString>,
    pub(crate) readable: Vec<PathBuf>,
    /// Real paths.
    pub(crate) writable: Vec<PathBuf>,
    /// A name and an address.
    pub(crate) git_author: Option<(String, String)>,
    pub(crate) process_timeout: Option<Duration>,
    pub(crate) limits: Limits,
    /// The runtime's skills that may be written out beside one that mentions them.
    pub(crate) trusted: Arc<BTreeMap<String, Skill>>,
    /// The real folders of the discovered skills, by name.
    pub(crate) origins: Arc<BTreeMap<String, PathBuf>>,
    /// The runtime's own skills, which its sessions share.
    pub(crate) copies: Arc<Mutex<SkillCopies>>,
}

impl Default for WorkspaceConfig {
    fn default() -> Self {
        Self {
            folder: None,
            keeps_files: false,
            keeps_scratch: false,
            writable: Vec::new(),
            git_author: None,
            origins: Arc::default(),
            executor: Arc::new(LocalExecutor::sandboxed()),
            network: false,
            loopback: false,
            git_config: false,
            env: BTreeMap::new(),
            readable: Vec::new(),
            process_timeout: None,
            limits: Limits::default(),
            trusted: Arc::default(),
            copies: Arc::default(),
        }
    }
}

/// Nothing is put on disk until a process or a `${SKILL_DIR}` needs it.
pub(crate) struct Workspace {
    config: Arc<WorkspaceConfig>,
    temporary: Option<Temporary>,
    /// Its `/tmp`, once a process has run.
    scratch: Option<Scratch>,
    /// Skills that were passed by value, which other sessions must not see.
    passed: SkillCopies,
    /// Of every command granted so far: one may have left its secret in a file.
    pub(crate) secrets: Secrets,
    /// What failed for want of a power, until the session has reported it.
    pub(crate) missing: Vec<(String, Hint)>,
}

impl Workspace {
    pub(crate) fn new(config: Arc<WorkspaceConfig>) -> Self {
        Self {
            config,
            temporary: None,
            scratch: None,
            passed: SkillCopies::default(),
            secrets: Secrets::default(),
            missing: Vec::new(),
        }
    }

    pub(crate) fn cwd(&mut self) -> Result<PathBuf, Error> {
        if let Some(cwd) = &self.config.folder {
            return Ok(cwd.clone());
        }
        let temporary = match &self.temporary {
            Some(temporary) => temporary,
            None => self.temporary.insert(Temporary::new().map_err(unwritable)?),
        };
        Ok(temporary.cwd.clone())
    }

    /// The working directory, unless it is a temporary one that has not been needed yet.
    pub(crate) fn existing_cwd(&self) -> Option<&Path> {
        let temporary = self.temporary.as_ref().map(|folder| folder.cwd.as_path());
        self.config.folder.as_deref().or(temporary)
    }

    pub(crate) fn is_temporary(&self) -> bool {
        self.config.folder.is_none()
    }

    /// Writes out a trusted skill, and links it into a temporary workspace.
    pub(crate) fn skill_folder(&mut self, entry: &Entry) -> Result<PathBuf, Error> {
        let config = Arc::clone(&self.config);
        let known = Known {
            trusted: &config.trusted,
            origins: &config.origins,
            plugin: config.plugin_root(None),
        };
        let written = match entry.source {
            Source::Trusted => self.shared_copies().folder(&entry.skill, known),
            Source::Passed => self.passed.folder(&entry.skill, known),
            Source::Untrusted => {
                let message = format!("skill {:?} is not trusted", entry.name());
                return Err(Error::new(ErrorKind::NotAllowed, message));
            }
        };
        let folder = written.map_err(unwritable)?;
        self.cwd()?;
        if let (Some(temporary), Some(name)) = (&self.temporary, copies::plain_name(&entry.skill)) {
            temporary.link_skill(name, &folder).map_err(unwritable)?;
        }
        Ok(folder)
    }

    /// Where a skill has been written out, if it has.
    pub(crate) fn written_folder(&self, entry: &Entry) -> Option<PathBuf> {
        let passed = self.passed.written(&entry.skill);
        passed.or_else(|| self.shared_copies().written(&entry.skill))
    }

    /// The working directory, with a link to every skill that a command of the model might name.
    pub(crate) fn cwd_with_skills(&mut self, skills: VisibleSkills<'_>) -> Result<PathBuf, Error> {
        let cwd = self.cwd()?;
        if let Some(entry) = skills.current().filter(|entry| entry.is_trusted()) {
            self.skill_folder(entry)?;
        }
        let Some(has_catalog) = self.temporary.as_ref().map(|folder| folder.has_catalog) else {
            return Ok(cwd);
        };
        let unlinked = (!has_catalog)
            .then(|| skills.registry.iter())
            .into_iter()
            .flatten();
        let entries = unlinked
            .filter(|entry| entry.is_visible(false))
            .chain(skills.in_use());
        for entry in entries.filter(|entry| entry.is_trusted()) {
            self.skill_folder(entry)?;
        }
        if let Some(temporary) = &mut self.temporary {
            temporary.has_catalog = true;
        }
        Ok(cwd)
    }

    /// What may be read besides the workspace.
    fn read_only(&self) -> Vec<PathBuf> {
        let shared = self.shared_copies();
        let links = self.temporary.as_ref().map(|folder| folder.links.as_path());
        let roots = [shared.root(), self.passed.root(), links].into_iter();
        // A process could have put a link to anywhere in place of a path through what it can change.
        let writable = self.writable();
        let is_writable = |step: &Path| {
            step.canonicalize()
                .is_ok_and(|real| writable.contains(&&*real))
        };
        let enters_writable = |path: &Path| {
            let mut steps = path.ancestors().zip(path.ancestors().skip(1));
            steps.any(|(step, parent)| step.file_name().is_some() && is_writable(parent))
        };
        let installed = shared.installed.iter().chain(&self.passed.installed);
        let of_host = self
            .config
            .readable
            .iter()
            .chain(installed)
            .map(PathBuf::as_path);
        let of_host = of_host.filter(|path| path.exists() && !enters_writable(path));
        roots.flatten().chain(of_host).map(Path::to_owned).collect()
    }

    /// The workspace, and those of the host's writable paths that lie in no other. A process could
    /// put a link in place of one that does.
    fn writable(&self) -> Vec<&Path> {
        let of_host = self.config.writable.iter().map(PathBuf::as_path);
        let all = || of_host.clone().chain(self.existing_cwd());
        let is_inside = |path: &Path| all().any(|other| path != other && path.starts_with(other));
        let outermost = of_host
            .clone()
            .filter(|path| path.exists() && !is_inside(path));
        self.existing_cwd().into_iter().chain(outermost).collect()
    }

    fn shared_copies(&self) -> MutexGuard<'_, SkillCopies> {
        self.config
            .copies
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// As much of some output as the model may have, with its secrets masked.
    pub(crate) fn for_model(&self, output: &str) -> String {
        limits::clip(&self.secrets.mask(output), self.config.limits.tool_output)
    }

    /// Lets go of a temporary workspace that is to be kept, and returns where it is.
    pub(crate) fn keep(&mut self) -> Option<PathBuf> {
        let is_kept =
            |temporary: &mut Temporary| self.config.keeps_files && temporary.holds_a_file();
        self.temporary.take_if(is_kept).map(Temporary::keep)
    }

    pub(crate) fn close(&self) -> Result<(), Error> {
        let removed = self
            .temporary
            .as_ref()
            .map(|temporary| temporary.folder.remove());
        let failed = |error| Error::caused(ErrorKind::Io, "cannot remove the workspace", error);
        removed.unwrap_or(Ok(())).map_err(failed)
    }
}

fn unwritable(error: io::Error) -> Error {
    Error::caused(ErrorKind::Io, "cannot write to the temporary folder", error)
}
