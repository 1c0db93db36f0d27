//! From the rules that match a call, or may, to one decision.

use std::cell::LazyCell;

use super::{Caller, Effect, Rule, Rules, Shortlist};
use crate::canonical::View;
use crate::policy::condition::{Doubt, Facts, Path, Truth};
use crate::policy::verdict::{Denial, Permit};
use crate::text::{quoted, quoted_between};

#[derive(Clone, Copy)]
struct Unsure<'p> {
    rule: &'p Rule,
    doubt: Doubt<'p>,
}

impl Unsure<'_> {
    fn describe(self) -> String {
        format!("rule {} may or may not apply: {}", quoted(&self.rule.id), self.doubt)
    }
}

impl Rule {
    fn shares_gate_with(&self, other: &Self) -> bool {
        self.gate.as_ref().map(|gate| gate.version) == other.gate.as_ref().map(|gate| gate.version)
    }

    /// The rule's reason, and the doubt that had a part in the decision.
    #[inline]
    fn message(&self, unsure: Option<Unsure<'_>>) -> Option<String> {
        match (self.reason.as_deref(), unsure.map(Unsure::describe)) {
            (Some(reason), Some(doubt)) => Some(format!("{reason} ({doubt})")),
            (reason, doubt) => doubt.or(reason.map(str::to_owned)),
        }
    }

    #[inline(always)]
    fn apply(&self, effect: Effect, unsure: Option<Unsure<'_>>) -> Result<Permit<'_>, Denial> {
        let (message, is_sure) = (self.message(unsure), unsure.is_none());
        match effect {
            Effect::Allow => Ok(Permit { rule: self, gate: None, message, is_sure }),
            Effect::RequireApproval => {
                Ok(Permit { rule: self, gate: self.gate.as_deref(), message, is_sure })
            }
            Effect::Deny => {
                let unexplained = || quoted_between("rule ", &self.id, [" denies this call"]);
                Err(Denial::by_rules(Some(self), message.unwrap_or_else(unexplained)))
            }
        }
    }
}

/// Decides by the truth of each rule, in order. Rules that are false may be left out.
#[inline]
fn settle<'p>(
    truths: impl Iterator<Item = (&'p Rule, Truth<Doubt<'p>>)>,
) -> Result<Permit<'p>, Denial> {
    // The first unsure rule of each effect, and the first that would need a second gate.
    let mut unsure: [Option<Unsure<'p>>; 3] = [None; 3];
    let mut rival = None;
    let mut matched = None;
    for (rule, truth) in truths {
        match truth {
            Ok(false) => {}
            Ok(true) => {
                matched = Some(rule);
                break;
            }
            Err(doubt) => {
                let first =
                    unsure[rule.effect_if_unsure as usize].get_or_insert(Unsure { rule, doubt });
                rival = rival.or((!rule.shares_gate_with(first.rule)).then_some(rule));
            }
        }
    }
    match (matched, &unsure) {
        (Some(rule), [None, None, None]) => rule.apply(rule.effect, None),
        _ => weigh(matched, unsure, rival),
    }
}

/// Decides where some rule is unsure, or none matches.
#[cold]
fn weigh<'p>(
    matched: Option<&'p Rule>,
    [may_allow, may_gate, may_deny]: [Option<Unsure<'p>>; 3],
    rival: Option<&'p Rule>,
) -> Result<Permit<'p>, Denial> {
    match (matched, may_deny, may_gate) {
        (Some(rule), ..) if rule.effect == Effect::Deny => {
            rule.apply(Effect::Deny, may_allow.or(may_gate))
        }
        (_, Some(unsure), _) => unsure.rule.apply(Effect::Deny, Some(unsure)),
        (None, ..) => {
            let message = may_allow.or(may_gate).map_or_else(
                || "no rule allows this call".to_owned(),
                |unsure| format!("no rule surely allows this call; {}", unsure.describe()),
            );
            Err(Denial::by_rules(None, message))
        }
        (Some(rule), None, None) => {
            rule.apply(rule.effect, may_allow.filter(|_| rule.effect != Effect::Allow))
        }
        (Some(rule), None, Some(unsure)) => {
            let is_gated = rule.effect == Effect::RequireApproval;
            match rival.or((is_gated && !rule.shares_gate_with(unsure.rule)).then_some(rule)) {
                Some(rival) => {
                    let (other, doubt) = (quoted(&rival.id), unsure.describe());
                    let message = format!(
                        "it is not certain which gate this call needs, since rule {other} has another and {doubt}"
                    );
                    Err(Denial::by_rules(Some(unsure.rule), message))
                }
                None if is_gated => rule
                    .apply(Effect::RequireApproval, None)
                    .map(|permit| Permit { is_sure: false, ..permit }),
                None => unsure.rule.apply(Effect::RequireApproval, Some(unsure)),
            }
        }
    }
}

impl Rules {
    /// In order, the rules that may match a call. `sent` gives the values that are known.
    #[inline]
    pub(in crate::policy) fn candidates<'v, F: Fn(&Path) -> Option<View<'v>>>(
        &self,
        caller: &Caller<'_>,
        sent: F,
    ) -> impl Iterator<Item = &Rule> + use<'_, F> {
        self.index.find(caller, sent).map(|position| &self.list[position])
    }

    /// Most calls on a shortlist never need their `caller`.
    #[inline]
    pub(in crate::policy) fn decide<'c>(
        &self,
        caller: &LazyCell<Caller<'c>, impl FnOnce() -> Caller<'c>>,
        shortlist: Option<&Shortlist>,
        facts: &Facts<'_>,
    ) -> Result<Permit<'_>, Denial> {
        let Some(shortlist) = shortlist else {
            let rules = self.candidates(caller, |path| facts.sent(path));
            return settle(rules.map(|rule| (rule, rule.matches(caller, facts))));
        };
        settle(shortlist.entries.iter().map(|entry| {
            let rule = &self.list[entry.position];
            (rule, if entry.is_selected { rule.holds(facts) } else { rule.matches(caller, facts) })
        }))
    }

    /// Whether some rule could let this agent run this tool. If not, the error holds the deny rule
    /// that is in the way, if there is one.
    pub(in crate::policy) fn reach(&self, caller: &Caller<'_>) -> Result<(), Option<&Rule>> {
        for rule in self.reach.find(caller, |_| None).map(|position| &self.list[position]) {
            match (rule.effect, rule.selects(caller)) {
                (_, Ok(false)) | (Effect::Deny, Err(_)) => {}
                (Effect::Deny, Ok(true)) => return Err(Some(rule)),
                _ => return Ok(()),
            }
        }
        Err(None)
    }
}
