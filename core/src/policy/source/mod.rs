//! From the bytes of a file, in any format, to one tree of located values.

mod json;
mod node;
mod toml;
mod yaml;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(super) use node::{Data, Entry, Node, Spot, Word};

use super::read::Reader;
use super::{Diagnostic, DiagnosticCode as Code};
use crate::canonical::Number;
use crate::keyword::keywords;
use crate::limits::{MAX_DEPTH, MAX_POLICY_BYTES};
use crate::text::{quoted, visible};

keywords! {
    /// How a policy is written.
    pub enum Format {
        /// YAML 1.2, which includes JSON.
        Yaml = "yaml",
        Json = "json",
        Toml = "toml",
        /// A workflow engine's YAML file, of which only the gates are read.
        Workflow = "workflow",
    }
}

impl Format {
    /// The format that a file's extension names.
    pub fn of_path(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "yaml" | "yml" => Some(Self::Yaml),
            "json" => Some(Self::Json),
            "toml" => Some(Self::Toml),
            _ => None,
        }
    }
}

/// The text that a policy was loaded from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct PolicySource {
    pub text: Arc<str>,
    pub format: Format,
}

/// A problem after which the rest of a file cannot be read.
type Fatal = Box<Diagnostic>;

fn fatal(code: Code, spot: Spot, message: impl Into<String>) -> Fatal {
    Box::new(Diagnostic::error(code, &Word::blank(spot), message))
}

fn malformed(format: &str, spot: Spot, reason: &str) -> Fatal {
    fatal(Code::Syntax, spot, format!("this is not valid {format}: {}", visible(reason)))
}

fn too_deep(spot: Spot) -> Fatal {
    fatal(Code::Limit, spot, format!("this is nested beyond the limit of {MAX_DEPTH} levels"))
}

fn number(text: &str, spot: Spot, reader: &mut Reader) -> Data {
    Data::Number(Number::parse(text).unwrap_or_else(|flaw| {
        let word = Word { text: text.into(), spot };
        reader.error(Code::InvalidValue, &word, format!("{} {flaw}", quoted(text)));
        1_i64.into()
    }))
}

/// Whether a file begins as UTF-16 does, with or without its byte order mark.
pub(super) fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, ..] | [_, 0, ..])
}

/// The text of a file, without its byte order mark.
pub(super) fn decode(bytes: &[u8]) -> Result<&str, Fatal> {
    if bytes.len() > MAX_POLICY_BYTES {
        let message =
            format!("the file is larger than the limit of {} MiB", MAX_POLICY_BYTES >> 20);
        return Err(fatal(Code::Limit, Spot::START, message));
    }
    if is_utf16(bytes) {
        return Err(fatal(Code::Encoding, Spot::START, "the file is UTF-16; save it as UTF-8"));
    }
    let refuse = |offset, message| fatal(Code::Encoding, Lines::new(bytes).spot(offset), message);
    let text = str::from_utf8(bytes)
        .map_err(|error| refuse(error.valid_up_to(), "the file is not UTF-8; save it as UTF-8"))?;
    match text.find('\0') {
        // The YAML parser would take it for the end of the file.
        Some(offset) => Err(refuse(offset, "the file holds a NUL character; remove it")),
        None => Ok(text.trim_start_matches('\u{feff}')),
    }
}

/// The tree of a file. If it has none, `reader` is told why.
pub(super) fn parse(text: &str, format: Format, reader: &mut Reader) -> Option<Node> {
    let tree = match format {
        Format::Json => json::parse(text, reader),
        Format::Toml => toml::parse(text, reader),
        // YAML parsers refuse some JSON, such as a character escaped as a surrogate pair.
        Format::Yaml | Format::Workflow if json::is_well_formed(text) => json::parse(text, reader),
        Format::Yaml | Format::Workflow => yaml::parse(text, reader),
    };
    tree.map_err(|problem| reader.add(with_pasting_remedy(*problem, text))).ok()
}

/// Names what a copy from a web page or a chat leaves in a file, and a parser stumbles over later.
fn with_pasting_remedy(mut problem: Diagnostic, text: &str) -> Diagnostic {
    let is_odd_space = |c: char| c.is_whitespace() && !c.is_ascii();
    let remedy = |(line, number): (&str, u32)| {
        if line.starts_with("```") {
            return Some(format!("; remove the Markdown fence on line {number}"));
        }
        let (before, _) = line.split_once(is_odd_space)?;
        (before.trim().is_empty() || before.ends_with([':', '=', '-', ',']))
            .then(|| format!("; line {number} has a no-break or wide space, so type it again"))
    };
    if problem.code == Code::Syntax {
        problem.message.extend(text.lines().zip(1..=problem.line).find_map(remedy));
    }
    problem
}

/// Finds the line and column of byte offsets, in any order.
struct Lines<'a> {
    bytes: &'a [u8],
    /// The spot of every `STRIDE`th byte, so that one long line costs no more than many short ones.
    marks: Vec<Spot>,
}

impl<'a> Lines<'a> {
    const STRIDE: usize = 32;

    fn new(bytes: &'a [u8]) -> Self {
        let mut marks = vec![Spot::START];
        for (index, chunk) in bytes.chunks(Self::STRIDE).enumerate() {
            marks.push(marks[index].after(chunk));
        }
        Self { bytes, marks }
    }

    fn spot(&self, offset: usize) -> Spot {
        let offset = offset.min(self.bytes.len());
        let mark = offset / Self::STRIDE;
        self.marks[mark].after(&self.bytes[mark * Self::STRIDE..offset])
    }
}
