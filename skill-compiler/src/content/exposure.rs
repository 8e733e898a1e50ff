//! What should not travel with a skill: hidden text, credentials, and its author's own paths.

use std::cell::OnceCell;

use include_skill_format::check::{self, Findings};
use include_skill_format::lint::Lint;
use include_skill_format::text::credentials::{self, Credential};
use include_skill_format::text::occurrences;

use super::context::is_among;
use super::documents::Document;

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

pub(super) fn check(document: &Document<'_>, findings: &mut Findings<'_>) {
    if !document.is_manifest() {
        check::hidden_text(Lint::HiddenCharacter, &document.text, findings);
    }
    if findings.wants(Lint::EmbeddedSecret) {
        let is_real =
            |credential: &Credential| !is_labelled_example(&document.text[..credential.span.start]);
        for credential in credentials::find(&document.text)
            .into_iter()
            .filter(is_real)
        {
            let message = format!(
                "`{}` holds what looks like {}",
                document.path, credential.kind
            );
            let help = "revoke it, and have the skill read it from an environment variable";
            findings.add(Lint::EmbeddedSecret, credential.span, &message, help);
        }
    }
    if findings.wants(Lint::HomePath) && !document.is_fixture() {
        home_paths(document, findings);
    }
}

/// Whether the last few words of a line say that what follows is made up.
fn is_labelled_example(before: &str) -> bool {
    let line = before
        .chars()
        .rev()
        .take(32)
        .take_while(|last| *last != '\n');
    let line: String = line.collect::<Vec<_>>().into_iter().rev().collect();
    let label = line.to_lowercase().replace("example.", "");
    ["example", "e.g.", "fake", "dummy"]
        .iter()
        .any(|word| label.contains(word))
}

fn home_paths(document: &Document<'_>, findings: &mut Findings<'_>) {
    let text = &*document.text;
    let users = occurrences(text, "Users", 0).map(|at| (at, "Users"));
    let homes = occurrences(text, "/home/", 0).map(|at| (at + 1, "home"));
    // There, a home is that of an account on the other machine.
    let is_remote = OnceCell::new();
    let is_remote = || {
        *is_remote.get_or_init(|| {
            ["ssh ", "SSH", "docker", "Docker"]
                .iter()
                .any(|word| text.contains(word))
        })
    };
    for (at, folder) in users.chain(homes) {
        let Some((start, name)) = home_at(text, at, folder) else {
            continue;
        };
        let home = &text[start..document.span(name).end];
        let mut names = text[start + home.len()..]
            .split(['/', '\\', '\n', ' '])
            .take(8);
        let is_agents =
            names.any(|name| matches!(name, "skills" | ".claude" | ".codex" | ".agents"));
        let is_example = document.is_markdown && is_among(&name.to_lowercase(), EXAMPLE_NAMES);
        if is_example
            || !is_agents && (is_sample(document, start) || (folder == "home" && is_remote()))
        {
            continue;
        }
        let message = format!("`{home}` is one person's home folder, and no other machine has it");
        let help = "name the skill's own files from its folder, and others from `~`";
        findings.add(Lint::HomePath, document.span(home), &message, help);
    }
}

/// Whether this is sample data, or the output of some program.
fn is_sample(document: &Document<'_>, at: usize) -> bool {
    let code = document.is_markdown.then(|| document.code_at(at)).flatten();
    let language = code.and_then(|code| code.language.as_deref());
    let before = document.text[..at]
        .trim_end_matches(['"', '\''])
        .strip_suffix(' ');
    let programs = ["cd", "sh", "python", "python3", "node"];
    let is_command =
        before.is_some_and(|before| programs.iter().any(|name| before.ends_with(name)));
    let path = document.path.to_ascii_lowercase();
    (matches!(language, Some("" | "text" | "txt" | "log" | "output")) && !is_command)
        || ["sample", "example", "mock", "test"]
            .iter()
            .any(|word| path.contains(word))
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
