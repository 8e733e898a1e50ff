//! Skills against the program that they teach.

mod checking;
mod coverage;
mod finding;
mod output;
mod policy;
mod programs;
mod properties;
mod reporting;
mod texts;
mod tools;

use clap::{ArgAction, Command, arg, value_parser};
use include_skill::verify::{self, Coverage, Verifier};
use include_skill::{Error, Loader, Skill};

fn tea() -> Command {
    let brew = Command::new("brew")
        .visible_alias("make")
        .arg(arg!([leaves]))
        .arg(arg!(-s - -strong).alias("bold"))
        .arg(arg!(--weak).conflicts_with("strong"))
        .arg(arg!(-m --minutes <N>).value_parser(value_parser!(u8).range(1..10)))
        .arg(arg!(--cup <CUP>).value_parser(["small", "large"]))
        .arg(
            arg!(--with <EXTRA>)
                .value_parser(["milk", "lemon"])
                .value_delimiter(','),
        )
        .arg(arg!(--secret).hide(true));
    let shelf = Command::new("shelf")
        .subcommand(Command::new("add").arg(arg!(<name>)))
        .subcommand(Command::new("list").arg(arg!(--json)));
    Command::new("tea")
        .version("1.0.0")
        .arg(arg!(-v - -verbose).action(ArgAction::Count).global(true))
        .subcommand(brew)
        .subcommand(shelf)
        .subcommand(Command::new("exec").arg(arg!([command] ...).last(true)))
        .subcommand(Command::new("debug").hide(true).arg(arg!(--all)))
}

/// A skill with these fields and this body, whatever the lints say of it.
fn skill(fields: &str, body: &str, files: &[(&str, &str)]) -> Skill {
    let source = format!("---\nname: tea\ndescription: Brews tea.\n{fields}---\n{body}");
    let files = [("SKILL.md", source.as_str())]
        .into_iter()
        .chain(files.iter().copied());
    Loader::lenient().check_files("tea", files).load().unwrap()
}

fn check(body: &str) -> Result<Coverage, Error> {
    verify::commands(skill("", body, &[]), tea())
}

/// A verifier of a skill with this body, which also has a right command.
fn verifier(body: &str) -> Verifier {
    Verifier::new(skill("", body, &[("a.md", "Run `tea exec`.")]))
}

/// The text that each fault's carets mark. A rule that could never fail is a panic.
fn marked(verifier: &Verifier) -> Vec<String> {
    let Err(error) = verifier.check() else {
        return Vec::new();
    };
    assert!(
        !error.to_string().contains("\nerror: ") && !error.diagnostics().is_empty(),
        "{error}"
    );
    let mark = |found: &include_skill::Diagnostic| {
        let shown = found.to_string();
        let lines: Vec<&str> = shown.lines().collect();
        let pairs = lines[3].chars().zip(lines[4].chars());
        pairs
            .filter(|&(_, mark)| mark == '^')
            .map(|(letter, _)| letter)
            .collect()
    };
    error.diagnostics().iter().map(mark).collect()
}

/// Each body, with either line end, has the faults that stand in `«»`, and no other.
fn assert_marks(bodies: &[&str], rules: impl Fn(Verifier) -> Verifier) {
    let mut wrong = Vec::new();
    for body in bodies
        .iter()
        .flat_map(|body| [(*body).to_owned(), body.replace('\n', "\r\n")])
    {
        let expected: Vec<&str> = body.split(['«', '»']).skip(1).step_by(2).collect();
        let found = marked(&rules(verifier(&body.replace(['«', '»'], ""))));
        if found != expected
            && !wrong
                .iter()
                .any(|(known, _)| *known == body.replace('\r', ""))
        {
            wrong.push((body.clone(), found));
        }
    }
    let wrong: Vec<String> = wrong.iter().map(|it| format!("{it:?}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn message(verifier: Verifier) -> String {
    verifier.check().unwrap_err().to_string()
}

/// For each fault, the rest of its line from the caret on.
fn carets(skill: &Skill, program: Command) -> Vec<String> {
    let Err(error) = verify::commands(skill, program) else {
        return Vec::new();
    };
    let rest_of_line = |found: &include_skill::Diagnostic| {
        let path = found.file().strip_prefix("tea").unwrap().to_str().unwrap();
        let text = skill
            .resource(path)
            .map_or(skill.source(), |file| file.text().unwrap());
        let line = text
            .trim_start_matches('\u{feff}')
            .lines()
            .nth(found.line() - 1);
        line.unwrap().chars().skip(found.column() - 1).collect()
    };
    error.diagnostics().iter().map(rest_of_line).collect()
}
