//! The validator's errors in our own words, which tell a model what to send instead.

use std::borrow::Cow;

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::paths::Location;
use jsonschema::{JsonType, JsonTypeSet, ValidationError};
use smallvec::SmallVec;

use super::InputSchema;
use crate::canonical::{InputError, Trail, Value, View};
use crate::limits::MAX_INPUT_ERRORS;
use crate::text::{listed, quoted};

pub(super) fn segments(location: &Location) -> impl Iterator<Item = Cow<'_, str>> {
    let mut rest = location.as_str();
    // Paths are short, so going byte by byte is quicker than a search.
    std::iter::from_fn(move || {
        let tail = rest.strip_prefix('/')?;
        let segment;
        (segment, rest) = tail.split_at(tail.bytes().take_while(|byte| *byte != b'/').count());
        let is_escaped = segment.bytes().any(|byte| byte == b'~');
        Some(if is_escaped { referencing::unescape_segment(segment) } else { segment.into() })
    })
}

pub(super) fn expected_types(kind: &TypeKind) -> JsonTypeSet {
    match kind {
        TypeKind::Single(single) => JsonTypeSet::empty().insert(*single),
        TypeKind::Multiple(several) => *several,
    }
}

/// Adds the input errors that one failure stands for.
pub(super) fn describe(
    failure: &ValidationError<'_>,
    schema: &InputSchema,
    root: Value<'_>,
    out: &mut Vec<InputError>,
) {
    if let Some(branch) = intended_branch(failure) {
        return branch.iter().for_each(|failure| describe(failure, schema, root, out));
    }
    let path: SmallVec<_, 4> = segments(failure.instance_path()).collect();
    follow(root, &path, &Trail::Root, &mut |trail| match failure.kind() {
        Kind::Required { property } => {
            let field = trail.member(property.as_str().unwrap_or_default());
            out.push(InputError::at(&field, "required", "is required"));
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            for key in unexpected {
                let meant = (out.len() < MAX_INPUT_ERRORS).then(|| schema.field_like(&path, key));
                out.push(unknown_field(&trail.member(key), meant.flatten()));
            }
        }
        _ => {
            let (code, predicate) = predicate(failure);
            out.push(InputError::at(trail, code, predicate));
        }
    });
}

pub(super) fn unknown_field(trail: &Trail<'_>, meant: Option<&str>) -> InputError {
    let remedy =
        meant.map_or("remove it".to_owned(), |name| format!("did you mean {}?", quoted(name)));
    InputError::at(trail, "unknown_field", format!("is not a field that this tool takes; {remedy}"))
}

fn follow(
    value: Value<'_>,
    path: &[Cow<'_, str>],
    trail: &Trail<'_>,
    arrive: &mut dyn FnMut(&Trail<'_>),
) {
    let view = value.view();
    let Some((name, child)) = path.first().and_then(|name| Some((name, view.child(name)?))) else {
        return arrive(trail);
    };
    let next = match (view, name.parse()) {
        (View::List(_), Ok(index)) => trail.item(index),
        _ => trail.member(name),
    };
    follow(child, &path[1..], &next, arrive);
}

fn branches<'a>(failure: &'a ValidationError<'_>) -> &'a [Vec<ValidationError<'static>>] {
    match failure.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => context,
        _ => &[],
    }
}

/// The one alternative that has the value's type and, if several do, its discriminating field.
fn intended_branch<'a>(failure: &'a ValidationError<'_>) -> Option<&'a [ValidationError<'static>]> {
    let is_wrong_type = |inner: &ValidationError<'_>| {
        matches!(inner.kind(), Kind::Type { .. })
            && inner.instance_path() == failure.instance_path()
    };
    let is_other_variant = |inner: &ValidationError<'_>| {
        matches!(inner.kind(), Kind::Constant { .. } | Kind::Enum { .. })
            && segments(inner.instance_path()).count()
                == segments(failure.instance_path()).count() + 1
    };
    let mut candidates: Vec<_> =
        branches(failure).iter().filter(|branch| !branch.iter().any(is_wrong_type)).collect();
    if candidates.len() > 1 {
        candidates.retain(|branch| !branch.iter().any(is_other_variant));
    }
    if let [only] = candidates[..] { Some(only) } else { None }
}

/// The code, and what is wrong as the end of a sentence about the field.
pub(super) fn predicate(failure: &ValidationError<'_>) -> (&'static str, String) {
    let counted =
        |limit: &u64, noun: &str| format!("{limit} {noun}{}", if *limit == 1 { "" } else { "s" });
    match failure.kind() {
        Kind::Type { kind } => ("type", format!("must be {}", type_names(expected_types(kind)))),
        Kind::Enum { options } => {
            let options = options.as_array().into_iter().flatten().map(literal);
            ("enum", format!("must be {}", listed(options)))
        }
        Kind::Constant { expected_value } => {
            ("const", format!("must be {}", quoted(&literal(expected_value))))
        }
        Kind::Minimum { limit } => ("minimum", format!("must be at least {limit}")),
        Kind::Maximum { limit } => ("maximum", format!("must be at most {limit}")),
        Kind::ExclusiveMinimum { limit } => {
            ("exclusive_minimum", format!("must be more than {limit}"))
        }
        Kind::ExclusiveMaximum { limit } => {
            ("exclusive_maximum", format!("must be less than {limit}"))
        }
        Kind::MultipleOf { multiple_of } => {
            ("multiple_of", format!("must be a multiple of {multiple_of}"))
        }
        Kind::MinLength { limit } => {
            ("min_length", format!("must have at least {}", counted(limit, "character")))
        }
        Kind::MaxLength { limit } => {
            ("max_length", format!("must have at most {}", counted(limit, "character")))
        }
        Kind::Pattern { pattern } => ("pattern", must_match(pattern)),
        // `pattern` is the one keyword of our own.
        Kind::Custom { message, .. } => ("pattern", message.clone()),
        Kind::Format { format } => ("format", format!("must be a valid {}", quoted(format))),
        Kind::MinItems { limit } => {
            ("min_items", format!("must have at least {}", counted(limit, "item")))
        }
        Kind::MaxItems { limit } => {
            ("max_items", format!("must have at most {}", counted(limit, "item")))
        }
        Kind::AdditionalItems { limit } => {
            ("max_items", format!("must have at most {}", counted(&(*limit as u64), "item")))
        }
        Kind::UnevaluatedItems { .. } => {
            ("max_items", "has items that the schema does not provide for".into())
        }
        Kind::UniqueItems => ("unique_items", "must not hold the same item twice".into()),
        Kind::Contains => ("contains", "lacks an item of the kind that the schema requires".into()),
        Kind::MinContains { limit } => (
            "contains",
            format!("must have at least {} of the required kind", counted(limit, "item")),
        ),
        Kind::MaxContains { limit } => (
            "contains",
            format!("must have at most {} of the limited kind", counted(limit, "item")),
        ),
        Kind::MinProperties { limit } => {
            ("min_properties", format!("must have at least {}", counted(limit, "field")))
        }
        Kind::MaxProperties { limit } => {
            ("max_properties", format!("must have at most {}", counted(limit, "field")))
        }
        Kind::Required { property } => {
            ("required", format!("must have {}", quoted(&literal(property))))
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            ("unknown_field", format!("must not have {}", listed(unexpected)))
        }
        Kind::PropertyNames { error } => {
            ("property_names", format!("has a key that {}", predicate(error).1))
        }
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => alternatives(failure),
        Kind::OneOfMultipleValid { .. } => {
            ("one_of", "fits several of the schema's alternatives, and must fit only one".into())
        }
        Kind::Not { .. } => ("not", "has a form that the schema excludes".into()),
        Kind::FalseSchema => ("not", "is not permitted here".into()),
        Kind::ContentEncoding { content_encoding } => {
            ("content", format!("must be encoded as {}", quoted(content_encoding)))
        }
        Kind::ContentMediaType { content_media_type } => {
            ("content", format!("must be valid {}", quoted(content_media_type)))
        }
        _ => ("invalid", "is not valid here".into()),
    }
}

pub(super) fn must_match(pattern: &str) -> String {
    format!("must match the pattern {}", quoted(pattern))
}

/// What each alternative would need, as long as that makes a short sentence.
fn alternatives(failure: &ValidationError<'_>) -> (&'static str, String) {
    const LISTED: usize = 6;
    let depth = segments(failure.instance_path()).count();
    let need = |inner: &ValidationError<'_>| {
        let below: Vec<_> = segments(inner.instance_path()).skip(depth).collect();
        let predicate = match branches(inner) {
            [] => predicate(inner).1,
            _ => "must fit one of its own alternatives".to_owned(),
        };
        if below.is_empty() {
            predicate
        } else {
            format!("its {} {predicate}", quoted(&below.join(".")))
        }
    };
    let mut needs: Vec<_> =
        branches(failure).iter().filter_map(|branch| branch.iter().map(need).min()).collect();
    needs.dedup();
    let is_type = branches(failure).iter().flatten().all(|inner| {
        matches!(inner.kind(), Kind::Type { .. })
            && inner.instance_path() == failure.instance_path()
    });
    let message = match needs.len() {
        1..=LISTED => format!("fits none of the schema's alternatives: {}", needs.join("; or ")),
        _ => "fits none of the schema's alternatives".to_owned(),
    };
    if is_type { ("type", needs.join(", or ")) } else { ("any_of", message) }
}

fn type_names(types: JsonTypeSet) -> String {
    let names = types.iter().map(|each| match each {
        JsonType::Null => "null",
        JsonType::Boolean => "true or false",
        JsonType::Integer => "a whole number",
        JsonType::Number => "a number",
        JsonType::String => "text",
        JsonType::Array => "a list",
        JsonType::Object => "an object",
    });
    names.collect::<Vec<_>>().join(" or ")
}

fn literal(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
