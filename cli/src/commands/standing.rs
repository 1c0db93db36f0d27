//! `remembered`, `revoke` and `budgets`: what lets calls through, or stops them, with nobody asked.

use clap::Args;
use gatewright::gating::{BudgetEntry, Budgets, Remembered, RememberedApproval, Revoke};

use crate::failure::{Exit, Result};
use crate::output::{Table, Terminal, Text, Tone, counted, from_now, name_cell, plain};
use crate::store::StoreOptions;

#[derive(Args)]
pub struct ListRemembered {
    /// Only this agent's
    #[arg(short, long, value_name = "NAME")]
    agent: Option<String>,
    #[command(flatten)]
    store: StoreOptions,
}

impl ListRemembered {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let approvals = self.store.open()?.execute(Remembered { agent: self.agent })?;
        terminal.answer(&approvals, || approval_lines(&approvals))?;
        Ok(Exit::Yes)
    }
}

fn approval_lines(approvals: &[RememberedApproval]) -> Vec<Text> {
    if approvals.is_empty() {
        return vec![plain("No approval is remembered.")];
    }
    let mut table = Table::with_headings(["ID", "TOOL", "AGENT", "BY", "ENDS", "FOR"]);
    for approval in approvals {
        table.push([
            Tone::Accent.of(approval.pending_id),
            name_cell(&approval.tool),
            name_cell(&approval.agent),
            name_cell(&approval.approvers.join(", ")),
            plain(from_now(approval.expires_at_ms)),
            plain(approval.values.as_str()),
        ]);
    }
    table.lines(0)
}

#[derive(Args)]
pub struct RevokeApproval {
    /// The approval's id, as `remembered` lists it
    id: String,
    /// Who revokes it, for the audit
    #[arg(long = "as", value_name = "NAME", env = "GATEWRIGHT_USER")]
    by: Option<String>,
    /// Why, for the audit
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    store: StoreOptions,
}

impl RevokeApproval {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let Self { id, by, reason, store } = self;
        let revoked = store.open()?.execute(Revoke { pending_id: id, by, reason })?;
        let calls = counted(revoked.cancelled.len(), "call");
        terminal.answer(&revoked, || [Tone::Good.of("Revoked") + ", and cancelled " + &*calls])?;
        Ok(Exit::Yes)
    }
}

#[derive(Args)]
pub struct ListBudgets {
    /// Also this agent's allowance, of the budgets per agent
    #[arg(short, long, value_name = "NAME")]
    agent: Option<String>,
    /// Also this person's, of the budgets per person
    #[arg(long, value_name = "NAME")]
    on_behalf_of: Option<String>,
    #[command(flatten)]
    store: StoreOptions,
}

impl ListBudgets {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let Self { agent, on_behalf_of, store } = self;
        let budgets = store.open()?.execute(Budgets { agent, on_behalf_of })?;
        terminal.answer(&budgets, || budget_lines(&budgets))?;
        Ok(Exit::Yes)
    }
}

fn budget_lines(budgets: &[BudgetEntry]) -> Vec<Text> {
    if budgets.is_empty() {
        return vec![plain("No budget applies; `--agent` and `--on-behalf-of` show their own.")];
    }
    let mut table = Table::with_headings(["NAME", "PER", "WINDOW", "MAX", "SPENT", "HELD", "LEFT"]);
    for budget in budgets {
        table.push([
            name_cell(&budget.name),
            plain(budget.per),
            plain(format_args!("{} s", budget.window_seconds)),
            plain(budget.max),
            plain(budget.spent),
            plain(budget.held),
            Tone::Strong.of(budget.remaining),
        ]);
    }
    table.lines(0)
}
