//! A command replaces or removes only what it wrote, if that is unchanged, and never its own source.

mod copies;
mod fixes;
mod packs;
#[cfg(unix)]
mod property;
#[cfg(feature = "run")]
mod stored;

use std::fs;

use crate::command::Project;

impl Project {
    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.path().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    #[cfg(unix)]
    fn symlink(self, path: &str, target: &str) -> Self {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
        self
    }

    /// Runs a line, and asserts its exit code and that it says this on either stream.
    #[track_caller]
    fn expect(&self, line: &str, code: i32, words: &str) {
        let ran = self.line(line);
        let said = ran.stdout + &ran.stderr;
        assert!(ran.code == code && said.contains(words), "{line}: {said}");
    }
}
