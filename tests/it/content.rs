//! What is found in the content of a skill's files, and how one finding is allowed.

use include_skill::{Loader, Report, Skill};
use proptest::prelude::*;

use crate::scratch::{Tea, check, faults, paths, seeded, source};

fn with(path: &str, content: impl AsRef<[u8]>) -> Report {
    let files = [
        ("references/black.md", &b"# Black\n\n## Time\n"[..]),
        (path, content.as_ref()),
    ];
    let manifest = source("", "Boil.");
    Loader::new().check_files(
        "tea",
        files.into_iter().chain([("SKILL.md", manifest.as_bytes())]),
    )
}

/// Checks each text as a reference, as it is typed and as Windows saves it.
#[track_caller]
fn assert_references(cases: &[(&str, &[&str])]) {
    for (text, expected) in cases {
        for saved in [
            text.to_string(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ] {
            assert_eq!(
                faults(&with("references/green.md", &saved)),
                *expected,
                "{saved:?}"
            );
        }
    }
}

/// Put together here, so that no scanner takes this file for a leak.
fn token(prefix: &str, length: usize) -> String {
    prefix
        .chars()
        .chain("Qk7Zr2LmW4xTb".chars().cycle().take(length))
        .collect()
}

#[test]
fn links_and_anchors_of_every_markdown_file() {
    assert_references(&[
        (
            "[a](black.md#time) [b](../SKILL.md) [c](references/black.md#Black) `[d](gone.md)`",
            &[],
        ),
        ("\n![a](white.png)", &["broken_link:2"]),
        ("[a][b]\n\n[b]: ../examples/", &["broken_link:1"]),
        ("[a](../../README.md)", &["escaping_link:1"]),
        ("[a](black.md#times)", &["dead_anchor:1"]),
        ("[a](#setup)\n\n```sh\n# Setup\n```", &["dead_anchor:1"]),
        ("[a](#notes-2)\n\n# Notes\n\n# Notes", &["dead_anchor:1"]),
        ("[a](#a-b)\n\n# A & B", &["dead_anchor:1"]),
        (
            "[a](#a--b) [b](#-go) [c](#gr%C3%BCn)\n\n# A & B #\n\n# 🍵 Go\n\nGrün\n===",
            &[],
        ),
        (
            "[a](#see-it) [b](#x) [c](#y) [d](#L3) [e](#)\n\n> # See [*it*](black.md)\n\n<a name='x'></a>\n\n# Why {#y}",
            &[],
        ),
        ("---\ntitle: x\n---\n[a](#title-x)", &["dead_anchor:4"]),
    ]);
    assert_eq!(
        faults(&with("assets/report.md", "[a](docs/plan.md)")),
        [""; 0]
    );
}

#[test]
fn fences_that_are_never_closed() {
    assert_references(&[
        ("a\n\n~~~\nb", &["unclosed_fence:3"]),
        ("````\na\n```\nb", &["unclosed_fence:1"]),
        ("```sh\na\n\n# B\n\n```sh\nb\n```\n", &["unclosed_fence:1"]),
        ("```md\n```sh\na\n```\n```\nb", &["unclosed_fence:1"]),
        (
            "````md\n```sh\na\n````\n\n- ```sh\n  a\n  ```\n\n```a``` b",
            &[],
        ),
        ("> ```\n> a\n\nb\n\n    ```", &[]),
    ]);
}

#[test]
fn a_fence_is_reported_where_the_fault_begins() {
    let sound = "```md\n```sh\na\n```\n```\n\n```sh\nb\n```\n\n";
    assert_references(&[
        (
            "```\na\n\nThen:\n\n```\nb\n```\n\nAnd:\n\n```\nc\n```\n",
            &["unclosed_fence:1"],
        ),
        (
            "```md\nRun:\n```\na\n```\n\n```sh\nb\n```\n\n```sh\nc",
            &["unclosed_fence:1"],
        ),
        ("```sh\na\n```\n\nb\n```\n\nc", &["unclosed_fence:6"]),
        (&format!("{sound}```sh\nc"), &["unclosed_fence:11"]),
        ("<!--\n```sh\na\n-->\n\n```\nb\n```\n", &[]),
        ("<!--\n```sh\na\n-->\n\n```sh\nb\n", &["unclosed_fence:6"]),
    ]);
}

#[test]
fn a_broken_link_is_shown_as_it_was_written() {
    for (target, wanted) in [
        ("white.md", "references/white.md"),
        ("references/white.md", "references/white.md"),
    ] {
        let report = with("references/green.md", format!("[a]({target})"));
        let found = &report.diagnostics()[0];
        assert!(found.message().contains(&format!("`{target}`")), "{found}");
        assert!(found.help().contains(&format!("`{wanted}`")), "{found}");
    }
}

#[test]
fn a_home_folder_counts_only_where_the_skill_relies_on_it() {
    for (path, text) in [
        ("boil.py", "# as in /Users/pat/tea\nrun()  # /home/pat/tea"),
        ("run.json", "{\"cwd\": \"/Users/pat/tea\"}"),
        ("run.log", "read /Users/pat/.claude/skills/tea/a"),
        ("boil.py", "MENU = chosen or '/Users/pat/tea'"),
        ("boil.py", "def guess():\n    return '/Users/pat/tea'"),
        ("notes.md", "It was written in /Users/pat/tea."),
        ("SKILL.md", "Pass a folder, such as `/Users/pat/tea`."),
        ("SKILL.md", "Never write `/Users/pat/.claude/skills/tea/a`."),
        ("SKILL.md", "```json\n{\"cwd\": \"/Users/pat/tea\"}\n```"),
    ] {
        let report = if path == "SKILL.md" {
            check(source("", text))
        } else {
            with(path, text)
        };
        assert_eq!(faults(&report), [""; 0], "{text}");
    }
    assert_references(&[
        ("```sh\nsh /Users/pat/boil.sh\n```", &["home_path:2"]),
        ("Open /Users/pat/notes.md.", &[]),
    ]);
}

#[test]
fn any_home_folder_counts_where_the_lint_is_named() {
    let files = [(
        "SKILL.md",
        source("", "The menu is in /Users/pat/tea/menu.txt."),
    )];
    let with = |loader: Loader| faults(&loader.check_files("tea", files.clone()));
    assert_eq!(with(Loader::new()), [""; 0]);
    assert_eq!(
        with(Loader::new().warn("home_path").unwrap()),
        ["home_path:5"]
    );
}

#[test]
fn the_links_of_a_saved_page_or_a_sample_are_passed_over() {
    assert_references(&[
        ("\n## Pot [it](#pot-size)\n\nCup [#](#cup)", &[]),
        ("```md\n```sh\na\n```\n[a](a.md)\n```\n\n```sh\nb\n```", &[]),
    ]);
    assert_eq!(faults(&with("CHANGELOG.md", "[a](a.md)")), [""; 0]);
    assert_eq!(faults(&with("example.md", "[a](a.md)")), [""; 0]);
}

#[test]
fn conflict_markers_unless_they_are_taught() {
    let conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n";
    assert_references(&[
        (&format!("x\n{conflict}"), &["conflict_marker:2"]),
        (&format!("```sh\n{conflict}```"), &["conflict_marker:2"]),
        (&format!("On a conflict:\n\n```\n{conflict}```"), &[]),
        ("a\n>>>>>>> other", &["conflict_marker:2"]),
        ("```\n<<<<<<< SEARCH\n=======\n>>>>>>> REPLACE\n```", &[]),
    ]);
    for padding in 0..7 {
        let script = format!("{}\n{conflict}", "#".repeat(padding));
        assert_eq!(faults(&with("boil.py", script)), ["conflict_marker:2"]);
    }
}

#[test]
fn a_credential_is_reported_and_never_shown() {
    let body = token("MIIE", 60);
    let key = ["-----BEGIN RSA PRIVATE", " KEY-----\\n", &body].concat();
    let aws = token("AKIA", 16).to_uppercase();
    let tokens = [
        token("ghp_", 36),
        token("sk-ant-api03-", 90),
        token("xoxb-", 40),
        aws,
    ];
    let secrets = tokens
        .iter()
        .map(|token| (token, &token[8..]))
        .chain([(&key, &body[8..])]);
    for (written, secret) in secrets {
        let line = format!("[a](../x.md?k={written}) /Users/pat/tea");
        for report in [
            with("notes.md", &line),
            check(source(&format!("x: a: {written}"), &line)),
        ] {
            assert!(
                faults(&report)
                    .iter()
                    .any(|fault| fault.starts_with("embedded_secret"))
            );
            assert!(
                !format!("{:?}", report.diagnostics()).contains(&secret[..10]),
                "{written}"
            );
        }
    }
    let stand_ins = format!(
        "ghp_{} AKIAIOSFODNN7EXAMPLE sk-ant-your-api-key-goes-right-here-in-this-place\n{}\nMIIE...",
        "x".repeat(36),
        &key[..31],
    );
    assert_eq!(faults(&with("notes.md", stand_ins)), [""; 0]);
    for run in ["1234567", "abcdefg"] {
        let counted = token("ghp_", 29) + run;
        assert_eq!(faults(&with("notes.md", counted)), [""; 0]);
    }
}

#[test]
fn a_home_folder_is_one_persons() {
    for path in [
        "/Users/pat/tea",
        "/home/pat/tea",
        "C:\\Users\\pat\\tea",
        "C:\\\\Users\\\\pat\\\\tea",
        "file:///Users/pat/tea",
    ] {
        assert_eq!(
            faults(&with("boil.py", format!("MENU = \"{path}\""))),
            ["home_path:1"],
            "{path}"
        );
    }
    let anyones = "/Users/you/a /home/user/a /home/$USER/a /Users/<name>/a https://example.com/home/tea/a ~/a";
    let nobodys = "/home/data1/a /home/miniconda3/a /home/Ascend/a C:/Users/Pictures/a";
    for text in [anyones, nobodys] {
        assert_eq!(faults(&with("notes.md", text)), [""; 0]);
    }
}

#[test]
fn damage_and_what_only_looks_like_it() {
    let utf16: Vec<u8> = "Tea".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (path, content, expected) in [
        ("notes.md", &utf16[..], &["not_utf8:1"][..]),
        ("menu.csv", b"th\xe9", &[]),
        ("cup.dat", b"\0\xe2\x80\xae", &[]),
        ("notes.md", b"references/black.md", &["flattened_symlink:1"]),
        ("notes.txt", b"references/black.md\n", &[]),
        ("VERSION", b"1.2.3", &[]),
        ("lib.rs", b"#![no_std]\r\n", &[]),
        ("com1.tar.gz", b"", &["windows_name:1"]),
        ("notes./a", b"", &["windows_name:1"]),
        ("auxiliary.md", b"", &[]),
        ("evals/files/broken.md", b"```\n[a](gone.md)", &[]),
    ] {
        assert_eq!(faults(&with(path, content)), expected, "{path}");
    }
}

#[test]
fn content_over_one_mebibyte_is_not_scanned() {
    let padded = |size: usize| format!("\u{202e}{}", " ".repeat(size - 3));
    assert_eq!(
        faults(&with("a.txt", padded(1 << 20))),
        ["hidden_character:1"]
    );
    assert_eq!(faults(&with("a.txt", padded((1 << 20) + 1))), [""; 0]);
}

#[test]
fn a_comment_allows_one_finding() {
    let comment = "<!-- include-skill: allow(broken_link, missing-file) -->";
    assert_references(&[
        (
            &format!("[a](a.md) {comment}\n[b](b.md)"),
            &["broken_link:2"],
        ),
        (
            &format!("{comment}\n\n[a](a.md) [b](#b)\n[c](c.md)"),
            &["dead_anchor:3", "broken_link:4"],
        ),
        (
            &format!("{comment}\n```sh\nls\ncat references/a.md\n```\n[b](b.md)"),
            &["broken_link:6"],
        ),
        (&format!("`{comment}` [a](a.md)"), &["broken_link:1"]),
        (
            "<!-- include-skill: allow(hidden_character) --> \u{202e}",
            &["hidden_character:1"],
        ),
    ]);
    let script = "# include-skill: allow(home_path)\ncd /Users/pat/a\ncd /Users/pat/b";
    assert_eq!(faults(&with("boil.sh", script)), ["home_path:3"]);
    let front = "context: spoon # include-skill: allow(invalid_field)";
    let body = "[a](a.md) <!-- include-skill: allow(dead_link) -->";
    assert_eq!(faults(&check(source(front, body))), ["invalid_field:4"]);
}

#[test]
fn settings_that_do_nothing() {
    let hook = |event: &str, entry: &str| {
        format!("hooks: {{{event}: [{{{entry}, hooks: [{{command: 'true'}}]}}]}}")
    };
    let matcher = |text: &str| hook("PreToolUse", &format!("matcher: '{text}'"));
    for (front, rule) in [
        ("allowed_tools: Read".to_owned(), Some("field_spelling")),
        ("auto-load: false".to_owned(), None),
        (
            "allowed-tools: [Read Bash(a b)]".to_owned(),
            Some("joined_tools"),
        ),
        (
            "allowed-tools: ['Read, Bash(a b)', Azure MCP/docs]".to_owned(),
            None,
        ),
        (
            hook("PreToolUse", "matchers: Bash"),
            Some("unknown_hook_key"),
        ),
        (hook("SessionStart", "matcher: Bash"), Some("idle_matcher")),
        (hook("SessionStart", "matcher: startup|resume"), None),
        (matcher("Bahs"), Some("idle_matcher")),
        (matcher("Edit Write"), Some("idle_matcher")),
        (matcher("mcp__kettle"), Some("idle_matcher")),
        (matcher("Read|Bash(rm:*)"), Some("idle_matcher")),
        (matcher(".*\\.py$"), Some("idle_matcher")),
        (matcher("^(?:Edit|Write)$"), None),
        (matcher("Bash(Output)?"), None),
        (matcher("mcp__kettle__.*"), None),
        (matcher("Edit, bash, weigh_leaves"), None),
    ] {
        let expected = Vec::from_iter(rule.map(|rule| format!("{rule}:4")));
        assert_eq!(faults(&check(source(&front, "Boil."))), expected, "{front}");
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let plain = source("", "Boil.");
    for (text, cause) in [
        (plain.replace("name: ", "name:\u{a0}"), "non-breaking space"),
        (
            plain.replace("description: ", "description:\u{a0}"),
            "non-breaking space",
        ),
        (
            plain.replace("description: ", "description:\u{a0}Use when: "),
            "non-breaking space",
        ),
        (plain.replace(": ", ":\u{a0}"), "non-breaking space"),
        (
            plain.replace("name: ", "name\u{a0}: "),
            "non-breaking space",
        ),
        (format!("```markdown\n{plain}```\n"), "code fence"),
        ("```yaml\nname: tea\n```\nBoil.".to_owned(), "code fence"),
        ("../shared/SKILL.md".to_owned(), "symbolic link"),
    ] {
        let error = check(&text).load().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn litter_is_left_out_unless_the_skill_names_it() {
    let litter = [
        "._a.md",
        "#a.md#",
        ".#a.md",
        "a.md.orig",
        "assets/menu.orig",
    ];
    let tea = Tea::new("", "Compare with [the old one](assets/menu.orig).");
    let report = litter.iter().fold(tea, |tea, path| tea.file(path, ""));
    assert_eq!(faults(&report.check()), [""; 0]);
    assert_eq!(paths(&report.check().load().unwrap()), ["assets/menu.orig"]);
}

#[test]
fn an_error_shows_a_hundred_problems_and_counts_the_rest() {
    let body = "[a](a.md)\n".repeat(5000) + "\u{202e}";
    let error = check(source("", &body)).load().unwrap_err();
    let text = error.to_string();
    assert_eq!(
        (error.diagnostics().len(), text.matches("error[").count()),
        (5001, 100)
    );
    assert!(text.contains("error[hidden_text]") && text.contains("left out 4901 more errors"));
}

/// Reading any of these a second time for each of its pieces would take hours.
#[test]
fn a_reference_of_one_repeated_piece() {
    for piece in [
        "references/a.md ",
        "[a](#b)\n# c\n",
        "```a\n",
        "/home/",
        "a.",
        "<!-- ",
    ] {
        let report = with("notes.md", piece.repeat(60_000 / piece.len()));
        assert!(!report.has_errors(), "{piece}");
    }
}

/// Pieces that mean something to a scan, beside characters of two, three and four bytes.
fn fragments() -> impl Strategy<Value = String> {
    let pieces = "é|茶|🍵|İ|\u{feff}|\u{a0}|\n|\n|\n\n|\r\n| | |`|```|~~~|*|_|\"|\\|/|.|..|./|../|#|# |- |> |:|=|\
        [|]|](|]: |(|)|<|>|<h1|<!--|-->|{|}|$|%|@|a|See |Run |e.g. |references/|scripts/|black|Black|.md|.py|\
        {baseDir}|${SKILL_DIR}|skills/tea/|/Users/|/home/|C:|pat/|<<<<<<< |#!/|\
        -----BEGIN |PRIVATE KEY-----|ghp_|Qk7Zr2LmW4xTbQk7Zr2L|include-skill: allow(";
    let pieces: Vec<&str> = pieces.split('|').collect();
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn no_content_panics_and_every_place_is_in_its_file(text in fragments()) {
        let manifest = source("", &text);
        let files = [("SKILL.md", &manifest), ("references/black.md", &text), ("scripts/a.py", &text)];
        let report = Loader::new().warn("unused").unwrap().check_files("", files.map(|(path, text)| (path, text.as_str())));
        for found in report.diagnostics() {
            let (_, text) = files.iter().find(|(path, _)| found.file() == std::path::Path::new(path)).unwrap();
            let line = text.split('\n').nth(found.line() - 1).map(|line| line.chars().count());
            prop_assert!(line.is_some_and(|length| found.column() <= length + 1), "{:?}", found);
            prop_assert!(found.to_string().contains(found.rule()));
        }
    }

    #[test]
    fn the_builder_refuses_no_link_that_the_compiler_takes(before in fragments(), after in fragments()) {
        let body = format!("{before}](gone.md){after}");
        let built = Skill::builder("tea", "Brews tea.").instructions(&body).build();
        prop_assert!(built.is_ok() || check(source("", body.trim())).has_errors());
    }
}
