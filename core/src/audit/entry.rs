//! One audit entry. It holds fingerprints, and never arguments or results.
//!
//! Fields are declared in alphabetical order, so that serializing an entry gives its canonical
//! text at once.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::canonical::Digest;
use crate::gating::{
    ActionId, ApproverBinding, AuditId, Disposition, ExecutionId, GatingOutcome, Origin, PendingId,
    Scope, Status, TokenId,
};
use crate::keyword::keywords;
use crate::policy::RiskTier;
use crate::store::{Index, Postings, Stored};
use crate::{Error, Result};

keywords! {
    /// What happened.
    pub enum EventType {
        CallDenied = "call_denied",
        CallAllowed = "call_allowed",
        /// It was let through in observe mode, whatever the policy says.
        CallObserved = "call_observed",
        /// It was let through on a remembered approval.
        ApprovalReused = "approval_reused",
        CallClaimed = "call_claimed",
        /// The check at claim failed.
        ClaimRefused = "claim_refused",
        GrantIssued = "grant_issued",
        CallCompleted = "call_completed",
        /// An approval was not used in time.
        ApprovalLapsed = "approval_lapsed",
        /// A claimer did not report back.
        ClaimLapsed = "claim_lapsed",
        CallReconciled = "call_reconciled",
        /// A second account of a call that had been `unknown`. The first stands.
        LateReport = "late_report",
        Evaluated = "evaluated",
        ConflictBlocked = "conflict_blocked",
        MemoryConflictLookupFailed = "memory_conflict_lookup_failed",
        PendingCreated = "pending_created",
        ApprovalNotification = "approval_notification",
        ReminderDue = "reminder_due",
        /// An answer that does not yet make the quorum.
        VoteRecorded = "vote_recorded",
        ApprovalDecided = "approval_decided",
        ArgumentsEdited = "arguments_edited",
        ApprovalRemembered = "approval_remembered",
        /// A remembered approval was ended by a person, or by a change.
        ApprovalRevoked = "approval_revoked",
        RejectionDecided = "rejection_decided",
        EscalationDecided = "escalation_decided",
        StepAnswered = "step_answered",
        /// An action's time ran out.
        TimeoutFallback = "timeout_fallback",
        /// A call's or a step's time ran out.
        GateExpired = "gate_expired",
        Cancelled = "cancelled",
        PolicyChanged = "policy_changed",
        ToolRegistered = "tool_registered",
        SwitchChanged = "switch_changed",
        TokenIssued = "token_issued",
        TokenRevoked = "token_revoked",
        ConflictSet = "conflict_set",
        ConflictCleared = "conflict_cleared",
        AuditPruned = "audit_pruned",
    }
}

/// One change of state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct GatingAuditEntry {
    #[serde(flatten)]
    pub event: AuditEvent,
    /// The fingerprint of this entry without its `hash`.
    pub hash: Digest,
}

/// All of an entry that its hash covers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct AuditEvent {
    pub action_id: ActionId,
    /// The agent, actor or run; for a change of settings, whoever made it, or `host`.
    pub actor_id: String,
    pub audit_id: AuditId,
    pub detail: AuditDetail,
    pub event_type: EventType,
    pub execution_id: Option<ExecutionId>,
    pub origin: Option<Origin>,
    pub outcome: GatingOutcome,
    pub pending_id: Option<PendingId>,
    pub previous_hash: Digest,
    /// For a call or a step: `r3` if it waited for a person, and otherwise `r0`.
    pub risk_tier: RiskTier,
    /// The entry's place in the chain, from 1.
    pub sequence: u64,
    pub timestamp_ms: u64,
}

macro_rules! detail {
    ($($(#[$meta:meta])* $field:ident: $type:ty,)+) => {
        /// What is particular to an event. Fields that do not apply are absent.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        pub struct AuditDetail {
            $($(#[$meta])* #[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)+
        }
    };
}

detail! {
    /// The tool, action or step.
    action: String,
    approver_binding: ApproverBinding,
    /// The id under which the person decided.
    approver_id: String,
    code: String,
    deadline_at_ms: u64,
    /// The person who decided, cancelled or reconciled.
    deciding_principal: String,
    decision: String,
    delivery_id: String,
    disposition: Disposition,
    enabled: bool,
    enacted_via: String,
    entity: String,
    fingerprint: Digest,
    /// The guard that aborted a run.
    guard: String,
    /// What was registered or switched, or whom a token is for.
    name: String,
    next_pending_id: PendingId,
    on_behalf_of: String,
    policy_version: Digest,
    /// What the arguments were before an edit.
    previous_fingerprint: Digest,
    /// How many entries were pruned.
    pruned: u64,
    reason: String,
    reminder: u64,
    /// The status that a late report gave.
    reported: Status,
    requested_approver: String,
    /// The gate whose remembered approval let a call through.
    rests_on: PendingId,
    route_id: String,
    rule: Arc<str>,
    run_id: String,
    scope: Scope,
    token_id: TokenId,
    tool_version: Digest,
    topic: String,
    /// What would have happened, but for observe mode.
    would: GatingOutcome,
}

/// What an entry is about.
pub(crate) struct About {
    pub(crate) action_id: ActionId,
    pub(crate) pending_id: Option<PendingId>,
    pub(crate) execution_id: Option<ExecutionId>,
    pub(crate) actor_id: String,
    pub(crate) risk_tier: RiskTier,
    pub(crate) origin: Option<Origin>,
}

impl AuditEvent {
    pub(super) fn fingerprint(&self) -> Result<Digest> {
        let mut text = Vec::with_capacity(1024);
        serde_json::to_writer(&mut text, self).map_err(Error::internal)?;
        Ok(Digest::of(text))
    }
}

impl Stored for GatingAuditEntry {
    fn id(&self) -> u128 {
        self.event.sequence.into()
    }

    fn postings(&self) -> Postings {
        self.event
            .execution_id
            .map(|id| (Index::timeline(id.serial), self.event.sequence))
            .into_iter()
            .collect()
    }
}
