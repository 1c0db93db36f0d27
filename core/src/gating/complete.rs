//! How a call ends: by its claimer's report, by a person's finding, or by cancellation.

use std::sync::Arc;

use serde::Deserialize;

use super::execution::{Ending, Execution, Resolver, State};
use super::gate::{Gate, Settlement};
use super::input::{check_name, check_note, clipped};
use super::output::kept;
use super::secrets::scrubbed;
use super::{Cause, Outcome, Status, Supplied, Transaction};
use crate::audit::{AuditDetail, EventType};
use crate::canonical::InputError;
use crate::keyword::keywords;
use crate::limits::{MAX_NAME_BYTES, MAX_NOTE_BYTES};
use crate::policy::ToolKind;
use crate::{Keyword, Result};

/// The claimer's report. Without an `error`, the call succeeded.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Complete {
    pub execution_id: String,
    pub token: String,
    pub result: Option<Supplied>,
    pub error: Option<ToolFailure>,
    /// What a gateway keeps beside the result. A tool that lists its `output` fields has none.
    #[serde(skip)]
    pub attachments: Option<Supplied>,
}

/// An error from a tool. With neither `code` nor `status`, a write's outcome is `unknown`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ToolFailure {
    #[serde(default)]
    pub message: String,
    /// The tool's own code, which says that it knows that the call failed.
    pub code: Option<String>,
    /// The host's own judgement, which comes before all else.
    pub status: Option<Failure>,
}

keywords! {
    /// What an error from a tool can mean.
    pub enum Failure {
        Failed = "failed",
        Unknown = "unknown",
    }
}

keywords! {
    /// What a person can find out about an `unknown` call.
    pub enum Finding {
        Succeeded = "succeeded",
        Failed = "failed",
    }
}

/// Settles an `unknown` call, once a person has checked what happened.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Reconcile {
    pub execution_id: String,
    pub status: Finding,
    pub result: Option<Supplied>,
    /// Who checked, for the audit.
    pub by: Option<String>,
    pub reason: Option<String>,
}

/// Ends a call that is waiting or approved, as `rejected`.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Cancel {
    pub execution_id: String,
    /// Who cancelled, for the audit.
    pub by: Option<String>,
    pub reason: Option<String>,
}

impl Execution {
    fn success(
        &self,
        result: Option<Supplied>,
        attachments: Option<Supplied>,
        at_ms: u64,
    ) -> Ending {
        let output = self.call.output_fields();
        let kept = |value: Option<Supplied>| value.map_or(Ok(None), |it| kept(it.0?, output));
        let attachments = attachments.filter(|_| output.is_none());
        let ending = Ending::new(Status::Succeeded, at_ms);
        match kept(result).and_then(|result| Ok((result, kept(attachments)?))) {
            Ok((result, attachments)) => Ending { result, attachments, ..ending },
            Err(errors) => {
                ending.because(Cause::ResultNotStored, Some(&InputError::summary(&errors)))
            }
        }
    }

    fn failure(&self, error: ToolFailure, at_ms: u64) -> Ending {
        let is_read = self.call.terms.as_ref().is_some_and(|terms| terms.kind == ToolKind::Read);
        let status = match error.status {
            Some(Failure::Failed) => Status::Failed,
            None if is_read || error.code.is_some() => Status::Failed,
            Some(Failure::Unknown) | None => Status::Unknown,
        };
        let kept = |text: String, limit| {
            Some(clipped(self.scrubbed(text), limit)).filter(|text| !text.is_empty())
        };
        let ending = Ending::new(status, at_ms).because(Cause::ToolError, None);
        Ending {
            code: error.code.and_then(|code| kept(code, MAX_NAME_BYTES)).or(ending.code),
            message: kept(error.message, MAX_NOTE_BYTES).or(ending.message),
            ..ending
        }
    }

    pub(super) fn scrubbed(&self, text: String) -> String {
        scrubbed(text, self.args.as_ref(), self.call.secret_fields())
    }
}

impl Transaction<'_> {
    pub(crate) fn complete(&mut self, request: Complete) -> Result<Outcome> {
        let execution = self.claimed_execution(&request.execution_id, &request.token)?;
        let report = match request.error {
            Some(error) => execution.failure(error, self.now_ms),
            None => execution.success(request.result, request.attachments, self.now_ms),
        };
        let detail = AuditDetail::default();
        let execution = match execution.ending() {
            None => self.end(&execution, report, EventType::CallCompleted, detail)?,
            Some(ending)
                if ending.status == Status::Unknown && report.status != Status::Unknown =>
            {
                let report = Ending { resolver: Some(Resolver::Claimer), ..report };
                self.end(&execution, report, EventType::CallCompleted, detail)?
            }
            Some(ending) if ending.resolver == Some(Resolver::Person) => {
                self.overrule(execution, &report, detail)?
            }
            // The same claimer again, whose first report stands.
            Some(_) => execution,
        };
        Ok(self.outcome(&execution))
    }

    pub(crate) fn reconcile(&mut self, request: Reconcile) -> Result<Outcome> {
        check_name("by", &request.by)?;
        check_note("reason", &request.reason)?;
        let execution = self.execution(&request.execution_id)?;
        let reason = request.reason.map(|reason| execution.scrubbed(reason));
        let finding = match request.status {
            Finding::Succeeded => execution.success(request.result, None, self.now_ms),
            Finding::Failed => Ending::new(Status::Failed, self.now_ms)
                .because(Cause::Reconciled, reason.as_deref()),
        };
        let detail =
            AuditDetail { deciding_principal: request.by, reason, ..AuditDetail::default() };
        let execution = match execution.ending() {
            Some(ending) if ending.status == Status::Unknown => {
                let finding = Ending { resolver: Some(Resolver::Person), ..finding };
                self.end(&execution, finding, EventType::CallReconciled, detail)?
            }
            Some(ending) if ending.resolver.is_some() => {
                self.overrule(execution, &finding, detail)?
            }
            _ => return Err(execution.wrong_status("only an `unknown` one can be reconciled")),
        };
        Ok(self.outcome(&execution))
    }

    /// Audits a second account of a call that was `unknown`. The first stands.
    fn overrule(
        &mut self,
        execution: Arc<Execution>,
        late: &Ending,
        detail: AuditDetail,
    ) -> Result<Arc<Execution>> {
        let detail = AuditDetail { reported: Some(late.status), ..detail };
        self.audit_now(
            EventType::LateReport,
            execution.status().into(),
            execution.about(),
            detail,
        )?;
        Ok(execution)
    }

    pub(crate) fn cancel(&mut self, request: Cancel) -> Result<Outcome> {
        check_name("by", &request.by)?;
        check_note("reason", &request.reason)?;
        let execution = self.execution(&request.execution_id)?;
        let execution = match execution.ending() {
            None if execution.status() != Status::Running => {
                self.withdraw(&execution, Cause::Cancelled, request.by, request.reason)?
            }
            Some(Ending { status: Status::Rejected, code: Some(code), .. })
                if code == Cause::Cancelled.as_str() =>
            {
                execution
            }
            _ => {
                return Err(
                    execution.wrong_status("only a waiting or approved one can be cancelled")
                );
            }
        };
        Ok(self.outcome(&execution))
    }

    /// Ends a waiting or approved call, and its gate with it.
    pub(super) fn withdraw(
        &mut self,
        execution: &Execution,
        cause: Cause,
        by: Option<String>,
        reason: Option<String>,
    ) -> Result<Arc<Execution>> {
        let reason = reason.map(|reason| execution.scrubbed(reason));
        if let (State::Waiting, Some(id)) = (&execution.state, execution.gates.last()) {
            let gate = self.draft.linked::<Gate>(id.serial)?;
            let settlement = Settlement::cancellation(cause, by, reason, self.now_ms);
            self.settle(Arc::unwrap_or_clone(gate), settlement, AuditDetail::default())?;
            return self.draft.linked(execution.id.serial);
        }
        let ending = Ending::new(Status::Rejected, self.now_ms).because(cause, reason.as_deref());
        let detail = AuditDetail { deciding_principal: by, reason, ..AuditDetail::default() };
        self.end(execution, ending, EventType::Cancelled, detail)
    }

    pub(super) fn end(
        &mut self,
        execution: &Execution,
        ending: Ending,
        event_type: EventType,
        detail: AuditDetail,
    ) -> Result<Arc<Execution>> {
        let detail = AuditDetail { code: ending.code.clone(), ..detail };
        self.audit_at(ending.at_ms, event_type, ending.status.into(), execution.about(), detail)?;
        let keeps_args = execution.is_gated() || ending.status == Status::Unknown;
        self.save(Execution {
            args: execution.args.clone().filter(|_| keeps_args),
            context: None,
            state: State::Ended(ending),
            ..execution.clone()
        })
    }
}
