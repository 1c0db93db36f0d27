//! What the shared cases cannot say: long text, and what only a gateway adds to a call.

use gatewright::gating::{Relay, Start, Status, Submit};
use gatewright::operations::Message;
use gatewright::{Gatewright, Options, Policy};
use serde_json::{Value, json};

fn open(policy: &str) -> Gatewright {
    Gatewright::open(Options::in_memory(Policy::parse(policy, None).unwrap())).unwrap()
}

#[test]
fn each_name_and_note_has_its_limit() {
    let gw = open("rules: [{ effect: allow }]");
    let call = json!({ "tool": "t", "agent": "a" });
    let gate = json!({ "pending_id": "x" });
    let decision = json!({ "pending_id": "x", "approver_id": "ana", "decision": "approve" });
    for (op, request, field, limit) in [
        ("submit", &call, "on_behalf_of", 1024),
        ("submit", &call, "rationale", 65536),
        ("submit", &call, "origin", 1024),
        ("decide", &decision, "reason", 65536),
        ("cancel_gate", &gate, "by", 1024),
        ("cancel_gate", &gate, "reason", 65536),
        ("revoke", &gate, "by", 1024),
        ("revoke", &gate, "reason", 65536),
    ] {
        for length in [limit, limit + 1] {
            let (mut request, text) = (request.clone(), Value::from("n".repeat(length)));
            request[field] = if field == "origin" { json!({ "identity": text }) } else { text };
            let reply = gw.dispatch(Message::of_json(op, &request.to_string()));
            let is_refused = reply.contains(&format!("limit of {limit} bytes"));
            assert_eq!(is_refused, length > limit, "{op} {field} {reply}");
        }
    }
}

#[test]
fn observe_mode_runs_no_tool_that_cannot_exist() {
    let gw = open("mode: observe");
    let status = |call| gw.execute::<Submit>(call).unwrap().status;
    let relayed = |lacks_tool| Submit {
        relay: Some(Relay { lacks_tool, ..Relay::default() }),
        ..Submit::new("t", json!({}), "a")
    };
    assert_eq!(status(Submit::new("t".repeat(1024), json!({}), "a")), Status::Approved);
    assert_eq!(status(Submit::new("t".repeat(1025), json!({}), "a")), Status::Denied);
    assert_eq!(status(relayed(false)), Status::Approved);
    assert_eq!(status(relayed(true)), Status::Denied);
}

#[test]
fn a_relayed_write_is_joined_while_it_runs_and_a_read_is_not() {
    let gw = open("{ tools: { read: { kind: read } }, rules: [{ effect: allow }] }");
    let runs = |tool, lacks_tool| {
        let relay = Some(Relay { lacks_tool, ..Relay::default() });
        let call = Submit { relay, ..Submit::new(tool, json!({}), "a") };
        gw.execute(Start(call)).unwrap().won().is_some()
    };
    assert_eq!([runs("write", false), runs("write", false)], [true, false]);
    assert_eq!([runs("read", false), runs("read", false)], [true, true]);
    assert!(!runs("gone", true));
}
