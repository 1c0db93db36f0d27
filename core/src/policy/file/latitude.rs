//! What a gate lets an approver do beyond yes and no: edit the call, or have the answer remembered.

use serde::{Deserialize, Serialize};

use super::tool::FieldChoice;
use crate::canonical::FieldPath;
use crate::policy::read::{Read, Reader, Schema, Seconds, section};
use crate::policy::source::{Node, Word};
use crate::policy::{Diagnostic, DiagnosticCode as Code};

const ALL_ARGUMENTS: FieldPath = FieldPath(Vec::new());

/// A field of the arguments, written as rules and messages write it.
#[derive(Debug, Clone)]
pub(in crate::policy) struct Argument {
    pub(in crate::policy) written: Word,
    /// Without the `args` that it begins with.
    pub(in crate::policy) path: FieldPath,
}

impl Read for Argument {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let (written, FieldPath(names)) = Read::read(node, key, reader)?;
        let Some(below) = names.strip_prefix(&["args".to_owned()]) else {
            let message = format!("{} is not a path such as `args.amount`", written.quoted());
            let meant = format!("args.{}", written.text);
            reader.add(
                Diagnostic::error(Code::InvalidPath, &written, message).suggesting(Some(&meant)),
            );
            return None;
        };
        Some(Self { written, path: FieldPath(below.to_vec()) })
    }

    fn schema() -> Schema {
        Word::schema()
    }
}

fn paths(arguments: &[Argument]) -> Vec<FieldPath> {
    arguments.iter().map(|argument| argument.path.clone()).collect()
}

impl FieldChoice<Argument> {
    pub(super) fn paths(&self) -> Vec<FieldPath> {
        match self {
            Self::Whole(is_on) => Vec::from_iter(is_on.then_some(ALL_ARGUMENTS)),
            Self::Fields(arguments) => paths(arguments),
        }
    }
}

section! {
    pub(in crate::policy) struct RememberSection("`remember`") {
        /// The arguments that a later call must have the same: all of them unless stated.
        fields: Vec<Argument>,
        /// The longest time that an approver may ask for: 3,600 unless stated.
        max_seconds: Seconds,
    }
}

/// How far an approval may be stretched over later calls.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Remember {
    pub(crate) fields: Vec<FieldPath>,
    pub(crate) max_seconds: u64,
}

impl From<&RememberSection> for Remember {
    fn from(section: &RememberSection) -> Self {
        Self {
            fields: section.fields.value.as_deref().map_or_else(|| vec![ALL_ARGUMENTS], paths),
            max_seconds: section.max_seconds.get().unwrap_or(3600),
        }
    }
}
