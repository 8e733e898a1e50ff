//! Reads SKILL.md from disk, and lists the files beside it.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use include_skill_format::check::{self, Findings, LeftOut};
use include_skill_format::lint::Lint;
use include_skill_format::places::junk::CACHE_TAG;
use include_skill_format::places::paths::slashed;
use include_skill_format::sort;
use walkdir::{DirEntry, WalkDir};

use super::crate_root::CrateRoot;
use super::filter::{self, Filter};
use super::folder::Folder;
use super::locate::{Location, dangling};
use crate::glob::Glob;
use crate::{Content, File};

/// Empty folders and files that are left out count towards no other limit.
const ENTRIES: usize = 10 * check::FILES;
/// Links can make twenty folders look like a million, and each is slow to resolve.
const FOLDER_LINKS: usize = 1000;

pub(crate) fn walk(location: Location, filter: &Filter, findings: &mut Findings<'_>) -> Folder {
    let Location { path, name, real } = location;
    let folder = Folder {
        path,
        name,
        complete: true,
        ..Folder::default()
    };
    let mut walk = Walk {
        root: &real,
        folder,
        crate_root: None,
        bytes: 0,
        filter,
        findings,
    };
    match read_source(&real.join("SKILL.md"), walk.findings) {
        Ok(source) => walk.folder.source = source,
        Err(error) => walk.unreadable("SKILL.md", &error.to_string()),
    }
    let source = String::from_utf8_lossy(walk.folder.source.as_deref().unwrap_or_default());
    walk.crate_root = CrateRoot::new(&real, &source);
    walk.folder.is_crate_root = walk.crate_root.is_some();
    walk.list();
    sort::by(&mut walk.folder.files, |a, b| a.path.cmp(&b.path));
    walk.folder
}

fn read_source(path: &Path, findings: &mut Findings<'_>) -> io::Result<Option<Vec<u8>>> {
    let metadata = regular(fs::metadata(path)?)?;
    if !check::source_size(metadata.len(), findings) {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    fs::File::open(path)?
        .take(check::SOURCE_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// Opening a FIFO would block, and a device may never end.
fn regular(metadata: fs::Metadata) -> io::Result<fs::Metadata> {
    if metadata.is_file() {
        Ok(metadata)
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

struct Walk<'a, 'b> {
    root: &'a Path,
    folder: Folder,
    crate_root: Option<CrateRoot>,
    bytes: u64,
    filter: &'a Filter,
    findings: &'a mut Findings<'b>,
}

impl Walk<'_, '_> {
    fn list(&mut self) {
        let mut entries = WalkDir::new(self.root)
            .follow_links(true)
            .min_depth(1)
            .into_iter();
        let mut folder_links = 0;
        for _ in 0..ENTRIES {
            match entries.next() {
                None => return,
                Some(Err(error)) => self.failed(&error),
                Some(Ok(entry)) => match (self.visit(&entry), entry.file_type().is_dir()) {
                    (true, true) => folder_links += usize::from(entry.path_is_symlink()),
                    (false, true) => entries.skip_current_dir(),
                    (_, false) => {}
                },
            }
            if folder_links > FOLDER_LINKS {
                return self.give_up("1,000 links to folders");
            }
            // `check::files` reports these two limits, with the largest files seen.
            if self.folder.files.len() >= check::FILES || self.bytes > check::BYTES {
                return;
            }
        }
        self.give_up("100,000 files and folders");
    }

    fn give_up(&mut self, limit: &str) {
        self.folder.complete = false;
        let message = format!("the skill has more than {limit}, which is the limit");
        self.findings.add(
            Lint::LimitExceeded,
            "",
            &message,
            "leave folders out with `exclude`",
        );
    }

    fn relative(&self, path: &Path) -> String {
        slashed(path.strip_prefix(self.root).unwrap_or(path))
    }

    /// Returns whether the entry belongs to the skill.
    fn visit(&mut self, entry: &DirEntry) -> bool {
        let path = self.relative(entry.path());
        let is_folder = entry.file_type().is_dir();
        if path == "SKILL.md" || self.is_crates(&path, is_folder) {
            return false;
        }
        let is_cache = is_folder && entry.path().join(CACHE_TAG).exists();
        let reason = is_cache.then_some(LeftOut::Junk).or_else(|| {
            entry
                .path_is_symlink()
                .then(|| self.link_fault(entry.path()))?
        });
        if !self
            .folder
            .admit(&path, is_folder, reason, self.filter, self.findings)
        {
            return false;
        }
        if entry.path_is_symlink() && self.crosses_boundary(entry.path()) {
            self.folder
                .leave_out(&path, LeftOut::Outside, self.findings);
            return false;
        }
        if entry.file_name().to_str().is_none() {
            self.unreadable(&path, "its name is not UTF-8");
            return false;
        }
        if is_folder {
            self.folder.folders.insert(path);
        } else if let Err(error) = self.add(entry.path(), &path) {
            self.unreadable(&path, &error.to_string());
        }
        true
    }

    /// Whether the entry is part of the crate around the skill, and so left out.
    fn is_crates(&mut self, path: &str, is_folder: bool) -> bool {
        let Some(root) = &mut self.crate_root else {
            return false;
        };
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let is_included = folders.chain([path]).any(|step| self.filter.includes(step))
            || (is_folder && self.filter.may_include_under(path));
        let is_crates = !is_included && !root.holds(path, is_folder);
        if is_crates {
            self.folder.left_out.insert(path.to_owned(), LeftOut::Crate);
        }
        is_crates
    }

    /// A link is judged by its target too, or it would be a way to embed what is left out.
    fn link_fault(&self, link: &Path) -> Option<LeftOut> {
        let target = fs::canonicalize(link).ok()?;
        if !target.starts_with(self.root) {
            return Some(LeftOut::Outside);
        }
        let slash = if target.is_dir() { "/" } else { "" };
        filter::is_secret(&(self.relative(&target) + slash)).then_some(LeftOut::Secret)
    }

    fn crosses_boundary(&self, link: &Path) -> bool {
        self.filter.boundary.as_ref().is_some_and(|boundary| {
            let is_inside =
                |target: &Path| target.starts_with(boundary) || target.starts_with(self.root);
            !fs::canonicalize(link).is_ok_and(|target| is_inside(&target))
        })
    }

    fn add(&mut self, disk: &Path, path: &str) -> io::Result<()> {
        let metadata = regular(fs::metadata(disk)?)?;
        let executable = is_executable(&fs::File::open(disk)?, &metadata)?;
        self.bytes = self.bytes.saturating_add(metadata.len());
        let content = Content::Disk(disk.to_owned());
        self.folder.files.push(File {
            path: path.to_owned(),
            size: metadata.len(),
            executable,
            content,
        });
        Ok(())
    }

    fn failed(&mut self, error: &walkdir::Error) {
        let disk = error.path().unwrap_or(self.root);
        let path = self.relative(disk);
        if self.is_crates(&path, false) && self.is_crates(&path, true) {
            return;
        }
        let reason = self.link_fault(disk);
        // What a dangling link was meant to be is unknown, so the rules for both kinds apply.
        let mut admits = |is_folder| {
            self.folder
                .admit(&path, is_folder, reason, self.filter, self.findings)
        };
        if path == "SKILL.md" || !admits(true) || !admits(false) {
            return;
        }
        let cause = match error.io_error() {
            None => "it is a link to a folder that holds it".to_owned(),
            Some(error) => error.to_string(),
        };
        self.unreadable(&path, &cause);
    }

    fn unreadable(&mut self, path: &str, cause: &str) {
        let dangling = dangling(&self.root.join(path));
        let cause = dangling.as_deref().unwrap_or(cause);
        let help = match path {
            "SKILL.md" if dangling.is_some() => {
                "correct the link, or restore its target".to_owned()
            }
            "SKILL.md" | "" => "make it a regular file that can be read".to_owned(),
            _ => format!(
                "mend or remove it, or leave it out with `exclude({:?})`",
                Glob::escape(path)
            ),
        };
        self.findings.add(
            Lint::UnreadableFile,
            path,
            &format!("cannot read `{path}`: {cause}"),
            &help,
        );
        self.folder
            .left_out
            .insert(path.to_owned(), LeftOut::Unreadable);
    }
}

#[cfg(unix)]
fn is_executable(_: &fs::File, metadata: &fs::Metadata) -> io::Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(file: &fs::File, _: &fs::Metadata) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(2).read_to_end(&mut start)?;
    Ok(start == b"#!")
}
