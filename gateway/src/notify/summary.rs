//! A notification in words, for a chat or a mail.

use std::time::{Duration, UNIX_EPOCH};

use gatewright::gating::{Notification, NotificationKind};
use gatewright::limits::MAX_TIME_MS;
use gatewright::text::{clipped, visible};

const NAME_CHARS: usize = 80;
const MESSAGE_CHARS: usize = 1000;

pub(super) struct Summary {
    pub(super) title: String,
    /// The arguments are not among them, unless the gate's own message quotes some.
    pub(super) lines: Vec<String>,
}

impl From<&Notification> for Summary {
    fn from(Notification { kind, gate, .. }: &Notification) -> Self {
        let name = |text: &str| clipped(&visible(text), NAME_CHARS);
        let lead = match kind {
            NotificationKind::Opened => "Approval needed",
            NotificationKind::Escalated => "Escalated",
            NotificationKind::Reminder => "Still waiting",
        };
        let person = gate.on_behalf_of.as_ref().map_or_default(|it| format!(", for {}", name(it)));
        let approvers = (!gate.approvers.is_empty()).then(|| name(&gate.approvers.join(", ")));
        let moment = |ms| humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(ms));
        let lines = [
            // On one line, so that an argument in it cannot pass for one of the lines below.
            gate.message.as_ref().map(|message| clipped(&visible(message), MESSAGE_CHARS)),
            Some(format!("Requested by: {}{person}", name(&gate.actor_id))),
            approvers.map(|approvers| format!("To be decided by: {approvers}")),
            gate.deadline_at_ms.map(|at| format!("Deadline: {}", moment(at.min(MAX_TIME_MS)))),
            gate.approval_url.is_none().then(|| format!("Gate: {}", gate.pending_id)),
        ];
        Self {
            title: format!("{lead}: {}", name(&gate.action)),
            lines: lines.into_iter().flatten().collect(),
        }
    }
}
