//! What a tool's schema does to arguments.

mod policy_support;

use gatewright_core::canonical::Document;
use gatewright_core::policy::{Call, Policy};
use policy_support::*;
use serde_json::{Value, json};

/// The canonical arguments, or each error's path and code.
fn conformed(schema: &Value, args: Value) -> Value {
    let policy = load(
        &json!({"tools": {"t": {"input": schema}}, "rules": [{"effect": "allow"}]}).to_string(),
    );
    let verdict = check(&policy, json!({ "args": args }));
    match verdict.input_errors {
        Some(errors) => {
            errors.iter().map(|error| format!("{} {}", error.path, error.code)).collect()
        }
        None => json!(verdict)["args"].take(),
    }
}

#[test]
fn references_cannot_make_a_schema_too_deep_or_too_large() {
    let chained = |links: usize, copies: usize| {
        let link =
            |n| json!({ "anyOf": vec![json!({ "$ref": format!("#/$defs/{}", n + 1) }); copies] });
        let mut parts: serde_json::Map<_, _> =
            (0..links).map(|n| (n.to_string(), link(n))).collect();
        parts.insert(links.to_string(), json!({ "items": { "$ref": "#/$defs/0" } }));
        let input = json!({ "$ref": "#/$defs/0", "$defs": parts });
        let policy =
            json!({ "tools": { "t": { "input": input } }, "rules": [{ "effect": "allow" }] });
        Policy::parse(policy.to_string(), None)
    };
    assert!(chained(32, 1).unwrap_err().message.contains("limit of 64"));
    assert!(chained(13, 2).unwrap_err().message.contains("limit of 20000"));

    let policy = chained(31, 1).unwrap();
    let message = |depth| {
        let mut args = Document::parse("[".repeat(depth) + &"]".repeat(depth)).unwrap();
        policy.check(&Call { tool: "t", ..Call::default() }, Ok(&mut args)).message
    };
    assert_eq!(message(12), None);
    assert!(message(13).unwrap().contains("limit of 12 levels"));
}

#[test]
fn text_is_coerced_only_where_it_has_one_reading() {
    let nullable = json!({"anyOf": [{"type": "integer"}, {"type": "null"}]});
    for (schema, sent, expected) in [
        (json!({"type": "number"}), "5000", json!({"x": 5000})),
        (json!({"type": "number"}), "۱۲٫۵", json!({"x": 12.5})),
        (json!({"type": "number"}), "1,000", json!(["/x type"])),
        (json!({"type": "number", "maximum": 10}), "11", json!(["/x maximum"])),
        (json!({"type": "integer"}), "1.5", json!(["/x type"])),
        (json!({"type": "string"}), "007", json!({"x": "007"})),
        (json!({"type": ["string", "number"]}), "007", json!({"x": "007"})),
        (json!({"type": "boolean"}), "false", json!({"x": false})),
        (json!({"type": "boolean"}), "0", json!(["/x type"])),
        (json!({"enum": ["é", "b"]}), " e\u{301}", json!({"x": "é"})),
        (json!({"enum": ["a"]}), "A", json!(["/x enum"])),
        (json!({"type": "integer", "enum": [1, 2]}), "2", json!({"x": 2})),
        (nullable, "7", json!({"x": 7})),
        (
            json!({"anyOf": [{"type": "number"}, {"type": "string", "maxLength": 1}]}),
            "77",
            json!(["/x max_length"]),
        ),
        (json!({"type": "string", "format": "date"}), "2025-02-30", json!(["/x format"])),
        (
            json!({"format": "whatever", "pattern": "^(?!\\.)", "x-order": 1}),
            ".a",
            json!(["/x pattern"]),
        ),
    ] {
        assert_eq!(
            conformed(&json!({"properties": {"x": schema}}), json!({"x": sent})),
            expected,
            "{sent} in {schema}"
        );
    }
}

#[test]
fn an_unknown_field_is_reported_once() {
    let base = json!({"properties": {"name": {}}});
    let either = json!({"oneOf": [
        {"properties": {"kind": {"const": "a"}, "name": {}}, "required": ["kind"]},
        {"properties": {"kind": {"const": "b"}, "nme": {}}, "required": ["kind"]},
    ]});
    for schema in [
        base.clone(),
        json!({"properties": {"name": {}}, "additionalProperties": false}),
        json!({"allOf": [base], "unevaluatedProperties": false}),
        json!({"allOf": [{"properties": {"name": {}}, "additionalProperties": false}, base]}),
        json!({"$ref": "#/$defs/base", "$defs": {"base": base}}),
        json!({"anyOf": [base, {"type": "null"}]}),
    ] {
        assert_eq!(
            conformed(&schema, json!({"nme": 1})),
            json!(["/nme unknown_field"]),
            "{schema}"
        );
    }
    assert_eq!(conformed(&either, json!({"kind": "a", "nme": 1})), json!(["/nme unknown_field"]));
    assert_eq!(
        conformed(&json!({"items": base}), json!([{}, {"nme": 1}])),
        json!(["/1/nme unknown_field"])
    );
    for open in [json!({"type": "object"}), json!({"properties": {}, "additionalProperties": true})]
    {
        assert_eq!(conformed(&open, json!({"nme": 1})), json!({"nme": 1}));
    }
}

#[test]
fn a_misspelt_field_gets_its_suggestion_whoever_refuses_it() {
    for closed in ["", ", additionalProperties: false"] {
        let policy = load(&format!(
            "{{tools: {{t: {{input: {{properties: {{name: {{}}}}{closed}}}}}}}, rules: [{{effect: allow}}]}}"
        ));
        let message = check(&policy, json!({"args": {"nmae": 1}})).message.unwrap();
        assert!(message.ends_with("did you mean `name`?"), "{message}");
    }
}

#[test]
fn a_schema_that_refers_to_itself_ends() {
    let tree = json!({"properties": {"n": {"type": "number"}, "child": {"$ref": "#"}}});
    let nested =
        |leaf: Value| (0..100).fold(json!({"n": leaf}), |child, _| json!({ "child": child }));
    assert_eq!(conformed(&tree, nested(json!("1"))), nested(json!(1)));
    let endless = "tools: { t: { input: { allOf: [{ $ref: '#' }] } } }";
    assert!(Policy::parse(endless, None).unwrap_err().message.contains("in a loop"));
}
