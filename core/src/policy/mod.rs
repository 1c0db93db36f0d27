//! The policy file, and the verdict that it gives on a call.
//!
//! `source` turns a file into a located tree, `read` and `file` turn the tree into settings and
//! rules, and `check` puts a call to them. `analysis` holds the tools for a policy's author.

mod analysis;
mod catalog;
mod check;
mod condition;
mod diagnostic;
mod fields;
mod file;
mod read;
mod rule;
mod source;
mod template;
mod typed;
mod verdict;

use std::sync::Arc;

pub(crate) use analysis::Secrets;
pub use analysis::{
    CallChange, CallDiff, CallReport, CaseResult, CheckName, CheckTrace, Conversion, Direction,
    Edit, EditKind, Explanation, Fate, Replacement, RulePlace, RuleTrace, TestReport, TestTrace,
    TraceResult, UnreadableLine, VerdictSummary,
};
pub(crate) use catalog::Tool;
pub use catalog::{ToolDefinition, ToolListing};
pub use diagnostic::{Diagnostic, DiagnosticCode, Severity};
pub(crate) use file::{Agent, Gate, GateSettings, Guard, Mode, Remember, Settings, Step};
pub use file::{OnExpiry, OnPolicyChange, RiskTier, ToolKind};
pub(crate) use rule::{Budget, Charge, Rule};
pub use rule::{Effect, Per};
pub use source::{Format, PolicySource};
pub(crate) use template::{Layout, Template};
pub use typed::read_typed;
pub use verdict::{Arguments, Call, DenialCode, Verdict};
pub(crate) use verdict::{Check, Denial, Permit, Ruling};

use catalog::Catalog;
use file::Contents;
use read::Reader;

use crate::canonical::Digest;
use crate::{ErrorCode, Result};

/// A loaded policy, with the host's tools. It never changes, and clones share it.
#[derive(Clone)]
pub struct Policy {
    contents: Arc<Contents>,
    catalog: Arc<Catalog>,
}

impl std::fmt::Debug for Policy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Policy").field("version", &self.version()).finish_non_exhaustive()
    }
}

impl Policy {
    /// Loads a policy from UTF-8 text: YAML or JSON, unless `format` says otherwise.
    /// The error lists every problem in the file.
    pub fn parse(text: impl AsRef<[u8]>, format: Option<Format>) -> Result<Self> {
        let diagnostics = match Self::read(text.as_ref(), format) {
            Ok(policy)
                if policy
                    .contents
                    .diagnostics
                    .iter()
                    .all(|each| each.severity == Severity::Warning) =>
            {
                return Ok(policy);
            }
            Ok(broken) => broken.warnings(),
            Err(diagnostics) => diagnostics,
        };
        Err(Diagnostic::refusal(ErrorCode::InvalidPolicy, diagnostics))
    }

    /// A policy that may have errors, and so must never decide a call.
    fn read(bytes: &[u8], format: Option<Format>) -> Result<Self, Vec<Diagnostic>> {
        let text = source::decode(bytes).map_err(|problem| vec![*problem])?;
        let source = PolicySource { text: text.into(), format: format.unwrap_or(Format::Yaml) };
        let mut reader = Reader::default();
        let Some((mut contents, _)) = Contents::read(source, &mut reader) else {
            return Err(reader.finish(text));
        };
        contents.diagnostics = reader.finish(text);
        Ok(Self { catalog: Arc::new(Catalog::new(&contents)), contents: Arc::new(contents) })
    }

    /// The same policy with these host tools added or replaced. What the policy says of a tool wins.
    pub fn with_tools(&self, tools: impl IntoIterator<Item = ToolDefinition>) -> Result<Self> {
        let mut catalog = Catalog::clone(&self.catalog);
        tools.into_iter().try_for_each(|tool| catalog.define(tool))?;
        Ok(Self { contents: self.contents.clone(), catalog: Arc::new(catalog) })
    }

    /// A hash of the policy's meaning. Comments, layout, file format and host tools do not change it.
    pub fn version(&self) -> Digest {
        self.contents.version
    }

    pub fn source(&self) -> &PolicySource {
        &self.contents.source
    }

    /// Settings that have no effect, and tests on fields that a schema lacks or leaves optional.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.warned().finish(&self.source().text)
    }

    fn warned(&self) -> Reader {
        let mut reader = Reader::default();
        self.contents.diagnostics.iter().for_each(|each| reader.add(each.clone()));
        self.check_fields(&mut reader);
        reader
    }

    /// The tools that the host has defined, by name.
    pub fn host_tools(&self) -> impl Iterator<Item = &ToolDefinition> {
        self.catalog.sorted().into_iter().filter_map(|(_, tool)| tool.definition.as_ref())
    }

    /// The JSON Schema of a policy file, for editors.
    pub fn file_schema() -> serde_json::Value {
        let mut schema = file::schema();
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["title"] = "Gatewright policy".into();
        schema["$defs"] = condition::definitions();
        schema
    }

    pub(crate) fn tool(&self, name: &str) -> &Tool {
        self.catalog.look_up(name).0
    }

    pub(crate) fn agent(&self, name: &str) -> Option<&Agent> {
        self.contents.agents.as_ref()?.get(name)
    }

    pub(crate) fn admits_agent(&self, name: &str) -> bool {
        self.admit_agent(Some(name)).is_ok()
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.contents.settings
    }

    /// Whether a person holds a name under `approvers`, as a subject or through a group.
    pub(crate) fn holds(&self, binding: &str, person: &str, groups: &[String]) -> bool {
        self.contents.approvers.holds(binding, person, groups)
    }

    /// Like [`Self::holds`], but look-alikes count, as they must for an exclusion.
    pub(crate) fn holds_loosely(&self, binding: &str, person: &str, groups: &[String]) -> bool {
        self.contents.approvers.holds_loosely(binding, person, groups)
    }

    /// Whether this is a name under `approvers`, or looks like one.
    pub(crate) fn is_binding(&self, name: &str) -> bool {
        self.contents.approvers.is_binding(name)
    }

    pub(crate) fn escalation_route(&self, from: Option<&str>) -> Option<&str> {
        self.contents.escalation.route(from)
    }

    /// A listed action has its listed tier, and a look-alike the higher of that and the claimed one.
    pub(crate) fn risk_tier(&self, action: &str, claimed: RiskTier) -> RiskTier {
        self.contents.actions.tier(action, claimed)
    }

    pub(crate) fn step(&self, name: &str) -> Option<&Step> {
        self.contents.steps.get(name)
    }

    pub(crate) fn step_names(&self) -> impl Iterator<Item = &str> {
        self.contents.steps.keys().map(|name| &**name)
    }
}
