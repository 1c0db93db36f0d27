//! Counts, times and outcomes, as people read them.

use std::fmt::Display;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{Text, Tone};

pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

fn time_of(unix_ms: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(unix_ms.min(gatewright::limits::MAX_TIME_MS))
}

/// Such as `2030-01-01T12:00:00Z`.
pub fn moment(unix_ms: u64) -> String {
    humantime::format_rfc3339_seconds(time_of(unix_ms)).to_string()
}

/// Such as `in 3h 59m` or `5s ago`.
pub fn from_now(unix_ms: u64) -> String {
    let roughly = |span: Duration| {
        let exact = humantime::format_duration(Duration::from_secs(span.as_secs())).to_string();
        exact.split(' ').take(2).collect::<Vec<_>>().join(" ")
    };
    match time_of(unix_ms).elapsed() {
        Ok(past) => format!("{} ago", roughly(past)),
        Err(future) => format!("in {}", roughly(future.duration())),
    }
}

/// An effect, a status or an outcome, in the colour of its meaning.
pub fn toned(word: impl Display) -> Text {
    let word = word.to_string();
    let tone = match word.as_str() {
        "allow" | "allowed" | "allowed_with_audit" | "approved" | "succeeded" | "answered"
        | "intact" => Tone::Good,
        "require_approval" | "pending_approval" | "open" | "unknown" | "unverifiable" => {
            Tone::Doubt
        }
        "deny" | "denied" | "rejected" | "failed" | "expired" | "aborted" | "safe_draft"
        | "broken" => Tone::Bad,
        _ => Tone::Plain,
    };
    tone.of(word)
}
