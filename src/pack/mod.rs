//! Packs skills for the places that take an upload, host them, or install plugins.
//!
//! | Target | Writes |
//! |---|---|
//! | [`Claude`](Target::Claude) | `NAME.skill`, a zip of `NAME/SKILL.md` and the rest |
//! | [`OpenAi`](Target::OpenAi) | `NAME.zip`, laid out in the same way |
//! | [`WellKnown`](Target::WellKnown) | `.well-known/agent-skills/`, with `index.json` and what it lists |
//! | [`Plugin`](Target::Plugin) | `plugin.json`, `.claude-plugin/plugin.json` and `skills/` |
//!
//! ```
//! use include_skill::Target;
//! use include_skill::pack::Packer;
//!
//! include_skill::include_skills!(mod skills = "../../examples/library/skills");
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let site = tempfile::tempdir()?;
//! Packer::new(Target::WellKnown).pack(&skills::ALL)?.write_to(&site)?;
//! assert!(site.path().join(".well-known/agent-skills/index.json").is_file());
//! # Ok(()) }
//! ```

mod archive;
mod output;
mod plugin;
mod plugin_folder;
mod well_known;

use std::path::{Path, PathBuf};

use include_skill_compiler::targets::{Fitted, OPENAI_ZIP_BYTES, fit, place};
use include_skill_core::inner;
use include_skill_format::error::error;
use include_skill_disk::Sources;

pub use self::plugin::Plugin;
use crate::{Error, ErrorKind, Resource, Skill, SkillSet, Target};

/// Packs skills for one target. The same skills always give the same bytes.
#[derive(Clone, Debug)]
pub struct Packer {
    target: Target,
    plugin: Option<Plugin>,
    drops_restrictions: bool,
}

/// The files that a [`Packer`] made, in memory.
#[derive(Clone, Debug)]
pub struct Pack {
    target: Target,
    files: Vec<Resource>,
    left_out: Vec<(String, String)>,
}

/// A skill's files as they are packed, `SKILL.md` first.
struct Packed<'a> {
    skill: &'a Skill,
    files: Vec<Resource>,
}

impl Packer {
    /// The targets that skills can be packed for. The others are agents, which take installs.
    pub const TARGETS: &[Target] = &[
        Target::Claude,
        Target::OpenAi,
        Target::WellKnown,
        Target::Plugin,
    ];

    /// A packer for one of the [`TARGETS`](Self::TARGETS).
    pub fn new(target: Target) -> Self {
        Self {
            target,
            plugin: None,
            drops_restrictions: false,
        }
    }

    /// Says what goes into a plugin's manifests. [`Target::Plugin`] needs it.
    ///
    /// ```
    /// # use include_skill::{Skill, Target, pack::{Packer, Plugin}};
    /// # let tea = Skill::builder("tea", "Brews tea.").instructions("Boil.").build()?;
    /// let pack = Packer::new(Target::Plugin).plugin(Plugin::new("kettle")).pack(tea)?;
    /// assert!(pack.files().iter().any(|file| file.path() == "skills/tea/SKILL.md"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[must_use]
    pub fn plugin(mut self, plugin: Plugin) -> Self {
        self.plugin = Some(plugin);
        self
    }

    /// Whether to leave out a restriction or a guard that the target refuses, instead of failing.
    ///
    /// ```
    /// # use include_skill::{Skill, Target, pack::Packer};
    /// let text = "---\nname: tea\ndescription: Brews tea.\ndisallowed-tools: Bash\n---\nBoil.";
    /// let tea = Skill::from_files([("SKILL.md", text)])?;
    /// let packer = Packer::new(Target::Claude);
    /// assert!(packer.pack(tea.clone()).is_err());
    ///
    /// let pack = packer.drop_restrictions(true).pack(tea)?;
    /// assert!(pack.left_out().eq([("tea", "disallowed-tools")]));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[must_use]
    pub fn drop_restrictions(mut self, drop: bool) -> Self {
        self.drops_restrictions = drop;
        self
    }

    /// Packs the skills, without the fields that the target refuses.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Invalid`] if the target would refuse a skill, or a restriction would be lost.
    /// [`ErrorKind::InvalidOption`] if the target is an agent, or a plugin has no valid name.
    pub fn pack(&self, skills: impl Into<SkillSet>) -> Result<Pack, Error> {
        self.__pack(&skills.into(), "`Packer::drop_restrictions`")
    }

    /// `consent` is how the caller spells [`drop_restrictions`](Self::drop_restrictions).
    #[doc(hidden)]
    pub fn __pack(&self, skills: &SkillSet, consent: &str) -> Result<Pack, Error> {
        let (mut packed, mut left_out, mut lost) = (Vec::new(), Vec::new(), Vec::new());
        for skill in skills {
            let Fitted {
                source,
                left_out: fields,
            } = fit(inner::data(skill), self.target)?;
            for (field, is_restriction) in fields {
                if is_restriction && !self.drops_restrictions {
                    lost.push(format!("`{field}` of {}", skill.name()));
                }
                left_out.push((skill.name().to_owned(), field));
            }
            let mut files = vec![Resource::new("SKILL.md", source)];
            files.extend_from_slice(skill.resources());
            packed.push(Packed { skill, files });
        }
        if !lost.is_empty() {
            let message = format!(
                "{} does not take these restrictions or guards: {}; {consent} packs the skills without them",
                place(self.target),
                lost.join(", ")
            );
            return Err(error(ErrorKind::Invalid, message));
        }
        Ok(Pack {
            target: self.target,
            files: self.lay_out(&packed)?,
            left_out,
        })
    }

    fn lay_out(&self, skills: &[Packed<'_>]) -> Result<Vec<Resource>, Error> {
        let misuse = |message| Err(error(ErrorKind::InvalidOption, message));
        match (self.target, &self.plugin) {
            (Target::Claude, _) => skills.iter().map(|skill| upload(skill, "skill")).collect(),
            (Target::OpenAi, _) => skills.iter().map(|skill| upload(skill, "zip")).collect(),
            (Target::WellKnown, _) => well_known::lay_out(skills),
            (Target::Plugin, Some(plugin)) => plugin.lay_out(skills),
            (Target::Plugin, None) => {
                misuse("a plugin needs a name; give it with `Packer::plugin`".to_owned())
            }
            (agent, _) => misuse(format!(
                "`{agent}` is an agent, so skills are installed for it and not packed"
            )),
        }
    }
}

fn upload(packed: &Packed<'_>, extension: &str) -> Result<Resource, Error> {
    let name = packed.skill.name();
    let zip = archive::zip(&format!("{name}/"), &packed.files)?;
    // The limit of claude.ai is lower, and is on the files themselves.
    if zip.len() as u64 > OPENAI_ZIP_BYTES {
        let message = format!(
            "the zip of {name} has {} bytes, and the limit is 50 MB",
            zip.len()
        );
        return Err(error(ErrorKind::Invalid, message));
    }
    Ok(Resource::new(format!("{name}.{extension}"), zip))
}

impl Pack {
    /// Every file, with its path from the folder that [`write_to`](Self::write_to) is given.
    ///
    /// ```
    /// # use include_skill::{Skill, Target, pack::Packer};
    /// # let tea = Skill::builder("tea", "Brews tea.").instructions("Boil.").build()?;
    /// let pack = Packer::new(Target::Claude).pack(tea)?;
    /// assert_eq!(pack.files()[0].path(), "tea.skill");
    /// assert!(pack.files()[0].bytes().starts_with(b"PK"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn files(&self) -> &[Resource] {
        &self.files
    }

    /// The name of the skill and of the field, for each field that the target refuses.
    pub fn left_out(&self) -> impl Iterator<Item = (&str, &str)> {
        let pairs = self.left_out.iter();
        pairs.map(|(skill, field)| (skill.as_str(), field.as_str()))
    }

    /// Writes all of the pack into `folder`, or none of it, and gives the paths that it replaced or made.
    ///
    /// An earlier pack there is replaced, and other files stay. If a plugin's `skills` folder is not
    /// an earlier pack's and already holds the skills, only the manifests are written.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Conflict`] if that would delete a file that no pack wrote, and
    /// [`ErrorKind::Io`] if the folder cannot be written.
    pub fn write_to(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
        self.__write_apart(folder.as_ref(), &Sources::default())
    }

    #[doc(hidden)]
    pub fn __write_apart(&self, folder: &Path, sources: &Sources) -> Result<Vec<PathBuf>, Error> {
        output::write(folder, sources, || match self.target {
            Target::WellKnown => Ok(well_known::plan(folder, &self.files)),
            Target::Plugin => plugin_folder::plan(folder, &self.files, sources),
            _ => Ok(archive::plan(folder, &self.files)),
        })
    }
}
