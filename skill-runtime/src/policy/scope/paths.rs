//! Path rules, such as `Edit(docs/**)`. The patterns are those of Claude Code, and so of `.gitignore`.

use std::env;
use std::path::{Component, Path, PathBuf};

use include_skill_compiler::glob::Glob;
use include_skill_compiler::matching;
use include_skill_format::places::paths::{resolved, slashed, without_dots};

use super::places::Places;
use crate::skills::Entry;

/// The files that one tool may touch in a scope.
#[derive(Default)]
pub(crate) struct PathFilter(pub(super) Vec<SkillPaths>);

/// The path rules of one skill.
pub(super) struct SkillPaths {
    pub(super) skill: String,
    /// `None` if it has no need of any.
    pub(super) needed: Option<Vec<Pattern>>,
    pub(super) banned: Vec<Pattern>,
}

impl PathFilter {
    /// Whether a search may use a file that it found under `start`, which the model named `written`.
    #[cfg(feature = "search")]
    pub(crate) fn allows(&self, real: &Path, start: &Path, written: &Path) -> bool {
        let rest = real.strip_prefix(start).unwrap_or(real);
        self.check(real, &written.join(rest)).is_ok()
    }

    /// The real path must be allowed. A ban also holds for the path as it was `written`, and for
    /// each link on its way.
    pub(crate) fn check(&self, real: &Path, written: &Path) -> Result<(), String> {
        let fit =
            |patterns: &[Pattern], path: &Path| patterns.iter().any(|pattern| pattern.fits(path));
        for SkillPaths {
            skill,
            needed,
            banned,
        } in &self.0
        {
            let why = if !banned.is_empty()
                && names(real, written).iter().any(|name| fit(banned, name))
            {
                "is disallowed"
            } else if needed.as_ref().is_some_and(|needed| !fit(needed, real)) {
                "fits none of its path rules"
            } else {
                continue;
            };
            return Err(format!(
                "outside the tool scope of skill {skill:?}: {:?} {why}",
                slashed(real)
            ));
        }
        Ok(())
    }
}

/// It takes a file if it fits the file, or a folder above it.
pub(super) struct Pattern {
    base: PathBuf,
    glob: Glob,
}

impl Pattern {
    /// Whether a specifier is a pattern that can be enforced.
    pub(super) fn is_valid(specifier: &str) -> bool {
        let text = matching::without_placeholder(specifier);
        let is_at_start = matching::placeholder_in(specifier)
            .is_none_or(|placeholder| specifier.rfind(placeholder) == Some(0));
        let is_plain = !text.contains(['$', '"', '\'', '\\', '|'])
            && !text.starts_with('!')
            && !text.ends_with(":*")
            && !text.split('/').any(|part| part == "..")
            // A list of patterns would be read as one that fits nothing.
            && (text.contains('{') || !text.contains(','));
        !text.is_empty()
            && is_at_start
            && is_plain
            && Self::new(Path::new("/"), &text, false).is_some()
    }

    /// What a valid specifier in one of `entry`'s rules stands for.
    pub(super) fn all(specifier: &str, entry: &Entry, places: &Places, is_ban: bool) -> Vec<Self> {
        let Some(placeholder) = matching::placeholder_in(specifier) else {
            return Self::anchored(specifier, places, is_ban);
        };
        // Only the folders before the first wildcard are a path, and the rest is a pattern.
        let tail = &specifier[placeholder.len()..];
        let fixed = tail.find(['*', '?', '[', '{']).unwrap_or(tail.len());
        let (start, rest) =
            specifier.split_at(placeholder.len() + tail[..fixed].rfind('/').unwrap_or(0));
        let bases = places
            .spell(&[start.to_owned()], entry, false)
            .into_iter()
            .flatten();
        let bases = bases.map(PathBuf::from).filter(|base| base.is_absolute());
        // Only `..` is resolved here. A link in the workspace must not move a rule.
        let real = |base: PathBuf| match base.components().any(|part| part == Component::ParentDir)
        {
            true => base.canonicalize().ok(),
            false => Some(base),
        };
        bases
            .filter_map(|base| Self::new(&real(base)?, rest, is_ban))
            .collect()
    }

    /// The same for one with no placeholder. A ban takes every reading that may have been meant.
    pub(super) fn anchored(specifier: &str, places: &Places, is_ban: bool) -> Vec<Self> {
        let (root, cwd) = (PathBuf::from("/"), places.cwd.clone());
        let readings = if let Some(rest) = specifier.strip_prefix("//") {
            vec![(Some(root), rest.to_owned())]
        } else if let Some(rest) = specifier.strip_prefix("~/") {
            let home = env::home_dir().and_then(|home| home.canonicalize().ok());
            vec![(home, rest.to_owned())]
        } else if specifier.starts_with('/') && is_ban {
            vec![
                (cwd, specifier.to_owned()),
                (Some(root), specifier.to_owned()),
            ]
        } else if let Some(folder) = single_folder(specifier).filter(|_| is_ban) {
            vec![(cwd, format!("**/{folder}/**"))]
        } else if specifier == "."
            || specifier.starts_with("./")
            || specifier.trim_end_matches('/').contains('/')
        {
            let rest = specifier.strip_prefix("./").unwrap_or(specifier);
            vec![(cwd, if rest == "." { "" } else { rest }.to_owned())]
        } else {
            vec![(cwd, format!("**/{}", specifier))]
        };
        let mut patterns = Vec::new();
        for (base, glob) in readings {
            let Some(base) = base else { continue };
            patterns.extend(Self::new(&base, &glob, is_ban));
            patterns.extend(is_ban.then(|| Self::behind_links(&base, &glob)).flatten());
        }
        patterns
    }

    /// A ban on where the fixed start of a pattern really leads.
    fn behind_links(base: &Path, glob: &str) -> Option<Self> {
        let glob = glob.trim_start_matches("**/").trim_matches('/');
        let wildcard = glob.find(['*', '?', '[', '{']);
        let (fixed, rest) =
            glob.split_at(wildcard.map_or(glob.len(), |at| glob[..at].rfind('/').unwrap_or(0)));
        let named = base.join(fixed);
        Self::new(
            &Some(resolved(&named)).filter(|real| *real != named)?,
            rest,
            true,
        )
    }

    /// A ban ignores case, as some file systems do.
    fn new(base: &Path, glob: &str, is_ban: bool) -> Option<Self> {
        let glob = Glob::new(glob.trim_matches('/'))
            .ok()?
            .ignoring_case(is_ban);
        Some(Self {
            base: base.to_owned(),
            glob,
        })
    }

    pub(super) fn fits(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.base);
        inside.is_ok_and(|inside| {
            inside
                .ancestors()
                .any(|part| self.glob.matches(&slashed(part)))
        })
    }
}

/// The `secrets` of `secrets/**`, which a ban takes at any depth.
fn single_folder(specifier: &str) -> Option<&str> {
    let folder = specifier.trim_start_matches("./").strip_suffix("/**")?;
    (!folder.contains('/')).then_some(folder)
}

/// Each name of a file: the real one, the one written, and that with one link after another resolved.
pub(super) fn names(real: &Path, written: &Path) -> Vec<PathBuf> {
    /// The kernel follows no more in one path.
    const MOST_LINKS: usize = 40;

    let resolve_first = |path: &PathBuf| {
        let link = path.ancestors().filter(|step| step.is_symlink()).last()?;
        let target = link.parent()?.join(link.read_link().ok()?);
        Some(
            target
                .join(path.strip_prefix(link).ok()?)
                .components()
                .collect(),
        )
    };
    let steps = std::iter::successors(Some(written.components().collect()), resolve_first);
    let names = steps.take(MOST_LINKS).map(|name| without_dots(&name));
    names.chain([real.to_owned()]).collect()
}
