//! What every durable store must do. `sdk-tests/processes` tests what takes several processes.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "these are tests")]

mod behaviour;
mod damage;
mod files;
mod sites;

use gatewright::gating::{Decide, Outcome, Submit};
use gatewright::{ErrorCode, Gatewright, Policy, Result};
use serde_json::json;

/// Runs each test of a module on every store.
macro_rules! on_every_store {
    ($($test:ident),+ $(,)?) => {
        $(mod $test {
            use crate::sites::Site;

            #[test]
            fn sqlite() {
                super::$test(&Site::sqlite());
            }

            #[test]
            fn postgres() {
                Site::postgres().inspect(super::$test);
            }

            #[test]
            fn host_object() {
                super::$test(&Site::host_object());
            }
        })+
    };
}
use on_every_store;

const POLICY: &str = "
defaults: { retention_seconds: 60 }
rules:
  - { tool: refund, effect: require_approval }
  - { tool: lookup, effect: allow }
";

fn policy() -> Policy {
    Policy::parse(POLICY, None).unwrap()
}

fn another_policy() -> Policy {
    Policy::parse("rules: [{ tool: refund, effect: deny }]", None).unwrap()
}

fn held(gw: &Gatewright, payee: &str) -> Outcome {
    gw.execute(Submit::new("refund", json!({ "payee": payee }), "support")).unwrap()
}

fn approved(gw: &Gatewright, payee: &str) -> Outcome {
    let outcome = held(gw, payee);
    let decision = Decide {
        pending_id: outcome.pending_id.unwrap().into(),
        approver_id: "ana".into(),
        decision: "approve".into(),
        ..Decide::default()
    };
    gw.execute(decision).unwrap();
    outcome
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, code: ErrorCode, words: &str) {
    let Err(error) = result else { panic!("it was not refused") };
    assert!(error.code == code && error.message.contains(words), "{error:?}");
}
