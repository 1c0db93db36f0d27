//! Walking arguments beside their schema, to find unknown fields and defaults.

use jsonschema::JsonType;
use jsonschema::json::Json as _;
use smallvec::SmallVec;

use super::instance::{Budget, Canonical};
use super::shape::{Part, PartId, Shape};
use super::{InputSchema, compile, too_complex, wording};
use crate::canonical::{Children, Document, InputError, Sent, Trail, Value, View};
use crate::limits::MAX_INPUT_ERRORS;
use crate::text::suggestion;

/// A part of the schema that is in force for some value.
#[derive(Debug, Clone, Copy, PartialEq)]
struct InForce {
    id: PartId,
    /// False under `if`, whose `properties` name fields but do not make the others unknown.
    describes: bool,
}

type Parts = SmallVec<InForce, 4>;

const ROOT: InForce = InForce { id: 0, describes: true };

/// The parts of a schema that speak of one value of the arguments.
#[derive(Clone)]
pub(crate) struct Place<'a> {
    schema: &'a InputSchema,
    shape: &'a Shape,
    parts: Parts,
}

impl<'a> Place<'a> {
    fn each(&self) -> impl Iterator<Item = &'a Part> {
        self.parts.iter().map(|in_force| &self.shape.parts[in_force.id])
    }

    fn passes(&self, id: PartId, value: Value<'_>, budget: &Budget) -> bool {
        let part = &self.shape.parts[id];
        let compile = || compile::part_validator(&self.schema.source, part.pointer.as_ref()?);
        part.validator
            .get_or_init(compile)
            .as_ref()
            .is_none_or(|part| part.is_valid(budget.instance(value)))
    }

    /// Adds the parts that these refer to, and the alternatives that `value` passes.
    /// Without a value, it adds every alternative.
    #[inline]
    fn expand(mut self, value: Option<(Value<'_>, &Budget)>) -> Self {
        let mut next = 0;
        while let Some(&from) = self.parts.get(next) {
            next += 1;
            if self.shape.parts[from.id].has_applicators {
                for reached in self.reached_from(from, value) {
                    if !self.parts.contains(&reached) {
                        self.parts.push(reached);
                    }
                }
            }
        }
        self
    }

    fn reached_from(&self, from: InForce, value: Option<(Value<'_>, &Budget)>) -> Parts {
        let part = &self.shape.parts[from.id];
        let like = |id: &PartId| InForce { id: *id, ..from };
        let mut reached: Parts = part.always.iter().map(like).collect();
        for branches in &part.alternatives {
            reached.extend(self.passing(branches, value).iter().map(like));
        }
        if let Some(conditional) = &part.conditional {
            let holds = value.map(|(value, budget)| self.passes(conditional.test, value, budget));
            if holds != Some(false) {
                reached.push(InForce { id: conditional.test, describes: false });
                reached.extend(conditional.then.iter().map(like));
            }
            if holds != Some(true) {
                reached.extend(conditional.otherwise.iter().map(like));
            }
        }
        let is_present =
            |field: &str| value.is_none_or(|(value, _)| value.view().child(field).is_some());
        reached.extend(
            part.dependents.iter().filter(|(field, _)| is_present(field)).map(|(_, id)| like(id)),
        );
        reached
    }

    /// If none passes, the arguments are invalid anyway, and all of the right type are given.
    fn passing(
        &self,
        branches: &[PartId],
        value: Option<(Value<'_>, &Budget)>,
    ) -> SmallVec<PartId, 4> {
        let Some((value, budget)) = value else { return branches.into() };
        let has_type = |id: &PartId| match value.view() {
            View::List(_) => self.shape.parts[*id].takes(JsonType::Array),
            _ => self.shape.parts[*id].takes(JsonType::Object),
        };
        let typed: SmallVec<_, _> = branches.iter().copied().filter(has_type).collect();
        if typed.len() < 2 {
            return typed;
        }
        let passing: SmallVec<_, _> =
            typed.iter().copied().filter(|id| self.passes(*id, value, budget)).collect();
        if passing.is_empty() { typed } else { passing }
    }

    fn below(&self, mut children: impl FnMut(&Part, &mut dyn FnMut(PartId))) -> Self {
        let mut parts = Parts::new();
        for from in &self.parts {
            children(&self.shape.parts[from.id], &mut |id| parts.push(InForce { id, ..*from }));
        }
        Self { parts, ..*self }
    }

    fn member(&self, key: &str) -> Self {
        self.below(|part, add| {
            let named = part.properties.as_ref().and_then(|properties| properties.get(key));
            let matching = part.patterns.iter().filter(|(pattern, _)| {
                Canonical::with_string_node(&mut (), key, |key| pattern.is_valid(key))
            });
            let mut ids = named.into_iter().chain(matching.map(|(_, id)| id)).copied();
            ids.next().or(part.other_properties).into_iter().chain(ids).for_each(add);
        })
    }

    fn item(&self, index: usize) -> Self {
        self.below(|part, add| {
            part.first_items.get(index).copied().or(part.other_items).into_iter().for_each(add)
        })
    }

    fn is_closed(&self) -> bool {
        let describes_fields = |in_force: &InForce| {
            in_force.describes && self.shape.parts[in_force.id].properties.is_some()
        };
        self.parts.iter().any(describes_fields) && !self.each().any(|part| part.is_open)
    }

    fn requires(&self, key: &str) -> bool {
        self.each().any(|part| part.required.iter().any(|name| name == key))
    }

    #[inline]
    fn names(&self, key: &str) -> bool {
        self.each()
            .any(|part| part.properties.as_ref().is_some_and(|named| named.contains_key(key)))
            || self.requires(key)
    }

    fn field_like(&self, key: &str) -> Option<&'a str> {
        let fields =
            self.each().filter_map(|part| part.properties.as_ref()).flat_map(|named| named.keys());
        suggestion(key, fields.map(|name| &**name))
    }

    /// The default here, if all the parts that give one agree.
    fn default(&self) -> Option<&'a Document> {
        let mut defaults = self.each().filter_map(|part| part.default.as_ref());
        defaults.next().filter(|first| defaults.all(|other| other.to_text() == first.to_text()))
    }

    /// Moves from the place of `parent` to that of its member or item `name`.
    pub(crate) fn child(&self, parent: Option<Value<'_>>, name: &str) -> Self {
        let here = self.clone().expand(parent.zip(Some(&Budget::new(usize::MAX))));
        match (parent.map(Value::view), name.parse()) {
            (Some(View::List(_)), Ok(index)) => here.item(index),
            _ => here.member(name),
        }
    }

    /// From the place of `list`, the place of each of its items.
    pub(crate) fn items(&self, list: Value<'_>) -> impl Iterator<Item = Self> + use<'a> {
        let here = self.clone().expand(Some((list, &Budget::new(usize::MAX))));
        (0..).map(move |index| here.item(index))
    }

    /// What the schema says that a tool will use for a value that is absent from here.
    pub(crate) fn default_value(self) -> Option<Value<'a>> {
        self.default().or_else(|| self.expand(None).default()).map(Document::root)
    }
}

struct UnknownFields<'a> {
    budget: Budget,
    errors: &'a mut Vec<InputError>,
    room: usize,
}

impl UnknownFields<'_> {
    fn search(&mut self, place: Place<'_>, value: Value<'_>, trail: &Trail<'_>) {
        if place.parts.is_empty() {
            return;
        }
        let place = place.expand(Some((value, &self.budget)));
        match value.view() {
            View::List(items) => {
                for (index, item) in items.enumerate().filter(|(_, item)| item.is_container()) {
                    self.search(place.item(index), item, &trail.item(index));
                }
            }
            View::Object(members) => self.search_object(&place, members, trail),
            _ => {}
        }
    }

    fn search_object(&mut self, place: &Place<'_>, members: Children<'_>, trail: &Trail<'_>) {
        let is_closed = place.is_closed();
        for member in members {
            let key = member.key();
            if is_closed && !place.names(key) && self.room > 0 {
                self.room -= 1;
                self.errors.push(wording::unknown_field(&trail.member(key), place.field_like(key)));
            }
            if member.is_container() {
                self.search(place.member(key), member, &trail.member(key));
            }
        }
    }
}

/// Whether arguments that pass a schema have a field.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Presence<'a> {
    /// It is required or has a default, or the schema does not say.
    Expected,
    Optional,
    /// The schema lists its fields, and the name at `depth` is not one.
    Lacking {
        depth: usize,
        meant: Option<&'a str>,
    },
}

impl InputSchema {
    fn root(&self) -> Place<'_> {
        Place { schema: self, shape: self.shape(), parts: [ROOT].into() }
    }

    /// The place of the whole arguments, if there are defaults to be found from it.
    pub(crate) fn defaults(&self) -> Option<Place<'_>> {
        Some(self.root()).filter(|root| root.shape.has_defaults)
    }

    #[inline]
    pub(super) fn find_unknown_fields(
        &self,
        args: &Document,
        errors: &mut Vec<InputError>,
    ) -> Sent<()> {
        if !self.shape().may_refuse_fields {
            return Ok(());
        }
        let mut search =
            UnknownFields { budget: Budget::for_document(args), errors, room: MAX_INPUT_ERRORS };
        search.search(self.root(), args.root(), &Trail::Root);
        if search.budget.is_spent() { Err(too_complex()) } else { Ok(()) }
    }

    /// The field of the object at `path` that `key` may be a misspelling of.
    pub(super) fn field_like(&self, path: &[impl AsRef<str>], key: &str) -> Option<&str> {
        let place = path.iter().map(AsRef::as_ref).fold(self.root().expand(None), |place, name| {
            name.parse().map_or_else(|_| place.member(name), |index| place.item(index)).expand(None)
        });
        // Another alternative may name the key itself.
        place.field_like(key).filter(|meant| *meant != key)
    }

    pub(crate) fn presence(&self, names: &[String]) -> Presence<'_> {
        let mut place = self.root().expand(None);
        let mut presence = Presence::Expected;
        for (depth, name) in names.iter().enumerate() {
            if !place.each().any(|part| part.properties.is_some()) {
                break;
            }
            if !place.names(name) && !place.each().any(|part| !part.patterns.is_empty()) {
                return Presence::Lacking { depth, meant: place.field_like(name) };
            }
            let is_required = place.requires(name);
            place = place.member(name).expand(None);
            if !is_required && place.default().is_none() {
                presence = Presence::Optional;
            }
        }
        presence
    }
}
