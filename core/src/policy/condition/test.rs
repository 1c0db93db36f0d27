//! One test on one value.

use std::fmt;

use super::command::{self, Prefix};
use super::directory::{self, Directory};
use super::equal::{equal, wrong_type};
use super::host::{HostPattern, Locator};
use super::operand::{Operand, Reference, Term, Terms};
use super::path::Placed;
use super::text::{Expression, Fragment, Glob, Position};
use super::{Amount, Cause, Choices, Condition, Doubt, Facts, FieldTests, Side, Truth, all, any};
use crate::canonical::{Number, View};
use crate::policy::read::OneOrMore;

#[derive(Debug)]
pub(in crate::policy) enum Test {
    /// `eq` and `in`, or with `is_negated`, `ne` and `not_in`.
    Among {
        choices: Operand<Choices>,
        is_list: bool,
        is_negated: bool,
    },
    Order(Side, Operand<Number>),
    Has(Position, Terms<Fragment>),
    Glob(Vec<Glob>),
    Matches(Vec<Expression>),
    PathUnder {
        directories: Terms<Directory>,
        base: Option<Box<Operand<Directory>>>,
    },
    Host(Locator, Terms<HostPattern>),
    Command(Terms<Prefix>),
    Some(Condition),
    Every(Condition),
    Length(Box<FieldTests>),
}

impl FieldTests {
    #[inline]
    pub(in crate::policy) fn apply<'p>(
        &'p self,
        test: &'p Test,
        value: View<'_>,
        facts: &Facts<'_>,
    ) -> Truth<Doubt<'p>> {
        let is_exact = self.is_exact;
        let text = || match value {
            View::Text(text) => Ok(text),
            _ => wrong_type(value, "text").map_err(|cause| self.doubt(cause)),
        };
        // A doubt about a list's item, or about a length, is reported under the field's name.
        let named =
            |doubt: Doubt<'p>| if doubt.field.is_empty() { self.doubt(doubt.cause) } else { doubt };
        let truth = match test {
            Test::Among { choices, is_list, is_negated } => {
                let found = match choices {
                    Operand::Literal(choices) => choices.contain(value, is_exact),
                    Operand::Ref(other) => other.read(facts, |other| match (other, is_list) {
                        (View::List(items), true) => {
                            Ok(any(items.map(|item| equal(value, item.view(), is_exact))))
                        }
                        (_, true) => wrong_type(other, "a list"),
                        // Two fields that are both null say nothing about one another.
                        (View::Null, false) => wrong_type(other, "a value"),
                        (_, false) => Ok(equal(value, other, is_exact)),
                    })?,
                };
                found.map(|found| found != *is_negated)
            }
            Test::Order(side, bound) => {
                let bound = match bound {
                    Operand::Literal(bound) => Amount::Number(*bound),
                    Operand::Ref(other) => other.read(facts, Amount::of)?,
                };
                Amount::of(value).map(|amount| side.admits(&amount, &bound))
            }
            Test::Has(position, fragments) => {
                position.test(&fragments.all(facts)?, text()?, is_exact)
            }
            Test::Glob(globs) => Glob::test(globs, text()?, is_exact),
            Test::Matches(expressions) => Expression::test(expressions, text()?, is_exact),
            Test::PathUnder { directories, base } => {
                let base = base.as_ref().map(|base| base.one(facts)).transpose()?;
                directory::is_under(text()?, &directories.all(facts)?, base.as_deref(), is_exact)
            }
            Test::Host(locator, patterns) => locator.test(&patterns.all(facts)?, text()?, is_exact),
            Test::Command(prefixes) => command::test(&prefixes.all(facts)?, text()?, is_exact),
            Test::Some(condition) => {
                return any(self.each_item(condition, value, facts)?).map_err(named);
            }
            Test::Every(condition) => {
                return all(self.each_item(condition, value, facts)?).map_err(named);
            }
            Test::Length(tests) => match length(value) {
                Ok(length) => {
                    return tests.judge(View::Number((length as u64).into()), facts).map_err(named);
                }
                Err(cause) => Err(cause),
            },
        };
        truth.map_err(|cause| self.doubt(cause))
    }

    fn each_item<'p>(
        &'p self,
        condition: &'p Condition,
        list: View<'_>,
        facts: &Facts<'_>,
    ) -> Result<impl Iterator<Item = Truth<Doubt<'p>>>, Doubt<'p>> {
        let View::List(items) = list else {
            return wrong_type(list, "a list").map_err(|cause| self.doubt(cause));
        };
        let mut places =
            facts.placed(&self.path).and_then(|list| Some(list.place?.items(list.value)));
        Ok(items.map(move |value| {
            let item = Placed { value, place: places.as_mut().and_then(Iterator::next) };
            condition.evaluate(&facts.about(&item))
        }))
    }
}

fn length(value: View<'_>) -> Result<usize, Cause> {
    match value {
        View::Text(text) => Ok(text.chars().count()),
        View::List(children) | View::Object(children) => Ok(children.len()),
        _ => wrong_type(value, "text or a list"),
    }
}

impl Test {
    /// The test's key in a policy.
    pub(in crate::policy) fn key(&self) -> &'static str {
        match self {
            Self::Among { is_list, is_negated, .. } => {
                [["eq", "ne"], ["in", "not_in"]][usize::from(*is_list)][usize::from(*is_negated)]
            }
            Self::Order(side, _) => [["lt", "lte"], ["gt", "gte"]]
                [usize::from(side.direction.is_gt())][usize::from(side.takes_bound)],
            Self::Has(Position::Start, _) => "starts_with",
            Self::Has(Position::End, _) => "ends_with",
            Self::Has(Position::Anywhere, _) => "contains",
            Self::Glob(_) => "glob",
            Self::Matches(_) => "matches",
            Self::PathUnder { .. } => "path_under",
            Self::Host(Locator::Url, _) => "url_host",
            Self::Host(Locator::Email, _) => "email_domain",
            Self::Command(_) => "command",
            Self::Some(_) => "some",
            Self::Every(_) => "every",
            Self::Length(_) => "length",
        }
    }

    /// The only values that can pass, if the policy lists them.
    pub(in crate::policy) fn listed_values(&self) -> Option<&Choices> {
        match self {
            Self::Among { choices: Operand::Literal(choices), is_negated: false, .. } => {
                Some(choices)
            }
            _ => None,
        }
    }

    /// The other fields that the test reads, but for those under `some` and `every`.
    pub(in crate::policy) fn references(&self) -> Vec<&Reference> {
        match self {
            Self::Among { choices, .. } => Vec::from_iter(choices.reference()),
            Self::Order(_, bound) => Vec::from_iter(bound.reference()),
            Self::Has(_, fragments) => Vec::from_iter(fragments.reference()),
            Self::Host(_, patterns) => Vec::from_iter(patterns.reference()),
            Self::Command(prefixes) => Vec::from_iter(prefixes.reference()),
            Self::PathUnder { directories, base } => directories
                .reference()
                .into_iter()
                .chain(base.as_ref().and_then(|base| base.reference()))
                .collect(),
            Self::Length(length) => length.tests.iter().flat_map(Self::references).collect(),
            Self::Glob(_) | Self::Matches(_) | Self::Some(_) | Self::Every(_) => Vec::new(),
        }
    }
}

fn spell<T>(operand: &Operand<T>, literal: impl FnOnce(&T) -> String) -> String {
    match operand {
        Operand::Literal(value) => literal(value),
        Operand::Ref(other) => format!("{{ref: {}}}", other.written.text),
    }
}

fn spell_texts<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    match Vec::from_iter(texts)[..] {
        [only] => serde_json::Value::from(only).to_string(),
        ref several => serde_json::Value::from(several).to_string(),
    }
}

fn spell_terms<T: Term>(terms: &Terms<T>) -> String {
    spell(terms, |OneOrMore(terms)| spell_texts(terms.iter().map(T::text)))
}

/// As a policy could write it. Tests that read the same mean the same.
impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = match self {
            Self::Among { choices, is_list, .. } => spell(choices, |choices| {
                let values: Vec<_> =
                    choices.values().map(|value| value.to_document().to_text()).collect();
                if *is_list { format!("[{}]", values.join(",")) } else { values.concat() }
            }),
            Self::Order(_, bound) => spell(bound, Number::to_string),
            Self::Has(_, fragments) => spell_terms(fragments),
            Self::Glob(globs) => spell_texts(globs.iter().map(|glob| &*glob.written)),
            Self::Matches(expressions) => spell_texts(expressions.iter().map(|each| &*each.source)),
            Self::PathUnder { directories, base: None } => spell_terms(directories),
            Self::PathUnder { directories, base: Some(base) } => {
                format!(
                    "{}, base: {}",
                    spell_terms(directories),
                    spell(base, |base| spell_texts([base.text()].into_iter()))
                )
            }
            Self::Host(_, patterns) => spell_terms(patterns),
            Self::Command(prefixes) => spell_terms(prefixes),
            Self::Some(condition) | Self::Every(condition) => condition.to_string(),
            Self::Length(tests) => tests.to_string(),
        };
        write!(f, "{}: {operand}", self.key())
    }
}
