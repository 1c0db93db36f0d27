//! Operations for a policy's author.

use serde::{Deserialize, Serialize};

use super::{OnPolicy, PolicyOptions, Pure};
use crate::Result;
use crate::canonical::{Document, Json, Sent};
use crate::gating::Supplied;
use crate::policy::{
    Call, CallDiff, CallReport, Diagnostic, Edit, Explanation, Format, Policy, TestReport,
    ToolDefinition, Verdict,
};

/// Asks how a policy decides a call.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Explain {
    pub tool: String,
    pub args: Option<Supplied>,
    /// The model's raw JSON text, in place of `args`.
    pub args_json: Option<String>,
    pub agent: Option<String>,
    pub on_behalf_of: Option<String>,
    pub context: Option<Json>,
}

/// Runs a file of tests against a policy.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RunTests {
    pub text: String,
    pub format: Option<Format>,
}

/// Asks for the mistakes that a policy has loaded with.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Lint {}

/// Asks for every problem in a policy's text, even if it does not load.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LintText {
    pub text: String,
    pub format: Option<Format>,
    pub tools: Option<Vec<ToolDefinition>>,
}

/// Compares a policy with the one that would replace it.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Diff {
    /// The new policy.
    pub text: String,
    pub format: Option<Format>,
    /// The new policy's host tools: the same as now, unless stated.
    pub tools: Option<Vec<ToolDefinition>>,
    /// Calls in JSON Lines, to be decided by both.
    pub calls: Option<String>,
    /// How many changed calls of each direction are listed: 100 unless stated.
    pub limit: Option<u64>,
}

/// What a new policy changes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct PolicyDiff {
    pub edits: Vec<Edit>,
    /// Null if no calls were given.
    pub calls: Option<CallReport>,
}

/// Asks for the JSON Schema of a policy file.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PolicySchema {}

impl Explain {
    /// The call's verdict alone, with nothing masked.
    pub fn check(self, policy: &Policy) -> Result<Verdict> {
        self.put(|call, args| policy.check(call, args))
    }

    fn put<T>(self, ask: impl FnOnce(&Call<'_>, Sent<&mut Document>) -> T) -> Result<T> {
        let mut args = Supplied::arguments(self.args, self.args_json)?;
        let context = self.context.as_ref().map(Json::to_document);
        let call = Call {
            tool: &self.tool,
            agent: self.agent.as_deref(),
            on_behalf_of: self.on_behalf_of.as_deref(),
            context: context.as_ref(),
        };
        Ok(ask(&call, args.as_mut().map_err(std::mem::take)))
    }
}

impl OnPolicy<'_> {
    pub(super) fn explain(&self, request: Explain) -> Result<Explanation> {
        request.put(|call, args| self.0.explain(call, args))
    }

    pub(super) fn test(&self, request: RunTests) -> Result<TestReport> {
        self.0.test(request.text, request.format)
    }

    pub(super) fn lint(&self, _: Lint) -> Result<Vec<Diagnostic>> {
        Ok(self.0.lint())
    }

    pub(super) fn diff(&self, request: Diff) -> Result<PolicyDiff> {
        let tools = request.tools.or_else(|| Some(self.0.host_tools().cloned().collect()));
        let after = PolicyOptions { format: request.format, path: None, tools }
            .parse(request.text.as_bytes())?;
        let calls = request.calls.map(|calls| {
            let mut diff =
                CallDiff::new(self.0, &after, request.limit.unwrap_or(CallDiff::DEFAULT_LIMIT));
            diff.feed(calls.as_bytes())?;
            diff.finish()
        });
        Ok(PolicyDiff { edits: self.0.diff(&after), calls: calls.transpose()? })
    }
}

impl Pure {
    pub(super) fn lint_text(&self, request: LintText) -> Result<Vec<Diagnostic>> {
        Policy::lint_text(request.text, request.format, request.tools.unwrap_or_default())
    }

    pub(super) fn policy_schema(&self, _: PolicySchema) -> Result<Json> {
        Json::of(&Policy::file_schema())
    }
}
