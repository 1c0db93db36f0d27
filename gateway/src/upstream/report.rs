//! What an upstream's answer, or the lack of one, says about a call.

use gatewright::gating::{Complete, Failure, Supplied, ToolFailure};
use rmcp::ServiceError;
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock};
use rmcp::transport::streamable_http_client::StreamableHttpError;
use serde_json::Value;

pub(crate) fn failure(code: &str, message: impl Into<String>) -> Complete {
    let (code, status) = (Some(code.to_owned()), Some(Failure::Failed));
    Complete {
        error: Some(ToolFailure { message: message.into(), code, status }),
        ..Complete::default()
    }
}

/// The core makes this `unknown` for a write, and `failed` for a read.
pub(crate) fn doubt(message: impl Into<String>) -> Complete {
    let error = ToolFailure { message: message.into(), ..ToolFailure::default() };
    Complete { error: Some(error), ..Complete::default() }
}

pub(super) fn of(reply: Result<CallToolResponse, ServiceError>) -> Complete {
    match reply {
        Ok(CallToolResponse::Complete(result)) if result.is_error == Some(true) => {
            let lines: Vec<_> = result.content.iter().filter_map(text_of).collect();
            failure("tool_error", lines.join("\n"))
        }
        Ok(CallToolResponse::Complete(result)) => success(result),
        Ok(_) => {
            doubt("the upstream wanted more input or began a task, and the gateway relays neither")
        }
        Err(ServiceError::McpError(error)) => failure(&error.code.0.to_string(), error.message),
        Err(error) if was_turned_away(&error) => {
            failure("upstream_unavailable", "the upstream did not take the call")
        }
        Err(ServiceError::ResponseTooLarge { .. }) => doubt("the upstream's answer is too large"),
        Err(_) => doubt("the upstream went away, or its answer cannot be read"),
    }
}

fn was_turned_away(error: &ServiceError) -> bool {
    let ServiceError::TransportSend(transport) = error else { return false };
    let is_unreached = matches!(
        transport.error.downcast_ref(),
        Some(StreamableHttpError::<reqwest::Error>::Client(cause)) if cause.is_connect()
    );
    is_unreached || error.is_authorization_required()
}

fn text_of(block: &ContentBlock) -> Option<&str> {
    block.as_text().map(|block| block.text.as_str())
}

/// The result is the structured content, or else the first text. Whatever that does not already
/// say is kept beside it.
fn success(CallToolResult { mut content, structured_content, .. }: CallToolResult) -> Complete {
    let mut take_text = |is_wanted: &dyn Fn(&str) -> bool| {
        let place = content.iter().position(|block| text_of(block).is_some_and(is_wanted))?;
        let ContentBlock::Text(block) = content.remove(place) else { return None };
        Some(block.text)
    };
    let result = match structured_content {
        None => take_text(&|_| true).map(|text| Value::String(text).into()),
        Some(value) => {
            let fields = || value.as_object().into_iter().flat_map(|fields| fields.values());
            take_text(&|text| fields().any(|field| field == text));
            // The copy in text still has every digit of a long number.
            let copy =
                take_text(&|text| serde_json::from_str(text).is_ok_and(|it: Value| it == value));
            Some(copy.map_or_else(|| value.into(), Supplied::parse))
        }
    };
    let attachments = serde_json::to_vec(&content).ok().filter(|_| !content.is_empty());
    Complete { result, attachments: attachments.map(Supplied::parse), ..Complete::default() }
}
