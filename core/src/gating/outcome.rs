//! How a tool call is shown: to its agent, and in a list for people.

use std::sync::Arc;

use serde::Serialize;

use super::execution::{Ending, Execution, Resolver};
use super::secrets::masked;
use super::{ExecutionId, Observation, Origin, PendingId, Status, Transaction};
use crate::canonical::{Digest, InputError, Json};
use crate::text::visible_lines;

/// The answer to a tool call.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Outcome {
    pub status: Status,
    pub execution_id: ExecutionId,
    /// The call's gate, if it needed approval.
    pub pending_id: Option<PendingId>,
    /// What the tool returned, limited to its `output` fields.
    pub result: Option<Json>,
    /// `result` is all that the tool returned: it has no `output` fields, and it could be kept.
    pub is_whole: bool,
    /// A stable word for why the call did not simply succeed.
    pub code: Option<String>,
    pub message: Option<String>,
    /// Where a person can decide, while the call waits.
    pub approval_url: Option<String>,
    pub input_errors: Option<Vec<InputError>>,
    pub fingerprint: Option<Digest>,
    /// The id of the rule that decided.
    pub rule: Option<Arc<str>>,
    /// How long until a call that met a rate limit, the quota or a budget could pass.
    pub retry_after_ms: Option<u64>,
    /// The arguments as an approver changed them, with `secret` fields masked. These are what runs.
    pub edited_args: Option<Json>,
    /// In observe mode, what would have happened.
    pub observed: Option<Observation>,
    /// What a gateway kept beside the result, such as images.
    #[serde(skip)]
    pub attachments: Option<Json>,
}

/// A tool call, as people see it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct ExecutionEntry {
    pub execution_id: ExecutionId,
    pub status: Status,
    pub tool: String,
    pub agent: String,
    pub on_behalf_of: Option<String>,
    /// With `secret` fields masked. Null once a call that needed no approval has finished.
    pub args: Option<Json>,
    pub fingerprint: Option<Digest>,
    pub rule: Option<Arc<str>>,
    pub pending_id: Option<PendingId>,
    pub code: Option<String>,
    pub message: Option<String>,
    pub origin: Option<Origin>,
    pub rationale: Option<String>,
    /// The gate whose remembered approval let the call through.
    pub rests_on: Option<PendingId>,
    pub observed: Option<Observation>,
    pub submitted_at_ms: u64,
    pub ended_at_ms: Option<u64>,
}

impl Execution {
    fn message(&self) -> Option<String> {
        let Some(ending) = self.ending() else { return self.call.note.clone() };
        let message = ending.message.as_deref()?;
        if !self.blocks_twins() {
            return Some(message.to_owned());
        }
        Some(format!(
            "{}. The call may have taken effect, so it will not be sent again. Once a person has \
             checked, `reconcile` execution {} as succeeded or failed",
            message.trim_end_matches('.'),
            self.id
        ))
    }

    fn has_whole_result(&self) -> bool {
        let is_tools_own = |ending: &Ending| {
            ending.status == Status::Succeeded
                && ending.code.is_none()
                && ending.resolver != Some(Resolver::Person)
        };
        self.ending().is_some_and(is_tools_own) && self.call.output_fields().is_none()
    }

    pub(super) fn masked_args(&self) -> Option<Json> {
        self.args.as_ref().map(|args| masked(args, self.call.secret_fields()))
    }

    pub(super) fn entry(&self) -> ExecutionEntry {
        let call = &self.call;
        let shown = |text: &str| visible_lines(text).into_owned();
        ExecutionEntry {
            execution_id: self.id,
            status: self.status(),
            tool: call.tool.clone(),
            agent: call.agent.clone(),
            on_behalf_of: call.on_behalf_of.clone(),
            args: self.masked_args(),
            fingerprint: call.fingerprint,
            rule: call.rule.clone(),
            pending_id: self.gates.last().copied(),
            code: self.ending().and_then(|ending| ending.code.clone()),
            message: self.message().as_deref().map(shown),
            origin: call.origin.clone(),
            rationale: call.rationale.as_deref().map(shown),
            rests_on: self.rests_on,
            observed: call.observed.clone(),
            submitted_at_ms: call.submitted_at_ms,
            ended_at_ms: self.ending().map(|ending| ending.at_ms),
        }
    }
}

impl Transaction<'_> {
    pub(super) fn outcome(&self, execution: &Execution) -> Outcome {
        let (status, ending) = (execution.status(), execution.ending());
        let pending_id = execution.gates.last().copied();
        let open_gate = pending_id.filter(|_| status == Status::PendingApproval);
        Outcome {
            status,
            execution_id: execution.id,
            pending_id,
            result: ending.and_then(|ending| ending.result.clone()),
            is_whole: execution.has_whole_result(),
            code: ending.and_then(|ending| ending.code.clone()),
            message: execution.message(),
            approval_url: open_gate.and_then(|id| self.approval_url(id)),
            input_errors: ending.and_then(|ending| ending.input_errors.clone()),
            fingerprint: execution.call.fingerprint,
            rule: execution.call.rule.clone(),
            retry_after_ms: ending.and_then(|ending| ending.retry_after_ms),
            edited_args: execution.is_edited().then(|| execution.masked_args()).flatten(),
            observed: execution.call.observed.clone(),
            attachments: ending.and_then(|ending| ending.attachments.clone()),
        }
    }

    pub(super) fn approval_url(&self, id: PendingId) -> Option<String> {
        let template = self.identity.host.approval_url.as_ref()?;
        Some(template.replace("{pending_id}", &id.to_string()))
    }
}
