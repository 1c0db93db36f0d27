//! An operation's changes, laid over the store until they are written at once.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{ALL_RANKS, Capacity, Changes, Index, Key, Posting, Record, Store, Stored};
use crate::Result;

/// Typed reads and writes that see each other. Dropping a draft discards it.
pub(crate) struct Draft<'a> {
    store: &'a mut dyn Store,
    changes: Changes,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(store: &'a mut dyn Store) -> Self {
        Self { store, changes: Changes::default() }
    }

    pub(crate) fn commit(self) -> Result<()> {
        if self.changes.records.is_empty() { Ok(()) } else { self.store.write(self.changes) }
    }

    pub(crate) fn capacity(&self) -> Option<Capacity> {
        self.store.capacity()
    }

    fn record(&mut self, key: Key) -> Result<Option<Record>> {
        match self.changes.records.get(&key) {
            Some(changed) => Ok(changed.clone()),
            None => self.store.get(key),
        }
    }

    pub(crate) fn get<T: Stored>(&mut self, id: impl Into<u128>) -> Result<Option<Arc<T>>> {
        Ok(self.record(Key { table: T::TABLE, id: id.into() })?.and_then(Record::into_typed))
    }

    /// A record that another one refers to.
    pub(crate) fn linked<T: Stored>(&mut self, id: impl Into<u128>) -> Result<Arc<T>> {
        let id = id.into();
        self.get(id)?.ok_or_else(|| Key { table: T::TABLE, id }.damaged())
    }

    pub(crate) fn range<T: Stored>(&mut self, from: u128, limit: usize) -> Result<Vec<Arc<T>>> {
        let keys = Key { table: T::TABLE, id: from }..=Key { table: T::TABLE, id: u128::MAX };
        let changed = self.changes.records.range(keys);
        let removals = changed.clone().filter(|(_, record)| record.is_none()).count();
        let mut records = self.store.range(T::TABLE, from, limit.saturating_add(removals))?;
        if changed.clone().next().is_some() {
            records.retain(|record| !self.changes.records.contains_key(&record.key()));
            records.extend(changed.filter_map(|(_, record)| record.clone()).take(limit));
            records.sort_by_key(Record::key);
        }
        Ok(records.into_iter().take(limit).filter_map(Record::into_typed).collect())
    }

    pub(crate) fn all<T: Stored>(&mut self) -> Result<Vec<Arc<T>>> {
        self.range(0, usize::MAX)
    }

    pub(crate) fn find(
        &mut self,
        index: Index,
        ranks: RangeInclusive<u64>,
        limit: usize,
    ) -> Result<Vec<(Posting, Record)>> {
        let Changes { records, added, removed } = &self.changes;
        let span = Posting::span(index, &ranks);
        let removals = removed.range(span.clone()).count();
        let mut found = self.store.find(index, ranks, limit.saturating_add(removals))?;
        found.retain(|(posting, _)| !removed.contains(posting));
        for (posting, record) in &mut found {
            if let Some(Some(changed)) = records.get(&posting.key) {
                record.clone_from(changed);
            }
        }
        let with_record = |posting: &Posting| Some((*posting, records.get(&posting.key)?.clone()?));
        found.extend(added.range(span).take(limit).filter_map(with_record));
        found.sort_by_key(|(posting, _)| *posting);
        found.truncate(limit);
        Ok(found)
    }

    /// Like [`Self::find`], for an index of one kind of record.
    pub(crate) fn find_typed<T: Stored>(
        &mut self,
        index: Index,
        ranks: RangeInclusive<u64>,
        limit: usize,
    ) -> Result<Vec<Arc<T>>> {
        let found = self.find(index, ranks, limit)?;
        Ok(found.into_iter().filter_map(|(_, record)| record.into_typed()).collect())
    }

    pub(crate) fn find_all<T: Stored>(&mut self, index: Index) -> Result<Vec<Arc<T>>> {
        self.find_typed(index, ALL_RANKS, usize::MAX)
    }

    pub(crate) fn least_rank(&mut self, index: Index) -> Result<Option<u64>> {
        Ok(self.find(index, ALL_RANKS, 1)?.first().map(|(posting, _)| posting.rank))
    }

    /// The least rank that this draft adds to an index.
    pub(crate) fn least_added_rank(&self, index: Index) -> Option<u64> {
        self.changes
            .added
            .range(Posting::span(index, &ALL_RANKS))
            .next()
            .map(|posting| posting.rank)
    }

    /// The size of an index that holds `stored` postings without this draft.
    pub(crate) fn count(&self, index: Index, stored: u64) -> u64 {
        let span = Posting::span(index, &ALL_RANKS);
        let added = self.changes.added.range(span.clone()).count() as u64;
        (stored + added).saturating_sub(self.changes.removed.range(span).count() as u64)
    }

    /// Stores a record that has a new key, or that is in no index.
    pub(crate) fn insert<T: Stored>(&mut self, value: impl Into<Arc<T>>) -> Arc<T> {
        let value = value.into();
        let record = Record::of(Arc::clone(&value));
        self.change(record.key(), None, Some(record));
        value
    }

    pub(crate) fn put<T: Stored>(&mut self, value: T) -> Result<Arc<T>> {
        let value = Arc::new(value);
        let record = Record::of(Arc::clone(&value));
        let before = self.record(record.key())?;
        self.change(record.key(), before.as_ref(), Some(record));
        Ok(value)
    }

    /// Removes a record, which must be as it was last read or written.
    pub(crate) fn remove(&mut self, record: &Record) {
        self.change(record.key(), Some(record), None);
    }

    fn change(&mut self, key: Key, before: Option<&Record>, after: Option<Record>) {
        let Changes { records, added, removed } = &mut self.changes;
        let old = before.map_or_default(Record::postings);
        let new = after.as_ref().map_or_default(Record::postings);
        for posting in old.iter().filter(|posting| !new.contains(posting)) {
            if !added.remove(posting) {
                removed.insert(*posting);
            }
        }
        for posting in new.iter().filter(|posting| !old.contains(posting)) {
            if !removed.remove(posting) {
                added.insert(*posting);
            }
        }
        records.insert(key, after);
    }
}
