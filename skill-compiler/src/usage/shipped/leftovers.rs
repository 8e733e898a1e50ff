//! What a conversion or a model that wrote the file left in its Markdown.

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;
use include_skill_format::text::occurrences;

use crate::content::context::is_among;
use crate::content::documents::Document;
use crate::frontmatter::known::known_field;

/// The tags in which models write their calls of tools.
const CALL_TAGS: &str =
    "content parameter invoke function_calls tool_call tool_use file_text write_to_file";

pub(super) fn check(document: &Document<'_>, findings: &mut Findings<'_>) {
    garbled(document, findings);
    stray_tag(document, findings);
    if document.is_manifest() {
        second_frontmatter(document, findings);
    }
}

/// Reports the first place alone, since one conversion made them all.
fn garbled(document: &Document<'_>, findings: &mut Findings<'_>) {
    let text = &*document.text;
    let teaches = |text: &str| {
        let lower = text.to_lowercase();
        ["encod", "mojibake", "garbl", "utf-8", "乱码", "文字化け"]
            .iter()
            .any(|it| lower.contains(it))
    };
    // After U+FFFD, each is the first byte of a common character, as Windows-1252 shows it.
    for lead in ['\u{fffd}', 'â', 'Ã', 'Â', 'ð'] {
        for (at, mark) in text.match_indices(lead).take(10) {
            let next = text[at + mark.len()..].chars().next().unwrap_or(' ');
            let is_garbled = match lead {
                'â' => "€†œ”•š‰\u{80}\u{86}\u{94}".contains(next),
                'Ã' | 'Â' => matches!(next, '\u{80}'..='\u{bf}') && next != '»',
                'ð' => next == 'Ÿ',
                _ => true,
            };
            let is_shown = || match document.code_at(at) {
                Some(code) => code.language.is_none() || teaches(text),
                None => {
                    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
                    teaches(text[start..].lines().next().unwrap_or_default())
                }
            };
            if is_garbled && !is_shown() {
                let message = "this text was garbled, by being read in the wrong encoding";
                let help = "type the character again, and look for more in the file";
                return findings.add(Lint::GarbledText, at..at + mark.len(), message, help);
            }
        }
    }
}

fn stray_tag(document: &Document<'_>, findings: &mut Findings<'_>) {
    let text = document.text.trim_end();
    let mut searches = 0..20;
    for at in occurrences(text, "</", 0) {
        let rest = &text[at + 2..];
        let after =
            rest.trim_start_matches(|it: char| it.is_ascii_alphabetic() || "_:".contains(it));
        let name = &rest[..rest.len() - after.len()];
        let is_left = after == ">" || is_among(name.rsplit(':').next().unwrap_or(name), CALL_TAGS);
        if is_left
            && after.starts_with('>')
            && searches.next().is_some()
            && !text[..at].contains(&format!("<{name}"))
            && document.code_at(at).is_none()
        {
            let message = format!(
                "`</{name}>` closes nothing, and may be left from a model's call of a tool"
            );
            let help = "delete it, and any such markup after it";
            return findings.add(Lint::StrayTag, at..at + name.len() + 3, &message, help);
        }
    }
}

/// Fields between two rules. The first rule may be the one that ends the frontmatter.
fn second_frontmatter(document: &Document<'_>, findings: &mut Findings<'_>) {
    let (mut is_after_rule, mut field) = (true, None);
    for line in document.text[document.body..].lines().take(200) {
        let line = line.trim_start_matches('\u{feff}').trim_end();
        if line == "---" {
            let span = field.take().map(|key| document.span(key));
            if let Some(span) = span.filter(|span| document.code_at(span.start).is_none()) {
                let message = "these fields are outside the frontmatter, so they are only prose";
                let help = "move them into the block at the top of the file";
                return findings.add(Lint::SecondFrontmatter, span, message, help);
            }
            is_after_rule = true;
        } else if is_after_rule && !line.is_empty() && !line.starts_with([' ', '-']) {
            let key = line
                .split_once(':')
                .map(|(key, _)| key)
                .filter(|key| !key.contains(' '));
            is_after_rule = key.is_some();
            field = field.or(key.filter(|key| known_field(key).is_some()));
            field = field.filter(|_| is_after_rule);
        }
    }
}
