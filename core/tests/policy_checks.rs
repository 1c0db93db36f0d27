//! The order of checks, and what doubt does to a decision.

mod policy_support;

use gatewright_core::ErrorCode;
use gatewright_core::policy::{ToolDefinition, ToolKind};
use policy_support::*;
use serde_json::{Value, json};

const SHOP: &str = "
tools:
  stock.list: { kind: read }
  orders.create:
    normalize: [supplier]
    input:
      type: object
      required: [supplier, total]
      properties: { supplier: { type: string }, total: { type: number }, note: { type: string } }
  orders.cancel: {}
  orders.purge: {}
  stock.reset: { enabled: false }
agents:
  buyer: { acts_for: [lee], roles: [purchasing] }
  watcher:
  retired: { enabled: false }
rules:
  - { id: no-cancel, tool: orders.cancel, effect: deny, reason: Ask a manager. }
  - { id: no-purge, tool: orders.purge, effect: deny }
  - { id: stock, tool: stock.*, effect: allow }
  - { id: big, tool: orders.create, role: purchasing, when: { args.total: { gt: 1000 } }, effect: require_approval }
  - { id: small, tool: orders.*, role: purchasing, effect: allow }
";

fn by_buyer(tool: &str, args: Value) -> Value {
    json!({"tool": tool, "agent": "buyer", "on_behalf_of": "lee", "args": args})
}

#[test]
fn the_first_failing_check_gives_the_code() {
    let policy = load(SHOP);
    for (call, expected) in [
        (json!({"tool": "nothing"}), "unknown_agent"),
        (json!({"tool": "stock.list", "agent": "retired"}), "unknown_agent"),
        (json!({"tool": "stock.list", "agent": "Watcher"}), "unknown_agent"),
        (json!({"tool": "nothing", "agent": "buyer"}), "unknown_tool"),
        (json!({"tool": "orders.create", "agent": "watcher"}), "unknown_tool"),
        (json!({"tool": "orders.purge", "agent": "buyer"}), "unknown_tool"),
        (json!({"tool": "orders.cancel", "agent": "buyer"}), "policy_denied no-cancel"),
        (json!({"tool": "stock.reset", "agent": "watcher"}), "unknown_tool"),
        (json!({"tool": "stock.LIST", "agent": "watcher"}), "unknown_tool"),
        (
            json!({"tool": format!("stock.{}", "x".repeat(1024)), "agent": "watcher"}),
            "unknown_tool",
        ),
        (json!({"tool": "orders.create", "agent": "buyer"}), "on_behalf_of_not_allowed"),
        (
            json!({"tool": "stock.list", "agent": "buyer", "on_behalf_of": "Lee"}),
            "on_behalf_of_not_allowed",
        ),
        (
            json!({"tool": "stock.list", "agent": "watcher", "on_behalf_of": "lee"}),
            "on_behalf_of_not_allowed",
        ),
        (by_buyer("orders.create", json!({})), "invalid_arguments"),
        (
            by_buyer("orders.create", json!({"supplier": "a", "total": "5000"})),
            "require_approval big",
        ),
        (by_buyer("orders.create", json!({"supplier": "a", "total": 5})), "allow small"),
        (json!({"tool": "stock.count", "agent": "watcher"}), "allow stock"),
    ] {
        assert_eq!(outcome(&policy, call.clone()), expected, "{call}");
    }
}

#[test]
fn a_verdict_carries_the_arguments_that_the_rules_saw() {
    let call = by_buyer(
        "orders.create",
        json!({"supplier": " e\u{301} ", "total": " ١٢ ", "note": " x\n"}),
    );
    let verdict = serde_json::to_value(check(&load(SHOP), call)).unwrap();
    let args = json!({"note": " x\n", "supplier": "é", "total": 12});
    let fingerprint = gatewright_core::canonical::Digest::of(args.to_string());
    let expected = json!({
        "effect": "allow", "rule": "small", "code": null, "message": null,
        "fingerprint": fingerprint, "args": args, "input_errors": null,
    });
    assert_eq!(verdict, expected);
}

#[test]
fn an_agent_is_shown_only_the_tools_that_it_could_run() {
    let names =
        |agent| load(SHOP).tools(agent).into_iter().map(|tool| tool.name).collect::<Vec<_>>();
    assert_eq!(names(Some("buyer")), ["orders.create", "stock.list"]);
    assert_eq!(names(Some("watcher")), ["stock.list"]);
    assert!(names(Some("retired")).is_empty() && names(None).is_empty());
}

#[test]
fn doubt_gives_the_strictest_outcome() {
    let [deny, soft, allow, gate_a, gate_b] = [
        "effect: deny",
        "effect: deny, on_unsure: require_approval, gate: a",
        "effect: allow",
        "effect: require_approval, gate: a",
        "effect: require_approval, gate: b",
    ];
    for (unsure, sure, expected) in [
        (vec![deny], allow, "policy_denied rules[0]"),
        (vec![soft], allow, "require_approval rules[0]"),
        (vec![allow], allow, "allow rules[1]"),
        (vec![allow], gate_a, "require_approval rules[1]"),
        (vec![allow, gate_a, soft], allow, "require_approval rules[1]"),
        (vec![gate_a], gate_a, "require_approval rules[1]"),
        (vec![gate_a], gate_b, "policy_denied rules[0]"),
        (vec![gate_a, gate_b], allow, "policy_denied rules[0]"),
        (vec![gate_a], deny, "policy_denied rules[1]"),
        (vec![gate_a], "tool: other, effect: allow", "policy_denied"),
    ] {
        let rules: String =
            unsure.iter().map(|rule| format!("{{when: {{args.x: 1}}, {rule}}}, ")).collect();
        let policy = format!(
            "{{gates: {{a: {{approvers: [p]}}, b: {{approvers: [q]}}}}, rules: [{rules}{{{sure}}}]}}"
        );
        assert_eq!(outcome(&load(&policy), json!({})), expected, "{policy}");
    }
}

#[test]
fn a_doubt_names_the_field_and_the_remedy_but_not_the_value() {
    let policy =
        load("rules: [{id: cap, when: {args.pin: {gt: 1}}, effect: deny}, {effect: allow}]");
    let message = check(&policy, json!({"args": {"pin": ["hunter2"]}})).message.unwrap();
    assert_eq!(message, "rule `cap` may or may not apply: `args.pin` is a list; send a number");
}

#[test]
fn look_alike_and_missing_names_do_not_slip_past_a_deny_rule() {
    let policy = load(
        "rules:
           - {id: shell, tool: shell.exec, effect: deny}
           - {id: interns, agent: intern-*, effect: deny}
           - {id: rest, effect: allow}",
    );
    assert_eq!(
        outcome(&policy, json!({"tool": "Shell.Exec", "agent": "a"})),
        "policy_denied shell"
    );
    assert_eq!(outcome(&policy, json!({"agent": " INTERN-1"})), "policy_denied interns");
    assert_eq!(outcome(&policy, json!({})), "policy_denied interns");
    assert_eq!(outcome(&policy, json!({"agent": "a"})), "allow rest");
}

#[test]
fn the_policys_word_on_a_tool_wins_over_the_hosts() {
    let define = |tool: Value| serde_json::from_str::<ToolDefinition>(&tool.to_string());
    let listed = |name| json!({"name": name, "kind": "write", "title": "T", "inputSchema": {"required": ["q"]}});
    let shop = load(SHOP);
    let policy = shop
        .with_tools(["stock.list", "orders.create"].map(|name| define(listed(name)).unwrap()))
        .unwrap();
    assert_eq!(outcome(&policy, by_buyer("stock.list", json!({}))), "invalid_arguments");
    assert_eq!(
        outcome(&policy, by_buyer("orders.create", json!({"supplier": "a", "total": 5}))),
        "allow small"
    );
    let (before, after) = (&shop.tools(Some("watcher"))[0], &policy.tools(Some("watcher"))[0]);
    assert_eq!(after.kind, ToolKind::Read);
    assert_ne!(after.version, before.version);
    assert_eq!(policy.version(), shop.version());

    assert!(define(json!({"name": "a", "schema": {}})).is_err());
    let broken = define(json!({"name": "a", "input": {"type": "strin"}})).unwrap();
    assert_eq!(shop.with_tools([broken]).unwrap_err().code, ErrorCode::InvalidSchema);
}
