//! Paths in the instructions.

use include_skill::{Loader, Report};

use crate::scratch::{faults, source};

fn check(body: &str) -> Report {
    let files = [
        "references/green tea.md",
        "references/a&b.md",
        "references/thé.md",
        "scripts/boil.sh",
        ".env.md",
    ];
    let files = files
        .map(|path| (path, String::new()))
        .into_iter()
        .chain([("SKILL.md", source("", body))]);
    Loader::new()
        .allow("secret_file")
        .unwrap()
        .check_files("tea", files)
}

#[test]
fn what_resolves_or_is_no_link_passes() {
    for body in [
        "[a](references/green%20tea.md#time) [b](<references/green tea.md> \"title\") [c](references/a&amp;b.md)",
        "[a](./references/) [b](scripts/../scripts//boil.sh?raw) [c](SKILL.md) [d](.) [e](references/th%C3%A9.md)",
        "[a](https://example.com/x.md) [b](mailto:a@example.com) <a@example.md> [c](/x.md) [d](~/x.md) [e](#x.md)",
        "[a]({name}.md) [b](references/*.md) [c](.../x.md) [d](references/later) [e]()",
        "`[a](gone.md)`\n\n```\n[b](gone.md)\n```\n\n    [c](gone.md)\n\n<!-- [d](gone.md) -->\n\n\\[e](gone.md)",
        "[unused]: gone.md",
        "${SKILL_DIR}/scripts/boil.sh. \"${SKILL_DIR}\"/scripts/boil.shを実行 ${SKILL_DIR}/out/log.txt",
        "${SKILL_DIR}/scripts/<name>.py ${SKILL_DIR}/scripts/a.{sh,py} \\${SKILL_DIR}/scripts/gone.sh",
    ] {
        assert_eq!(faults(&check(body)), [""; 0], "{body}");
    }
}

#[test]
fn every_form_of_link_is_checked() {
    for (body, fault) in [
        ("![a](assets/cup.png)", "dead_link:5"),
        ("[a][b]\n\n[b]: gone.md", "dead_link:5"),
        ("> [b]\n>\n> [b]:\n> gone.md", "dead_link:5"),
        ("- one\n\n    [a](\n    gone.md)", "dead_link:8"),
        ("[a](gone&#46;md)", "dead_link:5"),
        ("[a](<gone tea.md>)", "dead_link:5"),
        ("[a](gone(1).md)", "dead_link:5"),
        ("[a](menu.json)", "doubtful_link:5"),
        ("[a](scripts/../../x)", "outside_link:5"),
        (
            "**${CLAUDE_SKILL_DIR}/references/gone.txt**",
            "missing_resource:5",
        ),
    ] {
        assert_eq!(faults(&check(body)), [fault], "{body}");
    }
}

#[test]
fn the_help_names_the_cause() {
    for (body, help) in [
        ("[a](Scripts/Boil.md)", "did you mean `scripts/boil.sh`?"),
        (
            "[a](<green tea.md>)",
            "did you mean `references/green tea.md`?",
        ),
        (
            "[a](references\\thé.md)",
            "did you mean `references/thé.md`?",
        ),
        (
            "[a](references/the\u{301}.md)",
            "encodes its accents differently",
        ),
        ("[a](.env.md)", "left out as a secret"),
    ] {
        let report = check(body);
        assert!(
            report.diagnostics()[0].help().contains(help),
            "{body}: {:?}",
            report.diagnostics()
        );
    }
}

#[test]
fn a_link_in_a_fence_after_a_tag_is_code() {
    let body = "<example>\n```md\nText.\n\n[a](gone.md)\n```\n</example>";
    assert_eq!(check(body).diagnostics(), []);
}
