//! `rpc`: the table of operations as JSON-RPC 2.0, one message to a line.

mod methods;
mod protocol;

use std::io::{self, BufRead, Read, Write};

use clap::Args;
use gatewright::limits::MAX_ENVELOPE_BYTES;
use gatewright::{Gatewright, HostOptions};

use crate::failure::{Exit, Result, misuse};
use crate::files::ToolsOption;
use crate::store::StoreOptions;
use methods::Methods;

#[derive(Args)]
pub struct Serve {
    /// Send the host a `notification` for each gate that people should hear of
    #[arg(long)]
    notify: bool,
    /// Where people decide, with {pending_id} in it
    #[arg(long, value_name = "URL")]
    approval_url: Option<String>,
    /// Replace the policy of a named store, if it is a different one
    #[arg(long)]
    install: bool,
    #[command(flatten)]
    tools: ToolsOption,
    #[command(flatten)]
    store: StoreOptions,
}

impl Serve {
    pub fn run(self) -> Result {
        let mut methods = Methods::new(self.open()?);
        let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
        let unreadable = |cause| misuse(format!("standard input cannot be read: {cause}"));
        loop {
            let mut line = Vec::new();
            let mut limited = input.by_ref().take(MAX_ENVELOPE_BYTES as u64 + 1);
            let reply = match limited.read_until(b'\n', &mut line).map_err(unreadable)? {
                0 => return Ok(Exit::Yes),
                length if length > MAX_ENVELOPE_BYTES && !line.ends_with(b"\n") => {
                    input.skip_until(b'\n').map_err(unreadable)?;
                    Some(protocol::too_long())
                }
                _ => protocol::reply(&line, |method, params| methods.call(method, params)),
            };
            let notices = methods.take_notifications().into_iter().map(|it| protocol::notice(&it));
            for message in reply.into_iter().chain(notices) {
                // Some hosts also end a line at U+2028, and a person may be watching.
                writeln!(output, "{}", gatewright::text::visible_json(&message))?;
            }
            output.flush()?;
        }
    }

    fn open(self) -> Result<Gatewright> {
        let (place, policy) = self.store.for_host(self.install, &self.tools.read()?)?;
        let options =
            HostOptions { approval_url: self.approval_url, notifies: Some(self.notify), ..place };
        Ok(Gatewright::open_hosted(options, policy, None)?)
    }
}
