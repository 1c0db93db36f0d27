//! One module for each command, or family of them.

mod audit;
mod check;
mod decide;
mod diff;
mod executions;
mod explain;
mod fingerprint;
mod gateway;
mod init;
mod lint;
mod pending;
mod policy;
mod show;
mod snapshot;
mod standing;
mod sweep;
mod test;
mod token;

use std::ffi::OsString;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Subcommand};
use gatewright::{Error, Keyword, Policy};

use crate::failure::{Exit, Result, misuse};
use crate::output::Terminal;
use crate::{CommandLine, rpc};

#[derive(Subcommand)]
pub enum Command {
    /// Write a starter policy and its tests, or draft them from an MCP tool list
    Init(init::Init),
    /// Decide one call, and record nothing
    Check(check::Check),
    /// Show why a call is decided as it is
    Explain(explain::Explain),
    /// Run a policy's tests
    Test(test::Test),
    /// Find the errors and the likely mistakes in policies
    Lint(lint::Lint),
    /// Show what a new policy changes, in meaning or for a log of calls
    Diff(diff::Diff),
    /// Try a policy out in the browser (comes with the npm package)
    #[command(disable_help_flag = true)]
    Preview {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "POLICY")]
        arguments: Vec<OsString>,
    },
    /// Print the SHA-256 of a JSON value's canonical form
    Fingerprint(fingerprint::Fingerprint),
    /// Install a policy in a store, or print the one in force
    Policy(policy::PolicyCommand),
    /// List the gates that wait for a person
    Pending(pending::ListPending),
    /// Show a gate or a call in full
    Show(show::Show),
    /// Approve a gate
    Approve(decide::Approval),
    /// Reject a gate
    Reject(decide::Decision),
    /// Hand a gate on to the next approver
    Escalate(decide::Decision),
    /// Answer a gate with one of its choices
    Answer(decide::Answer),
    /// List the approvals that stand for later calls
    Remembered(standing::ListRemembered),
    /// End a remembered approval
    Revoke(standing::RevokeApproval),
    /// Show what each budget has left
    Budgets(standing::ListBudgets),
    /// List recorded calls
    Executions(executions::ListExecutions),
    /// Settle a call whose outcome is unknown
    Reconcile(executions::Settle),
    /// Settle everything that is due, and list the reminders
    Sweep(sweep::SweepNow),
    /// Read, follow or verify the audit
    Audit(audit::ReadAudit),
    /// Export the policy and all state, or restore them
    Snapshot(snapshot::Snapshot),
    /// Govern an MCP server for one agent, on standard input and output
    Proxy(gateway::Proxy),
    /// Govern MCP servers for many agents over HTTP, and serve the console
    Serve(gateway::Serve),
    /// Serve the console, where people decide in a browser
    Console(gateway::Console),
    /// Issue, list and revoke the tokens of agents and people
    Token(token::TokenCommand),
    /// Serve every operation as JSON-RPC 2.0 on standard input and output
    Rpc(rpc::Serve),
    /// Print the JSON Schema of a policy file, for editors
    Schema,
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        match self {
            Self::Init(command) => command.run(terminal),
            Self::Check(command) => command.run(terminal),
            Self::Explain(command) => command.run(terminal),
            Self::Test(command) => command.run(terminal),
            Self::Lint(command) => command.run(terminal),
            Self::Diff(command) => command.run(terminal),
            Self::Fingerprint(command) => command.run(terminal),
            Self::Policy(command) => command.run(terminal),
            Self::Pending(command) => command.run(terminal),
            Self::Show(command) => command.run(terminal),
            Self::Approve(command) => command.run(terminal),
            Self::Reject(command) => command.run("reject", terminal),
            Self::Escalate(command) => command.run("escalate", terminal),
            Self::Answer(command) => command.decision.run(&command.choice, terminal),
            Self::Remembered(command) => command.run(terminal),
            Self::Revoke(command) => command.run(terminal),
            Self::Budgets(command) => command.run(terminal),
            Self::Executions(command) => command.run(terminal),
            Self::Reconcile(command) => command.run(terminal),
            Self::Sweep(command) => command.run(terminal),
            Self::Audit(command) => command.run(terminal),
            Self::Snapshot(command) => command.run(terminal),
            Self::Proxy(command) => command.run(),
            Self::Serve(command) => command.run(terminal),
            Self::Console(command) => command.run(terminal),
            Self::Token(command) => command.run(terminal),
            Self::Rpc(command) => command.run(),
            // The npm package's entry point takes this command before it gets here.
            Self::Preview { .. } => {
                Err(misuse("the preview comes with the npm package; run `npx gatewright preview`"))
            }
            Self::Schema => {
                terminal.contents(&schema_file())?;
                Ok(Exit::Yes)
            }
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut CommandLine::command(),
                    "gatewright",
                    &mut script,
                );
                terminal.contents(&String::from_utf8(script).map_err(Error::internal)?)?;
                Ok(Exit::Yes)
            }
        }
    }
}

fn schema_file() -> String {
    format!("{:#}\n", Policy::file_schema())
}

/// Reads one of the core's keywords, which help and completions then know too.
fn keyword<K: Keyword + Send + Sync>() -> impl TypedValueParser<Value = K> {
    PossibleValuesParser::new(K::words()).try_map(|word| K::parse(&word).ok_or("no such word"))
}
