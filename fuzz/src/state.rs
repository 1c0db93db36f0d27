//! Snapshots, grants and JSON-RPC.

use std::sync::{Arc, LazyLock};

use gatewright::canonical::Digest;
use gatewright::gating::{Grant, GrantKey, Start, Submit};
use gatewright::operations::{self, Message};
use gatewright::snapshot::TakeSnapshot;
use gatewright::{Gatewright, Options, Policy};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::{bytes_of, protocol};

const NOW_MS: u64 = 1_900_000_000_000;

static POLICY: LazyLock<Policy> = LazyLock::new(|| {
    let text = "
limits: { calls_per_day: 100 }
escalation: { default: noor }
steps: { ship: { trust: human_confirmed, gate: { timeout_seconds: 9, on_expiry: abort } } }
budgets: { daily: { tool: pay, sum: args.n, max: 500, window_seconds: 86400 } }
rules:
  - { tool: pay, effect: require_approval, gate: { editable: true, reminder_seconds: 60 } }
  - { effect: allow }";
    Policy::parse(text, None).unwrap()
});

fn options(now_ms: u64) -> Options {
    let clock = Some(Arc::new(move || now_ms) as _);
    Options {
        store: Some("memory".into()),
        seed: Some(Digest::default()),
        clock,
        ..Options::default()
    }
}

pub fn open(policy: Policy) -> Gatewright {
    Gatewright::open(Options { policy: Some(policy), ..options(NOW_MS) }).unwrap()
}

fn dispatch(gatewright: &Gatewright, operation: &str, request: &str) -> String {
    let message = format!(r#"{{"op":{},"request":{request},"now_ms":{NOW_MS}}}"#, json!(operation));
    let mut document = gatewright::canonical::Document::parse(message);
    gatewright.dispatch(Message::read(document.as_mut().map_err(std::mem::take), None))
}

/// A reply may be a refusal, but never one that blames Gatewright or its store.
pub fn assert_sound(reply: &str) {
    for code in ["internal", "store_damaged"] {
        assert!(!reply.starts_with(&format!(r#"{{"error":{{"code":"{code}""#)), "{reply}");
    }
}

/// Requests that leave one of each kind of record behind.
fn story() -> Vec<(&'static str, Value)> {
    let pay = |n| ("submit", json!({ "tool": "pay", "args": { "n": n }, "agent": "a" }));
    let first = open(POLICY.clone()).execute(Submit::new("pay", json!({ "n": 1 }), "a")).unwrap();
    let (pending_id, execution_id) = (first.pending_id, first.execution_id);
    vec![
        pay(1),
        (
            "decide",
            json!({ "pending_id": pending_id, "approver_id": "ana", "decision": "approve", "args": { "n": 3 } }),
        ),
        ("claim", json!({ "execution_id": execution_id })),
        pay(2),
        ("evaluate", json!({ "action": "send", "actor_id": "a", "risk_tier": "r3" })),
        ("open_gate", json!({ "run_id": "r", "step": "ship", "preview": [1] })),
        ("issue_token", json!({ "bearer": "agent", "name": "a" })),
        ("set_enabled", json!({ "enabled": false, "person": "kim" })),
        ("executions", json!({ "newest_first": true, "limit": 2 })),
        ("audit", json!({ "limit": 3 })),
        ("sweep", json!({})),
    ]
}

static STORY: LazyLock<Vec<(&str, Value)>> = LazyLock::new(story);

/// The input is a snapshot's state, which is given a true checksum. What restores can be worked
/// on, and exported and restored again.
pub fn snapshot(input: &[u8]) {
    let Ok(state) = serde_json::from_slice::<&RawValue>(input) else { return };
    let checksum = Digest::of(state.get());
    let text = format!(
        r#"{{"checksum":"{checksum}","format":"gatewright-snapshot","state":{state},"version":1}}"#
    );
    let restore =
        |text, now_ms| Gatewright::open(Options { snapshot: Some(text), ..options(now_ms) });
    let Ok(restored) = restore(text, NOW_MS) else { return };
    for (operation, request) in &*STORY {
        assert_sound(&dispatch(&restored, operation, &request.to_string()));
    }
    restore(restored.execute(TakeSnapshot {}).unwrap(), 2 * NOW_MS).unwrap();
}

pub fn snapshot_seeds() -> Vec<Vec<u8>> {
    let gatewright = open(POLICY.clone());
    let state_after = |(operation, request): &(&str, Value)| {
        assert!(dispatch(&gatewright, operation, &request.to_string()).starts_with(r#"{"answer""#));
        let snapshot: Value =
            serde_json::from_str(&gatewright.execute(TakeSnapshot {}).unwrap()).unwrap();
        snapshot["state"].to_string()
    };
    bytes_of(STORY.iter().map(state_after))
}

/// A true grant, and the key that it verifies with.
static GRANT: LazyLock<(String, Value)> = LazyLock::new(|| {
    let gatewright = Gatewright::open(Options::in_memory(POLICY.clone())).unwrap();
    let claimed = gatewright.execute(Start(Submit::new("note", json!({}), "a"))).unwrap();
    let request =
        Grant { execution_id: claimed.outcome.execution_id.into(), token: claimed.token.unwrap() };
    (gatewright.execute(request).unwrap(), json!(gatewright.execute(GrantKey {}).unwrap()))
});

/// The input is an edit of a true grant: where, how much to cut, and what to put there.
pub fn grant(input: &[u8]) {
    let ([high, low, cut, insert @ ..], (sound, key)) = (input, &*GRANT) else { return };
    let start = usize::from(u16::from_be_bytes([*high, *low])) % sound.len();
    let rest = sound.get(start + usize::from(*cut)..).unwrap_or_default();
    let grant = [&sound[..start], &String::from_utf8_lossy(insert), rest].concat();
    let request = json!({ "grant": grant, "key": key, "tool": "note", "args": {} });
    let reply = operations::dispatch(Message::of_json("verify_grant", &request.to_string()));
    assert!(grant.trim() == sound || reply.contains("invalid_grant"), "{grant} gave {reply}");
}

pub fn grant_seeds() -> Vec<Vec<u8>> {
    bytes_of([&[0, 0, 0][..], &[0, 40, 2, b'.'], &[1, 90, 1, b'A']])
}

/// Every reply to every line is JSON, and the state that they leave can be restored.
pub fn rpc(input: &[u8]) {
    let gatewright = open(POLICY.clone());
    for line in input.split(|byte| *byte == b'\n') {
        let reply = protocol::reply(line, |method, params| {
            let reply = dispatch(&gatewright, method, params);
            assert_sound(&reply);
            Ok(reply)
        });
        assert!(reply.is_none_or(|reply| serde_json::from_str::<&RawValue>(&reply).is_ok()));
    }
    let snapshot = Some(gatewright.execute(TakeSnapshot {}).unwrap());
    Gatewright::open(Options { snapshot, ..options(NOW_MS) }).unwrap();
}

pub fn rpc_seeds() -> Vec<Vec<u8>> {
    let line = |(method, params): &(&str, Value)| {
        json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
    };
    let lines: Vec<_> = STORY.iter().map(line).collect();
    bytes_of([lines.join("\n"), format!("[{}]", lines[..3].join(","))])
}
