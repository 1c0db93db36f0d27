//! A person's answer to a gate.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::execution::Execution;
use super::gate::{APPROVE, ESCALATE, Gate, REJECT, Subject};
use super::input::{check_groups, check_name, check_note};
use super::{
    ActionId, Cause, ExecutionId, GateState, GatingOutcome, PendingId, ResolvedBy, Settlement,
    Transaction, Vote,
};
use crate::audit::AuditDetail;
use crate::canonical::Json;
use crate::text::{listed, loosely_equal, quoted};
use crate::{Error, ErrorCode, ErrorDetails, Result};

/// A person's answer. The host has authenticated them.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Decide {
    pub pending_id: String,
    pub approver_id: String,
    /// One of the gate's choices, or `escalate`.
    pub decision: String,
    pub reason: Option<String>,
    /// The person's groups, for the policy's `approvers` bindings.
    pub groups: Option<Vec<String>>,
    /// With `approve`, all of the call's arguments as they should run. A secret may stay masked.
    pub args: Option<Json>,
    /// With `approve`, how long the approval also stands for later calls of the same kind.
    pub remember_seconds: Option<u64>,
}

/// Closes an open gate with no answer. Its call is rejected, its action a draft, or its run aborted.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct CancelGate {
    pub pending_id: String,
    /// Who cancelled, for the audit.
    pub by: Option<String>,
    pub reason: Option<String>,
}

/// What came of an answer.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct GatingDecideResult {
    pub pending_id: PendingId,
    pub action_id: ActionId,
    pub execution_id: Option<ExecutionId>,
    pub approver_id: String,
    pub decision: String,
    pub outcome: GatingOutcome,
    pub decided_at_ms: u64,
    pub reason: Option<String>,
    /// The gate that took over: after an escalation or an edit, or as the next that a call must pass.
    pub next_pending_id: Option<PendingId>,
    /// Why an approved action is still only a draft.
    pub fallback_reason: Option<Cause>,
    /// How many more people must give this answer.
    pub votes_needed: u64,
    /// False for a late answer that equals the default which settled the step.
    pub answer_recorded: bool,
    /// The deadline that a late answer missed, in Unix milliseconds.
    pub expired_at: Option<u64>,
    pub overdue_ms: Option<u64>,
    /// Null while the gate waits for more votes.
    pub settlement: Option<Settlement>,
}

impl Gate {
    /// The choice that a decision names. Only the three standard words are read leniently.
    pub(super) fn choice_for(&self, decision: &str) -> Result<String> {
        let words = || self.settings.choices.iter().map(String::as_str).chain([ESCALATE]);
        let is_meant = |word: &&str| {
            [APPROVE, REJECT, ESCALATE].contains(word) && word.eq_ignore_ascii_case(decision.trim())
        };
        let choice = words().find(|word| *word == decision).or_else(|| words().find(is_meant));
        choice.map(str::to_owned).ok_or_else(|| {
            let message = format!(
                "{} is no answer to this gate, which takes {}",
                quoted(decision),
                listed(&self.settings.choices)
            );
            Error::new(ErrorCode::InvalidChoice, message)
        })
    }

    pub(super) fn earlier_vote(&self, vote: &Vote) -> Option<&Vote> {
        self.votes.iter().find(|cast| {
            (&cast.choice, cast.edit, cast.remember_seconds)
                == (&vote.choice, vote.edit, vote.remember_seconds)
                && loosely_equal(&cast.approver_id, &vote.approver_id)
        })
    }

    pub(super) fn result(&self, vote: &Vote, votes_needed: u64) -> GatingDecideResult {
        let settlement = self.settlement.as_ref();
        GatingDecideResult {
            pending_id: self.id,
            action_id: self.action_id,
            execution_id: self.execution_id(),
            approver_id: vote.approver_id.clone(),
            decision: vote.choice.clone(),
            outcome: settlement
                .map_or(GatingOutcome::PendingApproval, |settlement| settlement.outcome),
            decided_at_ms: vote.decided_at_ms,
            reason: vote.reason.clone(),
            next_pending_id: self.successor(),
            fallback_reason: settlement
                .filter(|settlement| settlement.is_approval())
                .and_then(|settlement| settlement.code),
            votes_needed,
            answer_recorded: true,
            expired_at: None,
            overdue_ms: None,
            settlement: settlement.cloned(),
        }
    }

    /// The result of an answer to a gate that is no longer open.
    fn answer_again(&self, settlement: &Settlement, vote: &Vote) -> Result<GatingDecideResult> {
        let agrees = settlement.choice.as_ref() == Some(&vote.choice);
        if settlement.resolved_by != ResolvedBy::Timeout {
            let repeated = self.earlier_vote(vote).filter(|_| agrees);
            return repeated
                .map(|cast| self.result(cast, 0))
                .ok_or_else(|| already_settled(settlement));
        }
        let expired_at = Some(settlement.settled_at_ms);
        let overdue_ms = vote.decided_at_ms.saturating_sub(settlement.settled_at_ms);
        if agrees {
            let overdue_ms = Some(overdue_ms);
            return Ok(GatingDecideResult {
                answer_recorded: false,
                expired_at,
                overdue_ms,
                ..self.result(vote, 0)
            });
        }
        let effect = match (&settlement.choice, &self.subject) {
            (Some(default), _) => format!("its default, {}, stands", quoted(default)),
            (None, Subject::Call { .. }) => "the call did not run".to_owned(),
            (None, Subject::Action { .. }) => "the action stays a draft".to_owned(),
            (None, Subject::Step { .. }) => "the run is aborted".to_owned(),
        };
        let message = format!(
            "this answer came {} after the gate's deadline and was not recorded; {effect}",
            duration(overdue_ms)
        );
        let details = ErrorDetails {
            answer_recorded: Some(false),
            expired_at,
            overdue_ms: Some(overdue_ms),
            ..ErrorDetails::default()
        };
        Err(Error::new(ErrorCode::Expired, message).with_details(details))
    }
}

fn already_settled(settlement: &Settlement) -> Error {
    let how = match (settlement.next_pending_id, &settlement.choice, settlement.code) {
        (Some(successor), ..) if settlement.is_escalation() => format!("escalated to {successor}"),
        (Some(successor), ..) => format!("followed by {successor}"),
        (_, Some(choice), _) => format!("settled with {}", quoted(choice)),
        (_, _, code) => format!("closed (`{}`)", code.unwrap_or(Cause::Cancelled)),
    };
    Error::new(ErrorCode::AlreadySettled, format!("this gate has already been {how}"))
}

fn duration(ms: u64) -> String {
    let units = [(86_400_000, "d"), (3_600_000, "h"), (60_000, "min"), (1000, "s")];
    let (size, unit) = units.into_iter().find(|(size, _)| ms >= *size).unwrap_or((1, "ms"));
    format!("{} {unit}", ms / size)
}

impl Decide {
    fn check(&self) -> Result<()> {
        check_name("approver_id", &self.approver_id)?;
        check_note("reason", &self.reason)?;
        check_groups(self.groups.as_deref().unwrap_or_default())
    }
}

impl Vote {
    fn check(&self) -> Result<()> {
        let fault = match (self.edit, self.remember_seconds) {
            (None, None) => return Ok(()),
            (Some(_), Some(_)) => {
                "an edited call's approval is not remembered; give `args` or `remember_seconds`"
            }
            _ if self.choice == APPROVE => return Ok(()),
            _ => "`args` and `remember_seconds` go only with `approve`",
        };
        Err(Error::invalid_request(fault))
    }
}

impl Transaction<'_> {
    pub(crate) fn decide(&mut self, request: Decide) -> Result<GatingDecideResult> {
        request.check()?;
        let gate = self.gate_to_act_on(&request.pending_id, "decide")?;
        let execution =
            gate.execution_id().map(|id| self.draft.linked::<Execution>(id.serial)).transpose()?;
        let execution = execution.as_deref();
        let mut vote = Vote {
            choice: gate.choice_for(&request.decision)?,
            approver_id: request.approver_id,
            groups: request.groups.unwrap_or_default(),
            reason: request.reason.map(|reason| {
                execution.iter().fold(reason, |text, execution| execution.scrubbed(text))
            }),
            edit: request.args.as_ref().map(Json::fingerprint),
            remember_seconds: request.remember_seconds,
            decided_at_ms: self.now_ms,
        };
        vote.check()?;
        if let Some(settlement) = &gate.settlement {
            return gate.answer_again(settlement, &vote);
        }
        let standing = self.standing(&gate, execution, &vote)?;
        if !gate.settings.choices.contains(&vote.choice) {
            return self.escalate(&gate, execution, standing, vote);
        }
        vote.remember_seconds.map_or(Ok(()), |seconds| gate.settings.check_remembering(seconds))?;
        let revision = request.args.map(|args| self.revision(&gate, execution, &args));
        match execution.zip(revision.transpose()?.flatten()) {
            Some((execution, revision)) => {
                let (gate, revised) =
                    self.revise(&gate, execution, revision, &standing, &mut vote)?;
                self.conclude(gate, Some(&revised), &standing, &vote)
            }
            None => self.count_vote(&gate, execution, &standing, &vote),
        }
    }

    pub(crate) fn cancel_gate(&mut self, request: CancelGate) -> Result<GateState> {
        check_name("by", &request.by)?;
        check_note("reason", &request.reason)?;
        let gate = self.gate_to_act_on(&request.pending_id, "cancel_gate")?;
        match (&gate.settlement, gate.execution_id()) {
            (Some(Settlement { code: Some(Cause::Cancelled), .. }), _) => {}
            (Some(settlement), _) => return Err(already_settled(settlement)),
            (None, Some(id)) => {
                let execution = self.draft.linked(id.serial)?;
                self.withdraw(&execution, Cause::Cancelled, request.by, request.reason)?;
            }
            (None, None) => {
                let settlement = Settlement::cancellation(
                    Cause::Cancelled,
                    request.by,
                    request.reason,
                    self.now_ms,
                );
                self.settle(Gate::clone(&gate), settlement, AuditDetail::default())?;
            }
        }
        let gate: Arc<Gate> = self.draft.linked(gate.id.serial)?;
        self.gate_state(&gate)
    }
}
