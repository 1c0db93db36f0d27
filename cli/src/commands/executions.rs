//! `executions` and `reconcile`.

use clap::Args;
use gatewright::gating::{ExecutionEntry, Executions, Finding, Reconcile, Status, Supplied};

use super::keyword;
use super::show::call_lines;
use crate::failure::{Exit, Result};
use crate::files::json_option;
use crate::output::{Table, Terminal, Text, from_now, name_cell, plain, toned};
use crate::store::StoreOptions;

#[derive(Args)]
pub struct ListExecutions {
    /// Only those that stand so
    #[arg(long, value_parser = keyword::<Status>())]
    status: Option<Status>,
    /// Only this agent's
    #[arg(short, long, value_name = "NAME")]
    agent: Option<String>,
    /// How many to list, oldest first
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Begin after this call
    #[arg(long, value_name = "ID")]
    after: Option<String>,
    #[command(flatten)]
    store: StoreOptions,
}

impl ListExecutions {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let Self { status, agent, limit, after, store } = self;
        let request = Executions {
            status,
            agent,
            limit: Some(limit),
            after_execution_id: after,
            ..Executions::default()
        };
        let calls = store.open()?.execute(request)?;
        terminal.answer(&calls, || lines(&calls))?;
        if let Some(last) = calls.get(limit as usize - 1) {
            terminal
                .note(&format!("there may be more; go on with `--after {}`", last.execution_id));
        }
        Ok(Exit::Yes)
    }
}

fn lines(calls: &[ExecutionEntry]) -> Vec<Text> {
    if calls.is_empty() {
        return vec![plain("No such calls are recorded.")];
    }
    let mut table = Table::with_headings(["ID", "STATUS", "TOOL", "AGENT", "SENT", "CODE"]);
    for call in calls {
        table.push([
            plain(call.execution_id),
            toned(call.status),
            name_cell(&call.tool),
            name_cell(&call.agent),
            plain(from_now(call.submitted_at_ms)),
            name_cell(call.code.as_deref().unwrap_or("-")),
        ]);
    }
    table.lines(0)
}

#[derive(Args)]
pub struct Settle {
    /// The call's id, from `gatewright executions --status unknown`
    id: String,
    /// What you found out. After `failed`, the same call may be sent again
    #[arg(value_parser = keyword::<Finding>())]
    finding: Finding,
    /// What the tool would have returned: JSON or @FILE
    #[arg(long, value_name = "JSON")]
    result: Option<String>,
    /// Who checked, for the audit
    #[arg(long = "as", value_name = "NAME", env = "GATEWRIGHT_USER")]
    by: Option<String>,
    /// How, for the audit
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    store: StoreOptions,
}

impl Settle {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let result = self.result.map(|json| json_option("--result", &json)).transpose()?;
        let call = self.store.open()?.execute(Reconcile {
            execution_id: self.id,
            status: self.finding,
            result: result.map(|json| Supplied::parse(json.as_str())),
            by: self.by,
            reason: self.reason,
        })?;
        terminal.answer(&call, || call_lines(&call))?;
        Ok(Exit::Yes)
    }
}
