//! What a binding sends and gets back.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::canonical::{Document, Sent};
use crate::gating::{Lookup, Reply, Supplied};
use crate::text::{quoted, suggestion, visible};
use crate::{Error, ErrorCode, Result, time_ms};

/// How much of the parser's account of a bad request is repeated.
const FAULT_CHARS: usize = 400;

/// A host's `{op, request, now_ms?, lookup?}`, with the arguments or result that it carries.
#[derive(Debug, Clone)]
pub struct Message {
    envelope: Result<String>,
    payload: Option<Supplied>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope<'a> {
    op: &'a str,
    #[serde(borrow)]
    request: Option<&'a RawValue>,
    #[serde(borrow)]
    now_ms: Option<&'a RawValue>,
    lookup: Option<Lookup>,
}

/// A message that has been understood.
#[derive(Debug, Clone)]
pub struct Opened<R> {
    pub request: R,
    /// The time, if the host has a clock of its own.
    pub now_ms: Option<u64>,
    pub lookup: Option<Lookup>,
}

impl Message {
    /// Takes a message over from a host's values. A fault in it becomes the reply.
    pub fn read(message: Sent<&mut Document>, payload: Option<Sent>) -> Self {
        Self { envelope: text_of(message), payload: payload.map(Supplied) }
    }

    /// A message for the operation of this name, whose request is JSON text.
    pub fn of_json(op: &str, request: &str) -> Self {
        let envelope = serde_json::from_str(request).map_err(|cause| {
            Error::invalid_request(format!("the request is not one JSON value: {cause}"))
        });
        let wrap = |request: &RawValue| {
            format!(r#"{{"op":{},"request":{request}}}"#, serde_json::Value::from(op))
        };
        Self { envelope: envelope.map(wrap), payload: None }
    }

    /// Understands the message as one for the table whose `read` is given.
    pub fn open<R>(self, read: fn(&str, &str, Option<Supplied>) -> Result<R>) -> Result<Opened<R>> {
        let text = self.envelope?;
        let Envelope { op, request, now_ms, lookup } = deserialize("the message", &text)?;
        let now_ms =
            now_ms.map(|time| time_ms(time.get().parse().unwrap_or(f64::NAN))).transpose()?;
        Ok(Opened {
            request: read(op, request.map_or("{}", RawValue::get), self.payload)?,
            now_ms,
            lookup,
        })
    }
}

fn text_of(value: Sent<&mut Document>) -> Result<String> {
    value
        .map(|document| document.to_text())
        .map_err(|errors| Error::from_input_errors(ErrorCode::InvalidRequest, errors))
}

/// A request or a set of options from its JSON text, with an error that names the field.
pub fn read_request<T: DeserializeOwned>(name: &str, json: &str) -> Result<T> {
    if !json.trim_start().starts_with('{') {
        return Err(Error::invalid_request(format!("`{name}` takes an object")));
    }
    deserialize(format_args!("`{name}`"), json)
}

fn deserialize<'a, T: Deserialize<'a>>(
    subject: impl std::fmt::Display,
    json: &'a str,
) -> Result<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(
        |error| Error::invalid_request(format!("{subject} cannot be read: {}", account_of(&error))),
    )
}

/// What is wrong with a value, and in which field.
pub(crate) fn account_of(error: &serde_path_to_error::Error<serde_json::Error>) -> String {
    // A position would point into text that the user never saw.
    let account = error.inner().to_string();
    let account = account.rsplit_once(" at line ").map_or(account.as_str(), |(account, _)| account);
    let account: String = account.chars().take(FAULT_CHARS).collect();
    let is_about_field = error.path().iter().len() > 0 && !account.starts_with("unknown field");
    let field = if is_about_field {
        format!("{}: ", quoted(&error.path().to_string()))
    } else {
        String::new()
    };
    format!("{field}{}", visible(&in_json_terms(account)))
}

/// The parser names Rust's types.
fn in_json_terms(account: String) -> String {
    let Some((found, expected)) = account.rsplit_once(", expected ") else { return account };
    let expected = match expected {
        "u32" | "u64" => "a whole number, not negative",
        "socket address" => "an address and a port, such as 127.0.0.1:7878",
        "a nonzero u32" => "a whole number above 0",
        "f64" => "a number",
        "a sequence" => "a list",
        name if name.starts_with("struct ") => "an object",
        other => other,
    };
    format!("{found}, expected {expected}")
}

pub(super) fn unknown_operation(name: &str, names: &[&str]) -> Error {
    let hint =
        suggestion(name, names.iter().copied()).map(|meant| format!("; did you mean `{meant}`?"));
    Error::invalid_request(format!(
        "there is no operation {}{}",
        quoted(name),
        hint.unwrap_or_default()
    ))
}

impl<A: Serialize> Reply<A> {
    /// `{answer, notifications}`, `{error}` or `{lookup}`, as JSON.
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).unwrap_or_else(|error| {
            serde_json::json!({ "error": Error::internal(error) }).to_string()
        })
    }
}

/// A set of options from a host's value.
pub fn read_options<T: DeserializeOwned>(name: &str, options: Sent<&mut Document>) -> Result<T> {
    read_request(name, &text_of(options)?)
}
