//! The sections of a policy file, and how they are put together.

mod action;
mod call_gates;
mod gate;
mod latitude;
mod people;
mod settings;
mod step;
mod tool;

use std::sync::Arc;

pub use action::RiskTier;
pub(super) use call_gates::{CallGates, GateChoice};
pub use gate::OnExpiry;
pub(crate) use gate::{Gate, GateSettings};
pub(crate) use latitude::Remember;
pub(crate) use people::Agent;
pub(super) use people::Approvers;
pub use settings::OnPolicyChange;
pub(crate) use settings::{Mode, Settings};
pub(crate) use step::{Guard, Step};
pub use tool::ToolKind;
pub(super) use tool::{Declaration, FieldChoice};

use action::{Actions, ListedTier};
use gate::GateSection;
use people::{AgentSection, BindingSection, Escalation, EscalationSection};
use settings::{DefaultsSection, FreshnessSection, LimitsSection};
use step::{StepSection, Steps};
use tool::ToolSection;

use super::Diagnostic;
use super::read::{Count, Named, OrEmpty, Read, Reader, Schema, Section, Sourced, section};
use super::rule::{BudgetSection, Budgets, RuleSection, Rules};
use super::source::{self, Format, Node, PolicySource, Word};
use crate::canonical::Digest;
use crate::text::{NameMap, suggestion};

type StepSections = Named<Sourced<OrEmpty<StepSection>>>;

section! {
    struct PolicyFile("a policy") {
        /// The version of this file format.
        version: Count<1>,
        /// With `observe`, what the policy would do is recorded, and nothing is held back.
        mode: Mode,
        /// Settings for every tool and rule.
        defaults: DefaultsSection,
        /// Tools by name, with their schemas and settings.
        tools: OrEmpty<Named<Sourced<OrEmpty<ToolSection>>>>,
        /// Agents by name. When this is given, other agents are denied.
        agents: Named<OrEmpty<AgentSection>>,
        /// Read from the top; the first match decides, and no match is a denial.
        rules: OrEmpty<Vec<Sourced<RuleSection>>>,
        /// Gates by name, for rules that require approval.
        gates: OrEmpty<Named<Sourced<GateSection>>>,
        /// Names that stand for several people.
        approvers: OrEmpty<Named<BindingSection>>,
        /// Where an escalated gate goes.
        escalation: EscalationSection,
        /// Rate limits and the daily quota.
        limits: LimitsSection,
        /// Caps on the number of calls, or on the sum of a field, by name.
        budgets: Named<Sourced<BudgetSection>>,
        /// How long calls are allowed after the host last confirmed this policy.
        freshness: FreshnessSection,
        /// The risk tier of each action.
        actions: Named<ListedTier>,
        /// Workflow steps by name, with their gates.
        steps: StepSections,
        /// Where an editor finds the JSON Schema of this file.
        schema as "$schema": Word,
    }
}

section! {
    struct WorkflowFile("a workflow", in_workflow = None) {
        /// As in a policy.
        steps: StepSections,
        /// As in a policy.
        approvers: OrEmpty<Named<BindingSection>>,
        /// As in a policy.
        escalation: EscalationSection,
    }
}

/// Everything that a policy file says.
#[derive(Debug)]
pub(super) struct Contents {
    pub(super) source: PolicySource,
    pub(super) version: Digest,
    /// What reading found. Only a policy that is being linted has errors here.
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) settings: Settings,
    pub(super) tools: Vec<(Word, Arc<Declaration>)>,
    /// The settings of a tool that is not declared.
    pub(super) other_tools: Arc<Declaration>,
    /// `None` if any agent may call.
    pub(super) agents: Option<NameMap<Agent>>,
    pub(super) rules: Rules,
    pub(super) budgets: Budgets,
    pub(super) gates: CallGates,
    pub(super) approvers: Approvers,
    pub(super) escalation: Escalation,
    pub(super) actions: Actions,
    pub(super) steps: Steps,
}

pub(super) fn schema() -> Schema {
    PolicyFile::schema()
}

/// No policy has an `id`, so no slip in a policy can make it pass for a workflow.
fn is_workflow(root: &Node) -> bool {
    let is_only_a_policys =
        |key: &&str| *key != "version" && *key != "$schema" && !WorkflowFile::KEYS.contains(key);
    let policy_keys = || PolicyFile::KEYS.iter().copied().filter(is_only_a_policys);
    root.get("id").is_some()
        && root.get("steps").is_some_and(step::are_an_engines)
        && root
            .entries()
            .iter()
            .all(|entry| suggestion(entry.key.as_str(), policy_keys()).is_none())
}

impl Contents {
    /// Reads as much of a file as its errors permit. The tree comes back too, for comparing.
    pub(super) fn read(source: PolicySource, reader: &mut Reader) -> Option<(Self, Node)> {
        let root = source::parse(&source.text, source.format, reader)?;
        reader.is_workflow = source.format == Format::Workflow || is_workflow(&root);
        let file = if reader.is_workflow {
            let WorkflowFile { steps, approvers, escalation } = Read::read(&root, "", reader)?;
            PolicyFile { steps, approvers, escalation, ..PolicyFile::default() }
        } else {
            OrEmpty::read(&root, "", reader)?.0
        };
        for key in [file.version.key(), file.schema.key()].into_iter().flatten() {
            let about_the_file = root.entries().iter().filter(|entry| entry.key.text == key.text);
            about_the_file.for_each(|entry| entry.is_ignored.set(true));
        }

        let defaults = file.defaults.value.unwrap_or_default();
        let settings =
            Settings::new(file.mode.value, &defaults, file.limits.value, file.freshness.value);
        let normalizes = defaults.normalize.value.unwrap_or(false);
        let tools = file.tools.value.unwrap_or_default().0.0.into_iter();
        let tools = tools.map(|(name, Sourced { node, value: tool, .. })| {
            (name, Arc::new(tool.0.declare(node.meaning(), normalizes)))
        });
        let agents = file.agents.value.map(|Named(agents)| {
            agents.into_iter().map(|(name, agent)| (name.as_str().into(), agent.0.into())).collect()
        });
        let approvers = Approvers::new(file.approvers.value.unwrap_or_default().0, reader);
        let gates = file.gates.value.unwrap_or_default().0;
        let gates = CallGates::new(gates, defaults.gate.value, &approvers, reader);
        let rules = Rules::new(file.rules.value.unwrap_or_default().0, &gates, &approvers, reader);
        rules.check_agents(agents.as_ref(), reader);
        let budgets =
            Budgets::new(file.budgets.value.unwrap_or_default(), &gates, &approvers, reader);
        budgets.scopes.check_agents(agents.as_ref(), reader);
        let contents = Self {
            source,
            version: root.meaning(),
            diagnostics: Vec::new(),
            settings,
            tools: tools.collect(),
            other_tools: Arc::new(ToolSection::default().declare(Digest::default(), normalizes)),
            agents,
            rules,
            budgets,
            gates,
            escalation: Escalation::new(file.escalation.value.unwrap_or_default()),
            actions: Actions::new(file.actions.value.unwrap_or_default()),
            steps: step::assemble(file.steps.value.unwrap_or_default(), &approvers, reader),
            approvers,
        };
        Some((contents, root))
    }
}
