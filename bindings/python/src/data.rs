//! The way out: the core's JSON as the objects that `json.loads` would give, in half the time.

use gatewright::{Error, ErrorCode};
use jiter::{Jiter, JiterError, Peek};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyList, PyString};
use serde::Serialize;

use crate::error::raise;

/// The objects that some JSON text from the core describes.
pub fn from_json<'py>(py: Python<'py>, json: &str) -> PyResult<Bound<'py, PyAny>> {
    let mut reader = Reader { py, jiter: Jiter::new(json.as_bytes()) };
    reader.next_value().map_err(|stop| match stop {
        Stop::Python(error) => error,
        Stop::Syntax(error) => raise(py, &Error::new(ErrorCode::Internal, error.to_string())),
    })
}

/// One of the core's types as dicts and lists.
pub fn from_record<'py>(py: Python<'py>, record: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    from_json(py, &serde_json::to_string(record).unwrap_or_default())
}

enum Stop {
    Python(PyErr),
    Syntax(JiterError),
}

impl From<PyErr> for Stop {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<JiterError> for Stop {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error)
    }
}

struct Reader<'a, 'py> {
    py: Python<'py>,
    jiter: Jiter<'a>,
}

impl<'py> Reader<'_, 'py> {
    fn next_value(&mut self) -> Result<Bound<'py, PyAny>, Stop> {
        let first = self.jiter.peek()?;
        self.value(first)
    }

    fn value(&mut self, first: Peek) -> Result<Bound<'py, PyAny>, Stop> {
        let py = self.py;
        Ok(match first {
            Peek::Null => self.jiter.known_null().map(|()| py.None().into_bound(py))?,
            Peek::True | Peek::False => self.jiter.known_bool(first)?.into_bound_py_any(py)?,
            Peek::String => PyString::new(py, self.jiter.known_str()?).into_any(),
            Peek::Array => {
                let items = PyList::empty(py);
                let mut next = self.jiter.known_array()?;
                while let Some(first) = next {
                    items.append(self.value(first)?)?;
                    next = self.jiter.array_step()?;
                }
                items.into_any()
            }
            Peek::Object => {
                let members = PyDict::new(py);
                let mut next = self.jiter.known_object()?;
                while let Some(key) = next {
                    members.set_item(PyString::new(py, key), self.next_value()?)?;
                    next = self.jiter.next_key()?;
                }
                members.into_any()
            }
            _ => number(py, self.jiter.known_number_bytes(first)?)?,
        })
    }
}

/// An `int` for plain digits, however many, and otherwise a `float`.
fn number<'py>(py: Python<'py>, digits: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    let digits = str::from_utf8(digits).unwrap_or_default();
    if let Ok(integer) = digits.parse::<i64>() {
        integer.into_bound_py_any(py)
    } else if digits.contains(['.', 'e', 'E']) {
        Ok(PyFloat::new(py, digits.parse()?).into_any())
    } else {
        py.get_type::<PyInt>().call1((digits,))
    }
}
