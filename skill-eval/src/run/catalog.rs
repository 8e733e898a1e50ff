//! Chooses the skills that a run has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use include_skill_core::{Loader, Resource, Skill, inner};
use include_skill_format::places::paths::slashed;
use include_skill_format::places::siblings;
use include_skill_runtime::Runtime;

use crate::error::Error;
use crate::recording::file::Recording;
use crate::suite::{Eval, Evals, SkillFolder, Slot};

/// Every skill is without its `evals/`, where a model could read the expected answers.
pub(super) struct Catalog {
    of_host: BTreeMap<String, Skill>,
    loader: Loader,
    /// The skills under the paths that were given.
    given: Vec<Arc<SkillFolder>>,
    /// Those, and the ones that were loaded from beside them, by their real paths.
    known: Mutex<BTreeMap<PathBuf, Arc<SkillFolder>>>,
}

pub(super) struct Skills {
    /// `None` in a baseline.
    pub(super) own: Option<Skill>,
    /// The others in the catalog.
    pub(super) offered: Vec<Skill>,
    /// Siblings that are there for their files, and not in the catalog.
    pub(super) beside: Vec<Skill>,
    /// The host's `auto_load` guards.
    pub(super) guards: Vec<Skill>,
    /// The folder of each offered skill, relative to that of the eval's.
    pub(super) places: BTreeMap<String, String>,
}

impl Catalog {
    pub(super) fn new(runtime: &Runtime, evals: &Evals) -> Self {
        let named = |skill: &Skill| (skill.name().to_owned(), without_evals(skill));
        let by_path = |folder: &Arc<SkillFolder>| (folder.real.clone(), Arc::clone(folder));
        Self {
            of_host: runtime.skills().iter().map(named).collect(),
            loader: evals.loader.clone(),
            given: evals.folders.clone(),
            known: Mutex::new(evals.folders.iter().map(by_path).collect()),
        }
    }

    /// A question of triggering has the skills under the paths, and those that `earlier` had, so that
    /// a narrower path changes nothing. Any other run has only its skill, that skill's siblings and
    /// the skills that it sends the model to, so that editing one skill does not make every recording stale.
    pub(super) fn for_run(
        &self,
        eval: &Eval,
        slot: Slot,
        earlier: Option<&Recording>,
        is_replay: bool,
    ) -> Result<Skills, Error> {
        let own = match self.of_host.get(eval.skill()) {
            Some(skill) => skill.clone(),
            None => without_evals(eval.folder.skill()?),
        };
        let mut siblings = self.siblings(eval, &own);
        let mut offered = Vec::new();
        if let Some(earlier) = earlier.filter(|_| is_replay || eval.case.should_trigger.is_some()) {
            let places = earlier.skills.keys().map(String::as_str);
            let names = places.chain(earlier.exchanges.catalog());
            offered
                .extend(names.filter_map(|name| self.find(eval, name, earlier.skills.get(name))));
        }
        match eval.case.should_trigger {
            Some(_) => {
                offered.extend(
                    self.given
                        .iter()
                        .filter_map(|folder| Found::of(eval, folder)),
                );
                offered.extend(self.of_host.values().map(Found::of_host));
            }
            None if !is_replay => {
                offered.append(&mut siblings);
                let given = self.given.iter().map(|folder| &folder.name);
                let places = earlier.map(|earlier| &earlier.skills);
                let known = given
                    .chain(self.of_host.keys())
                    .chain(places.into_iter().flat_map(BTreeMap::keys));
                let called = known.filter(|name| sends_to(own.instructions(), name));
                offered.extend(called.filter_map(|name| {
                    self.find(eval, name, places.and_then(|places| places.get(name)))
                }));
            }
            None => {}
        }
        let by_name = |found: Vec<Found>| -> BTreeMap<String, Found> {
            let others = found
                .into_iter()
                .filter(|found| found.skill.name() != own.name());
            others
                .map(|found| (found.skill.name().to_owned(), found))
                .collect()
        };
        let (offered, mut beside) = (by_name(offered), by_name(siblings));
        beside.retain(|name, _| !offered.contains_key(name));
        let is_guard = |(name, skill): &(&String, &Skill)| {
            skill.auto_loads()
                && *name != own.name()
                && !offered.contains_key(*name)
                && !beside.contains_key(*name)
        };
        let skill = |(name, found): (&String, &Found)| {
            self.of_host.get(name).unwrap_or(&found.skill).clone()
        };
        Ok(Skills {
            guards: self
                .of_host
                .iter()
                .filter(is_guard)
                .map(|(_, skill)| skill.clone())
                .collect(),
            offered: offered.iter().map(skill).collect(),
            beside: beside.iter().map(skill).collect(),
            places: (offered.iter())
                .filter_map(|(name, found)| Some((name.clone(), found.place.clone()?)))
                .collect(),
            own: (!slot.is_baseline).then_some(own),
        })
    }

    /// The skill's siblings and theirs, wherever the paths lead.
    fn siblings(&self, eval: &Eval, own: &Skill) -> Vec<Found> {
        let mut seen = BTreeSet::from([own.name().to_owned()]);
        let (mut found, mut pending) = (Vec::new(), vec![own.clone()]);
        while let Some(skill) = pending.pop() {
            for name in siblings::named_by(inner::data(&skill)) {
                if seen.insert(name.clone())
                    && let Some(sibling) = self.find(eval, &name, None)
                {
                    pending.push(sibling.skill.clone());
                    found.push(sibling);
                }
            }
        }
        found
    }

    /// The skill of this name: under the paths, at `place`, beside the eval's, or the host's.
    fn find(&self, eval: &Eval, name: &str, place: Option<&String>) -> Option<Found> {
        let given = self
            .given
            .iter()
            .rfind(|folder| folder.name == name)
            .cloned();
        let places = place.cloned().into_iter().chain([format!("../{name}")]);
        let mut around = places.filter_map(|place| self.load(&eval.folder.real.join(place)));
        let folder = given.or_else(|| around.find(|folder| folder.name == name));
        let found = folder.and_then(|folder| Found::of(eval, &folder));
        found.or_else(|| self.of_host.get(name).map(Found::of_host))
    }

    fn load(&self, path: &Path) -> Option<Arc<SkillFolder>> {
        let real = path
            .canonicalize()
            .ok()
            .filter(|real| real.join("SKILL.md").is_file())?;
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let load = || Arc::new(SkillFolder::new(self.loader.check(&real)));
        Some(Arc::clone(known.entry(real.clone()).or_insert_with(load)))
    }
}

fn without_evals(skill: &Skill) -> Skill {
    keeping(skill, |path| !path.starts_with("evals/"))
}

/// The skill with only some of its files.
pub(super) fn keeping(skill: &Skill, is_wanted: fn(&str) -> bool) -> Skill {
    let is_kept = |resource: &&Resource| is_wanted(resource.path());
    let kept = skill.resources().iter().filter(is_kept);
    if kept.clone().count() == skill.resources().len() {
        return skill.clone();
    }
    inner::skill(inner::data(skill).with_resources(kept.cloned().collect()))
}

struct Found {
    skill: Skill,
    place: Option<String>,
}

impl Found {
    fn of(eval: &Eval, folder: &SkillFolder) -> Option<Self> {
        let place = pathdiff::diff_paths(&folder.real, &eval.folder.real);
        Some(Self {
            skill: without_evals(folder.skill().ok()?),
            place: place.map(|place| slashed(&place)),
        })
    }

    fn of_host(skill: &Skill) -> Self {
        Self {
            skill: skill.clone(),
            place: None,
        }
    }
}

/// Whether the instructions send the model to a skill, which need not be a sibling. A name that is a plain word must be marked as one,
/// as in `` `pdf` ``, `/pdf` or `../pdf/`.
fn sends_to(instructions: &str, name: &str) -> bool {
    let is_word = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    instructions.match_indices(name).any(|(at, _)| {
        let (before, after) = (&instructions[..at], &instructions[at + name.len()..]);
        let is_marked = before.ends_with(['`', '/', ':', '$']) || after.starts_with(" skill");
        !before.ends_with(is_word)
            && !after.starts_with(is_word)
            && (is_marked || name.contains('-'))
    })
}

#[cfg(test)]
mod tests {
    use super::sends_to;

    #[test]
    fn a_plain_word_is_no_reference() {
        for text in [
            "Use `pdf`.",
            "See ../pdf/SKILL.md",
            "Run /pdf",
            "the pdf skill",
        ] {
            assert!(sends_to(text, "pdf"), "{text}");
        }
        assert!(sends_to("Then use code-review.", "code-review"));
        assert!(!sends_to("Save a pdf, or `pdfs`, or a.pdf.", "pdf"));
        assert!(!sends_to("Use my-code-review.", "code-review"));
    }
}
