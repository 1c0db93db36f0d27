//! Decimal numbers of any length, read from text and compared exactly.

use std::cmp::Ordering;

/// The number `0.digits × 10^point`. `digits` has no zero at either end, and is empty for zero.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Decimal {
    negative: bool,
    digits: String,
    point: i64,
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.trim_prefix('+')),
    }
}

impl Decimal {
    /// Reads `[sign] digits [. digits]`, the way that money is written.
    pub(crate) fn parse_plain(text: &str) -> Option<Self> {
        let (negative, unsigned) = split_sign(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
        if !is_digits(whole) || !is_digits(fraction) {
            return None;
        }
        let all = [whole, fraction].concat();
        let significant = all.trim_start_matches('0');
        let point = significant.len() as i64 - fraction.len() as i64;
        Some(match significant.trim_end_matches('0') {
            "" => Self { negative: false, digits: String::new(), point: 0 },
            digits => Self { negative, digits: digits.to_owned(), point },
        })
    }

    /// Like [`Self::parse_plain`], with an optional exponent.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (downward, magnitude) = split_sign(exponent);
        let mut decimal = Self::parse_plain(mantissa).filter(|_| is_digits(magnitude))?;
        if !decimal.digits.is_empty() {
            let shift = i64::from(magnitude.parse().unwrap_or(u32::MAX));
            decimal.point += if downward { -shift } else { shift };
        }
        Some(decimal)
    }

    pub(crate) fn is_integer(&self) -> bool {
        self.point >= self.digits.len() as i64
    }

    pub(crate) fn to_integer(&self) -> Option<i128> {
        let zeros = u32::try_from(self.point - self.digits.len() as i64).ok()?;
        let digits: i128 = if self.digits.is_empty() { 0 } else { self.digits.parse().ok()? };
        let magnitude = digits.checked_mul(10_i128.checked_pow(zeros)?)?;
        Some(if self.negative { -magnitude } else { magnitude })
    }

    /// The number in units of `10^-places`, rounded up, unless it is negative or too large.
    pub(crate) fn scaled_up(&self, places: u32) -> Option<u128> {
        let point = (self.point + i64::from(places)).max(0);
        let (whole, rest) = self.digits.split_at(self.digits.len().min(point as usize));
        let units = Self { digits: whole.to_owned(), point, ..*self }.to_integer()?;
        (!self.negative).then_some(units.unsigned_abs() + u128::from(!rest.is_empty()))
    }

    /// Plain text with exactly `places` decimals, halves rounded away from zero. The number must
    /// be within the range of a double, since every whole digit is written.
    pub(crate) fn to_fixed(&self, places: usize) -> String {
        let kept = self.point + places as i64;
        let mut digits = self.digits.bytes().chain(std::iter::repeat(b'0'));
        let mut scaled: Vec<u8> = digits.by_ref().take(kept.max(0) as usize).collect();
        if kept >= 0 && digits.next() >= Some(b'5') {
            let nines = scaled.iter().rev().take_while(|digit| **digit == b'9').count();
            scaled.truncate(scaled.len() - nines);
            let raised = scaled.pop().map_or(b'1', |digit| digit + 1);
            scaled.push(raised);
            scaled.extend(std::iter::repeat_n(b'0', nines));
        }
        let sign = if self.negative && !scaled.is_empty() { "-" } else { "" };
        let scaled: String = scaled.into_iter().map(char::from).collect();
        let padded = format!("{scaled:0>width$}", width = places + 1);
        let (whole, fraction) = padded.split_at(padded.len() - places);
        format!("{sign}{whole}{}{fraction}", if places == 0 { "" } else { "." })
    }

    fn sign(&self) -> i8 {
        match (self.digits.is_empty(), self.negative) {
            (true, _) => 0,
            (false, true) => -1,
            (false, false) => 1,
        }
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let magnitude = (self.point, &self.digits).cmp(&(other.point, &other.digits));
        self.sign().cmp(&other.sign()).then(if self.negative {
            magnitude.reverse()
        } else {
            magnitude
        })
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decimal(text: &str) -> Decimal {
        Decimal::parse(text).unwrap()
    }

    #[test]
    fn order_is_exact() {
        let rising =
            ["-1e3", "-99.5", "-0.001", "0", "1e-9", "100", "100.000000000000000001", "1e21"];
        for pair in rising.windows(2) {
            assert!(decimal(pair[0]) < decimal(pair[1]), "{pair:?}");
        }
        assert_eq!(decimal("-0.00"), decimal("0e9"));
        assert_eq!(decimal("005.00"), decimal("0.5E+1"));
    }

    #[test]
    fn only_one_reading_is_accepted() {
        for text in ["", "-", "1,000", "1.", ".5", "1e", "0x10", "1 000", "--1", "1.2.3", "NaN"] {
            assert_eq!(Decimal::parse(text), None, "{text:?}");
        }
    }

    #[test]
    fn rounding_is_decimal() {
        for (text, places, fixed) in [
            ("1.005", 2, "1.01"),
            ("999.95", 1, "1000.0"),
            ("-0.004", 2, "0.00"),
            ("0.05", 1, "0.1"),
            ("-2.5", 0, "-3"),
            ("12500", 2, "12500.00"),
            ("0", 2, "0.00"),
            ("1e-9", 2, "0.00"),
        ] {
            assert_eq!(decimal(text).to_fixed(places), fixed, "{text}");
        }
    }
}
