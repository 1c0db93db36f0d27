//! What follows from a condition being true. Every answer errs towards "not known".

use std::cell::Cell;
use std::collections::BTreeMap;

use crate::canonical::{Document, Number, View};
use crate::policy::Call;
use crate::policy::condition::{
    Amount, Choices, Condition, Facts, FieldTests, Operand, Path, Position, Side, Term, Test,
    is_under,
};
use crate::policy::read::OneOrMore;

/// A condition in a form that is quick to compare. Equal numbers stand for equal text.
pub(in crate::policy::analysis) enum Claim<'p> {
    All(Vec<Claim<'p>>),
    Any(Vec<Claim<'p>>),
    Not(usize, Box<Claim<'p>>),
    Field(FieldClaim<'p>),
}

pub(in crate::policy::analysis) struct FieldClaim<'p> {
    pub(super) field: &'p FieldTests,
    /// The same for tests that see the same value: one path, default and exactness.
    pub(super) subject: usize,
    tests: Vec<(usize, &'p Test)>,
    /// The only values that can pass, if they are listed.
    values: Option<&'p Choices>,
}

impl<'p> Claim<'p> {
    pub(in crate::policy::analysis) fn of_each(
        conditions: impl Iterator<Item = Option<&'p Condition>>,
    ) -> Vec<Self> {
        let mut numbers = BTreeMap::new();
        let mut number = |text| {
            let next = numbers.len();
            *numbers.entry(text).or_insert(next)
        };
        conditions
            .map(|when| when.map_or(Self::All(Vec::new()), |when| Self::of(when, &mut number)))
            .collect()
    }

    fn of(condition: &'p Condition, number: &mut impl FnMut(String) -> usize) -> Self {
        match condition {
            Condition::All(_) => Self::All(
                condition.conjuncts().into_iter().map(|part| Self::of(part, number)).collect(),
            ),
            Condition::Any(parts) => {
                Self::Any(parts.iter().map(|part| Self::of(part, number)).collect())
            }
            Condition::Not(part) => {
                Self::Not(number(part.to_string()), Box::new(Self::of(part, number)))
            }
            Condition::Field(field) => Self::Field(FieldClaim {
                field,
                subject: number(format!(
                    "{:?}",
                    (&field.path, field.default.as_ref().map(Document::to_text), field.is_exact)
                )),
                tests: field.tests.iter().map(|test| (number(test.to_string()), test)).collect(),
                values: field.tests.iter().find_map(Test::listed_values),
            }),
        }
    }

    /// Whether `other` is true whenever this is.
    pub(in crate::policy::analysis) fn implies(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Field(own), Self::Field(other)) => own.implies(other),
            (Self::Not(own, _), Self::Not(other, _)) => own == other,
            (_, Self::All(parts)) => parts.iter().all(|part| self.implies(part)),
            (Self::Any(parts), _) => parts.iter().all(|part| part.implies(other)),
            (_, Self::Any(parts)) => parts.iter().any(|part| self.implies(part)),
            (Self::All(parts), _) => parts.iter().any(|part| part.implies(other)),
            _ => false,
        }
    }

    pub(super) fn required_fields(&self) -> impl Iterator<Item = &FieldClaim<'p>> {
        let parts = if let Self::All(parts) = self { parts } else { std::slice::from_ref(self) };
        parts
            .iter()
            .filter_map(|part| if let Self::Field(field) = part { Some(field) } else { None })
    }

    /// One of the values that a field must have.
    pub(super) fn some_value(&self, path: &Path) -> Option<View<'p>> {
        self.required_fields()
            .filter(|claim| claim.field.path == *path)
            .find_map(|claim| claim.values?.values().next())
    }

    /// A field, at any depth, whose tests cannot hold together.
    pub(super) fn contradiction(&self) -> Option<&'p FieldTests> {
        let mut by_subject = BTreeMap::<_, Vec<_>>::new();
        self.required_fields()
            .for_each(|claim| by_subject.entry(claim.subject).or_default().push(claim));
        let here =
            by_subject.values().find(|claims| is_impossible(claims)).map(|claims| claims[0].field);
        here.or_else(|| match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().find_map(Self::contradiction),
            Self::Not(_, part) => part.contradiction(),
            Self::Field(_) => None,
        })
    }
}

/// Whether a test passes a value, if that depends on nothing else.
fn passes(field: &FieldTests, test: &Test, value: View<'_>) -> Option<bool> {
    if matches!(test, Test::Some(_) | Test::Every(_)) || !test.references().is_empty() {
        return None;
    }
    let (call, args, steps) = (Call::default(), Document::default(), Cell::new(0));
    Some(field.apply(test, value, &Facts::new(&call, args.root(), None, &steps)) == Ok(true))
}

fn bound(test: &Test) -> Option<(Side, Amount)> {
    if let Test::Order(side, Operand::Literal(bound)) = test {
        Some((*side, Amount::Number(*bound)))
    } else {
        None
    }
}

fn is_impossible(claims: &[&FieldClaim<'_>]) -> bool {
    let tests =
        || claims.iter().flat_map(|claim| claim.tests.iter().map(|(_, test)| (claim.field, *test)));
    let is_refused = |value| tests().any(|(field, test)| passes(field, test, value) == Some(false));
    let demands = |exists| claims.iter().any(|claim| claim.field.exists == Some(exists));
    let lengths = tests().filter_map(|(_, test)| {
        if let Test::Length(length) = test { Some(&length.tests) } else { None }
    });
    let zero = (
        Side { direction: std::cmp::Ordering::Greater, takes_bound: true },
        Amount::Number(Number::from(0_i64)),
    );
    claims.iter().filter_map(|claim| claim.values).any(|choices| choices.values().all(is_refused))
        || (demands(true) && demands(false))
        || leave_no_room(&tests().filter_map(|(_, test)| bound(test)).collect::<Vec<_>>())
        || leave_no_room(&lengths.flatten().filter_map(bound).chain([zero]).collect::<Vec<_>>())
}

fn leave_no_room(bounds: &[(Side, Amount)]) -> bool {
    bounds.iter().any(|(side, bound)| {
        bounds.iter().any(|(other_side, other)| {
            side.direction != other_side.direction && !side.admits(other, bound)
        })
    })
}

impl FieldClaim<'_> {
    fn implies(&self, other: &Self) -> bool {
        self.subject == other.subject
            && other.field.exists.is_none_or(|exists| self.field.exists == Some(exists))
            && other.tests.iter().all(|(number, test)| {
                self.tests.iter().any(|(own_number, own)| {
                    own_number == number || is_narrower(own, test, self.field.is_exact)
                }) || self.values.is_some_and(|choices| {
                    choices.values().all(|value| passes(other.field, test, value) == Some(true))
                })
            })
    }
}

/// Whether every value that passes `narrow` passes `wide`.
fn is_narrower(narrow: &Test, wide: &Test, is_exact: bool) -> bool {
    use Operand::Literal;
    match (narrow, wide) {
        (Test::Order(side, Literal(bound)), Test::Order(wide_side, Literal(wide_bound))) => {
            side.direction == wide_side.direction
                && (bound.cmp(wide_bound) == side.direction
                    || (bound == wide_bound && (wide_side.takes_bound || !side.takes_bound)))
        }
        (
            Test::Has(position, Literal(OneOrMore(own))),
            Test::Has(wide_position, Literal(OneOrMore(wide))),
        ) => {
            (position == wide_position || *wide_position == Position::Anywhere)
                && own
                    .iter()
                    .all(|own| wide.iter().any(|wide| wide_position.finds(wide.text(), own.text())))
        }
        (
            Test::PathUnder { directories: Literal(OneOrMore(own)), base: own_base },
            Test::PathUnder { directories: Literal(OneOrMore(wide)), base: wide_base },
        ) => {
            let base = match (own_base.as_deref(), wide_base.as_deref()) {
                (None, None) => None,
                (None, Some(Literal(base))) => Some(base),
                (Some(Literal(own)), Some(Literal(base))) if own.text() == base.text() => {
                    Some(base)
                }
                _ => return false,
            };
            own.iter().all(|own| is_under(own.text(), wide, base, is_exact) == Ok(true))
        }
        (Test::Command(Literal(OneOrMore(own))), Test::Command(Literal(OneOrMore(wide)))) => {
            own.iter().all(|own| wide.iter().any(|wide| own.begins_with(wide)))
        }
        _ => false,
    }
}
