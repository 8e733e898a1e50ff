//! What git needs outside a working directory, and what it must not change.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The repository that a working directory belongs to. All paths are canonical.
#[derive(Debug)]
pub(super) struct Repository {
    cwd: PathBuf,
    /// The top of the working tree.
    top: PathBuf,
    /// Where `HEAD` and the index are.
    own: PathBuf,
    /// Where the objects, the settings and the hooks are. In a linked worktree it is not `own`.
    common: PathBuf,
    tracked: Vec<PathBuf>,
    /// The records of the worktrees that lie outside what may be written.
    other_worktrees: Vec<PathBuf>,
}

impl Repository {
    /// If it is above `cwd`, [`Self::with_listing`] must follow.
    pub(super) fn find(cwd: &Path, writable: &[PathBuf]) -> Option<Self> {
        let cwd = cwd.canonicalize().ok()?;
        let has_git = |folder: &&Path| folder.join(".git").symlink_metadata().is_ok();
        let top = cwd.ancestors().find(has_git)?.to_owned();
        let home = env::home_dir().and_then(|home| home.canonicalize().ok());
        // A repository of dotfiles does not make every folder under the home directory its own.
        if top != cwd && home.is_some_and(|home| home.starts_with(&top)) {
            return None;
        }
        let (own, common) = folders(&top, &cwd)?;
        let is_other = |record: &PathBuf| {
            let place = named_in(&record.join("gitdir"), "");
            let mut granted = writable
                .iter()
                .flat_map(|path| path.canonicalize())
                .chain([cwd.clone()]);
            *record != own
                && !place.is_some_and(|place| granted.any(|path| place.starts_with(path)))
        };
        let records = subfolders(&common.join("worktrees")).into_iter();
        Some(Self {
            other_worktrees: records.filter(is_other).collect(),
            cwd,
            top,
            own,
            common,
            tracked: Vec::new(),
        })
    }

    pub(super) fn top(&self) -> &Path {
        &self.top
    }

    pub(super) fn is_for(&self, cwd: &Path) -> bool {
        cwd.canonicalize().is_ok_and(|cwd| cwd == self.cwd)
    }

    pub(super) fn is_above_cwd(&self) -> bool {
        self.top != self.cwd
    }

    /// The folder that a commit writes to.
    pub(super) fn store(&self) -> &Path {
        &self.common
    }

    /// What is tracked outside the working directory. Git would take it for deleted if it were
    /// hidden. Any of these may be a link, which must not be followed.
    pub(super) fn tracked(&self) -> &[PathBuf] {
        &self.tracked
    }

    /// Creates the hooks folder and the settings file if they are missing, since only what exists
    /// can be made read-only. Returns them, and all that could send git to others in their place.
    pub(super) fn protected(&self) -> io::Result<Vec<PathBuf>> {
        let mut protected = Vec::new();
        let mut stores = vec![self.common.clone()];
        while let Some(store) = stores.pop() {
            if store.join("HEAD").exists() {
                let (hooks, config) = (store.join("hooks"), store.join("config"));
                create_if_possible(fs::create_dir(&hooks))?;
                create_if_possible(fs::File::create_new(&config).map(drop))?;
                protected.extend([hooks, config, store.join("config.worktree")]);
                stores.extend(subfolders(&store.join("modules")));
            } else {
                // A submodule's name may have slashes.
                stores.extend(subfolders(&store));
            }
        }
        if self.own != self.common {
            let names = ["commondir", "gitdir", "config.worktree"];
            protected.extend(names.map(|name| self.own.join(name)));
        }
        // Their files are hidden, so `git worktree prune` would take them for gone.
        protected.extend(self.other_worktrees.iter().cloned());
        let entry = self.top.join(".git");
        if entry != self.common {
            protected.push(entry);
        }
        protected.retain(|path| path.symlink_metadata().is_ok());
        Ok(protected)
    }

    /// Guards against a `commondir` file, which would make git use another folder's hooks and
    /// settings. It does not exist yet, so no mount can protect it.
    pub(super) fn forbid_redirection(&self) -> Option<Forbidden> {
        let file = self.common.join("commondir");
        file.symlink_metadata().is_err().then(|| Forbidden(file))
    }

    /// Takes in git's lists of `tracked` files and of `others`. A folder that has no others stands
    /// for its files.
    pub(super) fn with_listing(mut self, tracked: &str, others: &str) -> Option<Self> {
        let inside = self.cwd.strip_prefix(&self.top).ok()?;
        let mixed: HashSet<&Path> = (others.split_terminator('\0').map(Path::new))
            .chain([inside])
            .flat_map(Path::ancestors)
            .collect();
        let widest: BTreeSet<&Path> = (tracked.split_terminator('\0').map(Path::new))
            .filter(|file| !file.starts_with(inside))
            .filter_map(|file| {
                let steps = file.ancestors();
                steps.take_while(|step| !mixed.contains(step)).last()
            })
            .collect();
        self.tracked = widest.iter().map(|path| self.top.join(path)).collect();
        Some(self)
    }
}

/// A file that is removed on drop, should a process have made it.
pub(super) struct Forbidden(PathBuf);

impl Drop for Forbidden {
    fn drop(&mut self) {
        if fs::remove_file(&self.0).is_ok() {
            tracing::warn!(file = ?self.0, "removed a file that would redirect git's hooks");
        }
    }
}

/// The repository's own and common folders.
///
/// A process of an earlier session may have written `.git`, so a folder that it names counts only
/// if that folder names this working tree in return.
fn folders(top: &Path, cwd: &Path) -> Option<(PathBuf, PathBuf)> {
    let entry = top.join(".git");
    let is_store = |folder: &Path| folder.join("HEAD").is_file() && folder.join("objects").is_dir();
    let kind = entry.symlink_metadata().ok()?.file_type();
    if kind.is_dir() {
        return (top == cwd || is_store(&entry)).then(|| (entry.clone(), entry));
    }
    let own = if kind.is_symlink() {
        entry.canonicalize().ok()?
    } else {
        named_in(&entry, "gitdir:")?
    };
    let is_submodule =
        || named_in(&own.join("config"), "worktree =").is_some_and(|tree| tree == top);
    if is_store(&own) && (own.starts_with(cwd) || is_submodule()) {
        return Some((own.clone(), own));
    }
    let worktrees = own
        .parent()
        .filter(|parent| parent.ends_with("worktrees"))?;
    let common = worktrees.parent()?.to_owned();
    let names_us = named_in(&own.join("gitdir"), "")? == entry;
    (names_us && is_store(&common)).then_some((own, common))
}

/// The existing path on the first line of `file` that starts with `label`.
fn named_in(file: &Path, label: &str) -> Option<PathBuf> {
    const LONGEST_FILE: u64 = 1 << 20;
    let metadata = fs::metadata(file).ok()?;
    let is_readable = metadata.is_file() && metadata.len() <= LONGEST_FILE;
    let text = is_readable.then(|| fs::read(file).ok())??;
    let path = (text.split(|&byte| byte == b'\n'))
        .find_map(|line| line.trim_ascii().strip_prefix(label.as_bytes()))?;
    let path = OsStr::from_bytes(path.trim_ascii());
    file.parent()?.join(path).canonicalize().ok()
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    if folder.is_symlink() {
        return Vec::new();
    }
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|entry| entry.path())
        .collect()
}

/// What the host cannot create, a process cannot either.
fn create_if_possible(outcome: io::Result<()>) -> io::Result<()> {
    use io::ErrorKind::{AlreadyExists, PermissionDenied, ReadOnlyFilesystem};
    outcome.or_else(|error| match error.kind() {
        AlreadyExists | PermissionDenied | ReadOnlyFilesystem => Ok(()),
        _ => Err(error),
    })
}
