//! `show`. Nothing is shortened here, since this is what a person approves.

use std::collections::BTreeMap;

use clap::Args;
use gatewright::Keyword;
use gatewright::gating::{GateById, GateState, Outcome, Settlement, StatusOf};
use serde_json::Value;
use serde_json::value::RawValue;

use super::pending::deciders;
use crate::failure::{Exit, Result};
use crate::output::{Table, Terminal, Text, Tone, from_now, moment, plain, toned};
use crate::store::{CALL_PREFIX, StoreOptions, gate_id};

#[derive(Args)]
pub struct Show {
    /// A gate's id, as `pending` lists it, or a call's
    id: String,
    #[command(flatten)]
    store: StoreOptions,
}

impl Show {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let gatewright = self.store.open()?;
        let gate = |pending_id| gatewright.execute(GateById { pending_id });
        if self.id.starts_with(CALL_PREFIX) {
            let call = gatewright.execute(StatusOf { execution_id: self.id, agent: None })?;
            let gate = call.pending_id.map(|id| gate(id.into())).transpose()?;
            let of_gate = gate.iter().flat_map(|gate| [vec![Text::default()], gate_lines(gate)]);
            terminal.answer(&call, || call_lines(&call).into_iter().chain(of_gate.flatten()))?;
        } else {
            let gate = gate(gate_id(&gatewright, &self.id)?)?;
            terminal.answer(&gate, || gate_lines(&gate))?;
        }
        Ok(Exit::Yes)
    }
}

pub fn call_lines(call: &Outcome) -> Vec<Text> {
    let mut table = Table::default();
    table.field("rule", call.rule.as_ref());
    table.field("code", call.code.as_ref());
    table.field("message", call.message.as_ref());
    table.fields("edited to", call.edited_args.iter().flat_map(|json| members(json.as_str())));
    table.fields("result", call.result.iter().flat_map(|json| members(json.as_str())));
    table.field("fingerprint", call.fingerprint);
    [vec![Tone::Strong.of(call.execution_id) + "  " + toned(call.status)], table.lines(2)].concat()
}

/// An object, one member to a line. Keys keep their quotes, so that none can pass for a value.
fn members(json: &str) -> Vec<Text> {
    match serde_json::from_str::<BTreeMap<String, &RawValue>>(json) {
        Ok(members) if !members.is_empty() => {
            let line = |(key, value)| plain(Value::String(key)) + ": " + Tone::Strong.of(value);
            members.into_iter().map(line).collect()
        }
        _ => vec![plain(json)],
    }
}

fn time(unix_ms: u64) -> String {
    format!("{} ({})", moment(unix_ms), from_now(unix_ms))
}

/// Later lines are marked, so that none can pass for the first line of another field.
fn paragraph(text: Option<&str>) -> impl Iterator<Item = Text> {
    let mark = |index| if index == 0 { Text::default() } else { Tone::Faint.of("│ ") };
    text.into_iter().flat_map(str::lines).enumerate().map(move |(index, line)| mark(index) + line)
}

fn because(reason: Option<&String>) -> String {
    reason.map_or_default(|reason| format!(": {reason}"))
}

fn gate_lines(GateState { entry: gate, status, settlement }: &GateState) -> Vec<Text> {
    let mut table = Table::default();
    table.fields("question", paragraph(gate.message.as_deref()));
    table.field(
        if gate.tool.is_some() { "tool" } else { gate.subject.as_str() },
        Some(&gate.action),
    );
    table.fields("arguments", gate.args.iter().flat_map(|json| members(json.as_str())));
    table.fields("preview", gate.preview.iter().flat_map(|json| members(json.as_str())));
    table.field("from", Some(&gate.actor_id));
    table.field("on behalf of", gate.on_behalf_of.as_ref());
    table.fields("rationale", paragraph(gate.rationale.as_deref()));
    table.field("origin", gate.origin.as_ref().map(|origin| &origin.identity));
    table.field("run", gate.run_id.as_ref());
    table.field("entity", gate.entity.as_ref());
    table.field("topic", gate.topic.as_ref());
    table.field("rule", gate.rule.as_ref());
    table.field("decider", Some(deciders(gate)));
    table.field("owner", gate.owner.as_ref());
    table.field("choices", Some(gate.choices.join(", ")));
    table.fields("editable", gate.editable.iter().map(plain));
    table.field("remember", gate.remember_max_seconds.map(|most| format!("for up to {most} s")));
    table.field("opened", Some(time(gate.created_at_ms)));
    table.field("due", gate.deadline_at_ms.map(time));
    table.field("on expiry", gate.on_expiry);
    table.field("default", gate.default_choice.as_ref());
    let votes = gate.votes.iter().map(|vote| {
        plain(format_args!(
            "{} by {}{}",
            vote.choice,
            vote.approver_id,
            because(vote.reason.as_ref())
        ))
    });
    table.fields("answers", votes);
    if let Some(settlement) = settlement {
        table.field("settled", Some(time(settlement.settled_at_ms)));
        settlement_fields(settlement, &mut table);
    }
    table.field("call", gate.execution_id);
    table.field("fingerprint", gate.fingerprint);
    table.field("link", gate.approval_url.as_ref());
    [vec![Tone::Strong.of(gate.pending_id) + "  " + toned(status)], table.lines(2)].concat()
}

pub fn settlement_fields(settlement: &Settlement, table: &mut Table<2>) {
    let code = settlement.code.map_or_default(|code| format!(" ({code})"));
    table.fields("outcome", [toned(settlement.outcome) + &*code]);
    table.fields("message", paragraph(settlement.resolution_message.as_deref()));
    let aborted = settlement.guards.iter().filter(|guard| !guard.passed);
    table.fields(
        "aborted by",
        aborted.map(|it| plain(&it.name) + &*because(it.abort_message.as_ref())),
    );
    table.field("next gate", settlement.next_pending_id);
}
