//! The instance under test, with its answers put in the model's terms.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use gatewright::canonical::{Digest, Json};
use gatewright::gating::*;
use gatewright::snapshot::TakeSnapshot;
use gatewright::{Gatewright, HostOptions, Keyword, Options, Policy, Result};
use serde_json::{Value, json};

use super::model::Answer;
use super::moves::{Ask, Ballot, Move, Report};
use super::rules::{REMEMBER_MS, REQUESTER, ROLE, Rules, TIMEOUT_MS};
use crate::Placement;

pub struct Observed<'a> {
    pub gatewright: Gatewright,
    pub calls: Numbering,
    pub gates: Numbering,
    tokens: BTreeMap<usize, String>,
    now_ms: Arc<AtomicU64>,
    placement: Placement<'a>,
}

/// Ids, in the order that they were first seen.
#[derive(Default)]
pub struct Numbering(Vec<String>);

impl Numbering {
    pub fn number(&mut self, id: impl Into<String>) -> usize {
        let id = id.into();
        self.0.iter().rposition(|known| *known == id).unwrap_or_else(|| {
            self.0.push(id);
            self.0.len() - 1
        })
    }

    pub fn id(&self, number: usize) -> String {
        self.0.get(number).cloned().unwrap_or_default()
    }
}

fn open(options: Options, now_ms: &Arc<AtomicU64>, placement: Placement<'_>) -> Result<Gatewright> {
    let mut placed = HostOptions {
        store: Some("memory".to_owned()),
        seed: Some(Digest::of("simulator")),
        ..HostOptions::default()
    };
    placement(&mut placed);
    let HostOptions { store, host_store, namespace, key, seed, .. } = placed;
    let now_ms = Arc::clone(now_ms);
    let clock = Arc::new(move || now_ms.load(Ordering::Relaxed));
    Gatewright::open(Options {
        store,
        host_store,
        namespace,
        key,
        seed,
        clock: Some(clock),
        ..options
    })
}

fn request(ask: Ask) -> Submit {
    let tool = if ask.is_write { "pay" } else { "look" };
    Submit {
        on_behalf_of: Some(REQUESTER.to_owned()),
        idempotency_key: ask.key.map(|key| key.to_string()),
        ..Submit::new(tool, json!({ "amount": ask.amount }), ask.agent)
    }
}

impl<'a> Observed<'a> {
    pub fn open(rules: Rules, now_ms: u64, placement: Placement<'a>) -> Result<Self> {
        let now_ms = Arc::new(AtomicU64::new(now_ms));
        let policy = Policy::parse(rules.text(), None)?;
        let gatewright = open(Options::in_memory(policy), &now_ms, placement)?;
        let (calls, gates, tokens) = Default::default();
        Ok(Self { gatewright, calls, gates, tokens, now_ms, placement })
    }

    pub fn play(&mut self, next: Move) -> Answer {
        self.perform(next).unwrap_or_else(|error| Answer::Refused(error.code.as_str()))
    }

    fn perform(&mut self, next: Move) -> Result<Answer> {
        let gw = self.gatewright.clone();
        let claim_on =
            |call| (self.calls.id(call), self.tokens.get(&call).cloned().unwrap_or_default());
        Ok(match next {
            Move::Submit(ask) => self.outcome(gw.execute(request(ask))?),
            Move::Start(ask) => self.claimed(gw.execute(Start(request(ask)))?),
            Move::Claim(call) => {
                self.claimed(gw.execute(Claim { execution_id: self.calls.id(call), tool: None })?)
            }
            Move::Renew(call) => {
                let (execution_id, token) = claim_on(call);
                self.outcome(gw.execute(Renew { execution_id, token })?)
            }
            Move::Complete(call, report) => {
                let (execution_id, token) = claim_on(call);
                let error = (report != Report::Succeeded).then(|| ToolFailure {
                    code: (report == Report::Failed).then(|| "declined".to_owned()),
                    ..ToolFailure::default()
                });
                self.outcome(gw.execute(Complete {
                    execution_id,
                    token,
                    error,
                    ..Complete::default()
                })?)
            }
            Move::Reconcile { call, succeeded } => self.outcome(gw.execute(Reconcile {
                execution_id: self.calls.id(call),
                status: if succeeded { Finding::Succeeded } else { Finding::Failed },
                result: None,
                by: None,
                reason: None,
            })?),
            Move::Cancel(call) => self.outcome(
                gw.execute(Cancel { execution_id: self.calls.id(call), ..Cancel::default() })?,
            ),
            Move::Decide { gate, person, ballot } => {
                let edit = if let Ballot::Edit(amount) = ballot { Some(amount) } else { None };
                let result = gw.execute(Decide {
                    pending_id: self.gates.id(gate),
                    approver_id: person.to_owned(),
                    decision: ballot.choice().to_owned(),
                    args: edit.map(|amount| Json::of(&json!({ "amount": amount }))).transpose()?,
                    remember_seconds: (ballot == Ballot::Remember).then_some(REMEMBER_MS / 1000),
                    ..Decide::default()
                })?;
                if let Some(id) = result.next_pending_id {
                    self.gates.number(id);
                }
                let votes_needed = result.votes_needed as usize;
                Answer::Voted { votes_needed, is_recorded: result.answer_recorded }
            }
            Move::Revoke(gate) => self.cancelled(
                gw.execute(Revoke { pending_id: self.gates.id(gate), ..Revoke::default() })?
                    .cancelled,
            ),
            Move::Evaluate => {
                let result = gw.execute(Evaluate {
                    action: "delete".to_owned(),
                    actor_id: REQUESTER.to_owned(),
                    risk_tier: "r3".to_owned(),
                    requested_approver: Some(ROLE.to_owned()),
                    approval_timeout_ms: Some(TIMEOUT_MS as f64),
                    ..Evaluate::default()
                })?;
                result.pending_id.map_or(Answer::Done, |id| self.gate(id, true))
            }
            Move::OpenGate { run } => {
                let (run_id, step) = (run.to_string(), "review".to_owned());
                let state = gw.execute(OpenGate { run_id, step, ..OpenGate::default() })?;
                state.map_or(Answer::Done, |state| {
                    self.gate(state.entry.pending_id, state.status == GateStatus::Open)
                })
            }
            Move::Sweep => gw.execute(Sweep::default()).map(|_| Answer::Done)?,
            Move::SetRules(rules) => self.cancelled(
                gw.execute(SetPolicy { text: rules.text(), ..SetPolicy::default() })?.cancelled,
            ),
            Move::SetEnabled { agent, enabled } => {
                let agent = Some(agent.to_owned());
                self.cancelled(
                    gw.execute(SetEnabled { enabled, agent, ..SetEnabled::default() })?.cancelled,
                )
            }
            Move::ShiftClock { by_ms } => {
                self.now_ms.fetch_add(by_ms.cast_unsigned(), Ordering::Relaxed);
                Answer::Done
            }
            Move::Restore => {
                let options =
                    Options { snapshot: Some(gw.execute(TakeSnapshot {})?), ..Options::default() };
                self.gatewright = open(options, &self.now_ms, self.placement)?;
                gw.close();
                Answer::Done
            }
        })
    }

    fn outcome(&mut self, outcome: Outcome) -> Answer {
        if let Some(id) = outcome.pending_id {
            self.gates.number(id);
        }
        let number = self.calls.number(outcome.execution_id);
        Answer::Call { number, status: outcome.status.as_str() }
    }

    fn claimed(&mut self, claimed: Claimed) -> Answer {
        let (Some(token), Some(args)) = (claimed.token, claimed.args) else {
            return self.outcome(claimed.outcome);
        };
        let number = self.calls.number(claimed.outcome.execution_id);
        self.tokens.insert(number, token);
        let args: Value = serde_json::from_str(args.as_str()).unwrap_or_default();
        Answer::Claimed { number, amount: args["amount"].as_u64().unwrap_or_default() }
    }

    fn gate(&mut self, id: PendingId, is_open: bool) -> Answer {
        Answer::Gate { number: self.gates.number(id), is_open }
    }

    fn cancelled(&mut self, ids: Vec<ExecutionId>) -> Answer {
        Answer::Cancelled(ids.into_iter().map(|id| self.calls.number(id)).collect())
    }
}
