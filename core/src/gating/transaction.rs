//! One operation in progress: the state, the time, and the effects so far.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::catalog::Catalog;
use super::due::Overdue;
use super::engine::Identity;
use super::retention::TrustedTime;
use super::{ActionId, ExecutionId, Lookup, Notification, PendingId, TokenId};
use crate::Result;
use crate::audit::Chain;
use crate::canonical::Digest;
use crate::policy::Policy;
use crate::store::{Draft, Index, Stored};

/// The one record that every operation reads. It spares most of them any other search.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Head {
    pub(crate) last_serial: u64,
    pub(crate) audit: Chain,
    /// When the host last said that its policy is current.
    pub(crate) confirmed_at_ms: u64,
    /// Changes whenever the policy, a tool or a switch does.
    pub(super) catalog_stamp: Digest,
    /// The sizes of two indexes when the operation began.
    pub(super) open_gates: u64,
    pub(super) finished_records: u64,
    /// Nothing in [`Index::DUE`] is earlier.
    pub(super) next_due_at_ms: Option<u64>,
    pub(super) trusted: TrustedTime,
}

impl Stored for Head {}

pub(crate) struct Transaction<'a> {
    pub(crate) draft: Draft<'a>,
    pub(crate) head: Head,
    pub(crate) now_ms: u64,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) identity: &'a Identity,
    /// What the host's lookup of conflicts found, once it has been asked.
    pub(super) lookup: Option<Lookup>,
    pub(super) overdue: Overdue,
    pub(super) notifications: Vec<Notification>,
    stored_head: Head,
}

impl<'a> Transaction<'a> {
    pub(crate) fn new(
        draft: Draft<'a>,
        head: Head,
        catalog: Arc<Catalog>,
        identity: &'a Identity,
        now_ms: u64,
    ) -> Self {
        Self {
            draft,
            stored_head: head.clone(),
            head,
            now_ms,
            catalog,
            identity,
            lookup: None,
            overdue: Overdue::default(),
            notifications: Vec::new(),
        }
    }

    /// Writes the changes, and gives back the catalog as it now stands.
    pub(super) fn commit(mut self) -> Result<Arc<Catalog>> {
        self.keep_within_capacity()?;
        let head = &mut self.head;
        head.catalog_stamp = self.catalog.stamp;
        head.open_gates = self.draft.count(Index::OPEN_GATES, head.open_gates);
        head.finished_records = self.draft.count(Index::FINISHED, head.finished_records);
        head.next_due_at_ms =
            head.next_due_at_ms.into_iter().chain(self.draft.least_added_rank(Index::DUE)).min();
        if self.head != self.stored_head {
            self.draft.insert(self.head);
        }
        self.draft.commit().map(|()| self.catalog)
    }

    pub(crate) fn current_policy(&self) -> &Policy {
        &self.catalog.policy
    }

    /// The time `seconds` from now.
    pub(super) fn after(&self, seconds: u64) -> u64 {
        self.now_ms.saturating_add(seconds.saturating_mul(1000))
    }

    fn next_serial(&mut self) -> u64 {
        self.head.last_serial += 1;
        self.head.last_serial
    }

    pub(super) fn mint_execution_id(&mut self) -> ExecutionId {
        ExecutionId { epoch: self.identity.epoch, serial: self.next_serial() }
    }

    pub(crate) fn mint_action_id(&mut self) -> ActionId {
        ActionId { epoch: self.identity.epoch, serial: self.next_serial() }
    }

    pub(super) fn mint_token_id(&mut self) -> TokenId {
        TokenId { epoch: self.identity.epoch, serial: self.next_serial() }
    }

    pub(super) fn mint_pending_id(&mut self) -> PendingId {
        PendingId { epoch: self.identity.epoch, serial: self.next_serial() }
    }
}
