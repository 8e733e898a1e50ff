//! The macros' cache changes no answer.

use std::fs;
use std::path::PathBuf;

use include_skill::{Loader, Report};
use include_skill_core::__private::Cache;

use crate::scratch::{Tea, faults, source};

const BODY: &str = "See [the times](references/times.md#grean), and run `./scripts/boil.sh`.\n\
    Read `references/Water.md`, and then [milk](../milk/SKILL.md).\n\n\
    Then see `references/cups.md` of milk.";

/// It has a warning with each kind of fix, in `SKILL.md`, in another file and for a whole file.
fn tea() -> Tea {
    Tea::new("", BODY)
        .file("references/times.md", "# Green\n\n[Thé](gone.md)\n")
        .file("references/water.md", "Soft.")
        .file("scripts/boil.sh", "#!/bin/sh\n")
        .file("Cargo.toml.d/Cargo.toml", "")
}

fn cached(tea: &Tea, loader: &Loader, compiler: &str) -> Report {
    let cache = Cache {
        folder: tea.root().join("cache"),
        compiler: compiler.to_owned(),
    };
    loader.clone().__cache(Some(cache)).check(tea.path())
}

fn only_entry(tea: &Tea) -> PathBuf {
    let entries: Vec<_> = fs::read_dir(tea.root().join("cache")).unwrap().collect();
    assert_eq!(entries.len(), 1);
    entries[0].as_ref().unwrap().path()
}

#[track_caller]
fn assert_same(report: &Report, expected: &Report) {
    assert_eq!(report.diagnostics(), expected.diagnostics());
    assert_eq!(report.name(), expected.name());
    assert_eq!(report.load().ok(), expected.load().ok());
    let siblings = |report: &Report| Some(report.__outline()?.dependencies().join(" "));
    assert_eq!(siblings(report), siblings(expected));
}

/// Fills the cache, and alters a message in it, so that a report shows where it came from.
fn fill_and_mark(tea: &Tea) {
    cached(tea, &Loader::new(), "one");
    let text = fs::read_to_string(only_entry(tea)).unwrap();
    assert!(text.starts_with("include-skill cache 1\n"));
    fs::write(only_entry(tea), text.replace("no heading", "NO HEADING")).unwrap();
    assert!(is_marked(&cached(tea, &Loader::new(), "one")));
}

fn is_marked(report: &Report) -> bool {
    let mut diagnostics = report.diagnostics().iter();
    diagnostics.any(|found| found.message().contains("NO HEADING"))
}

#[test]
fn a_kept_report_is_the_fresh_one() {
    let tea = tea();
    let expected = [
        "dead_anchor:5",
        "not_executable:5",
        "missing_file:6",
        "outside_link:6",
        "missing_file:8",
        "nested_manifest:1",
        "broken_link:3",
    ];
    // Windows has no modes.
    if cfg!(unix) {
        assert_eq!(faults(&tea.check()), expected);
    }
    assert_same(&cached(&tea, &Loader::new(), "one"), &tea.check());
    assert_same(&cached(&tea, &Loader::new(), "one"), &tea.check());
    fill_and_mark(&tea);
}

#[test]
fn any_change_that_a_check_could_see_is_checked_afresh() {
    type Change = fn(Tea) -> Tea;
    let changes: [(&str, Change); 7] = [
        ("SKILL.md, at the same size", |tea| {
            tea.file("SKILL.md", source("", &BODY.replace("grean", "groan")))
        }),
        ("another text, at the same size and time", |tea| {
            let path = tea.path().join("references/water.md");
            let time = fs::metadata(&path).unwrap().modified().unwrap();
            fs::write(&path, "[](a)").unwrap();
            let file = fs::File::options().write(true).open(path).unwrap();
            file.set_modified(time).unwrap();
            tea
        }),
        ("a new binary file", |tea| tea.file("cup.png", [0; 2000])),
        ("a file that is left out", |tea| tea.file(".DS_Store", "")),
        ("a removed file", |tea| {
            fs::remove_file(tea.path().join("references/water.md")).unwrap();
            tea
        }),
        ("an empty folder", |tea| {
            fs::create_dir(tea.path().join("assets")).unwrap();
            tea
        }),
        ("a file beside the skill", |tea| {
            tea.file("../then/references/cups.md", "")
                .file("../see/references/cups.md", "")
        }),
    ];
    for (what, change) in changes {
        let tea = tea();
        fill_and_mark(&tea);
        let tea = change(tea);
        let report = cached(&tea, &Loader::new(), "one");
        assert!(!is_marked(&report), "{what}");
        assert_same(&report, &tea.check());
        only_entry(&tea);
    }
}

#[cfg(unix)]
#[test]
fn a_change_of_mode_is_checked_afresh() {
    use std::os::unix::fs::PermissionsExt;

    let tea = tea();
    fill_and_mark(&tea);
    let script = tea.path().join("scripts/boil.sh");
    fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
    assert_same(&cached(&tea, &Loader::new(), "one"), &tea.check());
}

#[test]
fn other_options_or_another_compiler_check_afresh() {
    let tea = tea();
    fill_and_mark(&tea);
    let loaders = [
        Loader::new().deny("strict"),
        Loader::new().allow("broken_link"),
        Loader::new().exclude("scripts/**"),
    ];
    for loader in loaders.map(Result::unwrap) {
        assert_same(&cached(&tea, &loader, "one"), &loader.check(tea.path()));
    }
    assert!(is_marked(&cached(&tea, &Loader::new(), "one")));
    assert_same(&cached(&tea, &Loader::new(), "two"), &tea.check());
}

#[test]
fn what_depends_on_other_skills_is_not_kept() {
    let tea = tea();
    fill_and_mark(&tea);
    let tea = tea.file("../milk/SKILL.md", "");
    let report = cached(&tea, &Loader::new(), "one");
    assert!(is_marked(&report));
    assert_eq!(report.load().unwrap().dependencies(), ["milk"]);
}

#[test]
fn a_skill_with_errors_is_not_kept() {
    let tea = Tea::new("", "[Times](times.md)");
    assert!(cached(&tea, &Loader::new(), "one").has_errors());
    assert!(!tea.root().join("cache").exists());
}

#[test]
fn a_file_that_is_cut_short_is_passed_over_and_written_again() {
    let tea = tea();
    let expected = cached(&tea, &Loader::new(), "one");
    let whole = fs::read(only_entry(&tea)).unwrap();
    for length in (0..whole.len()).rev().step_by(37) {
        fs::write(only_entry(&tea), &whole[..length]).unwrap();
        assert_same(&cached(&tea, &Loader::new(), "one"), &expected);
        assert_eq!(fs::read(only_entry(&tea)).unwrap(), whole);
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_no_fault() {
    let tea = tea().file("../cache", "a file, and no folder");
    assert_same(&cached(&tea, &Loader::new(), "one"), &tea.check());
}
