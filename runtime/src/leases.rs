//! Renewing the leases of running tools, on one thread that exists only while there are any.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gatewright_core::gating::Renew;

use crate::Gatewright;

/// Well below a third of the shortest lease, which is one second.
const TICK: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Leases(Mutex<Held>);

#[derive(Default)]
struct Held {
    by_execution: BTreeMap<String, Lease>,
    has_thread: bool,
}

struct Lease {
    request: Renew,
    interval: Duration,
    renewed: Instant,
}

/// A lease is renewed until this is dropped, also by a panic.
pub(crate) struct Kept<'a> {
    leases: &'a Leases,
    execution_id: String,
}

impl Drop for Kept<'_> {
    fn drop(&mut self) {
        self.leases.lock().by_execution.remove(&self.execution_id);
    }
}

impl Leases {
    fn lock(&self) -> MutexGuard<'_, Held> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The renewals that are due, or `None` if the thread should end.
    fn take_due(&self) -> Option<Vec<Renew>> {
        let held = &mut *self.lock();
        held.has_thread = !held.by_execution.is_empty();
        let due = held
            .by_execution
            .values_mut()
            .filter(|lease| lease.renewed.elapsed() >= lease.interval);
        let renew = |lease: &mut Lease| {
            lease.renewed = Instant::now();
            lease.request.clone()
        };
        held.has_thread.then(|| due.map(renew).collect())
    }
}

impl Gatewright {
    pub(crate) fn keep_lease(&self, request: Renew, interval_ms: u64) -> Kept<'_> {
        let execution_id = request.execution_id.clone();
        let lease = Lease {
            request,
            interval: Duration::from_millis(interval_ms),
            renewed: Instant::now(),
        };
        let mut held = self.leases.get().lock();
        held.by_execution.insert(execution_id.clone(), lease);
        if !held.has_thread {
            let gatewright = self.clone();
            held.has_thread =
                std::thread::Builder::new().spawn(move || gatewright.renew_leases()).is_ok();
        }
        Kept { leases: self.leases.get(), execution_id }
    }

    fn renew_leases(&self) {
        while let Some(due) = self.leases.get().take_due() {
            // If renewals keep failing, the call becomes `unknown`, and its report still settles it.
            due.into_iter().for_each(|request| drop(self.execute(request)));
            std::thread::sleep(TICK);
        }
    }
}
