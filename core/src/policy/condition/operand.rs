//! What a value is compared with: something written in the policy, or another field of the call.

use std::borrow::Cow;

use serde_json::json;

use super::equal::wrong_type;
use super::{Cause, Doubt, Facts, Path};
use crate::canonical::View;
use crate::policy::DiagnosticCode as Code;
use crate::policy::read::{OneOrMore, Prose, Read, Reader, Schema, section};
use crate::policy::source::{Data, Node, Word};

#[derive(Debug)]
pub(in crate::policy) enum Operand<T> {
    Literal(T),
    Ref(Reference),
}

#[derive(Debug)]
pub(in crate::policy) struct Reference {
    pub(in crate::policy) written: Word,
    pub(in crate::policy) path: Path,
}

impl Reference {
    /// Reads the field that is referred to. A doubt is about that field.
    pub(super) fn read<'a, T>(
        &self,
        facts: &Facts<'a>,
        read: impl FnOnce(View<'a>) -> Result<T, Cause>,
    ) -> Result<T, Doubt<'_>> {
        facts
            .operand(&self.path)
            .and_then(read)
            .map_err(|cause| Doubt { field: self.written.as_str(), cause })
    }
}

impl<T> Operand<T> {
    pub(super) fn map<U>(self, change: impl FnOnce(T) -> U) -> Operand<U> {
        match self {
            Self::Literal(value) => Operand::Literal(change(value)),
            Self::Ref(reference) => Operand::Ref(reference),
        }
    }

    pub(super) fn reference(&self) -> Option<&Reference> {
        if let Self::Ref(reference) = self { Some(reference) } else { None }
    }
}

section! {
    pub(super) struct RefSection("a reference") {
        /// The path of the value to compare with.
        path as "ref": Word,
    }
}

impl<T: Read> Read for Operand<T> {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        if let Data::List(items) = &node.data
            && let Some(item) = items.iter().find(|item| item.get("ref").is_some())
        {
            return reader.refuse(
                Code::InvalidValue,
                item,
                "a `ref` cannot stand inside a list; use `any`",
            );
        }
        if node.get("ref").is_none() {
            return T::read(node, key, reader).map(Self::Literal);
        }
        let written = RefSection::read(node, key, reader)?.path.value?;
        Path::read_ref(&written, reader).map(|path| Self::Ref(Reference { written, path }))
    }

    fn schema() -> Schema {
        json!({ "anyOf": [RefSection::schema(), T::schema()] })
    }
}

/// Text with a form of its own that a test looks for, such as a directory or a host.
pub(in crate::policy) trait Term: Clone {
    /// What the text must be, for a message.
    const FORM: &str;
    /// What to write in place of text with a comma, if a policy may not hold such text.
    const COMMA_REMEDY: Option<&str> = None;

    fn parse(text: &str) -> Option<Self>;

    fn text(&self) -> &str;

    fn read_term(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        // `rm, curl` is meant as two terms. As one it matches neither, so a deny rule denies nothing.
        if let Some(remedy) = Self::COMMA_REMEDY
            && let word = node.word()
            && word.text.contains(',')
        {
            let message = format!("{} would be taken as one name; {remedy}", word.quoted());
            return reader.refuse(Code::InvalidValue, node, message);
        }
        Self::read_whole(node, key, reader)
    }

    fn read_whole(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Prose(word) = Prose::read(node, key, reader)?;
        Self::parse(word.as_str()).or_else(|| {
            reader.refuse(
                Code::InvalidValue,
                node,
                format!("`{key}` takes {}, not {}", Self::FORM, word.quoted()),
            )
        })
    }
}

macro_rules! read_terms {
    ($($type:ty),+) => {$(
        impl Read for $type {
            fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
                Self::read_term(node, key, reader)
            }

            fn schema() -> Schema {
                Prose::schema()
            }
        }
    )+};
}
read_terms!(super::text::Fragment, super::host::HostPattern);

/// Terms of which one must be found.
pub(in crate::policy) type Terms<T> = Operand<OneOrMore<T>>;

impl<T: Term> Operand<T> {
    pub(super) fn one(&self, facts: &Facts<'_>) -> Result<Cow<'_, T>, Doubt<'_>> {
        match self {
            Self::Literal(term) => Ok(Cow::Borrowed(term)),
            Self::Ref(reference) => reference.read(facts, term).map(Cow::Owned),
        }
    }
}

impl<T: Term> Terms<T> {
    #[inline]
    pub(super) fn all(&self, facts: &Facts<'_>) -> Result<Cow<'_, [T]>, Doubt<'_>> {
        match self {
            Self::Literal(OneOrMore(terms)) => Ok(Cow::Borrowed(terms)),
            Self::Ref(reference) => reference.read(facts, |value| match value {
                View::List(items) if items.len() > crate::limits::MAX_REF_TERMS => {
                    Err(Cause::TooCostly)
                }
                View::List(items) => items.map(|item| term(item.view())).collect(),
                _ => Ok(vec![term(value)?].into()),
            }),
        }
    }
}

fn term<T: Term>(value: View<'_>) -> Result<T, Cause> {
    let View::Text(text) = value else { return wrong_type(value, T::FORM) };
    T::parse(text).ok_or(Cause::WrongType { found: "text of another form", needed: T::FORM })
}
