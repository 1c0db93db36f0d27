//! `rpc`: the table of operations as JSON-RPC 2.0, one message to a line.

mod methods;
mod protocol;

use std::io::{self, BufRead, Read, Write};

use clap::Args;
use gatewright::limits::MAX_ENVELOPE_BYTES;
use gatewright::{Gatewright, HostOptions};

use crate::failure::{Exit, Result, misuse};
use crate::files::{Source, ToolsOption, is_standard_input};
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

    /// Opens the store as an SDK does. A named one needs no policy file, once it has a policy.
    fn open(self) -> Result<Gatewright> {
        let (store, tools) = (&self.store, self.tools.read()?);
        let needs_file = store.policy.policy.is_some()
            || store.name().is_none_or(|name| name == "memory")
            || self.install
            || !tools.is_empty();
        let path = needs_file.then(|| store.policy.path()).transpose()?;
        if path.as_deref().is_some_and(is_standard_input) {
            return Err(misuse("standard input carries the requests; name a policy file"));
        }
        let policy = path.map(|path| Source::of_policy(&path)?.policy(&tools)).transpose()?;
        let place = store.options(|| store.policy.path())?;
        let options = HostOptions {
            store: place.store,
            policy_path: place.policy_path,
            namespace: place.namespace,
            install: Some(self.install),
            approval_url: self.approval_url,
            notifies: Some(self.notify),
            ..HostOptions::default()
        };
        Ok(Gatewright::open_hosted(options, policy, None)?)
    }
}
