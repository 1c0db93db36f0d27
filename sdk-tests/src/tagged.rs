//! Values that plain JSON cannot carry to every host: `$integer`, `$float` and `$utf16`.

use gatewright::canonical::{Builder, Document, Flaw, Halt, Limits, Sent};
use serde_json::{Value, json};

const LARGEST_SAFE_INTEGER: u128 = (1 << 53) - 1;

/// What a binding would make of the host's value that this stands for.
pub fn to_document(value: &Value, limits: Limits) -> Sent {
    Document::build(limits, |builder| walk(value, builder))
}

fn walk(value: &Value, builder: &mut Builder) -> Result<(), Halt> {
    if let Some(digits) = value["$integer"].as_str() {
        return builder.digits(digits);
    }
    if let Some(float) = value["$float"].as_str() {
        return builder.float(float.parse().expect("`$float` holds a float"));
    }
    if let Some(units) = value["$utf16"].as_array() {
        let units: Vec<_> =
            units.iter().map(|unit| unit.as_u64().expect("a code unit") as u16).collect();
        return match String::from_utf16(&units) {
            Ok(text) => builder.text(&text),
            Err(_) => builder.flaw(Flaw::LoneSurrogate),
        };
    }
    match value {
        Value::Array(items) => {
            builder.open_list()?;
            items.iter().try_for_each(|item| walk(item, builder))?;
            builder.close()
        }
        Value::Object(members) => {
            builder.open_object()?;
            members.iter().try_for_each(|(key, member)| {
                builder.key(key).and_then(|()| walk(member, builder))
            })?;
            builder.close()
        }
        scalar => builder.json(scalar.to_string().as_bytes()),
    }
}

/// Tags each integer that JavaScript's `JSON.parse` would round.
pub fn tag_large_integers(value: &mut Value) {
    match value {
        Value::Number(number)
            if number.as_i128().is_some_and(|n| n.unsigned_abs() > LARGEST_SAFE_INTEGER) =>
        {
            *value = json!({ "$integer": number.to_string() });
        }
        Value::Array(items) => items.iter_mut().for_each(tag_large_integers),
        Value::Object(members) => members.values_mut().for_each(tag_large_integers),
        _ => {}
    }
}
