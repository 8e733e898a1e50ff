//! `include-skill install`, `status` and `uninstall`.

mod dependencies;
mod sources;
mod symposium;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, ensure};
use include_skill::install::{Installer, Status};
use include_skill::{Loader, Report, Skill, include_skill};
use include_skill_format::places::paths::slashed;
use include_skill_format::text::printable;
use include_skill_ship::command::{self, Destination, Format};

use self::sources::Source;
use crate::options::{LoaderOptions, sources_of};
use crate::{Outcome, terminal};

static ASSIST: Skill = include_skill!("../../skills/skills-assist", deny(strict));
const OWN_SOURCE: &str = env!("CARGO_PKG_NAME");

#[derive(clap::Args)]
pub(crate) struct InstallArgs {
    #[command(flatten)]
    offer: Offer,
    /// Even if a copy was edited, or was put there by something else
    #[arg(long)]
    force: bool,
    /// Also remove the unedited copies of skills that their source has renamed or dropped
    #[arg(long)]
    prune: bool,
    /// Print how each copy stands, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub(crate) struct StatusArgs {
    #[command(flatten)]
    offer: Offer,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(clap::Args)]
pub(crate) struct UninstallArgs {
    /// An installed skill's name, or the PATH it came from; by default the built-in `skills-assist`
    #[arg(value_name = "NAME")]
    names: Vec<PathBuf>,
    #[command(flatten)]
    shared: Shared,
    /// Even if a copy was edited, or was put there by something else
    #[arg(long)]
    force: bool,
}

/// The skills to compare the copies with.
#[derive(clap::Args)]
struct Offer {
    /// A SKILL.md, a skill's folder, or a folder of skills; by default the built-in `skills-assist`
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    options: LoaderOptions,
}

#[derive(clap::Args)]
struct Shared {
    /// Take the skills of these direct dependencies, or of all if none is named
    #[arg(long, value_name = "CRATE", num_args = 0.., value_delimiter = ',')]
    from_deps: Option<Vec<String>>,
    /// The project whose dependencies are meant
    #[arg(long, value_name = "FILE", requires = "from_deps")]
    manifest_path: Option<PathBuf>,
    #[command(flatten)]
    destination: Destination,
}

impl Shared {
    fn installers(&self, force: bool) -> anyhow::Result<Vec<Installer>> {
        let installers = self.destination.installers()?.into_iter();
        Ok(installers.map(|installer| installer.force(force)).collect())
    }

    /// Adds to `paths` the words after `--from-deps` that are paths, and not crates.
    fn dependencies(
        &self,
        loader: &Loader,
        paths: &mut Vec<PathBuf>,
    ) -> anyhow::Result<Vec<Source>> {
        let Some(words) = &self.from_deps else {
            return Ok(Vec::new());
        };
        let dependencies = dependencies::list(self.manifest_path.as_deref(), words, paths)?;
        let sources: Vec<_> = (dependencies.into_iter())
            .map(|found| Source::of_dependency(loader, found))
            .collect();
        if sources.iter().all(|source| source.reports.is_empty()) {
            terminal::note(match words.is_empty() {
                true => "no direct dependency has skills",
                false => "no dependency that was named has skills",
            });
        }
        Ok(sources)
    }
}

/// What to do with each skill.
#[derive(Clone, Copy, PartialEq)]
enum Action {
    Install { force: bool, prune: bool },
    DryRun,
    Status(Format),
}

pub(crate) fn install(args: InstallArgs) -> Outcome {
    let (force, prune) = (args.force, args.prune);
    match args.dry_run {
        true => args.offer.run(Action::DryRun),
        false => args.offer.run(Action::Install { force, prune }),
    }
}

pub(crate) fn status(args: StatusArgs) -> Outcome {
    args.offer.run(Action::Status(args.format))
}

impl Offer {
    fn run(mut self, action: Action) -> Outcome {
        let force = matches!(action, Action::Install { force: true, .. });
        let prune = matches!(action, Action::Install { prune: true, .. });
        let installers = self.shared.installers(force)?;
        // Installing is no upload, so the targets that a package names have no say.
        let strict = self
            .options
            .apply(Loader::new().allow("refused")?.allow("portability")?)?;
        let mut output = Output::default();
        if self.paths.is_empty() && self.shared.from_deps.is_none() {
            for installer in installers {
                let line = action.on(&installer.source(OWN_SOURCE), &ASSIST, &mut output);
                output.line(line)?;
            }
            return Ok(output.code());
        }
        // The user cannot mend a dependency's skill, but should not be handed text that they cannot see.
        let lenient = self.options.apply(Loader::lenient().deny("hidden_text")?)?;
        let dependencies = self.shared.dependencies(&lenient, &mut self.paths)?;
        let strict = sources::without_copies(strict, &self.paths, &installers)?;
        let mut sources = vec![Source::with_siblings(&strict, &self.paths)];
        sources[0].pass_over_copies(&installers);
        sources.extend(dependencies);
        let installers = keep_apart(installers, sources.iter().flat_map(|it| &it.reports));
        let mut first_of_name = BTreeMap::new();
        for source in &sources {
            for report in &source.reports {
                let skill = match load(report, &mut first_of_name) {
                    Ok(skill) => skill,
                    Err(error) => {
                        output.line(Err(error))?;
                        continue;
                    }
                };
                for installer in &installers {
                    let line = action.on(&source.installer(installer, report), &skill, &mut output);
                    match action {
                        Action::Status(Format::Json) => output.line(line)?,
                        _ => output.line(line.map(|line| source.sign(line)))?,
                    }
                }
            }
        }
        // This comes last, since a skill may have moved from one source to another.
        for installer in &installers {
            for source in &sources {
                match source.sweep(&sources, installer, prune) {
                    Ok(lines) => lines
                        .into_iter()
                        .try_for_each(|line| output.line(Ok(line)))?,
                    Err(error) => output.line(Err(error))?,
                }
            }
        }
        Ok(output.code())
    }
}

impl Action {
    fn on(
        self,
        installer: &Installer,
        skill: &Skill,
        output: &mut Output,
    ) -> anyhow::Result<String> {
        Ok(match self {
            Self::Install { .. } => command::install(installer, skill)?,
            Self::DryRun => command::status(installer, skill, Format::Text)?.1,
            Self::Status(format) => {
                let (status, line) = command::status(installer, skill, format)?;
                output.has_failed |= status != Status::Current;
                line
            }
        })
    }
}

fn load<'a>(
    report: &'a Report,
    first_of_name: &mut BTreeMap<Option<&'a str>, &'a Path>,
) -> anyhow::Result<Skill> {
    let (skill, path) = (report.load()?, report.path());
    terminal::diagnostics(report.diagnostics());
    let first = *first_of_name.entry(report.name()).or_insert(path);
    ensure!(
        first == path,
        "{:?} and {:?} have one name, so the second is left out",
        slashed(first),
        slashed(path)
    );
    Ok(skill)
}

fn keep_apart<'a>(
    installers: Vec<Installer>,
    reports: impl IntoIterator<Item = &'a Report>,
) -> Vec<Installer> {
    let sources = Arc::new(sources_of(reports));
    let apart = |installer| command::apart_from(installer, &sources);
    installers.into_iter().map(apart).collect()
}

pub(crate) fn uninstall(args: UninstallArgs) -> Outcome {
    let UninstallArgs {
        names,
        shared,
        force,
    } = args;
    let (installers, loader) = (
        shared.installers(force)?,
        Loader::lenient().package_settings(),
    );
    let mut output = Output::default();
    if names.is_empty() && shared.from_deps.is_none() {
        for installer in installers {
            let line = command::uninstall(&installer.source(OWN_SOURCE), ASSIST.name());
            output.line(line.map_err(Into::into))?;
        }
        return Ok(output.code());
    }
    // Only an installed skill can be meant by a bare word that is also a file here.
    let (mut paths, mut names): (Vec<_>, Vec<_>) = names.into_iter().partition(|word| {
        let is_installed = |installer: &Installer| installer.folder().join(word).exists();
        let is_bare = word.file_name() == Some(word.as_ref());
        word.exists() && !(is_bare && installers.iter().any(is_installed))
    });
    let dependencies = shared.dependencies(&loader, &mut paths)?;
    let mut sources = vec![Source::of_paths(&loader, &paths)];
    sources[0].pass_over_copies(&installers);
    names.extend(sources[0].take_copies(&installers));
    sources.extend(dependencies);
    let installers = keep_apart(installers, sources.iter().flat_map(|it| &it.reports));
    for installer in &installers {
        for name in &names {
            let line = command::uninstall(installer, &name.to_string_lossy());
            output.line(line.map_err(Into::into))?;
        }
        for source in &sources {
            for report in &source.reports {
                output.line(remove(source, report, installer))?;
            }
        }
    }
    Ok(output.code())
}

fn remove(source: &Source, report: &Report, installer: &Installer) -> anyhow::Result<String> {
    let unnamed = || {
        format!(
            "cannot read a skill's name from {:?}",
            slashed(report.path())
        )
    };
    let name = report.name().with_context(unnamed)?;
    Ok(source.sign(command::uninstall(
        &source.installer(installer, report),
        name,
    )?))
}

/// Prints each outcome as it comes. One that failed does not stop the rest.
#[derive(Default)]
struct Output {
    has_failed: bool,
}

impl Output {
    fn line(&mut self, line: anyhow::Result<String>) -> anyhow::Result<()> {
        match line {
            Ok(line) => terminal::print(&printable(&line))?,
            Err(error) => {
                terminal::fail(&error);
                self.has_failed = true;
            }
        }
        Ok(())
    }

    fn code(&self) -> ExitCode {
        ExitCode::from(u8::from(self.has_failed))
    }
}
