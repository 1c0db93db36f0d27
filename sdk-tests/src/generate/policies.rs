//! Policies, a few of them broken, and calls that come near their rules.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::{pick, several, values};
use crate::Recording;

const FIELDS: &[&str] = &["amount", "env", "tags", "force"];

fn operand(rng: &mut Rng) -> Value {
    pick(
        rng,
        &[json!(0), json!(100), json!(99.5), json!("prod"), json!("dev"), json!(true), Value::Null],
    )
}

fn test(rng: &mut Rng) -> Value {
    match rng.usize(..8) {
        0 => json!({ pick(rng, &["eq", "ne"]): operand(rng) }),
        1 => json!({ pick(rng, &["in", "not_in"]): [operand(rng), operand(rng)] }),
        2 | 3 => json!({ pick(rng, &["gt", "gte", "lt", "lte"]): pick(rng, &[0.0, 99.5, 100.0]) }),
        4 => {
            json!({ pick(rng, &["starts_with", "ends_with", "contains", "glob", "matches"]): pick(rng, &["pro", "d", "p.*"]) })
        }
        5 => json!({ pick(rng, &["some", "every"]): test(rng) }),
        6 => json!({ "exists": rng.bool() }),
        _ => json!({ "eq": true, "default": false }),
    }
}

fn condition(rng: &mut Rng) -> Value {
    match rng.usize(..8) {
        0 => json!({ "not": condition(rng) }),
        1 => json!({ pick(rng, &["all", "any"]): [condition(rng), condition(rng)] }),
        _ => json!({ format!("args.{}", pick(rng, FIELDS)): test(rng) }),
    }
}

fn rule(rng: &mut Rng) -> Value {
    let mut rule = json!({
        "tool": pick(rng, &["pay", "db.*", "db.drop", "*"]),
        "effect": pick(rng, &["allow", "allow", "deny", "require_approval"]),
    });
    if rng.usize(..5) > 0 {
        rule["when"] = condition(rng);
    }
    if rng.usize(..5) == 0 {
        rule["agent"] = pick(rng, &["ops", "o*"]).into();
    }
    rule
}

fn policy_text(rng: &mut Rng) -> String {
    let input = json!({ "type": "object", "required": ["amount"], "properties": {
        "amount": { "type": "number", "minimum": 0 },
        "env": { "enum": ["prod", "dev"] },
        "tags": { "type": "array", "items": { "type": "string" } },
        "force": { "type": "boolean", "default": false },
    }});
    let mut rules: Vec<_> = several(rng, 6, rule);
    rules.push(json!({ "tool": "*", "effect": pick(rng, &["allow", "require_approval"]) }));
    let policy =
        json!({ "tools": { "pay": { "normalize": rng.bool(), "input": input } }, "rules": rules });
    let mut text = format!("{policy:#}");
    if rng.usize(..8) == 0 {
        text.insert_str(text.floor_char_boundary(rng.usize(..text.len())), &values::text(rng));
    }
    text
}

fn arguments(rng: &mut Rng) -> Value {
    let mut args = Map::new();
    for field in FIELDS {
        let value = match (rng.usize(..12), *field) {
            (0, _) => continue,
            (1, _) => values::value(rng, 1),
            (_, "amount") => {
                pick(rng, &[json!(5), json!(100), json!(100.5), json!("99.5"), json!(" ١٢٥ ")])
            }
            (_, "env") => pick(rng, &["prod", "prod", "dev", "dev", " prod", "PROD"]).into(),
            (_, "tags") => several(rng, 2, |rng| pick(rng, &["prod", "dev", "Prod"])),
            _ => pick(rng, &[json!(true), json!(false), json!("true")]),
        };
        args.insert((*field).to_owned(), value);
    }
    args.into()
}

pub(super) fn script(rng: &mut Rng, recording: &mut Recording<'_>) {
    if recording.step("parse", json!({ "text": policy_text(rng) })).get("error").is_some() {
        return;
    }
    for _ in 0..6 {
        let tool = pick(rng, &["pay", "pay", "db.read", "db.drop", "DB.Drop", "Pay"]);
        let mut call = json!({ "tool": tool, "agent": pick(rng, &["ops", "OPS", "intern"]) });
        match rng.usize(..4) {
            0 => call["args_json"] = arguments(rng).to_string().into(),
            _ => call["args"] = arguments(rng),
        }
        recording.step("check", call);
    }
}
