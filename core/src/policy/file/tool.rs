//! What a policy says about a tool.

use std::sync::Arc;

use serde_json::json;

use crate::canonical::{Digest, FieldPath};
use crate::keyword::keywords;
use crate::policy::DiagnosticCode as Code;
use crate::policy::read::{Prose, Read, Reader, Schema, Seconds, read_keywords, section};
use crate::policy::source::{Data, Node, Word};
use crate::schema::InputSchema;

keywords! {
    /// Whether running a tool changes anything.
    pub enum ToolKind {
        Read = "read",
        Write = "write",
    }
}

keywords! {
    pub(super) enum UnknownFields {
        Refuse = "refuse",
        Allow = "allow",
    }
}
read_keywords!(ToolKind, UnknownFields);

type Fields = Vec<(Word, FieldPath)>;

section! {
    pub(super) struct ToolSection("a tool") {
        /// Whether running the tool changes anything: `write` unless stated.
        kind: ToolKind,
        /// With `false`, the tool is unknown to every agent.
        enabled: bool,
        /// What the tool does, for the model.
        description: Prose,
        /// The JSON Schema of the arguments.
        input: Arc<InputSchema>,
        /// Whether fields that the schema does not name are refused.
        unknown_fields: UnknownFields,
        /// Puts text in NFC and trims it: `true`, or a list of fields.
        normalize: FieldChoice<(Word, FieldPath)>,
        /// Fields that are masked wherever people look.
        secret: Fields,
        /// The only fields of a result that go back to the agent.
        output: Fields,
        /// Running the same call twice does no harm.
        idempotent: bool,
        /// How long a claim lasts before its outcome is unknown: 900 unless stated.
        lease_seconds: Seconds,
    }
}

/// All of the arguments, none, or some of their fields.
#[derive(Debug, Clone)]
pub(in crate::policy) enum FieldChoice<F = FieldPath> {
    Whole(bool),
    Fields(Vec<F>),
}

impl<F: Read> Read for FieldChoice<F> {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        match node.data {
            Data::Bool(is_on) => Some(Self::Whole(is_on)),
            Data::List(_) => Vec::read(node, key, reader).map(Self::Fields),
            _ => reader.expected(node, key, "true, false or a list of fields"),
        }
    }

    fn schema() -> Schema {
        json!({ "anyOf": [bool::schema(), Vec::<F>::schema()] })
    }
}

impl Read for Arc<InputSchema> {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        if !matches!(node.data, Data::Map(_) | Data::Bool(_)) {
            return reader.expected(node, key, "a JSON Schema");
        }
        let report = |faults: Vec<crate::schema::SchemaFault>| {
            for fault in faults {
                let part =
                    fault.path.iter().fold(node, |part, name| part.get(name).unwrap_or(part));
                reader.error(
                    Code::InvalidSchema,
                    &part.word(),
                    format!("in `input`, {}", fault.message),
                );
            }
        };
        InputSchema::shared(&node.to_document()).map_err(report).ok()
    }

    fn schema() -> Schema {
        json!({ "type": ["object", "boolean"] })
    }
}

/// A tool's settings in the policy. What is `None` is left to the host's definition.
#[derive(Debug)]
pub(in crate::policy) struct Declaration {
    pub(in crate::policy) kind: Option<ToolKind>,
    pub(in crate::policy) idempotent: Option<bool>,
    pub(in crate::policy) description: Option<Arc<str>>,
    pub(in crate::policy) input: Option<Arc<InputSchema>>,
    pub(in crate::policy) is_enabled: bool,
    pub(in crate::policy) allows_unknown_fields: bool,
    pub(in crate::policy) normalize: FieldChoice,
    pub(in crate::policy) secret: Vec<FieldPath>,
    pub(in crate::policy) output: Option<Vec<FieldPath>>,
    pub(in crate::policy) lease_seconds: u64,
    /// The fields under `normalize` and `secret`, to be checked against the schema.
    pub(in crate::policy) named_fields: Fields,
    pub(in crate::policy) version: Digest,
}

impl ToolSection {
    pub(super) fn declare(self, meaning: Digest, normalizes_by_default: bool) -> Declaration {
        let paths =
            |fields: &Fields| fields.iter().map(|(_, path)| path.clone()).collect::<Vec<_>>();
        let mut named_fields = self.secret.value.unwrap_or_default();
        let mut secret = paths(&named_fields);
        // Rules write `args.password`. Whoever does so here must not be left with no masking.
        secret.extend(named_fields.iter().filter_map(|(_, path)| match path.0.as_slice() {
            [root, below @ ..] if root == "args" && !below.is_empty() => {
                Some(FieldPath(below.to_vec()))
            }
            _ => None,
        }));
        let normalize = match self.normalize.value {
            None => FieldChoice::Whole(normalizes_by_default),
            Some(FieldChoice::Whole(is_on)) => FieldChoice::Whole(is_on),
            Some(FieldChoice::Fields(fields)) => {
                named_fields.extend_from_slice(&fields);
                FieldChoice::Fields(paths(&fields))
            }
        };
        Declaration {
            kind: self.kind.value,
            idempotent: self.idempotent.value,
            description: self.description.value.map(|Prose(word)| word.text),
            input: self.input.value,
            is_enabled: self.enabled.value.unwrap_or(true),
            allows_unknown_fields: self.unknown_fields.value == Some(UnknownFields::Allow),
            version: Digest::of_parts(&[
                &meaning.0,
                &[matches!(normalize, FieldChoice::Whole(true)).into()],
            ]),
            normalize,
            secret,
            output: self.output.value.as_ref().map(paths),
            lease_seconds: self.lease_seconds.get().unwrap_or(900),
            named_fields,
        }
    }
}
