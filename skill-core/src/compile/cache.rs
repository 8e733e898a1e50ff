//! Spares the macros from checking again a skill that has not changed.
//!
//! A skill's file in the cache is all that the checks read, byte for byte, and then their outcome. It
//! is used only if what they would read now is the same, so no clock or hash has to be trusted.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;

use super::content::Document;
use super::folder::Folder;
use super::options::Options;
use super::outcome::Outcome;

/// Starts each file. A file of another version is passed over, like any other that differs.
const FORMAT: &str = "include-skill cache 1";

/// Where outcomes are kept.
#[derive(Clone, Debug)]
pub struct Cache {
    /// It is made when it is first needed. If it cannot be, nothing is kept.
    pub folder: PathBuf,
    /// Any text that changes when this crate is compiled again.
    pub compiler: String,
}

/// One skill's place in the cache.
pub(super) struct Entry<'a> {
    cache: &'a Cache,
    skill: &'a Folder,
    file: PathBuf,
    inputs: Vec<u8>,
}

impl Cache {
    /// `texts` are the skill's, but for `SKILL.md`.
    pub(super) fn entry<'a>(
        &'a self,
        skill: &'a Folder,
        texts: &[Document<'_>],
        options: &Options,
    ) -> Entry<'a> {
        // No `..` here, so that a new field cannot be forgotten. No stage reads `matched`.
        let Folder {
            path,
            name,
            source,
            files,
            left_out,
            complete,
            folders,
            is_crate_root,
            matched: _,
        } = skill;
        // One crate may embed a skill twice, under different options.
        let mut inputs = format!("{FORMAT}\n{path:?} {options:?}\n").into_bytes();
        let mut hasher = DefaultHasher::new();
        hasher.write(&inputs);
        let mut add = |about: String, bytes: &[u8]| {
            inputs.extend_from_slice(format!("{about} {}\n", bytes.len()).as_bytes());
            inputs.extend_from_slice(bytes);
        };
        add("compiler".to_owned(), self.compiler.as_bytes());
        add(
            format!("{name:?} {complete} {is_crate_root} {folders:?} {files:?} {left_out:?}"),
            source.as_deref().unwrap_or_default(),
        );
        for text in texts {
            let about = format!("{:?} {:?}", text.path, text.bad_byte);
            add(about, text.text.as_bytes());
        }
        add("outcome".to_owned(), &[]);
        Entry {
            cache: self,
            skill,
            file: self.folder.join(format!("{:016x}", hasher.finish())),
            inputs,
        }
    }
}

impl Entry<'_> {
    /// The outcome of an earlier check, if it still holds.
    pub(super) fn read(&self) -> Option<Outcome> {
        let kept = fs::read(&self.file).ok()?;
        let packed = str::from_utf8(kept.strip_prefix(self.inputs.as_slice())?).ok()?;
        let outcome = Outcome::unpack(packed, str::from_utf8(self.skill.source.as_ref()?).ok()?)?;
        let still_holds =
            |(path, is_there): &(String, bool)| self.skill.path.join(path).exists() == *is_there;
        outcome.probes.iter().all(still_holds).then_some(outcome)
    }

    /// A write that fails costs only time, and one that is cut short does not unpack.
    pub(super) fn write(mut self, outcome: &Outcome) {
        if let Some(packed) = outcome.pack() {
            self.inputs.extend_from_slice(packed.as_bytes());
            let _ = fs::create_dir_all(&self.cache.folder);
            let _ = fs::write(&self.file, &self.inputs);
        }
    }
}
