//! RFC 8785 text.

use wide::u8x32;

use super::document::{Content, Slot};
use super::{Document, Halt, Limits, Sent, Span, View};
use crate::text::all_bytes;

/// Text up to this length is copied in one move.
const STRIDE: usize = 32;

#[inline]
fn needs_escape(byte: u8) -> bool {
    (byte < b' ') | (byte == b'"') | (byte == b'\\')
}

/// A bit for each byte that needs an escape.
#[inline]
fn escapes_in(group: [u8; STRIDE]) -> u32 {
    let group = u8x32::from(group);
    let is = |byte| group.simd_eq(u8x32::splat(byte));
    (group.simd_lt(u8x32::splat(b' ')) | is(b'"') | is(b'\\')).to_bitmask()
}

fn write_escaped(text: &str, out: &mut String) {
    let (groups, rest) = text.as_bytes().as_chunks();
    let mut last = [b' '; STRIDE];
    last[..rest.len()].copy_from_slice(rest);
    let mut written = 0;
    for (index, group) in groups.iter().chain([&last]).enumerate() {
        let mut escapes = escapes_in(*group);
        while escapes != 0 {
            let at = index * STRIDE + escapes.trailing_zeros() as usize;
            out.push_str(&text[written..at]);
            write_escape(text.as_bytes()[at], out);
            written = at + 1;
            escapes &= escapes - 1;
        }
    }
    out.push_str(&text[written..]);
}

#[inline]
fn write_escape(byte: u8, out: &mut String) {
    match byte {
        b'"' => out.push_str("\\\""),
        b'\\' => out.push_str("\\\\"),
        b'\n' => out.push_str("\\n"),
        b'\r' => out.push_str("\\r"),
        b'\t' => out.push_str("\\t"),
        0x08 => out.push_str("\\b"),
        0x0c => out.push_str("\\f"),
        _ => {
            out.push_str("\\u00");
            out.push_str(const_hex::Buffer::<1>::new().format(&[byte]));
        }
    }
}

struct Writer<'a> {
    document: &'a Document,
    /// False if one pass over all of the document's text found nothing to escape.
    may_escape: bool,
    out: String,
}

impl Writer<'_> {
    /// Without its quotes.
    #[inline(always)]
    fn text(&mut self, span: Span) {
        let start = span.start();
        if self.may_escape {
            write_escaped(self.document.text_at(span), &mut self.out);
        } else if span.len() <= STRIDE
            && let Some(stride) = self.document.text.get(start..start + STRIDE)
        {
            // A copy of a fixed length is two instructions, and any other is a call.
            let end = self.out.len() + span.len();
            self.out.push_str(stride);
            self.out.truncate(end);
        } else {
            self.out.push_str(self.document.text_at(span));
        }
    }

    #[inline(always)]
    fn value(&mut self, slot: &Slot) {
        match slot.content {
            Content::Null | Content::Flawed(_) => self.out.push_str("null"),
            Content::Bool(true) => self.out.push_str("true"),
            Content::Bool(false) => self.out.push_str("false"),
            Content::Number(number) => number.write(&mut self.out),
            Content::Text(span) => {
                self.out.push('"');
                self.text(span);
                self.out.push('"');
            }
            Content::List(span) => self.children::<false>(span),
            Content::Object(span) => self.children::<true>(span),
        }
    }

    fn children<const KEYED: bool>(&mut self, span: Span) {
        self.out.push(if KEYED { '{' } else { '[' });
        for (index, child) in self.document.slots[span.range()].iter().enumerate() {
            match (index, KEYED) {
                (0, false) => {}
                (0, true) => self.out.push('"'),
                (_, false) => self.out.push(','),
                (_, true) => self.out.push_str(",\""),
            }
            if KEYED {
                self.text(child.key);
                self.out.push_str("\":");
            }
            self.value(child);
        }
        self.out.push(if KEYED { '}' } else { ']' });
    }
}

impl Document {
    /// The canonical text.
    pub fn to_text(&self) -> String {
        self.write_into(String::new())
    }

    #[inline]
    fn write_into(&self, mut out: String) -> String {
        out.reserve(self.text.len() * 9 / 8 + self.slots.len() * 12 + STRIDE);
        let may_escape = !all_bytes(&self.text, |byte| !needs_escape(byte));
        let mut writer = Writer { document: self, may_escape, out };
        writer.value(&self.slots[0]);
        writer.out
    }

    /// The canonical text, if it is within the limit for arguments. Escapes and digits can take
    /// it past the size that the builder counted.
    pub(crate) fn to_limited_text(&self) -> Sent<String> {
        limited(self.to_text())
    }

    /// The same, in the buffer that [`Builder::recycle`](super::Builder::recycle) was given.
    #[inline]
    pub(crate) fn take_limited_text(&mut self) -> Sent<String> {
        let spare = std::mem::take(&mut self.spare);
        limited(self.write_into(spare))
    }
}

#[inline]
fn limited(text: String) -> Sent<String> {
    if text.len() > Limits::ARGUMENTS.bytes {
        return Err(Halt::TooLarge.to_errors(Limits::ARGUMENTS));
    }
    Ok(text)
}

impl View<'_> {
    /// A document of its own for this value.
    pub fn to_document(self) -> Document {
        // The value has already passed limits that are no wider.
        Document::build(Limits::ENVELOPE, |builder| builder.value(self)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_is_escaped_at_every_place() {
        for c in ('\0'..='\u{ff}').chain(['\u{2028}', '😀']) {
            for place in [0, 1, 15, 16, 30, 31, 32, 63, 64, 70] {
                let text = format!("{}{c}\"{c}", "a".repeat(place));
                let written = View::Text(&text).to_document().to_text();
                assert_eq!(written, serde_json::Value::from(text).to_string());
            }
        }
    }
}
