//! Gives a session's catalog and tools to an agent of [rig](https://docs.rs/rig-core).
//!
//! ```
//! use include_skill_runtime::rig::Skills;
//! use include_skill_runtime::{Runtime, Skill};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let tea = Skill::builder("tea", "Brews tea.").instructions("Boil water.").build()?;
//! let skills = Skills::new(Runtime::builder().skill(tea).build()?.session().await?);
//!
//! // AgentBuilder::new(model).preamble(skills.preamble()).dynamic_tools(skills.tools())
//! assert!(skills.preamble().contains("Brews tea."));
//! let output = skills.tools()[0].execute(serde_json::json!({ "name": "tea" })).await?;
//! assert_eq!(output.as_text(), Some("Boil water."));
//! # Ok(()) }
//! ```

use std::fmt;
use std::ops::DerefMut;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The version of rig-core whose tools these are.
pub use rig_core;
use rig_core::message::{ImageMediaType, MimeType, ToolName, ToolResultContent};
use rig_core::tool::{DynamicTool, ToolErrorKind, ToolExecutionError, ToolOutput};
use serde_json::Value;
use tokio::sync::Mutex;

use crate::model::{ToolCall, ToolDefinition};
use crate::session::Session;

/// A [`Session`] whose loop a rig agent runs. Its guards, approval and sandbox apply to each call.
pub struct Skills {
    preamble: String,
    definitions: Vec<ToolDefinition>,
    shared: Arc<Shared>,
}

struct Shared {
    session: Mutex<Session>,
    /// rig does not tell a tool the id of its call, so events and hooks get a number.
    calls: AtomicU64,
}

impl Skills {
    /// Takes over the session.
    pub fn new(mut session: Session) -> Self {
        Self {
            preamble: session.system_prompt(),
            definitions: session.tools(),
            shared: Arc::new(Shared {
                session: Mutex::new(session),
                calls: AtomicU64::new(1),
            }),
        }
    }

    /// The system prompt, with the catalog of skills.
    pub fn preamble(&self) -> &str {
        &self.preamble
    }

    /// The session's tools. They run one at a time.
    pub fn tools(&self) -> Vec<DynamicTool> {
        let tool = |definition: &ToolDefinition| {
            let (shared, name) = (Arc::clone(&self.shared), definition.name().to_owned());
            Some(DynamicTool::new(
                ToolName::new(definition.name()).ok()?,
                definition.description(),
                definition.schema().clone(),
                move |arguments| Box::pin(answer(Arc::clone(&shared), name.clone(), arguments)),
            ))
        };
        self.definitions.iter().filter_map(tool).collect()
    }

    /// The session, once no tool is running. After each prompt, ask it for
    /// [`take_halt`](Session::take_halt): a hook that ended the run keeps all tools refused till then.
    pub async fn session(&self) -> impl DerefMut<Target = Session> {
        self.shared.session.lock().await
    }

    /// The session, to [close](Session::close) it; `None` while an agent still holds the tools.
    pub fn into_session(self) -> Option<Session> {
        Some(Arc::into_inner(self.shared)?.session.into_inner())
    }
}

async fn answer(
    shared: Arc<Shared>,
    name: String,
    arguments: Value,
) -> Result<ToolOutput, ToolExecutionError> {
    let id = format!("call_{}", shared.calls.fetch_add(1, Ordering::Relaxed));
    let mut session = shared.session.lock().await;
    // An agent's next prompt may start without the history that holds a skill's instructions.
    session.forget_instructions();
    let result = session.call_tool(&ToolCall::new(id, name, arguments)).await;
    if result.is_error() {
        return Err(ToolExecutionError::new(
            ToolErrorKind::Other,
            result.content(),
        ));
    }
    let images = result.images().iter().map(|image| {
        let media_type = ImageMediaType::from_mime_type(image.media_type());
        ToolResultContent::image_base64(include_skill_model::base64_of(image), media_type, None)
    });
    let text = ToolResultContent::text(result.content());
    ToolOutput::content([text].into_iter().chain(images).collect())
}

impl fmt::Debug for Skills {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skills").finish_non_exhaustive()
    }
}
