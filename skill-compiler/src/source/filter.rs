//! Decides which files of a folder belong to the skill.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use include_skill_format::check::LeftOut;
use include_skill_format::error::error;
use include_skill_format::places::junk::is_junk;
use include_skill_format::places::paths::slashed;
use include_skill_format::{Error, ErrorKind};

use crate::glob::Glob;

#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    pub(crate) exclude: Vec<Selector>,
    pub(crate) include: Vec<Selector>,
    /// A link that leads out of this folder is left out, whatever `include` says.
    pub(crate) boundary: Option<PathBuf>,
}

impl Filter {
    /// Each glob, after the name of its option.
    pub(crate) fn globs(&self) -> impl Iterator<Item = (&'static str, &Selector)> {
        let exclude = self.exclude.iter().map(|glob| ("exclude", glob));
        exclude.chain(self.include.iter().map(|glob| ("include", glob)))
    }

    /// Adds the globs that match this path, or may match in a folder that will not be read.
    pub(crate) fn note_matches(&self, path: &str, is_folder: bool, matched: &mut BTreeSet<String>) {
        let is_closed = is_folder && self.excludes(path, true);
        for (_, glob) in self.globs() {
            let is_met =
                || glob.covers(path, is_folder) || (is_closed && glob.glob.may_match_under(path));
            if !matched.contains(&glob.text) && is_met() {
                matched.insert(glob.text.clone());
            }
        }
    }

    pub(crate) fn excludes(&self, path: &str, is_folder: bool) -> bool {
        self.exclude.iter().any(|glob| glob.covers(path, is_folder))
    }

    pub(crate) fn includes(&self, path: &str) -> bool {
        self.include.iter().any(|own| own.glob.matches(path))
    }

    /// Whether `include` could name something inside this folder, which is otherwise not entered.
    pub(crate) fn may_include_under(&self, folder: &str) -> bool {
        self.include
            .iter()
            .any(|own| own.glob.may_match_under(folder))
    }
}

/// The glob of an option, which names paths inside a folder.
#[derive(Clone, Debug)]
pub(crate) struct Selector {
    pub(crate) text: String,
    glob: Glob,
}

impl Selector {
    pub(crate) fn new(text: &str) -> Result<Self, Error> {
        let invalid = |why: &str| {
            error(
                ErrorKind::InvalidOption,
                format!("invalid glob {text:?}: {why}"),
            )
        };
        let relative = text.trim_start_matches("./").trim_end_matches('/');
        if relative.is_empty()
            || relative.starts_with('/')
            || relative.split('/').any(|name| name == "..")
        {
            return Err(invalid(
                "it must name paths inside the skill, such as \"evals/**\"",
            ));
        }
        // `**.log` would match in the top folder alone, which its author cannot have meant.
        let mut names = relative.split(['/', '{', ',', '}']);
        if names.any(|name| name != "**" && name.contains("**")) {
            return Err(invalid("`**` must be a whole name, as in \"**/*.log\""));
        }
        // A backslash is part of a name here, and so is a brace that offers no choice.
        let written = relative.replace('\\', "\\\\");
        let glob = Glob::new(&written).or_else(|_| Glob::new(&written.replace('{', "\\{")));
        Ok(Self {
            text: text.to_owned(),
            glob: glob.map_err(invalid)?,
        })
    }

    /// `evals/**` covers the folder `evals`, which then need not be read.
    fn covers(&self, path: &str, is_folder: bool) -> bool {
        self.glob.matches(path) || (is_folder && self.glob.matches_all_under(path))
    }

    pub(crate) fn matches_path(&self, path: &Path) -> bool {
        let path = slashed(path);
        !path.is_empty() && self.covers(&path, true)
    }
}

/// Why a file or folder of this name is left out. Letter case is ignored, as on Windows and macOS.
pub(crate) fn by_name(name: &str, is_folder: bool) -> Option<LeftOut> {
    if is_junk(name, is_folder) {
        return Some(LeftOut::Junk);
    }
    let name = name.to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_secret = match (name.as_str(), extension) {
        (name, _) if is_folder => matches!(name, ".ssh" | ".aws" | ".gnupg"),
        (".env" | ".netrc" | ".npmrc" | ".pypirc" | "credentials.json", _) => true,
        ("id_rsa" | "id_ed25519", _) | (_, "pem" | "key" | "p12" | "pfx") => true,
        (_, "example" | "sample" | "template") => false,
        (name, _) => name.starts_with(".env."),
    };
    is_secret.then_some(LeftOut::Secret)
}

/// Whether a file is a secret by its name or by that of a folder it is in.
pub fn is_secret(path: &str) -> bool {
    let mut names = path.rsplit('/').enumerate();
    names.any(|(index, name)| by_name(name, index > 0) == Some(LeftOut::Secret))
}
