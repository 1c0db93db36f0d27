//! Policies and workflow files, and the two small languages in them.

use std::process::Command;
use std::sync::LazyLock;

use gatewright::canonical::Document;
use gatewright::gating::Submit;
use gatewright::operations::{Message, dispatch_policy};
use gatewright::policy::{Call, Effect, Format};
use gatewright::{Keyword, Policy};
use serde_json::json;

use crate::bytes_of;
use crate::state::{assert_sound, open};

/// The first byte chooses the format. A policy that loads can be used, and loads again the same.
pub fn policy(input: &[u8]) {
    let Some((&first, text)) = input.split_first() else { return };
    let format = Some(Format::ALL[usize::from(first) % Format::ALL.len()]);
    let Ok(policy) = Policy::parse(text, format) else { return };
    assert_eq!(Policy::parse(&*policy.source().text, format).unwrap().version(), policy.version());
    assert_sound(&dispatch_policy(&policy, Message::of_json("lint", "{}")));
    for tool in policy.tools(None) {
        let call =
            json!({ "tool": tool.name, "agent": "a", "args": { "amount": 5, "path": "/a" } });
        assert_sound(&dispatch_policy(&policy, Message::of_json("explain", &call.to_string())));
    }
}

pub fn policy_seeds() -> Vec<Vec<u8>> {
    let files = [
        (Format::Yaml, include_str!("../../examples/policies/coding-agent/policy.yaml")),
        (Format::Yaml, include_str!("../../examples/policies/refunds/policy.yaml")),
        (Format::Yaml, include_str!("../../examples/policies/purchasing/policy.yaml")),
        (Format::Yaml, "x-a: &a {tool: [a*], effect: allow}\nrules: [{<<: *a, id: b}, *a]"),
        (
            Format::Json,
            r#"{"tools":{"a":{"input":{"items":{"$ref":"\u0023"}}}},"rules":[{"effect":"allow"}]}"#,
        ),
        (Format::Yaml, include_str!("../../sdk-tests/formats/1/policy.yaml")),
        (
            Format::Yaml,
            "tools: {a: {input: {$dynamicAnchor: n, anyOf: [{$ref: '#/$defs/b'}, {not: {$ref: '#/$defs/b'}}],
             $defs: {b: {properties: {path: {pattern: '^(?!x)/'}, amount: {$dynamicRef: '#n'}}}}}}}\nrules: [{effect: allow}]",
        ),
        (Format::Toml, "[actions]\npay = 'r3'\n[[rules]]\neffect = 'deny'\nwhen.'args.a'.gt = 0x1"),
        (Format::Workflow, "steps:\n- id: a\n  trust: human_confirmed\n  gate: {choices: [x, y]}"),
    ];
    files.map(|(format, text)| [&[format as u8], text.as_bytes()].concat()).into()
}

/// Whether the text is taken for arguments, a log or tests, what replaces it needs no more masking.
pub fn mask(input: &[u8]) {
    static POLICY: LazyLock<Policy> = LazyLock::new(|| {
        Policy::parse("tools: {pay: {secret: [pin, card.number]}, note: {}}", None).unwrap()
    });
    let replacement = |part: &str, text: &str| {
        let request = json!({ part: text }).to_string();
        let reply = dispatch_policy(&POLICY, Message::of_json("mask", &request));
        let reply: serde_json::Value = serde_json::from_str(&reply).unwrap();
        assert!(reply["error"].is_null(), "{reply}");
        reply["answer"][part]["text"].as_str().map(str::to_owned)
    };
    let Ok(text) = str::from_utf8(input) else { return };
    for part in ["args_json", "calls", "tests"] {
        assert_eq!(replacement(part, text).and_then(|masked| replacement(part, &masked)), None);
    }
}

pub fn mask_seeds() -> Vec<Vec<u8>> {
    bytes_of([
        r#"{"PIN": 1, "card": [{"number": "4242"}], "card.number": 2}"#,
        r#"{"tool": "pay", "arguments": {"pin": 1}, "context": {}, "at": 1}
           {"tool": "note", "args_json": "{\"pin\": 1}", "agent": "a"}"#,
        "x-a: &a {pin: 1}\ntests:\n- {tool: pay, args: *a, expect: {code: unknown_tool}}",
        r#"tests: [{tool: x, args_json: '{"card": "{}"}', expect: deny, x-b: {args_json: '{}'}}]"#,
    ])
}

/// A message never shows a secret, nor a hidden character from the arguments.
pub fn template(input: &[u8]) {
    let Ok(message) = str::from_utf8(input) else { return };
    let policy = json!({
        "tools": { "pay": { "secret": ["card"] } },
        "rules": [{ "effect": "require_approval", "gate": { "message": message } }],
    });
    let Ok(policy) = Policy::parse(policy.to_string(), None) else { return };
    let secret = format!("{:.16}", policy.version());
    let args =
        json!({ "n": 1234.565, "to": "é\u{202e}", "card": secret, "lines": [{ "a": 1e300 }, {}] });
    let gatewright = open(policy);
    gatewright.execute(Submit::new("pay", args, "agent")).unwrap();
    for gate in gatewright.execute(gatewright::gating::Pending::default()).unwrap() {
        let shown = gate.message.unwrap_or_default();
        assert!(!shown.to_lowercase().contains(&secret));
        assert!(!shown.contains('\u{202e}') || !message.is_ascii() || message.contains("\\u"));
    }
}

pub fn template_seeds() -> Vec<Vec<u8>> {
    bytes_of([
        "Pay {{ args.n | round: 1 | number_format: 2 }} to {{ args.to | upper | truncate: 3 }}?",
        "{{ args.lines | pluck: a | join: ', ' }} {{ args.lines | bullets }} {{ args | count }}",
        "{{ args.card | lower }} {{ args.x | default: 'none' }} {{ args }} {{ agent }}",
    ])
}

static SHELL: LazyLock<Policy> = LazyLock::new(|| {
    let text = "rules: [{ when: { args.line: { command: safe step } }, effect: allow }]";
    Policy::parse(text, None).unwrap()
});

/// Bash is the judge: a line that is allowed runs nothing but the listed command.
pub fn shell(input: &[u8]) {
    let Ok(line) = str::from_utf8(input) else { return };
    let mut args = Document::parse(json!({ "line": line }).to_string()).unwrap();
    let verdict = SHELL.check(&Call { tool: "shell", ..Call::default() }, Ok(&mut args));
    if verdict.effect != Effect::Allow {
        return;
    }
    // It is restricted and has no path, so even a line that is wrongly allowed runs no program.
    let script = r#"safe() { [[ $1 == step ]] || echo "safe $1" >&2; }
        command_not_found_handle() { echo "$1 ran" >&2; }
        PATH=/nonexistent; set -r; eval "$0""#;
    let ran = Command::new("bash").args(["-c", script, line]).output().unwrap();
    let noise = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    assert!(noise.is_empty() || noise.contains("syntax error"), "{line:?} gave {noise:?}");
}

pub fn shell_seeds() -> Vec<Vec<u8>> {
    bytes_of([
        r#"safe step 'a b' "c \" d" e\ f *.rs && safe step | safe "step"; safe step # x"#,
        "safe step $(x) `y` ${z} <(w) > out\nX=1 safe step",
    ])
}
