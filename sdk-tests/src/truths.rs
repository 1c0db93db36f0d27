//! A case's `truths`: a `test`, and the values for which it `holds`, `fails` and is `unsure`.

use serde_json::{Value, json};

/// Each tool meets the test in another kind of rule.
const TOOLS: [&str; 3] = ["allowed_if", "denied_if", "asked_if_unsure"];
const EFFECTS: [(&str, [&str; 3]); 3] = [
    ("holds", ["allow", "deny", "deny"]),
    ("fails", ["deny", "allow", "allow"]),
    ("unsure", ["deny", "deny", "require_approval"]),
];

/// The steps that put each value to each of those rules.
pub fn steps(truths: &Value) -> Vec<Value> {
    let when = json!({ "args.x": truths["test"] });
    let policy = json!({ "rules": [
        { "tool": TOOLS[0], "when": when, "effect": "allow" },
        { "tool": TOOLS[1], "when": when, "effect": "deny" },
        { "tool": TOOLS[2], "when": when, "effect": "deny", "on_unsure": "require_approval" },
        { "tool": TOOLS[1..], "effect": "allow" },
    ]});
    let mut steps = vec![json!({ "parse": { "text": policy.to_string() } })];
    for (truth, effects) in EFFECTS {
        for value in truths[truth].as_array().expect("`truths` lists values of all three kinds") {
            // As text, so that a value which begins with `$` names nothing.
            let args = json!({ "x": value }).to_string();
            steps.extend(TOOLS.iter().zip(effects).map(|(tool, effect)| {
                json!({ "check": { "tool": tool, "args_json": args }, "answer": { "effect": effect } })
            }));
        }
    }
    steps
}
