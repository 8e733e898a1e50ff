//! Every path that one process may touch, gathered in one place for the layers that enforce it.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::system;
use crate::git::Repository;
use crate::{GitAccess, Process};

#[derive(Default)]
pub(super) struct Grants {
    /// Absolute paths, which may lead through links.
    pub(super) readable: Vec<PathBuf>,
    /// Canonical paths.
    pub(super) writable: Vec<PathBuf>,
    /// Links that are shown as they are. What they lead to is not granted.
    pub(super) links: Vec<PathBuf>,
    /// What stays read-only although it lies in a writable folder.
    pub(super) protected: Vec<PathBuf>,
}

impl Grants {
    /// `own` is the process's home and temporary folders.
    pub(super) fn of(
        process: &Process,
        program: &Path,
        own: &[PathBuf],
        repository: Option<&Repository>,
    ) -> io::Result<Self> {
        let mut writable = own.to_vec();
        for path in process.writable() {
            writable.push(resolve(path)?);
        }
        writable.extend(repository.map(|repository| repository.store().to_owned()));

        let own_path = process.env().find(|(name, _)| *name == "PATH");
        let path = own_path.map(|(_, path)| path.to_owned());
        let path = path.or_else(|| env::var_os("PATH")).unwrap_or_default();
        let home = env::home_dir();
        let mut readable = system::readable(&path, home.as_deref(), process.program(), &writable);
        readable.push(program.to_owned());
        for path in process.readable() {
            readable.extend(system::base_of_environment(path, home.as_deref()));
        }
        // A process must find a grant under the name that the host gave, and under its real one.
        for path in process.readable().iter().chain(process.writable()) {
            readable.extend([resolve(path)?, std::path::absolute(path)?]);
        }

        let mut grants = Self {
            readable,
            writable,
            ..Self::default()
        };
        if let Some(repository) = repository {
            grants.add_tracked(repository.tracked());
            if process.git() == GitAccess::Commit {
                grants.protected = repository.protected()?;
            }
        }
        Ok(grants)
    }

    fn add_tracked(&mut self, tracked: &[PathBuf]) {
        let is_real = |path: &Path| path.canonicalize().is_ok_and(|real| real == path);
        for path in tracked {
            if is_real(path) {
                self.readable.push(path.clone());
            } else if path.is_symlink() && path.parent().is_some_and(is_real) {
                self.links.push(path.clone());
            }
        }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.readable.iter().chain(&self.writable)
    }

    /// Whether some program of the host has a Unix socket in a granted folder.
    pub(super) fn hold_a_socket(&self) -> bool {
        let Ok(table) = fs::read("/proc/net/unix") else {
            return true;
        };
        let table = String::from_utf8_lossy(&table);
        let mut sockets = (table.lines())
            .filter_map(|line| Path::new(&line[line.find(" /")? + 1..]).canonicalize().ok());
        sockets.any(|socket| self.all().any(|grant| socket.starts_with(grant)))
    }
}

fn resolve(grant: &Path) -> io::Result<PathBuf> {
    grant.canonicalize().map_err(|error| {
        let message = format!("cannot grant `{}`: {error}", grant.display());
        io::Error::new(error.kind(), message)
    })
}
