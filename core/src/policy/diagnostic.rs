//! A problem in a policy file, with its place.

use serde::Serialize;

use super::source::Word;
use crate::keyword::keywords;
use crate::limits::MAX_DIAGNOSTICS;
use crate::text::{and_more, quoted};
use crate::{Error, ErrorCode};

keywords! {
    /// Whether a problem stops a policy from loading.
    pub enum Severity {
        Error = "error",
        Warning = "warning",
    }
}

keywords! {
    /// The kind of a problem in a file. These words are stable.
    pub enum DiagnosticCode {
        /// The file is not UTF-8.
        Encoding = "encoding",
        /// The file is not well-formed YAML, JSON or TOML.
        Syntax = "syntax",
        /// The file is too large or too deep, or its aliases add too much.
        Limit = "limit",
        DuplicateKey = "duplicate_key",
        DuplicateId = "duplicate_id",
        UnknownKey = "unknown_key",
        MissingKey = "missing_key",
        /// Nothing is given where leaving it out would be laxer.
        EmptyValue = "empty_value",
        WrongType = "wrong_type",
        InvalidValue = "invalid_value",
        InvalidPath = "invalid_path",
        InvalidPattern = "invalid_pattern",
        InvalidSchema = "invalid_schema",
        InvalidTemplate = "invalid_template",
        /// A gate, step, agent, role, tool or approver that the policy does not define.
        UnknownName = "unknown_name",
        /// A key that cannot stand here, or beside another.
        Conflict = "conflict",
        NoEffect = "no_effect",
        /// A field that the tool's schema lacks.
        UnknownField = "unknown_field",
        /// A test on a field that the tool's schema leaves optional.
        OptionalField = "optional_field",
        /// A test on a field of another type than it can read.
        TypeMismatch = "type_mismatch",
        UnreachableRule = "unreachable_rule",
        /// A test that can never hold.
        NeverTrue = "never_true",
        UnusedGate = "unused_gate",
        /// A gate that nobody could ever satisfy.
        UnsatisfiableGate = "unsatisfiable_gate",
    }
}

/// One problem in a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: DiagnosticCode,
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

impl Diagnostic {
    /// How many characters of the offending text are kept.
    const TEXT_CHARS: usize = 200;

    pub(super) fn error(code: DiagnosticCode, at: &Word, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            line: at.spot.line,
            column: at.spot.column,
            text: at.text.chars().take(Self::TEXT_CHARS).collect(),
            suggestion: None,
        }
    }

    pub(super) fn warning(code: DiagnosticCode, at: &Word, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, at, message) }
    }

    pub(super) fn suggesting(mut self, meant: Option<&str>) -> Self {
        if let Some(meant) = meant {
            self.message += &format!("; did you mean {}?", quoted(meant));
            self.suggestion = Some(meant.to_owned());
        }
        self
    }

    /// With no near miss to suggest, the message ends in `remedy`.
    pub(super) fn suggesting_or(mut self, meant: Option<&str>, remedy: &str) -> Self {
        if meant.is_none() {
            self.message += &format!("; {remedy}");
        }
        self.suggesting(meant)
    }

    /// Puts diagnostics in the order of the file. One that names no text gets the rest of its line.
    pub(super) fn arrange(mut all: Vec<Self>, source: &str) -> Vec<Self> {
        all.sort_by(|a, b| (a.line, a.column, &a.message).cmp(&(b.line, b.column, &b.message)));
        // An alias repeats the problems of its anchor.
        all.dedup();
        let errors = all.iter().filter(|each| each.severity == Severity::Error).count();
        let mut room_for_warnings = 0..MAX_DIAGNOSTICS.saturating_sub(errors);
        all.retain(|each| each.severity == Severity::Error || room_for_warnings.next().is_some());
        all.truncate(MAX_DIAGNOSTICS);

        let mut lines = source.lines().zip(1..).peekable();
        for each in all.iter_mut().filter(|each| each.text.is_empty()) {
            while lines.next_if(|(_, number)| *number < each.line).is_some() {}
            let line = lines.peek().map_or("", |(line, _)| line);
            let rest = line.chars().skip(each.column.saturating_sub(1) as usize);
            each.text = rest.take(Self::TEXT_CHARS).collect::<String>().trim_end().to_owned();
        }
        all
    }

    /// The error for a file with these problems.
    pub(super) fn refusal(code: ErrorCode, diagnostics: Vec<Self>) -> Error {
        let mut errors = diagnostics.iter().filter(|each| each.severity == Severity::Error);
        let message = errors.next().map_or_else(String::new, |first| {
            format!("line {}: {}{}", first.line, first.message, and_more(1 + errors.count()))
        });
        Error { diagnostics, ..Error::new(code, message) }
    }
}
