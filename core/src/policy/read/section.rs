//! Maps with fixed keys. One declaration gives the reader, the suggestions and the JSON Schema.

use serde_json::json;

use super::{Read, Reader, Schema};
use crate::policy::source::{Data, Entry, Node, Word};
use crate::policy::{Diagnostic, DiagnosticCode as Code, Severity};
use crate::text::listed;

/// A map with fixed keys.
pub(in crate::policy) trait Section {
    /// What a message calls it.
    const NOUN: &str;
    const KEYS: &[&str];
    /// What becomes of an unknown key in a workflow file. With `None`, it is the engine's.
    const IN_WORKFLOW: Option<Severity>;
}

/// One key of a section.
pub(in crate::policy) struct Field<T> {
    /// `None` if the key is not given.
    pub(in crate::policy) entry: Option<Box<Entry>>,
    /// `None` also if its value has an error.
    pub(in crate::policy) value: Option<T>,
}

impl<T> Default for Field<T> {
    fn default() -> Self {
        Self { entry: None, value: None }
    }
}

impl<T: Read> Field<T> {
    pub(in crate::policy) fn read(entry: &Entry, reader: &mut Reader) -> Self {
        let value = T::read(&entry.value, entry.key.as_str(), reader);
        Self { entry: Some(Box::new(entry.clone())), value }
    }

    pub(in crate::policy) fn key(&self) -> Option<&Word> {
        self.entry.as_ref().map(|entry| &entry.key)
    }

    pub(in crate::policy) fn is_given(&self) -> bool {
        self.entry.is_some()
    }

    /// Whether the key is given, but its value could not be read.
    pub(in crate::policy) fn is_faulty(&self) -> bool {
        self.is_given() && self.value.is_none()
    }

    /// Warns, if the key is given, that it has no effect for this reason.
    pub(in crate::policy) fn has_no_effect(&self, reason: &str, reader: &mut Reader) {
        if let Some(key) = self.key() {
            reader.warn(Code::NoEffect, key, format!("{} has no effect {reason}", key.quoted()));
        }
    }

    /// Refuses the key, if it is given, with a sentence that begins with its name.
    pub(in crate::policy) fn conflicts(&self, predicate: &str, reader: &mut Reader) {
        if let Some(key) = self.key() {
            reader.error(Code::Conflict, key, format!("{} {predicate}", key.quoted()));
        }
    }
}

/// Offers each entry to `take`, and reports those that it declines.
pub(in crate::policy) fn read_entries<S: Section>(
    node: &Node,
    key: &str,
    reader: &mut Reader,
    mut take: impl FnMut(&Entry, &mut Reader) -> bool,
) -> Option<()> {
    let Data::Map(entries) = &node.data else { return reader.expected(node, key, "a map") };
    let severity = if reader.is_workflow { S::IN_WORKFLOW } else { Some(Severity::Error) };
    for entry in entries.iter() {
        if !take(entry, reader) {
            decline(entry, S::NOUN, S::KEYS, severity, reader);
        }
    }
    Some(())
}

fn decline(
    entry: &Entry,
    noun: &str,
    keys: &[&str],
    severity: Option<Severity>,
    reader: &mut Reader,
) {
    entry.is_ignored.set(true);
    if entry.is_free() {
        return;
    }
    let meant = reader.near_miss(entry.key.as_str(), keys.iter().copied());
    // The engine's keys are left alone, unless one looks like a slip for ours.
    let Some(severity) = severity.or(meant.map(|_| Severity::Warning)) else { return };
    let mut message = format!("{} is not a key of {noun}", entry.key.quoted());
    if severity == Severity::Warning {
        message += ", and is ignored";
    }
    if meant.is_none() {
        message += &format!("; use {}", listed(keys));
    }
    let problem = Diagnostic::error(Code::UnknownKey, &entry.key, message).suggesting(meant);
    reader.add(Diagnostic { severity, ..problem });
}

pub(in crate::policy) fn section_schema(fields: Vec<(&str, &str, Schema)>) -> Schema {
    let described = fields.into_iter().map(|(key, description, mut schema)| {
        schema["description"] = description.trim().into();
        (key, schema)
    });
    json!({
        "type": "object",
        "properties": described.collect::<Schema>(),
        "patternProperties": { "^x-": true },
        "additionalProperties": false,
    })
}

/// Declares a section. A field's comment is what an editor shows for its key.
macro_rules! section {
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $key:literal) => { $key };
    (@in_workflow) => { Some($crate::policy::Severity::Error) };
    (@in_workflow $severity:expr) => { $severity };
    ($(#[$meta:meta])* $vis:vis struct $name:ident($noun:literal $(, in_workflow = $severity:expr)?) {
        $($(#[doc = $doc:literal])+ $field:ident $(as $key:literal)?: $type:ty,)+
    }) => {
        $(#[$meta])*
        #[derive(Default)]
        $vis struct $name {
            $($(#[doc = $doc])+ $vis $field: $crate::policy::read::Field<$type>,)+
        }

        impl $crate::policy::read::Section for $name {
            const NOUN: &str = $noun;
            const KEYS: &[&str] = &[$(section!(@key $field $($key)?)),+];
            const IN_WORKFLOW: Option<$crate::policy::Severity> = section!(@in_workflow $($severity)?);
        }

        impl $crate::policy::read::Read for $name {
            fn read(
                node: &$crate::policy::source::Node,
                key: &str,
                reader: &mut $crate::policy::read::Reader,
            ) -> Option<Self> {
                let mut section = Self::default();
                $crate::policy::read::read_entries::<Self>(node, key, reader, |entry, reader| {
                    match entry.key.as_str() {
                        $(section!(@key $field $($key)?) => {
                            section.$field = $crate::policy::read::Field::read(entry, reader);
                        })+
                        _ => return false,
                    }
                    true
                })?;
                Some(section)
            }

            fn schema() -> $crate::policy::read::Schema {
                $crate::policy::read::section_schema(vec![$((
                    section!(@key $field $($key)?),
                    concat!($($doc),+),
                    <$type as $crate::policy::read::Read>::schema(),
                )),+])
            }
        }
    };
}
pub(in crate::policy) use section;
