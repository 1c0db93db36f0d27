//! What a schema says about fields, with its references resolved.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use jsonschema::{Draft, JsonType, JsonTypeSet, Validator};
use referencing::Resolver;
use serde_json::{Map, Value, json};

use super::compile::{self, BASE_URI};
use super::instance::Canonical;
use crate::canonical::{Document, Trail};
use crate::text::NameMap;

/// An index into [`Shape::parts`].
pub(super) type PartId = usize;

/// A schema as a graph of its parts. The root is part 0.
#[derive(Debug)]
pub(super) struct Shape {
    pub(super) parts: Vec<Part>,
    pub(super) has_defaults: bool,
    /// False if every part that lists fields has its own word on the others.
    pub(super) may_refuse_fields: bool,
    /// The parts that have each `$dynamicAnchor`. A `$recursiveAnchor` has no name.
    dynamic_anchors: BTreeMap<String, Vec<PartId>>,
}

/// One subschema.
#[derive(Debug, Default)]
pub(super) struct Part {
    /// `None` without the `properties` keyword.
    pub(super) properties: Option<NameMap<PartId>>,
    pub(super) required: Vec<String>,
    pub(super) patterns: Vec<(Validator<Canonical>, PartId)>,
    /// `additionalProperties` or `unevaluatedProperties`.
    pub(super) other_properties: Option<PartId>,
    /// The schema has its own word on fields that it does not name.
    pub(super) is_open: bool,
    pub(super) first_items: Vec<PartId>,
    pub(super) other_items: Option<PartId>,
    /// `$ref` and `allOf`.
    pub(super) always: Vec<PartId>,
    /// `anyOf` and `oneOf`.
    pub(super) alternatives: Vec<Vec<PartId>>,
    pub(super) conditional: Option<Conditional>,
    /// `dependentSchemas`, each with the field that brings it into force.
    pub(super) dependents: Vec<(String, PartId)>,
    /// Some of the four above are present.
    pub(super) has_applicators: bool,
    /// `not`.
    negated: Option<PartId>,
    /// The name in a `$dynamicRef`, which may lead to any part with that anchor.
    dynamic_reference: Option<String>,
    /// The types that `type` rules out.
    pub(super) excluded: Vec<JsonType>,
    /// The values of `enum` or `const`.
    pub(super) listed: Option<Vec<Value>>,
    pub(super) default: Option<Document>,
    /// A JSON Pointer to this part, if it is an alternative or a condition.
    pub(super) pointer: Option<String>,
    pub(super) validator: OnceLock<Option<Validator<Canonical>>>,
}

impl Part {
    pub(super) fn takes(&self, kind: JsonType) -> bool {
        !self.excluded.contains(&kind)
    }
}

#[derive(Debug)]
pub(super) struct Conditional {
    pub(super) test: PartId,
    pub(super) then: Option<PartId>,
    pub(super) otherwise: Option<PartId>,
}

impl Shape {
    pub(super) fn new(schema: &Value) -> Self {
        let registry = compile::registry(schema);
        let base = jsonschema::uri::from_str(BASE_URI).ok();
        let resolver = registry.as_ref().zip(base).map(|(registry, base)| registry.resolver(base));
        let mut reader =
            Reader { draft: compile::draft_of(schema), queue: Vec::new(), ids: BTreeMap::new() };
        reader.part(schema, resolver.as_ref());
        // A queue rather than recursion: a chain of references can be long.
        let (mut parts, mut dynamic_anchors) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        while let Some((subschema, resolver)) = reader.queue.get(parts.len()).cloned() {
            let recursive = subschema.get("$recursiveAnchor").map(|_| "");
            if let Some(name) = subschema["$dynamicAnchor"].as_str().or(recursive) {
                dynamic_anchors.entry(name.to_owned()).or_default().push(parts.len());
            }
            parts.push(reader.read(subschema, resolver.as_ref()));
        }
        if parts.iter().any(|part| !part.alternatives.is_empty() || part.conditional.is_some()) {
            record_pointers(schema, &Trail::Root, &reader.ids, &mut parts);
        }
        Self {
            has_defaults: parts.iter().any(|part| part.default.is_some()),
            may_refuse_fields: parts.iter().any(|part| part.properties.is_some() && !part.is_open),
            parts,
            dynamic_anchors,
        }
    }

    /// Each part that a part may apply to the same value.
    pub(super) fn applied_with(&self, id: PartId) -> impl Iterator<Item = PartId> {
        let part = &self.parts[id];
        let dynamic = part.dynamic_reference.as_ref().and_then(|it| self.dynamic_anchors.get(it));
        let listed = part.alternatives.iter().chain([&part.always]).chain(dynamic).flatten();
        let conditional =
            part.conditional.iter().flat_map(|it| [Some(it.test), it.then, it.otherwise]);
        let dependents = part.dependents.iter().map(|(_, id)| *id);
        listed.copied().chain(conditional.flatten()).chain(dependents).chain(part.negated)
    }
}

fn address(value: &Value) -> usize {
    std::ptr::from_ref(value).addr()
}

fn record_pointers(
    value: &Value,
    trail: &Trail<'_>,
    ids: &BTreeMap<usize, PartId>,
    parts: &mut [Part],
) {
    let is_tested = matches!(
        trail,
        Trail::Item(Trail::Member(_, "anyOf" | "oneOf"), _) | Trail::Member(_, "if")
    );
    if let Some(id) = ids.get(&address(value)).filter(|_| is_tested) {
        parts[*id].pointer = Some(trail.pointer());
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        record_pointers(member, &trail.member(key), ids, parts);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        record_pointers(item, &trail.item(index), ids, parts);
    }
}

struct Reader<'a> {
    draft: Draft,
    queue: Vec<(&'a Value, Option<Resolver<'a>>)>,
    ids: BTreeMap<usize, PartId>,
}

impl<'a> Reader<'a> {
    fn enqueue(&mut self, schema: &'a Value, resolver: Option<Resolver<'a>>) -> PartId {
        *self.ids.entry(address(schema)).or_insert_with(|| {
            self.queue.push((schema, resolver));
            self.queue.len() - 1
        })
    }

    fn part(&mut self, schema: &'a Value, outer: Option<&Resolver<'a>>) -> PartId {
        let resource = self.draft.create_resource_ref(schema);
        self.enqueue(schema, outer.and_then(|outer| outer.in_subresource(resource).ok()))
    }

    fn list(&mut self, list: Option<&'a Value>, resolver: Option<&Resolver<'a>>) -> Vec<PartId> {
        let schemas = list.and_then(Value::as_array).into_iter().flatten();
        schemas.map(|schema| self.part(schema, resolver)).collect()
    }

    fn named(
        &mut self,
        map: Option<&'a Value>,
        resolver: Option<&Resolver<'a>>,
    ) -> Vec<(&'a str, PartId)> {
        let entries = map.and_then(Value::as_object).into_iter().flatten();
        entries.map(|(name, schema)| (name.as_str(), self.part(schema, resolver))).collect()
    }

    fn references(
        &mut self,
        keywords: &'a Map<String, Value>,
        resolver: Option<&Resolver<'a>>,
    ) -> Vec<PartId> {
        ["$ref", "$dynamicRef", "$recursiveRef"]
            .iter()
            .filter_map(|keyword| resolver?.lookup(keywords.get(*keyword)?.as_str()?).ok())
            .map(|resolved| self.enqueue(resolved.contents(), Some(resolved.resolver().clone())))
            .collect()
    }

    fn read(&mut self, schema: &'a Value, resolver: Option<&Resolver<'a>>) -> Part {
        let takes = |name: &str| match schema.get("type") {
            Some(Value::Array(names)) => names.iter().any(|each| each == name),
            Some(only) => only == name,
            None => schema != false,
        };
        let is_excluded = |kind: &JsonType| match kind {
            JsonType::Number | JsonType::Integer => !takes("number") && !takes("integer"),
            _ => !takes(kind.as_str()),
        };
        let mut part = Part {
            excluded: JsonTypeSet::all().iter().filter(is_excluded).collect(),
            ..Part::default()
        };
        let Some(keywords) = schema.as_object() else { return part };
        part.default =
            keywords.get("default").and_then(|value| Document::parse(value.to_string()).ok());
        part.always = self.references(keywords, resolver);
        if self.draft <= Draft::Draft7 && !part.always.is_empty() {
            // In these drafts a `$ref` hides the keywords beside it.
            return Part { excluded: Vec::new(), has_applicators: true, ..part };
        }
        let constant = keywords.get("const").map(|value| vec![value.clone()]);
        part.listed = constant.or_else(|| keywords.get("enum")?.as_array().cloned());
        self.read_children(keywords, resolver, &mut part);
        self.read_applicators(keywords, resolver, &mut part);
        // Such as `contains`, which says nothing of fields, and still has an extent.
        for other in self.draft.subresources_of(schema) {
            self.part(other, resolver);
        }
        part
    }

    fn read_children(
        &mut self,
        keywords: &'a Map<String, Value>,
        resolver: Option<&Resolver<'a>>,
        part: &mut Part,
    ) {
        let first_of = |names: &[&str]| {
            names.iter().filter_map(|name| keywords.get(*name)).find(|schema| !schema.is_array())
        };
        part.properties = keywords.get("properties").map(|properties| {
            self.named(Some(properties), resolver)
                .into_iter()
                .map(|(name, id)| (name.into(), id))
                .collect()
        });
        let required = keywords.get("required").and_then(Value::as_array).into_iter().flatten();
        part.required = required.filter_map(Value::as_str).map(String::from).collect();
        part.patterns = self
            .named(keywords.get("patternProperties"), resolver)
            .into_iter()
            .filter_map(|(pattern, id)| {
                Some((compile::validator(&json!({ "pattern": pattern })).ok()?, id))
            })
            .collect();
        part.other_properties = first_of(&["additionalProperties", "unevaluatedProperties"])
            .map(|schema| self.part(schema, resolver));
        part.is_open =
            part.other_properties.is_some() || keywords.contains_key("patternProperties");
        part.first_items =
            self.list(keywords.get("prefixItems").or(keywords.get("items")), resolver);
        part.other_items = first_of(&["items", "additionalItems", "unevaluatedItems"])
            .map(|schema| self.part(schema, resolver));
    }

    fn read_applicators(
        &mut self,
        keywords: &'a Map<String, Value>,
        resolver: Option<&Resolver<'a>>,
        part: &mut Part,
    ) {
        part.always.extend(self.list(keywords.get("allOf"), resolver));
        part.alternatives = ["anyOf", "oneOf"]
            .iter()
            .filter_map(|keyword| keywords.get(*keyword))
            .map(|branches| self.list(Some(branches), resolver))
            .collect();
        let mut single = |name: &str| keywords.get(name).map(|schema| self.part(schema, resolver));
        part.negated = single("not");
        part.conditional = single("if").map(|test| Conditional {
            test,
            then: single("then"),
            otherwise: single("else"),
        });
        let dynamic = keywords.get("$dynamicRef").or(keywords.get("$recursiveRef"));
        part.dynamic_reference =
            dynamic.and_then(|it| Some(it.as_str()?.split_once('#')?.1.to_owned()));
        part.dependents = ["dependentSchemas", "dependencies"]
            .into_iter()
            .flat_map(|keyword| self.named(keywords.get(keyword), resolver))
            .map(|(name, id)| (name.to_owned(), id))
            .collect();
        part.has_applicators = !part.always.is_empty()
            || !part.alternatives.is_empty()
            || part.conditional.is_some()
            || !part.dependents.is_empty();
    }
}
