//! Whether a path that leads nowhere was a file of the skill.
//!
//! Authors also name examples, output, and the files of the user's project. So a path counts only on
//! evidence: its folder is there, a file that nothing names is a slip away, or the words around it
//! send the reader to it. `docs/checking.md` says how often this is right.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use include_skill_format::check::{self, LeftOut, extension};

use super::Subject;
use super::context::{Context, Setting, is_among};
use super::documents::{Document, is_markdown};
use super::mentions::{Mention, Start};
use super::others;

/// Folders that skills often have, and projects seldom.
const SKILL_FOLDERS: &str = "references reference resources templates workflows rules examples";
/// Folders that projects often have.
const PROJECT_FOLDERS: &str = "src lib app docs doc test tests config configs data output outputs \
    build dist public .github .claude";
const PROJECT_FILES: &str = "README readme SKILL skill CLAUDE AGENTS GEMINI CONTRIBUTING CHANGELOG LICENSE \
    SECURITY TODO MEMORY copilot-instructions";
/// What a skill writes into its own folder as it runs.
const STATE: &str = "out output outputs log logs tmp temp cache state data results local env venv \
    config settings queue history jsonl db";
/// Words that stand for a name.
const STAND_INS: &str = "foo bar baz x xx xxx yyy your my name filename yyyy";
/// How far apart, in bytes, two entries of one list may be.
const NEARBY: usize = 600;

/// What is known of a whole skill. Most of it is worked out only if a path is missing.
pub(super) struct Evidence<'a> {
    pub(super) skill: &'a Subject<'a>,
    pub(super) documents: &'a [Document<'a>],
    /// The last few names of each file's path.
    endings: OnceCell<BTreeSet<String>>,
    /// Each folder with each extension in it, as in `scripts/py`.
    kinds: OnceCell<BTreeSet<String>>,
    /// The last names of the paths in the Markdown files.
    named: OnceCell<BTreeSet<String>>,
    /// The files that no Markdown file names.
    unnamed: OnceCell<Vec<String>>,
    names_a_project: OnceCell<bool>,
    goes_elsewhere: OnceCell<bool>,
    teaches_skills: OnceCell<bool>,
    has_artifacts: OnceCell<bool>,
}

/// What is known of one Markdown file.
pub(super) struct Page<'a> {
    evidence: &'a Evidence<'a>,
    document: &'a Document<'a>,
    /// The paths that it says to write.
    made: OnceCell<BTreeSet<String>>,
    /// Where it names, by a bare name, a Markdown file that is there.
    neighbours: OnceCell<Vec<usize>>,
    /// The folders of the skill in which it names a file that is there.
    own_folders: OnceCell<BTreeSet<String>>,
    /// The folders beside the skill that it names.
    siblings: OnceCell<BTreeSet<String>>,
}

/// A path's folder and its file's name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn top(path: &str) -> &str {
    path.split_once('/').map_or("", |(top, _)| top)
}

fn stem(path: &str) -> &str {
    split(path).1.split('.').next().unwrap_or(path)
}

pub(super) fn is_document_or_script(path: &str) -> bool {
    matches!(
        extension(path),
        Some("md" | "py" | "sh" | "js" | "mjs" | "ts" | "ps1" | "rb")
    )
}

/// Whether a folder's name is a placeholder, as in `SCRIPTS/boil.py`.
fn is_variable(folder: &str) -> bool {
    is_among(folder, "SCRIPTS REFERENCES ASSETS TEMPLATES")
}

fn is_stand_in(path: &str) -> bool {
    let stem = stem(path);
    let is_numbered = stem
        .strip_suffix('N')
        .is_some_and(|rest| rest.ends_with(char::is_lowercase));
    let mut words = stem.split(['-', '_']);
    is_numbered
        || matches!(stem, "SCRIPT" | "FILE" | "TOPIC")
        || stem.contains("NN")
        || words.any(|word| is_among(&word.to_lowercase(), STAND_INS))
}

impl<'a> Evidence<'a> {
    pub(super) fn new(skill: &'a Subject<'a>, documents: &'a [Document<'a>]) -> Self {
        Self {
            skill,
            documents,
            endings: OnceCell::new(),
            kinds: OnceCell::new(),
            named: OnceCell::new(),
            unnamed: OnceCell::new(),
            names_a_project: OnceCell::new(),
            goes_elsewhere: OnceCell::new(),
            teaches_skills: OnceCell::new(),
            has_artifacts: OnceCell::new(),
        }
    }

    fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.skill.files.iter().map(|file| file.path.as_str())
    }

    fn pages(&self) -> impl Iterator<Item = &'a Document<'a>> {
        self.documents.iter().filter(|page| page.is_markdown)
    }

    /// Whether a file's path ends in this one, as that of `references/a.md` does in `a.md`.
    fn has_ending(&self, written: &str) -> bool {
        let endings = self.endings.get_or_init(|| {
            let mut endings = BTreeSet::new();
            for path in self.paths() {
                for (at, _) in path.rmatch_indices('/').take(4) {
                    endings.insert(path[at + 1..].to_owned());
                }
            }
            endings
        });
        endings.contains(written)
    }

    /// Whether the path's folder is there, and is empty or holds other files of its kind.
    fn has_place_for(&self, path: &str, mention: &Mention) -> bool {
        let kind = |path| format!("{}/{}", split(path).0, extension(path).unwrap_or(""));
        let kinds = self.kinds.get_or_init(|| self.paths().map(kind).collect());
        let (files, folder) = (self.skill.inventory, split(path).0);
        let is_fitting = check::is_in_skill_folder(&mention.path)
            || files.lacks(folder)
            || kinds.contains(&kind(path));
        files.has_folder(folder) && is_fitting
    }

    /// Whether a Markdown file has a path that ends in this file's name.
    pub(super) fn is_named(&self, path: &str) -> bool {
        let named = self.named.get_or_init(|| {
            let mut named = BTreeSet::new();
            for page in self.pages() {
                for mention in page.mentions(self.skill.name) {
                    named.insert(split(&mention.path).1.to_owned());
                }
            }
            named
        });
        named.contains(split(path).1)
    }

    /// Whether a file that nothing names is a slip away from this path.
    fn has_renamed(&self, written: &str) -> bool {
        let unnamed = self.unnamed.get_or_init(|| {
            let unnamed = self.paths().filter(|path| !self.is_named(path));
            unnamed.map(str::to_owned).collect()
        });
        let (edits, is_bare) = (
            1 + usize::from(split(written).1.len() > 12),
            !written.contains('/'),
        );
        let is_near = |own: &String| {
            let own = if is_bare { split(own).1 } else { own };
            own.len().abs_diff(written.len()) <= edits
                && (own.as_bytes()[0] == written.as_bytes()[0] || !is_bare)
                && extension(own) == extension(written)
                && strsim::osa_distance(own, written) <= edits
        };
        self.skill.inventory.affords_search(unnamed.len()) && unnamed.iter().any(is_near)
    }

    /// Whether it names several Markdown files that are not there, and so are the user's.
    fn has_artifacts(&self) -> bool {
        *self.has_artifacts.get_or_init(|| {
            let mut first = None;
            let mut is_second_absent = |Mention { path, .. }: &'a Mention| {
                is_markdown(path)
                    && self.skill.inventory.lacks(path)
                    && !self.has_ending(path)
                    && *first.get_or_insert(path) != path
            };
            let mut pages = self.pages();
            pages.any(|page| {
                page.mentions(self.skill.name)
                    .iter()
                    .any(&mut is_second_absent)
            })
        })
    }

    /// A skill about writing skills is full of the paths of others.
    fn teaches_skills(&self) -> bool {
        *self.teaches_skills.get_or_init(|| {
            let mut texts = self.documents.iter().map(|document| &document.text);
            self.skill
                .name
                .split('-')
                .any(|word| is_among(word, "skill skills"))
                && texts.any(|text| text.contains("SKILL.md"))
        })
    }

    /// Whether the instructions name several files in the folders that projects have.
    fn names_a_project(&self) -> bool {
        *self.names_a_project.get_or_init(|| {
            let mut foreign = BTreeSet::new();
            for Mention { path, .. } in self.documents[0].mentions(self.skill.name) {
                if is_among(top(path), PROJECT_FOLDERS)
                    && extension(path).is_some()
                    && self.skill.inventory.lacks(path)
                {
                    foreign.insert(path.clone());
                }
            }
            foreign.len() >= 4
        })
    }

    /// Whether the instructions send the model into a repository that has scripts of its own.
    fn goes_elsewhere(&self) -> bool {
        *self.goes_elsewhere.get_or_init(|| {
            let mut signs = "git clone|github.com/| repo | repository|checkout|\ncd ".split('|');
            self.names_a_project() || signs.any(|sign| self.documents[0].text.contains(sign))
        })
    }
}

impl<'a> Page<'a> {
    pub(super) fn new(evidence: &'a Evidence<'a>, document: &'a Document<'a>) -> Self {
        Self {
            evidence,
            document,
            made: OnceCell::new(),
            neighbours: OnceCell::new(),
            own_folders: OnceCell::new(),
            siblings: OnceCell::new(),
        }
    }

    /// The reading of a mention that is a missing file of the skill, if any is. None of them exists.
    pub(super) fn missing<'p>(&self, mention: &Mention, readings: &'p [String]) -> Option<&'p str> {
        let files = self.evidence.skill.inventory;
        let has_folder = |path: &&String| path.contains('/') && files.has_folder(split(path).0);
        let is_miscased = |path: &&String| files.in_other_case(path).is_some();
        let is_file = match extension(&mention.path) {
            Some(kind) => kind.starts_with(char::is_lowercase) || kind == "MD",
            None => mention.path.starts_with("scripts/") && !mention.path.ends_with('/'),
        };
        if !is_file || (is_bare(mention) && !is_document_or_script(&mention.path)) {
            return None;
        }
        let path = readings
            .iter()
            .find(is_miscased)
            .or(readings.iter().find(has_folder));
        let path = path.or(readings.first())?;
        (self.is_plausible(mention, path) && self.is_meant(mention, path)).then_some(path)
    }

    /// The tests that need no look at the text, which is slow.
    fn is_plausible(&self, mention: &Mention, path: &str) -> bool {
        let (evidence, written) = (self.evidence, mention.path.as_str());
        let files = evidence.skill.inventory;
        if written.ends_with("SKILL.md")
            || (mention.start != Start::Skill && evidence.has_ending(written))
            || files
                .why_left_out(path)
                .is_some_and(|why| why != LeftOut::Excluded)
        {
            return false;
        }
        if is_bare(mention) {
            let may_be_cited = is_markdown(path) && self.is_documentation();
            return !is_among(stem(path), PROJECT_FILES)
                && (may_be_cited
                    || files.in_other_case(path).is_some()
                    || evidence.has_renamed(written));
        }
        mention.start == Start::Skill
            || files.has_folder(top(path))
            || files.why_left_out(path).is_some()
            || check::is_in_skill_folder(path)
            || is_among(top(path), SKILL_FOLDERS)
            || files.in_other_case(path).is_some()
    }

    fn is_meant(&self, mention: &Mention, path: &str) -> bool {
        let (evidence, context) = (self.evidence, Context::new(self.document, mention));
        let files = evidence.skill.inventory;
        // A comment in a block of code is read by the model, and may still send it somewhere.
        let is_aside = context.is_comment && (context.is_prose() || !context.is_read());
        if context.is_in_link()
            || is_aside
            || (context.is_sketched() && (!self.document.is_manifest() || is_bare(mention)))
            || is_variable(top(&mention.path))
        {
            return false;
        }
        if files.why_left_out(path).is_some() || files.in_other_case(path).is_some() {
            return !context.is_made() && context.setting != Setting::Listing;
        }
        // What lies in one of the format's folders is seldom output.
        let is_at_home = check::is_in_skill_folder(path) && files.has_folder(top(path));
        let is_pointed_to =
            self.document.is_manifest() && (context.is_run() || context.points_to_it());
        if is_stand_in(path)
            || context.disowns()
            || (check::is_in_skill_folder(path) && context.is_announced())
            || (context.is_sample_input() && !is_document_or_script(path))
            || (evidence.teaches_skills() && !is_pointed_to)
            || (!is_at_home && self.says_to_write(&mention.path))
            || self.is_a_siblings(path, &context)
        {
            return false;
        }
        if extension(path).is_none() {
            return is_at_home
                && is_pointed_to
                && context.is_run()
                && context.setting != Setting::Prose;
        }
        let is_own = match mention.start {
            Start::Skill => is_shipped(path, &context),
            _ if is_bare(mention) => self.is_cited(mention, &context),
            _ if evidence.has_place_for(path, mention) => self.fits_its_folder(mention, &context),
            _ => self.document.is_manifest() && self.went_with_its_folder(path, &context),
        };
        (is_own
            && !others::explain(
                evidence.skill,
                evidence.documents,
                self.document,
                mention,
                path,
            ))
            || (context.setting != Setting::Listing && evidence.has_renamed(&mention.path))
    }

    /// Whether it is `SKILL.md`, or lies right in `references/`.
    fn is_documentation(&self) -> bool {
        self.document.is_manifest() || self.document.folder() == "references/"
    }

    /// For a bare name.
    fn is_cited(&self, mention: &Mention, context: &Context<'_>) -> bool {
        let neighbours = self.neighbours.get_or_init(|| {
            let files = self.evidence.skill.inventory;
            let is_there = |other: &&Mention| {
                is_bare(other)
                    && is_markdown(&other.path)
                    && !is_among(stem(&other.path), PROJECT_FILES)
                    && !files.lacks(&other.path)
            };
            self.mentions()
                .iter()
                .filter(is_there)
                .map(|other| other.span.start)
                .collect()
        });
        // The list or table must have an entry that is there, so no blank line lies between the two.
        let at = mention.span.start;
        let next = neighbours.partition_point(|other| *other < at);
        let is_in_same_list = |other: &usize| {
            let before = self.document.text[..*other].trim_end_matches(['`', '*', ' ']);
            if !before.ends_with(['-', '|', '\n']) {
                return false;
            }
            let between = &self.document.text[at.min(*other)..at.max(*other)];
            between.len() < NEARBY && !between.contains("\n\n") && !between.contains("\n\r\n")
        };
        let nearest = &neighbours[next.saturating_sub(1)..neighbours.len().min(next + 1)];
        let is_listed = context.is_entry() && nearest.iter().any(is_in_same_list);
        let is_read = context.is_read() && !neighbours.is_empty();
        let is_cited = match self.document.is_manifest() {
            true => context.is_cited() || is_listed || is_read,
            // Where a skill writes Markdown, a bare name is likely to be what it wrote.
            false => context.is_cited() && !self.evidence.has_artifacts(),
        };
        is_markdown(&mention.path) && context.is_prose() && is_cited && !context.is_only_spoken_of()
    }

    fn fits_its_folder(&self, mention: &Mention, context: &Context<'_>) -> bool {
        match top(&mention.path) {
            top if is_among(top, PROJECT_FOLDERS) => {
                let is_own = top == "data"
                    || self.names_own_files_in(top)
                    || self.evidence.skill.inventory.lacks(top);
                (is_own
                    && self.document.is_manifest()
                    && !context.is_listing()
                    && !self.evidence.goes_elsewhere())
                    || (context.points_to_it() && (is_markdown(&mention.path) || context.is_read()))
            }
            "scripts" if self.is_in_other_repository(mention, context) => false,
            // A script that is only spoken of, among many of the project's files, is one of those.
            "scripts"
                if context.is_prose()
                    && !context.is_run()
                    && !context.points_to_it()
                    && self.evidence.names_a_project() =>
            {
                false
            }
            "scripts" if !self.document.is_manifest() => {
                let is_told = context.is_prose() && (context.is_run() || context.is_read());
                (is_told
                    || (context.is_run()
                        && (self.names_own_files_in("scripts") || self.document.code().len() == 1)))
                    && !self.evidence.goes_elsewhere()
            }
            _ if check::is_in_skill_folder(&mention.path) => !context.is_listing(),
            _ if context.setting == Setting::Plain => {
                context.is_entry() || context.is_read() || !is_markdown(&mention.path)
            }
            _ => !context.is_listing(),
        }
    }

    /// Whether it is in a block that clones a repository, or in a command that installs this skill.
    fn is_in_other_repository(&self, mention: &Mention, context: &Context<'_>) -> bool {
        let start = self
            .document
            .code_at(mention.span.start)
            .map_or(mention.span.start, |code| code.range.start);
        let above = &self.document.text.as_bytes()[start..mention.span.start.min(start + NEARBY)];
        String::from_utf8_lossy(above).contains("git clone")
            || context.takes_argument(self.evidence.skill.name)
    }

    fn names_own_files_in(&self, folder: &str) -> bool {
        let folders = self.own_folders.get_or_init(|| {
            let files = self.evidence.skill.inventory;
            let paths = self.mentions().iter().map(|other| other.path.as_str());
            let own = paths.filter(|path| extension(path).is_some() && !files.lacks(path));
            own.map(|path| top(path).to_owned()).collect()
        });
        folders.contains(folder)
    }

    fn went_with_its_folder(&self, path: &str, context: &Context<'_>) -> bool {
        match top(path) {
            "references" => context.is_prose() || (!context.is_listing() && is_markdown(path)),
            // A project sorts its many scripts into folders, and a skill seldom does.
            "scripts" => {
                split(path).0 == "scripts"
                    && !context.is_listing()
                    && !self.evidence.goes_elsewhere()
            }
            "assets" => {
                context.points_to_it() || (context.is_prose() && !self.evidence.goes_elsewhere())
            }
            top => is_among(top, SKILL_FOLDERS) && is_markdown(path) && context.points_to_it(),
        }
    }

    /// Whether the text names a skill beside this one that has the file.
    fn is_a_siblings(&self, path: &str, context: &Context<'_>) -> bool {
        let skill = self.evidence.skill;
        let led_to = self.siblings.get_or_init(|| {
            let paths = self
                .mentions()
                .iter()
                .filter_map(|other| other.path.strip_prefix("../"));
            let folders = paths.filter(|path| path.ends_with('/'));
            folders.map(|path| top(path).to_owned()).collect()
        });
        let names = context
            .names()
            .take(16)
            .chain(context.origin())
            .chain(led_to.iter().take(4).map(String::as_str));
        let mut names = names.filter(|name| *name != skill.name);
        names.any(|name| skill.has_outside(format!("../{name}/{path}")))
    }

    fn says_to_write(&self, written: &str) -> bool {
        let made = self.made.get_or_init(|| {
            let is_made = |mention: &&Mention| {
                (is_document_or_script(&mention.path) || mention.start == Start::Skill)
                    && self.evidence.skill.inventory.lacks(&mention.path)
                    && Context::new(self.document, mention).is_made()
            };
            let made = self.mentions().iter().filter(is_made);
            made.map(|mention| mention.path.clone()).collect()
        });
        made.contains(written)
    }

    fn mentions(&self) -> &[Mention] {
        self.document.mentions(self.evidence.skill.name)
    }
}

pub(super) fn is_bare(mention: &Mention) -> bool {
    mention.start != Start::Skill && !mention.path.contains('/')
}

/// For a path after a name for the skill's folder, where skills also keep their logs and state.
fn is_shipped(path: &str, context: &Context<'_>) -> bool {
    let is_state = || {
        path.split(['/', '.', '-', '_'])
            .any(|word| is_among(word, STATE))
    };
    is_document_or_script(path)
        || check::is_in_skill_folder(path)
        || (context.is_prose() && (context.is_read() || !is_state()))
}
