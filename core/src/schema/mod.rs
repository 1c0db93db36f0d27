//! A tool's input schema: validation, coercion, unknown fields and defaults.
//!
//! The `jsonschema` crate decides what is valid. Valid arguments need only one more walk, for
//! unknown fields. For invalid ones, its errors say both what can be coerced and what to report.

mod backtracking;
mod compile;
mod extent;
mod fields;
mod instance;
mod pool;
mod range;
mod repair;
mod shape;
mod wording;

use std::sync::OnceLock;

use jsonschema::{ValidationError, Validator};
use smallvec::SmallVec;

pub(crate) use compile::SchemaFault;
pub(crate) use fields::{Place, Presence};
use instance::{Budget, Canonical};
use shape::Shape;

use crate::canonical::{Document, InputError, Json, Sent, Trail};
use crate::limits::{MAX_DEPTH, MAX_DIAGNOSIS_VISITS, MAX_INPUT_ERRORS, MAX_SCHEMA_DEPTH};

/// Coercing one field can bring another part of the schema into force, as `if` does.
const COERCION_ROUNDS: usize = 4;

/// A checked JSON Schema. It is compiled on first use.
#[derive(Debug)]
pub(crate) struct InputSchema {
    json: Json,
    source: serde_json::Value,
    validator: OnceLock<Result<Validator<Canonical>, SchemaFault>>,
    shape: OnceLock<Shape>,
    /// How deep arguments may be. `None` if it has no reference or pattern that could be costly.
    max_depth: Option<usize>,
}

impl InputSchema {
    fn new(json: Json, document: &Document) -> Result<Self, Vec<SchemaFault>> {
        let mut schema = Self {
            json,
            source: document.root().view().to_serde(),
            validator: OnceLock::new(),
            shape: OnceLock::new(),
            max_depth: None,
        };
        compile::check_form(&schema.source)?;
        if compile::may_not_compile(schema.json.as_str()) {
            schema.validator().map_err(|fault| vec![fault.clone()])?;
            let chain = extent::longest_chain(schema.shape()).map_err(|fault| vec![fault])?;
            schema.max_depth = MAX_SCHEMA_DEPTH.checked_div(chain);
        }
        Ok(schema)
    }

    pub(crate) fn json(&self) -> &Json {
        &self.json
    }

    fn validator(&self) -> Result<&Validator<Canonical>, &SchemaFault> {
        self.validator.get_or_init(|| compile::validator(&self.source)).as_ref()
    }

    fn shape(&self) -> &Shape {
        self.shape.get_or_init(|| Shape::new(&self.source))
    }

    /// Coerces `args` where the schema leaves no doubt, and refuses them if they are still invalid.
    #[inline]
    pub(crate) fn conform(&self, args: &mut Document, allow_unknown_fields: bool) -> Sent<()> {
        let Some(most) = self.max_depth else {
            return self.validate_and_coerce(args, allow_unknown_fields);
        };
        if most < MAX_DEPTH && args.root().depth() > most {
            let predicate = format!("is nested beyond the limit of {most} levels for this schema");
            return Err(whole("too_deep", &predicate));
        }
        backtracking::within_allowance(|| self.validate_and_coerce(args, allow_unknown_fields))
            .unwrap_or_else(|| Err(too_complex()))
    }

    fn validate_and_coerce(&self, args: &mut Document, allow_unknown_fields: bool) -> Sent<()> {
        let validator = self.validator().map_err(|fault| {
            whole("invalid_schema", &format!("cannot be checked: {}", fault.message))
        })?;
        let mut errors = Vec::new();
        for round in 0..=COERCION_ROUNDS {
            let budget = Budget::for_document(args);
            let is_valid = validator.is_valid(budget.instance(args.root()));
            if budget.is_spent() {
                return Err(too_complex());
            }
            if is_valid {
                break;
            }
            let budget = Budget::new(MAX_DIAGNOSIS_VISITS);
            let failures: SmallVec<_, 4> =
                validator.iter_errors(budget.instance(args.root())).collect();
            if budget.is_spent() {
                return Err(first_failure(self, validator, args));
            }
            let repairs = repair::plan(&failures, args.root());
            if repairs.is_empty() || round == COERCION_ROUNDS {
                errors = describe(self, &failures, args);
                break;
            }
            drop(failures);
            repairs.into_iter().for_each(|repair| repair.apply(args));
        }
        if !allow_unknown_fields {
            self.find_unknown_fields(args, &mut errors)?;
        }
        if errors.is_empty() {
            return Ok(());
        }
        errors.sort();
        errors.dedup();
        errors.truncate(MAX_INPUT_ERRORS);
        Err(errors)
    }
}

/// Never empty, since the arguments are known to be invalid.
fn describe(
    schema: &InputSchema,
    failures: &[ValidationError<'_>],
    args: &Document,
) -> Vec<InputError> {
    let mut errors = Vec::new();
    failures
        .iter()
        .for_each(|failure| wording::describe(failure, schema, args.root(), &mut errors));
    if errors.is_empty() { whole("invalid", "does not match the tool's schema") } else { errors }
}

/// For arguments too large, or with too many faults, to list every fault.
fn first_failure(
    schema: &InputSchema,
    validator: &Validator<Canonical>,
    args: &Document,
) -> Vec<InputError> {
    let budget = Budget::new(MAX_DIAGNOSIS_VISITS);
    let failure = validator.validate(budget.instance(args.root())).err();
    describe(schema, failure.filter(|_| !budget.is_spent()).as_slice(), args)
}

fn whole(code: &'static str, predicate: &str) -> Vec<InputError> {
    vec![InputError::at(&Trail::Root, code, predicate)]
}

fn too_complex() -> Vec<InputError> {
    whole(
        "too_complex",
        "takes more steps to check against the tool's schema than the limit permits",
    )
}
