//! `check --package`, against the real `cargo package --list`.

use std::process::Command;

use include_skill_testing::lacks;

use crate::command::Project;
use crate::installing::{manifest, skill};

const WATCH: &str = r#"fn main() { println!("cargo::rerun-if-changed=skills"); }"#;

fn package(keys: &str) -> Project {
    Project::new()
        .file(
            "Cargo.toml",
            &manifest("kettle", &format!("{keys}\n[workspace]")),
        )
        .file("src/lib.rs", "")
        .file("build.rs", WATCH)
        .file("skills/tea/SKILL.md", &skill("tea", "Boil."))
        .file("skills/tea/assets/cup.txt", "")
}

/// The exit code, and each diagnostic as `rule file`.
fn check(project: &Project, arguments: &[&str]) -> (i32, Vec<String>) {
    let ran = project.run(&[&["check", "--package", "--format", "json"], arguments].concat());
    let rows = ran.rows();
    assert!(!rows.is_empty(), "{}", ran.stderr);
    let found = rows
        .iter()
        .flat_map(|it| it["diagnostics"].as_array().unwrap());
    let text = |it: &serde_json::Value| it.as_str().unwrap().to_owned();
    let found = found.map(|it| format!("{} {}", text(&it["rule"]), text(&it["file"])));
    (ran.code, found.collect())
}

fn fails(found: &[&str]) -> (i32, Vec<String>) {
    (1, found.iter().map(|it| (*it).to_owned()).collect())
}

#[test]
fn a_whole_package_passes_however_its_skills_are_named() {
    if lacks("cargo") {
        return;
    }
    let project = package("");
    for path in [
        ".",
        "skills",
        "./skills/tea/",
        "skills/tea/SKILL.md",
        "src/../skills",
    ] {
        assert_eq!(check(&project, &[path]), (0, vec![]), "{path}");
    }
}

#[test]
fn a_dropped_file_fails() {
    if lacks("cargo") {
        return;
    }
    let dropped = fails(&["unpackaged_file skills/tea/assets/cup.txt"]);
    for keys in [r#"exclude = ["*.txt"]"#, r#"include = ["*.rs", "*.md"]"#] {
        let project = package(keys);
        assert_eq!(check(&project, &["skills"]), dropped);
        assert_eq!(
            check(&project, &["skills", "--exclude", "assets/**"]),
            (0, vec![])
        );
        assert_eq!(
            check(&project, &["skills", "-A", "unpackaged_file"]),
            (0, vec![])
        );
    }
    let hidden = package("").file("skills/tea/.settings", "");
    assert_eq!(
        check(&hidden, &["skills"]),
        fails(&["unpackaged_file skills/tea/.settings"])
    );
}

#[test]
fn in_a_repository_an_ignored_file_is_dropped_and_a_dot_file_ships() {
    if lacks("git") {
        return;
    }
    let project = package("")
        .file(".gitignore", "*.txt")
        .file("skills/tea/.env", "");
    for arguments in [&["init", "-q"][..], &["add", "Cargo.toml"]] {
        let mut git = Command::new("git");
        // Under a git hook these would lead to the repository that is being tested.
        git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
        let status = git.args(arguments).current_dir(project.path()).status();
        assert!(status.unwrap().success());
    }
    assert_eq!(
        check(&project, &["skills", "-A", "secret_file"]),
        fails(&[
            "unpackaged_file skills/tea/assets/cup.txt",
            "packaged_secret skills/tea/.env"
        ])
    );
}

#[test]
fn a_folder_with_a_manifest_is_named_as_the_cause() {
    if lacks("cargo") {
        return;
    }
    let project = package("").file("skills/tea/assets/Cargo.toml", "");
    let ran = project.run(&["check", "--package", "skills"]);
    assert_eq!(ran.code, 1);
    assert!(ran.stderr.contains("would leave out `assets/cup.txt`"));
    assert!(
        ran.stderr.contains("rename `assets/Cargo.toml`"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_secret_that_would_ship_fails_though_the_macro_leaves_it_out() {
    if lacks("cargo") {
        return;
    }
    let with_secrets = |keys| {
        package(keys)
            .file("skills/tea/a.pem", "")
            .file("skills/b.pem", "")
    };
    let project = with_secrets("");
    assert_eq!(
        check(&project, &["skills", "--exclude", "*.pem"]),
        fails(&[
            "packaged_secret skills/tea/a.pem",
            "packaged_secret skills/b.pem"
        ])
    );
    assert_eq!(
        check(&project, &["skills/tea", "--include", "a.pem"]),
        (0, vec![])
    );
    let project = with_secrets(r#"exclude = ["*.pem"]"#);
    assert_eq!(
        check(&project, &["skills", "--exclude", "*.pem"]),
        (0, vec![])
    );
}

#[test]
fn a_skill_outside_the_package_fails() {
    if lacks("cargo") {
        return;
    }
    let project = package("")
        .file("inner/Cargo.toml", &manifest("inner", "[workspace]"))
        .file("inner/src/lib.rs", "");
    assert_eq!(
        check(&project, &["skills", "--manifest-path", "inner/Cargo.toml"]),
        fails(&["outside_package skills/tea/SKILL.md"])
    );
    let mut command = project.command(&["check", "--package", "../skills"]);
    let output = command
        .current_dir(project.path().join("inner"))
        .output()
        .unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(stderr.contains("outside the package `inner`"), "{stderr}");

    let workspace = package("").file("Cargo.toml", "[workspace]");
    assert_eq!(
        check(&workspace, &["skills"]),
        fails(&["outside_package skills/tea/SKILL.md"])
    );
}

#[test]
fn a_folder_that_no_build_script_watches_warns() {
    if lacks("cargo") {
        return;
    }
    let unwatched = (0, vec!["unwatched_folder skills".to_owned()]);
    assert_eq!(check(&package("build = false"), &["skills"]), unwatched);
    let other = WATCH.replace("=skills", "=skills/tea");
    for script in [&other, &format!("// {WATCH}\n{other}")] {
        assert_eq!(
            check(&package("").file("build.rs", script), &["skills"]),
            unwatched
        );
    }
    for script in [
        "fn main() {}",
        &WATCH.replace("::rerun-if-changed=", ":rerun-if-changed=./"),
    ] {
        assert_eq!(
            check(&package("").file("build.rs", script), &["skills"]),
            (0, vec![])
        );
    }
}

#[test]
fn a_manifest_that_cargo_refuses_is_an_error() {
    if lacks("cargo") {
        return;
    }
    let ran = package("broken").run(&["check", "--package", "skills"]);
    assert!(
        ran.code == 1 && ran.stderr.contains("Cargo.toml"),
        "{}",
        ran.stderr
    );
}
