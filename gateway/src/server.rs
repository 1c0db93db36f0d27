//! The HTTP server, and what all of its routes have in common.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::header::{self, AsHeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use gatewright::audit::NewestCheckpoint;
use gatewright::{Error, ErrorCode, Keyword, Result};
use serde::Serialize;
use serde_json::json;
use tokio::net::TcpListener;

use crate::Context;
use crate::metrics::Metrics;
use crate::site::Site;

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

const SAFE_HEADERS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    ("content-security-policy", CONTENT_SECURITY_POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub(crate) async fn run(
    listener: TcpListener,
    site: Site,
    routes: Router,
    context: Context,
) -> Result<()> {
    let lifetime = context.lifetime.clone();
    let watched = Router::new().route("/healthz", get(health)).route("/metrics", get(metrics));
    let routes =
        routes.merge(watched.with_state(context)).layer(from_fn_with_state(Arc::new(site), guard));
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let server = axum::serve(listener, routes)
        .with_graceful_shutdown(lifetime.ending.cancelled_owned())
        .into_future();
    // As a piece of work, so that the answers under way are still sent after a signal.
    lifetime.work.spawn(server).await.map_err(Error::internal)?.map_err(Error::internal)
}

async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let mut response = match site.check(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(why) => Refusal::new(StatusCode::FORBIDDEN, "cross_site", why).into_response(),
    };
    for (name, value) in SAFE_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn health(State(context): State<Context>) -> Result<Response, Refusal> {
    context.store.execute(NewestCheckpoint {}).await?;
    json_response(&json!({ "status": "ok" }))
}

async fn metrics(State(context): State<Context>) -> Response {
    ([(header::CONTENT_TYPE, Metrics::CONTENT_TYPE)], context.metrics.to_text()).into_response()
}

pub(crate) fn json_response(value: &impl Serialize) -> Result<Response, Refusal> {
    let text = serde_json::to_string(value).map_err(Error::internal)?;
    Ok(([(header::CONTENT_TYPE, "application/json")], text).into_response())
}

/// A header that must not be given twice, since a proxy in front may have heeded the other.
pub(crate) fn single_header(
    headers: &HeaderMap,
    name: impl AsHeaderName + std::fmt::Display + Clone,
) -> Result<Option<&str>, Refusal> {
    let mut values = headers.get_all(name.clone()).into_iter();
    match (values.next().map(|value| str::from_utf8(value.as_bytes())).transpose(), values.next()) {
        (Ok(value), None) => Ok(value),
        _ => Err(Error::invalid_request(format!("give the header {name} once, in UTF-8")).into()),
    }
}

pub(crate) fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = single_header(headers, header::AUTHORIZATION).ok()??.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

pub(crate) async fn read_body(body: Body, limit: usize) -> Result<Bytes, Refusal> {
    axum::body::to_bytes(body, limit).await.map_err(|_| {
        let message = format!("the request is cut short, or over the limit of {limit} bytes");
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
    })
}

/// An answer other than success.
pub(crate) struct Refusal {
    pub(crate) status: StatusCode,
    code: &'static str,
    message: String,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into() }
    }

    pub(crate) fn unauthorized(message: &str) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "unauthorized", message)
    }
}

/// Where the store is and what ails it go to the log, and not to whoever asked.
pub(crate) fn for_outsiders(error: Error) -> Error {
    if !error.is_failure() {
        return error;
    }
    tracing::error!(%error, "an operation failed");
    Error::new(error.code, "the gateway cannot use its store; its log has the cause")
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error.code {
            _ if error.is_failure() => StatusCode::SERVICE_UNAVAILABLE,
            ErrorCode::UnknownPendingId | ErrorCode::UnknownExecutionId => StatusCode::NOT_FOUND,
            ErrorCode::InvalidRequest | ErrorCode::InvalidArguments => StatusCode::BAD_REQUEST,
            _ => StatusCode::CONFLICT,
        };
        Self::new(status, error.code.as_str(), for_outsiders(error).message)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let body = json!({ "error": { "code": self.code, "message": self.message } }).to_string();
        let challenge = (self.status == StatusCode::UNAUTHORIZED)
            .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.status, challenge, [(header::CONTENT_TYPE, "application/json")], body).into_response()
    }
}
