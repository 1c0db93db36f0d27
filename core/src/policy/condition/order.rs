//! Ordering of numbers, and of the plain decimal text that money often arrives as.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::equal::wrong_type;
use super::truth::Cause;
use crate::canonical::{Decimal, Number, View};

#[derive(Debug, Clone)]
pub(in crate::policy) enum Amount {
    Number(Number),
    Decimal(Decimal),
}

impl Amount {
    #[inline]
    pub(in crate::policy) fn of(value: View<'_>) -> Result<Self, Cause> {
        match value {
            View::Number(number) => Ok(Self::Number(number)),
            View::Text(text) => {
                Decimal::parse_plain(text).map(Self::Decimal).ok_or(Cause::Unreadable(
                    "is text that is not a plain decimal; send a number, or digits such as 1200.50",
                ))
            }
            _ => wrong_type(value, "a number"),
        }
    }

    pub(in crate::policy) fn decimal(&self) -> Cow<'_, Decimal> {
        match self {
            Self::Number(number) => Cow::Owned(number.to_decimal()),
            Self::Decimal(decimal) => Cow::Borrowed(decimal),
        }
    }

    #[inline]
    pub(in crate::policy) fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(left), Self::Number(right)) => left.cmp(right),
            _ => self.decimal().cmp(&other.decimal()),
        }
    }
}

/// Which side of a bound a value must be on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::policy) struct Side {
    pub(in crate::policy) direction: Ordering,
    pub(in crate::policy) takes_bound: bool,
}

impl Side {
    #[inline]
    pub(in crate::policy) fn admits(self, value: &Amount, bound: &Amount) -> bool {
        self.takes(value.compare(bound))
    }

    #[inline]
    pub(super) fn takes(self, order: Ordering) -> bool {
        order == self.direction || (self.takes_bound && order.is_eq())
    }
}
