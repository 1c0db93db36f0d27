//! One agent, on standard input and output.

use std::sync::Arc;

use gatewright::{Error, Result};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use super::handler::Handler;
use super::{Caller, Gateway, lines};
use crate::ProxySettings;

pub(crate) async fn serve_stdio(gateway: Arc<Gateway>, proxy: ProxySettings) -> Result<()> {
    let caller =
        Caller { agent: proxy.agent, on_behalf_of: proxy.on_behalf_of, token_issuer: None };
    let (input, output) = rmcp::transport::io::stdio_pipes();
    let transport = lines::transport(input, output);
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
