//! Setting up what many sessions share.

mod builder;
mod powers;
mod variant;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use include_skill_core::{Diagnostic, SkillSet};

pub use self::builder::RuntimeBuilder;
pub use self::variant::{Defaults, Variant};
use crate::error::Error;
use crate::session::{Config, Session};
use crate::workspace::{Workspace, WorkspaceConfig};

/// Skills, models and tools, set up once. It is cheap to clone, and serves many sessions at once.
///
/// Its temporary files go when the last clone and the last session are dropped.
///
/// ```
/// use include_skill_runtime::Runtime;
/// use include_skill_runtime::testing::{ScriptedModel, Turn};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// // Leave out `provider` to reach the real model.
/// let model = ScriptedModel::from_fn(|_| Turn::text("Hello."));
/// let runtime = Runtime::builder().model("openai/gpt-5.5").provider(model).build()?;
///
/// // Each session has a history of its own.
/// let (mut first, second) = (runtime.session().await?, runtime.session().await?);
/// assert_eq!(first.prompt("Hi.").await?.text(), "Hello.");
/// assert_eq!(first.transcript().len(), 2);
/// assert!(second.transcript().is_empty());
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Runtime(Arc<Config>);

impl Runtime {
    /// Starts to set one up.
    pub fn builder() -> RuntimeBuilder {
        RuntimeBuilder::default()
    }

    /// Starts a conversation: arms the hooks of `auto_load` skills, and runs `SessionStart`.
    ///
    /// # Errors
    ///
    /// [`NotAllowed`](crate::ErrorKind::NotAllowed) if the guard of a trusted `auto_load` skill
    /// cannot be run, and [`Blocked`](crate::ErrorKind::Blocked) if a hook stops the session.
    pub async fn session(&self) -> Result<Session, Error> {
        Session::start(Arc::clone(&self.0), self.workspace(None)?).await
    }

    /// As [`session`](Self::session), with `workspace` as the folder that this one works in.
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let runtime = include_skill_runtime::Runtime::builder().allow_edit().build()?;
    /// let checkout = tempfile::tempdir()?;
    /// let mut session = runtime.session_in(checkout.path()).await?;
    /// assert_eq!(session.workspace()?, checkout.path().canonicalize()?);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// The same, and [`Configuration`](crate::ErrorKind::Configuration) if the folder cannot be used.
    pub async fn session_in(&self, workspace: impl AsRef<Path>) -> Result<Session, Error> {
        let workspace = self.workspace(Some(workspace.as_ref()))?;
        Session::start(Arc::clone(&self.0), workspace).await
    }

    /// Goes on with a session that [`Session::save`] wrote, in this process or another.
    ///
    /// Its skills are looked up by name, and their hooks are armed again. [`Session::changes`] lists
    /// those that have changed or gone. `SessionStart` runs with the source `resume`.
    ///
    /// # Errors
    ///
    /// [`SavedSession`](crate::ErrorKind::SavedSession) if the JSON is damaged or from a newer
    /// release, [`NotAllowed`](crate::ErrorKind::NotAllowed) if a guard that was armed is missing or
    /// cannot be run, and those of [`session`](Self::session).
    pub async fn resume(&self, saved: &str) -> Result<Session, Error> {
        Session::resume(Arc::clone(&self.0), self.workspace(None)?, saved).await
    }

    /// As [`resume`](Self::resume), in a workspace of the session's own.
    ///
    /// # Errors
    ///
    /// Those of `resume` and of [`session_in`](Self::session_in).
    pub async fn resume_in(
        &self,
        workspace: impl AsRef<Path>,
        saved: &str,
    ) -> Result<Session, Error> {
        let workspace = self.workspace(Some(workspace.as_ref()))?;
        Session::resume(Arc::clone(&self.0), workspace, saved).await
    }

    fn workspace(&self, own: Option<&Path>) -> Result<Workspace, Error> {
        let shared = &self.0.workspace;
        Ok(Workspace::new(match own {
            None => Arc::clone(shared),
            Some(folder) => Arc::new(WorkspaceConfig {
                folder: Some(powers::check_workspace(folder)?),
                ..WorkspaceConfig::clone(shared)
            }),
        }))
    }

    /// The skills that can be called by name: registered and discovered.
    pub fn skills(&self) -> &SkillSet {
        &self.0.registry.skills
    }

    /// The real path of the folder in which the skill of this name was discovered, if it was.
    pub fn folder_of(&self, name: &str) -> Option<&Path> {
        self.0.workspace.origins.get(name).map(AsRef::as_ref)
    }

    /// The errors and warnings in the skills that discovery read.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.findings.diagnostics
    }

    /// A line for each discovered skill that was left out, as broken, shadowed or refused.
    pub fn skipped(&self) -> &[String] {
        &self.0.findings.skipped
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime")
            .field("model", &self.0.settings.model)
            .field("skills", self.skills())
            .finish_non_exhaustive()
    }
}
