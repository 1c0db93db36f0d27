//! Carrying a call's arguments past the MCP library as the text that was sent.
//!
//! The library would keep the last of two equal keys, round a long number, and drop a message with
//! a lone surrogate unanswered. As one string, the arguments reach the core, which judges them.

use std::borrow::Cow;

use gatewright::gating::Supplied;
use rmcp::model::JsonObject;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::MAX_MESSAGE_BYTES;

const KEY: &str = "gatewright/verbatim";
/// Quoting text that is JSON doubles it at most.
pub(super) const MAX_WRAPPED_BYTES: usize = 2 * MAX_MESSAGE_BYTES;

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    method: Cow<'a, str>,
    params: Params<'a>,
}

#[derive(Deserialize)]
struct Params<'a> {
    #[serde(borrow)]
    arguments: &'a RawValue,
}

/// The message with its arguments wrapped, if it is a call that has any.
pub(super) fn wrapped(message: &[u8]) -> Option<Vec<u8>> {
    let request: Request<'_> = serde_json::from_slice(message).ok()?;
    let arguments = (request.method == "tools/call").then(|| request.params.arguments.get())?;
    let start = arguments.as_ptr().addr().checked_sub(message.as_ptr().addr())?;
    let (before, after) = (message.get(..start)?, message.get(start + arguments.len()..)?);
    let arguments = if arguments == "null" { "{}" } else { arguments };
    Some([before, json!({ KEY: arguments }).to_string().as_bytes(), after].concat())
}

pub(super) fn unwrapped(arguments: Option<JsonObject>) -> Supplied {
    let arguments = arguments.unwrap_or_default();
    match arguments.get(KEY) {
        Some(Value::String(text)) => Supplied::parse(text),
        _ => Value::Object(arguments).into(),
    }
}
