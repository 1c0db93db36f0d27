//! Tests that disagree with what a tool's schema lets a field hold.

use jsonschema::JsonType;

use crate::canonical::View;
use crate::policy::condition::{Condition, FieldTests, Operand, Root, Test};
use crate::policy::read::Reader;
use crate::policy::{Diagnostic, DiagnosticCode as Code, Policy};
use crate::schema::InputSchema;
use crate::text::{quoted, suggestion};

impl Policy {
    pub(super) fn find_type_mismatches(&self, reader: &mut Reader) {
        self.visit_rules_with_schemas(&self.contents.rules, |rule, schemas| {
            for field in rule
                .when
                .iter()
                .flat_map(Condition::fields)
                .filter(|field| field.path.root == Root::Args)
            {
                for test in &field.tests {
                    let problem = schemas
                        .iter()
                        .find_map(|(tool, schema)| mismatch(field, test, tool, schema));
                    problem.into_iter().for_each(|problem| reader.add(problem));
                }
            }
        });
    }
}

fn mismatch(
    field: &FieldTests,
    test: &Test,
    tool: &str,
    schema: &InputSchema,
) -> Option<Diagnostic> {
    let names = &field.path.names;
    let problem = |what: &str, remedy: &str| {
        let message = format!(
            "the schema of {} never lets {} be {what}{remedy}",
            quoted(tool),
            field.written.quoted()
        );
        Diagnostic::warning(Code::TypeMismatch, &field.written, message)
    };
    let (needed, kinds): (_, &[_]) = match test {
        Test::Among { choices: Operand::Ref(_), .. } => return None,
        Test::Among { choices: Operand::Literal(choices), .. } => {
            let default = field.default.as_ref().map(|default| default.to_text());
            return choices.values().find_map(|value| {
                let texts = schema.rules_out(names, value)?;
                let written = Some(value.to_document().to_text())
                    .filter(|written| Some(written) != default.as_ref())?;
                let meant =
                    if let View::Text(text) = value { suggestion(text, texts) } else { None };
                let remedy =
                    if meant.is_some() { "" } else { "; compare it with a value that it can have" };
                Some(problem(&quoted(&written), remedy).suggesting(meant))
            });
        }
        Test::Order(..) => ("a number", &[JsonType::Number, JsonType::String]),
        Test::Some(_) | Test::Every(_) => ("a list", &[JsonType::Array]),
        Test::Length(_) => {
            ("text or a list", &[JsonType::String, JsonType::Array, JsonType::Object])
        }
        _ => ("text", &[JsonType::String]),
    };
    if kinds.iter().any(|kind| schema.may_be(names, *kind)) {
        return None;
    }
    let remedy = if schema.may_be(names, JsonType::Array) {
        "put the test under `some` or `every`"
    } else {
        "use another test"
    };
    Some(problem(needed, &format!(", which `{}` needs; {remedy}", test.key())))
}
