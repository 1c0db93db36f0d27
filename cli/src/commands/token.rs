//! `token issue`, `token list` and `token revoke`.

use std::time::Duration;

use clap::{ArgGroup, Args, Subcommand};
use gatewright::Gatewright;
use gatewright::gating::{Bearer, IssueToken, RevokeToken, TokenEntry, Tokens};

use crate::failure::{Exit, Result};
use crate::output::{Table, Terminal, Text, Tone, moment, name_cell, plain};
use crate::store::StoreOptions;

#[derive(Args)]
pub struct TokenCommand {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    store: StoreOptions,
}

#[derive(Subcommand)]
enum Action {
    /// Make a token and print it, this once
    Issue(Issue),
    /// List the tokens that are in force
    List,
    /// End a token at once
    Revoke {
        /// The token's id, as `token list` gives it
        id: String,
        /// Who revokes it, for the audit
        #[arg(long = "as", value_name = "NAME", env = "GATEWRIGHT_USER")]
        by: Option<String>,
    },
}

#[derive(Args)]
#[command(group = ArgGroup::new("bearer").required(true))]
struct Issue {
    /// For an agent, to call `gatewright serve`
    #[arg(long, value_name = "NAME", group = "bearer")]
    agent: Option<String>,
    /// For a person, to sign in to the console
    #[arg(long, value_name = "NAME", group = "bearer")]
    person: Option<String>,
    /// A group that the person is in
    #[arg(long = "group", value_name = "NAME")]
    groups: Vec<String>,
    /// How long it lasts, such as 12h or 30d [default: 90d]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    expires_in: Option<Duration>,
    /// Who issues it. They cannot decide the calls that are made with it
    #[arg(long = "as", value_name = "NAME", env = "GATEWRIGHT_USER")]
    by: Option<String>,
}

impl TokenCommand {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        self.store.check_lasting()?;
        match self.action {
            Action::Issue(issue) => issue.run(&self.store.open_or_start()?, terminal)?,
            Action::List => {
                let tokens = self.store.open()?.execute(Tokens {})?;
                terminal.answer(&tokens, || lines(&tokens))?;
            }
            Action::Revoke { id, by } => {
                let token = self.store.open()?.execute(RevokeToken { token_id: id, by })?;
                terminal.answer(&token, || {
                    [Tone::Good.of("Revoked") + " a token of " + &*token.name]
                })?;
            }
        }
        Ok(Exit::Yes)
    }
}

impl Issue {
    /// Only the token goes to standard output, so that a script can take it.
    fn run(self, gatewright: &Gatewright, terminal: &mut Terminal) -> Result<()> {
        let issued = gatewright.execute(IssueToken {
            bearer: if self.agent.is_some() { Bearer::Agent } else { Bearer::Person },
            name: self.agent.or(self.person).unwrap_or_default(),
            groups: Some(self.groups),
            valid_seconds: self.expires_in.map(|time| time.as_secs()),
            by: self.by,
        })?;
        terminal.answer(&issued, || [plain(&issued.token)])?;
        let TokenEntry { bearer, expires_at_ms, issued_by, .. } = &issued.entry;
        if !terminal.wants_json {
            terminal.note(&format!(
                "it is shown this once, and lasts until {}",
                moment(*expires_at_ms)
            ));
            if let (Bearer::Agent, Some(issuer)) = (bearer, issued_by) {
                terminal
                    .note(&format!("{issuer} issued it, and so cannot decide this agent's calls"));
            }
        }
        Ok(())
    }
}

fn lines(tokens: &[TokenEntry]) -> Vec<Text> {
    if tokens.is_empty() {
        return vec![plain("No token is in force.")];
    }
    let mut table = Table::with_headings(["ID", "FOR", "NAME", "GROUPS", "UNTIL"]);
    for token in tokens {
        table.push([
            Tone::Accent.of(token.token_id),
            plain(token.bearer),
            name_cell(&token.name),
            name_cell(&token.groups.join(", ")),
            plain(moment(token.expires_at_ms)),
        ]);
    }
    table.lines(0)
}
