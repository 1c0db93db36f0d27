//! Counting a vote that may be given, and what follows from the last one.

use super::eligibility::Standing;
use super::execution::Execution;
use super::gate::{APPROVE, Gate, REJECT};
use super::{GatingDecideResult, GatingOutcome, Settlement, Transaction, Vote};
use crate::Result;
use crate::audit::EventType;
use crate::text::loosely_equal;

impl Transaction<'_> {
    pub(super) fn count_vote(
        &mut self,
        gate: &Gate,
        execution: Option<&Execution>,
        standing: &Standing,
        vote: &Vote,
    ) -> Result<GatingDecideResult> {
        let is_other_person = |cast: &&Vote| !loosely_equal(&cast.approver_id, &vote.approver_id);
        let votes: Vec<_> =
            gate.votes.iter().filter(is_other_person).chain([vote]).cloned().collect();
        let mut agreeing = votes.clone();
        // A vote counts only while its giver could still give it.
        agreeing.retain(|cast| {
            cast.choice == vote.choice && self.standing(gate, execution, cast).is_ok()
        });
        let quorum = if vote.choice == REJECT { 1 } else { gate.settings.quorum };
        let votes_needed = quorum.saturating_sub(agreeing.len() as u64);
        let voted = Gate { votes, ..gate.clone() };
        if votes_needed == 0 {
            let result = self.conclude(voted, execution, standing, vote)?;
            execution.map_or(Ok(()), |execution| self.remember(gate, execution, &agreeing))?;
            return Ok(result);
        }
        if let Some(cast) = gate.earlier_vote(vote) {
            return Ok(gate.result(cast, votes_needed));
        }
        let (outcome, detail) = (GatingOutcome::PendingApproval, standing.detail(vote));
        self.audit_now(EventType::VoteRecorded, outcome, voted.about(), detail)?;
        Ok(self.draft.put(voted)?.result(vote, votes_needed))
    }

    /// Settles a gate by its last vote. An approved call goes on to its next gate, if it has one.
    pub(super) fn conclude(
        &mut self,
        gate: Gate,
        execution: Option<&Execution>,
        standing: &Standing,
        vote: &Vote,
    ) -> Result<GatingDecideResult> {
        let approves = vote.choice == APPROVE;
        let onward = execution.filter(|execution| approves && !execution.stops_ahead.is_empty());
        let settlement = Settlement {
            code: if approves { self.fallback_on_approval(&gate)? } else { None },
            next_pending_id: onward.map(|_| self.mint_pending_id()),
            ..Settlement::answer(vote)
        };
        let settled = self.settle(gate, settlement, standing.detail(vote))?;
        if let Some(execution) = onward {
            let mut execution = Execution::clone(&*self.draft.linked(execution.id.serial)?);
            let stop = execution.stops_ahead.remove(0);
            let execution = self.save(execution)?;
            self.open_stop(&execution, stop)?;
        }
        Ok(settled.result(vote, 0))
    }
}
