//! A policy's tests, written as data: calls, and what should become of them.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use super::VerdictSummary;
use crate::canonical::Document;
use crate::policy::check::caller;
use crate::policy::read::{Filled, Prose, Read, Reader, Schema, Sourced, read_keywords, section};
use crate::policy::source::{self, Data, Node, Word};
use crate::policy::{Call, DenialCode, Diagnostic, DiagnosticCode as Code, Effect, Format, Policy};
use crate::text::quoted;
use crate::{ErrorCode, Result};

read_keywords!(DenialCode);

section! {
    struct TestsFile("a file of tests") {
        /// The calls to try.
        tests: Filled<Sourced<CaseSection>>,
    }
}

section! {
    pub(super) struct CaseSection("a test") {
        /// What the report calls this test.
        name: Prose,
        /// The tool that is called.
        tool: Prose,
        /// The arguments: none unless stated.
        args: Document,
        /// The arguments as raw JSON text.
        args_json: Prose,
        /// The agent that calls.
        agent: Prose,
        /// The person that it acts for.
        on_behalf_of: Prose,
        /// The host's facts.
        context: Document,
        /// An effect, or any of `effect`, `rule` and `code`.
        expect: Expectation,
    }
}

section! {
    struct ExpectSection("`expect`") {
        /// The verdict's effect.
        effect: Effect,
        /// The id of the rule that decides.
        rule: Word,
        /// Why the call is denied.
        code: DenialCode,
    }
}

/// The words that a verdict must have as its effect, rule and code.
pub(super) struct Expectation([Option<String>; 3]);

impl Read for Expectation {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        let Data::Map(_) = node.data else {
            return Some(Self([Some(Effect::read(node, key, reader)?.to_string()), None, None]));
        };
        let ExpectSection { effect, rule, code } = Read::read(node, key, reader)?;
        if !effect.is_given() && !rule.is_given() && !code.is_given() {
            return reader.empty(node, key);
        }
        Some(Self(words(effect.value, rule.value.as_ref().map(Word::as_str), code.value)))
    }

    fn schema() -> Schema {
        serde_json::json!({ "anyOf": [Effect::schema(), ExpectSection::schema()] })
    }
}

fn words(
    effect: Option<Effect>,
    rule: Option<&str>,
    code: Option<DenialCode>,
) -> [Option<String>; 3] {
    [
        effect.map(|effect| effect.to_string()),
        rule.map(str::to_owned),
        code.map(|code| code.to_string()),
    ]
}

impl Expectation {
    fn failure(&self, verdict: &VerdictSummary) -> Option<String> {
        let found = words(Some(verdict.effect), verdict.rule.as_deref(), verdict.code);
        let mut pairs = ["effect", "rule", "code"].into_iter().zip(self.0.iter().zip(&found));
        pairs.find_map(|(key, (expected, found))| {
            let expected = quoted(expected.as_ref().filter(|_| expected != found)?);
            Some(format!(
                "expected the {key} {expected}, but got {}",
                found.as_deref().map_or("none".into(), quoted)
            ))
        })
    }
}

/// What came of a file of tests.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct TestReport {
    pub passed: usize,
    pub failed: usize,
    pub results: Vec<CaseResult>,
    /// The rules that decided none of the calls.
    pub unreached_rules: Vec<RulePlace>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct CaseResult {
    pub name: String,
    /// In the file of tests.
    pub line: u32,
    /// How the verdict differs from what was expected. Null if the test passed.
    pub failure: Option<String>,
    pub verdict: VerdictSummary,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct RulePlace {
    pub id: Arc<str>,
    /// In the policy.
    pub line: u32,
}

pub(super) type Case = Sourced<CaseSection>;

impl Case {
    pub(super) fn tool(&self) -> &str {
        text(&self.value.tool.value).unwrap_or_default()
    }

    /// The arguments as JSON text, whichever way the test gives them.
    pub(super) fn args_json(&self) -> String {
        let given = self.value.args.value.as_ref().map(Document::to_text);
        given.unwrap_or_else(|| text(&self.value.args_json.value).unwrap_or("{}").to_owned())
    }
}

fn text(field: &Option<Prose>) -> Option<&str> {
    field.as_ref().map(|Prose(word)| word.as_str())
}

/// The whole file, and its tests.
pub(super) fn read_cases(
    bytes: &[u8],
    format: Option<Format>,
) -> Result<(Node, Vec<Case>), Vec<Diagnostic>> {
    let text = source::decode(bytes).map_err(|problem| vec![*problem])?;
    let mut reader = Reader::default();
    let root = source::parse(text, format.unwrap_or(Format::Yaml), &mut reader);
    let cases = root.as_ref().and_then(|root| {
        let TestsFile { tests } = Read::read(root, "", &mut reader)?;
        if !tests.is_given() {
            reader.error(Code::MissingKey, &root.word(), "the file needs `tests`");
        }
        tests.value
    });
    let cases = cases.map_or_else(Vec::new, |Filled(cases)| cases);
    for Sourced { node, value: case, .. } in &cases {
        for (key, _) in [("tool", case.tool.is_given()), ("expect", case.expect.is_given())]
            .iter()
            .filter(|(_, is_given)| !is_given)
        {
            reader.error(Code::MissingKey, &node.word(), format!("this test needs `{key}`"));
        }
        if case.args.is_given() {
            case.args_json.conflicts("cannot be given beside `args`", &mut reader);
        }
    }
    match root {
        Some(root) if !reader.has_errors() => Ok((root, cases)),
        _ => Err(reader.finish(text)),
    }
}

impl Policy {
    /// Runs a file of tests: YAML or JSON, unless `format` says otherwise.
    /// A test that fails is part of the report; a file with errors is refused.
    pub fn test(&self, text: impl AsRef<[u8]>, format: Option<Format>) -> Result<TestReport> {
        let (_, cases) = read_cases(text.as_ref(), format)
            .map_err(|diagnostics| Diagnostic::refusal(ErrorCode::InvalidRequest, diagnostics))?;
        let mut reached = BTreeSet::new();
        let results: Vec<_> =
            cases.into_iter().map(|case| self.run_case(case, &mut reached)).collect();
        let failed = results.iter().filter(|result| result.failure.is_some()).count();
        let unreached = self.contents.rules.list.iter().filter(|rule| !reached.contains(&rule.id));
        let unreached_rules =
            unreached.map(|rule| RulePlace { id: rule.id.clone(), line: rule.spot.line }).collect();
        Ok(TestReport { passed: results.len() - failed, failed, results, unreached_rules })
    }

    fn run_case(
        &self,
        Sourced { node, value: case, .. }: Case,
        reached: &mut BTreeSet<Arc<str>>,
    ) -> CaseResult {
        let call = Call {
            tool: text(&case.tool.value).unwrap_or_default(),
            agent: text(&case.agent.value),
            on_behalf_of: text(&case.on_behalf_of.value),
            context: case.context.value.as_ref(),
        };
        let given = case.args.value.unwrap_or_else(Document::empty_object);
        let mut args = text(&case.args_json.value).map_or(Ok(given), Document::parse);
        let verdict =
            VerdictSummary::from(self.check(&call, args.as_mut().map_err(std::mem::take)));

        reached.extend(verdict.rule.clone());
        if verdict.code == Some(DenialCode::UnknownTool) {
            // The verdict keeps quiet about the deny rule that hides a tool.
            let caller =
                caller(call.tool, call.agent, call.agent.and_then(|name| self.agent(name)));
            reached.extend(
                self.contents.rules.reach(&caller).err().flatten().map(|rule| rule.id.clone()),
            );
        }
        CaseResult {
            name: text(&case.name.value).unwrap_or(call.tool).to_owned(),
            line: node.spot.line,
            failure: case.expect.value.and_then(|expected| expected.failure(&verdict)),
            verdict,
        }
    }
}
