//! Sequences of operations on state, with snapshots restored on the way.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{pick, values};
use crate::Recording;

const PEOPLE: &[&str] = &["ana", "ana", "raj", "cfo", "lee", "Ana"];

fn policy(rng: &mut Rng) -> Value {
    let policy = json!({
        "defaults": { "on_policy_change": pick(rng, &["cancel", "recheck"]), "retention_seconds": 7200 },
        "limits": { "calls_per_minute": pick(rng, &[3, 60]) },
        "tools": { "pay": { "secret": ["pin"], "lease_seconds": 60 }, "look": { "kind": "read" } },
        "rules": [
            { "tool": "pay", "when": { "args.amount": { "gt": 100 } }, "effect": "require_approval", "gate": {
                "approvers": ["finance"],
                "quorum": pick(rng, &[1, 1, 2]),
                "message": "Pay {{ args.amount | number_format }}?",
                "timeout_seconds": 600,
                "reminder_seconds": 100,
                "editable": true,
                "remember": { "fields": ["args.amount"] },
            }},
            { "tool": ["pay", "look"], "effect": "allow" },
        ],
        "budgets": { "day": { "tool": "pay", "sum": "args.amount", "max": 30_000, "window_seconds": 600 } },
        "approvers": { "finance": { "subjects": ["ana", "raj"] } },
        "escalation": { "default": "cfo" },
        "steps": { "ship": { "trust": "human_confirmed", "gate": {
            "timeout_seconds": 300,
            "on_expiry": "settle_default",
            "default_choice": "reject",
        }}},
    });
    json!({ "text": policy.to_string() })
}

fn behaviour(rng: &mut Rng) -> Value {
    match rng.usize(..6) {
        0 => json!({ "raises": { "message": "timed out" } }),
        1 => json!({ "raises": { "message": "no funds", "code": "declined" } }),
        _ => json!({ "returns": values::value(rng, 2) }),
    }
}

fn call(rng: &mut Rng) -> Value {
    let mut args = json!({ "amount": pick(rng, &[5, 500, 500, 12_500]), "pin": "4711" });
    if rng.usize(..3) == 0 {
        args["note"] = values::value(rng, 2);
    }
    let tool = pick(rng, &["pay", "pay", "pay", "look", "erase"]);
    let mut call = json!({ "tool": tool, "args": args, "agent": "buyer", "on_behalf_of": "lee" });
    if rng.bool() {
        call["idempotency_key"] = pick(rng, &["k1", "k2"]).into();
    }
    call
}

/// The answers so far, from which later requests take their ids.
struct History(Vec<Value>);

impl History {
    fn recent(&self, rng: &mut Rng, field: &str) -> Value {
        let answers: Vec<_> =
            self.0.iter().rev().filter(|answer| answer[field].is_string()).take(3).collect();
        if answers.is_empty() {
            json!({ "pending_id": "none", "execution_id": "none", "token": "none" })
        } else {
            pick(rng, &answers).clone()
        }
    }

    fn request(&self, rng: &mut Rng) -> (&'static str, Value) {
        let execution_id = self.recent(rng, "execution_id")["execution_id"].take();
        let claimed = self.recent(rng, "token");
        match rng.usize(..24) {
            0..3 => ("submit", call(rng)),
            3..7 => {
                let mut call = call(rng);
                call["does"] = behaviour(rng);
                ("run", call)
            }
            7..12 => {
                let decision =
                    pick(rng, &["approve", "approve", "approve", "reject", "escalate", "maybe"]);
                let pending_id = self.recent(rng, "pending_id")["pending_id"].take();
                let mut request = json!({ "pending_id": pending_id, "approver_id": pick(rng, PEOPLE), "decision": decision });
                match rng.usize(..6) {
                    0 => {
                        request["args"] =
                            json!({ "amount": pick(rng, &[5, 900]), "pin": "[secret]" })
                    }
                    1 => request["remember_seconds"] = 60.into(),
                    _ => {}
                }
                ("decide", request)
            }
            12 | 13 => ("resume", json!({ "execution_id": execution_id, "does": behaviour(rng) })),
            14 | 15 => ("claim", json!({ "execution_id": execution_id })),
            16 => (
                pick(rng, &["complete", "grant", "renew"]),
                json!({ "execution_id": claimed["execution_id"], "token": claimed["token"] }),
            ),
            17 => (
                "reconcile",
                json!({ "execution_id": execution_id, "status": pick(rng, &["succeeded", "failed"]) }),
            ),
            18 => {
                (pick(rng, &["status", "cancel", "audit"]), json!({ "execution_id": execution_id }))
            }
            19 => (
                "evaluate",
                json!({ "action": "deploy", "actor_id": "lee", "risk_tier": pick(rng, &["r1", "r2", "r3", "r3"]) }),
            ),
            20 => (
                "open_gate",
                json!({ "run_id": pick(rng, &["r1", "r2"]), "step": "ship", "preview": values::text(rng) }),
            ),
            21 => ("set_enabled", json!({ "enabled": rng.usize(..4) > 0, "tool": "pay" })),
            _ => (
                pick(
                    rng,
                    &["pending", "sweep", "sweep", "executions", "verify", "budgets", "remembered"],
                ),
                json!({}),
            ),
        }
    }
}

pub(super) fn script(rng: &mut Rng, recording: &mut Recording<'_>) {
    recording.step("parse", policy(rng));
    recording.step("open", json!({ "policy": true, "store": "memory", "notify": behaviour(rng) }));
    let mut history = History(Vec::new());
    for _ in 0..40 {
        recording.now_ms += pick(rng, &[0, 0, 0, 1, 999, 1000, 1000, 20_000, 20_000, 150_000]);
        match rng.usize(..40) {
            0 => {
                let snapshot = recording.step("gating_state_snapshot", json!({}))["answer"].take();
                recording.step("open", json!({ "snapshot": snapshot }));
            }
            1 => {
                recording.step("parse", policy(rng));
                recording.step("set_policy", json!({}));
            }
            _ => {
                let (op, request) = history.request(rng);
                history.0.push(recording.step(op, request)["answer"].take());
            }
        }
    }
    recording.step("gating_state_snapshot", json!({}));
}
