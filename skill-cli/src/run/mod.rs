//! `include-skill run`, `ask` and `eval`.

mod author;
mod conversation;
mod eval;
mod eval_advice;
mod flags;
mod home;
mod missing;
mod powers;
mod progress;
mod questions;
mod session_file;
mod setup;
mod surroundings;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use include_skill::Loader;
use include_skill_core::inner::join_words;
use include_skill_format::places::paths::slashed;
use include_skill_runtime::model::ModelErrorKind;
use include_skill_runtime::{ErrorKind, EventKind, Invocation, Preview, Reply, Runtime, Session};

use self::conversation::{Conversation, follow};
pub(crate) use self::eval::{EvalArgs, eval};
use self::missing::{Guess, warn_of_ignored};
use self::progress::Progress;
use self::session_file::Autosave;
use self::setup::Setup;
use self::surroundings::Surroundings;
use crate::options::LoaderOptions;
use crate::{Outcome, signals, terminal};

#[derive(clap::Args)]
pub(crate) struct RunArgs {
    /// A skill's name, or the path of its SKILL.md or folder
    skill: String,
    /// The argument text, as after `/name`
    text: Vec<String>,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    conversation: Conversation,
    #[command(flatten, next_help_heading = "Loading a path")]
    loader: LoaderOptions,
}

#[derive(clap::Args)]
pub(crate) struct AskArgs {
    /// What to ask; `/name text` calls that skill, and `-` reads it from standard input
    prompt: String,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    conversation: Conversation,
}

pub(crate) fn run(args: RunArgs) -> Outcome {
    let progress = open_progress(&args.setup, &args.conversation)?;
    let path = Path::new(&args.skill);
    let is_bare = path.file_name() == Some(path.as_os_str());
    // A known name beats a folder of that name, which anyone may have put here and would be trusted.
    let by_name = is_bare
        .then(|| {
            args.setup
                .runtime(None, &Surroundings::default(), &progress)
        })
        .transpose()?;
    let by_name =
        by_name.filter(|runtime| runtime.skills().get(&args.skill).is_some() || !path.exists());
    let is_path = by_name.is_none();
    let (runtime, name) = match by_name {
        Some(runtime) => {
            let skill = runtime.skills().get(&args.skill);
            let folder = runtime
                .folder_of(&args.skill)
                .filter(|folder| args.setup.trusts(folder));
            match skill
                .zip(folder)
                .and_then(|(skill, folder)| Surroundings::of_name(skill, folder))
            {
                Some(around) => (args.setup.runtime(None, &around, &progress)?, args.skill),
                None => (runtime, args.skill),
            }
        }
        None => {
            let report = args.loader.apply(Loader::lenient())?.check(path);
            let skill = report.load()?;
            if let count @ 1.. = report.diagnostics().len() {
                let (count, check) = (
                    terminal::count(count, "lint warning"),
                    flags::with_path("check", path),
                );
                terminal::note(&format!("warning: {count}; see `include-skill {check}`"));
            }
            let name = skill.name().to_owned();
            let around = Surroundings::of_path(&skill, path, &args.setup.skills);
            (args.setup.runtime(Some(report), &around, &progress)?, name)
        }
    };
    let text = argument_text(&args.text);
    execute(
        Subject::new(runtime, Some(&name), is_path, &args.setup),
        &args.setup,
        &args.conversation,
        &progress,
        |session| session.skill(name.clone()).text(text),
    )
}

/// One value is the text as it stands. Of several, each stays one word, as the user's shell had it.
fn argument_text(values: &[String]) -> String {
    match values {
        [text] => text.clone(),
        words => join_words(words),
    }
}

pub(crate) fn ask(args: AskArgs) -> Outcome {
    let prompt = match args.prompt.as_str() {
        "-" => {
            let text =
                std::io::read_to_string(std::io::stdin()).context("cannot read standard input")?;
            text.trim_start_matches('\u{feff}').trim_end().to_owned()
        }
        _ => args.prompt,
    };
    let progress = open_progress(&args.setup, &args.conversation)?;
    let runtime = args
        .setup
        .runtime(None, &Surroundings::default(), &progress)?;
    let name = prompt
        .strip_prefix('/')
        .and_then(|call| call.split_whitespace().next());
    execute(
        Subject::new(runtime, name, false, &args.setup),
        &args.setup,
        &args.conversation,
        &progress,
        |session| session.prompt(prompt.clone()),
    )
}

fn open_progress(setup: &Setup, conversation: &Conversation) -> anyhow::Result<Progress> {
    let events = setup.events.as_deref();
    session_file::ensure_two(conversation.session.as_deref(), events)?;
    let progress = Progress::open(events)?;
    // A dry run names the model on stdout.
    Ok(if setup.dry_run {
        progress.showing(|kind| !matches!(kind, EventKind::ModelRouted { .. }))
    } else {
        progress
    })
}

/// A runtime, and what is known beforehand of the skill that is called in it.
struct Subject {
    runtime: Runtime,
    guess: Guess,
    /// The flags that would give another run the same skills and powers.
    flags: Vec<String>,
}

impl Subject {
    fn new(runtime: Runtime, name: Option<&str>, is_path: bool, setup: &Setup) -> Self {
        let called = name.and_then(|name| runtime.skills().get(name).zip(runtime.folder_of(name)));
        let (mut guess, mut flags) = (Guess::default(), setup.flags());
        if let Some((skill, folder)) = called {
            guess = Guess::of(
                skill,
                folder,
                is_path || setup.trusts(folder),
                &setup.powers,
            );
            flags.extend(
                (is_path && !setup.names(folder)).then(|| flags::with_path("--skills", folder)),
            );
            warn_of_ignored([folder], setup.powers.project());
        } else {
            let folders = runtime
                .skills()
                .iter()
                .filter_map(|skill| runtime.folder_of(skill.name()));
            warn_of_ignored(
                folders.filter(|folder| setup.names(folder)),
                setup.powers.project(),
            );
        }
        Self {
            runtime,
            guess,
            flags,
        }
    }
}

fn execute(
    Subject {
        runtime,
        guess,
        flags,
    }: Subject,
    setup: &Setup,
    conversation: &Conversation,
    progress: &Progress,
    start: impl FnOnce(&mut Session) -> Invocation<'_>,
) -> Outcome {
    let needs = guess.flags();
    setup.missing.expect(guess);
    let work = async {
        let (mut session, file) = conversation.open(&runtime, setup, flags).await?;
        let mut autosave = Autosave {
            session: &mut session,
            file,
        };
        let outcome = answer(
            start(autosave.session),
            setup,
            &needs,
            conversation.is_streamed(),
        )
        .await;
        let outcome = outcome.and_then(|()| autosave.save());
        drop(autosave);
        let closed = session.close().await;
        setup.missing.conclude();
        outcome.and(closed.map_err(Into::into))
    };
    signals::block_on(work)?;
    progress.finish()?;
    Ok(ExitCode::SUCCESS)
}

async fn answer(
    call: Invocation<'_>,
    setup: &Setup,
    needs: &[String],
    is_streamed: bool,
) -> anyhow::Result<()> {
    let schema = setup.schema.as_deref().map(read_schema).transpose()?;
    let call = setup.grant(call)?;
    if setup.dry_run {
        setup.missing.listed();
        terminal::print(&describe(&call.preview().await.map_err(failure)?, needs))?;
    } else if let Some(schema) = schema {
        let reply = if is_streamed {
            follow(call.stream_json(schema), false).await?
        } else {
            call.json(schema).await.map_err(failure)?
        };
        summarize(&reply);
        terminal::print_json(reply.value())?;
    } else if is_streamed {
        summarize(&follow(call.stream(), true).await?);
    } else {
        let reply = call.await.map_err(failure)?;
        summarize(&reply);
        terminal::print(reply.text())?;
    }
    Ok(())
}

fn read_schema(path: &Path) -> anyhow::Result<serde_json::Value> {
    let text = std::fs::read_to_string(path)
        .with_context(|| format!("cannot read {:?}", slashed(path)))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .with_context(|| format!("{:?} is not JSON", slashed(path)))
}

fn describe(preview: &Preview, needs: &[String]) -> String {
    let request = preview.request();
    let tools: Vec<&str> = request.tools().iter().map(|tool| tool.name()).collect();
    let tools = if tools.is_empty() {
        "none".to_owned()
    } else {
        tools.join(", ")
    };
    let mut text = format!(
        "model: {}\ntools: {tools}\n",
        progress::route(preview.route())
    );
    if !needs.is_empty() {
        text += &format!("appears to need: {}\n", needs.join(" "));
    }
    if !request.system().is_empty() {
        text += &format!("\n--- system\n{}\n", request.system());
    }
    text + "\n--- prompt\n" + preview.prompt()
}

fn summarize<T>(reply: &Reply<T>) {
    let (read, written) = (reply.usage().input_tokens(), reply.usage().output_tokens());
    let cached = match reply.usage().cached_tokens() {
        0 => String::new(),
        cached => format!("; {cached} came from the cache"),
    };
    terminal::note(&format!("done: {read} tokens in, {written} out{cached}"));
}

/// Here the settings are the command line, so a fault in them is bad usage.
fn failure(error: include_skill_runtime::Error) -> anyhow::Error {
    let message = flags::explain(error.problem(), error.hint());
    match error.kind() {
        ErrorKind::Configuration => terminal::usage(message),
        ErrorKind::Model(ModelErrorKind::ContextOverflow) => {
            anyhow::Error::msg(message + "; `--keep-turns` shortens a `--session`")
        }
        _ => anyhow::Error::msg(message),
    }
}
