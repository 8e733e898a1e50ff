//! Finds skills on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use include_skill_core::inner;
use include_skill_core::{Diagnostic, Level, Loader, Report, Skill};
use include_skill_format::places::agents;
use include_skill_format::places::paths::slashed;

use super::{Entry, Source};

/// The most bytes of discovered files that are kept in memory.
const BUDGET: usize = 1 << 30;

/// A place to look for skills when a runtime is built.
///
/// Loading is lenient, and one bad skill does not hide the rest. What is found is untrusted unless
/// the host says otherwise: a model can read it, but it runs no script, hook or shell line.
///
/// Of skills with one name, the first wins: registered, then trusted before untrusted, then the
/// user's last, and otherwise in the order that the places were added.
///
/// ```
/// use include_skill_runtime::{Discovery, Runtime};
///
/// let runtime = Runtime::builder()
///     .discover(Discovery::root("../skills").trusted())
///     .discover(Discovery::project("."))
///     .build()?;
///
/// assert!(runtime.skills().get("git-guard").is_some());
/// for line in runtime.skipped() {
///     eprintln!("{line}");
/// }
/// # Ok::<(), include_skill_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Discovery {
    roots: Vec<PathBuf>,
    place: Place,
    trusted: bool,
    /// A skill that the host has checked itself.
    checked: Option<Report>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Project,
    User,
    Named,
}

impl Discovery {
    /// Each folder under `folder` in which a coding agent keeps skills, starting with
    /// `.agents/skills` and `.claude/skills`. None of them has to exist.
    pub fn project(folder: impl AsRef<Path>) -> Self {
        let roots = agents::ALL
            .iter()
            .map(|agent| agent.in_project(folder.as_ref()))
            .collect();
        Self {
            roots,
            place: Place::Project,
            trusted: false,
            checked: None,
        }
    }

    /// The folders in which those agents keep the user's own skills.
    pub fn user() -> Self {
        Self {
            roots: agents::ALL
                .iter()
                .filter_map(agents::Folders::of_user)
                .collect(),
            place: Place::User,
            trusted: false,
            checked: None,
        }
    }

    /// The skill at `path`, or every skill under it. Finding none is a diagnostic.
    pub fn root(path: impl Into<PathBuf>) -> Self {
        Self {
            roots: vec![path.into()],
            place: Place::Named,
            trusted: false,
            checked: None,
        }
    }

    /// The skill of a report, for one that you checked on disk with a [`Loader`] of your own.
    pub fn report(report: Report) -> Self {
        Self {
            roots: Vec::new(),
            place: Place::Named,
            trusted: false,
            checked: Some(report),
        }
    }

    /// Lets the skills that are found here run their scripts, hooks and shell lines.
    #[must_use]
    pub fn trusted(self) -> Self {
        Self {
            trusted: true,
            ..self
        }
    }

    /// Reports on the roots that are not in `seen`; the project may well be the user's home.
    fn reports(&self, seen: &mut BTreeSet<PathBuf>) -> Vec<Report> {
        let is_optional = self.place != Place::Named;
        let mut reports = Vec::from_iter(self.checked.clone());
        for root in &self.roots {
            if !root
                .canonicalize()
                .map_or(!is_optional, |real| seen.insert(real))
            {
                continue;
            }
            let says_empty = |report: &Report| {
                let mut rules = report.diagnostics().iter().map(Diagnostic::rule);
                report.path() == root && rules.all(|rule| rule == "skill_not_found")
            };
            let found = Loader::lenient().check_all(root).into_iter();
            reports.extend(found.filter(|report| !(is_optional && says_empty(report))));
        }
        reports
    }
}

/// What discovery has to say, apart from the skills.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// A line for each skill that was left out.
    pub(crate) skipped: Vec<String>,
}

/// Adds what is found in `places` to the registered `entries`, and gives their real folders.
pub(crate) fn search(
    mut places: Vec<Discovery>,
    entries: &mut BTreeMap<String, Entry>,
) -> (Findings, BTreeMap<String, PathBuf>) {
    // Trust comes first, or a project could switch off a user's guard by taking its name.
    places.sort_by_key(|place| (!place.trusted, place.place == Place::User));
    let mut findings = Findings::default();
    let mut origins: BTreeMap<String, PathBuf> = BTreeMap::new();
    let (mut seen, mut size) = (BTreeSet::new(), 0);
    for place in &places {
        let source = if place.trusted {
            Source::Trusted
        } else {
            Source::Untrusted
        };
        for report in place.reports(&mut seen) {
            findings.diagnostics.extend_from_slice(report.diagnostics());
            let (path, shown) = (report.path(), slashed(report.path()));
            let mut skip = |why: &str| findings.skipped.push(format!("skipped {shown:?}: {why}"));
            if size > BUDGET {
                skip(&format!(
                    "discovered skills are over the limit of {} MiB",
                    BUDGET >> 20
                ));
                continue;
            }
            let skill = match report.load() {
                Ok(skill) => skill,
                Err(error) => {
                    let first = report
                        .diagnostics()
                        .iter()
                        .find(|diagnostic| diagnostic.level() == Level::Error);
                    skip(
                        &first
                            .map_or_else(|| error.to_string(), |first| first.message().to_owned()),
                    );
                    continue;
                }
            };
            match (entries.get(skill.name()), origins.get(skill.name())) {
                // The folders of different agents often link to one skill.
                (Some(winner), _) if winner.skill == skill => {}
                (Some(_), Some(winner)) => {
                    skip(&format!("it is shadowed by {:?}", slashed(winner)))
                }
                (Some(_), None) => skip("it is shadowed by a registered skill"),
                (None, _) => {
                    size += skill.source().len();
                    size += skill
                        .resources()
                        .iter()
                        .map(|file| file.bytes().len())
                        .sum::<usize>();
                    origins.insert(skill.name().to_owned(), path.to_owned());
                    let refusal = lost_restriction(&skill, report.diagnostics());
                    if let Some(why) = &refusal {
                        skip(why);
                    }
                    let entry = Entry {
                        refusal,
                        ..Entry::new(skill, source)
                    };
                    entries.insert(entry.name().to_owned(), entry);
                }
            }
        }
    }
    let folder = |(name, path): (String, PathBuf)| {
        let folder = if path.is_file() {
            std::path::absolute(&path).ok()?.parent()?.to_owned()
        } else {
            path
        };
        Some((name, folder.canonicalize().ok()?))
    };
    (findings, origins.into_iter().filter_map(folder).collect())
}

/// Lenient loading leaves an invalid or misspelled field unset. For a field that restricts the
/// skill, that would run it with more freedom than its author gave it.
fn lost_restriction(skill: &Skill, diagnostics: &[Diagnostic]) -> Option<String> {
    const RESTRICTIONS: [&str; 7] = [
        "allowed-tools",
        "disallowed-tools",
        "context",
        "hooks",
        "auto_load",
        "disable-model-invocation",
        "user-invocable",
    ];
    let mut misspelled = diagnostics
        .iter()
        .filter(|found| found.rule() == "misspelled_field");
    let meant = misspelled.find_map(|found| {
        let key = found.message().split('`').nth(1).unwrap_or_default();
        let value = skill.frontmatter().get(key).and_then(|it| it.as_bool());
        let is_meant = |field: &&str| found.help().contains(&format!("`{field}`"));
        let field = RESTRICTIONS.into_iter().find(is_meant)?;
        (field != "user-invocable" || value != Some(true)).then_some(field)
    });
    let (field, fault) = match inner::data(skill).void_restriction() {
        Some(field) => (field, "has an invalid value"),
        None => (meant?, "is misspelled"),
    };
    Some(format!(
        "its field `{field}` {fault}, so it would run without that restriction"
    ))
}
