//! Skipping a test, aloud. The runtime's tests use this file too.

use std::io::Write;

/// Whether a program that a test needs is missing, in which case this says that the test is skipped.
pub(crate) fn lacks(program: &str) -> bool {
    let is_missing = std::process::Command::new(program)
        .arg("--version")
        .output()
        .is_err();
    if is_missing {
        // The test harness would swallow `eprintln!`.
        let test = std::thread::current();
        let line = format!("skipped: {} needs {program}\n", test.name().unwrap());
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
    is_missing
}

/// Whether to skip a test, because this system withholds namespaces. It says so if it does.
pub(crate) fn lacks_namespaces() -> bool {
    let trial = std::process::Command::new("unshare")
        .args(["-Urmnipf", "--mount-proc", "true"])
        .output();
    let is_withheld = !trial.is_ok_and(|output| output.status.success());
    if is_withheld {
        // The test harness would swallow `eprintln!`.
        let test = std::thread::current();
        let line = format!("skipped: {} needs user namespaces\n", test.name().unwrap());
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
    is_withheld
}
