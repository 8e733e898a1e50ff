//! Fits skills to a target, and lays them out for it.

use std::path::{Path, PathBuf};

use include_skill_compiler::targets::{Fitted, OPENAI_ZIP_BYTES, fit, place};
use include_skill_core::inner;
use include_skill_disk::Sources;
use include_skill_format::error::error;

use super::output::Packed;
use super::plugin::Plugin;
use super::{archive, output, plugin_folder, well_known};
use crate::{Error, ErrorKind, Resource, SkillSet, Target};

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
        pack(self, &skills.into(), "`Packer::drop_restrictions`")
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

/// [`Packer::pack`]. `consent` is how the caller spells [`Packer::drop_restrictions`].
pub fn pack(packer: &Packer, skills: &SkillSet, consent: &str) -> Result<Pack, Error> {
    let (mut packed, mut left_out, mut lost) = (Vec::new(), Vec::new(), Vec::new());
    for skill in skills {
        let Fitted {
            source,
            left_out: fields,
        } = fit(inner::data(skill), packer.target)?;
        for (field, is_restriction) in fields {
            if is_restriction && !packer.drops_restrictions {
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
            place(packer.target),
            lost.join(", ")
        );
        return Err(error(ErrorKind::Invalid, message));
    }
    Ok(Pack {
        target: packer.target,
        files: packer.lay_out(&packed)?,
        left_out,
    })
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
        write_apart(self, folder.as_ref(), &Sources::default())
    }
}

/// [`Pack::write_to`], which also keeps away from what the caller has read.
pub fn write_apart(pack: &Pack, folder: &Path, sources: &Sources) -> Result<Vec<PathBuf>, Error> {
    output::write(folder, sources, || match pack.target {
        Target::WellKnown => Ok(well_known::plan(folder, &pack.files)),
        Target::Plugin => plugin_folder::plan(folder, &pack.files, sources),
        _ => Ok(archive::plan(folder, &pack.files)),
    })
}
