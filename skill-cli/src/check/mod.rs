//! `include-skill check`.

mod baseline;
mod diff;
mod fix;
mod formats;
mod recordings;
mod scripts;
mod summary;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use include_skill::{Loader, Report, Target};
use include_skill_compiler::Settings;
use include_skill_core::inner;
use include_skill_format::places::paths::slashed;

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
    /// Leave out the skills whose folder matches this glob, by its name or its path; may be repeated
    #[arg(long, value_name = "GLOB")]
    skip: Vec<String>,
    /// Report only the findings that this file does not hold
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record today's findings in this file, for --baseline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "dry_run"])]
    save_baseline: Option<PathBuf>,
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
    /// One `file:line:column: level[rule]: message` a line, for editors
    Short,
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
            anyhow::bail!("there is no manifest at `{}`", slashed(manifest))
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
    let request = inner::request(&mut loader);
    request.settings = settings.map(Into::into);
    (request.is_in_place, request.defers_baseline) = (true, true);
    for glob in &args.skip {
        request.skip(glob).map_err(terminal::usage)?;
    }

    let (mut reports, was_refused) = match args.fix && !args.dry_run {
        true => fix::apply(|| check(&loader, &args))?,
        false => (check(&loader, &args)?, false),
    };
    if args.scripts {
        scripts::check(&mut reports)?;
    }
    if args.dry_run {
        fix::Fixes::of(&reports).show()?;
    }
    if let Some(file) = &args.save_baseline {
        baseline::save(file, &reports, &args.paths)?;
    }
    let file = args.baseline.as_deref().or(args.save_baseline.as_deref());
    let known = baseline::apply(file, &mut reports, &args.paths);

    let summary = summary::total(&reports, known);
    summary::nested(&reports).inspect(|note| terminal::note(note));
    match args.format {
        Format::Text => {
            terminal::diagnostics(reports.iter().flat_map(Report::diagnostics));
            let fixes = fix::Fixes::of(&reports);
            if !args.fix && fixes.count() > 0 {
                terminal::note(&format!("`--fix` corrects {} of these", fixes.count()));
            }
            summary::by_lint(&reports).inspect(|table| terminal::note(table));
            // With --dry-run, stdout holds the diff alone.
            match args.dry_run {
                true => terminal::note(&summary),
                false => terminal::print(&summary)?,
            }
        }
        Format::Short => {
            formats::short(&reports).try_for_each(|line| terminal::print(&line))?;
            terminal::note(&summary);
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
    let has_errors = reports.iter().any(Report::has_errors);
    Ok(ExitCode::from(u8::from(has_errors || was_refused)))
}

fn check(loader: &Loader, args: &Args) -> anyhow::Result<Vec<Report>> {
    let mut sets = inner::check_paths(loader, &args.paths);
    sets.iter_mut().flatten().for_each(recordings::check);
    if args.package {
        let mut publishing = Publishing::new(args.manifest_path.clone());
        for (path, reports) in args.paths.iter().zip(&mut sets) {
            publishing.check(path, reports)?;
        }
    }
    Ok(sets.into_iter().flatten().collect())
}
