//! The workspace of a session whose host named none.

use std::path::{Path, PathBuf};
use std::{fs, io};

use include_skill_sandbox::PrivateFolder;

pub(super) struct Temporary {
    pub(super) folder: PrivateFolder,
    pub(super) cwd: PathBuf,
    /// What `skills` in the workspace leads to. It lies outside, so that a process cannot put a
    /// link of its own where the runtime is about to write.
    pub(super) links: PathBuf,
    /// Whether every skill of the catalog has its link.
    pub(super) has_catalog: bool,
}

impl Temporary {
    pub(super) fn new() -> io::Result<Self> {
        let folder = PrivateFolder::new()?;
        let root = folder.path();
        let (cwd, links) = (root.join("workspace"), root.join("skills"));
        fs::create_dir(&cwd)?;
        fs::create_dir(&links)?;
        link(&links, &cwd.join("skills"))?;
        Ok(Self {
            folder,
            cwd,
            links,
            has_catalog: false,
        })
    }

    /// Whether anything but folders and the link to the skills is there. A folder that is locked
    /// might hold a file.
    pub(super) fn holds_a_file(&self) -> bool {
        let mut pending = vec![self.cwd.clone()];
        while let Some(folder) = pending.pop() {
            let entries = match fs::read_dir(folder) {
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return true,
                entries => entries.into_iter().flatten().flatten(),
            };
            for entry in entries {
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    pending.push(entry.path());
                } else if !self.is_our_link(&entry.path()) {
                    return true;
                }
            }
        }
        false
    }

    /// Leaves the workspace where it is, without its links to skills that are about to go.
    pub(super) fn keep(self) -> PathBuf {
        let link = self.cwd.join("skills");
        if self.is_our_link(&link) {
            let _ = fs::remove_file(link);
        }
        let _ = fs::remove_dir_all(&self.links);
        self.folder.keep();
        self.cwd
    }

    fn is_our_link(&self, path: &Path) -> bool {
        fs::read_link(path).is_ok_and(|target| target == self.links)
    }

    /// Has `skills/NAME` in the workspace lead to `folder`.
    pub(super) fn link_skill(&self, name: &str, folder: &Path) -> io::Result<()> {
        link(folder, &self.links.join(name))
    }
}

#[cfg(unix)]
pub(super) fn link(target: &Path, link: &Path) -> io::Result<()> {
    match fs::read_link(link) {
        Ok(existing) if existing == target => return Ok(()),
        Ok(_) => fs::remove_file(link)?,
        Err(_) => {}
    }
    std::os::unix::fs::symlink(target, link)
}

/// Elsewhere a link needs privileges. Scripts and `${SKILL_DIR}` use the folder itself.
#[cfg(not(unix))]
pub(super) fn link(_target: &Path, _link: &Path) -> io::Result<()> {
    Ok(())
}
