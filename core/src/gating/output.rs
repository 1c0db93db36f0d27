//! What is kept of a tool's result.

use regex::{Captures, Regex};

use crate::canonical::{Document, FieldPath, InputError, Json, Sent, Trail, View};

/// The result to store, cut to the tool's `output` if it has one. Null is no result.
pub(super) fn kept(result: Document, output: Option<&[FieldPath]>) -> Sent<Option<Json>> {
    let json = match output {
        Some(fields) => Json::limited(&with_fields(result)?.only(fields)),
        None => Json::limited(&result),
    }?;
    Ok(Some(json).filter(|json| json.as_str() != "null"))
}

/// A result that can be cut. Any other would come out as null, which says that there was none.
fn with_fields(result: Document) -> Sent {
    let result = unwrapped(result);
    match result.root().view() {
        View::Null | View::List(_) | View::Object(_) => Ok(result),
        _ => {
            let predicate =
                "is no JSON object or list, so it has none of the tool's `output` fields";
            Err(vec![InputError::at(&Trail::Root, "type", predicate)])
        }
    }
}

/// Many tools give their fields as JSON in a string.
fn unwrapped(result: Document) -> Document {
    let View::Text(text) = result.root().view() else { return result };
    let read = Document::parse(text).ok().or_else(|| Document::parse(mended(text)?).ok());
    read.unwrap_or(result)
}

/// JSON with U+FFFD for each half of an emoji, which a tool leaves where it shortens text.
fn mended(json: &str) -> Option<String> {
    const BACKSLASH_OR_PAIR_OR_HALF: &str =
        r"(?i-u)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?<half>\\ud[89a-f]\w\w)";

    let escapes = json.contains("\\u").then(|| Regex::new(BACKSLASH_OR_PAIR_OR_HALF))?.ok()?;
    let mend =
        |escape: &Captures<'_>| escape.name("half").map_or(&escape[0], |_| "\u{fffd}").to_owned();
    Some(escapes.replace_all(json, mend).into_owned())
}
