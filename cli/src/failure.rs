//! How a command ends.

use std::io;

use gatewright::{Error, ErrorCode};
use serde::Serialize;

use crate::credentials::masked_in;
use crate::files::Source;
use crate::output::{self, Terminal, Tone};

/// The process's exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Yes = 0,
    No = 1,
    Trouble = 2,
    NeedsApproval = 3,
    /// What a shell reports for SIGPIPE. It is not 0, since the unread answer may have been no.
    ClosedPipe = 141,
}

impl Exit {
    pub fn yes_if(is_yes: bool) -> Self {
        if is_yes { Self::Yes } else { Self::No }
    }
}

pub type Result<T = Exit> = std::result::Result<T, Failure>;

pub enum Failure {
    Refused(Error),
    /// The error's diagnostics point into this file.
    InFile(Error, Box<Source>),
    Output(io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

pub fn misuse(message: impl Into<String>) -> Failure {
    Error::invalid_request(message).into()
}

#[derive(Serialize)]
struct Report<'a> {
    error: &'a Error,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
}

impl Failure {
    pub fn report(self, terminal: &mut Terminal) -> Exit {
        let (error, source) = match self {
            Self::Refused(error) => (Error { message: masked_in(&error.message), ..error }, None),
            Self::InFile(error, source) => (error, Some(source)),
            Self::Output(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
                return Exit::ClosedPipe;
            }
            Self::Output(cause) => {
                terminal.aside(output::headline(
                    Tone::Bad,
                    "error",
                    &format!("cannot write: {cause}"),
                ));
                return Exit::Trouble;
            }
        };
        if terminal.wants_json {
            let file = source.as_ref().map(|source| source.name.as_str());
            // If this cannot be written, the exit code still tells.
            let _ = terminal.json(&Report { error: &error, file }).and_then(|()| terminal.flush());
        } else if let Some(source) = source.filter(|_| !error.diagnostics.is_empty()) {
            terminal.aside(output::excerpts(&source, &error.diagnostics));
            let message = format!("`{}` does not load", source.name);
            terminal.aside(output::headline(Tone::Bad, "error", &message));
        } else {
            let label = format!("error[{}]", error.code);
            terminal.aside(output::headline(Tone::Bad, &label, &error.message));
        }
        if is_an_answer(error.code) { Exit::No } else { Exit::Trouble }
    }
}

/// Whether a request was understood, and the answer to it is no.
fn is_an_answer(code: ErrorCode) -> bool {
    use ErrorCode::*;
    matches!(
        code,
        AlreadySettled
            | ApproverMismatch
            | Expired
            | InvalidChoice
            | NoEscalationRoute
            | SelfApprovalForbidden
            | UnknownExecutionId
            | UnknownPendingId
            | WrongStatus
    )
}
