//! The one exact form of a value: RFC 8785 JSON, with integers that are never rounded.
//!
//! A host feeds its value to a [`Builder`], which gives a [`Document`]. Rules and schemas read a
//! document in place, through [`Value`]. Its text is kept as [`Json`], and hashed to a [`Digest`].

mod builder;
mod compare;
mod decimal;
mod digest;
mod document;
mod flaw;
mod json;
mod normalize;
mod number;
mod order;
mod parse;
mod path;
mod quantity;
mod select;
mod write;

pub use builder::{Builder, Halt, Limits};
pub(crate) use decimal::Decimal;
pub use digest::Digest;
pub(crate) use document::Position;
pub use document::{Children, Document, Span, Value, View};
pub use flaw::{Flaw, InputError};
pub use json::Json;
pub(crate) use json::Scratch;
pub use number::Number;
pub(crate) use path::{FieldPath, Trail};
pub use quantity::Quantity;

/// A value as a host sent it: a document, or the reasons that it has no canonical form.
pub type Sent<D = Document> = Result<D, Vec<InputError>>;

/// The canonical text of a value. With `normalize`, its text is first put in NFC and trimmed.
pub fn canonicalize(value: Sent<&mut Document>, normalize: bool) -> crate::Result<String> {
    let text = value.and_then(|document| {
        if normalize {
            document.normalize_all()?;
        }
        document.to_limited_text()
    });
    text.map_err(|errors| {
        crate::Error::from_input_errors(crate::ErrorCode::InvalidArguments, errors)
    })
}

/// The SHA-256 of a value's canonical text.
pub fn fingerprint(value: Sent<&mut Document>, normalize: bool) -> crate::Result<Digest> {
    canonicalize(value, normalize).map(Digest::of)
}
