//! The checks of a call that need no state.

use std::cell::{Cell, LazyCell};

use super::catalog::is_name;
use super::condition::Facts;
use super::rule::{Caller, Name};
use super::verdict::Permit;
use super::{Agent, Call, Check, Denial, Mode, Policy, Ruling, Tool, ToolListing, Verdict};
use crate::canonical::{Document, Sent};
use crate::text::loose;

impl Policy {
    /// Decides a call. `args` is left in its canonical form.
    ///
    /// ```
    /// use gatewright_core::canonical::Document;
    /// use gatewright_core::policy::{Call, Effect, Policy};
    ///
    /// let rules = "rules: [{tool: refund, when: {args.amount: {lte: 100}}, effect: allow}]";
    /// let policy = Policy::parse(rules, None).unwrap();
    /// let mut args = Document::parse(r#"{"amount": 40}"#).unwrap();
    /// let verdict = policy.check(&Call { tool: "refund", ..Call::default() }, Ok(&mut args));
    /// assert_eq!(verdict.effect, Effect::Allow);
    /// ```
    #[inline]
    pub fn check(&self, call: &Call<'_>, args: Sent<&mut Document>) -> Verdict {
        self.rule_on(call, args).into()
    }

    /// The declared and host tools that an agent could run, by name.
    pub fn tools(&self, agent: Option<&str>) -> Vec<ToolListing> {
        let admitted = self.admit_agent(agent);
        let is_available = |(name, tool): &(&str, &Tool)| {
            let is_in_reach =
                |listed| self.contents.rules.reach(&caller(name, agent, listed)).is_ok();
            self.settings().mode == Mode::Observe
                || (tool.declaration.is_enabled
                    && admitted.as_ref().is_ok_and(|it| is_in_reach(*it)))
        };
        let available = self.catalog.sorted().into_iter().filter(is_available);
        available.map(|(name, tool)| tool.listing(name)).collect()
    }

    #[inline]
    pub(crate) fn rule_on<'p>(&'p self, call: &Call<'_>, args: Sent<&mut Document>) -> Ruling<'p> {
        let (tool, is_known) = self.catalog.look_up(call.tool);
        let (arguments, args) = match args.and_then(|args| Ok((tool.prepare(args)?, &*args))) {
            Ok((arguments, args)) => (Some(arguments), Ok(args)),
            Err(errors) => (None, Err(tool.without_secrets(errors))),
        };
        Ruling { tool, arguments, decision: self.decide(call, tool, is_known, args) }
    }

    /// Rules on arguments that another policy has prepared, if this one would prepare them alike.
    pub(super) fn rule_again<'p>(
        &'p self,
        call: &Call<'_>,
        args: &Document,
        earlier: &Ruling<'_>,
    ) -> Option<Ruling<'p>> {
        let (tool, is_known) = self.catalog.look_up(call.tool);
        let arguments =
            earlier.arguments.as_ref().filter(|_| tool.version() == earlier.tool.version())?;
        let decision = self.decide(call, tool, is_known, Ok(args));
        Some(Ruling { tool, arguments: Some(arguments.clone()), decision })
    }

    #[inline]
    fn decide<'p>(
        &'p self,
        call: &Call<'_>,
        tool: &Tool,
        is_known: bool,
        args: Sent<&Document>,
    ) -> Result<Permit<'p>, Denial> {
        let agent = self.admit_agent(call.agent)?;
        self.admit_tool(call.tool, is_known.then_some(tool))?;
        let caller = LazyCell::new(|| caller(call.tool, call.agent, agent));
        let rules = &self.contents.rules;
        let find_shortlist = || rules.shortlist(&self::caller(call.tool, None, None));
        let shortlist =
            if is_known { tool.shortlist.get_or_init(find_shortlist).as_ref() } else { None };
        let decision = admit_person(call, agent).and_then(|()| {
            let (args, steps) = (args.map_err(Denial::invalid_arguments)?, Cell::new(0));
            let schema = tool.input.as_deref();
            rules.decide(&caller, shortlist, &Facts::new(call, args.root(), schema, &steps))
        });
        // A permit shows that the tool is within reach, so only a denial needs this earlier check.
        if decision.is_ok() || shortlist.is_some_and(|shortlist| shortlist.is_in_reach) {
            return decision;
        }
        self.out_of_reach(&caller).map_or(decision, Err)
    }

    /// The agent's entry, if the policy lists agents.
    #[inline]
    pub(super) fn admit_agent(&self, name: Option<&str>) -> Result<Option<&Agent>, Denial> {
        let agent = name.and_then(|name| self.agent(name));
        let is_admitted = match self.contents.agents {
            Some(_) => agent.is_some_and(|agent| agent.is_enabled),
            None => name.is_none_or(is_name),
        };
        if is_admitted { Ok(agent) } else { Err(Denial::unknown_agent(name)) }
    }

    #[inline]
    pub(super) fn admit_tool(&self, name: &str, known: Option<&Tool>) -> Result<(), Denial> {
        let is_usable = match known {
            Some(tool) => tool.declaration.is_enabled,
            None => is_name(name) && !self.catalog.has_loosely(&loose(name)),
        };
        if is_usable { Ok(()) } else { Err(Denial::unknown_tool(name)) }
    }

    fn out_of_reach(&self, caller: &Caller<'_>) -> Option<Denial> {
        let barrier = self.contents.rules.reach(caller).err()?;
        Some(match barrier.and_then(|rule| rule.reason.as_deref()) {
            Some(reason) => {
                Denial { check: Check::Tool, ..Denial::by_rules(barrier, reason.to_owned()) }
            }
            None => Denial::unknown_tool(&caller.tool.text),
        })
    }
}

#[inline]
pub(super) fn caller<'a>(
    tool: &'a str,
    agent: Option<&'a str>,
    listed: Option<&'a Agent>,
) -> Caller<'a> {
    Caller {
        tool: Name::new(tool),
        agent: agent.map(Name::new),
        roles: listed.map_or(&[], |agent| &agent.roles),
    }
}

#[inline]
pub(super) fn admit_person(call: &Call<'_>, agent: Option<&Agent>) -> Result<(), Denial> {
    let person = call.on_behalf_of;
    if person.is_none_or(is_name) && agent.is_none_or(|agent| agent.may_act_for(person)) {
        return Ok(());
    }
    Err(Denial::person_not_allowed(call.agent.unwrap_or_default(), person))
}
