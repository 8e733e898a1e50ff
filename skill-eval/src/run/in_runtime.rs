//! One run in the runtime's own loop, which a replay goes through again.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use include_skill_runtime::__private::Variant;
use include_skill_runtime::model::{Model, ModelFuture, Request, Response, ToolCall};
use include_skill_runtime::{ErrorKind as Ending, Hint, Invocation, Runtime, Session};

use super::done::{Done, Task};
use super::prompt::{Prompt, sorted};
use crate::error::{Error, ErrorKind};
use crate::grade::trigger;
use crate::recording::file::Recording;
use crate::recording::recorder::Recorder;
use crate::workspace::Workspace;

/// Replays `recorded`, or else calls the model.
pub(super) async fn perform(task: &Task<'_>, recorded: Option<Recording>) -> Result<Done, Error> {
    let Task { settings, eval, .. } = task;
    let defaults = &settings.defaults;
    let (model, result_mode) = match (&defaults.model, &recorded) {
        (Some(model), _) => (model.clone(), defaults.result_mode),
        (None, Some(recorded)) => (recorded.model.clone(), recorded.exchanges.result_mode()),
        (None, None) => {
            let error = Error::new(ErrorKind::Runtime, "recording needs a model");
            return Err(error.with_hint(Hint::Model));
        }
    };
    let rules = task.rules.clone();
    let recorder = match &recorded {
        Some(recorded) => Recorder::of(recorded.exchanges.clone(), rules, defaults.model.is_none()),
        None => Recorder::live(settings.provider(), rules),
    };
    let skills = &task.skills;
    let (mut offered, mut hidden) = (
        skills.offered.clone(),
        [&*skills.beside, &skills.guards].concat(),
    );
    match eval.case.should_trigger {
        Some(_) => offered.extend(skills.own.clone()),
        None => hidden.extend(skills.own.clone()),
    }
    let provider: Arc<dyn Model> = match eval.is_trigger() {
        true => Arc::new(UntilChosen::new(task, &recorder)),
        false => Arc::new(recorder.clone()),
    };
    let runtime = settings.runtime.__variant(Variant {
        provider,
        model: model.clone(),
        result_mode,
        offered,
        hidden,
        workspace: None,
        allows_read: !eval.case.inputs.is_empty(),
    })?;
    let mut session = runtime.session().await?;
    let ended = converse(task, &runtime, &mut session, &model, &recorder).await;
    let ended = ended.and_then(|ended| Ok((ended, recorder.tape()?)));
    let ((answer, workspace), tape) = match ended {
        Ok(ended) => ended,
        Err(error) => {
            let _ = session.close().await;
            return Err(error);
        }
    };
    let called = tape
        .calls()
        .filter_map(|call| trigger::wanted(&call.name, &call.arguments));
    let mut loaded: Vec<String> = Vec::new();
    for name in trigger::typed(eval).into_iter().chain(called) {
        if runtime.skills().get(name).is_some() && !loaded.iter().any(|known| known == name) {
            loaded.push(name.to_owned());
        }
    }
    Ok(Done {
        recording: recorded.unwrap_or_else(|| Recording::new(&model, tape)),
        answer,
        loaded,
        credentials: recorder.credentials(),
        workspace,
        session: Some(session),
        _folder: None,
    })
}

/// The model's answer, or why it gave none. A fault that is not the skill's or the model's is the
/// outer error.
async fn converse(
    task: &Task<'_>,
    runtime: &Runtime,
    session: &mut Session,
    model: &str,
    recorder: &Recorder,
) -> Result<(Result<String, String>, Workspace), Error> {
    let Task { settings, eval, .. } = task;
    let template = settings.defaults.workspace.as_deref();
    let mut workspace = Workspace::prepare(|| Ok(session.workspace()?), template, eval)?;
    let mut prompt = Prompt::new(settings, eval, &workspace)?;
    let own = runtime.skills().get(eval.skill());
    let mut call: Invocation<'_> = match own.filter(|_| eval.case.should_trigger.is_none()) {
        Some(skill) => {
            let text = prompt.bind(skill);
            let arguments = sorted(prompt.arguments.clone().into());
            session.skill(skill.name()).args(arguments).text(text)
        }
        None => session.prompt(prompt.plain(eval.prompt())),
    };
    if let Some(grant) = &settings.grant {
        call = grant(call);
    }
    // With no model named there are no roles either, and the skill must not be routed.
    if settings.defaults.model.is_none() {
        call = call.model(model);
    }
    let answer = match prompt.schema {
        Some(schema) => {
            (call.json(schema).await).map(|reply| sorted(reply.into_value()).to_string())
        }
        None => call.await.map(|reply| reply.into_value()),
    };
    let answer = match answer {
        Err(error) if !is_of_the_run(error.kind()) && !recorder.has_differed() => {
            return Err(error.into());
        }
        answer => {
            answer.map_err(|error| Error::from(error).explained(settings.explain).to_string())
        }
    };
    if let Some(root) = session.__existing_workspace() {
        workspace.take_stock(root.to_owned())?;
    }
    Ok((answer, workspace))
}

/// Whether a call that ended so is a failed eval, and not one that could not be run.
fn is_of_the_run(ending: Ending) -> bool {
    use Ending::{Blocked, GaveUp, InvalidResult, Limit, Refused, Shell, Truncated};
    matches!(
        ending,
        Truncated | Refused | GaveUp | InvalidResult | Limit | Blocked | Shell
    )
}

/// Ends the run of a trigger once the model has turned to a skill, or has had its chance. The loop
/// is not shown the calls of that last turn, so they are recorded and never run.
struct UntilChosen {
    recorder: Recorder,
    skills: Vec<String>,
    calls_left: AtomicUsize,
}

impl UntilChosen {
    fn new(task: &Task<'_>, recorder: &Recorder) -> Self {
        let skills = task.skills.own.iter().chain(&task.skills.offered);
        let skills: Vec<_> = skills.map(|skill| skill.name().to_owned()).collect();
        let is_typed = skills
            .iter()
            .any(|name| Some(&**name) == trigger::typed(task.eval));
        Self {
            recorder: recorder.clone(),
            skills,
            calls_left: AtomicUsize::new(if is_typed { 1 } else { trigger::CALLS }),
        }
    }

    fn is_choice(&self, call: &ToolCall) -> bool {
        let wanted = call
            .arguments()
            .ok()
            .and_then(|arguments| trigger::wanted(call.name(), arguments));
        self.skills.iter().any(|name| Some(&**name) == wanted)
    }
}

impl Model for UntilChosen {
    fn complete<'a>(&'a self, request: &'a Request) -> ModelFuture<'a> {
        Box::pin(async move {
            let left = self.calls_left.load(Ordering::Relaxed);
            if left == 0 {
                return Ok(Response::new("Done."));
            }
            let response = self.recorder.complete(request).await?;
            let calls = response.tool_calls();
            // The first recordings of triggers end after one turn, whatever it held.
            let is_over = !(1..left).contains(&calls.len())
                || calls.iter().any(|call| self.is_choice(call))
                || self.recorder.is_used_up();
            self.calls_left.store(
                if is_over { 0 } else { left - calls.len() },
                Ordering::Relaxed,
            );
            Ok(if is_over {
                Response::new(response.text())
            } else {
                response
            })
        })
    }

    fn is_configured(&self, provider: &str) -> bool {
        self.recorder.is_configured(provider)
    }

    fn keys(&self) -> Vec<String> {
        self.recorder.keys()
    }
}
