//! The two ends of the chain: appending to one, and pruning the other.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{About, AuditDetail, AuditEvent, EventType, GatingAuditEntry};
use crate::Result;
use crate::canonical::Digest;
use crate::gating::{AuditId, GatingOutcome, Transaction};
use crate::policy::RiskTier;
use crate::store::Record;

/// How many entries are read at a time.
pub(super) const BATCH: usize = 1000;

/// One link of the chain. Kept outside the store, it shows later whether history was rewritten.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    pub hash: Digest,
    pub sequence: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Chain {
    /// The entry before the oldest that is kept.
    pub(crate) start: Checkpoint,
    pub(crate) newest: Checkpoint,
}

/// Asks for the checkpoint of the newest entry.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct NewestCheckpoint {}

/// Removes the oldest entries, up to the first that is not before a time. The rest still verifies.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PruneAudit {
    pub before_ms: u64,
}

impl GatingAuditEntry {
    /// This entry as a link of the chain.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { hash: self.hash, sequence: self.event.sequence }
    }
}

impl Transaction<'_> {
    pub(crate) fn audit_at(
        &mut self,
        timestamp_ms: u64,
        event_type: EventType,
        outcome: GatingOutcome,
        about: About,
        detail: AuditDetail,
    ) -> Result<()> {
        let About { action_id, pending_id, execution_id, actor_id, risk_tier, origin } = about;
        let sequence = self.head.audit.newest.sequence + 1;
        let event = AuditEvent {
            action_id,
            actor_id,
            audit_id: AuditId { epoch: self.identity.epoch, serial: sequence },
            detail,
            event_type,
            execution_id,
            origin,
            outcome,
            pending_id,
            previous_hash: self.head.audit.newest.hash,
            risk_tier,
            sequence,
            timestamp_ms,
        };
        let entry = GatingAuditEntry { hash: event.fingerprint()?, event };
        self.head.audit.newest = entry.checkpoint();
        self.draft.insert(entry);
        Ok(())
    }

    pub(crate) fn audit_now(
        &mut self,
        event_type: EventType,
        outcome: GatingOutcome,
        about: About,
        detail: AuditDetail,
    ) -> Result<()> {
        self.audit_at(self.now_ms, event_type, outcome, about, detail)
    }

    /// Audits a change of settings, as an action of its own.
    pub(crate) fn audit_change(
        &mut self,
        event_type: EventType,
        by: Option<String>,
        detail: AuditDetail,
    ) -> Result<()> {
        let about = About {
            action_id: self.mint_action_id(),
            pending_id: None,
            execution_id: None,
            actor_id: by.unwrap_or_else(|| "host".to_owned()),
            risk_tier: RiskTier::R0,
            origin: None,
        };
        self.audit_now(event_type, GatingOutcome::Applied, about, detail)
    }

    pub(crate) fn checkpoint(&mut self, _: NewestCheckpoint) -> Result<Checkpoint> {
        Ok(self.head.audit.newest)
    }

    pub(crate) fn prune_audit(&mut self, request: PruneAudit) -> Result<u64> {
        let mut old = Vec::new();
        loop {
            let from = old.last().map_or(0, |last: &Arc<GatingAuditEntry>| last.event.sequence + 1);
            let expected = old.len() + BATCH;
            let batch = self.draft.range::<GatingAuditEntry>(from.into(), BATCH)?;
            old.extend(
                batch.into_iter().take_while(|entry| entry.event.timestamp_ms < request.before_ms),
            );
            if old.len() < expected {
                break;
            }
        }
        let pruned = old.len() as u64;
        if pruned > 0 {
            self.evict(old);
            self.audit_change(
                EventType::AuditPruned,
                None,
                AuditDetail { pruned: Some(pruned), ..AuditDetail::default() },
            )?;
        }
        Ok(pruned)
    }

    pub(crate) fn keep_newest_audit_entries(&mut self, capacity: u64) -> Result<()> {
        let Chain { start, newest } = self.head.audit;
        if let excess @ 1.. = newest.sequence.saturating_sub(start.sequence + capacity) {
            let oldest = self.draft.range(0, excess as usize)?;
            self.evict(oldest);
        }
        Ok(())
    }

    fn evict(&mut self, oldest: Vec<Arc<GatingAuditEntry>>) {
        for entry in oldest {
            self.head.audit.start = entry.checkpoint();
            self.draft.remove(&Record::of(entry));
        }
    }
}
