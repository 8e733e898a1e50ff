//! Writes a version into a skill's `metadata`, and changes no other byte.

use std::ops::Range;

use include_skill_format::text::json;
use include_skill_format::{Contents, Data, Value};

use super::spans::parse;
use super::yaml::Node;

/// Some bytes, and what replaces them.
type Edit = (Range<usize>, String);

/// The skill with `metadata.version` set. `None` if that cannot be done alone: the metadata is no
/// map, or a YAML alias shares it with another field.
pub fn stamped(data: Data<'_>, version: &str) -> Option<Contents> {
    let (root, _) = parse(data.source)?;
    let mut quoted = String::new();
    json::write_string(version, &mut quoted);
    // YAML has many layouts, so an edit is kept only if the result reads back as it should.
    edits(data.source, &root, &quoted)
        .into_iter()
        .find_map(|(range, text)| {
            let source = [
                data.source.get(..range.start)?,
                &text,
                data.source.get(range.end..)?,
            ]
            .concat();
            let (edited, body) = parse(&source)?;
            let stamp = edited.value().get("metadata")?.get("version")?.as_str();
            if stamp != Some(version) || others(edited.value()) != others(root.value()) {
                return None;
            }
            let mut stamped = Contents::new(source, edited.packed, body, data.resources.to_vec());
            stamped.set_dependencies(&data.dependencies());
            Some(stamped)
        })
}

/// The fields but for `metadata`, and its entries but for `version`.
fn others(root: Value<'_>) -> [Vec<(&str, Value<'_>)>; 2] {
    [(Some(root), "metadata"), (root.get("metadata"), "version")].map(|(map, left_out)| {
        let entries = map.and_then(Value::as_map).into_iter().flatten();
        entries.filter(|(key, _)| *key != left_out).collect()
    })
}

/// The edits that may do it, the smallest first.
fn edits(source: &str, root: &Node, version: &str) -> Vec<Edit> {
    let line_start = |at: usize| source[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let next_line = |at: usize| {
        source[at..]
            .find('\n')
            .map_or(at, |newline| at + newline + 1)
    };
    let indent = |key: &Node| " ".repeat(key.span.start - line_start(key.span.start));
    let insert = |at: usize, text: String| (at..at, text);
    let end = if source[..root.span.start].ends_with("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let entry = format!("version: {version}");

    let Some((key, metadata)) = root.entries().find(|(key, _)| key.text() == "metadata") else {
        let Some(first) = root.children.first() else {
            return Vec::new();
        };
        let indent = indent(first);
        let block = format!("{indent}metadata:{end}{indent}  {entry}{end}");
        return vec![
            insert(root.span.end, block.clone()),
            insert(line_start(first.span.start), block),
            insert(first.span.start, format!("metadata: {{{entry}}}, ")),
        ];
    };
    if let Some((key, old)) = metadata.entries().find(|(key, _)| key.text() == "version") {
        let old_end = source[..old.span.end].trim_end().len().max(key.span.end);
        let value = (old.span.start.min(old_end)..old_end, version.to_owned());
        let colon = source[key.span.end..]
            .find(':')
            .map_or(0, |at| key.span.end + at + 1);
        return vec![value, (key.span.start..old_end.max(colon), entry)];
    }
    let below = |indent: String| insert(next_line(key.span.end), format!("{indent}{entry}{end}"));
    match metadata.children.first() {
        Some(first) => vec![
            below(indent(first)),
            insert(first.span.start, format!("{entry}, ")),
        ],
        None if metadata.value().as_map().is_some()
            || include_skill_format::fields::is_unset(metadata.value()) =>
        {
            vec![
                below(indent(key) + "  "),
                (metadata.span.clone(), format!("{{{entry}}}")),
            ]
        }
        None => Vec::new(),
    }
}
