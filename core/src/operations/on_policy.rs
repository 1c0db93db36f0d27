//! Operations that need a policy and no state.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::read_options;
use crate::Result;
use crate::canonical::{Digest, Document, Sent};
use crate::gating::Tools;
use crate::policy::{Diagnostic, Format, Policy, ToolDefinition, ToolListing};

/// How to read a policy's text.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PolicyOptions {
    pub format: Option<Format>,
    /// The file that the text came from. Its extension gives the format, unless that is stated.
    pub path: Option<String>,
    /// The host's own tools, with their schemas.
    pub tools: Option<Vec<ToolDefinition>>,
}

impl PolicyOptions {
    /// Loads a policy with these options.
    pub fn parse(self, text: &[u8]) -> Result<Policy> {
        let format = self.format.or_else(|| Format::of_path(self.path.as_deref()?));
        Policy::parse(text, format)?.with_tools(self.tools.unwrap_or_default())
    }
}

/// Loads a policy with a host's [`PolicyOptions`].
pub fn parse_policy(text: &[u8], options: Sent<&mut Document>) -> Result<Policy> {
    read_options::<PolicyOptions>("parse", options)?.parse(text)
}

/// Asks what a policy was made from.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Describe {}

/// A policy, and all that is needed to load it again.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct PolicyDescription {
    /// A hash of its meaning, which comments, layout and format do not change.
    pub version: Digest,
    pub text: Arc<str>,
    pub format: Format,
    /// The host's own tools.
    pub tools: Vec<ToolDefinition>,
    pub warnings: Vec<Diagnostic>,
}

impl From<&Policy> for PolicyDescription {
    fn from(policy: &Policy) -> Self {
        Self {
            version: policy.version(),
            text: Arc::clone(&policy.source().text),
            format: policy.source().format,
            tools: policy.host_tools().cloned().collect(),
            warnings: policy.warnings(),
        }
    }
}

pub(crate) struct OnPolicy<'a>(pub(super) &'a Policy);

impl OnPolicy<'_> {
    pub(super) fn describe(&self, _: Describe) -> Result<PolicyDescription> {
        Ok(self.0.into())
    }

    pub(super) fn tools(&self, request: Tools) -> Result<Vec<ToolListing>> {
        Ok(self.0.tools(request.agent.as_deref()))
    }
}
