//! The way in: Python's objects, walked straight into a [`Builder`].

use std::cell::Cell;

use gatewright::canonical::{Builder, Document, Flaw, Halt, Limits, Sent};
use pyo3::exceptions::PyException;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple,
};

thread_local! {
    /// Taken while in use, so that a walk that starts inside another gets a builder of its own.
    static SPARE: Cell<Option<Box<Builder>>> = const { Cell::new(None) };
}

/// A Python object, and what it is to the core.
#[derive(Clone, Copy)]
pub enum Source<'a, 'py> {
    /// A call's arguments or context.
    Arguments(&'a Bound<'py, PyAny>),
    /// The same as JSON text, in a `str` or in `bytes`.
    Json(&'a Bound<'py, PyAny>),
    /// What a tool returned.
    Result(&'a Bound<'py, PyAny>),
    /// A message or a set of options, which may enclose arguments.
    Request(&'a Bound<'py, PyAny>),
    /// An answer's fields, which may enclose a result.
    Answer(&'a Bound<'py, PyAny>),
}

impl Source<'_, '_> {
    /// Lends the value to `read`. The only errors are those that must reach Python at once, such
    /// as `KeyboardInterrupt`; anything wrong with the value is in the [`Sent`].
    #[inline]
    pub fn read<T>(self, read: impl FnOnce(Sent<&mut Document>) -> T) -> PyResult<T> {
        let mut builder = SPARE.take().unwrap_or_default();
        let mut interruption = None;
        let (limits, is_input, value) = match self {
            Self::Arguments(value) | Self::Json(value) => (Limits::ARGUMENTS, true, value),
            Self::Result(value) => (Limits::ARGUMENTS, false, value),
            Self::Request(value) => (Limits::ENVELOPE, true, value),
            Self::Answer(value) => (Limits::ENVELOPE, false, value),
        };
        let sent = builder.build(limits, |builder| {
            let mut walk = Walk { builder, is_input, interruption: &mut interruption };
            if matches!(self, Self::Json(_)) { walk.json(value) } else { walk.value(value) }
        });
        let answer = interruption.map_or_else(|| Ok(read(sent)), Err);
        SPARE.set(Some(builder));
        answer
    }

    /// The value in a document of its own.
    pub fn to_document(self) -> PyResult<Sent> {
        self.read(|sent| sent.cloned())
    }
}

struct Walk<'a> {
    builder: &'a mut Builder,
    is_input: bool,
    interruption: &'a mut Option<PyErr>,
}

// Converting an object runs Python code, which may change any container on the way to it. So the
// walk owns a reference to all that it is inside of, and never trusts a length that it read earlier.
impl Walk<'_> {
    #[inline(always)]
    fn value(&mut self, value: &Bound<'_, PyAny>) -> Result<(), Halt> {
        self.built_in(value).unwrap_or_else(|| self.other(value))
    }

    /// Walks a value of one of JSON's own types, and not of a subclass.
    #[inline(always)]
    fn built_in(&mut self, value: &Bound<'_, PyAny>) -> Option<Result<(), Halt>> {
        Some(if let Ok(text) = value.cast_exact::<PyString>() {
            match text.to_str() {
                Ok(text) => self.builder.text(text),
                Err(_) => self.builder.flaw(Flaw::LoneSurrogate),
            }
        } else if let Ok(integer) = value.cast_exact::<PyInt>() {
            match integer.extract::<i64>() {
                Ok(integer) => self.builder.number(integer),
                Err(_) => self.big_integer(integer),
            }
        } else if let Ok(members) = value.cast_exact::<PyDict>() {
            self.object(members)
        } else if let Ok(float) = value.cast_exact::<PyFloat>() {
            self.builder.float(float.value())
        } else if let Ok(flag) = value.cast_exact::<PyBool>() {
            self.builder.bool(flag.is_true())
        } else if let Ok(items) = value.cast_exact::<PyList>() {
            self.list(items.iter())
        } else if value.is_none() {
            self.builder.null()
        } else {
            self.list(value.cast_exact::<PyTuple>().ok()?.iter())
        })
    }

    #[inline(never)]
    fn list<'py>(&mut self, items: impl Iterator<Item = Bound<'py, PyAny>>) -> Result<(), Halt> {
        self.builder.open_list()?;
        for item in items {
            self.value(&item)?;
        }
        self.builder.close()
    }

    #[inline(never)]
    fn object(&mut self, members: &Bound<'_, PyDict>) -> Result<(), Halt> {
        self.builder.open_object()?;
        let mut position = 0;
        while let Some((key, value)) = next_member(members, &mut position) {
            let is_text = match key.cast_exact::<PyString>() {
                Ok(key) => self.key(key)?,
                Err(_) => self.other_key(&key)?,
            };
            if is_text {
                self.value(&value)?;
            }
        }
        self.builder.close()
    }

    #[inline(always)]
    fn key(&mut self, key: &Bound<'_, PyString>) -> Result<bool, Halt> {
        match key.to_str() {
            Ok(key) => self.builder.key(key).map(|()| true),
            Err(_) => self.builder.flawed_key(Flaw::LoneSurrogate).map(|()| false),
        }
    }

    #[cold]
    fn other_key(&mut self, key: &Bound<'_, PyAny>) -> Result<bool, Halt> {
        match self.convert(key)?.cast_exact::<PyString>() {
            Ok(key) => self.key(key),
            Err(_) => self.builder.flawed_key(Flaw::UnsupportedKey(type_name(key))).map(|()| false),
        }
    }

    #[cold]
    fn big_integer(&mut self, integer: &Bound<'_, PyInt>) -> Result<(), Halt> {
        // Printing takes quadratic time, and what no double can hold is refused anyway.
        match integer.extract::<f64>().and_then(|_| integer.repr()) {
            Ok(digits) => self.builder.digits(&digits.to_string_lossy()),
            Err(_) => self.builder.flaw(Flaw::InexactInteger),
        }
    }

    #[cold]
    fn other(&mut self, value: &Bound<'_, PyAny>) -> Result<(), Halt> {
        let converted = self.convert(value)?;
        self.built_in(&converted)
            .unwrap_or_else(|| self.builder.flaw(Flaw::Unsupported(type_name(&converted))))
    }

    /// The usual JSON for an object, or the object itself if it has none or fails to give it.
    fn convert<'py>(&mut self, value: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>, Halt> {
        static CONVERT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let py = value.py();
        let convert = CONVERT.import(py, "gatewright._host_values", "usual_json");
        match convert.and_then(|convert| convert.call1((value, self.is_input))) {
            Ok(converted) => Ok(converted),
            Err(error) if error.is_instance_of::<PyException>(py) => Ok(value.clone()),
            Err(error) => {
                *self.interruption = Some(error);
                // Any halt will do: the interruption takes its place.
                Err(Halt::TooLarge)
            }
        }
    }

    fn json(&mut self, text: &Bound<'_, PyAny>) -> Result<(), Halt> {
        if let Ok(text) = text.cast::<PyString>() {
            let text = text.to_str().map_err(|_| Halt::Flawed(Box::new(Flaw::LoneSurrogate)))?;
            self.builder.json(text.as_bytes())
        } else if let Ok(bytes) = text.cast::<PyBytes>() {
            self.builder.json(bytes.as_bytes())
        } else if let Ok(bytes) = text.cast::<PyByteArray>() {
            self.builder.json(&bytes.to_vec())
        } else {
            Err(Halt::NotJson(format!("expected str or bytes, not {}", type_name(text)).into()))
        }
    }
}

/// Steps through a dict. PyO3's own iterator would panic if the dict changed meanwhile.
#[inline(always)]
fn next_member<'py>(
    members: &Bound<'py, PyDict>,
    position: &mut ffi::Py_ssize_t,
) -> Option<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
    let (py, mut key, mut value) = (members.py(), std::ptr::null_mut(), std::ptr::null_mut());
    // SAFETY: the module runs under the GIL. `PyDict_Next` checks `position` against the dict as it
    // is now, and the references that it lends are owned before any Python code can run.
    unsafe {
        (ffi::PyDict_Next(members.as_ptr(), position, &mut key, &mut value) != 0)
            .then(|| (Bound::from_borrowed_ptr(py, key), Bound::from_borrowed_ptr(py, value)))
    }
}

pub fn type_name(value: &Bound<'_, PyAny>) -> Box<str> {
    value.get_type().name().map_or_default(|name| name.to_string_lossy().into())
}
