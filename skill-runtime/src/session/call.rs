//! A call of the host, from its task to its answer.

use serde_json::Value;

use super::render;
use super::run::{Run, Task};
use super::state::Conversation;
use super::step::as_text;
use super::turns::{self, fork};
use super::typed::TypedResult;
use crate::error::Error;
use crate::model::{Message, Request, Response};
use crate::skills::arguments_of;

/// Does the task in the session's conversation, or in a fork if its skill asks for one.
pub(super) async fn perform(
    run: &mut Run<'_>,
    task: Task,
    typed: Option<TypedResult>,
) -> Result<Value, Error> {
    let Some(name) = fork_name(&task) else {
        return turns::attempt(run, task, typed).await;
    };
    // The session keeps the question and the answer, so that the next prompt can refer to them.
    let question = question(&name, &task);
    let answer = fork::run(run, &name, run.terms, task, typed).await?;
    let reply = Response::new(as_text(&answer));
    run.conversation
        .messages
        .extend([Message::User(question), Message::Assistant(reply)]);
    run.conversation.interrupted = None;
    Ok(answer)
}

/// The first request that [`perform`] would send, if no hook had a say.
pub(super) async fn first_request(run: &mut Run<'_>, task: &Task) -> Result<Request, Error> {
    let opening = Message::User(render::opening(run, task).await?);
    let empty = Conversation::default();
    let conversation = if fork_name(task).is_some() {
        &empty
    } else {
        &*run.conversation
    };
    let mut request = run.terms.request(run.config, conversation, None);
    *include_skill_model::messages_mut(&mut request) = (conversation.messages.iter().cloned())
        .chain(task.images.iter().cloned().map(Message::Image))
        .chain([opening])
        .collect();
    Ok(request)
}

/// A call as a user might have typed it, with each named argument on a line of its own.
fn question(name: &str, task: &Task) -> String {
    let arguments = task.skill.as_ref().map(|skill| arguments_of(&skill.call));
    let (text, named) = arguments.unwrap_or_default();
    let start = format!("/{name} {text}").trim_end().to_owned();
    let lines = named
        .iter()
        .map(|(name, value)| format!("\n{name}: {}", as_text(value)));
    lines.fold(start, |question, line| question + &line)
}

fn fork_name(task: &Task) -> Option<String> {
    let skill = &task.skill.as_ref()?.entry.skill;
    skill.is_fork().then(|| skill.name().to_owned())
}
