//! The MCP server. Each request opens the project afresh, so edits are seen at once; only models stay loaded.

mod background;
mod http;
mod projects;
mod resources;
mod roots;
mod server;
mod stdio;
mod tools;

pub(crate) use self::http::Door;
use self::projects::Access;
use self::server::Server;
use crate::context::Context;
use crate::failure::{Exit, Failure, Result};

/// Further calls wait their turn, so memory does not grow with the number of clients.
const MAX_THREADS: usize = 16;
/// As much as the command line has.
const STACK_BYTES: usize = 8 << 20;

/// Serves until the client closes its end.
pub(crate) fn serve_stdio(context: &Context) -> Result {
    run(stdio::serve(Server::new(context, Access { any_project: true, tell: true })?))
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
