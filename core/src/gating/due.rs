//! What the passing of time does: deadlines, lapsed approvals and leases, and reminders.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::execution::{Ending, Execution, State};
use super::gate::Gate;
use super::{
    Cause, GateState, GatingOutcome, GatingPendingEntry, NotificationKind, Outcome, Status,
    Transaction,
};
use crate::Result;
use crate::audit::{AuditDetail, EventType};
use crate::store::Index;

/// Settles everything that is due, and gives the reminders that are.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Sweep {
    /// Says what would happen, and changes nothing.
    pub dry_run: Option<bool>,
}

impl Sweep {
    pub(super) fn is_dry_run(&self) -> bool {
        self.dry_run == Some(true)
    }
}

/// What a sweep did, or would do.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct SweepReport {
    pub dry_run: bool,
    /// The gates that their deadline settled.
    pub expired: Vec<GateState>,
    /// The calls whose approval or lease ran out.
    pub lapsed: Vec<Outcome>,
    pub reminders: Vec<Reminder>,
    /// When a sweep will next have something to do, if nothing else happens.
    pub next_due_at_ms: Option<u64>,
}

/// A gate that is still waiting.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Reminder {
    /// Which reminder this is, from 1. Of several that are due, only the last is given.
    pub reminder: u64,
    pub gate: GatingPendingEntry,
}

/// What time has settled in this operation.
#[derive(Default)]
pub(super) struct Overdue {
    pub(super) gates: Vec<Arc<Gate>>,
    executions: Vec<Arc<Execution>>,
}

impl Transaction<'_> {
    /// What every operation does first.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        if self.head.next_due_at_ms.is_some_and(|at_ms| at_ms <= self.now_ms) {
            self.settle_due_calls_and_actions()?;
        }
        self.forget_some()
    }

    fn settle_due_calls_and_actions(&mut self) -> Result<()> {
        for (posting, record) in self.draft.find(Index::DUE, 0..=self.now_ms, usize::MAX)? {
            if let Some(gate) = record.clone().into_typed::<Gate>() {
                let expired = self.expire(Arc::unwrap_or_clone(gate), None)?;
                self.overdue.gates.push(expired);
            } else if let Some(execution) = record.into_typed::<Execution>() {
                let lapsed = self.lapse(&execution, posting.rank)?;
                self.overdue.executions.push(lapsed);
            }
        }
        self.head.next_due_at_ms = self.draft.least_rank(Index::DUE)?;
        Ok(())
    }

    fn lapse(&mut self, execution: &Execution, at_ms: u64) -> Result<Arc<Execution>> {
        let (ending, event_type) = match execution.state {
            State::Running { .. } => (
                Ending::new(Status::Unknown, at_ms).because(Cause::LeaseExpired, None),
                EventType::ClaimLapsed,
            ),
            _ => (
                Ending::new(Status::Failed, at_ms).because(Cause::ApprovalExpired, None),
                EventType::ApprovalLapsed,
            ),
        };
        self.end(execution, ending, event_type, AuditDetail::default())
    }

    fn settle_due_steps(&mut self, operation: &str) -> Result<()> {
        let due = self.draft.find_typed(Index::STEPS_DUE, 0..=self.now_ms, usize::MAX)?;
        self.expire_steps(&due, operation)
    }

    /// What a restore does: nobody here can hear from a claimer, and time may have passed.
    pub(crate) fn settle_after_restore(&mut self) -> Result<()> {
        for running in self.draft.find_all::<Execution>(Index::status(Status::Running))? {
            let ending = Ending::new(Status::Unknown, self.now_ms).because(Cause::Restored, None);
            self.end(&running, ending, EventType::ClaimLapsed, AuditDetail::default())?;
        }
        self.settle_due_calls_and_actions()?;
        self.settle_due_steps("restore")
    }

    pub(crate) fn sweep(&mut self, request: Sweep) -> Result<SweepReport> {
        self.settle_due_steps("sweep")?;
        let Overdue { gates, executions } = std::mem::take(&mut self.overdue);
        let expired = gates.iter().map(|gate| self.gate_state(gate)).collect::<Result<_>>()?;
        let lapsed = executions.iter().map(|execution| self.outcome(execution)).collect();
        let waiting =
            self.draft.find_typed::<Gate>(Index::REMINDERS, 0..=self.now_ms, usize::MAX)?;
        let reminders = waiting
            .into_iter()
            .filter_map(|gate| self.remind(gate).transpose())
            .collect::<Result<_>>()?;
        self.forget_all_due()?;
        let mut next_times = Vec::new();
        for index in [Index::DUE, Index::STEPS_DUE, Index::REMINDERS] {
            next_times.extend(self.draft.least_rank(index)?);
        }
        Ok(SweepReport {
            dry_run: request.is_dry_run(),
            expired,
            lapsed,
            reminders,
            next_due_at_ms: next_times.into_iter().min(),
        })
    }

    fn remind(&mut self, gate: Arc<Gate>) -> Result<Option<Reminder>> {
        let interval_ms = gate.settings.reminder_seconds.unwrap_or_default().saturating_mul(1000);
        let elapsed = self.now_ms.saturating_sub(gate.opened_at_ms).checked_div(interval_ms);
        let reminder = elapsed.unwrap_or(u64::MAX).min(gate.settings.reminder_max);
        let gate =
            self.draft.put(Gate { reminders_given: reminder, ..Arc::unwrap_or_clone(gate) })?;
        if gate.is_overdue(self.now_ms) {
            return Ok(None);
        }
        let detail = AuditDetail { reminder: Some(reminder), ..AuditDetail::default() };
        self.audit_now(
            EventType::ReminderDue,
            GatingOutcome::PendingApproval,
            gate.about(),
            detail,
        )?;
        self.notify(&gate, NotificationKind::Reminder, Some(reminder))?;
        Ok(Some(Reminder { reminder, gate: self.entry(&gate)? }))
    }
}
