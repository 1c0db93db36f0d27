//! What stands in for pins on other systems than 64-bit Linux.
//!
//! Locks on Windows belong to a handle, so they cannot be lost. Elsewhere there is no write-ahead
//! log, so that no lock is needed between transactions, and readers take turns as writers do.

use std::io;
use std::path::Path;

pub(super) const JOURNAL_MODE: &str = if cfg!(windows) { "WAL" } else { "TRUNCATE" };

pub(super) struct Pins;

impl Pins {
    pub(super) fn new(_: &Path) -> io::Result<Self> {
        Ok(Self)
    }

    pub(super) fn watch_locks(&self) -> bool {
        cfg!(windows)
    }

    pub(super) fn have_locks_held(&self) -> bool {
        cfg!(windows)
    }
}
