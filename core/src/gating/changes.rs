//! Changing the policy, a tool or a switch, and cancelling the calls that it affects.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::catalog::{Catalog, Switch, new_to};
use super::execution::Execution;
use super::input::check_name;
use super::{Cause, ExecutionId, Scope, Status, Transaction};
use crate::audit::{AuditDetail, EventType};
use crate::canonical::{Digest, Json};
use crate::operations::PolicyDescription;
use crate::policy::{Format, OnPolicyChange, Policy, ToolDefinition, ToolListing};
use crate::store::{Index, Record, Stored};
use crate::{Error, ErrorCode, Result};

/// Replaces the stored policy. Registered tools stay.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SetPolicy {
    pub text: String,
    pub format: Option<Format>,
    /// Tools to register with it.
    pub tools: Option<Vec<ToolDefinition>>,
    /// Who made the change, for the audit.
    pub by: Option<String>,
}

/// Gives a tool its schema, kind and description, where the policy does not.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct RegisterTool(pub ToolDefinition);

/// Switches a tool, an agent or a person on or off; with none of them, everything.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SetEnabled {
    pub enabled: bool,
    pub tool: Option<String>,
    pub agent: Option<String>,
    pub person: Option<String>,
    /// Who made the change, for the audit.
    pub by: Option<String>,
}

/// Says that the stored policy is still current, which restarts the `freshness` times.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ConfirmPolicy {}

/// Asks for the stored policy.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct CurrentPolicy {}

/// Asks for the declared and registered tools that an agent could run.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Tools {
    pub agent: Option<String>,
}

/// A policy or a tool that is now in force.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Installed {
    pub version: Digest,
    /// The waiting and approved calls that the change ended.
    pub cancelled: Vec<ExecutionId>,
}

/// A switch that is now in force.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Switched {
    /// The waiting and approved calls that the change ended.
    pub cancelled: Vec<ExecutionId>,
}

impl Transaction<'_> {
    pub(crate) fn policy(&mut self, _: CurrentPolicy) -> Result<PolicyDescription> {
        Ok(self.current_policy().into())
    }

    pub(crate) fn tools(&mut self, request: Tools) -> Result<Vec<ToolListing>> {
        let mut tools = self.current_policy().tools(request.agent.as_deref());
        let is_agent_off =
            request.agent.is_some_and(|agent| self.catalog.is_off(Scope::Agent, &agent));
        tools.retain(|tool| !is_agent_off && !self.catalog.is_off(Scope::Tool, &tool.name));
        Ok(tools)
    }

    pub(crate) fn confirm_policy(&mut self, _: ConfirmPolicy) -> Result<()> {
        self.head.confirmed_at_ms = self.now_ms;
        Ok(())
    }

    pub(crate) fn set_policy(&mut self, request: SetPolicy) -> Result<Installed> {
        check_name("by", &request.by)?;
        let policy = Policy::parse(&request.text, request.format)?;
        let cancelled =
            self.install(&policy.with_tools(request.tools.unwrap_or_default())?, request.by)?;
        Ok(Installed { version: policy.version(), cancelled })
    }

    /// What opening a store with a policy does.
    pub(super) fn agree_on(&mut self, policy: &Policy, install: bool) -> Result<()> {
        let stored = self.current_policy().version();
        if stored != policy.version() && !install {
            let message = format!(
                "the store holds policy {stored:.12}, and this is {:.12}; open it with no policy \
                 to follow the stored one, or with `install` to replace it",
                policy.version()
            );
            return Err(Error::new(ErrorCode::PolicyMismatch, message));
        }
        if install {
            return self.install(policy, None).map(drop);
        }
        self.head.confirmed_at_ms = self.now_ms;
        self.register(new_to(self.current_policy(), policy.host_tools())).map(drop)
    }

    fn install(&mut self, policy: &Policy, by: Option<String>) -> Result<Vec<ExecutionId>> {
        self.head.confirmed_at_ms = self.now_ms;
        let new_tools = new_to(self.current_policy(), policy.host_tools());
        if policy.source() == self.current_policy().source() {
            return self.register(new_tools);
        }
        let is_new = |name: &String| policy.host_tools().any(|tool| tool.name == *name);
        let kept = self.current_policy().host_tools().filter(|tool| !is_new(&tool.name));
        let installed = policy.with_tools(kept.cloned())?;
        if policy.version() != self.current_policy().version() {
            let detail =
                AuditDetail { policy_version: Some(policy.version()), ..AuditDetail::default() };
            self.audit_change(EventType::PolicyChanged, by, detail)?;
        }
        self.draft.insert(policy.source().clone());
        self.adopt(installed, new_tools)
    }

    pub(crate) fn register_tool(&mut self, RegisterTool(tool): RegisterTool) -> Result<Installed> {
        check_name("name", &tool.name)?;
        let cancelled = self.register(new_to(self.current_policy(), [&tool]))?;
        Ok(Installed { version: self.current_policy().tool(&tool.name).version(), cancelled })
    }

    fn register(&mut self, new_tools: Vec<ToolDefinition>) -> Result<Vec<ExecutionId>> {
        if new_tools.is_empty() {
            return Ok(Vec::new());
        }
        self.adopt(self.current_policy().with_tools(new_tools.clone())?, new_tools)
    }

    fn adopt(
        &mut self,
        policy: Policy,
        new_tools: Vec<ToolDefinition>,
    ) -> Result<Vec<ExecutionId>> {
        for tool in new_tools {
            let tool_version = Some(policy.tool(&tool.name).version());
            let detail = AuditDetail {
                name: Some(tool.name.clone()),
                tool_version,
                ..AuditDetail::default()
            };
            self.audit_change(EventType::ToolRegistered, None, detail)?;
            self.draft.insert(tool);
        }
        self.change_catalog().policy = policy;
        self.cancel_affected()
    }

    pub(crate) fn set_enabled(&mut self, request: SetEnabled) -> Result<Switched> {
        let SetEnabled { enabled, tool, agent, person, by } = request;
        check_name("by", &by)?;
        let (scope, name) = match (tool, agent, person) {
            (None, None, None) => (Scope::Everything, None),
            (name @ Some(_), None, None) => (Scope::Tool, name),
            (None, name @ Some(_), None) => (Scope::Agent, name),
            (None, None, name @ Some(_)) => (Scope::Person, name),
            _ => {
                return Err(Error::invalid_request(
                    "give only one of `tool`, `agent` and `person`",
                ));
            }
        };
        check_name(&scope.to_string(), &name)?;
        let switch = Arc::new(Switch { scope, name: name.clone().unwrap_or_default() });
        if self.catalog.is_off(scope, &switch.name) != enabled {
            return Ok(Switched { cancelled: Vec::new() });
        }
        let detail = AuditDetail {
            enabled: Some(enabled),
            name,
            scope: Some(scope),
            ..AuditDetail::default()
        };
        self.audit_change(EventType::SwitchChanged, by, detail)?;
        if enabled {
            self.change_catalog().switched_off.remove(&switch.id());
            self.draft.remove(&Record::of(switch));
            return Ok(Switched { cancelled: Vec::new() });
        }
        self.change_catalog().switched_off.insert(switch.id());
        self.draft.insert::<Switch>(switch);
        Ok(Switched { cancelled: self.cancel_affected()? })
    }

    fn change_catalog(&mut self) -> &mut Catalog {
        let catalog = Arc::make_mut(&mut self.catalog);
        catalog.restamp(self.identity.secret("catalog", 0));
        catalog
    }

    fn cancel_affected(&mut self) -> Result<Vec<ExecutionId>> {
        self.forget_overtaken_precedents()?;
        let mut live = self.draft.find_all::<Execution>(Index::status(Status::PendingApproval))?;
        live.extend(self.draft.find_all(Index::status(Status::Approved))?);
        live.sort_by_key(|execution| execution.id.serial);
        let rechecks = self.current_policy().settings().on_policy_change == OnPolicyChange::Recheck;
        let mut cancelled = Vec::new();
        for mut execution in live {
            let mut obstacle = self.catalog.obstacle(&execution.call);
            if rechecks && obstacle == Some(Cause::PolicyChanged) {
                obstacle = self.recheck(&mut execution)?;
            }
            if let Some(cause) = obstacle {
                cancelled.push(self.withdraw(&execution, cause, None, None)?.id);
            }
        }
        Ok(cancelled)
    }

    /// Moves a call to the new policy if that decides it by the same rule, gate, budgets and tool.
    fn recheck(&mut self, execution: &mut Arc<Execution>) -> Result<Option<Cause>> {
        let catalog = Arc::clone(&self.catalog);
        let mut rechecked = Execution::clone(execution);
        let call = Arc::make_mut(&mut rechecked.call);
        let mut args = execution.args.as_ref().map_or_default(Json::to_document);
        let context = execution.context.as_ref().map(Json::to_document);
        let header = call.header(context.as_ref());
        let ruling = catalog.policy.rule_on(&header, Ok(&mut args));
        let budgets =
            catalog.policy.charges(&header, &args).into_iter().map(|it| it.budget.version);
        let Some(terms) = &mut call.terms else { return Ok(Some(Cause::PolicyChanged)) };
        if ruling.tool.version() != terms.tool_version {
            return Ok(Some(Cause::ToolVersionChanged));
        }
        let is_same = ruling.arguments.map(|arguments| arguments.fingerprint) == call.fingerprint
            && call.observed.is_none()
            && budgets.eq(execution.reservations.iter().map(|it| it.budget_version))
            && ruling.decision.is_ok_and(|permit| {
                permit.rule.version == terms.rule_version
                    && (permit.gate.is_none() || execution.is_gated())
            });
        if !is_same {
            return Ok(Some(Cause::PolicyChanged));
        }
        terms.policy_version = catalog.policy.version();
        *execution = self.draft.put(rechecked)?;
        Ok(None)
    }
}
