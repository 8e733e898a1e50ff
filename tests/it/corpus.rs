//! Real skills, from the folder that `SKILL_CORPUS` names.

use include_skill::{Loader, Part};
use include_skill_core::inner;

#[test]
#[ignore = "needs a folder of real skills in SKILL_CORPUS"]
fn a_corpus_skill_without_placeholders_renders_to_its_body() {
    let sources = std::fs::read_dir(std::env::var("SKILL_CORPUS").unwrap()).unwrap();
    let reports = sources.flat_map(|it| Loader::lenient().check_all(it.unwrap().path()));
    let (mut plain, mut with_shell) = (0, 0);
    for skill in reports.filter_map(|it| inner::outline(&it)) {
        let body = skill.instructions();
        let ours = [
            "$ARGUMENTS",
            "${SKILL_DIR}",
            "${CLAUDE_SKILL_DIR}",
            "{baseDir}",
            "${CLAUDE_PLUGIN_ROOT}",
        ];
        if !skill.arguments().is_empty() || ours.iter().any(|it| body.contains(it)) {
            continue;
        }
        assert_eq!(skill.call().render().unwrap(), body, "{}", skill.name());
        plain += 1;
        with_shell += usize::from(
            skill
                .call()
                .parts()
                .unwrap()
                .iter()
                .any(|it| matches!(it, Part::Shell(_))),
        );
    }
    println!("{plain} skills rendered unchanged; {with_shell} of them hold a shell span");
    assert!(plain > 0);
}
