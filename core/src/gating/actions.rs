//! Risk-tiered actions, which the host carries out itself.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::gate::{Gate, Subject};
use super::input::{check_name, check_note};
use super::{
    ActionId, Cause, ConflictQuery, GatingOutcome, NotificationKind, Origin, PendingId, Transaction,
};
use crate::audit::{About, AuditDetail, EventType};
use crate::limits::{ACTION_TIMEOUT_MS, DEFAULT_ACTION_TIMEOUT_MS};
use crate::policy::RiskTier;
use crate::text::{listed, quoted};
use crate::{Error, Keyword, Result};

/// An action that an actor means to take.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Evaluate {
    pub action: String,
    pub actor_id: String,
    /// `r0` to `r3`. The policy's `actions` overrides it.
    pub risk_tier: String,
    pub rationale: Option<String>,
    /// The only id that may decide.
    pub requested_approver: Option<String>,
    /// With `approval_channel`, whom the notifier should tell.
    pub approval_recipient: Option<String>,
    pub approval_channel: Option<String>,
    /// 60 s unless given; kept between 1 s and 7 days.
    pub approval_timeout_ms: Option<f64>,
    /// With `topic`, the memory that the action rests on.
    pub entity: Option<String>,
    pub topic: Option<String>,
    pub origin: Option<Origin>,
}

/// Whether an action may be taken. `allowed` does not say that it was.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct GatingEvaluateResult {
    pub action_id: ActionId,
    pub action: String,
    pub actor_id: String,
    /// The tier that was applied.
    pub risk_tier: RiskTier,
    pub outcome: GatingOutcome,
    pub pending_id: Option<PendingId>,
    /// Why the outcome is `safe_draft`.
    pub fallback_reason: Option<Cause>,
}

impl Evaluate {
    fn check(&self) -> Result<()> {
        check_name("action", &self.action)?;
        check_name("actor_id", &self.actor_id)?;
        check_name("requested_approver", &self.requested_approver)?;
        check_name("approval_recipient", &self.approval_recipient)?;
        check_name("approval_channel", &self.approval_channel)?;
        check_note("entity", &self.entity)?;
        check_note("topic", &self.topic)?;
        check_note("rationale", &self.rationale)?;
        Origin::check(self.origin.as_ref())
    }

    pub(super) fn conflict_query(&self) -> ConflictQuery {
        ConflictQuery::new(&self.entity, &self.topic)
    }
}

impl Transaction<'_> {
    pub(super) fn risk_tier(&self, request: &Evaluate) -> Result<RiskTier> {
        request.check()?;
        let claimed = RiskTier::parse_leniently(&request.risk_tier).ok_or_else(|| {
            Error::invalid_request(format!(
                "`risk_tier` must be {}, not {}",
                listed(RiskTier::words()),
                quoted(&request.risk_tier)
            ))
        })?;
        Ok(self.current_policy().risk_tier(&request.action, claimed))
    }

    pub(crate) fn evaluate(&mut self, request: Evaluate) -> Result<GatingEvaluateResult> {
        let risk_tier = self.risk_tier(&request)?;
        let fallback_reason =
            self.fallback(risk_tier, &request.actor_id, &request.conflict_query())?;
        let judged = match risk_tier {
            _ if fallback_reason.is_some() => GatingOutcome::SafeDraft,
            RiskTier::R0 | RiskTier::R1 => GatingOutcome::Allowed,
            RiskTier::R2 => GatingOutcome::AllowedWithAudit,
            RiskTier::R3 => GatingOutcome::PendingApproval,
        };
        let is_observed =
            self.is_observing() && self.catalog.stops_agent(&request.actor_id).is_none();
        let outcome = match judged {
            GatingOutcome::SafeDraft | GatingOutcome::PendingApproval if is_observed => {
                GatingOutcome::AllowedWithAudit
            }
            GatingOutcome::PendingApproval => self.check_queue().map(|()| judged)?,
            _ => judged,
        };
        let (action, actor_id, action_id) =
            (request.action.clone(), request.actor_id.clone(), self.mint_action_id());
        let origin = request.origin.clone();
        let about = About {
            action_id,
            pending_id: None,
            execution_id: None,
            actor_id: actor_id.clone(),
            risk_tier,
            origin,
        };
        let pending_id = if outcome == GatingOutcome::PendingApproval {
            Some(self.hold_action(about, request)?.id)
        } else {
            let detail = AuditDetail {
                action: Some(request.action),
                entity: request.entity,
                topic: request.topic,
                would: is_observed.then_some(judged),
                ..AuditDetail::default()
            };
            self.audit_evaluation(about, outcome, fallback_reason, detail)?;
            None
        };
        Ok(GatingEvaluateResult {
            action_id,
            action,
            actor_id,
            risk_tier,
            outcome,
            pending_id,
            fallback_reason: fallback_reason.filter(|_| !is_observed),
        })
    }

    fn hold_action(&mut self, about: About, request: Evaluate) -> Result<Arc<Gate>> {
        let asked_ms =
            request.approval_timeout_ms.map_or(DEFAULT_ACTION_TIMEOUT_MS, |ms| ms as u64);
        let timeout_ms = asked_ms.clamp(*ACTION_TIMEOUT_MS.start(), *ACTION_TIMEOUT_MS.end());
        let Evaluate {
            approval_recipient: recipient,
            approval_channel: channel,
            entity,
            topic,
            ..
        } = request;
        let subject = Subject::Action { recipient, channel, entity, topic };
        let gate = Gate {
            deadline_at_ms: Some(self.now_ms + timeout_ms),
            rationale: request.rationale,
            requested_approver: request.requested_approver,
            ..self.new_gate(about, request.action, subject, Arc::default())
        };
        self.open(gate, NotificationKind::Opened, AuditDetail::default())
    }

    /// Why an action may only be drafted.
    fn fallback(
        &mut self,
        risk_tier: RiskTier,
        actor_id: &str,
        query: &ConflictQuery,
    ) -> Result<Option<Cause>> {
        match self.catalog.stops_agent(actor_id) {
            None if risk_tier >= RiskTier::R2 => self.conflict(query),
            switch => Ok(switch),
        }
    }

    /// What has come up, since an action's gate opened, that its approval cannot override.
    pub(super) fn fallback_on_approval(&mut self, gate: &Gate) -> Result<Option<Cause>> {
        let Some(query) = gate.conflict_query() else { return Ok(None) };
        let fallback = self.fallback(RiskTier::R3, &gate.actor_id, &query)?;
        if fallback.is_some() {
            let detail = AuditDetail {
                action: Some(gate.action.clone()),
                entity: query.entity,
                topic: query.topic,
                ..AuditDetail::default()
            };
            self.audit_evaluation(gate.about(), GatingOutcome::SafeDraft, fallback, detail)?;
        }
        Ok(fallback)
    }

    fn audit_evaluation(
        &mut self,
        about: About,
        outcome: GatingOutcome,
        fallback: Option<Cause>,
        detail: AuditDetail,
    ) -> Result<()> {
        let event_type = match fallback {
            Some(Cause::MemoryConflict | Cause::MemoryConflictContextMissing) => {
                EventType::ConflictBlocked
            }
            Some(Cause::MemoryConflictLookupFailed) => EventType::MemoryConflictLookupFailed,
            _ => EventType::Evaluated,
        };
        self.audit_now(
            event_type,
            outcome,
            about,
            AuditDetail { code: fallback.map(|cause| cause.to_string()), ..detail },
        )
    }
}
