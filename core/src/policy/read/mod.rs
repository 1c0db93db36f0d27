//! Reading typed values out of a file's tree, and reporting every problem on the way.

mod section;
mod values;

pub(super) use section::{Field, Section, read_entries, section, section_schema};
pub(super) use values::{
    Count, Filled, Named, OneOrMore, OrEmpty, Prose, Seconds, Sourced, read_keywords,
};

use super::source::{Data, Node, Word};
use super::{Diagnostic, DiagnosticCode as Code, Severity};
use crate::limits::MAX_DIAGNOSTICS;
use crate::text::{quoted, suggestion};

/// A JSON Schema, for editors.
pub(super) type Schema = serde_json::Value;

/// Something that a file can state.
pub(super) trait Read: Sized {
    /// Reads the value of `key`. `None` means that an error has been reported.
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self>;

    /// The form that `read` takes.
    fn schema() -> Schema;
}

/// The state of reading one file.
#[derive(Debug, Default)]
pub(crate) struct Reader {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// The file belongs to a workflow engine, and has keys that are not ours.
    pub(super) is_workflow: bool,
    /// Paths are relative to an item of a list.
    pub(super) is_in_item: bool,
}

impl Reader {
    /// How many names are searched for a near miss.
    const SUGGESTION_CANDIDATES: usize = 2000;

    pub(super) fn add(&mut self, diagnostic: Diagnostic) {
        let list = match diagnostic.severity {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
        };
        if list.len() < MAX_DIAGNOSTICS {
            list.push(diagnostic);
        }
    }

    pub(super) fn error(&mut self, code: Code, at: &Word, message: impl Into<String>) {
        self.add(Diagnostic::error(code, at, message));
    }

    pub(super) fn warn(&mut self, code: Code, at: &Word, message: impl Into<String>) {
        self.add(Diagnostic::warning(code, at, message));
    }

    /// Reports an error in a value, and gives up on it.
    pub(super) fn refuse<T>(
        &mut self,
        code: Code,
        node: &Node,
        message: impl Into<String>,
    ) -> Option<T> {
        self.error(code, &node.word(), message);
        None
    }

    /// The name that `word` is probably a misspelling of, while there is room to report it.
    pub(super) fn near_miss<'a>(
        &self,
        word: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        let has_room = self.errors.len().max(self.warnings.len()) < MAX_DIAGNOSTICS;
        let names = names.into_iter().take(Self::SUGGESTION_CANDIDATES);
        has_room.then(|| suggestion(word, names)).flatten()
    }

    /// Reports that the value of `key` is not what is `expected`.
    pub(super) fn expected<T>(&mut self, node: &Node, key: &str, expected: &str) -> Option<T> {
        let (code, found) = match &node.data {
            Data::Empty => (Code::EmptyValue, "but is empty".to_owned()),
            Data::Null => (Code::EmptyValue, "not null".to_owned()),
            Data::Bool(_) | Data::Number(_) => {
                (Code::WrongType, format!("not {}", node.word().text))
            }
            Data::Text(text) => (Code::WrongType, format!("not the text {}", quoted(text))),
            Data::List(_) => (Code::WrongType, "not a list".to_owned()),
            Data::Map(_) => (Code::WrongType, "not a map".to_owned()),
        };
        let subject = if key.is_empty() { "the file".to_owned() } else { quoted(key) };
        self.refuse(code, node, format!("{subject} must be {expected}, {found}"))
    }

    pub(super) fn empty<T>(&mut self, node: &Node, key: &str) -> Option<T> {
        let message = format!("{} is empty; fill it in, or remove it", quoted(key));
        self.refuse(Code::EmptyValue, node, message)
    }

    pub(super) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub(super) fn finish(mut self, source: &str) -> Vec<Diagnostic> {
        self.errors.append(&mut self.warnings);
        Diagnostic::arrange(self.errors, source)
    }
}
