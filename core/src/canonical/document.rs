//! A JSON value in two flat buffers, with every object's members in canonical order.

use std::ops::Range;

use super::Number;
use super::order::key_order;
use crate::text::same_bytes;

/// A run of a document's text, or of its slots. It is one word, since a processor stalls on
/// reading back as one what it has just written as two.
#[derive(Debug, Clone, Copy, Default)]
pub struct Span(u64);

impl Span {
    #[inline]
    pub(super) fn new(start: usize, len: usize) -> Self {
        // The builder's size limit keeps both far below 4 GiB.
        Self((len as u64) << 32 | start as u64)
    }

    #[inline]
    pub(super) fn start(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline]
    pub(super) fn len(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.start()..self.start() + self.len()
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Content {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    Text(Span),
    List(Span),
    Object(Span),
    /// An index into the builder's flaws. No finished document has one.
    Flawed(u32),
}

/// A value, with its key if it is a member of an object.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Slot {
    pub(super) key: Span,
    pub(super) content: Content,
}

/// Where a value is in its document, so that it can be replaced after a search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position(pub(super) usize);

/// A value with a canonical form.
#[derive(Debug, Clone)]
pub struct Document {
    /// The root, then the children of each list and object, side by side.
    pub(super) slots: Vec<Slot>,
    pub(super) text: String,
    /// An empty buffer for the canonical text.
    pub(super) spare: String,
}

impl Default for Document {
    /// `null`.
    fn default() -> Self {
        Self { slots: vec![Slot::default()], text: String::new(), spare: String::new() }
    }
}

impl Document {
    /// `{}`.
    pub fn empty_object() -> Self {
        let mut document = Self::default();
        document.slots[0].content = Content::Object(Span::default());
        document
    }

    /// The whole value.
    #[inline]
    pub fn root(&self) -> Value<'_> {
        Value { document: self, slot: &self.slots[0] }
    }

    /// How many values there are, at all levels.
    pub(crate) fn value_count(&self) -> usize {
        self.slots.len()
    }

    /// Every number, at all levels.
    #[inline]
    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        self.slots.iter().filter_map(|slot| match slot.content {
            Content::Number(number) => Some(number),
            _ => None,
        })
    }

    /// Puts a scalar in the place of a value.
    pub(crate) fn replace(&mut self, position: Position, scalar: View<'_>) {
        self.slots[position.0].content = match scalar {
            View::Bool(value) => Content::Bool(value),
            View::Number(number) => Content::Number(number),
            View::Text(text) => Content::Text(self.store(text)),
            View::Null | View::List(_) | View::Object(_) => Content::Null,
        };
    }

    #[inline]
    pub(super) fn store(&mut self, text: &str) -> Span {
        let span = Span::new(self.text.len(), text.len());
        self.text.push_str(text);
        span
    }

    #[inline]
    pub(super) fn text_at(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }
}

/// A handle on one value of a document.
#[derive(Debug, Clone, Copy)]
pub struct Value<'a> {
    pub(super) document: &'a Document,
    pub(super) slot: &'a Slot,
}

/// What a value is.
#[derive(Debug, Clone, Copy)]
pub enum View<'a> {
    Null,
    Bool(bool),
    Number(Number),
    Text(&'a str),
    List(Children<'a>),
    Object(Children<'a>),
}

impl<'a> Value<'a> {
    /// What the value is.
    #[inline(always)]
    pub fn view(self) -> View<'a> {
        let children = |span: Span| Children {
            document: self.document,
            slots: &self.document.slots[span.range()],
        };
        match self.slot.content {
            Content::Null | Content::Flawed(_) => View::Null,
            Content::Bool(value) => View::Bool(value),
            Content::Number(number) => View::Number(number),
            Content::Text(span) => View::Text(self.document.text_at(span)),
            Content::List(span) => View::List(children(span)),
            Content::Object(span) => View::Object(children(span)),
        }
    }

    /// The value's key in its object. It is empty for the root and for a list's items.
    #[inline]
    pub fn key(self) -> &'a str {
        self.document.text_at(self.slot.key)
    }

    #[inline(always)]
    pub(crate) fn has_key(self, key: &str) -> bool {
        self.slot.key.len() == key.len() && same_bytes(self.key_bytes(), key.as_bytes())
    }

    #[inline]
    fn key_bytes(self) -> &'a [u8] {
        &self.document.text.as_bytes()[self.slot.key.range()]
    }

    #[inline]
    pub(crate) fn is_text(self) -> bool {
        matches!(self.slot.content, Content::Text(_))
    }

    #[inline]
    pub(crate) fn is_container(self) -> bool {
        matches!(self.slot.content, Content::List(_) | Content::Object(_))
    }

    /// How many lists and objects enclose one another in it.
    pub(crate) fn depth(self) -> usize {
        match self.view() {
            View::List(children) | View::Object(children) => {
                1 + children.map(Self::depth).max().unwrap_or(0)
            }
            _ => 0,
        }
    }

    pub(crate) fn position(self) -> Position {
        let offset = std::ptr::from_ref(self.slot).addr() - self.document.slots.as_ptr().addr();
        Position(offset / size_of::<Slot>())
    }

    /// A number that no other live value has.
    #[inline]
    pub(crate) fn address(self) -> usize {
        std::ptr::from_ref(self.slot).addr()
    }
}

impl<'a> View<'a> {
    /// An object's member by its key, or a list's item by its index in decimal.
    #[inline(always)]
    pub fn child(self, name: &str) -> Option<Value<'a>> {
        match self {
            Self::Object(members) => members.member(name),
            Self::List(items) => items.item(name.parse().ok()?),
            _ => None,
        }
    }

    /// What kind of value this is, for a message.
    pub(crate) fn kind(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::Text(_) => "text",
            Self::List(_) => "a list",
            Self::Object(_) => "an object",
        }
    }

    pub(crate) fn to_serde(self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(value) => value.into(),
            Self::Number(number) => number.to_serde().into(),
            Self::Text(text) => text.into(),
            Self::List(items) => items.map(|item| item.view().to_serde()).collect(),
            Self::Object(members) => {
                members.map(|member| (member.key(), member.view().to_serde())).collect()
            }
        }
    }
}

/// The items of a list, or the members of an object in canonical order.
#[derive(Debug, Clone, Copy)]
pub struct Children<'a> {
    document: &'a Document,
    slots: &'a [Slot],
}

impl<'a> Children<'a> {
    /// Up to here, comparing lengths one by one is quicker than a binary search.
    const FEW: usize = 16;

    #[inline]
    fn item(self, index: usize) -> Option<Value<'a>> {
        self.slots.get(index).map(|slot| Value { document: self.document, slot })
    }

    /// The member of an object that has this key.
    #[inline(always)]
    #[expect(clippy::manual_find, reason = "`find` is not inlined, which doubles its time")]
    pub fn member(self, key: &str) -> Option<Value<'a>> {
        if self.slots.len() > Self::FEW {
            return self.search(key);
        }
        for member in self {
            if member.has_key(key) {
                return Some(member);
            }
        }
        None
    }

    #[inline(never)]
    fn search(self, key: &str) -> Option<Value<'a>> {
        let key_of = |slot| Value { document: self.document, slot }.key_bytes();
        self.item(self.slots.binary_search_by(|slot| key_order(key_of(slot), key.as_bytes())).ok()?)
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Value<'a>> {
        let slot = self.slots.split_off_first()?;
        Some(Value { document: self.document, slot })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.slots.len(), Some(self.slots.len()))
    }
}

impl ExactSizeIterator for Children<'_> {}
