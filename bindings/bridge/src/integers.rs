//! Integers that `JSON.parse` would round.
//!
//! Each becomes a string that begins with a lone surrogate, which no real value can hold, and the
//! whole text gets a leading space. Only such text takes the slow way through a reviver.

use std::borrow::Cow;

use gatewright::canonical::{Document, Number};

/// A double prints every shorter integer as itself.
const FEWEST_DIGITS: usize = 16;
const SHORT: i128 = 10_i128.pow(FEWEST_DIGITS as u32 - 1);

/// JSON text as JavaScript should parse it.
#[inline]
pub(crate) fn marked(json: String) -> String {
    if has_long_digit_run(json.as_bytes()) { mark(&json).unwrap_or(json) } else { json }
}

/// As [`marked`], for the text of a document, whose numbers are quicker to look through.
#[inline]
pub(crate) fn marked_document<'a>(json: &'a str, document: &Document) -> Cow<'a, str> {
    let is_long = |number: Number| number.as_integer().is_some_and(|whole| whole.abs() >= SHORT);
    let marked = document.numbers().any(is_long).then(|| mark(json)).flatten();
    marked.map_or(json.into(), Cow::Owned)
}

/// Whether many digits stand where a number can begin, and so not in a fraction or a hash.
/// A long run must cross one of every sixteen bytes, so most bytes are never looked at.
#[inline]
fn has_long_digit_run(bytes: &[u8]) -> bool {
    let is_digit = |byte: &&u8| byte.is_ascii_digit();
    let mut at = FEWEST_DIGITS - 1;
    while let Some(byte) = bytes.get(at) {
        if byte.is_ascii_digit() {
            let start = at - bytes[..at].iter().rev().take_while(is_digit).count();
            at += bytes[at..].iter().take_while(is_digit).count();
            let before = bytes[..start].trim_suffix(b"-").last();
            if at - start >= FEWEST_DIGITS && before.is_none_or(|byte| b":,[".contains(byte)) {
                return true;
            }
        }
        at += FEWEST_DIGITS;
    }
    false
}

#[cold]
fn mark(json: &str) -> Option<String> {
    let bytes = json.as_bytes();
    let mut out = String::from(" ");
    let (mut at, mut copied, mut in_string) = (0, 0, false);
    while let Some(byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            b'-' | b'0'..=b'9' if !in_string => {
                at += bytes[at..].iter().take_while(|byte| !b",]}".contains(byte)).count();
                let number = &json[start..at];
                if prints_differently(number) {
                    out.extend([&json[copied..start], "\"\\ud800", number, "\""]);
                    copied = at;
                }
            }
            _ => {}
        }
    }
    (copied > 0).then(|| out + &json[copied..])
}

fn prints_differently(number: &str) -> bool {
    number.len() >= FEWEST_DIGITS
        && Number::parse(number).is_ok_and(|exact| Number::from_f64(exact.to_f64()) != Ok(exact))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_that_would_round_is_marked_wherever_it_stands() {
        for padding in 0..2 * FEWEST_DIGITS {
            let key = "k".repeat(padding);
            assert_eq!(
                marked(format!(r#"{{"{key}\\":-9007199254740993}}"#)),
                format!(r#" {{"{key}\\":"\ud800-9007199254740993"}}"#)
            );
        }
        for fraction in (1..3 * FEWEST_DIGITS).map(|digits| "1".repeat(digits)) {
            assert!(marked(format!("[0.{fraction},9007199254740993]")).starts_with(' '));
        }
        assert_eq!(marked("9007199254740993".into()), r#" "\ud8009007199254740993""#);
    }

    #[test]
    fn other_numbers_and_digits_in_text_are_left_alone() {
        let json = r#"[9007199254740992,0.30000000000000004,1e+21,"\":9007199254740993,"]"#;
        assert_eq!(marked(json.into()), json);
    }
}
