//! The right to run a call, which is given once.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::execution::{Ending, Execution, State};
use super::submit::Admission;
use super::{Cause, GatingOutcome, Outcome, Status, Submit, Transaction};
use crate::audit::{AuditDetail, EventType};
use crate::canonical::{Digest, Json};
use crate::text::quoted;
use crate::{Error, ErrorCode, Result};

/// A lease is renewed this often within its length, so that one late renewal does no harm.
const RENEWALS_PER_LEASE: u64 = 3;

/// Submits a call and, if it may run, claims it in the same transaction.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Start(pub Submit);

/// Asks for the right to run an allowed or approved call.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub execution_id: String,
    /// The tool that the claimer is about to run. Another tool's execution is refused.
    pub tool: Option<String>,
}

/// Says that the claimer is still at work, which extends its lease.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Renew {
    pub execution_id: String,
    pub token: String,
}

/// The answer to a claim. Only the one caller that gets a `token` may run the call.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Claimed {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// What `complete`, `renew` and `grant` require.
    pub token: Option<String>,
    /// The arguments that were checked, which are the ones to run.
    pub args: Option<Json>,
    /// How often to call `renew` while the tool runs.
    pub renew_after_ms: Option<u64>,
}

/// What the one caller that wins a claim needs in order to run the call.
#[derive(Debug, Clone)]
pub struct Won {
    pub args: Json,
    /// To be repeated while the tool runs. It holds the token.
    pub lease: Renew,
    pub renew_after_ms: u64,
}

impl Claimed {
    /// Nothing, unless this caller may run the call.
    pub fn won(&self) -> Option<Won> {
        let execution_id = self.outcome.execution_id.into();
        Some(Won {
            args: self.args.clone()?,
            lease: Renew { execution_id, token: self.token.clone()? },
            renew_after_ms: self.renew_after_ms?,
        })
    }
}

impl Transaction<'_> {
    pub(crate) fn start(&mut self, Start(call): Start) -> Result<Claimed> {
        let is_relayed = call.relay.is_some();
        match self.admit(call)? {
            Admission::New(execution) if execution.status() == Status::Approved => {
                self.hand_over(&execution)
            }
            Admission::New(execution) => Ok(self.unclaimed(&execution)),
            // A gateway looks at its upstream before it claims what a person has approved.
            Admission::Earlier(execution) if is_relayed && execution.is_gated() => {
                Ok(self.unclaimed(&execution))
            }
            Admission::Earlier(execution) => self.recheck_and_hand_over(&execution),
        }
    }

    pub(crate) fn claim(&mut self, request: Claim) -> Result<Claimed> {
        let execution = self.execution(&request.execution_id)?;
        if let Some(tool) = request.tool.filter(|tool| *tool != execution.call.tool) {
            let message = format!(
                "this execution is a call to {}, not to {}",
                quoted(&execution.call.tool),
                quoted(&tool)
            );
            return Err(Error::invalid_request(message));
        }
        self.recheck_and_hand_over(&execution)
    }

    /// An approval that has lapsed never gets here: it was settled when the operation began.
    fn recheck_and_hand_over(&mut self, execution: &Execution) -> Result<Claimed> {
        let (State::Approved { .. }, Some(terms)) = (&execution.state, &execution.call.terms)
        else {
            return Ok(self.unclaimed(execution));
        };
        if let Some(twin) =
            self.unknown_twin(execution.call.edited_likeness().unwrap_or(terms.likeness.call))?
        {
            return Ok(self.unclaimed(&twin));
        }
        let is_altered =
            execution.args.as_ref().map(Json::fingerprint) != execution.call.fingerprint;
        let Some(cause) = self
            .catalog
            .obstacle(&execution.call)
            .or(is_altered.then_some(Cause::FingerprintChanged))
        else {
            return self.hand_over(execution);
        };
        let ending = Ending::new(Status::Failed, self.now_ms).because(cause, None);
        let failed =
            self.end(execution, ending, EventType::ClaimRefused, AuditDetail::default())?;
        Ok(self.unclaimed(&failed))
    }

    fn unclaimed(&self, execution: &Execution) -> Claimed {
        Claimed { outcome: self.outcome(execution), token: None, args: None, renew_after_ms: None }
    }

    fn hand_over(&mut self, execution: &Execution) -> Result<Claimed> {
        let token = self.identity.secret("token", execution.id.serial).to_string();
        let running =
            self.lease(Execution { claim: Some(Digest::of(&token)), ..execution.clone() })?;
        self.audit_now(
            EventType::CallClaimed,
            GatingOutcome::Running,
            running.about(),
            AuditDetail::default(),
        )?;
        Ok(Claimed {
            outcome: self.outcome(&running),
            token: Some(token),
            args: running.args.clone(),
            renew_after_ms: Some(running.lease_seconds().saturating_mul(1000) / RENEWALS_PER_LEASE),
        })
    }

    fn lease(&mut self, execution: Execution) -> Result<Arc<Execution>> {
        let state = State::Running { lease_until_ms: self.after(execution.lease_seconds()) };
        self.save(Execution { state, ..execution })
    }

    pub(crate) fn renew(&mut self, request: Renew) -> Result<Outcome> {
        let mut execution = self.claimed_execution(&request.execution_id, &request.token)?;
        if execution.status() == Status::Running {
            execution = self.lease(Arc::unwrap_or_clone(execution))?;
        }
        Ok(self.outcome(&execution))
    }

    /// An execution, for the one who claimed it.
    pub(super) fn claimed_execution(&mut self, id: &str, token: &str) -> Result<Arc<Execution>> {
        let execution = self.execution(id)?;
        if execution.claim != Some(Digest::of(token)) {
            let message = "this is not the token that `claim` gave for this execution";
            return Err(Error::new(ErrorCode::InvalidToken, message));
        }
        Ok(execution)
    }
}

impl Execution {
    fn lease_seconds(&self) -> u64 {
        self.call.terms.as_ref().map_or(0, |terms| terms.lease_seconds)
    }

    pub(super) fn wrong_status(&self, rule: &str) -> Error {
        Error::new(
            ErrorCode::WrongStatus,
            format!("this execution is `{}`, and {rule}", self.status()),
        )
    }
}
