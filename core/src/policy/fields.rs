//! Warnings about fields that a policy names and a tool's schema lacks or leaves optional.

use super::check::caller;
use super::condition::{FieldTests, Path, Root, Test};
use super::read::Reader;
use super::rule::{Dimension, Name, Rules};
use super::source::Word;
use super::{Diagnostic, DiagnosticCode as Code, Policy, Rule};
use crate::schema::{InputSchema, Presence};
use crate::text::quoted;

/// The tools whose arguments a rule may see, with their schemas.
pub(super) type Schemas<'p> = [(&'p str, &'p InputSchema)];

/// A field of the arguments, as the policy names it somewhere.
struct Mention<'a> {
    at: &'a Word,
    names: &'a [String],
    /// What follows if the field is absent, unless that is provided for.
    if_absent: Option<&'static str>,
}

impl<'a> Mention<'a> {
    fn of(at: &'a Word, path: &'a Path, if_absent: Option<&'static str>) -> Option<Self> {
        (path.root == Root::Args).then_some(Self { at, names: &path.names, if_absent })
    }

    fn problem(&self, tool: &str, schema: &InputSchema) -> Option<Diagnostic> {
        let field = || quoted(&self.names.join("."));
        Some(match schema.presence(self.names) {
            Presence::Expected => return None,
            Presence::Optional => {
                let consequence = self.if_absent?;
                let message = format!(
                    "{} is optional for {}, and without it {consequence}",
                    field(),
                    quoted(tool)
                );
                Diagnostic::warning(Code::OptionalField, self.at, message)
            }
            Presence::Lacking { depth, meant } => {
                let message = format!("the schema of {} has no field {}", quoted(tool), field());
                let meant = meant.map(|meant| match self.at.text.rsplit_once(&self.names[depth]) {
                    Some((before, after)) if !self.at.text.contains("{{") => {
                        [before, meant, after].concat()
                    }
                    _ => meant.to_owned(),
                });
                Diagnostic::warning(Code::UnknownField, self.at, message)
                    .suggesting_or(meant.as_deref(), "name one that it has, or add this one to it")
            }
        })
    }
}

fn mentions(rule: &Rule) -> Vec<Mention<'_>> {
    let fields = rule.when.as_ref().map_or_default(|when| when.fields());
    let is_guarded = |field: &FieldTests| {
        field.default.is_some()
            || fields.iter().any(|other| other.exists.is_some() && other.path == field.path)
    };
    let mut mentions = Vec::new();
    for field in &fields {
        let if_absent = "this test is unsure; give the test a `default`, or `exists: true`";
        mentions.extend(Mention::of(
            &field.written,
            &field.path,
            (!is_guarded(field)).then_some(if_absent),
        ));
        for other in field.tests.iter().flat_map(Test::references) {
            mentions.extend(Mention::of(&other.written, &other.path, Some("this test is unsure")));
        }
    }
    for template in rule.gate.iter().filter_map(|gate| gate.message.as_ref()) {
        for (path, has_default) in template.paths().filter(|(path, _)| path.0[0] == "args") {
            let if_absent = (!has_default).then_some("the gate cannot open; add `| default: …`");
            mentions.push(Mention { at: template.source(), names: &path.0[1..], if_absent });
        }
    }
    for field in rule.gate.iter().flat_map(|gate| &gate.named_fields) {
        mentions.push(Mention { at: &field.written, names: &field.path.0, if_absent: None });
    }
    mentions
}

impl Policy {
    /// Visits each rule with the tools that it selects and that have a schema.
    pub(super) fn visit_rules_with_schemas<'p>(
        &'p self,
        rules: &'p Rules,
        mut visit: impl FnMut(&'p Rule, &Schemas<'p>),
    ) {
        let mut selected = vec![Vec::new(); rules.list.len()];
        let mut all = Vec::new();
        for (name, tool) in self.catalog.sorted() {
            let Some(schema) = tool.input.as_deref() else { continue };
            all.push((name, schema));
            for rule in rules.candidates(&caller(name, None, None), |_| None) {
                if rule
                    .selector(Dimension::Tool)
                    .is_some_and(|tools| tools.selects(&Name::new(name)) == Ok(true))
                {
                    selected[rule.position as usize].push((name, schema));
                }
            }
        }
        for (rule, selected) in rules.list.iter().zip(&selected) {
            visit(rule, if rule.selector(Dimension::Tool).is_some() { selected } else { &all });
        }
    }

    pub(super) fn check_fields(&self, reader: &mut Reader) {
        let mut check = |mentions: Vec<Mention<'_>>, schemas: &Schemas<'_>| {
            for mention in mentions {
                let problem =
                    schemas.iter().find_map(|(tool, schema)| mention.problem(tool, schema));
                problem.into_iter().for_each(|problem| reader.add(problem));
            }
        };
        let (rules, budgets) = (&self.contents.rules, &self.contents.budgets);
        self.visit_rules_with_schemas(rules, |rule, schemas| check(mentions(rule), schemas));
        self.visit_rules_with_schemas(&budgets.scopes, |scope, schemas| {
            let if_absent = Some("the budget cannot count the call");
            let summed = budgets.list[scope.position as usize].sum.iter();
            let summed = summed.filter_map(|(at, path)| Mention::of(at, path, if_absent));
            check(mentions(scope).into_iter().chain(summed).collect(), schemas);
        });
        for (name, tool) in self.catalog.sorted() {
            for (at, path) in &tool.declaration.named_fields {
                let mention = Mention { at, names: &path.0, if_absent: None };
                let problem = tool.input.as_ref().and_then(|schema| mention.problem(name, schema));
                problem.into_iter().for_each(|problem| reader.add(problem));
            }
        }
    }
}
