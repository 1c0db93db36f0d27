//! The fields that a tool lists under `normalize`, `secret` and `output`.
//!
//! These paths pass through lists: `lines.sku` is the `sku` of every item of `lines`.

use super::{Builder, Document, FieldPath, Halt, Limits, Value, View};
use crate::text::loosely_equal;

impl<'a> Value<'a> {
    /// Visits each value at `names`.
    pub(crate) fn visit_field(self, names: &[String], visit: &mut impl FnMut(Self)) {
        self.visit_matching(names, |key, name| key == name, visit);
    }

    fn visit_matching(
        self,
        names: &[String],
        same: fn(&str, &str) -> bool,
        visit: &mut impl FnMut(Self),
    ) {
        let Some((name, rest)) = names.split_first() else { return visit(self) };
        match self.view() {
            View::Object(members) => members
                .filter(|member| same(member.key(), name))
                .for_each(|member| member.visit_matching(rest, same, visit)),
            list @ View::List(items) => match list.child(name) {
                Some(item) => item.visit_matching(rest, same, visit),
                None => items.for_each(|item| item.visit_matching(names, same, visit)),
            },
            _ => {}
        }
    }
}

impl Document {
    /// What people see in place of a secret.
    pub(crate) const MASK: &str = "[secret]";

    /// The one value at a path, which here does not pass through lists.
    pub(crate) fn at(&self, field: &FieldPath) -> Option<Value<'_>> {
        field.0.iter().try_fold(self.root(), |value, name| value.view().child(name))
    }

    /// Visits each value at one of `fields`, or at a look-alike of one.
    pub(crate) fn visit_secrets<'a>(
        &'a self,
        fields: &[FieldPath],
        visit: &mut impl FnMut(Value<'a>),
    ) {
        fields.iter().for_each(|field| self.root().visit_matching(&field.0, loosely_equal, visit));
    }

    /// The same value, with each secret field replaced.
    pub(crate) fn masked(mut self, fields: &[FieldPath]) -> Self {
        let mut positions = Vec::new();
        self.visit_secrets(fields, &mut |value| positions.push(value.position()));
        positions.into_iter().for_each(|position| self.replace(position, View::Text(Self::MASK)));
        self
    }

    /// A copy with only these fields. A scalar where a field was expected becomes null.
    pub(crate) fn only(&self, fields: &[FieldPath]) -> Self {
        let fields: Vec<_> = fields.iter().map(|field| field.0.as_slice()).collect();
        Self::build(Limits::ENVELOPE, |builder| copy_only(self.root().view(), &fields, builder))
            .unwrap_or_default()
    }
}

fn copy_only(value: View<'_>, fields: &[&[String]], builder: &mut Builder) -> Result<(), Halt> {
    match value {
        _ if fields.iter().any(|names| names.is_empty()) => builder.value(value),
        View::List(mut items) => {
            builder.open_list()?;
            items.try_for_each(|item| copy_only(item.view(), fields, builder))?;
            builder.close()
        }
        View::Object(members) => {
            builder.open_object()?;
            for member in members {
                let below: Vec<_> = fields
                    .iter()
                    .filter_map(|names| names.split_first())
                    .filter_map(|(name, rest)| member.has_key(name).then_some(rest))
                    .collect();
                if !below.is_empty() {
                    builder.key(member.key())?;
                    copy_only(member.view(), &below, builder)?;
                }
            }
            builder.close()
        }
        _ => builder.null(),
    }
}
