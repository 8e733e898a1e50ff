//! The session's tools, for a host that runs the loop itself.

use super::dispatch;
use crate::error::{Error, ErrorKind};
use crate::model::{Request, ToolCall, ToolDefinition, ToolResult};
use crate::session::Session;
use crate::session::step::Step;

/// For an agent loop of your own, which keeps the history and calls the model itself.
///
/// ```
/// use include_skill_runtime::model::ToolCall;
/// use include_skill_runtime::{Runtime, Skill};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let tea = Skill::builder("tea", "Brews tea.").instructions("Boil water.").build()?;
/// let mut session = Runtime::builder().skill(tea).build()?.session().await?;
/// assert!(session.system_prompt().contains("Brews tea."));
/// assert_eq!(session.tools()[0].name(), "activate_skill");
///
/// // As your model would ask for it.
/// let call = ToolCall::new("call_1", "activate_skill", serde_json::json!({ "name": "tea" }));
/// assert_eq!(session.call_tool(&call).await.content(), "Boil water.");
/// if let Some(error) = session.take_halt() {
///     return Err(error.into());
/// }
/// # Ok(()) }
/// ```
impl Session {
    /// The system prompt, with the catalog of skills.
    pub fn system_prompt(&mut self) -> String {
        self.next_request().system().to_owned()
    }

    /// The tools to offer.
    pub fn tools(&mut self) -> Vec<ToolDefinition> {
        self.next_request().tools().to_vec()
    }

    fn next_request(&self) -> Request {
        let (terms, _) = self.defaults();
        terms.request(&self.config, &self.state.conversation, None)
    }

    /// Answers a call of one of the [tools](Self::tools), under the same guards, approval and
    /// sandbox as ever. Only a fork skill uses the runtime's model.
    ///
    /// Once a hook has answered `"continue": false`, this refuses every call until you
    /// [take note](Self::take_halt) or start a call of the session's own.
    pub async fn call_tool(&mut self, call: &ToolCall) -> ToolResult {
        if let Some(reason) = &self.state.halt {
            return ToolResult::error(call, reason);
        }
        let (terms, mut meter) = self.defaults();
        let (result, step) = dispatch::answer(&mut self.run(&terms, &mut meter), call, None).await;
        if let Step::Halt(error) = step {
            self.state.halt = Some(error.to_string());
        }
        result
    }

    /// Why a hook wants your loop to end, if one does. Ask after each
    /// [`call_tool`](Self::call_tool); tools then run again, for the user's next prompt.
    pub fn take_halt(&mut self) -> Option<Error> {
        let reason = self.state.halt.take()?;
        Some(Error::new(ErrorKind::Blocked, reason))
    }
}
