//! What stands under a skill's name in a folder, and how it compares with the skill.

use std::path::PathBuf;
use std::{fmt, fs};

use include_skill_disk::if_found;
use include_skill_format::error::error;
use include_skill_format::places::paths::slashed;
use include_skill_format::text::printable;

use super::Installer;
use super::contents::Contents;
use super::record::Record;
use crate::disk::cannot;
use crate::{Error, ErrorKind};

/// Leaves room for `.json` within the usual limit of 255 bytes.
const MAX_NAME_BYTES: usize = 250;

/// How the copy in a folder stands to a skill.
///
/// ```
/// assert_eq!(include_skill::install::Status::Outdated.to_string(), "outdated");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// There is no copy.
    Missing,
    /// The copy equals the skill, or would but for the line ends that a checkout gave it.
    Current,
    /// The copy is as it was installed, and the skill has changed.
    Outdated,
    /// The copy has changed since it was installed.
    Edited,
    /// Something else has the name: a link, a file, a folder with no record, or another source's skill.
    Foreign,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Missing => "missing",
            Self::Current => "current",
            Self::Outdated => "outdated",
            Self::Edited => "edited",
            Self::Foreign => "foreign",
        })
    }
}

/// What stands under a skill's name.
pub(super) struct Found {
    pub(super) record: Option<Record>,
    /// `None` if there is nothing. A link or a file has empty contents, which match no skill.
    pub(super) contents: Option<Contents>,
    /// Whether the record is of the installer's own source.
    pub(super) is_ours: bool,
    /// The other folder that the copy was installed from.
    pub(super) rival: Option<PathBuf>,
}

impl Found {
    pub(super) fn read(
        installer: &Installer,
        name: &str,
        wanted: &Contents,
    ) -> Result<Self, Error> {
        let skills = installer.folder();
        let mut record = Record::read(&Record::path(skills, name))?;
        let path = skills.join(name);
        let contents = match if_found(fs::symlink_metadata(&path)).map_err(cannot("read", &path))? {
            None => None,
            Some(entry) if entry.is_dir() => {
                let mut known = vec![wanted];
                known.extend(record.iter().flat_map(Record::copies));
                Some(Contents::of_folder(&path, &known).map_err(cannot("read", &path))?)
            }
            Some(_) => {
                // Whatever the record was about, it was not this.
                record = None;
                Some(Contents::default())
            }
        };
        let rival = record.as_ref().and_then(|record| installer.rival(record));
        let has_our_source = |record: &Record| record.source == installer.source;
        Ok(Self {
            is_ours: rival.is_none() && record.as_ref().is_some_and(has_our_source),
            record,
            contents,
            rival,
        })
    }

    /// Whether there is a copy, and it is as some installer left it.
    pub(super) fn is_unedited(&self) -> bool {
        let both = self.record.as_ref().zip(self.contents.as_ref());
        both.is_some_and(|(record, contents)| record.describes(contents))
    }

    pub(super) fn status(&self, wanted: &Contents) -> Status {
        let Some(contents) = &self.contents else {
            return Status::Missing;
        };
        match self.record.as_ref().filter(|_| self.is_ours) {
            _ if contents.equals(wanted) => Status::Current,
            // No checkout has touched this copy, so it is the skill whose line ends have changed.
            Some(record) if contents.equals(&record.files) => Status::Outdated,
            _ if contents.matches(wanted) => Status::Current,
            None => Status::Foreign,
            Some(record) if record.describes(contents) => Status::Outdated,
            Some(_) => Status::Edited,
        }
    }

    /// Why an edited or foreign copy is in the way.
    pub(super) fn obstacle(&self, status: Status) -> String {
        match (&self.record, &self.contents) {
            (Some(record), Some(contents)) if status == Status::Edited => {
                let file = contents.difference(&record.files).unwrap_or_default();
                format!("was edited after it was installed (see {file:?})")
            }
            (Some(record), _) => match (&record.source, &self.rival) {
                (Some(source), _) => format!("was installed from {source:?}"),
                (None, Some(folder)) => format!("was installed from {:?}", slashed(folder)),
                (None, None) => "was installed from another source".to_owned(),
            },
            (None, _) => "has no record of being installed".to_owned(),
        }
    }
}

/// With `invalid_name` allowed a name is any text, and here it becomes part of a path.
pub(super) fn check_name(name: &str) -> Result<(), Error> {
    let is_safe = (1..=MAX_NAME_BYTES).contains(&name.len())
        && !name.starts_with('.')
        && !name.ends_with(['.', ' '])
        && !name.contains(['/', '\\', ':', '*', '?', '"', '<', '>', '|', '\t'])
        && printable(name) == name;
    if is_safe {
        return Ok(());
    }
    let message = format!("{name:?} cannot be the name of an installed skill's folder");
    Err(error(ErrorKind::Invalid, message))
}
