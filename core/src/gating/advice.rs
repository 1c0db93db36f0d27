//! What a model is told about its call.

use serde::{Deserialize, Serialize};

use super::Status;
use crate::canonical::{InputError, Json};

/// Asks for an outcome in words that a model can act on.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Advise {
    #[cfg_attr(feature = "schemars", schemars(with = "serde_json::Value"))]
    outcome: Told,
}

/// What matters here of an outcome that has been to a host and back.
#[derive(Debug, Clone, Deserialize)]
#[serde(expecting = "the outcome of a call")]
struct Told {
    status: Status,
    execution_id: String,
    result: Option<Json>,
    code: Option<String>,
    message: Option<String>,
    approval_url: Option<String>,
    input_errors: Option<Vec<InputError>>,
    retry_after_ms: Option<u64>,
    edited_args: Option<Json>,
}

/// What to tell a model about its call.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Advice {
    /// The whole answer: the result, or what happened and what to do next.
    pub text: String,
    /// The first line of `text`, if an approver changed the arguments.
    pub edit_notice: Option<String>,
}

impl Advise {
    pub(crate) fn answer(self) -> Advice {
        let notice = |args| format!("An approver changed this call's arguments to {args}.");
        let edit_notice = self.outcome.edited_args.as_ref().map(Json::as_str).map(notice);
        let standing = self.outcome.standing();
        let lines = edit_notice.as_deref().into_iter().chain([&*standing]);
        let text = Vec::from_iter(lines.filter(|line| !line.is_empty())).join("\n");
        Advice { text, edit_notice }
    }
}

impl Told {
    fn standing(&self) -> String {
        let (id, cause) = (&self.execution_id, self.cause());
        match self.status {
            Status::Succeeded if self.code.is_some() => {
                format!("This call succeeded: {cause}. Do not send it again.")
            }
            Status::Succeeded => match self.result.as_ref().map(Json::as_str) {
                Some(json) => serde_json::from_str(json).unwrap_or_else(|_| json.to_owned()),
                None => "This call succeeded.".to_owned(),
            },
            Status::Denied => {
                format!("This call was refused, and did not run: {cause}. {}", self.remedy())
            }
            Status::PendingApproval => {
                let link = (self.approval_url.as_ref())
                    .map_or_default(|url| format!(" They can decide at {url} ."));
                format!(
                    "This call has not run. It is waiting for a person, as execution {id}.{link}"
                )
            }
            Status::Approved => {
                format!("This call is approved, as execution {id}, and has not run yet.")
            }
            Status::Running => {
                format!("This call is already under way, as execution {id}. Do not send it again.")
            }
            Status::Rejected | Status::Expired => {
                format!("This call did not run: {cause}. Tell the user, and do not retry.")
            }
            // An unexpected exception's text is for the store, since it may hold anything.
            Status::Failed if self.code.as_deref() == Some("tool_error") => {
                "This call failed.".to_owned()
            }
            Status::Failed => format!("This call failed: {cause}."),
            Status::Unknown => format!(
                "This call may or may not have taken effect. Do not send it again. \
                 Tell the user that a person must check execution {id}."
            ),
        }
    }

    fn cause(&self) -> String {
        let faults = Vec::from_iter(self.input_errors.iter().flatten().map(|it| &*it.message));
        let words = match &self.message {
            Some(message) if faults.is_empty() => message,
            _ => &faults.join("; "),
        };
        format!("{} ({})", words.trim_end_matches('.'), self.code.as_deref().unwrap_or_default())
    }

    fn remedy(&self) -> String {
        match (self.input_errors.as_deref(), self.retry_after_ms) {
            (Some([_, ..]), _) => "Correct the arguments, and send it again.".to_owned(),
            (_, Some(ms)) => format!("It can be sent again in {} s.", ms.div_ceil(1000)),
            _ => "Tell the user, and do not try to get around this.".to_owned(),
        }
    }
}
