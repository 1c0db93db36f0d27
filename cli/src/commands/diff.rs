//! `diff`.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use gatewright::Policy;
use gatewright::canonical::Json;
use gatewright::operations::PolicyDiff;
use gatewright::policy::{CallChange, CallDiff, CallReport, Direction, Edit, VerdictSummary};

use super::check::ruling;
use crate::failure::{Exit, Result, misuse};
use crate::files::{self, Source, ToolsOption};
use crate::output::{Progress, Table, Terminal, Text, Tone, clipped, counted, plain};

const PIECE_BYTES: usize = 256 * 1024;
const SHOWN_VALUE_CHARS: usize = 160;
const SHOWN_NAME_CHARS: usize = 48;

#[derive(Args)]
#[command(
    after_help = "Example:\n  git show HEAD:policy.yaml | gatewright diff - policy.yaml --calls calls.jsonl"
)]
pub struct Diff {
    /// The policy as it is, or - for standard input
    before: PathBuf,
    /// The policy that would replace it
    after: PathBuf,
    /// A log in JSON Lines, whose calls both policies decide
    #[arg(long, value_name = "FILE")]
    calls: Option<PathBuf>,
    /// How many changed calls of each direction to list
    #[arg(long, value_name = "COUNT", default_value_t = CallDiff::DEFAULT_LIMIT, requires = "calls")]
    limit: u64,
    /// What makes the exit code 1
    #[arg(long, value_name = "WHAT", default_value = "change", requires_if("looser", "calls"))]
    fail_on: FailOn,
    #[command(flatten)]
    tools: ToolsOption,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    /// A changed verdict or, without `--calls`, any edit
    Change,
    /// A verdict that becomes looser
    Looser,
}

impl Diff {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        let inputs = [&self.before, &self.after].into_iter().chain(&self.calls);
        if inputs.filter(|path| files::is_standard_input(path)).count() > 1 {
            return Err(misuse("only one of the files can be standard input"));
        }
        let tools = self.tools.read()?;
        let before = Source::of_policy(&self.before)?.policy(&tools)?;
        let after = Source::of_policy(&self.after)?.policy(&tools)?;
        let calls = self.calls.as_ref().map(|log| self.replay(log, &before, &after)).transpose()?;
        let diff = PolicyDiff { edits: before.diff(&after), calls };
        terminal.answer(&diff, || {
            [self.edit_lines(&diff.edits), diff.calls.as_ref().map_or_else(Vec::new, call_lines)]
                .concat()
        })?;

        Ok(match (&diff.calls, self.fail_on) {
            (None, _) => Exit::yes_if(diff.edits.is_empty()),
            // A log that was not compared must not pass for one without changes.
            (Some(calls), _) if calls.unreadable > 0 || calls.calls == 0 => Exit::Trouble,
            (Some(calls), FailOn::Looser) => Exit::yes_if(calls.looser == 0),
            (Some(calls), FailOn::Change) => Exit::yes_if(changed(calls) == 0),
        })
    }

    fn replay(&self, path: &Path, before: &Policy, after: &Policy) -> Result<CallReport> {
        let mut log = BufReader::with_capacity(PIECE_BYTES, files::open(path)?);
        let size = path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
        let progress = Progress::start("Comparing", size);
        let mut diff = CallDiff::new(before, after, self.limit);
        loop {
            let piece = log.fill_buf().map_err(|cause| files::unreadable(path, cause))?;
            let length @ 1.. = piece.len() else { return Ok(diff.finish()?) };
            diff.feed(piece)?;
            log.consume(length);
            let so_far = diff.progress();
            progress
                .advance(length, format!("{} calls, {} changed", so_far.calls, changed(so_far)));
        }
    }

    fn edit_lines(&self, edits: &[Edit]) -> Vec<Text> {
        if edits.is_empty() {
            return vec![plain("The policies say the same.")];
        }
        let mut lines = Vec::new();
        for edit in edits {
            let (file, line) = match edit.line_after {
                Some(line) => (&self.after, line),
                None => (&self.before, edit.line_before.unwrap_or(1)),
            };
            let mut title = plain(edit.kind) + " " + Tone::Strong.of(edit.path.join(" › "));
            if edit.direction != Direction::Other {
                title = title + " (" + direction(edit.direction) + ")";
            }
            lines.push(title + Tone::Faint.of(format_args!("  {}:{line}", files::name_of(file))));
            let value = |json: &Json| plain(clipped(json.as_str(), SHOWN_VALUE_CHARS));
            lines.extend(edit.before.as_ref().map(|json| Tone::Bad.of("  - ") + value(json)));
            lines.extend(edit.after.as_ref().map(|json| Tone::Good.of("  + ") + value(json)));
        }
        lines
    }
}

fn changed(report: &CallReport) -> u64 {
    report.looser + report.stricter + report.other
}

fn direction(direction: Direction) -> Text {
    let tone = match direction {
        Direction::Looser => Tone::Bad,
        Direction::Stricter => Tone::Doubt,
        Direction::Other => Tone::Plain,
    };
    tone.of(direction)
}

fn call_row(change: &CallChange) -> [Text; 6] {
    let verdict = |it: &VerdictSummary| ruling(it.effect, it.rule.as_deref(), it.code);
    let name = |name: &str| plain(clipped(name, SHOWN_NAME_CHARS));
    [
        direction(change.direction),
        plain(change.line),
        name(&change.tool),
        name(change.agent.as_deref().unwrap_or("-")),
        verdict(&change.before),
        verdict(&change.after),
    ]
}

fn call_lines(report: &CallReport) -> Vec<Text> {
    let CallReport { calls, looser, stricter, other, unreadable, .. } = report;
    let mut lines = vec![Text::default()];
    if !report.changes.is_empty() {
        let mut table =
            Table::with_headings(["CHANGE", "LINE", "TOOL", "AGENT", "BEFORE", "AFTER"]);
        report.changes.iter().for_each(|change| table.push(call_row(change)));
        lines.extend(table.lines(0));
        if let more @ 1.. = changed(report) - report.changes.len() as u64 {
            lines.push(Tone::Faint.of(format_args!("and {more} more; `--limit` lists more")));
        }
        lines.push(Text::default());
    }
    for problem in &report.unreadable_lines {
        lines.push(Tone::Bad.of(format_args!("line {}", problem.line)) + ": " + &*problem.message);
    }
    let calls_read = Tone::Strong.of(counted(calls, "call"));
    lines.push(calls_read + plain(format_args!(": {looser} looser, {stricter} stricter, {other} with another gate, code or arguments")));
    if *unreadable > 0 {
        lines.push(
            Tone::Bad.of("error") + ": " + &*counted(unreadable, "line") + " could not be read",
        );
    } else if *calls == 0 {
        lines.push(Tone::Bad.of("error") + ": the log holds no calls");
    }
    lines
}
