//! Gate messages: text with `{{ path | filter: argument }}` in it.

mod filter;
#[cfg(test)]
mod tests;

use serde_json::json;

use filter::{Filter, Filtered};

use super::read::{Prose, Read, Reader, Schema};
use super::source::{Node, Word};
use super::{Diagnostic, DiagnosticCode as Code};
use crate::canonical::{FieldPath, Value};
use crate::limits::MAX_MESSAGE_BYTES;
use crate::text::{listed, quoted, visible, visible_lines};

/// What a tool call's message can refer to.
const CALL_VALUES: [&str; 5] = ["args", "context", "agent", "on_behalf_of", "tool"];

/// What becomes of a line break in an inserted value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// It is escaped, so that a value cannot pose as a line of the message.
    OneLine,
    Lines,
}

#[derive(Debug, Clone)]
pub(crate) struct Template {
    source: Word,
    parts: Vec<Part>,
}

#[derive(Debug, Clone)]
enum Part {
    Text(String),
    Insert(FieldPath, Vec<Filter>),
}

/// Splits at the first `separator` that is not in quotes.
fn split_unquoted<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let mut quote = None;
    for (at, c) in text.char_indices() {
        match quote {
            Some(open) if open == c => quote = None,
            None if matches!(c, '"' | '\'') => quote = Some(c),
            None if text[at..].starts_with(separator) => {
                return Some((&text[..at], &text[at + separator.len()..]));
            }
            _ => {}
        }
    }
    None
}

impl Template {
    fn read_insert(expression: &str, at: &Word, reader: &mut Reader) -> Option<Part> {
        let mut rest = Some(expression);
        let mut pieces = std::iter::from_fn(|| {
            let whole = rest?;
            let split = split_unquoted(whole, "|");
            rest = split.map(|(_, after)| after);
            Some(split.map_or(whole, |(piece, _)| piece).trim())
        });
        let written = pieces.next()?;
        let filters = pieces.filter_map(|piece| Filter::read(piece, at, reader)).collect();
        let path =
            FieldPath::parse(written).filter(|_| written.contains('[') || !written.contains(' '));
        if path.is_none() {
            let message = format!("{} is not a path such as `args.amount`", quoted(written));
            reader.error(Code::InvalidTemplate, at, message);
        }
        Some(Part::Insert(path?, filters))
    }

    /// The paths that are inserted, each with whether it has a `default`.
    pub(super) fn paths(&self) -> impl Iterator<Item = (&FieldPath, bool)> {
        self.parts.iter().filter_map(|part| match part {
            Part::Insert(path, filters) => Some((path, filters.iter().any(Filter::is_default))),
            Part::Text(_) => None,
        })
    }

    pub(super) fn source(&self) -> &Word {
        &self.source
    }

    /// Refuses the paths that no tool call has a value for.
    pub(super) fn check_for_calls(&self, reader: &mut Reader) {
        for root in self.paths().filter_map(|(path, _)| path.0.first()) {
            if !CALL_VALUES.contains(&root.as_str()) {
                let message =
                    format!("a path must begin with {}, not {}", listed(CALL_VALUES), quoted(root));
                let problem = Diagnostic::error(Code::InvalidTemplate, &self.source, message);
                reader.add(problem.suggesting(reader.near_miss(root, CALL_VALUES)));
            }
        }
    }

    /// The message, or why there can be none.
    pub(crate) fn render(&self, values: Value<'_>, layout: Layout) -> Result<String, String> {
        let show = if layout == Layout::OneLine { visible } else { visible_lines };
        let mut message = String::new();
        for part in &self.parts {
            match part {
                Part::Text(text) => message += text,
                Part::Insert(path, filters) => {
                    let found =
                        path.0.iter().try_fold(values, |value, name| value.view().child(name));
                    let start = found.map(|value| Filtered::Value(value.view()));
                    let value = filters.iter().fold(start, |value, filter| filter.apply(value));
                    let missing = || {
                        format!("the message needs {}, which is missing", quoted(&path.to_string()))
                    };
                    let lines = value.ok_or_else(missing)?.into_lines();
                    message += &lines.iter().map(|line| show(line)).collect::<Vec<_>>().join("\n");
                }
            }
            if message.len() > MAX_MESSAGE_BYTES {
                let limit = MAX_MESSAGE_BYTES >> 20;
                return Err(format!("the message is longer than the limit of {limit} MiB"));
            }
        }
        Ok(message)
    }
}

impl Read for Template {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Prose(source) = Prose::read(node, key, reader)?;
        let mut parts = Vec::new();
        let mut rest = source.as_str();
        while let Some((text, opened)) = rest.split_once("{{") {
            let Some((expression, after)) = split_unquoted(opened, "}}") else {
                return reader.refuse(
                    Code::InvalidTemplate,
                    node,
                    "a `{{`, or a quote after it, is never closed",
                );
            };
            parts.push(Part::Text(text.to_owned()));
            parts.extend(Self::read_insert(expression, &source, reader));
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        Some(Self { source, parts })
    }

    fn schema() -> Schema {
        json!({ "type": "string" })
    }
}
