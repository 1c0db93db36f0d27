//! The model's gates.

use std::collections::BTreeMap;

use super::{Answer, Model, Precedent, Stop};
use crate::simulator::moves::{Ask, Ballot};
use crate::simulator::rules::{APPROVERS, REMEMBER_MS, REQUESTER, TIMEOUT_MS, TREASURER};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Call(usize, Stop),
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
    /// Each person's latest, by their name in lower case.
    votes: BTreeMap<String, Ballot>,
    ended: Option<Ended>,
}

impl Gate {
    pub fn is_open(&self) -> bool {
        self.ended.is_none()
    }

    /// The answer if this person's ballot is not to be counted.
    fn turn_away(&self, person: &str, ballot: Ballot) -> Option<Answer> {
        let settled = |is_recorded| Answer::Voted { votes_needed: 0, is_recorded };
        let is_step = matches!(self.subject, Subject::Step { .. });
        let is_repeat = self.votes.get(&person.to_lowercase()) == Some(&ballot);
        let is_party = person.eq_ignore_ascii_case(REQUESTER);
        Some(Answer::Refused(match (self.ended, self.subject) {
            _ if ballot == Ballot::Nonsense => "invalid_choice",
            (Some(Ended::TimedOut), _) if is_step && ballot == Ballot::Reject => {
                return Some(settled(false));
            }
            (Some(Ended::TimedOut), _) => "expired",
            (Some(Ended::Answered(choice)), _) if choice == ballot.choice() && is_repeat => {
                return Some(settled(true));
            }
            (Some(_), _) => "already_settled",
            (_, Subject::Call(..)) if is_party => "self_approval_forbidden",
            (_, Subject::Action) if is_party && ballot != Ballot::Reject => {
                "self_approval_forbidden"
            }
            (_, Subject::Call(_, Stop::Treasury)) if person != TREASURER => "approver_mismatch",
            (_, Subject::Action | Subject::Call(_, Stop::Finance { .. }))
                if !APPROVERS.contains(&person) =>
            {
                "approver_mismatch"
            }
            (_, Subject::Call(_, Stop::ROUTINE)) => return None,
            _ if ballot == Ballot::Remember => "remember_not_allowed",
            _ => return None,
        }))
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
        if let Subject::Call(call, _) = self.gates[number].subject {
            self.settle_call(call, ended);
        }
    }

    pub(super) fn decide(&mut self, number: usize, person: &str, ballot: Ballot) -> Answer {
        let subject = self.gates[number].subject;
        self.expire(|other| other == subject);
        if let Some(answer) = self.gates[number].turn_away(person, ballot) {
            return answer;
        }
        match (ballot, subject) {
            (Ballot::Edit(amount), Subject::Call(call, _)) if amount == self.calls[call].amount => {
            }
            (Ballot::Edit(amount), Subject::Call(call, Stop::Finance { .. })) => {
                return self.edit(number, call, person, amount);
            }
            (Ballot::Edit(_), _) => return Answer::Refused("edit_not_allowed"),
            _ => {}
        }
        let votes = &mut self.gates[number].votes;
        votes.insert(person.to_lowercase(), ballot);
        let has_quorum = matches!(subject, Subject::Call(_, Stop::Finance { .. }));
        let votes_needed = if has_quorum && ballot != Ballot::Reject {
            self.rules.quorum - votes.len()
        } else {
            0
        };
        if votes_needed == 0 {
            if let Subject::Call(call, _) = subject
                && votes.values().all(|cast| *cast == Ballot::Remember)
            {
                let ask = Ask { amount: self.calls[call].amount, ..self.calls[call].ask };
                self.precedents.push(Precedent {
                    gate: number,
                    until_ms: self.now_ms + REMEMBER_MS,
                    ask,
                });
            }
            self.settle(number, Ended::Answered(ballot.choice()));
        }
        Answer::Voted { votes_needed, is_recorded: true }
    }

    fn edit(&mut self, number: usize, call: usize, person: &str, amount: u64) -> Answer {
        let Some(mut stops) = self.route(Ask { amount, ..self.calls[call].ask }, Some(call)) else {
            return Answer::Refused("edit_denied");
        };
        let is_same_gate = matches!(stops.first(), Some(Stop::Finance { .. }));
        if is_same_gate && self.rules.quorum == 1 {
            stops.remove(0);
        }
        (self.calls[call].amount, self.calls[call].stops_ahead) = (amount, stops);
        self.gates[number].votes = [(person.to_lowercase(), Ballot::Edit(amount))].into();
        self.settle(number, Ended::Answered("approve"));
        if is_same_gate && self.rules.quorum > 1 {
            let successor = self.gates.len() - 1;
            self.gates[successor].votes.insert(person.to_lowercase(), Ballot::Approve);
        }
        Answer::Voted { votes_needed: 0, is_recorded: true }
    }
}
