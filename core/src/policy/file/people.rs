//! Agents, the people who approve, and where a gate is escalated to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::policy::read::{Named, OneOrMore, Reader, section};
use crate::policy::rule::{Name, Selector};
use crate::policy::source::Word;
use crate::policy::{Diagnostic, DiagnosticCode as Code};
use crate::text::{NameMap, loose};

section! {
    pub(super) struct AgentSection("an agent") {
        /// The people that the agent may act for. It must then name one of them; without this, nobody.
        acts_for: Selector,
        /// The person responsible for the agent, who cannot approve its calls.
        owner: Word,
        /// Names that rules select by `role`.
        roles: Vec<Word>,
        /// With `false`, every call of the agent is denied.
        enabled: bool,
        /// The person who issued the agent's token, who cannot approve its calls.
        token_issuer: Word,
    }
}

#[derive(Debug)]
pub(crate) struct Agent {
    pub(crate) owner: Option<String>,
    pub(crate) token_issuer: Option<String>,
    pub(in crate::policy) is_enabled: bool,
    pub(in crate::policy) acts_for: Option<Selector>,
    pub(in crate::policy) roles: Vec<Name<'static>>,
}

impl From<AgentSection> for Agent {
    fn from(section: AgentSection) -> Self {
        let owned = |word: Word| word.as_str().to_owned();
        let roles = section.roles.value.into_iter().flatten();
        Self {
            owner: section.owner.value.map(owned),
            token_issuer: section.token_issuer.value.map(owned),
            is_enabled: section.enabled.value.unwrap_or(true),
            acts_for: section.acts_for.value,
            roles: roles.map(|role| Name::new(role.as_str()).into_owned()).collect(),
        }
    }
}

impl Agent {
    pub(in crate::policy) fn may_act_for(&self, person: Option<&str>) -> bool {
        match (&self.acts_for, person) {
            (Some(people), Some(person)) => people.selects_exactly(person),
            (people, person) => people.is_none() && person.is_none(),
        }
    }
}

section! {
    pub(super) struct BindingSection("an approver") {
        /// The people who hold this name.
        subjects: OneOrMore<Word>,
        /// The groups whose members hold it.
        groups: OneOrMore<Word>,
    }
}

/// Who holds one approver name.
#[derive(Debug, Default)]
pub(in crate::policy) struct Binding {
    pub(in crate::policy) subjects: BTreeSet<Arc<str>>,
    pub(in crate::policy) groups: BTreeSet<Arc<str>>,
}

/// The `approvers` section.
#[derive(Debug, Default)]
pub(in crate::policy) struct Approvers {
    pub(in crate::policy) bindings: BTreeMap<Arc<str>, Binding>,
    /// The same, with every name in its loose form.
    loose: NameMap<Binding>,
}

impl Approvers {
    pub(super) fn new(sections: Named<BindingSection>, reader: &mut Reader) -> Self {
        let mut approvers = Self::default();
        for (name, section) in sections.0 {
            if !section.subjects.is_given() && !section.groups.is_given() {
                let message =
                    format!("nobody holds {}; give it `subjects` or `groups`", name.quoted());
                reader.warn(Code::EmptyValue, &name, message);
            }
            let names = |list: Option<OneOrMore<Word>>| {
                list.into_iter().flat_map(|list| list.0).map(|word| word.text)
            };
            let binding = Binding {
                subjects: names(section.subjects.value).collect(),
                groups: names(section.groups.value).collect(),
            };
            let alike = approvers.loose.entry(loose(&name.text).into()).or_default();
            alike.subjects.extend(binding.subjects.iter().map(|name| loose(name).into()));
            alike.groups.extend(binding.groups.iter().map(|name| loose(name).into()));
            approvers.bindings.insert(name.text, binding);
        }
        approvers
    }

    pub(in crate::policy) fn holds(&self, binding: &str, person: &str, groups: &[String]) -> bool {
        self.bindings.get(binding).is_some_and(|binding| {
            binding.subjects.contains(person)
                || groups.iter().any(|group| binding.groups.contains(group.as_str()))
        })
    }

    pub(in crate::policy) fn holds_loosely(
        &self,
        binding: &str,
        person: &str,
        groups: &[String],
    ) -> bool {
        self.loose.get(&*loose(binding)).is_some_and(|binding| {
            binding.subjects.contains(&*loose(person))
                || groups.iter().any(|group| binding.groups.contains(&*loose(group)))
        })
    }

    pub(in crate::policy) fn is_binding(&self, name: &str) -> bool {
        self.loose.contains_key(&*loose(name))
    }

    /// Warns of an approver that is taken for a person, but looks like a binding.
    pub(super) fn check_name(&self, name: &Word, reader: &mut Reader) {
        if self.bindings.contains_key(&name.text) {
            return;
        }
        let meant = reader.near_miss(&name.text, self.bindings.keys().map(|name| &**name));
        if meant.is_some() || ["role:", "group:"].iter().any(|kind| name.text.starts_with(kind)) {
            let message = format!(
                "{} is not under `approvers`, so it is taken for one person's id",
                name.quoted()
            );
            reader.add(Diagnostic::warning(Code::UnknownName, name, message).suggesting(meant));
        }
    }
}

section! {
    pub(super) struct EscalationSection("`escalation`") {
        /// For each approver, the one that a gate goes to next.
        routes: Named<Word>,
        /// Where a gate goes if no route applies.
        default: Word,
    }
}

#[derive(Debug, Default)]
pub(in crate::policy) struct Escalation {
    routes: BTreeMap<Arc<str>, Arc<str>>,
    default: Option<Arc<str>>,
}

impl Escalation {
    pub(super) fn new(section: EscalationSection) -> Self {
        let routes = section.routes.value.unwrap_or_default().0.into_iter();
        Self {
            routes: routes.map(|(from, to)| (from.text, to.text)).collect(),
            default: section.default.value.map(|to| to.text),
        }
    }

    pub(in crate::policy) fn route(&self, from: Option<&str>) -> Option<&str> {
        from.and_then(|from| self.routes.get(from)).or(self.default.as_ref()).map(|to| &**to)
    }
}
