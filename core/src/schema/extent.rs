//! How much of a schema can apply to one value. References let a short schema be deep, huge or
//! endless, which would overflow the stack or the memory when it is used.

use super::SchemaFault;
use super::shape::{PartId, Shape};
use crate::limits::{MAX_SCHEMA_CHAIN, MAX_SCHEMA_PARTS};

#[derive(Clone, Copy, Default)]
struct Extent {
    /// The most parts that lead to one another.
    chain: usize,
    /// How many parts apply, counting each as often as it is reached.
    parts: usize,
}

struct Survey<'a> {
    shape: &'a Shape,
    known: Vec<Option<Extent>>,
}

impl Survey<'_> {
    fn extent(&mut self, id: PartId, above: usize) -> Result<Extent, SchemaFault> {
        let mut extent = self.known[id].unwrap_or_default();
        if self.known[id].is_none() && above < MAX_SCHEMA_CHAIN {
            for next in self.shape.applied_with(id) {
                let below = self.extent(next, above + 1)?;
                extent.chain = extent.chain.max(below.chain);
                extent.parts = extent.parts.saturating_add(below.parts);
            }
            extent = Extent { chain: extent.chain + 1, parts: extent.parts.saturating_add(1) };
            self.known[id] = Some(extent);
        }
        let message = if above + extent.chain.max(1) > MAX_SCHEMA_CHAIN {
            format!("references go round in a loop, or on past the limit of {MAX_SCHEMA_CHAIN}")
        } else if extent.parts > MAX_SCHEMA_PARTS {
            format!("references apply more than the limit of {MAX_SCHEMA_PARTS} parts to one value")
        } else {
            return Ok(extent);
        };
        Err(SchemaFault { path: Vec::new(), message })
    }
}

/// The most parts that lead to one another, for any one value.
pub(super) fn longest_chain(shape: &Shape) -> Result<usize, SchemaFault> {
    let mut survey = Survey { shape, known: vec![None; shape.parts.len()] };
    (0..shape.parts.len()).try_fold(0, |longest, id| Ok(survey.extent(id, 0)?.chain.max(longest)))
}
