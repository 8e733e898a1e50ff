//! What should not travel with a skill: hidden text and credentials.

use include_skill_format::check::{self, Findings};
use include_skill_format::lint::Lint;
use include_skill_format::text::credentials::{self, Credential};

use super::documents::Document;

pub(super) fn check(document: &Document<'_>, findings: &mut Findings<'_>) {
    if !document.is_manifest() {
        check::hidden_text(Lint::HiddenCharacter, &document.text, findings);
    }
    if findings.wants(Lint::EmbeddedSecret) {
        let is_real = |found: &Credential| {
            // Whoever makes up a token tends to count, or to go through the alphabet.
            let secret = document.text[found.secret.clone()].to_ascii_lowercase();
            !["1234567", "abcdefg", "abc123", "fake", "test"]
                .iter()
                .any(|run| secret.len() < 200 && secret.contains(run))
                && !is_labelled_example(&document.text[..found.span.start])
        };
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
    [
        "example",
        "e.g.",
        "fake",
        "dummy",
        "testprivate",
        "test_private",
    ]
    .iter()
    .any(|word| label.contains(word))
}
