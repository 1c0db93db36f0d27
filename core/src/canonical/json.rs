//! Canonical text that is kept: arguments, results and other values of any shape.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Builder, Digest, Document, InputError, Limits, Sent};
use crate::{Error, ErrorCode};

/// Any JSON value, held as its canonical text. Clones share the text.
#[derive(Clone)]
#[cfg_attr(
    feature = "schemars",
    derive(schemars::JsonSchema),
    schemars(with = "serde_json::Value", inline)
)]
pub struct Json(Arc<RawValue>);

/// Buffers that serve for one record after another.
#[derive(Default)]
pub(crate) struct Scratch {
    text: Vec<u8>,
    builder: Builder,
}

impl Scratch {
    pub(crate) fn json_of(&mut self, record: &impl Serialize) -> crate::Result<Json> {
        self.text.clear();
        serde_json::to_writer(&mut self.text, record).map_err(Error::internal)?;
        let document = (self.builder.build(Limits::ENVELOPE, |builder| builder.json(&self.text)))
            .map_err(|errors| Error::from_input_errors(ErrorCode::Internal, errors))?;
        Ok(Json::from(&*document))
    }
}

impl Json {
    /// Reads JSON text.
    pub fn parse(json: impl AsRef<[u8]>) -> crate::Result<Self> {
        Document::parse(json)
            .and_then(|document| Self::limited(&document))
            .map_err(|errors| Error::from_input_errors(ErrorCode::InvalidArguments, errors))
    }

    /// The canonical form of one of this crate's records or answers.
    pub fn of(record: &impl Serialize) -> crate::Result<Self> {
        Scratch::default().json_of(record)
    }

    pub(crate) fn limited(document: &Document) -> Sent<Self> {
        document.to_limited_text().map(Self::from_canonical)
    }

    /// `text` must be what a [`Document`] wrote.
    pub(crate) fn from_canonical(text: String) -> Self {
        // SAFETY: a document writes one JSON value, with no space around it.
        Self(unsafe { RawValue::from_string_unchecked(text) }.into())
    }

    /// The canonical text.
    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    /// The SHA-256 of the text.
    pub fn fingerprint(&self) -> Digest {
        Digest::of(self.as_str())
    }

    /// The value, in a form that can be walked.
    pub fn to_document(&self) -> Document {
        // Canonical text always parses.
        Document::build(Limits::ENVELOPE, |builder| builder.json(self.as_str().as_bytes()))
            .unwrap_or_default()
    }

    /// The value as one of the caller's types.
    pub fn to_typed<T: serde::de::DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.as_str())
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Json {}

impl From<&Document> for Json {
    fn from(document: &Document) -> Self {
        Self::from_canonical(document.to_text())
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Document::parse(Box::<RawValue>::deserialize(deserializer)?.get())
            .and_then(|document| Self::limited(&document))
            .map_err(|errors| serde::de::Error::custom(InputError::summary(&errors)))
    }
}
