//! A rule's `when`: tests on the fields of a call, each true, false or unsure.

mod equal;
mod order;
mod path;
mod read;
mod text;
mod truth;

pub(super) use equal::Choices;
pub(super) use order::{Amount, Side};
pub(super) use path::{Facts, Path, Root};
pub(super) use read::definitions;
pub(super) use truth::{Cause, Doubt, Truth, all, any, as_sent_or, not};

use equal::{equal, wrong_type};
use path::Placed;
use text::{Expression, Fragment, Glob, Position};

use super::source::Word;
use crate::canonical::{Document, View};

#[derive(Debug)]
pub(super) enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Field(Box<FieldTests>),
}

/// The tests on one field, all of which must hold.
#[derive(Debug)]
pub(super) struct FieldTests {
    pub(super) path: Path,
    /// The path as written. It is blank for the item of a list.
    pub(super) written: Word,
    pub(super) tests: Vec<Test>,
    pub(super) exists: Option<bool>,
    pub(super) default: Option<Document>,
    pub(super) is_exact: bool,
}

#[derive(Debug)]
pub(super) enum Test {
    /// `eq` and `in`, or with `is_negated`, `ne` and `not_in`.
    Among {
        choices: Operand<Choices>,
        is_list: bool,
        is_negated: bool,
    },
    Order(Side, Operand<Amount>),
    Has(Position, Operand<Vec<Fragment>>),
    Glob(Vec<Glob>),
    Matches(Vec<Expression>),
    Some(Condition),
    Every(Condition),
    Length(Box<FieldTests>),
}

/// What a value is compared with.
#[derive(Debug)]
pub(super) enum Operand<T> {
    Literal(T),
    Ref(Word, Path),
}

impl Condition {
    pub(super) fn evaluate<'p>(&'p self, facts: &Facts<'_>) -> Truth<Doubt<'p>> {
        match self {
            Self::All(parts) => all(parts.iter().map(|part| part.evaluate(facts))),
            Self::Any(parts) => any(parts.iter().map(|part| part.evaluate(facts))),
            Self::Not(part) => not(part.evaluate(facts)),
            Self::Field(field) => field.evaluate(facts),
        }
    }

    /// The parts that must all hold.
    pub(super) fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// Every field that is tested, but for those of a list's items.
    pub(super) fn fields(&self) -> Vec<&FieldTests> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::fields).collect(),
            Self::Not(part) => part.fields(),
            Self::Field(field) => vec![field],
        }
    }
}

impl FieldTests {
    fn doubt(&self, cause: Cause) -> Doubt<'_> {
        Doubt { field: self.written.as_str(), cause }
    }

    #[inline]
    pub(super) fn evaluate<'p>(&'p self, facts: &Facts<'_>) -> Truth<Doubt<'p>> {
        let sent = facts.sent(&self.path);
        if let Some(should_exist) = self.exists {
            if self.tests.is_empty() {
                return Ok(sent.is_some() == should_exist);
            }
            match (sent, should_exist) {
                (Some(_), false) => return Ok(false),
                (None, true) => return self.is_surely_absent(facts).map(|()| false),
                _ => {}
            }
        }
        self.judge(self.value(sent, facts)?, facts)
    }

    fn is_surely_absent(&self, facts: &Facts<'_>) -> Result<(), Doubt<'_>> {
        match facts.absence(&self.path, self.is_exact) {
            Cause::Absent => Ok(()),
            cause => Err(self.doubt(cause)),
        }
    }

    /// The value that the tests see.
    #[inline(always)]
    pub(super) fn value<'p: 'a, 'a>(
        &'p self,
        sent: Option<View<'a>>,
        facts: &Facts<'a>,
    ) -> Result<View<'a>, Doubt<'p>> {
        let default = self.default.as_ref().map(Document::root);
        let value = match (sent, default) {
            (Some(View::Null), Some(default)) => default.view(),
            (Some(value), _) => value,
            (None, _) => {
                self.is_surely_absent(facts)?;
                let default = default.or_else(|| Some(facts.placed(&self.path)?.value));
                default.ok_or(self.doubt(Cause::Absent))?.view()
            }
        };
        facts.spend(&self.path, value).map_err(|cause| self.doubt(cause))?;
        Ok(value)
    }

    #[inline]
    pub(super) fn judge<'p>(&'p self, value: View<'_>, facts: &Facts<'_>) -> Truth<Doubt<'p>> {
        all(self.tests.iter().map(|test| {
            // A doubt about a list's item, or about a length, is reported under the field's name.
            self.apply(test, value, facts).map_err(|doubt| {
                if doubt.field.is_empty() { self.doubt(doubt.cause) } else { doubt }
            })
        }))
    }

    #[inline]
    fn apply<'p>(&'p self, test: &'p Test, value: View<'_>, facts: &Facts<'_>) -> Truth<Doubt<'p>> {
        let is_exact = self.is_exact;
        let text =
            || if let View::Text(text) = value { Ok(text) } else { wrong_type(value, "text") };
        let truth = match test {
            Test::Among { choices, is_list, is_negated } => {
                let found = match choices {
                    Operand::Literal(choices) => choices.contain(value, is_exact),
                    Operand::Ref(word, path) if *is_list => {
                        let as_list = |list| {
                            if let View::List(items) = list {
                                Ok(items)
                            } else {
                                wrong_type(list, "a list")
                            }
                        };
                        let items = referred(word, path, facts, as_list)?;
                        any(items.map(|item| equal(value, item.view(), is_exact)))
                    }
                    Operand::Ref(word, path) => {
                        // Two fields that are both null say nothing about one another.
                        let non_null = |other| {
                            if let View::Null = other {
                                wrong_type(other, "a value")
                            } else {
                                Ok(other)
                            }
                        };
                        equal(value, referred(word, path, facts, non_null)?, is_exact)
                    }
                };
                found.map(|found| found != *is_negated)
            }
            Test::Order(side, Operand::Literal(bound)) => {
                Amount::of(value).map(|amount| side.admits(&amount, bound))
            }
            Test::Order(side, Operand::Ref(word, path)) => {
                let bound = referred(word, path, facts, Amount::of)?;
                Amount::of(value).map(|amount| side.admits(&amount, &bound))
            }
            Test::Has(position, Operand::Literal(fragments)) => {
                text().and_then(|text| position.test(fragments, text, is_exact))
            }
            Test::Has(position, Operand::Ref(word, path)) => {
                let fragment = referred(word, path, facts, |other| match other {
                    View::Text("") => Err(Cause::Unreadable(
                        "is empty, which every text has in it; send some text",
                    )),
                    View::Text(text) => Ok(Fragment::new(text)),
                    _ => wrong_type(other, "text"),
                })?;
                text().and_then(|text| position.test(&[fragment], text, is_exact))
            }
            Test::Glob(globs) => text().and_then(|text| Glob::test(globs, text, is_exact)),
            Test::Matches(expressions) => {
                text().and_then(|text| Expression::test(expressions, text, is_exact))
            }
            Test::Some(condition) => return any(self.each_item(condition, value, facts)?),
            Test::Every(condition) => return all(self.each_item(condition, value, facts)?),
            Test::Length(tests) => match length(value) {
                Ok(length) => return tests.judge(View::Number((length as u64).into()), facts),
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

fn referred<'p, 'a, T>(
    word: &'p Word,
    path: &Path,
    facts: &Facts<'a>,
    read: impl FnOnce(View<'a>) -> Result<T, Cause>,
) -> Result<T, Doubt<'p>> {
    facts.operand(path).and_then(read).map_err(|cause| Doubt { field: word.as_str(), cause })
}

fn length(value: View<'_>) -> Result<usize, Cause> {
    match value {
        View::Text(text) => Ok(text.chars().count()),
        View::List(children) | View::Object(children) => Ok(children.len()),
        _ => wrong_type(value, "text or a list"),
    }
}
