//! Why a value is refused, in words that let a model correct its call.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::document::Content;
use super::{Trail, Value, View};
use crate::limits::MAX_INPUT_ERRORS;
use crate::text::{and_more, quoted};

/// One fault in a call's arguments. It never quotes a value, which may be secret.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct InputError {
    /// A JSON Pointer to the field; empty for the whole value.
    pub path: String,
    pub code: Cow<'static, str>,
    pub message: String,
}

impl InputError {
    /// An error whose message is the field's name followed by `predicate`.
    pub(crate) fn at(trail: &Trail<'_>, code: &'static str, predicate: impl AsRef<str>) -> Self {
        let message = trail.subject_and([" ", predicate.as_ref()]);
        Self { path: trail.pointer(), code: code.into(), message }
    }

    /// One line for a list of errors.
    pub(crate) fn summary(errors: &[Self]) -> String {
        let first = errors.first().map_or("", |error| &error.message);
        first.to_owned() + &and_more(errors.len())
    }
}

/// Something in a host's value that JSON cannot hold exactly.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Flaw {
    NotFinite,
    InexactInteger,
    LoneSurrogate,
    DuplicateKey,
    /// A key that is not text, with the name of its type in the host.
    UnsupportedKey(Box<str>),
    /// A value that has no JSON form, with the name of its type in the host.
    Unsupported(Box<str>),
}

impl Flaw {
    pub(crate) fn at(&self, trail: &Trail<'_>) -> InputError {
        let code = match self {
            Self::NotFinite => "not_finite",
            Self::InexactInteger => "inexact_integer",
            Self::LoneSurrogate => "lone_surrogate",
            Self::DuplicateKey => "duplicate_key",
            Self::UnsupportedKey(_) | Self::Unsupported(_) => "unsupported_type",
        };
        InputError::at(trail, code, self.to_string())
    }
}

impl std::fmt::Display for Flaw {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NotFinite => f.write_str("must be a finite number"),
            Self::InexactInteger => {
                f.write_str("is an integer too large to keep exactly; send it as text")
            }
            Self::LoneSurrogate => f.write_str("holds half of a surrogate pair, which is not text"),
            Self::DuplicateKey => f.write_str("is given more than once"),
            Self::UnsupportedKey(name) => {
                write!(f, "has a key of type {}; keys must be text", quoted(name))
            }
            Self::Unsupported(name) => {
                write!(f, "is of type {}, which has no JSON form", quoted(name))
            }
        }
    }
}

/// Lists the flaws under `value` in canonical order, which is the same for every host.
pub(super) fn collect(
    value: Value<'_>,
    trail: &Trail<'_>,
    flaws: &[Flaw],
    out: &mut Vec<InputError>,
) {
    if out.len() >= MAX_INPUT_ERRORS {
        return;
    }
    if let Content::Flawed(index) = value.slot.content {
        let error = flaws[index as usize].at(trail);
        if out.last() != Some(&error) {
            out.push(error);
        }
    }
    match value.view() {
        View::List(items) => {
            items
                .enumerate()
                .for_each(|(index, item)| collect(item, &trail.item(index), flaws, out));
        }
        View::Object(members) => {
            members.for_each(|member| collect(member, &trail.member(member.key()), flaws, out));
        }
        _ => {}
    }
}
