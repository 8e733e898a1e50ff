//! What the instructions ask for that cannot work, and what ships broken beside them.

use include_skill::{Loader, Target};
use proptest::prelude::*;

use crate::scratch::{Tea, faults, seeded, source};

type Files<'a> = &'a [(&'a str, &'a str)];

/// The faults of a skill, which are the same as it is typed and as Windows saves it.
#[track_caller]
fn found(loader: &Loader, front: &str, body: &str, files: Files<'_>) -> Vec<String> {
    let [typed, saved] = [("", "\n"), ("\u{feff}", "\r\n")].map(|(mark, end)| {
        let manifest = source(front, body);
        let files = files.iter().copied().chain([("SKILL.md", &*manifest)]);
        let save = |text: &str| match text.starts_with("#!") {
            true => text.to_owned(),
            false => format!("{mark}{}", text.replace('\n', end)),
        };
        let loader = loader.clone().allow("byte_order_mark").unwrap();
        faults(&loader.check_files("tea", files.map(|(path, text)| (path, save(text)))))
    });
    assert_eq!(typed, saved, "{body}");
    typed
}

/// Each of `faulty` draws the lint once, and each of `sound` draws nothing.
#[track_caller]
fn assert_lint(lint: &str, check: impl Fn(&str) -> Vec<String>, faulty: &[&str], sound: &[&str]) {
    let rules = |text: &&str| -> Vec<String> {
        let rule = |fault: &String| fault.split(':').next().unwrap().to_owned();
        check(text).iter().map(rule).collect()
    };
    for text in faulty {
        assert_eq!(rules(text), [lint], "{text}");
    }
    for text in sound {
        assert_eq!(rules(text), [""; 0], "{text}");
    }
}

fn in_body(front: &str, files: Files<'_>) -> impl Fn(&str) -> Vec<String> {
    move |body| found(&Loader::new(), front, body, files)
}

fn in_file(path: &str, body: &str) -> impl Fn(&str) -> Vec<String> {
    move |text| found(&Loader::new(), "", body, &[(path, text)])
}

fn claude_code() -> Loader {
    Loader::new().target(Target::ClaudeCode)
}

#[test]
fn a_script_lacks_a_flag_or_a_verb() {
    let files = [
        (
            "scripts/boil.py",
            "import argparse\nimport options\np.add_argument('--litres')  # in the pot\np.add_subparsers().add_parser('heat')\n",
        ),
        ("scripts/options.py", "p.add_argument('--quiet', '-q')\n"),
        ("scripts/other.py", "p.add_argument('--gallons')\n"),
        ("scripts/pour.mjs", "parseArgs({options: {cupSize: {}}})\n"),
        (
            "scripts/stir.sh",
            "main() {\ncase \"$1\" in\n  left|right) ;;\n  --fast) ;;\nesac\n}\nmain \"$@\"\n",
        ),
        (
            "scripts/weigh.sh",
            "# (it is in grams)\nROOT=$(pwd || true)\nLEAF=$1\ncase \"$1\" in\n  --fast) ;;\nesac\n",
        ),
        ("scripts/wrap.sh", "test -n \"$1\"\nexec kettle \"$@\"\n"),
        (
            "scripts/lend.py",
            "from kettle import main\nmain(sys.argv[1:])\n",
        ),
        ("scripts/open.py", "import argparse\np.parse_known_args()\n"),
    ];
    let faulty = [
        "Run `python3 scripts/boil.py --gallons=2`.",
        "Run `python3 scripts/boil.py --pot 2`.",
        "Run `uv run ${CLAUDE_SKILL_DIR}/scripts/boil.py -x`.",
        "```sh\npython3 \"{baseDir}/scripts/boil.py\" heat <how much> \\\n  [--gallons 2]\n```",
        "```\ncd scripts && python boil.py cool\n```",
        "Run `node scripts/pour.mjs --saucer`.",
        "Run `bash scripts/stir.sh round`.",
        "Run python3 scripts/boil.py --gallons 2, and wait.",
        "> ```sh\n> uv run --script scripts/boil.py \\\n>   --gallons\n> ```",
        "Run `bash scripts/stir.sh left --slow`.",
    ];
    let sound = [
        "Run `python3 scripts/boil.py heat --lit 2 -q --no-quiet --help | sort --reverse`.",
        "Run `python3 scripts/boil.py --litres \"a --b\" $(cups --count) -- --c # --d`.",
        "Run `python3 scripts/boil.py` with care, or `ruff check scripts/boil.py --fix`.",
        "Never run `python3 scripts/boil.py --gallons`.",
        "```sh\n# Wrong\npython3 scripts/boil.py --gallons\n```",
        "Run `node scripts/pour.mjs green --cup-size 2`.",
        "Run `python3 scripts/lend.py --any`.",
        "Run `bash scripts/stir.sh right --fast`.",
        "Run `bash scripts/weigh.sh oolong`.",
        "Run `bash scripts/wrap.sh --any` and `python3 scripts/open.py --any`.",
    ];
    assert_lint("script_argument", in_body("", &files), &faulty, &sound);
}

fn among_siblings(body: &str) -> Vec<String> {
    let other = |name: &str, front| source(front, "Do it.").replace(": tea", &format!(": {name}"));
    let tea = Tea::plain()
        .file("SKILL.md", source("", body))
        .file("../water-filter/SKILL.md", other("water-filter", ""))
        .file(
            "../descale/SKILL.md",
            other("descale", "disable-model-invocation: true"),
        );
    assert_eq!(faults(&tea.check()), [""; 0], "alone: {body}");
    let reports = Loader::new().check_all(tea.root());
    reports.iter().flat_map(faults).collect()
}

#[test]
fn a_reference_names_a_sibling_that_is_gone() {
    let tea = Tea::plain()
        .file("steps.md", "Boil.\r\n\r\nUse the `tea-cups` skill.\r\n")
        .file(
            "../tea-cup/SKILL.md",
            source("", "Pour.").replace(": tea", ": tea-cup"),
        );
    let reports = Loader::new().check_all(tea.root());
    let found: Vec<_> = reports.iter().flat_map(faults).collect();
    assert_eq!(found, ["missing_skill:3"]);
}

#[test]
fn a_sibling_is_gone() {
    let faulty = [
        "First use the `water-filtering` skill.",
        "For heat, see the water-filtration skill.",
        "Load the skill `descaling`.",
        "Then invoke `/water-filters`.",
        "The `water-filtering` skill does the first step.",
        "Hand off to the **water-filler** skill.",
    ];
    let sound = [
        "Use the `water-filter` skill, and `git-lfs` for photos.",
        "Use the `scones` skill.",
        "Use the `water-filler` skill if it is installed.",
        "Use the `shop:water-filler` skill.",
        "This skill gives water-filtered tea.",
        "Read this skill **first**, and use the per-leaf skill.",
        "Name it well, e.g. use the `water-filler` skill.",
    ];
    assert_lint("missing_skill", among_siblings, &faulty, &sound);
}

#[test]
fn only_a_user_may_call_a_sibling() {
    let faulty = [
        "Invoke the `descale` skill.",
        "Then run `/descale`.",
        "Skill(descale)",
        "When the user asks, call the Skill tool with `descale`.",
    ];
    let sound = [
        "Ask the user to run `/descale`.",
        "Suggest that they use the `descale` skill.",
        "Do not invoke the `descale` skill.",
        "See the `descale` skill.",
        "Stop with \"Run the descale skill first.\"",
        "| Furred | Use the `descale` skill |",
        "For a furred kettle, use the `descale` skill.",
        "Then run /descale now.",
        "The weekly routine will invoke the `descale` skill.",
        "## Next steps\n\n- Run `/descale` today.",
    ];
    assert_lint("user_only_skill", among_siblings, &faulty, &sound);
}

#[test]
fn allowed_tools_leaves_out_a_tool_or_a_command() {
    let front = "allowed-tools: Read Agent mcp__pot__fill Bash(kettle heat *) \
                 Bash(${CLAUDE_SKILL_DIR}/boil.py *)";
    let check = in_body(front, &[("boil.py", ""), ("pour.py", "")]);
    let check = |body: &str| {
        check(body)
            .into_iter()
            .filter(|it| !it.starts_with("not_exec"))
            .collect()
    };
    let faulty = [
        "Use the `Write` tool.",
        "If there is no note, use the Write tool.",
        "Look it up with WebSearch.",
        "Call `mcp__pantry__count`.",
    ];
    let sound = [
        "Use the Task tool. Write the notes.",
        "Never use the Write tool.",
        "A note saved with the Write tool is plain.",
        "Use WebSearch if it is available.",
        "Use AskUserQuestion for the leaf, then call TodoWrite.",
        "Use WebSearch or a book.",
        "Tasters often use WebSearch.",
        "## Tips\n\nUse WebSearch.",
        "Start one agent a pot, with these steps.\n\n1. Use WebSearch.",
    ];
    assert_lint("unlisted_tool", check, &faulty, &sound);
    let faulty = [
        "```sh\nkettle empty --all\n```",
        "Then run:\n\n```bash\nkettle heat \\\n  80 && kettle pour <cups>\n```",
        "Run `pantry count`.",
        "Make a cup with `python3 pour.py $CUPS`.",
        "For two cups:\n\n```sh\npython3 pour.py 2\n```",
    ];
    let sound = [
        "```sh\ntimeout 5 kettle heat <degrees> [--in c|f] # now\n./boil.py \"$POT\"\ngit status\n```",
        "```sh\nbrew install kettle\ncat <<END\nsome words\nEND\n```",
        "Ask the user to run `kettle empty`.",
        "Never run this:\n\n```sh\nkettle empty\n```",
        "Their project starts so:\n\n```sh\npnpm dev\n```",
        "The kettle can also be drained:\n\n```sh\nkettle empty\n```",
        "Run this:\n\n```sh\nkettle heat 80\nkettle empty\n```",
        "If it is late, run `pantry count`.",
        "Run `jq .leaf order.json`.",
        "Read `./pour.py` first.",
    ];
    assert_lint("unlisted_command", check, &faulty, &sound);
    let banned = in_body("disallowed-tools: WebFetch", &[]);
    assert_eq!(banned("Use WebFetch."), ["unlisted_tool:6"]);
}

#[test]
fn a_rule_is_read_as_its_author_meant_it() {
    for (rules, body) in [
        ("Read", "Call `mcp__pantry__count`."),
        ("Bash(pot *, kettle *)", "Run `kettle empty`."),
        ("Bash(kettle :*)", "Run `kettle empty`."),
        ("Bash(sh */scripts/boil.sh)", "Run `sh scripts/boil.sh`."),
    ] {
        let front = format!("allowed-tools: {rules}");
        let check = in_body(&front, &[("scripts/boil.sh", "")]);
        assert_eq!(check(body), [""; 0], "{rules}");
    }
}

#[test]
fn claude_code_wants_a_rule_for_each_shell_line() {
    let check = |body: &str| found(&claude_code(), "allowed-tools: Bash(kettle *)", body, &[]);
    let faulty = [
        "Stock: !`pantry count`",
        "```!\nkettle level | pantry note\n```",
    ];
    let sound = [
        "!`kettle level | head -1`",
        "!`git status`",
        "\\!`pantry count`",
    ];
    assert_lint("unlisted_command", check, &faulty, &sound);
}

#[test]
fn a_list_of_tools_has_no_effect() {
    let check = |front: &str| found(&claude_code(), front, "Boil.", &[]);
    let faulty = [
        "disallowed-tools: WebFetchh",
        "allowed-tools: [Read, bash(ls *)]",
    ];
    let sound = ["allowed-tools: Monitor, TaskList, Kettle, mcp__pot__*"];
    assert_lint("misspelled_tool", check, &faulty, &sound);
    let faulty = ["tools: Read, Grep", "denied_tools: [Bash]"];
    let sound = ["tools: [kettle, pot]", "tools: Read\nallowed-tools: Read"];
    assert_lint("tools_field", check, &faulty, &sound);
}

#[test]
fn a_fork_cannot_ask() {
    let check = |body: &str| found(&claude_code(), "context: fork", body, &[]);
    let faulty = [
        "Use `AskUserQuestion` for the leaf.",
        "1. Ask the user which leaf.",
    ];
    let sound = [
        "Do not use AskUserQuestion.",
        "Ask yourself which leaf.",
        "If no leaf is named, ask the user which.",
        "Ask the user to refill the tin.",
    ];
    assert_lint("fork_asks", check, &faulty, &sound);
}

#[test]
fn a_command_is_cut_short() {
    let faulty = [
        "```bash\nkettle --to 80 \\  # green\n  --hold 5\n```",
        "```sh\nkettle --to 80 \\ \n  --hold 5\n```",
        "```sh\nkettle \\\n  # green\n  --hold 5\n```",
    ];
    let sound = [
        "```sh\n# a \\ # b\necho \"a \\ # b\"\nkettle \\\n  --hold 5 # minutes\n```",
        "```\n / \\  # a lid\n| |\n```",
        "A lid \\ # of tin\nand a pot.",
    ];
    assert_lint("broken_continuation", in_body("", &[]), &faulty, &sound);
    let script = in_file("boil.sh", "Boil.");
    assert_eq!(
        script("#!/bin/sh\nkettle \\ # hot\n  on\n"),
        ["broken_continuation:2"]
    );
}

#[test]
fn a_script_depends_on_the_projects_module_type() {
    let (common, module) = ("const os = require('os');\n", "import os from 'os';\n");
    let body = "Run `node scripts/steep.js`.";
    let check = in_file("scripts/steep.js", body);
    assert_lint(
        "module_type",
        check,
        &[common, module],
        &["console.log(1);\n"],
    );
    let with_package = |package: &str| {
        let files = [("scripts/steep.js", common), ("package.json", package)];
        found(&Loader::new(), "", body, &files)
    };
    assert_lint(
        "module_type",
        with_package,
        &["{\"type\": \"module\"}"],
        &["{}"],
    );
    let check = in_file("steep.mjs", "Run `node steep.mjs`.");
    assert_lint("module_type", check, &[common], &[module]);
    assert_lint(
        "module_type",
        in_file("steep.js", "Copy `steep.js`."),
        &[],
        &[common],
    );
}

#[test]
fn a_data_file_does_not_parse() {
    let check = |path, faulty: &[&str], sound: &[&str]| {
        assert_lint("invalid_data", in_file(path, "Boil."), faulty, sound);
    };
    let sound = [
        "{\"a\": NaN}",
        "{}\n{}\n",
        "{\"a\": {{a}}}",
        &"[".repeat(60_000),
    ];
    check("times.json", &["{\"a\": 1,}", "{\"a\": 1"], &sound);
    check(
        "times.yaml",
        &["a: b: c\n", "a: [1\n"],
        &["a: !Ref b\n---\nc: d\n"],
    );
    check("times.toml", &["a = \n"], &["a = 1\n"]);
    check("tsconfig.json", &[], &["{ // strict\n}"]);
    check("tests/bad.json", &[], &["{"]);
}

#[test]
fn something_is_left_in_the_text() {
    let check = in_body("", &[]);
    let faulty = ["Steep \u{fffd} pour.", "ThÃ© vert.", "Steep â€” pour."];
    let sound = ["Thé, SÃO PAULO, âge.", "A label may show `\u{fffd}`."];
    assert_lint("garbled_text", &check, &faulty, &sound);
    let faulty = [
        "Pour.</content>\n<parameter name=\"path\">a",
        "Pour.\n</answer>",
    ];
    let sound = ["<content>\nPour.\n</content>", "End with `</content>`."];
    assert_lint("stray_tag", &check, &faulty, &sound);
    let faulty = [
        "\n---\nname: tea\nleaf: green\n---\nBoil.",
        "allowed-tools:\n  - Read\n---\nBoil.",
    ];
    let sound = [
        "```yaml\n---\nname: a\n---\n```",
        "---\nversion: 2\nPour it all.\n\n---",
    ];
    assert_lint("second_frontmatter", &check, &faulty, &sound);
}

#[test]
fn a_target_installs_the_skill_elsewhere() {
    let check =
        |target, body: &str| found(&Loader::new().target(target), "", body, &[("boil.py", "")]);
    let run = "Run `python3 ~/.claude/skills/tea/boil.py`.";
    let sound = [
        "Copy this folder to `~/.claude/skills/tea`.",
        "It is `.claude/skills/tea/boil.py`, or `.codex/skills/tea/boil.py`.",
    ];
    assert_lint(
        "install_path",
        |body| check(Target::Plugin, body),
        &[run],
        &sound,
    );
    assert_eq!(check(Target::Codex, run), ["install_path:5"]);
    assert_eq!(check(Target::ClaudeCode, run), [""; 0]);
    let other = "Under Codex, run `python3 ~/.codex/skills/tea/boil.py`.";
    assert_eq!(check(Target::ClaudeCode, other), [""; 0]);
    let named = claude_code().warn("install_path").unwrap();
    assert_eq!(
        found(&named, "", other, &[("boil.py", "")]),
        ["install_path:5"]
    );
}

#[test]
fn codex_cannot_use_its_settings() {
    let check = |text: &str| {
        let files = [("agents/openai.yaml", text), ("assets/cup.svg", "")];
        found(&Loader::new().target(Target::Codex), "", "Boil.", &files)
    };
    let faulty = [
        "display_name: Tea\n",
        "interface: Tea\n",
        "interface:\n  display-name: Tea\n",
        "interface:\n  icon_small: assets/pot.svg\n",
        "interface:\n  brand_color: #00ff00\n",
        "policy:\n  allow_implicit_invocation: \"false\"\n",
    ];
    let sound =
        ["interface:\n  icon_small: ./assets/cup.svg\n  brand_color: '#00ff00'\nlater: 1\n"];
    assert_lint("codex_settings", check, &faulty, &sound);
}

#[test]
fn notes_to_maintainers_are_reported_on_request() {
    let (loader, files) = (
        Loader::new().warn("hints").unwrap(),
        [("AGENTS.md", "Test it.")],
    );
    let check = |body: &str| found(&loader, "", body, &files);
    assert_lint(
        "maintainer_notes",
        check,
        &["Boil."],
        &["Follow `AGENTS.md`."],
    );
    assert_eq!(in_body("", &files)("Boil."), [""; 0]);
}

#[test]
fn the_budget_counts_characters() {
    let check = |budget: &str| {
        let settings = format!("[package.metadata.include-skill]\nbudget = {budget}\n");
        let tea = Tea::new("", "Thé\r\nvert").file("../Cargo.toml", settings);
        faults(&Loader::new().package_settings().check(tea.path()))
    };
    assert_eq!(check("7"), ["over_budget:6"]);
    assert_lint(
        "invalid_setting",
        check,
        &["0", "-1", "\"8\"", "[8]"],
        &["8", "16_000"],
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_text_makes_these_checks_panic(
        pieces in prop::collection::vec(prop::sample::select(&[
            "`", "```sh\n", "\n", "\r", " ", "\\", "#", "\"", "'", "$", "<", ">", "(", "{", "[", "|", "=", "é", "茶",
            "python3 ", "boil.py ", "--a", "-", "Use ", " skill", "Skill(", "/", "a-b", "Write", " tool",
            "</", "!`", "---\n", "name:", "\u{fffd}", "${SKILL_DIR}", ".a/skills/tea/", "mcp__",
        ][..]), 0..40),
    ) {
        let text = pieces.concat();
        let manifest = source("allowed-tools: Bash(a *)\ncontext: fork", &text);
        let files = ["a.sh", "a.json", "a.toml", "agents/openai.yaml"].map(|path| (path, &*text));
        let own = [("SKILL.md", &*manifest), ("boil.py", "argparse p.add_argument('--b')")];
        let loader = claude_code().target(Target::Codex);
        let report = loader.check_files("tea", files.into_iter().chain(own));
        for diagnostic in report.diagnostics() {
            prop_assert!(diagnostic.to_string().contains(diagnostic.rule()));
        }
    }
}
