//! A package's `[package.metadata.include-skill]`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use include_skill_format::lint::{Level, Levels, Lint};
use include_skill_format::{Diagnostic, Error};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::libraries::{nearest, sink};
use crate::options::Options;
use crate::source::filter::Selector;
use crate::source::locate::{exact_path, nearest_manifest, read_manifest};

/// In the order in which they apply, so that of two levels for one name the stricter wins.
const KEYS: &[&str] = &[
    "skills", "skip", "allow", "warn", "deny", "exclude", "include", "target", "budget", "baseline",
];

/// What a package's manifest says of its skills. A manifest that says nothing gives the defaults.
#[derive(Debug, Default)]
pub struct Settings {
    manifest: PathBuf,
    text: String,
    is_given: bool,
    folder: Option<PathBuf>,
    baseline: Option<PathBuf>,
    pub(crate) options: Options,
    pub(crate) skip: Vec<Selector>,
    /// Each glob's key, text and place.
    pub(crate) globs: Vec<(&'static str, String, Range<usize>)>,
    problems: Vec<Problem>,
}

#[derive(Debug)]
pub(crate) struct Problem {
    pub(crate) lint: Lint,
    pub(crate) span: Range<usize>,
    pub(crate) message: String,
    pub(crate) help: String,
}

impl Settings {
    /// Reads a `Cargo.toml`. What is wrong in it is reported with the skills that it applies to.
    pub fn read(manifest: &Path) -> Self {
        let text = read_manifest(manifest);
        let mut settings = Self::default();
        if text.contains("metadata") && text.contains("include-skill") {
            settings.parse(&text);
        }
        (settings.manifest, settings.text) = (manifest.to_owned(), text);
        settings
    }

    /// Those of the nearest manifest in or above a folder.
    pub fn nearest(folder: &Path) -> Option<Self> {
        Some(Self::read(&nearest_manifest(folder)?))
    }

    /// The path that was read.
    pub fn manifest(&self) -> &Path {
        &self.manifest
    }

    /// Whether the manifest has the table.
    pub fn is_given(&self) -> bool {
        self.is_given
    }

    /// Where the package's skills are: what `skills` names, or else the first there is of
    /// `skills/`, `skill/` and a `SKILL.md` beside the manifest.
    pub fn folder(&self) -> Option<PathBuf> {
        let root = self.manifest.parent().unwrap_or(Path::new(""));
        let usual = ["skills", "skill/SKILL.md", "SKILL.md"].map(|path| root.join(path));
        let named = self.folder.as_ref().map(|path| root.join(path));
        named.or_else(|| usual.into_iter().find(|path| path.exists()))
    }

    /// The file that `baseline` names.
    pub fn baseline(&self) -> Option<PathBuf> {
        Some(self.manifest.with_file_name(self.baseline.as_ref()?))
    }

    /// How far the settings' `include` may follow a link: the repository, or else the package. A
    /// manifest that came with someone else's skills must not reach the rest of the machine.
    pub(crate) fn boundary(&self) -> PathBuf {
        let root = self.manifest.with_file_name("");
        let root = exact_path(&root).unwrap_or(root);
        let repository = root.ancestors().find(|up| up.join(".git").exists());
        repository.unwrap_or(&root).to_owned()
    }

    /// What is wrong in the table, with the caller's own findings about it.
    pub(crate) fn diagnostics(&self, levels: &Levels, more: &[Problem]) -> Vec<Diagnostic> {
        let mut findings = sink(levels);
        for problem in self.problems.iter().chain(more) {
            let span = problem.span.clone();
            findings.add(problem.lint, span, &problem.message, &problem.help);
        }
        findings.finish_in(&self.manifest, &self.manifest, &self.text)
    }

    fn parse(&mut self, text: &str) {
        let root = match DeTable::parse(text) {
            Ok(root) => root,
            Err(error) if text.contains("metadata.include-skill") => {
                let message = format!("the manifest is not TOML: {}", error.message());
                return self.invalid(error.span().unwrap_or(0..0), message, "correct it");
            }
            Err(_) => return,
        };
        let package = root.get_ref().get("package");
        let metadata = package.and_then(|package| package.get_ref().get("metadata"));
        let Some(table) = metadata.and_then(|table| table.get_ref().get("include-skill")) else {
            return;
        };
        self.is_given = true;
        let Some(entries) = table.get_ref().as_table() else {
            let help = "write the keys under `[package.metadata.include-skill]`";
            return self.invalid(
                table.span(),
                "the settings must be a table".to_owned(),
                help,
            );
        };
        for key in entries.keys() {
            self.check_key(key.get_ref(), key.span());
        }
        for (key, value) in KEYS
            .iter()
            .filter_map(|key| Some((key, entries.get(*key)?)))
        {
            if *key == "budget" {
                self.budget(value);
                continue;
            }
            let is_path = matches!(*key, "skills" | "baseline");
            let items = value.get_ref().as_array().filter(|_| !is_path);
            for item in items.map_or(std::slice::from_ref(value), |items| &items[..]) {
                self.item(key, item);
            }
        }
    }

    fn check_key(&mut self, key: &str, span: Range<usize>) {
        if !KEYS.contains(&key) {
            self.problems.push(Problem {
                lint: Lint::UnknownSetting,
                span,
                message: format!("`{key}` is not a setting"),
                help: match nearest(key, KEYS.iter().copied()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("the settings are `{}`", KEYS.join("`, `")),
                },
            });
        }
    }

    fn budget(&mut self, value: &Spanned<DeValue<'_>>) {
        let number = value.get_ref().as_integer();
        let budget = number.and_then(|it| usize::from_str_radix(it.as_str(), it.radix()).ok());
        self.options.budget = budget.filter(|budget| *budget > 0);
        if self.options.budget.is_none() {
            let message = "`budget` must be a number of characters above 0".to_owned();
            self.invalid(value.span(), message, "write `budget = 16000`");
        }
    }

    fn item(&mut self, key: &'static str, item: &Spanned<DeValue<'_>>) {
        let Some(value) = item.get_ref().as_str() else {
            let (shape, example) = match key {
                "skills" => ("a path", "\"skills\""),
                "baseline" => ("a path", "\"skills-baseline.json\""),
                _ => ("a list of strings", "[\"..\"]"),
            };
            let message = format!("`{key}` must be {shape}");
            return self.invalid(item.span(), message, &format!("write `{key} = {example}`"));
        };
        if let Err(error) = self.set(key, value, item.span()) {
            let message = error.to_string();
            let (message, help) = message.split_once("; ").unwrap_or((&message, "correct it"));
            self.invalid(item.span(), message.to_owned(), help);
        }
    }

    fn set(&mut self, key: &'static str, value: &str, span: Range<usize>) -> Result<(), Error> {
        let options = &mut self.options;
        let globs = match key {
            "allow" => return options.level(value, None),
            "warn" => return options.level(value, Some(Level::Warning)),
            "deny" => return options.level(value, Some(Level::Error)),
            "exclude" => &mut options.filter.exclude,
            "include" => &mut options.filter.include,
            "skip" => &mut self.skip,
            "target" => {
                return value.parse().map(|target| options.target(target));
            }
            "baseline" => {
                self.baseline = Some(value.into());
                return Ok(());
            }
            _ => {
                self.folder = Some(value.into());
                return Ok(());
            }
        };
        globs.push(Selector::new(value)?);
        self.globs.push((key, value.to_owned(), span));
        Ok(())
    }

    fn invalid(&mut self, span: Range<usize>, message: String, help: &str) {
        self.problems.push(Problem {
            lint: Lint::InvalidSetting,
            span,
            message,
            help: help.to_owned(),
        });
    }
}
