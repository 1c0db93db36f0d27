//! The records that waiters keep asking for.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use gatewright_core::limits::POLL_INTERVAL_MS;
use gatewright_core::store::Key;

/// Every waiter asks again within this time.
const PERIOD: Duration = Duration::from_millis(4 * POLL_INTERVAL_MS);

/// The keys that were asked for in this period or the last.
pub(super) struct Watched {
    current: HashSet<Key>,
    previous: HashSet<Key>,
    began: Instant,
}

impl Watched {
    pub(super) fn new() -> Self {
        Self { current: HashSet::new(), previous: HashSet::new(), began: Instant::now() }
    }

    pub(super) fn insert(&mut self, key: Key) {
        if self.began.elapsed() > PERIOD {
            *self = Self { previous: std::mem::take(&mut self.current), ..Self::new() };
        }
        self.current.insert(key);
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = Key> {
        self.current.union(&self.previous).copied()
    }
}
