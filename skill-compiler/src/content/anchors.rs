//! The anchors of a Markdown file, as GitHub makes them.

use std::collections::{BTreeMap, BTreeSet};

use include_skill_format::check::is_mark;

use super::documents::Document;
use crate::libraries::commonmark;

/// Those of the `#` headings, found without parsing. Most links lead to one of them.
pub(super) fn quick(document: &Document<'_>) -> BTreeSet<String> {
    let mut titles = Vec::new();
    for line in document.text[document.body..].split('\n') {
        if matches!(line.as_bytes(), [b'#', ..])
            && document.code_at(document.span(line).start).is_none()
        {
            titles.extend(line.trim_start_matches('#').strip_prefix(' '));
        }
    }
    numbered(titles)
}

/// Those of every heading, and those that are written out.
pub(super) fn all(document: &Document<'_>) -> BTreeSet<String> {
    let (titles, html) = commonmark::headings_and_html(&document.text[document.body..]);
    let in_html = html.split("<h").filter_map(|rest| {
        let (_, inner) = rest
            .strip_prefix(['1', '2', '3', '4', '5', '6'])?
            .split_once('>')?;
        inner.split('<').next()
    });
    let mut anchors = numbered(titles.iter().map(String::as_str).chain(in_html));
    // GitHub knows no `{#name}`, but whoever writes one means it, and a model reads it so.
    let named = titles
        .iter()
        .filter_map(|title| title.rsplit_once("{#")?.1.split('}').next());
    let attributes = ["id=", "name="]
        .into_iter()
        .flat_map(|key| html.split(key).skip(1));
    let values = attributes.filter_map(|rest| {
        rest.trim_start_matches(['"', '\''])
            .split(['"', '\'', '>', ' '])
            .next()
    });
    anchors.extend(named.chain(values).map(comparable));
    anchors
}

/// The first line with each anchor, of all that look like headings: those in blocks of code too.
pub(super) fn lines(document: &Document<'_>) -> BTreeMap<String, usize> {
    let mut lines = BTreeMap::new();
    for (index, line) in document.text.split('\n').enumerate() {
        if let [b'#', ..] = line.as_bytes() {
            let anchor = slug(line.trim_start_matches('#'));
            lines.entry(anchor).or_insert(index + 1);
        }
    }
    lines
}

/// An anchor in the form that the sets hold. Letter case does not count, nor does the selector that
/// GitHub keeps of an emoji.
pub(super) fn comparable(anchor: &str) -> String {
    let anchor = anchor.strip_prefix("user-content-").unwrap_or(anchor);
    anchor.to_lowercase().replace(['\u{fe0f}', '\u{200d}'], "")
}

/// A title that comes again gets `-1`, `-2` and so on.
fn numbered<'a>(titles: impl IntoIterator<Item = &'a str>) -> BTreeSet<String> {
    let (mut anchors, mut repeats) = (BTreeSet::new(), BTreeMap::<String, usize>::new());
    for slug in titles.into_iter().map(slug) {
        let mut anchor = slug.clone();
        while !anchors.insert(anchor) {
            let count = repeats.entry(slug.clone()).or_default();
            *count += 1;
            anchor = format!("{slug}-{count}");
        }
    }
    anchors
}

fn slug(title: &str) -> String {
    let mut slug = String::with_capacity(title.len());
    for letter in title.trim().chars() {
        match letter {
            ' ' => slug.push('-'),
            'a'..='z' | '0'..='9' | '-' | '_' => slug.push(letter),
            'A'..='Z' => slug.push(letter.to_ascii_lowercase()),
            '\0'..='\u{7f}' | '\u{fe0f}' | '\u{200d}' => {}
            _ if letter.is_alphanumeric() || is_mark(letter) => slug.extend(letter.to_lowercase()),
            _ => {}
        }
    }
    slug
}
