//! One conversation, and how a call runs in it.
//!
//! `invocation` checks a call, `terms` fixes its model and tools, and `call` runs it here or in a
//! `fork`. There `turns` is the loop, which hands each tool call to `dispatch`.

mod call;
mod config;
mod history;
mod invocation;
mod meter;
mod render;
mod reply;
mod run;
mod saved;
mod state;
mod step;
mod stream;
mod terms;
mod turns;
mod typed;

use std::any::Any;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::config::{Config, Settings};
use include_skill_format::places::paths::slashed;

use self::invocation::sealed::Subject;
pub use self::invocation::{Callable, Invocation};
use self::meter::Meter;
pub use self::render::Shell;
pub use self::reply::{Preview, Reply};
use self::run::Run;
use self::state::State;
pub use self::stream::{ReplyStream, Update};
use self::terms::Terms;
pub use self::typed::ResultMode;
use crate::error::Error;
use crate::event::{EventKind, Reporter};
use crate::model::Message;
use crate::policy::hooks;
use crate::tools::call_context::HostValue;
use crate::workspace::Workspace;

/// A conversation with its own history, workspace and armed hooks.
///
/// Its futures are `Send` and need a Tokio runtime with time and I/O enabled. Dropping one cancels
/// the call and kills its processes; the session can go on.
///
/// ```
/// use include_skill_runtime::Runtime;
/// use include_skill_runtime::testing::{ScriptedModel, Turn};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let model = ScriptedModel::new([Turn::text("Green."), Turn::text("3 minutes.")]);
/// let runtime = Runtime::builder().model("test/any").provider(model.clone()).build()?;
///
/// let mut session = runtime.session().await?;
/// session.prompt("Which tea should I brew?").await?;
/// session.prompt("For how long?").await?;
/// session.close().await?;
///
/// // The second request held the first question and its answer too.
/// assert_eq!(model.requests()[1].messages().len(), 3);
/// # Ok(()) }
/// ```
pub struct Session {
    config: Arc<Config>,
    state: State,
    workspace: Workspace,
    reporter: Reporter,
    value: Option<HostValue>,
    /// How its skills differ from when it was saved.
    changes: Vec<String>,
}

impl Session {
    pub(crate) async fn start(config: Arc<Config>, workspace: Workspace) -> Result<Self, Error> {
        let id = format!("{:016x}", RandomState::new().hash_one(()));
        let mut session = Self::with_auto_loaded(config, workspace, id)?;
        let (terms, mut meter) = session.defaults();
        session.run(&terms, &mut meter).start(0, "startup").await?;
        session.state.startup_context = session.state.conversation.context.len();
        Ok(session)
    }

    fn with_auto_loaded(
        config: Arc<Config>,
        workspace: Workspace,
        id: String,
    ) -> Result<Self, Error> {
        let mut session = Self {
            state: State::default(),
            workspace,
            reporter: Reporter {
                observer: config.settings.observer.clone(),
                secrets: Arc::clone(&config.stored),
                session: id,
                fork: None,
                stream: None,
            },
            value: None,
            changes: Vec::new(),
            config,
        };
        let Self {
            config,
            state,
            workspace,
            reporter,
            ..
        } = &mut session;
        let skills = config
            .registry
            .skills
            .iter()
            .map(|skill| skill.name().to_owned());
        reporter.emit(EventKind::SkillsDiscovered {
            skills: skills.collect(),
        });
        for line in &config.findings.skipped {
            reporter.warn(line.clone());
        }
        for entry in &config.registry.auto_loaded {
            if entry.is_trusted() {
                hooks::load(&mut state.loaded, entry, true, workspace, reporter)?;
            } else {
                reporter.warn(format!(
                    "skill {:?} is not trusted, so not auto-loaded",
                    entry.name()
                ));
            }
        }
        Ok(session)
    }

    /// Calls a skill: a `Skill`, a `Call`, a struct from `include_skills!`, or a name.
    ///
    /// A skill that is passed by value need not be registered.
    ///
    /// ```
    /// # use include_skill_runtime::testing::{ScriptedModel, Turn};
    /// use include_skill_runtime::Skill;
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let model = ScriptedModel::new([Turn::text("It is ready.")]);
    /// # let builder = include_skill_runtime::Runtime::builder().model("test/any");
    /// # let mut session = builder.provider(model).build()?.session().await?;
    /// let tea = Skill::builder("tea", "Brews tea.").instructions("Brew $ARGUMENTS tea.").build()?;
    ///
    /// let reply = session.skill(tea).text("green").await?;
    /// assert_eq!(session.transcript()[0].text(), "Brew green tea.");
    /// assert_eq!(reply.text(), "It is ready.");
    /// # Ok(()) }
    /// ```
    pub fn skill<Form>(&mut self, skill: impl Callable<Form>) -> Invocation<'_> {
        Invocation::new(self, skill.into_subject())
    }

    /// Sends what a user typed. `/name text` calls that skill; for any other text the model may
    /// choose among the skills.
    ///
    /// ```
    /// # use include_skill_runtime::testing::{ScriptedModel, Turn};
    /// use include_skill_runtime::{Runtime, Skill};
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let model = ScriptedModel::new([Turn::text("It is ready."), Turn::text("No.")]);
    /// let tea = Skill::builder("tea", "Brews tea.").instructions("Brew $ARGUMENTS tea.").build()?;
    /// let runtime = Runtime::builder().model("test/any").provider(model).skill(tea).build()?;
    /// let mut session = runtime.session().await?;
    ///
    /// session.prompt("/tea green").await?;
    /// assert_eq!(session.transcript()[0].text(), "Brew green tea.");
    ///
    /// session.prompt("Does it need milk?").await?;
    /// assert_eq!(session.transcript()[2].text(), "Does it need milk?");
    /// # Ok(()) }
    /// ```
    pub fn prompt(&mut self, text: impl Into<String>) -> Invocation<'_> {
        Invocation::new(self, Subject::Prompt(text.into()))
    }

    /// The session's name in events, and in what hooks read.
    pub fn id(&self) -> &str {
        &self.reporter.session
    }

    /// Sets a value of the host's, such as the signed-in user, for tools to read from their
    /// [`ToolContext`](crate::ToolContext). It replaces any earlier one, and is not saved.
    pub fn set_value(&mut self, value: impl Any + Send + Sync) {
        self.value = Some(Arc::new(value));
    }

    /// The conversation so far. Every tool call in it has an answer.
    ///
    /// ```
    /// # use include_skill_runtime::testing::{ScriptedModel, Turn};
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let model = ScriptedModel::new([Turn::text("Hello.")]);
    /// # let builder = include_skill_runtime::Runtime::builder().model("test/any");
    /// # let mut session = builder.provider(model).build()?.session().await?;
    /// session.prompt("Hi.").await?;
    ///
    /// let texts: Vec<_> = session.transcript().iter().map(|message| message.text()).collect();
    /// assert_eq!(texts, ["Hi.", "Hello."]);
    /// # Ok(()) }
    /// ```
    pub fn transcript(&self) -> &[Message] {
        &self.state.conversation.messages
    }

    /// The folder that processes work in. A temporary one is made now if need be, and is removed
    /// with the session.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if it cannot be made.
    pub fn workspace(&mut self) -> Result<PathBuf, Error> {
        self.workspace.cwd()
    }

    /// The workspace, unless nothing has needed one yet. For `include-skill-eval`.
    #[doc(hidden)]
    pub fn __existing_workspace(&self) -> Option<&Path> {
        self.workspace.existing_cwd()
    }

    /// `text` without the secrets that the session was given. For `include-skill-eval`.
    #[doc(hidden)]
    pub fn __mask(&self, text: &str) -> String {
        self.workspace.secrets.mask(text).into_owned()
    }

    /// Runs the `SessionEnd` hooks, unloads the skills and removes the temporary files.
    ///
    /// Dropping the session does the same, but for the hooks.
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let runtime = include_skill_runtime::Runtime::builder().model("test/any").build()?;
    /// # let mut session = runtime.session().await?;
    /// let workspace = session.workspace()?;
    /// assert!(workspace.is_dir());
    ///
    /// session.close().await?;
    /// assert!(!workspace.exists());
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if the temporary workspace cannot be removed.
    pub async fn close(mut self) -> Result<(), Error> {
        let (terms, mut meter) = self.defaults();
        self.run(&terms, &mut meter).end(0).await;
        self.keep_workspace();
        self.workspace.close()
    }

    fn keep_workspace(&mut self) {
        if let Some(event) = self.workspace.leftovers() {
            self.reporter.emit(event);
        }
        if let Some(folder) = self.workspace.keep() {
            let path = slashed(&folder);
            self.reporter.emit(EventKind::WorkspaceKept { path });
        }
    }

    /// The terms and the meter for work that belongs to no [`Invocation`].
    fn defaults(&self) -> (Terms, Meter) {
        let meter = Meter::start(self.config.settings.limits);
        (Terms::new(&self.config, None, Vec::new()), meter)
    }

    fn run<'a>(&'a mut self, terms: &'a Terms, meter: &'a mut Meter) -> Run<'a> {
        Run {
            config: &self.config,
            workspace: &mut self.workspace,
            loaded: &mut self.state.loaded,
            conversation: &mut self.state.conversation,
            reporter: &self.reporter,
            meter,
            terms,
            value: self.value.as_ref(),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        hooks::unload(&mut self.state.loaded, 0, &self.reporter);
        self.keep_workspace();
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("id", &self.id())
            .finish_non_exhaustive()
    }
}
