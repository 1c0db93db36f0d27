//! Problems, shown under the lines that have them.

use gatewright::policy::{Diagnostic, Severity};

use super::{Text, Tone, clipped, plain};
use crate::files::Source;

/// How much of a long line is shown before a problem, and from it on.
const CHARS_BEFORE: usize = 80;
const CHARS_FROM: usize = 120;

/// A message is a cause and then, after a semicolon that is not quoted, perhaps a remedy.
fn split_remedy(message: &str) -> (&str, Option<&str>) {
    let begins_remedy = |at: &usize| {
        let (cause, rest) = message.split_at(*at);
        let quotes = cause.matches('`').count();
        quotes.is_multiple_of(2) && !rest.starts_with("; or ")
    };
    match message.rmatch_indices("; ").map(|(at, _)| at).find(begins_remedy) {
        Some(at) => (&message[..at], Some(&message[at + 2..])),
        None => (message, None),
    }
}

fn title(tone: Tone, label: &str, cause: &str) -> Text {
    tone.of(label) + Tone::Strong.of(format_args!(": {cause}"))
}

fn help(remedy: &str) -> Text {
    Tone::Accent.of("help") + ": " + remedy
}

/// A problem that has no place in a file.
pub fn headline(tone: Tone, label: &str, message: &str) -> Vec<Text> {
    let (cause, remedy) = split_remedy(message);
    [title(tone, label, cause)].into_iter().chain(remedy.map(help)).collect()
}

pub fn excerpts(source: &Source, diagnostics: &[Diagnostic]) -> Vec<Text> {
    // Text in another encoding would be shown as noise.
    let lines: Vec<_> = source.text().unwrap_or_default().lines().collect();
    let show = |problem: &Diagnostic| {
        let line = lines.get((problem.line as usize).wrapping_sub(1));
        excerpt(&source.name, line.copied(), problem)
    };
    diagnostics.iter().flat_map(show).collect()
}

fn excerpt(file: &str, line: Option<&str>, problem: &Diagnostic) -> Vec<Text> {
    let Diagnostic { severity, code, line: number, column, .. } = problem;
    let tone = if *severity == Severity::Error { Tone::Bad } else { Tone::Doubt };
    let (cause, remedy) = split_remedy(&problem.message);
    let margin = |sign: &str| Text::spaces(number.to_string().len()) + Tone::Accent.of(sign);
    let mut shown = vec![
        title(tone, &format!("{severity}[{code}]"), cause),
        margin("--> ") + plain(format_args!("{file}:{number}:{column}")),
    ];
    if let Some(line) = line {
        let (before, from) = around(line, (*column as usize).saturating_sub(1));
        let [before, marked, from] = [&*before, marked(&from, &problem.text), &*from]
            .map(|part| plain(part.replace('\t', "    ")));
        let marks = Text::spaces(before.width()) + tone.of("^".repeat(marked.width().max(1)));
        shown.push(margin(" |"));
        shown.push(Tone::Accent.of(format_args!("{number} | ")) + before + from);
        shown.push(margin(" | ") + marks);
    }
    shown.extend(remedy.map(|remedy| margin(" = ") + help(remedy)));
    shown.push(Text::default());
    shown
}

/// What is shown of a line before one of its characters, and from that one on.
fn around(line: &str, index: usize) -> (String, String) {
    let skipped = index.saturating_sub(CHARS_BEFORE);
    let mut chars = line.chars();
    let mut before = String::new();
    if skipped > 0 {
        chars.nth(skipped - 1);
        before.push('…');
    }
    before.extend(chars.by_ref().take(index - skipped));
    (before, clipped(chars.as_str(), CHARS_FROM))
}

/// The start of `from` that spells the offending text, which the file may have in quotes.
fn marked<'a>(from: &'a str, text: &str) -> &'a str {
    let quote = usize::from(from.starts_with(['"', '\'']) && !text.starts_with(['"', '\'']));
    let spelt = from.get(..text.len() + 2 * quote).filter(|spelt| spelt[quote..].starts_with(text));
    spelt.unwrap_or_else(|| from.split_whitespace().next().unwrap_or_default())
}
