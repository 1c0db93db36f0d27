//! The tools of a policy's author: explain, test, lint, diff and mask.

mod cases;
mod edits;
mod explain;
mod lint;
mod log;
mod masking;
mod replay;
mod trace;

use std::sync::Arc;

use serde::Serialize;

pub use cases::{CaseResult, RulePlace, TestReport};
pub use edits::{Edit, EditKind};
pub use explain::{
    CheckName, CheckTrace, Conversion, Explanation, RuleTrace, TestTrace, TraceResult,
};
pub(crate) use masking::Secrets;
pub use masking::{Fate, Replacement};
pub use replay::{CallChange, CallDiff, CallReport, UnreadableLine};

use super::{DenialCode, Effect, Verdict};
use crate::keyword::keywords;

keywords! {
    /// Which way a change goes.
    pub enum Direction {
        Looser = "looser",
        Stricter = "stricter",
        /// Neither, or not known.
        Other = "other",
    }
}

impl Direction {
    fn between(before: Effect, after: Effect) -> Self {
        match after.cmp(&before) {
            std::cmp::Ordering::Less => Self::Looser,
            std::cmp::Ordering::Greater => Self::Stricter,
            std::cmp::Ordering::Equal => Self::Other,
        }
    }
}

/// A verdict without its arguments.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct VerdictSummary {
    pub effect: Effect,
    pub rule: Option<Arc<str>>,
    pub code: Option<DenialCode>,
    pub message: Option<String>,
}

impl From<Verdict> for VerdictSummary {
    fn from(Verdict { effect, rule, code, message, .. }: Verdict) -> Self {
        Self { effect, rule, code, message }
    }
}
