//! A verdict as one string, which `bindings/typescript/src/verdict.ts` reads.
//!
//! The first line has every field but the arguments, whose canonical text follows it. A typical
//! first line is packed: a letter each for the effect and the code, the fingerprint, the rule, a
//! tab and the message. Any other is JSON.

use gatewright::Keyword;
use gatewright::canonical::{Digest, InputError};
use gatewright::policy::{DenialCode, Effect, Verdict};
use gatewright::text::all_bytes;
use serde::Serialize;

use crate::integers;

/// The letter of a keyword's first variant. The one before it stands for none.
const FIRST_LETTER: u8 = b'A';

#[derive(Serialize)]
struct Line<'a> {
    effect: Effect,
    rule: Option<&'a str>,
    code: Option<DenialCode>,
    message: Option<&'a str>,
    fingerprint: Option<Digest>,
    input_errors: Option<&'a [InputError]>,
}

pub(crate) fn write(verdict: Verdict, out: &mut String) {
    if pack(&verdict, out).is_none() {
        let line = Line {
            effect: verdict.effect,
            rule: verdict.rule.as_deref(),
            code: verdict.code,
            message: verdict.message.as_deref(),
            fingerprint: verdict.arguments.as_ref().map(|arguments| arguments.fingerprint),
            input_errors: verdict.input_errors.as_deref(),
        };
        // Nothing in it can fail to serialize.
        out.push_str(&serde_json::to_string(&line).unwrap_or_default());
    }
    out.push('\n');
    if let Some(arguments) = verdict.arguments {
        out.push_str(&integers::marked(arguments.text));
    }
}

#[inline]
fn pack(verdict: &Verdict, out: &mut String) -> Option<()> {
    let arguments = verdict.arguments.as_ref().filter(|_| verdict.input_errors.is_none())?;
    let (rule, message) = (plain(verdict.rule.as_deref())?, plain(verdict.message.as_deref())?);
    out.extend([letter(Some(verdict.effect)), letter(verdict.code)].map(char::from));
    out.push_str(arguments.fingerprint.to_hex().as_str());
    out.push_str(rule);
    out.push('\t');
    out.push_str(message);
    Some(())
}

/// Printable ASCII needs no decoding and holds no separator. Nothing stands for null.
#[inline]
fn plain(text: Option<&str>) -> Option<&str> {
    let Some(text) = text else { return Some("") };
    let is_printable = all_bytes(text, |byte| matches!(byte, b' '..=b'~'));
    (is_printable && !text.is_empty()).then_some(text)
}

#[inline]
fn letter<K: Keyword + PartialEq>(keyword: Option<K>) -> u8 {
    let index = K::ALL.iter().position(|variant| Some(*variant) == keyword);
    index.map_or(FIRST_LETTER - 1, |index| FIRST_LETTER + index as u8)
}
