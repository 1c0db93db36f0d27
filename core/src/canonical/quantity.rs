//! Amounts that add up exactly, as money must.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Sub};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Decimal;

const PLACES: u32 = 9;
const SCALE: u128 = 10_u128.pow(PLACES);
/// Billions of the largest amount still add up without overflow.
const LARGEST: u128 = 10_u128.pow(20) * SCALE;

/// An amount that is not negative, in billionths. On the wire it is decimal text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(with = "String", inline))]
pub struct Quantity(u128);

impl Quantity {
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const ONE: Self = Self(SCALE);

    /// `None` if it is negative or above 10²⁰. Further decimals round up, so no amount is free.
    pub(crate) fn of(decimal: &Decimal) -> Option<Self> {
        decimal.scaled_up(PLACES).filter(|units| *units <= LARGEST).map(Self)
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

/// It stops at zero.
impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fraction = format!(".{:0width$}", self.0 % SCALE, width = PLACES as usize);
        write!(f, "{}{}", self.0 / SCALE, fraction.trim_end_matches(['0', '.']))
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Decimal::parse_plain(&String::deserialize(deserializer)?)
            .and_then(|decimal| decimal.scaled_up(PLACES))
            .map(Self)
            .ok_or_else(|| serde::de::Error::custom("expected an amount as decimal text"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quantity(text: &str) -> Option<Quantity> {
        Quantity::of(&Decimal::parse(text).unwrap())
    }

    #[test]
    fn amounts_are_exact_and_round_up() {
        for (text, shown) in
            [("0", "0"), ("100", "100"), ("12.50", "12.5"), ("1e-300", "0.000000001")]
        {
            assert_eq!(quantity(text).unwrap().to_string(), shown);
        }
        assert_eq!(quantity("1.0000000011").unwrap().to_string(), "1.000000002");
        assert_eq!(quantity("0.1").unwrap() + quantity("0.2").unwrap(), quantity("0.3").unwrap());
    }

    #[test]
    fn negative_and_vast_amounts_are_none() {
        assert_eq!(["-1e-30", "-5", "1e21", "1e300"].map(quantity), [None; 4]);
    }
}
