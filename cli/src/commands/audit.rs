//! `audit` and `audit verify`.

use std::sync::Arc;
use std::time::Duration;

use clap::{Args, Subcommand};
use gatewright::Gatewright;
use gatewright::audit::{Audit, AuditEvent, AuditPage, Checkpoint, GatingAuditEntry, Verify};
use gatewright::limits::{DEFAULT_AUDIT_PAGE, MAX_AUDIT_PAGE};
use serde_json::json;

use crate::failure::{Exit, Result};
use crate::output::{
    Progress, Table, Terminal, Text, Tone, clipped, moment, name_cell, plain, toned,
};
use crate::store::{StoreOptions, short_id};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(250);
const DETAIL_CHARS: usize = 60;
const HEADINGS: [&str; 7] = ["#", "TIME", "EVENT", "WHAT", "FROM", "OUTCOME", "DETAIL"];

#[derive(Args)]
pub struct ReadAudit {
    #[command(subcommand)]
    action: Option<Action>,
    /// How many entries to list: the newest, or those after `--after`
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = DEFAULT_AUDIT_PAGE)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_AUDIT_PAGE)))]
    limit: u32,
    /// Begin after the entry with this `audit_id`
    #[arg(long, value_name = "ID")]
    after: Option<String>,
    /// Only the timeline of this call
    #[arg(long, value_name = "ID")]
    execution: Option<String>,
    /// List every entry that is kept. With `--json`, each is one line
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// Go on printing entries as they are written. With `--json`, each is one line
    #[arg(short, long)]
    follow: bool,
    #[command(flatten)]
    store: StoreOptions,
}

#[derive(Subcommand)]
enum Action {
    /// Check that no entry has been edited, removed or moved
    Verify {
        /// One that an earlier run printed. It also reveals a rewritten chain or a cut tail
        #[arg(long, value_name = "SEQUENCE:HASH", value_parser = read_checkpoint)]
        checkpoint: Option<Checkpoint>,
    },
}

fn read_checkpoint(text: &str) -> std::result::Result<Checkpoint, &'static str> {
    let read = || {
        let (sequence, hash) = text.split_once(':')?;
        let fields = json!({ "sequence": sequence.parse::<u64>().ok()?, "hash": hash });
        serde_json::from_str(&fields.to_string()).ok()
    };
    read().ok_or("a checkpoint is a number, a colon and 64 hex digits")
}

impl ReadAudit {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let gatewright = self.store.open()?;
        if let Some(Action::Verify { checkpoint }) = self.action {
            return verify(&gatewright, checkpoint, terminal);
        }
        if self.all || self.follow {
            return self.stream(&gatewright, terminal);
        }
        let page = self.page(&gatewright, self.after.clone(), false, terminal)?;
        terminal.answer(&page, || match &page.entries[..] {
            [] => vec![plain("There are no such entries.")],
            entries => lines(entries),
        })?;
        Ok(Exit::Yes)
    }

    fn page(
        &self,
        gatewright: &Gatewright,
        after_audit_id: Option<String>,
        reads_on: bool,
        terminal: &mut Terminal,
    ) -> Result<AuditPage> {
        let has_cursor = after_audit_id.is_some();
        let execution_id = self.execution.clone();
        let page = gatewright.execute(Audit {
            limit: Some(if reads_on { MAX_AUDIT_PAGE } else { self.limit }),
            after_audit_id,
            from_start: Some(reads_on),
            execution_id,
            origins: None,
        })?;
        if page.gap && has_cursor {
            terminal.note("the cursor's entry is not kept, so some may be missed; this begins with the oldest");
        }
        Ok(page)
    }

    fn stream(&self, gatewright: &Gatewright, terminal: &mut Terminal) -> Result {
        let (mut cursor, mut reads_on) = (self.after.clone(), self.all || self.after.is_some());
        let mut table = Table::with_headings(HEADINGS);
        loop {
            let page = self.page(gatewright, cursor, reads_on, terminal)?;
            (cursor, reads_on) = (page.next_cursor.map(String::from), true);
            if terminal.wants_json {
                page.entries.iter().try_for_each(|entry| terminal.json(entry))?;
            } else {
                page.entries.iter().for_each(|entry| table.push(row(&entry.event)));
                terminal.print(table.take_lines(0))?;
            }
            terminal.flush()?;
            match (page.entries.len() == MAX_AUDIT_PAGE as usize, self.follow) {
                (true, _) => {}
                (false, true) => std::thread::sleep(FOLLOW_INTERVAL),
                (false, false) => return Ok(Exit::Yes),
            }
        }
    }
}

fn lines(entries: &[Arc<GatingAuditEntry>]) -> Vec<Text> {
    let mut table = Table::with_headings(HEADINGS);
    entries.iter().for_each(|entry| table.push(row(&entry.event)));
    table.lines(0)
}

fn row(event: &AuditEvent) -> [Text; 7] {
    let detail = &event.detail;
    let details = [
        ("call", event.execution_id.map(short_id)),
        ("gate", event.pending_id.map(short_id)),
        ("rule", detail.rule.as_deref().map(str::to_owned)),
        ("decision", detail.decision.clone()),
        ("by", detail.deciding_principal.clone()),
        ("code", detail.code.clone()),
        ("enabled", detail.enabled.map(|enabled| enabled.to_string())),
        ("disposition", detail.disposition.map(|word| word.to_string())),
        (
            "version",
            detail.policy_version.filter(|_| detail.action.is_none()).map(|it| format!("{it:.12}")),
        ),
        ("reason", detail.reason.clone()),
    ];
    let details = details.into_iter().filter_map(|(name, value)| {
        Some(Tone::Faint.of(format_args!("{name}=")) + &*clipped(&value?, DETAIL_CHARS))
    });
    let what = detail.action.as_deref().or(detail.name.as_deref()).unwrap_or("-");
    [
        Tone::Faint.of(event.sequence),
        plain(moment(event.timestamp_ms)),
        plain(event.event_type),
        name_cell(what),
        name_cell(&event.actor_id),
        toned(event.outcome),
        details.reduce(|line, detail| line + " " + detail).unwrap_or_default(),
    ]
}

fn verify(
    gatewright: &Gatewright,
    checkpoint: Option<Checkpoint>,
    terminal: &mut Terminal,
) -> Result {
    let found = Progress::during("Verifying", || gatewright.execute(Verify { checkpoint }))?;
    terminal.answer(&found, || {
        let (Checkpoint { sequence, hash }, mut table) = (&found.checkpoint, Table::default());
        table.field("cause", found.message.as_ref());
        table.field("sound entries", Some(found.entries));
        table.field("checkpoint", found.ok.then(|| format!("{sequence}:{hash}")));
        [vec![plain("The audit is ") + toned(found.status)], table.lines(2)].concat()
    })?;
    Ok(Exit::yes_if(found.ok))
}
