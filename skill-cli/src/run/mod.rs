//! `include-skill run`, `ask` and `eval`.

mod conversation;
mod eval;
mod eval_advice;
mod flags;
mod powers;
mod progress;
mod session_file;
mod setup;
mod surroundings;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use include_skill::Loader;
use include_skill_core::inner::join_words;
use include_skill_runtime::model::ModelErrorKind;
use include_skill_runtime::{ErrorKind, Invocation, Preview, Reply, Runtime, Session};

use self::conversation::{Conversation, follow};
pub(crate) use self::eval::{EvalArgs, eval};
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
    /// What to ask; `/name text` calls that skill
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
    let (runtime, name) = match by_name {
        Some(runtime) => {
            let skill = runtime.skills().get(&args.skill);
            match skill.and_then(|skill| Surroundings::of_name(skill, &args.setup.skills)) {
                Some(around) => (args.setup.runtime(None, &around, &progress)?, args.skill),
                None => (runtime, args.skill),
            }
        }
        None => {
            let report = args.loader.apply(Loader::new())?.check(path);
            let skill = report.load()?;
            terminal::diagnostics(report.diagnostics());
            let name = skill.name().to_owned();
            let around = Surroundings::of_path(&skill, path, &args.setup.skills);
            (args.setup.runtime(Some(skill), &around, &progress)?, name)
        }
    };
    let text = argument_text(&args.text);
    execute(
        runtime,
        &args.setup,
        &args.conversation,
        &progress,
        |session| session.skill(name).text(text),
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
    let progress = open_progress(&args.setup, &args.conversation)?;
    let runtime = args
        .setup
        .runtime(None, &Surroundings::default(), &progress)?;
    execute(
        runtime,
        &args.setup,
        &args.conversation,
        &progress,
        |session| session.prompt(args.prompt),
    )
}

fn open_progress(setup: &Setup, conversation: &Conversation) -> anyhow::Result<Progress> {
    let events = setup.events.as_deref();
    session_file::ensure_two(conversation.session.as_deref(), events)?;
    Progress::open(events)
}

fn execute(
    runtime: Runtime,
    setup: &Setup,
    conversation: &Conversation,
    progress: &Progress,
    start: impl FnOnce(&mut Session) -> Invocation<'_>,
) -> Outcome {
    let work = async {
        let (mut session, file) = conversation.open(&runtime, setup.dry_run).await?;
        let mut autosave = Autosave {
            session: &mut session,
            file,
        };
        let outcome = answer(start(autosave.session), setup, conversation.is_streamed()).await;
        let outcome = outcome.and_then(|()| autosave.save());
        drop(autosave);
        let closed = session.close().await;
        outcome.and(closed.map_err(Into::into))
    };
    signals::block_on(work)?;
    progress.finish()?;
    Ok(ExitCode::SUCCESS)
}

async fn answer(call: Invocation<'_>, setup: &Setup, is_streamed: bool) -> anyhow::Result<()> {
    let schema = setup.schema.as_deref().map(read_schema).transpose()?;
    let call = setup.grant(call)?;
    if setup.dry_run {
        terminal::print(&describe(&call.preview().await.map_err(failure)?))?;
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
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {path:?}"))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .with_context(|| format!("{path:?} is not JSON"))
}

fn describe(preview: &Preview) -> String {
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
    let message = flags::for_methods(&error.to_string());
    match error.kind() {
        ErrorKind::Configuration => terminal::usage(message),
        ErrorKind::Model(ModelErrorKind::ContextOverflow) => {
            anyhow::Error::msg(message + "; `--keep-turns` shortens a `--session`")
        }
        _ => anyhow::Error::msg(message),
    }
}
