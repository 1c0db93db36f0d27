# Generated from the core's types by `cargo xtask types`. Do not edit.
# ruff: noqa: E501, RUF012
# fmt: off
"""The types of Gatewright's answers. Each has attributes, and `to_dict()`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from gatewright._record import Operation, Record

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True, kw_only=True, repr=False)
class Advice(Record):
    """What to tell a model about its call."""

    text: str
    """The whole answer: the result, or what happened and what to do next."""
    edit_notice: str | None = None
    """The first line of `text`, if an approver changed the arguments."""


ApproverBinding = Literal["principal", "held"]
"""How a person was entitled to decide."""


@dataclass(frozen=True, kw_only=True, repr=False)
class AuditDetail(Record):
    """What is particular to an event. Fields that do not apply are absent."""

    action: str | None = None
    """The tool, action or step."""
    approver_binding: ApproverBinding | None = None
    approver_id: str | None = None
    """The id under which the person decided."""
    code: str | None = None
    deadline_at_ms: int | None = None
    deciding_principal: str | None = None
    """The person who decided, cancelled or reconciled."""
    decision: str | None = None
    delivery_id: str | None = None
    disposition: Disposition | None = None
    enabled: bool | None = None
    enacted_via: str | None = None
    entity: str | None = None
    fingerprint: str | None = None
    """A SHA-256 value, written as 64 lowercase hex digits."""
    guard: str | None = None
    """The guard that aborted a run."""
    name: str | None = None
    """What was registered or switched, or whom a token is for."""
    next_pending_id: str | None = None
    """Names one gate."""
    on_behalf_of: str | None = None
    policy_version: str | None = None
    """A SHA-256 value, written as 64 lowercase hex digits."""
    previous_fingerprint: str | None = None
    """What the arguments were before an edit."""
    pruned: int | None = None
    """How many entries were pruned."""
    reason: str | None = None
    reminder: int | None = None
    reported: Status | None = None
    """The status that a late report gave."""
    requested_approver: str | None = None
    rests_on: str | None = None
    """The gate whose remembered approval let a call through."""
    route_id: str | None = None
    rule: str | None = None
    run_id: str | None = None
    scope: Scope | None = None
    token_id: str | None = None
    """Names one bearer token, and is no secret."""
    tool_version: str | None = None
    """A SHA-256 value, written as 64 lowercase hex digits."""
    topic: str | None = None
    would: GatingOutcome | None = None
    """What would have happened, but for observe mode."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Origin(Record):
    """The conversation that a request came from."""

    conversation_id: str | None = None
    identity: str
    """Whose conversation it is. Viewers can be limited to some identities."""
    interaction_id: str | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class GatingAuditEntry(Record):
    """One change of state."""

    action_id: str
    """Names what the audit is about: a call, an action, a step or a change of settings."""
    actor_id: str
    """The agent, actor or run; for a change of settings, whoever made it, or `host`."""
    audit_id: str
    """Names one audit entry, and serves as a cursor."""
    detail: AuditDetail
    event_type: EventType
    execution_id: str | None = None
    """Names one tool call, through all its retries."""
    origin: Origin | None = None
    outcome: GatingOutcome
    pending_id: str | None = None
    """Names one gate."""
    previous_hash: str
    """A SHA-256 value, written as 64 lowercase hex digits."""
    risk_tier: RiskTier
    """For a call or a step: `r3` if it waited for a person, and otherwise `r0`."""
    sequence: int
    """The entry's place in the chain, from 1."""
    timestamp_ms: int
    hash: str
    """The fingerprint of this entry without its `hash`."""

    _nested = {"detail": AuditDetail, "origin": Origin}


@dataclass(frozen=True, kw_only=True, repr=False)
class AuditPage(Record):
    """Audit entries, oldest first."""

    entries: list[GatingAuditEntry]
    next_cursor: str | None = None
    """The `after_audit_id` for the next page."""
    gap: bool
    """Entries may have been missed, since the cursor's or the very first is not held. The page
    begins with the oldest."""

    _nested = {"entries": GatingAuditEntry}


Bearer = Literal["agent", "person"]
"""Whom a token is for. One kind never passes for the other."""


@dataclass(frozen=True, kw_only=True, repr=False)
class BudgetEntry(Record):
    """One allowance. Amounts are decimal text."""

    name: str
    per: Per
    window_seconds: int
    max: str
    """An amount that is not negative, in billionths. On the wire it is decimal text."""
    held: str
    """By calls that are waiting or approved."""
    spent: str
    """Within the window, by calls that ran or may have."""
    remaining: str
    """An amount that is not negative, in billionths. On the wire it is decimal text."""


@dataclass(frozen=True, kw_only=True, repr=False)
class VerdictSummary(Record):
    """A verdict without its arguments."""

    effect: Effect
    rule: str | None = None
    code: DenialCode | None = None
    message: str | None = None

    def __bool__(self) -> bool:
        return self.effect == "allow"


@dataclass(frozen=True, kw_only=True, repr=False)
class CallChange(Record):
    """A call that the two policies decide differently."""

    line: int
    """In the log."""
    tool: str
    agent: str | None = None
    direction: Direction
    """`other` if the effect stays, but the gate, the denial's code or the canonical arguments change."""
    before: VerdictSummary
    after: VerdictSummary

    _nested = {"before": VerdictSummary, "after": VerdictSummary}


@dataclass(frozen=True, kw_only=True, repr=False)
class UnreadableLine(Record):
    line: int
    message: str


@dataclass(frozen=True, kw_only=True, repr=False)
class CallReport(Record):
    """How a log of calls fares under two policies. The counts are complete; the lists are not."""

    calls: int
    looser: int
    stricter: int
    other: int
    changes: list[CallChange]
    """Those that become looser, then stricter, then the others, each in the order of the log."""
    unreadable: int
    unreadable_lines: list[UnreadableLine]

    _nested = {"changes": CallChange, "unreadable_lines": UnreadableLine}


@dataclass(frozen=True, kw_only=True, repr=False)
class CaseResult(Record):
    name: str
    line: int
    """In the file of tests."""
    failure: str | None = None
    """How the verdict differs from what was expected. Null if the test passed."""
    verdict: VerdictSummary

    _nested = {"verdict": VerdictSummary}


Cause = Literal[
    "approval_rejected",
    "approval_timeout",
    "approval_expired",
    "approval_revoked",
    "cancelled",
    "policy_changed",
    "tool_version_changed",
    "fingerprint_changed",
    "gateway_disabled",
    "agent_disabled",
    "tool_disabled",
    "person_disabled",
    "queue_full",
    "message_failed",
    "tool_error",
    "lease_expired",
    "restored",
    "result_not_stored",
    "reconciled",
    "run_aborted",
    "memory_conflict",
    "memory_conflict_context_missing",
    "memory_conflict_lookup_failed",
]
"""Why a call, an action or a gate did not take its usual course."""


ChainStatus = Literal["intact", "broken", "unverifiable"]
"""What a check of the audit found."""


CheckName = Literal["agent", "tool", "person", "arguments", "rules"]
"""The checks that need no state, in order."""


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckTrace(Record):
    check: CheckName
    result: TraceResult
    reason: str | None = None
    """Why it failed."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Checkpoint(Record):
    """One link of the chain. Kept outside the store, it shows later whether history was rewritten."""

    hash: str
    """A SHA-256 value, written as 64 lowercase hex digits."""
    sequence: int


@dataclass(frozen=True, kw_only=True, repr=False)
class InputError(Record):
    """One fault in a call's arguments. It never quotes a value, which may be secret."""

    path: str
    """A JSON Pointer to the field; empty for the whole value."""
    code: str
    message: str


@dataclass(frozen=True, kw_only=True, repr=False)
class Observation(Record):
    """What the policy would have done with a call, had it been enforced."""

    would: GatingOutcome
    """`allowed`, `pending_approval` or `denied`."""
    code: str | None = None
    message: str | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class Claimed(Record):
    """The answer to a claim. Only the one caller that gets a `token` may run the call."""

    status: Status
    execution_id: str
    """Names one tool call, through all its retries."""
    pending_id: str | None = None
    """The call's gate, if it needed approval."""
    result: Any = None
    """What the tool returned, limited to its `output` fields."""
    is_whole: bool
    """`result` is all that the tool returned: it has no `output` fields, and it could be kept."""
    code: str | None = None
    """A stable word for why the call did not simply succeed."""
    message: str | None = None
    approval_url: str | None = None
    """Where a person can decide, while the call waits."""
    input_errors: list[InputError] | None = None
    fingerprint: str | None = None
    """A SHA-256 value, written as 64 lowercase hex digits."""
    rule: str | None = None
    """The id of the rule that decided."""
    retry_after_ms: int | None = None
    """How long until a call that met a rate limit, the quota or a budget could pass."""
    edited_args: Any = None
    """The arguments as an approver changed them, with `secret` fields masked. These are what runs."""
    observed: Observation | None = None
    """In observe mode, what would have happened."""
    token: str | None = None
    """What `complete`, `renew` and `grant` require."""
    args: Any = None
    """The arguments that were checked, which are the ones to run."""
    renew_after_ms: int | None = None
    """How often to call `renew` while the tool runs."""

    _nested = {"input_errors": InputError, "observed": Observation}


@dataclass(frozen=True, kw_only=True, repr=False)
class Conflict(Record):
    """A memory that is in conflict. Actions of tier `r2` and `r3` that rest on it are only drafted."""

    entity: str
    topic: str
    reason: str | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class ConflictQuery(Record):
    """What a host's lookup is asked. Where a field is null, any conflict counts."""

    entity: str | None = None
    topic: str | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class Conversion(Record):
    """A value before and after it was put into canonical form, as JSON shortened for display."""

    path: str
    """A JSON Pointer."""
    before: str
    after: str


DenialCode = Literal[
    "unknown_agent",
    "gateway_disabled",
    "quota_exceeded",
    "unknown_tool",
    "on_behalf_of_not_allowed",
    "rate_limited",
    "invalid_arguments",
    "policy_denied",
    "stale_snapshot",
    "budget_exceeded",
]
"""Why a call is denied. These words are stable."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Diagnostic(Record):
    """One problem in a file."""

    severity: Severity
    code: DiagnosticCode
    message: str
    line: int
    """Counted from 1."""
    column: int
    """Counted from 1, in characters."""
    text: str
    """The offending text."""
    suggestion: str | None = None
    """What was probably meant, for a near miss."""


DiagnosticCode = Literal[
    "duplicate_key",
    "duplicate_id",
    "unknown_key",
    "missing_key",
    "wrong_type",
    "invalid_value",
    "invalid_path",
    "invalid_pattern",
    "invalid_schema",
    "invalid_template",
    "no_effect",
    "unreachable_rule",
    "unused_gate",
    "encoding",
    "syntax",
    "limit",
    "empty_value",
    "unknown_name",
    "conflict",
    "unknown_field",
    "optional_field",
    "type_mismatch",
    "never_true",
    "unsatisfiable_gate",
]
"""The kind of a problem in a file. These words are stable."""


Direction = Literal["looser", "stricter", "other"]
"""Which way a change goes."""


Disposition = Literal["acknowledged", "not_delivered", "not_sent", "unknown"]
"""What became of a notification. None of these changes the gate."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Edit(Record):
    """One difference between two policies."""

    kind: EditKind
    path: list[str]
    """The keys that lead to it. A rule goes by its id."""
    direction: Direction
    """Known when an allow or deny rule comes or goes or is sure to match more or less, and when
    an effect changes."""
    before: Any = None
    """Any JSON value, held as its canonical text. Clones share the text."""
    after: Any = None
    """Any JSON value, held as its canonical text. Clones share the text."""
    line_before: int | None = None
    line_after: int | None = None


EditKind = Literal["added", "removed", "changed", "moved"]


Effect = Literal["allow", "require_approval", "deny"]
"""What happens to a call, from the laxest to the strictest."""


ErrorCode = Literal[
    "invalid_request",
    "invalid_arguments",
    "invalid_policy",
    "invalid_schema",
    "invalid_snapshot",
    "policy_mismatch",
    "no_policy",
    "store_unavailable",
    "store_damaged",
    "store_not_empty",
    "closed",
    "unknown_execution_id",
    "invalid_token",
    "wrong_status",
    "unknown_pending_id",
    "already_settled",
    "expired",
    "invalid_choice",
    "self_approval_forbidden",
    "approver_mismatch",
    "no_escalation_route",
    "edit_not_allowed",
    "edit_denied",
    "remember_not_allowed",
    "queue_full",
    "unknown_step",
    "run_aborted",
    "message_failed",
    "invalid_grant",
    "internal",
]
"""Why an operation was refused. These words are stable."""


@dataclass(frozen=True, kw_only=True, repr=False)
class ErrorDetails(Record):
    """What an error knows beyond its message. Fields that do not apply are absent."""

    answer_recorded: bool | None = None
    """False for an answer that came too late."""
    expired_at: int | None = None
    """The deadline that an answer missed, in Unix milliseconds."""
    input_errors: list[InputError] | None = None
    overdue_ms: int | None = None

    _nested = {"input_errors": InputError}


@dataclass(frozen=True, kw_only=True, repr=False)
class ErrorData(Record):
    """Misuse, a refused decision or a bad file."""

    code: ErrorCode
    message: str
    """One line, which names the cause."""
    diagnostics: list[Diagnostic]
    """Every problem in a policy file."""
    details: ErrorDetails | None = None

    _nested = {"diagnostics": Diagnostic, "details": ErrorDetails}


EventType = Literal[
    "call_denied",
    "call_allowed",
    "call_claimed",
    "grant_issued",
    "call_completed",
    "call_reconciled",
    "evaluated",
    "conflict_blocked",
    "memory_conflict_lookup_failed",
    "pending_created",
    "approval_notification",
    "reminder_due",
    "approval_decided",
    "arguments_edited",
    "approval_remembered",
    "rejection_decided",
    "escalation_decided",
    "step_answered",
    "cancelled",
    "policy_changed",
    "tool_registered",
    "switch_changed",
    "token_issued",
    "token_revoked",
    "conflict_set",
    "conflict_cleared",
    "audit_pruned",
    "call_observed",
    "approval_reused",
    "claim_refused",
    "approval_lapsed",
    "claim_lapsed",
    "late_report",
    "vote_recorded",
    "approval_revoked",
    "timeout_fallback",
    "gate_expired",
]
"""What happened."""


@dataclass(frozen=True, kw_only=True, repr=False)
class ExecutionEntry(Record):
    """A tool call, as people see it."""

    execution_id: str
    """Names one tool call, through all its retries."""
    status: Status
    tool: str
    agent: str
    on_behalf_of: str | None = None
    args: Any = None
    """With `secret` fields masked. Null once a call that needed no approval has finished."""
    fingerprint: str | None = None
    """A SHA-256 value, written as 64 lowercase hex digits."""
    rule: str | None = None
    pending_id: str | None = None
    """Names one gate."""
    code: str | None = None
    message: str | None = None
    origin: Origin | None = None
    rationale: str | None = None
    rests_on: str | None = None
    """The gate whose remembered approval let the call through."""
    observed: Observation | None = None
    submitted_at_ms: int
    ended_at_ms: int | None = None

    _nested = {"origin": Origin, "observed": Observation}


@dataclass(frozen=True, kw_only=True, repr=False)
class MaskedVerdict(Record):
    """What a policy says of a call."""

    effect: Effect
    rule: str | None = None
    """The id of the rule that decided, if one did."""
    code: DenialCode | None = None
    """Why the call is denied."""
    message: str | None = None
    fingerprint: str | None = None
    """The SHA-256 of the canonical arguments."""
    args: Any = None
    """The canonical arguments: what the rules saw, and what the tool must be given."""
    input_errors: list[InputError] | None = None

    _nested = {"input_errors": InputError}

    def __bool__(self) -> bool:
        return self.effect == "allow"


@dataclass(frozen=True, kw_only=True, repr=False)
class TestTrace(Record):
    """A selector, the tests on one field, or an `all`, `any` or `not` of the deeper entries after it."""

    depth: int
    line: int
    test: str
    """Such as `args.total: {gt: 1000}`."""
    value: str | None = None
    """What it saw, as JSON shortened for display. Null if the field is absent."""
    result: TraceResult
    reason: str | None = None
    """Why it is unsure, where the value came from if it was not sent, and what each `ref` saw."""


@dataclass(frozen=True, kw_only=True, repr=False)
class RuleTrace(Record):
    id: str
    line: int
    effect: Effect
    result: TraceResult
    tests: list[TestTrace]
    """Its selectors and then, unless one of them fails, its `when`."""

    _nested = {"tests": TestTrace}


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation(Record):
    """Every step from a call to its verdict. Secret fields are masked throughout."""

    verdict: MaskedVerdict
    checks: list[CheckTrace]
    conversions: list[Conversion]
    """The first 100 values that normalizing or coercing changed."""
    rules: list[RuleTrace]

    _nested = {"verdict": MaskedVerdict, "checks": CheckTrace, "conversions": Conversion, "rules": RuleTrace}


Fate = Literal["masked", "left_out", "lines_left_out"]
"""What became of a text that could not be shared as it was."""


Format = Literal["json", "toml", "yaml", "workflow"]
"""How a policy is written."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Vote(Record):
    """One person's answer."""

    approver_id: str
    groups: list[str]
    choice: str
    reason: str | None = None
    edit: str | None = None
    """The fingerprint of the arguments that they sent with it."""
    remember_seconds: int | None = None
    decided_at_ms: int


@dataclass(frozen=True, kw_only=True, repr=False)
class GuardOutcome(Record):
    """What a guard made of a step's choice."""

    name: str
    passed: bool
    abort_message: str | None = None
    """The guard's `abort_message`, if it aborted the run."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Settlement(Record):
    """How a gate ended. It never changes."""

    resolved_by: ResolvedBy
    choice: str | None = None
    """The answer that stands: a person's, or a step's default."""
    approver_id: str | None = None
    """Who gave the last answer, or cancelled."""
    reason: str | None = None
    settled_at_ms: int
    outcome: GatingOutcome
    """What it meant for the call, the action or the run."""
    code: Cause | None = None
    resolution_message: str | None = None
    """The gate's own text for the choice."""
    enacted_via: str | None = None
    """The operation that carried out a step's expiry."""
    next_pending_id: str | None = None
    """The gate that took over: after an escalation or an edit, or as the next that a call must pass."""
    guards: list[GuardOutcome]
    """What each guard on a step's choice decided."""

    _nested = {"guards": GuardOutcome}


@dataclass(frozen=True, kw_only=True, repr=False)
class GateState(Record):
    """A gate, open or settled."""

    pending_id: str
    """Names one gate."""
    action_id: str
    """Names what the audit is about: a call, an action, a step or a change of settings."""
    subject: SubjectKind
    action: str
    """The name of the tool, action or step."""
    actor_id: str
    """Who asked. It never stands in for the approver."""
    risk_tier: RiskTier
    requested_approver: str | None = None
    approval_recipient: str | None = None
    approval_channel: str | None = None
    approval_route_id: str | None = None
    """The notifier's own reference. It does not say that anyone has read the request."""
    approval_delivery_id: str | None = None
    approval_url: str | None = None
    created_at_ms: int
    deadline_at_ms: int | None = None
    expired: bool
    """The deadline came before any answer."""
    rationale: str | None = None
    """The actor's own words, with hidden characters escaped."""
    origin: Origin | None = None
    message: str | None = None
    """The gate's question, with hidden characters escaped."""
    note: str | None = None
    """Why a call waits: its rule's reason, any doubt, and the budgets that it would exceed."""
    choices: list[str]
    approvers: list[str]
    """The ids that may decide. If empty, anyone may who is not a party."""
    self_confirm: bool
    quorum: int
    votes: list[Vote]
    owner: str | None = None
    resolution_messages: dict[str, str]
    on_expiry: OnExpiry | None = None
    default_choice: str | None = None
    reminder_seconds: int | None = None
    reminder_max: int
    execution_id: str | None = None
    """Names one tool call, through all its retries."""
    tool: str | None = None
    on_behalf_of: str | None = None
    args: Any = None
    """The exact arguments, with `secret` fields masked."""
    args_display: str | None = None
    """`args` as JSON text that is safe to show: hidden characters are escaped."""
    fingerprint: str | None = None
    """A SHA-256 value, written as 64 lowercase hex digits."""
    rule: str | None = None
    edited: bool
    """An approver has changed the arguments."""
    editable: list[str]
    """What an approver may change, such as `args.amount`; `args` is all of it."""
    remember_max_seconds: int | None = None
    """The longest that an approval can be remembered for, if it can."""
    remember_fields: list[str]
    """What a later call must have the same, for a remembered approval to stand for it."""
    entity: str | None = None
    topic: str | None = None
    run_id: str | None = None
    step: str | None = None
    preview: Any = None
    """Any JSON value, held as its canonical text. Clones share the text."""
    preview_display: str | None = None
    """`preview` as JSON text that is safe to show."""
    status: GateStatus
    settlement: Settlement | None = None

    _nested = {"origin": Origin, "votes": Vote, "settlement": Settlement}


GateStatus = Literal["open", "cancelled", "answered", "escalated", "expired"]
"""Where a gate stands."""


@dataclass(frozen=True, kw_only=True, repr=False)
class GatingDecideResult(Record):
    """What came of an answer."""

    pending_id: str
    """Names one gate."""
    action_id: str
    """Names what the audit is about: a call, an action, a step or a change of settings."""
    execution_id: str | None = None
    """Names one tool call, through all its retries."""
    approver_id: str
    decision: str
    outcome: GatingOutcome
    decided_at_ms: int
    reason: str | None = None
    next_pending_id: str | None = None
    """The gate that took over: after an escalation or an edit, or as the next that a call must pass."""
    fallback_reason: Cause | None = None
    """Why an approved action is still only a draft."""
    votes_needed: int
    """How many more people must give this answer."""
    answer_recorded: bool
    """False for a late answer that equals the default which settled the step."""
    expired_at: int | None = None
    """The deadline that a late answer missed, in Unix milliseconds."""
    overdue_ms: int | None = None
    settlement: Settlement | None = None
    """Null while the gate waits for more votes."""

    _nested = {"settlement": Settlement}


@dataclass(frozen=True, kw_only=True, repr=False)
class GatingEvaluateResult(Record):
    """Whether an action may be taken. `allowed` does not say that it was."""

    action_id: str
    """Names what the audit is about: a call, an action, a step or a change of settings."""
    action: str
    actor_id: str
    risk_tier: RiskTier
    """The tier that was applied."""
    outcome: GatingOutcome
    pending_id: str | None = None
    """Names one gate."""
    fallback_reason: Cause | None = None
    """Why the outcome is `safe_draft`."""


GatingOutcome = Literal[
    "allowed",
    "allowed_with_audit",
    "pending_approval",
    "denied",
    "approved",
    "running",
    "succeeded",
    "failed",
    "unknown",
    "rejected",
    "expired",
    "safe_draft",
    "answered",
    "aborted",
    "applied",
]
"""What an evaluation, a decision or an audited event led to."""


@dataclass(frozen=True, kw_only=True, repr=False)
class GatingPendingEntry(Record):
    """A gate, as an approver sees it. A field that is unknown, or another subject's, is null."""

    pending_id: str
    """Names one gate."""
    action_id: str
    """Names what the audit is about: a call, an action, a step or a change of settings."""
    subject: SubjectKind
    action: str
    """The name of the tool, action or step."""
    actor_id: str
    """Who asked. It never stands in for the approver."""
    risk_tier: RiskTier
    requested_approver: str | None = None
    approval_recipient: str | None = None
    approval_channel: str | None = None
    approval_route_id: str | None = None
    """The notifier's own reference. It does not say that anyone has read the request."""
    approval_delivery_id: str | None = None
    approval_url: str | None = None
    created_at_ms: int
    deadline_at_ms: int | None = None
    expired: bool
    """The deadline came before any answer."""
    rationale: str | None = None
    """The actor's own words, with hidden characters escaped."""
    origin: Origin | None = None
    message: str | None = None
    """The gate's question, with hidden characters escaped."""
    note: str | None = None
    """Why a call waits: its rule's reason, any doubt, and the budgets that it would exceed."""
    choices: list[str]
    approvers: list[str]
    """The ids that may decide. If empty, anyone may who is not a party."""
    self_confirm: bool
    quorum: int
    votes: list[Vote]
    owner: str | None = None
    resolution_messages: dict[str, str]
    on_expiry: OnExpiry | None = None
    default_choice: str | None = None
    reminder_seconds: int | None = None
    reminder_max: int
    execution_id: str | None = None
    """Names one tool call, through all its retries."""
    tool: str | None = None
    on_behalf_of: str | None = None
    args: Any = None
    """The exact arguments, with `secret` fields masked."""
    args_display: str | None = None
    """`args` as JSON text that is safe to show: hidden characters are escaped."""
    fingerprint: str | None = None
    """A SHA-256 value, written as 64 lowercase hex digits."""
    rule: str | None = None
    edited: bool
    """An approver has changed the arguments."""
    editable: list[str]
    """What an approver may change, such as `args.amount`; `args` is all of it."""
    remember_max_seconds: int | None = None
    """The longest that an approval can be remembered for, if it can."""
    remember_fields: list[str]
    """What a later call must have the same, for a remembered approval to stand for it."""
    entity: str | None = None
    topic: str | None = None
    run_id: str | None = None
    step: str | None = None
    preview: Any = None
    """Any JSON value, held as its canonical text. Clones share the text."""
    preview_display: str | None = None
    """`preview` as JSON text that is safe to show."""

    _nested = {"origin": Origin, "votes": Vote}


@dataclass(frozen=True, kw_only=True, repr=False)
class GrantClaims(Record):
    """What a grant says. An executor runs each `execution_id` once."""

    iss: str
    execution_id: str
    """Names one tool call, through all its retries."""
    tool: str
    fingerprint: str
    """A SHA-256 value, written as 64 lowercase hex digits."""
    agent: str
    on_behalf_of: str | None = None
    iat: int
    """In Unix seconds."""
    exp: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Installed(Record):
    """A policy or a tool that is now in force."""

    version: str
    """A SHA-256 value, written as 64 lowercase hex digits."""
    cancelled: list[str]
    """The waiting and approved calls that the change ended."""


@dataclass(frozen=True, kw_only=True, repr=False)
class IssuedToken(Record):
    """A new token, whose text is given only this once."""

    token: str
    token_id: str
    """Names one bearer token, and is no secret."""
    bearer: Bearer
    name: str
    groups: list[str]
    issued_by: str | None = None
    issued_at_ms: int
    expires_at_ms: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Jwk(Record):
    """An Ed25519 public key, as RFC 8037 writes it."""

    kty: str
    crv: str
    x: str
    kid: str
    """The key's RFC 7638 thumbprint."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Replacement(Record):
    """What to share in place of a text."""

    text: str
    fate: Fate


@dataclass(frozen=True, kw_only=True, repr=False)
class Masked(Record):
    """What to share in place of each text. It is null for one that can go as it is."""

    args_json: Replacement | None = None
    calls: Replacement | None = None
    tests: Replacement | None = None
    snapshot: Replacement | None = None
    """A snapshot holds fingerprints, so it can only be left out."""

    _nested = {"args_json": Replacement, "calls": Replacement, "tests": Replacement, "snapshot": Replacement}


@dataclass(frozen=True, kw_only=True, repr=False)
class Notification(Record):
    """What a host's notifier is given."""

    kind: NotificationKind
    reminder: int | None = None
    """Which reminder this is, from 1."""
    gate: GatingPendingEntry

    _nested = {"gate": GatingPendingEntry}


NotificationKind = Literal["opened", "escalated", "reminder"]
"""Why people are told about a gate."""


OnExpiry = Literal["settle_default", "abort"]
"""What happens to a step's gate when its time is up."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Outcome(Record, Generic[T_co]):
    """The answer to a tool call."""

    status: Status
    execution_id: str
    """Names one tool call, through all its retries."""
    pending_id: str | None = None
    """The call's gate, if it needed approval."""
    result: T_co | None = None
    """What the tool returned, limited to its `output` fields."""
    is_whole: bool
    """`result` is all that the tool returned: it has no `output` fields, and it could be kept."""
    code: str | None = None
    """A stable word for why the call did not simply succeed."""
    message: str | None = None
    approval_url: str | None = None
    """Where a person can decide, while the call waits."""
    input_errors: list[InputError] | None = None
    fingerprint: str | None = None
    """A SHA-256 value, written as 64 lowercase hex digits."""
    rule: str | None = None
    """The id of the rule that decided."""
    retry_after_ms: int | None = None
    """How long until a call that met a rate limit, the quota or a budget could pass."""
    edited_args: Any = None
    """The arguments as an approver changed them, with `secret` fields masked. These are what runs."""
    observed: Observation | None = None
    """In observe mode, what would have happened."""

    _nested = {"input_errors": InputError, "observed": Observation}


Per = Literal["overall", "agent", "person"]
"""Who shares one allowance of a budget."""


@dataclass(frozen=True, kw_only=True, repr=False)
class ToolDefinition(Record):
    """A tool as the host knows it. An entry of an MCP tool list is read as it is."""

    name: str
    input: Any = None
    """The JSON Schema of the arguments."""
    kind: ToolKind | None = None
    description: str | None = None
    idempotent: bool | None = None
    """Running the same call twice does no harm."""


@dataclass(frozen=True, kw_only=True, repr=False)
class PolicyDescription(Record):
    """A policy, and all that is needed to load it again."""

    version: str
    """A hash of its meaning, which comments, layout and format do not change."""
    text: str
    format: Format
    tools: list[ToolDefinition]
    """The host's own tools."""
    warnings: list[Diagnostic]

    _nested = {"tools": ToolDefinition, "warnings": Diagnostic}


@dataclass(frozen=True, kw_only=True, repr=False)
class PolicyDiff(Record):
    """What a new policy changes."""

    edits: list[Edit]
    calls: CallReport | None = None
    """Null if no calls were given."""

    _nested = {"edits": Edit, "calls": CallReport}


@dataclass(frozen=True, kw_only=True, repr=False)
class ProgressReport(Record):
    """Where the thing that is waited for stands."""

    outcome: Outcome[Any] | None = None
    gate: GateState | None = None
    retry_after_ms: int | None = None
    """When to ask again. Null once the wait is over."""

    _nested = {"outcome": Outcome, "gate": GateState}


@dataclass(frozen=True, kw_only=True, repr=False)
class RememberedApproval(Record):
    """An approval that also stands for later calls."""

    pending_id: str
    """The gate at which it was given."""
    approvers: list[str]
    agent: str
    on_behalf_of: str | None = None
    tool: str
    rule: str | None = None
    values: Any = None
    """What a later call must have, by path, with `secret` fields masked."""
    expires_at_ms: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Reminder(Record):
    """A gate that is still waiting."""

    reminder: int
    """Which reminder this is, from 1. Of several that are due, only the last is given."""
    gate: GatingPendingEntry

    _nested = {"gate": GatingPendingEntry}


ResolvedBy = Literal["person", "timeout", "cancellation"]
"""What settled a gate."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Revoked(Record):
    """An approval that is no longer remembered."""

    cancelled: list[str]


RiskTier = Literal["r0", "r1", "r2", "r3"]
"""How much care an action needs."""


@dataclass(frozen=True, kw_only=True, repr=False)
class RulePlace(Record):
    id: str
    line: int
    """In the policy."""


Scope = Literal["everything", "tool", "agent", "person"]
"""What a switch turns off."""


Severity = Literal["error", "warning"]
"""Whether a problem stops a policy from loading."""


Status = Literal[
    "succeeded",
    "failed",
    "denied",
    "pending_approval",
    "approved",
    "running",
    "unknown",
    "rejected",
    "expired",
]
"""Where a tool call stands."""


SubjectKind = Literal["call", "action", "step"]
"""What a gate holds back."""


@dataclass(frozen=True, kw_only=True, repr=False)
class SweepReport(Record):
    """What a sweep did, or would do."""

    dry_run: bool
    expired: list[GateState]
    """The gates that their deadline settled."""
    lapsed: list[Outcome[Any]]
    """The calls whose approval or lease ran out."""
    reminders: list[Reminder]
    next_due_at_ms: int | None = None
    """When a sweep will next have something to do, if nothing else happens."""

    _nested = {"expired": GateState, "lapsed": Outcome, "reminders": Reminder}


@dataclass(frozen=True, kw_only=True, repr=False)
class Switched(Record):
    """A switch that is now in force."""

    cancelled: list[str]
    """The waiting and approved calls that the change ended."""


@dataclass(frozen=True, kw_only=True, repr=False)
class TestReport(Record):
    """What came of a file of tests."""

    passed: int
    failed: int
    results: list[CaseResult]
    unreached_rules: list[RulePlace]
    """The rules that decided none of the calls."""

    _nested = {"results": CaseResult, "unreached_rules": RulePlace}


@dataclass(frozen=True, kw_only=True, repr=False)
class TokenEntry(Record):
    """All that is known of a token but its text."""

    token_id: str
    """Names one bearer token, and is no secret."""
    bearer: Bearer
    name: str
    groups: list[str]
    issued_by: str | None = None
    issued_at_ms: int
    expires_at_ms: int


ToolKind = Literal["read", "write"]
"""Whether running a tool changes anything."""


@dataclass(frozen=True, kw_only=True, repr=False)
class ToolListing(Record):
    """A tool as an agent is shown it."""

    name: str
    kind: ToolKind
    description: str | None = None
    input: Any = None
    """The JSON Schema of the arguments."""
    idempotent: bool
    version: str
    """A SHA-256 value, written as 64 lowercase hex digits."""


TraceResult = Literal["passed", "failed", "unsure", "not_reached"]
"""What came of a check, a rule or a test."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Verification(Record):
    """The result of checking the audit."""

    ok: bool
    """The status is `intact`."""
    status: ChainStatus
    message: str | None = None
    entries: int
    """How many entries were found sound."""
    checkpoint: Checkpoint
    """The last of them."""

    _nested = {"checkpoint": Checkpoint}


Failure = Literal["failed", "unknown"]
"""What an error from a tool can mean."""


Finding = Literal["succeeded", "failed"]
"""What a person can find out about an `unknown` call."""


class _Pure:
    advise: Operation[Advice] = Operation("advise", "outcome", Advice)
    verify_grant: Operation[GrantClaims] = Operation("verify_grant", "grant key tool args execution_id fingerprint", GrantClaims)
    lint_text: Operation[list[Diagnostic]] = Operation("lint_text", "text format tools", Diagnostic)
    policy_schema: Operation[Any] = Operation("policy_schema", "")


class _Policy:
    describe: Operation[PolicyDescription] = Operation("describe", "", PolicyDescription)
    tools: Operation[list[ToolListing]] = Operation("tools", "agent", ToolListing)
    explain: Operation[Explanation] = Operation("explain", "tool agent args args_json context on_behalf_of", Explanation)
    test: Operation[TestReport] = Operation("test", "text format", TestReport)
    lint: Operation[list[Diagnostic]] = Operation("lint", "", Diagnostic)
    diff: Operation[PolicyDiff] = Operation("diff", "text calls format limit tools", PolicyDiff)
    mask: Operation[Masked] = Operation("mask", "args_json baseline calls snapshot tests tests_format tool", Masked)


class _Engine:
    submit: Operation[Outcome[Any]] = Operation("submit", "tool agent args args_json context idempotency_key on_behalf_of origin rationale tool_call", Outcome)
    start: Operation[Claimed] = Operation("start", "tool agent args args_json context idempotency_key on_behalf_of origin rationale tool_call", Claimed)
    claim: Operation[Claimed] = Operation("claim", "execution_id tool", Claimed)
    renew: Operation[Outcome[Any]] = Operation("renew", "execution_id token", Outcome)
    complete: Operation[Outcome[Any]] = Operation("complete", "execution_id token error result", Outcome)
    grant: Operation[str] = Operation("grant", "execution_id token")
    grant_key: Operation[Jwk] = Operation("grant_key", "", Jwk)
    status: Operation[Outcome[Any]] = Operation("status", "execution_id agent", Outcome)
    executions: Operation[list[ExecutionEntry]] = Operation("executions", "after_execution_id agent execution_id limit newest_first origins status", ExecutionEntry)
    cancel: Operation[Outcome[Any]] = Operation("cancel", "execution_id by reason", Outcome)
    reconcile: Operation[Outcome[Any]] = Operation("reconcile", "execution_id status by reason result", Outcome)
    budgets: Operation[list[BudgetEntry]] = Operation("budgets", "agent on_behalf_of", BudgetEntry)
    pending: Operation[list[GatingPendingEntry]] = Operation("pending", "after_pending_id limit origins", GatingPendingEntry)
    gate: Operation[GateState] = Operation("gate", "pending_id", GateState)
    decide: Operation[GatingDecideResult] = Operation("decide", "pending_id approver_id decision args groups reason remember_seconds", GatingDecideResult)
    cancel_gate: Operation[GateState] = Operation("cancel_gate", "pending_id by reason", GateState)
    remembered: Operation[list[RememberedApproval]] = Operation("remembered", "agent", RememberedApproval)
    revoke: Operation[Revoked] = Operation("revoke", "pending_id by reason", Revoked)
    progress: Operation[ProgressReport] = Operation("progress", "id", ProgressReport)
    record_notification: Operation[None] = Operation("record_notification", "pending_id delivery error")
    announce: Operation[None] = Operation("announce", "pending_id")
    sweep: Operation[SweepReport] = Operation("sweep", "dry_run", SweepReport)
    evaluate: Operation[GatingEvaluateResult] = Operation("evaluate", "action actor_id risk_tier approval_channel approval_recipient approval_timeout_ms entity origin rationale requested_approver topic", GatingEvaluateResult)
    set_conflict: Operation[None] = Operation("set_conflict", "entity topic active reason")
    conflicts: Operation[list[Conflict]] = Operation("conflicts", "", Conflict)
    open_gate: Operation[GateState | None] = Operation("open_gate", "run_id step actor_id origin preview values", GateState)
    audit: Operation[AuditPage] = Operation("audit", "after_audit_id execution_id from_start limit origins", AuditPage)
    verify: Operation[Verification] = Operation("verify", "checkpoint", Verification)
    checkpoint: Operation[Checkpoint] = Operation("checkpoint", "", Checkpoint)
    prune_audit: Operation[int] = Operation("prune_audit", "before_ms")
    issue_token: Operation[IssuedToken] = Operation("issue_token", "bearer name by groups valid_seconds", IssuedToken)
    tokens: Operation[list[TokenEntry]] = Operation("tokens", "", TokenEntry)
    revoke_token: Operation[TokenEntry] = Operation("revoke_token", "token_id by", TokenEntry)
    authenticate: Operation[TokenEntry | None] = Operation("authenticate", "bearer token", TokenEntry)
    tools: Operation[list[ToolListing]] = Operation("tools", "agent", ToolListing)
    register_tool: Operation[Installed] = Operation("register_tool", "name description idempotent input kind", Installed)
    policy: Operation[PolicyDescription] = Operation("policy", "", PolicyDescription)
    set_policy: Operation[Installed] = Operation("set_policy", "text by format tools", Installed)
    confirm_policy: Operation[None] = Operation("confirm_policy", "")
    set_enabled: Operation[Switched] = Operation("set_enabled", "enabled agent by person tool", Switched)
    gating_state_snapshot: Operation[str] = Operation("gating_state_snapshot", "")
