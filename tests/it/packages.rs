//! Skills in a package: its settings, `strict`, siblings, copies, and a `SKILL.md` at its root.

use std::fs;

use include_skill::{Level, Loader, Report, Skill, SkillSet};

use crate::scratch::{Tea, faults, paths, source};

fn named(name: &str, body: &str) -> String {
    source("", body).replace(": tea", &format!(": {name}"))
}

fn all_faults(reports: &[Report]) -> Vec<String> {
    reports.iter().flat_map(faults).collect()
}

fn manifest(settings: &str) -> String {
    format!("[package]\nname = \"kitchen\"\n\n[package.metadata.include-skill]\n{settings}\n")
}

#[test]
fn only_strict_raises_the_later_lints() -> Result<(), include_skill::Error> {
    let tea = Tea::new("", "[a](../a.md) [b](#b)");
    let levels = |loader: Loader| {
        let report = loader.check(tea.path());
        Vec::from_iter(report.diagnostics().iter().map(|found| found.level()))
    };
    let (warning, error) = (Level::Warning, Level::Error);
    let released = Loader::new()
        .deny("suspicious")?
        .deny("pedantic")?
        .deny("warnings")?;
    assert_eq!(levels(released), [error, warning]);
    assert_eq!(
        levels(Loader::new().deny("strict")?.deny("warnings")?),
        [error, error]
    );
    assert_eq!(levels(Loader::new().deny("dead_anchor")?), [warning, error]);
    assert_eq!(
        levels(Loader::new().deny("strict")?.allow("paths")?),
        [error]
    );
    assert_eq!(levels(Loader::new().allow("warnings")?), []);
    Ok(())
}

#[test]
fn settings_hold_levels_globs_and_skills_to_skip() -> Result<(), include_skill::Error> {
    let settings =
        "skills = \".\"\nskip = [\"draft-*\", \"old\"]\ndeny = [\"strict\"]\nexclude = \"*.psd\"";
    let tea = Tea::new("", "[a](#b)")
        .file("cup.psd", "")
        .file("../draft-chai/SKILL.md", "")
        .file("../old/mate/SKILL.md", "")
        .file(
            "../Cargo.toml",
            format!("\u{feff}{}", manifest(settings).replace('\n', "\r\n")),
        );
    let loader = Loader::new().package_settings();
    let reports = loader.check_all(tea.root());
    assert_eq!(all_faults(&reports), ["dead_anchor:5"]);
    assert!(reports[0].has_errors());

    let skills = loader.clone().warn("strict")?.load_all(tea.root())?;
    assert_eq!(
        (skills.len(), paths(skills.get("tea").unwrap())),
        (1, vec![])
    );
    assert!(
        Loader::lenient()
            .package_settings()
            .load(tea.path())
            .is_ok()
    );
    assert!(loader.load(tea.root().join("draft-chai")).is_err());
    assert_eq!(paths(&Skill::load(tea.path())?), ["cup.psd"]);
    Ok(())
}

#[test]
fn a_wrong_setting_has_a_caret_in_the_manifest() {
    for (settings, fault) in [
        ("deny = [\"strict\", 1]", "invalid_setting:5"),
        ("\nallow = [\"invalid_yaml\"]", "invalid_setting:6"),
        ("skills = [\"a\"]", "invalid_setting:5"),
        ("exclude = [\"../a\"]", "invalid_setting:5"),
        ("deny = [", "invalid_setting:5"),
        ("later = true", "unknown_setting:5"),
        ("skills = \".\"\nskip = [\"chai\"]", "unused_glob:6"),
    ] {
        let tea = Tea::plain().file("../Cargo.toml", manifest(settings).trim_end());
        let reports = Loader::new().package_settings().check_all(tea.root());
        assert_eq!(all_faults(&reports), [fault], "{settings}");
        assert!(reports[0].diagnostics()[0].file().ends_with("Cargo.toml"));
    }
}

#[test]
#[cfg(unix)]
fn settings_follow_no_link_out_of_the_package() {
    let tea = Tea::plain()
        .file("../private.txt", "")
        .file("../package/shared.md", "")
        .file("../package/Cargo.toml", manifest("include = [\"*\"]"))
        .file("../package/skills/chai/SKILL.md", named("chai", "Boil."))
        .link("../package/skills/chai/shared.md", "../../shared.md")
        .link("../package/skills/chai/private.txt", "../../../private.txt");
    let skill = Loader::lenient()
        .package_settings()
        .load(tea.root().join("package/skills/chai"));
    assert_eq!(paths(&skill.unwrap()), ["shared.md"]);
}

#[test]
fn a_glob_must_match_in_one_skill_of_the_set() -> Result<(), include_skill::Error> {
    let tea = Tea::plain()
        .file("../chai/SKILL.md", named("chai", "Boil."))
        .file("../chai/a/b.psd", "");
    let loader = Loader::new()
        .exclude("a")?
        .exclude("a/b.psd")?
        .exclude(".env")?;
    assert_eq!(all_faults(&loader.check_all(tea.root())), [""; 0]);
    assert_eq!(faults(&loader.check(tea.path())), ["unused_glob:1"; 2]);
    assert_eq!(
        all_faults(&loader.include("*.pem")?.check_all(tea.root())),
        ["unused_glob:1"]
    );
    Ok(())
}

#[test]
fn a_link_to_a_sibling_is_a_dependency() {
    let tea = Tea::new(
        "",
        "[a](../water/SKILL.md#use) [b](../water/) [c](../tea/SKILL.md)",
    )
    .file("references/a.md", "[d](../../cups/sizes.md)")
    .file("../water/SKILL.md", named("water", "Filter."))
    .file("../cups/SKILL.md", named("cups", "Warm."))
    .file("../cups/sizes.md", "");
    assert_eq!(all_faults(&Loader::new().check_all(tea.root())), [""; 0]);
    let set = SkillSet::load(tea.root()).unwrap();
    assert_eq!(set.get("tea").unwrap().dependencies(), ["cups", "water"]);
    assert_eq!(set.get("water").unwrap().dependencies(), [""; 0]);

    let alone = tea.check();
    assert_eq!(
        faults(&alone),
        ["outside_link:5", "outside_link:5", "escaping_link:1"]
    );
    assert_eq!(alone.load().unwrap().dependencies(), ["cups", "water"]);

    fs::remove_dir_all(tea.root().join("water")).unwrap();
    fs::remove_file(tea.root().join("cups/sizes.md")).unwrap();
    assert_eq!(
        all_faults(&Loader::new().check_all(tea.root())),
        faults(&alone)
    );
    assert_eq!(tea.check().load().unwrap(), *set.get("tea").unwrap());
}

#[test]
fn a_sibling_that_any_file_names_by_a_path_is_a_dependency() {
    let body =
        "See https://example.com/skills/cups, ../cups.md and ${CLAUDE_PLUGIN_ROOT}/skills/water/x.";
    let tea = Tea::new("", body)
        .file(
            "scripts/boil.sh",
            ". \"$(dirname \"$0\")/../../common/lib.sh\" ../absent/x",
        )
        .file("../common/SKILL.md", named("common", "Share."))
        .file("../water/SKILL.md", named("water", "Filter."))
        .file("../cups/SKILL.md", named("cups", "Warm."));
    assert_eq!(
        tea.check().load().unwrap().dependencies(),
        ["common", "water"]
    );
}

#[test]
fn the_macro_records_dependencies_too() {
    include_skill::include_skills!(mod linked = "../fixtures/linked", deny(strict));
    assert_eq!(linked::TEA.dependencies(), ["water"]);
}

#[test]
fn equal_copies_are_one_skill() {
    let copy = "../.claude/skills/tea";
    let tea = Tea::plain()
        .file("a.md", "abc")
        .file(&format!("{copy}/SKILL.md"), source("", "Boil water."))
        .file(&format!("{copy}/a.md"), "abc");
    let reports = Loader::new().check_all(tea.root());
    assert_eq!(
        Vec::from_iter(reports.iter().map(Report::path)),
        [tea.path().join("SKILL.md")]
    );
    assert_eq!(all_faults(&reports), [""; 0]);

    let tea = tea.file(&format!("{copy}/a.md"), "abd");
    assert_eq!(
        all_faults(&Loader::new().check_all(tea.root())),
        ["duplicate_skill:2"]
    );
}

#[test]
fn a_skill_that_would_be_passed_over_is_reported() {
    for (path, text, expected) in [
        (
            "../chai/SKILL.md.txt",
            named("chai", "Boil."),
            &["misnamed_manifest:1"][..],
        ),
        (
            "../chai/SKILLS.md",
            "Boil.".to_owned(),
            &["misnamed_manifest:1"],
        ),
        ("../SKILLS.md", "An index.".to_owned(), &[]),
        (
            "../docs/skills.md",
            "---\ntitle: Skills\n---".to_owned(),
            &[],
        ),
        (
            "../skills/tea",
            "../tea".to_owned(),
            &["flattened_symlink:1"],
        ),
    ] {
        let tea = Tea::plain().file(path, text);
        assert_eq!(
            all_faults(&Loader::new().check_all(tea.root())),
            expected,
            "{path}"
        );
    }
}

#[test]
fn a_skill_at_a_crates_root_is_the_same_in_a_checkout_and_a_package() {
    let body =
        "See [usage](docs/usage.md), `templates/menu.html`, `src/lib.rs` and [it](Cargo.toml).";
    let shared = [
        ("SKILL.md", source("", body)),
        ("docs/usage.md", "[More](more.md)".to_owned()),
        ("docs/more.md", String::new()),
        ("docs/design.md", String::new()),
        ("templates/menu.html", String::new()),
        ("scripts/boil.py", String::new()),
        ("scripts/keep.log", String::new()),
        ("src/lib.rs", String::new()),
        ("README.md", String::new()),
        (".gitignore", "*.log\n!keep.log\n/scripts/out/\n".to_owned()),
    ];
    let package = "[package]\nname = \"tea\"\nexclude = [\"release.sh\"]\n";
    let only_here = [
        "scripts/a.log",
        "scripts/out/a",
        "scripts/release.sh",
        ".env",
        "notes.txt",
    ];
    let mut tea = Tea::plain();
    for (path, text) in shared.iter().chain([&("Cargo.toml", package.to_owned())]) {
        tea = tea
            .file(path, text)
            .file(&format!("../tea-0.1.0/{path}"), text);
    }
    let tea = only_here.iter().fold(tea, |tea, path| tea.file(path, ""));
    let tea = tea.file("../tea-0.1.0/Cargo.toml.orig", package);

    let strict = Loader::new().deny("strict").unwrap();
    let checkout = strict.load(tea.path()).unwrap();
    let belongs = [
        "docs/more.md",
        "docs/usage.md",
        "scripts/boil.py",
        "scripts/keep.log",
        "templates/menu.html",
    ];
    assert_eq!(paths(&checkout), belongs);
    assert_eq!(strict.load(tea.root().join("tea-0.1.0")).unwrap(), checkout);
    let with_source = strict.include("src").unwrap().load(tea.path()).unwrap();
    assert!(with_source.resource("src/lib.rs").is_some());
}

#[test]
fn a_skill_among_skills_keeps_the_crate_that_it_carries() {
    let tea = Tea::plain()
        .file("../skills/chai/SKILL.md", named("chai", "Run `cargo run`."))
        .file("../skills/chai/Cargo.toml", "[package]\nname = \"helper\"")
        .file("../skills/chai/src/main.rs", "");
    let chai = Skill::load(tea.root().join("skills/chai")).unwrap();
    assert_eq!(paths(&chai), ["Cargo.toml", "src/main.rs"]);
}
