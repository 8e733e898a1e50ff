//! The checker against clap itself, and against any text.

use clap::error::ErrorKind;
use clap::{ArgAction, Command, arg, value_parser};
use include_skill::verify;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::{skill, tea};

fn runner(cases: u32) -> TestRunner {
    let config = Config {
        failure_persistence: None,
        ..Config::with_cases(cases)
    };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

/// Each bit turns on one of clap's ways to parse.
fn program(bits: u16) -> Command {
    let on = |bit: u16| bits >> bit & 1 == 1;
    let number = || value_parser!(i8);
    let first = arg!([first])
        .value_parser(["a", "b", "run"])
        .ignore_case(on(0));
    let rest = arg!([rest] ...).allow_hyphen_values(on(1));
    let run = Command::new("run")
        .alias("go")
        .short_flag('R')
        .long_flag("run")
        .arg(arg!(-f - -force).alias("hard"))
        .arg(
            arg!(-n --number <N>)
                .value_parser(number())
                .allow_negative_numbers(on(2)),
        )
        .arg(
            arg!(--pair <A>)
                .num_args(1..=2)
                .value_parser(number())
                .value_delimiter(','),
        )
        .arg(
            arg!(-c - -color[WHEN])
                .value_parser(["a", "b"])
                .require_equals(on(3)),
        )
        .arg(
            arg!(--list <X>)
                .num_args(1..)
                .value_terminator("end")
                .allow_hyphen_values(on(4)),
        )
        .arg(first)
        .arg(if on(5) {
            rest.last(true)
        } else {
            rest.trailing_var_arg(on(6))
        });
    let copy = Command::new("copy")
        .allow_missing_positional(on(7))
        .arg(
            if on(7) {
                arg!([from])
            } else {
                arg!(<from> ...)
            }
            .value_parser(number()),
        )
        .arg(arg!(<to>).value_parser(["a", "b"]));
    let program = Command::new("tea")
        .infer_subcommands(on(8))
        .infer_long_args(on(9))
        .allow_external_subcommands(on(10))
        .subcommand_precedence_over_arg(on(11))
        .args_conflicts_with_subcommands(on(12))
        .arg(arg!(-v - -verbose).action(ArgAction::Count).global(true))
        .arg(arg!(--tags <TAG>).num_args(1..))
        .subcommands([run, copy]);
    if on(13) {
        program.arg(arg!([name]))
    } else {
        program
    }
}

const WORDS: &[&str] = &[
    "run",
    "go",
    "ru",
    "copy",
    "help",
    "a",
    "b",
    "A",
    "1",
    "-1",
    "1,2",
    "300",
    "end",
    "x y",
    "",
    "-",
    "--",
    "-f",
    "--force",
    "--hard",
    "--forc",
    "-fv",
    "-vR",
    "-Rf",
    "--run",
    "-n",
    "-n1",
    "-n=1",
    "--number=1",
    "--pair",
    "-c",
    "-ca",
    "-cv",
    "--color",
    "--color=a",
    "--list",
    "--tags",
    "-v",
    "--verb",
    "--other",
    "-x",
];

#[test]
fn a_line_passes_if_clap_accepts_it_and_fails_if_clap_refuses_a_word() {
    let start = select(&["run", "run", "copy", "-v"][..]);
    let lines = (
        any::<u16>(),
        proptest::option::weighted(0.8, start),
        vec(select(WORDS), 0..5),
    );
    let accepted = std::cell::Cell::new(0);
    let test = |(bits, start, words): (u16, Option<&str>, Vec<&str>)| {
        let words: Vec<&str> = ["tea"].into_iter().chain(start).chain(words).collect();
        let line = format!("'{}'", words.join("' '"));
        let script = skill("", "Hi.", &[("a.sh", &line)]);
        match program(bits)
            .try_get_matches_from(&words)
            .map_err(|error| error.kind())
        {
            Ok(_) => {
                accepted.set(accepted.get() + 1);
                let example = skill("", &format!("```sh\n{line}\n```"), &[]);
                for skill in [script, example] {
                    let outcome = verify::commands(skill, program(bits));
                    prop_assert!(outcome.is_ok(), "{line}\n{outcome:?}");
                }
            }
            Err(ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand) => {
                prop_assert!(verify::commands(script, program(bits)).is_err(), "{line}");
            }
            Err(_) => {}
        }
        Ok(())
    };
    runner(1500).run(&lines, test).unwrap();
    assert!(
        accepted.get() > 300,
        "only {} lines were accepted",
        accepted.get()
    );
}

#[test]
fn no_text_makes_it_panic() {
    const PIECES: &[&str] = &[
        "tea ",
        "\ntea brew ",
        "shelf ",
        "help ",
        "--cup",
        "-s",
        "-",
        "--",
        " ",
        " ",
        "\n",
        "\r\n",
        "\t",
        "=",
        ",",
        "/",
        "|",
        "&",
        ";",
        "#",
        "$",
        "$ ",
        "$(",
        "${",
        "(",
        ")",
        "[",
        "]",
        "[=",
        "{",
        "}",
        "{{",
        "}}",
        "<",
        ">",
        "<<",
        "2>",
        "'",
        "\"",
        "\\",
        "\\\n",
        "`",
        "```",
        "> ",
        "- ",
        "...",
        "…",
        "*",
        "é",
        "茶",
        "\u{a0}",
        "\u{fffc}",
        "A",
        "a",
        "do",
    ];
    let texts = vec(select(PIECES), 0..14).prop_map(|pieces| pieces.concat());
    let test = |text: String| {
        let body = format!("`tea {text}`\n\n`-{text}`\n\n```sh\ntea brew {text}\n```\n{text}");
        let fields = format!(
            "hooks: {{Stop: [{{hooks: [{{command: {}}}]}}]}}\n",
            serde_json::json!(format!("tea {text}"))
        );
        let skill = skill(&fields, &body, &[("a.sh", &text), ("b.md", &text)]);
        let outcome =
            verify::commands(skill, tea()).and_then(|coverage| coverage.deny_unknown(&[]));
        if let Err(error) = outcome {
            prop_assert!(!error.to_string().is_empty());
        }
        Ok(())
    };
    runner(600).run(&texts, test).unwrap();
}

#[test]
fn no_text_makes_a_rule_panic() {
    const PIECES: &str = "tea_brew~tea_x~mcp__~__~tea brew~tea shelf list --json~ | jq ~.a~[0]~(~)~{~}~[~]~\
        \"~'~\\~:~,~=~ ~\n~\r\n~\r~\t~`~```~```json\n~# ~> ~- ~|~<~>~<!--~-->~...~…~/*~//~*~é~茶~\u{a0}~\
        2~1.2~ teas~tea ~never ~run ~prints ~$ ~<!-- include-skill: begin a -->~<!-- include-skill: end a -->";
    let pieces: Vec<&str> = PIECES.split('~').collect();
    let texts = vec(select(pieces), 0..12).prop_map(|pieces| pieces.concat());
    let tools = serde_json::json!([{"name": "tea_brew", "inputSchema": {}}]);
    let test = |text: String| {
        let body = format!(
            "{text}\n\n`tea_brew{text}` {text} `tea brew`{text}\n\n```sh\ntea shelf list --json{text}\n```\n\n\
             `tea shelf list --json` prints:\n```json\n{{{text}}}\n```\n`tea shelf list --json | jq '{text}'`"
        );
        let fields = format!(
            "when_to_use: {}\n",
            serde_json::json!(format!("Run `tea brew {text}`"))
        );
        let verifier = verify::Verifier::new(skill(&fields, &body, &[("a.sh", &text)]))
            .command(tea())
            .forbid("tea brew", "no")
            .require("tea brew", ["-s"], "so")
            .output::<Vec<(u8, String)>>("tea shelf list --json")
            .tools(tools.clone())
            .fact("{} teas", 3)
            .fact("tea {}", "1.2")
            .fact("run {}", "é")
            .region("a", "b\nc");
        let shown = format!("{:?} {:?}", verifier.check(), verifier.uses());
        prop_assert!(shown.contains("could never fail") || shown.contains("command_drift"));
        Ok(())
    };
    runner(60).run(&texts, test).unwrap();
}
