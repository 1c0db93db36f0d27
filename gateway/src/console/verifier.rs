//! Checking the whole audit, on a connection of its own and no more often than it can afford.

use std::time::Instant;

use gatewright::Result;
use gatewright::audit::{Verification, Verify};
use tokio::sync::Mutex;

use crate::store::Store;

/// A check stands for this many times as long as it took.
const REST: u32 = 20;

pub(super) struct Verifier {
    store: Store,
    last: Mutex<Option<(Verification, Instant)>>,
}

impl Verifier {
    pub(super) fn new(store: Store) -> Self {
        Self { store, last: Mutex::default() }
    }

    pub(super) async fn verification(&self) -> Result<Verification> {
        let mut last = self.last.lock().await;
        if let Some((found, _)) = last.as_ref().filter(|(_, until)| Instant::now() < *until) {
            return Ok(found.clone());
        }
        let began = Instant::now();
        let found = self.store.execute(Verify::default()).await?;
        let rest = began.elapsed() * REST;
        Ok(last.insert((found, Instant::now() + rest)).0.clone())
    }
}
