//! A verdict as one string, which `bindings/typescript/src/verdict.ts` reads.
//!
//! The canonical arguments come last. If all else is short and in ASCII, it is packed: a letter
//! each for the effect and the code, a count of input errors, and then texts. These are the rule,
//! the message, the fingerprint, and the path, code and message of each error. A text follows its
//! size, which is one more than its length, or 0 for null. Any other verdict is a line of JSON.

use gatewright::Keyword;
use gatewright::canonical::{Digest, Document, InputError};
use gatewright::policy::{DenialCode, Effect, Verdict};
use gatewright::text::is_ascii;
use serde::Serialize;

use crate::integers;

/// The letter of a keyword's first variant. The one before it stands for none.
const FIRST_LETTER: u8 = b'A';
/// A size is two characters of ASCII, each with this many of its bits.
const SIZE_BITS: usize = 7;

#[derive(Serialize)]
struct Line<'a> {
    effect: Effect,
    rule: Option<&'a str>,
    code: Option<DenialCode>,
    message: Option<&'a str>,
    fingerprint: Option<Digest>,
    input_errors: Option<&'a [InputError]>,
}

/// `args` is the document that the verdict is about.
#[inline]
pub(crate) fn write(verdict: &Verdict, args: &Document, out: &mut String) {
    if pack(verdict, out).is_none() {
        *out = line(verdict);
    }
    if let Some(arguments) = &verdict.arguments {
        out.push_str(&integers::marked_document(&arguments.text, args));
    }
}

#[cold]
fn line(verdict: &Verdict) -> String {
    let line = Line {
        effect: verdict.effect,
        rule: verdict.rule.as_deref(),
        code: verdict.code,
        message: verdict.message.as_deref(),
        fingerprint: verdict.arguments.as_ref().map(|arguments| arguments.fingerprint),
        input_errors: verdict.input_errors.as_deref(),
    };
    // Nothing in it can fail to serialize.
    serde_json::to_string(&line).unwrap_or_default() + "\n"
}

#[inline]
fn pack(verdict: &Verdict, out: &mut String) -> Option<()> {
    let errors = verdict.input_errors.as_deref();
    out.push(letter(Some(verdict.effect)));
    out.push(letter(verdict.code));
    pack_size(errors.map(<[_]>::len), out)?;
    pack_text(verdict.rule.as_deref(), out)?;
    pack_text(verdict.message.as_deref(), out)?;
    pack_size(verdict.arguments.as_ref().map(|_| 2 * size_of::<Digest>()), out)?;
    if let Some(arguments) = &verdict.arguments {
        out.push_str(arguments.fingerprint.to_hex().as_str());
    }
    for error in errors.unwrap_or_default() {
        for text in [&*error.path, &error.code, &error.message] {
            pack_text(Some(text), out)?;
        }
    }
    Some(())
}

#[inline(always)]
fn pack_size(length: Option<usize>, out: &mut String) -> Option<()> {
    let size = length.map_or(0, |length| length + 1);
    for part in [size >> SIZE_BITS, size] {
        out.push(char::from((part % (1 << SIZE_BITS)) as u8));
    }
    (size >> (2 * SIZE_BITS) == 0).then_some(())
}

#[inline(always)]
fn pack_text(text: Option<&str>, out: &mut String) -> Option<()> {
    pack_size(text.map(str::len), out)?;
    let Some(text) = text else { return Some(()) };
    is_ascii(text).then(|| out.push_str(text))
}

#[inline]
fn letter<K: Keyword + PartialEq>(keyword: Option<K>) -> char {
    let index = K::ALL.iter().position(|variant| Some(*variant) == keyword);
    char::from(index.map_or(FIRST_LETTER - 1, |index| FIRST_LETTER + index as u8) & 0x7f)
}
