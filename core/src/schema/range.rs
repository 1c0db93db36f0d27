//! What a schema lets a field hold. Only a "no" is certain.

use jsonschema::JsonType;
use serde_json::Value;

use super::InputSchema;
use super::shape::{Part, PartId, Shape};
use crate::canonical::View;

/// How many parts one question may look at, since references can form a loop.
const MAX_PARTS: usize = 256;

struct Search<'a, F> {
    shape: &'a Shape,
    admits: F,
    parts_left: usize,
}

impl<'a, F: FnMut(&'a Part) -> bool> Search<'a, F> {
    fn may_hold(&mut self, id: PartId, names: &[String]) -> bool {
        let Some(parts_left) = self.parts_left.checked_sub(1) else { return true };
        self.parts_left = parts_left;
        let part = &self.shape.parts[id];
        let here = match names.split_first() {
            None => (self.admits)(part),
            Some((name, _)) if name.parse::<usize>().is_ok() => true,
            Some((name, below)) => {
                let named =
                    part.properties.as_ref().and_then(|properties| properties.get(name.as_str()));
                part.takes(JsonType::Object) && named.is_none_or(|id| self.may_hold(*id, below))
            }
        };
        here && part.always.iter().all(|id| self.may_hold(*id, names))
            && part
                .alternatives
                .iter()
                .all(|branches| branches.iter().any(|id| self.may_hold(*id, names)))
    }
}

impl InputSchema {
    fn may<'a>(&'a self, names: &[String], admits: impl FnMut(&'a Part) -> bool) -> bool {
        Search { shape: self.shape(), admits, parts_left: MAX_PARTS }.may_hold(0, names)
    }

    /// Whether the field may be of this type.
    pub(crate) fn may_be(&self, names: &[String], kind: JsonType) -> bool {
        self.may(names, |part| part.takes(kind))
    }

    /// If the field can never have this value: the texts that it may have instead.
    pub(crate) fn rules_out(&self, names: &[String], value: View<'_>) -> Option<Vec<&str>> {
        let (value, mut texts) = (value.to_serde(), Vec::new());
        let is_value = |listed| jsonschema::json::cmp::equal(listed, &value);
        let may_hold = self.may(names, |part| {
            texts.extend(part.listed.iter().flatten().filter_map(Value::as_str));
            part.takes(JsonType::from(&value))
                && part.listed.as_ref().is_none_or(|listed| listed.iter().any(is_value))
        });
        (!may_hold).then_some(texts)
    }
}
