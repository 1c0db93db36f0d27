//! Forgetting what has finished, without trusting a clock that has just jumped.

use serde::{Deserialize, Serialize};

use super::Transaction;
use super::execution::Execution;
use super::gate::Gate;
use crate::Result;
use crate::store::{ALL_RANKS, Index, Record};

/// How long a clock must go on from a time before anything is deleted on that time's word.
const PROBATION_MS: u64 = 3_600_000;
/// How many records an ordinary operation removes from each index, so that none takes long.
const REMOVALS_PER_OPERATION: usize = 64;

/// A record past its retention is out of sight at once, but deleted only by this lagging time. So
/// if a clock jumps ahead and recovers, the record is back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TrustedTime {
    at_ms: u64,
    on_probation_ms: u64,
    /// Something may be left to delete.
    has_backlog: bool,
}

impl TrustedTime {
    fn observe(&mut self, now_ms: u64) {
        if now_ms + PROBATION_MS <= self.on_probation_ms {
            *self = Self { at_ms: self.at_ms.min(now_ms), on_probation_ms: now_ms, ..*self };
        } else if now_ms >= self.on_probation_ms + PROBATION_MS {
            *self =
                Self { at_ms: self.on_probation_ms, on_probation_ms: now_ms, has_backlog: true };
        }
    }
}

impl Transaction<'_> {
    fn retention_ms(&self) -> u64 {
        self.current_policy().settings().retention_seconds.saturating_mul(1000)
    }

    pub(super) fn is_kept(&self, finished_at_ms: Option<u64>) -> bool {
        finished_at_ms.is_none_or(|at_ms| self.now_ms < at_ms.saturating_add(self.retention_ms()))
    }

    pub(super) fn forget_some(&mut self) -> Result<()> {
        self.head.trusted.observe(self.now_ms);
        self.forget_due(REMOVALS_PER_OPERATION)
    }

    pub(crate) fn forget_all_due(&mut self) -> Result<()> {
        self.forget_due(usize::MAX)
    }

    fn forget_due(&mut self, limit: usize) -> Result<()> {
        let TrustedTime { at_ms, has_backlog: true, .. } = self.head.trusted else { return Ok(()) };
        let mut due = self.draft.find(Index::COUNTERS, 0..=at_ms, limit)?;
        if let Some(finished_by_ms) = at_ms.checked_sub(self.retention_ms()) {
            due.extend(self.draft.find(Index::FINISHED, 0..=finished_by_ms, limit)?);
        }
        self.head.trusted.has_backlog = due.len() >= limit;
        due.into_iter().try_for_each(|(_, record)| self.forget(record))
    }

    /// Evicts the oldest history from a store that holds only so much.
    pub(super) fn keep_within_capacity(&mut self) -> Result<()> {
        let Some(capacity) = self.draft.capacity() else { return Ok(()) };
        let finished = self.draft.count(Index::FINISHED, self.head.finished_records);
        if let excess @ 1.. = finished.saturating_sub(capacity.finished_records) {
            let oldest = self.draft.find(Index::FINISHED, ALL_RANKS, excess as usize)?;
            oldest.into_iter().try_for_each(|(_, record)| self.forget(record))?;
        }
        self.keep_newest_audit_entries(capacity.audit_entries)
    }

    fn forget(&mut self, record: Record) -> Result<()> {
        self.draft.remove(&record);
        let Some(execution) = record.into_typed::<Execution>() else { return Ok(()) };
        for id in &execution.gates {
            let gate = self.draft.linked::<Gate>(id.serial)?;
            self.draft.remove(&Record::of(gate));
        }
        Ok(())
    }
}
