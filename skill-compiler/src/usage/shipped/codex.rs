//! What Codex would ignore in `agents/openai.yaml`.

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;
use include_skill_format::places::agents::CODEX_SETTINGS;
use include_skill_format::places::paths::normalise;

use crate::content::context::is_among;
use crate::content::documents::Document;
use crate::frontmatter::yaml::{self, Node};
use crate::libraries::nearest;
use crate::targets::Target;
use crate::usage::Subject;

/// Each section, with its keys.
const SECTIONS: [(&str, &str); 3] = [
    (
        "interface",
        "display_name short_description icon_small icon_large brand_color default_prompt",
    ),
    ("policy", "allow_implicit_invocation products"),
    ("dependencies", "tools"),
];

pub(super) fn check(skill: &Subject<'_>, document: &Document<'_>, findings: &mut Findings<'_>) {
    if document.path != CODEX_SETTINGS || !skill.options.targets.contains(&Target::Codex) {
        return;
    }
    let text = document.text.trim_start_matches('\u{feff}');
    let Ok(Some(root)) = yaml::parse(text, document.span(text).start) else {
        return;
    };
    let mut report = |key: &Node, help: Option<String>| {
        if let Some(help) = help {
            let message = format!("Codex cannot use this `{}`", key.text());
            findings.add(Lint::CodexSettings, key.span.clone(), &message, &help);
        }
    };
    for (section, entries) in root.entries() {
        let Some((_, keys)) = SECTIONS.iter().find(|(name, _)| *name == section.text()) else {
            report(
                section,
                misplaced(section.text(), "interface policy dependencies"),
            );
            continue;
        };
        let is_map = entries.value().as_map().is_some() || entries.value().is_null();
        report(
            section,
            (!is_map).then(|| format!("give it a map, with keys among: {keys}")),
        );
        for (key, value) in entries.entries() {
            let help = match is_among(key.text(), keys) {
                true => fault(skill, key.text(), value).map(str::to_owned),
                false => misplaced(key.text(), keys),
            };
            report(key, help);
        }
    }
}

/// The help for a key that is none of those expected. One that is like none may be a later Codex's.
fn misplaced(key: &str, expected: &str) -> Option<String> {
    match SECTIONS.iter().find(|(_, keys)| is_among(key, keys)) {
        Some((section, _)) => Some(format!("move it under `{section}:`")),
        None => nearest(key, expected.split(' ')).map(|near| format!("did you mean `{near}`?")),
    }
}

fn fault(skill: &Subject<'_>, key: &str, value: &Node) -> Option<&'static str> {
    let text = value.text();
    let (is_sound, help) = match key {
        "allow_implicit_invocation" => (
            value.value().as_bool().is_some(),
            "write `true` or `false`, without quotes",
        ),
        "products" | "tools" => (value.value().as_list().is_some(), "write a list"),
        _ if !value.children.is_empty() => (false, "write one string"),
        "display_name" => (text.chars().count() <= 64, "keep it to 64 characters"),
        "brand_color" => {
            let digits = text.strip_prefix('#').unwrap_or_default();
            let is_colour = digits.len() == 6 && digits.bytes().all(|it| it.is_ascii_hexdigit());
            (is_colour, "write `\"#RRGGBB\"`, in quotes")
        }
        // In a plugin, an icon may be among the plugin's own assets.
        "icon_small" | "icon_large" if !text.starts_with("../") => {
            let is_asset =
                |path: String| path.starts_with("assets/") && !skill.inventory.lacks(&path);
            (
                normalise(text).is_some_and(is_asset),
                "name a file that the skill has under `assets/`",
            )
        }
        _ => (text.chars().count() <= 1024, "keep it to 1,024 characters"),
    };
    (!is_sound).then_some(help)
}
