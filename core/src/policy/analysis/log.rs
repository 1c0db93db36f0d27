//! A log of calls, in JSON Lines.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::text::visible;

/// One line of a log. Its other keys, such as a time, are ignored.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "a call such as {\"tool\": …, \"args\": …}")]
pub(super) struct LoggedCall<'a> {
    #[serde(borrow)]
    pub(super) tool: Cow<'a, str>,
    #[serde(borrow, alias = "arguments")]
    args: Option<&'a RawValue>,
    #[serde(skip_serializing)]
    args_json: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) on_behalf_of: Option<String>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub(super) context: Option<&'a RawValue>,
}

impl<'a> LoggedCall<'a> {
    /// The keys that are read.
    pub(super) const KEYS: [&'static str; 7] =
        ["tool", "args", "arguments", "args_json", "agent", "on_behalf_of", "context"];

    /// `None` for a blank line. An error says what is wrong with the line.
    pub(super) fn read(line: &'a [u8]) -> Result<Option<Self>, String> {
        let line = line.trim_prefix("\u{feff}".as_bytes()).trim_ascii();
        let call = (!line.is_empty()).then(|| serde_json::from_slice(line));
        call.transpose().map_err(|error| describe(&error, line))
    }

    /// The arguments, as JSON text.
    pub(super) fn args(&self) -> Result<&str, String> {
        match (self.args, &self.args_json) {
            (Some(args), None) => Ok(args.get()),
            (None, Some(text)) => Ok(text),
            _ => Err("a call needs either `args` or `args_json`".to_owned()),
        }
    }

    /// The line of the same call with other arguments, and without the keys that are ignored.
    pub(super) fn line_with(self, args: &'a str) -> serde_json::Result<String> {
        serde_json::to_string(&Self { args: serde_json::from_str(args)?, ..self })
    }
}

/// The parser counts lines within the one line, and quotes a value of the wrong type, which may be
/// secret.
fn describe(error: &serde_json::Error, line: &[u8]) -> String {
    let flaw = serde_json::from_slice::<IgnoredAny>(line).err();
    let error = flaw.as_ref().filter(|_| error.is_data()).unwrap_or(error);
    let reason = error.to_string();
    let reason = reason.rsplit_once(" at line ").map_or(&*reason, |(reason, _)| reason);
    match flaw {
        _ if line.starts_with(b"[") => {
            "this begins a list; write one call to a line, with no list around them".to_owned()
        }
        Some(_) => {
            format!("this is not one JSON value: {} at column {}", visible(reason), error.column())
        }
        None if reason.starts_with("missing") || reason.starts_with("duplicate") => {
            format!("this is not a call: {reason}")
        }
        None => "this is not a call: an object whose `tool`, `agent` and `on_behalf_of` are text"
            .to_owned(),
    }
}
