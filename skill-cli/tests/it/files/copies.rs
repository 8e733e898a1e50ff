use std::fs;

use crate::command::Project;
use crate::installing::{drinks, skill};

#[test]
#[cfg(unix)]
fn an_agents_folder_that_links_to_the_sources_costs_none_of_them() {
    let project = drinks()
        .file("other/tea/SKILL.md", &skill("tea", "Other."))
        .symlink(".claude/skills", "../skills");
    for (line, why) in [
        ("uninstall skills", "this command's sources"),
        ("uninstall .claude/skills/tea", "this command's sources"),
        ("install skills", "this command's sources"),
        ("uninstall tea", "by a link"),
        ("install other", "by a link"),
    ] {
        for force in ["", " --force"] {
            let ran = project.line(&format!("{line} --agent claude{force}"));
            let advises_force = ran.stderr.contains("--force");
            assert!(
                ran.code == 1 && ran.stderr.contains(why) && !advises_force,
                "{line}"
            );
        }
    }
    assert_eq!(project.text("skills/tea/SKILL.md"), skill("tea", "Boil."));
}

#[test]
fn a_copy_can_be_named_by_its_own_path() {
    let project = drinks();
    project.expect("install skills", 0, "installed");
    project.expect("uninstall .agents/skills/tea", 0, "removed");
}

#[test]
fn a_skill_of_the_same_name_is_foreign_until_its_folder_has_moved() {
    let project = drinks().file("two/tea/SKILL.md", &skill("tea", "Other."));
    project.expect("install skills", 0, "installed");
    project.expect("status two", 1, "foreign");
    project.expect("install two", 1, "was installed from");
    project.expect("uninstall two", 1, "was installed from");

    // An equal skill does not take the record over.
    let project = project.file("two/tea/SKILL.md", &skill("tea", "Boil."));
    project.expect("install two", 0, "current");
    let project = project.file("two/tea/SKILL.md", &skill("tea", "Other."));
    project.expect("status two", 1, "foreign");

    project
        .without("skills")
        .expect("install two", 0, "updated");
}

#[test]
fn a_source_that_the_search_passes_over_is_not_pruned() {
    let project = drinks()
        .file("node_modules/pot/mate/SKILL.md", &skill("mate", "Sip."))
        .file(".private/chai/SKILL.md", &skill("chai", "Spice."));
    project.expect("install node_modules/pot .private/chai", 0, "installed");
    let copies = |project: &Project| {
        project.expect("install . --prune", 0, "");
        ["mate", "chai"].map(|name| project.has(&format!(".agents/skills/{name}")))
    };
    assert_eq!(copies(&project), [true, true]);
    assert_eq!(copies(&project.without("node_modules")), [false, true]);
}

#[test]
fn what_tools_make_in_a_copy_is_no_edit_and_is_never_deleted() {
    let made = [
        ".ruff_cache/0/1",
        ".pytest_cache/v/cache",
        ".venv/bin/python",
        "scripts/node_modules/pad/index.js",
        "target/CACHEDIR.TAG",
    ];
    let mut project = drinks();
    project.expect("install skills", 0, "installed");
    for path in made {
        project = project.file(&format!(".agents/skills/tea/{path}"), path);
    }
    let all_are_in = |project: &Project, copy: &str| {
        let text = |path| project.text(&format!(".agents/skills/{copy}/{path}"));
        assert_eq!(made.map(text), made);
    };
    project.expect("status skills", 0, "current");
    let project = project.file("skills/tea/SKILL.md", &skill("tea", "Steep."));
    project.expect("install skills", 0, "updated");
    all_are_in(&project, "tea");

    let project = project.file(".agents/skills/tea/.git/HEAD", "");
    project.expect("status skills", 1, "edited");
    project.expect("install skills --force", 0, "replaced");
    all_are_in(&project, "tea");

    project.expect("uninstall tea", 0, "kept-1");
    all_are_in(&project, ".include-skill/kept-1/tea");
}

#[test]
fn a_folder_of_that_name_that_the_skill_ships_is_compared() {
    let project = drinks().file("skills/tea/node_modules/pad.js", "1");
    let status = "status skills/tea --include node_modules";
    project.expect("install skills/tea --include node_modules", 0, "installed");
    project.expect(status, 0, "current");
    let project = project.file(".agents/skills/tea/node_modules/pad.js", "2");
    project.expect(status, 1, "edited");
}

#[test]
fn a_skill_at_the_projects_root_does_not_take_in_its_own_copy() {
    let project = Project::new().file("SKILL.md", &skill("tea", "Boil."));
    for done in ["installed", "current"] {
        project.expect("install . -A name_mismatch", 0, done);
    }
    let copy = fs::read_dir(project.path().join(".agents/skills/tea"));
    assert_eq!(copy.unwrap().count(), 1);
}
