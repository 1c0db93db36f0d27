//! `explain`.

use clap::Args;
use gatewright::Policy;
use gatewright::policy::{Explanation, RuleTrace, TraceResult};

use super::check::{Check, exit_of, summary};
use crate::failure::Result;
use crate::output::{Table, Terminal, Text, Tone, counted, plain, toned};

#[derive(Args)]
pub struct Explain {
    /// Also list the rules for other tools, and those below the match
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    call: Check,
}

impl Explain {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let (file, explanation) = self.call.put(Policy::explain)?;
        terminal.answer(&explanation, || self.lines(&file, &explanation))?;
        Ok(exit_of(&explanation.verdict))
    }

    fn lines(&self, file: &str, explanation: &Explanation) -> Vec<Text> {
        let Explanation { verdict, checks, conversions, rules } = explanation;
        let mut lines = Vec::new();
        let mut section = |title, body: Vec<Text>| {
            if !body.is_empty() {
                lines.push(Tone::Strong.of(title));
                lines.extend(body);
                lines.push(Text::default());
            }
        };

        let mut table = Table::default();
        for check in checks {
            let reason = check.reason.as_deref().unwrap_or_default();
            table.push([mark(check.result) + plain(check.check), plain(reason)]);
        }
        section("Checks", table.lines(2));

        let mut table = Table::default();
        for change in conversions {
            table.push([plain(&change.path), plain(&change.before) + " → " + &*change.after]);
        }
        section("Conversions", table.lines(2));

        let shown: Vec<_> = rules.iter().filter(|rule| self.all || is_relevant(rule)).collect();
        let mut body: Vec<_> = shown.iter().flat_map(|rule| rule_lines(file, rule)).collect();
        if let hidden @ 1.. = rules.len() - shown.len() {
            let hidden = counted(hidden, "rule");
            body.push(Tone::Faint.of(format_args!(
                "  {hidden} for other tools, or not reached; `--all` lists every rule"
            )));
        }
        section("Rules", body);
        [lines, summary(verdict)].concat()
    }
}

fn mark(result: TraceResult) -> Text {
    match result {
        TraceResult::Passed => Tone::Good.of("✓ "),
        TraceResult::Failed => Tone::Bad.of("✗ "),
        TraceResult::Unsure => Tone::Doubt.of("? "),
        TraceResult::NotReached => Tone::Faint.of("- "),
    }
}

fn is_relevant(rule: &RuleTrace) -> bool {
    let mut failed = rule.tests.iter().filter(|test| test.result == TraceResult::Failed);
    rule.result != TraceResult::NotReached && !failed.any(|test| test.test.starts_with("tool: "))
}

fn rule_lines(file: &str, rule: &RuleTrace) -> Vec<Text> {
    let place = Tone::Faint.of(format_args!("  {file}:{}", rule.line));
    let title = plain("  ") + mark(rule.result) + Tone::Strong.of(&rule.id) + "  ";
    let mut table = Table::default();
    for test in &rule.tests {
        let seen = match &test.value {
            Some(value) => Tone::Faint.of("saw ") + &**value,
            None if ["all", "any", "not"].contains(&&*test.test) => Text::default(),
            None => Tone::Faint.of("saw nothing"),
        };
        table.push([Text::spaces(2 * test.depth as usize) + mark(test.result) + &*test.test, seen]);
    }
    let mut lines = vec![title + toned(rule.effect) + place];
    for (line, test) in table.lines(6).into_iter().zip(&rule.tests) {
        let indent = Text::spaces(8 + 2 * test.depth as usize);
        lines.push(line);
        lines.extend(test.reason.as_ref().map(|reason| indent + Tone::Faint.of(reason)));
    }
    lines
}
