//! What must hold of any state. A checksum shows only that nothing happened by accident.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::State;
use super::restore::damaged;
use crate::Result;
use crate::audit::Chain;
use crate::canonical::Quantity;
use crate::gating::Status;
use crate::gating::records::{APPROVE, Execution, Gate, REJECT, State as Stage};
use crate::store::Stored;
use crate::text::loose;

/// Every host can count exactly up to here.
const MAX_COUNTER: u64 = 1 << 53;

fn require(holds: bool, subject: impl std::fmt::Display, fault: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(damaged(format_args!("{subject} {fault}"))) }
}

fn check_order<T: Stored>(name: &str, records: &[Arc<T>]) -> Result<()> {
    let is_ordered = records.is_sorted_by(|left, right| left.id() < right.id());
    require(is_ordered, format_args!("`{name}`"), "has a record twice, or out of order")
}

fn find<T: Stored>(records: &[Arc<T>], serial: u64) -> Option<&T> {
    records
        .binary_search_by_key(&u128::from(serial), |record| record.id())
        .ok()
        .map(|at| &*records[at])
}

impl State {
    /// Checks everything, and gives the two ends of the audit.
    pub(super) fn check(&self) -> Result<Chain> {
        require(
            self.last_serial.max(self.audit_start.sequence) < MAX_COUNTER,
            "a counter",
            "is too large",
        )?;
        check_order("conflicts", &self.conflicts)?;
        check_order("days", &self.days)?;
        check_order("executions", &self.executions)?;
        check_order("gates", &self.gates)?;
        check_order("ledgers", &self.ledgers)?;
        check_order("precedents", &self.precedents)?;
        check_order("rates", &self.rates)?;
        check_order("switches", &self.switches)?;
        check_order("tools", &self.tools)?;
        self.executions.iter().try_for_each(|execution| self.check_execution(execution))?;
        self.check_ledgers()?;
        for id in self.precedents.iter().map(|precedent| precedent.pending_id) {
            require(id.serial <= self.last_serial, id, "has an id that was not yet given out")?;
        }
        let mut open_steps = BTreeSet::new();
        for gate in &self.gates {
            self.check_gate(gate)?;
            let step =
                gate.run_id().filter(|_| gate.is_open()).map(|run_id| (run_id, &gate.action));
            require(
                step.is_none_or(|step| open_steps.insert(step)),
                gate.id,
                "is a second open gate for its step",
            )?;
        }
        let newest = self.audit.iter().try_fold(self.audit_start, |previous, entry| {
            entry.fault_after(previous)?.map_or(Ok(entry.checkpoint()), |fault| Err(damaged(fault)))
        })?;
        Ok(Chain { start: self.audit_start, newest })
    }

    fn check_ledgers(&self) -> Result<()> {
        let mut held = BTreeMap::<_, Quantity>::new();
        for reservation in self.executions.iter().flat_map(|execution| &execution.reservations) {
            let total = held.entry(reservation.ledger).or_default();
            *total = *total + reservation.held();
        }
        let agree =
            self.ledgers.iter().all(|it| it.held == held.remove(&it.id).unwrap_or_default())
                && held.values().all(|total| *total == Quantity::ZERO);
        require(agree, "a budget", "does not hold what its waiting calls come to")
    }

    fn check_execution(&self, execution: &Execution) -> Result<()> {
        let id = execution.id;
        require(id.serial <= self.last_serial, id, "has an id that was not yet given out")?;
        require(execution.has_true_digests(), id, "does not match its fingerprint")?;
        let gates = execution.gates.iter().map(|pending_id| {
            find(&self.gates, pending_id.serial)
                .filter(|gate| gate.id == *pending_id && gate.execution_id() == Some(id))
        });
        let Some(gates) = gates.collect::<Option<Vec<_>>>() else {
            return require(false, id, "lacks its gate");
        };
        let is_approved = execution.stops_ahead.is_empty()
            && gates.last().is_none_or(|gate| is_approved(gate, execution));
        let may_run = execution.args.is_some() && is_approved;
        let is_sound = match &execution.state {
            Stage::Waiting => {
                execution.args.is_some()
                    && execution.claim.is_none()
                    && gates.last().is_some_and(|gate| gate.is_open())
            }
            Stage::Approved { .. } => may_run && execution.claim.is_none(),
            Stage::Running { .. } => may_run && execution.claim.is_some(),
            Stage::Ended(ending) => !matches!(
                ending.status,
                Status::PendingApproval | Status::Approved | Status::Running
            ),
        };
        require(is_sound, id, "has a status that its gate, claim or arguments do not bear out")
    }

    fn check_gate(&self, gate: &Gate) -> Result<()> {
        let (id, settings) = (gate.id, &gate.settings);
        require(
            id.serial.max(gate.action_id.serial) <= self.last_serial,
            id,
            "has an id that was not yet given out",
        )?;
        let is_sound = settings.quorum > 0
            && settings.default_choice.iter().all(|choice| settings.choices.contains(choice))
            && match gate.run_id() {
                Some(_) => !settings.choices.is_empty(),
                None => settings.choices == [APPROVE, REJECT] && gate.deadline_at_ms.is_some(),
            };
        require(is_sound, id, "has settings that no policy can give")?;
        let successor = gate.settlement.as_ref().and_then(|settlement| settlement.next_pending_id);
        require(
            successor.is_none_or(|next| next.serial > id.serial),
            id,
            "was escalated to an earlier gate",
        )?;
        let Some(execution_id) = gate.execution_id() else { return Ok(()) };
        let is_linked = find(&self.executions, execution_id.serial).is_some_and(|execution| {
            let is_current =
                execution.state == Stage::Waiting && execution.gates.last() == Some(&id);
            execution.gates.contains(&id) && gate.is_open() == is_current
        });
        require(is_linked, id, "disagrees with its execution")
    }
}

fn is_approved(gate: &Gate, execution: &Execution) -> bool {
    // An edit may have made it a call that needs no quorum.
    let quorum = if execution.is_edited() { 1 } else { gate.settings.quorum };
    let approvals = gate.votes.iter().filter(|vote| vote.choice == APPROVE);
    let people: BTreeSet<_> = approvals.map(|vote| loose(&vote.approver_id)).collect();
    gate.settlement.as_ref().is_some_and(|settlement| settlement.is_approval())
        && people.len() as u64 >= quorum
}
