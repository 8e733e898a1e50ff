//! Paths into the author's home folder, where the skill relies on them.
//!
//! Most such paths in real skills harm nobody: they are in samples of output, notes and comments.

use std::cell::OnceCell;

use include_skill_format::check::{Findings, extension};
use include_skill_format::lint::{Levels, Lint};
use include_skill_format::text::occurrences;

use super::context::{Context, Setting, is_among};
use super::documents::Document;
use super::mentions::{Mention, Start};

const SCRIPTS: &str =
    "py sh bash zsh fish js mjs cjs ts ps1 bat cmd rb pl php r R go rs swift applescript";

/// Names that stand for anyone, or for the account that a container or a service runs under.
const NOBODY: &str = "admin administrator agent all app azureuser build builder ci claude coder \
    codespace default demo deploy dev developer docker example foo gitpod guest jdoe jenkins johndoe \
    jovyan jupyter linuxbrew logfiles me node nonroot oai opc pi public root runner sandbox service \
    shared site someone test ubuntu vagrant vscode worker www xxx";

/// Names that a manual gives to its reader.
const EXAMPLE_NAMES: &str = "alex alice bob jane joe john";

/// Starts of the names of folders that are often put beside the homes, and belong to nobody.
const STORES: &str = "anaconda data desktop documents downloads miniconda models pictures projects \
    share tmp work";

/// Unless an option names the lint, Markdown counts only where it runs the path.
pub(super) fn check(
    document: &Document<'_>,
    skill: &str,
    levels: &Levels,
    findings: &mut Findings<'_>,
) {
    if !findings.wants(Lint::HomePath) || document.is_fixture() {
        return;
    }
    let text = &*document.text;
    let users = occurrences(text, "Users", 0).map(|at| (at, "Users"));
    let homes = occurrences(text, "/home/", 0).map(|at| (at + 1, "home"));
    // There, a home is that of an account on the other machine.
    let is_remote = OnceCell::new();
    let is_remote = || {
        let signs = ["ssh ", "SSH", "docker", "Docker"];
        *is_remote.get_or_init(|| signs.iter().any(|word| text.contains(word)))
    };
    for (at, folder) in users.chain(homes) {
        let Some((start, name)) = home_at(text, at, folder) else {
            continue;
        };
        let span = start..document.span(name).end;
        let rest = text[span.end..]
            .split([' ', '\n', '"', '`'])
            .next()
            .unwrap_or_default();
        let mut names = rest.split(['/', '\\']).take(12);
        let is_own =
            names.any(|name| name == "skills") && names.any(|name| name.starts_with(skill));
        let is_example = document.is_markdown && is_among(&name.to_lowercase(), EXAMPLE_NAMES);
        if is_example || (!is_own && folder == "home" && is_remote()) {
            continue;
        }
        let mention = Mention {
            span: span.clone(),
            path: String::new(),
            start: Start::Bare,
        };
        let context = Context::new(document, &mention);
        if is_relied_on(document, &context, is_own, levels.is_named(Lint::HomePath)) {
            let home = &text[span.clone()];
            let message =
                format!("`{home}` is one person's home folder, and no other machine has it");
            let help = "name the skill's own files from its folder, and others from `~`";
            findings.add(Lint::HomePath, span, &message, help);
        }
    }
}

/// `is_own` is for a path to the skill itself, which is seldom made up.
fn is_relied_on(
    document: &Document<'_>,
    context: &Context<'_>,
    is_own: bool,
    is_named: bool,
) -> bool {
    let path = document.path.to_ascii_lowercase();
    let is_sample = ["sample", "example", "mock", "test", "fixture"]
        .iter()
        .any(|word| path.contains(word));
    if context.is_comment
        || context.is_fallback()
        || context.is_example()
        || document.is_history()
        || (is_sample && !is_own)
    {
        return false;
    }
    if !document.is_markdown {
        let is_script = extension(document.path).is_some_and(|kind| is_among(kind, SCRIPTS));
        // Data, such as a log, records a path and does not depend on it.
        // Deep in a program it is often a guess, or a text.
        let is_fixed = is_own || context.is_at_top() || extension(document.path) == Some("sh");
        return is_fixed && (is_script || document.text.starts_with("#!"));
    }
    context.is_interpreted() || (is_named && (is_own || context.setting != Setting::Listing))
}

/// Where the path starts, and whose it is, if `folder` at `at` is the one that holds all homes.
fn home_at<'a>(text: &'a str, at: usize, folder: &str) -> Option<(usize, &'a str)> {
    let separator = ["\\\\", "\\", "/"]
        .into_iter()
        .find(|mark| text[..at].ends_with(mark))?;
    let before = &text[..at - separator.len()];
    let drive = before
        .strip_suffix(':')
        .and_then(|rest| rest.strip_suffix(|letter: char| letter.is_ascii_alphabetic()));
    let start = drive
        .filter(|rest| !rest.ends_with(char::is_alphanumeric))
        .unwrap_or(before);
    let is_inner =
        start.ends_with(|last: char| last.is_alphanumeric() || "._-}>)*/".contains(last));
    if (is_inner && !start.ends_with("file://") && !start.ends_with("file:///"))
        || (separator != "/" && drive.is_none())
    {
        return None;
    }
    let rest = text[at + folder.len()..].strip_prefix(separator)?;
    let is_name = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
    let (name, after) = rest.split_at(rest.find(|letter| !is_name(letter))?);
    let inside = after.strip_prefix(separator)?;
    let lower = name.to_lowercase();
    let is_anyone = ["user", "you", "my", "name", "."]
        .iter()
        .any(|word| lower.starts_with(word))
        || lower.ends_with("user")
        || NOBODY.split(' ').any(|known| known == lower)
        || STORES.split(' ').any(|store| lower.starts_with(store))
        // Linux accounts are in lower case, and products that install themselves there are not.
        || (folder == "home" && name != lower);
    let is_real = name.len() > 1
        && !is_anyone
        && !["...", "my", "your", "path/to"]
            .iter()
            .any(|start| inside.starts_with(start));
    is_real.then_some((start.len(), name))
}
