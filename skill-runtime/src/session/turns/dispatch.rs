//! The one path of every tool call: scope, guards, approval, the tool, masking, and the hooks after.

use include_skill_format::hook::HookEvent;
use serde_json::{Map, Value, json};

use super::admit::admit;
use super::fork;
use crate::error::{Error, ErrorKind, Hint};
use crate::event::EventKind;
use crate::limits::clip;
use crate::model::{Image, ToolCall, ToolResult};
use crate::policy::hooks::Verdict;
use crate::process::Exit;
use crate::session::render;
use crate::session::run::{Run, Task};
use crate::session::step::{Step, as_text, halted, with_context};
use crate::session::terms::Terms;
use crate::session::typed::TypedResult;
use crate::skills::Activation;
use crate::tools::output::{self, ToolOutput};
use crate::tools::task::TASK;
use crate::tools::{AnyTool, Context, Failure};

/// The most bytes of an unknown tool's name that are repeated to the model.
const LONGEST_NAME: usize = 128;

/// What the model gets for a tool call, and what follows from it.
struct Answer {
    text: String,
    images: Vec<Image>,
    is_error: bool,
    step: Step,
    /// The skill whose instructions the text holds.
    activates: Option<Activation>,
    /// What hooks read of a process, beside the text.
    details: Map<String, Value>,
}

impl Answer {
    fn new(outcome: Result<String, String>, step: Step) -> Self {
        Self {
            is_error: outcome.is_err(),
            text: outcome.unwrap_or_else(|problem| problem),
            images: Vec::new(),
            step,
            activates: None,
            details: Map::new(),
        }
    }

    fn failure(run: &Run<'_>, Failure(problem): Failure) -> Self {
        Self::new(Err(run.workspace.for_model(&problem)), Step::Continue)
    }
}

/// Answers a tool call. Whatever goes wrong goes back to the model.
pub(super) async fn answer(
    run: &mut Run<'_>,
    call: &ToolCall,
    typed: Option<&TypedResult>,
) -> (ToolResult, Step) {
    let (tool, id) = (call.name().to_owned(), call.id().to_owned());
    run.reporter.emit(EventKind::ToolCalled {
        tool: tool.clone(),
        id: id.clone(),
        input: run
            .workspace
            .secrets
            .mask_json(call.arguments().map_or_else(Value::from, Value::clone)),
    });
    if run.reporter.is_streamed() {
        // The reader hears of the call before it runs, and may yet drop the stream.
        tokio::task::yield_now().await;
    }
    let answer = supervise(run, call, typed).await;
    let Answer {
        text,
        images,
        is_error,
        step,
        ..
    } = answer.unwrap_or_else(|failure| Answer::failure(run, failure));
    run.reporter.emit(EventKind::ToolFinished {
        tool,
        id,
        output: text.clone(),
        is_error,
    });
    run.report_missing();
    let result = if is_error {
        ToolResult::error(call, text)
    } else {
        ToolResult::new(call, text)
    };
    (result.with_images(images), step)
}

async fn supervise(
    run: &mut Run<'_>,
    call: &ToolCall,
    typed: Option<&TypedResult>,
) -> Result<Answer, Failure> {
    let tool = find(run, call.name(), typed)?;
    let mut input = call
        .arguments()
        .map_err(|_| "invalid arguments: not JSON")?
        .clone();
    let mut usage = admit(run, &tool, &mut input)?;

    let mut fields =
        json!({ "tool_name": call.name(), "tool_use_id": call.id(), "tool_input": input });
    let before = run
        .hooks(HookEvent::PreToolUse, fields.clone(), Some(&usage))
        .await;
    if let Some(reason) = before.block.as_ref().or(before.halt.as_ref()) {
        let text = with_context(format!("blocked by {reason}"), &before.context);
        let step = before
            .halt
            .map_or(Step::Continue, |reason| Step::Halt(halted(&reason)));
        return Ok(Answer::new(Err(text), step));
    }
    if let Some(mut updated) = before.updated_input {
        usage = admit(run, &tool, &mut updated)?;
        input = updated;
    }
    approve(
        run,
        ToolCall::new(call.id(), call.name(), input.clone()),
        before.ask,
    )
    .await?;

    let context = Context {
        skills: run.terms.skills(run.config, run.conversation),
        workspace: run.workspace,
        session: &run.reporter.session,
        value: run.value,
        file: usage.file.as_ref().map(|file| file.real.as_path()),
        permitted: &run.terms.scope.paths(&usage),
    };
    let answer = match (tool.run)(&input, context).await {
        Ok(output) => present(run, output).await,
        Err(failure) => Err(failure),
    };
    let mut answer = answer.unwrap_or_else(|failure| Answer::failure(run, failure));

    let mut response = Value::from(std::mem::take(&mut answer.details));
    response["success"] = json!(!answer.is_error);
    response["output"] = json!(answer.text);
    fields["tool_input"] = input;
    fields["tool_result"] = response.clone();
    fields["tool_response"] = response;
    let after = run
        .hooks(HookEvent::PostToolUse, fields, Some(&usage))
        .await;
    // Only now, so that a call cancelled during a hook can activate the skill again.
    if let Some(activation) = answer.activates.take() {
        run.conversation.activate(activation);
    }
    Ok(amend(answer, before.context, after))
}

fn find(run: &Run<'_>, name: &str, typed: Option<&TypedResult>) -> Result<AnyTool, String> {
    let for_result = typed.into_iter().flat_map(|typed| &typed.tools);
    let mut tools = run.terms.tools(run.config).chain(for_result);
    tools
        .find(|tool| tool.name().name == name)
        .cloned()
        .ok_or_else(|| {
            let request = run.terms.request(run.config, run.conversation, typed);
            let names: Vec<&str> = request.tools().iter().map(|tool| tool.name()).collect();
            let name = run
                .workspace
                .secrets
                .mask(&clip(name, LONGEST_NAME))
                .into_owned();
            let problem = format!("the model called {name:?}, which it does not have");
            run.reporter.lacks(problem, Hint::Tool(name.clone()));
            format!("no tool named {name:?}; the tools are {names:?}")
        })
}

async fn approve(run: &Run<'_>, call: ToolCall, asked: Option<String>) -> Result<(), String> {
    match (&run.config.settings.approver, asked) {
        (Some(approver), asked) => {
            let outcome = approver(include_skill_model::with_ask_reason(call, asked)).await;
            outcome.map_err(|why| format!("refused by the host: {why}"))
        }
        (None, Some(reason)) => Err(format!(
            "nobody can give the approval asked for by {reason}"
        )),
        (None, None) => Ok(()),
    }
}

/// Masks a tool's output and fits it to the model, or does what the tool asked for.
async fn present(run: &mut Run<'_>, output: ToolOutput) -> Result<Answer, Failure> {
    let done = |text| Answer::new(Ok(text), Step::Continue);
    Ok(match output {
        ToolOutput::Text(text) => done(run.workspace.for_model(&text)),
        ToolOutput::Pictures(text, images) => Answer {
            images,
            ..done(run.workspace.for_model(&text))
        },
        ToolOutput::Page(page) => Answer {
            images: page.image(&run.workspace.secrets)?.into_iter().collect(),
            ..done(page.text(&run.workspace.secrets)?)
        },
        ToolOutput::Process(output) => {
            let code = if let Exit::Code(code) = output.exit() {
                Some(code)
            } else {
                None
            };
            let mask = |text| json!(run.workspace.secrets.mask(text));
            let details = [
                ("stdout", mask(output.stdout())),
                ("stderr", mask(output.stderr())),
                ("exit_code", json!(code)),
            ];
            Answer {
                is_error: code != Some(0),
                details: details
                    .into_iter()
                    .map(|(key, value)| (key.to_owned(), value))
                    .collect(),
                ..done(output::report(&output, run.workspace))
            }
        }
        ToolOutput::Activate(activation) if activation.entry.skill.is_fork() => {
            let terms = run
                .terms
                .enter(&activation.entry, run.config, run.reporter)?;
            let name = activation.entry.name().to_owned();
            let task = Task {
                skill: Some(activation),
                ..Task::default()
            };
            delegate(run, &name, &terms, task).await?
        }
        ToolOutput::Delegate(assignment) => {
            let task = Task {
                assignment: Some(assignment),
                ..Task::default()
            };
            delegate(run, TASK, &run.terms.for_subagent()?, task).await?
        }
        ToolOutput::Activate(activation) => {
            run.load(&activation.entry)?;
            let instructions = render::instructions(run, &activation).await?;
            Answer {
                activates: Some(activation),
                ..done(instructions)
            }
        }
        ToolOutput::Submit(value) => Answer::new(Ok("accepted".to_owned()), Step::Finish(value)),
        ToolOutput::GiveUp(reason) => {
            let error = Error::new(
                ErrorKind::GaveUp,
                format!("the model gave up: {}", run.workspace.secrets.mask(&reason)),
            );
            Answer::new(Ok("noted".to_owned()), Step::Halt(error))
        }
    })
}

/// Runs a fork for the model. A typed result is the caller's to give, so the fork gives text.
async fn delegate(
    run: &mut Run<'_>,
    name: &str,
    terms: &Terms,
    task: Task,
) -> Result<Answer, Failure> {
    match fork::run(run, name, terms, task, None).await {
        Ok(answer) => {
            let text = run.workspace.secrets.mask(&as_text(&answer)).into_owned();
            Ok(Answer::new(Ok(text), Step::Continue))
        }
        Err(error) if error.kind() == ErrorKind::Blocked => {
            Ok(Answer::new(Err(error.to_string()), Step::Halt(error)))
        }
        Err(error) => Err(error.into()),
    }
}

/// Applies what the hooks around a tool said to its answer.
fn amend(mut answer: Answer, mut notes: Vec<String>, after: Verdict) -> Answer {
    notes.extend(after.context);
    if let Some(reason) = after.block {
        notes.push(format!("The result was not accepted by {reason}"));
        answer.is_error = true;
        if matches!(answer.step, Step::Finish(_)) {
            answer.step = Step::Continue;
        }
    }
    if let Some(error) = after.halt.as_deref().map(halted) {
        notes.push(error.to_string());
        (answer.is_error, answer.step) = (true, Step::Halt(error));
    }
    if after.updated_output.is_some() {
        answer.images.clear();
    }
    answer.text = with_context(after.updated_output.unwrap_or(answer.text), &notes);
    answer
}
