//! Reads the frontmatter into a map, recovering from the faults that have one meaning.

pub(crate) mod fields;
pub(crate) mod hooks;
pub(crate) mod known;
pub(crate) mod matchers;
mod quotes;
mod spans;
pub(crate) mod split;
mod stamp;
pub(crate) mod yaml;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use include_skill_format::check::{self, Findings};
use include_skill_format::lint::Lint;
use include_skill_format::value::Kind;

use self::known::{is_hint, known_field};
pub use self::spans::Spans;
pub use self::stamp::stamped;
use self::yaml::Node;

pub(crate) fn read(source: &str, range: Range<usize>, findings: &mut Findings<'_>) -> Option<Node> {
    if !check::frontmatter_size(range.clone(), findings) {
        return None;
    }
    let mut parsed = yaml::parse(&source[range.clone()], range.start);
    let mut unquoted = Vec::new();
    if parsed.is_err() {
        unquoted = quotes::unquoted_values(source, range.clone(), findings);
        parsed = yaml::parse(
            &quotes::masked(source, range.clone(), &unquoted),
            range.start,
        );
    }
    let is_map = |root: &Option<Node>| root.iter().all(|root| root.value().as_map().is_some());
    let is_invalid = parsed.as_ref().map_or_else(
        |fault| fault.lint == Lint::InvalidYaml,
        |root| !is_map(root),
    );
    let blank = is_invalid
        .then(|| quotes::odd_blank(source, range.clone()))
        .flatten();
    if let Some(blank) = blank {
        blank.report(Lint::InvalidYaml, findings);
        return None;
    }
    let root = parsed
        .map_err(|fault| {
            let fix = quotes::fix(source, range.clone(), &fault);
            let help = fix.as_deref().unwrap_or(fault.help);
            findings.add(fault.lint, fault.span, &fault.message, help);
        })
        .ok()?;
    let mut children = match root {
        Some(root) if root.value().as_map().is_some() => root.children,
        Some(root) if !root.value().is_null() => {
            let help = "write one `key: value` a line, with a plain colon and a space";
            findings.add(
                Lint::InvalidYaml,
                root.span,
                "the frontmatter is not a map of fields",
                help,
            );
            return None;
        }
        _ => Vec::new(),
    };
    for pair in children.chunks_exact_mut(2) {
        let span = pair[1].span.clone();
        let written = source.get(span.clone()).unwrap_or_default();
        let was_masked = unquoted
            .binary_search_by_key(&span.start, |value| value.start)
            .is_ok();
        if was_masked || (is_hint(pair[0].text()) && written.starts_with(['[', '{'])) {
            pair[1] = Node::scalar(Kind::Text, &written.trim().replace("\r\n", "\n"), span);
        }
    }
    let root = Node::collection(Kind::Map, children, range);
    duplicates(&root, true, &mut BTreeSet::new(), findings);
    Some(root)
}

/// `reported` keeps the aliases of one map from reporting it again.
fn duplicates(
    node: &Node,
    is_root: bool,
    reported: &mut BTreeSet<usize>,
    findings: &mut Findings<'_>,
) {
    let mut seen = BTreeMap::new();
    for (key, _) in node.entries() {
        let name = key.text();
        let identity = known_field(name).filter(|_| is_root).unwrap_or(name);
        if let Some(first) = seen.insert(identity.to_owned(), name.to_owned())
            && reported.insert(key.span.start)
        {
            let message = if first == name {
                format!("`{name}` is set twice")
            } else {
                format!("`{name}` and `{first}` are the same field")
            };
            findings.add(
                Lint::DuplicateField,
                key.span.clone(),
                &message,
                "keep one of the two",
            );
        }
    }
    for child in &node.children {
        duplicates(child, false, reported, findings);
    }
}
