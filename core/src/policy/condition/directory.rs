//! `path_under`: whether a POSIX path stays inside a directory.

use std::borrow::Cow;

use serde_json::json;
use smallvec::SmallVec;

use super::operand::Term;
use super::truth::{Cause, Truth, any, if_loosely_too};
use crate::policy::read::{Prose, Read, Reader, Schema};
use crate::policy::source::{Data, Node};
use crate::text::loose;

type Segments<'a> = SmallVec<&'a str, 12>;

#[derive(Debug, Clone)]
pub(in crate::policy) struct Directory(Box<str>);

impl Term for Directory {
    const FORM: &str = "one directory such as `/srv/app`, with no `*`, `~`, `$` or backslash";
    const COMMA_REMEDY: Option<&str> =
        Some("write `[a, b]` for several directories, or `[[a]]` for one with a comma");

    fn parse(text: &str) -> Option<Self> {
        // A pattern would be taken literally, and a deny rule would then deny nothing.
        (!text.contains('*') && resolve(text, Some("/")).is_ok()).then(|| Self(text.into()))
    }

    fn text(&self) -> &str {
        &self.0
    }
}

impl Read for Directory {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        if let Data::List(items) = &node.data
            && let [spelt_out] = &**items
        {
            return Self::read_whole(spelt_out, key, reader);
        }
        Self::read_term(node, key, reader)
    }

    fn schema() -> Schema {
        let spelt_out =
            json!({ "type": "array", "items": Prose::schema(), "minItems": 1, "maxItems": 1 });
        json!({ "anyOf": [Prose::schema(), spelt_out] })
    }
}

impl Directory {
    pub(super) fn is_absolute(&self) -> bool {
        self.0.starts_with('/')
    }
}

/// Whether a tool that decodes URLs would find other segments.
fn has_encoded_separator(path: &str) -> bool {
    let is_separator = |code: &str| {
        ["2e", "2f", "5c", "00", "25"].iter().any(|each| each.eq_ignore_ascii_case(code))
    };
    path.split('%').skip(1).any(|after| after.get(..2).is_some_and(is_separator))
}

/// The segments from the root, once `.` and `..` are resolved.
fn resolve<'a>(path: &'a str, base: Option<&'a str>) -> Result<Segments<'a>, Cause> {
    if path.contains(|c: char| c == '\\' || c.is_control()) || has_encoded_separator(path) {
        return Err(Cause::Unreadable(
            "holds a backslash, a control character or a percent escape; send a plain path with `/`",
        ));
    }
    let first = path.split('/').next().unwrap_or_default();
    // A tool may take these for a home, a variable, a drive or a URL.
    let is_plainly_relative =
        !first.is_empty() && !first.starts_with(['~', '$']) && !first.contains(':');
    let mut segments = match base {
        _ if path.starts_with('/') => Segments::new(),
        Some(base) if is_plainly_relative => resolve(base, None)?,
        None if is_plainly_relative => {
            return Err(Cause::Unreadable(
                "is relative, and its test has no `base`; send a path that begins with `/`",
            ));
        }
        _ => {
            return Err(Cause::Unreadable(
                "is not an absolute path; send one that begins with `/`",
            ));
        }
    };
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    Ok(segments)
}

pub(in crate::policy) fn is_under(
    path: &str,
    directories: &[Directory],
    base: Option<&Directory>,
    is_exact: bool,
) -> Truth {
    let in_form = |form: fn(&str) -> Cow<'_, str>| {
        let (path, base) = (form(path), base.map(|base| form(&base.0)));
        let segments = resolve(&path, base.as_deref())?;
        any(directories.iter().map(|directory| {
            Ok(segments.starts_with(&resolve(&form(&directory.0), base.as_deref())?))
        }))
    };
    if_loosely_too(in_form(|text| text.into())?, is_exact, || in_form(loose))
}
