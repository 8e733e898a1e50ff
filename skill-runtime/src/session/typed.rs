//! Getting a typed result: how it is asked for, and what follows when that fails.
//!
//! | In the state | A rejected result | A failure that may be a garbled tool call | An accepted one |
//! |---|---|---|---|
//! | Asking in a mode | Asks again; `LastTry` before the last retry | Asks in `Native` mode | Starts afresh |
//! | `LastTry` | Ends the call | Ends the call | Starts afresh |
//!
//! A call goes on after an accepted result if a `Stop` hook asks for more.

use std::sync::Arc;

use super::step::Step;
use crate::error::{Error, ErrorKind};
use crate::model::{ModelError, ModelErrorKind, Request, ToolChoice};
use crate::tools::AnyTool;
use crate::tools::contract::Contract;
use crate::tools::result::{GiveUp, SUBMIT, Submit};

/// How a model is asked for a typed result. Whatever comes back is validated locally.
///
/// ```
/// use include_skill_runtime::{ResultMode, Runtime};
///
/// let runtime = Runtime::builder().model("ollama/qwen3").result_mode(ResultMode::Native).build()?;
/// # Ok::<(), include_skill_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResultMode {
    /// Offer `submit_result` and `give_up`, and leave the choice to the model.
    #[default]
    Tool,
    /// Offer `submit_result`, and make the model call some tool in every turn. Small models need
    /// this, and some large ones refuse it.
    Forced,
    /// Have the provider hold the reply's text to the schema.
    Native,
}

pub(super) struct TypedResult {
    contract: Arc<Contract>,
    /// `submit_result` and `give_up`. Both are answered in every mode, offered or not.
    pub(super) tools: [AnyTool; 2],
    mode: ResultMode,
    retries: u32,
    /// Since the last accepted result.
    rejections: u32,
}

impl TypedResult {
    pub(super) fn new(contract: Contract, mode: ResultMode, retries: u32) -> Self {
        let contract = Arc::new(contract);
        Self {
            tools: [
                AnyTool::new(Submit(Arc::clone(&contract))),
                AnyTool::new(GiveUp),
            ],
            contract,
            mode,
            retries,
            rejections: 0,
        }
    }

    /// On the last try the provider enforces the schema, and no tool may be called.
    fn is_last_try(&self) -> bool {
        self.rejections > 0 && self.rejections == self.retries
    }

    fn is_native(&self) -> bool {
        self.mode == ResultMode::Native || self.is_last_try()
    }

    pub(super) fn offered_tools(&self) -> &[AnyTool] {
        match self.mode {
            ResultMode::Tool => &self.tools,
            ResultMode::Forced => &self.tools[..1],
            ResultMode::Native => &[],
        }
    }

    /// Tells the model how to hand in the result.
    pub(super) fn instruction(&self) -> String {
        if self.is_native() {
            let schema = self.contract.schema();
            format!("Finish with a reply of only JSON that fits this schema: {schema}")
        } else {
            format!("Finish by calling {SUBMIT} with the result.")
        }
    }

    pub(super) fn constrain(&self, request: Request) -> Request {
        let choice = match self.mode {
            _ if request.tools().is_empty() => ToolChoice::Auto,
            _ if self.is_last_try() => ToolChoice::None,
            ResultMode::Forced => ToolChoice::Required,
            _ => ToolChoice::Auto,
        };
        let schema = self.is_native().then(|| self.contract.schema().clone());
        request.with_tool_choice(choice).with_output_schema(schema)
    }

    /// Reads a reply that calls no tool.
    pub(super) fn read(&self, reply: &str) -> Step {
        self.contract
            .check_text(reply)
            .map_or_else(Step::Reject, Step::Finish)
    }

    pub(super) fn accept(&mut self) {
        self.rejections = 0;
    }

    /// What to tell the model next, if anything. `is_told` says that a tool's answer has given it
    /// the problems already.
    pub(super) fn reject(
        &mut self,
        problems: &str,
        is_told: bool,
    ) -> Result<Option<String>, Error> {
        if self.rejections == self.retries {
            let message = format!("after {} tries, {problems}", u64::from(self.retries) + 1);
            return Err(Error::new(ErrorKind::InvalidResult, message));
        }
        self.rejections += 1;
        Ok(if is_told {
            self.is_last_try().then(|| self.instruction())
        } else {
            Some(format!(
                "Not accepted: {problems}\n\n{}",
                self.instruction()
            ))
        })
    }

    /// A warning, if this failure gets a retry. Local servers fail a request when a small model
    /// garbles a tool call, and not when they hold it to a schema. An outage is not helped by that.
    pub(super) fn recover(&mut self, error: &ModelError) -> Option<String> {
        let may_help = error.kind() == ModelErrorKind::Unavailable
            && !include_skill_model::is_outage(error)
            && !self.is_native();
        if may_help {
            self.mode = ResultMode::Native;
        }
        may_help.then(|| format!("{error}; asking for the result as native JSON"))
    }
}
