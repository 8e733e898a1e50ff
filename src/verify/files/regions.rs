//! The parts of a Markdown file between `<!-- include-skill: begin NAME -->` and its `end`.

use std::ops::Range;

#[derive(Default)]
pub(crate) struct Markers {
    /// In order, and never one inside another.
    pub(crate) regions: Vec<Region>,
    /// Those with no partner.
    pub(crate) loose: Vec<Marker>,
}

pub(crate) struct Region {
    pub(crate) begin: Marker,
    pub(crate) inside: Range<usize>,
}

pub(crate) struct Marker {
    pub(crate) name: String,
    pub(crate) span: Range<usize>,
    pub(crate) is_begin: bool,
}

impl Markers {
    pub(crate) fn around(&self, at: usize) -> Option<&str> {
        let next = self.regions.partition_point(|it| it.inside.end <= at);
        let region = self.regions.get(next).filter(|it| it.inside.start <= at)?;
        Some(&region.begin.name)
    }
}

/// `prose` has no code, in which a marker is only being shown.
pub(crate) fn markers(prose: &str) -> Markers {
    let mut markers = Markers::default();
    let mut open: Option<Marker> = None;
    let mut at = 0;
    for part in prose.split_inclusive("-->") {
        match (marker(part, at), open.take()) {
            (Some(marker), begin) if marker.is_begin => {
                markers.loose.extend(begin);
                open = Some(marker);
            }
            (Some(end), Some(begin)) if end.name == begin.name => {
                let inside = begin.span.end..end.span.start;
                markers.regions.push(Region { begin, inside });
            }
            (end, begin) => {
                markers.loose.extend(end);
                open = begin;
            }
        }
        at += part.len();
    }
    markers.loose.extend(open);
    markers
}

/// The marker that `part` ends with.
fn marker(part: &str, at: usize) -> Option<Marker> {
    let (before, comment) = part.strip_suffix("-->")?.rsplit_once("<!--")?;
    let words = comment.trim().strip_prefix("include-skill:")?.trim_start();
    let (verb, name) = words.split_once(char::is_whitespace)?;
    matches!(verb, "begin" | "end").then(|| Marker {
        name: name.trim().to_owned(),
        span: at + before.len()..at + part.len(),
        is_begin: verb == "begin",
    })
}
