//! The macros, against the loader.

use std::hint::black_box;

use include_skill::{
    Call, Loader, Skill, SkillSet, include_markdown, include_skill, include_skills,
};

static IN_STATIC: Skill = include_skill!("../../skills/example-skill/SKILL.md");
const IN_CONST: Skill = include_skill!("../../skills/example-skill");

// One of them is a link, which a checkout on Windows may have as text.
include_skills!(mod ours = "../../skills", deny(strict), allow(flattened_symlink));
include_skills!(
    /// Names that are no identifiers as they stand.
    pub(crate) mod names = "$CARGO_MANIFEST_DIR/tests/fixtures/names",
);

#[test]
fn a_static_a_const_and_an_expression_equal_the_loaded_skill() {
    let loaded = Skill::load("skills/example-skill").unwrap();
    assert_eq!(
        [
            &IN_STATIC,
            &IN_CONST,
            &include_skill!("../../skills/./example-skill/")
        ],
        [&loaded; 3]
    );
    assert!(loaded.resource("scripts/hello.py").unwrap().is_executable());
    assert_eq!(ours::ALL, SkillSet::load("skills").unwrap());
    assert_eq!(names::ALL, SkillSet::load("tests/fixtures/names").unwrap());
}

#[test]
fn options_mean_what_they_mean_to_the_loader() -> Result<(), include_skill::Error> {
    let embedded = include_skill!(
        "../../skills/example-skill",
        allow(correctness, unused_glob),
        exclude("scripts/**", "x")
    );
    assert_eq!(
        embedded,
        Loader::new()
            .allow("correctness")?
            .exclude("scripts/**")?
            .load("skills/example-skill")?
    );
    assert_ne!(embedded, IN_STATIC);
    Ok(())
}

#[test]
fn a_forwarded_path_is_relative_to_the_file_that_holds_it() {
    #[macro_use]
    #[path = "../fixtures/wrapper/forward.rs"]
    mod forward;
    assert_eq!(forward!("../../skills/example-skill"), IN_STATIC);
}

#[test]
fn a_file_from_windows_keeps_its_bytes_and_gives_clean_text() {
    let skill = include_skill!("../fixtures/names/windows");
    assert!(skill.source().starts_with("\u{feff}---\r\n"));
    assert_eq!(skill.instructions(), "One.\nTwo.");
    assert_eq!(
        skill.resource("cup.bin").map(|it| (it.bytes(), it.text())),
        Some((&b"\xff\0\r\n"[..], None))
    );
    assert_eq!(
        concat!(
            "> ",
            include_markdown!("../fixtures/names/windows/notes.md")
        ),
        "> a\nb\n"
    );
    assert_eq!(
        include_markdown!("../../skills/severity-triage/rubric.md")
            .lines()
            .next(),
        Some("# Severity rubric")
    );
}

#[test]
fn every_name_has_an_item() {
    // The borrows outlive their statement, as those of a `static` would.
    let found: [&'static str; 6] = [
        names::_2048.name(),
        names::ALL_.name(),
        names::SELF.name(),
        names::TYPE.name(),
        names::XU00B2.name(),
        names::緑茶.name(),
    ];
    assert_eq!(found, ["2048", "all", "self", "type", "x²", "緑茶"]);
    let call = names::Self_ {
        r#type: "a",
        self_: 1,
        dry_run: true,
        _2nd: Some(0.5),
    };
    assert_eq!(
        call.call().render().unwrap().lines().last(),
        Some("a 1 true 0.5")
    );
}

#[test]
fn a_typed_call_equals_the_untyped_one() {
    let typed = Call::from(ours::TriageIssue {
        issue_number: 42,
        repository: String::from("octo/repo"),
    });
    assert_eq!(
        typed,
        ours::TRIAGE_ISSUE
            .call()
            .arg("repository", "octo/repo")
            .arg("issue_number", 42_u64)
    );
}

#[test]
fn listing_looking_up_and_reading_allocate_nothing() {
    let mut bytes = 0;
    let used = allocation_counter::measure(|| {
        for skill in &black_box(ours::ALL) {
            bytes += skill.name().len() + skill.description().len() + skill.instructions().len();
        }
        let skill = ours::ALL.get(black_box("example-skill")).unwrap().clone();
        bytes += skill
            .resource(black_box("REFERENCE.md"))
            .unwrap()
            .text()
            .unwrap()
            .len();
        bytes += skill
            .frontmatter()
            .get("license")
            .unwrap()
            .as_str()
            .unwrap()
            .len();
    });
    assert!(bytes > 0);
    assert_eq!(used.count_total, 0);
    assert!(allocation_counter::measure(|| drop(black_box(ours::ALL.catalog()))).count_total > 0);
}

#[test]
fn a_skill_crosses_threads_and_its_debug_form_has_no_file_bodies() {
    let skill = IN_STATIC.clone();
    let shown = std::thread::spawn(move || format!("{skill:?}"))
        .join()
        .unwrap();
    assert!(shown.contains("scripts/hello.py"));
    assert!(!shown.contains("import sys") && !shown.contains("three levels"));
}

#[test]
fn a_skill_may_be_named_like_a_type_parameter() {
    include_skill::include_skills!(#[deny(clippy::pub_underscore_fields)] mod generic = "../fixtures/generic");
    let call = generic::T0 { _1st: "mint" }.call();
    assert_eq!(call, generic::T0.call().arg("1st", "mint"));
}
