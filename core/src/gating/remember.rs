//! Approvals that also stand for later calls of the same kind, for a stated time.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::execution::{Execution, RecordedCall};
use super::gate::Gate;
use super::input::{check_name, check_note};
use super::{Cause, ExecutionId, GatingOutcome, PendingId, Scope, Status, Transaction, Vote};
use crate::audit::{About, AuditDetail, EventType};
use crate::canonical::{Digest, Document, Json};
use crate::policy::{GateSettings, Remember};
use crate::store::{Index, Postings, Record, Stored};
use crate::text::quoted;
use crate::{Error, ErrorCode, Result};

/// Lists the remembered approvals that are in force, oldest first.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Remembered {
    pub agent: Option<String>,
}

/// Ends a remembered approval, and the calls that rest on it and have not yet run.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Revoke {
    /// The gate at which the approval was given.
    pub pending_id: String,
    /// Who revoked it, for the audit.
    pub by: Option<String>,
    pub reason: Option<String>,
}

/// An approval that is no longer remembered.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Revoked {
    pub cancelled: Vec<ExecutionId>,
}

/// An approval that also stands for later calls.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct RememberedApproval {
    /// The gate at which it was given.
    pub pending_id: PendingId,
    pub approvers: Vec<String>,
    pub agent: String,
    pub on_behalf_of: Option<String>,
    pub tool: String,
    pub rule: Option<Arc<str>>,
    /// What a later call must have, by path, with `secret` fields masked.
    pub values: Json,
    pub expires_at_ms: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Precedent {
    pub(crate) pending_id: PendingId,
    execution_id: ExecutionId,
    call: Arc<RecordedCall>,
    /// Of all that a later call must share with that one.
    scope: Digest,
    shown_values: Json,
    approvers: Vec<String>,
    pub(super) expires_at_ms: u64,
}

impl Stored for Precedent {
    fn id(&self) -> u128 {
        self.pending_id.serial.into()
    }

    fn postings(&self) -> Postings {
        let (scope, until_ms) = (Index::of(self.scope), self.expires_at_ms);
        Postings::from_iter([(scope, until_ms), (Index::COUNTERS, until_ms)])
    }
}

impl Precedent {
    fn about(&self) -> About {
        self.call.about(self.execution_id, Some(self.pending_id))
    }
}

impl Remember {
    fn values(&self, args: &Document) -> Result<Json> {
        let values = self.fields.iter().map(|field| {
            let value = args.at(field).map(|value| Json::from(&value.view().to_document()));
            (field.under_args(), value)
        });
        Json::of(&BTreeMap::from_iter(values))
    }

    fn scope(&self, call: &RecordedCall, args: &Document) -> Result<Digest> {
        let versions = call
            .terms
            .as_ref()
            .map(|terms| [terms.policy_version, terms.rule_version, terms.tool_version]);
        let scope = (&call.agent, &call.on_behalf_of, &call.tool, &call.rule, versions);
        Ok(Digest::of_parts(&[
            &Json::of(&scope)?.fingerprint().0,
            &self.values(args)?.fingerprint().0,
        ]))
    }
}

impl GateSettings {
    /// Refuses a time that this gate does not remember an approval for.
    pub(super) fn check_remembering(&self, seconds: u64) -> Result<()> {
        let message = match &self.remember {
            Some(remember) if (1..=remember.max_seconds).contains(&seconds) => return Ok(()),
            Some(Remember { max_seconds, .. }) => {
                format!("this gate remembers an approval for 1 to {max_seconds} s, not {seconds}")
            }
            None => "this approval cannot be remembered: the gate has no `remember`, or the call \
                     is in doubt, passes a budget or lacks a field that `remember` names"
                .to_owned(),
        };
        Err(Error::new(ErrorCode::RememberNotAllowed, message))
    }
}

impl Transaction<'_> {
    /// Remembers an approval for the shortest time that its givers asked, if they all did.
    pub(super) fn remember(
        &mut self,
        gate: &Gate,
        execution: &Execution,
        votes: &[Vote],
    ) -> Result<()> {
        let asked = votes.iter().map(|vote| vote.remember_seconds).min().flatten();
        let (Some(seconds), Some(remember), Some(args)) =
            (asked, &gate.settings.remember, &execution.args)
        else {
            return Ok(());
        };
        let args = args.to_document();
        let precedent = Precedent {
            pending_id: gate.id,
            execution_id: execution.id,
            call: Arc::clone(&execution.call),
            scope: remember.scope(&execution.call, &args)?,
            shown_values: remember.values(&args.masked(execution.call.secret_fields()))?,
            approvers: votes.iter().map(|vote| vote.approver_id.clone()).collect(),
            expires_at_ms: self.after(seconds),
        };
        let detail =
            AuditDetail { deadline_at_ms: Some(precedent.expires_at_ms), ..AuditDetail::default() };
        let about = self.draft.insert(precedent).about();
        self.audit_now(EventType::ApprovalRemembered, GatingOutcome::Approved, about, detail)
    }

    /// The remembered approval that answers for a call at its gate.
    pub(super) fn precedent(
        &mut self,
        call: &RecordedCall,
        args: &Document,
        settings: &GateSettings,
    ) -> Result<Option<Arc<Precedent>>> {
        let Some(remember) = &settings.remember else { return Ok(None) };
        // One that lasts longer than any could was dated by a clock that has since recovered.
        let in_force = self.now_ms + 1..=self.after(remember.max_seconds);
        Ok(self.draft.find_typed(Index::of(remember.scope(call, args)?), in_force, 1)?.pop())
    }

    fn precedents(&mut self) -> Result<Vec<Arc<Precedent>>> {
        let mut precedents = self.draft.all::<Precedent>()?;
        precedents.retain(|precedent| precedent.expires_at_ms > self.now_ms);
        Ok(precedents)
    }

    pub(crate) fn remembered(&mut self, request: Remembered) -> Result<Vec<RememberedApproval>> {
        let mut precedents = self.precedents()?;
        precedents.retain(|it| request.agent.as_ref().is_none_or(|agent| *agent == it.call.agent));
        let entry = |precedent: &Arc<Precedent>| RememberedApproval {
            pending_id: precedent.pending_id,
            approvers: precedent.approvers.clone(),
            agent: precedent.call.agent.clone(),
            on_behalf_of: precedent.call.on_behalf_of.clone(),
            tool: precedent.call.tool.clone(),
            rule: precedent.call.rule.clone(),
            values: precedent.shown_values.clone(),
            expires_at_ms: precedent.expires_at_ms,
        };
        Ok(precedents.iter().map(entry).collect())
    }

    pub(crate) fn revoke(&mut self, Revoke { pending_id, by, reason }: Revoke) -> Result<Revoked> {
        check_name("by", &by)?;
        check_note("reason", &reason)?;
        let id = PendingId::parse(&pending_id);
        let stored = id.map(|id| self.draft.get::<Precedent>(id.serial)).transpose()?.flatten();
        let Some(precedent) = stored.filter(|precedent| Some(precedent.pending_id) == id) else {
            let message = format!("no approval is remembered from gate {}", quoted(&pending_id));
            return Err(Error::new(ErrorCode::UnknownPendingId, message));
        };
        let source = self.draft.get::<Execution>(precedent.execution_id.serial)?;
        // Once the call is forgotten, nothing says what its secrets were.
        let reason = match source {
            Some(execution) => reason.map(|text| execution.scrubbed(text)),
            None => reason.filter(|_| precedent.call.secret_fields().is_empty()),
        };
        let detail = AuditDetail {
            deciding_principal: by.clone(),
            reason: reason.clone(),
            ..AuditDetail::default()
        };
        self.forget_precedent(precedent, detail)?;
        let mut resting = self.draft.find_all::<Execution>(Index::status(Status::Approved))?;
        resting.retain(|execution| execution.rests_on == id);
        for execution in &resting {
            self.withdraw(execution, Cause::ApprovalRevoked, by.clone(), reason.clone())?;
        }
        Ok(Revoked { cancelled: resting.iter().map(|execution| execution.id).collect() })
    }

    /// Ends the approvals that a change has overtaken, so that undoing the change revives none.
    pub(super) fn forget_overtaken_precedents(&mut self) -> Result<()> {
        for precedent in self.draft.all::<Precedent>()? {
            let is_off = |person: &String| self.catalog.is_off(Scope::Person, person);
            let lost_approver =
                precedent.approvers.iter().any(is_off).then_some(Cause::PersonDisabled);
            if let Some(cause) = self.catalog.obstacle(&precedent.call).or(lost_approver) {
                let detail =
                    AuditDetail { code: Some(cause.to_string()), ..AuditDetail::default() };
                self.forget_precedent(precedent, detail)?;
            }
        }
        Ok(())
    }

    fn forget_precedent(&mut self, precedent: Arc<Precedent>, detail: AuditDetail) -> Result<()> {
        let about = precedent.about();
        self.draft.remove(&Record::of(precedent));
        self.audit_now(EventType::ApprovalRevoked, GatingOutcome::Applied, about, detail)
    }
}
