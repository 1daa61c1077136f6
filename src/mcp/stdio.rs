//! MCP on the standard streams, for the agent that started the server.

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, DuplexStream};

use super::server::{MAX_REQUEST_BYTES, Server};
use crate::failure::{Exit, Failure, Result};

pub(super) async fn serve(server: Server) -> Result {
    let (input, feed) = io::duplex(64 << 10);
    tokio::spawn(mend_input(feed));
    let transport = AsyncRwTransport::new_server(input, io::stdout()).with_max_line_length(MAX_REQUEST_BYTES);
    match server.serve(transport).await {
        Ok(running) => running.waiting().await.map(drop).map_err(broken),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(broken(error)),
    }
}

/// The transport drops a line that it cannot parse, and the client would wait for good.
async fn mend_input(mut feed: DuplexStream) -> io::Result<()> {
    let mut stdin = io::BufReader::new(io::stdin());
    loop {
        let mut line = Vec::new();
        if (&mut stdin).take(MAX_REQUEST_BYTES as u64).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        docent_base::mend_surrogates(&mut line);
        feed.write_all(&line).await?;
    }
}

fn broken(cause: impl std::fmt::Display) -> Failure {
    Failure::new(Exit::Other, format!("the MCP connection failed: {cause}"))
        .with_hint("an agent starts this server; `docent init --agent NAME` sets that up")
}
