//! `proxy`, `serve` and `console`.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use clap::Args;
use gatewright::limits::MAX_POLICY_BYTES;
use gatewright_gateway::{Greeting, ProxySettings, Settings, Setup};

use crate::failure::{Exit, Result, misuse};
use crate::files::{Source, is_standard_input};
use crate::output::{Table, Terminal, Tone, plain};
use crate::store::StoreOptions;

const SETTINGS_NAME: &str = "gateway.yaml";

#[derive(Args)]
pub struct Proxy {
    /// The server's command and its arguments, after `--`
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    /// The agent's name in the policy
    #[arg(short, long, value_name = "NAME", default_value = "agent")]
    agent: String,
    /// The person that the agent works for
    #[arg(long, value_name = "NAME")]
    on_behalf_of: Option<String>,
    /// What tells this server from others with the same command [default: its environment]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// Put this before the name of each tool
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
    /// How long the server has to answer a call [default: 120]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZeroU32>,
    /// A settings file, for its `url`, `notify` and `max_concurrent_calls`
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    host: InstallOptions,
}

#[derive(Args)]
struct InstallOptions {
    /// Replace the policy of a named store, if it is a different one
    #[arg(long)]
    install: bool,
    #[command(flatten)]
    store: StoreOptions,
}

#[derive(Args)]
struct SiteOptions {
    /// The settings file [default: gateway.yaml in this folder]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The address and port to listen on [default: 127.0.0.1:7878]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// Whom the printed link signs in [default: your login name]
    #[arg(long = "as", value_name = "NAME", env = "GATEWRIGHT_USER")]
    operator: Option<String>,
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    site: SiteOptions,
    #[command(flatten)]
    host: InstallOptions,
}

#[derive(Args)]
pub struct Console {
    #[command(flatten)]
    site: SiteOptions,
    #[command(flatten)]
    store: StoreOptions,
}

fn read_settings(path: Option<&Path>) -> Result<Settings> {
    let Some(path) = path else { return Ok(Settings::default()) };
    if is_standard_input(path) {
        return Err(misuse("a server cannot take its settings from standard input; name a file"));
    }
    let Source { name, bytes } = Source::read(path, MAX_POLICY_BYTES)?;
    // The line of a problem is not shown, since it may hold a secret.
    Settings::parse(&bytes, path).map_err(|error| Source { name, bytes: Vec::new() }.refusal(error))
}

impl InstallOptions {
    fn setup(&self, settings: Settings) -> Result<Setup> {
        let (store, policy) = self.store.for_host(self.install, &[])?;
        Ok(Setup { settings, store, policy })
    }
}

impl SiteOptions {
    fn settings_file(&self) -> Option<&Path> {
        let beside = Some(Path::new(SETTINGS_NAME)).filter(|path| path.symlink_metadata().is_ok());
        self.config.as_deref().or(beside)
    }

    fn settings(&self) -> Result<Settings> {
        let mut settings = read_settings(self.settings_file())?;
        settings.listen = self.listen.or(settings.listen);
        Ok(settings)
    }

    fn operator(&self) -> String {
        let login = ["USER", "USERNAME"].into_iter().filter_map(|name| std::env::var(name).ok());
        let mut names = self.operator.clone().into_iter().chain(login);
        names.find(|name| !name.trim().is_empty()).unwrap_or_else(|| "operator".to_owned())
    }
}

fn greet(terminal: &mut Terminal, operator: &str, greeting: &Greeting) {
    let lines = || {
        let mut table = Table::default();
        table.field("agents", greeting.mcp_url.as_ref());
        table.field("console", Some(&greeting.console_url));
        let mut lines = [vec![Tone::Good.of("Listening")], table.lines(2)].concat();
        if let Some(link) = &greeting.sign_in_url {
            lines.push(plain(format_args!(
                "Sign in as {operator} with this link, which works once:"
            )));
            lines.push(plain("  ") + Tone::Accent.of(link));
        }
        lines
    };
    // The server is of use even if nobody reads this.
    let _ = terminal.answer(greeting, lines).and_then(|()| terminal.flush());
}

impl Proxy {
    pub fn run(self) -> Result {
        let Self { command, agent, on_behalf_of, name, prefix, timeout, config, host } = self;
        let proxy =
            ProxySettings { command, agent, on_behalf_of, name, prefix, timeout_seconds: timeout };
        gatewright_gateway::proxy(host.setup(read_settings(config.as_deref())?)?, proxy)?;
        Ok(Exit::Yes)
    }
}

impl Serve {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        self.host.store.check_lasting()?;
        if self.site.settings_file().is_none() {
            return Err(misuse(
                "there is no gateway.yaml here; write one with `upstreams`, or name one with `--config`",
            ));
        }
        let (setup, operator) = (self.host.setup(self.site.settings()?)?, self.site.operator());
        gatewright_gateway::serve(setup, &operator, |it| greet(terminal, &operator, it))?;
        Ok(Exit::Yes)
    }
}

impl Console {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        self.store.check_lasting()?;
        self.store.open_or_start()?;
        let (settings, operator) = (self.site.settings()?, self.site.operator());
        let setup = Setup { settings, store: self.store.for_follower()?, policy: None };
        gatewright_gateway::console(setup, &operator, |it| greet(terminal, &operator, it))?;
        Ok(Exit::Yes)
    }
}
