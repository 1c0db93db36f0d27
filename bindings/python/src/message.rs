//! The parameters that Python hands over: messages, and single pieces of text.

use gatewright::Error;
use gatewright::canonical::Flaw;
use gatewright::operations::Message;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyString;

use crate::error::raise;
use crate::walk::{Source, type_name};

/// The name of a request's field, and the value for it that is walked apart.
pub type Payload<'py> = (PyBackedStr, Bound<'py, PyAny>);

pub fn read(message: &Bound<'_, PyAny>, payload: Option<Payload<'_>>) -> PyResult<Message> {
    let payload = payload.as_ref().map(|(field, value)| match &**field {
        "args" => Source::Arguments(value),
        "args_json" => Source::Json(value),
        _ => Source::Result(value),
    });
    let payload = payload.map(Source::to_document).transpose()?;
    Source::Request(message).read(|message| Message::read(message, payload))
}

/// A parameter's text. A model may have written it, so a fault is a `GatewrightError`.
#[inline]
pub fn text<'a>(name: &str, value: &'a Bound<'_, PyAny>) -> PyResult<&'a str> {
    let text = value.cast::<PyString>().ok().and_then(|text| text.to_str().ok());
    text.ok_or_else(|| not_text(name, value))
}

#[cold]
fn not_text(name: &str, value: &Bound<'_, PyAny>) -> PyErr {
    let message = if value.is_instance_of::<PyString>() {
        format!("`{name}` {}", Flaw::LoneSurrogate)
    } else {
        format!("`{name}` must be text, not {}", type_name(value))
    };
    raise(value.py(), &Error::invalid_request(message))
}
