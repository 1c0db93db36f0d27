//! RFC 8785 text.

use super::document::{Content, Slot};
use super::{Document, Halt, Limits, Sent, Span, View};
use crate::text::all_bytes;

/// Text up to this length is copied in one move.
const STRIDE: usize = 32;

#[inline]
fn needs_escape(byte: u8) -> bool {
    (byte < b' ') | (byte == b'"') | (byte == b'\\')
}

/// Where the first byte that needs an escape is.
#[inline]
fn next_escape(bytes: &[u8]) -> Option<usize> {
    // No early exit within a group, so that the compiler can vectorize it.
    let is_plain =
        |group: &&[u8; STRIDE]| !group.iter().fold(false, |any, byte| any | needs_escape(*byte));
    let skipped = bytes.as_chunks::<STRIDE>().0.iter().take_while(is_plain).count() * STRIDE;
    next_escape_nearby(&bytes[skipped..]).map(|at| skipped + at)
}

/// It tests eight bytes at once, as one number.
#[inline]
fn next_escape_nearby(bytes: &[u8]) -> Option<usize> {
    let each = |byte: u8| u64::from_ne_bytes([byte; 8]);
    // A borrow can mark a byte wrongly, but only after one that is marked rightly.
    let below = |word: u64, bound: u8| word.wrapping_sub(each(bound)) & !word & each(0x80);
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().map(|word| u64::from_le_bytes(*word)).enumerate() {
        let marks = below(word, b' ') | below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1);
        if marks != 0 {
            return Some(index * 8 + marks.trailing_zeros() as usize / 8);
        }
    }
    rest.iter().position(|byte| needs_escape(*byte)).map(|at| words.len() * 8 + at)
}

fn write_escaped(mut text: &str, out: &mut String) {
    while let Some(at) = next_escape(text.as_bytes()) {
        out.push_str(&text[..at]);
        match text.as_bytes()[at] {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            0x08 => out.push_str("\\b"),
            0x0c => out.push_str("\\f"),
            byte => {
                out.push_str("\\u00");
                out.push_str(const_hex::Buffer::<1>::new().format(&[byte]));
            }
        }
        text = &text[at + 1..];
    }
    out.push_str(text);
}

struct Writer<'a> {
    document: &'a Document,
    /// False if one pass over all of the document's text found nothing to escape.
    may_escape: bool,
    out: String,
}

impl Writer<'_> {
    #[inline(always)]
    fn text(&mut self, span: Span) {
        let start = span.start as usize;
        self.out.push('"');
        if self.may_escape {
            write_escaped(self.document.text_at(span), &mut self.out);
        } else if span.len as usize <= STRIDE
            && let Some(stride) = self.document.text.get(start..start + STRIDE)
        {
            // A copy of a fixed length is two instructions, and any other is a call.
            let end = self.out.len() + span.len as usize;
            self.out.push_str(stride);
            self.out.truncate(end);
        } else {
            self.out.push_str(self.document.text_at(span));
        }
        self.out.push('"');
    }

    #[inline(always)]
    fn value(&mut self, slot: &Slot) {
        match slot.content {
            Content::Null | Content::Flawed(_) => self.out.push_str("null"),
            Content::Bool(true) => self.out.push_str("true"),
            Content::Bool(false) => self.out.push_str("false"),
            Content::Number(number) => number.write(&mut self.out),
            Content::Text(span) => self.text(span),
            Content::List(span) => self.children::<false>(span),
            Content::Object(span) => self.children::<true>(span),
        }
    }

    fn children<const KEYED: bool>(&mut self, span: Span) {
        self.out.push(if KEYED { '{' } else { '[' });
        for (index, child) in self.document.slots[span.range()].iter().enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            if KEYED {
                self.text(child.key);
                self.out.push(':');
            }
            self.value(child);
        }
        self.out.push(if KEYED { '}' } else { ']' });
    }
}

impl Document {
    /// The canonical text.
    pub fn to_text(&self) -> String {
        let mut writer = Writer {
            document: self,
            may_escape: !all_bytes(&self.text, |byte| !needs_escape(byte)),
            out: String::with_capacity(self.text.len() * 9 / 8 + self.slots.len() * 12 + STRIDE),
        };
        writer.value(&self.slots[0]);
        writer.out
    }

    /// The canonical text, if it is within the limit for arguments. Escapes and digits can take
    /// it past the size that the builder counted.
    pub(crate) fn to_limited_text(&self) -> Sent<String> {
        let text = self.to_text();
        if text.len() > Limits::ARGUMENTS.bytes {
            return Err(Halt::TooLarge.to_errors(Limits::ARGUMENTS));
        }
        Ok(text)
    }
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
    fn the_first_escape_is_found_beside_any_other_byte() {
        for (first, second) in (0..=u16::MAX).map(|pair| pair.to_le_bytes().into()) {
            for place in [0, 6, 7, 15, 17, 31, 33, 39, 41] {
                let mut bytes = [b'a'; 43];
                bytes[place..place + 2].copy_from_slice(&[first, second]);
                assert_eq!(next_escape(&bytes), bytes.iter().position(|it| needs_escape(*it)));
            }
        }
    }
}
