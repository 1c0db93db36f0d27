//! What lies between a call that a rule has let through and its run: budgets, and gates in turn.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::budgets::{Overrun, Reservation};
use super::execution::{Ending, Execution, RecordedCall};
use super::gate::{Gate, Subject};
use super::secrets::masked;
use super::{Cause, NotificationKind, Status, Transaction, Vote};
use crate::Result;
use crate::canonical::{Document, Json, Limits};
use crate::policy::{self, DenialCode, GateSettings, Layout, Permit};

/// A call with its arguments in their exact form, each part both as text and as a tree.
pub(super) struct Proposal<'a> {
    pub(super) call: &'a RecordedCall,
    pub(super) args: (&'a Json, &'a Document),
    pub(super) context: Option<(&'a Json, &'a Document)>,
}

#[derive(Default)]
pub(super) struct Route {
    pub(super) reservations: Vec<Reservation>,
    pub(super) stops: Vec<Stop>,
}

/// A gate that a call must pass, frozen before it opens.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stop {
    pub(super) settings: Arc<GateSettings>,
    pub(super) message: Option<String>,
    /// The rule's reason, its doubt, and the budgets that the call would exceed.
    pub(super) note: Option<String>,
    /// An editor's own, where the edit needs more.
    pub(super) votes: Vec<Vote>,
}

impl Transaction<'_> {
    /// Plans a call's route, and changes nothing. The inner error is a denial.
    pub(super) fn route(
        &mut self,
        proposal: &Proposal<'_>,
        permit: &Permit<'_>,
        replaced: &[Reservation],
    ) -> Result<Result<Route, Ending>> {
        let (catalog, Proposal { call, args: (_, args), context }) =
            (Arc::clone(&self.catalog), proposal);
        let (mut reservations, mut overruns) = (Vec::new(), Vec::new());
        for charge in catalog.policy.charges(&call.header(context.map(|(_, tree)| tree)), args) {
            let (reservation, overrun) = self.weigh(charge, call, replaced)?;
            reservations.push(reservation);
            overruns.extend(overrun);
        }
        let denied = Ending::new(Status::Denied, self.now_ms);
        if let Some(overrun) = overruns.iter().find(|overrun| overrun.budget.gate.is_none()) {
            let denial = denied.by_check(DenialCode::BudgetExceeded, overrun.message.clone());
            return Ok(Err(Ending { retry_after_ms: overrun.wait_ms, ..denial }));
        }
        let gates = gates_in_turn(permit, &overruns);
        if gates.is_empty() {
            return Ok(Ok(Route { reservations, stops: Vec::new() }));
        }
        if call.on_behalf_of.is_none() && gates.iter().any(|gate| gate.settings.self_confirm) {
            let message = "the person that the agent acts for must confirm this call; name them in `on_behalf_of`";
            return Ok(Err(denied.by_check(DenialCode::OnBehalfOfNotAllowed, message.to_owned())));
        }
        let notes = permit.message.iter().chain(overruns.iter().map(|overrun| &overrun.message));
        let note = notes.cloned().reduce(|first, next| format!("{first}; {next}"));
        let is_routine = permit.is_sure && overruns.is_empty();
        let stops = gates.into_iter().map(|gate| proposal.stop_at(gate, &note, is_routine));
        Ok(match stops.collect() {
            Ok(stops) => Ok(Route { reservations, stops }),
            Err(fault) => Err(denied.because(Cause::MessageFailed, Some(&fault))),
        })
    }

    /// Opens the last of an execution's gates.
    pub(super) fn open_stop(&mut self, execution: &Execution, stop: Stop) -> Result<Arc<Gate>> {
        let Stop { settings, message, note, votes } = stop;
        let subject = Subject::Call { execution_id: execution.id };
        let gate = Gate {
            message,
            note,
            votes,
            rationale: execution.call.rationale.clone(),
            ..self.new_gate(execution.about(), execution.call.tool.clone(), subject, settings)
        };
        self.open(gate, NotificationKind::Opened, execution.introduction())
    }
}

/// The rule's gate, and then each budget's that other people decide.
fn gates_in_turn<'p>(permit: &Permit<'p>, overruns: &[Overrun<'p>]) -> Vec<&'p policy::Gate> {
    let mut gates = Vec::from_iter(permit.gate);
    let (loose, named): (Vec<_>, Vec<_>) =
        overruns.iter().map(|overrun| overrun.budget).partition(|budget| budget.is_any_gate_enough);
    for gate in named.into_iter().filter_map(|budget| budget.gate.as_deref()) {
        if !gates.iter().any(|earlier| earlier.settings.is_decided_like(&gate.settings)) {
            gates.push(gate);
        }
    }
    if gates.is_empty() {
        gates.extend(loose.first().and_then(|budget| budget.gate.as_deref()));
    }
    gates
}

impl Proposal<'_> {
    /// Only a routine call's approval is remembered, or given by one that was: not one in doubt,
    /// nor one over a budget. The error is why the gate's message cannot be written.
    fn stop_at(
        &self,
        gate: &policy::Gate,
        note: &Option<String>,
        is_routine: bool,
    ) -> Result<Stop, String> {
        let render = |template: &policy::Template| {
            template.render(self.message_values().root(), Layout::OneLine)
        };
        let mut settings = Arc::clone(&gate.settings);
        // A field that is absent, as a misspelt one always is, would tell no two calls apart.
        let is_told_apart = |remember: &policy::Remember| {
            remember.fields.iter().all(|field| self.args.1.at(field).is_some())
        };
        if settings.remember.as_ref().is_some_and(|it| !(is_routine && is_told_apart(it))) {
            Arc::make_mut(&mut settings).remember = None;
        }
        let message = gate.message.as_ref().map(render).transpose()?;
        Ok(Stop { settings, message, note: note.clone(), votes: Vec::new() })
    }

    /// What a call's message may refer to, with no secret in it.
    fn message_values(&self) -> Document {
        let (call, args) = (self.call, masked(self.args.0, self.call.secret_fields()));
        let values = Document::build(Limits::ENVELOPE, |builder| {
            builder.open_object()?;
            for (key, text) in [
                ("agent", Some(&call.agent)),
                ("on_behalf_of", call.on_behalf_of.as_ref()),
                ("tool", Some(&call.tool)),
            ] {
                text.map_or(Ok(()), |text| builder.key(key).and_then(|()| builder.text(text)))?;
            }
            for (key, json) in [("args", Some(&args)), ("context", self.context.map(|it| it.0))] {
                json.map_or(Ok(()), |json| {
                    builder.key(key).and_then(|()| builder.json(json.as_str().as_bytes()))
                })?;
            }
            builder.close()
        });
        values.unwrap_or_default()
    }
}
