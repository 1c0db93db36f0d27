//! The envelope of JSON-RPC 2.0. Ids and parameters stay raw text, so that no number is rounded.

use std::collections::BTreeMap;

use gatewright::limits::MAX_ENVELOPE_BYTES;
use gatewright::{ErrorCode, Keyword};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const INTERNAL_ERROR: i32 = -32603;

/// A batch is answered in one line, which must fit in memory.
const MAX_BATCH: usize = 10_000;

pub enum Fault {
    NoSuchMethod(String),
    /// Gatewright's own error, as data.
    Refused(Value),
}

impl From<gatewright::Error> for Fault {
    fn from(error: gatewright::Error) -> Self {
        Self::Refused(json!(error))
    }
}

/// A method's result, as JSON text.
pub type Answer = Result<String, Fault>;

#[derive(Deserialize)]
struct Request<'a> {
    jsonrpc: String,
    method: String,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    /// A null id is answered, and an absent one is not.
    #[serde(borrow, default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

fn is_id(id: &RawValue) -> bool {
    id.get().starts_with(|c: char| matches!(c, '"' | 'n' | '-' | '0'..='9'))
}

fn response(id: Option<&RawValue>, member: &str, json: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{},"{member}":{json}}}"#, id.map_or("null", RawValue::get))
}

fn failure(id: Option<&RawValue>, code: i32, message: &str) -> String {
    response(id, "error", &json!({ "code": code, "message": message }).to_string())
}

fn refusal(id: &RawValue, error: Value) -> String {
    use ErrorCode::{Closed, Internal, StoreDamaged, StoreUnavailable};
    let code = match error["code"].as_str().and_then(ErrorCode::parse) {
        Some(Closed | Internal | StoreDamaged | StoreUnavailable) => INTERNAL_ERROR,
        _ => INVALID_PARAMS,
    };
    let error = json!({ "code": code, "message": error["message"], "data": error });
    response(Some(id), "error", &error.to_string())
}

pub fn too_long() -> String {
    let message = format!("the line is longer than the limit of {} MiB", MAX_ENVELOPE_BYTES >> 20);
    failure(None, INVALID_REQUEST, &message)
}

pub fn notice(notification: &RawValue) -> String {
    format!(r#"{{"jsonrpc":"2.0","method":"notification","params":{notification}}}"#)
}

/// What a line is answered with, if anything. `call` takes a method and its parameters.
pub fn reply(line: &[u8], mut call: impl FnMut(&str, &str) -> Answer) -> Option<String> {
    let line = line.trim_prefix("\u{feff}".as_bytes()).trim_ascii();
    if line.is_empty() {
        return None;
    }
    let parsed = if line.starts_with(b"[") {
        // Counting takes no memory.
        if serde_json::from_slice(line).is_ok_and(|all: Vec<IgnoredAny>| all.len() > MAX_BATCH) {
            let message = format!("the batch has more than the limit of {MAX_BATCH} requests");
            return Some(failure(None, INVALID_REQUEST, &message));
        }
        serde_json::from_slice(line).map(|batch: Vec<&RawValue>| {
            if batch.is_empty() {
                return Some(failure(None, INVALID_REQUEST, "a batch needs at least one request"));
            }
            let replies: Vec<_> = batch.iter().filter_map(|it| reply_to(it, &mut call)).collect();
            (!replies.is_empty()).then(|| format!("[{}]", replies.join(",")))
        })
    } else {
        serde_json::from_slice(line).map(|request| reply_to(request, &mut call))
    };
    parsed.unwrap_or_else(|cause| {
        Some(failure(None, PARSE_ERROR, &format!("each line must be one JSON value: {cause}")))
    })
}

fn reply_to(message: &RawValue, call: &mut impl FnMut(&str, &str) -> Answer) -> Option<String> {
    let is_valid = |request: &Request<'_>| {
        message.get().starts_with('{')
            && request.jsonrpc == "2.0"
            && request.id.is_none_or(is_id)
            && request.params.is_none_or(|params| params.get().starts_with(['{', '[']))
    };
    let Some(Request { method, params, id, .. }) =
        serde_json::from_str(message.get()).ok().filter(is_valid)
    else {
        let members: BTreeMap<String, &RawValue> =
            serde_json::from_str(message.get()).unwrap_or_default();
        let form =
            r#"a request has the form {"jsonrpc": "2.0", "id": 1, "method": "…", "params": {…}}"#;
        return Some(failure(
            members.get("id").copied().filter(|id| is_id(id)),
            INVALID_REQUEST,
            form,
        ));
    };
    // Many clients send an empty list for no parameters.
    let params =
        params.map(RawValue::get).filter(|it| serde_json::from_str::<[(); 0]>(it).is_err());
    let answer = call(&method, params.unwrap_or("{}"));
    id.map(|id| match answer {
        Ok(result) => response(Some(id), "result", &result),
        Err(Fault::NoSuchMethod(message)) => failure(Some(id), METHOD_NOT_FOUND, &message),
        Err(Fault::Refused(error)) => refusal(id, error),
    })
}
