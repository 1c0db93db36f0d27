//! Handing a gate on to another approver, with the same subject and deadline.

use super::eligibility::Standing;
use super::execution::Execution;
use super::gate::{APPROVE, Gate, Subject};
use super::{GatingDecideResult, NotificationKind, Settlement, Transaction, Vote};
use crate::audit::AuditDetail;
use crate::text::{loosely_equal, quoted};
use crate::{Error, ErrorCode, Result};

impl Transaction<'_> {
    pub(super) fn escalate(
        &mut self,
        gate: &Gate,
        execution: Option<&Execution>,
        standing: Standing,
        vote: Vote,
    ) -> Result<GatingDecideResult> {
        let approver = self.next_approver(gate, execution, &standing)?;
        let mut successor = Gate {
            id: self.mint_pending_id(),
            opened_at_ms: self.now_ms,
            requested_approver: Some(approver.clone()),
            earlier_approvers: [&gate.earlier_approvers, gate.approvers()].concat(),
            reminders_given: 0,
            route_id: None,
            delivery_id: None,
            ..gate.clone()
        };
        if let Subject::Action { recipient: Some(recipient), .. } = &mut successor.subject {
            *recipient = approver;
        }
        let settlement =
            Settlement { next_pending_id: Some(successor.id), ..Settlement::answer(&vote) };
        let escalated = self.settle(
            Gate { votes: vec![vote.clone()], ..gate.clone() },
            settlement,
            standing.detail(&vote),
        )?;
        self.open(successor, NotificationKind::Escalated, AuditDetail::default())?;
        Ok(escalated.result(&vote, 0))
    }

    fn next_approver(
        &self,
        gate: &Gate,
        execution: Option<&Execution>,
        standing: &Standing,
    ) -> Result<String> {
        let refusal = |why: &str| {
            Error::new(
                ErrorCode::NoEscalationRoute,
                format!("this gate cannot be escalated: {why}"),
            )
        };
        if gate.settings.quorum > 1 || gate.settings.self_confirm {
            return Err(refusal(
                "one other person cannot stand in for its quorum or its `self_confirm`",
            ));
        }
        let from = (!gate.approvers().is_empty()).then_some(standing.approver_id.as_str());
        let Some(next) = self.current_policy().escalation_route(from) else {
            return Err(refusal("the policy's `escalation` has no route for it and no default"));
        };
        if gate
            .earlier_approvers
            .iter()
            .chain(gate.approvers())
            .any(|earlier| loosely_equal(earlier, next))
        {
            return Err(refusal(&format!("its route leads back to {}", quoted(next))));
        }
        let approval = Vote {
            approver_id: next.to_owned(),
            groups: Vec::new(),
            choice: APPROVE.to_owned(),
            reason: None,
            edit: None,
            remember_seconds: None,
            decided_at_ms: self.now_ms,
        };
        match self.part_in(gate, execution, &approval) {
            Some(part) => Err(refusal(&format!("its route leads to {}, who {part}", quoted(next)))),
            None => Ok(next.to_owned()),
        }
    }
}
