//! The one error type. A refused call is not an error: it is a verdict or an outcome.

use std::fmt;

use serde::Serialize;

use crate::canonical::InputError;
use crate::keyword::keywords;
use crate::policy::Diagnostic;

/// The result of anything that can be misused or refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

keywords! {
    /// Why an operation was refused. These words are stable.
    pub enum ErrorCode {
        /// A request has a missing, unknown or mistyped field.
        InvalidRequest = "invalid_request",
        /// A value has no canonical form.
        InvalidArguments = "invalid_arguments",
        /// A policy cannot be read, or has errors.
        InvalidPolicy = "invalid_policy",
        /// A tool's input schema is not valid JSON Schema.
        InvalidSchema = "invalid_schema",
        /// A snapshot is damaged, inconsistent or from a newer version.
        InvalidSnapshot = "invalid_snapshot",
        /// The store holds a different policy.
        PolicyMismatch = "policy_mismatch",
        /// Neither the options nor the store have a policy.
        NoPolicy = "no_policy",
        /// No store is named, or it cannot be used.
        StoreUnavailable = "store_unavailable",
        /// A stored record cannot be read, or one that another refers to is missing.
        StoreDamaged = "store_damaged",
        /// A snapshot can only be restored into an empty store.
        StoreNotEmpty = "store_not_empty",
        /// The handle has been closed.
        Closed = "closed",
        /// No execution has this id, or it belongs to another agent.
        UnknownExecutionId = "unknown_execution_id",
        /// The token is not the one that `claim` gave for this execution, or no bearer token has this id.
        InvalidToken = "invalid_token",
        /// The execution's status does not permit this operation.
        WrongStatus = "wrong_status",
        /// No gate has this id.
        UnknownPendingId = "unknown_pending_id",
        /// The gate has been settled, with another answer or by another person.
        AlreadySettled = "already_settled",
        /// The gate's time was up.
        Expired = "expired",
        /// The answer is not one of the gate's choices.
        InvalidChoice = "invalid_choice",
        /// The person is a party to the request.
        SelfApprovalForbidden = "self_approval_forbidden",
        /// The person is not one of the gate's approvers.
        ApproverMismatch = "approver_mismatch",
        /// The gate has nobody to be escalated to.
        NoEscalationRoute = "no_escalation_route",
        /// The gate does not let the arguments be changed, or not in this way.
        EditNotAllowed = "edit_not_allowed",
        /// The policy denies the call with its edited arguments.
        EditDenied = "edit_denied",
        /// The gate does not remember this approval, or not for so long.
        RememberNotAllowed = "remember_not_allowed",
        /// As many gates are open as the policy permits.
        QueueFull = "queue_full",
        /// The policy has no step of this name.
        UnknownStep = "unknown_step",
        /// The run was aborted, so it opens no more gates.
        RunAborted = "run_aborted",
        /// A gate's message needs a value that was not given.
        MessageFailed = "message_failed",
        /// A grant is malformed, altered, expired or bound to another call.
        InvalidGrant = "invalid_grant",
        /// A fault in Gatewright itself.
        Internal = "internal",
    }
}

/// Misuse, a refused decision or a bad file.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(rename = "ErrorData"))]
pub struct Error {
    pub code: ErrorCode,
    /// One line, which names the cause.
    pub message: String,
    /// Every problem in a policy file.
    pub diagnostics: Vec<Diagnostic>,
    pub details: Option<Box<ErrorDetails>>,
}

/// What an error knows beyond its message. Fields that do not apply are absent.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct ErrorDetails {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_errors: Option<Vec<InputError>>,
    /// False for an answer that came too late.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer_recorded: Option<bool>,
    /// The deadline that an answer missed, in Unix milliseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expired_at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overdue_ms: Option<u64>,
}

impl Error {
    /// An error with only a code and a message.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), diagnostics: Vec::new(), details: None }
    }

    /// A request that is not of the form that its operation takes.
    pub fn invalid_request(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidRequest, message)
    }

    /// A value that has no canonical form.
    pub fn from_input_errors(code: ErrorCode, errors: Vec<InputError>) -> Self {
        Self::new(code, InputError::summary(&errors))
            .with_details(ErrorDetails { input_errors: Some(errors), ..ErrorDetails::default() })
    }

    /// A fault in Gatewright itself.
    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(ErrorCode::Internal, cause.to_string())
    }

    /// Whether an operation broke off, rather than being refused, so that nothing of it may be kept.
    pub fn is_failure(&self) -> bool {
        matches!(
            self.code,
            ErrorCode::StoreUnavailable | ErrorCode::StoreDamaged | ErrorCode::Internal
        )
    }

    pub(crate) fn with_details(self, details: ErrorDetails) -> Self {
        Self { details: Some(Box::new(details)), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
