//! Globs in options, and `.gitignore` as git reads it.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use include_skill::Loader;
use include_skill_compiler::glob::{Glob, IgnoreRules};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::scratch::{Tea, paths, seeded, source};

fn kept(glob: &str, files: &[&str]) -> Vec<String> {
    let source = source("", "Boil.");
    let files = files.iter().map(|path| (*path, ""));
    let loader = Loader::new().exclude(glob).unwrap();
    let report = loader.check_files("tea", files.chain([("SKILL.md", &*source)]));
    paths(&report.load().unwrap())
        .into_iter()
        .map(Into::into)
        .collect()
}

#[test]
fn braces_choose_and_also_stand_for_themselves() {
    let files = [
        "a.log",
        "b.tmp",
        "c.md",
        "deep/d.log",
        "{{name}}/e.md",
        "{x,y}",
    ];
    assert_eq!(
        kept("**/*.{log,tmp}", &files),
        ["c.md", "{x,y}", "{{name}}/e.md"]
    );
    assert_eq!(kept("{deep,{{name}}}/**", &files[2..4]), ["c.md"]);
    assert_eq!(kept("{{name}}/**", &files[3..]), ["deep/d.log", "{x,y}"]);
    assert_eq!(kept("{x,y}", &files[4..]), ["{{name}}/e.md"]);
}

#[test]
fn a_malformed_glob_says_why() {
    let why = |glob: &str| Glob::new(glob).unwrap_err();
    assert_eq!(why("[a"), "a `[` is never closed");
    assert_eq!(why("{a,b"), "a `{` is never closed");
    assert_eq!(
        why(&"{a,b}".repeat(20)),
        "its braces give over 1,024 choices"
    );
    let error = Loader::new().exclude("**.log").unwrap_err();
    assert!(error.to_string().contains("must be a whole name"));
}

#[test]
fn an_option_can_name_any_file() {
    assert_eq!(kept("{a,b", &["a", "{a,b"]), ["a"]);
    assert!(Loader::new().exclude("a\\").is_ok());
    let path = "a*/[b]?{c,d}";
    assert_eq!(kept(&Glob::escape(path), &[path, "ax/b.c"]), ["ax/b.c"]);
}

#[test]
fn a_crates_gitignore_may_double_a_star() {
    let tea = Tea::plain()
        .file("Cargo.toml", "[package]\nname = \"tea\"")
        .file(".gitignore", "\u{feff}**.log\r\n")
        .file("scripts/boil.log", "")
        .file("scripts/boil.sh", "");
    assert_eq!(paths(&tea.check().load().unwrap()), ["scripts/boil.sh"]);
}

#[test]
fn we_ignore_what_git_does() {
    const FILES: [&str; 10] = [
        "a.log", "b1", "#c", "!d", "{a,b}", "a/b", "a/a.log", "a/ab/b", "ab/a/b/a", "b/a b",
    ];
    const PIECES: &str =
        "a|a|b|b|/|/|*|*|**|**|?|.log|[ab]|[!a]|[^b]|[a-c]|[[:digit:]]|[|]|!|#|\\|{a,b}| ";
    let line = prop::collection::vec(
        prop::sample::select(Vec::from_iter(PIECES.split('|'))),
        1..5,
    );
    let texts = prop::collection::vec(line.prop_map(|pieces| pieces.concat()), 1..4);
    let (root, mut runner) = (tempfile::tempdir().unwrap(), TestRunner::new(seeded(1)));
    let (mut asked, mut ours) = (String::new(), BTreeSet::new());
    // One run of git judges all the cases, each in a folder with its own `.gitignore`.
    for case in 0..400 {
        let text = texts.new_tree(&mut runner).unwrap().current().join("\n");
        let folder = root.path().join(case.to_string());
        let rules = IgnoreRules::new(&text);
        for file in FILES {
            fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
            fs::write(folder.join(file), "").unwrap();
            let folders = file.match_indices('/').map(|(end, _)| (&file[..end], true));
            let mut steps = folders.chain([(file, false)]);
            if !steps.any(|(path, is_folder)| rules.decide(path, is_folder) == Some(true)) {
                ours.insert(format!("{case}/{file}"));
            }
        }
        fs::write(folder.join(".gitignore"), &text).unwrap();
        asked += &format!("{case}: {text:?}\n");
    }
    let git = |arguments: &[&str]| {
        Command::new("git")
            .current_dir(&root)
            .args(arguments)
            .output()
    };
    if git(&["init", "--quiet"]).is_err() {
        return include_skill_testing::skip("git");
    }
    let listed = git(&[
        "ls-files",
        "-z",
        "--others",
        "--exclude-per-directory=.gitignore",
    ]);
    let listed = String::from_utf8(listed.unwrap().stdout).unwrap();
    let files = listed
        .split_terminator('\0')
        .filter(|file| !file.ends_with(".gitignore"));
    let theirs: BTreeSet<String> = files.map(Into::into).collect();
    assert!((2000..3800).contains(&theirs.len()), "{}", theirs.len());
    let text_of = |file: &String| asked.lines().nth(file.split('/').next()?.parse().ok()?);
    let differing = ours
        .symmetric_difference(&theirs)
        .map(|file| (file, text_of(file)));
    assert_eq!(Vec::from_iter(differing), []);
}
