//! The model's gates.

use std::collections::BTreeMap;

use super::{Answer, Model};
use crate::simulator::rules::{APPROVERS, REQUESTER, TIMEOUT_MS};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Call(usize),
    Action,
    Step { run: u8 },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ended {
    Answered(&'static str),
    TimedOut,
    Withdrawn,
}

pub struct Gate {
    pub(super) subject: Subject,
    pub(super) deadline_ms: u64,
    /// Each person's latest choice, by their name in lower case.
    votes: BTreeMap<String, &'static str>,
    ended: Option<Ended>,
}

impl Gate {
    pub fn is_open(&self) -> bool {
        self.ended.is_none()
    }

    fn refusal(&self, person: &str, choice: &str) -> Option<&'static str> {
        let is_party = match self.subject {
            Subject::Step { .. } => return None,
            Subject::Call(_) => true,
            Subject::Action => choice == "approve",
        };
        if is_party && person.eq_ignore_ascii_case(REQUESTER) {
            return Some("self_approval_forbidden");
        }
        (!APPROVERS.contains(&person)).then_some("approver_mismatch")
    }
}

impl Model {
    pub(super) fn open(&mut self, subject: Subject) -> usize {
        let deadline_ms = self.now_ms + TIMEOUT_MS;
        self.gates.push(Gate { subject, deadline_ms, votes: BTreeMap::new(), ended: None });
        self.gates.len() - 1
    }

    pub(super) fn open_step(&mut self, run: u8) -> Answer {
        let step = Subject::Step { run };
        self.expire(|subject| subject == step);
        let earlier = self.gates.iter().position(|gate| gate.subject == step);
        let number = earlier.unwrap_or_else(|| self.open(step));
        Answer::Gate { number, is_open: self.gates[number].is_open() }
    }

    pub(super) fn settle(&mut self, number: usize, ended: Ended) {
        self.gates[number].ended = Some(ended);
        if let Subject::Call(call) = self.gates[number].subject {
            self.settle_call(call, ended);
        }
    }

    pub(super) fn decide(&mut self, number: usize, person: &str, choice: &'static str) -> Answer {
        let subject = self.gates[number].subject;
        self.expire(|other| other == subject);
        let (gate, voter) = (&mut self.gates[number], person.to_lowercase());
        let settled = |is_recorded| Answer::Voted { votes_needed: 0, is_recorded };
        let is_default = matches!(subject, Subject::Step { .. }) && choice == "reject";
        match gate.ended {
            _ if choice == "maybe" => return Answer::Refused("invalid_choice"),
            Some(Ended::TimedOut) if is_default => return settled(false),
            Some(Ended::TimedOut) => return Answer::Refused("expired"),
            Some(Ended::Answered(answer))
                if answer == choice && gate.votes.get(&voter) == Some(&choice) =>
            {
                return settled(true);
            }
            Some(_) => return Answer::Refused("already_settled"),
            None => {}
        }
        if let Some(code) = gate.refusal(person, choice) {
            return Answer::Refused(code);
        }
        gate.votes.insert(voter, choice);
        let needs_quorum = matches!(subject, Subject::Call(_)) && choice == "approve";
        let votes_needed = if needs_quorum { self.rules.quorum - gate.votes.len() } else { 0 };
        if votes_needed == 0 {
            self.settle(number, Ended::Answered(choice));
        }
        Answer::Voted { votes_needed, is_recorded: true }
    }
}
