//! Text on its way to a person.

use std::borrow::Cow;
use std::fmt::Write;

use super::all_bytes;
use super::loose::{is_invisible, loose};

/// How many characters of a name or value a message quotes.
const QUOTED_CHARS: usize = 80;
/// How many alternatives a message lists.
const LISTED_ITEMS: usize = 25;

fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') || is_invisible(c)
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 16);
    for c in text.chars() {
        match c {
            _ if !needs_escape(c) => shown.push(c),
            '\n' => shown.push_str("\\n"),
            '\r' => shown.push_str("\\r"),
            '\t' => shown.push_str("\\t"),
            _ => {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    let _ = write!(shown, "\\u{unit:04x}");
                }
            }
        }
    }
    Cow::Owned(shown)
}

/// Text on one line, with control, invisible and direction characters written as escapes.
pub fn visible(text: &str) -> Cow<'_, str> {
    escape(text, is_hidden)
}

/// Like [`visible`], but line feeds and tabs stay.
pub fn visible_lines(text: &str) -> Cow<'_, str> {
    escape(text, |c| !matches!(c, '\n' | '\t') && is_hidden(c))
}

/// The same JSON value, with every hidden character in its strings written as an escape.
pub fn visible_json(json: &str) -> Cow<'_, str> {
    visible_lines(json)
}

/// The start of a text, marked if there is more.
pub fn clipped(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Someone else's text inside a message: shortened, visible and in backticks.
pub(crate) fn quoted(text: &str) -> String {
    quoted_between("", text, [])
}

/// A whole message around [`quoted`] text, made in one allocation since every denial has one.
#[inline]
pub(crate) fn quoted_between<const N: usize>(before: &str, text: &str, after: [&str; N]) -> String {
    let is_plain = text.len() <= QUOTED_CHARS && all_bytes(text, |it| matches!(it, b' '..=b'~'));
    let shown = if is_plain { text } else { &*visible(&clipped(text, QUOTED_CHARS)).into_owned() };
    let rest: usize = after.iter().map(|part| part.len()).sum();
    let mut message = String::with_capacity(before.len() + shown.len() + rest + 2);
    message.extend([before, "`", shown, "`"]);
    message.extend(after);
    message
}

/// Alternatives for a message, such as "`a`, `b` or `c`".
pub(crate) fn listed(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<_> =
        items.by_ref().take(LISTED_ITEMS).map(|item| quoted(item.as_ref())).collect();
    if let more @ 1.. = items.count() {
        shown.push(format!("{more} more"));
    }
    match shown.pop() {
        Some(last) if shown.is_empty() => last,
        Some(last) => format!("{} or {last}", shown.join(", ")),
        None => "nothing".to_owned(),
    }
}

/// The end of a message that gives the first of `count` problems.
pub(crate) fn and_more(count: usize) -> String {
    match count {
        0 | 1 => String::new(),
        2 => " (and 1 more problem)".to_owned(),
        _ => format!(" (and {} more problems)", count - 1),
    }
}

/// The candidate that `word` is probably a misspelling of.
pub fn suggestion<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if word.len() > QUOTED_CHARS {
        return None;
    }
    let word = loose(word);
    let tolerance = (word.chars().count() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= 4 * tolerance)
        .map(|candidate| (strsim::osa_distance(&word, &loose(candidate)), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_become_escapes() {
        assert_eq!(visible("a\u{202e}b\x1b[2J\n\u{e0041}"), r"a\u202eb\u001b[2J\n\udb40\udc41");
        assert_eq!(visible_lines("a\n\tb\r"), "a\n\tb\\r");
        assert_eq!(visible("naïve 😀 שלום"), "naïve 😀 שלום");
    }

    #[test]
    fn only_near_misses_are_suggested() {
        assert_eq!(suggestion("aprovers", ["approvers", "quorum"]), Some("approvers"));
        assert_eq!(suggestion("When", ["when", "tool"]), Some("when"));
        assert_eq!(suggestion("colour", ["when", "tool"]), None);
    }
}
