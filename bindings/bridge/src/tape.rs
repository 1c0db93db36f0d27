//! Reads the tape that `bindings/typescript/src/tape.ts` writes.
//!
//! A tape is a run of sections, one for each parameter of a call. It has two parts: cells of two
//! 32-bit words, and the bytes of all its text. A section begins with a cell that says where its
//! cells and its text end. In every other cell, the first word is a tag and a length, and the
//! second is an integer or the start of some text within the section's.

use gatewright::canonical::{Builder, Document, Flaw, Halt, Limits, Sent, Span};
use gatewright::text::is_ascii;
use gatewright::{Error, Result};

const TAG_BITS: u32 = 4;

mod tag {
    pub const NULL: u32 = 0;
    pub const BOOL: u32 = 1;
    pub const INTEGER: u32 = 2;
    /// The next cell holds the bits.
    pub const FLOAT: u32 = 3;
    pub const DIGITS: u32 = 4;
    pub const TEXT: u32 = 5;
    pub const KEY: u32 = 6;
    pub const LIST: u32 = 7;
    pub const OBJECT: u32 = 8;
    pub const CLOSE: u32 = 9;
    /// The section's text is JSON, which need not be valid.
    pub const JSON: u32 = 10;
    pub const BROKEN_TEXT: u32 = 11;
    pub const BROKEN_KEY: u32 = 12;
    /// The text is the name of the value's type.
    pub const UNSUPPORTED: u32 = 13;
}

type Cell = [u8; 8];

#[inline]
fn words(cell: &Cell) -> [u32; 2] {
    let [a, b, c, d, e, f, g, h] = *cell;
    [[a, b, c, d], [e, f, g, h]].map(u32::from_ne_bytes)
}

/// A cell's tag, length and operand.
#[inline]
fn parts(cell: &Cell) -> (u32, usize, u32) {
    let [head, operand] = words(cell);
    (head & ((1 << TAG_BITS) - 1), (head >> TAG_BITS) as usize, operand)
}

/// The sections that have not been read yet.
pub struct Tape<'a> {
    cells: &'a [Cell],
    text: &'a [u8],
    next_cell: usize,
    next_byte: usize,
}

impl<'a> Tape<'a> {
    #[inline]
    pub fn new(cells: &'a [u8], text: &'a [u8]) -> Self {
        Self { cells: cells.as_chunks().0, text, next_cell: 0, next_byte: 0 }
    }

    /// The next parameter, unless it was left out.
    #[inline]
    pub(crate) fn optional(&mut self) -> Option<Section<'a>> {
        let [cells_end, text_end] = words(self.cells.get(self.next_cell)?).map(|end| end as usize);
        let cells = self.cells.get(self.next_cell + 1..cells_end)?;
        let text = self.text.get(self.next_byte..text_end)?;
        (self.next_cell, self.next_byte) = (cells_end, text_end);
        (!cells.is_empty()).then_some(Section { cells, text })
    }

    /// The next parameter, which is null if it was left out.
    #[inline]
    pub(crate) fn required(&mut self) -> Section<'a> {
        self.optional().unwrap_or(Section { cells: &[[tag::NULL as u8; 8]], text: &[] })
    }
}

/// One parameter.
#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    cells: &'a [Cell],
    text: &'a [u8],
}

impl<'a> Section<'a> {
    /// The bytes of a parameter that must be a string or bytes. `field` names it in an error.
    #[inline(always)]
    pub(crate) fn bytes(self, field: &str) -> Result<&'a [u8]> {
        match self.cells.first().map(|cell| parts(cell).0) {
            Some(tag::TEXT | tag::JSON) => Ok(self.text),
            other => Err(not_text(field, other)),
        }
    }

    /// A parameter that must be text.
    #[inline(always)]
    pub(crate) fn text(self, field: &str) -> Result<&'a str> {
        to_text(self.bytes(field)?)
            .ok_or_else(|| Error::invalid_request(format!("`{field}` must be UTF-8")))
    }

    /// The parameter as a value of any shape.
    #[inline]
    pub(crate) fn document(self, builder: &mut Builder, limits: Limits) -> Sent<&mut Document> {
        builder.build(limits, |builder| self.replay(builder))
    }

    fn replay(self, builder: &mut Builder) -> Result<(), Halt> {
        if matches!(self.cells, [only] if parts(only).0 == tag::JSON) {
            return builder.json(self.text);
        }
        let text = to_text(self.text).ok_or_else(damaged)?;
        builder.store(text)?;
        let mut cells = self.cells.iter();
        while let Some(mut cell) = cells.next() {
            let span = |builder: &Builder, len, start| -> Result<Span, Halt> {
                builder.stored(start as usize, len).ok_or_else(damaged)
            };
            // Half of all cells are keys, which this spares the jump below.
            if let (tag::KEY, len, start) = parts(cell) {
                builder.stored_key(span(builder, len, start)?)?;
                cell = cells.next().ok_or_else(damaged)?;
            }
            let (tag, len, operand) = parts(cell);
            let start = operand as usize;
            let word = || text.get(start..).and_then(|rest| rest.get(..len)).ok_or_else(damaged);
            match tag {
                tag::NULL => builder.null(),
                tag::BOOL => builder.bool(operand != 0),
                tag::INTEGER => builder.number(i64::from(operand.cast_signed())),
                tag::FLOAT => builder.float(f64::from_ne_bytes(*cells.next().ok_or_else(damaged)?)),
                tag::DIGITS => builder.digits(word()?),
                tag::TEXT => builder.stored_text(span(builder, len, operand)?),
                tag::LIST => builder.open_list(),
                tag::OBJECT => builder.open_object(),
                tag::CLOSE => builder.close(),
                tag::BROKEN_TEXT => builder.flaw(Flaw::LoneSurrogate),
                tag::BROKEN_KEY => builder.flawed_key(Flaw::LoneSurrogate),
                tag::UNSUPPORTED => builder.flaw(Flaw::Unsupported(word()?.into())),
                // The writer gave up at a limit. Had it been the depth, the builder would have too.
                _ => Err(Halt::TooLarge),
            }?;
        }
        Ok(())
    }
}

#[inline(always)]
fn to_text(bytes: &[u8]) -> Option<&str> {
    if is_ascii(bytes) {
        // SAFETY: ASCII is UTF-8.
        return Some(unsafe { str::from_utf8_unchecked(bytes) });
    }
    simdutf8::basic::from_utf8(bytes).ok()
}

#[cold]
fn not_text(field: &str, tag: Option<u32>) -> Error {
    let fault = match tag {
        Some(tag::BROKEN_TEXT) => Flaw::LoneSurrogate.to_string(),
        Some(tag::NULL..=tag::UNSUPPORTED) => "must be text".to_owned(),
        _ => "is too long".to_owned(),
    };
    Error::invalid_request(format!("`{field}` {fault}"))
}

#[cold]
fn damaged() -> Halt {
    Halt::NotJson("it was damaged on its way from JavaScript".into())
}
