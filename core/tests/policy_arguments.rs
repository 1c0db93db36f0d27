//! What a tool's schema does to arguments.

mod policy_support;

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
    assert_eq!(conformed(&json!({"allOf": [{"$ref": "#"}]}), json!({"a": 1})), json!({"a": 1}));
}
