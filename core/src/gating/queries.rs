//! Looking at executions and gates.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::execution::Execution;
use super::gate::Gate;
use super::{
    ExecutionEntry, ExecutionId, GateState, GatingPendingEntry, Origin, Outcome, PendingId, Status,
    Transaction,
};
use crate::limits::POLL_INTERVAL_MS;
use crate::store::Index;
use crate::text::quoted;
use crate::{Error, ErrorCode, Result};

/// Asks where a call stands.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct StatusOf {
    pub execution_id: String,
    /// The agent that asks. Another agent's execution does not exist for it.
    pub agent: Option<String>,
}

/// Lists executions, oldest first unless asked otherwise.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Executions {
    pub status: Option<Status>,
    pub agent: Option<String>,
    /// All of them, unless given.
    pub limit: Option<u32>,
    /// The last one of the previous page.
    pub after_execution_id: Option<String>,
    pub newest_first: Option<bool>,
    /// Only this one.
    pub execution_id: Option<String>,
    /// The origin identities that the viewer may see. Calls with no origin are always shown.
    pub origins: Option<Vec<String>>,
}

/// Lists open gates, oldest first.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Pending {
    /// All of them, unless given.
    pub limit: Option<u32>,
    /// The last one of the previous page.
    pub after_pending_id: Option<String>,
    /// The origin identities that the viewer may see. Gates with no origin are always shown.
    pub origins: Option<Vec<String>>,
}

/// Asks for one gate, open or settled.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct GateById {
    pub pending_id: String,
}

/// One step of waiting for a call or a gate. It follows escalations.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Progress {
    /// An execution's id, or a gate's.
    pub id: String,
}

/// Where the thing that is waited for stands.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct ProgressReport {
    pub outcome: Option<Outcome>,
    pub gate: Option<GateState>,
    /// When to ask again. Null once the wait is over.
    pub retry_after_ms: Option<u64>,
}

impl Error {
    /// The error for a gate that does not exist, or that its asker may not know of.
    pub fn unknown_gate(id: &str) -> Self {
        Self::new(ErrorCode::UnknownPendingId, format!("no gate has the id {}", quoted(id)))
    }

    pub(crate) fn unknown_execution(id: &str) -> Self {
        Self::new(ErrorCode::UnknownExecutionId, format!("no execution has the id {}", quoted(id)))
    }
}

/// The serial at which a page begins.
fn page_start(field: &str, cursor: Option<&str>, serial: fn(&str) -> Option<u64>) -> Result<u64> {
    let Some(cursor) = cursor else { return Ok(0) };
    let last = serial(cursor).ok_or_else(|| {
        Error::invalid_request(format!("`{field}` is not an id from an earlier page"))
    })?;
    Ok(last.saturating_add(1))
}

impl Transaction<'_> {
    pub(super) fn execution(&mut self, text: &str) -> Result<Arc<Execution>> {
        let id = ExecutionId::parse(text).ok_or_else(|| Error::unknown_execution(text))?;
        let execution = self.draft.get::<Execution>(id.serial)?;
        execution
            .filter(|execution| execution.id == id && self.is_kept(execution.finished_at_ms()))
            .ok_or_else(|| Error::unknown_execution(text))
    }

    pub(super) fn find_gate(&mut self, text: &str) -> Result<Option<Arc<Gate>>> {
        let Some(id) = PendingId::parse(text) else { return Ok(None) };
        let gate = self.draft.get::<Gate>(id.serial)?;
        Ok(gate.filter(|gate| gate.id == id && self.is_kept(gate.finished_at_ms())))
    }

    pub(super) fn known_gate(&mut self, text: &str) -> Result<Arc<Gate>> {
        self.find_gate(text)?.ok_or_else(|| Error::unknown_gate(text))
    }

    pub(crate) fn status(&mut self, request: StatusOf) -> Result<Outcome> {
        let execution = self.execution(&request.execution_id)?;
        if request.agent.is_some_and(|agent| agent != execution.call.agent) {
            return Err(Error::unknown_execution(&request.execution_id));
        }
        Ok(self.outcome(&execution))
    }

    pub(crate) fn gate(&mut self, request: GateById) -> Result<GateState> {
        let gate = self.known_gate(&request.pending_id)?;
        self.gate_state(&gate)
    }

    pub(crate) fn progress(&mut self, Progress { id }: Progress) -> Result<ProgressReport> {
        let (outcome, gate, goes_on) = if id.starts_with(PendingId::PREFIX) {
            let mut gate = self.gate_to_act_on(&id, "wait")?;
            while let Some(successor) = gate.successor() {
                gate = self.known_gate(&successor.to_string())?;
            }
            (None, Some(self.gate_state(&gate)?), gate.is_open())
        } else {
            let execution = self.execution(&id)?;
            let goes_on = matches!(execution.status(), Status::PendingApproval | Status::Running);
            (Some(self.outcome(&execution)), None, goes_on)
        };
        Ok(ProgressReport { outcome, gate, retry_after_ms: goes_on.then_some(POLL_INTERVAL_MS) })
    }

    pub(crate) fn executions(&mut self, request: Executions) -> Result<Vec<ExecutionEntry>> {
        let cursor = request.after_execution_id.as_deref();
        let from =
            page_start("after_execution_id", cursor, |id| Some(ExecutionId::parse(id)?.serial))?;
        let is_wanted = |transaction: &Self, execution: &Execution| {
            request.status.is_none_or(|status| status == execution.status())
                && request.agent.as_ref().is_none_or(|agent| *agent == execution.call.agent)
                && Origin::is_visible(execution.call.origin.as_ref(), request.origins.as_deref())
                && transaction.is_kept(execution.finished_at_ms())
        };
        let index = request.status.map(Index::status);
        let page = if let Some(id) = &request.execution_id {
            let only = Some(self.execution(id)?).filter(|only| is_wanted(self, only));
            vec![only.ok_or_else(|| Error::unknown_execution(id))?]
        } else if request.newest_first == Some(true) {
            let end = from.checked_sub(1).unwrap_or(u64::MAX).min(self.head.last_serial + 1);
            self.page_back(index, 0..end, request.limit, is_wanted)?
        } else {
            self.page(index, from, request.limit, is_wanted)?
        };
        Ok(page.iter().map(|execution| execution.entry()).collect())
    }

    pub(crate) fn pending(&mut self, request: Pending) -> Result<Vec<GatingPendingEntry>> {
        let cursor = request.after_pending_id.as_deref();
        let from = page_start("after_pending_id", cursor, |id| Some(PendingId::parse(id)?.serial))?;
        let page = self.page(Some(Index::OPEN_GATES), from, request.limit, |_, gate: &Gate| {
            Origin::is_visible(gate.origin.as_ref(), request.origins.as_deref())
        })?;
        page.iter().map(|gate| self.entry(gate)).collect()
    }
}
