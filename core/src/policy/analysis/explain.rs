//! Why a policy decides a call as it does.

use std::cell::Cell;
use std::sync::Arc;

use serde::Serialize;

use super::trace::{Tracer, shown};
use crate::canonical::{Document, Sent, Trail, View};
use crate::keyword::keywords;
use crate::policy::check::caller;
use crate::policy::condition::Facts;
use crate::policy::{Call, Check, Denial, DenialCode, Effect, Policy, Verdict};

const MAX_CONVERSIONS: usize = 100;

keywords! {
    /// What came of a check, a rule or a test.
    pub enum TraceResult {
        Passed = "passed",
        Failed = "failed",
        Unsure = "unsure",
        /// The call was decided before it got here.
        NotReached = "not_reached",
    }
}

keywords! {
    /// The checks that need no state, in order.
    pub enum CheckName {
        Agent = "agent",
        Tool = "tool",
        Person = "person",
        Arguments = "arguments",
        Rules = "rules",
    }
}

/// Every step from a call to its verdict. Secret fields are masked throughout.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Explanation {
    pub verdict: Verdict,
    pub checks: Vec<CheckTrace>,
    /// The first 100 values that normalizing or coercing changed.
    pub conversions: Vec<Conversion>,
    pub rules: Vec<RuleTrace>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct CheckTrace {
    pub check: CheckName,
    pub result: TraceResult,
    /// Why it failed.
    pub reason: Option<String>,
}

/// A value before and after it was put into canonical form, as JSON shortened for display.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Conversion {
    /// A JSON Pointer.
    pub path: String,
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct RuleTrace {
    pub id: Arc<str>,
    pub line: u32,
    pub effect: Effect,
    pub result: TraceResult,
    /// Its selectors and then, unless one of them fails, its `when`.
    pub tests: Vec<TestTrace>,
}

/// A selector, the tests on one field, or an `all`, `any` or `not` of the deeper entries after it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct TestTrace {
    pub depth: u32,
    pub line: u32,
    /// Such as `args.total: {gt: 1000}`.
    pub test: String,
    /// What it saw, as JSON shortened for display. Null if the field is absent.
    pub value: Option<String>,
    pub result: TraceResult,
    /// Why it is unsure, where the value came from if it was not sent, and what each `ref` saw.
    pub reason: Option<String>,
}

impl Policy {
    /// Decides a call as [`Self::check`] does, and tells how.
    pub fn explain(&self, call: &Call<'_>, mut args: Sent<&mut Document>) -> Explanation {
        let tool = self.tool(call.tool);
        let masked = |args: &Sent<&mut Document>| {
            args.as_ref().map_or_default(|args| Document::clone(args).masked(&tool.secret))
        };
        let before = masked(&args);
        let ruling = self.rule_on(call, args.as_deref_mut().map_err(|errors| errors.clone()));
        let after = masked(&args);
        let mut denial = ruling.decision.as_ref().err().cloned();
        let mut verdict = Verdict::from(ruling);
        verdict.arguments.iter_mut().for_each(|arguments| arguments.text = after.to_text());
        let mut conversions = Vec::new();
        // A name that only looks like a tool's does not say which fields are secret.
        let is_usable = self.admit_tool(call.tool, self.catalog.get(call.tool)).is_ok();
        if is_usable {
            let (before, after) = (before.root().view(), after.root().view());
            find_conversions(before, after, &Trail::Root, &mut conversions);
        }

        // A tool is out of reach because of the rules, so they are worth seeing then too.
        let agent = self.admit_agent(call.agent).ok();
        let caller = agent.filter(|_| is_usable).map(|agent| caller(call.tool, call.agent, agent));
        if let Some(denial) = denial.as_mut().filter(|it| it.code == DenialCode::UnknownTool) {
            // The agent is not told why, and the author is.
            denial.message = match (&caller, self.catalog.get(call.tool)) {
                (Some(_), _) => "no rule could let this agent run this tool",
                (None, Some(_)) => "the tool is not `enabled`",
                (None, None) => "the name only looks like a declared tool's, or is no name at all",
            }
            .to_owned();
        }
        let reaches_rules =
            denial.as_ref().is_none_or(|denial| matches!(denial.check, Check::Tool | Check::Rules));
        let (steps, nothing) = (Cell::new(0), Document::default());
        let facts = Facts::new(
            call,
            args.as_deref().unwrap_or(&nothing).root(),
            tool.input.as_deref(),
            &steps,
        );
        let mut tracer =
            caller.filter(|_| reaches_rules).map(|caller| Tracer::new(caller, facts, &after));
        let rules = self.contents.rules.list.iter().map(|rule| {
            let (result, tests) = tracer
                .as_mut()
                .map_or((TraceResult::NotReached, Vec::new()), |tracer| tracer.rule(rule));
            tracer.take_if(|_| result == TraceResult::Passed);
            RuleTrace {
                id: rule.id.clone(),
                line: rule.spot.line,
                effect: rule.effect,
                result,
                tests,
            }
        });
        Explanation {
            verdict,
            checks: checks(denial.as_ref()),
            conversions,
            rules: rules.collect(),
        }
    }
}

fn checks(denial: Option<&Denial>) -> Vec<CheckTrace> {
    let names = [
        (Check::Agent, CheckName::Agent),
        (Check::Tool, CheckName::Tool),
        (Check::Person, CheckName::Person),
        (Check::Arguments, CheckName::Arguments),
        (Check::Rules, CheckName::Rules),
    ];
    let trace = |(check, name)| {
        let (result, reason) = match denial {
            Some(denial) if denial.check == check => {
                (TraceResult::Failed, Some(denial.message.clone()))
            }
            Some(denial) if denial.check < check => (TraceResult::NotReached, None),
            _ => (TraceResult::Passed, None),
        };
        CheckTrace { check: name, result, reason }
    };
    names.map(trace).into()
}

fn find_conversions(
    before: View<'_>,
    after: View<'_>,
    trail: &Trail<'_>,
    found: &mut Vec<Conversion>,
) {
    match (before, after) {
        _ if found.len() >= MAX_CONVERSIONS => {}
        (View::List(old), View::List(new)) => {
            for (index, (old, new)) in old.zip(new).enumerate() {
                find_conversions(old.view(), new.view(), &trail.item(index), found);
            }
        }
        (View::Object(old), View::Object(new))
            if old.map(|each| each.key()).eq(new.map(|each| each.key())) =>
        {
            for (old, new) in old.zip(new) {
                find_conversions(old.view(), new.view(), &trail.member(old.key()), found);
            }
        }
        (View::Text(old), View::Text(new)) if old == new => {}
        // Only text and keys are ever changed.
        (View::Text(_) | View::Object(_), _) => {
            found.push(Conversion {
                path: trail.pointer(),
                before: shown(before),
                after: shown(after),
            });
        }
        _ => {}
    }
}
