//! Any number of agents, over streamable HTTP. No session is kept, so any instance can answer.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use gatewright::gating::{Authenticate, Bearer};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::handler::Handler;
use super::verbatim::{self, MAX_WRAPPED_BYTES};
use super::{Caller, Gateway, MAX_MESSAGE_BYTES};
use crate::server::{Refusal, bearer_token, read_body, single_header};

const ON_BEHALF_OF: &str = "X-Gatewright-On-Behalf-Of";

struct Endpoint {
    gateway: Arc<Gateway>,
    mcp: StreamableHttpService<Handler, NeverSessionManager>,
}

pub(crate) fn routes(gateway: Arc<Gateway>) -> Router {
    // The server checks the host and the origin for every route.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_WRAPPED_BYTES);
    let handler = Handler { gateway: Arc::clone(&gateway), caller: None };
    let mcp = StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config);
    Router::new().route("/mcp", any(answer)).with_state(Arc::new(Endpoint { gateway, mcp }))
}

async fn answer(
    State(endpoint): State<Arc<Endpoint>>,
    request: Request,
) -> Result<Response, Refusal> {
    let (mut head, body) = request.into_parts();
    head.extensions.insert(endpoint.caller(&head.headers).await?);
    let body = read_body(body, MAX_MESSAGE_BYTES).await?;
    let body = verbatim::wrapped(&body).map_or_else(|| body.into(), Body::from);
    Ok(endpoint.mcp.handle(Request::from_parts(head, body)).await.into_response())
}

impl Endpoint {
    async fn caller(&self, headers: &HeaderMap) -> Result<Caller, Refusal> {
        let context = &self.gateway.context;
        let token = bearer_token(headers).unwrap_or_default().to_owned();
        let Some(entry) =
            context.store.execute(Authenticate { bearer: Bearer::Agent, token }).await?
        else {
            context.metrics.refused_tokens.inc();
            return Err(Refusal::unauthorized(
                "send an agent's token that is in force, as a bearer token",
            ));
        };
        let on_behalf_of = single_header(headers, ON_BEHALF_OF)?.map(str::to_owned);
        Ok(Caller { agent: entry.name, on_behalf_of, token_issuer: entry.issued_by })
    }
}
