//! Facts and regions, real paths, and updates on disk.

use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use include_skill::verify::Verifier;
use include_skill::{ErrorKind, Skill};

use super::{assert_marks, marked, message, skill, tea, verifier};

#[test]
fn a_fact_is_found_however_it_is_set() {
    let bodies = [
        "It has 12 green teas, **«11»** green teas, _«1,100» Green Teas_ and «9» green\n> teas.",
        "12 green teas; many green teas, 2.5 green teas, 10-20 green teas, A4 green teas, 3 green teaspoons",
        "```sh\n# «11» green teas\n```\n\n11 green teas <!-- include-skill: allow(command_drift) -->",
    ];
    assert_marks(&bodies, |it| it.fact("{} green teas", 12));
    let bodies = [
        "Tea 1.2.0. Tea v«1.1.0», tea «1.2.0-rc.1», tea `«1.2.01»`, tea «1.2», tea 3 times, greentea 1.0",
    ];
    assert_marks(&bodies, |it| it.fact("tea {}", "1.2.0"));
    assert_marks(
        &["The default is `small`. The default is **«large»**."],
        |it| it.fact("default is {}", "small"),
    );
    assert_marks(
        &["Takes milk,\nlemon as extras. Takes «milk» as extras. Takes time. Not as extras."],
        |it| it.fact("takes {} as extras", "milk, lemon"),
    );
    assert_marks(&["«60»+ cups, 95+ cups"], |it| it.fact("{}+ cups", 95));

    let files = [("a.txt", "3 teas"), ("evals/a.txt", "4 teas")];
    let verifier = Verifier::new(skill("when_to_use: >\n  For 2\n  teas.\n", "", &files));
    assert_eq!(marked(&verifier.fact("{} teas", 1)), ["2", "3"]);
}

fn region(text: &str) -> String {
    format!("<!-- include-skill: begin list -->{text}<!-- include-skill: end list -->")
}

#[test]
fn a_region_equals_its_text_and_no_other_rule_applies_in_it() {
    let text = "Run `tea pour`, `tea debug` or `tea brew` for 3 teas.\n\nOr not.";
    let rules = |it: Verifier| {
        it.command(tea())
            .forbid("tea brew", "no")
            .fact("{} teas", 2)
            .region("list", text)
    };
    let bodies = [
        format!("2 teas\n\n{}", region(&format!("\n{text}\n"))),
        format!(
            "2 teas\n\n{}\n\n`tea «pour»`",
            region(&format!("\n\n{text}  \n\n"))
        ),
        format!(
            "2 teas\n\n{}",
            region("\nOld.\n")
                .replacen("<!", "«<!", 1)
                .replacen("->", "->»", 1)
        ),
        "2 teas\n\n«<!--include-skill: begin list-->»\n\n`<!-- include-skill: end list -->`"
            .to_owned(),
    ];
    assert_marks(&bodies.each_ref().map(String::as_str), rules);
    let unkept = verifier(&region("\n`tea pour`\n")).command(tea());
    assert_eq!(marked(&unkept), ["pour"]);
}

#[test]
fn what_is_stale_shows_a_diff() {
    let shown = message(
        verifier(&format!("2 teas\n\n{}", region("\na\nb\n")))
            .fact("{} teas", 3)
            .region("list", "a\nc\u{1b}"),
    );
    assert!(
        shown.contains("\n-2 teas\n+3 teas\n") && shown.contains("\n a\n-b\n+c\\u{1b}\n"),
        "{shown}"
    );
}

#[test]
fn a_fact_or_a_region_that_does_not_exist_is_an_error() {
    let shown = format!("2 teas\n\n```md\n{}\n```", region(""));
    for (verifier, reason) in [
        (
            verifier(&shown).fact("{} cups", 2),
            "no skill has that phrase",
        ),
        (verifier(&shown).fact("2 teas", 2), "needs one `{}`"),
        (verifier(&shown).fact("{}", 2), "needs words"),
        (verifier(&shown).region("list", ""), "no skill has it"),
        (
            verifier(&region("")).region("list", region("")),
            "cannot nest",
        ),
    ] {
        let shown = message(verifier);
        assert!(
            shown.contains("could never fail") && shown.contains(reason),
            "{shown}"
        );
    }
}

const HEAD: &str = "\u{feff}---\r\nname: tea\r\ndescription: Brews 2 teas.\r\n---\r\n";

fn package(settings: &str, body: &str) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    let manifest = format!("[package]\nname = \"a\"\n[package.metadata.include-skill]\n{settings}");
    fs::write(root.path().join("Cargo.toml"), manifest).unwrap();
    fs::create_dir_all(root.path().join("skills/tea")).unwrap();
    fs::write(
        root.path().join("skills/tea/SKILL.md"),
        [HEAD, body].concat(),
    )
    .unwrap();
    root
}

#[test]
fn load_reports_the_compilers_errors_with_the_others_at_real_paths() {
    let body = "Run `tea pour`. See [it](gone.md).";
    let root = package("", body);
    let load = |root: &Path| Verifier::load(root.join("skills")).unwrap();
    let error = load(root.path()).command(tea()).check().unwrap_err();
    let found: Vec<_> = error
        .diagnostics()
        .iter()
        .map(|it| (it.rule(), it.file()))
        .collect();
    let file = root.path().join("skills/tea/SKILL.md");
    assert_eq!(found, [("dead_link", &*file), ("command_drift", &*file)]);
    assert_eq!(
        load(root.path()).check().unwrap_err().kind(),
        ErrorKind::Invalid
    );
    load(package("allow = [\"dead_link\"]", body).path())
        .check()
        .unwrap();
    assert!(Verifier::load(root.path().join("none")).is_err());
}

#[test]
fn an_embedded_skill_is_found_on_disk_though_it_is_stamped() {
    let skill =
        include_skill::include_skill!("../../../examples/verified/skills/tally", stamp_version);
    let error = include_skill::verify::commands(skill, clap::Command::new("tally")).unwrap_err();
    let fault = error
        .diagnostics()
        .iter()
        .rfind(|it| it.file().ends_with("SKILL.md"))
        .unwrap();
    let text = fs::read_to_string(fault.file()).unwrap();
    let line = text.lines().nth(fault.line() - 1).unwrap();
    assert!(line[..fault.column() - 1].ends_with("tally "), "{fault}");
}

/// The variable is the whole process's, so the tests below run this one in a process of its own.
#[test]
#[ignore = "the tests of updates run it"]
fn child() {
    let verifier = match env::var("ORIGIN").as_deref() {
        Ok("load") => Verifier::load("skills").unwrap(),
        Ok("new") => Verifier::new(Skill::load("skills/tea").unwrap()),
        Ok(_) => {
            verifier("2 teas <!-- include-skill: begin list --><!-- include-skill: end list -->")
        }
        Err(_) => return,
    };
    verifier
        .command(tea())
        .fact("{} teas", 10)
        .region("list", "`tea brew`\n")
        .check()
        .unwrap();
}

fn run_child(root: &Path, origin: &str, update: &str) -> Output {
    Command::new(env::current_exe().unwrap())
        .args(["--ignored", "--exact", "verify::texts::child"])
        .current_dir(root)
        .env("CARGO_MANIFEST_DIR", root)
        .envs([("ORIGIN", origin), ("INCLUDE_SKILL_UPDATE", update)])
        .output()
        .unwrap()
}

#[test]
fn an_update_rewrites_facts_and_regions_and_no_other_byte() {
    let body = |count: u8, block: &str, inline: &str| {
        let kept = "2 teas <!-- include-skill: allow(command_drift) -->";
        format!(
            "**{count}**\tteas  \n{kept}\r\n- a\r\n  {}\r\n\r\nSee {}.",
            region(block),
            region(inline)
        )
    };
    let (old, new) = (
        body(2, "\r\n  `tea pour`\r\n  ", ""),
        body(10, "\r\n  `tea brew`\r\n  ", "`tea brew`"),
    );
    for origin in ["load", "new"] {
        let root = package("", &old);
        let text = || fs::read_to_string(root.path().join("skills/tea/SKILL.md")).unwrap();
        let stale = run_child(root.path(), origin, "0");
        let shown = String::from_utf8_lossy(&stale.stdout).replace('\\', "/");
        assert!(shown.contains("--> skills/tea/SKILL.md:3:20"), "{shown}");
        assert_eq!(text(), [HEAD, &old].concat());

        let updated = run_child(root.path(), origin, "1");
        assert!(updated.status.success(), "{updated:?}");
        assert_eq!(text(), HEAD.replace('2', "10") + &new);
        assert!(run_child(root.path(), origin, "0").status.success());
    }
}

#[test]
fn an_update_refuses_a_skill_that_has_no_folder_and_a_file_that_it_would_damage() {
    let root = package("", &region(""));
    let refusal = |origin| String::from_utf8(run_child(root.path(), origin, "1").stdout).unwrap();
    assert!(refusal("memory").contains("no folder of this package holds that skill"));
    let (file, bytes) = (root.path().join("skills/tea/a.md"), b"2 teas \xff");
    fs::write(&file, bytes).unwrap();
    assert!(refusal("load").contains("it is not UTF-8"));
    assert_eq!(fs::read(file).unwrap(), bytes);
}
