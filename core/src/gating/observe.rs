//! Observe mode: a call is judged as usual, the judgement is recorded, and the call runs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::execution::{Ending, Execution};
use super::route::Route;
use super::{GatingOutcome, Transaction};
use crate::Result;
use crate::audit::{AuditDetail, EventType};
use crate::limits::UNGATED_CLAIM_SECONDS;
use crate::policy::Mode;

/// What the policy would have done with a call, had it been enforced.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Observation {
    /// `allowed`, `pending_approval` or `denied`.
    pub would: GatingOutcome,
    pub code: Option<String>,
    pub message: Option<String>,
}

impl Transaction<'_> {
    pub(super) fn is_observing(&self) -> bool {
        self.current_policy().settings().mode == Mode::Observe
    }

    pub(super) fn observe(
        &mut self,
        mut execution: Execution,
        judged: Result<Route, Ending>,
    ) -> Result<Arc<Execution>> {
        let observation = match judged {
            Ok(Route { reservations, stops }) => {
                execution.reservations = reservations;
                let would = match stops.is_empty() {
                    true => GatingOutcome::Allowed,
                    false => GatingOutcome::PendingApproval,
                };
                let message = stops.into_iter().next().and_then(|stop| stop.note);
                Observation { would, code: None, message }
            }
            Err(Ending { code, message, .. }) => {
                Observation { would: GatingOutcome::Denied, code, message }
            }
        };
        let (code, would) = (observation.code.clone(), Some(observation.would));
        let call = Arc::make_mut(&mut execution.call);
        call.observed = Some(observation);
        if let Some(terms) = &mut call.terms {
            // Neither a retry nor a part of the result is held back.
            (terms.idempotent, terms.output) = (true, None);
        }
        let detail = AuditDetail { code, would, ..execution.introduction() };
        self.allow(execution, self.after(UNGATED_CLAIM_SECONDS), EventType::CallObserved, detail)
    }
}
