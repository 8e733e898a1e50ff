//! Whether a path that leads nowhere was a file of the skill.
//!
//! Authors also name examples, output, and the files of the user's project. So a path counts only on
//! evidence: its folder is there, a file that nothing names is a slip away, or the words around it
//! send the reader to it. `docs/checking.md` says how often this is right.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use include_skill_format::check::{self, LeftOut, extension};

use super::context::{Context, Setting, is_among};
use super::documents::{Document, is_markdown};
use super::evidence::{Evidence, PROJECT_FOLDERS, split, top};
use super::mentions::{Mention, Start};
use super::others;

/// Folders that skills often have, and projects seldom.
const SKILL_FOLDERS: &str = "references reference resources templates workflows rules examples";
const PROJECT_FILES: &str = "README readme SKILL Skill skill CLAUDE AGENTS GEMINI CONTRIBUTING CHANGELOG LICENSE \
    SECURITY TODO MEMORY copilot-instructions";
/// The usual names of the pages beside `SKILL.md`.
const PAGES: &str =
    "reference references examples templates troubleshooting workflow forms advanced";
/// What a skill writes into its own folder as it runs.
const STATE: &str = "out output outputs log logs tmp temp cache state data results local env venv \
    config settings queue history jsonl credentials token";
/// Words that stand for a name.
const STAND_INS: &str = "foo bar baz x xx xxx yyy your my name filename yyyy";
/// How far apart, in bytes, two entries of one list may be.
const NEARBY: usize = 600;

/// What is known of one Markdown file.
pub(super) struct Page<'a> {
    evidence: &'a Evidence<'a>,
    document: &'a Document<'a>,
    /// The paths that it says to write.
    made: OnceCell<BTreeSet<String>>,
    /// The folders of the skill in which it names a file that is there.
    own_folders: OnceCell<BTreeSet<String>>,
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
        || matches!(stem, "SCRIPT" | "FILE" | "TOPIC" | "file" | "topic")
        || stem.contains("NN")
        || words.any(|word| is_among(&word.to_lowercase(), STAND_INS))
}

impl<'a> Page<'a> {
    pub(super) fn new(evidence: &'a Evidence<'a>, document: &'a Document<'a>) -> Self {
        Self {
            evidence,
            document,
            made: OnceCell::new(),
            own_folders: OnceCell::new(),
        }
    }

    /// The reading of a mention that is a missing file of the skill, if any is. None of them exists.
    pub(super) fn missing<'p>(&self, mention: &Mention, readings: &'p [String]) -> Option<&'p str> {
        let files = self.evidence.skill.inventory;
        let has_folder = |path: &&String| path.contains('/') && files.has_folder(split(path).0);
        let is_miscased = |path: &&String| files.in_other_case(path).is_some();
        let is_file = match extension(&mention.path) {
            Some(kind) => {
                (kind.starts_with(char::is_lowercase) && !kind.contains('_')) || kind == "MD"
            }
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
            || matches!(extension(path), Some("db" | "sqlite" | "log"))
            || ((mention.start != Start::Skill || !self.document.is_manifest())
                && evidence.has_ending(written))
            || files
                .why_left_out(path)
                .is_some_and(|why| why != LeftOut::Excluded)
        {
            return false;
        }
        let is_own = files.in_other_case(path).is_some() || files.why_left_out(path).is_some();
        // Other pages teach and quote more than they order, so only the skill's own folders count there.
        if !self.document.is_manifest() {
            let is_in_folder = mention.start == Start::Skill || files.has_folder(top(path));
            return self.document.is_instructions()
                && !is_bare(mention)
                && (is_own || is_in_folder);
        }
        if is_bare(mention) {
            return !is_among(stem(path), PROJECT_FILES)
                && (is_markdown(path) || is_own || evidence.has_renamed(written));
        }
        mention.start == Start::Skill
            || is_own
            || files.has_folder(top(path))
            || check::is_in_skill_folder(path)
            || is_among(top(path), SKILL_FOLDERS)
    }

    fn is_meant(&self, mention: &Mention, path: &str) -> bool {
        let (evidence, context) = (self.evidence, Context::new(self.document, mention));
        let files = evidence.skill.inventory;
        // A comment in a block of code is read by the model, and may still send it somewhere.
        let is_aside = context.is_comment && (context.is_prose() || !context.is_read());
        if context.is_in_link()
            || (mention.span.start < self.document.body && mention.start == Start::Bare)
            || is_aside
            || (context.is_sketched() && is_bare(mention))
            || !(self.document.is_manifest() || is_order(mention, &context))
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
            || (context.is_aside() && !self.is_in_company(mention))
            || evidence.has_pattern_for(path)
            || (context.is_sample_input() && !is_document_or_script(path))
            || (evidence.teaches_skills() && !(is_pointed_to && self.is_in_company(mention)))
            || (!is_at_home && self.says_to_write(&mention.path))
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
            Start::Skill => is_shipped(path, files.has_folder(split(path).0), &context),
            _ if is_bare(mention) => self.is_cited(mention, &context),
            _ if evidence.has_place_for(path, mention) => self.fits_its_folder(mention, &context),
            _ => self.document.is_manifest() && self.went_with_its_folder(path, &context),
        };
        let (skill, documents) = (evidence.skill, evidence.documents);
        (is_own && !others::explain(skill, documents, self.document, mention, path))
            || (context.setting != Setting::Listing && evidence.has_renamed(&mention.path))
    }

    /// Whether a file of the same folder is named nearby, and is there.
    fn is_in_company(&self, mention: &Mention) -> bool {
        let (mentions, at) = (self.mentions(), mention.span.start);
        let near = &mentions[mentions.partition_point(|other| other.span.start + NEARBY < at)..];
        let mut near = near
            .iter()
            .take_while(|other| other.span.start < at + NEARBY);
        near.any(|Mention { path, .. }| {
            split(path).0 == split(&mention.path).0
                && extension(path) == extension(&mention.path)
                && !is_among(stem(path), PROJECT_FILES)
                && !self.evidence.skill.inventory.lacks(path)
        })
    }

    /// For a bare name, which is as often a document of the plugin or of the project.
    fn is_cited(&self, mention: &Mention, context: &Context<'_>) -> bool {
        let is_page = |path: &&str| {
            !path.contains('/') && is_markdown(path) && !is_among(stem(path), PROJECT_FILES)
        };
        let paths = &self.evidence.skill.inventory.paths;
        let is_usual = is_among(&stem(&mention.path).to_lowercase(), PAGES);
        let is_at_hand = || is_usual || paths.iter().take(200).any(is_page);
        let is_listed = context.is_entry() && !context.is_beside("|");
        let is_cited = (context.is_cited() && is_at_hand())
            || ((context.is_read() || is_listed)
                && mention.path.starts_with(char::is_lowercase)
                && self.is_in_company(mention));
        is_markdown(&mention.path) && context.is_prose() && is_cited && !context.is_only_spoken_of()
    }

    fn fits_its_folder(&self, mention: &Mention, context: &Context<'_>) -> bool {
        match top(&mention.path) {
            top if is_among(top, PROJECT_FOLDERS) => {
                let is_own = top == "data"
                    || self.names_own_files_in(top)
                    || self.evidence.skill.inventory.lacks(top);
                (is_own && !context.is_listing() && !self.evidence.goes_elsewhere())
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
                    && (context.is_run() || context.is_read() || context.is_interpreted())
                    && !context.is_listing()
                    && !self.evidence.goes_elsewhere()
                    && self.evidence.project_files() == 0
            }
            "assets" => {
                context.is_read()
                    || (context.is_prose()
                        && !context.is_entry()
                        && !self.evidence.goes_elsewhere())
            }
            top => is_among(top, SKILL_FOLDERS) && is_markdown(path) && context.is_cited(),
        }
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
fn is_shipped(path: &str, has_folder: bool, context: &Context<'_>) -> bool {
    let is_state = || {
        path.split(['/', '.', '-', '_'])
            .any(|word| is_among(word, STATE))
    };
    check::is_in_skill_folder(path)
        || (context.is_prose() && context.is_read())
        || (is_document_or_script(path)
            && (has_folder || is_markdown(path) || context.is_run() || context.is_interpreted()))
        || (context.is_prose() && has_folder && !is_state())
}

/// Whether a page other than `SKILL.md` sends its reader to the path, in its own voice.
fn is_order(mention: &Mention, context: &Context<'_>) -> bool {
    let is_told = match context.is_prose() {
        true => context.is_read() || (context.setting == Setting::Span && context.is_interpreted()),
        false => mention.start == Start::Skill && context.is_run(),
    };
    is_told && !context.is_only_spoken_of() && !is_among(top(&mention.path), PROJECT_FOLDERS)
}
