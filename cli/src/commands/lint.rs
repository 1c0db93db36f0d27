//! `lint`.

use std::path::PathBuf;

use clap::Args;
use gatewright::Policy;
use gatewright::limits::MAX_DIAGNOSTICS;
use gatewright::policy::{Diagnostic, DiagnosticCode, Severity};
use serde::Serialize;

use super::keyword;
use crate::failure::{Exit, Result};
use crate::files::{PolicyOption, Source, ToolsOption};
use crate::output::{self, Progress, Terminal, Text, Tone, counted};

#[derive(Args)]
pub struct Lint {
    /// Policy files, or - for standard input [default: the one of `--policy`]
    files: Vec<PathBuf>,
    /// Leave out the warnings with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = keyword::<DiagnosticCode>())]
    ignore: Vec<DiagnosticCode>,
    #[command(flatten)]
    policy: PolicyOption,
    #[command(flatten)]
    tools: ToolsOption,
}

#[derive(Serialize)]
struct Finding {
    file: String,
    #[serde(flatten)]
    diagnostic: Diagnostic,
}

impl Lint {
    pub fn run(mut self, terminal: &mut Terminal) -> Result {
        if self.files.is_empty() {
            self.files.push(self.policy.path()?);
        }
        let (tools, mut findings) = (self.tools.read()?, Vec::new());
        let mut is_complete = true;
        for path in &self.files {
            let source = Source::of_policy(path)?;
            let lint = || Policy::lint_text(&source.bytes, source.format(), tools.clone());
            let mut found = Progress::during("Linting", lint)?;
            if found.len() >= MAX_DIAGNOSTICS {
                terminal.note(&format!(
                    "only the first {MAX_DIAGNOSTICS} problems of `{}` were looked at",
                    source.name
                ));
                is_complete = false;
            }
            found.retain(|it| it.severity == Severity::Error || !self.ignore.contains(&it.code));
            if !terminal.wants_json {
                terminal.print(output::excerpts(&source, &found))?;
            }
            let in_file = |diagnostic| Finding { file: source.name.clone(), diagnostic };
            findings.extend(found.into_iter().map(in_file));
        }
        terminal.answer(&findings, || [summary(&findings, self.files.len())])?;
        Ok(Exit::yes_if(findings.is_empty() && is_complete))
    }
}

fn summary(findings: &[Finding], files: usize) -> Text {
    let errors = findings.iter().filter(|it| it.diagnostic.severity == Severity::Error).count();
    let (warnings, files) = (counted(findings.len() - errors, "warning"), counted(files, "file"));
    if findings.is_empty() {
        return Tone::Good.of("ok") + ": no problems in " + &*files;
    }
    Tone::Bad.of("failed") + &*format!(": {} and {warnings} in {files}", counted(errors, "error"))
}
