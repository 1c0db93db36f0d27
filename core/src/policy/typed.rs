//! Other files that people write, read with the parsers and the located errors of a policy.

use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use super::read::Reader;
use super::source::{self, Data, Node, Word};
use super::{Diagnostic, DiagnosticCode as Code, Format};
use crate::operations::account_of;
use crate::{ErrorCode, Result};

/// Reads YAML or JSON, unless `format` says otherwise, as one of the caller's types.
pub fn read_typed<T: DeserializeOwned>(bytes: &[u8], format: Option<Format>) -> Result<T> {
    let refusal = |diagnostics| Diagnostic::refusal(ErrorCode::InvalidRequest, diagnostics);
    let text = source::decode(bytes).map_err(|problem| refusal(vec![*problem]))?;
    let mut reader = Reader::default();
    let tree = source::parse(text, format.unwrap_or(Format::Yaml), &mut reader);
    let value = tree.and_then(|tree| {
        refuse_blanks(&tree, &mut reader);
        if reader.has_errors() { None } else { deserialize(&tree, &mut reader) }
    });
    value.ok_or_else(|| refusal(reader.finish(text)))
}

/// A key with nothing under it would count as absent, which may be the laxer reading.
fn refuse_blanks(node: &Node, reader: &mut Reader) {
    if let Data::List(items) = &node.data {
        items.iter().for_each(|item| refuse_blanks(item, reader));
    }
    for entry in node.entries() {
        match entry.value.data {
            Data::Empty | Data::Null => _ = reader.empty::<()>(&entry.value, entry.key.as_str()),
            _ => refuse_blanks(&entry.value, reader),
        }
    }
}

fn deserialize<T: DeserializeOwned>(tree: &Node, reader: &mut Reader) -> Option<T> {
    if !matches!(tree.data, Data::Map(_)) {
        return reader.expected(tree, "", "a map");
    }
    let json = tree.to_document().to_text();
    let report = |error: serde_path_to_error::Error<serde_json::Error>| {
        let (mut node, mut place) = (tree, Word::blank(tree.spot));
        for segment in error.path() {
            let (Segment::Map { key: name } | Segment::Enum { variant: name }) = segment else {
                if let (Segment::Seq { index }, Data::List(items)) = (segment, &node.data) {
                    node = items.get(*index).unwrap_or(node);
                    place = node.word();
                }
                continue;
            };
            if let Some(entry) = node.entries().iter().find(|entry| entry.key.as_str() == name) {
                (node, place) = (&entry.value, entry.key.clone());
            }
        }
        let is_unquoted = matches!(node.data, Data::Bool(_) | Data::Number(_))
            && error.inner().to_string().contains("expected a string");
        let remedy = if is_unquoted { "; put it in quotes" } else { "" };
        reader.error(Code::InvalidValue, &place, account_of(&error) + remedy);
    };
    let mut json = serde_json::Deserializer::from_str(&json);
    serde_path_to_error::deserialize(&mut json).map_err(report).ok()
}
