//! The operation that takes secrets out of what an author shares.

use serde::{Deserialize, Serialize};

use super::OnPolicy;
use crate::Result;
use crate::policy::{Format, Policy, PolicySource, Replacement, Secrets};
use crate::snapshot::Snapshot;

/// Asks what of some texts can be shared without the value of any `secret` field.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Mask {
    /// Another policy, whose secret fields count too.
    pub baseline: Option<PolicySource>,
    /// The tool that `args_json` is for. Without it, every tool's secret fields count.
    pub tool: Option<String>,
    /// One call's arguments, as JSON text.
    pub args_json: Option<String>,
    /// Calls in JSON Lines.
    pub calls: Option<String>,
    /// A file of tests.
    pub tests: Option<String>,
    pub tests_format: Option<Format>,
    pub snapshot: Option<String>,
}

/// What to share in place of each text. It is null for one that can go as it is.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Masked {
    pub args_json: Option<Replacement>,
    pub calls: Option<Replacement>,
    pub tests: Option<Replacement>,
    /// A snapshot holds fingerprints, so it can only be left out.
    pub snapshot: Option<Replacement>,
}

impl OnPolicy<'_> {
    pub(super) fn mask(&self, request: Mask) -> Result<Masked> {
        let baseline = request.baseline.map(|it| Policy::parse(&*it.text, Some(it.format)));
        let baseline = baseline.transpose()?;
        let secrets = Secrets::of(baseline.iter().chain([self.0]));
        let tool = request.tool.unwrap_or_default();
        let is_clean = |snapshot: Snapshot| {
            !snapshot.executions().iter().any(|it| it.may_reveal(|tool| secrets.of_tool(tool)))
        };
        Ok(Masked {
            args_json: request.args_json.and_then(|json| secrets.in_arguments(&tool, &json)),
            calls: request.calls.and_then(|log| secrets.in_log(&log)),
            tests: request.tests.and_then(|text| secrets.in_tests(&text, request.tests_format)),
            snapshot: (request.snapshot)
                .filter(|text| !Snapshot::read(text).is_ok_and(is_clean))
                .map(|_| Replacement::LEFT_OUT),
        })
    }
}
