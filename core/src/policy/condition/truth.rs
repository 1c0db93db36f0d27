//! Three-valued logic: true, false, or unsure for a reason.

use std::fmt;

use crate::text::quoted;

/// `Err` is unsure.
pub(in crate::policy) type Truth<Why = Cause> = Result<bool, Why>;

/// True if one is true. Otherwise unsure, for the first reason, if one is unsure.
#[inline(always)]
pub(in crate::policy) fn any<Why>(truths: impl IntoIterator<Item = Truth<Why>>) -> Truth<Why> {
    decided_by(true, truths)
}

/// False if one is false. Otherwise unsure, for the first reason, if one is unsure.
#[inline(always)]
pub(in crate::policy) fn all<Why>(truths: impl IntoIterator<Item = Truth<Why>>) -> Truth<Why> {
    decided_by(false, truths)
}

// A reason is large and rare, so it is moved only when there is one.
#[inline(always)]
fn decided_by<Why>(decisive: bool, truths: impl IntoIterator<Item = Truth<Why>>) -> Truth<Why> {
    let mut first_reason = None;
    for truth in truths {
        match truth {
            Ok(holds) if holds == decisive => return Ok(decisive),
            Err(why) if first_reason.is_none() => first_reason = Some(why),
            _ => {}
        }
    }
    first_reason.map_or(Ok(!decisive), Err)
}

#[inline]
pub(in crate::policy) fn not<Why>(truth: Truth<Why>) -> Truth<Why> {
    truth.map(|holds| !holds)
}

/// True if text passes as sent, and unsure if it passes only loosely.
#[inline]
pub(in crate::policy) fn as_sent_or(as_sent: bool, loosely: impl FnOnce() -> bool) -> Truth {
    if !as_sent && loosely() { Err(Cause::LookAlike) } else { Ok(as_sent) }
}

/// For text with a structure, which a tool that normalizes could read either way: it is unsure
/// unless its loose form gives the same answer.
pub(super) fn if_loosely_too(
    as_sent: bool,
    is_exact: bool,
    loosely: impl FnOnce() -> Truth,
) -> Truth {
    if is_exact || loosely()? == as_sent { Ok(as_sent) } else { Err(Cause::LookAlike) }
}

/// Why a test is unsure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::policy) enum Cause {
    Absent,
    /// The field is absent, but another key looks like it.
    LookAlikeKey,
    /// What should hold the field is neither an object nor a list.
    NoContainer,
    WrongType {
        found: &'static str,
        needed: &'static str,
    },
    LookAlike,
    /// What is wrong with the text and what to send instead, as the end of a sentence.
    Unreadable(&'static str),
    TooCostly,
}

/// A field that a rule is unsure of. It holds no value, since that may be secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::policy) struct Doubt<'p> {
    pub(in crate::policy) field: &'p str,
    pub(in crate::policy) cause: Cause,
}

impl fmt::Display for Doubt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", quoted(self.field))?;
        f.write_str(match self.cause {
            Cause::Absent => "is missing; send it, or give its test a `default`",
            Cause::LookAlikeKey => {
                "is missing, but another key looks like it; spell the key exactly"
            }
            Cause::NoContainer => "is inside a value that has no fields; send an object there",
            Cause::WrongType { found, needed } => return write!(f, "is {found}; send {needed}"),
            Cause::LookAlike => {
                "reads differently if case, spacing and look-alikes are ignored; write it exactly"
            }
            Cause::Unreadable(predicate) => predicate,
            Cause::TooCostly => "takes more steps to compare than the limit permits; send less",
        })
    }
}
