//! The way in for every host's values.

use super::document::{Content, Slot};
use super::order::{Placer, sort_members};
use super::{Document, Flaw, InputError, Number, Sent, Span, Trail, View, flaw};
use crate::limits::{MAX_ARGUMENT_BYTES, MAX_DEPTH, MAX_ENVELOPE_BYTES, MAX_ENVELOPE_DEPTH};

/// How large and how deep a value may be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub bytes: usize,
    pub depth: usize,
}

impl Limits {
    /// For arguments, results and other values that an agent or a tool supplies.
    pub const ARGUMENTS: Self = Self { bytes: MAX_ARGUMENT_BYTES, depth: MAX_DEPTH };
    /// For requests and records, which enclose such values.
    pub const ENVELOPE: Self = Self { bytes: MAX_ENVELOPE_BYTES, depth: MAX_ENVELOPE_DEPTH };
}

/// Why a walk over a host's value must stop at once.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Halt {
    TooLarge,
    /// Also what a cycle leads to.
    TooDeep,
    /// Text that is not JSON, with the reason.
    NotJson(Box<str>),
    /// A flaw after which the rest cannot be read.
    Flawed(Box<Flaw>),
}

impl Halt {
    pub(crate) fn to_errors(&self, limits: Limits) -> Vec<InputError> {
        let (code, predicate) = match self {
            Self::TooLarge => {
                ("too_large", format!("is larger than the limit of {} MiB", limits.bytes >> 20))
            }
            Self::TooDeep => (
                "too_deep",
                format!("is nested beyond the limit of {MAX_DEPTH} levels, or contains itself"),
            ),
            Self::NotJson(reason) => ("invalid_json", format!("is not valid JSON: {reason}")),
            Self::Flawed(flaw) => return vec![flaw.at(&Trail::Root)],
        };
        vec![InputError::at(&Trail::Root, code, predicate)]
    }
}

/// A list or object that has been opened.
#[derive(Debug)]
struct Frame {
    key: Span,
    first_child: usize,
    is_object: bool,
    flaw: Option<u32>,
}

/// Builds a [`Document`] from a depth-first walk over a host's value.
///
/// A flaw takes the place of its value and the walk goes on, so that all flaws are reported, in an
/// order that does not depend on the host's. A builder can be used again, and keeps its buffers.
///
/// ```
/// use gatewright_core::canonical::{Builder, Limits};
///
/// let mut builder = Builder::default();
/// let document = builder.build(Limits::ARGUMENTS, |builder| {
///     builder.open_object()?;
///     builder.key("b")?;
///     builder.float(1.0)?;
///     builder.key("a")?;
///     builder.text("x")?;
///     builder.close()
/// });
/// assert_eq!(document.unwrap().to_text(), r#"{"a":"x","b":1}"#);
/// ```
#[derive(Debug)]
pub struct Builder {
    document: Document,
    /// The finished children of every open frame.
    pending: Vec<Slot>,
    frames: Vec<Frame>,
    next_key: Span,
    /// One for the objects inside the root, and one for the root.
    placers: [Placer; 2],
    flaws: Vec<Flaw>,
    /// Never more than the length of the value as JSON.
    least_bytes: usize,
    limits: Limits,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            document: Document::default(),
            pending: Vec::new(),
            frames: Vec::new(),
            next_key: Span::default(),
            placers: Default::default(),
            flaws: Vec::new(),
            least_bytes: 0,
            limits: Limits::ARGUMENTS,
        }
    }
}

impl Builder {
    /// Buffers that grew past this are freed, so that one huge value is not paid for forever.
    const KEPT_BYTES: usize = 8 << 20;

    /// Builds the one value that `walk` describes.
    #[inline]
    pub fn build(
        &mut self,
        limits: Limits,
        walk: impl FnOnce(&mut Self) -> Result<(), Halt>,
    ) -> Sent<&mut Document> {
        self.reset(limits);
        walk(self).map_err(|halt| halt.to_errors(limits))?;
        self.document.slots[0] = self.pending.pop().unwrap_or_default();
        if self.flaws.is_empty() {
            return Ok(&mut self.document);
        }
        let mut errors = Vec::new();
        flaw::collect(self.document.root(), &Trail::Root, &self.flaws, &mut errors);
        Err(errors)
    }

    /// The document that [`Self::build`] last gave.
    #[inline]
    pub fn last_built(&self) -> &Document {
        &self.document
    }

    /// Takes back a document's canonical text, to write the next one's in its place.
    #[inline]
    pub fn recycle(&mut self, mut text: String) {
        text.clear();
        self.document.spare = text;
    }

    #[inline]
    fn reset(&mut self, limits: Limits) {
        if self.least_bytes > Self::KEPT_BYTES / 8 && self.held_bytes() > Self::KEPT_BYTES {
            *self = Self::default();
        }
        self.document.slots.resize(1, Slot::default());
        self.document.text.clear();
        self.pending.clear();
        self.frames.clear();
        self.flaws.clear();
        self.next_key = Span::default();
        self.least_bytes = 0;
        self.limits = limits;
    }

    fn held_bytes(&self) -> usize {
        let slots = self.document.slots.capacity() + self.pending.capacity();
        slots * size_of::<Slot>() + self.document.text.capacity() + self.document.spare.capacity()
    }

    pub(super) fn limits(&self) -> Limits {
        self.limits
    }

    #[inline]
    fn count(&mut self, bytes: usize) -> Result<(), Halt> {
        self.least_bytes += bytes;
        // Every value is counted with a comma, which the root does not have.
        if self.least_bytes > self.limits.bytes + 1 { Err(Halt::TooLarge) } else { Ok(()) }
    }

    #[inline]
    fn push(&mut self, content: Content) -> Result<(), Halt> {
        self.pending.push(Slot { key: std::mem::take(&mut self.next_key), content });
        self.count(2)
    }

    #[inline]
    pub fn null(&mut self) -> Result<(), Halt> {
        self.push(Content::Null)
    }

    #[inline]
    pub fn bool(&mut self, value: bool) -> Result<(), Halt> {
        self.push(Content::Bool(value))
    }

    #[inline]
    pub fn number(&mut self, number: impl Into<Number>) -> Result<(), Halt> {
        self.push(Content::Number(number.into()))
    }

    /// A host's float, which may be NaN or infinite.
    #[inline]
    pub fn float(&mut self, value: f64) -> Result<(), Halt> {
        self.checked_number(Number::from_f64(value))
    }

    /// A number in JSON's notation, such as a host's big integer in decimal.
    pub fn digits(&mut self, text: &str) -> Result<(), Halt> {
        self.checked_number(Number::parse(text))
    }

    #[inline]
    fn checked_number(&mut self, number: Result<Number, Flaw>) -> Result<(), Halt> {
        match number {
            Ok(number) => self.number(number),
            Err(flaw) => self.flaw(flaw),
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> Result<(), Halt> {
        let span = self.store(text)?;
        self.stored_text(span)
    }

    /// The key of the next value.
    #[inline]
    pub fn key(&mut self, key: &str) -> Result<(), Halt> {
        let span = self.store(key)?;
        self.stored_key(span)
    }

    /// Copies text in ahead of its use, so that a host can hand over all its strings at once.
    #[inline]
    pub fn store(&mut self, text: &str) -> Result<Span, Halt> {
        if self.document.text.len() + text.len() > self.limits.bytes {
            return Err(Halt::TooLarge);
        }
        Ok(self.document.store(text))
    }

    /// A run of the text stored so far, if it holds whole characters.
    #[inline]
    pub fn stored(&self, start: usize, len: usize) -> Option<Span> {
        self.document.text.get(start..start.checked_add(len)?).map(|_| Span::new(start, len))
    }

    #[inline]
    pub fn stored_text(&mut self, span: Span) -> Result<(), Halt> {
        self.least_bytes += span.len() + 1;
        self.push(Content::Text(span))
    }

    #[inline]
    pub fn stored_key(&mut self, span: Span) -> Result<(), Halt> {
        self.next_key = span;
        self.count(span.len() + 3)
    }

    /// Stands in for a value that JSON cannot hold.
    #[cold]
    pub fn flaw(&mut self, flaw: Flaw) -> Result<(), Halt> {
        let index = self.record(flaw);
        self.push(Content::Flawed(index))
    }

    /// Marks the open object as flawed by a key, whose member the walk then leaves out.
    #[cold]
    pub fn flawed_key(&mut self, flaw: Flaw) -> Result<(), Halt> {
        let index = self.record(flaw);
        self.frames.last_mut().ok_or_else(unbalanced)?.flaw.get_or_insert(index);
        self.count(4)
    }

    fn record(&mut self, flaw: Flaw) -> u32 {
        if self.flaws.last() != Some(&flaw) {
            self.flaws.push(flaw);
        }
        self.flaws.len() as u32 - 1
    }

    #[inline]
    pub fn open_list(&mut self) -> Result<(), Halt> {
        self.open(false)
    }

    #[inline]
    pub fn open_object(&mut self) -> Result<(), Halt> {
        self.open(true)
    }

    #[inline]
    fn open(&mut self, is_object: bool) -> Result<(), Halt> {
        if self.frames.len() >= self.limits.depth {
            return Err(Halt::TooDeep);
        }
        let key = std::mem::take(&mut self.next_key);
        self.frames.push(Frame { key, first_child: self.pending.len(), is_object, flaw: None });
        Ok(())
    }

    /// Ends the innermost open list or object.
    #[inline]
    pub fn close(&mut self) -> Result<(), Halt> {
        let frame = self.frames.pop().ok_or_else(unbalanced)?;
        let children = &mut self.pending[frame.first_child..];
        let Document { slots, text, .. } = &mut self.document;
        let span = Span::new(slots.len(), children.len());
        let mut has_duplicates = false;
        let placer = &mut self.placers[usize::from(self.frames.is_empty())];
        if !frame.is_object || placer.place(children, text, slots).is_none() {
            has_duplicates = frame.is_object && sort_members(children, text);
            slots.extend_from_slice(children);
        }
        self.pending.truncate(frame.first_child);
        if has_duplicates {
            let index = self.record(Flaw::DuplicateKey);
            self.document.mark_duplicates(span, index);
        }
        self.next_key = frame.key;
        self.push(match frame.flaw {
            Some(index) => Content::Flawed(index),
            None if frame.is_object => Content::Object(span),
            None => Content::List(span),
        })
    }

    /// Copies a value from another document.
    pub fn value(&mut self, value: View<'_>) -> Result<(), Halt> {
        match value {
            View::Null => self.null(),
            View::Bool(value) => self.bool(value),
            View::Number(number) => self.number(number),
            View::Text(text) => self.text(text),
            View::List(mut items) => {
                self.open_list()?;
                items.try_for_each(|item| self.value(item.view()))?;
                self.close()
            }
            View::Object(members) => {
                self.open_object()?;
                for member in members {
                    self.key(member.key())?;
                    self.value(member.view())?;
                }
                self.close()
            }
        }
    }
}

#[cold]
fn unbalanced() -> Halt {
    Halt::NotJson("a list or object ends that did not begin".into())
}

impl Document {
    /// Builds one document, for callers that have no [`Builder`] to reuse.
    pub fn build(limits: Limits, walk: impl FnOnce(&mut Builder) -> Result<(), Halt>) -> Sent {
        let mut builder = Builder::default();
        builder.build(limits, walk)?;
        Ok(builder.document)
    }

    #[cold]
    pub(super) fn mark_duplicates(&mut self, members: Span, flaw_index: u32) {
        for second in members.range().skip(1) {
            if self.text_at(self.slots[second - 1].key) == self.text_at(self.slots[second].key) {
                self.slots[second - 1].content = Content::Flawed(flaw_index);
                self.slots[second].content = Content::Flawed(flaw_index);
            }
        }
    }
}
