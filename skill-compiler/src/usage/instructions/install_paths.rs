//! The skill's own files, named by where one agent installs them.

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;

use super::sentence::Sentence;
use crate::content::documents::Document;
use crate::content::mentions::Start;
use crate::targets::{Target, place};
use crate::usage::Subject;

const INSTALLING: &str = "install installed installs installing copy cp mv ln clone chmod mkdir or";

pub(super) fn check(skill: &Subject<'_>, document: &Document<'_>, findings: &mut Findings<'_>) {
    if skill.options.targets.is_empty() {
        return;
    }
    let (mut seen, mut first, mut count) = (None, None, 0);
    for mention in document.mentions(skill.name) {
        let written = &document.text[mention.span.clone()];
        let above = written
            .split_once("/skills/")
            .map_or("", |(above, _)| above);
        let is_hidden = |name: &&str| name.len() > 2 && name.starts_with('.');
        let Some(agent) = above.split('/').find(is_hidden) else {
            continue;
        };
        if mention.start != Start::Skill
            || skill
                .inventory
                .paths
                .binary_search(&&*mention.path)
                .is_err()
        {
            continue;
        }
        // A text that names the folders of several agents has thought of this.
        if seen.replace(agent).is_some_and(|other| other != agent) {
            return;
        }
        let sentence = Sentence::around(&document.text, mention.span.clone());
        if !sentence.refuses() && !sentence.follows(4, INSTALLING) {
            first.get_or_insert((mention, above, agent));
            count += 1;
        }
    }
    // A path for another agent is mostly in a passage for that agent alone.
    let is_named = skill.options.levels.is_named(Lint::InstallPath);
    let Some((mention, above, agent)) = first.filter(|it| is_named || it.2 == ".claude") else {
        return;
    };
    let is_elsewhere = |target: &&Target| match target {
        Target::Claude | Target::OpenAi | Target::WellKnown | Target::Plugin => true,
        Target::ClaudeCode => agent != ".claude",
        Target::Copilot if agent == ".github" => false,
        _ => agent != ".agents" && !above.contains(target.name()),
    };
    if let Some(target) = skill.options.targets.iter().find(is_elsewhere) {
        let place = place(*target);
        let message = format!("for {place}, the skill is not installed under `{agent}`");
        let mut help = format!(
            "write `{}`, which starts at the skill's folder",
            mention.path
        );
        if count > 1 {
            help += &format!("; the file has {count} such paths");
        }
        findings.add(Lint::InstallPath, mention.span.clone(), &message, &help);
    }
}
