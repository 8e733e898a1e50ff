//! The scanner against a whole CommonMark parser.

use pulldown_cmark::{Event, Parser, Tag};

use super::{code, is_in_code};

const MARGINS: [&str; 15] = [
    "", "", "", "", " ", "  ", "   ", "    ", "> ", ">", "- ", "-", "* ", "1. ", "2) ",
];
// No tab comes before a `>`, which pulldown-cmark takes for a quote and the specification does not.
const CONTENTS: [&str; 22] = [
    "",
    "",
    "",
    "x",
    "x",
    "\tx",
    "\t```",
    "`x`",
    "x `",
    "`` x",
    "\\`x",
    "```",
    "```",
    "````",
    "~~~",
    "```x",
    "```\u{a0}",
    "# x `",
    "#x",
    "===",
    "--",
    "* * *",
];

#[test]
fn code_is_where_commonmark_finds_it() {
    let mut state = 1_u64;
    let mut pick = |among: &[&'static str]| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        among[(state >> 33) as usize % among.len()]
    };
    for _ in 0..20_000 {
        let mut text = String::new();
        for _ in 0..5 {
            text.extend([pick(&MARGINS), pick(&MARGINS), pick(&CONTENTS), "\n"]);
        }
        let is_code =
            |event: &Event<'_>| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
        let events = Parser::new(&text).into_offset_iter();
        let theirs: Vec<_> = events.filter(|(event, _)| is_code(event)).collect();
        let ours = code(&text);
        for (at, _) in text.match_indices('x') {
            let expected = theirs.iter().any(|(_, range)| range.contains(&at));
            assert_eq!(is_in_code(&ours, at), expected, "at {at} of {text:?}");
        }
    }
}
