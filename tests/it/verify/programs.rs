//! What a `Verifier` adds to the check of commands, and programs that have no clap definition.

use std::cell::RefCell;
use std::rc::Rc;

use clap::{Command, arg};
use include_skill::verify::{self, Verifier};

use super::{assert_marks, check, marked, message, skill, tea, verifier};

const STRICTER: &[&str] = &[
    "Run `tea «debug» --all`.",
    "```sh\ntea brew «--secret»\n```",
    "`tea brew` also takes `«--secret»`.",
    "Use `shelf «move»`, or `shelf «sort» <name>`.",
    "Use `brew «--iced»`, or `brew --cup «mug»`.",
    "`tea shelf` has `list «--yaml»`.",
    "```sh\nbunx tea «pour»\nnpx -y @acme/tea@latest «pour»\nuvx --from tea tea==1.0 «pour»\npnpm dlx tea@1 «pour»\n```",
];

#[test]
fn a_verifier_refuses_more_and_commands_keeps_its_verdicts() {
    assert_marks(STRICTER, |it| it.command(tea()));
    for body in &STRICTER[..6] {
        check(&format!("`tea exec`\n\n{}", body.replace(['«', '»'], ""))).unwrap();
    }
    check("`tea exec`, `bunx tea pour`, `npx tea@1 pour`").unwrap();
}

#[test]
fn english_warnings_and_other_programs_pass() {
    let bodies = [
        "Never use `tea debug`. `--secret` is deprecated.",
        "`shelf move` was removed.",
        "It logs `shelf emptied`, `shelf full: 3 teas` and `list --all`.",
        "`shelf`, `shelf add`, `shelf <name>`, `brew green tea`, `exec -- ls --all`, `list --json`",
        "Run `git status`, and then `add -A`.",
        "Run `vault read --secret`, where `--secret` is needed.",
        "```sh\nbrew install tea\nbrew --prefix\n```\nSee `brew --prefix`.",
        "```sh\nnpx -p tea pour\nssh tea@host pour\nbash tea.sh pour\n```",
    ];
    assert_marks(&bodies, |it| it.command(tea()));
}

#[test]
fn an_exception_or_a_comment_accepts_a_hidden_name() {
    let body = "Run `tea debug --all`, `tea brew --secret` and `shelf move`.";
    let with = |names: &[&str]| marked(&verifier(body).command(tea()).except(names));
    assert_eq!(with(&["tea"]), ["debug", "--secret", "move"]);
    assert_eq!(with(&["tea debug", "--secret"]), ["move"]);
    assert_eq!(with(&["tea brew --secret", "shelf move"]), ["debug"]);
    assert!(message(verifier(body).command(tea())).contains(r#"add `.except(["tea debug"])`"#));
    let allowed = format!("{body} <!-- include-skill: allow(command_drift) -->");
    verifier(&allowed).command(tea()).check().unwrap();
}

#[test]
fn a_word_that_passes_for_an_external_subcommand_is_a_fault_and_a_lone_flag_is_not() {
    let bodies = [
        "Run `tea «pour» --fast`, with `--no-verify`, or `tea <plugin>`. `tea shelf list` has no `--weak`.",
        "Install `tea-pour`, and run `tea pour`.",
        "```toml\n[aliases]\nsip = \"brew\"\n\n[other]\ngulp = 1\n```\nRun `tea sip` or `tea «gulp»`.",
        "Run `tea deploy`.",
        "With `b = \"tea brew\"` and `old = \"tea old\"`, run `tea b` or `tea «old»`.",
        "Run `tea shelf dust` or `tea shelf «wash»`.",
    ];
    let shelf = |it: Command| {
        it.allow_external_subcommands(true)
            .after_help("`dust` does not wash.")
    };
    let tea = || tea().mut_subcommand("shelf", shelf);
    assert_marks(&bodies, |it| {
        it.command(tea().allow_external_subcommands(true))
            .except(["tea deploy"])
    });
}

#[test]
fn help_that_lists_the_subcommands_does_not_vouch_for_a_removed_one() {
    let shelf = |it: Command| {
        it.allow_external_subcommands(true)
            .after_help("`add`, `list`, `dust`")
    };
    assert_marks(&["`tea shelf «dust»`"], |it| {
        it.command(tea().mut_subcommand("shelf", shelf))
    });
}

#[test]
fn a_word_that_passes_for_an_argument_can_be_denied_without_the_flags() {
    let verifier =
        verifier("`tea green`, `tea pour`, `--no-verify`").command(tea().arg(arg!([leaves])));
    let coverage = verifier.check().unwrap();
    let error = coverage
        .clone()
        .deny_unknown_subcommands(&["tea green"])
        .unwrap_err();
    assert_eq!(error.diagnostics().len(), 1);
    coverage
        .deny_unknown_subcommands(&["tea green", "tea pour"])
        .unwrap();
}

#[test]
fn coverage_is_there_when_there_are_faults() {
    let verifier = verifier("`tea brew --iced`, `tea shelf list --json`").command(tea());
    assert!(verifier.check().is_err());
    let coverage = verifier.coverage();
    assert_eq!(coverage.uses(), 3);
    assert!(coverage.missing().contains(&"tea shelf add".to_owned()));
    assert!(
        !coverage
            .missing()
            .contains(&"tea shelf list --json".to_owned())
    );
}

#[test]
fn a_parser_gets_each_whole_and_literal_line_and_no_other() {
    let body = "Run `tea one`. `tea part` is a part. Run `tea part` with a name.\n\n\
        ```sh\nA=1 tea two 'a b' --c=\"D\" | wc # so\ntea <name>\ntea x [--y]\ntea x $Y\ntea x ...\ntea x FILE\n\
        ls | xargs tea x\ntea three '{\"a\": [1]}'\n```\n\n```\ntea is up to date\n```";
    let skill = skill(
        "allowed-tools: Bash(tea rule:*)\n",
        body,
        &[("a.sh", "tea FOUR\ntea \"$1\"")],
    );
    let seen = Rc::new(RefCell::new(Vec::new()));
    let lines = Rc::clone(&seen);
    let verifier = Verifier::new(skill).parser("tea", move |words| {
        lines.borrow_mut().push(words.join("|"));
        (words[0] != "two")
            .then_some(())
            .ok_or("no such\ncommand\n\nUsage: tea".into())
    });
    let error = verifier.check().unwrap_err();
    assert_eq!(
        *seen.borrow(),
        ["one", "two|a b|--c=D", "three|{\"a\": [1]}", "FOUR"]
    );
    let [fault] = error.diagnostics() else {
        panic!("{error}")
    };
    assert_eq!(
        fault.message(),
        "`tea` refuses this command: no such command"
    );
    assert_eq!((fault.line(), fault.column()), (9, 5));
}

#[test]
fn a_parser_is_spared_a_list_of_flags() {
    let body = "```sh\ntea --a <x> ...\ntea --b\n«tea c»\n```\n```sh\n«tea --b»\n```";
    let parser = |words: &[String]| (words == ["exec"]).then_some(()).ok_or(String::new());
    assert_marks(&[body], |it| it.parser("tea", parser));
}

#[test]
fn a_script_is_a_program_too() {
    let body =
        "```sh\npython3 «scripts/boil.py --hot»\nuv run ${SKILL_DIR}/scripts/boil.py --cold\n```";
    let parser = |words: &[String]| (words == ["--cold"]).then_some(()).ok_or(String::new());
    assert_marks(&[body], |it| it.parser("boil.py", parser));
}

#[test]
fn uses_have_places_and_a_rule_reports_at_one() {
    let verifier =
        verifier("Never `tea shelf list`.\n\n```sh\nyes |\n  tea make \"$X\" | wc || ls\n```")
            .command(tea());
    let uses = verifier.uses();
    let places: Vec<_> = uses
        .iter()
        .map(|it| (it.line(), it.column(), it.is_warning()))
        .collect();
    assert_eq!(places, [(5, 8, true), (9, 3, false), (1, 6, false)]);
    assert_eq!(uses[1].words(), ["make", "\"$X\""]);
    assert_eq!(uses[1].pipeline(), "yes |\n  tea make \"$X\" | wc");
    assert!(uses[2].file().ends_with("tea/a.md"));
    let verifier = verifier.rule(|found| match found.words()[0].as_str() {
        "make" => Err("say `brew`".into()),
        _ => Ok(()),
    });
    assert_eq!(marked(&verifier), ["tea make \"$X\""]);
}

#[test]
fn a_check_that_could_not_fail_is_an_error() {
    assert!(message(verifier("")).contains("has no rule"));
    assert!(message(verifier("").parser("chai", |_| Ok(()))).contains("runs `chai`"));
    assert!(message(verifier("").command(Command::new("chai"))).contains("runs `chai`"));
    assert!(message(verifier("").rule(|_| Ok(()))).contains("needs a `command`"));
}

#[test]
fn a_reference_is_compact_true_and_complete() {
    let tea = || {
        tea().mut_subcommand("shelf", |it| {
            it.about("Keep\nteas").subcommand_required(true)
        })
    };
    let expected = "\
- `tea`
  - `-v|--verbose` (repeatable; global)
- `tea brew [leaves]`
  - `-s|--strong`
  - `--weak`
  - `-m|--minutes <N>`
  - `--cup small|large`
  - `--with milk|lemon`
- `tea exec [-- <command>...]`
- `tea shelf add <name>`
- `tea shelf list`
  - `--json`
";
    assert_eq!(verify::reference(tea()), expected);
    let verifier = Verifier::new(skill("", expected, &[])).command(tea());
    verifier.check().unwrap().require_complete().unwrap();

    let list = "- `tea shelf list`\n  - `--json`\n";
    assert_eq!(verify::reference_for(tea(), "shelf list").unwrap(), list);
    assert_eq!(
        verify::reference_for(tea(), "tea shelf list").unwrap(),
        list
    );
    assert!(verify::reference_for(tea(), "shelf lost").is_err());
    let shelf = verify::reference(tea().find_subcommand("shelf").unwrap());
    assert!(shelf.starts_with("- `shelf add <name>`\n"), "{shelf}");
}
