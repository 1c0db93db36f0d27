//! The checks of a call that need state, merged with the policy's own in their one order.

use std::sync::Arc;

use super::execution::{Ending, RecordedCall};
use super::{Cause, Scope, Status, Transaction};
use crate::policy::{Check, Denial, DenialCode, Permit, Tool, ToolKind};
use crate::{Error, Result};

impl Transaction<'_> {
    /// Counts the call, and gives the first check that fails as the inner error.
    pub(super) fn pass_checks<'p>(
        &mut self,
        call: &mut RecordedCall,
        tool: &Tool,
        decision: Result<Permit<'p>, Denial>,
    ) -> Result<Result<Permit<'p>, Ending>> {
        let usage = self.usage(&call.agent, &call.tool)?;
        let (excess, wait_ms) = usage.excess(self.now_ms).unzip();
        let (permit, refusal) = match decision {
            Ok(permit) => {
                call.rule = Some(Arc::clone(&permit.rule.id));
                let staleness = self.staleness(tool).filter(|_| permit.gate.is_none());
                (Some(permit), staleness)
            }
            Err(denial) => (None, Some(denial)),
        };
        let first = [self.switched_off(call), excess, refusal]
            .into_iter()
            .flatten()
            .min_by_key(|denial| denial.check);
        if first.as_ref().is_none_or(|denial| denial.check > Check::Rate) {
            self.count_call(usage)?;
        }
        let Some(denial) = first else {
            return permit.map(Ok).ok_or_else(|| Error::internal("a call passed without a rule"));
        };
        call.rule = denial.rule;
        call.fingerprint = call.fingerprint.filter(|_| denial.check > Check::Arguments);
        let is_limit = matches!(denial.code, DenialCode::RateLimited | DenialCode::QuotaExceeded);
        Ok(Err(Ending {
            input_errors: denial.input_errors,
            retry_after_ms: wait_ms.filter(|_| is_limit),
            ..Ending::new(Status::Denied, self.now_ms).by_check(denial.code, denial.message)
        }))
    }

    pub(super) fn switched_off(&self, call: &RecordedCall) -> Option<Denial> {
        let person = call.on_behalf_of.as_deref();
        if self.catalog.is_off(Scope::Agent, &call.agent) {
            Some(Denial::unknown_agent(Some(&call.agent)))
        } else if self.catalog.is_off(Scope::Everything, "") {
            let message = Cause::GatewayDisabled.explain(None);
            Some(Denial::new(Check::Gateway, DenialCode::GatewayDisabled, message))
        } else if self.catalog.is_off(Scope::Tool, &call.tool) {
            Some(Denial::unknown_tool(&call.tool))
        } else if person.is_some_and(|person| self.catalog.is_off(Scope::Person, person)) {
            Some(Denial::person_not_allowed(&call.agent, person))
        } else {
            None
        }
    }

    /// What stops a call that no person is about to look at.
    pub(super) fn staleness(&self, tool: &Tool) -> Option<Denial> {
        let freshness = self.current_policy().settings().freshness.as_ref()?;
        let seconds = match tool.kind {
            ToolKind::Read => freshness.read_seconds,
            ToolKind::Write => freshness.write_seconds,
        };
        // A confirmation from the future, made by a clock that has since recovered, is none.
        (self.now_ms.abs_diff(self.head.confirmed_at_ms) > seconds * 1000).then(|| {
            let message = format!("the policy has not been confirmed as current in the last {seconds} s; its host must call `confirm_policy`");
            Denial::new(Check::Freshness, DenialCode::StaleSnapshot, message)
        })
    }
}
