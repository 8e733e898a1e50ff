//! Whether a path in another letter case is a slip. Beside a skill's `design.md`, `DESIGN.md` may
//! as well be the user's, and a fix must not make one file of the two.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use include_skill_format::check::is_in_skill_folder;

use super::context::Context;
use super::documents::{Document, is_markdown};
use super::evidence::Evidence;
use super::mentions::{Mention, Start};

pub(super) struct Spellings<'a> {
    evidence: &'a Evidence<'a>,
    document: &'a Document<'a>,
    /// The paths that the page sends its reader to, and never makes or calls someone else's.
    at_hand: OnceCell<BTreeSet<String>>,
}

impl<'a> Spellings<'a> {
    pub(super) fn new(evidence: &'a Evidence<'a>, document: &'a Document<'a>) -> Self {
        Self {
            evidence,
            document,
            at_hand: OnceCell::new(),
        }
    }

    /// Whether the mention can only mean the skill's file `own`.
    pub(super) fn is_slip(&self, mention: &Mention, own: &str) -> bool {
        if mention.start == Start::Skill {
            return true;
        }
        let context = Context::new(self.document, mention);
        if context.is_beside(own) || context.disowns() {
            return false;
        } else if is_in_skill_folder(own) {
            return true;
        }
        // An author who spells the name right elsewhere may be telling two files apart.
        let is_miscased = !own.ends_with(mention.path.rsplit('/').next().unwrap_or(own));
        !(is_miscased && self.evidence.is_named(own)) && self.at_hand().contains(&mention.path)
    }

    fn at_hand(&self) -> &BTreeSet<String> {
        self.at_hand.get_or_init(|| {
            let (mut sent, mut disowned) = (BTreeSet::new(), Vec::new());
            for mention in self.document.mentions(self.evidence.skill.name) {
                let context = Context::new(self.document, mention);
                if context.disowns() {
                    disowned.push(&mention.path);
                } else if context.points_to_it()
                    || (context.is_run() && !is_markdown(&mention.path))
                {
                    sent.insert(mention.path.clone());
                }
            }
            for path in disowned {
                sent.remove(path);
            }
            sent
        })
    }
}
