//! The level of each lint, under the options in force.

use super::{Group, Level, Lint};

/// The level of each lint, where `None` is allowed.
#[derive(Clone, Debug, Default)]
pub struct Levels {
    lints: Vec<(Lint, Option<Level>)>,
    groups: Vec<(Group, Option<Level>)>,
    /// What becomes of whatever would warn, and whether that was set through `strict`.
    warnings: Vec<(bool, Option<Level>)>,
}

impl Levels {
    /// A lint's own setting beats its group's, and a later setting beats an earlier one.
    #[inline]
    pub fn get(&self, lint: Lint) -> Option<Level> {
        let group = lint.group();
        let set = last(&self.lints, lint).or_else(|| last(&self.groups, group));
        let level = set.unwrap_or(group.level());
        // A build that denies `warnings` must outlive the lints that came after it was written.
        let applies = |(is_strict, level): &&(bool, Option<Level>)| {
            // Nor does mending a fault fail one, by leaving its entry in the baseline.
            let is_raised = group.is_in_warnings() || (*is_strict && lint != Lint::StaleBaseline);
            is_raised || *level != Some(Level::Error)
        };
        match self.warnings.iter().rfind(applies) {
            Some((_, raised)) if level == Some(Level::Warning) => *raised,
            _ => level,
        }
    }

    /// Whether an option has this lint's own name. Some then report what they are less sure of, too.
    #[inline]
    pub fn is_named(&self, lint: Lint) -> bool {
        last(&self.lints, lint).is_some()
    }

    /// Sets one lint.
    #[inline]
    pub fn set_lint(&mut self, lint: Lint, level: Option<Level>) {
        self.lints.push((lint, level));
    }

    /// Sets the lints of a group that have no setting of their own.
    #[inline]
    pub fn set_group(&mut self, group: Group, level: Option<Level>) {
        self.groups.push((group, level));
    }

    /// Sets whatever would warn, by the name `strict` or by `warnings`.
    #[inline]
    pub fn set_warnings(&mut self, is_strict: bool, level: Option<Level>) {
        self.warnings.push((is_strict, level));
    }

    /// Adds settings that come after these.
    #[inline]
    pub fn extend(&mut self, later: &Self) {
        self.lints.extend(&later.lints);
        self.groups.extend(&later.groups);
        self.warnings.extend(&later.warnings);
    }

    /// Forgets what was denied.
    #[inline]
    pub fn soften(&mut self) {
        const DENIED: Option<Level> = Some(Level::Error);
        self.lints.retain(|(_, level)| *level != DENIED);
        self.groups.retain(|(_, level)| *level != DENIED);
        self.warnings.retain(|(_, level)| *level != DENIED);
    }
}

fn last<K: PartialEq>(settings: &[(K, Option<Level>)], key: K) -> Option<Option<Level>> {
    let (_, level) = settings.iter().rfind(|(known, _)| *known == key)?;
    Some(*level)
}
