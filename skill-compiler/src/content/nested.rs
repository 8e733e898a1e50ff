//! A skill inside a skill, where no search finds it.

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;

use super::documents::Document;

/// `documents` starts with `SKILL.md`.
pub(super) fn check(documents: &[Document<'_>], findings: &mut Findings<'_>) {
    for inner in &documents[1..] {
        let Some(folder) = inner.path.strip_suffix("/SKILL.md") else {
            continue;
        };
        let is_shown = inner.is_fixture() || inner.is_template() || folder.contains("example");
        // Instructions that send the model there need no search to find it.
        let is_named = || documents[0].text.contains(inner.folder());
        if !is_shown && has_frontmatter(&inner.text) && !is_named() {
            let message = format!(
                "`{}` is nested in this skill, so it is not checked or loaded as a skill",
                inner.path
            );
            let help = "move it beside this skill, or name it in the instructions if it is a part of this one";
            findings.add(Lint::NestedSkill, inner.path, &message, help);
        }
    }
}

/// Whether a text starts as a skill does.
pub(crate) fn has_frontmatter(start: &str) -> bool {
    let fields = start.trim_start_matches('\u{feff}').strip_prefix("---");
    let fields = fields.and_then(|rest| rest.split("\n---").next());
    fields.is_some_and(|fields| fields.contains("\nname:") && fields.contains("\ndescription:"))
}
