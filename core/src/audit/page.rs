//! Reading the audit by pages, with a cursor that knows when it has missed something.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::GatingAuditEntry;
use crate::gating::{AuditId, ExecutionId, Origin, Transaction};
use crate::limits::{DEFAULT_AUDIT_PAGE, MAX_AUDIT_PAGE};
use crate::store::Index;
use crate::{Error, Result};

/// Asks for audit entries: those after a cursor or, without one, the newest.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Audit {
    /// From 1 to 500; 50 unless given.
    pub limit: Option<u32>,
    pub after_audit_id: Option<String>,
    /// Without a cursor, begin with the oldest entry.
    pub from_start: Option<bool>,
    /// Only this execution's entries: its timeline.
    pub execution_id: Option<String>,
    /// The origin identities that the viewer may see. Entries with no origin are always shown.
    pub origins: Option<Vec<String>>,
}

/// Audit entries, oldest first.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct AuditPage {
    pub entries: Vec<Arc<GatingAuditEntry>>,
    /// The `after_audit_id` for the next page.
    pub next_cursor: Option<AuditId>,
    /// Entries may have been missed, since the cursor's or the very first is not held. The page
    /// begins with the oldest.
    pub gap: bool,
}

struct Filter<'a> {
    execution_id: Option<ExecutionId>,
    origins: Option<&'a [String]>,
}

impl Filter<'_> {
    fn may_see(&self, entry: &GatingAuditEntry) -> bool {
        Origin::is_visible(entry.event.origin.as_ref(), self.origins)
    }

    fn wants(&self, entry: &GatingAuditEntry) -> bool {
        self.may_see(entry)
            && self.execution_id.is_none_or(|id| entry.event.execution_id == Some(id))
    }

    fn index(&self) -> Option<Index> {
        self.execution_id.map(|id| Index::timeline(id.serial))
    }
}

impl Transaction<'_> {
    pub(crate) fn audit(&mut self, request: Audit) -> Result<AuditPage> {
        let limit = request.limit.unwrap_or(DEFAULT_AUDIT_PAGE);
        if !(1..=MAX_AUDIT_PAGE).contains(&limit) {
            return Err(Error::invalid_request(format!(
                "`limit` must be from 1 to {MAX_AUDIT_PAGE}"
            )));
        }
        let execution_id = request
            .execution_id
            .as_deref()
            .map(|id| ExecutionId::parse(id).ok_or_else(|| Error::unknown_execution(id)));
        let filter =
            Filter { execution_id: execution_id.transpose()?, origins: request.origins.as_deref() };
        let after = request.after_audit_id.as_deref();
        let cursor = after.map(|after| self.held_cursor(after, &filter)).transpose()?.flatten();
        let from_start = request.from_start == Some(true);
        let entries = if after.is_some() || from_start {
            let from = cursor.map_or(0, |id| id.serial + 1);
            self.page(filter.index(), from, Some(limit), |_, entry| filter.wants(entry))?
        } else {
            self.newest_entries(&filter, limit)?
        };
        let next_cursor = entries.last().map(|entry| entry.event.audit_id).or(cursor);
        let gap = match after {
            Some(_) => cursor.is_none(),
            None => from_start && self.head.audit.start.sequence > 0,
        };
        Ok(AuditPage { entries, next_cursor, gap })
    }

    fn held_cursor(&mut self, text: &str, filter: &Filter<'_>) -> Result<Option<AuditId>> {
        if !text.starts_with(AuditId::PREFIX) {
            return Err(Error::invalid_request("`after_audit_id` is not an audit id"));
        }
        let Some(id) = AuditId::parse(text) else { return Ok(None) };
        let entry = self.draft.get::<GatingAuditEntry>(id.serial)?;
        Ok(entry.filter(|entry| entry.event.audit_id == id && filter.may_see(entry)).map(|_| id))
    }

    fn newest_entries(
        &mut self,
        filter: &Filter<'_>,
        limit: u32,
    ) -> Result<Vec<Arc<GatingAuditEntry>>> {
        let is_wanted = |_: &Self, entry: &GatingAuditEntry| filter.wants(entry);
        if let Some(timeline) = filter.index() {
            let mut entries = self.page(Some(timeline), 0, None, is_wanted)?;
            return Ok(entries.split_off(entries.len().saturating_sub(limit as usize)));
        }
        let held = self.head.audit.start.sequence + 1..self.head.audit.newest.sequence + 1;
        Ok(self.page_back(None, held, Some(limit), is_wanted)?.into_iter().rev().collect())
    }
}
