//! Tools: what the policy declares, joined with what the host defines.

use std::sync::{Arc, OnceLock};

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashSet};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::file::{Contents, Declaration, FieldChoice};
use super::rule::Shortlist;
use super::{Arguments, ToolKind};
use crate::canonical::{Digest, Document, FieldPath, InputError, Json, Sent};
use crate::limits::MAX_NAME_BYTES;
use crate::schema::InputSchema;
use crate::text::{and_more, loose, quoted};
use crate::{Error, ErrorCode, Result};

/// A tool as the host knows it. An entry of an MCP tool list is read as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "ListedTool")]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(!from))]
pub struct ToolDefinition {
    pub name: String,
    /// The JSON Schema of the arguments.
    pub input: Option<Json>,
    pub kind: Option<ToolKind>,
    pub description: Option<String>,
    /// Running the same call twice does no harm.
    pub idempotent: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "a tool with a `name`")]
#[expect(dead_code, reason = "MCP's other keys are named so that they are not refused")]
struct ListedTool {
    name: String,
    #[serde(alias = "inputSchema", alias = "input_schema")]
    input: Option<Json>,
    kind: Option<ToolKind>,
    description: Option<String>,
    idempotent: Option<bool>,
    title: Option<IgnoredAny>,
    /// A server's own word that a tool only reads is not trusted.
    annotations: Option<IgnoredAny>,
    #[serde(alias = "output_schema")]
    output_schema: Option<IgnoredAny>,
    #[serde(rename = "_meta", alias = "meta")]
    meta: Option<IgnoredAny>,
    icons: Option<IgnoredAny>,
    execution: Option<IgnoredAny>,
}

impl From<ListedTool> for ToolDefinition {
    fn from(ListedTool { name, input, kind, description, idempotent, .. }: ListedTool) -> Self {
        Self { name, input, kind, description, idempotent }
    }
}

/// A tool as an agent is shown it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct ToolListing {
    pub name: String,
    pub kind: ToolKind,
    pub description: Option<String>,
    /// The JSON Schema of the arguments.
    pub input: Option<Json>,
    pub idempotent: bool,
    pub version: Digest,
}

#[derive(Debug)]
pub(crate) struct Tool {
    pub(crate) kind: ToolKind,
    pub(crate) idempotent: bool,
    pub(crate) lease_seconds: u64,
    pub(crate) secret: Vec<FieldPath>,
    pub(crate) output: Option<Vec<FieldPath>>,
    pub(super) declaration: Arc<Declaration>,
    pub(super) definition: Option<ToolDefinition>,
    pub(super) input: Option<Arc<InputSchema>>,
    /// Found on the tool's first call.
    pub(super) shortlist: OnceLock<Option<Shortlist>>,
    version: Digest,
}

impl Tool {
    fn declared(declaration: &Arc<Declaration>) -> Self {
        Self {
            kind: declaration.kind.unwrap_or(ToolKind::Write),
            idempotent: declaration.idempotent.unwrap_or(false),
            lease_seconds: declaration.lease_seconds,
            secret: declaration.secret.clone(),
            output: declaration.output.clone(),
            declaration: declaration.clone(),
            definition: None,
            input: declaration.input.clone(),
            shortlist: OnceLock::new(),
            version: declaration.version,
        }
    }

    fn defined(declaration: &Arc<Declaration>, definition: ToolDefinition) -> Result<Self> {
        let input =
            definition.input.as_ref().map(|input| InputSchema::shared(&input.to_document()));
        let input = input.transpose().map_err(|faults| {
            let (name, first) =
                (quoted(&definition.name), faults.first().map_or("", |fault| &fault.message));
            Error::new(
                ErrorCode::InvalidSchema,
                format!("in the input schema of {name}, {first}{}", and_more(faults.len())),
            )
        })?;
        let declared = Self::declared(declaration);
        let written = serde_json::to_vec(&definition).unwrap_or_default();
        Ok(Self {
            kind: declaration.kind.or(definition.kind).unwrap_or(declared.kind),
            idempotent: declaration
                .idempotent
                .or(definition.idempotent)
                .unwrap_or(declared.idempotent),
            input: declaration.input.clone().or(input),
            version: Digest::of_parts(&[&declaration.version.0, &written]),
            definition: Some(definition),
            ..declared
        })
    }

    /// A hash of what the policy and the host say about the tool.
    pub(crate) fn version(&self) -> Digest {
        self.version
    }

    /// Puts arguments into their exact form, and checks them.
    #[inline]
    pub(super) fn prepare(&self, args: &mut Document) -> Sent<Arguments> {
        match &self.declaration.normalize {
            FieldChoice::Whole(false) => {}
            FieldChoice::Whole(true) => args.normalize_all()?,
            FieldChoice::Fields(fields) => args.normalize_fields(fields)?,
        }
        if let Some(input) = &self.input {
            input.conform(args, self.declaration.allows_unknown_fields)?;
        }
        Arguments::of(args)
    }

    pub(super) fn without_secrets(&self, mut errors: Vec<InputError>) -> Vec<InputError> {
        if !self.secret.is_empty() {
            errors = errors.into_iter().map(|error| error.masked(&self.secret)).collect();
            errors.dedup();
        }
        errors
    }

    pub(super) fn listing(&self, name: &str) -> ToolListing {
        let from_host = || self.definition.as_ref()?.description.clone();
        ToolListing {
            name: name.to_owned(),
            kind: self.kind,
            description: self
                .declaration
                .description
                .as_deref()
                .map(str::to_owned)
                .or_else(from_host),
            input: self.input.as_ref().map(|input| input.json().clone()),
            idempotent: self.idempotent,
            version: self.version,
        }
    }
}

/// Every declared or defined tool. A clone shares the tools themselves.
#[derive(Debug, Clone)]
pub(super) struct Catalog {
    by_name: HashMap<Arc<str>, Arc<Tool>, FixedState>,
    loose_names: HashSet<Arc<str>, FixedState>,
    /// Stands for every other tool.
    other: Arc<Tool>,
}

impl Catalog {
    pub(super) fn new(contents: &Contents) -> Self {
        let other = Arc::new(Tool::declared(&contents.other_tools));
        let mut catalog =
            Self { by_name: HashMap::default(), loose_names: HashSet::default(), other };
        for (name, declaration) in &contents.tools {
            catalog.insert(name.text.clone(), Tool::declared(declaration));
        }
        catalog
    }

    fn insert(&mut self, name: Arc<str>, tool: Tool) {
        self.loose_names.insert(loose(&name).into());
        self.by_name.insert(name, Arc::new(tool));
    }

    pub(super) fn define(&mut self, definition: ToolDefinition) -> Result<()> {
        if !is_name(&definition.name) {
            return Err(Error::invalid_request(format!(
                "a tool's name must have 1 to {MAX_NAME_BYTES} bytes"
            )));
        }
        let name: Arc<str> = definition.name.as_str().into();
        let tool = Tool::defined(&self.get(&name).unwrap_or(&self.other).declaration, definition)?;
        self.insert(name, tool);
        Ok(())
    }

    #[inline]
    pub(super) fn get(&self, name: &str) -> Option<&Tool> {
        self.by_name.get(name).map(Arc::as_ref)
    }

    /// A tool, and whether it is declared or defined. One that is not has the default settings.
    #[inline]
    pub(super) fn look_up(&self, name: &str) -> (&Tool, bool) {
        self.get(name).map_or((&self.other, false), |tool| (tool, true))
    }

    pub(super) fn has_loosely(&self, loose_name: &str) -> bool {
        self.loose_names.contains(loose_name)
    }

    pub(super) fn sorted(&self) -> Vec<(&str, &Tool)> {
        let mut tools: Vec<_> =
            self.by_name.iter().map(|(name, tool)| (&**name, &**tool)).collect();
        tools.sort_unstable_by_key(|(name, _)| *name);
        tools
    }
}

#[inline]
pub(super) fn is_name(text: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&text.len())
}
