//! How a gate is shown to people.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::execution::Execution;
use super::gate::{Gate, Subject};
use super::{ActionId, ExecutionId, Origin, PendingId, ResolvedBy, Settlement, Transaction, Vote};
use crate::Result;
use crate::canonical::{Digest, FieldPath, Json};
use crate::keyword::keywords;
use crate::policy::{OnExpiry, RiskTier};
use crate::text::{visible_json, visible_lines};

keywords! {
    /// What a gate holds back.
    pub enum SubjectKind {
        Call = "call",
        Action = "action",
        Step = "step",
    }
}

keywords! {
    /// Where a gate stands.
    pub enum GateStatus {
        Open = "open",
        /// A choice stands: a person's, or a step's default.
        Answered = "answered",
        /// It was handed on to another approver.
        Escalated = "escalated",
        /// Its time ran out with no choice.
        Expired = "expired",
        Cancelled = "cancelled",
    }
}

/// A gate, as an approver sees it. A field that is unknown, or another subject's, is null.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct GatingPendingEntry {
    pub pending_id: PendingId,
    pub action_id: ActionId,
    pub subject: SubjectKind,
    /// The name of the tool, action or step.
    pub action: String,
    /// Who asked. It never stands in for the approver.
    pub actor_id: String,
    pub risk_tier: RiskTier,
    pub requested_approver: Option<String>,
    pub approval_recipient: Option<String>,
    pub approval_channel: Option<String>,
    /// The notifier's own reference. It does not say that anyone has read the request.
    pub approval_route_id: Option<String>,
    pub approval_delivery_id: Option<String>,
    pub approval_url: Option<String>,
    pub created_at_ms: u64,
    pub deadline_at_ms: Option<u64>,
    /// The deadline came before any answer.
    pub expired: bool,
    /// The actor's own words, with hidden characters escaped.
    pub rationale: Option<String>,
    pub origin: Option<Origin>,
    /// The gate's question, with hidden characters escaped.
    pub message: Option<String>,
    /// Why a call waits: its rule's reason, any doubt, and the budgets that it would exceed.
    pub note: Option<String>,
    pub choices: Vec<String>,
    /// The ids that may decide. If empty, anyone may who is not a party.
    pub approvers: Vec<String>,
    pub self_confirm: bool,
    pub quorum: u64,
    pub votes: Vec<Vote>,
    pub owner: Option<String>,
    pub resolution_messages: BTreeMap<String, String>,
    pub on_expiry: Option<OnExpiry>,
    pub default_choice: Option<String>,
    pub reminder_seconds: Option<u64>,
    pub reminder_max: u64,

    pub execution_id: Option<ExecutionId>,
    pub tool: Option<String>,
    pub on_behalf_of: Option<String>,
    /// The exact arguments, with `secret` fields masked.
    pub args: Option<Json>,
    /// `args` as JSON text that is safe to show: hidden characters are escaped.
    pub args_display: Option<String>,
    pub fingerprint: Option<Digest>,
    pub rule: Option<Arc<str>>,
    /// An approver has changed the arguments.
    pub edited: bool,
    /// What an approver may change, such as `args.amount`; `args` is all of it.
    pub editable: Vec<String>,
    /// The longest that an approval can be remembered for, if it can.
    pub remember_max_seconds: Option<u64>,
    /// What a later call must have the same, for a remembered approval to stand for it.
    pub remember_fields: Vec<String>,

    pub entity: Option<String>,
    pub topic: Option<String>,

    pub run_id: Option<String>,
    pub step: Option<String>,
    pub preview: Option<Json>,
    /// `preview` as JSON text that is safe to show.
    pub preview_display: Option<String>,
}

/// A gate, open or settled.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct GateState {
    #[serde(flatten)]
    pub entry: GatingPendingEntry,
    pub status: GateStatus,
    pub settlement: Option<Settlement>,
}

impl Gate {
    pub(super) fn status(&self) -> GateStatus {
        match &self.settlement {
            None => GateStatus::Open,
            Some(settlement) if settlement.is_escalation() => GateStatus::Escalated,
            Some(Settlement { choice: Some(_), .. }) => GateStatus::Answered,
            Some(Settlement { resolved_by: ResolvedBy::Timeout, .. }) => GateStatus::Expired,
            Some(_) => GateStatus::Cancelled,
        }
    }
}

impl Transaction<'_> {
    pub(super) fn gate_state(&mut self, gate: &Gate) -> Result<GateState> {
        Ok(GateState {
            entry: self.entry(gate)?,
            status: gate.status(),
            settlement: gate.settlement.clone(),
        })
    }

    pub(super) fn entry(&mut self, gate: &Gate) -> Result<GatingPendingEntry> {
        let execution =
            gate.execution_id().map(|id| self.draft.linked::<Execution>(id.serial)).transpose()?;
        let call = execution.as_ref().map(|execution| &execution.call);
        let args = execution.as_ref().and_then(|execution| execution.masked_args());
        let (subject, preview, [approval_recipient, approval_channel, entity, topic]) = match &gate
            .subject
        {
            Subject::Call { .. } => (SubjectKind::Call, None, Default::default()),
            Subject::Action { recipient, channel, entity, topic } => {
                (SubjectKind::Action, None, [recipient, channel, entity, topic].map(Clone::clone))
            }
            Subject::Step { preview, .. } => {
                (SubjectKind::Step, preview.clone(), Default::default())
            }
        };
        let display = |json: &Json| visible_json(json.as_str()).into_owned();
        let (settings, remember) = (&gate.settings, gate.settings.remember.as_ref());
        Ok(GatingPendingEntry {
            pending_id: gate.id,
            action_id: gate.action_id,
            subject,
            action: gate.action.clone(),
            actor_id: gate.actor_id.clone(),
            risk_tier: RiskTier::R3,
            requested_approver: gate.requested_approver.clone(),
            approval_recipient,
            approval_channel,
            approval_route_id: gate.route_id.clone(),
            approval_delivery_id: gate.delivery_id.clone(),
            approval_url: self.approval_url(gate.id),
            created_at_ms: gate.opened_at_ms,
            deadline_at_ms: gate.deadline_at_ms,
            expired: gate.is_overdue(
                gate.settlement.as_ref().map_or(self.now_ms, |settled| settled.settled_at_ms),
            ),
            rationale: gate.rationale.as_deref().map(|text| visible_lines(text).into_owned()),
            origin: gate.origin.clone(),
            message: gate.message.clone(),
            note: gate.note.clone(),
            choices: settings.choices.clone(),
            approvers: gate.approvers().to_vec(),
            self_confirm: settings.self_confirm,
            quorum: settings.quorum,
            votes: gate.votes.clone(),
            owner: settings.owner.clone(),
            resolution_messages: settings.resolution_messages.clone(),
            on_expiry: settings.on_expiry,
            default_choice: settings.default_choice.clone(),
            reminder_seconds: settings.reminder_seconds,
            reminder_max: settings.reminder_max,
            execution_id: gate.execution_id(),
            tool: call.map(|call| call.tool.clone()),
            on_behalf_of: call.and_then(|call| call.on_behalf_of.clone()),
            args_display: args.as_ref().map(display),
            args,
            fingerprint: call.and_then(|call| call.fingerprint),
            rule: call.and_then(|call| call.rule.clone()),
            edited: execution.as_ref().is_some_and(|execution| execution.is_edited()),
            editable: settings.editable.iter().map(FieldPath::under_args).collect(),
            remember_max_seconds: remember.map(|remember| remember.max_seconds),
            remember_fields: (remember.iter().flat_map(|remember| &remember.fields))
                .map(FieldPath::under_args)
                .collect(),
            entity,
            topic,
            run_id: gate.run_id().map(str::to_owned),
            step: gate.run_id().map(|_| gate.action.clone()),
            preview_display: preview.as_ref().map(display),
            preview,
        })
    }
}
