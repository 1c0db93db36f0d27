//! The paths that tests name, and the values that they lead to in a call.

use std::cell::Cell;
use std::sync::Arc;

use super::truth::Cause;
use crate::canonical::{FieldPath, Value, View};
use crate::limits::MAX_REF_STEPS;
use crate::policy::read::Reader;
use crate::policy::source::Word;
use crate::policy::{Call, Diagnostic, DiagnosticCode as Code};
use crate::schema::{InputSchema, Place};
use crate::text::loose;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::policy) enum Root {
    Args,
    Context,
    Agent,
    OnBehalfOf,
    /// The item that `some` or `every` is looking at.
    Item,
}

const ROOTS: [(&str, Root); 4] = [
    ("args", Root::Args),
    ("context", Root::Context),
    ("agent", Root::Agent),
    ("on_behalf_of", Root::OnBehalfOf),
];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::policy) struct Path {
    pub(in crate::policy) root: Root,
    pub(in crate::policy) names: Arc<[String]>,
}

impl Path {
    pub(super) fn item() -> Self {
        Self::whole(Root::Item)
    }

    fn whole(root: Root) -> Self {
        Self { root, names: Arc::default() }
    }

    /// A `ref` to the agent or the person means the call's, even among an item's tests. The model
    /// writes the items, and could name anyone there.
    pub(super) fn read_ref(word: &Word, reader: &mut Reader) -> Option<Self> {
        match word.as_str() {
            "agent" => Some(Self::whole(Root::Agent)),
            "on_behalf_of" => Some(Self::whole(Root::OnBehalfOf)),
            _ => Self::read(word, reader),
        }
    }

    /// Among an item's tests, a path that is not below `args` or `context` is a field of the item.
    pub(in crate::policy) fn read(word: &Word, reader: &mut Reader) -> Option<Self> {
        let mut names = FieldPath::parse(word.as_str()).map_or_else(Vec::new, |path| path.0);
        let root = ROOTS.iter().find(|(name, _)| names.first().is_some_and(|first| first == name));
        match (root.map(|(_, root)| *root), names.len()) {
            (Some(root @ (Root::Args | Root::Context)), 2..) => {
                return Some(Self { root, names: names.drain(1..).collect() });
            }
            (_, 1..) if reader.is_in_item => {
                return Some(Self { root: Root::Item, names: names.into() });
            }
            (Some(root), 1) => return Some(Self::whole(root)),
            _ => {}
        }
        let meant = names.first().filter(|_| root.is_none()).map(|first| {
            let words = ROOTS.iter().map(|(name, _)| *name).chain(["all", "any", "not"]);
            match reader.near_miss(first, words) {
                Some(root) => word.text.replacen(first, root, 1),
                None => format!("args.{}", word.text),
            }
        });
        let message = format!(
            "{} is not a path such as `args.amount`, `context.region`, `agent` or `on_behalf_of`",
            word.quoted()
        );
        reader
            .add(Diagnostic::error(Code::InvalidPath, word, message).suggesting(meant.as_deref()));
        None
    }
}

/// A value, with the part of the schema that can supply defaults below it.
#[derive(Clone)]
pub(super) struct Placed<'a> {
    pub(super) value: Value<'a>,
    pub(super) place: Option<Place<'a>>,
}

/// Everything that a rule's tests can see.
#[derive(Clone, Copy)]
pub(in crate::policy) struct Facts<'a> {
    call: &'a Call<'a>,
    args: Value<'a>,
    schema: Option<&'a InputSchema>,
    item: Option<&'a Placed<'a>>,
    steps: &'a Cell<usize>,
}

impl<'a> Facts<'a> {
    pub(in crate::policy) fn new(
        call: &'a Call<'a>,
        args: Value<'a>,
        schema: Option<&'a InputSchema>,
        steps: &'a Cell<usize>,
    ) -> Self {
        Self { call, args, schema, item: None, steps }
    }

    pub(super) fn about(self, item: &'a Placed<'a>) -> Self {
        Self { item: Some(item), ..self }
    }

    /// Gives the next rule its own allowance of steps, so that no rule depends on another.
    #[inline]
    pub(in crate::policy) fn renew(&self) {
        self.steps.set(0);
    }

    /// Counts the work of reading, once for each item of a list, a value from outside that item.
    /// A caller controls both sizes, so the product must be bounded.
    #[inline]
    pub(super) fn spend(&self, path: &Path, value: View<'_>) -> Result<(), Cause> {
        fn weight(value: View<'_>) -> usize {
            match value {
                View::Text(text) => 1 + text.len() / 16,
                View::List(children) | View::Object(children) => children
                    .fold(1, |sum, child| sum + child.key().len() / 16 + weight(child.view())),
                _ => 1,
            }
        }
        if self.item.is_none() || path.root == Root::Item {
            return Ok(());
        }
        // Weighing is itself the work that is bounded.
        if self.steps.get() <= MAX_REF_STEPS {
            self.steps.set(self.steps.get() + weight(value));
        }
        if self.steps.get() > MAX_REF_STEPS { Err(Cause::TooCostly) } else { Ok(()) }
    }

    #[inline]
    fn start(&self, root: Root) -> Option<Value<'a>> {
        match root {
            Root::Args => Some(self.args),
            Root::Context => self.call.context.map(|context| context.root()),
            Root::Item => self.item.map(|item| item.value),
            Root::Agent | Root::OnBehalfOf => None,
        }
    }

    /// The value as it was sent.
    #[inline(always)]
    pub(in crate::policy) fn sent(&self, path: &Path) -> Option<View<'a>> {
        match path.root {
            Root::Agent => self.call.agent.map(View::Text),
            Root::OnBehalfOf => self.call.on_behalf_of.map(View::Text),
            _ => self.follow(path).map(Value::view),
        }
    }

    #[inline(always)]
    fn follow(&self, path: &Path) -> Option<Value<'a>> {
        let mut value = self.start(path.root)?;
        for name in path.names.iter() {
            value = value.view().child(name)?;
        }
        Some(value)
    }

    /// Why nothing was sent at `path`. Only with [`Cause::Absent`] is it sure that a tool sees nothing.
    pub(super) fn absence(&self, path: &Path, is_exact: bool) -> Cause {
        let Some(mut value) = self.start(path.root).map(Value::view) else { return Cause::Absent };
        for name in path.names.iter() {
            value = match (value.child(name), value) {
                (Some(child), _) => child.view(),
                (None, View::Object(mut members)) if !is_exact => {
                    if let Err(cause) = self.spend(path, value) {
                        return cause;
                    }
                    let name = loose(name);
                    let has_look_alike = members.any(|member| loose(member.key()) == name);
                    return if has_look_alike { Cause::LookAlikeKey } else { Cause::Absent };
                }
                (None, View::List(_)) if name.parse::<usize>().is_ok() => break,
                (None, View::Object(_) | View::Null) => break,
                (None, _) => return Cause::NoContainer,
            };
        }
        Cause::Absent
    }

    /// The value that the tool will use: the one sent, or else the schema's default.
    pub(super) fn placed(&self, path: &Path) -> Option<Placed<'a>> {
        let mut value = self.start(path.root);
        let mut place = match path.root {
            Root::Args => self.schema.and_then(InputSchema::defaults),
            Root::Item => self.item?.place.clone(),
            _ => None,
        };
        for name in path.names.iter() {
            place = place.map(|place| place.child(value, name));
            value = value
                .and_then(|value| value.view().child(name))
                .or_else(|| place.clone()?.default_value());
        }
        Some(Placed { value: value?, place })
    }

    /// The value of a `ref`.
    pub(in crate::policy) fn operand(&self, path: &Path) -> Result<View<'a>, Cause> {
        let value = match self.sent(path) {
            Some(value) => value,
            None => match self.absence(path, false) {
                Cause::Absent => self.placed(path).ok_or(Cause::Absent)?.value.view(),
                cause => return Err(cause),
            },
        };
        self.spend(path, value).map(|()| value)
    }
}
