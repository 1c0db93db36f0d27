//! `sweep`.

use clap::Args;
use gatewright::gating::{Sweep, SweepReport};

use super::pending;
use crate::failure::{Exit, Result};
use crate::output::{
    Progress, Table, Terminal, Text, Tone, from_now, moment, name_cell, plain, toned,
};
use crate::store::StoreOptions;

#[derive(Args)]
pub struct SweepNow {
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    store: StoreOptions,
}

impl SweepNow {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let (gatewright, request) = (self.store.open()?, Sweep { dry_run: Some(self.dry_run) });
        let report = Progress::during("Sweeping", || gatewright.execute(request))?;
        terminal.answer(&report, || lines(&report))?;
        Ok(Exit::Yes)
    }
}

fn lines(report: &SweepReport) -> Vec<Text> {
    let mut settled = Table::with_headings(["ID", "WHAT", "OUTCOME", "CHOICE", "CODE"]);
    let word = |word: Option<String>| plain(word.as_deref().unwrap_or("-"));
    for gate in &report.expired {
        let settlement = gate.settlement.as_ref();
        settled.push([
            plain(gate.entry.pending_id),
            name_cell(&gate.entry.action),
            settlement.map_or_else(|| toned(gate.status), |it| toned(it.outcome)),
            word(settlement.and_then(|it| it.choice.clone())),
            word(settlement.and_then(|it| Some(it.code?.to_string()))),
        ]);
    }
    for call in &report.lapsed {
        let id = plain(call.execution_id);
        settled.push([
            id,
            plain("a call"),
            toned(call.status),
            word(None),
            word(call.code.clone()),
        ]);
    }

    let mut lines = Vec::new();
    if !(report.expired.is_empty() && report.lapsed.is_empty()) {
        lines.push(Tone::Strong.of(if report.dry_run { "Would settle" } else { "Settled" }));
        lines.extend(settled.lines(0));
        lines.push(Text::default());
    }
    if !report.reminders.is_empty() {
        lines.push(Tone::Strong.of("Reminders that are due"));
        lines.extend(pending::table(report.reminders.iter().map(|reminder| &reminder.gate)));
        lines.push(Text::default());
    }
    if lines.is_empty() {
        lines.push(plain("Nothing is due."));
    }
    let next =
        |at| plain(format_args!("The next thing is due {}, at {}.", from_now(at), moment(at)));
    lines.extend(report.next_due_at_ms.map(next));
    lines
}
