//! Which calls of a log two policies decide differently.

use serde::Serialize;

use super::log::LoggedCall;
use super::{Direction, VerdictSummary};
use crate::canonical::{Builder, Digest, InputError, Limits};
use crate::limits::MAX_CALL_LINE_BYTES;
use crate::policy::source::is_utf16;
use crate::policy::{Call, Policy, Verdict};
use crate::{Error, Result};

/// How many unreadable lines a report lists.
const LISTED_UNREADABLE: usize = 20;

/// A call that the two policies decide differently.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct CallChange {
    /// In the log.
    pub line: u64,
    pub tool: String,
    pub agent: Option<String>,
    /// `other` if the effect stays, but the gate, the denial's code or the canonical arguments change.
    pub direction: Direction,
    pub before: VerdictSummary,
    pub after: VerdictSummary,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct UnreadableLine {
    pub line: u64,
    pub message: String,
}

/// How a log of calls fares under two policies. The counts are complete; the lists are not.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct CallReport {
    pub calls: u64,
    pub looser: u64,
    pub stricter: u64,
    pub other: u64,
    /// Those that become looser, then stricter, then the others, each in the order of the log.
    pub changes: Vec<CallChange>,
    pub unreadable: u64,
    pub unreadable_lines: Vec<UnreadableLine>,
}

/// Compares two policies over a log in JSON Lines, piece by piece and in constant memory.
#[derive(Debug)]
pub struct CallDiff {
    policies: [Policy; 2],
    limit: u64,
    report: CallReport,
    lines: u64,
    /// The start of a line whose end has not come yet.
    unfinished: Vec<u8>,
    args: Builder,
    context: Builder,
}

impl CallDiff {
    /// How many changes of each direction a report lists, unless its caller says otherwise.
    pub const DEFAULT_LIMIT: u64 = 100;

    /// The report will list up to `limit` changes of each direction.
    pub fn new(before: &Policy, after: &Policy, limit: u64) -> Self {
        Self {
            policies: [before.clone(), after.clone()],
            limit,
            report: CallReport::default(),
            lines: 0,
            unfinished: Vec::new(),
            args: Builder::default(),
            context: Builder::default(),
        }
    }

    /// Reads the next piece of the log, which may end anywhere.
    pub fn feed(&mut self, piece: &[u8]) -> Result<()> {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', piece).map(|at| at + 1).chain([piece.len()]) {
            let part = &piece[std::mem::replace(&mut start, end)..end];
            if self.unfinished.len() + part.len() > MAX_CALL_LINE_BYTES {
                let (line, limit) = (self.lines + 1, MAX_CALL_LINE_BYTES >> 20);
                return Err(Error::invalid_request(format!(
                    "line {line} of the calls is longer than the limit of {limit} MiB"
                )));
            }
            self.unfinished.extend_from_slice(part);
            if part.ends_with(b"\n") {
                self.end_line()?;
            }
        }
        Ok(())
    }

    /// The counts so far.
    pub fn progress(&self) -> &CallReport {
        &self.report
    }

    pub fn finish(mut self) -> Result<CallReport> {
        self.end_line()?;
        self.report.changes.sort_by_key(|change| change.direction);
        Ok(self.report)
    }

    fn end_line(&mut self) -> Result<()> {
        self.lines += 1;
        let mut bytes = std::mem::take(&mut self.unfinished);
        if self.lines == 1 && is_utf16(&bytes) {
            return Err(Error::invalid_request("the file of calls is UTF-16; save it as UTF-8"));
        }
        if let Err(message) = self.compare(&bytes) {
            self.report.unreadable += 1;
            if self.report.unreadable_lines.len() < LISTED_UNREADABLE {
                self.report.unreadable_lines.push(UnreadableLine { line: self.lines, message });
            }
        }
        bytes.clear();
        self.unfinished = bytes;
        Ok(())
    }

    fn compare(&mut self, line: &[u8]) -> Result<(), String> {
        let Some(logged) = LoggedCall::read(line)? else { return Ok(()) };
        let args = logged.args()?;
        let context = logged.context.map(|json| {
            self.context.build(Limits::ARGUMENTS, |builder| builder.json(json.get().as_bytes()))
        });
        let context = context
            .transpose()
            .map_err(|errors| format!("in `context`, {}", InputError::summary(&errors)))?;
        let call = Call {
            tool: &logged.tool,
            agent: logged.agent.as_deref(),
            on_behalf_of: logged.on_behalf_of.as_deref(),
            context: context.as_deref(),
        };
        let read = |builder: &mut Builder| builder.json(args.as_bytes());
        let [old_policy, new_policy] = &self.policies;
        let mut sent = self.args.build(Limits::ARGUMENTS, read);
        let old = old_policy.rule_on(&call, sent.as_deref_mut().map_err(std::mem::take));
        let new = (sent.ok().and_then(|args| new_policy.rule_again(&call, args, &old)))
            .unwrap_or_else(|| new_policy.rule_on(&call, self.args.build(Limits::ARGUMENTS, read)));
        let [(before, old_terms), (after, new_terms)] = [old, new].map(|ruling| {
            let terms: Option<[Option<Digest>; 2]> = ruling.decision.as_ref().ok().map(|permit| {
                [
                    permit.gate.map(|gate| gate.version),
                    ruling.arguments.as_ref().map(|arguments| arguments.fingerprint),
                ]
            });
            (VerdictSummary::from(Verdict::from(ruling)), terms)
        });
        self.report.calls += 1;
        if (before.effect, before.code, old_terms) == (after.effect, after.code, new_terms) {
            return Ok(());
        }
        let direction = Direction::between(before.effect, after.effect);
        let count = match direction {
            Direction::Looser => &mut self.report.looser,
            Direction::Stricter => &mut self.report.stricter,
            Direction::Other => &mut self.report.other,
        };
        *count += 1;
        if *count <= self.limit {
            let (tool, agent) = (logged.tool.into_owned(), logged.agent);
            self.report.changes.push(CallChange {
                line: self.lines,
                tool,
                agent,
                direction,
                before,
                after,
            });
        }
        Ok(())
    }
}
