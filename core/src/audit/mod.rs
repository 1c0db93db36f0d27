//! The record of every change of state, each entry hash-chained to the one before.

mod chain;
mod entry;
mod page;
mod verify;

pub(crate) use chain::Chain;
pub use chain::{Checkpoint, NewestCheckpoint, PruneAudit};
pub(crate) use entry::About;
pub use entry::{AuditDetail, AuditEvent, EventType, GatingAuditEntry};
pub use page::{Audit, AuditPage};
pub use verify::{ChainStatus, Verification, Verify};
