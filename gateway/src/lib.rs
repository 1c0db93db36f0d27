//! Gatewright in front of MCP servers, and the console in which people approve calls.
//!
//! This crate carries calls, tokens and decisions to the core, and adds no gating rule. Each of
//! [`proxy`], [`serve`] and [`console`] takes over the process's signals and standard error.

mod agents;
mod console;
mod feed;
mod metrics;
mod notify;
mod process;
mod server;
mod settings;
mod site;
mod store;
mod upstream;

use std::sync::Arc;

use gatewright::{HostOptions, Policy, Result};
pub use settings::{ProxySettings, Settings};

use crate::agents::Gateway;
use crate::console::Console;
use crate::feed::Feed;
use crate::metrics::Metrics;
use crate::process::Lifetime;
use crate::site::Site;
use crate::store::Store;
use crate::upstream::Upstream;

/// What each command starts from.
pub struct Setup {
    pub settings: Settings,
    /// Where the store is.
    pub store: HostOptions,
    /// Without one, the store's own is followed.
    pub policy: Option<Policy>,
}

/// What the parts of one process share.
#[derive(Clone)]
struct Context {
    store: Store,
    feed: Feed,
    metrics: Arc<Metrics>,
    lifetime: Lifetime,
}

impl Context {
    async fn start(setup: &Setup, site: &Site, lifetime: Lifetime) -> Result<Self> {
        let metrics = Arc::new(Metrics::default());
        let store = Store::open(setup, site, &metrics, &lifetime)?;
        let context =
            Self { feed: Feed::follow(&store, &lifetime).await?, store, metrics, lifetime };
        notify::keep_people_informed(&context);
        Ok(context)
    }
}

/// Serves one agent on standard input and output, in front of one command, until the input ends.
pub fn proxy(setup: Setup, proxy: ProxySettings) -> Result<()> {
    process::run(async |lifetime| {
        let context = Context::start(&setup, &Site::elsewhere(&setup.settings)?, lifetime).await?;
        let upstream = Upstream::of_proxy(&proxy, &setup.settings, &context);
        upstream.connected().await?;
        agents::serve_stdio(Gateway::start(context, vec![upstream], &setup.settings), proxy).await
    })
}

/// Serves agents and the console over HTTP, until a signal. `greet` is given, for whoever
/// started it, where it listens and, on loopback, a link that signs `operator` in.
pub fn serve(setup: Setup, operator: &str, greet: impl FnOnce(&Greeting)) -> Result<()> {
    process::run(async |lifetime| {
        let (listener, site) = Site::listen(&setup.settings).await?;
        let context = Context::start(&setup, &site, lifetime).await?;
        let upstreams = Upstream::all_of(&setup.settings, &context).await?;
        let console = Console::new(&context, &setup.settings, &site, operator)?;
        let greeting = Greeting { mcp_url: Some(site.mcp_url()), ..console.greeting(&site) };
        let gateway = Gateway::start(context.clone(), upstreams, &setup.settings);
        greet(&greeting);
        server::run(listener, site, agents::routes(gateway).merge(console.routes()), context).await
    })
}

/// Like [`serve`], with the console alone.
pub fn console(setup: Setup, operator: &str, greet: impl FnOnce(&Greeting)) -> Result<()> {
    process::run(async |lifetime| {
        let (listener, site) = Site::listen(&setup.settings).await?;
        let context = Context::start(&setup, &site, lifetime).await?;
        let console = Console::new(&context, &setup.settings, &site, operator)?;
        greet(&console.greeting(&site));
        server::run(listener, site, console.routes(), context).await
    })
}

/// Where a server that has just started is found.
#[derive(serde::Serialize)]
pub struct Greeting {
    pub mcp_url: Option<String>,
    pub console_url: String,
    /// Signs the operator in, once.
    pub sign_in_url: Option<String>,
}
