//! What this process knows about one revision of the store.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use gatewright_core::store::{Changes, Index, Key, Posting, Record, Table};

/// Past this many bytes of records, the cache begins again.
const MAX_BYTES: usize = 16 << 20;
/// What an entry is counted as, beside its stored bytes.
const ENTRY_BYTES: usize = 256;
/// An index with more postings is not kept.
const MAX_POSTINGS: usize = 16;

#[derive(Default)]
pub(super) struct Cache {
    /// `None` says that there is no such record.
    records: HashMap<Key, Option<Record>>,
    /// Indexes that are known in full.
    indexes: HashMap<Index, BTreeSet<Posting>>,
    /// For each table, an id from which it has no records.
    ends: [Option<u128>; Table::ALL.len()],
    bytes: usize,
}

impl Cache {
    pub(super) fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    pub(super) fn get(&self, key: Key) -> Option<Option<Record>> {
        self.records.get(&key).cloned()
    }

    pub(super) fn keep(&mut self, key: Key, record: Option<Record>, stored_bytes: usize) {
        if !self.is_full() {
            self.bytes += ENTRY_BYTES + stored_bytes;
            self.records.insert(key, record);
        }
    }

    pub(super) fn is_past_end(&self, table: Table, from: u128) -> bool {
        self.ends[table as usize].is_some_and(|end| from >= end)
    }

    pub(super) fn keep_end(&mut self, table: Table, end: Option<u128>) {
        self.ends[table as usize] = end;
    }

    pub(super) fn find(
        &self,
        index: Index,
        ranks: &RangeInclusive<u64>,
        limit: usize,
    ) -> Option<Vec<(Posting, Record)>> {
        let postings = self.indexes.get(&index)?.iter();
        let wanted = postings.filter(|posting| ranks.contains(&posting.rank)).take(limit);
        wanted.map(|posting| Some((*posting, self.get(posting.key)??))).collect()
    }

    /// `postings` is the whole index.
    pub(super) fn keep_index(&mut self, index: Index, postings: &[(Posting, Record)]) {
        if postings.len() <= MAX_POSTINGS {
            self.bytes += ENTRY_BYTES;
            self.indexes.insert(index, postings.iter().map(|(posting, _)| *posting).collect());
        }
    }

    /// Follows a commit of this process's own.
    pub(super) fn apply(&mut self, changes: Changes, stored_bytes: usize) {
        self.bytes += stored_bytes + changes.records.len() * ENTRY_BYTES;
        if self.is_full() {
            return;
        }
        for (key, record) in changes.records {
            if self.is_past_end(key.table, key.id) {
                self.keep_end(key.table, key.id.checked_add(1));
            }
            self.records.insert(key, record);
        }
        for posting in changes.removed {
            self.indexes.entry(posting.index).and_modify(|known| _ = known.remove(&posting));
        }
        for posting in changes.added {
            let Some(known) = self.indexes.get_mut(&posting.index) else { continue };
            known.insert(posting);
            if known.len() > MAX_POSTINGS {
                self.indexes.remove(&posting.index);
            }
        }
    }
}
