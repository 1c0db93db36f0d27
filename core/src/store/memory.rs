//! The store that lives in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::{Capacity, Changes, Index, Key, Posting, Record, Store, Table};
use crate::Result;
use crate::limits::{MEMORY_AUDIT_ENTRIES, MEMORY_FINISHED_RECORDS};

/// State in ordered maps, with a bounded history.
#[derive(Debug, Clone, Default)]
pub struct MemoryStore {
    tables: [BTreeMap<u128, Record>; Table::ALL.len()],
    postings: BTreeSet<Posting>,
}

impl FromIterator<Record> for MemoryStore {
    fn from_iter<I: IntoIterator<Item = Record>>(records: I) -> Self {
        let mut store = Self::default();
        for record in records {
            let key = record.key();
            store.postings.extend(record.postings());
            store.tables[key.table as usize].insert(key.id, record);
        }
        store
    }
}

impl Store for MemoryStore {
    fn get(&mut self, key: Key) -> Result<Option<Record>> {
        Ok(self.tables[key.table as usize].get(&key.id).cloned())
    }

    fn range(&mut self, table: Table, from: u128, limit: usize) -> Result<Vec<Record>> {
        let records = self.tables[table as usize].range(from..).take(limit);
        Ok(records.map(|(_, record)| record.clone()).collect())
    }

    fn find(
        &mut self,
        index: Index,
        ranks: RangeInclusive<u64>,
        limit: usize,
    ) -> Result<Vec<(Posting, Record)>> {
        let with_record = |posting: &Posting| {
            let record = self.tables[posting.key.table as usize].get(&posting.key.id);
            Ok((*posting, record.ok_or_else(|| posting.key.damaged())?.clone()))
        };
        self.postings.range(Posting::span(index, &ranks)).take(limit).map(with_record).collect()
    }

    fn write(&mut self, changes: Changes) -> Result<()> {
        for (key, record) in changes.records {
            let table = &mut self.tables[key.table as usize];
            match record {
                Some(record) => table.insert(key.id, record),
                None => table.remove(&key.id),
            };
        }
        for posting in &changes.removed {
            self.postings.remove(posting);
        }
        self.postings.extend(changes.added);
        Ok(())
    }

    fn capacity(&self) -> Option<Capacity> {
        Some(Capacity {
            audit_entries: MEMORY_AUDIT_ENTRIES,
            finished_records: MEMORY_FINISHED_RECORDS,
        })
    }
}
