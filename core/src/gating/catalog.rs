//! The state that every call consults and few operations change: policy, tools and switches.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Cause;
use super::execution::RecordedCall;
use crate::canonical::Digest;
use crate::keyword::keywords;
use crate::policy::{Policy, PolicySource, ToolDefinition};
use crate::store::{Draft, Stored};
use crate::text::loose;
use crate::{Keyword, Result};

keywords! {
    /// What a switch turns off.
    pub enum Scope {
        Everything = "everything",
        Tool = "tool",
        Agent = "agent",
        Person = "person",
    }
}

/// Something that is switched off.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Switch {
    pub(super) scope: Scope,
    pub(super) name: String,
}

/// Names are taken loosely, so that a look-alike is switched off too.
fn switch_id(scope: Scope, name: &str) -> u128 {
    Digest::of_parts(&[scope.as_str().as_bytes(), loose(name).as_bytes()]).short()
}

impl Stored for Switch {
    fn id(&self) -> u128 {
        switch_id(self.scope, &self.name)
    }
}

impl Stored for PolicySource {}

impl Stored for ToolDefinition {
    fn id(&self) -> u128 {
        Digest::of(&self.name).short()
    }
}

#[derive(Clone)]
pub(crate) struct Catalog {
    pub(super) stamp: Digest,
    /// The stored policy, with every registered tool.
    pub(super) policy: Policy,
    pub(super) switched_off: BTreeSet<u128>,
}

impl Catalog {
    /// Stores the first catalog.
    pub(crate) fn create(
        draft: &mut Draft<'_>,
        policy: Policy,
        switches: impl IntoIterator<Item = Arc<Switch>>,
    ) -> Self {
        draft.insert(policy.source().clone());
        for tool in policy.host_tools() {
            draft.insert(tool.clone());
        }
        let switched_off =
            switches.into_iter().map(|switch| draft.insert::<Switch>(switch).id()).collect();
        Self { stamp: policy.version(), policy, switched_off }
    }

    pub(super) fn load(
        draft: &mut Draft<'_>,
        stamp: Digest,
        known: Option<&Policy>,
    ) -> Result<Self> {
        let source = draft.linked::<PolicySource>(0_u8)?;
        let policy = Self::compile(&source, &draft.all()?, known)?;
        let switched_off = draft.all::<Switch>()?.iter().map(|switch| switch.id()).collect();
        Ok(Self { stamp, policy, switched_off })
    }

    /// The policy for a text and tools. Whatever `known` has compiled already is used again.
    pub(crate) fn compile(
        source: &PolicySource,
        tools: &[Arc<ToolDefinition>],
        known: Option<&Policy>,
    ) -> Result<Policy> {
        let names: BTreeSet<_> = tools.iter().map(|tool| &tool.name).collect();
        let fits = |policy: &&Policy| {
            policy.source() == source && policy.host_tools().all(|tool| names.contains(&tool.name))
        };
        let policy = match known.filter(fits) {
            Some(policy) => policy.clone(),
            None => Policy::parse(source.text.as_bytes(), Some(source.format))?,
        };
        policy.with_tools(new_to(&policy, tools.iter().map(Arc::as_ref)))
    }

    /// Marks a change, so that every other process loads the catalog again.
    pub(super) fn restamp(&mut self, runtime_secret: Digest) {
        self.stamp = Digest::of_parts(&[&self.stamp.0, &runtime_secret.0]);
    }

    pub(super) fn is_off(&self, scope: Scope, name: &str) -> bool {
        !self.switched_off.is_empty() && self.switched_off.contains(&switch_id(scope, name))
    }

    /// The switch that stops an agent from doing anything.
    pub(super) fn stops_agent(&self, agent: &str) -> Option<Cause> {
        if self.is_off(Scope::Everything, "") {
            return Some(Cause::GatewayDisabled);
        }
        self.is_off(Scope::Agent, agent).then_some(Cause::AgentDisabled)
    }

    /// Why a call that was let through earlier may not run now.
    pub(super) fn obstacle(&self, call: &RecordedCall) -> Option<Cause> {
        let terms = call.terms.as_ref()?;
        let is_off = |person: &String| self.is_off(Scope::Person, person);
        let checks = [
            (self.is_off(Scope::Tool, &call.tool), Cause::ToolDisabled),
            (call.on_behalf_of.as_ref().is_some_and(is_off), Cause::PersonDisabled),
            (terms.policy_version != self.policy.version(), Cause::PolicyChanged),
            (
                terms.tool_version != self.policy.tool(&call.tool).version(),
                Cause::ToolVersionChanged,
            ),
        ];
        self.stops_agent(&call.agent)
            .or(checks.into_iter().find_map(|(fails, cause)| fails.then_some(cause)))
    }
}

/// Those of `tools` that a policy lacks, or has with another definition.
pub(super) fn new_to<'a>(
    policy: &Policy,
    tools: impl IntoIterator<Item = &'a ToolDefinition>,
) -> Vec<ToolDefinition> {
    let present: std::collections::BTreeMap<_, _> =
        policy.host_tools().map(|tool| (&tool.name, tool)).collect();
    tools.into_iter().filter(|tool| present.get(&tool.name) != Some(tool)).cloned().collect()
}
