//! The record of one tool call.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::budgets::Reservation;
use super::route::Stop;
use super::{Cause, ExecutionId, Observation, Origin, PendingId, Status};
use crate::audit::{About, AuditDetail};
use crate::canonical::{Digest, Document, FieldPath, InputError, Json};
use crate::policy::{Call, DenialCode, RiskTier, Tool, ToolKind};
use crate::store::{Index, Postings, Stored};

/// The one code of a tool's own that has a meaning here.
const TOOL_PAUSED: &str = "tool_paused";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Execution {
    pub(crate) id: ExecutionId,
    pub(crate) call: Arc<RecordedCall>,
    /// Kept while the call may still run or be reconciled, and for as long as a gate shows them.
    pub(crate) args: Option<Json>,
    pub(super) context: Option<Json>,
    /// The first gate, then each that took over.
    pub(crate) gates: Vec<PendingId>,
    /// The gates that open, in turn, once the present one is passed.
    pub(crate) stops_ahead: Vec<Stop>,
    /// The gate whose remembered approval let the call through.
    pub(super) rests_on: Option<PendingId>,
    pub(crate) reservations: Vec<Reservation>,
    /// The digest of the claimer's token.
    pub(crate) claim: Option<Digest>,
    pub(crate) state: State,
}

/// What was asked, and what the policy made of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RecordedCall {
    pub(super) tool: String,
    pub(super) agent: String,
    pub(super) on_behalf_of: Option<String>,
    pub(super) origin: Option<Origin>,
    pub(super) rationale: Option<String>,
    pub(super) idempotency_key: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_relayed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) token_issuer: Option<String>,
    pub(super) submitted_at_ms: u64,
    pub(crate) fingerprint: Option<Digest>,
    /// What the agent sent, if an approver has edited it.
    pub(super) submitted_fingerprint: Option<Digest>,
    pub(super) rule: Option<Arc<str>>,
    /// The rule's reason, and any doubt or budget that led to a gate.
    pub(super) note: Option<String>,
    pub(super) observed: Option<Observation>,
    /// `None` for a denial.
    pub(crate) terms: Option<Terms>,
}

/// What a call was let through under, frozen so that a later policy cannot loosen it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Terms {
    pub(crate) likeness: Likeness,
    pub(super) policy_version: Digest,
    pub(super) rule_version: Digest,
    pub(super) tool_version: Digest,
    pub(super) kind: ToolKind,
    pub(super) idempotent: bool,
    pub(super) lease_seconds: u64,
    pub(super) secret: Vec<FieldPath>,
    pub(super) output: Option<Vec<FieldPath>>,
}

/// The digests by which a later call finds this one, as the agent sent it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Likeness {
    /// Of the agent, person, tool and fingerprint.
    pub(super) call: Digest,
    /// Of those and the idempotency key or, without one, the origin and context.
    pub(super) retry: Digest,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub(crate) enum State {
    Waiting,
    Approved { usable_until_ms: u64 },
    Running { lease_until_ms: u64 },
    Ended(Ending),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ending {
    pub(crate) status: Status,
    pub(super) at_ms: u64,
    pub(super) code: Option<String>,
    pub(super) message: Option<String>,
    pub(super) result: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) attachments: Option<Json>,
    pub(super) input_errors: Option<Vec<InputError>>,
    pub(super) retry_after_ms: Option<u64>,
    /// Who settled the call after it had been `unknown`.
    pub(super) resolver: Option<Resolver>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Resolver {
    Claimer,
    Person,
}

impl Terms {
    pub(super) fn new(
        likeness: Likeness,
        policy_version: Digest,
        rule_version: Digest,
        tool: &Tool,
    ) -> Self {
        Self {
            likeness,
            policy_version,
            rule_version,
            tool_version: tool.version(),
            kind: tool.kind,
            idempotent: tool.idempotent,
            lease_seconds: tool.lease_seconds,
            secret: tool.secret.clone(),
            output: tool.output.clone(),
        }
    }
}

impl Ending {
    pub(super) fn new(status: Status, at_ms: u64) -> Self {
        let (code, message, result, input_errors) = (None, None, None, None);
        Self {
            status,
            at_ms,
            code,
            message,
            result,
            attachments: None,
            input_errors,
            retry_after_ms: None,
            resolver: None,
        }
    }

    pub(super) fn because(self, cause: Cause, detail: Option<&str>) -> Self {
        Self { code: Some(cause.to_string()), message: Some(cause.explain(detail)), ..self }
    }

    /// Whether the tool stopped to ask for input. Its framework will start it again from the top.
    fn is_pause(&self) -> bool {
        self.status == Status::Failed && self.code.as_deref() == Some(TOOL_PAUSED)
    }

    pub(super) fn by_check(self, code: DenialCode, message: String) -> Self {
        Self { code: Some(code.to_string()), message: Some(message), ..self }
    }
}

impl RecordedCall {
    pub(super) fn header<'a>(&'a self, context: Option<&'a Document>) -> Call<'a> {
        let (agent, on_behalf_of) = (Some(self.agent.as_str()), self.on_behalf_of.as_deref());
        Call { tool: &self.tool, agent, on_behalf_of, context }
    }

    pub(super) fn likeness(&self, fingerprint: Digest, context: Option<&Json>) -> Likeness {
        // No name is empty, so an absent one cannot be mistaken for one that is given.
        fn bytes(text: Option<&String>) -> &[u8] {
            text.map_or(&[], String::as_bytes)
        }
        let person = bytes(self.on_behalf_of.as_ref());
        let call = Digest::of_parts(&[
            self.agent.as_bytes(),
            person,
            self.tool.as_bytes(),
            &fingerprint.0,
        ]);
        let origin = self.origin.as_ref();
        let retry = match &self.idempotency_key {
            Some(key) => Digest::of_parts(&[&call.0, key.as_bytes()]),
            None => Digest::of_parts(&[
                &call.0,
                bytes(origin.map(|origin| &origin.identity)),
                bytes(origin.and_then(|origin| origin.conversation_id.as_ref())),
                bytes(origin.and_then(|origin| origin.interaction_id.as_ref())),
                context.map_or(&[], |context| context.as_str().as_bytes()),
            ]),
        };
        Likeness { call, retry }
    }

    /// The digest under which an edited call is also known: that of the arguments that run.
    pub(super) fn edited_likeness(&self) -> Option<Digest> {
        let edited = self.submitted_fingerprint.and(self.fingerprint)?;
        Some(self.likeness(edited, None).call)
    }

    pub(super) fn about(&self, id: ExecutionId, pending_id: Option<PendingId>) -> About {
        About {
            action_id: id.action_id(),
            pending_id,
            execution_id: Some(id),
            actor_id: self.agent.clone(),
            risk_tier: if pending_id.is_some() { RiskTier::R3 } else { RiskTier::R0 },
            origin: self.origin.clone(),
        }
    }

    pub(super) fn secret_fields(&self) -> &[FieldPath] {
        self.terms.as_ref().map_or(&[], |terms| &terms.secret)
    }

    pub(super) fn output_fields(&self) -> Option<&[FieldPath]> {
        self.terms.as_ref()?.output.as_deref()
    }
}

impl Execution {
    pub(crate) fn status(&self) -> Status {
        match &self.state {
            State::Waiting => Status::PendingApproval,
            State::Approved { .. } => Status::Approved,
            State::Running { .. } => Status::Running,
            State::Ended(ending) => ending.status,
        }
    }

    pub(crate) fn ending(&self) -> Option<&Ending> {
        if let State::Ended(ending) = &self.state { Some(ending) } else { None }
    }

    pub(super) fn is_gated(&self) -> bool {
        !self.gates.is_empty()
    }

    pub(crate) fn is_edited(&self) -> bool {
        self.call.submitted_fingerprint.is_some()
    }

    /// Whether this is a write that may have happened, so that no call like it may be sent.
    pub(super) fn blocks_twins(&self) -> bool {
        self.status() == Status::Unknown && self.is_unsafe_to_repeat()
    }

    fn is_unsafe_to_repeat(&self) -> bool {
        (self.call.terms.as_ref()).is_some_and(|it| it.kind == ToolKind::Write && !it.idempotent)
    }

    /// When the retention period began.
    pub(super) fn finished_at_ms(&self) -> Option<u64> {
        self.ending().filter(|_| !self.blocks_twins()).map(|ending| ending.at_ms)
    }

    /// Whether the stored digests are those of the stored call.
    pub(crate) fn has_true_digests(&self) -> bool {
        let (Some(terms), Some(fingerprint)) = (&self.call.terms, self.call.fingerprint) else {
            return self.status() == Status::Denied;
        };
        let submitted = self.call.submitted_fingerprint.unwrap_or(fingerprint);
        let likeness = self.call.likeness(submitted, self.context.as_ref());
        likeness.call == terms.likeness.call
            && (likeness.retry == terms.likeness.retry || !self.is_found_by_retry())
            && self.args.as_ref().is_none_or(|args| args.fingerprint() == fingerprint)
    }

    fn is_found_by_retry(&self) -> bool {
        // A gateway's clients have no keys, and send a write again when they tire of waiting.
        let is_joined = self.is_gated() || (self.call.is_relayed && self.is_unsafe_to_repeat());
        match self.ending() {
            None => self.call.idempotency_key.is_some() || is_joined,
            Some(ending) => self.call.idempotency_key.is_some() && !ending.is_pause(),
        }
    }

    pub(super) fn about(&self) -> About {
        self.call.about(self.id, self.gates.last().copied())
    }

    /// What the first audit entry of a call says of it.
    pub(super) fn introduction(&self) -> AuditDetail {
        AuditDetail {
            action: Some(self.call.tool.clone()),
            code: self.ending().and_then(|ending| ending.code.clone()),
            fingerprint: self.call.fingerprint,
            on_behalf_of: self.call.on_behalf_of.clone(),
            policy_version: self.call.terms.as_ref().map(|terms| terms.policy_version),
            rule: self.call.rule.clone(),
            ..AuditDetail::default()
        }
    }
}

impl Stored for Execution {
    fn id(&self) -> u128 {
        self.id.serial.into()
    }

    fn postings(&self) -> Postings {
        let mut postings = Postings::new();
        postings.push((Index::status(self.status()), self.id.serial));
        if let State::Approved { usable_until_ms: at_ms }
        | State::Running { lease_until_ms: at_ms } = self.state
        {
            postings.push((Index::DUE, at_ms));
        }
        postings.extend(self.finished_at_ms().map(|at_ms| (Index::FINISHED, at_ms)));
        if let Some(Terms { likeness, .. }) = &self.call.terms {
            let posting = |digest| (Index::of(digest), self.id.serial);
            postings.extend(self.is_found_by_retry().then(|| posting(likeness.retry)));
            if self.blocks_twins() {
                let edited = self.call.edited_likeness().filter(|it| *it != likeness.call);
                postings.extend(edited.into_iter().chain([likeness.call]).map(posting));
            }
        }
        postings
    }
}
