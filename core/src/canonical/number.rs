//! Numbers with one representation for each value.

use core::fmt::NumBuffer;
use std::cmp::Ordering;
use std::fmt;

use super::{Decimal, Flaw};

/// Below this magnitude, every integer is a double and prints as itself.
const EXACT_DOUBLES: f64 = (1_u64 << 53) as f64;

/// An integer that fits 64 bits, or else a double, which means its shortest printed decimal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number(Repr);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Repr {
    Signed(i64),
    /// Above `i64::MAX`.
    Unsigned(u64),
    /// Finite, and either has a fraction or is beyond 64 bits.
    Double(f64),
}

impl From<i64> for Number {
    #[inline]
    fn from(value: i64) -> Self {
        Self(Repr::Signed(value))
    }
}

impl From<u64> for Number {
    #[inline]
    fn from(value: u64) -> Self {
        Self(i64::try_from(value).map_or(Repr::Unsigned(value), Repr::Signed))
    }
}

impl Number {
    /// The number that a host's float means.
    #[inline]
    pub fn from_f64(value: f64) -> Result<Self, Flaw> {
        if value.abs() < EXACT_DOUBLES {
            let whole = value as i64;
            return Ok(if whole as f64 == value {
                whole.into()
            } else {
                Self(Repr::Double(value))
            });
        }
        if !value.is_finite() {
            return Err(Flaw::NotFinite);
        }
        let double = Self(Repr::Double(value));
        Ok(Self::from_integer(&double.to_decimal()).unwrap_or(double))
    }

    /// Reads a number in JSON's notation. An integer is refused rather than rounded.
    pub fn parse(text: &str) -> Result<Self, Flaw> {
        if let Ok(integer) = text.parse::<i64>() {
            return Ok(integer.into());
        }
        let double: f64 = text.parse().map_err(|_| Flaw::NotFinite)?;
        if double.abs() < EXACT_DOUBLES {
            return Self::from_f64(double);
        }
        let exact = Decimal::parse(text).ok_or(Flaw::NotFinite)?;
        if let Some(integer) = Self::from_integer(&exact) {
            return Ok(integer);
        }
        let nearest = Self::from_f64(double).map_err(|_| Flaw::InexactInteger)?;
        if exact.is_integer() && nearest.to_decimal() != exact {
            return Err(Flaw::InexactInteger);
        }
        Ok(nearest)
    }

    /// Reads a number as people type it: padded, in ASCII, Arabic-Indic or Persian digits.
    pub(crate) fn parse_typed(text: &str) -> Option<Self> {
        let mut script = None;
        let ascii = text.trim().chars().map(|c| {
            let zero = match c {
                '0'..='9' => '0',
                '\u{660}'..='\u{669}' => '\u{660}',
                '\u{6f0}'..='\u{6f9}' => '\u{6f0}',
                '\u{66b}' => return Some('.'),
                _ => return Some(c),
            };
            // Mixed scripts can be displayed in another order than they are stored.
            char::from_digit(c as u32 - zero as u32, 10)
                .filter(|_| *script.get_or_insert(zero) == zero)
        });
        let ascii: String = ascii.collect::<Option<_>>()?;
        Decimal::parse(&ascii)?;
        Self::parse(&ascii).ok()
    }

    fn from_integer(decimal: &Decimal) -> Option<Self> {
        let integer = decimal.to_integer()?;
        i64::try_from(integer)
            .map(Self::from)
            .or_else(|_| u64::try_from(integer).map(Self::from))
            .ok()
    }

    /// The value, if it is an integer that fits 64 bits, signed or unsigned.
    #[inline]
    pub fn as_integer(self) -> Option<i128> {
        match self.0 {
            Repr::Signed(value) => Some(value.into()),
            Repr::Unsigned(value) => Some(value.into()),
            Repr::Double(_) => None,
        }
    }

    /// The nearest double.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.0 {
            Repr::Signed(value) => value as f64,
            Repr::Unsigned(value) => value as f64,
            Repr::Double(value) => value,
        }
    }

    /// Whether the number has no fraction.
    #[inline]
    pub(crate) fn is_whole(self) -> bool {
        !matches!(self.0, Repr::Double(value) if value.abs() < EXACT_DOUBLES)
    }

    pub(crate) fn to_decimal(self) -> Decimal {
        Decimal::parse(&self.to_string()).unwrap_or_default()
    }

    pub(crate) fn to_serde(self) -> serde_json::Number {
        match self.0 {
            Repr::Signed(value) => value.into(),
            Repr::Unsigned(value) => value.into(),
            Repr::Double(value) => serde_json::Number::from_f64(value).unwrap_or_else(|| 0.into()),
        }
    }

    #[inline]
    pub(super) fn write(self, out: &mut String) {
        match self.0 {
            Repr::Signed(value) => out.push_str(value.format_into(&mut NumBuffer::new())),
            Repr::Unsigned(value) => out.push_str(value.format_into(&mut NumBuffer::new())),
            // This printer is twice as quick, and writes as ECMAScript does where neither has an exponent.
            Repr::Double(value) if (1e-4..1e15).contains(&value.abs()) => {
                out.push_str(zmij::Buffer::new().format_finite(value));
            }
            Repr::Double(value) => out.push_str(ryu_js::Buffer::new().format_finite(value)),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.write_str(&text)
    }
}

impl Eq for Number {}

impl Ord for Number {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Repr::Signed(left), Repr::Signed(right)) = (self.0, other.0) {
            return left.cmp(&right);
        }
        // A double is never equal to an integer here, so a tie after rounding means that the
        // double lies just beyond 64 bits.
        let by_double = || self.to_f64().total_cmp(&other.to_f64());
        match (self.as_integer(), other.as_integer()) {
            (Some(left), Some(right)) => left.cmp(&right),
            (Some(left), None) => by_double().then(0.cmp(&left)),
            (None, Some(right)) => by_double().then(right.cmp(&0)),
            (None, None) => by_double(),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(text: &str) -> Result<String, Flaw> {
        Number::parse(text).map(|number| number.to_string())
    }

    #[test]
    fn integers_are_kept_or_refused() {
        assert_eq!(printed("9007199254740993").unwrap(), "9007199254740993");
        assert_eq!(printed("9.007199254740993e15").unwrap(), "9007199254740993");
        assert_eq!(printed("18446744073709551615").unwrap(), "18446744073709551615");
        assert_eq!(printed("1000000000000000000000").unwrap(), "1e+21");
        assert_eq!(printed("18446744073709551616"), Err(Flaw::InexactInteger));
        assert_eq!(printed("-9223372036854775809"), Err(Flaw::InexactInteger));
        assert_eq!(printed("1e400"), Err(Flaw::InexactInteger));
    }

    #[test]
    fn a_float_means_what_it_prints() {
        assert_eq!(Number::from_f64(2_f64.powi(63)), Number::parse("9223372036854776000"));
        assert_eq!(Number::from_f64(-0.0), Number::parse("0"));
        assert_eq!(Number::from_f64(f64::NAN), Err(Flaw::NotFinite));
    }

    #[test]
    fn both_printers_agree() {
        let mut bits = 1_u64;
        for _ in 0..100_000 {
            bits = bits.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            // Every magnitude near the quick range, and few digits as often as many.
            let fraction = (bits >> 12) << (bits >> 20 & 63) >> 12;
            let value = f64::from_bits((1003 + (bits >> 32) % 76) << 52 | fraction);
            let printed = Number::from_f64(value).unwrap().to_string();
            assert_eq!(printed, ryu_js::Buffer::new().format(value));
        }
    }

    #[test]
    fn order_is_exact_at_the_edges_of_64_bits() {
        let rising = [
            "-9223372036854776000",
            "-9223372036854775808",
            "-0.5",
            "0",
            "9007199254740992",
            "9007199254740993",
            "18446744073709551615",
            "18446744073709552000",
        ]
        .map(|text| Number::parse(text).unwrap());
        for (i, left) in rising.iter().enumerate() {
            for (j, right) in rising.iter().enumerate() {
                assert_eq!(left.cmp(right), i.cmp(&j), "{left} {right}");
            }
        }
    }

    #[test]
    fn typed_numbers_use_one_script() {
        assert_eq!(Number::parse_typed(" ١٢٥٠٠ "), Some(12500_i64.into()));
        assert_eq!(Number::parse_typed("۱۲٫۵"), Number::from_f64(12.5).ok());
        for text in ["1,000", "1٢", "١٬٠٠٠", "inf", "", "1_000"] {
            assert_eq!(Number::parse_typed(text), None, "{text:?}");
        }
    }
}
