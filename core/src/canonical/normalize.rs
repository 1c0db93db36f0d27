//! `normalize`: text in NFC and trimmed, and keys in NFC.

use std::borrow::Cow;

use super::document::Content;
use super::order::sort_members;
use super::{Document, FieldPath, Flaw, Position, Sent, Span, Trail, flaw};
use crate::text::{is_ascii, nfc};

#[inline]
fn trimmed(text: &str, span: Span) -> Span {
    let bytes = &text.as_bytes()[span.range()];
    if bytes.first().is_none_or(u8::is_ascii_graphic)
        && bytes.last().is_none_or(u8::is_ascii_graphic)
    {
        return span;
    }
    let rest = text[span.range()].trim_start();
    Span::new(span.range().end - rest.len(), rest.trim_end().len())
}

struct Normalizer<'a> {
    document: &'a mut Document,
    /// ASCII is already in NFC.
    is_ascii: bool,
    has_duplicates: bool,
}

impl Normalizer<'_> {
    /// The span of this text in NFC, if that differs.
    #[inline(always)]
    fn composed(&mut self, span: Span) -> Option<Span> {
        if self.is_ascii {
            return None;
        }
        match nfc(self.document.text_at(span)) {
            Cow::Borrowed(_) => None,
            Cow::Owned(composed) => Some(self.document.store(&composed)),
        }
    }

    #[inline(always)]
    fn value(&mut self, index: usize) {
        match self.document.slots[index].content {
            Content::Text(span) => {
                let composed = self.composed(span).unwrap_or(span);
                self.document.slots[index].content =
                    Content::Text(trimmed(&self.document.text, composed));
            }
            Content::List(children) | Content::Object(children) => self.children(children),
            _ => {}
        }
    }

    fn children(&mut self, children: Span) {
        let mut keys_changed = false;
        for index in children.range() {
            if let Some(key) = self.composed(self.document.slots[index].key) {
                self.document.slots[index].key = key;
                keys_changed = true;
            }
            self.value(index);
        }
        let Document { slots, text, .. } = &mut *self.document;
        if keys_changed && sort_members(&mut slots[children.range()], text) {
            self.document.mark_duplicates(children, 0);
            self.has_duplicates = true;
        }
    }
}

impl Document {
    pub(crate) fn normalize_all(&mut self) -> Sent<()> {
        if !is_ascii(&self.text) {
            return self.normalize_at(&[Position(0)]);
        }
        // No key changes, so the values can be taken in any order.
        for slot in &mut self.slots {
            if let Content::Text(span) = &mut slot.content {
                *span = trimmed(&self.text, *span);
            }
        }
        Ok(())
    }

    pub(crate) fn normalize_fields(&mut self, fields: &[FieldPath]) -> Sent<()> {
        // One at a time, since normalizing an object's keys moves its members.
        fields.iter().try_for_each(|field| {
            let mut positions = Vec::new();
            self.root().visit_field(&field.0, &mut |value| positions.push(value.position()));
            self.normalize_at(&positions)
        })
    }

    fn normalize_at(&mut self, positions: &[Position]) -> Sent<()> {
        let mut normalizer =
            Normalizer { is_ascii: is_ascii(&self.text), document: self, has_duplicates: false };
        positions.iter().for_each(|position| normalizer.value(position.0));
        if !normalizer.has_duplicates {
            return Ok(());
        }
        let mut errors = Vec::new();
        flaw::collect(self.root(), &Trail::Root, &[Flaw::DuplicateKey], &mut errors);
        Err(errors)
    }
}
