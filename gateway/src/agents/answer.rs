//! The one object that answers every call.

use gatewright::canonical::{Digest, InputError, Json};
use gatewright::gating::{ExecutionId, Outcome, PendingId, Status};
use gatewright::{Error, Keyword};
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;

use super::STATUS_TOOL;
use crate::server::for_outsiders;

#[derive(Serialize)]
pub(super) struct Answer {
    pub(super) status: Status,
    /// Null if the call was turned away before anything was recorded.
    pub(super) execution_id: Option<ExecutionId>,
    result: Option<Json>,
    pub(super) code: Option<String>,
    pub(super) message: Option<String>,
    approval_url: Option<String>,
    input_errors: Option<Vec<InputError>>,
    pending_id: Option<PendingId>,
    fingerprint: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    edited_args: Option<Json>,
    #[serde(skip)]
    attachments: Option<Json>,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        let advice = match outcome.status {
            Status::PendingApproval => {
                Some("A person must approve this call, and it then runs by itself.")
            }
            Status::Approved => Some("This call is approved, and runs by itself."),
            Status::Running => Some("This call is running already."),
            _ => None,
        };
        let advice = advice.map(|advice| {
            let note = outcome
                .message
                .as_ref()
                .map_or_default(|it| format!("{}. ", it.trim_end_matches('.')));
            format!("{note}{advice} Do not send it again; ask {STATUS_TOOL} for its outcome.")
        });
        Self {
            // An agent has the same to do in either case, and so one word for both.
            status: if outcome.status == Status::Running {
                Status::Approved
            } else {
                outcome.status
            },
            execution_id: Some(outcome.execution_id),
            result: outcome.result,
            code: outcome.code,
            message: advice.or(outcome.message),
            approval_url: outcome.approval_url,
            input_errors: outcome.input_errors,
            pending_id: outcome.pending_id,
            fingerprint: outcome.fingerprint,
            retry_after_ms: outcome.retry_after_ms,
            edited_args: outcome.edited_args,
            attachments: outcome.attachments,
        }
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        Self::denied(error.code.as_str(), for_outsiders(error).message)
    }
}

impl Answer {
    pub(super) fn denied(code: &str, message: impl Into<String>) -> Self {
        Self {
            status: Status::Denied,
            execution_id: None,
            result: None,
            code: Some(code.to_owned()),
            message: Some(message.into()),
            approval_url: None,
            input_errors: None,
            pending_id: None,
            fingerprint: None,
            retry_after_ms: None,
            edited_args: None,
            attachments: None,
        }
    }

    /// For a question about a call. A store that fails does not say that the call did not run.
    pub(super) fn unanswered(error: Error) -> Self {
        let status = if error.is_failure() { Status::Unknown } else { Status::Denied };
        Self { status, ..error.into() }
    }

    /// For a call that was sent, when the store would not take the report.
    pub(super) fn unrecorded(execution_id: ExecutionId, error: Error) -> Self {
        let message =
            "the call was sent, but its outcome could not be recorded; do not send it again";
        Self {
            status: Status::Unknown,
            execution_id: Some(execution_id),
            message: Some(message.to_owned()),
            ..error.into()
        }
    }

    pub(super) fn into_result(self) -> serde_json::Result<CallToolResult> {
        let text = serde_json::to_string(&self)?;
        let attachments: Vec<_> =
            self.attachments.as_ref().map_or(Ok(Vec::new()), Json::to_typed)?;
        // A result of the greatest depth is too deep for the library, and comes as text alone.
        let structured = serde_json::from_str(&text).ok();
        let mut result =
            CallToolResult::success([vec![ContentBlock::text(text)], attachments].concat());
        result.structured_content = structured;
        result.is_error = Some(!matches!(
            self.status,
            Status::Succeeded | Status::PendingApproval | Status::Approved
        ));
        Ok(result)
    }
}
