//! JSON-RPC, as a host in another language speaks it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout};

use gatewright::limits::{MAX_ARGUMENT_BYTES, MAX_ENVELOPE_BYTES};
use gatewright::operations::{PolicyRequest, PureRequest, Request};
use serde_json::{Value, json};

use crate::folder::*;

const GATING: &str = "\
[actions]
delete_account = { risk_tier = 'r3' }

[escalation.routes]
ana = 'raj'
";

struct Server {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    _folder: Folder,
}

impl Server {
    fn start(file: &str, policy: &str, options: &[&str]) -> Self {
        let folder = Folder::with(&[(file, policy)]);
        let mut command = folder.command(PROGRAM);
        let mut child =
            command.args(["rpc", "--store", "memory", "-p", file]).args(options).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, lines, _folder: folder }
    }

    fn next(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }

    /// `params` is JSON text.
    fn call(&mut self, method: &str, params: impl std::fmt::Display) -> Value {
        let input = self.child.stdin.as_mut().unwrap();
        writeln!(input, r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#)
            .unwrap();
        self.next()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.child.wait().unwrap();
    }
}

#[track_caller]
fn assert_refused(reply: Value, code: &str) {
    assert_eq!(
        (&reply["error"]["code"], &reply["error"]["data"]["code"]),
        (&json!(-32602), &json!(code)),
        "{reply}"
    );
}

#[test]
fn the_gating_methods_carry_an_action_through_its_gate() {
    let as_json =
        r#"{"actions": {"delete_account": "r3"}, "escalation": {"routes": {"ana": "raj"}}}"#;
    for (file, policy) in [("gating.toml", GATING), ("gating.json", as_json)] {
        let mut server = Server::start(file, policy, &[]);
        let request = json!({ "action": "delete_account", "actor_id": "bot", "risk_tier": "r0", "requested_approver": "ana" });
        let held = server.call("meta/gating/evaluate", request)["result"].take();
        assert_eq!(
            (&held["outcome"], &held["risk_tier"]),
            (&json!("pending_approval"), &json!("r3"))
        );
        assert_eq!(
            server.call("meta/gating/pending", "[ ]")["result"][0]["pending_id"],
            held["pending_id"]
        );

        let mut decide = |id: &Value, who, decision| {
            server.call(
                "meta/gating/decide",
                json!({ "pending_id": id, "approver_id": who, "decision": decision }),
            )
        };
        assert_refused(decide(&held["pending_id"], "eve", "approve"), "approver_mismatch");
        let next =
            decide(&held["pending_id"], "ana", "escalate")["result"]["next_pending_id"].take();
        assert_refused(decide(&next, "raj", "escalate"), "no_escalation_route");
        assert_eq!(decide(&next, "raj", "approve")["result"]["outcome"], "allowed");

        let page = server.call("meta/gating/audit", r#"{"limit": 1}"#)["result"].take();
        assert_eq!(
            (&page["entries"][0]["event_type"], &page["gap"]),
            (&json!("approval_decided"), &json!(false))
        );
        assert_refused(
            server.call("meta/gating/audit", r#"{"after_audit_id": "x"}"#),
            "invalid_request",
        );
    }
}

#[test]
fn every_operation_is_a_method() {
    let mut server = Server::start("gating.toml", GATING, &[]);
    for name in
        [Request::NAMES, PolicyRequest::NAMES, PureRequest::NAMES, &["check", "fingerprint"]]
            .concat()
    {
        assert_refused(server.call(name, r#"{"no_such_field": 1}"#), "invalid_request");
    }
    let unknown = server.call("meta/gating/decied", "{}")["error"].take();
    assert!(
        unknown["code"] == -32601 && unknown["message"].as_str().unwrap().ends_with("`decide`?")
    );
    assert_eq!(server.call("meta/gating/set_policy", "{}")["error"]["code"], -32601);
}

#[test]
fn arguments_arrive_exactly_and_a_flaw_in_them_is_a_denial() {
    let mut server = Server::start("policy.yaml", "rules: [{ effect: allow }]", &[]);
    let call = |args| format!(r#"{{"tool": "t", "agent": "a", "args": {args}}}"#);
    for method in ["check", "start"] {
        assert_eq!(
            server.call(method, call(r#"{"n": 9007199254740993}"#))["result"]["args"]["n"],
            9007199254740993_u64
        );
        for flawed in [r#"{"n": 1, "n": 900}"#, r#"{"s": "\ud83d"}"#, r#"{"n": 1e999}"#] {
            assert_eq!(server.call(method, call(flawed))["result"]["code"], "invalid_arguments");
        }
    }
    assert_refused(
        server.call("submit", r#"{"tool": "t", "tool": "u", "agent": "a"}"#),
        "invalid_request",
    );
    assert_eq!(
        server.call("canonicalize", r#"{"value": [1.0, " a"], "normalize": true}"#)["result"],
        r#"[1,"a"]"#
    );
    server.call("set_policy", r#"{"text": "rules: []"}"#);
    assert_eq!(server.call("check", call("{}"))["result"]["effect"], "deny");
}

#[test]
fn a_host_that_asks_for_notifications_gets_them_after_the_reply() {
    let options = ["--notify", "--approval-url", "https://example.com/{pending_id}"];
    let mut server =
        Server::start("policy.yaml", "rules: [{ effect: require_approval }]", &options);
    let held = server.call("submit", r#"{"tool": "t", "agent": "a"}"#)["result"].take();
    let notice = server.next();
    assert_eq!((&notice["method"], notice.get("id")), (&json!("notification"), None));
    assert!(
        held["approval_url"].is_string()
            && notice["params"]["gate"]["approval_url"] == held["approval_url"]
    );
}

#[test]
fn the_envelope_follows_the_specification() {
    let lines = [
        "\u{feff}{\"jsonrpc\":\"2.0\",\"id\":18446744073709551616,\"method\":\"confirm_policy\"}\r",
        "",
        r#"{"jsonrpc":"2.0","method":"no_such_notification"}"#,
        r#"[{"jsonrpc":"2.0","method":"pending"}]"#,
        r#"{"jsonrpc":"2.0","id":null,"method":"pending","params":null}"#,
        "{",
        "[]",
        r#"{"jsonrpc":"1.0","id":"a","method":"pending"}"#,
        r#"{"jsonrpc":"2.0","id":{},"method":"pending"}"#,
        r#"{"jsonrpc":"2.0","id":2,"method":"status","params":["x"]}"#,
        &format!("[{}0]", "0,".repeat(10_000)),
        r#"[["2.0","pending",{},1],{"jsonrpc":"2.0","method":"pending"},{"jsonrpc":"2.0","id":3,"method":"pending"}]"#,
    ];
    let ran =
        Folder::with(&[("gating.toml", GATING)]).pipe("rpc --store memory", &lines.join("\n"));
    let (first, rest) = ran.out.split_once('\n').unwrap();
    assert_eq!(
        (ran.code, first),
        (0, r#"{"jsonrpc":"2.0","id":18446744073709551616,"result":null}"#)
    );
    let gist = |reply: &Value| json!([reply["id"], reply["error"]["code"]]);
    let gists = rest.lines().map(|line| match serde_json::from_str(line).unwrap() {
        Value::Array(batch) => batch.iter().map(gist).collect(),
        reply => gist(&reply),
    });
    let expected = json!([
        [null, null],
        [null, -32700],
        [null, -32600],
        ["a", -32600],
        [null, -32600],
        [2, -32602],
        [null, -32600],
        [[null, -32600], [3, null]]
    ]);
    assert_eq!(gists.collect::<Value>(), expected);
}

#[cfg(unix)]
#[test]
fn what_is_no_policy_file_is_refused_at_once() {
    let folder = Folder::with(&[("typo.toml", "[escalation]\ndefualt = 'sam'")]);
    std::os::unix::fs::symlink("gone", folder.path("gating.toml")).unwrap();
    assert!(
        std::process::Command::new("mkfifo").arg(folder.path("fifo")).status().unwrap().success()
    );
    for (options, cause) in [
        ("", "`gating.toml` cannot be read"),
        (" --policy=", "a value is required"),
        (" -p .", "not a regular file"),
        (" -p fifo", "not a regular file"),
        (" -p typo.toml", "did you mean `default`?"),
    ] {
        folder.run(&format!("rpc --store memory{options}")).shows(2, &[cause]);
    }
}

#[test]
fn a_request_beyond_a_limit_is_told_the_limit_and_the_next_is_answered() {
    let mut server = Server::start("policy.yaml", "rules: [{ effect: allow }]", &[]);
    let text = |bytes| format!(r#""{}""#, "x".repeat(bytes));
    for (value, limit) in [
        ("[".repeat(100_000) + &"]".repeat(100_000), "limit of 128 levels"),
        (text(MAX_ARGUMENT_BYTES), "limit of 16 MiB"),
        (text(MAX_ENVELOPE_BYTES), "limit of 256 MiB"),
    ] {
        let reply = server.call("check", format_args!(r#"{{"tool":"t","args":{{"a":{value}}}}}"#));
        assert!(reply.to_string().contains(limit), "{reply}");
        assert_eq!(server.call("check", r#"{"tool":"t"}"#)["result"]["effect"], "allow");
    }
}
