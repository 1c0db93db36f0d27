//! An MCP server behind the gateway: staying connected, registering its tools, and calling one.

mod connection;
pub(crate) mod report;
mod settings;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use connection::{Client, Connection};
use gatewright::canonical::Json;
use gatewright::gating::{Complete, RegisterTool};
use gatewright::policy::ToolDefinition;
use gatewright::text::visible;
use gatewright::{Error, Result};
use rmcp::model::{CallToolRequestParams, JsonObject, Tool};
use rmcp::{Peer, RoleClient};
pub(crate) use settings::UpstreamSettings;
use settings::{Address, Program};
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, timeout};
use tokio_util::task::TaskTracker;

use crate::agents::MAX_MESSAGE_DEPTH;
use crate::agents::STATUS_TOOL;
use crate::settings::mistake;
use crate::{Context, ProxySettings, Settings};

const DEFAULT_TIMEOUT_SECONDS: u32 = 120;
/// How long a gateway waits for its upstreams before it serves without the slow ones.
const START_PATIENCE: Duration = Duration::from_secs(10);
/// How long a failure to connect stands for every caller.
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// Not every server says when its tools change.
const REFRESH_INTERVAL: Duration = Duration::from_secs(30);

/// Tools by the names that agents use.
type Tools = BTreeMap<String, Tool>;

pub(crate) struct Upstream {
    pub(crate) name: String,
    /// What a call's origin says of where it is going, so that it never runs on another server.
    pub(crate) destination: String,
    prefix: String,
    address: Address,
    timeout: Duration,
    client: Client,
    link: Mutex<Link>,
    /// The last list that was read, if any has been.
    tools: watch::Sender<Option<Arc<Tools>>>,
    /// Held while a list is read and registered, so that an older one never lands last.
    listing: Mutex<()>,
    context: Context,
}

#[derive(Default)]
struct Link {
    connection: Option<Connection>,
    last_failure: Option<(Instant, Error)>,
}

impl Upstream {
    pub(crate) fn of_proxy(
        proxy: &ProxySettings,
        settings: &Settings,
        context: &Context,
    ) -> Arc<Self> {
        let program = Program::new(proxy.command.clone(), &settings.variables());
        let environment = program.lasting_environment().filter(|_| proxy.name.is_none());
        let directory = std::env::current_dir().unwrap_or_default().into_os_string();
        let mut marks = vec![proxy.agent.clone().into(), directory];
        marks.extend(environment.map(OsString::from));
        let name = proxy.name.clone().unwrap_or_else(|| "proxy".to_owned());
        let (prefix, address) =
            (proxy.prefix.clone().unwrap_or_default(), Address::Program(program));
        Self::new(name, prefix, address, &marks, proxy.timeout_seconds, context)
    }

    /// One that is down does not keep the others from serving.
    pub(crate) async fn all_of(settings: &Settings, context: &Context) -> Result<Vec<Arc<Self>>> {
        let mut all: Vec<Arc<Self>> = Vec::new();
        for (name, upstream) in &settings.upstreams {
            let place = format!("upstreams.{name}");
            let prefix = upstream.prefix.clone().unwrap_or_else(|| format!("{name}."));
            if let Some(other) =
                all.iter().find(|it| it.owns(&prefix) || it.prefix.starts_with(&prefix))
            {
                let fault =
                    format!("has a prefix that overlaps with that of `{}`", visible(&other.name));
                return Err(mistake(&place, fault));
            }
            let address = upstream.address(&place, &settings.variables())?;
            all.push(Self::new(
                name.clone(),
                prefix,
                address,
                &[],
                upstream.timeout_seconds,
                context,
            ));
        }
        if all.is_empty() {
            return Err(mistake(
                "upstreams",
                "must name a server; `gatewright console` needs none",
            ));
        }
        let (all_tried, lifetime) = (TaskTracker::new(), &context.lifetime);
        for upstream in all.iter().map(Arc::clone) {
            lifetime.background(
                all_tried.track_future(async move { drop(upstream.connected().await) }),
            );
        }
        all_tried.close();
        let _ = timeout(START_PATIENCE, all_tried.wait()).await;
        Ok(all)
    }

    fn new(
        name: String,
        prefix: String,
        address: Address,
        marks: &[OsString],
        timeout_seconds: Option<NonZeroU32>,
        context: &Context,
    ) -> Arc<Self> {
        let seconds = timeout_seconds.map_or(DEFAULT_TIMEOUT_SECONDS, NonZeroU32::get);
        let upstream = Arc::new(Self {
            destination: format!("mcp:{name}:{}", address.hash(marks.iter().map(AsRef::as_ref))),
            name,
            prefix,
            address,
            timeout: Duration::from_secs(seconds.into()),
            client: Client { tools_changed: Arc::default() },
            link: Mutex::default(),
            tools: watch::Sender::new(None),
            listing: Mutex::default(),
            context: context.clone(),
        });
        context.lifetime.background(Arc::clone(&upstream).keep_current());
        context.lifetime.clean_up.spawn(Arc::clone(&upstream).close_at_the_end());
        upstream
    }

    async fn keep_current(self: Arc<Self>) {
        loop {
            let _ = timeout(REFRESH_INTERVAL, self.client.tools_changed.notified()).await;
            // A failure has been logged, and is tried again.
            let _ = self.refreshed().await;
        }
    }

    async fn close_at_the_end(self: Arc<Self>) {
        self.context.lifetime.finished.cancelled().await;
        if let Some(connection) = self.link.lock().await.connection.take() {
            let _ = connection.cancel().await;
        }
    }

    pub(crate) fn owns(&self, tool: &str) -> bool {
        tool.starts_with(&self.prefix)
    }

    /// Whether it is known not to have a tool. One that has never answered may have any.
    pub(crate) fn lacks(&self, tool: &str) -> bool {
        self.tools.borrow().as_ref().is_some_and(|tools| !tools.contains_key(tool))
    }

    pub(crate) fn has(&self, tool: &str) -> bool {
        self.tools.borrow().as_ref().is_some_and(|tools| tools.contains_key(tool))
    }

    pub(crate) fn tool(&self, name: &str) -> Option<Tool> {
        self.tools.borrow().as_ref()?.get(name).cloned()
    }

    /// The session, which is begun again if it has ended. Its tools are registered by then.
    pub(crate) async fn connected(&self) -> Result<Peer<RoleClient>> {
        let link = &mut *self.link.lock().await;
        match link {
            Link { connection: Some(live), .. } if !live.is_transport_closed() => {
                return Ok(live.peer().clone());
            }
            Link { last_failure: Some((at, error)), .. } if at.elapsed() < RETRY_PAUSE => {
                return Err(error.clone());
            }
            _ => link.connection = None,
        }
        tracing::info!(upstream = self.name, "connecting");
        let attempt = async {
            let started = timeout(self.timeout, self.client.connect(&self.address)).await;
            let connection =
                started.unwrap_or(Err("it did not answer".into())).map_err(|it| self.down(it))?;
            self.read_tools(&connection).await.map(|()| connection)
        };
        match attempt.await {
            Ok(connection) => {
                self.show_connected(true);
                tracing::info!(upstream = self.name, "connected");
                Ok(link.connection.insert(connection).peer().clone())
            }
            Err(error) => Err(link.last_failure.insert((Instant::now(), error)).1.clone()),
        }
    }

    /// Like [`Self::connected`], and the tools have just been read.
    pub(crate) async fn refreshed(&self) -> Result<Peer<RoleClient>> {
        let peer = self.connected().await?;
        self.read_tools(&peer).await?;
        self.show_connected(true);
        Ok(peer)
    }

    fn down(&self, cause: impl AsRef<str>) -> Error {
        let cause = visible(cause.as_ref());
        self.show_connected(false);
        tracing::error!(upstream = self.name, %cause, "the upstream is unavailable");
        Error::invalid_request(format!("the MCP server is unavailable: {cause}"))
    }

    fn show_connected(&self, is_connected: bool) {
        let gauges = &self.context.metrics.upstream_connected;
        gauges.get_or_create(&[("upstream", self.name.clone())]).set(is_connected.into());
    }

    async fn read_tools(&self, peer: &Peer<RoleClient>) -> Result<()> {
        let _in_turn = self.listing.lock().await;
        peer.clear_response_cache().await;
        let Ok(Ok(listed)) = timeout(self.timeout, peer.list_all_tools()).await else {
            return Err(self.down("it does not list its tools"));
        };
        let known = self.tools.borrow().clone().unwrap_or_default();
        let mut tools = Tools::new();
        for tool in listed {
            let name = format!("{}{}", self.prefix, tool.name);
            if known.get(&name) == Some(&tool) || self.register(&name, Some(&tool)).await? {
                tools.insert(name, tool);
            }
        }
        for gone in known.keys().filter(|name| !tools.contains_key(*name)) {
            self.register(gone, None).await?;
        }
        self.tools.send_replace(Some(tools.into()));
        Ok(())
    }

    /// Whether the tool can be offered. One that is gone gets a schema that nothing satisfies,
    /// which cancels its waiting calls as any change does.
    async fn register(&self, name: &str, tool: Option<&Tool>) -> Result<bool> {
        let registered = async {
            if name == STATUS_TOOL {
                return Err(Error::invalid_request("the gateway has a tool of this name"));
            }
            let input = tool.map_or_else(|| Json::of(&false), |it| Json::of(&it.input_schema));
            let definition = ToolDefinition {
                name: name.to_owned(),
                input: Some(input.map_err(|error| Error::invalid_request(error.message))?),
                description: tool.and_then(|it| it.description.as_deref()).map(str::to_owned),
                ..ToolDefinition::default()
            };
            self.context.store.execute(RegisterTool(definition)).await
        };
        match registered.await {
            Ok(_) => Ok(true),
            Err(error) if error.is_failure() => Err(error),
            Err(error) => {
                let tool = visible(name);
                tracing::warn!(upstream = self.name, %tool, %error, "the tool is left out");
                Ok(false)
            }
        }
    }

    /// Sends a call once, and reports what came of it.
    pub(crate) async fn call(&self, peer: &Peer<RoleClient>, tool: &str, args: &Json) -> Complete {
        // The MCP library holds numbers in 64 bits, and must not round what was checked.
        let is_exact = |typed: &JsonObject| Json::of(typed).is_ok_and(|again| again == *args);
        let Some(arguments) = args.to_typed().ok().filter(is_exact) else {
            let message = format!(
                "the gateway sends only an object, within its limits of {MAX_MESSAGE_DEPTH} levels \
                 and of 64 bits for a whole number"
            );
            return report::failure("invalid_arguments", message);
        };
        let request = CallToolRequestParams::new(tool.trim_prefix(&self.prefix).to_owned());
        let began = Instant::now();
        let reply =
            timeout(self.timeout, peer.call_tool_once(request.with_arguments(arguments))).await;
        let seconds = &self.context.metrics.upstream_seconds;
        seconds
            .get_or_create(&[("upstream", self.name.clone())])
            .observe(began.elapsed().as_secs_f64());
        let late = |_| {
            report::doubt(format!("the upstream gave no answer in {} s", self.timeout.as_secs()))
        };
        reply.map_or_else(late, report::of)
    }
}
