//! The folder of one run: what is put there, and what the run made.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use include_skill_compiler::evals::{Check, Input, Test, is_recording};
use include_skill_disk::remove_all;
use include_skill_format::places::junk::CACHE_TAG;
use include_skill_format::places::paths::slashed;
use walkdir::WalkDir;

use crate::error::Error;
use crate::recording::tools::is_left_by_tool;
use crate::suite::Eval;
use crate::text::read_within;

/// The most files and folders, and the most bytes, that are copied in.
const ENTRIES: usize = 10_000;
const BYTES: u64 = 256 << 20;
/// The most files and folders that a run may leave.
const ENTRIES_AFTER: usize = 200_000;
/// The largest file that is read to be checked, judged or reported.
const FILE_BYTES: u64 = 64 << 20;

/// Where the inputs of a skill are kept. The rest of such a path is the place in the workspace.
const INPUT_FOLDERS: [&str; 3] = ["evals/files", "evals/fixtures", "evals"];

#[derive(Default)]
pub(crate) struct Workspace {
    /// Empty while no folder has been needed. Making one costs more than the rest of a replay.
    root: PathBuf,
    /// The places of the eval's inputs, to tell the model.
    inputs: Vec<String>,
    placed: BTreeSet<PathBuf>,
    bytes: u64,
    /// The files that the run made or changed, sorted.
    made: Vec<String>,
    /// The files that an agent made and its recording does not hold, each with the reason.
    left_out: BTreeMap<String, String>,
}

/// The time of every input: the start of 2000. It makes a listing the same in every run, and a
/// later time shows a change.
fn input_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(946_684_800)
}

impl Workspace {
    /// Fills a new folder with a copy of the host's workspace, and the eval's inputs. `folder` gives
    /// its real path, and is called only if there is a need.
    pub(crate) fn prepare(
        folder: impl FnOnce() -> Result<PathBuf, Error>,
        template: Option<&Path>,
        eval: &Eval,
    ) -> Result<Self, Error> {
        let mut workspace = Self::default();
        let mut checks = eval
            .case
            .assertions
            .iter()
            .flat_map(|assertion| &assertion.check);
        if template.is_some() || !eval.case.inputs.is_empty() || checks.any(needs_folder) {
            workspace.root = folder()?;
        }
        if let Some(template) = template {
            let copied = workspace.copy(template, Path::new(""));
            copied.map_err(|error| Error::io("copy the workspace", template, error))?;
        }
        for input in &eval.case.inputs {
            workspace.add(input, eval)?;
        }
        Ok(workspace)
    }

    /// As [`prepare`](Self::prepare), in a folder that is there already.
    pub(crate) fn prepare_in(
        root: &Path,
        template: Option<&Path>,
        eval: &Eval,
    ) -> Result<Self, Error> {
        let root = root
            .canonicalize()
            .map_err(|error| Error::io("use", root, error))?;
        let workspace = Self::prepare(|| Ok(root.clone()), template, eval)?;
        Ok(Self { root, ..workspace })
    }

    /// Puts a file at a relative path, as something that the run starts with.
    pub(crate) fn put(
        &mut self,
        place: &Path,
        bytes: &[u8],
        is_executable: bool,
    ) -> Result<(), Error> {
        let mode = is_executable.then(executable).flatten();
        let written = inside(place).and_then(|()| self.write(place, bytes, mode));
        written.map_err(|error| Error::io("write", place, error))
    }

    /// Puts back a file that a recorded run made, or says why it cannot be read.
    pub(crate) fn restore(
        &mut self,
        place: &str,
        bytes: Result<Vec<u8>, String>,
        is_executable: bool,
    ) -> Result<(), Error> {
        self.remove(place.as_ref())?;
        self.put(
            place.as_ref(),
            bytes.as_deref().unwrap_or_default(),
            is_executable,
        )?;
        self.left_out
            .extend(bytes.err().map(|why| (place.to_owned(), why)));
        self.made.push(place.to_owned());
        Ok(())
    }

    /// Removes a file or a folder, if it is there.
    pub(crate) fn remove(&mut self, place: &Path) -> Result<(), Error> {
        let path = self.root.join(place);
        let remove = || {
            inside(place)?;
            self.make_folders(place.parent().unwrap_or(place))?;
            match include_skill_disk::is_real_folder(&path) {
                true => remove_all(&path),
                false => self.clear(place).map(drop),
            }
        };
        remove().map_err(|error| Error::io("remove", place, error))?;
        self.placed.retain(|placed| !placed.starts_with(place));
        Ok(())
    }

    fn add(&mut self, input: &Input, eval: &Eval) -> Result<(), Error> {
        let written = input.file.relative();
        let (place, copied) = match (&input.content, written) {
            (Some(content), Some(place)) => {
                let copied = self.write(place.as_ref(), content.as_bytes(), None);
                (place, copied)
            }
            (_, written) => {
                let (path, real) = eval.folder.find(&input.file)?;
                let spelt_out = written.filter(|written| eval.prompt().contains(written));
                let place = spelt_out.unwrap_or_else(|| short(&path).to_owned());
                let copied = self.copy(&real, place.as_ref());
                (place, copied)
            }
        };
        self.inputs.push(if place.is_empty() {
            ".".to_owned()
        } else {
            place
        });
        copied.map_err(|error| Error::io("copy the input", input.file.written.as_ref(), error))
    }

    fn copy(&mut self, source: &Path, place: &Path) -> io::Result<()> {
        let entries = WalkDir::new(source).into_iter().filter_entry(|entry| {
            let is_cache = entry.depth() > 0 && entry.path().join(CACHE_TAG).exists();
            let path = entry.path().to_string_lossy();
            !is_cache
                && !path
                    .rfind("evals/")
                    .is_some_and(|at| is_recording(&path[at..]))
        });
        for entry in entries {
            let entry = entry?;
            let inner = entry
                .path()
                .strip_prefix(source)
                .map_err(io::Error::other)?;
            let place: PathBuf = place.join(inner).components().collect();
            if entry.file_type().is_dir() {
                self.make_folders(&place)?;
                self.count(&place, 0)?;
            } else if entry.file_type().is_file() {
                let bytes = read_within(entry.path(), BYTES)?;
                self.write(&place, &bytes, Some(entry.metadata()?.permissions()))?;
            } else if entry.path_is_symlink() {
                self.count(&place, 0)?;
                link(&fs::read_link(entry.path())?, &self.clear(&place)?)?;
            }
        }
        Ok(())
    }

    fn write(
        &mut self,
        place: &Path,
        bytes: &[u8],
        mode: Option<fs::Permissions>,
    ) -> io::Result<()> {
        self.count(place, bytes.len() as u64)?;
        let mut file = fs::File::create_new(self.clear(place)?)?;
        io::Write::write_all(&mut file, bytes)?;
        file.set_modified(input_time())?;
        mode.map_or(Ok(()), |mode| file.set_permissions(mode))
    }

    fn count(&mut self, place: &Path, bytes: u64) -> io::Result<()> {
        self.placed.insert(place.to_owned());
        self.bytes += bytes;
        if self.placed.len() > ENTRIES || self.bytes > BYTES {
            return Err(io::Error::other(
                "a run starts with at most 10,000 files and 256 MiB",
            ));
        }
        Ok(())
    }

    /// Makes the folders on the way to `place`, removes what is there, and gives its full path.
    fn clear(&self, place: &Path) -> io::Result<PathBuf> {
        self.make_folders(place.parent().unwrap_or(place))?;
        let path = self.root.join(place);
        if path.symlink_metadata().is_ok() {
            fs::remove_file(&path)?;
        }
        Ok(path)
    }

    /// A link on the way is replaced, since it could lead out of the workspace.
    fn make_folders(&self, place: &Path) -> io::Result<()> {
        let mut path = self.root.clone();
        for name in place {
            path.push(name);
            if path.is_symlink() {
                fs::remove_file(&path)?;
            }
            fs::create_dir_all(&path)?;
        }
        Ok(())
    }

    /// Lists what the run made.
    pub(crate) fn take_stock(&mut self, root: PathBuf) -> Result<(), Error> {
        self.root = root;
        let entries = WalkDir::new(&self.root).sort_by_file_name().into_iter();
        // A process may leave a folder that cannot be read, and nothing in it can be checked.
        for (index, entry) in entries.flatten().enumerate() {
            if index > ENTRIES_AFTER {
                let cause = io::Error::other("the run left more than 200,000 files and folders");
                return Err(Error::io("list", "the workspace".as_ref(), cause));
            }
            let place = entry
                .path()
                .strip_prefix(&self.root)
                .unwrap_or(entry.path());
            let modified = || entry.metadata().ok()?.modified().ok();
            let is_input = self.placed.contains(place) && modified() == Some(input_time());
            if entry.file_type().is_file() && !is_input {
                self.made.push(slashed(place));
            }
        }
        Ok(())
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn inputs(&self) -> &[String] {
        &self.inputs
    }

    /// Each file of the eval's inputs, with its bytes.
    pub(crate) fn input_files(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let is_input = |place: &&PathBuf| {
            let mut inputs = self.inputs.iter();
            inputs.any(|input| input == "." || place.starts_with(input))
        };
        let places = self.placed.iter().filter(is_input);
        places.filter_map(|place| {
            Some((
                slashed(place),
                read_within(&self.root.join(place), BYTES).ok()?,
            ))
        })
    }

    /// What the run started with, and is gone.
    pub(crate) fn removed(&self) -> Vec<String> {
        let is_gone = |place: &&PathBuf| self.root.join(place).symlink_metadata().is_err();
        self.placed
            .iter()
            .filter(is_gone)
            .map(|place| slashed(place))
            .collect()
    }

    pub(crate) fn made(&self) -> &[String] {
        &self.made
    }

    /// What the run made, without the files that tools keep for themselves.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = &str> {
        let paths = self.made.iter().map(String::as_str);
        paths.filter(|path| !is_left_by_tool(path))
    }

    /// The bytes of a file in the workspace. A link that leads out of it is not followed.
    pub(crate) fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if let Some(why) = self.left_out.get(path.trim_start_matches("./")) {
            return Err(io::Error::other(format!("it was not recorded, as {why}")));
        }
        let real = self.root.join(path).canonicalize()?;
        if !real.starts_with(&self.root) {
            return Err(io::Error::other("it is outside the workspace"));
        }
        read_within(&real, FILE_BYTES)
    }
}

/// A skill's name or a recording may hold any path.
fn inside(place: &Path) -> io::Result<()> {
    let mut parts = place.components();
    match place.file_name().is_some() && parts.all(|part| matches!(part, Component::Normal(_))) {
        true => Ok(()),
        false => Err(io::Error::other("it is no path inside the workspace")),
    }
}

fn needs_folder(check: &Check) -> bool {
    check.file.is_some() || matches!(check.test, Test::Script { .. } | Test::Command(_))
}

fn short(path: &str) -> &str {
    let inner = |folder: &&str| match path.strip_prefix(folder)? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    };
    INPUT_FOLDERS.iter().find_map(inner).unwrap_or(path)
}

#[cfg(unix)]
fn executable() -> Option<fs::Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

#[cfg(not(unix))]
fn executable() -> Option<fs::Permissions> {
    None
}

#[cfg(unix)]
pub(crate) fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o100 != 0)
}

#[cfg(not(unix))]
pub(crate) fn is_executable(_path: &Path) -> bool {
    false
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(not(unix))]
fn link(_target: &Path, _path: &Path) -> io::Result<()> {
    Err(io::Error::other(
        "it holds a link, which cannot be copied here",
    ))
}
