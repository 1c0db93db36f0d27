//! What a case may write in place of a value: references, edits and patterns.

use gatewright::canonical::{Digest, Json};
use serde_json::Value;

/// Replaces each `$name.path` by that part of a named answer, and carries out each `$edit`.
pub fn resolve(value: &Value, named: &Value) -> Value {
    match value {
        Value::String(text) if text.starts_with('$') => {
            let pointer = format!("/{}", text[1..].replace('.', "/"));
            named.pointer(&pointer).unwrap_or_else(|| panic!("`{text}` names nothing")).clone()
        }
        Value::Array(items) => items.iter().map(|item| resolve(item, named)).collect(),
        Value::Object(members) => match members.get("$edit") {
            Some(edit) => edited(&resolve(edit, named)).into(),
            None => {
                members.iter().map(|(key, member)| (key.clone(), resolve(member, named))).collect()
            }
        },
        scalar => scalar.clone(),
    }
}

/// `{of, replace, with}`. With `seal`, a snapshot gets the checksum of what it has become.
fn edited(edit: &Value) -> String {
    let [of, replace, with] =
        ["of", "replace", "with"].map(|field| edit[field].as_str().expect("text"));
    assert!(of.contains(replace), "there is no `{replace}` to replace");
    let text = of.replace(replace, with);
    if edit["seal"] != true {
        return text;
    }
    let mut snapshot: Value = serde_json::from_str(&text).expect("a snapshot");
    let state = Json::of(&snapshot["state"]).expect("a state");
    snapshot["checksum"] = Digest::of(state.as_str()).to_string().into();
    snapshot.to_string()
}

/// Whether a value fits a pattern. An object needs only the members that the pattern names.
pub fn fits(actual: &Value, pattern: &Value) -> bool {
    match (actual, pattern) {
        (Value::String(text), Value::String(part)) if part.starts_with('~') => {
            text.contains(&part[1..])
        }
        (Value::Number(left), Value::Number(right)) if left.is_f64() || right.is_f64() => {
            left.as_f64() == right.as_f64()
        }
        (Value::Array(items), Value::Array(patterns)) => {
            items.len() == patterns.len()
                && items.iter().zip(patterns).all(|(item, pattern)| fits(item, pattern))
        }
        (_, Value::Object(patterns)) => patterns.iter().all(|(key, pattern)| match key.as_str() {
            "$exactly" => actual == pattern,
            "$not" => !fits(actual, pattern),
            "$lacks" => {
                !actual.to_string().contains(pattern.as_str().expect("`$lacks` holds text"))
            }
            _ => actual.get(key).is_some_and(|member| fits(member, pattern)),
        }),
        _ => actual == pattern,
    }
}
