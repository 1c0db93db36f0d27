//! `pending`.

use clap::Args;
use gatewright::gating::GatingPendingEntry;

use crate::failure::{Exit, Result};
use crate::output::{
    Progress, Table, Terminal, Text, Tone, clipped, counted, from_now, name_cell, plain,
};
use crate::store::{StoreOptions, each_open_gate, short_id};

const QUESTION_CHARS: usize = 56;

#[derive(Args)]
pub struct ListPending {
    /// List only the oldest
    #[arg(short = 'n', long, value_name = "COUNT")]
    limit: Option<usize>,
    #[command(flatten)]
    store: StoreOptions,
}

impl ListPending {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let (gatewright, mut gates) = (self.store.open()?, Vec::new());
        Progress::during("Reading", || {
            each_open_gate(&gatewright, self.limit.unwrap_or(usize::MAX), |gate| gates.push(gate))
        })?;
        terminal.answer(&gates, || {
            if gates.is_empty() {
                return vec![plain("Nothing waits for a person.")];
            }
            let hint = format!(
                "{}; `gatewright show ID` prints one in full",
                counted(gates.len(), "gate")
            );
            [table(&gates), vec![Text::default(), Tone::Faint.of(hint)]].concat()
        })?;
        Ok(Exit::Yes)
    }
}

/// Who may decide a gate.
pub fn deciders(gate: &GatingPendingEntry) -> String {
    let who = match &gate.on_behalf_of {
        Some(person) if gate.self_confirm => person.clone(),
        _ if gate.approvers.is_empty() => "anyone".to_owned(),
        _ => gate.approvers.join(", "),
    };
    if gate.quorum > 1 { format!("{}/{} of {who}", gate.votes.len(), gate.quorum) } else { who }
}

pub fn table<'a>(gates: impl IntoIterator<Item = &'a GatingPendingEntry>) -> Vec<Text> {
    let mut table = Table::with_headings(["ID", "WHAT", "FROM", "DECIDER", "DUE", "QUESTION"]);
    for gate in gates {
        let question = [&gate.message, &gate.args_display, &gate.preview_display, &gate.rationale];
        table.push([
            Tone::Accent.of(short_id(gate.pending_id)),
            name_cell(&gate.action),
            name_cell(&gate.actor_id),
            name_cell(&deciders(gate)),
            plain(gate.deadline_at_ms.map_or_else(|| "-".to_owned(), from_now)),
            plain(clipped(
                question.into_iter().find_map(Option::as_deref).unwrap_or("-"),
                QUESTION_CHARS,
            )),
        ]);
    }
    table.lines(0)
}
