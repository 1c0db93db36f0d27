//! Reading the `rules` section.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Effect, Rule, Rules, Selector};
use crate::Keyword;
use crate::canonical::Digest;
use crate::keyword::keywords;
use crate::policy::condition::Condition;
use crate::policy::file::{Agent, Approvers, CallGates, GateChoice};
use crate::policy::read::{Prose, Reader, Sourced, read_keywords, section};
use crate::policy::source::{Node, Word};
use crate::policy::{Diagnostic, DiagnosticCode as Code};
use crate::text::{NameMap, listed};

keywords! {
    pub(in crate::policy) enum OnUnsure {
        Deny = "deny",
        RequireApproval = "require_approval",
    }
}
read_keywords!(Effect, OnUnsure);

section! {
    pub(in crate::policy) struct RuleSection("a rule") {
        /// The name that verdicts and the audit give this rule.
        id: Word,
        /// The tools that the rule is for: a name, a `*` pattern or a list.
        tool: Selector,
        /// The agents that the rule is for.
        agent: Selector,
        /// The roles that the rule is for.
        role: Selector,
        /// Tests on `args.…`, `context.…`, `agent` and `on_behalf_of`, all of which must hold.
        when: Condition,
        /// What happens to a call that matches.
        effect: Effect,
        /// What the agent is told.
        reason: Prose,
        /// The gate for `require_approval`: a name under `gates`, or its settings.
        gate: GateChoice,
        /// What a deny rule does to a call that it is unsure of.
        on_unsure: OnUnsure,
    }
}

impl Rules {
    pub(in crate::policy) fn new(
        sections: Vec<Sourced<RuleSection>>,
        gates: &CallGates,
        approvers: &Approvers,
        reader: &mut Reader,
    ) -> Self {
        let mut lines = BTreeMap::<Arc<str>, u32>::new();
        let mut rules = Vec::with_capacity(sections.len());
        for (Sourced { node, value: section, is_sound }, position) in sections.into_iter().zip(0..)
        {
            let id = section.id.value.clone().unwrap_or_else(|| Word {
                text: format!("rules[{position}]").into(),
                spot: node.spot,
            });
            if let Some(line) = lines.insert(id.text.clone(), id.spot.line) {
                let message = format!(
                    "the rule on line {line} is also called {}; rename one of them",
                    id.quoted()
                );
                reader.error(Code::DuplicateId, &id, message);
            }
            let (effect, effect_if_unsure) = section.effects(&node, reader);
            let gate = gates.choose(section.gate.value, approvers, reader);
            let gate = (effect_if_unsure == Effect::RequireApproval).then_some(gate);
            let gate_version = gate.as_ref().map_or_default(|gate| gate.version);
            rules.push(Rule {
                id: id.text,
                version: Digest::of_parts(&[&node.meaning().0, &gate_version.0]),
                position,
                is_sound: is_sound && section.effect.value.is_some(),
                spot: node.spot,
                // Every call has a tool, but not every call names an agent.
                selectors: [
                    section.tool.value.filter(|tools| !tools.selects_all()),
                    section.agent.value,
                    section.role.value,
                ],
                when: section.when.value,
                effect,
                effect_if_unsure,
                gate,
                reason: section.reason.value.map(|Prose(reason)| reason.text),
            });
        }
        rules.into()
    }

    /// Warns of agents and roles that no listed agent has.
    pub(in crate::policy) fn check_agents(
        &self,
        agents: Option<&NameMap<Agent>>,
        reader: &mut Reader,
    ) {
        let listed = || agents.into_iter().flatten();
        let mut names: Vec<_> = listed().map(|(name, _)| &**name).collect();
        let mut roles: Vec<_> =
            listed().flat_map(|(_, agent)| &agent.roles).map(|role| &*role.text).collect();
        names.sort_unstable();
        roles.sort_unstable();
        roles.dedup();
        for rule in &self.list {
            let [_, agent, role] = &rule.selectors;
            for (selector, known, noun) in [
                (agent.as_ref().filter(|_| agents.is_some()), &names, "name"),
                (role.as_ref(), &roles, "role"),
            ] {
                let literals = selector
                    .iter()
                    .flat_map(|selector| &selector.0)
                    .filter(|pattern| pattern.is_literal);
                for word in literals
                    .map(|pattern| &pattern.word)
                    .filter(|word| known.binary_search(&word.as_str()).is_err())
                {
                    let message =
                        format!("no agent under `agents` has the {noun} {}", word.quoted());
                    let meant = reader.near_miss(word.as_str(), known.iter().copied());
                    reader.add(
                        Diagnostic::warning(Code::UnknownName, word, message).suggesting(meant),
                    );
                }
            }
        }
    }
}

impl RuleSection {
    /// The effect on a call that matches, and on one that may.
    fn effects(&self, node: &Node, reader: &mut Reader) -> (Effect, Effect) {
        if !self.effect.is_given() {
            let message = format!("this rule needs an `effect`: {}", listed(Effect::words()));
            reader.error(Code::MissingKey, &node.word(), message);
        }
        let Some(effect) = self.effect.value else { return (Effect::Deny, Effect::Deny) };
        let if_unsure = match (effect, self.on_unsure.value) {
            (Effect::Deny, Some(OnUnsure::RequireApproval)) => Effect::RequireApproval,
            (Effect::Deny, _) => effect,
            _ => {
                self.on_unsure.conflicts("is only for a rule whose `effect` is `deny`", reader);
                effect
            }
        };
        if if_unsure != Effect::RequireApproval {
            self.gate.has_no_effect("unless `effect` or `on_unsure` is `require_approval`", reader);
        }
        (effect, if_unsure)
    }
}
