//! Each limit, just within it and past it.

use include_skill::{Loader, Report};

use crate::scratch::{Tea, check, faults, source};

#[track_caller]
fn assert_refused(report: &Report, limit: &str) {
    let [found] = report.diagnostics() else {
        panic!("{:?}", faults(report));
    };
    assert_eq!(found.rule(), "limit_exceeded");
    assert!(found.message().contains(limit), "{}", found.message());
}

fn front(front: &str) -> Report {
    check(source(front, "Boil."))
}

#[test]
fn nesting() {
    let nested = |depth: usize| front(&format!("x: {}{}", "[".repeat(depth), "]".repeat(depth)));
    assert!(!nested(31).has_errors());
    assert_refused(&nested(32), "32 levels");
    assert_refused(&nested(30_000), "32 levels");
    assert_refused(
        &front(&format!("x:\n{}a", "- ".repeat(30_000))),
        "32 levels",
    );
    let chain: String = (0..40)
        .map(|n| format!("\nk{}: &a{} [*a{n}]", n + 1, n + 1))
        .collect();
    assert_refused(&front(&format!("k0: &a0 x{chain}")), "32 levels");
}

#[test]
fn aliases() {
    let levels: String = (0..9)
        .map(|n| {
            format!(
                "\nk{}: &a{} [{}]",
                n + 1,
                n + 1,
                format!("*a{n},").repeat(9)
            )
        })
        .collect();
    assert_refused(&front(&format!("k0: &a0 x{levels}")), "10,000 nodes");
    assert_refused(
        &front(&format!(
            "a: &a {}\nb: [{}]",
            "x".repeat(30_000),
            "*a,".repeat(9_000)
        )),
        "1 MiB",
    );
    assert!(!front(&format!("a: [{}]", "1,".repeat(9_990))).has_errors());
}

#[test]
fn text() {
    assert_refused(&front(&format!("x: {}", "a".repeat(64 << 10))), "64 KiB");
    assert_refused(
        &Tea::plain().sparse("SKILL.md", (4 << 20) + 1).check(),
        "4 MiB",
    );
    let padding = (4 << 20) - source("", "").len();
    assert!(!Tea::new("", &"a".repeat(padding)).check().has_errors());
}

#[test]
fn files() {
    let huge = Tea::plain().sparse("film.mp4", 4 << 30).check();
    assert_refused(&huge, "256 MiB");
    assert!(huge.diagnostics()[0].help().contains("film.mp4"));
    let with = |count: usize| {
        let files = (0..count).map(|n| (format!("cups{}/{n}", (n % 4).min(1)), String::new()));
        Loader::new().check_files(
            "tea",
            files.chain([("SKILL.md".to_owned(), source("", "Boil."))]),
        )
    };
    assert_eq!(faults(&with(9_999)), ["large_skill:1"]);
    let many = with(10_000);
    assert_refused(&many, "10,000 files");
    let help = many.diagnostics()[0].help();
    assert!(help.ends_with("7500 of them are in `cups1/`"), "{help}");
}

#[test]
#[cfg(unix)]
fn links_that_multiply_folders() {
    let mut tea = Tea::plain().file("d0/.DS_Store", "");
    for n in 1..20 {
        tea = tea.file(&format!("d{n}/.DS_Store"), "");
        for link in ["x", "y"] {
            tea = tea.link(&format!("d{n}/{link}"), &format!("../d{}", n - 1));
        }
    }
    assert_refused(&tea.check(), "1,000 links to folders");
}

/// Reading any of these a second time for each of its pieces would take hours, or all memory.
#[test]
fn a_body_of_one_repeated_mark() {
    for piece in [">[a]:", "\\]:", "](", "- ", "> ", "`a ", "{{"] {
        let body = format!(
            "{}x{}{{{{b}}}}",
            piece.repeat(100_000),
            "\n".repeat(100_000)
        );
        let report = check(source("arguments: a", &body));
        assert_eq!(faults(&report), ["unknown_argument:100006"], "{piece}");
    }
}

#[test]
fn a_skill_that_is_too_large_is_refused_before_its_texts_are_read() {
    let tea = (0..300).fold(Tea::plain(), |tea, n| {
        tea.sparse(&format!("{n}.md"), 1 << 20)
    });
    let used = allocation_counter::measure(|| assert_refused(&tea.check(), "256 MiB"));
    assert!(used.bytes_max < 1 << 20, "{}", used.bytes_max);
}

#[test]
fn a_deep_path_takes_memory_in_step_with_its_length() {
    let path = "a/".repeat(5_000) + "x.md";
    let files = [("SKILL.md", source("", "Boil.")), (&path, String::new())];
    let used = allocation_counter::measure(|| {
        assert!(!Loader::new().check_files("tea", files).has_errors());
    });
    assert!(used.bytes_max < 4 << 20, "{}", used.bytes_max);
}
