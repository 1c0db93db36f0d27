//! Lets `jsonschema` read a document in place, within a budget.

use std::borrow::Cow;
use std::cell::Cell;

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, JsonNumber, Node, NodeIdentity, Object};

use crate::canonical::{Children, Document, Number, Value, View};
use crate::limits::{MAX_DIAGNOSIS_VISITS, MAX_SCHEMA_VISITS_PER_VALUE};

/// How many more values a validation may look at. Once it is spent, every list and object seems
/// empty, so validation ends soon; its answer then means nothing.
pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub(super) fn new(visits: usize) -> Self {
        Self(Cell::new(visits))
    }

    #[inline]
    pub(super) fn for_document(document: &Document) -> Self {
        let proportional = document.value_count().saturating_mul(MAX_SCHEMA_VISITS_PER_VALUE);
        Self::new(proportional.clamp(MAX_DIAGNOSIS_VISITS, u32::MAX as usize))
    }

    #[inline]
    pub(super) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    #[inline]
    pub(super) fn instance<'a>(&'a self, value: Value<'a>) -> Instance<'a> {
        Instance::Value(value, self)
    }

    #[inline]
    fn spend(&self) -> Option<()> {
        self.0.set(self.0.get().checked_sub(1)?);
        Some(())
    }
}

/// Names our representation to `jsonschema`.
pub(super) struct Canonical;

impl Json for Canonical {
    type Node<'a> = Instance<'a>;
    type PreparedKey = Box<str>;
    type StringBuffer = ();

    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> Box<str> {
        key.into()
    }

    fn with_string_node<T>(_: &mut (), key: &str, read: impl FnOnce(Instance<'_>) -> T) -> T {
        read(Instance::Key(key))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Instance<'a> {
    Value(Value<'a>, &'a Budget),
    /// What `propertyNames` validates.
    Key(&'a str),
}

impl<'a> Instance<'a> {
    #[inline(always)]
    fn view(self) -> View<'a> {
        match self {
            Self::Value(value, _) => value.view(),
            Self::Key(key) => View::Text(key),
        }
    }
}

impl<'a> Node<'a, Canonical> for Instance<'a> {
    type Object = Metered<'a>;
    type Array = Metered<'a>;
    type Number = Exact;

    #[inline]
    fn as_object(&self) -> Option<Metered<'a>> {
        let (Self::Value(_, budget), View::Object(children)) = (self, self.view()) else {
            return None;
        };
        Some(Metered { children, budget })
    }

    #[inline]
    fn as_array(&self) -> Option<Metered<'a>> {
        let (Self::Value(_, budget), View::List(children)) = (self, self.view()) else {
            return None;
        };
        Some(Metered { children, budget })
    }

    #[inline]
    fn as_string(&self) -> Option<Cow<'a, str>> {
        if let View::Text(text) = self.view() { Some(text.into()) } else { None }
    }

    #[inline]
    fn as_number(&self) -> Option<Exact> {
        if let View::Number(number) = self.view() { Some(Exact(number)) } else { None }
    }

    #[inline]
    fn as_boolean(&self) -> Option<bool> {
        if let View::Bool(value) = self.view() { Some(value) } else { None }
    }

    #[inline]
    fn is_null(&self) -> bool {
        matches!(self.view(), View::Null)
    }

    #[inline]
    fn is_string(&self) -> bool {
        match self {
            Self::Value(value, _) => value.is_text(),
            Self::Key(_) => true,
        }
    }

    #[inline]
    fn json_type(&self) -> JsonType {
        match self.view() {
            View::Null => JsonType::Null,
            View::Bool(_) => JsonType::Boolean,
            View::Number(_) => JsonType::Number,
            View::Text(_) => JsonType::String,
            View::List(_) => JsonType::Array,
            View::Object(_) => JsonType::Object,
        }
    }

    fn equals_value(&self, expected: &serde_json::Value) -> bool {
        match (self.view(), expected) {
            (View::Text(text), expected) => expected.as_str() == Some(text),
            (View::List(_) | View::Object(_), scalar)
                if !scalar.is_array() && !scalar.is_object() =>
            {
                false
            }
            (view, expected) => jsonschema::json::cmp::equal(&view.to_serde(), expected),
        }
    }

    fn to_value(&self) -> Cow<'a, serde_json::Value> {
        Cow::Owned(self.view().to_serde())
    }

    // Errors are read by their paths, so none needs a copy of the value. Each is counted here,
    // since one value can fail many alternatives.
    fn lazy_value(&self) -> jsonschema_value::LazyInstance<'a> {
        if let Self::Value(_, budget) = self {
            budget.spend();
        }
        jsonschema_value::LazyInstance::Ready(Cow::Owned(serde_json::Value::Null))
    }

    #[inline]
    fn identity(&self) -> Option<NodeIdentity> {
        Some(match self {
            Self::Value(value, _) => NodeIdentity::new(value.address()),
            Self::Key(key) => NodeIdentity::tagged(key.as_ptr().addr(), key.len() as u32 + 1),
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Metered<'a> {
    children: Children<'a>,
    budget: &'a Budget,
}

impl<'a> Iterator for Metered<'a> {
    type Item = Instance<'a>;

    #[inline]
    fn next(&mut self) -> Option<Instance<'a>> {
        let child = self.children.next()?;
        self.budget.spend()?;
        Some(self.budget.instance(child))
    }
}

/// Lists and objects come last, so that a wrong scalar is found before they are gone through.
pub(super) struct Members<'a> {
    unseen: Metered<'a>,
    /// From the first container that was passed over.
    containers: Option<Children<'a>>,
}

impl<'a> Members<'a> {
    #[inline]
    fn next_member(&mut self) -> Option<Value<'a>> {
        loop {
            let from_here = self.unseen.children;
            match self.unseen.children.next() {
                Some(member) if member.is_container() => {
                    _ = self.containers.get_or_insert(from_here)
                }
                Some(scalar) => return Some(scalar),
                None => return self.containers.as_mut()?.find(|member| member.is_container()),
            }
        }
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, Instance<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (member, budget) = (self.next_member()?, self.unseen.budget);
        budget.spend()?;
        Some((member.key(), budget.instance(member)))
    }
}

impl<'a> Object<'a, Canonical> for Metered<'a> {
    type Node = Instance<'a>;
    type MemberName = &'a str;
    type MembersIter = Members<'a>;

    #[inline]
    fn len(&self) -> usize {
        self.children.len()
    }

    #[inline]
    fn get(&self, key: &Box<str>) -> Option<Instance<'a>> {
        self.budget.spend()?;
        self.children.member(key).map(|member| self.budget.instance(member))
    }

    #[inline]
    fn members(&self) -> Members<'a> {
        Members { unseen: *self, containers: None }
    }
}

impl<'a> Array<'a, Canonical> for Metered<'a> {
    type Node = Instance<'a>;
    type ElementsIter = Self;

    #[inline]
    fn len(&self) -> usize {
        self.children.len()
    }

    #[inline]
    fn elements(&self) -> Self {
        *self
    }
}

pub(super) struct Exact(Number);

impl JsonNumber for Exact {
    #[inline]
    fn as_u64(&self) -> Option<u64> {
        self.0.as_integer()?.try_into().ok()
    }

    #[inline]
    fn as_i64(&self) -> Option<i64> {
        self.0.as_integer()?.try_into().ok()
    }

    #[inline]
    fn as_f64(&self) -> Option<f64> {
        Some(self.0.to_f64())
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.0.to_string().into()
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        Cow::Owned(self.0.to_serde())
    }

    #[inline]
    fn is_integer(&self) -> bool {
        self.0.is_whole()
    }
}
