//! Opening and settling a gate, and what a settlement means for each subject.

use std::sync::Arc;

use super::execution::{Ending, Execution, State};
use super::gate::{APPROVE, Gate, REJECT, Subject, run_index};
use super::{
    Cause, ExecutionId, GatingOutcome, GuardOutcome, NotificationKind, ResolvedBy, Settlement,
    Status, Transaction,
};
use crate::audit::{About, AuditDetail, EventType};
use crate::policy::{GateSettings, Guard, OnExpiry};
use crate::store::Index;
use crate::{Error, ErrorCode, Result};

impl Transaction<'_> {
    pub(super) fn is_queue_full(&self) -> bool {
        self.draft.count(Index::OPEN_GATES, self.head.open_gates)
            >= self.current_policy().settings().max_pending
    }

    pub(super) fn check_queue(&self) -> Result<()> {
        if self.is_queue_full() {
            return Err(Error::new(ErrorCode::QueueFull, Cause::QueueFull.explain(None)));
        }
        Ok(())
    }

    /// A gate that opens now, with a new id unless `about` has one.
    pub(super) fn new_gate(
        &mut self,
        about: About,
        action: String,
        subject: Subject,
        settings: Arc<GateSettings>,
    ) -> Gate {
        Gate {
            id: about.pending_id.unwrap_or_else(|| self.mint_pending_id()),
            action_id: about.action_id,
            subject,
            action,
            actor_id: about.actor_id,
            origin: about.origin,
            rationale: None,
            message: None,
            note: None,
            opened_at_ms: self.now_ms,
            deadline_at_ms: settings.timeout_seconds.map(|seconds| self.after(seconds)),
            settings,
            requested_approver: None,
            earlier_approvers: Vec::new(),
            votes: Vec::new(),
            is_announced: false,
            reminders_given: 0,
            route_id: None,
            delivery_id: None,
            settlement: None,
        }
    }

    pub(super) fn open(
        &mut self,
        gate: Gate,
        kind: NotificationKind,
        detail: AuditDetail,
    ) -> Result<Arc<Gate>> {
        let detail = AuditDetail {
            action: Some(gate.action.clone()),
            deadline_at_ms: gate.deadline_at_ms,
            requested_approver: gate.requested_approver.clone(),
            run_id: gate.run_id().map(str::to_owned),
            ..detail
        };
        self.audit_now(
            EventType::PendingCreated,
            GatingOutcome::PendingApproval,
            gate.about(),
            detail,
        )?;
        let gate = self.draft.insert(Gate { is_announced: self.identity.host.notifies, ..gate });
        self.notify(&gate, kind, None)?;
        Ok(gate)
    }

    /// Settles a gate at its deadline. Only a step can have a default, so silence approves nothing else.
    pub(super) fn expire(&mut self, gate: Gate, operation: Option<&str>) -> Result<Arc<Gate>> {
        let has_default =
            gate.run_id().is_some() && gate.settings.on_expiry == Some(OnExpiry::SettleDefault);
        let settlement = Settlement {
            choice: gate.settings.default_choice.clone().filter(|_| has_default),
            code: Some(Cause::ApprovalTimeout),
            enacted_via: operation.map(str::to_owned),
            ..Settlement::new(ResolvedBy::Timeout, gate.deadline_at_ms.unwrap_or(self.now_ms))
        };
        self.settle(gate, settlement, AuditDetail::default())
    }

    pub(super) fn settle(
        &mut self,
        mut gate: Gate,
        mut settlement: Settlement,
        detail: AuditDetail,
    ) -> Result<Arc<Gate>> {
        let choice = settlement.choice.as_ref();
        settlement.resolution_message =
            choice.and_then(|choice| gate.settings.resolution_messages.get(choice).cloned());
        settlement.outcome = match &gate.subject {
            Subject::Call { execution_id } => {
                self.settle_call(*execution_id, &gate.settings, &settlement)?.into()
            }
            _ if settlement.next_pending_id.is_some() => GatingOutcome::PendingApproval,
            Subject::Action { .. } if settlement.is_approval() && settlement.code.is_none() => {
                GatingOutcome::Allowed
            }
            Subject::Action { .. } => GatingOutcome::SafeDraft,
            Subject::Step { guards, .. } => {
                settlement.guards =
                    choice.map_or(Vec::new(), |choice| apply_guards(guards, choice));
                let goes_on =
                    choice.is_some() && settlement.guards.iter().all(|guard| guard.passed);
                if goes_on { GatingOutcome::Answered } else { GatingOutcome::Aborted }
            }
        };
        let detail = AuditDetail {
            code: settlement.code.map(|code| code.to_string()),
            deciding_principal: settlement.approver_id.clone(),
            decision: settlement.choice.clone(),
            enacted_via: settlement.enacted_via.clone(),
            guard: settlement
                .guards
                .iter()
                .find(|guard| !guard.passed)
                .map(|guard| guard.name.clone()),
            next_pending_id: settlement.next_pending_id,
            reason: settlement.reason.clone(),
            ..detail
        };
        let at_ms = settlement.settled_at_ms;
        self.audit_at(
            at_ms,
            event_type(&gate, &settlement),
            settlement.outcome,
            gate.about(),
            detail,
        )?;
        let ends_run = settlement.outcome == GatingOutcome::Aborted
            && settlement.code != Some(Cause::RunAborted);
        gate.settlement = Some(settlement);
        let gate = self.draft.put(gate)?;
        if let Some(run_id) = gate.run_id().filter(|_| ends_run) {
            self.cancel_run(run_id, at_ms)?;
        }
        Ok(gate)
    }

    fn settle_call(
        &mut self,
        id: ExecutionId,
        settings: &GateSettings,
        settlement: &Settlement,
    ) -> Result<Status> {
        let mut execution = Arc::unwrap_or_clone(self.draft.linked::<Execution>(id.serial)?);
        if let Some(successor) = settlement.next_pending_id {
            execution.gates.push(successor);
        } else if settlement.is_approval() {
            execution.state =
                State::Approved { usable_until_ms: self.after(settings.claim_within_seconds) };
        } else {
            let is_timeout = settlement.resolved_by == ResolvedBy::Timeout;
            let status = if is_timeout { Status::Expired } else { Status::Rejected };
            let cause = settlement.code.unwrap_or(Cause::ApprovalRejected);
            let ending = Ending::new(status, settlement.settled_at_ms)
                .because(cause, settlement.reason.as_deref());
            execution.state = State::Ended(ending);
        }
        Ok(self.save(execution)?.status())
    }

    fn cancel_run(&mut self, run_id: &str, at_ms: u64) -> Result<()> {
        let gates = self.draft.find_all::<Gate>(run_index(run_id))?;
        gates.into_iter().filter(|gate| gate.is_open()).try_for_each(|gate| {
            let settlement = Settlement::cancellation(Cause::RunAborted, None, None, at_ms);
            self.settle(Arc::unwrap_or_clone(gate), settlement, AuditDetail::default()).map(drop)
        })
    }
}

fn apply_guards(guards: &[Guard], choice: &String) -> Vec<GuardOutcome> {
    let apply = |guard: &Guard| {
        let passed = guard.choices.contains(choice);
        GuardOutcome {
            name: guard.name.clone(),
            passed,
            abort_message: guard.message.clone().filter(|_| !passed),
        }
    };
    guards.iter().map(apply).collect()
}

fn event_type(gate: &Gate, settlement: &Settlement) -> EventType {
    match (settlement.resolved_by, &gate.subject, settlement.choice.as_deref()) {
        (ResolvedBy::Cancellation, ..) => EventType::Cancelled,
        (ResolvedBy::Timeout, Subject::Action { .. }, _) => EventType::TimeoutFallback,
        (ResolvedBy::Timeout, ..) => EventType::GateExpired,
        _ if settlement.is_escalation() => EventType::EscalationDecided,
        (_, Subject::Call { .. } | Subject::Action { .. }, Some(APPROVE)) => {
            EventType::ApprovalDecided
        }
        (_, Subject::Call { .. } | Subject::Action { .. }, Some(REJECT)) => {
            EventType::RejectionDecided
        }
        _ => EventType::StepAnswered,
    }
}
