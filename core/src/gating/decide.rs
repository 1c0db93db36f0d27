//! A person's answer to a gate.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::execution::Execution;
use super::gate::{APPROVE, ESCALATE, Gate, REJECT, Subject};
use super::input::{check_name, check_note};
use super::{
    ActionId, Cause, ExecutionId, GateState, GatingOutcome, PendingId, ResolvedBy, Settlement,
    Transaction, Vote,
};
use crate::audit::{AuditDetail, EventType};
use crate::limits::MAX_GROUPS;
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
    /// The gate that took over, after an escalation.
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

    fn earlier_vote(&self, vote: &Vote) -> Option<&Vote> {
        self.votes.iter().find(|cast| {
            cast.choice == vote.choice && loosely_equal(&cast.approver_id, &vote.approver_id)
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
        (Some(successor), ..) => format!("escalated to {successor}"),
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
        let groups = self.groups.as_deref().unwrap_or_default();
        if groups.len() > MAX_GROUPS {
            return Err(Error::invalid_request(format!(
                "`groups` has more than the limit of {MAX_GROUPS} names"
            )));
        }
        groups.iter().try_for_each(|group| check_name("groups", group))
    }
}

impl Transaction<'_> {
    pub(crate) fn decide(&mut self, request: Decide) -> Result<GatingDecideResult> {
        request.check()?;
        let gate = self.gate_to_act_on(&request.pending_id, "decide")?;
        let execution =
            gate.execution_id().map(|id| self.draft.linked::<Execution>(id.serial)).transpose()?;
        let execution = execution.as_deref();
        let vote = Vote {
            choice: gate.choice_for(&request.decision)?,
            approver_id: request.approver_id,
            groups: request.groups.unwrap_or_default(),
            reason: request.reason.map(|reason| {
                execution.iter().fold(reason, |text, execution| execution.scrubbed(text))
            }),
            decided_at_ms: self.now_ms,
        };
        if let Some(settlement) = &gate.settlement {
            return gate.answer_again(settlement, &vote);
        }
        let standing = self.standing(&gate, execution, &vote)?;
        if !gate.settings.choices.contains(&vote.choice) {
            return self.escalate(&gate, execution, standing, vote);
        }

        let is_other_person = |cast: &&Vote| !loosely_equal(&cast.approver_id, &vote.approver_id);
        let others = gate.votes.iter().filter(is_other_person);
        // A vote counts only while its giver could still give it.
        let agreeing = others.clone().filter(|cast| {
            cast.choice == vote.choice && self.standing(&gate, execution, cast).is_ok()
        });
        let quorum = if vote.choice == REJECT { 1 } else { gate.settings.quorum };
        let votes_needed = quorum.saturating_sub(agreeing.count() as u64 + 1);
        if let Some(cast) = gate.earlier_vote(&vote).filter(|_| votes_needed > 0) {
            return Ok(gate.result(cast, votes_needed));
        }
        let voted = Gate { votes: others.chain([&vote]).cloned().collect(), ..Gate::clone(&gate) };
        let gate = if votes_needed > 0 {
            self.audit_now(
                EventType::VoteRecorded,
                GatingOutcome::PendingApproval,
                voted.about(),
                standing.detail(&vote),
            )?;
            self.draft.put(voted)?
        } else {
            let code =
                if vote.choice == APPROVE { self.fallback_on_approval(&voted)? } else { None };
            self.settle(
                voted,
                Settlement { code, ..Settlement::answer(&vote) },
                standing.detail(&vote),
            )?
        };
        Ok(gate.result(&vote, votes_needed))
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
