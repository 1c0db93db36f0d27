//! The store's own thread, which starts when it is first needed.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Mutex, PoisonError};

/// As much as a main thread has, so that any value within the limits fits here too.
const STACK_BYTES: usize = 8 << 20;

type Job = Box<dyn FnOnce() + Send>;

/// The thread ends, once its jobs are done, when this is stopped or dropped.
#[derive(Default)]
pub(super) struct Worker(Mutex<Option<Sender<Job>>>);

impl Worker {
    pub(super) fn send(&self, job: Job) {
        let mut sender = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let sent = sender.get_or_insert_with(start).send(job);
        if let Err(unsent) = sent {
            // With no thread to be had, blocking the caller is better than never answering.
            *sender = None;
            drop(sender);
            unsent.0();
        }
    }

    pub(super) fn stop(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

fn start() -> Sender<Job> {
    let (sender, jobs) = channel::<Job>();
    let thread = std::thread::Builder::new().name("gatewright-store".into());
    // If this fails, so does the first send.
    let _ = thread.stack_size(STACK_BYTES).spawn(move || jobs.into_iter().for_each(|job| job()));
    sender
}
