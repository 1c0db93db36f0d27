//! One MCP session with an upstream.

use std::sync::Arc;

use rmcp::model::{ClientCapabilities, ClientConfig, ProtocolVersion};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext,
    RunningService,
};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{ClientHandler, RoleClient};
use tokio::sync::Notify;

use super::settings::{Address, Program};
use crate::agents::{MAX_MESSAGE_BYTES, implementation};

/// A result may be sent twice in one message, as text and as structured content.
const MAX_REPLY_BYTES: usize = 2 * MAX_MESSAGE_BYTES;

pub(super) type Connection = RunningService<RoleClient, Client>;

/// It declares no capability, so an upstream cannot reach the agent's model, user or files.
#[derive(Clone)]
pub(super) struct Client {
    pub(super) tools_changed: Arc<Notify>,
}

impl ClientHandler for Client {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(ClientCapabilities::default(), implementation())
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.tools_changed.notify_one();
    }
}

impl Client {
    /// The handshake comes first, since some servers that need it die of anything else.
    pub(super) async fn connect(&self, address: &Address) -> Result<Connection, String> {
        let mut attempt = self.attempt(address, ClientLifecycleMode::Initialize).await?;
        if let Err(ClientInitializeError::JsonRpcError(_)) = attempt {
            let preferred_versions = vec![ProtocolVersion::LATEST];
            attempt =
                self.attempt(address, ClientLifecycleMode::Discover { preferred_versions }).await?;
        }
        attempt.map_err(|error| match (address, &error) {
            (Address::Program(_), ClientInitializeError::JsonRpcError(refusal)) => {
                format!("it refused the handshake: {}", refusal.message)
            }
            (Address::Program(_), _) => "it ended, or did not speak MCP".to_owned(),
            _ if error.is_authorization_required() => "it wants other credentials".to_owned(),
            // The library's own account would quote the address, which may hold a key.
            _ => "nothing at its address answers as an MCP server".to_owned(),
        })
    }

    async fn attempt(
        &self,
        address: &Address,
        lifecycle: ClientLifecycleMode,
    ) -> Result<Result<Connection, ClientInitializeError>, String> {
        Ok(match address {
            Address::Program(program) => {
                self.clone().serve_with_lifecycle(program.start()?, lifecycle).await
            }
            Address::Web { url, headers } => {
                let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
                config.custom_headers.clone_from(headers);
                config.max_json_response_size = MAX_REPLY_BYTES;
                config.max_sse_event_size = MAX_REPLY_BYTES;
                // A call that queued here would time out unsent, and yet count as `unknown`.
                config.max_concurrent_requests = usize::from(u16::MAX);
                let transport = StreamableHttpClientTransport::from_config(config);
                self.clone().serve_with_lifecycle(transport, lifecycle).await
            }
        })
    }
}

impl Program {
    fn start(&self) -> Result<TokioChildProcess, String> {
        let (name, arguments) = self.words.split_first().ok_or("it has no command")?;
        let refusal = |cause| format!("`{}` cannot be started: {cause}", name.display());
        let mut command = tokio::process::Command::new(name);
        command.args(arguments).env_clear().envs(&self.environment);
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        // It is named outright, since Node has marked the one to be inherited close-on-exec.
        let child = TokioChildProcess::builder(command).stderr(std::io::stderr());
        Ok(child.max_line_length(MAX_REPLY_BYTES).spawn().map_err(refusal)?.0)
    }
}
