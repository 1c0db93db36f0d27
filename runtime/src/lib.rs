//! Gatewright stands between an AI agent and its tools. It puts each call's arguments into one
//! exact form, asks a policy, and then runs the call, refuses it, or holds it for a person and runs
//! it at most once.
//!
//! ```
//! use gatewright::gating::{Decide, Status, Submit};
//! use gatewright::{Gatewright, Options, Policy};
//! use serde_json::json;
//!
//! let policy = Policy::parse("rules: [{ tool: refund, effect: require_approval }]", None)?;
//! let gw = Gatewright::open(Options::in_memory(policy))?;
//!
//! let waiting = gw.execute(Submit::new("refund", json!({ "amount": 120 }), "support"))?;
//! gw.execute(Decide {
//!     pending_id: waiting.pending_id.unwrap().into(),
//!     approver_id: "ana".into(),
//!     decision: "approve".into(),
//!     ..Decide::default()
//! })?;
//! let done = gw.resume(waiting.execution_id, |_| Ok(json!({ "refund_id": 7 })))?;
//! assert_eq!(done.status, Status::Succeeded);
//! # Ok::<(), gatewright::Error>(())
//! ```
//!
//! This crate adds a clock, keys and stores to the rules of `gatewright-core`, all of which it
//! exports again. [`operations`] lists what [`Gatewright::execute`] takes.

mod fork;
mod handle;
mod leases;
mod options;
mod run;
mod stores;
mod system;

pub use gatewright_core::policy::Policy;
pub use gatewright_core::*;
pub use handle::Gatewright;
pub use options::{Clock, ConflictLookup, HostOptions, Notifier, Options};
pub use run::Running;
pub use stores::HostStore;
pub use system::{entropy, read_policy_file};

/// The one table of operations.
pub mod operations {
    pub use gatewright_core::operations::*;

    /// The reply to a message for a pure operation.
    pub fn dispatch(message: Message) -> String {
        dispatch_pure(message, crate::system::now_ms)
    }
}
