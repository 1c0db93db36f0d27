//! The model's tool calls.

use super::{Answer, Ended, Model, Stop};
use crate::simulator::moves::{Ask, Report};
use crate::simulator::rules::{CLAIM_WITHIN_MS, LEASE_MS, UNGATED_CLAIM_MS, WINDOW_MS};

pub struct Call {
    pub ask: Ask,
    /// What runs, which an edit may have changed.
    pub amount: u64,
    pub status: &'static str,
    pub(super) gate: Option<usize>,
    pub(super) stops_ahead: Vec<Stop>,
    pub(super) rests_on: Option<usize>,
    /// When it stops counting against the budget, once it has been claimed.
    pub(super) counts_until_ms: u64,
    pub(super) is_counted: bool,
    is_observed: bool,
    /// When an approval or a lease runs out.
    until_ms: u64,
    was_unknown: bool,
    was_cancelled: bool,
}

impl Call {
    pub(super) fn is_unclaimed(&self) -> bool {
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
        self.calls.iter().position(|call| {
            let blocks = call.status == "unknown" && call.ask.is_write && !call.is_observed;
            let has_amount = [call.ask.amount, call.amount].contains(&ask.amount);
            blocks && ask.is_write && call.ask.agent == ask.agent && has_amount
        })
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
        let (number, is_on) = (self.calls.len(), !self.agents_off.contains(ask.agent));
        let route = self.route(ask, None).filter(|_| is_on);
        let mut call = Call {
            ask,
            amount: ask.amount,
            status: "approved",
            gate: None,
            stops_ahead: Vec::new(),
            rests_on: None,
            counts_until_ms: 0,
            is_counted: ask.is_write && route.is_some(),
            is_observed: self.rules.observes,
            until_ms: self.now_ms + UNGATED_CLAIM_MS,
            was_unknown: false,
            was_cancelled: false,
        };
        match (route, self.precedent(ask)) {
            _ if is_on && self.rules.observes => {}
            (None, _) => call.status = "denied",
            (Some(stops), Some((gate, until_ms))) if stops == [Stop::ROUTINE] => {
                call.rests_on = Some(gate);
                call.until_ms = until_ms.min(self.now_ms + CLAIM_WITHIN_MS);
            }
            (Some(stops), _) => call.stops_ahead = stops,
        }
        self.calls.push(call);
        self.open_next_stop(number);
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
        if call.status == "approved" {
            self.open_next_stop(number);
        }
    }

    pub(super) fn claim(&mut self, number: usize) -> Answer {
        let Call { ask, amount, status: "approved", .. } = self.calls[number] else {
            return self.status(number);
        };
        if let Some(twin) = self.unknown_twin(Ask { amount, ..ask }) {
            return self.status(twin);
        }
        self.calls[number].status = "running";
        self.calls[number].counts_until_ms = self.now_ms + WINDOW_MS;
        self.claims.push(number);
        self.renew(number);
        Answer::Claimed { number, amount }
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
