//! The one table of operations, which serves every binding, the command line and JSON-RPC.
//!
//! To add an operation: write its request and answer types beside a method of the same name on
//! its target, add a line here, run `cargo xtask types`, and give each SDK one method.

mod authoring;
mod message;
mod on_policy;
mod sharing;
mod table;

pub use authoring::{Diff, Explain, Lint, LintText, PolicyDiff, PolicySchema, RunTests};
pub(crate) use message::account_of;
pub use message::{Message, Opened, read_options, read_request};
use on_policy::OnPolicy;
pub use on_policy::{Describe, PolicyDescription, PolicyOptions, parse_policy};
pub use sharing::{Mask, Masked};
pub use table::Operation;
#[cfg(feature = "schemars")]
pub use table::OperationSchema;
use table::operations;

use crate::Result;
use crate::audit::*;
use crate::canonical::Json;
use crate::gating::*;
use crate::policy::{Diagnostic, Explanation, Policy, TestReport, ToolListing};
use crate::snapshot::TakeSnapshot;

// `with FIELD` names where a message's payload goes.
operations! {
    /// An operation on state.
    "engine": Request -> Answer on Transaction<'_> {
        submit(Submit with args) -> Outcome,
        start(Start with 0.args) -> Claimed,
        claim(Claim) -> Claimed,
        renew(Renew) -> Outcome,
        complete(Complete with result) -> Outcome,
        grant(Grant) -> String,
        grant_key(GrantKey) -> Jwk,
        status(StatusOf) -> Outcome,
        executions(Executions) -> Vec<ExecutionEntry>,
        cancel(Cancel) -> Outcome,
        reconcile(Reconcile with result) -> Outcome,
        budgets(Budgets) -> Vec<BudgetEntry>,

        pending(Pending) -> Vec<GatingPendingEntry>,
        gate(GateById) -> GateState,
        decide(Decide) -> GatingDecideResult,
        cancel_gate(CancelGate) -> GateState,
        remembered(Remembered) -> Vec<RememberedApproval>,
        revoke(Revoke) -> Revoked,
        progress(Progress) -> ProgressReport,
        record_notification(RecordNotification with delivery) -> (),
        announce(Announce) -> (),
        sweep(Sweep) -> SweepReport,

        evaluate(Evaluate) -> GatingEvaluateResult,
        set_conflict(SetConflict) -> (),
        conflicts(Conflicts) -> Vec<Conflict>,
        open_gate(OpenGate) -> Option<GateState>,

        audit(Audit) -> AuditPage,
        verify(Verify) -> Verification,
        checkpoint(NewestCheckpoint) -> Checkpoint,
        prune_audit(PruneAudit) -> u64,

        issue_token(IssueToken) -> IssuedToken,
        tokens(Tokens) -> Vec<TokenEntry>,
        revoke_token(RevokeToken) -> TokenEntry,
        authenticate(Authenticate) -> Option<TokenEntry>,

        tools(Tools) -> Vec<ToolListing>,
        register_tool(RegisterTool) -> Installed,
        policy(CurrentPolicy) -> PolicyDescription,
        set_policy(SetPolicy) -> Installed,
        confirm_policy(ConfirmPolicy) -> (),
        set_enabled(SetEnabled) -> Switched,
        gating_state_snapshot(TakeSnapshot) -> String,
    }
}

operations! {
    /// An operation on a policy alone.
    "policy": PolicyRequest -> PolicyAnswer on OnPolicy<'_> {
        describe(Describe) -> PolicyDescription,
        tools(Tools) -> Vec<ToolListing>,
        explain(Explain with args) -> Explanation,
        test(RunTests) -> TestReport,
        lint(Lint) -> Vec<Diagnostic>,
        diff(Diff) -> PolicyDiff,
        mask(Mask) -> Masked,
    }
}

operations! {
    /// An operation that needs only the time.
    "pure": PureRequest -> PureAnswer on Pure {
        advise(Advise) -> Advice,
        verify_grant(VerifyGrant) -> GrantClaims,
        lint_text(LintText) -> Vec<Diagnostic>,
        policy_schema(PolicySchema) -> Json,
    }
}

pub(crate) struct Pure {
    now_ms: u64,
}

impl Pure {
    fn advise(&self, request: Advise) -> Result<Advice> {
        Ok(request.answer())
    }

    fn verify_grant(&self, request: VerifyGrant) -> Result<GrantClaims> {
        verify_grant(request, self.now_ms)
    }
}

impl PureRequest {
    /// Runs the operation.
    pub fn answer(self, now_ms: u64) -> Result<PureAnswer> {
        self.run(&mut Pure { now_ms })
    }
}

impl PolicyRequest {
    /// Runs the operation.
    pub fn answer(self, policy: &Policy) -> Result<PolicyAnswer> {
        self.run(&mut OnPolicy(policy))
    }
}

/// The reply to a message for a pure operation. `clock` is asked if the message has no time.
pub fn dispatch_pure(message: Message, clock: impl FnOnce() -> Result<u64>) -> String {
    let answer = message
        .open(PureRequest::read)
        .and_then(|opened| opened.request.answer(opened.now_ms.map_or_else(clock, Ok)?));
    Reply::from(answer).to_text()
}

/// The reply to a message for an operation on a policy.
pub fn dispatch_policy(policy: &Policy, message: Message) -> String {
    Reply::from(message.open(PolicyRequest::read).and_then(|opened| opened.request.answer(policy)))
        .to_text()
}

/// The JSON Schemas of every operation's request and answer.
#[cfg(feature = "schemars")]
pub fn schemas(generator: &mut schemars::SchemaGenerator) -> Vec<OperationSchema> {
    [
        PureRequest::schemas(generator),
        PolicyRequest::schemas(generator),
        Request::schemas(generator),
    ]
    .concat()
}
