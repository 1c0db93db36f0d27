//! The model's budget, the gates that a call must pass, and remembered approvals.

use super::{Answer, Model, Subject};
use crate::simulator::moves::Ask;
use crate::simulator::rules::{BUDGET, DENY_ABOVE, REMEMBER_MS};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    Finance { is_within_budget: bool },
    Treasury,
}

impl Stop {
    pub(super) const ROUTINE: Self = Self::Finance { is_within_budget: true };
}

pub struct Precedent {
    pub gate: usize,
    pub until_ms: u64,
    pub(super) ask: Ask,
}

impl Model {
    /// What is used of an agent's budget, but for one call's share.
    pub fn used(&self, agent: &str, except: Option<usize>) -> u64 {
        let others = self.calls.iter().enumerate().filter(|(number, _)| Some(*number) != except);
        let counted = others.map(|(_, call)| call).filter(|call| {
            let may_have_run = matches!(call.status, "running" | "unknown" | "succeeded");
            let counts =
                call.is_unclaimed() || (may_have_run && self.now_ms < call.counts_until_ms);
            call.is_counted && call.ask.agent == agent && counts
        });
        counted.map(|call| call.amount).sum()
    }

    /// The gates in a call's way, or `None` if it is denied.
    pub(super) fn route(&self, ask: Ask, replaced: Option<usize>) -> Option<Vec<Stop>> {
        let is_within_budget =
            !ask.is_write || self.used(ask.agent, replaced) + ask.amount <= BUDGET;
        let stops = [
            (ask.amount > self.rules.approval_above).then_some(Stop::Finance { is_within_budget }),
            (!is_within_budget).then_some(Stop::Treasury),
        ];
        let passes = ask.amount <= DENY_ABOVE && (is_within_budget || self.rules.asks_treasury);
        passes.then(|| stops.into_iter().flatten().collect())
    }

    pub(super) fn open_next_stop(&mut self, number: usize) {
        if !self.calls[number].stops_ahead.is_empty() {
            let stop = self.calls[number].stops_ahead.remove(0);
            self.calls[number].gate = Some(self.open(Subject::Call(number, stop)));
            self.calls[number].status = "pending_approval";
        }
    }

    /// The gate and the end of the remembered approval that answers for a call.
    pub(super) fn precedent(&self, ask: Ask) -> Option<(usize, u64)> {
        let in_force = self.now_ms + 1..=self.now_ms + REMEMBER_MS;
        let fitting = self.precedents.iter().filter(|precedent| {
            Ask { key: ask.key, ..precedent.ask } == ask && in_force.contains(&precedent.until_ms)
        });
        fitting.map(|it| (it.gate, it.until_ms)).min_by_key(|(gate, until_ms)| (*until_ms, *gate))
    }

    pub(super) fn revoke(&mut self, gate: usize) -> Answer {
        if self.precedents.extract_if(.., |precedent| precedent.gate == gate).count() == 0 {
            return Answer::Refused("unknown_pending_id");
        }
        self.withdraw_all(|call| call.rests_on == Some(gate))
    }
}
