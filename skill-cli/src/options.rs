//! The flags that several commands share.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use include_skill::{Error, Loader, Report, Target};
use include_skill_compiler::targets::place;
use include_skill_core::inner;
use include_skill_disk::Sources;

use crate::terminal::usage;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    /// For people
    Text,
    /// One object a line, one line a skill
    Json,
}

/// The skills that a command reads, and how.
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Skills {
    /// A SKILL.md, a skill's folder, or a folder of skills
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) options: LoaderOptions,
}

impl Skills {
    /// A report for each skill, one path at a time.
    pub(crate) fn check_leniently(&self) -> anyhow::Result<impl Iterator<Item = Report>> {
        let loader = self.options.apply(Loader::lenient())?;
        let paths = self.paths.iter();
        Ok(paths.flat_map(move |path| loader.check_all(path)))
    }
}

/// The options of the macros. A lint's own level beats its group's; otherwise the strictest wins.
/// They come after the settings of the package that holds a skill.
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct LoaderOptions {
    /// Allow a lint or a group
    #[arg(short = 'A', long, value_name = "LINT", value_delimiter = ',')]
    allow: Vec<String>,
    /// Warn on a lint or a group
    #[arg(short = 'W', long, value_name = "LINT", value_delimiter = ',')]
    warn: Vec<String>,
    /// Deny a lint, a group, `warnings`, or `strict` for every warning
    #[arg(short = 'D', long, value_name = "LINT", value_delimiter = ',')]
    deny: Vec<String>,
    /// Leave out what matches this glob, relative to each skill
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Keep the junk, secrets or outside links that match this glob
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
}

impl LoaderOptions {
    pub(crate) fn apply(&self, loader: Loader) -> anyhow::Result<Loader> {
        let all = || -> Result<Loader, Error> {
            let each =
                |values: &[String], loader, set: fn(Loader, &str) -> Result<Loader, Error>| {
                    values
                        .iter()
                        .try_fold(loader, |loader, value| set(loader, value))
                };
            let loader = each(&self.allow, loader.package_settings(), Loader::allow)?;
            let loader = each(&self.warn, loader, Loader::warn)?;
            let loader = each(&self.deny, loader, Loader::deny)?;
            let loader = each(&self.exclude, loader, Loader::exclude)?;
            each(&self.include, loader, Loader::include)
        };
        all().map_err(usage)
    }
}

/// Every file that was read for these skills, which the command must then keep away from.
pub(crate) fn sources_of<'a>(reports: impl IntoIterator<Item = &'a Report>) -> Sources {
    let mut sources = Sources::default();
    for report in reports {
        sources.add(report.path());
        for file in &inner::checked(report).files {
            sources.add(report.path().with_file_name(&file.path));
        }
    }
    sources
}

/// Reads the name of one of these targets.
pub(crate) fn target_parser(targets: &[Target]) -> impl TypedValueParser<Value = Target> + use<> {
    let values = targets
        .iter()
        .map(|target| PossibleValue::new(target.name()).help(place(*target)));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Target>())
}
