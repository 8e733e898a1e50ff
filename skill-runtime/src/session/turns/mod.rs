//! The loop: ask the model, answer its tool calls, and go on until a step ends it.
//!
//! It is recursive: `dispatch` may start a `fork`, which runs this loop in a new conversation.

mod admit;
mod dispatch;
pub(super) mod fork;
mod own_loop;

use include_skill_format::hook::HookEvent;
use serde_json::{Value, json};

use super::history::Question;
use super::run::{Run, Task};
use super::step::{Step, as_text, halted, with_context};
use super::typed::TypedResult;
use super::{render, stream};
use crate::error::{Error, ErrorKind, Hint};
use crate::event::EventKind;
use crate::model::{Message, ModelError, Request, Response, StopReason, ToolResult};
use crate::tools::result::SUBMIT;

/// How often in a row `Stop` hooks may ask for another turn.
const CONTINUATIONS: u32 = 8;

/// Does the task in the run's conversation, within the call's time.
pub(super) async fn attempt(
    run: &mut Run<'_>,
    task: Task,
    typed: Option<TypedResult>,
) -> Result<Value, Error> {
    let time_left = run.meter.time_left();
    let mut question = Question::new(run);
    let work = async {
        let is_subtask = task.prompt.is_none();
        open(question.run, task).await?;
        question.asked();
        converse(question.run, typed, is_subtask).await
    };
    let outcome = tokio::time::timeout(time_left, work).await;
    let outcome = outcome.unwrap_or_else(|_| Err(question.run.meter.out_of_time()));
    outcome.map_err(|error| {
        let error = error.with_transcript(&question.run.conversation.messages);
        if matches!(error.kind(), ErrorKind::Model(_)) {
            question.interrupt();
        }
        error
    })
}

/// Adds the first message. The prompt's hooks come before the skill's shell lines run.
async fn open(run: &mut Run<'_>, task: Task) -> Result<(), Error> {
    if let Some(activation) = &task.skill {
        run.load(&activation.entry)?;
    }
    let mut context = Vec::new();
    if let Some(prompt) = &task.prompt {
        let verdict = run
            .hooks(
                HookEvent::UserPromptSubmit,
                json!({ "prompt": prompt }),
                None,
            )
            .await;
        if let Some(reason) = verdict.block.or(verdict.halt) {
            let message = format!("the prompt was rejected by {reason}");
            return Err(Error::new(ErrorKind::Blocked, message));
        }
        context = verdict.context;
    }
    let opening = render::opening(run, &task).await?;
    let messages = &mut run.conversation.messages;
    messages.extend(task.images.into_iter().map(Message::Image));
    messages.push(Message::User(with_context(opening, &context)));
    if let Some(activation) = task.skill {
        run.conversation.activate(activation);
    }
    Ok(())
}

async fn converse(
    run: &mut Run<'_>,
    mut typed: Option<TypedResult>,
    is_subtask: bool,
) -> Result<Value, Error> {
    let (mut continuations, mut recovery) = (0, include_skill_model::Recovery::default());
    loop {
        let step = match ask(run, typed.as_ref(), is_subtask).await? {
            Ok(response) => {
                recovery.answered();
                respond(run, response, typed.as_ref()).await
            }
            Err(error) => {
                let mended = recovery.mend(&error, &mut run.conversation.messages);
                let warning = mended.or_else(|| typed.as_mut()?.recover(&error));
                run.reporter.warn(warning.ok_or(error)?);
                Step::Continue
            }
        };
        let message = match (step, &mut typed) {
            (Step::Halt(error), _) => return Err(error),
            (Step::Continue, _) | (Step::Reject(_), None) => None,
            (Step::Reject(problems), Some(typed)) => {
                let is_told = matches!(run.conversation.messages.last(), Some(Message::Tool(_)));
                typed.reject(&problems, is_told)?
            }
            (Step::Finish(answer), typed) => {
                let Some(feedback) = stop_hooks(run, &answer, continuations, is_subtask).await?
                else {
                    return Ok(answer);
                };
                typed.iter_mut().for_each(TypedResult::accept);
                continuations += 1;
                Some(feedback)
            }
        };
        run.conversation.messages.extend(message.map(Message::User));
    }
}

/// The outer error is a limit or a setting, and the inner one is the provider's.
async fn ask(
    run: &mut Run<'_>,
    typed: Option<&TypedResult>,
    is_subtask: bool,
) -> Result<Result<Response, ModelError>, Error> {
    let model = run.terms.route.model().to_owned();
    if model.is_empty() {
        return Err(Error::configuration("no model is set").with_hint(Hint::Model));
    }
    let turn = run.meter.begin_turn()?;
    run.reporter.emit(EventKind::ModelRequest { model, turn });
    let request = run.terms.request(run.config, run.conversation, typed);
    let loan = HistoryLoan::new(request, &mut run.conversation.messages);
    let outcome = stream::next_turn(
        &*run.config.provider,
        &loan.request,
        run.reporter,
        &run.workspace.secrets,
        is_subtask,
    )
    .await;
    if let Ok(response) = &outcome {
        run.meter.usage += response.usage();
        run.reporter.emit(EventKind::ModelResponse {
            text: run.workspace.secrets.mask(response.text()).into_owned(),
            input_tokens: response.usage().input_tokens(),
            output_tokens: response.usage().output_tokens(),
            cached_tokens: response.usage().cached_tokens(),
        });
    }
    Ok(outcome)
}

/// A request that holds the history until it is dropped, so that no turn has to copy it.
struct HistoryLoan<'a> {
    request: Request,
    history: &'a mut Vec<Message>,
}

impl<'a> HistoryLoan<'a> {
    fn new(mut request: Request, history: &'a mut Vec<Message>) -> Self {
        std::mem::swap(include_skill_model::messages_mut(&mut request), history);
        Self { request, history }
    }
}

impl Drop for HistoryLoan<'_> {
    fn drop(&mut self) {
        std::mem::swap(
            include_skill_model::messages_mut(&mut self.request),
            self.history,
        );
    }
}

async fn respond(run: &mut Run<'_>, response: Response, typed: Option<&TypedResult>) -> Step {
    let (calls, messages) = (response.tool_calls(), &mut run.conversation.messages);
    messages.push(Message::Assistant(response.clone()));
    // Every call has an answer from the start, so the history is valid wherever this stops.
    let first = messages.len();
    let unanswered =
        |call| Message::Tool(ToolResult::error(call, "interrupted before it finished"));
    messages.extend(calls.iter().map(unanswered));
    if run.reporter.is_streamed() {
        // The reader gets the whole turn before an observer hears of what follows it.
        tokio::task::yield_now().await;
    }
    let text = run.workspace.secrets.mask(response.text());
    if let Err(error) = check_finished(response.stop_reason(), &text) {
        return Step::Halt(error);
    }
    if calls.is_empty() {
        return match typed {
            Some(typed) => typed.read(response.text()),
            None => Step::Finish(text.into()),
        };
    }
    let mut step = Step::Continue;
    for (index, call) in calls.iter().enumerate() {
        if index > 0 {
            // Many tools never wait, and a long batch of them must still be cancellable.
            tokio::task::yield_now().await;
        }
        let (result, next) = dispatch::answer(run, call, typed).await;
        let is_rejected = typed.is_some() && call.name() == SUBMIT && result.is_error();
        let rejection = is_rejected.then(|| Step::Reject(result.content().to_owned()));
        run.conversation.messages[first + index] = Message::Tool(result);
        step = match next {
            Step::Halt(_) => return next,
            Step::Continue => rejection.unwrap_or(step),
            _ => next,
        };
    }
    step
}

fn check_finished(reason: StopReason, text: &str) -> Result<(), Error> {
    match reason {
        StopReason::Finished => Ok(()),
        StopReason::Truncated => {
            let message = "the reply was cut off at a token limit";
            Err(Error::new(ErrorKind::Truncated, message).with_hint(Hint::MaxTokens))
        }
        _ => {
            let message = format!("the model refused to answer. {text}");
            Err(Error::new(ErrorKind::Refused, message.trim_end()))
        }
    }
}

/// What the `Stop` hooks tell the model, if they want another turn and may have it.
async fn stop_hooks(
    run: &mut Run<'_>,
    answer: &Value,
    continuations: u32,
    is_subtask: bool,
) -> Result<Option<String>, Error> {
    let fields = json!({
        "stop_hook_active": continuations > 0,
        "last_assistant_message": as_text(answer),
    });
    let verdict = run.hooks(HookEvent::Stop, fields, None).await;
    if let Some(reason) = verdict.halt {
        // The host's call is at its end anyway. After a model's fork, the parent would go on.
        return if is_subtask {
            Err(halted(&reason))
        } else {
            Ok(None)
        };
    }
    let objection = verdict
        .block
        .map(|reason| format!("The answer was not accepted by {reason}"));
    let feedback: Vec<_> = objection.into_iter().chain(verdict.context).collect();
    if !feedback.is_empty() && continuations == CONTINUATIONS {
        let ignored = feedback.join("; ");
        run.reporter.warn(format!(
            "Stop hooks have had {CONTINUATIONS} more turns, so this is ignored: {ignored}"
        ));
        return Ok(None);
    }
    Ok((!feedback.is_empty()).then(|| feedback.join("\n\n")))
}
