//! An open store. Whatever may wait for a disk or a network does so without the GIL.

use gatewright::{Gatewright, HostOptions};
use pyo3::ffi;
use pyo3::prelude::*;

use crate::data;
use crate::error::OrRaise;
use crate::message::{self, Payload, text};
use crate::policy::Policy;
use crate::walk::Source;

#[pyclass(frozen, module = "gatewright._native")]
pub struct Engine(Gatewright);

#[pymethods]
impl Engine {
    #[new]
    fn new(
        options: &Bound<'_, PyAny>,
        policy: Option<&Bound<'_, Policy>>,
        snapshot: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let py = options.py();
        let options = Source::Request(options).read(HostOptions::read)?.or_raise(py)?;
        let policy = policy.map(|policy| policy.get().0.clone());
        let snapshot = snapshot.map(|snapshot| text("snapshot", snapshot)).transpose()?;
        py.detach(|| Gatewright::open_hosted(options, policy, snapshot)).map(Self).or_raise(py)
    }

    #[getter]
    fn does_io(&self) -> bool {
        self.0.does_io()
    }

    #[pyo3(signature = (message, payload = None))]
    fn dispatch<'py>(
        &self,
        message: &Bound<'py, PyAny>,
        payload: Option<Payload<'py>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, message) = (message.py(), message::read(message, payload)?);
        // In memory, an operation is quicker than winning the GIL back from a busy thread.
        let reply = if self.0.does_io() {
            py.detach(|| self.0.dispatch(message))
        } else {
            self.0.dispatch(message)
        };
        data::from_json(py, &reply)
    }

    /// Returns at once, and calls `done` with the reply from the store's own thread.
    fn dispatch_later(
        &self,
        message: &Bound<'_, PyAny>,
        payload: Option<Payload<'_>>,
        done: Py<PyAny>,
    ) -> PyResult<()> {
        self.0.dispatch_later(message::read(message, payload)?, move |reply| {
            // If the interpreter or the loop has ended, nobody is waiting.
            Python::try_attach(|py| {
                drop(data::from_json(py, &reply).and_then(|reply| done.call1(py, (reply,))))
            });
        });
        Ok(())
    }

    fn close(&self, py: Python<'_>) {
        py.detach(|| self.0.close());
    }
}

impl Drop for Engine {
    /// Closing may wait for the store's thread, which may be waiting for the GIL.
    fn drop(&mut self) {
        // SAFETY: this may be called at any time.
        if unsafe { ffi::Py_IsInitialized() } == 0 {
            // That thread would never get it. All that was acknowledged is already durable.
            std::mem::forget(self.0.clone());
        } else if self.0.does_io() {
            Python::try_attach(|py| self.close(py));
        }
    }
}
