//! Parts that many requests share, and the limits on their text.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::canonical::{Document, Json, Sent};
use crate::limits::{MAX_GROUPS, MAX_NAME_BYTES, MAX_NOTE_BYTES};
use crate::{Error, Result};

/// The conversation that a request came from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Origin {
    // In canonical order, for the audit's hash.
    pub conversation_id: Option<String>,
    /// Whose conversation it is. Viewers can be limited to some identities.
    pub identity: String,
    pub interaction_id: Option<String>,
}

impl Origin {
    pub(super) fn check(origin: Option<&Self>) -> Result<()> {
        origin.map_or(Ok(()), |origin| {
            check_name("origin.identity", &origin.identity)?;
            check_name("origin.conversation_id", &origin.conversation_id)?;
            check_name("origin.interaction_id", &origin.interaction_id)
        })
    }

    /// Whether a viewer who is limited to some identities may see what came from `origin`.
    pub fn is_visible(origin: Option<&Self>, identities: Option<&[String]>) -> bool {
        origin
            .zip(identities)
            .is_none_or(|(origin, identities)| identities.contains(&origin.identity))
    }
}

/// A value from an agent or a tool. If it has no canonical form, that is an outcome and no error.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schemars", schemars(with = "serde_json::Value", inline))]
pub struct Supplied(pub Sent);

impl Supplied {
    /// A call's arguments, from whichever of `args` and `args_json` it gives.
    pub(crate) fn arguments(args: Option<Self>, args_json: Option<String>) -> Result<Sent> {
        Ok(match (args, args_json) {
            (Some(_), Some(_)) => {
                return Err(Error::invalid_request("give `args` or `args_json`, not both"));
            }
            (Some(Supplied(args)), None) => args,
            (None, Some(json)) => Document::parse(json),
            (None, None) => Ok(Document::empty_object()),
        })
    }

    /// The value that some JSON text holds.
    pub fn parse(json: impl AsRef<[u8]>) -> Self {
        Self(Document::parse(json))
    }
}

impl From<serde_json::Value> for Supplied {
    fn from(value: serde_json::Value) -> Self {
        Self::parse(value.to_string())
    }
}

impl From<Json> for Supplied {
    fn from(json: Json) -> Self {
        Self(Ok(json.to_document()))
    }
}

impl<'de> Deserialize<'de> for Supplied {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::parse(Box::<RawValue>::deserialize(deserializer)?.get()))
    }
}

pub(super) fn check_name<'a>(field: &str, name: impl Into<Text<'a>>) -> Result<()> {
    let name = name.into();
    if name.0.is_some_and(|name| name.trim().is_empty()) {
        return Err(Error::invalid_request(format!("`{field}` is blank")));
    }
    name.check_length(field, MAX_NAME_BYTES)
}

pub(super) fn check_note<'a>(field: &str, note: impl Into<Text<'a>>) -> Result<()> {
    note.into().check_length(field, MAX_NOTE_BYTES)
}

pub(super) fn check_groups(groups: &[String]) -> Result<()> {
    if groups.len() > MAX_GROUPS {
        let message = format!("`groups` has more than the limit of {MAX_GROUPS} names");
        return Err(Error::invalid_request(message));
    }
    groups.iter().try_for_each(|group| check_name("groups", group))
}

/// A field's text, whether it is required or optional.
pub(super) struct Text<'a>(Option<&'a str>);

impl Text<'_> {
    fn check_length(&self, field: &str, limit: usize) -> Result<()> {
        if self.0.is_some_and(|text| text.len() > limit) {
            let message = format!("`{field}` is longer than the limit of {limit} bytes");
            return Err(Error::invalid_request(message));
        }
        Ok(())
    }
}

impl<'a> From<&'a String> for Text<'a> {
    fn from(text: &'a String) -> Self {
        Self(Some(text))
    }
}

impl<'a> From<&'a Option<String>> for Text<'a> {
    fn from(text: &'a Option<String>) -> Self {
        Self(text.as_deref())
    }
}

/// For text that must be recorded whatever its length.
pub(super) fn clipped(mut text: String, limit: usize) -> String {
    if text.len() > limit {
        text.truncate(text.floor_char_boundary(limit - '…'.len_utf8()));
        text.push('…');
        text.shrink_to_fit();
    }
    text
}
