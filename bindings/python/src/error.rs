//! The core's errors as `GatewrightError`.

use gatewright::Error;
use pyo3::prelude::*;

use crate::data;

/// The exception for an error.
#[cold]
pub fn raise(py: Python<'_>, error: &Error) -> PyErr {
    let exception = py
        .import("gatewright._errors")
        .and_then(|errors| errors.call_method1("read_error", (data::from_record(py, error)?,)));
    exception.map_or_else(|failure| failure, PyErr::from_value)
}

/// Turns the core's results into Python's.
pub trait OrRaise<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T> OrRaise<T> for gatewright::Result<T> {
    #[inline]
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|error| raise(py, &error))
    }
}
