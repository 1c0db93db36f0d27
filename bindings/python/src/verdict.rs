//! The answer of `check`. It makes a Python object of a field only when that is read.

use std::sync::Arc;

use gatewright::canonical::{Digest, InputError};
use gatewright::policy::{self, Arguments, DenialCode, Effect};
use gatewright::{Error, Keyword};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyString;

use crate::data;
use crate::error::OrRaise;

/// What a policy says of a call. It is true only if the call is allowed.
#[pyclass(frozen, eq, module = "gatewright")]
#[derive(PartialEq)]
pub struct Verdict(pub policy::Verdict);

/// A pickled verdict: its effect, rule, code, message, arguments and errors.
type Parts = (
    Effect,
    Option<Arc<str>>,
    Option<DenialCode>,
    Option<String>,
    Option<String>,
    Option<Vec<InputError>>,
);

#[pymethods]
impl Verdict {
    #[getter]
    fn effect<'py>(&self, py: Python<'py>) -> &Bound<'py, PyString> {
        static WORDS: PyOnceLock<Vec<Py<PyString>>> = PyOnceLock::new();
        let intern = |word| PyString::intern(py, word).unbind();
        WORDS.get_or_init(py, || Effect::words().map(intern).collect())[self.0.effect as usize]
            .bind(py)
    }

    #[getter]
    fn rule(&self) -> Option<&str> {
        self.0.rule.as_deref()
    }

    #[getter]
    fn code(&self) -> Option<&str> {
        self.0.code.map(Keyword::as_str)
    }

    #[getter]
    fn message(&self) -> Option<&str> {
        self.0.message.as_deref()
    }

    #[getter]
    fn fingerprint<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyString>> {
        self.0.arguments.as_ref().map(|args| PyString::new(py, args.fingerprint.to_hex().as_str()))
    }

    #[getter]
    fn args<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.0.arguments.as_ref().map(|args| data::from_json(py, &args.text)).transpose()
    }

    #[getter]
    fn input_errors<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let read = |errors| {
            let class = py.import("gatewright.types")?.getattr("InputError")?;
            class.call_method1("_read", (data::from_record(py, errors)?,))
        };
        self.0.input_errors.as_ref().map(read).transpose()
    }

    /// A copy as JSON data, exactly as every other language has it.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        data::from_record(py, &self.0)
    }

    // Any object is true by default, so `if policy.check(...)` would let every call through.
    fn __bool__(&self) -> bool {
        self.0.effect == Effect::Allow
    }

    // Without `args`, which may be large or secret.
    fn __repr__(slf: &Bound<'_, Self>) -> PyResult<String> {
        let mut fields = Vec::new();
        for name in ["effect", "rule", "code", "message", "fingerprint"] {
            let value = slf.getattr(name)?;
            if !value.is_none() {
                fields.push(format!("{name}={}", value.repr()?));
            }
        }
        Ok(format!("Verdict({})", fields.join(", ")))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        let policy::Verdict { effect, rule, code, message, arguments, input_errors } =
            self.0.clone();
        let parts: Parts =
            (effect, rule, code, message, arguments.map(|args| args.text), input_errors);
        Ok((py.get_type::<Self>().getattr("_unpickle")?, (serde_json::json!(parts).to_string(),)))
    }

    #[staticmethod]
    fn _unpickle(py: Python<'_>, parts: &str) -> PyResult<Self> {
        let parts = serde_json::from_str::<Parts>(parts)
            .map_err(|error| Error::invalid_request(error.to_string()));
        let (effect, rule, code, message, text, input_errors) = parts.or_raise(py)?;
        let arguments = text.map(|text| Arguments { fingerprint: Digest::of(&text), text });
        Ok(Self(policy::Verdict { effect, rule, code, message, arguments, input_errors }))
    }
}
