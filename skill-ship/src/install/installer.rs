//! Decides what may be done to a copy, and does it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_skill_core::inner;
use include_skill_disk::{Sources, is_real_folder};
use include_skill_format::error::error;
use include_skill_format::hook::claude_code::lost_path;
use include_skill_format::places::agents::CLAUDE;
use include_skill_format::places::paths::{resolved, slashed};

use super::contents::Contents;
use super::notice::{Listener, Notice};
use super::record::Record;
use super::standing::{Found, Status, check_name};
use super::stub::stub;
use super::transaction::{Change, Transaction};
use super::{Agent, Caller};
use crate::disk::cannot;
use crate::{Error, ErrorKind, Skill};

const EDITED_MEANWHILE: &str = "was edited just now, and is left as it is";

/// Installs skills into one folder, each under its name.
///
/// Any number of threads and processes may work on a folder at once, and may be killed at any time.
///
/// ```
/// use include_skill::install::{Installer, Status};
///
/// include_skill::include_skills!(mod skills = "../../../skills");
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// let installer = Installer::new(folder.path()).source("mytool");
/// for skill in &skills::ALL {
///     installer.install(skill)?;
/// }
/// assert_eq!(installer.status(&skills::TRIAGE_ISSUE)?, Status::Current);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Installer {
    folder: PathBuf,
    pub(super) source: Option<String>,
    /// What the record's `origin` is to hold.
    pub(super) origin: Option<String>,
    /// To install stubs: the command that prints a skill.
    pub(super) stub: Option<String>,
    /// What the caller has read, which not even `force` may touch.
    pub(super) sources: Arc<Sources>,
    force: bool,
    pub(super) listener: Listener,
    pub(super) caller: Caller,
}

impl Installer {
    /// Installs into exactly this folder, which is created when it is needed.
    ///
    /// ```
    /// let installer = include_skill::install::Installer::new("team/skills");
    /// assert!(installer.folder().ends_with("team/skills"));
    /// ```
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            source: None,
            origin: None,
            stub: None,
            sources: Arc::default(),
            force: false,
            listener: Listener::default(),
            caller: Caller::Program,
        }
    }

    /// Names the crate or program that the skills come from. Leave its version out.
    ///
    /// One source does not replace or remove the skills of another.
    ///
    /// ```
    /// # use include_skill::{Skill, install::Installer};
    /// # let folder = tempfile::tempdir()?;
    /// # let tea = Skill::builder("tea", "Brews tea.").instructions("Boil.").build()?;
    /// Installer::new(folder.path()).source("kettle").install(&tea)?;
    /// assert!(Installer::new(folder.path()).source("urn").uninstall("tea").is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn source(mut self, source: impl Into<String>) -> Self {
        self.source = Some(source.into());
        self
    }

    /// Whether to replace and remove [edited](Status::Edited) and [foreign](Status::Foreign) copies too.
    ///
    /// ```
    /// # use include_skill::{Skill, install::{Installer, Status}};
    /// # let folder = tempfile::tempdir()?;
    /// # let tea = Skill::builder("tea", "Brews tea.").instructions("Boil.").build()?;
    /// let installer = Installer::new(folder.path());
    /// installer.install(&tea)?;
    /// std::fs::write(folder.path().join("tea/notes.md"), "My notes.")?;
    /// assert!(installer.install(&tea).is_err());
    /// assert_eq!(installer.force(true).install(&tea)?, Status::Edited);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn force(mut self, force: bool) -> Self {
        self.force = force;
        self
    }

    /// Calls `listener` with each [`Notice`], such as that this run waits for another.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let tea = include_skill::Skill::builder("tea", "Brews tea.").instructions("Boil.").build()?;
    /// include_skill::install::Installer::new(folder.path())
    ///     .on_notice(|notice| eprintln!("note: {notice}"))
    ///     .install(&tea)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn on_notice(mut self, listener: impl Fn(&Notice) + Send + Sync + 'static) -> Self {
        self.listener = Listener::new(Box::new(listener));
        self
    }

    /// The folder that holds the skills' folders.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Compares the copy with `skill`, and writes nothing.
    ///
    /// ```
    /// # use include_skill::{Skill, install::{Installer, Status}};
    /// # let folder = tempfile::tempdir()?;
    /// # let tea = Skill::builder("tea", "Brews tea.").instructions("Boil.").build()?;
    /// assert_eq!(Installer::new(folder.path()).status(&tea)?, Status::Missing);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the name cannot be a folder's, or the copy or its record cannot be read.
    pub fn status(&self, skill: &Skill) -> Result<Status, Error> {
        self.check(skill.name(), "install to")?;
        let wanted = match Record::read(&Record::path(&self.folder, skill.name()))? {
            Some(record) if record.source == self.source => record.wanted(skill),
            _ => Contents::of_skill(skill),
        };
        Ok(Found::read(self, skill.name(), &wanted)?.status(&wanted))
    }

    /// Makes the copy equal `skill`, and returns the status that it had before.
    ///
    /// A folder that equals the skill is adopted, so that the next update works, unless its record
    /// names another source. [`install_from`](Self::install_from) brings the skill's siblings too.
    ///
    /// ```
    /// # use include_skill::{Skill, install::{Installer, Status}};
    /// # let folder = tempfile::tempdir()?;
    /// let tea = |text| Skill::builder("tea", "Brews tea.").instructions(text).build();
    /// let installer = Installer::new(folder.path());
    /// assert_eq!(installer.install(&tea("Boil.")?)?, Status::Missing);
    /// assert_eq!(installer.install(&tea("Boil, then steep.")?)?, Status::Outdated);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`status`](Self::status); [`ErrorKind::Conflict`] for an edited or foreign copy, unless
    /// forced; and if the folder cannot be written. The old copy or the new one is then in place.
    pub fn install(&self, skill: &Skill) -> Result<Status, Error> {
        if let Some(show) = &self.stub {
            return self.copy(&stub(skill, show)?);
        }
        let status = self.copy(skill)?;
        self.warn_of_hooks(skill);
        Ok(status)
    }

    fn copy(&self, skill: &Skill) -> Result<Status, Error> {
        let name = skill.name();
        self.check(name, "install to")?;
        let wanted = Contents::of_skill(skill);
        let mut record = Record::new(self.source.clone(), self.origin.clone(), wanted);
        record.stub.clone_from(&self.stub);
        let transaction = Transaction::begin(&self.folder, &self.listener)?;
        let found = Found::read(self, name, &record.files)?;
        let status = found.status(&record.files);
        let is_exact = found.contents.iter().any(|copy| copy.equals(&record.files));
        match status {
            Status::Current if self.ensure_no_original(name, &found).is_err() => return Ok(status),
            Status::Foreign => self.ensure_no_original(name, &found)?,
            _ => {}
        }
        match status {
            Status::Edited | Status::Foreign if !self.force => {
                return Err(self.conflict(name, &found.obstacle(status), "replaces"));
            }
            Status::Current if !self.force && !self.needs_record(&found) => return Ok(status),
            Status::Current if !self.force || is_exact => {}
            _ => {
                transaction.stage(skill)?;
                record.previous = found.contents.filter(|_| status == Status::Outdated);
                transaction.record(name, Some(&record))?;
                if transaction.publish(name, self.force)? == Change::Undone {
                    transaction.record(name, found.record.as_ref())?;
                    return Err(self.conflict(name, EDITED_MEANWHILE, "replaces"));
                }
                record.previous = None;
            }
        }
        transaction.record(name, Some(&record))?;
        Ok(status)
    }

    /// Removes the copy of this name, and returns whether there was one.
    ///
    /// An installer with no [`source`](Self::source) removes the skills of any.
    ///
    /// ```
    /// # use include_skill::{Skill, install::Installer};
    /// # let folder = tempfile::tempdir()?;
    /// # let tea = Skill::builder("tea", "Brews tea.").instructions("Boil.").build()?;
    /// let installer = Installer::new(folder.path());
    /// installer.install(&tea)?;
    /// assert!(installer.uninstall("tea")?);
    /// assert!(!installer.uninstall("tea")?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`install`](Self::install).
    pub fn uninstall(&self, name: &str) -> Result<bool, Error> {
        self.check(name, "remove")?;
        if !fs::exists(&self.folder).map_err(cannot("read", &self.folder))? {
            return Ok(false);
        }
        let transaction = Transaction::begin(&self.folder, &self.listener)?;
        let found = Found::read(self, name, &Contents::default())?;
        self.ensure_no_original(name, &found)?;
        if found.contents.is_some() && !self.force {
            let is_ours = found.is_ours || (self.source.is_none() && found.rival.is_none());
            let refuse = |status| Err(self.conflict(name, &found.obstacle(status), "removes"));
            if !is_ours {
                return refuse(Status::Foreign);
            } else if !found.is_unedited() {
                return refuse(Status::Edited);
            }
        }
        match transaction.remove(name, self.force)? {
            Change::Made => Ok(found.contents.is_some()),
            Change::Undone => Err(self.conflict(name, EDITED_MEANWHILE, "removes")),
        }
    }

    /// Fails unless `name` can be a folder's, and nothing that the caller has read is in that folder.
    pub(super) fn check(&self, name: &str, verb: &str) -> Result<(), Error> {
        check_name(name)?;
        let path = self.folder.join(name);
        self.sources.ensure_apart(&path).map_err(|cause| {
            let message = format!("cannot {verb} {:?}: {cause}", slashed(&path));
            error(ErrorKind::Conflict, message)
        })
    }

    /// People link an agent's folder to the one that they write skills in. There a folder with no
    /// record is an original, even if the caller's skills are embedded and it has read none.
    fn ensure_no_original(&self, name: &str, found: &Found) -> Result<(), Error> {
        let path = self.folder.join(name);
        if found.record.is_some() || !self.folder.is_symlink() || !is_real_folder(&path) {
            return Ok(());
        }
        let real = resolved(&self.folder);
        let is_for = |agent: &Agent| {
            let folders = agent.folders();
            real.ends_with(folders.in_project(Path::new("")))
                || folders.of_user().as_ref() == Some(&real)
        };
        if Agent::ALL.iter().any(is_for) {
            return Ok(());
        }
        let original = real.join(name);
        let message = format!(
            "{:?} has no record of being installed, and is {:?} by a link, so it is left as it is",
            slashed(&path),
            slashed(&original)
        );
        Err(error(ErrorKind::Conflict, message))
    }

    /// Whether a current copy is to get a new record. One that is true stays, and so makes no diff.
    fn needs_record(&self, found: &Found) -> bool {
        match &found.record {
            None => true,
            Some(_) if found.rival.is_some() => false,
            Some(record) if record.source != self.source => record.source.is_none(),
            Some(record) => {
                (&record.origin, &record.stub) != (&self.origin, &self.stub)
                    || record.previous.is_some()
                    || !found.is_unedited()
            }
        }
    }

    /// A guard that silently guards nothing is worse than none.
    fn warn_of_hooks(&self, skill: &Skill) {
        let is_for_claude = self.folder.ends_with(CLAUDE.in_project(Path::new("")))
            || CLAUDE.of_user().as_ref() == Some(&self.folder);
        if !is_for_claude {
            return;
        }
        let hooks = skill.hooks();
        let lost = hooks
            .iter()
            .find_map(|hook| lost_path(hook, inner::data(skill), false));
        let unarmed = skill.auto_loads().then(|| {
            "`auto_load` does nothing, so it runs only once the skill is invoked".to_owned()
        });
        for reason in lost.into_iter().chain(unarmed) {
            let skill = skill.name().to_owned();
            self.listener.tell(&Notice::WeakHook { skill, reason });
        }
    }

    fn conflict(&self, name: &str, obstacle: &str, verb: &str) -> Error {
        let (path, force) = (self.folder.join(name), self.caller.force());
        let message = format!("{:?} {obstacle}; {force} {verb} it", slashed(&path));
        error(ErrorKind::Conflict, message)
    }
}
