//! The file system as a process sees it.
//!
//! Landlock guards a file's content, but not its mode, owner, times or attributes, and it cannot
//! make an exception inside a grant. Mounts can.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::files::DEVICES;
use super::grants::Grants;
use super::step::{Step, c_path};
use crate::Scratch;

/// What stays of `/proc`, besides the process's own family. The rest describes the host's kernel.
const SHOWN_IN_PROC: &str = "cpuinfo meminfo stat loadavg uptime version filesystems sys";

const DEVICE_LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];

/// The kernel follows no more in one path.
const MOST_LINKS: u8 = 40;

/// The host's own tree, in which only the writable grants are not read-only.
pub(super) fn read_only(grants: &Grants) -> io::Result<Vec<Step>> {
    let mut steps = Vec::new();
    for path in &grants.writable {
        steps.push(bind(path, path)?);
    }
    steps.push(Step::ReadOnly(c"/".into()));
    for path in &grants.writable {
        steps.push(Step::Writable(c_path(path)?));
    }
    steps.extend(protect(grants)?);
    Ok(steps)
}

/// A new root that holds only the grants, with a `/tmp`, a `/dev/shm` and a `/proc` of its own.
///
/// It is put together in a new subfolder of `stage`.
pub(super) fn private(
    grants: &Grants,
    cwd: &Path,
    scratch: &Scratch,
    stage: &Path,
) -> io::Result<Vec<Step>> {
    let tree = Tree::of(grants, cwd);
    let stage = stage.join("root");
    let staged = |path: &Path| stage.join(path.strip_prefix("/").unwrap_or(path));
    let root = c_path(&stage)?;

    let mut steps = vec![
        Step::Folder(root.clone()),
        Step::Mount {
            kind: c"tmpfs",
            at: root.clone(),
            options: c"mode=755",
        },
        // A grant of a folder above the stage must not take a copy of the stage along.
        Step::Propagation(root.clone(), libc::MS_UNBINDABLE),
    ];
    let writable = tree.build(&staged, &mut steps)?;
    steps.push(Step::Propagation(root.clone(), libc::MS_PRIVATE));
    steps.extend(own_proc(&staged(Path::new("/proc")))?);
    steps.push(Step::ReadOnly(root.clone()));
    steps.extend(writable.into_iter().map(Step::Writable));
    for (at, source) in [("/tmp", scratch.tmp()), ("/dev/shm", scratch.shm())] {
        if tree.leaves_free(Path::new(at)) {
            steps.push(Step::Cover {
                source: c_path(source)?,
                at: c_path(staged(Path::new(at)))?,
                kept: tree.names_in(Path::new(at))?,
            });
        }
    }
    steps.push(Step::Root(root));
    steps.extend(protect(grants)?);
    Ok(steps)
}

fn bind(source: &Path, at: &Path) -> io::Result<Step> {
    let (source, at) = (c_path(source)?, c_path(at)?);
    Ok(Step::Bind { source, at })
}

fn own_proc(at: &Path) -> io::Result<Vec<Step>> {
    // The option hides the namespace's first process, which has the host's command line.
    let (kind, options) = (c"proc", c"hidepid=ptraceable");
    let mut steps = vec![Step::Mount {
        kind,
        at: c_path(at)?,
        options,
    }];
    for entry in fs::read_dir("/proc")?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_shown = SHOWN_IN_PROC.split(' ').any(|shown| shown == name);
        if is_shown || name.parse::<u32>().is_ok() {
            continue;
        }
        match entry.file_type()? {
            kind if kind.is_symlink() => {}
            kind if kind.is_dir() => steps.push(Step::Mount {
                kind: c"tmpfs",
                at: c_path(at.join(name))?,
                options: c"mode=0",
            }),
            _ => steps.push(bind(Path::new("/dev/null"), &at.join(name))?),
        }
    }
    Ok(steps)
}

/// Makes each protected path a read-only mount. The folders and links on the way to it become
/// mounts as well, because a mount cannot be renamed or replaced.
fn protect(grants: &Grants) -> io::Result<Vec<Step>> {
    let mut pinned = BTreeMap::new();
    for path in &grants.protected {
        let mut way = Tree::default();
        let real = way.walk(path, MOST_LINKS);
        for step in way.0.into_keys() {
            pinned.entry(step).or_insert(false);
        }
        pinned.extend(real.map(|real| (real, true)));
    }
    let mut steps = Vec::new();
    for (path, is_protected) in pinned {
        let is_inside = |folder: &PathBuf| path.starts_with(folder) && path != *folder;
        if grants.writable.iter().any(is_inside) {
            steps.push(bind(&path, &path)?);
            if is_protected {
                steps.push(Step::ReadOnly(c_path(&path)?));
            }
        }
    }
    Ok(steps)
}

/// The entries of the new root, by their real paths. A folder sorts before what is in it.
#[derive(Default)]
struct Tree(BTreeMap<PathBuf, Node>);

#[derive(PartialEq)]
enum Node {
    /// It only leads to other entries.
    Folder,
    Link(PathBuf),
    Readable,
    Writable,
}

impl Tree {
    fn of(grants: &Grants, cwd: &Path) -> Self {
        let mut tree = Self::default();
        for folder in ["/tmp", "/proc", "/dev", "/dev/shm"] {
            tree.0.insert(folder.into(), Node::Folder);
        }
        for (link, target) in DEVICE_LINKS {
            tree.0.insert(link.into(), Node::Link(target.into()));
        }
        tree.walk(cwd, MOST_LINKS);
        for link in &grants.links {
            tree.walk(link, 0);
        }
        let readable = grants.readable.iter().map(PathBuf::as_path);
        for path in readable.chain(DEVICES.map(Path::new)) {
            if !path.starts_with("/proc")
                && let Some(real) = tree.walk(path, MOST_LINKS)
            {
                tree.0.insert(real, Node::Readable);
            }
        }
        for path in &grants.writable {
            if let Some(real) = tree.walk(path, 0) {
                tree.0.insert(real, Node::Writable);
            }
        }
        tree
    }

    /// Follows an absolute path as the kernel would, noting each folder and link on the way.
    fn walk(&mut self, path: &Path, links_left: u8) -> Option<PathBuf> {
        let mut real = PathBuf::from("/");
        let mut parts = path.components();
        while let Some(part) = parts.next() {
            match part {
                Component::Normal(name) => real.push(name),
                Component::ParentDir => _ = real.pop(),
                _ => continue,
            }
            if !self.0.contains_key(&real) && real.parent().is_some() {
                let node = match fs::read_link(&real) {
                    Ok(target) => Node::Link(target),
                    Err(error) if error.kind() == io::ErrorKind::InvalidInput => Node::Folder,
                    Err(_) => return None,
                };
                self.0.insert(real.clone(), node);
            }
            if let Some(Node::Link(target)) = self.0.get(&real) {
                let onward = real.parent()?.join(target).join(parts.as_path());
                return self.walk(&onward, links_left.checked_sub(1)?);
            }
        }
        Some(real)
    }

    /// Adds the steps that create the entries, and returns the mounts that are to be writable.
    fn build(
        &self,
        staged: &impl Fn(&Path) -> PathBuf,
        steps: &mut Vec<Step>,
    ) -> io::Result<Vec<CString>> {
        let mut writable = Vec::new();
        for (path, node) in &self.0 {
            let is_below = |grant: Node| {
                let mut above = path.ancestors().skip(1);
                above.any(|folder| self.0.get(folder) == Some(&grant))
            };
            let exists = is_below(Node::Readable) || path.parent().is_none();
            let is_shown = path.parent().is_some() && exists && *node != Node::Writable;
            if is_shown || is_below(Node::Writable) {
                continue;
            }
            let at = c_path(staged(path))?;
            match node {
                Node::Folder => steps.push(Step::Folder(at)),
                Node::Link(target) => steps.push(Step::Link {
                    target: c_path(target)?,
                    link: at,
                }),
                Node::Readable | Node::Writable => {
                    if *node == Node::Writable {
                        writable.push(at.clone());
                    }
                    if !exists {
                        steps.push(if path.is_dir() {
                            Step::Folder(at)
                        } else {
                            Step::File(at)
                        });
                    }
                    steps.push(bind(path, &staged(path))?);
                }
            }
        }
        Ok(writable)
    }

    /// Whether the host's own `folder` is not granted, so that another can take its place.
    fn leaves_free(&self, folder: &Path) -> bool {
        let is_writable = |folder: &Path| self.0.get(folder) == Some(&Node::Writable);
        self.0.get(folder) == Some(&Node::Folder) && !folder.ancestors().any(is_writable)
    }

    fn names_in(&self, folder: &Path) -> io::Result<Vec<CString>> {
        let inside = self.0.keys().filter(|path| path.parent() == Some(folder));
        inside
            .filter_map(|path| path.file_name())
            .map(c_path)
            .collect()
    }
}
