//! Rate limits and the daily quota.

use serde::{Deserialize, Serialize};

use super::Transaction;
use crate::Result;
use crate::canonical::Digest;
use crate::policy::{Check, Denial, DenialCode};
use crate::store::{Index, Postings, Stored};
use crate::text::quoted;

const MINUTE_MS: u64 = 60_000;
const DAY_MS: u64 = 86_400_000;

/// An agent's calls in the last minute, to one tool or to all.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RateWindow {
    agent: String,
    tool: Option<String>,
    /// For each second that had calls: the time of its last, and how many there were.
    seconds: Vec<(u64, u64)>,
}

impl RateWindow {
    /// How long until fewer than `limit` calls are in the window, if that is not so now.
    fn wait_ms(&self, limit: u64, now_ms: u64) -> Option<u64> {
        let mut newer = 0_u64;
        let (at_ms, _) = self.seconds.iter().rev().find(|(_, calls)| {
            newer = newer.saturating_add(*calls);
            newer >= limit
        })?;
        Some(at_ms + MINUTE_MS - now_ms)
    }

    fn count(&mut self, now_ms: u64) {
        match self.seconds.last_mut() {
            Some((at_ms, calls)) if *at_ms / 1000 >= now_ms / 1000 => {
                (*at_ms, *calls) = (now_ms.max(*at_ms), calls.saturating_add(1));
            }
            _ => self.seconds.push((now_ms, 1)),
        }
    }
}

impl Stored for RateWindow {
    fn id(&self) -> u128 {
        // Loosely, so that a new spelling of a name is no new allowance.
        let [agent, tool] =
            [&self.agent, self.tool.as_deref().unwrap_or_default()].map(crate::text::loose);
        Digest::of_parts(&[agent.as_bytes(), tool.as_bytes(), &[self.tool.is_some().into()]])
            .short()
    }

    fn postings(&self) -> Postings {
        // To the minute, so that the index seldom changes.
        let last_minute = self.seconds.last().map_or(0, |(at_ms, _)| at_ms / MINUTE_MS);
        [(Index::COUNTERS, (last_minute + 2).saturating_mul(MINUTE_MS))].into_iter().collect()
    }
}

/// All calls on one day, in UTC.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DayCount {
    day: u64,
    calls: u64,
}

impl DayCount {
    fn ends_at_ms(&self) -> u64 {
        self.day.saturating_add(1).saturating_mul(DAY_MS)
    }
}

impl Stored for DayCount {
    fn id(&self) -> u128 {
        self.day.into()
    }

    fn postings(&self) -> Postings {
        [(Index::COUNTERS, self.ends_at_ms())].into_iter().collect()
    }
}

/// The counters that one call would add to, each with its limit.
#[derive(Default)]
pub(super) struct Usage {
    day: Option<(DayCount, u64)>,
    windows: Vec<(RateWindow, u64)>,
}

impl Usage {
    /// The limit that has been reached, and how long it lasts.
    pub(super) fn excess(&self, now_ms: u64) -> Option<(Denial, u64)> {
        if let Some((day, limit)) = self.day.as_ref().filter(|(day, limit)| day.calls >= *limit) {
            let message =
                format!("today's quota of {limit} calls is spent; it renews at midnight UTC");
            return Some((
                Denial::new(Check::Gateway, DenialCode::QuotaExceeded, message),
                day.ends_at_ms() - now_ms,
            ));
        }
        let waits = self
            .windows
            .iter()
            .filter_map(|(window, limit)| Some((window.wait_ms(*limit, now_ms)?, window, limit)));
        let (wait_ms, window, limit) = waits.max_by_key(|(wait_ms, ..)| *wait_ms)?;
        let to_tool = window.tool.as_ref().map_or_default(|tool| format!(" to {}", quoted(tool)));
        let message = format!(
            "this agent has reached its limit of {limit} a minute for calls{to_tool}; retry in {} s",
            wait_ms.div_ceil(1000)
        );
        Some((Denial::new(Check::Rate, DenialCode::RateLimited, message), wait_ms))
    }
}

impl Transaction<'_> {
    pub(super) fn usage(&mut self, agent: &str, tool: &str) -> Result<Usage> {
        let Some(limits) = self.current_policy().settings().limits else {
            return Ok(Usage::default());
        };
        let mut usage = Usage::default();
        if let Some(limit) = limits.calls_per_day {
            let day = self.now_ms / DAY_MS;
            let calls = self.draft.get::<DayCount>(day)?.map_or(0, |count| count.calls);
            usage.day = Some((DayCount { day, calls }, limit));
        }
        for (tool, limit) in
            [(None, limits.calls_per_minute), (Some(tool), limits.calls_per_tool_per_minute)]
        {
            let mut window = RateWindow {
                agent: agent.to_owned(),
                tool: tool.map(str::to_owned),
                seconds: Vec::new(),
            };
            if let Some(stored) = self.draft.get::<RateWindow>(window.id())? {
                // Calls dated far ahead were counted by a clock that has since recovered.
                let is_recent = |(at_ms, _): &(u64, u64)| at_ms.abs_diff(self.now_ms) < MINUTE_MS;
                window.seconds = stored.seconds.iter().copied().filter(is_recent).collect();
            }
            usage.windows.push((window, limit));
        }
        Ok(usage)
    }

    pub(super) fn count_call(&mut self, usage: Usage) -> Result<()> {
        if let Some((day, _)) = usage.day {
            self.draft.put(DayCount { calls: day.calls + 1, ..day })?;
        }
        for (mut window, _) in usage.windows {
            window.count(self.now_ms);
            self.draft.put(window)?;
        }
        Ok(())
    }
}
