//! Why a policy decides a call as it does.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::canonical::{Document, Sent, Trail, View};
use crate::keyword::keywords;
use crate::policy::condition::{Condition, Doubt, Facts, FieldTests, Path, Root, Truth};
use crate::policy::rule::{Caller, Dimension};
use crate::policy::source::Spot;
use crate::policy::{Call, Check, Denial, Effect, Policy, Rule, Verdict};
use crate::text::visible;

/// How many characters of a value or a test are shown.
const SHOWN_CHARS: usize = 200;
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
    /// Why it is unsure, or where the value came from if it was not sent.
    pub reason: Option<String>,
}

impl From<Truth<Doubt<'_>>> for TraceResult {
    fn from(truth: Truth<Doubt<'_>>) -> Self {
        truth.map_or(Self::Unsure, |holds| if holds { Self::Passed } else { Self::Failed })
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", visible(&text[..end])),
        None => visible(text).into_owned(),
    }
}

fn shown(value: View<'_>) -> String {
    shortened(&value.to_document().to_text())
}

impl Policy {
    /// Decides a call as [`Self::check`] does, and tells how.
    pub fn explain(&self, call: &Call<'_>, mut args: Sent<&mut Document>) -> Explanation {
        let tool = self.tool(call.tool);
        let masked = |args: &Sent<&mut Document>| {
            args.as_ref().map(|args| Document::clone(args).masked(&tool.secret)).unwrap_or_default()
        };
        let before = masked(&args);
        let ruling = self.rule_on(call, args.as_deref_mut().map_err(|errors| errors.clone()));
        let after = masked(&args);
        let denial = ruling.decision.as_ref().err().cloned();
        let mut verdict = Verdict::from(ruling);
        verdict.arguments.iter_mut().for_each(|arguments| arguments.text = after.to_text());
        let mut conversions = Vec::new();
        find_conversions(before.root().view(), after.root().view(), &Trail::Root, &mut conversions);

        // A tool is out of reach because of the rules, so they are worth seeing then too.
        let agent = self.admit_agent(call.agent).ok();
        let caller =
            agent.and_then(|agent| self.admit_tool(call, self.catalog.get(call.tool), agent).ok());
        let reaches_rules =
            denial.as_ref().is_none_or(|denial| matches!(denial.check, Check::Tool | Check::Rules));
        let (steps, nothing) = (Cell::new(0), Document::default());
        let facts = Facts::new(
            call,
            args.as_deref().unwrap_or(&nothing).root(),
            tool.input.as_deref(),
            &steps,
        );
        let mut tracer = caller.filter(|_| reaches_rules).map(|caller| Tracer {
            caller,
            facts,
            masked: &after,
            values: BTreeMap::new(),
        });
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

struct Tracer<'a> {
    caller: Caller<'a>,
    facts: Facts<'a>,
    masked: &'a Document,
    /// Many rules may test one large value.
    values: BTreeMap<Path, Option<String>>,
}

impl TestTrace {
    fn new(
        depth: u32,
        spot: Spot,
        test: &str,
        value: Option<String>,
        truth: Truth<Doubt<'_>>,
    ) -> Self {
        let reason = truth.err().map(|doubt| doubt.to_string());
        Self { depth, line: spot.line, test: shortened(test), value, result: truth.into(), reason }
    }
}

impl Tracer<'_> {
    fn rule(&mut self, rule: &Rule) -> (TraceResult, Vec<TestTrace>) {
        let mut tests = Vec::new();
        for dimension in Dimension::ALL {
            let Some(selector) = rule.selector(dimension) else { continue };
            let patterns: Vec<_> = selector.0.iter().map(|pattern| pattern.word.as_str()).collect();
            let value = self.caller.names(dimension).map(|names| {
                let names: serde_json::Value = names.iter().map(|name| &*name.text).collect();
                shortened(
                    &if dimension == Dimension::Role { &names } else { &names[0] }.to_string(),
                )
            });
            let test = format!("{}: {}", dimension.key(), patterns.join(", "));
            let spot = selector.0.first().map_or(rule.spot, |pattern| pattern.word.spot);
            tests.push(TestTrace::new(
                0,
                spot,
                &test,
                value,
                rule.selects_by(dimension, &self.caller),
            ));
        }
        if tests.iter().all(|test| test.result != TraceResult::Failed) {
            rule.when
                .iter()
                .flat_map(Condition::conjuncts)
                .for_each(|part| self.condition(part, 0, &mut tests));
        }
        (rule.matches(&self.caller, &self.facts).into(), tests)
    }

    fn condition(&mut self, condition: &Condition, depth: u32, tests: &mut Vec<TestTrace>) {
        self.facts.renew();
        let truth = condition.evaluate(&self.facts);
        let (key, parts) = match condition {
            Condition::All(parts) => ("all", parts.as_slice()),
            Condition::Any(parts) => ("any", parts.as_slice()),
            Condition::Not(part) => ("not", std::slice::from_ref(&**part)),
            Condition::Field(field) => return tests.push(self.field(field, depth, truth)),
        };
        let spot =
            condition.fields().iter().map(|field| field.written.spot).min().unwrap_or(Spot::START);
        tests.push(TestTrace { reason: None, ..TestTrace::new(depth, spot, key, None, truth) });
        parts.iter().for_each(|part| self.condition(part, depth + 1, tests));
    }

    fn field(&mut self, field: &FieldTests, depth: u32, truth: Truth<Doubt<'_>>) -> TestTrace {
        let sent = self.facts.sent(&field.path);
        let value = self.values.entry(field.path.clone()).or_insert_with(|| {
            let below =
                |value, name: &String| View::child(value, name).map_or(value, |child| child.view());
            // A path that runs into a secret ends at its mask.
            let in_masked = || field.path.names.iter().fold(self.masked.root().view(), below);
            sent.map(|sent| shown(if field.path.root == Root::Args { in_masked() } else { sent }))
        });
        let test = format!("{}: {field}", field.written.text);
        let mut trace = TestTrace::new(depth, field.written.spot, &test, value.clone(), truth);
        let is_absent = sent.is_none() && field.exists != Some(true) && !field.tests.is_empty();
        if let Ok(default) = field.value(sent, &self.facts)
            && (is_absent || (matches!(sent, Some(View::Null)) && field.default.is_some()))
        {
            let source = if field.default.is_some() { "test" } else { "schema" };
            trace
                .reason
                .get_or_insert(format!("the {source}'s default, {}, stands in", shown(default)));
        }
        trace
    }
}
