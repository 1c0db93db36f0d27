//! The settings that hold for a whole policy.

use super::call_gates::GateChoice;
use crate::keyword::keywords;
use crate::policy::read::{Count, Seconds, read_keywords, section};

keywords! {
    /// What a new policy version does to calls that are waiting or approved.
    pub enum OnPolicyChange {
        Cancel = "cancel",
        /// A call stays if its rule, gate and tool are unchanged.
        Recheck = "recheck",
    }
}

keywords! {
    pub(crate) enum Mode {
        Enforce = "enforce",
        Observe = "observe",
    }
}
read_keywords!(OnPolicyChange, Mode);

section! {
    pub(super) struct DefaultsSection("`defaults`") {
        /// Puts the text of every tool's arguments in NFC, and trims it.
        normalize: bool,
        /// The gate of a rule that names none.
        gate: GateChoice,
        /// What a new policy version does to calls that are waiting or approved.
        on_policy_change: OnPolicyChange,
        /// How long a finished call is remembered: 7 days unless stated.
        retention_seconds: Seconds,
        /// How many gates may be open: 100,000 unless stated.
        max_pending: Count,
    }
}

section! {
    pub(super) struct LimitsSection("`limits`") {
        /// For each agent: 60 unless stated.
        calls_per_minute: Count,
        /// For each agent and tool: 60 unless stated.
        calls_per_tool_per_minute: Count,
        /// The day's quota.
        calls_per_day: Count,
    }
}

section! {
    pub(super) struct FreshnessSection("`freshness`") {
        /// How long reads are allowed after the policy was last confirmed: 3,600 unless stated.
        read_seconds: Seconds,
        /// The same for writes: 900 unless stated.
        write_seconds: Seconds,
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Settings {
    pub(crate) mode: Mode,
    pub(crate) on_policy_change: OnPolicyChange,
    pub(crate) retention_seconds: u64,
    pub(crate) max_pending: u64,
    pub(crate) limits: Option<RateLimits>,
    pub(crate) freshness: Option<Freshness>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RateLimits {
    pub(crate) calls_per_minute: u64,
    pub(crate) calls_per_tool_per_minute: u64,
    pub(crate) calls_per_day: Option<u64>,
}

impl Default for RateLimits {
    fn default() -> Self {
        LimitsSection::default().into()
    }
}

impl From<LimitsSection> for RateLimits {
    fn from(section: LimitsSection) -> Self {
        Self {
            calls_per_minute: section.calls_per_minute.get().unwrap_or(60),
            calls_per_tool_per_minute: section.calls_per_tool_per_minute.get().unwrap_or(60),
            calls_per_day: section.calls_per_day.get(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Freshness {
    pub(crate) read_seconds: u64,
    pub(crate) write_seconds: u64,
}

impl Settings {
    pub(super) fn new(
        mode: Option<Mode>,
        defaults: &DefaultsSection,
        limits: Option<LimitsSection>,
        freshness: Option<FreshnessSection>,
    ) -> Self {
        Self {
            mode: mode.unwrap_or(Mode::Enforce),
            on_policy_change: defaults.on_policy_change.value.unwrap_or(OnPolicyChange::Cancel),
            retention_seconds: defaults.retention_seconds.get().unwrap_or(7 * 86_400),
            max_pending: defaults.max_pending.get().unwrap_or(100_000),
            limits: limits.map(RateLimits::from),
            freshness: freshness.map(|section| Freshness {
                read_seconds: section.read_seconds.get().unwrap_or(3600),
                write_seconds: section.write_seconds.get().unwrap_or(900),
            }),
        }
    }
}
