//! The base of `gatewright.Policy`. `check` is here, so that no Python frame lies in its way.

use std::path::PathBuf;

use gatewright::canonical::Document;
use gatewright::operations::{self, PolicyOptions};
use gatewright::policy::Call;
use gatewright::{Error, ErrorCode};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::data;
use crate::error::{OrRaise, raise};
use crate::message::{self, Payload, text};
use crate::verdict::Verdict;
use crate::walk::Source;

#[pyclass(frozen, subclass, module = "gatewright._native")]
pub struct Policy(pub gatewright::policy::Policy);

/// A parameter for which `None` is a value like any other, and `...` is absence.
struct Given<'py>(Option<Bound<'py, PyAny>>);

impl<'py> FromPyObject<'_, 'py> for Given<'py> {
    type Error = !;

    #[inline]
    fn extract(value: Borrowed<'_, 'py, PyAny>) -> Result<Self, !> {
        Ok(Self((!value.is(value.py().Ellipsis())).then(|| value.to_owned())))
    }
}

#[pymethods]
impl Policy {
    /// With no `source`, it reads the file at `options["path"]`.
    #[new]
    fn new(source: &Bound<'_, PyAny>, options: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = source.py();
        let options =
            Source::Request(options).read(|sent| operations::read_options("parse", sent))?;
        let options: PolicyOptions = options.or_raise(py)?;
        let policy = if let Some(path) = options.path.as_ref().map(PathBuf::from) {
            py.detach(|| options.parse(&gatewright::read_policy_file(&path)?))
        } else {
            let bytes = match source.cast::<PyBytes>() {
                Ok(bytes) => bytes.as_bytes(),
                Err(_) => text("text", source)?.as_bytes(),
            };
            py.detach(|| options.parse(bytes))
        };
        policy.map(Self).or_raise(py)
    }

    /// Decides a call, as far as that needs no state. Nothing is recorded.
    #[pyo3(signature = (tool, args = Given(None), *, args_json = None, agent = None, on_behalf_of = None, context = None))]
    fn check(
        &self,
        tool: &Bound<'_, PyAny>,
        args: Given<'_>,
        args_json: Option<&Bound<'_, PyAny>>,
        agent: Option<&Bound<'_, PyAny>>,
        on_behalf_of: Option<&Bound<'_, PyAny>>,
        context: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Verdict> {
        let py = tool.py();
        let context = context.map(read_context).transpose()?;
        let call = Call {
            tool: text("tool", tool)?,
            agent: agent.map(|name| text("agent", name)).transpose()?,
            on_behalf_of: on_behalf_of.map(|name| text("on_behalf_of", name)).transpose()?,
            context: context.as_ref(),
        };
        let source = match (&args.0, args_json) {
            (None, None) => {
                return Ok(Verdict(self.0.check(&call, Ok(&mut Document::empty_object()))));
            }
            (Some(args), None) => Source::Arguments(args),
            (Some(args), Some(_)) if !args.is_none() => {
                return Err(raise(
                    py,
                    &Error::invalid_request("give `args` or `args_json`, not both"),
                ));
            }
            (_, Some(json)) => Source::Json(json),
        };
        source.read(|args| Verdict(self.0.check(&call, args)))
    }

    /// A hash of the policy's meaning, which comments, layout and format do not change.
    #[getter]
    fn version<'py>(&self, py: Python<'py>) -> Bound<'py, PyString> {
        PyString::new(py, self.0.version().to_hex().as_str())
    }

    #[pyo3(signature = (message, payload = None))]
    fn _dispatch<'py>(
        &self,
        message: &Bound<'py, PyAny>,
        payload: Option<Payload<'py>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, message) = (message.py(), message::read(message, payload)?);
        data::from_json(py, &py.detach(|| operations::dispatch_policy(&self.0, message)))
    }
}

fn read_context(context: &Bound<'_, PyAny>) -> PyResult<Document> {
    let sent = Source::Arguments(context).to_document()?;
    sent.map_err(|errors| Error::from_input_errors(ErrorCode::InvalidRequest, errors))
        .or_raise(context.py())
}
