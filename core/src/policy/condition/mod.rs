//! A rule's `when`: tests on the fields of a call, each true, false or unsure.

mod command;
mod directory;
mod disguise;
mod equal;
mod host;
mod operand;
mod order;
mod path;
mod plain;
mod read;
mod shell;
mod test;
mod text;
mod truth;

use std::fmt;

use smallvec::SmallVec;

pub(super) use directory::is_under;
pub(super) use equal::Choices;
pub(super) use operand::{Operand, Term};
pub(super) use order::{Amount, Side};
pub(super) use path::{Facts, Path, Root};
pub(super) use read::definitions;
pub(super) use test::Test;
pub(super) use text::Position;
pub(super) use truth::{Cause, Doubt, Truth, all, any, as_sent_or, not};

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
    pub(super) tests: SmallVec<Test, 1>,
    pub(super) exists: Option<bool>,
    pub(super) default: Option<Document>,
    pub(super) is_exact: bool,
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
        all(self.tests.iter().map(|test| self.apply(test, value, facts)))
    }
}

/// As a policy could write it.
impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list =
            |parts: &[Self]| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::All(parts) => write!(f, "{{all: [{}]}}", list(parts)),
            Self::Any(parts) => write!(f, "{{any: [{}]}}", list(parts)),
            Self::Not(part) => write!(f, "{{not: {part}}}"),
            Self::Field(field) if field.written.text.is_empty() => field.fmt(f),
            Self::Field(field) => write!(f, "{{{}: {field}}}", field.written.text),
        }
    }
}

impl fmt::Display for FieldTests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::from_iter(self.exists.map(|exists| format!("exists: {exists}")));
        parts.extend(self.tests.iter().map(Test::to_string));
        parts
            .extend(self.default.as_ref().map(|default| format!("default: {}", default.to_text())));
        parts.extend(self.is_exact.then(|| "exact: true".to_owned()));
        write!(f, "{{{}}}", parts.join(", "))
    }
}
