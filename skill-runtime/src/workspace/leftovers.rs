//! The files that processes leave in a session's `/tmp` and `HOME`.

use std::path::Path;

use include_skill_format::places::paths::slashed;
use walkdir::{DirEntry, WalkDir};

use super::Workspace;
use crate::event::EventKind;

const MOST_NAMED: usize = 20;

/// The most files and folders that are looked at.
const MOST_ENTRIES: usize = 10_000;

/// How the names of programs' own caches and settings start.
const CACHES: &str = ".cache .npm .bun .cargo .gitconfig .pki .dbus __pycache__ node_modules \
                      node-compile-cache v8-compile-cache hsperfdata_ pytest-of-";

impl Workspace {
    /// Names those files, if there are any, and leaves them in place if the host asked for that.
    pub(crate) fn leftovers(&mut self) -> Option<EventKind> {
        let scratch = self.scratch.take()?;
        let mut paths: Vec<_> = files(&scratch.tmp(), "/tmp")
            .chain(files(&scratch.home(), "~"))
            .collect();
        if paths.is_empty() {
            return None;
        }
        paths.sort_by_cached_key(|path| (path.contains("/."), path.clone()));
        let count = paths.len();
        paths.truncate(MOST_NAMED);
        let kept_in = self.config.keeps_scratch.then(|| scratch.keep()).flatten();
        let kept_in = kept_in.map(|folder| slashed(&folder));
        Some(EventKind::FilesLeft {
            paths,
            count,
            kept_in,
        })
    }
}

/// Whether it is a virtual environment, or a folder that `pip install --user` has filled.
fn holds_packages(path: &Path) -> bool {
    let is_users = [".local/lib", ".local/bin"]
        .iter()
        .any(|end| path.ends_with(end));
    let has_libraries = || {
        path.with_file_name("lib")
            .symlink_metadata()
            .is_ok_and(|lib| lib.is_dir())
    };
    (is_users && has_libraries()) || path.join("pyvenv.cfg").exists()
}

/// The files under `root`, as processes name them. Empty ones are locks and mount points.
fn files(root: &Path, seen_as: &'static str) -> impl Iterator<Item = String> {
    let is_cache = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let mut caches = CACHES.split_whitespace();
        caches.any(|start| name.starts_with(start)) || holds_packages(entry.path())
    };
    let entries = WalkDir::new(root)
        .into_iter()
        .filter_entry(move |entry| !is_cache(entry));
    entries
        .take(MOST_ENTRIES)
        .flatten()
        .filter_map(move |entry| {
            let has_content = entry
                .metadata()
                .is_ok_and(|file| file.is_file() && file.len() > 0);
            let inside = entry
                .path()
                .strip_prefix(root)
                .ok()
                .filter(|_| has_content)?;
            Some(format!("{seen_as}/{}", slashed(inside)))
        })
}
