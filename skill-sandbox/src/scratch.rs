//! What the processes of one session have in common.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::PrivateFolder;

/// A `/tmp` and a `/dev/shm` for the processes that are given it, and for no others.
///
/// Clones share the folders, which are removed when the last is dropped.
///
/// ```
/// use include_skill_runtime::process::{Executor, LocalExecutor, Process, Scratch};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # if !cfg!(target_os = "linux") { return Ok(()); }
/// let scratch = Scratch::new()?;
/// let process = Process::new("sh", "/")
///     .with_args(["-c", "echo kept > $TMPDIR/note"])
///     .with_scratch(scratch.clone());
///
/// LocalExecutor::sandboxed().run(&process).await?;
/// assert_eq!(std::fs::read_to_string(scratch.tmp().join("note"))?, "kept\n");
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Scratch(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    folder: PrivateFolder,
    #[cfg(target_os = "linux")]
    repository: tokio::sync::OnceCell<Option<super::git::Repository>>,
}

impl Scratch {
    /// Creates the folders, under the system's temporary folder.
    pub fn new() -> io::Result<Self> {
        let scratch = Self(Arc::new(Shared {
            folder: PrivateFolder::new()?,
            #[cfg(target_os = "linux")]
            repository: tokio::sync::OnceCell::new(),
        }));
        fs::create_dir(scratch.tmp())?;
        fs::create_dir(scratch.shm())?;
        fs::create_dir(scratch.home())?;
        Ok(scratch)
    }

    /// Where the host finds what the processes see as `/tmp`. It is also their `TMPDIR`.
    pub fn tmp(&self) -> PathBuf {
        self.root().join("tmp")
    }

    /// Where the host finds what the processes see as `/dev/shm`.
    pub fn shm(&self) -> PathBuf {
        self.root().join("shm")
    }

    /// Where the host finds the `HOME` of the processes that share one.
    pub fn home(&self) -> PathBuf {
        self.root().join("home")
    }

    /// Leaves the folders in place for good, and gives the one that holds them. It does nothing
    /// while there is a clone.
    pub fn keep(self) -> Option<PathBuf> {
        let root = self.root().to_owned();
        Arc::into_inner(self.0)?.folder.keep();
        Some(root)
    }

    pub(super) fn root(&self) -> &Path {
        self.0.folder.path()
    }

    /// The repository as it was before the first process ran, so no process can name another.
    #[cfg(target_os = "linux")]
    pub(super) fn repository(&self) -> &tokio::sync::OnceCell<Option<super::git::Repository>> {
        &self.0.repository
    }
}
