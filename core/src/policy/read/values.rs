//! The kinds of value that sections are made of.

use serde_json::json;

use super::{Read, Reader, Schema};
use crate::Keyword;
use crate::canonical::{Document, FieldPath};
use crate::limits::{MAX_NAME_BYTES, MAX_SECONDS};
use crate::policy::source::{Data, Node, Word};
use crate::policy::{Diagnostic, DiagnosticCode as Code};
use crate::text::{listed, quoted};

impl Read for Node {
    fn read(node: &Node, _: &str, _: &mut Reader) -> Option<Self> {
        Some(node.clone())
    }

    fn schema() -> Schema {
        json!({})
    }
}

impl Read for Document {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        if let Data::Empty = node.data { reader.empty(node, key) } else { Some(node.to_document()) }
    }

    fn schema() -> Schema {
        json!({})
    }
}

impl Read for bool {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Data::Bool(value) = node.data else {
            return reader.expected(node, key, "true or false");
        };
        Some(value)
    }

    fn schema() -> Schema {
        json!({ "type": "boolean" })
    }
}

/// Text of any length.
pub(in crate::policy) struct Prose(pub(in crate::policy) Word);

impl Read for Prose {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        match node.data {
            Data::Text(_) => Some(Self(node.word())),
            Data::Bool(_) | Data::Number(_) => reader.expected(node, key, "text in quotes"),
            _ => reader.expected(node, key, "text"),
        }
    }

    fn schema() -> Schema {
        json!({ "type": "string" })
    }
}

/// A name.
impl Read for Word {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Prose(word) = Prose::read(node, key, reader)?;
        if word.text.len() > MAX_NAME_BYTES {
            let message = format!("this name is longer than the limit of {MAX_NAME_BYTES} bytes");
            return reader.refuse(Code::Limit, node, message);
        }
        if word.text.trim().is_empty() {
            return reader.refuse(
                Code::EmptyValue,
                node,
                format!("a name in {} is blank", quoted(key)),
            );
        }
        Some(word)
    }

    fn schema() -> Schema {
        json!({ "type": "string", "minLength": 1 })
    }
}

impl Read for (Word, FieldPath) {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let word = Word::read(node, key, reader)?;
        let Some(path) = FieldPath::parse(word.as_str()) else {
            let message = format!("{} is not a path such as `order.lines[0].sku`", word.quoted());
            return reader.refuse(Code::InvalidPath, node, message);
        };
        Some((word, path))
    }

    fn schema() -> Schema {
        Word::schema()
    }
}

/// A whole number from 1 to `MAX`.
#[derive(Clone, Copy)]
pub(in crate::policy) struct Count<const MAX: u64 = { u32::MAX as u64 }>(pub(in crate::policy) u64);

pub(in crate::policy) type Seconds = Count<MAX_SECONDS>;

impl<const MAX: u64> Read for Count<MAX> {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Data::Number(number) = node.data else {
            return reader.expected(node, key, "a whole number above 0");
        };
        let whole = number.as_integer().and_then(|whole| u64::try_from(whole).ok());
        whole.filter(|whole| (1..=MAX).contains(whole)).map(Self).or_else(|| {
            let range =
                if MAX == 1 { "1".into() } else { format!("a whole number from 1 to {MAX}") };
            let message = format!("{} must be {range}, not {number}", quoted(key));
            reader.refuse(Code::InvalidValue, node, message)
        })
    }

    fn schema() -> Schema {
        json!({ "type": "integer", "minimum": 1, "maximum": MAX })
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Data::List(items) = &node.data else { return reader.expected(node, key, "a list") };
        Some(items.iter().filter_map(|item| T::read(item, key, reader)).collect())
    }

    fn schema() -> Schema {
        json!({ "type": "array", "items": T::schema() })
    }
}

/// A list with at least one item.
pub(in crate::policy) struct Filled<T>(pub(in crate::policy) Vec<T>);

impl<T: Read> Read for Filled<T> {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        match &node.data {
            Data::List(items) if items.is_empty() => reader.empty(node, key),
            _ => Vec::read(node, key, reader).filter(|items| !items.is_empty()).map(Self),
        }
    }

    fn schema() -> Schema {
        json!({ "type": "array", "items": T::schema(), "minItems": 1 })
    }
}

/// One value, or a list with at least one.
#[derive(Debug)]
pub(in crate::policy) struct OneOrMore<T>(pub(in crate::policy) Vec<T>);

impl<T: Read> Read for OneOrMore<T> {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        Some(Self(match node.data {
            Data::List(_) => Filled::read(node, key, reader)?.0,
            _ => vec![T::read(node, key, reader)?],
        }))
    }

    fn schema() -> Schema {
        json!({ "anyOf": [T::schema(), Filled::<T>::schema()] })
    }
}

/// A value that may be left empty, since that permits nothing.
#[derive(Default)]
pub(in crate::policy) struct OrEmpty<T>(pub(in crate::policy) T);

impl<T: Read + Default> Read for OrEmpty<T> {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        match node.data {
            Data::Empty | Data::Null => Some(Self::default()),
            _ => T::read(node, key, reader).map(Self),
        }
    }

    fn schema() -> Schema {
        json!({ "anyOf": [T::schema(), { "type": "null" }] })
    }
}

/// A value with the node that it was read from.
pub(in crate::policy) struct Sourced<T> {
    pub(in crate::policy) node: Node,
    pub(in crate::policy) value: T,
    /// No part of it has an error.
    pub(in crate::policy) is_sound: bool,
}

impl<T: Read> Read for Sourced<T> {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let errors_before = reader.errors.len();
        let value = T::read(node, key, reader)?;
        Some(Self { node: node.clone(), value, is_sound: reader.errors.len() == errors_before })
    }

    fn schema() -> Schema {
        T::schema()
    }
}

/// A map whose keys are names that the author chooses, in their sorted order.
pub(in crate::policy) struct Named<T>(pub(in crate::policy) Vec<(Word, T)>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Read> Read for Named<T> {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Data::Map(entries) = &node.data else { return reader.expected(node, key, "a map") };
        let named = entries.iter().filter_map(|entry| {
            let name = Node { spot: entry.key.spot, data: Data::Text(entry.key.text.clone()) };
            Word::read(&name, key, reader).zip(T::read(&entry.value, entry.key.as_str(), reader))
        });
        Some(Self(named.collect()))
    }

    fn schema() -> Schema {
        json!({ "type": "object", "additionalProperties": T::schema() })
    }
}

impl Reader {
    pub(in crate::policy) fn keyword<K: Keyword>(&mut self, node: &Node, key: &str) -> Option<K> {
        let Data::Text(text) = &node.data else {
            return self.expected(node, key, &listed(K::words()));
        };
        K::parse(text).or_else(|| {
            let message =
                format!("{} must be {}, not {}", quoted(key), listed(K::words()), quoted(text));
            let problem = Diagnostic::error(Code::InvalidValue, &node.word(), message);
            self.add(problem.suggesting(self.near_miss(text, K::words())));
            None
        })
    }
}

macro_rules! read_keywords {
    ($($type:ty),+) => {$(
        impl $crate::policy::read::Read for $type {
            fn read(
                node: &$crate::policy::source::Node,
                key: &str,
                reader: &mut $crate::policy::read::Reader,
            ) -> Option<Self> {
                reader.keyword(node, key)
            }

            fn schema() -> $crate::policy::read::Schema {
                serde_json::json!({ "enum": <Self as $crate::Keyword>::words().collect::<Vec<_>>() })
            }
        }
    )+};
}
pub(in crate::policy) use read_keywords;

impl<const MAX: u64> super::Field<Count<MAX>> {
    pub(in crate::policy) fn get(&self) -> Option<u64> {
        self.value.map(|Count(count)| count)
    }
}
