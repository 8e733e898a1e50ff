//! Rust counts a test that returns early as passed, so one that does must say so here.

use std::env;
use std::fs::OpenOptions;
use std::io::{Write, stderr};
use std::process::Command;

/// Says that the running test is skipped, since it `needs` something. The caller then returns.
///
/// The reason is also added to the file that `INCLUDE_SKILL_SKIP_LOG` names.
///
/// # Panics
///
/// If `INCLUDE_SKILL_NO_SKIPS` is set.
pub fn skip(needs: &str) {
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    let line = format!("{test} needs {}\n", needs.replace(['\r', '\n'], " "));
    if let Some(path) = env::var_os("INCLUDE_SKILL_SKIP_LOG") {
        // One write, so that the lines of tests that run at once stay apart.
        let log = OpenOptions::new().create(true).append(true).open(path);
        log.and_then(|mut log| log.write_all(line.as_bytes()))
            .expect("cannot write to INCLUDE_SKILL_SKIP_LOG");
    }
    assert!(
        env::var_os("INCLUDE_SKILL_NO_SKIPS").is_none(),
        "INCLUDE_SKILL_NO_SKIPS is set, and {line}"
    );
    // The test harness would swallow `eprint!`.
    let _ = stderr().write_all(format!("skipped: {line}").as_bytes());
}

/// Whether `program` is missing. If it is, this [`skip`]s the test.
#[must_use]
pub fn lacks(program: &str) -> bool {
    fails(Command::new(program).arg("--version"), program)
}

/// Whether this system withholds namespaces. If it does, this [`skip`]s the test.
#[must_use]
pub fn lacks_namespaces() -> bool {
    let arguments = ["-Urmnipf", "--mount-proc", "true"];
    fails(Command::new("unshare").args(arguments), "user namespaces")
}

fn fails(trial: &mut Command, needs: &str) -> bool {
    let has_failed = !trial.output().is_ok_and(|output| output.status.success());
    if has_failed {
        skip(needs);
    }
    has_failed
}
