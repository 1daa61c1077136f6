//! The MCP server. Each request opens the project afresh, so edits are seen at once; only models stay loaded.

mod background;
mod budget;
mod calls;
mod http;
mod resources;
mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use docent_project::{Host, Workspace};
use docent_skills::Library;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetSkillRequestParams, GetSkillResult,
    Implementation, ListResourcesResult, ListSkillsResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use self::background::Background;
pub(crate) use self::http::Door;
use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::fields::Fields;
use crate::ui::Ui;

const MAX_REQUEST_BYTES: usize = 4 << 20;
/// Further calls wait their turn, so memory does not grow with the number of clients.
const MAX_THREADS: usize = 16;
/// As much as the command line has.
const STACK_BYTES: usize = 8 << 20;

type Reply<T> = Result<T, ErrorData>;
type Caller = RequestContext<RoleServer>;

/// What clients may do.
#[derive(Clone, Copy)]
struct Access {
    /// Name another project by its `path`.
    any_project: bool,
    tell: bool,
}

#[derive(Clone)]
struct Server {
    host: Host,
    ui: Arc<Ui>,
    /// Where the server started.
    folder: PathBuf,
    access: Access,
    background: Background,
}

/// Serves until the client closes its end.
pub(crate) fn serve_stdio(context: &Context) -> Result {
    let server = Server::new(context, Access { any_project: true, tell: true })?;
    run(async {
        let (input, output) = rmcp::transport::stdio();
        let transport = AsyncRwTransport::new_server(input, output).with_max_line_length(MAX_REQUEST_BYTES);
        let broken = |cause: String| {
            Failure::new(Exit::Other, format!("the MCP connection failed: {cause}"))
                .with_hint("an agent starts this server; `docent init --agent NAME` sets that up")
        };
        match server.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| broken(error.to_string())),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(broken(error.to_string())),
        }
    })
}

/// Serves until the process is stopped.
pub(crate) fn serve_http(context: &Context, door: Door, tell: bool) -> Result {
    let server = Server::new(context, Access { any_project: false, tell })?;
    run(async {
        http::serve(server, door)
            .await
            .map_err(|error| Failure::new(Exit::Other, format!("the server stopped: {error}")))
    })
}

fn run(serving: impl Future<Output = Result>) -> Result {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_all().max_blocking_threads(MAX_THREADS).thread_stack_size(STACK_BYTES).build()?;
    let outcome = runtime.block_on(serving);
    // Work that no one waits for any more is dropped; every write is safe to interrupt.
    runtime.shutdown_background();
    outcome
}

/// Runs `work` off the protocol's thread. A panic there fails this one request.
async fn isolated<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| {
        Err(Failure::new(Exit::Other, format!("internal error: {panic}"))
            .with_hint("this is a bug in Docent; other calls still work"))
    })
}

fn explain(failure: &Failure) -> String {
    failure.hint.iter().fold(failure.message.clone(), |message, hint| format!("{message}\nhint: {hint}"))
}

impl Server {
    fn new(context: &Context, access: Access) -> Result<Self> {
        let (folder, _) = context.host.locate(".".as_ref())?;
        let mut host = context.host.clone();
        host.options.caller_has_tools = true;
        Ok(Self { host, ui: context.ui.clone(), folder, access, background: Background::default() })
    }

    fn workspace(&self, folder: &Path) -> Result<Workspace> {
        let workspace = self.host.workspace(folder)?;
        workspace.config.warnings.iter().for_each(|warning| self.ui.warn(warning));
        Ok(workspace)
    }

    async fn with_skills<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Library) -> Reply<T> + Send + 'static,
    ) -> Reply<T> {
        let server = self.clone();
        let outcome = isolated(move || Ok(work(&server.workspace(&server.folder)?.skill_library()))).await;
        outcome.map_err(|failure| ErrorData::internal_error(explain(&failure), None))?
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let telling = if self.access.tell { tools::TELL_INSTRUCTIONS } else { "" };
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().enable_skills().build())
            .with_server_info(Implementation::new("docent", env!("CARGO_PKG_VERSION")).with_title("Docent"))
            .with_instructions([tools::INSTRUCTIONS, telling].concat())
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Caller) -> Reply<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(tools::list(self.access)))
    }

    async fn call_tool(&self, request: CallToolRequestParams, _: Caller) -> Reply<CallToolResponse> {
        let (server, name, arguments) = (self.clone(), request.name, request.arguments.unwrap_or_default());
        let Some(tool) = calls::find(&name) else {
            let known: Vec<_> = tools::list(self.access).into_iter().map(|tool| tool.name).collect();
            return Err(ErrorData::invalid_params(
                format!("unknown tool `{name}`; the tools are {}", known.join(", ")),
                None,
            ));
        };
        self.ui.trace(|| format!("call {name}"));
        Ok(match isolated(move || tool(&server, &Fields { object: &arguments, kind: "tool call" })).await {
            // The text is the same JSON: some clients pass on only the one, and some only the other.
            Ok(reply) => CallToolResult::structured(reply).into(),
            Err(failure) => CallToolResult::error(vec![ContentBlock::text(explain(&failure))]).into(),
        })
    }

    async fn list_resources(&self, page: Option<PaginatedRequestParams>, _: Caller) -> Reply<ListResourcesResult> {
        self.with_skills(|library| resources::list(library, page.and_then(|page| page.cursor).as_deref())).await
    }

    async fn read_resource(&self, request: ReadResourceRequestParams, _: Caller) -> Reply<ReadResourceResponse> {
        self.with_skills(move |library| resources::read(library, &request.uri)).await.map(Into::into)
    }

    async fn list_skills(&self, page: Option<PaginatedRequestParams>, _: Caller) -> Reply<ListSkillsResult> {
        self.with_skills(|library| resources::list_manifests(library, page.and_then(|page| page.cursor).as_deref()))
            .await
    }

    async fn get_skill(&self, request: GetSkillRequestParams, _: Caller) -> Reply<GetSkillResult> {
        self.with_skills(move |library| resources::get_manifest(library, &request.uri)).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_costs_one_call() {
        run(async {
            assert!(isolated::<()>(|| panic!("boom")).await.is_err_and(|failure| failure.message.contains("boom")));
            assert_eq!(isolated(|| Ok(1)).await?, 1);
            Ok(())
        })
        .unwrap();
    }
}
