//! Gates that no rule uses, and gates that nobody could satisfy.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use crate::policy::check::caller;
use crate::policy::read::Reader;
use crate::policy::rule::Dimension;
use crate::policy::source::Word;
use crate::policy::{Agent, DiagnosticCode as Code, Gate, Policy, Rule};
use crate::text::{loose, quoted};

/// Loose names.
type People<'p> = BTreeSet<Cow<'p, str>>;

impl Policy {
    pub(super) fn find_faulty_gates(&self, reader: &mut Reader) {
        let contents = &self.contents;
        let gated =
            || contents.rules.list.iter().filter_map(|rule| Some((rule, rule.gate.as_ref()?)));
        let of_budgets = || contents.budgets.list.iter().filter_map(|budget| budget.gate.as_ref());
        let in_use = || gated().map(|(_, gate)| gate).chain(of_budgets());
        let used: BTreeSet<_> = in_use().map(|gate| &gate.name.text).collect();
        for gate in contents.gates.named.values().filter(|gate| !used.contains(&gate.name.text)) {
            let message = format!(
                "no rule uses the gate {}; name it in a rule's `gate`, or remove it",
                gate.name.quoted()
            );
            reader.warn(Code::UnusedGate, &gate.name, message);
        }

        let inline = in_use().filter(|gate| gate.name.text.is_empty());
        let of_steps = contents.steps.values().filter_map(|step| step.gate.as_ref());
        for gate in contents.gates.named.values().chain(inline).map(Arc::as_ref).chain(of_steps) {
            let quorum = gate.settings.quorum;
            if let Some(count) = self
                .deciders(gate)
                .map(|people| people.len() as u64)
                .filter(|count| *count < quorum)
            {
                let message = format!(
                    "this gate needs {quorum} to approve, but its approvers are {count} in all; add approvers, or lower `quorum`"
                );
                reader.warn(Code::UnsatisfiableGate, &gate.name, message);
            }
        }
        for (rule, gate) in gated().filter(|(rule, _)| rule.is_sound) {
            if let Some(reason) = self.deadlock(rule, gate) {
                let message =
                    format!("no call under rule {} can be approved: {reason}", quoted(&rule.id));
                reader.warn(Code::UnsatisfiableGate, &Word::blank(rule.spot), message);
            }
        }
    }

    /// Everyone who may decide a gate, if they can be counted.
    fn deciders<'p>(&'p self, gate: &'p Gate) -> Option<People<'p>> {
        let mut people = People::new();
        for name in &gate.settings.approvers {
            match self.contents.approvers.bindings.get(name.as_str()) {
                Some(binding) if binding.groups.is_empty() => {
                    people.extend(binding.subjects.iter().map(|name| loose(name)))
                }
                Some(_) => return None,
                None => drop(people.insert(loose(name))),
            }
        }
        (!gate.settings.approvers.is_empty() && !gate.settings.self_confirm).then_some(people)
    }

    /// Why none of the agents that a rule is for could ever get its gate approved.
    fn deadlock(&self, rule: &Rule, gate: &Gate) -> Option<&'static str> {
        let may_call = |(name, agent): &(&str, &Agent)| {
            let caller = caller("", Some(name), Some(agent));
            [Dimension::Agent, Dimension::Role]
                .iter()
                .all(|dimension| rule.selects_by(*dimension, &caller) != Ok(false))
        };
        let listed = self.contents.agents.as_ref()?.iter().map(|(name, agent)| (&**name, agent));
        let quorum = gate.settings.quorum as usize;
        if gate.settings.self_confirm {
            let can_confirm = listed.filter(may_call).map(|(_, agent)| agent.acts_for.is_some());
            return none_of(can_confirm).then_some("`self_confirm` needs a person, and its agents act for nobody; give them `acts_for`");
        }
        let people = self.deciders(gate).filter(|people| people.len() >= quorum)?;
        let has_enough = listed.filter(may_call).map(|(name, agent)| {
            let only_person = agent.acts_for.as_ref().and_then(|people| match &people.0[..] {
                [only] if only.is_literal => Some(only.word.as_str()),
                _ => None,
            });
            let parties =
                [Some(name), agent.owner.as_deref(), agent.token_issuer.as_deref(), only_person];
            let parties: People<'_> = parties.into_iter().flatten().map(loose).collect();
            people.len() - parties.intersection(&people).count() >= quorum
        });
        none_of(has_enough).then_some("too few approvers are left without the agent's owner, its token's issuer and the person it acts for; add another")
    }
}

/// Whether there are answers, and all are no.
fn none_of(mut answers: impl Iterator<Item = bool>) -> bool {
    answers.next() == Some(false) && !answers.any(|answer| answer)
}
