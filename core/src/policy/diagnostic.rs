//! A problem in a policy file, with its place.

use serde::Serialize;

use crate::keyword::keywords;

keywords! {
    /// Whether a problem stops a policy from loading.
    pub enum Severity {
        Error = "error",
        Warning = "warning",
    }
}

/// One problem in a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Diagnostic {
    pub severity: Severity,
    /// A stable word for the kind of problem.
    pub code: String,
    pub message: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
    /// The offending text.
    pub text: String,
    /// What was probably meant, for a near miss.
    pub suggestion: Option<String>,
}
