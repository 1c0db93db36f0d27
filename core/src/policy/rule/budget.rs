//! Budgets: which calls each one counts, and what a call costs it.

use std::cell::Cell;
use std::sync::Arc;

use serde_json::json;

use super::{Effect, Rule, Rules, Selector};
use crate::canonical::{Digest, Document, Quantity};
use crate::keyword::keywords;
use crate::policy::check::caller;
use crate::policy::condition::{Amount, Cause, Condition, Doubt, Facts, Path};
use crate::policy::file::{Approvers, CallGates, Gate, GateChoice};
use crate::policy::read::{Named, Read, Reader, Schema, Seconds, Sourced, read_keywords, section};
use crate::policy::source::{Data, Node, Word};
use crate::policy::{Call, DiagnosticCode as Code, Policy};
use crate::text::{loose, quoted};

keywords! {
    /// Who shares one allowance of a budget.
    pub enum Per {
        Overall = "overall",
        Agent = "agent",
        Person = "person",
    }
}

keywords! {
    pub(in crate::policy) enum OnExceed {
        Deny = "deny",
        RequireApproval = "require_approval",
    }
}
read_keywords!(Per, OnExceed);

section! {
    pub(in crate::policy) struct BudgetSection("a budget") {
        /// The tools whose calls count: a name, a `*` pattern or a list.
        tool: Selector,
        /// The agents whose calls count.
        agent: Selector,
        /// The roles whose calls count.
        role: Selector,
        /// Tests, as in a rule. A call counts unless they surely fail.
        when: Condition,
        /// The field to add up, such as `args.amount`. Without it, calls are counted.
        sum: (Word, Path),
        /// The most that the calls in one window may come to.
        max: Quantity,
        /// How long a call counts after it has run.
        window_seconds: Seconds,
        /// Who shares one allowance: `overall` unless stated.
        per: Per,
        /// What happens to a call that would exceed `max`: `deny` unless stated.
        on_exceed: OnExceed,
        /// The gate for `require_approval`. Without it, the rule's gate or else the default.
        gate: GateChoice,
    }
}

impl Read for Quantity {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Data::Number(number) = node.data else { return reader.expected(node, key, "a number") };
        Self::of(&number.to_decimal()).or_else(|| {
            let message = format!("{} must be from 0 to 1e20, not {number}", quoted(key));
            reader.refuse(Code::InvalidValue, node, message)
        })
    }

    fn schema() -> Schema {
        json!({ "type": "number", "minimum": 0 })
    }
}

impl Read for (Word, Path) {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let word = Word::read(node, key, reader)?;
        Path::read(&word, reader).map(|path| (word, path))
    }

    fn schema() -> Schema {
        Word::schema()
    }
}

#[derive(Debug)]
pub(crate) struct Budget {
    pub(crate) name: Arc<str>,
    /// A hash of what the budget and its gate say.
    pub(crate) version: Digest,
    pub(crate) max: Quantity,
    pub(crate) window_seconds: u64,
    pub(crate) per: Per,
    /// `None` if a call that would exceed `max` is denied.
    pub(crate) gate: Option<Arc<Gate>>,
    /// Any other gate that the call must pass will do as well.
    pub(crate) is_any_gate_enough: bool,
    pub(in crate::policy) sum: Option<(Word, Path)>,
}

/// What one call costs one budget.
pub(crate) struct Charge<'p> {
    pub(crate) budget: &'p Budget,
    /// The error says why there is no telling.
    pub(crate) amount: Result<Quantity, String>,
}

impl Budget {
    /// The allowance that an agent's or a person's calls draw on. It outlasts a change of `max`.
    pub(crate) fn ledger(&self, agent: Option<&str>, person: Option<&str>) -> Digest {
        let holder = match self.per {
            Per::Overall => None,
            Per::Agent => agent,
            Per::Person => person,
        };
        let field = self.sum.as_ref().map_or("", |(word, _)| word.as_str());
        // Loosely, so that a new spelling of a name is no new allowance.
        let holder = loose(holder.unwrap_or_default());
        Digest::of_parts(&[self.name.as_bytes(), field.as_bytes(), holder.as_bytes()])
    }

    fn amount(&self, facts: &Facts<'_>) -> Result<Quantity, String> {
        let Some((field, path)) = &self.sum else { return Ok(Quantity::ONE) };
        let amount = facts.operand(path).and_then(Amount::of).and_then(|amount| {
            Quantity::of(&amount.decimal()).ok_or(Cause::Unreadable("is negative or above 1e20"))
        });
        amount.map_err(|cause| match cause {
            Cause::Absent => format!("{} is missing", field.quoted()),
            cause => Doubt { field: field.as_str(), cause }.to_string(),
        })
    }
}

/// Each budget selects its calls as a rule does, at the same place in `scopes`.
#[derive(Debug)]
pub(in crate::policy) struct Budgets {
    pub(in crate::policy) list: Vec<Budget>,
    pub(in crate::policy) scopes: Rules,
}

impl Budgets {
    pub(in crate::policy) fn new(
        Named(sections): Named<Sourced<BudgetSection>>,
        gates: &CallGates,
        approvers: &Approvers,
        reader: &mut Reader,
    ) -> Self {
        let (mut list, mut scopes) = (Vec::new(), Vec::new());
        for (name, Sourced { node, value: section, is_sound }) in sections {
            for (key, is_given) in [
                ("max", section.max.is_given()),
                ("window_seconds", section.window_seconds.is_given()),
            ] {
                if !is_given {
                    reader.error(Code::MissingKey, &name, format!("this budget needs `{key}`"));
                }
            }
            let asks = section.on_exceed.value == Some(OnExceed::RequireApproval);
            if !asks {
                section.gate.has_no_effect("without `on_exceed: require_approval`", reader);
            }
            let is_any_gate_enough = !section.gate.is_given();
            let gate = asks.then_some(gates.choose(section.gate.value, approvers, reader));
            let gate_version = gate.as_ref().map_or_default(|gate| gate.version);
            let version = Digest::of_parts(&[&node.meaning().0, &gate_version.0]);
            let effect = if asks { Effect::RequireApproval } else { Effect::Deny };
            scopes.push(Rule {
                id: name.text.clone(),
                version,
                position: scopes.len() as u32,
                spot: name.spot,
                is_sound,
                selectors: [section.tool.value, section.agent.value, section.role.value],
                when: section.when.value,
                effect,
                effect_if_unsure: effect,
                gate: gate.clone(),
                reason: None,
            });
            list.push(Budget {
                name: name.text,
                version,
                max: section.max.value.unwrap_or_default(),
                window_seconds: section.window_seconds.get().unwrap_or(1),
                per: section.per.value.unwrap_or(Per::Overall),
                gate,
                is_any_gate_enough,
                sum: section.sum.value,
            });
        }
        Self { list, scopes: scopes.into() }
    }
}

impl Policy {
    pub(crate) fn budgets(&self) -> &[Budget] {
        &self.contents.budgets.list
    }

    /// What a call costs each budget that counts it, or may. `args` is in its canonical form.
    pub(crate) fn charges(&self, call: &Call<'_>, args: &Document) -> Vec<Charge<'_>> {
        let Budgets { list, scopes } = &self.contents.budgets;
        if list.is_empty() {
            return Vec::new();
        }
        let caller = caller(call.tool, call.agent, call.agent.and_then(|name| self.agent(name)));
        let steps = Cell::new(0);
        let facts = Facts::new(call, args.root(), self.tool(call.tool).input.as_deref(), &steps);
        let counting = scopes
            .candidates(&caller, |path| facts.sent(path))
            .filter(|scope| scope.matches(&caller, &facts) != Ok(false));
        counting
            .map(|scope| &list[scope.position as usize])
            .map(|budget| Charge { budget, amount: budget.amount(&facts) })
            .collect()
    }
}
