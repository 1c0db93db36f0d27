//! `policy install` and `policy show`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use gatewright::gating::{CurrentPolicy, SetPolicy};
use gatewright::{ErrorCode, Gatewright, Options};

use crate::failure::{Exit, Result, misuse};
use crate::files::{Source, ToolsOption, is_standard_input};
use crate::output::{self, Terminal, Text, Tone, counted, plain};
use crate::store::StoreOptions;

#[derive(Args)]
pub struct PolicyCommand {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    store: StoreOptions,
}

#[derive(Subcommand)]
enum Action {
    /// Put a policy in force. A changed one cancels the calls that wait
    Install(Install),
    /// Print the policy that is in force
    Show,
}

#[derive(Args)]
struct Install {
    /// The policy to install [default: the one of `--policy`]
    file: Option<PathBuf>,
    /// Who makes the change, for the audit
    #[arg(long = "as", value_name = "NAME", env = "GATEWRIGHT_USER")]
    by: Option<String>,
    #[command(flatten)]
    tools: ToolsOption,
}

impl PolicyCommand {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        match self.action {
            Action::Install(install) => install.run(&self.store, terminal)?,
            Action::Show => {
                let policy = self.store.open()?.execute(CurrentPolicy {})?;
                if terminal.wants_json {
                    terminal.json(&policy)
                } else {
                    terminal.contents(&policy.text)
                }?;
            }
        }
        Ok(Exit::Yes)
    }
}

impl Install {
    fn run(self, store: &StoreOptions, terminal: &mut Terminal) -> Result<()> {
        store.check_lasting()?;
        let path = self.file.map_or_else(|| store.policy.path(), Ok)?;
        let (source, tools) = (Source::of_policy(&path)?, self.tools.read()?);
        let policy = source.policy(&tools)?;
        let options = store.options(|| match store.policy.policy.as_ref().unwrap_or(&path) {
            owner if is_standard_input(owner) => {
                Err(misuse("standard input has no store beside it; name one with `--store`"))
            }
            owner => Ok(owner.clone()),
        })?;
        // Opening with the policy would install it unseen, and not say what that cancelled.
        let gatewright = match Gatewright::open(options.clone()) {
            Err(error) if error.code == ErrorCode::NoPolicy => {
                Gatewright::open(Options { policy: Some(policy.clone()), ..options })
            }
            opened => opened,
        };
        let installed = gatewright?.execute(SetPolicy {
            text: policy.source().text.to_string(),
            format: Some(policy.source().format),
            tools: Some(tools),
            by: self.by,
        })?;

        terminal.aside(output::excerpts(&source, &policy.warnings()));
        Ok(terminal.answer(&installed, || {
            let version = plain(format_args!(", version {:.12}", installed.version));
            let mut lines = vec![Tone::Good.of("Installed ") + &*source.name + version];
            if !installed.cancelled.is_empty() {
                let calls = counted(installed.cancelled.len(), "call");
                lines.push(Tone::Doubt.of("Cancelled ") + &*calls + " that had not run:");
                lines.extend(installed.cancelled.iter().map(|id| Text::spaces(2) + plain(id)));
            }
            lines
        })?)
    }
}
