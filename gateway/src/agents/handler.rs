//! The MCP server. It has tools and nothing else, so nothing reaches an upstream unchecked.

use std::sync::Arc;

use axum::http::request::Parts;
use gatewright::Error;
use gatewright::audit::{AuditEvent, EventType};
use gatewright::canonical::View;
use gatewright::gating::{Supplied, Tools};
use gatewright::policy::ToolListing;
use gatewright::text::visible;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, JsonObject, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, SubscriptionFilter, Tool, ToolAnnotations, object,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;

use super::answer::Answer;
use super::calls::Call;
use super::{Caller, Gateway, STATUS_TOOL, implementation, verbatim};
use crate::server::for_outsiders;

const IDEMPOTENCY_KEY: &str = "gatewright/idempotency_key";
const INSTRUCTIONS: &str = "Every tool answers with one JSON object. If its `status` is \
    `succeeded`, `result` holds the tool's output. If it is `pending_approval`, a person must \
    decide, and the call then runs by itself: tell the user, give them `approval_url` if there is \
    one, and ask get_execution_status later. Never repeat a call whose status is `unknown`.";

#[derive(Clone)]
pub(super) struct Handler {
    pub(super) gateway: Arc<Gateway>,
    /// The one caller of a standard stream. Over HTTP, each request brings its own.
    pub(super) caller: Option<Caller>,
}

fn changes_tools(event: &AuditEvent) -> bool {
    use EventType::{PolicyChanged, SwitchChanged, ToolRegistered};
    matches!(event.event_type, PolicyChanged | SwitchChanged | ToolRegistered)
}

fn internal(cause: impl ToString) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}

fn status_tool() -> Tool {
    let schema = json!({
        "type": "object",
        "properties": { "execution_id": { "type": "string" } },
        "required": ["execution_id"],
    });
    let description = "Tells where an earlier call stands, and gives its result once it has run.";
    Tool::new(STATUS_TOOL, description, object(schema))
        .with_annotations(ToolAnnotations::new().read_only(true))
}

fn execution_id_in(Supplied(args): &Supplied) -> Option<String> {
    let View::Text(id) = args.as_ref().ok()?.root().view().child("execution_id")?.view() else {
        return None;
    };
    Some(id.to_owned())
}

impl Handler {
    fn caller(&self, context: &RequestContext<RoleServer>) -> Result<Caller, ErrorData> {
        let of_request = || context.extensions.get::<Parts>()?.extensions.get::<Caller>();
        self.caller
            .as_ref()
            .or_else(of_request)
            .cloned()
            .ok_or_else(|| internal("nobody is calling"))
    }

    /// An upstream's tool, as the policy has it. Its output schema no longer describes the answer.
    fn offered(&self, listing: ToolListing) -> Option<Tool> {
        let mut tool = self.gateway.upstream_of(&listing.name)?.tool(&listing.name)?;
        if let Some(mut schema) = listing.input.and_then(|it| it.to_typed::<JsonObject>().ok()) {
            schema.entry("type").or_insert_with(|| "object".into());
            tool.input_schema = schema.into();
        }
        tool.name = listing.name.into();
        tool.description = listing.description.map(Into::into);
        (tool.output_schema, tool.meta) = (None, None);
        Some(tool)
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        ServerConfig::new(capabilities.build())
            .with_server_info(implementation())
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let agent = self.caller(&context)?.agent;
        let request = Tools { agent: Some(agent.clone()) };
        let listings = self.gateway.context.store.execute(request).await;
        let listings = listings.map_err(|error| internal(for_outsiders(error)))?;
        let mut tools: Vec<_> = listings.into_iter().filter_map(|it| self.offered(it)).collect();
        if tools.is_empty() {
            let hint =
                "see the policy's `agents`, and that its rules name tools with their prefixes";
            tracing::warn!(agent = %visible(&agent), hint, "the agent may run no tool");
        }
        tools.push(status_tool());
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (caller, args) = (self.caller(&context)?, verbatim::unwrapped(request.arguments));
        let answer = if request.name != STATUS_TOOL {
            let key = context.meta.get(IDEMPOTENCY_KEY).filter(|key| !key.is_null());
            let idempotency_key = key.map(ToString::to_string);
            let call = Call { caller, tool: request.name.into(), args, idempotency_key };
            Arc::clone(&self.gateway).call(call).await
        } else if let Some(id) = execution_id_in(&args) {
            self.gateway.status(caller, id).await.unwrap_or_else(Answer::unanswered)
        } else {
            Answer::unanswered(Error::invalid_request("give the `execution_id` of an earlier call"))
        };
        Ok(answer.into_result().map_err(internal)?.into())
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut changes = self.gateway.context.feed.subscribe();
        self.gateway.context.lifetime.background(async move {
            loop {
                changes.until(changes_tools).await;
                if context.peer.notify_tool_list_changed().await.is_err() {
                    return;
                }
            }
        });
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.gateway.context.feed.subscribe();
        loop {
            tokio::select! {
                () = subscription.cancelled() => return Ok(()),
                () = self.gateway.context.lifetime.ending.cancelled() => return Ok(()),
                () = changes.until(changes_tools) => {
                    // It is refused if the client did not ask for this.
                    let _ = subscription.sink().notify_tool_list_changed().await;
                }
            }
        }
    }
}
