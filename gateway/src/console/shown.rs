//! Records on their way to the page, which is then given no character that could hide or reorder
//! text, and no number that it would round.

use gatewright::canonical::Json;
use gatewright::gating::{ExecutionEntry, GatingPendingEntry};
use gatewright::text::{clipped, visible_json, visible_lines};
use gatewright::{Error, Result};
use serde::Serialize;
use serde_json::Value;

/// How much of each text a list holds.
pub(super) const IN_BRIEF: usize = 300;
pub(super) const IN_FULL: usize = usize::MAX;

pub(super) fn shown(record: impl Serialize, chars: usize) -> Result<Value> {
    let mut value = serde_json::to_value(record).map_err(Error::internal)?;
    show(&mut value, chars);
    Ok(value)
}

fn show(value: &mut Value, chars: usize) {
    match value {
        Value::String(text) => *text = visible_lines(&clipped(text, chars)).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| show(item, chars)),
        // A choice is the policy's own word, and has to come back as it is.
        Value::Object(fields) => (fields.iter_mut().filter(|(name, _)| *name != "choices"))
            .for_each(|(_, field)| show(field, chars)),
        _ => {}
    }
}

/// Its arguments and preview remain as text, in `args_display` and `preview_display`.
pub(super) fn without_values(gate: GatingPendingEntry) -> GatingPendingEntry {
    GatingPendingEntry { args: None, preview: None, ..gate }
}

#[derive(Serialize)]
pub(super) struct ShownExecution {
    #[serde(flatten)]
    entry: ExecutionEntry,
    args_display: Option<String>,
}

impl From<ExecutionEntry> for ShownExecution {
    fn from(mut entry: ExecutionEntry) -> Self {
        let display = |args: Json| visible_json(args.as_str()).into_owned();
        Self { args_display: entry.args.take().map(display), entry }
    }
}
