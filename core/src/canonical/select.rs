//! The fields that a tool lists under `normalize`, `secret` and `output`.
//!
//! These paths pass through lists: `lines.sku` is the `sku` of every item of `lines`.

use super::path::below;
use super::{Builder, Document, FieldPath, Halt, InputError, Limits, Value, View};
use crate::text::{loosely_equal, quoted};

/// How a path is followed.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    Exactly,
    /// Also to a look-alike key, to a key that spells the path with its dots, and to text or a
    /// number where the path goes on. That is often the field itself, or its object as JSON.
    Wherever,
}

impl<'a> Value<'a> {
    /// Visits each value at `names`.
    pub(crate) fn visit_field(self, names: &[String], visit: &mut impl FnMut(Self)) {
        self.follow(names, Aim::Exactly, visit);
    }

    /// Visits each value that is one of `fields`, or may hold one.
    pub(crate) fn visit_secrets(self, fields: &[FieldPath], visit: &mut impl FnMut(Self)) {
        fields.iter().for_each(|field| self.follow(&field.0, Aim::Wherever, visit));
    }

    /// Whether masking these secret fields would change it.
    pub(crate) fn reveals(self, fields: &[FieldPath]) -> bool {
        let mut is_found = false;
        let mut look = |it: Self| is_found |= !matches!(it.view(), View::Text(Document::MASK));
        self.visit_secrets(fields, &mut look);
        is_found
    }

    fn follow(self, names: &[String], aim: Aim, visit: &mut impl FnMut(Self)) {
        let Some((name, rest)) = names.split_first() else { return visit(self) };
        let left_below = |key| match aim {
            Aim::Exactly => (key == name).then_some(rest),
            Aim::Wherever => secret_below(key, names),
        };
        match self.view() {
            View::Object(members) => members.for_each(|member| {
                left_below(member.key()).inspect(|left| member.follow(left, aim, visit));
            }),
            list @ View::List(items) => match list.child(name) {
                Some(item) => item.follow(rest, aim, visit),
                None => items.for_each(|item| item.follow(names, aim, visit)),
            },
            View::Text(_) | View::Number(_) if aim == Aim::Wherever => visit(self),
            _ => {}
        }
    }
}

/// What is left of a secret's path below `key`, if the key could stand for the start of it.
fn secret_below<'n>(key: &str, names: &'n [String]) -> Option<&'n [String]> {
    let (name, rest) = names.split_first()?;
    if key == name || loosely_equal(key, name) {
        return Some(rest);
    }
    let parts = key.split('.');
    let is_flattened =
        key.contains('.') && parts.clone().zip(names).all(|(part, name)| loosely_equal(part, name));
    is_flattened.then(|| names.get(parts.count()..).unwrap_or_default())
}

impl FieldPath {
    /// Whether a secret at this path may lie at or below `key`.
    pub(crate) fn may_begin_with(&self, key: &str) -> bool {
        secret_below(key, &self.0).is_some()
    }
}

impl InputError {
    /// The same error, naming no key inside a secret field but one that its schema requires.
    pub(crate) fn masked(self, fields: &[FieldPath]) -> Self {
        let keys: Vec<_> = self.path.split('/').skip(1).collect();
        let shown = keys.len() - usize::from(self.code == "required" && !keys.is_empty());
        let depths = fields.iter().filter_map(|field| depth_of(&field.0, &keys));
        let Some(depth) = depths.min().filter(|depth| *depth < shown) else { return self };
        let field = &keys[..depth];
        let message = format!("something in the secret {} is not valid", quoted(&field.join(".")));
        Self { path: format!("/{}", field.join("/")), message, code: self.code }
    }
}

/// How many keys of a JSON Pointer lead to a secret, if it goes through one.
fn depth_of(names: &[String], keys: &[&str]) -> Option<usize> {
    if names.is_empty() {
        return Some(0);
    }
    let (key, deeper) = keys.split_first()?;
    let through_list = || key.parse::<usize>().is_ok().then_some(names);
    let left = secret_below(&referencing::unescape_segment(key), names).or_else(through_list)?;
    Some(1 + depth_of(left, deeper)?)
}

impl Document {
    /// What people see in place of a secret.
    pub const MASK: &str = "[secret]";

    /// The one value at a path, which here does not pass through lists.
    pub(crate) fn at(&self, field: &FieldPath) -> Option<Value<'_>> {
        field.0.iter().try_fold(self.root(), |value, name| value.view().child(name))
    }

    /// The same value, with each secret field replaced.
    pub(crate) fn masked(mut self, fields: &[FieldPath]) -> Self {
        let mut positions = Vec::new();
        self.root().visit_secrets(fields, &mut |value| positions.push(value.position()));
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
                let below = below(fields, member.key());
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
