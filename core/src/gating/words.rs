//! The words for where something stands, and why.

use crate::keyword::keywords;

keywords! {
    /// Where a tool call stands.
    pub enum Status {
        // The order is part of the stored format.
        /// Refused before it could run.
        Denied = "denied",
        /// Waiting for a person.
        PendingApproval = "pending_approval",
        /// Allowed or approved, and not yet claimed.
        Approved = "approved",
        /// Claimed, with no report yet.
        Running = "running",
        Succeeded = "succeeded",
        Failed = "failed",
        /// It may have happened. It is not sent again until someone reconciles it.
        Unknown = "unknown",
        /// Rejected by a person, or cancelled. It did not run.
        Rejected = "rejected",
        /// Nobody decided in time. It did not run.
        Expired = "expired",
    }
}

keywords! {
    /// What an evaluation, a decision or an audited event led to.
    pub enum GatingOutcome {
        Allowed = "allowed",
        AllowedWithAudit = "allowed_with_audit",
        PendingApproval = "pending_approval",
        /// The action may be prepared, but not carried out.
        SafeDraft = "safe_draft",
        Denied = "denied",
        Approved = "approved",
        Running = "running",
        Succeeded = "succeeded",
        Failed = "failed",
        Unknown = "unknown",
        Rejected = "rejected",
        Expired = "expired",
        /// A step has its choice, and its run goes on.
        Answered = "answered",
        /// A step's run has ended.
        Aborted = "aborted",
        /// A change of settings took effect.
        Applied = "applied",
    }
}

impl From<Status> for GatingOutcome {
    fn from(status: Status) -> Self {
        match status {
            Status::Denied => Self::Denied,
            Status::PendingApproval => Self::PendingApproval,
            Status::Approved => Self::Approved,
            Status::Running => Self::Running,
            Status::Succeeded => Self::Succeeded,
            Status::Failed => Self::Failed,
            Status::Unknown => Self::Unknown,
            Status::Rejected => Self::Rejected,
            Status::Expired => Self::Expired,
        }
    }
}

keywords! {
    /// How a person was entitled to decide.
    pub enum ApproverBinding {
        /// In their own name.
        Principal = "principal",
        /// Through an id that the policy's `approvers` binds them to.
        Held = "held",
    }
}

keywords! {
    /// Why a call, an action or a gate did not take its usual course.
    pub enum Cause {
        ApprovalRejected = "approval_rejected",
        ApprovalTimeout = "approval_timeout",
        ApprovalExpired = "approval_expired",
        ApprovalRevoked = "approval_revoked",
        Cancelled = "cancelled",
        PolicyChanged = "policy_changed",
        ToolVersionChanged = "tool_version_changed",
        FingerprintChanged = "fingerprint_changed",
        GatewayDisabled = "gateway_disabled",
        AgentDisabled = "agent_disabled",
        ToolDisabled = "tool_disabled",
        PersonDisabled = "person_disabled",
        QueueFull = "queue_full",
        MessageFailed = "message_failed",
        ToolError = "tool_error",
        LeaseExpired = "lease_expired",
        Restored = "restored",
        ResultNotStored = "result_not_stored",
        Reconciled = "reconciled",
        RunAborted = "run_aborted",
        MemoryConflict = "memory_conflict",
        MemoryConflictContextMissing = "memory_conflict_context_missing",
        MemoryConflictLookupFailed = "memory_conflict_lookup_failed",
    }
}

impl Cause {
    /// The cause in words, followed by whatever else is known.
    pub(crate) fn explain(self, detail: Option<&str>) -> String {
        let words = match self {
            Self::ApprovalRejected => "an approver rejected this call",
            Self::ApprovalTimeout => "nobody decided on this call in time",
            Self::ApprovalExpired => "the permission for this call lapsed before it was used",
            Self::ApprovalRevoked => "the remembered approval that this call rested on was revoked",
            Self::Cancelled => "this call was cancelled before it ran",
            Self::PolicyChanged => "the policy changed before this call ran; submit it anew",
            Self::ToolVersionChanged => "the tool changed before this call ran; submit it anew",
            Self::FingerprintChanged => "the stored arguments are not those that were checked",
            Self::GatewayDisabled => "Gatewright is switched off",
            Self::AgentDisabled => "the agent is switched off",
            Self::ToolDisabled => "the tool is switched off",
            Self::PersonDisabled => "the person that the agent acts for is switched off",
            Self::QueueFull => "as many gates are open as `defaults.max_pending` permits",
            Self::MessageFailed => "the gate's message cannot be written",
            Self::ToolError => "the tool reported an error",
            Self::LeaseExpired => "the worker that claimed this call did not report back",
            Self::Restored => "this call was running when its snapshot was taken",
            Self::ResultNotStored => "the call ran, but its result cannot be kept",
            Self::Reconciled => "the outcome was established afterwards",
            Self::RunAborted => "the run was aborted",
            Self::MemoryConflict => "the action rests on a memory that is in conflict",
            Self::MemoryConflictContextMissing => {
                "conflicts exist, and no entity or topic is named"
            }
            Self::MemoryConflictLookupFailed => "the lookup of conflicts failed",
        };
        detail.map_or_else(|| words.to_owned(), |detail| format!("{words}: {detail}"))
    }
}
