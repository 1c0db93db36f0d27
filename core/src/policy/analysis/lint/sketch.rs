//! A few bits about a rule's condition, which show at a glance that most others do not imply it.
//! Thousands of rules may select one tool, and each is compared with all above it.

use std::cmp::Ordering;

use super::logic::Claim;
use crate::canonical::Digest;
use crate::policy::condition::{Condition, Operand, Term, Test};
use crate::policy::read::OneOrMore;

/// A set of words, as a Bloom filter.
type Words = u128;

#[derive(Clone, Copy)]
pub(super) struct Sketch {
    /// Those of the directory, host or command that the condition requires. Any narrower one, and
    /// any value that passes, spells them too.
    needs: Words,
    spells: Words,
    range: Option<Range>,
}

/// All that a condition says of the size of one number.
#[derive(Clone, Copy)]
struct Range {
    subject: usize,
    least: f64,
    most: f64,
}

fn words_of(text: &str) -> Words {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(0, |set, word| {
        let hash = Digest::of(word.to_ascii_lowercase()).0;
        hash[..4].iter().fold(set, |set, byte| set | 1 << (byte % 128))
    })
}

fn words_needed(test: &Test) -> Words {
    fn in_each<T: Term>(terms: &[T]) -> Words {
        terms.iter().map(|term| words_of(term.text())).reduce(|all, one| all & one).unwrap_or(0)
    }
    match test {
        Test::PathUnder { directories: Operand::Literal(OneOrMore(terms)), .. } => in_each(terms),
        Test::Host(_, Operand::Literal(OneOrMore(terms))) => in_each(terms),
        Test::Command(Operand::Literal(OneOrMore(terms))) => in_each(terms),
        _ => 0,
    }
}

impl Range {
    fn of(claim: &Claim<'_>) -> Option<Self> {
        let is_bounded = |tests: &[Test]| tests.iter().any(|test| matches!(test, Test::Order(..)));
        let subject = claim.required_fields().find(|it| is_bounded(&it.field.tests))?.subject;
        let mut range = Self { subject, least: f64::NEG_INFINITY, most: f64::INFINITY };
        let about_it = claim.required_fields().filter(|it| it.subject == subject);
        for test in about_it.flat_map(|it| &it.field.tests) {
            let Test::Order(side, Operand::Literal(bound)) = test else { return None };
            match side.direction {
                Ordering::Greater => range.least = range.least.max(bound.to_f64()),
                _ => range.most = range.most.min(bound.to_f64()),
            }
        }
        Some(range)
    }
}

impl Sketch {
    pub(super) fn of(when: Option<&Condition>, claim: &Claim<'_>) -> Self {
        let required = claim.required_fields().flat_map(|it| &it.field.tests);
        Self {
            needs: required.fold(0, |set, test| set | words_needed(test)),
            spells: when.map_or(0, |when| words_of(&when.to_string())),
            range: Range::of(claim),
        }
    }

    /// Whether the full comparison is worth making.
    #[inline]
    pub(super) fn may_imply(&self, other: &Self) -> bool {
        other.needs & !self.spells == 0
            && self.range.zip(other.range).is_none_or(|(own, other)| {
                own.subject != other.subject || (own.least >= other.least && own.most <= other.most)
            })
    }
}
