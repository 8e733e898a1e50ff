//! Makes the `SKILL.md` that is packed for a target.

use std::path::Path;

use include_skill_format::error::{if_any, invalid};
use include_skill_format::lint::{Group, Levels, Lint};
use include_skill_format::{Data, Error, Resource};

use super::stores::{is_open_field, takes_uploads};
use super::{Subject, read, restriction};
use crate::frontmatter::split::{self, Sections};
use crate::frontmatter::yaml::{self, Node};
use crate::libraries::sink;
use crate::{Content, File, Target};

/// A skill's `SKILL.md`, as a target takes it.
pub struct Fitted {
    /// The text, with no byte order mark.
    pub source: String,
    /// Each field that was left out, and whether it was a restriction or a guard.
    pub left_out: Vec<(String, bool)>,
}

/// Leaves out the fields that `target` refuses.
///
/// # Errors
///
/// If it would refuse the skill even so. The diagnostics name their files under the skill's name.
pub fn fit(skill: Data<'_>, target: Target) -> Result<Fitted, Error> {
    let source = skill.source.trim_start_matches('\u{feff}');
    let (folder, mut levels) = (Path::new(skill.name()), Levels::default());
    // Whoever loaded the skill has judged its format.
    levels.set_group(Group::Correctness, None);
    levels.set_lint(Lint::RefusedField, None);
    let mut findings = sink(&levels);
    let Some((sections, tree)) = read(source, &mut findings) else {
        return Err(invalid(&findings.finish(folder, source)));
    };
    let files: Vec<File> = skill.resources.iter().map(file).collect();
    Subject::new(source, &tree, sections.body, &files).check(target, &mut findings);
    if_any(&findings.finish(folder, source))?;

    let stays = |key: &Node| !takes_uploads(target) || is_open_field(key.text());
    let going = tree.entries().filter(|(key, _)| !stays(key));
    let left_out: Vec<_> = going
        .map(|(key, value)| {
            (
                key.text().to_owned(),
                restriction(key.text(), value.value()).is_some(),
            )
        })
        .collect();
    let (before, after) = (
        &source[..sections.frontmatter.start],
        &source[sections.frontmatter.end..],
    );
    let fields = kept_fields(source, &sections, &tree, stays);
    Ok(Fitted {
        source: format!("{before}{fields}{after}"),
        left_out,
    })
}

fn file(resource: &Resource) -> File {
    File {
        path: resource.path().to_owned(),
        size: resource.bytes().len() as u64,
        executable: resource.is_executable(),
        content: Content::Memory(resource.clone()),
    }
}

/// The frontmatter without the lines of the fields that go.
///
/// Cutting lines does not do if the fields share a line, one refers to another's anchor, or a value
/// is YAML only to a lenient reader. Then the fields that stay are written anew.
fn kept_fields(
    source: &str,
    sections: &Sections,
    tree: &Node,
    stays: impl Fn(&Node) -> bool,
) -> String {
    let mut keys = tree.entries().map(|(key, _)| key).peekable();
    let (mut cut, mut is_kept) = (String::new(), true);
    for (line, _) in split::lines(source, sections.frontmatter.clone()) {
        while let Some(key) = keys.next_if(|key| key.span.start < line.end) {
            is_kept = stays(key);
        }
        cut.push_str(if is_kept { &source[line] } else { "" });
    }
    let kept = || tree.entries().filter(|(key, _)| stays(key));
    let is_faithful = |root: Node| {
        let same = |((_, before), (_, after)): ((&Node, &Node), (&Node, &Node))| {
            before.packed == after.packed
        };
        let keys = root.entries().map(|(key, _)| key.text());
        keys.eq(kept().map(|(key, _)| key.text()))
            && (kept().count() == tree.entries().count() || kept().zip(root.entries()).all(same))
    };
    if yaml::parse(&cut, 0).ok().flatten().is_some_and(is_faithful) {
        return cut;
    }
    let line = |(key, value): (&Node, &Node)| {
        let is_plain = key
            .text()
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(&byte));
        let name = if is_plain {
            key.text().to_owned()
        } else {
            key.value().to_json()
        };
        format!("{name}: {}\n", value.value().to_json())
    };
    kept().map(line).collect()
}
