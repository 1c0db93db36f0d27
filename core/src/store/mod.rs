//! Where state is kept. A store knows keys and indexes, and no gating rule.

mod draft;
mod keys;
mod memory;
mod record;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

pub(crate) use draft::Draft;
pub use keys::{Index, Key, Posting, Table};
pub use memory::MemoryStore;
pub use record::Record;
pub(crate) use record::{Postings, Stored};

use crate::Result;

/// Every rank of an index. Ranks fit a signed 64-bit column.
pub const ALL_RANKS: RangeInclusive<u64> = 0..=i64::MAX as u64;

/// The state, as one operation sees it.
///
/// An operation reads, then writes once at most. The caller makes that one transaction, with no
/// other writer in between. Any error ends the operation and changes nothing.
pub trait Store {
    /// The record with this key.
    fn get(&mut self, key: Key) -> Result<Option<Record>>;

    /// The first `limit` records of a table whose ids are at least `from`, by id.
    fn range(&mut self, table: Table, from: u128, limit: usize) -> Result<Vec<Record>>;

    /// The first `limit` postings of an index within `ranks`, by rank and key, with their records.
    fn find(
        &mut self,
        index: Index,
        ranks: RangeInclusive<u64>,
        limit: usize,
    ) -> Result<Vec<(Posting, Record)>>;

    /// Applies all of an operation's changes, or none.
    fn write(&mut self, changes: Changes) -> Result<()>;

    /// How much history the store can hold, if that is limited.
    fn capacity(&self) -> Option<Capacity> {
        None
    }
}

/// Everything that one operation changed.
#[derive(Debug, Default)]
pub struct Changes {
    /// `None` removes a record, which may never have been stored.
    pub records: BTreeMap<Key, Option<Record>>,
    pub added: BTreeSet<Posting>,
    pub removed: BTreeSet<Posting>,
}

/// How much history is kept. Nothing that is open or unreconciled counts against it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capacity {
    pub audit_entries: u64,
    pub finished_records: u64,
}
