//! Reading a table, or an index that ranks by id, one page at a time in either direction.

use std::ops::Range;
use std::sync::Arc;

use super::Transaction;
use crate::Result;
use crate::store::{ALL_RANKS, Index, Stored};

/// How many records a filtered listing reads at a time, at most.
const BATCH: usize = 1000;

impl Transaction<'_> {
    /// The first records that are wanted, from the id `from` on.
    pub(crate) fn page<T: Stored>(
        &mut self,
        index: Option<Index>,
        mut from: u64,
        limit: Option<u32>,
        is_wanted: impl Fn(&Self, &T) -> bool,
    ) -> Result<Vec<Arc<T>>> {
        let limit = limit.map_or(usize::MAX, |limit| limit as usize);
        let (mut page, mut batch) = (Vec::new(), limit.min(BATCH));
        while page.len() < limit && from <= *ALL_RANKS.end() {
            let records: Vec<Arc<T>> = self.batch(index, from, batch)?;
            from = records.get(batch - 1).map_or(u64::MAX, |last| last.id() as u64 + 1);
            page.extend(records.into_iter().filter(|record| is_wanted(self, record)));
            batch = BATCH;
        }
        page.truncate(limit);
        Ok(page)
    }

    /// The last records among `ids` that are wanted, newest first.
    ///
    /// A store reads only forwards, so this steps back through windows of ids, which widen where
    /// records are sparse and narrow where one would hold more than a batch.
    pub(crate) fn page_back<T: Stored>(
        &mut self,
        index: Option<Index>,
        mut ids: Range<u64>,
        limit: Option<u32>,
        is_wanted: impl Fn(&Self, &T) -> bool,
    ) -> Result<Vec<Arc<T>>> {
        let limit = limit.map_or(usize::MAX, |limit| limit as usize);
        let (mut page, mut width) = (Vec::new(), limit.min(BATCH) as u64);
        while page.len() < limit && !ids.is_empty() {
            let from = ids.end.saturating_sub(width).max(ids.start);
            let most = (ids.end - from).min(BATCH as u64 + 1) as usize;
            let mut records: Vec<Arc<T>> = self.batch(index, from, most)?;
            records.retain(|record| record.id() < ids.end.into());
            if records.len() > BATCH {
                width /= 2;
                continue;
            }
            if records.len() <= BATCH / 2 {
                width = width.saturating_mul(2);
            }
            page.extend(records.into_iter().rev().filter(|record| is_wanted(self, record)));
            ids.end = from;
        }
        page.truncate(limit);
        Ok(page)
    }

    fn batch<T: Stored>(
        &mut self,
        index: Option<Index>,
        from: u64,
        limit: usize,
    ) -> Result<Vec<Arc<T>>> {
        match index {
            Some(index) => self.draft.find_typed(index, from..=*ALL_RANKS.end(), limit),
            None => self.draft.range(from.into(), limit),
        }
    }
}
