//! How faults read.

use include_skill::{ErrorKind, SkillSet, verify};
use include_skill_format::places::paths::slashed;

use super::{carets, check, skill, tea};

#[test]
fn every_fault_of_every_skill_shows_in_one_run() {
    let other = include_skill::Skill::builder("chai", "Brews chai.").instructions("`tea brwe`");
    let ours = skill("", "Run `tea brew --strnog`.", &[("a.sh", "tea shelf lst")]);
    let skills = SkillSet::new([ours, other.build().unwrap()]).unwrap();
    let error = verify::commands(&skills, tea()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Drift);
    let files: Vec<_> = error
        .diagnostics()
        .iter()
        .map(|found| slashed(found.file()))
        .collect();
    assert_eq!(files, ["chai/SKILL.md", "tea/SKILL.md", "tea/a.sh"]);
    let shown = "\
error[command_drift]: `tea brew` has no flag `--strnog`
 --> tea/SKILL.md:5:15
  |
5 | Run `tea brew --strnog`.
  |               ^^^^^^^^
  |
  = help: did you mean `--strong`?";
    assert!(error.to_string().contains(shown), "{error}");
    // What `unwrap` prints.
    assert_eq!(format!("{error:?}"), format!("Drift:\n{error}"));
}

#[test]
fn a_comment_allows_an_example_that_is_wrong_on_purpose() {
    let allow = "include-skill: allow(command_drift)";
    let body = format!(
        "<!-- {allow} -->\n```sh\ntea one\ntea two\n```\n\nNot `tea three`. <!-- {allow} -->\n\n`tea four`"
    );
    let script = format!("# {allow}\ntea five\ntea six");
    let skill = skill("", &body, &[("a.sh", &script)]);
    assert_eq!(carets(&skill, tea()), ["four`", "six"]);
}

#[test]
fn a_flood_of_faults_is_abridged_and_cannot_steer_a_terminal() {
    let error = check(&"`tea \u{1b}[2Jx`\n".repeat(500)).unwrap_err();
    assert_eq!(error.diagnostics().len(), 500);
    let shown = error.to_string();
    assert!(shown.ends_with("left out 400 more errors"), "{shown}");
    assert!(!shown.contains('\u{1b}'));
}
