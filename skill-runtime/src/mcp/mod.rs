//! Serves skills to any Model Context Protocol client, from memory. Nothing is run or written.
//!
//! A client gets the skills extension with `skill://` resources, two tools for its model, and a
//! prompt for each skill that a user may invoke.
//!
//! ```no_run
//! use include_skill_runtime::SkillSet;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let skills = SkillSet::load("skills")?;
//! include_skill_runtime::mcp::serve(skills).await?;
//! # Ok(()) }
//! ```

mod files;
mod page;
mod prompts;
mod stdio;
mod tools;

use std::io;
use std::sync::Arc;

use include_skill_core::SkillSet;
/// The version of rmcp whose `ServerHandler` [`Server`] implements.
pub use rmcp;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CustomRequest, CustomResult, ErrorCode,
    GetPromptRequestParams, GetPromptResponse, GetSkillRequestParams, GetSkillResult,
    Implementation, ListPromptsResult, ListResourcesResult, ListSkillsResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities,
    ServerConfig, Tool,
};
use rmcp::service::{QuitReason, RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use self::files::Files;
use self::prompts::Prompts;
use self::tools::Tools;

type Context = RequestContext<RoleServer>;
type Cursor = Option<PaginatedRequestParams>;
type Answer<T> = Result<T, ErrorData>;

/// Serves `skills` on standard input and output until the client closes them. Every request that
/// came before the end of the input is answered, one at a time and in order.
///
/// While the client reads no answers, at most 1 MiB more of requests is taken. A line that is not
/// JSON gets the error -32700, and one of over 16 MiB gets -32600.
///
/// # Errors
///
/// If the client fails the opening handshake, or output cannot be written though the client is
/// still there.
pub async fn serve(skills: impl Into<SkillSet>) -> io::Result<()> {
    let (transport, feed) = stdio::open();
    match tokio::try_join!(feed, answer(Server::new(skills), transport)) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
        _ => Ok(()),
    }
}

async fn answer(server: Server, transport: stdio::Stdio) -> io::Result<()> {
    let running = match server.serve(transport).await {
        Ok(running) => running,
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        Err(error) => return Err(io::Error::other(error)),
    };
    match running.waiting().await? {
        QuitReason::JoinError(error) => Err(error.into()),
        _ => Ok(()),
    }
}

/// An rmcp [`ServerHandler`] for a set of skills. Cheap to clone.
///
/// Serve it on any transport, or hold it in a handler of your own and forward requests to it.
#[derive(Clone, Debug)]
pub struct Server(Arc<Offer>);

#[derive(Debug)]
struct Offer {
    files: Files,
    prompts: Prompts,
    tools: Tools,
}

impl Server {
    /// A server of `skills`.
    pub fn new(skills: impl Into<SkillSet>) -> Self {
        let skills = skills.into();
        Self(Arc::new(Offer {
            files: Files::new(skills.clone()),
            prompts: Prompts::new(&skills),
            tools: Tools::new(skills),
        }))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_resources();
        ServerConfig::new(capabilities.enable_tools().enable_skills().build()).with_server_info(
            Implementation::new("include-skill", env!("CARGO_PKG_VERSION")),
        )
    }

    async fn list_skills(&self, cursor: Cursor, _: Context) -> Answer<ListSkillsResult> {
        self.0.files.list_skills(cursor)
    }

    async fn get_skill(&self, get: GetSkillRequestParams, _: Context) -> Answer<GetSkillResult> {
        self.0.files.get_skill(&get.uri)
    }

    async fn list_resources(&self, cursor: Cursor, _: Context) -> Answer<ListResourcesResult> {
        self.0.files.list_resources(cursor)
    }

    async fn read_resource(
        &self,
        read: ReadResourceRequestParams,
        _: Context,
    ) -> Answer<ReadResourceResponse> {
        self.0.files.read(&read.uri).map(Into::into)
    }

    async fn list_prompts(&self, cursor: Cursor, _: Context) -> Answer<ListPromptsResult> {
        self.0.prompts.list(cursor)
    }

    async fn get_prompt(
        &self,
        get: GetPromptRequestParams,
        _: Context,
    ) -> Answer<GetPromptResponse> {
        self.0
            .prompts
            .get(&get.name, get.arguments.unwrap_or_default())
            .map(Into::into)
    }

    async fn list_tools(&self, _: Cursor, _: Context) -> Answer<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(
            self.0.tools.list().to_vec(),
        ))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.0
            .tools
            .list()
            .iter()
            .find(|tool| tool.name == name)
            .cloned()
    }

    async fn call_tool(&self, call: CallToolRequestParams, _: Context) -> Answer<CallToolResponse> {
        self.0
            .tools
            .call(&call.name, &call.arguments.unwrap_or_default().into())
            .map(Into::into)
    }

    /// rmcp also sends here a known method whose parameters it could not read.
    async fn on_custom_request(&self, request: CustomRequest, _: Context) -> Answer<CustomResult> {
        const SERVED: &str = "skills/list skills/get resources/list resources/read \
                              prompts/list prompts/get tools/list tools/call";
        let method = request.method;
        Err(
            if SERVED.split_whitespace().any(|served| served == method) {
                ErrorData::invalid_params(format!("invalid parameters for {method}"), None)
            } else {
                ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method, None)
            },
        )
    }
}
