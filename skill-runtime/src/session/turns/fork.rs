//! Runs a task in a child conversation, which starts empty and leaves only its answer.

use serde_json::Value;

use super::attempt;
use crate::error::Error;
use crate::event::{EventKind, Reporter};
use crate::policy::hooks;
use crate::session::run::{Run, Task};
use crate::session::state::Conversation;
use crate::session::terms::Terms;
use crate::session::typed::TypedResult;
use crate::tools::BoxFuture;

/// The child is bound by the hooks that are armed, and spends from its parent's limits. The future
/// is boxed because a tool call of the loop leads here.
pub(in crate::session) fn run<'a>(
    parent: &'a mut Run<'_>,
    name: &'a str,
    terms: &'a Terms,
    task: Task,
    typed: Option<TypedResult>,
) -> BoxFuture<'a, Result<Value, Error>> {
    Box::pin(async move {
        parent.reporter.emit(EventKind::ForkStarted {
            skill: name.to_owned(),
        });
        let (reporter, mut conversation) = (parent.reporter.in_fork(name), Conversation::default());
        let mut fork = Fork {
            name,
            parent: parent.reporter,
            inherited: parent.loaded.len(),
            error: Some("cancelled".to_owned()),
            child: Run {
                config: parent.config,
                workspace: parent.workspace,
                loaded: parent.loaded,
                meter: parent.meter,
                conversation: &mut conversation,
                reporter: &reporter,
                terms,
                value: parent.value,
            },
        };
        let outcome = fork.work(task, typed).await;
        fork.error = outcome.as_ref().err().map(Error::to_string);
        outcome
    })
}

/// Dropping it unloads the child's skills and reports its end, so cancelling cannot skip either.
struct Fork<'a> {
    name: &'a str,
    parent: &'a Reporter,
    child: Run<'a>,
    /// How many of the loaded skills are the parent's.
    inherited: usize,
    error: Option<String>,
}

impl Fork<'_> {
    async fn work(&mut self, task: Task, typed: Option<TypedResult>) -> Result<Value, Error> {
        if let Some(activation) = &task.skill {
            self.child.load(&activation.entry)?;
        }
        self.child.start(self.inherited, "startup").await?;
        let outcome = attempt(&mut self.child, task, typed).await;
        self.child.end(self.inherited).await;
        outcome
    }
}

impl Drop for Fork<'_> {
    fn drop(&mut self) {
        hooks::unload(self.child.loaded, self.inherited, self.child.reporter);
        self.parent.emit(EventKind::ForkFinished {
            skill: self.name.to_owned(),
            error: self.error.take(),
        });
    }
}
