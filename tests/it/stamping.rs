//! The `stamp_version` option.

use include_skill::{Skill, include_skill, include_skills};
use include_skill_compiler::frontmatter::stamped;
use include_skill_core::inner;

#[test]
fn the_macros_stamp_the_version_of_the_calling_crate() {
    include_skills!(mod all = "../fixtures/names", stamp_version);
    let (plain, skill) = (
        include_skill!("../fixtures/names/windows"),
        include_skill!("../fixtures/names/windows", stamp_version),
    );
    let stamp = concat!(
        "metadata:\r\n  version: \"",
        env!("CARGO_PKG_VERSION"),
        "\"\r\n"
    );
    assert_eq!(skill.source().replacen(stamp, "", 1), plain.source());
    assert_ne!(skill, plain);
    assert_eq!(skill, all::WINDOWS);

    // A copy that is written out is the same skill, so the stamp is in its file.
    let folder = tempfile::tempdir().unwrap();
    skill.write_to(folder.path().join("windows")).unwrap();
    let copy = Skill::load(folder.path().join("windows")).unwrap();
    assert_eq!(copy, skill);
    let version = copy.frontmatter().get("metadata").unwrap().get("version");
    assert_eq!(version.unwrap().as_str(), Some(env!("CARGO_PKG_VERSION")));
}

fn stamp(frontmatter: &str) -> Option<String> {
    let source = format!("---\n{frontmatter}\n---\nBoil.\n");
    let loader = include_skill::Loader::lenient();
    let skill = loader
        .check_files("", [("SKILL.md", source)])
        .load()
        .unwrap();
    let source = stamped(inner::data(&skill), "1.10.0")?
        .data()
        .source
        .to_owned();
    Some(
        source
            .strip_prefix("---\n")?
            .strip_suffix("\n---\nBoil.\n")?
            .to_owned(),
    )
}

#[test]
fn every_layout_keeps_its_other_bytes() {
    const HEAD: &str = "name: tea\ndescription: Brews tea.";
    for (before, after) in [
        ("# a", "# a\nmetadata:\n  version: V"),
        ("a: |+\n  b\n", "a: |+\n  b\n\nmetadata:\n  version: V"),
        ("metadata: # a", "metadata: # a\n  version: V"),
        ("metadata: ~ # a", "metadata: {version: V} # a"),
        ("metadata: {}\na: b", "metadata: {version: V}\na: b"),
        ("metadata: { a: b }", "metadata: { version: V, a: b }"),
        (
            "metadata: {\n  a: b\n }",
            "metadata: {\n  version: V, a: b\n }",
        ),
        (
            "metadata:\n    # a\n    b: c",
            "metadata:\n    version: V\n    # a\n    b: c",
        ),
        (
            "metadata:\n  version:   '0.1' # a\n  b: c",
            "metadata:\n  version:   V # a\n  b: c",
        ),
        (
            "metadata:\n  version:\n  b: c",
            "metadata:\n  version: V\n  b: c",
        ),
        (
            "metadata:\n  version: |\n    1\nb: c",
            "metadata:\n  version: V\nb: c",
        ),
        (
            "version: 1\nmetadata: {\"version\": 2}",
            "version: 1\nmetadata: {\"version\": V}",
        ),
    ] {
        let expected = format!("{HEAD}\n{}", after.replace('V', "\"1.10.0\""));
        assert_eq!(stamp(&format!("{HEAD}\n{before}")), Some(expected));
    }
    assert_eq!(
        stamp("{name: tea, description: Tea.}").as_deref(),
        Some("{metadata: {version: \"1.10.0\"}, name: tea, description: Tea.}")
    );
    assert_eq!(
        stamp(&format!("{HEAD}\na: &a {{b: c}}\nmetadata: *a")),
        None
    );
}
