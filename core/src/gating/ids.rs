//! Ids: the epoch of the runtime that minted one, and a number that its store gave out.

use core::fmt::NumBuffer;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// What tells one runtime's ids from every other's.
pub(crate) type Epoch = [u8; 16];

macro_rules! ids {
    ($($(#[$meta:meta])* $name:ident = $prefix:literal,)+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
        #[cfg_attr(feature = "schemars", schemars(with = "String", inline))]
        pub struct $name {
            pub(crate) epoch: Epoch,
            pub(crate) serial: u64,
        }

        impl $name {
            pub(crate) const PREFIX: &str = $prefix;

            pub(crate) fn parse(text: &str) -> Option<Self> {
                parse(text.strip_prefix(Self::PREFIX)?).map(|(epoch, serial)| Self { epoch, serial })
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(Self::PREFIX)?;
                f.write_str(const_hex::Buffer::<16>::new().format(&self.epoch))?;
                f.write_str("-")?;
                f.write_str(self.serial.format_into(&mut NumBuffer::new()))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                id.to_string()
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::parse(&String::deserialize(deserializer)?)
                    .ok_or_else(|| serde::de::Error::custom(concat!("expected `", $prefix, "…`")))
            }
        }
    )+};
}

ids! {
    /// Names one tool call, through all its retries.
    ExecutionId = "gate-execution-",
    /// Names what the audit is about: a call, an action, a step or a change of settings.
    ActionId = "gate-action-",
    /// Names one gate.
    PendingId = "gate-pending-",
    /// Names one audit entry, and serves as a cursor.
    AuditId = "gate-audit-",
    /// Names one bearer token, and is no secret.
    TokenId = "gate-token-",
}

/// Takes only the spelling that we write, since an id may be used downstream to find duplicates.
fn parse(text: &str) -> Option<(Epoch, u64)> {
    let (hex, digits) = text.split_once('-')?;
    let (epoch, serial): (Epoch, u64) =
        (const_hex::decode_to_array(hex).ok()?, digits.parse().ok()?);
    let is_ours = *const_hex::Buffer::<16>::new().format(&epoch) == *hex
        && serial.format_into(&mut NumBuffer::new()) == digits;
    is_ours.then_some((epoch, serial))
}

impl ExecutionId {
    pub(crate) fn action_id(self) -> ActionId {
        ActionId { epoch: self.epoch, serial: self.serial }
    }
}
