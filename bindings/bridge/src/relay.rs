//! A host object, which only JavaScript can wait for.
//!
//! JavaScript supplies its records before an operation, and takes the changes afterwards. It shows
//! nobody the answer until they are committed. If they are not, it supplies the records again.

use std::sync::{Mutex, MutexGuard, PoisonError};

use gatewright::{Error, ErrorCode, HostStore, Result};
use serde_json::json;

#[derive(Default)]
pub(crate) struct Relay(Mutex<Pending>);

#[derive(Default)]
struct Pending {
    /// It is the relay's own, and moves on with each supply too.
    revision: u64,
    records: Option<Vec<(String, String)>>,
    changes: Vec<(String, Option<String>)>,
}

impl Relay {
    fn pending(&self) -> MutexGuard<'_, Pending> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `records` is a JSON list of pairs.
    pub(crate) fn supply(&self, records: &str) -> Result<()> {
        let records = serde_json::from_str(records).map_err(|_| {
            let message =
                "the host object must give each record as a key and a value, both strings";
            Error::new(ErrorCode::StoreUnavailable, message)
        })?;
        let mut pending = self.pending();
        *pending =
            Pending { revision: pending.revision + 1, records: Some(records), changes: Vec::new() };
        Ok(())
    }

    pub(crate) fn take_changes(&self) -> String {
        json!(std::mem::take(&mut self.pending().changes)).to_string()
    }
}

impl HostStore for Relay {
    fn revision(&self) -> Result<u64> {
        Ok(self.pending().revision)
    }

    fn load(&self) -> Result<(u64, Vec<(String, String)>)> {
        let mut pending = self.pending();
        let records =
            pending.records.take().ok_or_else(|| Error::internal("no records were supplied"))?;
        Ok((pending.revision, records))
    }

    fn commit(&self, _: u64, changes: Vec<(String, Option<String>)>) -> Result<bool> {
        let mut pending = self.pending();
        pending.revision += 1;
        pending.changes = changes;
        Ok(true)
    }
}
