//! The flags of `run`, `ask` and `eval`, and the runtime that they describe.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::Duration;

use anyhow::{Context, ensure};
use include_skill::Report;
use include_skill_format::places::paths::slashed;
use include_skill_runtime::model::{Image, Providers};
use include_skill_runtime::{
    Command, Discovery, EventKind, Invocation, Limits, ResultMode, Runtime, RuntimeBuilder,
};

use super::flags::with_path;
use super::missing::Missing;
use super::powers::{POWERS, Powers, seconds, starts_process};
use super::progress::Progress;
use super::questions;
use super::surroundings::Surroundings;
use crate::terminal::{self, usage};

const MODEL: &str = "Model";

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Setup {
    /// Add the skills under this folder, and trust them
    #[arg(long, value_name = "DIR")]
    pub(super) skills: Vec<PathBuf>,
    /// Set a named argument of the skill
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    pub(super) arg: Vec<(String, String)>,
    /// Attach a picture: a PNG, JPEG, GIF or WebP file of up to 5 MiB
    #[arg(long, value_name = "FILE")]
    image: Vec<PathBuf>,
    /// Ask for a result that fits this JSON Schema, and print it as JSON
    #[arg(long, value_name = "FILE")]
    pub(super) schema: Option<PathBuf>,
    /// Print the model, the tools and the prompt, and call no model
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Write each event to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub(super) events: Option<PathBuf>,

    /// The default model, as provider/name
    #[arg(long, value_name = "P/M", help_heading = MODEL)]
    pub(super) model: Option<String>,
    /// Use --model even for skills that ask for another
    #[arg(long, requires = "model", help_heading = MODEL)]
    force_model: bool,
    /// Map a role that skills ask for to a model
    #[arg(long, value_name = "ROLE=P/M", value_parser = pair, help_heading = MODEL)]
    role: Vec<(String, String)>,
    /// Reach the provider of --model at this address
    #[arg(long, value_name = "URL", requires = "model", help_heading = MODEL)]
    base_url: Option<String>,
    /// How many tokens of context Ollama gives --model
    #[arg(long, value_name = "N", requires = "model", help_heading = MODEL)]
    context_size: Option<u32>,
    /// How to ask for the result of --schema
    #[arg(long, value_enum, value_name = "MODE", default_value = "tool", help_heading = MODEL)]
    result_mode: Mode,
    /// The sampling temperature
    #[arg(long, value_name = "T", help_heading = MODEL)]
    temperature: Option<f64>,
    /// The most tokens in one reply
    #[arg(long, value_name = "N", help_heading = MODEL)]
    max_tokens: Option<u32>,
    /// The most requests to a model [default: 50]
    #[arg(long, value_name = "N", help_heading = MODEL)]
    max_turns: Option<u32>,
    /// The time limit for a whole call [default: 900]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = MODEL)]
    pub(super) timeout: Option<Duration>,

    /// Grant a program as a tool
    #[arg(long, value_name = "NAME", help_heading = POWERS)]
    command: Vec<PathBuf>,
    /// Pass this environment variable to each --command, as a secret
    #[arg(long, value_name = "VARIABLE", requires = "command", help_heading = POWERS)]
    pub(super) secret: Vec<String>,
    /// Trust the skills that are found in the project and in your home
    #[arg(long, help_heading = POWERS)]
    trust: bool,
    #[command(flatten)]
    pub(super) powers: Powers,
    #[arg(skip)]
    pub(super) missing: Arc<Missing>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mode {
    /// Offer a tool for it
    Tool,
    /// Make the model call a tool in every turn
    Forced,
    /// Have the provider hold the reply to the schema, which suits small models
    Native,
}

impl Setup {
    /// The runtime of a conversation, with the `checked` skill if there is one.
    pub(super) fn runtime(
        &self,
        checked: Option<Report>,
        around: &Surroundings,
        progress: &Progress,
    ) -> anyhow::Result<Runtime> {
        let checked = checked.map(|report| Discovery::report(report).trusted());
        let builder = checked
            .into_iter()
            .fold(Runtime::builder(), RuntimeBuilder::discover);
        let builder = questions::tool()
            .into_iter()
            .fold(builder, RuntimeBuilder::tool);
        self.build(
            around.apply(self.powers.with_author(builder)),
            progress,
            true,
        )
    }

    /// The runtime without the skills that happen to be on this machine, unless they are trusted.
    pub(super) fn portable_runtime(&self, progress: &Progress) -> anyhow::Result<Runtime> {
        self.build(Runtime::builder(), progress, self.trust)
    }

    /// Whether the flags trust the skill in this real `folder`.
    pub(super) fn trusts(&self, folder: &Path) -> bool {
        self.trust || self.names(folder)
    }

    /// Whether `--skills` names that folder.
    pub(super) fn names(&self, folder: &Path) -> bool {
        let mut roots = self.skills.iter().flat_map(|root| root.canonicalize());
        roots.any(|root| folder.starts_with(root))
    }

    /// The flags that grant something, as they would be typed in any folder.
    pub(super) fn flags(&self) -> Vec<String> {
        let mut flags = self.powers.flags();
        flags.extend(self.trust.then(|| "--trust".to_owned()));
        flags.extend(
            self.skills
                .iter()
                .flat_map(|root| root.canonicalize())
                .map(|root| with_path("--skills", root)),
        );
        flags.extend(
            self.command
                .iter()
                .map(|program| with_path("--command", program)),
        );
        flags.extend(self.secret.iter().map(|name| format!("--secret {name}")));
        flags
    }

    fn build(
        &self,
        builder: RuntimeBuilder,
        progress: &Progress,
        discovers: bool,
    ) -> anyhow::Result<Runtime> {
        if !self.dry_run {
            self.powers.create_writable()?;
        }
        let (progress, powers, once) = (progress.clone(), self.powers.clone(), Once::new());
        let missing = Arc::clone(&self.missing);
        let mut builder = builder.on_event(move |event| {
            // Said before the first process, since it explains why a program may fail.
            if matches!(event.kind(), EventKind::ToolCalled { tool, .. } if starts_process(tool)) {
                once.call_once(|| {
                    let shortcoming = powers.executor().shortcoming();
                    shortcoming.inspect(|why| terminal::note(&format!("warning: {why}")));
                });
            }
            progress.report(event);
            missing.observe(event.kind(), &powers);
        });
        for folder in &self.skills {
            ensure!(
                folder.exists(),
                "--skills {:?} does not exist",
                slashed(folder)
            );
            builder = builder.discover(Discovery::root(folder).trusted());
        }
        let projects = self.powers.workspace.iter().map(Discovery::project);
        let places = projects.chain([Discovery::project("."), Discovery::user()]);
        for place in places.filter(|_| discovers) {
            builder = builder.discover(if self.trust { place.trusted() } else { place });
        }
        self.powers
            .apply(self.with_model(builder))
            .build()
            .map_err(super::failure)
    }

    fn with_model(&self, mut builder: RuntimeBuilder) -> RuntimeBuilder {
        if let Some(model) = &self.model {
            builder = builder.model(model);
            let provider = model.split('/').next().unwrap_or_default();
            let mut providers = Providers::new();
            if let Some(url) = &self.base_url {
                providers = providers.base_url(provider, url);
            }
            if let Some(tokens) = self.context_size {
                providers = providers.context_size(provider, tokens);
            }
            builder = builder.provider(providers);
        }
        builder = self
            .role
            .iter()
            .fold(builder, |builder, (role, model)| builder.role(role, model));
        builder = self
            .temperature
            .into_iter()
            .fold(builder, RuntimeBuilder::temperature);
        builder = self
            .max_tokens
            .into_iter()
            .fold(builder, RuntimeBuilder::max_tokens);
        let limits = self
            .max_turns
            .into_iter()
            .fold(self.powers.limits(), Limits::turns);
        let limits = self.timeout.into_iter().fold(limits, Limits::time);
        builder.limits(limits).result_mode(match self.result_mode {
            Mode::Tool => ResultMode::Tool,
            Mode::Forced => ResultMode::Forced,
            Mode::Native => ResultMode::Native,
        })
    }

    /// Adds what belongs to the call and not to the runtime.
    pub(super) fn grant<'a>(&self, call: Invocation<'a>) -> anyhow::Result<Invocation<'a>> {
        let call = self.grants()?(call);
        Ok(self
            .arg
            .iter()
            .fold(call, |call, (name, value)| call.arg(name, value)))
    }

    /// What a call gets, whether or not it is of a skill.
    pub(super) fn grants(
        &self,
    ) -> anyhow::Result<impl Fn(Invocation<'_>) -> Invocation<'_> + use<>> {
        let mut commands = Vec::new();
        for program in &self.command {
            let mut command = Command::new(program);
            for name in &self.secret {
                // The error for a value that is not UTF-8 would print the value.
                let unset = |_| usage(format!("--secret {name}: not set, or not UTF-8"));
                command = command.env(name, std::env::var(name).map_err(unset)?);
            }
            commands.push(command);
        }
        let images = self.image.iter().map(|path| {
            read_image(path).with_context(|| format!("cannot attach {:?}", slashed(path)))
        });
        let images = images.collect::<anyhow::Result<Vec<_>>>()?;
        let forced = self.model.clone().filter(|_| self.force_model);
        Ok(for_any_call(move |call| {
            let call = commands.iter().cloned().fold(call, Invocation::command);
            let call = images.iter().cloned().fold(call, Invocation::image);
            forced.iter().fold(call, Invocation::model)
        }))
    }
}

fn read_image(path: &Path) -> anyhow::Result<Image> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(Image::MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(Image::new(bytes)?)
}

/// Gives a closure a signature that Rust does not infer.
fn for_any_call<F: Fn(Invocation<'_>) -> Invocation<'_>>(grant: F) -> F {
    grant
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let split = text.split_once('=').filter(|(name, _)| !name.is_empty());
    split
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or("expected a name, `=` and a value")
}
