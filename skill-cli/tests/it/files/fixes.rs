use std::fs;
use std::process::{Command, Stdio};

use include_skill_testing::lacks;

use crate::command::Project;
use crate::installing::skill;

/// A skill with a fault in its frontmatter, or with that fault fixed.
fn described(name: &str, is_fixed: bool) -> String {
    let description = ["Brews: tea", "\"Brews: tea\""][usize::from(is_fixed)];
    skill(name, "Boil.").replace("Brews.", description)
}

#[test]
fn fixes_at_once_corrupt_nothing() {
    let names: Vec<_> = (0..20).map(|number| format!("t{number}")).collect();
    let path = |name: &str| format!("skills/{name}/SKILL.md");
    let write =
        |project: Project, name: &String| project.file(&path(name), &described(name, false));
    let project = names.iter().fold(Project::new(), write);
    let start = |_| {
        let mut command = project.command(&["check", "--fix", "skills"]);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().unwrap()
    };
    for mut child in [(); 3].map(start) {
        child.wait().unwrap();
    }
    for name in &names {
        assert_eq!(project.text(&path(name)), described(name, true));
    }
}

#[test]
fn a_file_that_cannot_be_kept_as_it_is_is_named_and_stops_no_other() {
    let mut project = Project::new();
    for name in ["linked", "locked", "plain"] {
        project = project.file(&format!("{name}/SKILL.md"), &described(name, false));
    }
    let at = |path| project.path().join(path);
    fs::hard_link(at("linked/SKILL.md"), at("twin")).unwrap();
    let mut permissions = fs::metadata(at("locked/SKILL.md")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(at("locked/SKILL.md"), permissions).unwrap();

    for why in ["hard link", "read-only"] {
        project.expect("check --fix linked locked plain", 1, why);
    }
    for name in ["linked", "locked", "plain"] {
        let text = project.text(&format!("{name}/SKILL.md"));
        assert_eq!(text, described(name, name == "plain"));
    }
}

#[test]
fn what_a_killed_fix_leaves_is_no_resource() {
    let project = Project::new()
        .file("tea/SKILL.md", &skill("tea", "Boil."))
        .file("tea/.include-skill-1-0~", "half");
    project.expect("show tea --format json", 0, "\"resources\":[]");
    project.expect("check tea -D strict", 0, "0 warnings");
}

#[test]
fn git_makes_of_the_diff_what_the_fix_makes() {
    if lacks("git") {
        return;
    }
    let mut random = fastrand::Rng::with_seed(1);
    for end in ["\n", "\r\n", ""] {
        let pieces = ["\n\n", "\n\n", "\n\nSip.\n\n", "[a](Notes.md) "];
        let body: String = (0..80).map(|_| random.choice(pieces).unwrap()).collect();
        let text = described("tea", false) + &body + "[a](NOTES.md)\n";
        let text = match end {
            "" => text.trim_end().to_owned(),
            end => text.replace('\n', end),
        };
        let [patched, fixed] = [(); 2].map(|()| {
            let project = Project::new().file("tea/notes.md", "");
            project.file("tea/SKILL.md", &text)
        });
        let diff = patched.line("check --fix --dry-run tea").stdout;
        let patched = patched.file("fix.diff", &diff);
        let mut git = Command::new("git");
        git.args([
            "-c",
            "core.autocrlf=false",
            "apply",
            "--whitespace=nowarn",
            "fix.diff",
        ]);
        assert!(git.current_dir(patched.path()).status().unwrap().success());
        fixed.expect("check --fix tea", 0, "fixed");
        assert_eq!(patched.text("tea/SKILL.md"), fixed.text("tea/SKILL.md"));
    }
}

/// The skill after `--fix`, which has a `design.md` and an `assets/logo.svg`.
fn after_fix(text: &str) -> String {
    let project = Project::new()
        .file("tea/SKILL.md", text)
        .file("tea/design.md", "")
        .file("tea/assets/logo.svg", "");
    project.line("check --fix tea");
    project.text("tea/SKILL.md")
}

fn with_field(line: &str) -> String {
    skill("tea", "Boil.").replacen("\n---", &format!("\n{line}\n---"), 1)
}

#[test]
fn quotes_that_could_change_a_meaning_are_no_fix() {
    for line in [
        "allowed-tools: Read Bash(git commit -m fix: *) # never Write",
        "allowed-tools: Bash(echo a: b)\t#Write",
        "allowed-tools: Read disallowed-tools: Bash",
        "disallowed-tools: [Read, Write] Bash",
        "license: MIT disallowed-tools: Bash",
        "license: MIT author: Kettle",
        "compatibility: Needs a pot. user-invocable: false",
        "compatibility: Needs: a pot # or a pan",
        "metadata: author: Kettle",
    ] {
        assert_eq!(after_fix(&with_field(line)), with_field(line));
    }
    for (key, value) in [
        ("allowed-tools", "Read Bash(git commit -m fix: *)"),
        ("compatibility", "Needs these: a pot, and #tea"),
    ] {
        let fixed = after_fix(&with_field(&format!("{key}: {value}")));
        assert_eq!(fixed, with_field(&format!("{key}: \"{value}\"")));
    }
}

#[test]
fn a_comment_grants_no_tool_to_a_lenient_loader_either() {
    let text = with_field("allowed-tools: Read Bash(echo a: b) # never Write");
    let project = Project::new().file("tea/SKILL.md", &text);
    let shown = project.line("show tea --format json").rows();
    assert_eq!(
        shown[0]["allowed_tools"],
        serde_json::json!(["Read", "Bash(echo a: b)"])
    );
}

#[test]
fn a_name_in_another_case_is_changed_only_if_it_means_the_skills_file() {
    for body in [
        "```sh\ncp design.md DESIGN.md\n```",
        "Run `cp ${SKILL_DIR}/design.md ./DESIGN.md`.",
        "See [ours](design.md).\n\nThen read `DESIGN.md`.",
        "Read the user's `DESIGN.md`.",
        "Keep `DESIGN.md` up to date.",
        "Create `DESIGN.md`.\n\nLater, read `DESIGN.md` again.",
        "Run `cp assets/logo.svg assets/Logo.svg`.",
    ] {
        assert_eq!(after_fix(&skill("tea", body)), skill("tea", body));
    }
    for body in [
        "See DESIGN.md.\n\nAll is in DESIGN.md.",
        "Use `assets/LOGO.svg`.",
    ] {
        let right = body.replace("DESIGN", "design").replace("LOGO", "logo");
        assert_eq!(after_fix(&skill("tea", body)), skill("tea", &right));
    }
}
