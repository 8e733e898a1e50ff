//! `forbid` and `require`, and telling an instruction from a warning.

use include_skill::verify::Verifier;

use super::{assert_marks, marked, message, skill, tea, verifier};

fn forbidding(verifier: Verifier) -> Verifier {
    verifier.command(tea()).forbid("tea brew", "it whistles")
}

#[test]
fn what_tells_the_agent_to_run_a_forbidden_command_is_a_fault() {
    let bodies = [
        "Run `«tea brew»`.",
        "Run `«tea -v make green»`, or `«brew --strong»`.",
        "- `«tea brew»` makes a cup.",
        "`«tea brew»` does not need a cup.",
        "Run `«tea brew»` if you do not know.",
        "Run `«tea brew»`. Do not run it twice.",
        "If it does not work, run `«tea brew»`.",
        "If there is no tea run `«tea brew»`.",
        "When the user cannot wait, use `«tea brew»`.",
        "If the user wants tea, run `«tea brew»`.",
        "Don't forget to run `«tea brew»`.",
        "Don't guess, run `«tea brew»`.",
        "Do not guess: use `«tea brew»`.",
        "Never guess and run `«tea brew»` instead.",
        "Do not guess. Run `«tea brew»`.",
        "Never pour without running `«tea brew»`.",
        "Never pour before you run `«tea brew»`.",
        "Never run `tea exec`; use `«tea brew»` instead.",
        "Never run `tea exec`, but always `«tea brew»`.",
        "Instead of `tea exec`, use `«tea brew»`.",
        "Use `«tea brew»` instead of `tea exec`.",
        "Use `«tea brew»`, not `tea exec`.",
        "To avoid waiting, run `«tea brew»`.",
        "The list is not sorted, so run `«tea brew»`.",
        "There is no need to wait, just run `«tea brew»`.",
        "`«tea brew»` is quick, so don't run `tea exec` first.",
        "`«tea brew»` — avoid cold cups.",
        "Do not cache it: read it again from `«tea brew»`.",
        "It steeps (and never boils), like `«tea brew»`.",
        "Without `--cup`, `«tea brew»` asks.",
        "Leaves are removed with `«tea brew»`.",
        "See what would be removed:\n\n```sh\n«tea brew»\n```",
        "- Never run `tea exec`\n- Run `«tea brew»`",
        "Never run `tea exec`.\n\n```sh\n«tea brew»\n```",
        "Do not count by hand:\n\n```sh\n«tea brew»\n```",
        "If it is wrong, run:\n\n```sh\n«tea brew»\n```",
        "Never run `tea exec`. Instead:\n\n```sh\n«tea brew»\n```",
        "```sh\n# Do not wait for it\n«tea brew»\n```",
        "```sh\n# Wrong\ntea exec\n\n«tea brew»\n```",
        "```sh\n# Bad\ntea exec\n# Good\n«tea brew»\n```",
        "## Do's and don'ts\n\n- Run `«tea brew»`.",
        "| Don't | Do |\n|---|---|\n| `tea exec` | `«tea brew»` |",
        "| `tea exec` | Never | `«tea brew»` |",
    ];
    assert_marks(&bodies, forbidding);
}

#[test]
fn a_warning_is_no_fault() {
    let bodies = [
        "Never run `tea brew`.",
        "**NEVER** run\n`tea brew`!",
        "Do **not** use `tea exec`, `tea shelf list` or `tea brew`.",
        "Don’t call `tea brew`: it whistles.",
        "You must not start the kettle with `tea brew`.",
        "Never, under any circumstances, run `tea brew`.",
        "Under no circumstances should you run `tea brew`.",
        "Never open, launch or run `tea brew`.",
        "If there is no cup, do not run `tea brew`.",
        "Avoid `tea brew`.",
        "Stay away from `tea brew`.",
        "Running `tea brew` is forbidden.",
        "`tea brew` won't work for you.",
        "These commands must not be used:\n\n- `tea brew`",
        "Never use the noisy ones: `tea exec`, `tea brew`.",
        "Don't: `tea brew`",
        "Avoid noisy commands (e.g. `tea brew`).",
        "Agents shouldn't use `tea brew`.",
        "Use `tea exec` instead of `tea brew`, or rather than running `tea brew`.",
        "Use `tea exec`, not `tea brew`.",
        "Prefer `tea exec` over `tea brew`.",
        "Do it without `tea brew`.",
        "Ask the user to run `tea brew`.",
        "`tea brew` must not be used.",
        "`tea brew` and `tea exec` are deprecated.",
        "`tea brew` is for humans only.",
        "`tea brew` whistles, so never run it.",
        "`tea brew` whistles. Do not use it.",
        "- ❌ `tea brew`",
        "~~`tea brew`~~",
        "Never run these:\n\n- `tea exec`, which\n  hangs\n- `tea brew`",
        "- Never:\n  1. run `tea brew`",
        "## Commands to avoid\n\n| Command | Why |\n|---|---|\n| `tea brew` | It whistles |",
        "| Do | Don't |\n|---|---|\n| `tea exec` | `tea brew` |",
        "| `tea brew` | Do not run |\n|---|---|",
        "Do not run this, as it whistles:\n\n```sh\ntea brew\n```",
        "**Wrong:**\n```sh\ntea brew\n```",
        "```sh\n# WRONG - it whistles\ntea brew\n```",
        "```sh\ntea brew  # never do this\n```",
        "```sh\ntea brew --help\ntea help brew\n```",
    ];
    assert_marks(&bodies, forbidding);
}

#[test]
fn scripts_hooks_and_grants_run_a_command_and_a_denial_does_not() {
    let faults = |fields, files| {
        marked(&forbidding(Verifier::new(skill(
            fields,
            "`tea exec`",
            files,
        ))))
    };
    assert_eq!(faults("", &[("a.sh", "# never\ntea make")]), ["tea make"]);
    assert_eq!(
        faults("allowed-tools: Bash(tea brew:*)\n", &[]),
        ["tea brew"]
    );
    assert_eq!(
        faults("when_to_use: Before you run `tea brew`.\n", &[]),
        ["tea brew"]
    );
    assert_eq!(faults("when_to_use: Never run `tea brew`.\n", &[]), [""; 0]);
    assert_eq!(
        faults(
            "allowed-tools: Bash(tea:*)\ndisallowed-tools: Bash(tea brew:*)\n",
            &[]
        ),
        [""; 0]
    );
}

#[test]
fn a_forbidden_command_may_have_flags_values_or_no_words() {
    let body = "```sh\n«tea make -vs»\n«tea brew --bold»\ntea brew --weak\n«tea brew -m3»\ntea brew -m 4\n\
                «tea shelf add x»\n«tea»\n```\n`tea` is a program. Run `«tea»`.";
    assert_marks(&[body], |it| {
        let commands = [
            "tea brew --strong",
            "tea brew --minutes 3",
            "tea shelf",
            "tea",
        ];
        commands
            .iter()
            .fold(it.command(tea()), |it, command| it.forbid(*command, "no"))
    });
}

#[test]
fn require_wants_one_of_the_flags_in_any_spelling() {
    let bodies = [
        "```sh\ntea make -s\ntea brew --bold\ntea brew -vm 3\ntea brew --minutes=<N>\ntea brew [-s | -m N]\n```",
        "```sh\n«tea brew»\n«tea make --weak»\n«tea brew <leaves>»\n«tea brew \"$LEAVES\"»\n«tea brew -- -s»\n```",
        "```sh\ntea brew ...\ntea brew [OPTIONS]\ntea brew \"$@\"\ntea brew $FLAGS\ntea brew -h\n```",
        "`tea brew` makes a cup. Never run `tea brew` bare.",
        "Run `«tea brew»`.",
        "- `«tea brew green»` makes a cup.",
        "Run `tea brew` with `--strong`.",
        "`brew --weak` saves leaves.",
    ];
    assert_marks(&bodies, |it| {
        it.command(tea())
            .require("tea brew", ["--strong", "-m"], "it asks")
    });
    let shown = message(verifier("Run `tea brew`.").command(tea()).require(
        "tea make",
        ["-s", "--weak"],
        "it asks",
    ));
    assert!(
        shown.contains("`tea make` needs `-s` or `--weak`: it asks"),
        "{shown}"
    );
}

fn parser(words: &[String]) -> Result<(), String> {
    match (words[0].as_str(), words.len()) {
        ("note", 1) => Err("`note` needs a text".into()),
        ("exec" | "gui" | "note" | "--user", _) => Ok(()),
        (other, _) => Err(format!("no command `{other}`")),
    }
}

#[test]
fn without_a_definition_words_are_taken_as_written() {
    let body = "```sh\n«tea --user me gui»\ntea note gui --as=json\ntea note a --as json\n«tea note a --as text»\n```";
    let rules = |it: Verifier| {
        it.forbid("tea gui", "no")
            .require("tea note", ["--as json"], "so")
    };
    assert_marks(&[body], |it| rules(it.parser("tea", parser)));
    assert_marks(&[body], rules);
    verifier("")
        .parser("tea", parser)
        .forbid("tea note", "no")
        .check()
        .unwrap();
}

#[test]
fn a_rule_for_what_does_not_exist_is_an_error() {
    let clap = || verifier("").command(tea());
    for (verifier, reason) in [
        (clap().forbid("tea brwe", "no"), "did you mean `brew`?"),
        (
            clap().forbid("tea brew --iced", "no"),
            "has no flag `--iced`",
        ),
        (clap().forbid("brew", "no"), "no skill runs `brew`"),
        (clap().forbid("", "no"), "not one command"),
        (
            clap().require("tea brew", ["--json"], "so"),
            "has no flag `--json`",
        ),
        (
            clap().require("tea brew", ["strong"], "so"),
            "no flag to add",
        ),
        (clap().require("tea brew", [""; 0], "so"), "names no flag"),
        (
            verifier("").parser("tea", parser).forbid("tea giu", "no"),
            "no command `giu`",
        ),
    ] {
        let shown = message(verifier);
        assert!(
            shown.contains("could never fail") && shown.contains(reason),
            "{shown}"
        );
    }
}
