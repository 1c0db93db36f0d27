//! Equality with one value, or with any of several.

use super::truth::{Cause, Truth, all, any, as_sent_or};
use crate::canonical::{Document, Number, View};
use crate::text::{loose, loosely_equal, same_bytes, with_loose};

pub(super) fn wrong_type<T>(found: View<'_>, needed: &'static str) -> Result<T, Cause> {
    Err(Cause::WrongType { found: found.kind(), needed })
}

pub(super) fn equal(value: View<'_>, wanted: View<'_>, is_exact: bool) -> Truth {
    match (value, wanted) {
        (_, View::Null) => Ok(matches!(value, View::Null)),
        (View::Bool(value), View::Bool(wanted)) => Ok(value == wanted),
        (View::Number(value), View::Number(wanted)) => Ok(value == wanted),
        (View::Text(value), View::Text(wanted)) => {
            as_sent_or(value == wanted, || !is_exact && loosely_equal(value, wanted))
        }
        (View::List(values), View::List(wanted)) | (View::Object(values), View::Object(wanted)) => {
            if values.len() != wanted.len() {
                return Ok(false);
            }
            if values.zip(wanted).any(|(value, wanted)| value.key() != wanted.key()) {
                let keys = |members: crate::canonical::Children<'_>| {
                    let mut keys: Vec<_> =
                        members.map(|member| loose(member.key()).into_owned()).collect();
                    keys.sort();
                    keys
                };
                return as_sent_or(false, || !is_exact && keys(values) == keys(wanted));
            }
            all(values
                .zip(wanted)
                .map(|(value, wanted)| equal(value.view(), wanted.view(), is_exact)))
        }
        _ => wrong_type(value, wanted.kind()),
    }
}

/// The values of `eq` or `in`. Looking among them gives what [`equal`] to any of them would.
#[derive(Debug, Default)]
pub(in crate::policy) struct Choices {
    /// These three are sorted.
    pub(in crate::policy) texts: Vec<Box<str>>,
    pub(in crate::policy) loose_texts: Vec<Box<str>>,
    pub(in crate::policy) numbers: Vec<Number>,
    pub(in crate::policy) others: Vec<Document>,
}

impl FromIterator<Document> for Choices {
    fn from_iter<I: IntoIterator<Item = Document>>(values: I) -> Self {
        let mut choices = Self::default();
        for value in values {
            match value.root().view() {
                View::Text(text) => {
                    choices.texts.push(text.into());
                    choices.loose_texts.push(loose(text).into());
                }
                View::Number(number) => choices.numbers.push(number),
                _ => choices.others.push(value),
            }
        }
        choices.texts.sort();
        choices.loose_texts.sort();
        choices.numbers.sort();
        choices
    }
}

#[inline(always)]
fn has(sorted: &[Box<str>], text: &[u8]) -> bool {
    const FEW: usize = 8;
    if sorted.len() <= FEW {
        for each in sorted {
            if same_bytes(each.as_bytes(), text) {
                return true;
            }
        }
        return false;
    }
    sorted.binary_search_by(|each| each.as_bytes().cmp(text)).is_ok()
}

impl Choices {
    pub(in crate::policy) fn values(&self) -> impl Iterator<Item = View<'_>> {
        let texts = self.texts.iter().map(|text| View::Text(text));
        let numbers = self.numbers.iter().map(|number| View::Number(*number));
        texts.chain(numbers).chain(self.others.iter().map(|other| other.root().view()))
    }

    #[inline(always)]
    pub(super) fn contain(&self, value: View<'_>, is_exact: bool) -> Truth {
        let as_text = match value {
            _ if self.texts.is_empty() => Ok(false),
            View::Text(text) => as_sent_or(has(&self.texts, text.as_bytes()), || {
                !is_exact && with_loose(text, |loose| has(&self.loose_texts, loose))
            }),
            _ => wrong_type(value, "text"),
        };
        let as_number = match value {
            _ if self.numbers.is_empty() => Ok(false),
            View::Number(number) => Ok(self.numbers.binary_search(&number).is_ok()),
            _ => wrong_type(value, "a number"),
        };
        let as_other =
            any(self.others.iter().map(|other| equal(value, other.root().view(), is_exact)));
        any([as_text, as_number, as_other])
    }
}
