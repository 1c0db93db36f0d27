//! Who may decide. Exclusions compare loosely and eligibility exactly, so doubt admits nobody.

use super::execution::Execution;
use super::gate::{APPROVE, Gate, Subject};
use super::{ApproverBinding, Scope, Transaction, Vote};
use crate::audit::AuditDetail;
use crate::text::{listed, loosely_equal, quoted};
use crate::{Error, ErrorCode, Result};

/// The id under which a person decides.
pub(super) struct Standing {
    pub(super) approver_id: String,
    binding: ApproverBinding,
}

impl Standing {
    pub(super) fn detail(&self, vote: &Vote) -> AuditDetail {
        AuditDetail {
            approver_binding: Some(self.binding),
            approver_id: Some(self.approver_id.clone()),
            deciding_principal: Some(vote.approver_id.clone()),
            decision: Some(vote.choice.clone()),
            reason: vote.reason.clone(),
            ..AuditDetail::default()
        }
    }
}

fn mismatch(message: String) -> Error {
    Error::new(ErrorCode::ApproverMismatch, message)
}

impl Transaction<'_> {
    /// `execution` is the gate's own, if its subject is a call.
    pub(super) fn standing(
        &self,
        gate: &Gate,
        execution: Option<&Execution>,
        vote: &Vote,
    ) -> Result<Standing> {
        let (policy, person) = (self.current_policy(), vote.approver_id.as_str());
        if let Some(part) = self.part_in(gate, execution, vote) {
            let message = format!("{} {part}, so someone else must decide", quoted(person));
            return Err(Error::new(ErrorCode::SelfApprovalForbidden, message));
        }
        if self.catalog.is_off(Scope::Person, person) {
            return Err(mismatch(format!("{} is switched off", quoted(person))));
        }
        if execution.is_some() && policy.is_binding(person) {
            return Err(mismatch(format!(
                "{} names a set of approvers; give the id of the person who decides",
                quoted(person)
            )));
        }
        let approvers = match execution.filter(|_| gate.settings.self_confirm) {
            Some(execution) => return confirmation(execution, person),
            None => gate.approvers(),
        };
        if approvers.is_empty() || approvers.iter().any(|id| id == person) {
            return Ok(Standing {
                approver_id: person.to_owned(),
                binding: ApproverBinding::Principal,
            });
        }
        match approvers.iter().find(|id| policy.holds(id, person, &vote.groups)) {
            Some(id) => Ok(Standing { approver_id: id.clone(), binding: ApproverBinding::Held }),
            None => Err(mismatch(format!(
                "{} may not decide this gate, which is for {}",
                quoted(person),
                listed(approvers)
            ))),
        }
    }

    /// The part that a person has in the request, if it bars their vote.
    pub(super) fn part_in(
        &self,
        gate: &Gate,
        execution: Option<&Execution>,
        vote: &Vote,
    ) -> Option<&'static str> {
        let policy = self.current_policy();
        let is = |id: &String| {
            loosely_equal(id, &vote.approver_id)
                || policy.holds_loosely(id, &vote.approver_id, &vote.groups)
        };
        let Some(Execution { call, .. }) = execution else {
            let is_own_approval =
                matches!(gate.subject, Subject::Action { .. }) && vote.choice == APPROVE;
            return (is_own_approval && is(&gate.actor_id))
                .then_some("is the actor, or holds the actor's id");
        };
        if is(&call.agent) {
            return Some("is the agent that made this call");
        }
        if gate.settings.self_confirm {
            return None;
        }
        let agent = policy.agent(&call.agent);
        let parties = [
            (call.on_behalf_of.as_ref(), "is the person that the agent acts for"),
            (agent.and_then(|agent| agent.owner.as_ref()), "owns the agent"),
            (agent.and_then(|agent| agent.token_issuer.as_ref()), "issued the agent's token"),
            (call.token_issuer.as_ref(), "issued the agent's token"),
        ];
        parties.into_iter().find_map(|(id, part)| id.is_some_and(is).then_some(part))
    }
}

fn confirmation(execution: &Execution, person: &str) -> Result<Standing> {
    if execution.call.on_behalf_of.as_deref() != Some(person) {
        return Err(mismatch(format!(
            "only the person that the agent acts for can confirm this call, and that is not {}",
            quoted(person)
        )));
    }
    Ok(Standing { approver_id: person.to_owned(), binding: ApproverBinding::Principal })
}
