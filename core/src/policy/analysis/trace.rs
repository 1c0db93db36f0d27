//! What each test of a rule saw, and what came of it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{TestTrace, TraceResult};
use crate::canonical::{Document, View};
use crate::policy::Rule;
use crate::policy::condition::{Condition, Doubt, Facts, FieldTests, Path, Root, Test, Truth};
use crate::policy::rule::{Caller, Dimension};
use crate::policy::source::Spot;
use crate::text::{clipped, visible};

/// How many characters of a value or a test are shown.
const SHOWN_CHARS: usize = 200;

impl From<Truth<Doubt<'_>>> for TraceResult {
    fn from(truth: Truth<Doubt<'_>>) -> Self {
        truth.map_or(Self::Unsure, |holds| if holds { Self::Passed } else { Self::Failed })
    }
}

fn shortened(text: &str) -> String {
    let text = clipped(text, SHOWN_CHARS);
    if let Cow::Owned(escaped) = visible(&text) { escaped } else { text }
}

pub(super) fn shown(value: View<'_>) -> String {
    shortened(&value.to_document().to_text())
}

pub(super) struct Tracer<'a> {
    caller: Caller<'a>,
    /// What every selector sees, by dimension.
    names: [Option<String>; Dimension::ALL.len()],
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

fn spot_of(condition: &Condition) -> Spot {
    condition.fields().iter().map(|field| field.written.spot).min().unwrap_or(Spot::START)
}

impl<'a> Tracer<'a> {
    pub(super) fn new(caller: Caller<'a>, facts: Facts<'a>, masked: &'a Document) -> Self {
        let names = Dimension::ALL.map(|dimension| {
            let names = caller.names(dimension)?.iter().map(|name| &*name.text);
            let names = serde_json::Value::from_iter(names);
            let shown = if dimension == Dimension::Role { &names } else { &names[0] };
            Some(shortened(&shown.to_string()))
        });
        Self { caller, names, facts, masked, values: BTreeMap::new() }
    }

    pub(super) fn rule(&mut self, rule: &Rule) -> (TraceResult, Vec<TestTrace>) {
        let mut tests = Vec::new();
        for dimension in Dimension::ALL {
            let Some(selector) = rule.selector(dimension) else { continue };
            let patterns: Vec<_> = selector.0.iter().map(|pattern| pattern.word.as_str()).collect();
            let value = self.names[dimension as usize].clone();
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
            self.conditions(rule.when.iter().flat_map(Condition::conjuncts), 0, &mut tests);
        }
        (rule.matches(&self.caller, &self.facts).into(), tests)
    }

    /// They are traced in the order of the file, which is not that of their evaluation.
    fn conditions<'c>(
        &mut self,
        parts: impl Iterator<Item = &'c Condition>,
        depth: u32,
        tests: &mut Vec<TestTrace>,
    ) {
        let mut parts = Vec::from_iter(parts);
        parts.sort_by_cached_key(|part| spot_of(part));
        parts.into_iter().for_each(|part| self.condition(part, depth, tests));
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
        let spot = spot_of(condition);
        tests.push(TestTrace { reason: None, ..TestTrace::new(depth, spot, key, None, truth) });
        self.conditions(parts.iter(), depth + 1, tests);
    }

    fn value(&mut self, path: &Path) -> Option<String> {
        let value = self.values.entry(path.clone()).or_insert_with(|| {
            let below =
                |value, name: &String| View::child(value, name).map_or(value, |child| child.view());
            // A path that runs into a secret ends at its mask.
            let in_masked = || path.names.iter().fold(self.masked.root().view(), below);
            let sent = self.facts.sent(path)?;
            Some(shown(if path.root == Root::Args { in_masked() } else { sent }))
        });
        value.clone()
    }

    fn field(&mut self, field: &FieldTests, depth: u32, truth: Truth<Doubt<'_>>) -> TestTrace {
        let (sent, value) = (self.facts.sent(&field.path), self.value(&field.path));
        let test = format!("{}: {field}", field.written.text);
        let mut trace = TestTrace::new(depth, field.written.spot, &test, value, truth);
        let is_absent = sent.is_none() && field.exists != Some(true) && !field.tests.is_empty();
        if let Ok(default) = field.value(sent, &self.facts)
            && (is_absent || (matches!(sent, Some(View::Null)) && field.default.is_some()))
        {
            let source = if field.default.is_some() { "test" } else { "schema" };
            trace
                .reason
                .get_or_insert(format!("the {source}'s default, {}, stands in", shown(default)));
        }
        let references = field.tests.iter().flat_map(Test::references).filter_map(|other| {
            Some(format!("{} is {}", other.written.quoted(), self.value(&other.path)?))
        });
        trace.reason = trace
            .reason
            .take()
            .into_iter()
            .chain(references)
            .reduce(|all, next| all + "; " + &next);
        trace
    }
}
