//! Which files a skill holds, and how it is found.

use include_skill::{Loader, Resource, Skill};

use crate::scratch::{Tea, faults, paths, source};

const FILES: [&str; 14] = [
    ".DS_Store",
    ".env.example",
    ".env.local",
    ".ssh/config",
    "Key.PEM",
    "a b/é.md",
    "a.md",
    "evals/deep/one.json",
    "node_modules/left/index.js",
    "node_modules/pad/index.js",
    "notes.md~",
    "steps/SKILL.md",
    "target/CACHEDIR.TAG",
    "target/debug/tea",
];

/// Loads the same files from disk and from memory, which must agree.
fn load(loader: &Loader) -> (Skill, Vec<String>) {
    let tea = FILES
        .iter()
        .fold(Tea::plain(), |tea, path| tea.file(path, path));
    let files = FILES.map(|path| Resource::new(path, path)).into_iter();
    let memory = loader.check_files(
        tea.path(),
        files.chain([("SKILL.md", source("", "Boil water.")).into()]),
    );
    let disk = loader.check(tea.path());
    assert_eq!(disk.diagnostics(), memory.diagnostics());
    assert_eq!(disk.load().unwrap(), memory.load().unwrap());
    (disk.load().unwrap(), faults(&disk))
}

#[test]
fn junk_is_left_out_silently_and_secrets_with_a_warning() {
    let (skill, faults) = load(&Loader::new());
    assert_eq!(
        paths(&skill),
        [
            ".env.example",
            "a b/é.md",
            "a.md",
            "evals/deep/one.json",
            "steps/SKILL.md"
        ]
    );
    assert_eq!(faults, ["secret_file:1"; 3]);
    assert_eq!(
        load(&Loader::new().allow("secret_file").unwrap()),
        (skill, Vec::new())
    );
}

#[test]
fn globs_leave_out_and_bring_back() -> Result<(), include_skill::Error> {
    let loader = Loader::new()
        .exclude("evals/**")?
        .exclude("./steps/")?
        .exclude("*.md")?
        .exclude(".*")?;
    let (skill, faults) = load(
        &loader
            .include("node_modules/pad/*.js")?
            .include("Key.PEM")?
            .include(".env.local")?,
    );
    assert_eq!(
        paths(&skill),
        ["Key.PEM", "a b/é.md", "node_modules/pad/index.js"]
    );
    assert_eq!(faults, [""; 0]);
    Ok(())
}

#[test]
fn paths_in_memory_must_be_plain() {
    let text = source("", "Boil.");
    for bad in [
        &["../x"][..],
        &["/x"],
        &["a//b"],
        &["a\\b"],
        &[""],
        &["a", "a"],
        &["a", "a.b", "a/b"],
        &["SKILL.md/a"],
    ] {
        let files = bad
            .iter()
            .map(|path| (*path, ""))
            .chain([("SKILL.md", text.as_str())]);
        assert_eq!(
            Skill::from_files(files).unwrap_err().diagnostics()[0].rule(),
            "unreadable_file",
            "{bad:?}"
        );
    }
    assert!(
        Skill::from_files([("skill.md", text)])
            .unwrap_err()
            .to_string()
            .contains("rename `skill.md`")
    );
}

#[test]
fn a_case_collision_is_reported_once_where_the_paths_part() {
    let files = [
        "Docs/a.md",
        "Docs/b.md",
        "docs/a.md",
        "docs/b.md",
        "Skill.md",
    ]
    .map(|path| (path, String::new()));
    let report = Loader::new().check_files(
        "tea",
        files.into_iter().chain([("SKILL.md", source("", "Boil."))]),
    );
    assert_eq!(faults(&report), ["case_collision:1"; 2]);
}

#[test]
fn a_wrong_path_suggests_the_near_one() {
    let tea = Tea::plain().file("notes.md", "");
    for (path, help) in [
        ("tae/SKILL.md", "did you mean"),
        ("Tea", "did you mean"),
        ("tea/skill.md", "did you mean"),
        ("tea/notes.md", "name the `SKILL.md` beside it"),
        ("", "a folder of skills"),
    ] {
        let report = Loader::new().check(tea.root().join(path));
        assert_eq!(faults(&report), ["skill_not_found:1"]);
        assert!(
            report.diagnostics()[0].help().contains(help),
            "{path}: {:?}",
            report.diagnostics()
        );
    }
}

#[cfg(unix)]
mod links {
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn inside_links_are_followed_and_so_is_a_linked_skill_file() {
        let tea = Tea::plain()
            .file("real/a.md", "abc")
            .link("alias", "real")
            .link("b.md", "real/a.md");
        std::fs::rename(tea.path().join("SKILL.md"), tea.root().join("shared.md")).unwrap();
        let skill = tea.link("SKILL.md", "../shared.md");
        let skill = skill.check().load().unwrap();
        assert_eq!(paths(&skill), ["alias/a.md", "b.md", "real/a.md"]);
        assert!(skill.resources().iter().all(|it| it.text() == Some("abc")));
    }

    #[test]
    fn allowing_a_lint_embeds_nothing_but_include_does() {
        let tea = Tea::plain()
            .file("../shared/a.md", "")
            .link("shared", "../shared")
            .link("up", "..");
        let tea = tea.file(".env", "").link("notes.md", ".env");
        assert_eq!(
            faults(&tea.check()),
            [
                "secret_file:1",
                "secret_file:1",
                "outside_symlink:1",
                "outside_symlink:1"
            ]
        );
        let allowing = Loader::new().allow("outside_symlink").unwrap();
        assert_eq!(paths(&allowing.load(tea.path()).unwrap()), [""; 0]);
        assert_eq!(
            paths(
                &allowing
                    .include("shared/**")
                    .unwrap()
                    .load(tea.path())
                    .unwrap()
            ),
            ["shared/a.md"]
        );
    }

    #[test]
    fn what_cannot_be_read_is_one_error_and_can_be_excluded() {
        let fifo = |name: &str| {
            let tea = Tea::plain();
            let _ = std::fs::remove_file(tea.path().join(name));
            assert!(
                std::process::Command::new("mkfifo")
                    .arg(tea.path().join(name))
                    .status()
                    .unwrap()
                    .success()
            );
            tea
        };
        let linked = Tea::new("", "[a](x.md)").link("x.md", "gone.md");
        for tea in [
            linked,
            Tea::plain().link("x", "x"),
            Tea::plain().link("x", "."),
            fifo("x"),
        ] {
            assert_eq!(faults(&tea.check()), ["unreadable_file:1"]);
            Loader::lenient()
                .exclude("x*")
                .unwrap()
                .load(tea.path())
                .unwrap();
        }
        assert_eq!(faults(&fifo("SKILL.md").check()), ["unreadable_file:1"]);
    }

    #[test]
    #[cfg_attr(
        not(target_os = "linux"),
        ignore = "other systems refuse to create the name"
    )]
    fn a_name_that_is_not_utf8_is_an_error() {
        let tea = Tea::plain();
        std::fs::write(
            tea.path().join(std::ffi::OsStr::from_bytes(b"th\xe9.md")),
            "",
        )
        .unwrap();
        assert_eq!(faults(&tea.check()), ["unreadable_file:1"]);
    }
}

#[test]
#[cfg(unix)]
fn a_dangling_link_says_where_it_leads() {
    let tea = Tea::plain()
        .link("notes.md", "gone.md")
        .file("../chai/a", "")
        .file("../docs/a", "");
    let tea = tea
        .link("../chai/SKILL.md", "gone.md")
        .link("../mate", "gone.md");
    // No skill is kept there, so this one is not ours to report.
    let tea = tea.link("../docs/latest", "gone.md");
    let reports = Loader::new().check_all(tea.root());
    assert_eq!(reports.len(), 3);
    for report in reports {
        let found = &report.diagnostics()[0];
        assert!(
            found.message().contains("dangling link to `gone.md`"),
            "{found}"
        );
    }
}
