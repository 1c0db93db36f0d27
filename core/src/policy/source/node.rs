//! The values of a file, each with its place.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use crate::canonical::{Builder, Digest, Document, Halt, Limits, Number};
use crate::policy::DiagnosticCode as Code;
use crate::policy::read::Reader;
use crate::text::quoted;

/// A line and a column in characters, both counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Spot {
    pub(crate) line: u32,
    pub(crate) column: u32,
}

impl Spot {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    pub(super) fn after(self, utf8: &[u8]) -> Self {
        utf8.iter().fold(self, |spot, byte| match byte {
            b'\n' => Self { line: spot.line + 1, column: 1 },
            0x80..=0xbf => spot,
            _ => Self { column: spot.column + 1, ..spot },
        })
    }
}

/// Text from a file, and where it stands.
#[derive(Debug, Clone)]
pub(crate) struct Word {
    pub(crate) text: Arc<str>,
    pub(crate) spot: Spot,
}

impl Word {
    pub(crate) fn blank(spot: Spot) -> Self {
        Self { text: Arc::default(), spot }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    pub(crate) fn quoted(&self) -> String {
        quoted(&self.text)
    }
}

/// A value in a file. Clones share their content.
#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub(crate) spot: Spot,
    pub(crate) data: Data,
}

#[derive(Debug, Clone)]
pub(crate) enum Data {
    /// Nothing is written here, which YAML takes for null but is more often an oversight.
    Empty,
    Null,
    Bool(bool),
    Number(Number),
    Text(Arc<str>),
    List(Rc<[Node]>),
    /// In the order of the keys, so that layout changes nothing.
    Map(Rc<[Entry]>),
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) key: Word,
    pub(crate) value: Node,
    /// Set by reading, on an entry that is no part of the policy's meaning.
    pub(crate) is_ignored: Cell<bool>,
}

impl Entry {
    pub(super) fn new(key: Word, mut value: Node) -> Self {
        if let Data::Empty = value.data {
            value.spot = key.spot;
        }
        Self { key, value, is_ignored: Cell::new(false) }
    }

    /// Whether it is the author's own, such as a place for anchors.
    pub(crate) fn is_free(&self) -> bool {
        self.key.text.starts_with("x-")
    }
}

impl Data {
    /// A map of `entries`, and of those of `merged` whose keys are still free.
    pub(super) fn map(mut entries: Vec<Entry>, merged: Vec<Entry>, reader: &mut Reader) -> Self {
        let sort = |entries: &mut Vec<Entry>| entries.sort_by(|a, b| a.key.text.cmp(&b.key.text));
        sort(&mut entries);
        for [first, again] in entries.array_windows() {
            if first.key.text == again.key.text {
                let (key, line) = (again.key.quoted(), first.key.spot.line);
                let message = format!("{key} is already given on line {line}; keep one of them");
                reader.error(Code::DuplicateKey, &again.key, message);
            }
        }
        if !merged.is_empty() {
            entries.extend(merged);
            sort(&mut entries);
        }
        entries.dedup_by(|later, earlier| later.key.text == earlier.key.text);
        Self::Map(entries.into())
    }
}

impl Node {
    /// The entries of a map. Anything else has none.
    pub(crate) fn entries(&self) -> &[Entry] {
        if let Data::Map(entries) = &self.data { entries } else { &[] }
    }

    /// A map's value by its key, or a list's item by its index.
    pub(crate) fn get(&self, name: &str) -> Option<&Self> {
        if let Data::List(items) = &self.data {
            return items.get(name.parse::<usize>().ok()?);
        }
        self.entries().iter().find(|entry| entry.key.as_str() == name).map(|entry| &entry.value)
    }

    /// What a diagnostic about this value points at.
    pub(crate) fn word(&self) -> Word {
        let text = match &self.data {
            Data::Text(text) => text.clone(),
            Data::Bool(value) => value.to_string().into(),
            Data::Number(number) => number.to_string().into(),
            _ => Arc::default(),
        };
        Word { text, spot: self.spot }
    }

    pub(crate) fn to_document(&self) -> Document {
        // A file's limits are narrower than these.
        Document::build(Limits::ENVELOPE, |builder| self.build(builder)).unwrap_or_default()
    }

    fn build(&self, builder: &mut Builder) -> Result<(), Halt> {
        match &self.data {
            Data::Empty | Data::Null => builder.null(),
            Data::Bool(value) => builder.bool(*value),
            Data::Number(number) => builder.number(*number),
            Data::Text(text) => builder.text(text),
            Data::List(items) => {
                builder.open_list()?;
                items.iter().try_for_each(|item| item.build(builder))?;
                builder.close()
            }
            Data::Map(entries) => {
                builder.open_object()?;
                for entry in entries.iter() {
                    builder.key(&entry.key.text)?;
                    entry.value.build(builder)?;
                }
                builder.close()
            }
        }
    }

    /// A hash of what this value says, once it has been read.
    pub(crate) fn meaning(&self) -> Digest {
        let mut bytes = Vec::with_capacity(512);
        self.write_meaning(&mut bytes);
        Digest::of(bytes)
    }

    fn write_meaning(&self, out: &mut Vec<u8>) {
        // No UTF-8 holds this byte, so no text can imitate it.
        const END: u8 = 0xff;
        let mut write = |tag: u8, text: &str| {
            out.push(tag);
            out.extend_from_slice(text.as_bytes());
        };
        match &self.data {
            Data::Empty | Data::Null => write(b'~', ""),
            Data::Bool(value) => write(if *value { b't' } else { b'f' }, ""),
            Data::Number(number) => write(b'#', &number.to_string()),
            Data::Text(text) => write(b'"', text),
            Data::List(items) => {
                out.push(b'[');
                items.iter().for_each(|item| item.write_meaning(out));
            }
            Data::Map(entries) => {
                out.push(b'{');
                for entry in entries.iter().filter(|entry| !entry.is_ignored.get()) {
                    out.push(b':');
                    out.extend_from_slice(entry.key.text.as_bytes());
                    out.push(END);
                    entry.value.write_meaning(out);
                }
            }
        }
        out.push(END);
    }
}
