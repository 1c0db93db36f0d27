//! What can happen next. Calls and gates are numbered in the order that they were made.

use fastrand::Rng;

use super::model::Model;
use super::rules::{AGENTS, Rules};
use crate::generate::pick;

const AMOUNTS: [u64; 7] = [50, 100, 101, 500, 500, 900, 901];

/// A tool call. There are few different ones, so that they often meet.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ask {
    pub agent: &'static str,
    pub is_write: bool,
    pub amount: u64,
    pub key: Option<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Report {
    Succeeded,
    Failed,
    /// An exception, which says nothing of what happened.
    Raised,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ballot {
    Approve,
    /// Approves, for later calls too.
    Remember,
    /// Approves, with this amount.
    Edit(u64),
    Reject,
    Nonsense,
}

impl Ballot {
    pub fn choice(self) -> &'static str {
        match self {
            Self::Approve | Self::Remember | Self::Edit(_) => "approve",
            Self::Reject => "reject",
            Self::Nonsense => "maybe",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Move {
    Submit(Ask),
    /// A claim that no `Complete` follows is a crash.
    Start(Ask),
    Claim(usize),
    Renew(usize),
    Complete(usize, Report),
    Reconcile {
        call: usize,
        succeeded: bool,
    },
    Cancel(usize),
    Decide {
        gate: usize,
        person: &'static str,
        ballot: Ballot,
    },
    Revoke(usize),
    Evaluate,
    OpenGate {
        run: u8,
    },
    Sweep,
    SetRules(Rules),
    SetEnabled {
        agent: &'static str,
        enabled: bool,
    },
    ShiftClock {
        by_ms: i64,
    },
    /// Goes on in a new instance, from a snapshot.
    Restore,
}

pub fn random_rules(rng: &mut Rng) -> Rules {
    Rules {
        approval_above: pick(rng, &[100, 400]),
        quorum: pick(rng, &[1, 1, 2]),
        asks_treasury: rng.bool(),
        observes: rng.u8(..10) == 0,
    }
}

impl Move {
    pub fn random(rng: &mut Rng, model: &Model) -> Self {
        let ask = Ask {
            agent: pick(rng, &AGENTS),
            is_write: rng.u8(..5) > 0,
            amount: pick(rng, &AMOUNTS),
            key: (rng.u8(..3) == 0).then(|| rng.u8(..3)),
        };
        let (call, gate) = (recent(rng, model.calls.len()), recent(rng, model.gates.len()));
        let claimed = recent(rng, model.claims.len()).map(|claim| model.claims[claim]);
        let reports = [Report::Succeeded, Report::Succeeded, Report::Failed, Report::Raised];
        let chosen = match rng.u8(..100) {
            0..10 => None,
            10..20 => Some(Self::Start(ask)),
            20..35 => call.map(Self::Claim),
            35..37 => claimed.map(Self::Renew),
            37..47 => claimed.map(|call| Self::Complete(call, pick(rng, &reports))),
            47..52 => claimed.map(|call| Self::Reconcile { call, succeeded: rng.bool() }),
            52..54 => call.map(Self::Cancel),
            // When one that has run out is deleted is left open.
            54..55 => (model.precedents.last().filter(|it| it.until_ms > model.now_ms))
                .map(|it| Self::Revoke(it.gate)),
            55..80 => gate.map(|gate| Self::Decide {
                gate,
                person: pick(
                    rng,
                    &["ana", "ana", "ana", "raj", "raj", "lee", "Lee", "Ana", "zed", "zed"],
                ),
                ballot: match rng.u8(..10) {
                    0..4 => Ballot::Approve,
                    4..6 => Ballot::Remember,
                    6..8 => Ballot::Edit(pick(rng, &AMOUNTS)),
                    _ => pick(rng, &[Ballot::Reject, Ballot::Reject, Ballot::Nonsense]),
                },
            }),
            80..82 => Some(Self::Evaluate),
            82..85 => Some(Self::OpenGate { run: rng.u8(..6) }),
            85..87 => Some(Self::Sweep),
            87..88 => Some(Self::SetRules(random_rules(rng))),
            88..91 => Some(Self::SetEnabled { agent: ask.agent, enabled: rng.u8(..4) > 0 }),
            91..92 => Some(Self::Restore),
            // Whole minutes often land exactly on a deadline.
            _ => Some(Self::ShiftClock { by_ms: pick(rng, &[-5, -1, 1, 1, 1, 2, 5, 10]) * 60_000 }),
        };
        chosen.unwrap_or(Self::Submit(ask))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Submit(_) => "submit",
            Self::Start(_) => "start",
            Self::Claim(_) => "claim",
            Self::Renew(_) => "renew",
            Self::Complete(..) => "complete",
            Self::Reconcile { .. } => "reconcile",
            Self::Cancel(_) => "cancel",
            Self::Decide { ballot: Ballot::Edit(_), .. } => "edit",
            Self::Revoke(_) => "revoke",
            Self::Decide { .. } => "decide",
            Self::Evaluate => "evaluate",
            Self::OpenGate { .. } => "open_gate",
            Self::Sweep => "sweep",
            Self::SetRules(_) => "set_policy",
            Self::SetEnabled { .. } => "set_enabled",
            Self::ShiftClock { .. } => "clock",
            Self::Restore => "restore",
        }
    }
}

/// Mostly one of the last few, which are likely to be live.
fn recent(rng: &mut Rng, count: usize) -> Option<usize> {
    let oldest = if rng.u8(..4) == 0 { 0 } else { count.saturating_sub(3) };
    rng.choice(oldest..count)
}
