//! Paths to fields: those that a policy writes, and those that a walk has followed.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::quoted_between;

/// A path as a policy writes it: `order.lines[0].sku`, or `headers["content.type"]`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct FieldPath(pub(crate) Vec<String>);

impl FieldPath {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut names = Vec::new();
        let mut rest = text;
        while !rest.is_empty() || names.is_empty() {
            let (name, after) = match rest.strip_prefix('[') {
                Some(inside) => bracketed(inside)?,
                None => {
                    let bare = if names.is_empty() { rest } else { rest.strip_prefix('.')? };
                    let split = bare.split_at(bare.find(['.', '[']).unwrap_or(bare.len()));
                    // `*` would be taken for a wildcard, and match nothing.
                    Some(split)
                        .filter(|(name, _)| !matches!(*name, "" | "*") && name.trim() == *name)?
                }
            };
            names.push(name.to_owned());
            rest = after;
        }
        Some(Self(names))
    }

    /// A field of the arguments, as a rule names it.
    pub(crate) fn under_args(&self) -> String {
        self.0.iter().fold("args".to_owned(), |path, name| format!("{path}.{name}"))
    }
}

/// What is left of those paths that begin with `key`.
pub(super) fn below<'a>(fields: &[&'a [String]], key: &str) -> Vec<&'a [String]> {
    let named = fields.iter().filter_map(|names| names.split_first());
    named.filter_map(|(name, rest)| (name == key).then_some(rest)).collect()
}

fn bracketed(inside: &str) -> Option<(&str, &str)> {
    for (open, close) in [('"', "\"]"), ('\'', "']")] {
        if let Some(name) = inside.strip_prefix(open) {
            return name.split_once(close);
        }
    }
    inside.split_once(']').filter(|(index, _)| index.parse::<u32>().is_ok())
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}

/// The way from the root to a value, kept on the stack during a walk.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Trail<'a> {
    Root,
    Member(&'a Trail<'a>, &'a str),
    Item(&'a Trail<'a>, usize),
}

impl<'a> Trail<'a> {
    pub(crate) fn member(&'a self, key: &'a str) -> Self {
        Self::Member(self, key)
    }

    pub(crate) fn item(&'a self, index: usize) -> Self {
        Self::Item(self, index)
    }

    /// As RFC 6901 writes it.
    pub(crate) fn pointer(&self) -> String {
        let mut pointer = String::new();
        self.write_pointer(&mut pointer);
        pointer
    }

    fn write_pointer(&self, out: &mut String) {
        let (parent, step) = match *self {
            Self::Root => return,
            Self::Member(parent, key) if key.bytes().any(|byte| matches!(byte, b'~' | b'/')) => {
                (parent, &*key.replace('~', "~0").replace('/', "~1"))
            }
            Self::Member(parent, key) => (parent, key),
            Self::Item(parent, index) => (parent, &*index.to_string()),
        };
        parent.write_pointer(out);
        out.reserve(step.len() + 1);
        out.extend(["/", step]);
    }

    fn dotted(&self) -> String {
        match self {
            Self::Root => String::new(),
            Self::Member(Self::Root, key) => (*key).to_owned(),
            Self::Member(parent, key) => format!("{}.{key}", parent.dotted()),
            Self::Item(parent, index) => format!("{}[{index}]", parent.dotted()),
        }
    }

    /// The field as the subject of a sentence, and then the rest of that.
    pub(crate) fn subject_and<const N: usize>(&self, rest: [&str; N]) -> String {
        match self {
            Self::Root => ["the value", &rest.concat()].concat(),
            Self::Member(Self::Root, key) => quoted_between("", key, rest),
            _ => quoted_between("", &self.dotted(), rest),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_and_brackets_name_the_same_fields() {
        let names = |text| FieldPath::parse(text).map(|path| path.0);
        assert_eq!(names("a.b[0].c").unwrap(), ["a", "b", "0", "c"]);
        assert_eq!(names(r#"a["x.y"]['*']"#).unwrap(), ["a", "x.y", "*"]);
        for text in ["", "a.", ".a", "a..b", "a[", "a[x]", "a[0]b", "a.*", "a[*]", "a. b"] {
            assert_eq!(names(text), None, "{text:?}");
        }
    }
}
