//! Mistakes that a policy can load with. Each is reported only when it is certain, but for a
//! near miss of a name.

mod gates;
mod logic;
mod sketch;
mod types;

use std::collections::BTreeMap;

pub(super) use logic::Claim;
use sketch::Sketch;

use crate::Result;
use crate::policy::check::caller;
use crate::policy::read::Reader;
use crate::policy::rule::{Caller, Dimension, Name};
use crate::policy::source::Word;
use crate::policy::{Diagnostic, DiagnosticCode as Code, Format, Policy, Rule, ToolDefinition};
use crate::text::quoted;

/// A policy whose rules name more undeclared tools than this does not mean to declare them all.
const MAX_UNDECLARED_TOOLS: usize = 100;

impl Policy {
    /// The policy's warnings, and what a closer look at its rules and gates finds.
    pub fn lint(&self) -> Vec<Diagnostic> {
        let mut reader = self.warned();
        self.find_dead_rules(&mut reader);
        self.find_misspelt_tools(&mut reader);
        self.find_type_mismatches(&mut reader);
        self.find_faulty_gates(&mut reader);
        reader.finish(&self.source().text)
    }

    /// Everything that loading and [`Self::lint`] find in a file, even if it has errors.
    /// Only a faulty host tool is refused.
    pub fn lint_text(
        text: impl AsRef<[u8]>,
        format: Option<Format>,
        tools: impl IntoIterator<Item = ToolDefinition>,
    ) -> Result<Vec<Diagnostic>> {
        match Self::read(text.as_ref(), format) {
            Ok(policy) => Ok(policy.with_tools(tools)?.lint()),
            Err(diagnostics) => Ok(diagnostics),
        }
    }

    fn find_dead_rules(&self, reader: &mut Reader) {
        let rules = &self.contents.rules.list;
        let claims = Claim::of_each(rules.iter().map(|rule| rule.when.as_ref()));
        let sketches = Vec::from_iter(
            rules.iter().zip(&claims).map(|(rule, claim)| Sketch::of(rule.when.as_ref(), claim)),
        );
        for (rule, claim) in rules.iter().zip(&claims).filter(|(rule, _)| rule.is_sound) {
            if let Some(field) = claim.contradiction() {
                let message = format!(
                    "no value of {} can pass these tests together; change one, or use `any`",
                    field.written.quoted()
                );
                reader.warn(Code::NeverTrue, &field.written, message);
            } else if let Some(earlier) = self.shadow(rule, &claims, &sketches) {
                let (id, other, line) = (quoted(&rule.id), quoted(&earlier.id), earlier.spot.line);
                let message = format!(
                    "every call that rule {id} matches is taken first by a rule above it, such as {other} on line {line}; move it up, or remove it"
                );
                reader.warn(Code::UnreachableRule, &Word::blank(rule.spot), message);
            }
        }
    }

    /// An earlier rule, if for each of its tools some earlier rule matches whenever `rule` does.
    fn shadow(&self, rule: &Rule, claims: &[Claim<'_>], sketches: &[Sketch]) -> Option<&Rule> {
        let patterns = |dimension| {
            rule.selector(dimension)
                .map(|selector| selector.0.iter().map(|pattern| pattern.word.as_str()))
        };
        // A pattern that fits the text of another, stars and all, fits every name that the other does.
        let covers = |earlier: &Rule, dimension, pattern: Option<&str>| {
            earlier.selector(dimension).is_none_or(|selector| {
                pattern.is_some_and(|pattern| selector.selects_exactly(pattern))
            })
        };
        let covers_all = |earlier: &Rule, dimension| match patterns(dimension) {
            Some(mut patterns) => patterns.all(|pattern| covers(earlier, dimension, Some(pattern))),
            None => covers(earlier, dimension, None),
        };
        let (claim, sketch) = (&claims[rule.position as usize], sketches[rule.position as usize]);
        let role = patterns(Dimension::Role)
            .and_then(|mut roles| roles.next())
            .map(|role| Name::new(role).into_owned());
        let agent = patterns(Dimension::Agent)
            .and_then(|mut agents| agents.next())
            .or(role.as_ref().map(|_| ""));
        let shadow_for = |tool: &str| {
            let caller = Caller { roles: role.as_slice(), ..caller(tool, agent, None) };
            let candidates = self.contents.rules.candidates(&caller, |path| claim.some_value(path));
            candidates.take_while(|earlier| earlier.position < rule.position).find(|earlier| {
                sketch.may_imply(&sketches[earlier.position as usize])
                    && claim.implies(&claims[earlier.position as usize])
                    && earlier.is_sound
                    && covers(earlier, Dimension::Tool, Some(tool))
                    && covers_all(earlier, Dimension::Agent)
                    && covers_all(earlier, Dimension::Role)
            })
        };
        match patterns(Dimension::Tool) {
            Some(tools) => tools.map(shadow_for).collect::<Option<Vec<_>>>()?.pop(),
            None => shadow_for("*"),
        }
    }

    fn find_misspelt_tools(&self, reader: &mut Reader) {
        let selectors =
            self.contents.rules.list.iter().filter_map(|rule| rule.selector(Dimension::Tool));
        let mut undeclared = BTreeMap::new();
        for pattern in
            selectors.flat_map(|selector| &selector.0).filter(|pattern| pattern.is_literal)
        {
            if self.catalog.get(pattern.word.as_str()).is_none() {
                undeclared.entry(pattern.word.as_str()).or_insert(&pattern.word);
            }
        }
        if undeclared.len() > MAX_UNDECLARED_TOOLS {
            return;
        }
        let tools = self.catalog.sorted();
        for (name, word) in undeclared {
            if let meant @ Some(_) = reader.near_miss(name, tools.iter().map(|(name, _)| *name)) {
                let message = format!("no tool {} is declared", word.quoted());
                reader.add(Diagnostic::warning(Code::UnknownName, word, message).suggesting(meant));
            }
        }
    }
}
