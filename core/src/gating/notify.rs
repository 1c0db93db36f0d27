//! Telling people about a gate. The host sends, after the commit; we only record how it went.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::gate::{Gate, Subject};
use super::input::clipped;
use super::{GatingOutcome, GatingPendingEntry, Supplied, Transaction};
use crate::audit::{AuditDetail, EventType};
use crate::canonical::View;
use crate::keyword::keywords;
use crate::limits::MAX_NAME_BYTES;
use crate::{Keyword, Result};

keywords! {
    /// Why people are told about a gate.
    pub enum NotificationKind {
        Opened = "opened",
        Escalated = "escalated",
        Reminder = "reminder",
    }
}

keywords! {
    /// What became of a notification. None of these changes the gate.
    pub enum Disposition {
        /// The channel took it.
        Acknowledged = "acknowledged",
        /// The channel refused it.
        NotDelivered = "not_delivered",
        /// It never reached a channel.
        NotSent = "not_sent",
        /// The notifier failed, so it may or may not have gone out.
        Unknown = "unknown",
    }
}

/// What a host's notifier is given.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Notification {
    pub kind: NotificationKind,
    /// Which reminder this is, from 1.
    pub reminder: Option<u64>,
    pub gate: GatingPendingEntry,
}

/// Gives the notification for an open gate that a host with no notifier opened, to one asker only.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Announce {
    pub pending_id: String,
}

/// How a notifier's call went.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RecordNotification {
    pub pending_id: String,
    /// What it returned: `false`, a disposition, `{disposition?, route_id?, delivery_id?}`, or
    /// anything else for `acknowledged`.
    pub delivery: Option<Supplied>,
    /// Present if it failed. The text is not kept, since it may hold a webhook's address.
    pub error: Option<String>,
}

impl RecordNotification {
    fn detail(&self) -> AuditDetail {
        let delivery = self.delivery.as_ref().and_then(|Supplied(sent)| sent.as_ref().ok());
        let delivery = delivery.map_or(View::Null, |document| document.root().view());
        let field = |name| delivery.child(name).map(|value| value.view());
        let reference = |name| match field(name)? {
            View::Text(text) => Some(clipped(text.to_owned(), MAX_NAME_BYTES)),
            View::Number(number) => Some(number.to_string()),
            _ => None,
        };
        let disposition = match (field("disposition"), delivery) {
            _ if self.error.is_some() => Disposition::Unknown,
            (Some(View::Text(word)), _) => {
                Disposition::parse_leniently(word).unwrap_or(Disposition::Unknown)
            }
            (_, View::Text(word)) => {
                Disposition::parse_leniently(word).unwrap_or(Disposition::Acknowledged)
            }
            (_, View::Bool(false)) => Disposition::NotDelivered,
            _ => Disposition::Acknowledged,
        };
        AuditDetail {
            delivery_id: reference("delivery_id"),
            disposition: Some(disposition),
            route_id: reference("route_id"),
            ..AuditDetail::default()
        }
    }
}

impl Transaction<'_> {
    pub(super) fn notify(
        &mut self,
        gate: &Gate,
        kind: NotificationKind,
        reminder: Option<u64>,
    ) -> Result<()> {
        match (&gate.subject, self.identity.host.notifies) {
            (
                Subject::Action { recipient: None, .. } | Subject::Action { channel: None, .. },
                _,
            ) => {}
            (Subject::Action { .. }, false) => {
                let detail = AuditDetail {
                    disposition: Some(Disposition::NotSent),
                    ..AuditDetail::default()
                };
                self.audit_notification(gate, detail)?;
            }
            (_, false) => {}
            (_, true) => {
                let gate = self.entry(gate)?;
                self.notifications.push(Notification { kind, reminder, gate });
            }
        }
        Ok(())
    }

    pub(crate) fn announce(&mut self, request: Announce) -> Result<()> {
        let gate = self.known_gate(&request.pending_id)?;
        if gate.is_announced || !gate.is_open() || !self.identity.host.notifies {
            return Ok(());
        }
        let gate = self.draft.put(Gate { is_announced: true, ..Arc::unwrap_or_clone(gate) })?;
        let kind = if gate.earlier_approvers.is_empty() {
            NotificationKind::Opened
        } else {
            NotificationKind::Escalated
        };
        self.notify(&gate, kind, None)
    }

    pub(crate) fn record_notification(&mut self, request: RecordNotification) -> Result<()> {
        let gate = self.known_gate(&request.pending_id)?;
        let detail = request.detail();
        self.audit_notification(&gate, detail.clone())?;
        if detail.route_id.is_some() || detail.delivery_id.is_some() {
            self.draft.put(Gate {
                route_id: detail.route_id,
                delivery_id: detail.delivery_id,
                ..Arc::unwrap_or_clone(gate)
            })?;
        }
        Ok(())
    }

    fn audit_notification(&mut self, gate: &Gate, detail: AuditDetail) -> Result<()> {
        let outcome = gate
            .settlement
            .as_ref()
            .map_or(GatingOutcome::PendingApproval, |settlement| settlement.outcome);
        self.audit_now(EventType::ApprovalNotification, outcome, gate.about(), detail)
    }
}
