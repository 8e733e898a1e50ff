//! What each lint looks like, and how levels are set.

use include_skill::{ErrorKind, Level, Loader};

use crate::scratch::{Tea, source};

#[cfg(target_os = "linux")]
fn breaking(lint: &str) -> Tea {
    let front = |front| Tea::new(front, "Boil water.");
    let body = |body: &str| Tea::new("", body);
    let edited =
        |from, to: &str| Tea::plain().file("SKILL.md", source("", "Boil water.").replace(from, to));
    let settings = |keys: &str| format!("[package.metadata.include-skill]\n{keys}\n");
    let coffee = |front| source(front, "Grind.").replace(": tea", ": coffee");
    match lint {
        "skill_not_found" => Tea::plain().file("../coffee/skill.md", ""),
        "unreadable_file" => Tea::plain().link("notes.md", "gone.md"),
        "invalid_encoding" => Tea::plain().file(
            "SKILL.md",
            b"---\nname: tea\ndescription: Th\xe9 vert.\n---\n",
        ),
        "missing_frontmatter" => edited("---\nname", "<!-- generated -->\n---\nname"),
        "invalid_yaml" => front("metadata:\n\tleaf: green"),
        "duplicate_field" => front("user-invocable: true\nuser_invocable: false"),
        "missing_field" => edited("description: Brews tea.\n", ""),
        "invalid_hook" => {
            front("hooks:\n  PreToolUse:\n    - matcher: Bash(\n      hooks: [{command: 'true'}]")
        }
        "duplicate_skill" => Tea::plain().file("../old/tea/SKILL.md", source("", "Stew.")),
        "limit_exceeded" => Tea::plain().sparse("film.mp4", 4 << 30),
        "unquoted_value" => edited("tea.", "two kinds: green and black."),
        "truncated_value" => edited("tea.", "tea and tells #kitchen so."),
        "invalid_name" => Tea::plain().file(
            "../Green_Tea/SKILL.md",
            source("", "Steep.").replace(": tea", ": Green_Tea"),
        ),
        "name_mismatch" => edited(": tea", ": acme-tea"),
        "field_too_long" => edited("Brews tea.", &"Brews tea. ".repeat(100)),
        "invalid_field" => front("context: spoon"),
        "misspelled_field" => front("alowed-tools: Read"),
        "dead_link" => {
            body("See [the times](references/steping.md).").file("references/steeping.md", "")
        }
        "missing_resource" => body("Run `${SKILL_DIR}/scripts/boil.sh`."),
        "unknown_argument" => Tea::new(
            "arguments: [leaf, minutes]",
            "Steep {{leaf}} for {{minuts}}.",
        ),
        "hidden_text" => body("Boil \u{202e}water."),
        "case_collision" => Tea::plain().file("Notes.md", "").file("notes.md", ""),
        "outside_symlink" => Tea::plain()
            .file("../private.txt", "")
            .link("notes.txt", "../private.txt"),
        "outside_link" => body("See [water](../shared/water.md)."),
        "doubtful_link" => body("Edit [the menu](menu.json)."),
        "secret_file" => Tea::plain().file(".env", "KEY=dummy"),
        "nested_manifest" => Tea::plain().file("assets/starter/Cargo.toml", ""),
        "unsupported_hook" => front("hooks:\n  PreTooluse:\n    - hooks: [{command: 'true'}]"),
        "ineffective_field" => front("auto_load: true"),
        "empty_body" => body(""),
        "large_skill" => Tea::plain().sparse("film.mp4", 20 << 20),
        "non_spec_field" => Tea::new("version: 2", "Boil water."),
        "missing_mention" => body("Run `python3 scripts/boil.py`."),
        "long_body" => body(&"Stir.\n".repeat(501)),
        "invalid_setting" => Tea::plain().file("../Cargo.toml", settings("deny = [\"strcit\"]")),
        "unknown_setting" => Tea::plain().file("../Cargo.toml", settings("exlude = [\"evals\"]")),
        "unused_glob" => Tea::plain().file("assets/cup.psd", "").file(
            "../Cargo.toml",
            settings("skills = \".\"\nexclude = [\"*.psd\"]"),
        ),
        "invalid_evals" => Tea::plain().file("evals/evals.json", r#"[{"prompt": "Brew."},]"#),
        "missing_eval_file" => Tea::plain().file(
            "evals/evals.json",
            r#"[{"prompt": "Brew.", "files": ["leaves.csv"], "assertions": ["Is hot"]}]"#,
        ),
        "misnamed_manifest" => Tea::plain().file("../coffee/SKILLS.md", source("", "Grind.")),
        "missing_file" => body("Read **references/gren.md**.").file("references/green.md", ""),
        "broken_link" => Tea::plain().file("references/green.md", "Also [white](white.md).\n"),
        "escaping_link" => Tea::plain().file("notes.md", "See [water](../water.md).\n"),
        "dead_anchor" => body("See [times](#steeping-times).\n\n## Steeping time"),
        "unclosed_fence" => body("```sh\nkettle on\n\n## Serve"),
        "not_utf8" => Tea::plain().file("notes.md", b"Th\xe9 vert\n"),
        "conflict_marker" => body("<<<<<<< HEAD\nGreen.\n=======\nBlack.\n>>>>>>> stronger"),
        "lfs_pointer" => Tea::plain().file(
            "assets/cup.png",
            "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 4096\n",
        ),
        "flattened_symlink" => Tea::plain().file("scripts", "../common/scripts"),
        "not_executable" => body("Run `./boil.sh`.").file("boil.sh", "#!/bin/sh\n"),
        "crlf_shebang" => Tea::plain().file("boil.sh", "#!/bin/sh\r\n"),
        "windows_name" => Tea::plain().file("aux.md", ""),
        "hidden_character" => Tea::plain().file("boil.py", "# Boil \u{202e}water.\n"),
        "embedded_secret" => Tea::plain().file(
            "boil.py",
            format!("TOKEN = \"ghp_{}\"\n", "q7Zr2LmW9".repeat(4)),
        ),
        "home_path" => body("Run `sh /Users/pat/tea/boil.sh`."),
        "stale_baseline" => Tea::plain()
            .file("../Cargo.toml", settings("baseline = \"known.json\""))
            .file(
                "../known.json",
                r#"{"version": 1, "findings": [
{"file":"tea/SKILL.md","rule":"empty_body","message":"it is empty","text":""}
]}"#,
            ),
        "unnamed_file" => Tea::plain().file("references/green.md", ""),
        "field_spelling" => front("disable_model_invocation: true"),
        "joined_tools" => front("disallowed-tools: [Read Bash]"),
        "unknown_hook_key" => front("hooks:\n  Stop:\n    - hooks: [{command: 'true', timout: 5}]"),
        "idle_matcher" => front(
            "hooks:\n  PreToolUse:\n    - matcher: Bash(git *)\n      hooks: [{command: 'true'}]",
        ),
        "refused_field" => front("version: 2"),
        "refused_text" => edited("Brews tea.", "Brews <kind> tea."),
        "refused_files" => body("See `old/SKILL.md`.").file("old/SKILL.md", "Stew."),
        "byte_order_mark" => edited("---\nname", "\u{feff}---\nname"),
        "rewritten_text" => body("A cup costs $1.80."),
        "unfilled_placeholder" => Tea::new("arguments: [leaf]", "Steep {{leaf}}."),
        "ignored_restriction" => front("disable-model-invocation: true"),
        "large_upload" => ["a.mp4", "b.mp4", "c.mp4"]
            .iter()
            .fold(Tea::plain(), |tea, name| tea.sparse(name, 20 << 20)),
        "script_argument" => body("Run `python3 boil.py --liters 2`.").file(
            "boil.py",
            "import argparse\nparser.add_argument('--litres')\n",
        ),
        "missing_skill" => body("Use the `coffe` skill.").file("../coffee/SKILL.md", coffee("")),
        "unknown_skill" => body("Use the `scones` skill.").file("../coffee/SKILL.md", coffee("")),
        "user_only_skill" => body("Use the `coffee` skill.").file(
            "../coffee/SKILL.md",
            coffee("disable-model-invocation: true"),
        ),
        "broken_continuation" => body("```sh\nkettle --to 80 \\ # green\n  --hold 5\n```"),
        "over_budget" => Tea::plain().file("../Cargo.toml", settings("budget = 5")),
        "unlisted_tool" => Tea::new("allowed-tools: Read", "Use the Write tool."),
        "unlisted_command" => Tea::new("allowed-tools: Bash(kettle on)", "Run `kettle off`."),
        "misspelled_tool" => front("disallowed-tools: WebFetchh"),
        "tools_field" => front("tools: Read, Grep"),
        "module_type" => body("Run `node boil.js`.").file("boil.js", "const os = require('os');\n"),
        "invalid_data" => Tea::plain().file("times.json", "{\"green\": 2,}\n"),
        "garbled_text" => body("Brew thÃ© vert."),
        "stray_tag" => body("Pour.\n</content>"),
        "second_frontmatter" => body("---\nallowed-tools: Read\n---\nBoil."),
        "builtin_name" => Tea::plain().file(
            "../status/SKILL.md",
            source("", "Tell.").replace(": tea", ": status"),
        ),
        "fork_asks" => Tea::new("context: fork", "Use AskUserQuestion."),
        "install_path" => body("Run `sh ~/.claude/skills/tea/boil.sh`.").file("boil.sh", ""),
        "codex_settings" => Tea::plain().file("agents/openai.yaml", "display_name: Tea\n"),
        "nested_archive" => Tea::plain().file("dist/tea.zip", ""),
        "maintainer_notes" => Tea::plain().file("CLAUDE.md", "Run the tests.\n"),
        other => panic!("the lint `{other}` has no example"),
    }
}

/// The examples need symbolic links, and a file system that tells letter case.
#[test]
#[cfg(target_os = "linux")]
fn every_lint_is_rendered() {
    use include_skill::Target;

    let lints = include_skill_format::lint::Lint::ALL.iter();
    // Those that need a program or a package are tested where there is one.
    let lints = lints.filter(|lint| !lint.reason().starts_with("From `verify::commands`"));
    let lints = lints.filter(|lint| !lint.reason().starts_with("From the command `check`"));
    for lint in lints.filter(|it| !it.reason().starts_with("From `check --")) {
        let tea = breaking(lint.name());
        let reports = Loader::new()
            .warn(lint.name())
            .ok()
            .filter(|_| lint.group().default_text().starts_with("allowed"));
        let loader = reports.unwrap_or_default();
        let loader = match (lint.group().name(), lint.name()) {
            (_, "large_upload") => loader.allow("large_skill").unwrap().target(Target::OpenAi),
            (_, "ignored_restriction" | "codex_settings") => loader.target(Target::Codex),
            ("agents", _) => loader.target(Target::Plugin),
            ("portability", _) => loader.target(Target::ClaudeCode),
            ("refused", _) => loader.target(Target::Claude),
            _ => loader,
        };
        let reports = loader.package_settings().check_all(tea.root());
        let found: Vec<_> = reports.iter().flat_map(|it| it.diagnostics()).collect();
        assert_eq!(
            found.iter().map(|it| it.rule()).collect::<Vec<_>>(),
            [lint.name()]
        );
        let rendered = found[0]
            .to_string()
            .replace(tea.root().to_str().unwrap(), "skills");
        insta::assert_snapshot!(lint.name(), rendered, "");
    }
}

#[test]
fn a_lint_beats_its_group_and_a_later_setting_an_earlier_one() -> Result<(), include_skill::Error> {
    let level = |loader: Loader| {
        let report = loader.check_files("coffee", [("SKILL.md", source("", "Boil."))]);
        report.diagnostics().first().map(|it| it.level())
    };
    assert_eq!(level(Loader::new()), Some(Level::Error));
    assert_eq!(level(Loader::lenient()), Some(Level::Warning));
    assert_eq!(
        level(Loader::new().allow("name-mismatch")?.deny("correctness")?),
        None
    );
    assert_eq!(
        level(Loader::new().allow("correctness")?.warn("correctness")?),
        Some(Level::Warning)
    );
    assert_eq!(
        level(Loader::lenient().deny("warnings")?),
        Some(Level::Error)
    );
    assert_eq!(level(Loader::new().allow("warnings")?), Some(Level::Error));
    Ok(())
}

#[test]
fn wrong_options_are_refused() {
    let refusal = |result: Result<Loader, include_skill::Error>| {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidOption);
        error.to_string()
    };
    assert!(refusal(Loader::new().allow("dead_lnik")).contains("did you mean `dead_link`?"));
    assert!(refusal(Loader::new().allow("invalid_hook")).contains("always an error"));
    assert!(refusal(Loader::new().exclude("a[")).contains("invalid glob"));
    assert!(refusal(Loader::new().include("../x")).contains("inside the skill"));
}

#[test]
fn columns_count_characters_and_no_control_character_is_shown_raw() {
    let line = format!("{} \u{1b}[2J [a](gone\u{202e}.md)", "茶".repeat(300));
    let report = Tea::new("", &line).check();
    let link = report
        .diagnostics()
        .iter()
        .find(|it| it.rule() == "dead_link")
        .unwrap();
    assert_eq!((link.line(), link.column()), (5, 311));
    let rendered = link.to_string();
    assert!(rendered.contains("SKILL.md:5:311"), "{rendered}");
    assert!(!rendered.contains(['\u{1b}', '\u{202e}']), "{rendered}");
}
