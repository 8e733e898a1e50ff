//! Text that a model reads and a reviewer does not see.

use super::Findings;
use crate::lint::Lint;
use crate::text::is_hidden;

const BLACK_FLAG: char = '\u{1f3f4}';
const CANCEL_TAG: char = '\u{e007f}';

/// Reports the characters that a reader of the text cannot see.
#[inline]
pub fn hidden_text(lint: Lint, source: &str, findings: &mut Findings<'_>) {
    // Macros run unoptimised, where only `memchr` is fast, which `str::contains` avoids. Every tag
    // character starts with the byte F3, and each of the others with E2.
    let mut bidi = ('\u{202a}'..='\u{202e}').chain('\u{2066}'..='\u{2069}');
    let bytes = source.as_bytes();
    let has_bidi = bytes.contains(&0xe2) && bidi.any(|mark| source.find(mark).is_some());
    if !has_bidi && !bytes.contains(&0xf3) {
        return;
    }
    let mut start = 0;
    for line in source.split_inclusive('\n') {
        if let Some((at, character)) = first_hidden(line) {
            let message = format!(
                "the line holds the hidden character U+{:04X}",
                u32::from(character)
            );
            let run = line[at..].chars().take_while(|&next| is_hidden(next));
            let span = start + at..start + at + run.map(char::len_utf8).sum::<usize>();
            findings.add(lint, span, &message, "delete it, or type the line afresh");
        }
        start += line.len();
    }
}

#[inline]
fn first_hidden(line: &str) -> Option<(usize, char)> {
    let mut flag_end = 0;
    line.char_indices().find(|&(at, character)| {
        if character == BLACK_FLAG {
            let tags = at + BLACK_FLAG.len_utf8();
            flag_end = tags + flag_tags(&line[tags..]);
        }
        at >= flag_end && is_hidden(character)
    })
}

/// The length of the region code that makes a black flag into, say, the flag of Wales.
#[inline]
fn flag_tags(text: &str) -> usize {
    let is_code = |tag: &char| matches!(tag, '\u{e0030}'..='\u{e0039}' | '\u{e0061}'..='\u{e007a}');
    let count = text.chars().take(7).take_while(is_code).count();
    let length = count * CANCEL_TAG.len_utf8();
    if count >= 3 && text[length..].starts_with(CANCEL_TAG) {
        length + CANCEL_TAG.len_utf8()
    } else {
        0
    }
}
