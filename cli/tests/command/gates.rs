//! The commands that work on a store, which here is SQLite.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::folder::*;

const POLICY: &str = "\
tools: { pay: { secret: [card] } }
rules:
  - { tool: pay, effect: require_approval, gate: { approvers: [finance], message: 'Pay {{ args.to }}?' } }
  - { tool: wire, effect: require_approval, gate: { quorum: 2 } }
  - { tool: note, effect: allow }
approvers: { finance: { subjects: [ana], groups: [controllers] } }
escalation: { default: sam }
steps:
  ship: { trust: human_confirmed, gate: { choices: [now, later] } }
  wait: { trust: human_confirmed, gate: { timeout_seconds: 1, on_expiry: abort } }
";

fn folder() -> Folder {
    Folder::with(&[("policy.yaml", POLICY)])
}

fn id(answer: &Value, field: &str) -> String {
    answer[field].as_str().unwrap().to_owned()
}

/// The ids of a waiting call's gate and execution.
fn submit(folder: &Folder, tool: &str, to: &str) -> (String, String) {
    let args = json!({ "to": to, "card": "XX-4321" });
    let call = folder
        .call("submit", json!({ "tool": tool, "agent": "bot", "args": args, "rationale": to }));
    (id(&call, "pending_id"), id(&call, "execution_id"))
}

#[test]
fn a_gate_is_listed_shown_and_approved_by_its_short_id() {
    let folder = folder();
    let (gate, call) = submit(&folder, "pay", HOSTILE);
    let short = &gate[gate.len() - 8..];
    for command in ["pending", "pending --json", &format!("show {short}"), &format!("show {call}")]
    {
        let ran = folder.run(command);
        ran.shows(0, &[short, ESCAPED, "finance"]);
        assert!(!ran.out.contains("XX-4321"));
    }
    folder.run(&format!("approve {} --as ana", &short[1..])).shows(1, &["no open or recent gate"]);
    folder.run(&format!("approve {short}")).shows(2, &["--as"]);
    assert_eq!(
        folder.run(&format!("approve {short} --as eve --json")).json(1)["error"]["code"],
        "approver_mismatch"
    );
    folder
        .run(&format!("approve {short} --as eve --group controllers --reason {HOSTILE}"))
        .shows(0, &["approved"]);
    folder.run(&format!("reject {short} --as ana")).shows(1, &["already_settled"]);
    folder.run("audit").shows(0, &["approval_decided", "by=eve", ESCAPED]);
    assert!(folder.call("claim", json!({ "execution_id": call }))["token"].is_string());
}

#[test]
fn an_approval_is_edited_or_remembered_and_budgets_show_what_is_left() {
    let policy = "\
rules: [{ tool: pay, effect: require_approval, gate: { editable: true, remember: { fields: [] } } }]
budgets: { daily: { sum: args.amount, max: 100, window_seconds: 86400 } }";
    let folder = Folder::with(&[("policy.yaml", policy), ("less.json", r#"{"amount": 7}"#)]);
    let pay = |amount: u32| {
        folder
            .call("submit", json!({ "tool": "pay", "agent": "bot", "args": { "amount": amount } }))
    };
    let call = id(&pay(50), "execution_id");
    folder.run(&format!("approve {call} --as ana --args @less.json")).shows(0, &["approved"]);
    folder.run(&format!("show {call}")).shows(0, &["edited to", r#""amount": 7"#]);
    folder.run("budgets").shows(0, &["daily", "93"]);

    let gate = id(&pay(1), "pending_id");
    folder.run(&format!("approve {gate} --as ana --remember 10m")).shows(0, &["approved"]);
    folder.run("remembered").shows(0, &[&gate, "ana"]);
    assert_eq!(pay(2)["status"], "approved");
    folder.run(&format!("revoke {gate}")).shows(0, &["cancelled 1 call"]);
    assert_eq!(pay(3)["status"], "pending_approval");
}

#[test]
fn gates_are_escalated_rejected_counted_and_answered() {
    let folder = folder();
    let (gate, call) = submit(&folder, "pay", "a");
    folder.run(&format!("escalate {gate} --as ana")).shows(0, &["next gate"]);
    folder.run(&format!("reject {call} --as sam")).shows(0, &["rejected"]);

    let (gate, _) = submit(&folder, "wire", "a");
    folder.run(&format!("approve {gate} --as ana")).shows(0, &["1 more answer"]);
    folder.run("pending").shows(0, &["1/2 of anyone"]);

    let step =
        id(&folder.call("open_gate", json!({ "run_id": "r", "step": "ship" })), "pending_id");
    folder.run(&format!("answer {step} never --as ana")).shows(1, &["`now` or `later`"]);
    assert_eq!(
        folder.run(&format!("answer {step} later --as ana --json")).json(0)["settlement"]["choice"],
        "later"
    );
}

#[test]
fn only_install_changes_the_policy_and_it_says_what_that_cancels() {
    let folder = folder();
    folder.run("pending").shows(2, &["gatewright policy install"]);
    assert!(!folder.path(".gatewright").exists());
    let (gate, call) = submit(&folder, "pay", "a");
    for edited in ["rules: [", "rules: []"] {
        folder.write("policy.yaml", edited);
        assert_eq!(folder.run("pending --json").json(0)[0]["pending_id"], gate);
        assert_eq!(folder.run("policy show").out, POLICY);
    }
    folder.run("policy install --as ana").shows(0, &["Cancelled 1 call", &call]);
    assert_eq!(folder.run("policy show").out, "rules: []");
}

#[test]
fn a_named_store_needs_no_policy_file_once_it_has_one() {
    let folder = Folder::with(&[("other.yaml", "rules: []")]);
    folder.pipe("policy install - --store shared.db", POLICY).shows(0, &["Installed"]);
    folder.run("policy install other.yaml --store memory").shows(2, &["one that lasts"]);
    folder.run("pending --store shared.db").shows(0, &["Nothing waits"]);
    folder.run("rpc --store shared.db").shows(0, &[]);
    folder.run("rpc --store shared.db -p other.yaml").shows(2, &["policy_mismatch"]);
}

#[test]
fn an_unknown_call_is_found_and_reconciled() {
    let folder = folder();
    let claim = folder.call("start", json!({ "tool": "note", "agent": "bot" }));
    let call = id(&claim, "execution_id");
    folder.call(
        "complete",
        json!({ "execution_id": call, "token": claim["token"], "error": { "message": HOSTILE } }),
    );
    folder.run("executions --status unknown").shows(0, &[&call]);
    folder.run(&format!("show {call}")).shows(0, &["unknown"]);
    folder.run(&format!("reconcile {call} succeeded --result {{")).shows(2, &["`--result`"]);
    let settled =
        folder.run(&format!(r#"reconcile {call} succeeded --result {{"n":1}} --json"#)).json(0);
    assert_eq!((&settled["status"], &settled["result"]), (&json!("succeeded"), &json!({ "n": 1 })));
}

#[test]
fn a_dry_run_settles_nothing() {
    let folder = folder();
    let gate =
        id(&folder.call("open_gate", json!({ "run_id": "r", "step": "wait" })), "pending_id");
    std::thread::sleep(std::time::Duration::from_millis(1100));
    folder.run("sweep --dry-run").shows(0, &["Would settle", &gate, "aborted"]);
    folder.run("sweep").shows(0, &["Settled", &gate]);
    folder.run("sweep").shows(0, &["Nothing is due"]);
}

#[test]
fn the_audit_is_read_whole_followed_and_verified() {
    let folder = folder();
    let note = r#"{"jsonrpc":"2.0","method":"submit","params":{"tool":"nope","agent":"bot"}}"#;
    folder.pipe("rpc", &format!("{note}\n").repeat(600)).shows(0, &[]);
    assert_eq!(folder.run("audit --all --json").out.lines().count(), 600);
    assert_eq!(folder.run("audit -n 2 --json").json(0)["entries"][1]["sequence"], 600);

    let mut follower =
        folder.command(PROGRAM).args(["audit", "-f", "-n1", "--json"]).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    let last = next();
    submit(&folder, "pay", "a");
    let followed = next();
    follower.kill().and_then(|()| follower.wait()).unwrap();
    assert_eq!((&last["sequence"], &followed["sequence"]), (&json!(600), &json!(601)));

    let verify = |sequence| {
        folder.run(&format!("audit verify --checkpoint {sequence}:{}", id(&last, "hash")))
    };
    verify(600).shows(0, &["intact"]);
    verify(599).shows(1, &["broken"]);
}

#[test]
fn a_snapshot_moves_a_gate_to_another_store() {
    let folder = folder();
    let (gate, _) = submit(&folder, "pay", HOSTILE);
    folder.run("snapshot -o state.json").shows(0, &["Wrote"]);
    folder.run("snapshot -o policy.yaml").shows(2, &["cannot be written"]);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&folder.path("state.json").metadata().unwrap()) & 0o77,
        0
    );
    folder.run("snapshot restore state.json").shows(2, &["`--store`"]);
    folder.pipe("snapshot restore - --store new.db", &folder.run("snapshot").out).shows(0, &[]);
    folder.run("snapshot restore state.json --store new.db").shows(2, &["store_not_empty"]);
    folder.run(&format!("approve {gate} --as ana --store new.db")).shows(0, &["approved"]);
}

#[test]
fn no_error_repeats_a_password_or_a_token_in_the_wrong_place() {
    let folder = folder();
    let token = id(&folder.run("token issue --agent bot --json").json(0), "token");
    let long = "hunter2".repeat(40);
    for (given, secret) in [
        ("postgres://ana:hunter2@127.0.0.1/db", "hunter2"),
        ("postgres://ana:a@b/hunter2@127.0.0.1/db", "hunter2"),
        (&format!("postgres://ana:{long}@127.0.0.1/db"), "hunter2"),
        ("postgres://127.0.0.1/db?password=hunter2", "hunter2"),
        ("ana:hunter2@127.0.0.1/db", "hunter2"),
        (&token, &token[4..12]),
    ] {
        for command in
            ["--json", "pending", "proxy", "audit -n", "policy install", "show --json", "revoke"]
        {
            let Ran { out, err, .. } = folder.run(&format!("{command} {given}"));
            let all = out + &err;
            assert!(all.contains("[secret]") && !all.contains(secret), "{command}: {all}");
        }
    }
}
