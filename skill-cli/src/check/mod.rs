//! `include-skill check`.

mod diff;
mod fix;
mod formats;
mod recordings;
mod scripts;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use include_skill::{Level, Loader, Report, Target};
use include_skill_compiler::Settings;
use include_skill_core::inner;

use crate::options::{LoaderOptions, target_parser};
use crate::publishing::Publishing;
use crate::{Outcome, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A SKILL.md, a skill's folder, or a folder of skills [default: those of this package]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: LoaderOptions,
    /// Also report what this store or agent would refuse or change; may be repeated
    #[arg(long, value_delimiter = ',', value_parser = target_parser(Target::ALL))]
    target: Vec<Target>,
    /// Also check that `cargo package` would publish each skill whole, and no secret with it
    #[arg(long)]
    package: bool,
    /// Also have Python, bash and Node.js parse each script, without running it
    #[arg(long)]
    scripts: bool,
    /// The package whose settings to follow, and to check against with --package
    #[arg(long, value_name = "FILE")]
    manifest_path: Option<PathBuf>,
    /// Apply the fixes that are certain, and report what is left
    #[arg(long)]
    fix: bool,
    /// Print what --fix would change as a diff, and change nothing
    #[arg(long, conflicts_with = "format")]
    dry_run: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For people
    Text,
    /// One object a line, one line a skill
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// One SARIF 2.1.0 log, for code scanning
    Sarif,
}

pub(crate) fn run(mut args: Args) -> Outcome {
    let loader = args.options.apply(Loader::new())?;
    let mut loader = args.target.iter().copied().fold(loader, Loader::target);
    let settings = match &args.manifest_path {
        Some(manifest) if !manifest.is_file() => {
            anyhow::bail!("there is no manifest at `{}`", manifest.display())
        }
        Some(manifest) => Some(Settings::read(manifest)),
        None => Settings::nearest(Path::new("")),
    };
    if args.paths.is_empty() {
        let folder = settings.as_ref().and_then(Settings::folder);
        args.paths.push(folder.ok_or_else(|| {
            terminal::usage("name a PATH, or run this in a package that has a `skills` folder")
        })?);
    }
    if let Some(settings) = settings {
        inner::request(&mut loader).settings = Some(settings.into());
    }

    let (mut reports, was_refused) = match args.fix && !args.dry_run {
        true => fix::apply(|| check(&loader, &args))?,
        false => (check(&loader, &args)?, false),
    };
    if args.scripts {
        scripts::check(&mut reports)?;
    }
    let fixes = fix::Fixes::of(&reports);
    if args.dry_run {
        fixes.show()?;
    }

    let diagnostics = || reports.iter().flat_map(Report::diagnostics);
    let count = |level| diagnostics().filter(|found| found.level() == level).count();
    let (errors, warnings) = (count(Level::Error), count(Level::Warning));
    let counts = [
        (reports.len(), "skill"),
        (errors, "error"),
        (warnings, "warning"),
    ];
    let [skills, errors_text, warnings] = counts.map(|(count, noun)| terminal::count(count, noun));
    let summary = format!("checked {skills}: {errors_text}, {warnings}");
    match args.format {
        Format::Text => {
            terminal::diagnostics(diagnostics());
            if !args.fix && fixes.count() > 0 {
                terminal::note(&format!("`--fix` corrects {} of these", fixes.count()));
            }
            // With --dry-run, stdout holds the diff alone.
            match args.dry_run {
                true => terminal::note(&summary),
                false => terminal::print(&summary)?,
            }
        }
        Format::Json => {
            let mut rows = reports.iter().map(formats::json);
            rows.try_for_each(|row| terminal::print_json(&row))?;
        }
        Format::Github => {
            let lines = reports.iter().flat_map(formats::github).chain([summary]);
            terminal::print(&lines.collect::<Vec<_>>().join("\n"))?;
        }
        Format::Sarif => terminal::print_json(&formats::sarif(&reports))?,
    }
    Ok(ExitCode::from(u8::from(errors > 0 || was_refused)))
}

fn check(loader: &Loader, args: &Args) -> anyhow::Result<Vec<Report>> {
    let mut sets = inner::check_paths(&loader, &args.paths);
    sets.iter_mut().flatten().for_each(recordings::check);
    if args.package {
        let mut publishing = Publishing::new(args.manifest_path.clone());
        for (path, reports) in args.paths.iter().zip(&mut sets) {
            publishing.check(path, reports)?;
        }
    }
    Ok(sets.into_iter().flatten().collect())
}
