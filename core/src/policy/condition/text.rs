//! Tests on text: fragments, globs and regular expressions.

use std::sync::{Arc, OnceLock};

use regex::Regex;

use super::operand::Term;
use super::truth::{Cause, Truth, any, as_sent_or};
use crate::policy::DiagnosticCode as Code;
use crate::policy::read::{Prose, Read, Reader, Schema};
use crate::policy::source::Node;
use crate::text::{fold, quoted, unmask};

/// Where in a text a fragment must be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::policy) enum Position {
    Start,
    End,
    Anywhere,
}

impl Position {
    pub(in crate::policy) fn finds(self, fragment: &str, text: &str) -> bool {
        match self {
            Self::Start => text.starts_with(fragment),
            Self::End => text.ends_with(fragment),
            Self::Anywhere => text.contains(fragment),
        }
    }

    pub(super) fn test(self, fragments: &[Fragment], text: &str, is_exact: bool) -> Truth {
        as_sent_or(fragments.iter().any(|fragment| self.finds(&fragment.text, text)), || {
            !is_exact && {
                let folded = fold(text);
                // A fragment such as "rm " has spacing of its own, which trimming would take away.
                let passes = |fragment| {
                    self.finds(fragment, &folded)
                        || (self != Self::Anywhere && self.finds(fragment, folded.trim()))
                };
                fragments.iter().any(|fragment| passes(&fragment.folded))
            }
        })
    }
}

#[derive(Debug, Clone)]
pub(in crate::policy) struct Fragment {
    text: Box<str>,
    folded: Box<str>,
}

impl Term for Fragment {
    const FORM: &str = "text that is not empty";

    fn parse(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self { text: text.into(), folded: fold(text).into() })
    }

    fn text(&self) -> &str {
        &self.text
    }
}

/// A regular expression that is compiled on first use, since most never are.
#[derive(Debug)]
pub(in crate::policy) struct Expression {
    pub(super) source: Arc<str>,
    compiled: OnceLock<Option<Regex>>,
}

impl Expression {
    /// Below this [`Self::bulk`], an expression is sure to compile within the library's limit.
    const SAFE_BULK: usize = 2000;

    fn checked(source: Arc<str>, node: &Node, reader: &mut Reader) -> Option<Self> {
        let expression = Self { source, compiled: OnceLock::new() };
        let reason = match regex_syntax::parse(&expression.source) {
            Err(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
            Err(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
            Ok(hir) if Self::bulk(&hir) < Self::SAFE_BULK => return Some(expression),
            _ if expression.regex().is_some() => return Some(expression),
            _ => "it repeats too much to compile; use `length` for counts".to_owned(),
        };
        let message = format!("{} is not a valid pattern: {reason}", quoted(node.word().as_str()));
        reader.refuse(Code::InvalidPattern, node, message)
    }

    /// About how many byte ranges the compiled form holds.
    fn bulk(hir: &regex_syntax::hir::Hir) -> usize {
        use regex_syntax::hir::{Class, HirKind};
        let below = hir.kind().subs().iter().map(Self::bulk).fold(1, usize::saturating_add);
        match hir.kind() {
            HirKind::Literal(literal) => literal.0.len(),
            HirKind::Class(Class::Unicode(class)) => class.ranges().len(),
            HirKind::Repetition(repeat) => {
                below.saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
            }
            _ => below,
        }
    }

    fn regex(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| Regex::new(&self.source).ok()).as_ref()
    }

    fn matches(&self, text: &str) -> Truth {
        Ok(self.regex().ok_or(Cause::TooCostly)?.is_match(text))
    }

    fn matches_trimmed_or_not(&self, text: &str) -> bool {
        self.matches(text) != Ok(false)
            || (text.trim() != text && self.matches(text.trim()) != Ok(false))
    }

    pub(super) fn test(expressions: &[Self], text: &str, is_exact: bool) -> Truth {
        as_sent_or(any(expressions.iter().map(|each| each.matches(text)))?, || {
            !is_exact && {
                let unmasked = unmask(text);
                unmasked.trim() != text
                    && expressions.iter().any(|each| each.matches_trimmed_or_not(&unmasked))
            }
        })
    }
}

impl Read for Expression {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        Self::checked(Fragment::read(node, key, reader)?.text.into(), node, reader)
    }

    fn schema() -> Schema {
        Prose::schema()
    }
}

/// A pattern for a whole text, with `*`, `?`, `[a-z]` and `{a,b}`.
#[derive(Debug)]
pub(in crate::policy) struct Glob {
    pub(super) written: Box<str>,
    exact: Expression,
    /// `None` if folding does not change the pattern.
    folded: Option<Expression>,
}

impl Glob {
    fn translate(glob: &str) -> Arc<str> {
        let mut pattern = String::from("(?s)^(?:");
        let (mut open_braces, mut is_in_class) = (0, false);
        let mut rest = glob;
        while let Some(c) = rest.chars().next() {
            let (length, meaning) = match c {
                ']' if is_in_class => (1, "]"),
                '-' if is_in_class => (1, "-"),
                _ if is_in_class => (0, ""),
                '*' if rest.starts_with("**/") => (3, "(?:.*/)?"),
                '*' => (1, ".*"),
                '?' => (1, "."),
                '[' if rest[1..].starts_with(['!', '^']) => (2, "[^"),
                '[' => (1, "["),
                '{' => (1, "(?:"),
                ',' if open_braces > 0 => (1, "|"),
                '}' if open_braces > 0 => (1, ")"),
                _ => (0, ""),
            };
            match meaning {
                "" => regex_syntax::escape_into(&rest[..c.len_utf8()], &mut pattern),
                "[" | "[^" | "]" => is_in_class = !is_in_class,
                "(?:" => open_braces += 1,
                ")" => open_braces -= 1,
                _ => {}
            }
            pattern += meaning;
            rest = &rest[length.max(c.len_utf8())..];
        }
        (pattern + ")$").into()
    }

    pub(super) fn test(globs: &[Self], text: &str, is_exact: bool) -> Truth {
        as_sent_or(any(globs.iter().map(|glob| glob.exact.matches(text)))?, || {
            !is_exact && {
                let folded = fold(text);
                let is_new = |glob: &&Self| glob.folded.is_some() || folded.trim() != text;
                globs.iter().filter(is_new).any(|glob| {
                    glob.folded.as_ref().unwrap_or(&glob.exact).matches_trimmed_or_not(&folded)
                })
            }
        })
    }
}

impl Read for Glob {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Fragment { text, folded } = Fragment::read(node, key, reader)?;
        let exact = Expression::checked(Self::translate(&text), node, reader)?;
        let folded = (folded != text)
            .then(|| Expression { source: Self::translate(&folded), compiled: OnceLock::new() });
        Some(Self { written: text, exact, folded })
    }

    fn schema() -> Schema {
        Prose::schema()
    }
}
