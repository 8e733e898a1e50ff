//! `include-skill pack`.

use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, bail, ensure};
use include_skill::pack::{Packer, Plugin};
use include_skill::{Loader, Report, Skill, SkillSet, Target};
use include_skill_core::inner;
use include_skill_format::places::paths::{resolved, slashed};
use include_skill_ship::command;

use crate::options::{Skills, sources_of, target_parser};
use crate::{Outcome, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    skills: Skills,
    /// Where the skills are to go
    #[arg(long, value_parser = target_parser(Packer::TARGETS))]
    target: Target,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Leave out even a restriction or a guard, if the target refuses its field
    #[arg(long)]
    drop_restrictions: bool,
    /// The package that describes a plugin; by default the nearest above the first PATH
    #[arg(long, value_name = "FILE")]
    manifest_path: Option<PathBuf>,
    /// A plugin's name; by default the package's
    #[arg(long)]
    name: Option<String>,
}

pub(crate) fn run(args: Args) -> Outcome {
    // Packing mends what these two find.
    let loader = args
        .skills
        .options
        .apply(Loader::new())?
        .allow("refused_field")?
        .allow("byte_order_mark")?;
    let reports = inner::check_paths(&loader.target(args.target), &args.skills.paths).concat();
    terminal::diagnostics(reports.iter().flat_map(Report::diagnostics));
    let refused = reports.iter().filter(|report| report.has_errors()).count();
    ensure!(
        refused == 0,
        "nothing was packed, because of the errors in {}",
        terminal::count(refused, "skill")
    );
    let skills = reports.iter().map(|report| load(report, &args.out));
    let skills = SkillSet::new(skills.collect::<anyhow::Result<Vec<_>>>()?)?;

    let mut packer = Packer::new(args.target).drop_restrictions(args.drop_restrictions);
    if args.target == Target::Plugin {
        packer = packer.plugin(args.plugin()?);
    }
    let pack = command::pack(&packer, &skills, "`--drop-restrictions`")?;
    let (sources, own) = (sources_of(&reports), args.out.join("skills"));
    if args.target == Target::Plugin && sources.ensure_apart(&own).is_err() {
        ensure_no_secret(&reports)?;
    }
    let written = command::write_apart(&pack, &args.out, &sources)?;
    if args.target == Target::Plugin && !written.contains(&own) {
        terminal::note(&format!(
            "note: {:?} already holds the skills, so it is left as it is, and all that is in it is part of the plugin",
            slashed(&own)
        ));
    }
    for (skill, field) in pack.left_out() {
        terminal::note(&format!(
            "note: left `{}` out of {skill}",
            field.escape_debug()
        ));
    }
    for path in written {
        terminal::print(&format!("wrote {}", slashed(&path)))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Skills that stay where they are take all of their files into the plugin.
fn ensure_no_secret(reports: &[Report]) -> anyhow::Result<()> {
    let mut found = reports.iter().flat_map(Report::diagnostics);
    match found.find(|diagnostic| diagnostic.rule() == "secret_file") {
        Some(secret) => bail!(
            "{:?} is in the way, as a secret there would be part of the plugin; move it, or name it with `--exclude` if you do not publish it",
            slashed(secret.file())
        ),
        None => Ok(()),
    }
}

/// Fails if the pack would be written into the skill, and so be part of the next one.
fn load(report: &Report, out: &Path) -> anyhow::Result<Skill> {
    let (skill, manifest) = (report.load()?, path::absolute(report.path())?);
    let (folder, out) = (resolved(&manifest.with_file_name("")), resolved(out));
    if let Ok(inside) = out.strip_prefix(&folder) {
        let mut files = skill.resources().iter();
        // A skill at a crate's root holds only some of the folder.
        let is_apart = folder.join("Cargo.toml").is_file()
            && !files.any(|file| Path::new(file.path()).starts_with(inside));
        ensure!(
            is_apart,
            "{:?} is inside the skill {}; pack into another folder",
            slashed(&out),
            skill.name()
        );
    }
    Ok(skill)
}

impl Args {
    fn plugin(&self) -> anyhow::Result<Plugin> {
        let package = match self.manifest()? {
            Some(path) => {
                let manifest = cargo_toml::Manifest::from_path(&path);
                manifest
                    .with_context(|| format!("cannot read {:?}", slashed(&path)))?
                    .package
            }
            None => None,
        };
        let (name, package) = match (&self.name, &package) {
            (Some(name), None) => return Ok(Plugin::new(name)),
            (name, Some(package)) => (name.as_ref().unwrap_or(&package.name), package),
            (None, None) => bail!(
                "no `Cargo.toml` with a package holds these skills; name one with `--manifest-path`, or give the plugin a `--name`"
            ),
        };
        Ok(Plugin::new(name)
            .version(package.version().to_string())
            .description(package.description().unwrap_or_default())
            .author(package.authors().first().map_or("", String::as_str))
            .homepage(package.homepage().unwrap_or_default())
            .repository(package.repository().unwrap_or_default())
            .license(package.license().unwrap_or_default())
            .keywords(package.keywords()))
    }

    fn manifest(&self) -> anyhow::Result<Option<PathBuf>> {
        if let Some(path) = &self.manifest_path {
            return Ok(Some(path::absolute(path)?));
        }
        let starts = [
            fs::canonicalize(&self.skills.paths[0])?,
            env::current_dir()?,
        ];
        let folders = starts.iter().flat_map(|start| start.ancestors());
        Ok(folders
            .map(|folder| folder.join("Cargo.toml"))
            .find(|path| path.is_file()))
    }
}
