//! The gates of workflow steps. We hold the gate; the host runs the workflow.

use std::sync::Arc;

use serde::Deserialize;

use super::gate::{Gate, Subject, run_index};
use super::input::check_name;
use super::{GateState, NotificationKind, Origin, Transaction};
use crate::audit::{About, AuditDetail};
use crate::canonical::{Document, Json};
use crate::policy::{Layout, Policy, RiskTier, Step};
use crate::text::{quoted, suggestion};
use crate::{Error, ErrorCode, Result};

/// A run has reached a step. Asking again gives the same gate, or its settlement.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct OpenGate {
    pub run_id: String,
    pub step: String,
    /// What the person is deciding about.
    pub preview: Option<Json>,
    /// What the gate's message refers to.
    pub values: Option<Json>,
    /// Who asks, for the audit; the run unless given.
    pub actor_id: Option<String>,
    pub origin: Option<Origin>,
}

fn step<'p>(policy: &'p Policy, name: &str) -> Result<&'p Step> {
    policy.step(name).ok_or_else(|| {
        let hint = suggestion(name, policy.step_names())
            .map(|meant| format!("; did you mean {}?", quoted(meant)));
        Error::new(
            ErrorCode::UnknownStep,
            format!("the policy has no step {}{}", quoted(name), hint.unwrap_or_default()),
        )
    })
}

impl Transaction<'_> {
    pub(crate) fn open_gate(&mut self, request: OpenGate) -> Result<Option<GateState>> {
        check_name("run_id", &request.run_id)?;
        check_name("step", &request.step)?;
        check_name("actor_id", &request.actor_id)?;
        Origin::check(request.origin.as_ref())?;
        self.carry_out_expiries(&request.run_id, "open_gate")?;
        let mut gates = self.draft.find_all::<Gate>(run_index(&request.run_id))?;
        gates.retain(|gate| self.is_kept(gate.finished_at_ms()));
        if let Some(earlier) = gates.iter().rfind(|gate| gate.action == request.step) {
            return self.gate_state(earlier).map(Some);
        }
        if let Some(aborted) = gates.iter().find(|gate| gate.aborted_its_run()) {
            let message = format!(
                "run {} was aborted at step {}, and opens no more gates",
                quoted(&request.run_id),
                quoted(&aborted.action)
            );
            return Err(Error::new(ErrorCode::RunAborted, message));
        }
        let gate = self.hold_step(request)?;
        gate.map(|gate| self.gate_state(&gate)).transpose()
    }

    fn hold_step(&mut self, request: OpenGate) -> Result<Option<Arc<Gate>>> {
        let catalog = Arc::clone(&self.catalog);
        let Step { gate: Some(gate), guards, .. } = step(&catalog.policy, &request.step)? else {
            return Ok(None);
        };
        self.check_queue()?;
        let values = request.values.as_ref().map_or_else(Document::empty_object, Json::to_document);
        let message = gate
            .message
            .as_ref()
            .map(|template| template.render(values.root(), Layout::Lines))
            .transpose()
            .map_err(|fault| {
                Error::new(
                    ErrorCode::MessageFailed,
                    format!(
                        "the message of step {} cannot be written: {fault}",
                        quoted(&request.step)
                    ),
                )
            })?;
        let about = About {
            action_id: self.mint_action_id(),
            pending_id: None,
            execution_id: None,
            actor_id: request.actor_id.unwrap_or_else(|| request.run_id.clone()),
            risk_tier: RiskTier::R3,
            origin: request.origin,
        };
        let subject = Subject::Step {
            run_id: request.run_id,
            preview: request.preview,
            guards: guards.clone(),
        };
        let gate = Gate {
            message,
            ..self.new_gate(about, request.step, subject, Arc::clone(&gate.settings))
        };
        self.open(gate, NotificationKind::Opened, AuditDetail::default()).map(Some)
    }

    /// A gate, once any expiry that is due in its run has been carried out.
    pub(super) fn gate_to_act_on(
        &mut self,
        pending_id: &str,
        operation: &str,
    ) -> Result<Arc<Gate>> {
        let gate = self.known_gate(pending_id)?;
        let Some(run_id) = gate.run_id() else { return Ok(gate) };
        self.carry_out_expiries(run_id, operation)?;
        self.draft.linked(gate.id.serial)
    }

    fn carry_out_expiries(&mut self, run_id: &str, operation: &str) -> Result<()> {
        let mut gates = self.draft.find_all::<Gate>(run_index(run_id))?;
        gates.retain(|gate| gate.expires_at_ms().is_some_and(|at_ms| at_ms <= self.now_ms));
        gates.sort_by_key(|gate| gate.deadline_at_ms);
        self.expire_steps(&gates, operation)
    }

    pub(super) fn expire_steps(&mut self, due: &[Arc<Gate>], operation: &str) -> Result<()> {
        for gate in due {
            // An earlier one may have aborted its run.
            let gate = self.draft.linked::<Gate>(gate.id.serial)?;
            if gate.is_open() {
                let expired = self.expire(Arc::unwrap_or_clone(gate), Some(operation))?;
                self.overdue.gates.push(expired);
            }
        }
        Ok(())
    }
}
