//! The one state machine for tool calls, risk-tiered actions and workflow steps.
//!
//! An [`Engine`] runs each operation as a `Transaction` over a store. Each file here adds the
//! operations of one topic to that transaction, beside their request and answer types.

mod actions;
mod advice;
mod budgets;
mod catalog;
mod changes;
mod checks;
mod claim;
mod complete;
mod conflicts;
mod counters;
mod decide;
mod due;
mod edit;
mod eligibility;
mod engine;
mod entry;
mod escalate;
mod execution;
mod gate;
mod grant;
mod ids;
mod input;
mod notify;
mod observe;
mod outcome;
mod output;
mod paging;
mod queries;
mod remember;
mod retention;
mod route;
mod secrets;
mod settle;
mod steps;
mod submit;
mod tokens;
mod transaction;
mod voting;
mod words;

pub use actions::{Evaluate, GatingEvaluateResult};
pub use advice::{Advice, Advise};
pub use budgets::{BudgetEntry, Budgets};
pub use catalog::Scope;
pub use changes::{
    ConfirmPolicy, CurrentPolicy, Installed, RegisterTool, SetEnabled, SetPolicy, Switched, Tools,
};
pub use claim::{Claim, Claimed, Renew, Start, Won};
pub use complete::{Cancel, Complete, Failure, Finding, Reconcile, ToolFailure};
pub use conflicts::{Conflict, ConflictQuery, Conflicts, Lookup, SetConflict};
pub use decide::{CancelGate, Decide, GatingDecideResult};
pub use due::{Reminder, Sweep, SweepReport};
pub use engine::{Engine, Host, Opening, Reply};
pub use entry::{GateState, GateStatus, GatingPendingEntry, SubjectKind};
pub use gate::{GuardOutcome, ResolvedBy, Settlement, Vote};
pub(crate) use grant::verify_grant;
pub use grant::{Grant, GrantClaims, GrantKey, Jwk, VerifyGrant};
pub use ids::{ActionId, AuditId, ExecutionId, PendingId, TokenId};
pub use input::{Origin, Supplied};
pub use notify::{Announce, Disposition, Notification, NotificationKind, RecordNotification};
pub use observe::Observation;
pub use outcome::{ExecutionEntry, Outcome};
pub use queries::{Executions, GateById, Pending, Progress, ProgressReport, StatusOf};
pub use remember::{Remembered, RememberedApproval, Revoke, Revoked};
pub use steps::OpenGate;
pub use submit::{Relay, Submit, ToolCall};
pub use tokens::{Authenticate, Bearer, IssueToken, IssuedToken, RevokeToken, TokenEntry, Tokens};
pub(crate) use transaction::Transaction;
pub use words::{ApproverBinding, Cause, GatingOutcome, Status};

/// What is stored.
pub(crate) mod records {
    pub(crate) use super::budgets::Ledger;
    pub(crate) use super::catalog::{Catalog, Switch};
    pub(crate) use super::counters::{DayCount, RateWindow};
    pub(crate) use super::execution::{Execution, State};
    pub(crate) use super::gate::{APPROVE, Gate, REJECT};
    pub(crate) use super::grant::SigningKey;
    pub(crate) use super::remember::Precedent;
    pub(crate) use super::tokens::Token;
    pub(crate) use super::transaction::Head;
}
