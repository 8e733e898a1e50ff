//! A skip, as seen from outside the test's process.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

#[test]
#[ignore = "the test below runs it"]
fn lacking() {
    assert!(include_skill_testing::lacks("no-such-program"));
}

#[test]
fn a_skip_is_printed_and_logged_and_can_be_made_fatal() {
    let log = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("skips-{}", std::process::id()));
    let mut test = Command::new(env::current_exe().unwrap());
    test.args(["--ignored", "--test-threads=2"])
        .env("INCLUDE_SKILL_SKIP_LOG", &log);
    let line = "lacking needs no-such-program\n";

    let lenient = test.env_remove("INCLUDE_SKILL_NO_SKIPS").output().unwrap();
    assert!(lenient.status.success());
    assert_eq!(lenient.stderr, format!("skipped: {line}").as_bytes());

    let strict = test.env("INCLUDE_SKILL_NO_SKIPS", "1").output().unwrap();
    assert!(!strict.status.success());
    assert_eq!(fs::read_to_string(&log).unwrap(), line.repeat(2));
    fs::remove_file(log).unwrap();
}
