//! How records are addressed and indexed. These numbers are part of the stored format.

use std::ops::RangeInclusive;

use super::ALL_RANKS;
pub use super::record::Table;
use crate::canonical::Digest;
use crate::gating::Status;

/// The address of a record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub table: Table,
    pub id: u128,
}

/// The name of an ordered set of records: a small number, or half of a digest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Index(pub u128);

impl Index {
    /// Open gates, by serial.
    pub(crate) const OPEN_GATES: Self = Self(1);
    /// Gates of calls and actions, approvals and leases, by deadline.
    pub(crate) const DUE: Self = Self(2);
    /// Step gates whose expiry does something, by deadline.
    pub(crate) const STEPS_DUE: Self = Self(3);
    /// Gates, by the time of their next reminder.
    pub(crate) const REMINDERS: Self = Self(4);
    /// Records that are kept only for the retention period, by when it began.
    pub(crate) const FINISHED: Self = Self(5);
    /// Counters, remembered approvals and tokens, by when they stop counting.
    pub(crate) const COUNTERS: Self = Self(6);

    /// Executions with one status, by serial.
    pub(crate) fn status(status: Status) -> Self {
        Self(0x100 + status as u128)
    }

    /// The audit entries of one execution, by sequence.
    pub(crate) fn timeline(execution_serial: u64) -> Self {
        Self(1 << 64 | u128::from(execution_serial))
    }

    /// Records that share a digest, by serial.
    pub(crate) fn of(digest: Digest) -> Self {
        Self(digest.short())
    }
}

/// One record's place in one index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting {
    pub index: Index,
    pub rank: u64,
    pub key: Key,
}

impl Posting {
    pub(super) fn new(index: Index, rank: u64, key: Key) -> Self {
        Self { index, rank: rank.min(*ALL_RANKS.end()), key }
    }

    /// Bounds that enclose every posting of an index within `ranks`.
    pub fn span(index: Index, ranks: &RangeInclusive<u64>) -> RangeInclusive<Self> {
        let first = Key { table: Table::ALL[0], id: 0 };
        let last = Key { table: Table::ALL[Table::ALL.len() - 1], id: u128::MAX };
        Self::new(index, *ranks.start(), first)..=Self::new(index, *ranks.end(), last)
    }
}
