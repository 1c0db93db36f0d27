//! One history, and the promises that are checked along it.

use std::collections::BTreeSet;
use std::fmt::Debug;

use fastrand::Rng;
use gatewright::Keyword;
use gatewright::audit::{Checkpoint, NewestCheckpoint, Verify};
use gatewright::gating::{Budgets, Executions, Pending};
use gatewright::operations::Operation;
use gatewright::snapshot::TakeSnapshot;

use super::Tally;
use super::model::{Answer, Model};
use super::moves::{Move, random_rules};
use super::observed::Observed;
use super::rules::{AGENTS, BUDGET};
use crate::Placement;
use crate::recording::START_MS;

/// Reading settles what is due, so reading after every step would hide a step that fails to.
const STEPS_PER_COMPARISON: u8 = 40;
const REFUSALS_PER_SNAPSHOT: u8 = 16;
const MOVES_SHOWN: usize = 30;

pub struct Episode<'a> {
    rng: Rng,
    model: Model,
    observed: Observed<'a>,
    moves: Vec<Move>,
    /// Kept apart from the model, so that this promise does not rest on the model being right.
    have_run: BTreeSet<usize>,
    checkpoint: Option<Checkpoint>,
}

fn agree<T: PartialEq + Debug>(what: &str, expected: T, found: T) -> Result<(), String> {
    if expected != found {
        return Err(format!("{what}: expected {expected:?}, found {found:?}"));
    }
    Ok(())
}

impl<'a> Episode<'a> {
    pub fn begin(seed: u64, placement: Placement<'a>) -> Result<Self, String> {
        let mut rng = Rng::with_seed(seed);
        let rules = random_rules(&mut rng);
        let observed = Observed::open(rules, START_MS, placement).map_err(|error| error.message)?;
        let (moves, have_run, checkpoint) = Default::default();
        Ok(Self { rng, model: Model::new(rules, START_MS), observed, moves, have_run, checkpoint })
    }

    pub fn step(&mut self, tally: &mut Tally) -> Result<(), String> {
        let next = Move::random(&mut self.rng, &self.model);
        self.moves.push(next);
        let (expected, found) = (self.model.play(next), self.observed.play(next));
        let kind = match found {
            Answer::Claimed { number, .. } if !self.have_run.insert(number) => {
                return Err(format!("call {number} ran twice"));
            }
            Answer::Claimed { .. } => "runs",
            Answer::Call { status: word, .. } | Answer::Refused(word) => word,
            _ => "done",
        };
        *tally.entry((next.name(), kind)).or_default() += 1;
        agree("the answer", &expected, &found)?;
        if let (Move::Decide { .. }, Answer::Refused(_)) = (next, found) {
            self.refuse_again(next)?;
        }
        if self.rng.u8(..STEPS_PER_COMPARISON) == 0 {
            self.compare_all()?;
        }
        Ok(())
    }

    /// The first refusal may have settled what was due anyway, so the second is the one measured.
    fn refuse_again(&mut self, decision: Move) -> Result<(), String> {
        let is_thorough = self.rng.u8(..REFUSALS_PER_SNAPSHOT) == 0;
        let state = |episode: &Self| -> Result<_, String> {
            let snapshot = is_thorough.then(|| episode.ask(TakeSnapshot {})).transpose()?;
            Ok((episode.ask(NewestCheckpoint {})?, snapshot))
        };
        let before = state(self)?;
        self.observed.play(decision);
        if before != state(self)? {
            return Err("a refused decision changed the state".to_owned());
        }
        Ok(())
    }

    pub fn compare_all(&mut self) -> Result<(), String> {
        self.model.settle_what_is_due();
        let gates = self.model.gates.iter().enumerate();
        let open = gates.filter_map(|(number, gate)| gate.is_open().then_some(number));
        let pending = self.ask(Pending::default())?.into_iter();
        let listed = pending.map(|entry| self.observed.gates.number(entry.pending_id));
        agree("the open gates", Vec::from_iter(open), listed.collect())?;

        let executions = self.ask(Executions::default())?.into_iter();
        let statuses = self.model.calls.iter().map(|call| call.status);
        let listed = executions.map(|entry| entry.status.as_str());
        agree("the calls", Vec::from_iter(statuses), listed.collect())?;

        for agent in AGENTS {
            let left = BUDGET.saturating_sub(self.model.used(agent, None));
            let listed = self.ask(Budgets { agent: Some(agent.to_owned()), on_behalf_of: None })?;
            let listed = listed.iter().map(|entry| entry.remaining.to_string());
            agree("what is left of the budget", vec![left.to_string()], listed.collect())?;
        }

        let verification = self.ask(Verify { checkpoint: self.checkpoint })?;
        self.checkpoint = Some(verification.checkpoint);
        agree("the audit's fault", None, verification.message)
    }

    fn ask<O: Operation>(&self, request: O) -> Result<O::Answer, String> {
        self.observed.gatewright.execute(request).map_err(|error| error.message)
    }

    pub fn last_moves(&self) -> String {
        let shown =
            self.moves.iter().enumerate().skip(self.moves.len().saturating_sub(MOVES_SHOWN));
        shown.map(|(step, played)| format!("  {step}: {played:?}\n")).collect()
    }
}
