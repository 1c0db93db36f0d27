//! Values, drawn towards those on which languages disagree.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{pick, several};
use crate::Recording;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "Z", "prod", "PROD", "ｐｒｏｄ", " ", "\t", "\n", "\"", "\\", "/", "\0", "\u{1f}", "\u{7f}", "\u{85}",
    "\u{a0}", "\u{feff}", "\u{2028}", "\u{202e}", "\u{200b}", "é", "e\u{301}", "\u{37e}", "\u{212b}", "ß", "İ",
    "😀", "\u{fb33}", "\u{ffff}", "\u{10ffff}", "中", "١٢", "۵", "7", "1.5", "true", "__proto__", "constructor",
    "toJSON", "length",
];

const INTEGERS: &[&str] = &[
    "9007199254740991",
    "9007199254740993",
    "-9223372036854775808",
    "-9223372036854775809",
    "18446744073709551615",
    "18446744073709551616",
    "1000000000000000000000",
];

pub(super) fn text(rng: &mut Rng) -> String {
    several(rng, 4, |rng| pick(rng, PIECES))
}

pub(super) fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 60 } else { 100 }) {
        0..5 => pick(rng, &[Value::Null, true.into(), false.into()]),
        5..15 => rng.i32(..).into(),
        15..19 => rng.i64(..).into(),
        19..24 => (f64::from(rng.i32(..)) / 100.0).into(),
        24..29 => json!({ "$float": format!("{:e}", f64::from_bits(rng.u64(..) & !(1 << 52))) }),
        29 => {
            json!({ "$float": pick(rng, &["-0", "1e21", "1e-7", "5e-324", "9223372036854775808", "NaN", "Infinity"]) })
        }
        30..32 => json!({ "$integer": pick(rng, INTEGERS) }),
        32 => json!({ "$utf16": [pick(rng, &[0x61, 0xd83d]), pick(rng, &[0xde00, 0xde00, 0x61])] }),
        33..60 => text(rng).into(),
        60..75 => several(rng, 4, |rng| value(rng, depth - 1)),
        _ => several(rng, 6, |rng| (text(rng), value(rng, depth - 1))),
    }
}

pub(super) fn script(rng: &mut Rng, recording: &mut Recording<'_>) {
    recording.step("parse", json!({ "text": "rules: [{ tool: echo, effect: allow }]" }));
    for _ in 0..50 {
        let value = value(rng, 3);
        let op = pick(rng, &["canonicalize", "fingerprint"]);
        recording.step(op, json!({ "value": value, "normalize": rng.bool() }));
        // The way out of the core matters as much as the way in.
        recording
            .step("check", json!({ "tool": "echo", "agent": "a", "args": { "value": value } }));
    }
}
