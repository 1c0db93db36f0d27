//! Selecting tools, agents and roles by name or by `*` pattern.

use std::borrow::Cow;

use crate::policy::DiagnosticCode;
use crate::policy::condition::{Truth, as_sent_or};
use crate::policy::read::{OneOrMore, Read, Reader, Schema};
use crate::policy::source::{Node, Word};
use crate::text::loose;

/// A name, with its loose form.
#[derive(Debug, Clone)]
pub(in crate::policy) struct Name<'a> {
    pub(in crate::policy) text: Cow<'a, str>,
    pub(in crate::policy) loose: Cow<'a, str>,
}

impl<'a> Name<'a> {
    #[inline]
    pub(in crate::policy) fn new(text: &'a str) -> Self {
        Self { text: text.into(), loose: loose(text) }
    }

    pub(in crate::policy) fn into_owned(self) -> Name<'static> {
        Name { text: self.text.into_owned().into(), loose: self.loose.into_owned().into() }
    }
}

#[derive(Debug)]
pub(in crate::policy) struct Pattern {
    pub(in crate::policy) word: Word,
    pub(in crate::policy) loose: Box<str>,
    /// It has no `*`, even once it is loose.
    pub(in crate::policy) is_literal: bool,
}

/// Whether `name` fits `pattern`, in which `*` stands for any run of characters.
fn fits(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = pieces.next().and_then(|first| name.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    let middle = rest.strip_suffix(last);
    middle
        .and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}

impl Pattern {
    #[inline]
    fn fits(&self, pattern: &str, name: &str) -> bool {
        if self.is_literal { pattern == name } else { fits(pattern, name) }
    }
}

/// Names and patterns, of which one must fit.
#[derive(Debug)]
pub(in crate::policy) struct Selector(pub(in crate::policy) Vec<Pattern>);

impl Selector {
    #[inline]
    pub(in crate::policy) fn selects_exactly(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.fits(&pattern.word.text, name))
    }

    #[inline]
    pub(in crate::policy) fn selects(&self, name: &Name<'_>) -> Truth {
        as_sent_or(self.selects_exactly(&name.text), || {
            self.0.iter().any(|pattern| pattern.fits(&pattern.loose, &name.loose))
        })
    }

    pub(in crate::policy) fn selects_all(&self) -> bool {
        self.0.iter().any(|pattern| pattern.word.text.bytes().all(|byte| byte == b'*'))
    }
}

impl Read for Selector {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let OneOrMore::<Word>(words) = Read::read(node, key, reader)?;
        for word in words.iter().filter(|word| word.text.contains([',', '|'])) {
            let message =
                format!("{} is taken for one name; write a list: `[a, b]`", word.quoted());
            reader.error(DiagnosticCode::InvalidValue, word, message);
        }
        let patterns = words.into_iter().map(|word| {
            let loose: Box<str> = loose(&word.text).into();
            Pattern { is_literal: !loose.contains('*'), loose, word }
        });
        Some(Self(patterns.collect()))
    }

    fn schema() -> Schema {
        OneOrMore::<Word>::schema()
    }
}
