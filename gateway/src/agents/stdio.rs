//! One agent, on standard input and output.

use std::sync::Arc;

use axum::body::Bytes;
use gatewright::{Error, Result};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio_util::io::StreamReader;

use super::handler::Handler;
use super::verbatim::{self, MAX_WRAPPED_BYTES};
use super::{Caller, Gateway, MAX_MESSAGE_BYTES};
use crate::ProxySettings;

pub(crate) async fn serve_stdio(gateway: Arc<Gateway>, proxy: ProxySettings) -> Result<()> {
    let caller =
        Caller { agent: proxy.agent, on_behalf_of: proxy.on_behalf_of, token_issuer: None };
    let (input, output) = rmcp::transport::io::stdio_pipes();
    let transport = AsyncRwTransport::new_server(with_wrapped_calls(input), output)
        .with_max_line_length(MAX_WRAPPED_BYTES);
    let lifetime = gateway.context.lifetime.clone();
    match (Handler { gateway, caller: Some(caller) }).serve(transport).await {
        // Apart from this function, so that after a signal it still sends the answers under way.
        Ok(session) => {
            let ended =
                tokio::spawn(lifetime.finished.run_until_cancelled_owned(session.waiting()));
            ended.await.map(drop).map_err(Error::internal)
        }
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(_) => Err(Error::invalid_request("standard input did not begin an MCP session")),
    }
}

/// A line that is too long passes in pieces as it is, to be refused further on.
fn with_wrapped_calls(input: impl AsyncRead + Send + Unpin) -> impl AsyncRead + Send + Unpin {
    let lines = futures_util::stream::try_unfold(BufReader::new(input), |mut input| async {
        let mut line = Vec::new();
        (&mut input).take(MAX_MESSAGE_BYTES as u64).read_until(b'\n', &mut line).await?;
        let line = Bytes::from(verbatim::wrapped(&line).unwrap_or(line));
        std::io::Result::Ok((!line.is_empty()).then_some((line, input)))
    });
    StreamReader::new(Box::pin(lines))
}
