//! Rules: the first that matches decides, unless a stricter one above it is unsure.

mod budget;
mod decide;
mod index;
mod names;
mod read;
mod selector;
mod shortlist;

use std::sync::Arc;

pub use budget::Per;
pub(crate) use budget::{Budget, Charge};
pub(super) use budget::{BudgetSection, Budgets};
pub(super) use read::RuleSection;
pub(super) use selector::{Name, Selector};
pub(super) use shortlist::Shortlist;

use index::Index;

use super::condition::{Cause, Condition, Doubt, Facts, Truth, all, any};
use super::file::Gate;
use super::source::Spot;
use crate::canonical::Digest;
use crate::keyword::keywords;

keywords! {
    /// What happens to a call, from the laxest to the strictest.
    pub enum Effect {
        Allow = "allow",
        RequireApproval = "require_approval",
        Deny = "deny",
    }
}

/// What a selector selects by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dimension {
    Tool,
    Agent,
    Role,
}

impl Dimension {
    pub(super) const ALL: [Self; 3] = [Self::Tool, Self::Agent, Self::Role];

    pub(super) fn key(self) -> &'static str {
        ["tool", "agent", "role"][self as usize]
    }
}

/// The names that rules select a call by.
pub(super) struct Caller<'a> {
    pub(super) tool: Name<'a>,
    pub(super) agent: Option<Name<'a>>,
    pub(super) roles: &'a [Name<'static>],
}

impl Caller<'_> {
    /// `None` if the call does not say which agent makes it.
    #[inline]
    pub(super) fn names(&self, dimension: Dimension) -> Option<&[Name<'_>]> {
        match dimension {
            Dimension::Tool => Some(std::slice::from_ref(&self.tool)),
            Dimension::Agent => self.agent.as_ref().map(std::slice::from_ref),
            Dimension::Role => self.agent.as_ref().map(|_| self.roles),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Rule {
    /// Such as `rules[3]`, if the policy gives none.
    pub(crate) id: Arc<str>,
    /// A hash of what the rule and its gate say, wherever they stand.
    pub(crate) version: Digest,
    pub(super) position: u32,
    pub(super) spot: Spot,
    /// False if it has errors, so that it may say less than its author meant.
    pub(super) is_sound: bool,
    /// By [`Dimension`].
    selectors: [Option<Selector>; 3],
    pub(super) when: Option<Condition>,
    pub(super) effect: Effect,
    pub(super) effect_if_unsure: Effect,
    /// There is one if either effect is to require approval.
    pub(super) gate: Option<Arc<Gate>>,
    pub(super) reason: Option<Arc<str>>,
}

impl Rule {
    #[inline]
    pub(super) fn selector(&self, dimension: Dimension) -> Option<&Selector> {
        self.selectors[dimension as usize].as_ref()
    }

    #[inline]
    pub(super) fn selects_by(
        &self,
        dimension: Dimension,
        caller: &Caller<'_>,
    ) -> Truth<Doubt<'static>> {
        let Some(selector) = self.selector(dimension) else { return Ok(true) };
        let unnamed = Doubt {
            field: "agent",
            cause: Cause::Unreadable("is missing; say which agent makes the call"),
        };
        let names = caller.names(dimension).ok_or(unnamed)?;
        any(names.iter().map(|name| selector.selects(name)))
            .map_err(|cause| Doubt { field: dimension.key(), cause })
    }

    #[inline]
    fn selects(&self, caller: &Caller<'_>) -> Truth<Doubt<'static>> {
        all(Dimension::ALL.iter().map(|dimension| self.selects_by(*dimension, caller)))
    }

    #[inline]
    fn holds(&self, facts: &Facts<'_>) -> Truth<Doubt<'_>> {
        let Some(when) = &self.when else { return Ok(true) };
        facts.renew();
        when.plainly(facts).map_or_else(|| when.evaluate(facts), Ok)
    }

    pub(super) fn matches(&self, caller: &Caller<'_>, facts: &Facts<'_>) -> Truth<Doubt<'_>> {
        match self.selects(caller) {
            Ok(false) => Ok(false),
            Ok(true) => self.holds(facts),
            unsure => all([unsure, self.holds(facts)]),
        }
    }

    /// Whether it says if an agent could run a tool at all.
    fn settles_reach(&self) -> bool {
        self.effect != Effect::Deny || self.when.is_none()
    }
}

/// A policy's rules, in order.
#[derive(Debug)]
pub(super) struct Rules {
    pub(super) list: Vec<Rule>,
    index: Index,
    /// Only the rules that settle reach.
    reach: Index,
}

impl From<Vec<Rule>> for Rules {
    fn from(list: Vec<Rule>) -> Self {
        Self {
            index: Index::new(list.iter(), true),
            reach: Index::new(list.iter().filter(|rule| rule.settles_reach()), false),
            list,
        }
    }
}
