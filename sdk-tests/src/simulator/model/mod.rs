//! What should happen, from the manual alone: plain lists, searched from end to end.

mod calls;
mod gates;
mod routes;

use std::collections::BTreeSet;

pub use calls::Call;
pub use gates::Gate;
use gates::{Ended, Subject};
use routes::{Precedent, Stop};

use super::moves::Move;
use super::rules::Rules;

/// The part of an answer that the model predicts.
#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    Call {
        number: usize,
        status: &'static str,
    },
    /// The right to run a call with this amount.
    Claimed {
        number: usize,
        amount: u64,
    },
    Gate {
        number: usize,
        is_open: bool,
    },
    Voted {
        votes_needed: usize,
        is_recorded: bool,
    },
    Cancelled(Vec<usize>),
    Refused(&'static str),
    Done,
}

pub struct Model {
    pub now_ms: u64,
    pub rules: Rules,
    pub calls: Vec<Call>,
    pub gates: Vec<Gate>,
    /// The calls that have been claimed.
    pub claims: Vec<usize>,
    pub precedents: Vec<Precedent>,
    agents_off: BTreeSet<&'static str>,
}

impl Model {
    pub fn new(rules: Rules, now_ms: u64) -> Self {
        let (calls, gates, claims, precedents, agents_off) = Default::default();
        Self { now_ms, rules, calls, gates, claims, precedents, agents_off }
    }

    pub fn play(&mut self, next: Move) -> Answer {
        if let Move::ShiftClock { by_ms } = next {
            self.now_ms = self.now_ms.saturating_add_signed(by_ms);
            return Answer::Done;
        }
        self.settle_what_is_due();
        match next {
            Move::Submit(ask) => {
                let number = self.submit(ask);
                self.status(number)
            }
            Move::Start(ask) => {
                let number = self.submit(ask);
                self.claim(number)
            }
            Move::Claim(call) => self.claim(call),
            Move::Renew(call) => self.renew(call),
            Move::Complete(call, report) => self.complete(call, report),
            Move::Reconcile { call, succeeded } => self.reconcile(call, succeeded),
            Move::Cancel(call) => self.cancel(call),
            Move::Decide { gate, person, ballot } => self.decide(gate, person, ballot),
            Move::Revoke(gate) => self.revoke(gate),
            Move::Evaluate if self.rules.observes => Answer::Done,
            Move::Evaluate => Answer::Gate { number: self.open(Subject::Action), is_open: true },
            Move::OpenGate { run } => self.open_step(run),
            Move::SetRules(rules) => {
                let is_new = std::mem::replace(&mut self.rules, rules) != rules;
                self.precedents.retain(|_| !is_new);
                self.withdraw_all(|_| is_new)
            }
            Move::SetEnabled { agent, enabled } => {
                if enabled {
                    self.agents_off.remove(agent);
                } else {
                    self.agents_off.insert(agent);
                    self.precedents.retain(|precedent| precedent.ask.agent != agent);
                }
                self.withdraw_all(|call| !enabled && call.ask.agent == agent)
            }
            Move::Sweep | Move::Restore | Move::ShiftClock { .. } => {
                self.expire(|_| true);
                if matches!(next, Move::Restore) {
                    self.lose_claims();
                }
                Answer::Done
            }
        }
    }

    /// What any operation does first, even a read.
    pub fn settle_what_is_due(&mut self) {
        self.expire(|subject| !matches!(subject, Subject::Step { .. }));
        self.lapse_calls();
    }

    fn expire(&mut self, is_meant: impl Fn(Subject) -> bool) {
        for number in 0..self.gates.len() {
            let gate = &self.gates[number];
            if gate.is_open() && is_meant(gate.subject) && self.now_ms >= gate.deadline_ms {
                self.settle(number, Ended::TimedOut);
            }
        }
    }
}
