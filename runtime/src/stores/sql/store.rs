//! Running an operation on the cheapest basis that turns out to be sound.

use std::time::{Duration, Instant};

use gatewright_core::Result;
use gatewright_core::operations::Request;
use gatewright_core::store::Store;

use super::cache::Cache;
use super::database::{Access, Attempted, Database, PATIENCE, Setback};
use super::view::{Basis, View, needs_firmer_basis};
use super::watched::Watched;
use crate::stores::codec::{Codec, HEAD};

/// Between attempts, while a server is away.
pub(super) const PAUSE: Duration = Duration::from_millis(50);

/// What an operation is likely to do. A wrong guess costs only time.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intent {
    Write,
    LongWrite,
    Read,
    /// A read that a waiter repeats until something changes.
    Poll,
}

impl Intent {
    pub(super) fn of(request: &Request) -> Self {
        match request {
            Request::Progress(_) => Self::Poll,
            Request::Audit(audit) if audit.after_audit_id.is_some() => Self::Poll,
            Request::Announce(_)
            | Request::Audit(_)
            | Request::Authenticate(_)
            | Request::Budgets(_)
            | Request::Conflicts(_)
            | Request::CurrentPolicy(_)
            | Request::Executions(_)
            | Request::GateById(_)
            | Request::Grant(_)
            | Request::GrantKey(_)
            | Request::NewestCheckpoint(_)
            | Request::Pending(_)
            | Request::Remembered(_)
            | Request::StatusOf(_)
            | Request::Sweep(_)
            | Request::TakeSnapshot(_)
            | Request::Tokens(_)
            | Request::Tools(_)
            | Request::Verify(_) => Self::Read,
            Request::PruneAudit(_) | Request::SetPolicy(_) => Self::LongWrite,
            _ => Self::Write,
        }
    }
}

pub(super) struct SqlStore {
    pub(super) database: Box<dyn Database>,
    pub(super) codec: Codec,
    pub(super) cache: Cache,
    /// The revision that the cache describes.
    pub(super) revision: Option<i64>,
    pub(super) watched: Watched,
    /// Each statement is a round trip.
    is_remote: bool,
    /// The cache was current at this instant or later, when the store's clock gave this time.
    current_at: Option<(Instant, u64)>,
}

impl SqlStore {
    pub(super) fn new(database: Box<dyn Database>, codec: Codec, is_remote: bool) -> Self {
        Self {
            database,
            codec,
            cache: Cache::default(),
            revision: None,
            watched: Watched::new(),
            is_remote,
            current_at: None,
        }
    }

    /// Runs `operation`, with the store's time, until one run stands. The others change nothing.
    pub(super) fn transact<T>(
        &mut self,
        intent: Intent,
        arrived: Instant,
        mut operation: impl FnMut(&mut dyn Store, u64) -> Result<T>,
    ) -> Result<T> {
        if self.cache.is_full() {
            (self.cache, self.revision) = Default::default();
        }
        if matches!(intent, Intent::Read | Intent::Poll) {
            // Reads that queued up during one look at the store share it.
            for basis in [Basis::Known, Basis::Transaction(Access::Read)] {
                match self.attempt(basis, intent, arrived, &mut operation) {
                    Err(Setback::Retry(_)) => {}
                    settled => return Ok(settled?),
                }
            }
        }
        let access = if intent == Intent::LongWrite { Access::LongWrite } else { Access::Write };
        loop {
            match self.attempt(Basis::Transaction(access), intent, arrived, &mut operation) {
                Err(Setback::Retry(_)) if arrived.elapsed() < PATIENCE => std::thread::sleep(PAUSE),
                settled => return Ok(settled?),
            }
        }
    }

    fn attempt<T>(
        &mut self,
        basis: Basis,
        intent: Intent,
        arrived: Instant,
        operation: &mut impl FnMut(&mut dyn Store, u64) -> Result<T>,
    ) -> Attempted<T> {
        let began = match (basis, self.revision, self.current_at) {
            (Basis::Transaction(access), ..) => self.begin(access),
            (Basis::Known, Some(_), Some((at, now_ms))) if at > arrived => Ok(now_ms),
            (Basis::Known, ..) => Err(needs_firmer_basis()),
        };
        let result = began.and_then(|now_ms| {
            let shares_reads = intent == Intent::Poll && self.is_remote;
            let mut view = View::new(self, basis, shares_reads);
            let result = operation(&mut view, now_ms);
            view.judge(result)
        });
        let ended = self.database.end();
        if ended.is_err() || matches!(result, Err(Setback::Fatal(_))) {
            self.revision = None;
        }
        ended.and(result)
    }

    /// Gives the store's time.
    fn begin(&mut self, access: Access) -> Attempted<u64> {
        let asked_at = Instant::now();
        let standing = self.database.begin(access)?;
        if self.revision != Some(standing.revision) {
            let head = standing.head.map(|head| self.codec.decode(HEAD, &head)).transpose()?;
            self.cache = Cache::default();
            self.cache.keep(HEAD, head, 0);
            self.revision = Some(standing.revision);
        }
        self.current_at = Some((asked_at, standing.now_ms));
        Ok(standing.now_ms)
    }
}
