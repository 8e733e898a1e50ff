//! Changes a folder of skills so that a kill at any moment leaves each skill whole, and loses no edit.
//!
//! All is prepared in a scratch folder on the same file system, and takes effect by a rename. A
//! folder's place in the scratch folder tells the next run what to do with it:
//!
//! | Place | Holds | After a kill |
//! |---|---|---|
//! | `new`, `forced` | A copy that is half written, or that the caller wants gone | Deleted |
//! | `held/NAME` | A whole copy, on its way in or out | Deleted if the record describes it, else put back |
//! | `aside/NAME` | The skill, between two renames that stand for an exchange | Put back |
//! | `spent/NAME` | An unedited copy that is being deleted | Deleted, bar files that the record lacks |

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use include_skill_disk::{Lock, exists, if_found, is_real_folder, move_new, swap};
use include_skill_disk::{make_writable, remove_all, remove_where};
use include_skill_format::places::junk::CACHE_TAG;

use super::contents::Contents;
use super::notice::{Listener, Notice};
use super::record::{self, Record};
use crate::disk::cannot;
use crate::{Error, Skill};

/// Sole access to a folder of skills. The system frees the lock if the process dies.
pub(super) struct Transaction<'a> {
    skills: &'a Path,
    records: PathBuf,
    scratch: PathBuf,
    listener: &'a Listener,
    _lock: Lock,
}

/// Whether a change went through.
#[derive(PartialEq)]
pub(super) enum Change {
    Made,
    /// The copy was edited after it had been compared, and is back in its place.
    Undone,
}

impl<'a> Transaction<'a> {
    /// Waits for the lock, and clears up after a run that was killed.
    pub(super) fn begin(skills: &'a Path, listener: &'a Listener) -> Result<Self, Error> {
        fs::create_dir_all(skills).map_err(cannot("create", skills))?;
        let on_wait = || listener.tell(&Notice::Waiting(skills.to_owned()));
        let _lock = Lock::folder(skills, on_wait).map_err(cannot("lock", skills))?;
        let records = skills.join(record::FOLDER);
        if !is_real_folder(&records) {
            // This fails on a link, which could lead the writes anywhere.
            fs::create_dir(&records).map_err(cannot("create the folder", &records))?;
        }
        let scratch = records.join(".scratch");
        let this = Self {
            skills,
            records,
            scratch,
            listener,
            _lock,
        };
        this.clear().map_err(cannot("clear", &this.scratch))?;
        fs::create_dir(&this.scratch)
            .and_then(|()| hide_from_search(&this.scratch))
            .map_err(cannot("create", &this.scratch))?;
        Ok(this)
    }

    pub(super) fn stage(&self, skill: &Skill) -> Result<(), Error> {
        skill.write_to(self.scratch.join("new"))
    }

    /// Puts the staged skill in place of whatever has this name. A link is replaced, not followed.
    ///
    /// The record must describe the staged skill and, unless forced, the old copy.
    pub(super) fn publish(&self, name: &str, force: bool) -> Result<Change, Error> {
        let (new, target) = (self.scratch.join("new"), self.skills.join(name));
        let publish = || {
            if !exists(&target)? {
                return move_new(&new, &target).map(|()| Change::Made);
            }
            fs::rename(&new, self.place("held", name.as_ref())?)?;
            self.swap(name.as_ref())?;
            self.finish(name.as_ref(), force)
        };
        publish().map_err(cannot("replace", &target))
    }

    /// Removes a skill and its record, either of which may be gone already.
    pub(super) fn remove(&self, name: &str, force: bool) -> Result<Change, Error> {
        let target = self.skills.join(name);
        let remove = || {
            if !exists(&target)? {
                return Ok(Change::Made);
            }
            self.swap(name.as_ref())?;
            self.finish(name.as_ref(), force)
        };
        let change = remove().map_err(cannot("remove", &target))?;
        if change == Change::Made {
            self.record(name, None)?;
        }
        Ok(change)
    }

    /// Writes a skill's record, or deletes it.
    pub(super) fn record(&self, name: &str, record: Option<&Record>) -> Result<(), Error> {
        let (draft, path) = (self.scratch.join("record"), Record::path(self.skills, name));
        let write = || {
            let Some(record) = record else {
                return if_found(fs::remove_file(&path)).map(drop);
            };
            let mut json = serde_json::to_vec_pretty(record)?;
            json.push(b'\n');
            File::create(&draft)?.write_all(&json)?;
            fs::rename(&draft, &path)
        };
        write().map_err(cannot("write", &path))
    }

    /// Deals with the copy that was just taken out. Now that no path leads to it, it is compared again.
    fn finish(&self, name: &OsStr, force: bool) -> io::Result<Change> {
        let held = self.place("held", name)?;
        if force {
            self.carry_over(name, &held);
            return fs::rename(held, self.scratch.join("forced")).map(|()| Change::Made);
        }
        if self.is_recorded(name, &held) {
            return self.discard(name).map(|()| Change::Made);
        }
        self.put_back(name).map(|()| Change::Undone)
    }

    fn put_back(&self, name: &OsStr) -> io::Result<()> {
        self.swap(name)?;
        match exists(&self.place("held", name)?)? {
            true => self.discard(name),
            false => Ok(()),
        }
    }

    /// Exchanges the skill with `held/NAME`. Where that takes several renames, `recover` closes the gap.
    fn swap(&self, name: &OsStr) -> io::Result<()> {
        let (held, aside) = (self.place("held", name)?, self.place("aside", name)?);
        swap(&held, &self.skills.join(name), &aside)
    }

    /// Deletes `held/NAME`, as far as the record accounts for it.
    fn discard(&self, name: &OsStr) -> io::Result<()> {
        fs::rename(self.place("held", name)?, self.place("spent", name)?)?;
        // The skill itself is in order by now, so what fails here is for `clear` to set aside.
        let _ = self.delete_spent(name);
        Ok(())
    }

    fn delete_spent(&self, name: &OsStr) -> io::Result<()> {
        let (spent, record) = (self.place("spent", name)?, self.read_record(name));
        let known = record.as_ref().map(Record::copies).unwrap_or_default();
        self.carry_over(name, &spent);
        match remove_where(&spent, |entry| Contents::account_for(&known, &spent, entry))? {
            true => Ok(()),
            false => self.keep(name, &spent),
        }
    }

    /// Moves the by-products of an old copy into the one that has taken its place, if one has.
    fn carry_over(&self, name: &OsStr, old: &Path) {
        let (target, record) = (self.skills.join(name), self.read_record(name));
        let known = record.as_ref().map(Record::copies).unwrap_or_default();
        for path in Contents::by_products(&known, old) {
            let (from, to) = (old.join(&path), target.join(&path));
            let mut folders = to.ancestors().skip(1).take(path.iter().count());
            if is_real_folder(&target) && !folders.any(Path::is_symlink) {
                make_writable(from.parent().unwrap_or(old));
                make_writable(&from);
                let _ = to.parent().map(fs::create_dir_all);
                // One that cannot be moved is no obstacle to the update.
                let _ = move_new(&from, &to);
            }
        }
    }

    fn keep(&self, name: &OsStr, copy: &Path) -> io::Result<()> {
        let folder = self.free_folder()?;
        fs::create_dir(&folder)?;
        hide_from_search(&folder)?;
        fs::rename(copy, folder.join(name))?;
        self.listener.tell(&Notice::Kept(folder.join(name)));
        Ok(())
    }

    /// Leaves no scratch folder. One that cannot be deleted is renamed, so that it blocks no later run.
    fn clear(&self) -> io::Result<()> {
        if self.recover().is_err() {
            let folder = self.free_folder()?;
            fs::rename(&self.scratch, &folder)?;
            let _ = hide_from_search(&folder);
            self.listener.tell(&Notice::Undeleted(folder));
        }
        Ok(())
    }

    fn recover(&self) -> io::Result<()> {
        for name in self.names_in("spent")? {
            self.delete_spent(&name)?;
        }
        for name in self.names_in("aside")? {
            let (aside, target) = (self.place("aside", &name)?, self.skills.join(&name));
            match exists(&target)? {
                true => fs::rename(aside, self.place("held", &name)?)?,
                false => fs::rename(aside, target)?,
            }
        }
        for name in self.names_in("held")? {
            let (held, target) = (self.place("held", &name)?, self.skills.join(&name));
            if self.is_recorded(&name, &held) {
                self.discard(&name)?;
            } else if !exists(&target)? || self.is_recorded(&name, &target) {
                self.put_back(&name)?;
            } else {
                self.keep(&name, &held)?;
            }
        }
        remove_all(&self.scratch)
    }

    fn read_record(&self, name: &OsStr) -> Option<Record> {
        Record::read(&Record::path(self.skills, name.to_str()?)).ok()?
    }

    fn is_recorded(&self, name: &OsStr, copy: &Path) -> bool {
        let describes = |record: Record| {
            let found = Contents::of_folder(copy, &record.copies());
            found.is_ok_and(|found| record.describes(&found))
        };
        is_real_folder(copy) && self.read_record(name).is_some_and(describes)
    }

    /// The path of `name` in a part of the scratch folder, which is created if need be.
    fn place(&self, part: &str, name: &OsStr) -> io::Result<PathBuf> {
        let folder = self.scratch.join(part);
        if !is_real_folder(&folder) {
            fs::create_dir(&folder)?;
        }
        Ok(folder.join(name))
    }

    fn names_in(&self, part: &str) -> io::Result<Vec<OsString>> {
        let folder = self.scratch.join(part);
        if !is_real_folder(&self.scratch) || !is_real_folder(&folder) {
            return Ok(Vec::new());
        }
        let entries = fs::read_dir(folder)?;
        entries.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn free_folder(&self) -> io::Result<PathBuf> {
        let mut number = 1_u64;
        loop {
            let folder = self.records.join(format!("kept-{number}"));
            if !exists(&folder)? {
                return Ok(folder);
            }
            number += 1;
        }
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        // What cannot be cleared now, the next `begin` clears or reports.
        let _ = self.clear();
        // This succeeds only once the last record has gone.
        let _ = fs::remove_dir(&self.records);
    }
}

/// Tells a search for skills, ours included, to pass over a folder.
fn hide_from_search(folder: &Path) -> io::Result<()> {
    let mut tag = File::create_new(folder.join(CACHE_TAG))?;
    tag.write_all(b"Signature: 8a477f597d28d172789f06886806bc55\n")
}
