//! The store as one attempt at an operation sees it: the cache, and then the database.

use std::ops::RangeInclusive;

use gatewright_core::store::{ALL_RANKS, Changes, Index, Key, Posting, Record, Store, Table};
use gatewright_core::{Error, ErrorCode, Result};

use super::database::{Access, Attempted, Commit, Edit, Setback, posting_bytes, posting_from};
use super::store::SqlStore;
use crate::stores::codec::{HEAD, key_bytes, key_from};
use crate::stores::unavailable;
use crate::system;

/// How many rows one statement returns, at most.
const PAGE: usize = 5000;

/// What an attempt has to go on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    /// The cache alone, which was found current after the request arrived.
    Known,
    Transaction(Access),
}

pub(super) struct View<'a> {
    store: &'a mut SqlStore,
    basis: Basis,
    is_poll: bool,
    /// The engine knows only errors, so this is kept aside.
    retry: Option<Error>,
}

pub(super) fn needs_firmer_basis() -> Setback {
    Setback::Retry(unavailable("the operation needs a transaction"))
}

fn malformed() -> Error {
    Error::new(ErrorCode::StoreDamaged, "the store is damaged: a row has a malformed key")
}

impl<'a> View<'a> {
    pub(super) fn new(store: &'a mut SqlStore, basis: Basis, is_poll: bool) -> Self {
        Self { store, basis, is_poll, retry: None }
    }

    /// Whether what the operation came to can be believed.
    pub(super) fn judge<T>(self, result: Result<T>) -> Attempted<T> {
        self.retry.map_or(Ok(()), |error| Err(Setback::Retry(error)))?;
        Ok(result?)
    }

    fn run<T>(&mut self, step: impl FnOnce(&mut Self) -> Attempted<T>) -> Result<T> {
        step(self).map_err(|setback| match setback {
            Setback::Retry(error) => self.retry.insert(error).clone(),
            Setback::Fatal(error) => error,
        })
    }

    fn in_transaction(&mut self) -> Attempted<&mut SqlStore> {
        let is_open = matches!(self.basis, Basis::Transaction(_));
        is_open.then_some(&mut *self.store).ok_or_else(needs_firmer_basis)
    }

    fn fetch(&mut self, key: Key) -> Attempted<Option<Record>> {
        let is_poll = self.is_poll;
        let SqlStore { database, codec, cache, watched, .. } = self.in_transaction()?;
        // What one waiter needs, the others are about to.
        let others = watched.keys().filter(|other| *other != key && cache.get(*other).is_none());
        let keys: Vec<_> = others.take(if is_poll { PAGE } else { 0 }).chain([key]).collect();
        let mut found = None;
        for (bytes, body) in database.get(&keys.into_iter().map(key_bytes).collect::<Vec<_>>())? {
            let (row_key, body) =
                (key_from(&bytes).ok_or_else(malformed)?, body.unwrap_or_default());
            match codec.decode(row_key, &body) {
                Ok(record) if row_key == key => found = Some((record, body.len())),
                Ok(record) => cache.keep(row_key, Some(record), body.len()),
                Err(error) if row_key == key => return Err(error.into()),
                // That is for its own waiter to hear.
                Err(_) => {}
            }
        }
        let (record, stored_bytes) = found.unzip();
        cache.keep(key, record.clone(), stored_bytes.unwrap_or_default());
        Ok(record)
    }

    fn scan(&mut self, table: Table, from: u128, limit: usize) -> Attempted<Vec<Record>> {
        let SqlStore { database, codec, cache, .. } = self.in_transaction()?;
        let (mut records, mut next) = (Vec::new(), Some(from));
        while let Some(from) = next.filter(|_| records.len() < limit) {
            let [first, last] = [from, u128::MAX].map(|id| key_bytes(Key { table, id }));
            let wanted = PAGE.min(limit - records.len());
            let rows = database.range(first..=last, wanted)?;
            for (key, body) in &rows {
                let key = key_from(key).ok_or_else(malformed)?;
                records.push(codec.decode(key, body.as_deref().unwrap_or_default())?);
                next = key.id.checked_add(1);
            }
            if rows.len() < wanted {
                cache.keep_end(table, next.take());
            }
        }
        Ok(records)
    }

    fn search(
        &mut self,
        index: Index,
        ranks: RangeInclusive<u64>,
        limit: usize,
    ) -> Attempted<Vec<(Posting, Record)>> {
        let SqlStore { database, codec, cache, .. } = self.in_transaction()?;
        let span = Posting::span(index, &ranks);
        let mut found = Vec::new();
        for (posting, body) in
            database.find(posting_bytes(span.start())..=posting_bytes(span.end()), limit)?
        {
            let (posting, body) =
                (posting_from(&posting).ok_or_else(malformed)?, body.unwrap_or_default());
            let record = codec.decode(posting.key, &body)?;
            cache.keep(posting.key, Some(record.clone()), body.len());
            found.push((posting, record));
        }
        if ranks == ALL_RANKS && found.len() < limit {
            cache.keep_index(index, &found);
        }
        Ok(found)
    }

    fn commit(&mut self, changes: Changes) -> Attempted<()> {
        if matches!(self.basis, Basis::Known | Basis::Transaction(Access::Read)) {
            return Err(needs_firmer_basis());
        }
        let SqlStore { database, codec, cache, revision, .. } = self.store;
        let (mut head, mut edits, mut stored_bytes) = (None, Vec::new(), 0);
        for (key, record) in &changes.records {
            let body = record.as_ref().map(|record| codec.encode(record)).transpose()?;
            stored_bytes += body.as_ref().map_or(0, Vec::len);
            match body {
                Some(body) if *key == HEAD => head = Some(body),
                Some(body) => edits.push(Edit::Put(*key, body)),
                None => edits.push(Edit::Delete(*key)),
            }
        }
        edits.extend(changes.removed.iter().copied().map(Edit::Unpost));
        edits.extend(changes.added.iter().copied().map(Edit::Post));
        let commit = Commit { revision: system::random()?, head, edits };
        database.commit(&commit)?;
        *revision = Some(commit.revision);
        cache.apply(changes, stored_bytes);
        Ok(())
    }
}

impl Store for View<'_> {
    fn get(&mut self, key: Key) -> Result<Option<Record>> {
        if self.is_poll && key != HEAD {
            self.store.watched.insert(key);
        }
        self.store.cache.get(key).map_or_else(|| self.run(|view| view.fetch(key)), Ok)
    }

    fn range(&mut self, table: Table, from: u128, limit: usize) -> Result<Vec<Record>> {
        if self.store.cache.is_past_end(table, from) {
            return Ok(Vec::new());
        }
        self.run(|view| view.scan(table, from, limit))
    }

    fn find(
        &mut self,
        index: Index,
        ranks: RangeInclusive<u64>,
        limit: usize,
    ) -> Result<Vec<(Posting, Record)>> {
        let known = self.store.cache.find(index, &ranks, limit);
        known.map_or_else(|| self.run(|view| view.search(index, ranks, limit)), Ok)
    }

    fn write(&mut self, changes: Changes) -> Result<()> {
        self.run(|view| view.commit(changes))
    }
}
