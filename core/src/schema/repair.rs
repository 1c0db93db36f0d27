//! Coercion: text that the schema refuses, and that has exactly one reading which it takes.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{JsonType, ValidationError};

use super::wording::{expected_types, segments};
use crate::canonical::{Document, Number, Position, Value, View};
use crate::text::nfc;

#[derive(PartialEq)]
enum Reading {
    Number(Number),
    Bool(bool),
    Listed(String),
}

/// One value to replace.
pub(super) struct Repair {
    position: Position,
    reading: Reading,
}

impl Repair {
    pub(super) fn apply(self, args: &mut Document) {
        args.replace(self.position, self.reading.view());
    }
}

impl Reading {
    fn view(&self) -> View<'_> {
        match self {
            Self::Number(number) => View::Number(*number),
            Self::Bool(value) => View::Bool(*value),
            Self::Listed(text) => View::Text(text),
        }
    }

    fn of_scalar(text: &str) -> Option<Self> {
        text.trim()
            .parse()
            .map(Self::Bool)
            .ok()
            .or_else(|| Number::parse_typed(text).map(Self::Number))
    }

    fn among(text: &str, options: &[serde_json::Value]) -> Option<Self> {
        if !options.iter().any(serde_json::Value::is_string) {
            let reading = Self::of_scalar(text)?;
            let value = reading.view().to_serde();
            let is_listed =
                options.iter().any(|option| jsonschema::json::cmp::equal(option, &value));
            return is_listed.then_some(reading);
        }
        let normal = nfc(text);
        let listed = options.iter().filter_map(serde_json::Value::as_str);
        let mut same = listed.filter(|option| nfc(option).trim() == normal.trim());
        same.next().filter(|_| same.next().is_none()).map(|option| Self::Listed(option.to_owned()))
    }
}

/// The repairs that these failures call for.
pub(super) fn plan(failures: &[ValidationError<'_>], root: Value<'_>) -> Vec<Repair> {
    failures.iter().filter_map(|failure| mend(failure, root)).flatten().collect()
}

fn mend(failure: &ValidationError<'_>, root: Value<'_>) -> Option<Vec<Repair>> {
    match failure.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => mend_one_branch(context, root),
        Kind::Type { kind } => reread(failure, root, |text| {
            let types = expected_types(kind);
            Reading::of_scalar(text).filter(|reading| match reading {
                Reading::Bool(_) => types.contains(JsonType::Boolean),
                _ => types.contains(JsonType::Number) || types.contains(JsonType::Integer),
            })
        }),
        Kind::Enum { options } => {
            reread(failure, root, |text| Reading::among(text, options.as_array()?))
        }
        Kind::Constant { expected_value } => {
            reread(failure, root, |text| Reading::among(text, std::slice::from_ref(expected_value)))
        }
        _ => None,
    }
}

/// The repair of a value that is text, if `read` finds a reading of it.
fn reread(
    failure: &ValidationError<'_>,
    root: Value<'_>,
    read: impl FnOnce(&str) -> Option<Reading>,
) -> Option<Vec<Repair>> {
    let value = locate(failure, root)?;
    let View::Text(text) = value.view() else { return None };
    Some(vec![Repair { position: value.position(), reading: read(text)? }])
}

/// The repairs for the first alternative that repairs alone can satisfy.
fn mend_one_branch(branches: &[Vec<ValidationError<'_>>], root: Value<'_>) -> Option<Vec<Repair>> {
    let takes_text_at = |position: Position| {
        branches.iter().any(|branch| {
            branch.iter().all(|failure| {
                locate(failure, root).is_some_and(|value| value.position() == position)
                    && takes_text(failure)
            })
        })
    };
    branches.iter().find_map(|branch| {
        let mended: Vec<_> =
            branch.iter().map(|failure| mend(failure, root)).collect::<Option<_>>()?;
        let repairs: Vec<_> = mended.into_iter().flatten().collect();
        let is_ambiguous = |repair: &Repair| {
            !matches!(repair.reading, Reading::Listed(_)) && takes_text_at(repair.position)
        };
        (!repairs.iter().any(is_ambiguous)).then_some(repairs)
    })
}

/// Whether the part of the schema that refused this text would take some other text.
fn takes_text(failure: &ValidationError<'_>) -> bool {
    match failure.kind() {
        Kind::Type { .. } | Kind::FalseSchema => false,
        Kind::Constant { expected_value } => expected_value.is_string(),
        Kind::Enum { options } => {
            options.as_array().into_iter().flatten().any(|option| option.is_string())
        }
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            context.iter().any(|branch| branch.iter().all(takes_text))
        }
        _ => true,
    }
}

fn locate<'a>(failure: &ValidationError<'_>, root: Value<'a>) -> Option<Value<'a>> {
    segments(failure.instance_path()).try_fold(root, |value, name| value.view().child(&name))
}
