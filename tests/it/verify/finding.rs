//! What counts as a use of the program.

use clap::{Command, arg};
use include_skill::verify;

use super::{carets, check, skill, tea};

/// Each holds `tea brew --strong`, which is to be found.
const USES: &[&str] = &[
    "Run `tea brew --strong`.",
    "Run `$ tea brew --strong`.",
    "Run ``tea brew `date` --strong``.",
    "> Run `tea brew\n> --strong` now.",
    "| a |\n|---|\n| `ls \\| tea brew --strong` |",
    "!`tea brew --strong`",
    "```!\ntea brew --strong\n```",
    "```\ntea brew --strong\n```",
    "~~~Bash title=\"x\"\ntea brew --strong\n~~~",
    "Text.\n\n    tea brew --strong",
    "Text.\n\n    ls\n\n    tea brew \\\n      --strong",
    "<example>\n```sh\ntea brew --strong\n```\n</example>",
    "`<!--` and <!-- `tea` --> `tea brew --strong` `-->`",
    "    tea brew --strong",
    "1. Then:\n   > ```sh\n   > tea brew \\\n   >   --strong\n   > ```",
    "```sh\ntea brew \\  # first\n  --strong\n```",
    "```powershell\ntea brew `\n  --strong\n```",
    "```console\n$ tea brew --strong\ntea is ready\n```",
    "```console\n$ tea brew \\\n>   --strong\n```",
    "```console\n$ for x in a b; do\n  tea brew --strong\ndone\ntea time\n```",
    "```text\nme@host:~$ tea brew --strong\n```",
    "```sh\ncat a | tea brew --strong | wc\n```",
    "```sh\ncat a|tea brew --strong|wc -l\n```",
    "```sh\ncd a && tea brew --strong || exit\n```",
    "```sh\nx=$(tea brew --strong)\n```",
    "```sh\necho \"a $(tea brew --strong) b\"\n```",
    "```sh\necho `tea brew --strong`\n```",
    "```sh\necho ${x:-$(tea brew --strong)}\n```",
    "```sh\ndiff <(tea brew --strong) a\n```",
    "```sh\n(cd a; tea brew --strong)\n```",
    "```sh\nfor x in a b; do tea brew --strong; done\n```",
    "```sh\nwhile ! tea brew --strong; do sleep 1; done\n```",
    "```sh\nif [ -f a ]; then tea brew --strong; fi\n```",
    "```sh\ncase $1 in\n  a|b) tea brew --strong ;;\nesac\n```",
    "```sh\nx=(\"$(a \"b\")\" \"$(tea brew --strong)\")\n```",
    "```sh\n((x << 2)); y=$((1 + $(a)))\ntea brew --strong\n```",
    "```sh\necho \"$(case $1 in a) tea brew --strong ;; esac)\"\n```",
    "```fish\nset x (tea brew --strong)\n```",
    "```sh\nf() { tea brew --strong; }\n```",
    "```sh\nA=1 B='x y' tea brew --strong\n```",
    "```sh\nsudo -u me env A=1 timeout 5s tea brew --strong\n```",
    "```sh\nls | xargs -I {} tea brew --strong {}\n```",
    "```sh\ncargo run -- brew --strong\n```",
    "```sh\ncargo +nightly run -q --release --bin tea -- brew --strong\n```",
    "```sh\n./target/debug/tea brew --strong\n```",
    "```sh\ntea.exe brew 2>&1 >out <in --strong\n```",
    "```sh\ncat <<EOF\nit's $(tea brew --strong)\nEOF\n```",
    "```sh\ncat <<'EOF'\nit's\nEOF\ntea brew --strong\n```",
    "```sh\necho don't\ntea brew --strong\necho won't\n```",
];

#[test]
fn each_way_to_write_a_command_is_found_with_either_line_end() {
    for body in USES {
        for body in [(*body).to_owned(), body.replace('\n', "\r\n")] {
            let coverage = check(&body).unwrap_or_else(|error| panic!("{body}\n{error}"));
            assert_eq!(coverage.uses(), 1, "{body}");
            let found = carets(
                &skill("", &body.replace("--strong", "--strnog"), &[]),
                tea(),
            );
            assert!(
                matches!(&found[..], [rest] if rest.starts_with("--strnog")),
                "{body}\n{found:?}"
            );
        }
    }
}

#[test]
fn prose_comments_quoted_text_and_output_are_not_commands() {
    for body in [
        "Use tea pour --fast.",
        "<!-- `tea pour` -->",
        "[tea pour](https://example.com)",
        "`/tea pour`, `teapot pour`, `green-tea pour`, `tea = \"1\"`, `tea 1.2.0`, `tea >= 1.2`",
        "```sh\n# tea pour\nls # tea pour\n```",
        "```sh\necho \"tea pour\" 'a; tea pour' tea pour\n```",
        "```sh\ngit commit -m \"one\ntea pour\"\n```",
        "```sh\ncat <<-EOF\n\ttea pour\n\tEOF\n```",
        "```sh\ncargo install tea --locked; which tea pour; command -v tea pour\n```",
        "```sh\nfor tea in pour; do :; done; sudo -u tea pour\n```",
        "```sh\ncargo run --bin other -- pour; cargo run -p xtask -- pour; cargo test -- pour\n```",
        "```sh\n$ ls\ntea pour\n```",
        "```console\n$ ls\ntea pour --fast\n```",
        "```sh\nx=(tea pour)\n```",
        "```\nStep 1: boil (tea bags)\n```",
        "```text\ntea pour\n```",
        "```python\ntea pour\n```",
        "```\ntea 1.0.0\ntea: error\ntea is up to date\ntea shelf timed out (3 s)\n```",
        "```\ntea pours\n\nUsage: tea [OPTIONS]\n```",
        "It prints:\n\n```\ntea poured\n```",
    ] {
        let coverage = check(&format!("`tea brew`\n\n{body}"));
        assert_eq!(
            coverage
                .map(|found| found.uses())
                .map_err(|error| error.to_string()),
            Ok(1),
            "{body}"
        );
    }
}

#[test]
fn every_markdown_file_and_shell_script_is_read() {
    let files = [
        ("a/notes.MD", "\u{feff}`tea one`"),
        ("b.sh", "\u{feff}tea two\r\n"),
        (
            "c",
            "#!/usr/bin/env -S bash -e\ntea brew --cup \"$1\" <in >out\ntea THREE",
        ),
        ("d.py", "#!/usr/bin/env python3\ntea four"),
        ("e.txt", "`tea five`"),
    ];
    assert_eq!(
        carets(&skill("", "Hi.", &files), tea()),
        ["one`", "two", "THREE"]
    );
}

#[test]
fn tool_rules_hooks_and_the_description_are_read() {
    let fields = r#"when_to_use: After `tea zero`.
allowed-tools: Read Bash(tea:*) Bash(tea shelf *) Bash(tea br*) Bash(tea shelf add:*) Bash(tea one:*)
disallowed_tools: ["Bash(tea brew --two *)"]
hooks:
  PreToolUse:
    - matcher: Bash
      hooks:
        - type: command
          if: Bash(tea three *)
          command: "tea brew \"a b\" --four"
        - command: |
            cd "$X"
            tea five
        - command: tea
          args: [brew, "${SKILL_DIR}/a b", --six]
        - command: tea five
"#;
    assert_eq!(
        carets(&skill(fields, "Hi.", &[]), tea()),
        [
            "zero`.",
            "one:*)",
            "--two *)\"]",
            "three *)",
            "--four\"",
            "five",
            "--six]",
            "five"
        ]
    );
}

#[test]
fn a_program_goes_by_each_of_its_names() {
    let sub = |name| Command::new(name).arg(arg!(--hot));
    let body = "`cargo build --all`, `cargo tea --hot`, `cargo tea --cold`, `git tea --cold`, `chai --cold`";
    for (program, expected) in [
        (
            Command::new("cargo").subcommand(sub("tea")),
            "--cold`, `git",
        ),
        (
            Command::new("cargo-tea")
                .bin_name("cargo")
                .subcommand(sub("tea")),
            "--cold`, `git",
        ),
        (sub("cargo-tea"), "--cold`, `git"),
        (sub("git-tea"), "--cold`, `chai"),
        (sub("Tea Maker").bin_name("chai"), "--cold`"),
        (
            Command::new("box").multicall(true).subcommand(sub("chai")),
            "--cold`",
        ),
    ] {
        let found = carets(&skill("", body, &[]), program);
        assert!(
            matches!(&found[..], [rest] if rest.starts_with(expected)),
            "{found:?}"
        );
    }
}

#[test]
fn finding_no_command_is_an_error() {
    let skill = skill(
        "allowed-tools: Bash(tea:*)\n",
        "Use `tea`, with `brew` and `--strong`.",
        &[],
    );
    let error = verify::commands(skill, tea()).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("no skill has a command that runs `tea`")
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let error = check(&format!("`tea brew {}`", "$(".repeat(100_000))).unwrap_err();
    assert!(error.to_string().contains("more than 32 levels deep"));
    let large = skill("", "`tea brew`", &[("a.sh", &"\n".repeat((4 << 20) + 1))]);
    let error = verify::commands(large, tea()).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("`tea/a.sh` is larger than 4 MiB")
    );
}
