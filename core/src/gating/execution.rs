//! The record of one tool call.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Cause, ExecutionId, Origin, PendingId, Status};
use crate::audit::{About, AuditDetail};
use crate::canonical::{Digest, Document, FieldPath, InputError, Json};
use crate::policy::{Call, RiskTier, ToolKind};
use crate::store::{Index, Postings, Stored};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Execution {
    pub(crate) id: ExecutionId,
    pub(crate) call: Arc<RecordedCall>,
    /// Kept while the call may still run or be reconciled, and for as long as a gate shows them.
    pub(crate) args: Option<Json>,
    pub(super) context: Option<Json>,
    /// The first gate, then its successors by escalation.
    pub(crate) gates: Vec<PendingId>,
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
    pub(super) submitted_at_ms: u64,
    pub(crate) fingerprint: Option<Digest>,
    pub(super) rule: Option<Arc<str>>,
    /// Why doubt led to a gate.
    pub(super) doubt: Option<String>,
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

/// The digests by which a later call finds this one.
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

impl Ending {
    pub(super) fn new(status: Status, at_ms: u64) -> Self {
        let (code, message, result, input_errors) = (None, None, None, None);
        Self {
            status,
            at_ms,
            code,
            message,
            result,
            input_errors,
            retry_after_ms: None,
            resolver: None,
        }
    }

    pub(super) fn because(self, cause: Cause, detail: Option<&str>) -> Self {
        Self { code: Some(cause.to_string()), message: Some(cause.explain(detail)), ..self }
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

    pub(super) fn secret_fields(&self) -> &[FieldPath] {
        self.terms.as_ref().map_or(&[], |terms| &terms.secret)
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

    /// Whether this is a write that may have happened, so that no call like it may be sent.
    pub(super) fn blocks_twins(&self) -> bool {
        let is_unsafe_to_repeat =
            |terms: &Terms| terms.kind == ToolKind::Write && !terms.idempotent;
        self.status() == Status::Unknown
            && self.call.terms.as_ref().is_some_and(is_unsafe_to_repeat)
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
        let likeness = self.call.likeness(fingerprint, self.context.as_ref());
        likeness.call == terms.likeness.call
            && (likeness.retry == terms.likeness.retry || !self.is_found_by_retry())
            && self.args.as_ref().is_none_or(|args| args.fingerprint() == fingerprint)
    }

    fn is_found_by_retry(&self) -> bool {
        self.call.idempotency_key.is_some() || (self.is_gated() && self.ending().is_none())
    }

    pub(super) fn about(&self) -> About {
        About {
            action_id: self.id.action_id(),
            pending_id: self.gates.last().copied(),
            execution_id: Some(self.id),
            actor_id: self.call.agent.clone(),
            risk_tier: if self.is_gated() { RiskTier::R3 } else { RiskTier::R0 },
            origin: self.call.origin.clone(),
        }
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
            let digests =
                [(self.is_found_by_retry(), likeness.retry), (self.blocks_twins(), likeness.call)];
            let posted = digests.into_iter().filter(|(is_posted, _)| *is_posted);
            postings.extend(posted.map(|(_, digest)| (Index::of(digest), self.id.serial)));
        }
        postings
    }
}
