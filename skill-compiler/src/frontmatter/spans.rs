//! Where the frontmatter of a finished skill stands in its source. A `Skill` does not store that.

use std::ops::Range;

use include_skill_format::Data;
use include_skill_format::lint::Levels;

use super::split;
use super::yaml::Node;
use crate::frontmatter;
use crate::libraries::sink;

/// The place of each scalar of a skill's frontmatter.
pub struct Spans<'a> {
    fields: &'a str,
    /// Where each starts in the packed fields, and its span in the source.
    scalars: Vec<(usize, Range<usize>)>,
}

impl<'a> Spans<'a> {
    /// Parses the frontmatter again.
    pub fn new(skill: Data<'a>) -> Self {
        let (fields, mut scalars) = (skill.fields, Vec::new());
        if let Some((root, _)) = parse(skill.source).filter(|(root, _)| root.packed == fields) {
            collect(&root, 0, &mut scalars);
        }
        Self { fields, scalars }
    }

    /// The span of the scalar that holds `text`, which an accessor of the skill has lent.
    pub fn of(&self, text: &str) -> Option<Range<usize>> {
        let offset = text
            .as_ptr()
            .addr()
            .checked_sub(self.fields.as_ptr().addr());
        let offset = offset.filter(|&offset| offset <= self.fields.len())?;
        let after = self.scalars.partition_point(|(start, _)| *start < offset);
        Some(self.scalars[..after].last()?.1.clone())
    }
}

fn collect(node: &Node, start: usize, scalars: &mut Vec<(usize, Range<usize>)>) {
    if node.children.is_empty() {
        scalars.push((start, node.span.clone()));
    }
    let content: usize = node.children.iter().map(|child| child.packed.len()).sum();
    let mut start = start + node.packed.len() - content;
    for child in &node.children {
        collect(child, start, scalars);
        start += child.packed.len();
    }
}

/// The frontmatter, and where the body starts.
pub(crate) fn parse(source: &str) -> Option<(Node, usize)> {
    let levels = Levels::default();
    let mut findings = sink(&levels);
    let sections = split::split(source, &mut findings)?;
    let root = frontmatter::read(source, sections.frontmatter, &mut findings)?;
    Some((root, sections.body))
}
