//! `gatewright._native`: conversion between Python's objects and the core's, and nothing else.

mod data;
mod engine;
mod error;
mod message;
mod policy;
mod verdict;
mod walk;

use pyo3::prelude::*;

// The walk reads containers that only the GIL protects.
#[pymodule(gil_used = true)]
mod _native {
    use gatewright::{Error, ErrorCode, canonical, operations};
    use pyo3::prelude::*;
    use pyo3::types::PyString;

    #[pymodule_export]
    use crate::engine::Engine;
    use crate::error::OrRaise;
    #[pymodule_export]
    use crate::policy::Policy;
    #[pymodule_export]
    use crate::verdict::Verdict;
    use crate::walk::Source;
    use crate::{data, message};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    /// A value's RFC 8785 text. With `normalize`, its strings are first put in NFC and trimmed.
    #[pyfunction]
    #[pyo3(signature = (value, *, normalize = false))]
    fn canonicalize(value: &Bound<'_, PyAny>, normalize: bool) -> PyResult<String> {
        let text =
            Source::Arguments(value).read(|sent| canonical::canonicalize(sent, normalize))?;
        text.or_raise(value.py())
    }

    /// The SHA-256 of a value's canonical text, as 64 hex digits.
    #[pyfunction]
    #[pyo3(signature = (value, *, normalize = false))]
    fn fingerprint<'py>(
        value: &Bound<'py, PyAny>,
        normalize: bool,
    ) -> PyResult<Bound<'py, PyString>> {
        let digest =
            Source::Arguments(value).read(|sent| canonical::fingerprint(sent, normalize))?;
        Ok(PyString::new(value.py(), digest.or_raise(value.py())?.to_hex().as_str()))
    }

    /// A copy of a value that holds only JSON's own types.
    #[pyfunction]
    fn to_data<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let text = Source::Answer(value).read(|sent| sent.map(|document| document.to_text()))?;
        let text =
            text.map_err(|errors| Error::from_input_errors(ErrorCode::InvalidRequest, errors));
        data::from_json(value.py(), &text.or_raise(value.py())?)
    }

    /// The reply to an operation that needs neither a policy nor a store.
    #[pyfunction]
    fn dispatch<'py>(message: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        data::from_json(message.py(), &operations::dispatch(message::read(message, None)?))
    }

    /// Runs the `gatewright` command, and gives its exit code.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| gatewright_cli::run(arguments))
    }
}
