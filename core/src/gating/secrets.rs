//! Keeping a tool's `secret` fields out of everything that people read.

use super::execution::Execution;
use crate::canonical::{Document, FieldPath, Json, Value, View};

/// A shorter value would be found all over ordinary text.
const SHORTEST_SOUGHT: usize = 3;
/// Past this many values, searching would take too long, and the whole text is masked.
const MOST_SOUGHT: usize = 1000;

impl Execution {
    /// Whether the record may give away a field that was secret when the call was made, or is by
    /// now. One that has dropped its arguments still has their fingerprint.
    pub(crate) fn may_reveal<'a>(&self, secret_now: impl Fn(&str) -> &'a [FieldPath]) -> bool {
        let fields = [self.call.secret_fields(), secret_now(&self.call.tool)].concat();
        !fields.is_empty()
            && self.args.as_ref().is_none_or(|args| args.to_document().root().reveals(&fields))
    }
}

/// The arguments with each secret field replaced.
pub(super) fn masked(args: &Json, fields: &[FieldPath]) -> Json {
    if fields.is_empty() {
        return args.clone();
    }
    Json::from(&args.to_document().masked(fields))
}

/// Free text, such as a tool's error, with the values of the secret fields replaced.
pub(super) fn scrubbed(text: String, args: Option<&Json>, fields: &[FieldPath]) -> String {
    let Some(args) = args.filter(|_| !fields.is_empty()) else { return text };
    let mut secrets = Vec::new();
    args.to_document()
        .root()
        .visit_secrets(fields, &mut |value| spellings(value, true, &mut secrets));
    secrets.retain(|secret| (SHORTEST_SOUGHT..=text.len()).contains(&secret.len()));
    // The longest first, since one secret may hold another.
    secrets.sort_by(|left, right| right.len().cmp(&left.len()).then(left.cmp(right)));
    secrets.dedup();
    if secrets.len() > MOST_SOUGHT {
        return Document::MASK.to_owned();
    }
    // A noncharacter stands in meanwhile, so that no secret is found inside the mask itself.
    let marked = secrets.iter().fold(text, |text, secret| text.replace(secret, "\u{ffff}"));
    marked.replace('\u{ffff}', Document::MASK)
}

/// The ways in which a message may repeat some text: as it is, trimmed, and with JSON's escapes.
fn spell(text: &str, out: &mut Vec<String>) {
    let quoted = serde_json::Value::from(text).to_string();
    out.extend([text, text.trim(), &quoted[1..quoted.len() - 1]].map(str::to_owned));
}

fn spellings(value: Value<'_>, reads_json: bool, out: &mut Vec<String>) {
    match value.view() {
        View::Text(text) => {
            spell(text, out);
            // Text that is JSON may be repeated piece by piece.
            if reads_json
                && text.trim_start().starts_with(['{', '['])
                && let Ok(inner) = Document::parse(text)
            {
                spellings(inner.root(), false, out);
            }
        }
        View::Number(number) => out.push(number.to_string()),
        View::List(children) | View::Object(children) => children.for_each(|child| {
            spell(child.key(), out);
            spellings(child, reads_json, out);
        }),
        View::Null | View::Bool(_) => {}
    }
}
