//! `approve`, `reject`, `escalate` and `answer`.

use std::time::Duration;

use clap::Args;
use gatewright::gating::{Decide, GatingDecideResult};

use super::show::settlement_fields;
use crate::failure::{Exit, Result};
use crate::files::json_option;
use crate::output::{Table, Terminal, Text, Tone, counted, plain};
use crate::store::{StoreOptions, gate_id};

#[derive(Args)]
pub struct Decision {
    /// The gate's id, as `pending` lists it, or its call's
    #[arg(index = 1)]
    id: String,
    /// Who decides
    #[arg(long = "as", value_name = "NAME", env = "GATEWRIGHT_USER")]
    approver: String,
    /// A group that they are in, for the policy's `approvers`
    #[arg(long = "group", value_name = "NAME")]
    groups: Vec<String>,
    /// Why, for the audit
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    store: StoreOptions,
}

#[derive(Args)]
pub struct Answer {
    /// One of the gate's choices
    #[arg(index = 2)]
    pub choice: String,
    #[command(flatten)]
    pub decision: Decision,
}

#[derive(Args)]
pub struct Approval {
    #[command(flatten)]
    decision: Decision,
    /// All of the arguments as they should run, if the gate is editable: JSON or @FILE
    #[arg(long, value_name = "JSON")]
    args: Option<String>,
    /// Have it stand for later calls too, if the gate permits: 90s, 10m or 1h
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    remember: Option<Duration>,
}

impl Approval {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let approval = Decide {
            decision: "approve".to_owned(),
            args: self.args.map(|json| json_option("--args", &json)).transpose()?,
            remember_seconds: self.remember.map(|time| time.as_secs()),
            ..Decide::default()
        };
        self.decision.send(approval, terminal)
    }
}

impl Decision {
    pub fn run(self, choice: &str, terminal: &mut Terminal) -> Result {
        self.send(Decide { decision: choice.to_owned(), ..Decide::default() }, terminal)
    }

    fn send(self, answer: Decide, terminal: &mut Terminal) -> Result {
        let gatewright = self.store.open()?;
        let result = gatewright.execute(Decide {
            pending_id: gate_id(&gatewright, &self.id)?,
            approver_id: self.approver,
            reason: self.reason,
            groups: Some(self.groups),
            ..answer
        })?;
        terminal.answer(&result, || lines(&result))?;
        Ok(Exit::Yes)
    }
}

fn lines(result: &GatingDecideResult) -> Vec<Text> {
    let answer = Tone::Strong.of(&result.decision);
    let title = if result.answer_recorded {
        Tone::Good.of("Recorded ") + answer + " by " + &*result.approver_id
    } else {
        Tone::Doubt.of("Too late: ") + "the deadline has settled it as " + answer + " already"
    };
    let mut table = Table::default();
    match &result.settlement {
        Some(settlement) => settlement_fields(settlement, &mut table),
        None => table.fields("waits for", [plain(counted(result.votes_needed, "more answer"))]),
    }
    table.field("gate", Some(result.pending_id));
    table.field("call", result.execution_id);
    [vec![title], table.lines(2)].concat()
}
