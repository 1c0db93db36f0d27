//! Running a tool under a claim.

use gatewright_core::Result;
use gatewright_core::canonical::Json;
use gatewright_core::gating::{
    Claim, Claimed, Complete, ExecutionId, Grant, Outcome, Start, Submit, Supplied, ToolFailure,
    Won,
};

use crate::Gatewright;

/// A call that this thread alone may run.
pub struct Running<'a> {
    /// The arguments that were checked.
    pub args: Json,
    /// An idempotency key to pass downstream.
    pub execution_id: ExecutionId,
    token: &'a str,
    gatewright: &'a Gatewright,
}

impl Running<'_> {
    /// Signed proof, for a remote executor, that this exact call may run.
    pub fn grant(&self) -> Result<String> {
        self.gatewright
            .execute(Grant { execution_id: self.execution_id.into(), token: self.token.to_owned() })
    }
}

impl Gatewright {
    /// Submits a call and, if it is allowed or has been approved, runs `tool` for it.
    pub fn run<T: Into<Supplied>>(
        &self,
        call: Submit,
        tool: impl FnOnce(Running<'_>) -> Result<T, ToolFailure>,
    ) -> Result<Outcome> {
        self.run_claimed(self.execute(Start(call))?, tool)
    }

    /// Runs `tool` for a call that has been approved. However often this is called, it runs once.
    pub fn resume<T: Into<Supplied>>(
        &self,
        execution_id: impl Into<String>,
        tool: impl FnOnce(Running<'_>) -> Result<T, ToolFailure>,
    ) -> Result<Outcome> {
        self.run_claimed(
            self.execute(Claim { execution_id: execution_id.into(), tool: None })?,
            tool,
        )
    }

    fn run_claimed<T: Into<Supplied>>(
        &self,
        claimed: Claimed,
        tool: impl FnOnce(Running<'_>) -> Result<T, ToolFailure>,
    ) -> Result<Outcome> {
        let Some(Won { args, lease, renew_after_ms }) = claimed.won() else {
            return Ok(claimed.outcome);
        };
        let (execution_id, token) = (claimed.outcome.execution_id, lease.token.clone());
        let _renewed = self.keep_lease(lease, renew_after_ms);
        let (result, error) =
            match tool(Running { args, execution_id, token: &token, gatewright: self }) {
                Ok(result) => (Some(result.into()), None),
                Err(error) => (None, Some(error)),
            };
        self.execute(Complete {
            execution_id: execution_id.into(),
            token,
            result,
            error,
            attachments: None,
        })
    }
}
