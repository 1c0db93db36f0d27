//! The record of one gate, whatever its subject.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ActionId, Cause, ExecutionId, GatingOutcome, Origin, PendingId};
use crate::audit::About;
use crate::canonical::{Digest, Json};
use crate::keyword::keywords;
use crate::policy::{GateSettings, Guard, RiskTier};
use crate::store::{Index, Postings, Stored};

pub(crate) const APPROVE: &str = "approve";
pub(crate) const REJECT: &str = "reject";
pub(super) const ESCALATE: &str = "escalate";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Gate {
    pub(crate) id: PendingId,
    pub(crate) action_id: ActionId,
    pub(crate) subject: Subject,
    /// The name of the tool, action or step.
    pub(crate) action: String,
    pub(super) actor_id: String,
    pub(super) origin: Option<Origin>,
    pub(super) rationale: Option<String>,
    pub(crate) settings: Arc<GateSettings>,
    pub(super) message: Option<String>,
    pub(super) note: Option<String>,
    pub(super) opened_at_ms: u64,
    pub(crate) deadline_at_ms: Option<u64>,
    /// Takes the place of the settings' `approvers`.
    pub(super) requested_approver: Option<String>,
    /// Those that the gate was escalated from.
    pub(super) earlier_approvers: Vec<String>,
    pub(crate) votes: Vec<Vote>,
    /// A host with a notifier has been handed it.
    pub(super) is_announced: bool,
    pub(super) reminders_given: u64,
    pub(super) route_id: Option<String>,
    pub(super) delivery_id: Option<String>,
    pub(crate) settlement: Option<Settlement>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub(crate) enum Subject {
    Call {
        execution_id: ExecutionId,
    },
    Action {
        recipient: Option<String>,
        channel: Option<String>,
        entity: Option<String>,
        topic: Option<String>,
    },
    Step {
        run_id: String,
        preview: Option<Json>,
        guards: Vec<Guard>,
    },
}

/// One person's answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Vote {
    pub approver_id: String,
    pub groups: Vec<String>,
    pub choice: String,
    pub reason: Option<String>,
    /// The fingerprint of the arguments that they sent with it.
    pub edit: Option<Digest>,
    pub remember_seconds: Option<u64>,
    pub decided_at_ms: u64,
}

keywords! {
    /// What settled a gate.
    pub enum ResolvedBy {
        Person = "person",
        Timeout = "timeout",
        Cancellation = "cancellation",
    }
}

/// How a gate ended. It never changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settlement {
    pub resolved_by: ResolvedBy,
    /// The answer that stands: a person's, or a step's default.
    pub choice: Option<String>,
    /// Who gave the last answer, or cancelled.
    pub approver_id: Option<String>,
    pub reason: Option<String>,
    pub settled_at_ms: u64,
    /// What it meant for the call, the action or the run.
    pub outcome: GatingOutcome,
    pub code: Option<Cause>,
    /// The gate's own text for the choice.
    pub resolution_message: Option<String>,
    /// The operation that carried out a step's expiry.
    pub enacted_via: Option<String>,
    /// The gate that took over: after an escalation or an edit, or as the next that a call must pass.
    pub next_pending_id: Option<PendingId>,
    /// What each guard on a step's choice decided.
    pub guards: Vec<GuardOutcome>,
}

/// What a guard made of a step's choice.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct GuardOutcome {
    pub name: String,
    pub passed: bool,
    /// The guard's `abort_message`, if it aborted the run.
    pub abort_message: Option<String>,
}

impl Settlement {
    /// The outcome is filled in when the gate is settled, since it depends on the subject.
    pub(super) fn new(resolved_by: ResolvedBy, settled_at_ms: u64) -> Self {
        Self {
            resolved_by,
            choice: None,
            approver_id: None,
            reason: None,
            settled_at_ms,
            outcome: GatingOutcome::PendingApproval,
            code: None,
            resolution_message: None,
            enacted_via: None,
            next_pending_id: None,
            guards: Vec::new(),
        }
    }

    pub(super) fn answer(vote: &Vote) -> Self {
        Self {
            choice: Some(vote.choice.clone()),
            approver_id: Some(vote.approver_id.clone()),
            reason: vote.reason.clone(),
            ..Self::new(ResolvedBy::Person, vote.decided_at_ms)
        }
    }

    pub(super) fn cancellation(
        cause: Cause,
        by: Option<String>,
        reason: Option<String>,
        at_ms: u64,
    ) -> Self {
        Self {
            code: Some(cause),
            approver_id: by,
            reason,
            ..Self::new(ResolvedBy::Cancellation, at_ms)
        }
    }

    pub(super) fn is_escalation(&self) -> bool {
        self.next_pending_id.is_some() && self.choice.as_deref() == Some(ESCALATE)
    }

    pub(crate) fn is_approval(&self) -> bool {
        self.resolved_by == ResolvedBy::Person && self.choice.as_deref() == Some(APPROVE)
    }
}

/// The gates of a run, but for those that were escalated.
pub(super) fn run_index(run_id: &str) -> Index {
    Index::of(Digest::of_parts(&[b"run", run_id.as_bytes()]))
}

impl Gate {
    pub(crate) fn is_open(&self) -> bool {
        self.settlement.is_none()
    }

    pub(crate) fn execution_id(&self) -> Option<ExecutionId> {
        if let Subject::Call { execution_id } = self.subject { Some(execution_id) } else { None }
    }

    pub(crate) fn run_id(&self) -> Option<&str> {
        if let Subject::Step { run_id, .. } = &self.subject { Some(run_id) } else { None }
    }

    pub(super) fn successor(&self) -> Option<PendingId> {
        self.settlement.as_ref()?.next_pending_id
    }

    pub(super) fn aborted_its_run(&self) -> bool {
        self.settlement
            .as_ref()
            .is_some_and(|settlement| settlement.outcome == GatingOutcome::Aborted)
    }

    /// When the retention period began. An abort is kept for good, or the run could go on.
    pub(super) fn finished_at_ms(&self) -> Option<u64> {
        self.settlement
            .as_ref()
            .filter(|_| !self.aborted_its_run())
            .map(|settlement| settlement.settled_at_ms)
    }

    /// The deadline of an open gate, if reaching it settles the gate.
    pub(super) fn expires_at_ms(&self) -> Option<u64> {
        let only_reports = self.run_id().is_some() && self.settings.on_expiry.is_none();
        self.deadline_at_ms.filter(|_| self.is_open() && !only_reports)
    }

    pub(super) fn is_overdue(&self, now_ms: u64) -> bool {
        self.deadline_at_ms.is_some_and(|deadline| now_ms >= deadline)
    }

    fn next_reminder_at_ms(&self) -> Option<u64> {
        let interval_ms = self.settings.reminder_seconds?.saturating_mul(1000);
        let at_ms = self
            .opened_at_ms
            .saturating_add(interval_ms.saturating_mul(self.reminders_given.saturating_add(1)));
        (self.reminders_given < self.settings.reminder_max && !self.is_overdue(at_ms))
            .then_some(at_ms)
    }

    /// The ids that may decide. If there are none, anyone may who is not excluded.
    pub(super) fn approvers(&self) -> &[String] {
        self.requested_approver.as_ref().map_or(&self.settings.approvers, std::slice::from_ref)
    }

    pub(super) fn about(&self) -> About {
        About {
            action_id: self.action_id,
            pending_id: Some(self.id),
            execution_id: self.execution_id(),
            actor_id: self.actor_id.clone(),
            risk_tier: RiskTier::R3,
            origin: self.origin.clone(),
        }
    }
}

impl Stored for Gate {
    fn id(&self) -> u128 {
        self.id.serial.into()
    }

    fn postings(&self) -> Postings {
        let mut postings = Postings::new();
        if self.is_open() {
            let due = if self.run_id().is_some() { Index::STEPS_DUE } else { Index::DUE };
            postings.push((Index::OPEN_GATES, self.id.serial));
            postings.extend(self.expires_at_ms().map(|at_ms| (due, at_ms)));
            postings.extend(self.next_reminder_at_ms().map(|at_ms| (Index::REMINDERS, at_ms)));
        }
        // A call's gates are removed with its execution.
        if self.execution_id().is_none() {
            postings.extend(self.finished_at_ms().map(|at_ms| (Index::FINISHED, at_ms)));
        }
        if let Some(run_id) = self.run_id().filter(|_| self.successor().is_none()) {
            postings.push((run_index(run_id), self.id.serial));
        }
        postings
    }
}
