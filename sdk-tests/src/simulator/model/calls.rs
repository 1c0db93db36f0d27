//! The model's tool calls.

use super::{Answer, Ended, Model, Subject};
use crate::simulator::moves::{Ask, Report};
use crate::simulator::rules::{CLAIM_WITHIN_MS, DENY_ABOVE, LEASE_MS, UNGATED_CLAIM_MS};

pub struct Call {
    pub ask: Ask,
    pub status: &'static str,
    gate: Option<usize>,
    /// When an approval or a lease runs out.
    until_ms: u64,
    was_unknown: bool,
    was_cancelled: bool,
}

impl Call {
    fn is_unclaimed(&self) -> bool {
        matches!(self.status, "pending_approval" | "approved")
    }

    fn is_live(&self) -> bool {
        self.is_unclaimed() || self.status == "running"
    }

    fn end(&mut self, status: &'static str) {
        self.was_unknown |= status == "unknown";
        self.status = status;
    }
}

impl Model {
    pub(super) fn status(&self, number: usize) -> Answer {
        Answer::Call { number, status: self.calls[number].status }
    }

    /// A write like this one that may have happened.
    fn unknown_twin(&self, ask: Ask) -> Option<usize> {
        let is_twin = |call: &Call| Ask { key: ask.key, ..call.ask } == ask;
        self.calls.iter().position(|call| ask.is_write && call.status == "unknown" && is_twin(call))
    }

    pub(super) fn submit(&mut self, ask: Ask) -> usize {
        let retried = self.calls.iter().rposition(|call| {
            let is_found = ask.key.is_some() || (call.gate.is_some() && call.is_live());
            call.ask == ask && call.status != "denied" && is_found
        });
        let recorded = retried.filter(|number| !self.calls[*number].is_live());
        if let Some(earlier) = recorded.or(self.unknown_twin(ask)).or(retried) {
            return earlier;
        }
        let number = self.calls.len();
        let (status, gate) = if self.agents_off.contains(ask.agent) || ask.amount > DENY_ABOVE {
            ("denied", None)
        } else if ask.amount > self.rules.approval_above {
            ("pending_approval", Some(self.open(Subject::Call(number))))
        } else {
            ("approved", None)
        };
        let until_ms = self.now_ms + UNGATED_CLAIM_MS;
        let (was_unknown, was_cancelled) = (false, false);
        self.calls.push(Call { ask, status, gate, until_ms, was_unknown, was_cancelled });
        number
    }

    pub(super) fn settle_call(&mut self, number: usize, ended: Ended) {
        let call = &mut self.calls[number];
        call.until_ms = self.now_ms + CLAIM_WITHIN_MS;
        call.status = match ended {
            Ended::Answered("approve") => "approved",
            Ended::Answered(_) | Ended::Withdrawn => "rejected",
            Ended::TimedOut => "expired",
        };
    }

    pub(super) fn claim(&mut self, number: usize) -> Answer {
        let Call { ask, status: "approved", .. } = self.calls[number] else {
            return self.status(number);
        };
        if let Some(twin) = self.unknown_twin(ask) {
            return self.status(twin);
        }
        self.calls[number].status = "running";
        self.claims.push(number);
        self.renew(number);
        Answer::Claimed { number, amount: ask.amount }
    }

    pub(super) fn renew(&mut self, number: usize) -> Answer {
        self.calls[number].until_ms = self.now_ms + LEASE_MS;
        self.status(number)
    }

    pub(super) fn complete(&mut self, number: usize, report: Report) -> Answer {
        let call = &mut self.calls[number];
        if matches!(call.status, "running" | "unknown") {
            call.end(match report {
                Report::Succeeded => "succeeded",
                Report::Raised if call.ask.is_write => "unknown",
                Report::Raised | Report::Failed => "failed",
            });
        }
        self.status(number)
    }

    pub(super) fn reconcile(&mut self, number: usize, succeeded: bool) -> Answer {
        let call = &mut self.calls[number];
        if !call.was_unknown {
            return Answer::Refused("wrong_status");
        }
        if call.status == "unknown" {
            call.end(if succeeded { "succeeded" } else { "failed" });
        }
        self.status(number)
    }

    pub(super) fn cancel(&mut self, number: usize) -> Answer {
        if self.calls[number].is_unclaimed() {
            self.withdraw(number);
            self.calls[number].was_cancelled = true;
        }
        if !self.calls[number].was_cancelled {
            return Answer::Refused("wrong_status");
        }
        self.status(number)
    }

    pub(super) fn withdraw_all(&mut self, is_affected: impl Fn(&Call) -> bool) -> Answer {
        let numbers: Vec<_> = (0..self.calls.len())
            .filter(|number| {
                self.calls[*number].is_unclaimed() && is_affected(&self.calls[*number])
            })
            .collect();
        numbers.iter().for_each(|number| self.withdraw(*number));
        Answer::Cancelled(numbers)
    }

    fn withdraw(&mut self, number: usize) {
        match self.calls[number] {
            Call { status: "pending_approval", gate: Some(gate), .. } => {
                self.settle(gate, Ended::Withdrawn);
            }
            _ => self.calls[number].end("rejected"),
        }
    }

    pub(super) fn lapse_calls(&mut self) {
        for call in self.calls.iter_mut().filter(|call| self.now_ms >= call.until_ms) {
            match call.status {
                "approved" => call.end("failed"),
                "running" => call.end("unknown"),
                _ => {}
            }
        }
    }

    pub(super) fn lose_claims(&mut self) {
        let running = self.calls.iter_mut().filter(|call| call.status == "running");
        running.for_each(|call| call.end("unknown"));
    }
}
