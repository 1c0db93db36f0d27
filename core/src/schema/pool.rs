//! One compiled schema for each text, for as long as any policy has it. Tools often share a schema,
//! and a policy that is edited or reloaded keeps nearly all of its own.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Weak};

use foldhash::fast::FixedState;

use super::{InputSchema, SchemaFault};
use crate::canonical::{Document, Json};

#[derive(Default)]
struct Pool {
    /// A collision only costs a second compilation.
    by_hash: BTreeMap<u64, Weak<InputSchema>>,
    /// How many were in use when the others were last swept out.
    swept_to: usize,
}

thread_local! {
    static POOL: RefCell<Pool> = RefCell::default();
}

impl InputSchema {
    pub(crate) fn shared(document: &Document) -> Result<Arc<Self>, Vec<SchemaFault>> {
        let json = Json::from(document);
        let hash = FixedState::default().hash_one(json.as_str());
        let known = POOL.with_borrow(|pool| pool.by_hash.get(&hash)?.upgrade());
        if let Some(same) = known.filter(|known| known.json == json) {
            return Ok(same);
        }
        let schema = Arc::new(Self::new(json, document)?);
        POOL.with_borrow_mut(|Pool { by_hash, swept_to }| {
            if by_hash.len() > 2 * *swept_to {
                by_hash.retain(|_, schema| schema.strong_count() > 0);
                *swept_to = by_hash.len();
            }
            by_hash.insert(hash, Arc::downgrade(&schema));
        });
        Ok(schema)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_schema_is_shared_while_in_use_and_then_forgotten() {
        let schema = |most: usize| {
            InputSchema::shared(&Document::parse(format!(r#"{{"maximum":{most}}}"#)).unwrap())
        };
        let kept = schema(0).unwrap();
        (1..100).for_each(|most| assert!(!Arc::ptr_eq(&schema(most).unwrap(), &kept)));
        assert!(Arc::ptr_eq(&schema(0).unwrap(), &kept));
        assert!(POOL.with_borrow(|pool| pool.by_hash.len()) < 5);
    }
}
