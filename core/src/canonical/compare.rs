//! Comparing an edited value with the one that it was made from.

use super::path::below;
use super::{Builder, Document, FieldPath, Halt, Limits, Trail, Value, View};

impl Document {
    /// The first field, outside `free`, in which the two differ, as the subject of a sentence.
    pub(crate) fn first_difference(&self, other: &Self, free: &[FieldPath]) -> Option<String> {
        let free: Vec<_> = free.iter().map(|field| field.0.as_slice()).collect();
        difference(Some(self.root()), Some(other.root()), &free, Trail::Root)
    }

    /// This edit of `original.masked(secret)`, with the secrets back where their masks were left.
    /// A mask in a list that was changed stays, since nobody can tell whose it was.
    pub(crate) fn unmasked(&self, original: &Self, secret: &[FieldPath]) -> Self {
        let shown = original.clone().masked(secret);
        let sources = Some((shown.root(), original.root()));
        Self::build(Limits::ENVELOPE, |builder| unmask(self.root(), sources, builder))
            .unwrap_or_default()
    }
}

fn difference(
    left: Option<Value<'_>>,
    right: Option<Value<'_>>,
    free: &[&[String]],
    trail: Trail<'_>,
) -> Option<String> {
    match (left.map(Value::view), right.map(Value::view)) {
        _ if free.iter().any(|names| names.is_empty()) => None,
        (Some(View::Object(left)), Some(View::Object(right))) => {
            let added = right.filter(|member| left.member(member.key()).is_none());
            left.chain(added).map(Value::key).find_map(|key| {
                difference(
                    left.member(key),
                    right.member(key),
                    &below(free, key),
                    trail.member(key),
                )
            })
        }
        (Some(View::List(left)), Some(View::List(right))) if left.len() == right.len() => {
            left.zip(right).enumerate().find_map(|(index, (left, right))| {
                let free = [free, &below(free, &index.to_string())].concat();
                difference(Some(left), Some(right), &free, trail.item(index))
            })
        }
        (Some(View::Null), Some(View::Null)) => None,
        (Some(View::Bool(left)), Some(View::Bool(right))) if left == right => None,
        (Some(View::Number(left)), Some(View::Number(right))) if left == right => None,
        (Some(View::Text(left)), Some(View::Text(right))) if left == right => None,
        _ => Some(trail.subject_and([])),
    }
}

/// `sources` holds what was shown in this place, and what that stood for.
fn unmask(
    edited: Value<'_>,
    sources: Option<(Value<'_>, Value<'_>)>,
    builder: &mut Builder,
) -> Result<(), Halt> {
    match (edited.view(), sources) {
        (View::Object(members), Some((shown, original))) => {
            builder.open_object()?;
            for member in members {
                let key = member.key();
                builder.key(key)?;
                unmask(member, shown.view().child(key).zip(original.view().child(key)), builder)?;
            }
            builder.close()
        }
        (_, Some((shown, original)))
            if difference(Some(edited), Some(shown), &[], Trail::Root).is_none() =>
        {
            builder.value(original.view())
        }
        (edited, _) => builder.value(edited),
    }
}
