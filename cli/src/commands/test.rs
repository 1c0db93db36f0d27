//! `test`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use gatewright::limits::MAX_POLICY_BYTES;
use gatewright::policy::{CaseResult, RulePlace};
use serde::Serialize;

use super::check::ruling;
use crate::failure::{Exit, Result, misuse};
use crate::files::{PolicyOption, Source, ToolsOption};
use crate::output::{Table, Terminal, Text, Tone, counted, plain};

#[derive(Args)]
pub struct Test {
    /// Files of tests [default: tests.yaml beside the policy]
    files: Vec<PathBuf>,
    /// Also fail if a rule decides none of the calls
    #[arg(long)]
    strict: bool,
    /// List only the tests that fail
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    policy: PolicyOption,
    #[command(flatten)]
    tools: ToolsOption,
}

#[derive(Default, Serialize)]
struct Report {
    passed: usize,
    failed: usize,
    results: Vec<FileResult>,
    unreached_rules: Vec<RulePlace>,
}

#[derive(Serialize)]
struct FileResult {
    file: String,
    #[serde(flatten)]
    case: CaseResult,
}

impl Test {
    pub fn run(mut self, terminal: &mut Terminal) -> Result {
        let path = self.policy.path()?;
        let source = Source::of_policy(&path)?;
        let policy = source.policy(&self.tools.read()?)?;
        if self.files.is_empty() {
            let beside = path.with_file_name("tests.yaml");
            if !beside.exists() {
                let message =
                    "there is no tests.yaml beside the policy; write one, or name a file of tests";
                return Err(misuse(message));
            }
            self.files.push(beside);
        }

        let mut report = Report::default();
        for (index, file) in self.files.iter().enumerate() {
            let tests = Source::read(file, MAX_POLICY_BYTES)?;
            let ran = policy.test(&tests.bytes, tests.format()).map_err(|it| tests.refusal(it))?;
            report.passed += ran.passed;
            report.failed += ran.failed;
            let in_file = |case| FileResult { file: tests.name.clone(), case };
            report.results.extend(ran.results.into_iter().map(in_file));
            if index == 0 {
                report.unreached_rules = ran.unreached_rules;
            } else {
                let still: BTreeSet<_> = ran.unreached_rules.iter().map(|rule| &rule.id).collect();
                report.unreached_rules.retain(|rule| still.contains(&rule.id));
            }
        }
        let is_ok = report.failed == 0 && (!self.strict || report.unreached_rules.is_empty());
        terminal.answer(&report, || self.lines(&source.name, &report, is_ok))?;
        Ok(Exit::yes_if(is_ok))
    }

    fn lines(&self, policy_file: &str, report: &Report, is_ok: bool) -> Vec<Text> {
        let mut lines = Vec::new();
        for FileResult { file, case } in &report.results {
            let Some(failure) = &case.failure else {
                lines.extend((!self.quiet).then(|| Tone::Good.of("✓ ") + &*case.name));
                continue;
            };
            let (verdict, mut table) = (&case.verdict, Table::default());
            table
                .fields("verdict", [ruling(verdict.effect, verdict.rule.as_deref(), verdict.code)]);
            table.field("message", verdict.message.as_ref());
            let place = Tone::Faint.of(format_args!("  {file}:{}", case.line));
            lines.push(Tone::Bad.of("✗ ") + Tone::Strong.of(&case.name) + place);
            lines.push(Text::spaces(4) + &**failure);
            lines.extend(table.lines(4));
        }

        let mut summary = format!(": {} passed, {} failed", report.passed, report.failed);
        if !report.unreached_rules.is_empty() {
            summary += &format!(", {} not reached", counted(report.unreached_rules.len(), "rule"));
            let mut table = Table::default();
            for RulePlace { id, line } in &report.unreached_rules {
                table.push([plain(id), Tone::Faint.of(format_args!("{policy_file}:{line}"))]);
            }
            lines.extend([Text::default(), Tone::Doubt.of("No test reaches these rules:")]);
            lines.extend(table.lines(2));
        }
        lines.extend((!lines.is_empty()).then(Text::default));
        lines.push(if is_ok { Tone::Good.of("ok") } else { Tone::Bad.of("failed") } + &*summary);
        lines
    }
}
