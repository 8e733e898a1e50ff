//! What the checks leave to their caller.

use super::link_scan::{Link, sure_links};
use crate::diagnostic::{Draw, plain};
use crate::text::near::{Distance, rewritten};

/// The compiler has libraries for these jobs. The builder has none, whatever is linked, so that no
/// feature changes its answer.
pub struct Tools {
    /// The links of a text, given the candidates.
    pub links: fn(&str, Vec<Link>) -> Vec<Link>,
    /// How far apart two names are.
    pub distance: Distance,
    /// Whether two names look the same.
    pub same_text: fn(&str, &str) -> bool,
    /// How diagnostics are shown.
    pub draw: Draw,
}

impl Tools {
    /// Those that need no other crate.
    pub const BUILT_IN: Self = Self {
        links: sure_links,
        distance: rewritten,
        same_text: str::eq,
        draw: Draw(plain),
    };
}
