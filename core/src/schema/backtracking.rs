//! `pattern`, for schemas whose patterns look around or refer back, and so can take any time.
//!
//! The library limits each match by itself, and takes one that hits the limit for a mismatch,
//! which `not` would turn into a pass. Here all matches share one allowance, and spending it
//! refuses the arguments.

use std::cell::Cell;
use std::sync::OnceLock;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::json::Node;
use jsonschema::paths::Location;
use jsonschema::{Keyword, PatternOptions, ValidationError, Validator};
use serde_json::{Map, Value, json};

use super::instance::{Canonical, Instance};
use super::{compile, wording};
use crate::limits::MAX_PATTERN_STEPS;

/// The library does not say how many steps a match took, so it is tried under each of these.
const STEPS: [usize; 8] = [1 << 6, 1 << 8, 1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20];
/// A step may read the whole text, and counts once more for each run of this many bytes.
const BYTES_PER_STEP: usize = 256;

thread_local! {
    // A key under `propertyNames` comes with nothing that could carry this.
    static SPENT: Cell<usize> = const { Cell::new(0) };
}

/// What `work` gives, unless its patterns took too many steps.
#[inline]
pub(super) fn within_allowance<T>(work: impl FnOnce() -> T) -> Option<T> {
    SPENT.set(0);
    let result = work();
    (SPENT.replace(0) <= MAX_PATTERN_STEPS).then_some(result)
}

struct Pattern {
    source: Value,
    under: [OnceLock<Option<Validator<Canonical>>>; STEPS.len()],
}

pub(super) fn keyword<'a>(
    _: &'a Map<String, Value>,
    source: &'a Value,
    _: Location,
) -> Result<Box<dyn for<'i> Keyword<'i, Canonical>>, ValidationError<'a>> {
    let pattern = Pattern { source: source.clone(), under: Default::default() };
    pattern.validator(0).ok_or_else(|| ValidationError::custom("must be a valid `regex`"))?;
    Ok(Box::new(pattern))
}

impl Pattern {
    fn validator(&self, attempt: usize) -> Option<&Validator<Canonical>> {
        let engine = PatternOptions::fancy_regex().backtrack_limit(STEPS[attempt]);
        let options = || compile::options().with_pattern_options(engine);
        let build = || options().build(&json!({ "pattern": self.source })).ok();
        self.under[attempt].get_or_init(build).as_ref()
    }
}

impl<'i> Keyword<'i, Canonical> for Pattern {
    fn is_valid(&self, instance: Instance<'i>) -> bool {
        let weight = 1 + instance.as_string().map_or(0, |text| text.len() / BYTES_PER_STEP);
        for (attempt, steps) in STEPS.into_iter().enumerate() {
            // The first attempt is free, so that no number of easy matches is too many.
            let cost = if attempt == 0 { 0 } else { steps.saturating_mul(weight) };
            SPENT.set(SPENT.get().saturating_add(cost));
            let validator = self.validator(attempt).filter(|_| SPENT.get() <= MAX_PATTERN_STEPS);
            match validator.map(|validator| validator.validate(instance)) {
                Some(Ok(())) => return true,
                Some(Err(error)) if matches!(error.kind(), Kind::Pattern { .. }) => return false,
                _ => {}
            }
        }
        SPENT.set(usize::MAX);
        false
    }

    fn validate(&self, instance: Instance<'i>) -> Result<(), ValidationError<'i>> {
        let source = self.source.as_str().unwrap_or_default();
        let mismatch = || ValidationError::custom(wording::must_match(source));
        self.is_valid(instance).then_some(()).ok_or_else(mismatch)
    }
}
