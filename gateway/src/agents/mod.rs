//! The side that agents see: MCP over standard streams or HTTP, and what becomes of each call.

mod answer;
mod approved;
mod calls;
mod handler;
mod http;
mod lines;
mod stdio;
mod verbatim;

pub(crate) use calls::Gateway;
use gatewright::limits::MAX_ARGUMENT_BYTES;
pub(crate) use http::routes;
use rmcp::model::Implementation;
pub(crate) use stdio::serve_stdio;

/// The one tool that the gateway has of its own.
pub(crate) const STATUS_TOOL: &str = "get_execution_status";
/// The largest arguments, and room for what is around them.
pub(crate) const MAX_MESSAGE_BYTES: usize = MAX_ARGUMENT_BYTES + (1 << 20);
/// The MCP library reads with `serde_json`, which goes no deeper.
pub(crate) const MAX_MESSAGE_DEPTH: usize = 127;

pub(crate) fn implementation() -> Implementation {
    Implementation::new("gatewright", env!("CARGO_PKG_VERSION"))
}

/// Who is calling, as the token or the command line says.
#[derive(Clone)]
struct Caller {
    agent: String,
    on_behalf_of: Option<String>,
    token_issuer: Option<String>,
}
