//! Checking that the audit is as it was written.

use serde::{Deserialize, Serialize};

use super::chain::BATCH;
use super::{Chain, Checkpoint, GatingAuditEntry};
use crate::gating::Transaction;
use crate::keyword::keywords;
use crate::{ErrorCode, Result};

/// Checks every entry that is kept.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Verify {
    /// One that was kept elsewhere. It also reveals a chain that was written anew or cut short.
    pub checkpoint: Option<Checkpoint>,
}

keywords! {
    /// What a check of the audit found.
    pub enum ChainStatus {
        Intact = "intact",
        /// An entry was edited, removed or moved.
        Broken = "broken",
        /// The entries agree with one another, but the checkpoint's is no longer kept.
        Unverifiable = "unverifiable",
    }
}

/// The result of checking the audit.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Verification {
    /// The status is `intact`.
    pub ok: bool,
    pub status: ChainStatus,
    pub message: Option<String>,
    /// How many entries were found sound.
    pub entries: u64,
    /// The last of them.
    pub checkpoint: Checkpoint,
}

impl GatingAuditEntry {
    /// What is wrong with this entry as the one after `previous`.
    pub(crate) fn fault_after(&self, previous: Checkpoint) -> Result<Option<String>> {
        let expected = previous.sequence.saturating_add(1);
        Ok(if self.event.sequence != expected || self.event.audit_id.serial != expected {
            Some(format!("audit entry {expected} is missing or out of place"))
        } else if self.event.fingerprint()? != self.hash {
            Some(format!("audit entry {expected} has been edited"))
        } else {
            (self.event.previous_hash != previous.hash)
                .then(|| format!("audit entry {expected} does not follow from the one before it"))
        })
    }
}

impl Transaction<'_> {
    pub(crate) fn verify(&mut self, request: Verify) -> Result<Verification> {
        let start = self.head.audit.start;
        let mut last = start;
        let fault = match self.follow_chain(&mut last, request.checkpoint) {
            Err(error) if error.code == ErrorCode::StoreDamaged => Some(error.message),
            fault => fault?,
        };
        let evicted =
            request.checkpoint.filter(|kept| (1..=start.sequence).contains(&kept.sequence));
        let (status, message) = match (fault, evicted) {
            (Some(fault), _) => (ChainStatus::Broken, Some(fault)),
            (None, Some(Checkpoint { sequence, .. })) => (
                ChainStatus::Unverifiable,
                Some(format!("the checkpoint's entry, {sequence}, is no longer kept")),
            ),
            (None, None) => (ChainStatus::Intact, None),
        };
        Ok(Verification {
            ok: status == ChainStatus::Intact,
            status,
            message,
            entries: last.sequence - start.sequence,
            checkpoint: last,
        })
    }

    /// Moves `last` along the sound entries, and gives the first fault.
    fn follow_chain(
        &mut self,
        last: &mut Checkpoint,
        kept: Option<Checkpoint>,
    ) -> Result<Option<String>> {
        loop {
            let batch =
                self.draft.range::<GatingAuditEntry>(u128::from(last.sequence) + 1, BATCH)?;
            for entry in &batch {
                if let Some(fault) = entry.fault_after(*last)? {
                    return Ok(Some(fault));
                }
                if let Some(kept) = kept
                    .filter(|kept| kept.sequence == entry.event.sequence && kept.hash != entry.hash)
                {
                    return Ok(Some(format!(
                        "audit entry {} differs from the checkpoint: the chain was written anew",
                        kept.sequence
                    )));
                }
                *last = entry.checkpoint();
            }
            if batch.len() < BATCH {
                break;
            }
        }
        let Chain { newest, .. } = self.head.audit;
        let is_cut = *last != newest || kept.is_some_and(|kept| kept.sequence > last.sequence);
        Ok(is_cut.then(|| {
            format!("the audit ends at entry {}, which is not where it was left", last.sequence)
        }))
    }
}
