//! Every limit, the same on every target.

use std::ops::RangeInclusive;

const MIB: usize = 1024 * 1024;

/// The size of a call's arguments, or of a tool's result, as JSON.
pub const MAX_ARGUMENT_BYTES: usize = 16 * MIB;
/// How many lists and objects may enclose one another, in arguments and in a policy.
pub(crate) const MAX_DEPTH: usize = 128;
/// The size of a request or a stored record, which may hold several values of the largest size.
pub const MAX_ENVELOPE_BYTES: usize = 256 * MIB;
/// The depth of a request or a stored record, which wraps values of the greatest depth.
pub(crate) const MAX_ENVELOPE_DEPTH: usize = MAX_DEPTH + 8;
/// The length of the name of a tool, agent, person, action or run, and of an idempotency key.
pub(crate) const MAX_NAME_BYTES: usize = 1024;
/// The length of a rationale, a reason or an error message that is kept.
pub(crate) const MAX_NOTE_BYTES: usize = 64 * 1024;
/// The length of a rendered gate message.
pub(crate) const MAX_MESSAGE_BYTES: usize = MIB;
/// How many `input_errors` an answer lists.
pub(crate) const MAX_INPUT_ERRORS: usize = 50;

/// How often validation may look at each value, on average. Only a schema whose alternatives
/// multiply with depth gets near it.
pub(crate) const MAX_SCHEMA_VISITS_PER_VALUE: usize = 256;
/// How many parts of a schema may lead to one another, by `$ref`, `anyOf` and the like, for one value.
pub(crate) const MAX_SCHEMA_CHAIN: usize = 64;
/// The longest such chain, times the depth of the arguments. It keeps validation within any stack.
pub(crate) const MAX_SCHEMA_DEPTH: usize = 768;
/// How many parts of a schema may apply to one value, counting each as often as it is reached.
pub(crate) const MAX_SCHEMA_PARTS: usize = 20_000;
/// How many steps a call may spend on the schema's patterns that look around or refer back.
pub(crate) const MAX_PATTERN_STEPS: usize = 16_000_000;
/// How many values are looked at, and failures noted, to list and repair the faults of invalid arguments.
pub(crate) const MAX_DIAGNOSIS_VISITS: usize = 500_000;

/// How many values, or runs of 16 bytes, one rule may read from outside the list whose items it tests.
pub(crate) const MAX_REF_STEPS: usize = 4_000_000;
/// How many directories, hosts, commands or fragments a `ref` may lead to.
pub(crate) const MAX_REF_TERMS: usize = 1000;

/// The size of a policy file.
pub const MAX_POLICY_BYTES: usize = 32 * MIB;
/// How much YAML aliases may add to a policy, counting text by its bytes and 32 for each value.
pub(crate) const MAX_ALIAS_BYTES: usize = 32 * MIB;
/// The length of one line in a log of calls.
pub(crate) const MAX_CALL_LINE_BYTES: usize = 4 * MAX_ARGUMENT_BYTES;
/// How many diagnostics a policy reports.
pub const MAX_DIAGNOSTICS: usize = 1000;

/// How many entries one page of the audit holds.
pub const MAX_AUDIT_PAGE: u32 = 500;
/// How many it holds unless a limit is given.
pub const DEFAULT_AUDIT_PAGE: u32 = 50;
/// How many groups a person who decides may have.
pub(crate) const MAX_GROUPS: usize = 10_000;
/// How long an action waits for a person, unless its request says.
pub(crate) const DEFAULT_ACTION_TIMEOUT_MS: u64 = 60_000;
/// What its request may say: from one second to seven days.
pub(crate) const ACTION_TIMEOUT_MS: RangeInclusive<u64> = 1000..=7 * 86_400_000;
/// How long a call that needs no approval can wait to be claimed.
pub(crate) const UNGATED_CLAIM_SECONDS: u64 = 86_400;
/// How long a grant is valid.
pub(crate) const GRANT_SECONDS: u64 = 60;
/// How long a bearer token is valid, unless its issuer says.
pub(crate) const DEFAULT_TOKEN_SECONDS: u64 = 90 * 86_400;
/// How often a host that waits asks again.
pub const POLL_INTERVAL_MS: u64 = 50;
/// How many audit entries a store in memory keeps.
pub(crate) const MEMORY_AUDIT_ENTRIES: u64 = 10_000;
/// How many finished executions and settled gates a store in memory keeps.
pub(crate) const MEMORY_FINISHED_RECORDS: u64 = 100_000;
/// The latest time that a clock may give: the end of the year 9999.
pub const MAX_TIME_MS: u64 = 253_402_300_799_999;
/// The longest time that a policy may state: ten years.
pub(crate) const MAX_SECONDS: u64 = 10 * 365 * 86_400;
