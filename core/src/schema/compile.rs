//! Checking a schema, and compiling it with the same options everywhere.

use std::cell::OnceCell;
use std::sync::Arc;

use jsonschema::meta::MetaValidator;
use jsonschema::{
    Draft, PatternCache, PatternOptions, Registry, Retrieve, ValidationError, ValidationOptions,
    Validator,
};
use serde_json::Value;

use super::instance::Canonical;
use super::{backtracking, wording};
use crate::text::{quoted, visible};

/// What a schema without `$id` is called while its references are resolved.
pub(super) const BASE_URI: &str = "json-schema:///";

/// Why a schema cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SchemaFault {
    /// The keys that lead to the faulty part.
    pub(crate) path: Vec<String>,
    pub(crate) message: String,
}

impl From<ValidationError<'_>> for SchemaFault {
    fn from(error: ValidationError<'_>) -> Self {
        let path: Vec<_> = wording::segments(error.instance_path()).map(String::from).collect();
        let subject =
            if path.is_empty() { "the schema".to_owned() } else { quoted(&path.join(".")) };
        let message = match error.kind() {
            jsonschema::error::ValidationErrorKind::Referencing(cause) => format!(
                "a `$ref` leads to nothing in this schema, and nothing is fetched ({})",
                visible(&cause.to_string())
            ),
            jsonschema::error::ValidationErrorKind::Format { .. }
                if path.iter().any(|key| key == "patternProperties") =>
            {
                format!("{subject} must be a valid `regex`, with no look-around or back-reference")
            }
            _ => format!("{subject} {}", wording::predicate(&error).1),
        };
        Self { path, message }
    }
}

thread_local! {
    // On wasm the library builds a meta-validator anew each time that it is asked for one.
    static DRAFT_7: OnceCell<MetaValidator<'static>> = const { OnceCell::new() };
    static DRAFT_2020: OnceCell<MetaValidator<'static>> = const { OnceCell::new() };
}

pub(super) fn draft_of(schema: &Value) -> Draft {
    Draft::Draft202012.detect(schema)
}

/// Checks a schema against its draft's meta-schema.
pub(super) fn check_form(schema: &Value) -> Result<(), Vec<SchemaFault>> {
    let faults_under = |meta: &MetaValidator<'_>| -> Vec<SchemaFault> {
        meta.iter_errors(schema).map(SchemaFault::from).collect()
    };
    let mut faults = match draft_of(schema) {
        Draft::Draft202012 => DRAFT_2020
            .with(|meta| faults_under(meta.get_or_init(jsonschema::draft202012::meta::validator))),
        Draft::Draft7 => {
            DRAFT_7.with(|meta| faults_under(meta.get_or_init(jsonschema::draft7::meta::validator)))
        }
        Draft::Unknown => vec![SchemaFault {
            path: vec!["$schema".to_owned()],
            message: "`$schema` must name JSON Schema 2020-12 or draft 7".to_owned(),
        }],
        _ => validator(schema).err().into_iter().collect(),
    };
    faults.sort();
    faults.dedup_by(|later, earlier| later.path == earlier.path);
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}

/// Whether a schema has references or patterns, whose faults only compiling it reveals.
pub(super) fn may_not_compile(json: &str) -> bool {
    json.matches("\"$").count() > json.matches("\"$schema\"").count().min(1)
        || json.contains("\"pattern")
}

type Options<'a> = ValidationOptions<'a, Arc<dyn Retrieve>, Canonical>;

pub(super) fn options<'a>() -> Options<'a> {
    thread_local! {
        static PATTERNS: PatternCache = PatternCache::new();
    }
    jsonschema::options_for::<Canonical>()
        .offline()
        .should_validate_formats(true)
        .should_ignore_unknown_formats(true)
        .with_pattern_cache(PATTERNS.with(PatternCache::clone))
        .with_pattern_options(PatternOptions::regex())
}

/// Patterns run in linear time. Only a schema that needs more gets the engine that backtracks.
fn build<'a>(
    build: impl Fn(Options<'a>) -> Result<Validator<Canonical>, SchemaFault>,
) -> Result<Validator<Canonical>, SchemaFault> {
    build(options()).or_else(|_| build(options().with_keyword("pattern", backtracking::keyword)))
}

pub(super) fn validator(schema: &Value) -> Result<Validator<Canonical>, SchemaFault> {
    build(|options| Ok(options.build(schema)?))
}

pub(super) fn registry(schema: &Value) -> Option<Registry<'_>> {
    let draft = draft_of(schema);
    Registry::new()
        .add(BASE_URI, draft.create_resource_ref(schema))
        .ok()?
        .draft(draft)
        .prepare()
        .ok()
}

/// A validator for the part of `schema` at a JSON Pointer.
pub(super) fn part_validator(schema: &Value, pointer: &str) -> Option<Validator<Canonical>> {
    let registry = registry(schema)?;
    build(|options| Ok(options.with_registry(&registry).build_at(BASE_URI, pointer)?)).ok()
}
