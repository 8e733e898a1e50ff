//! Where a copy was read from, for a skill that has no crate or program as its source.

use std::path::{Path, PathBuf};

use include_skill_format::places::paths::{resolved, without_dots};

use super::Installer;
use super::record::Record;

impl Installer {
    /// The folder that the record's `origin` names, which may be gone.
    pub(super) fn origin_of(&self, record: &Record) -> Option<PathBuf> {
        Some(self.folder_at(record.origin.as_deref()?))
    }

    /// The other folder that this copy came from, if a skill is still there. If not, it has moved.
    pub(super) fn rival(&self, record: &Record) -> Option<PathBuf> {
        let own = self.folder_at(self.origin.as_deref()?);
        let theirs = self.origin_of(record)?;
        (holds_skill(&theirs) && resolved(&theirs) != resolved(&own)).then_some(theirs)
    }

    fn folder_at(&self, origin: &str) -> PathBuf {
        without_dots(&resolved(self.folder()).join(origin))
    }
}

/// One that cannot be looked at may well be there.
pub(super) fn holds_skill(folder: &Path) -> bool {
    !folder.is_file() && folder.join("SKILL.md").try_exists().unwrap_or(true)
}
