use include_skill::pack::{Packer, Plugin};
use include_skill::{SkillSet, Target};

use crate::installing::{drinks, skill};

const PLUGIN: &str = "--target plugin --name drinks";

#[test]
fn a_repository_that_is_its_own_plugin_gets_only_the_manifests() {
    let project = drinks()
        .file("skills/tea/notes.md", "Mine.")
        .file("extra/mate/SKILL.md", &skill("mate", "Sip."));
    for paths in ["skills", "skills/tea", "skills --exclude notes.md"] {
        let line = format!("pack {paths} {PLUGIN} --out .");
        project.expect(&line, 0, "left as it is");
        assert!(project.has("plugin.json") && project.has("skills/coffee/SKILL.md"));
        assert_eq!(project.text("skills/tea/notes.md"), "Mine.");
    }
    project.expect(&format!("pack skills extra {PLUGIN} --out ."), 1, "sources");
    project.expect(&format!("pack extra {PLUGIN} --out ."), 1, "in the way");
}

#[test]
fn an_earlier_pack_that_is_now_the_source_is_not_replaced() {
    let project = drinks();
    project.expect(&format!("pack skills {PLUGIN} --out out"), 0, "wrote");
    project.expect(
        &format!("pack out/skills/tea {PLUGIN} --out out"),
        0,
        "wrote",
    );
    assert!(project.has("out/skills/coffee/SKILL.md"));

    project.expect("pack skills --target well-known --out .", 0, "wrote");
    let again = "pack .well-known/agent-skills/tea --target well-known --out .";
    project.expect(again, 1, "sources");
}

#[test]
fn a_program_that_packs_into_its_own_repository_loses_nothing_either() {
    let project = drinks();
    let packer = Packer::new(Target::Plugin).plugin(Plugin::new("drinks"));
    let all = SkillSet::load(project.path().join("skills")).unwrap();
    for skills in [all.clone(), all.get("tea").unwrap().clone().into()] {
        let pack = packer.pack(skills).unwrap();
        pack.write_to(project.path()).unwrap();
    }
    assert!(project.has("plugin.json") && project.has("skills/coffee/SKILL.md"));
}

#[test]
fn an_archive_replaces_only_one_that_a_pack_made() {
    let line = "pack skills/tea --target openai --out .";
    let project = drinks();
    project.expect(line, 0, "wrote");
    let project = project.file("skills/tea/SKILL.md", &skill("tea", "Steep."));
    project.expect(line, 0, "wrote");
    let project = project.file("tea.zip", "Mine.");
    project.expect(line, 1, "in the way");
    assert_eq!(project.text("tea.zip"), "Mine.");
}
