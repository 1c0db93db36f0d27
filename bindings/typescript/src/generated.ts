// Generated from the core's types by `cargo xtask types`. Do not edit.

/** What to tell a model about its call. */
export interface Advice {
  /** The whole answer: the result, or what happened and what to do next. */
  text: string;
  /** The first line of `text`, if an approver changed the arguments. */
  edit_notice: string | null;
}

/** How a person was entitled to decide. */
export type ApproverBinding = "principal" | "held";

/** What is particular to an event. Fields that do not apply are absent. */
export interface AuditDetail {
  /** The tool, action or step. */
  action?: string | null;
  approver_binding?: ApproverBinding | null;
  /** The id under which the person decided. */
  approver_id?: string | null;
  code?: string | null;
  deadline_at_ms?: number | null;
  /** The person who decided, cancelled or reconciled. */
  deciding_principal?: string | null;
  decision?: string | null;
  delivery_id?: string | null;
  disposition?: Disposition | null;
  enabled?: boolean | null;
  enacted_via?: string | null;
  entity?: string | null;
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  fingerprint?: string | null;
  /** The guard that aborted a run. */
  guard?: string | null;
  /** What was registered or switched, or whom a token is for. */
  name?: string | null;
  /** Names one gate. */
  next_pending_id?: string | null;
  on_behalf_of?: string | null;
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  policy_version?: string | null;
  /** What the arguments were before an edit. */
  previous_fingerprint?: string | null;
  /** How many entries were pruned. */
  pruned?: number | null;
  reason?: string | null;
  reminder?: number | null;
  /** The status that a late report gave. */
  reported?: Status | null;
  requested_approver?: string | null;
  /** The gate whose remembered approval let a call through. */
  rests_on?: string | null;
  route_id?: string | null;
  rule?: string | null;
  run_id?: string | null;
  scope?: Scope | null;
  /** Names one bearer token, and is no secret. */
  token_id?: string | null;
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  tool_version?: string | null;
  topic?: string | null;
  /** What would have happened, but for observe mode. */
  would?: GatingOutcome | null;
}

/** Audit entries, oldest first. */
export interface AuditPage {
  entries: GatingAuditEntry[];
  /** The `after_audit_id` for the next page. */
  next_cursor: string | null;
  /**
   * Entries may have been missed, since the cursor's or the very first is not held. The page
   * begins with the oldest.
   */
  gap: boolean;
}

/** Whom a token is for. One kind never passes for the other. */
export type Bearer = "agent" | "person";

/** One allowance. Amounts are decimal text. */
export interface BudgetEntry {
  name: string;
  per: Per;
  window_seconds: number;
  /** An amount that is not negative, in billionths. On the wire it is decimal text. */
  max: string;
  /** By calls that are waiting or approved. */
  held: string;
  /** Within the window, by calls that ran or may have. */
  spent: string;
  /** An amount that is not negative, in billionths. On the wire it is decimal text. */
  remaining: string;
}

/** A call that the two policies decide differently. */
export interface CallChange {
  /** In the log. */
  line: number;
  tool: string;
  agent: string | null;
  /** `other` if the effect stays, but the gate, the denial's code or the canonical arguments change. */
  direction: Direction;
  before: VerdictSummary;
  after: VerdictSummary;
}

/** How a log of calls fares under two policies. The counts are complete; the lists are not. */
export interface CallReport {
  calls: number;
  looser: number;
  stricter: number;
  other: number;
  /** Those that become looser, then stricter, then the others, each in the order of the log. */
  changes: CallChange[];
  unreadable: number;
  unreadable_lines: UnreadableLine[];
}

export interface CaseResult {
  name: string;
  /** In the file of tests. */
  line: number;
  /** How the verdict differs from what was expected. Null if the test passed. */
  failure: string | null;
  verdict: VerdictSummary;
}

/** Why a call, an action or a gate did not take its usual course. */
export type Cause =
  | "approval_rejected"
  | "approval_timeout"
  | "approval_expired"
  | "approval_revoked"
  | "cancelled"
  | "policy_changed"
  | "tool_version_changed"
  | "fingerprint_changed"
  | "gateway_disabled"
  | "agent_disabled"
  | "tool_disabled"
  | "person_disabled"
  | "queue_full"
  | "message_failed"
  | "tool_error"
  | "lease_expired"
  | "restored"
  | "result_not_stored"
  | "reconciled"
  | "run_aborted"
  | "memory_conflict"
  | "memory_conflict_context_missing"
  | "memory_conflict_lookup_failed";

/** What a check of the audit found. */
export type ChainStatus = "intact" | "broken" | "unverifiable";

/** The checks that need no state, in order. */
export type CheckName = "agent" | "tool" | "person" | "arguments" | "rules";

export interface CheckTrace {
  check: CheckName;
  result: TraceResult;
  /** Why it failed. */
  reason: string | null;
}

/** One link of the chain. Kept outside the store, it shows later whether history was rewritten. */
export interface Checkpoint {
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  hash: string;
  sequence: number;
}

/** The answer to a claim. Only the one caller that gets a `token` may run the call. */
export interface Claimed {
  status: Status;
  /** Names one tool call, through all its retries. */
  execution_id: string;
  /** The call's gate, if it needed approval. */
  pending_id: string | null;
  /** What the tool returned, limited to its `output` fields. */
  result: unknown;
  /** `result` is all that the tool returned: it has no `output` fields, and it could be kept. */
  is_whole: boolean;
  /** A stable word for why the call did not simply succeed. */
  code: string | null;
  message: string | null;
  /** Where a person can decide, while the call waits. */
  approval_url: string | null;
  input_errors: InputError[] | null;
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  fingerprint: string | null;
  /** The id of the rule that decided. */
  rule: string | null;
  /** How long until a call that met a rate limit, the quota or a budget could pass. */
  retry_after_ms: number | null;
  /** The arguments as an approver changed them, with `secret` fields masked. These are what runs. */
  edited_args: unknown;
  /** In observe mode, what would have happened. */
  observed: Observation | null;
  /** What `complete`, `renew` and `grant` require. */
  token: string | null;
  /** The arguments that were checked, which are the ones to run. */
  args: unknown;
  /** How often to call `renew` while the tool runs. */
  renew_after_ms: number | null;
}

/** A memory that is in conflict. Actions of tier `r2` and `r3` that rest on it are only drafted. */
export interface Conflict {
  entity: string;
  topic: string;
  reason: string | null;
}

/** What a host's lookup is asked. Where a field is null, any conflict counts. */
export interface ConflictQuery {
  entity: string | null;
  topic: string | null;
}

/** A value before and after it was put into canonical form, as JSON shortened for display. */
export interface Conversion {
  /** A JSON Pointer. */
  path: string;
  before: string;
  after: string;
}

/** Why a call is denied. These words are stable. */
export type DenialCode =
  | "unknown_agent"
  | "gateway_disabled"
  | "quota_exceeded"
  | "unknown_tool"
  | "on_behalf_of_not_allowed"
  | "rate_limited"
  | "invalid_arguments"
  | "policy_denied"
  | "stale_snapshot"
  | "budget_exceeded";

/** One problem in a file. */
export interface Diagnostic {
  severity: Severity;
  code: DiagnosticCode;
  message: string;
  /** Counted from 1. */
  line: number;
  /** Counted from 1, in characters. */
  column: number;
  /** The offending text. */
  text: string;
  /** What was probably meant, for a near miss. */
  suggestion: string | null;
}

/** The kind of a problem in a file. These words are stable. */
export type DiagnosticCode =
  | "duplicate_key"
  | "duplicate_id"
  | "unknown_key"
  | "missing_key"
  | "wrong_type"
  | "invalid_value"
  | "invalid_path"
  | "invalid_pattern"
  | "invalid_schema"
  | "invalid_template"
  | "no_effect"
  | "unreachable_rule"
  | "unused_gate"
  | "encoding"
  | "syntax"
  | "limit"
  | "empty_value"
  | "unknown_name"
  | "conflict"
  | "unknown_field"
  | "optional_field"
  | "type_mismatch"
  | "never_true"
  | "unsatisfiable_gate";

/** Which way a change goes. */
export type Direction = "looser" | "stricter" | "other";

/** What became of a notification. None of these changes the gate. */
export type Disposition = "acknowledged" | "not_delivered" | "not_sent" | "unknown";

/** One difference between two policies. */
export interface Edit {
  kind: EditKind;
  /** The keys that lead to it. A rule goes by its id. */
  path: string[];
  /**
   * Known when an allow or deny rule comes or goes or is sure to match more or less, and when
   * an effect changes.
   */
  direction: Direction;
  /** Any JSON value, held as its canonical text. Clones share the text. */
  before: unknown;
  /** Any JSON value, held as its canonical text. Clones share the text. */
  after: unknown;
  line_before: number | null;
  line_after: number | null;
}

export type EditKind = "added" | "removed" | "changed" | "moved";

/** What happens to a call, from the laxest to the strictest. */
export type Effect = "allow" | "require_approval" | "deny";

/** Why an operation was refused. These words are stable. */
export type ErrorCode =
  | "invalid_request"
  | "invalid_arguments"
  | "invalid_policy"
  | "invalid_schema"
  | "invalid_snapshot"
  | "policy_mismatch"
  | "no_policy"
  | "store_unavailable"
  | "store_damaged"
  | "store_not_empty"
  | "closed"
  | "unknown_execution_id"
  | "invalid_token"
  | "wrong_status"
  | "unknown_pending_id"
  | "already_settled"
  | "expired"
  | "invalid_choice"
  | "self_approval_forbidden"
  | "approver_mismatch"
  | "no_escalation_route"
  | "edit_not_allowed"
  | "edit_denied"
  | "remember_not_allowed"
  | "queue_full"
  | "unknown_step"
  | "run_aborted"
  | "message_failed"
  | "invalid_grant"
  | "internal";

/** Misuse, a refused decision or a bad file. */
export interface ErrorData {
  code: ErrorCode;
  /** One line, which names the cause. */
  message: string;
  /** Every problem in a policy file. */
  diagnostics: Diagnostic[];
  details: ErrorDetails | null;
}

/** What an error knows beyond its message. Fields that do not apply are absent. */
export interface ErrorDetails {
  /** False for an answer that came too late. */
  answer_recorded?: boolean | null;
  /** The deadline that an answer missed, in Unix milliseconds. */
  expired_at?: number | null;
  input_errors?: InputError[] | null;
  overdue_ms?: number | null;
}

/** What happened. */
export type EventType =
  | "call_denied"
  | "call_allowed"
  | "call_claimed"
  | "grant_issued"
  | "call_completed"
  | "call_reconciled"
  | "evaluated"
  | "conflict_blocked"
  | "memory_conflict_lookup_failed"
  | "pending_created"
  | "approval_notification"
  | "reminder_due"
  | "approval_decided"
  | "arguments_edited"
  | "approval_remembered"
  | "rejection_decided"
  | "escalation_decided"
  | "step_answered"
  | "cancelled"
  | "policy_changed"
  | "tool_registered"
  | "switch_changed"
  | "token_issued"
  | "token_revoked"
  | "conflict_set"
  | "conflict_cleared"
  | "audit_pruned"
  | "call_observed"
  | "approval_reused"
  | "claim_refused"
  | "approval_lapsed"
  | "claim_lapsed"
  | "late_report"
  | "vote_recorded"
  | "approval_revoked"
  | "timeout_fallback"
  | "gate_expired";

/** A tool call, as people see it. */
export interface ExecutionEntry {
  /** Names one tool call, through all its retries. */
  execution_id: string;
  status: Status;
  tool: string;
  agent: string;
  on_behalf_of: string | null;
  /** With `secret` fields masked. Null once a call that needed no approval has finished. */
  args: unknown;
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  fingerprint: string | null;
  rule: string | null;
  /** Names one gate. */
  pending_id: string | null;
  code: string | null;
  message: string | null;
  origin: Origin | null;
  rationale: string | null;
  /** The gate whose remembered approval let the call through. */
  rests_on: string | null;
  observed: Observation | null;
  submitted_at_ms: number;
  ended_at_ms: number | null;
}

/** Every step from a call to its verdict. Secret fields are masked throughout. */
export interface Explanation {
  verdict: Verdict;
  checks: CheckTrace[];
  /** The first 100 values that normalizing or coercing changed. */
  conversions: Conversion[];
  rules: RuleTrace[];
}

/** What became of a text that could not be shared as it was. */
export type Fate = "masked" | "left_out" | "lines_left_out";

/** How a policy is written. */
export type Format = "json" | "toml" | "yaml" | "workflow";

/** A gate, open or settled. */
export interface GateState {
  /** Names one gate. */
  pending_id: string;
  /** Names what the audit is about: a call, an action, a step or a change of settings. */
  action_id: string;
  subject: SubjectKind;
  /** The name of the tool, action or step. */
  action: string;
  /** Who asked. It never stands in for the approver. */
  actor_id: string;
  risk_tier: RiskTier;
  requested_approver: string | null;
  approval_recipient: string | null;
  approval_channel: string | null;
  /** The notifier's own reference. It does not say that anyone has read the request. */
  approval_route_id: string | null;
  approval_delivery_id: string | null;
  approval_url: string | null;
  created_at_ms: number;
  deadline_at_ms: number | null;
  /** The deadline came before any answer. */
  expired: boolean;
  /** The actor's own words, with hidden characters escaped. */
  rationale: string | null;
  origin: Origin | null;
  /** The gate's question, with hidden characters escaped. */
  message: string | null;
  /** Why a call waits: its rule's reason, any doubt, and the budgets that it would exceed. */
  note: string | null;
  choices: string[];
  /** The ids that may decide. If empty, anyone may who is not a party. */
  approvers: string[];
  self_confirm: boolean;
  quorum: number;
  votes: Vote[];
  owner: string | null;
  resolution_messages: Record<string, string>;
  on_expiry: OnExpiry | null;
  default_choice: string | null;
  reminder_seconds: number | null;
  reminder_max: number;
  /** Names one tool call, through all its retries. */
  execution_id: string | null;
  tool: string | null;
  on_behalf_of: string | null;
  /** The exact arguments, with `secret` fields masked. */
  args: unknown;
  /** `args` as JSON text that is safe to show: hidden characters are escaped. */
  args_display: string | null;
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  fingerprint: string | null;
  rule: string | null;
  /** An approver has changed the arguments. */
  edited: boolean;
  /** What an approver may change, such as `args.amount`; `args` is all of it. */
  editable: string[];
  /** The longest that an approval can be remembered for, if it can. */
  remember_max_seconds: number | null;
  /** What a later call must have the same, for a remembered approval to stand for it. */
  remember_fields: string[];
  entity: string | null;
  topic: string | null;
  run_id: string | null;
  step: string | null;
  /** Any JSON value, held as its canonical text. Clones share the text. */
  preview: unknown;
  /** `preview` as JSON text that is safe to show. */
  preview_display: string | null;
  status: GateStatus;
  settlement: Settlement | null;
}

/** Where a gate stands. */
export type GateStatus = "open" | "cancelled" | "answered" | "escalated" | "expired";

/** One change of state. */
export interface GatingAuditEntry {
  /** Names what the audit is about: a call, an action, a step or a change of settings. */
  action_id: string;
  /** The agent, actor or run; for a change of settings, whoever made it, or `host`. */
  actor_id: string;
  /** Names one audit entry, and serves as a cursor. */
  audit_id: string;
  detail: AuditDetail;
  event_type: EventType;
  /** Names one tool call, through all its retries. */
  execution_id: string | null;
  origin: Origin | null;
  outcome: GatingOutcome;
  /** Names one gate. */
  pending_id: string | null;
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  previous_hash: string;
  /** For a call or a step: `r3` if it waited for a person, and otherwise `r0`. */
  risk_tier: RiskTier;
  /** The entry's place in the chain, from 1. */
  sequence: number;
  timestamp_ms: number;
  /** The fingerprint of this entry without its `hash`. */
  hash: string;
}

/** What came of an answer. */
export interface GatingDecideResult {
  /** Names one gate. */
  pending_id: string;
  /** Names what the audit is about: a call, an action, a step or a change of settings. */
  action_id: string;
  /** Names one tool call, through all its retries. */
  execution_id: string | null;
  approver_id: string;
  decision: string;
  outcome: GatingOutcome;
  decided_at_ms: number;
  reason: string | null;
  /** The gate that took over: after an escalation or an edit, or as the next that a call must pass. */
  next_pending_id: string | null;
  /** Why an approved action is still only a draft. */
  fallback_reason: Cause | null;
  /** How many more people must give this answer. */
  votes_needed: number;
  /** False for a late answer that equals the default which settled the step. */
  answer_recorded: boolean;
  /** The deadline that a late answer missed, in Unix milliseconds. */
  expired_at: number | null;
  overdue_ms: number | null;
  /** Null while the gate waits for more votes. */
  settlement: Settlement | null;
}

/** Whether an action may be taken. `allowed` does not say that it was. */
export interface GatingEvaluateResult {
  /** Names what the audit is about: a call, an action, a step or a change of settings. */
  action_id: string;
  action: string;
  actor_id: string;
  /** The tier that was applied. */
  risk_tier: RiskTier;
  outcome: GatingOutcome;
  /** Names one gate. */
  pending_id: string | null;
  /** Why the outcome is `safe_draft`. */
  fallback_reason: Cause | null;
}

/** What an evaluation, a decision or an audited event led to. */
export type GatingOutcome =
  | "allowed"
  | "allowed_with_audit"
  | "pending_approval"
  | "denied"
  | "approved"
  | "running"
  | "succeeded"
  | "failed"
  | "unknown"
  | "rejected"
  | "expired"
  | "safe_draft"
  | "answered"
  | "aborted"
  | "applied";

/** A gate, as an approver sees it. A field that is unknown, or another subject's, is null. */
export interface GatingPendingEntry {
  /** Names one gate. */
  pending_id: string;
  /** Names what the audit is about: a call, an action, a step or a change of settings. */
  action_id: string;
  subject: SubjectKind;
  /** The name of the tool, action or step. */
  action: string;
  /** Who asked. It never stands in for the approver. */
  actor_id: string;
  risk_tier: RiskTier;
  requested_approver: string | null;
  approval_recipient: string | null;
  approval_channel: string | null;
  /** The notifier's own reference. It does not say that anyone has read the request. */
  approval_route_id: string | null;
  approval_delivery_id: string | null;
  approval_url: string | null;
  created_at_ms: number;
  deadline_at_ms: number | null;
  /** The deadline came before any answer. */
  expired: boolean;
  /** The actor's own words, with hidden characters escaped. */
  rationale: string | null;
  origin: Origin | null;
  /** The gate's question, with hidden characters escaped. */
  message: string | null;
  /** Why a call waits: its rule's reason, any doubt, and the budgets that it would exceed. */
  note: string | null;
  choices: string[];
  /** The ids that may decide. If empty, anyone may who is not a party. */
  approvers: string[];
  self_confirm: boolean;
  quorum: number;
  votes: Vote[];
  owner: string | null;
  resolution_messages: Record<string, string>;
  on_expiry: OnExpiry | null;
  default_choice: string | null;
  reminder_seconds: number | null;
  reminder_max: number;
  /** Names one tool call, through all its retries. */
  execution_id: string | null;
  tool: string | null;
  on_behalf_of: string | null;
  /** The exact arguments, with `secret` fields masked. */
  args: unknown;
  /** `args` as JSON text that is safe to show: hidden characters are escaped. */
  args_display: string | null;
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  fingerprint: string | null;
  rule: string | null;
  /** An approver has changed the arguments. */
  edited: boolean;
  /** What an approver may change, such as `args.amount`; `args` is all of it. */
  editable: string[];
  /** The longest that an approval can be remembered for, if it can. */
  remember_max_seconds: number | null;
  /** What a later call must have the same, for a remembered approval to stand for it. */
  remember_fields: string[];
  entity: string | null;
  topic: string | null;
  run_id: string | null;
  step: string | null;
  /** Any JSON value, held as its canonical text. Clones share the text. */
  preview: unknown;
  /** `preview` as JSON text that is safe to show. */
  preview_display: string | null;
}

/** What a grant says. An executor runs each `execution_id` once. */
export interface GrantClaims {
  iss: string;
  /** Names one tool call, through all its retries. */
  execution_id: string;
  tool: string;
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  fingerprint: string;
  agent: string;
  on_behalf_of: string | null;
  /** In Unix seconds. */
  iat: number;
  exp: number;
}

/** What a guard made of a step's choice. */
export interface GuardOutcome {
  name: string;
  passed: boolean;
  /** The guard's `abort_message`, if it aborted the run. */
  abort_message: string | null;
}

/** One fault in a call's arguments. It never quotes a value, which may be secret. */
export interface InputError {
  /** A JSON Pointer to the field; empty for the whole value. */
  path: string;
  code: string;
  message: string;
}

/** A policy or a tool that is now in force. */
export interface Installed {
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  version: string;
  /** The waiting and approved calls that the change ended. */
  cancelled: string[];
}

/** A new token, whose text is given only this once. */
export interface IssuedToken {
  token: string;
  /** Names one bearer token, and is no secret. */
  token_id: string;
  bearer: Bearer;
  name: string;
  groups: string[];
  issued_by: string | null;
  issued_at_ms: number;
  expires_at_ms: number;
}

/** An Ed25519 public key, as RFC 8037 writes it. */
export interface Jwk {
  kty: string;
  crv: string;
  x: string;
  /** The key's RFC 7638 thumbprint. */
  kid: string;
}

/** What to share in place of each text. It is null for one that can go as it is. */
export interface Masked {
  args_json: Replacement | null;
  calls: Replacement | null;
  tests: Replacement | null;
  /** A snapshot holds fingerprints, so it can only be left out. */
  snapshot: Replacement | null;
}

/** What a host's notifier is given. */
export interface Notification {
  kind: NotificationKind;
  /** Which reminder this is, from 1. */
  reminder: number | null;
  gate: GatingPendingEntry;
}

/** Why people are told about a gate. */
export type NotificationKind = "opened" | "escalated" | "reminder";

/** What the policy would have done with a call, had it been enforced. */
export interface Observation {
  /** `allowed`, `pending_approval` or `denied`. */
  would: GatingOutcome;
  code: string | null;
  message: string | null;
}

/** What happens to a step's gate when its time is up. */
export type OnExpiry = "settle_default" | "abort";

/** The conversation that a request came from. */
export interface Origin {
  conversation_id: string | null;
  /** Whose conversation it is. Viewers can be limited to some identities. */
  identity: string;
  interaction_id: string | null;
}

/** The answer to a tool call. */
export interface Outcome {
  status: Status;
  /** Names one tool call, through all its retries. */
  execution_id: string;
  /** The call's gate, if it needed approval. */
  pending_id: string | null;
  /** What the tool returned, limited to its `output` fields. */
  result: unknown;
  /** `result` is all that the tool returned: it has no `output` fields, and it could be kept. */
  is_whole: boolean;
  /** A stable word for why the call did not simply succeed. */
  code: string | null;
  message: string | null;
  /** Where a person can decide, while the call waits. */
  approval_url: string | null;
  input_errors: InputError[] | null;
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  fingerprint: string | null;
  /** The id of the rule that decided. */
  rule: string | null;
  /** How long until a call that met a rate limit, the quota or a budget could pass. */
  retry_after_ms: number | null;
  /** The arguments as an approver changed them, with `secret` fields masked. These are what runs. */
  edited_args: unknown;
  /** In observe mode, what would have happened. */
  observed: Observation | null;
}

/** Who shares one allowance of a budget. */
export type Per = "overall" | "agent" | "person";

/** A policy, and all that is needed to load it again. */
export interface PolicyDescription {
  /** A hash of its meaning, which comments, layout and format do not change. */
  version: string;
  text: string;
  format: Format;
  /** The host's own tools. */
  tools: ToolDefinition[];
  warnings: Diagnostic[];
}

/** What a new policy changes. */
export interface PolicyDiff {
  edits: Edit[];
  /** Null if no calls were given. */
  calls: CallReport | null;
}

/** Where the thing that is waited for stands. */
export interface ProgressReport {
  outcome: Outcome | null;
  gate: GateState | null;
  /** When to ask again. Null once the wait is over. */
  retry_after_ms: number | null;
}

/** An approval that also stands for later calls. */
export interface RememberedApproval {
  /** The gate at which it was given. */
  pending_id: string;
  approvers: string[];
  agent: string;
  on_behalf_of: string | null;
  tool: string;
  rule: string | null;
  /** What a later call must have, by path, with `secret` fields masked. */
  values: unknown;
  expires_at_ms: number;
}

/** A gate that is still waiting. */
export interface Reminder {
  /** Which reminder this is, from 1. Of several that are due, only the last is given. */
  reminder: number;
  gate: GatingPendingEntry;
}

/** What to share in place of a text. */
export interface Replacement {
  text: string;
  fate: Fate;
}

/** What settled a gate. */
export type ResolvedBy = "person" | "timeout" | "cancellation";

/** An approval that is no longer remembered. */
export interface Revoked {
  cancelled: string[];
}

/** How much care an action needs. */
export type RiskTier = "r0" | "r1" | "r2" | "r3";

export interface RulePlace {
  id: string;
  /** In the policy. */
  line: number;
}

export interface RuleTrace {
  id: string;
  line: number;
  effect: Effect;
  result: TraceResult;
  /** Its selectors and then, unless one of them fails, its `when`. */
  tests: TestTrace[];
}

/** What a switch turns off. */
export type Scope = "everything" | "tool" | "agent" | "person";

/** How a gate ended. It never changes. */
export interface Settlement {
  resolved_by: ResolvedBy;
  /** The answer that stands: a person's, or a step's default. */
  choice: string | null;
  /** Who gave the last answer, or cancelled. */
  approver_id: string | null;
  reason: string | null;
  settled_at_ms: number;
  /** What it meant for the call, the action or the run. */
  outcome: GatingOutcome;
  code: Cause | null;
  /** The gate's own text for the choice. */
  resolution_message: string | null;
  /** The operation that carried out a step's expiry. */
  enacted_via: string | null;
  /** The gate that took over: after an escalation or an edit, or as the next that a call must pass. */
  next_pending_id: string | null;
  /** What each guard on a step's choice decided. */
  guards: GuardOutcome[];
}

/** Whether a problem stops a policy from loading. */
export type Severity = "error" | "warning";

/** Where a tool call stands. */
export type Status =
  | "succeeded"
  | "failed"
  | "denied"
  | "pending_approval"
  | "approved"
  | "running"
  | "unknown"
  | "rejected"
  | "expired";

/** What a gate holds back. */
export type SubjectKind = "call" | "action" | "step";

/** What a sweep did, or would do. */
export interface SweepReport {
  dry_run: boolean;
  /** The gates that their deadline settled. */
  expired: GateState[];
  /** The calls whose approval or lease ran out. */
  lapsed: Outcome[];
  reminders: Reminder[];
  /** When a sweep will next have something to do, if nothing else happens. */
  next_due_at_ms: number | null;
}

/** A switch that is now in force. */
export interface Switched {
  /** The waiting and approved calls that the change ended. */
  cancelled: string[];
}

/** What came of a file of tests. */
export interface TestReport {
  passed: number;
  failed: number;
  results: CaseResult[];
  /** The rules that decided none of the calls. */
  unreached_rules: RulePlace[];
}

/** A selector, the tests on one field, or an `all`, `any` or `not` of the deeper entries after it. */
export interface TestTrace {
  depth: number;
  line: number;
  /** Such as `args.total: {gt: 1000}`. */
  test: string;
  /** What it saw, as JSON shortened for display. Null if the field is absent. */
  value: string | null;
  result: TraceResult;
  /** Why it is unsure, where the value came from if it was not sent, and what each `ref` saw. */
  reason: string | null;
}

/** All that is known of a token but its text. */
export interface TokenEntry {
  /** Names one bearer token, and is no secret. */
  token_id: string;
  bearer: Bearer;
  name: string;
  groups: string[];
  issued_by: string | null;
  issued_at_ms: number;
  expires_at_ms: number;
}

/** A tool as the host knows it. An entry of an MCP tool list is read as it is. */
export interface ToolDefinition {
  name: string;
  /** The JSON Schema of the arguments. */
  input: unknown;
  kind: ToolKind | null;
  description: string | null;
  /** Running the same call twice does no harm. */
  idempotent: boolean | null;
}

/** Whether running a tool changes anything. */
export type ToolKind = "read" | "write";

/** A tool as an agent is shown it. */
export interface ToolListing {
  name: string;
  kind: ToolKind;
  description: string | null;
  /** The JSON Schema of the arguments. */
  input: unknown;
  idempotent: boolean;
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  version: string;
}

/** What came of a check, a rule or a test. */
export type TraceResult = "passed" | "failed" | "unsure" | "not_reached";

export interface UnreadableLine {
  line: number;
  message: string;
}

/** What a policy says of a call. */
export interface Verdict {
  effect: Effect;
  /** The id of the rule that decided, if one did. */
  rule: string | null;
  /** Why the call is denied. */
  code: DenialCode | null;
  message: string | null;
  /** The SHA-256 of the canonical arguments. */
  fingerprint: string | null;
  /** The canonical arguments: what the rules saw, and what the tool must be given. */
  args: unknown;
  input_errors: InputError[] | null;
}

/** A verdict without its arguments. */
export interface VerdictSummary {
  effect: Effect;
  rule: string | null;
  code: DenialCode | null;
  message: string | null;
}

/** The result of checking the audit. */
export interface Verification {
  /** The status is `intact`. */
  ok: boolean;
  status: ChainStatus;
  message: string | null;
  /** How many entries were found sound. */
  entries: number;
  /** The last of them. */
  checkpoint: Checkpoint;
}

/** One person's answer. */
export interface Vote {
  approver_id: string;
  groups: string[];
  choice: string;
  reason: string | null;
  /** The fingerprint of the arguments that they sent with it. */
  edit: string | null;
  remember_seconds: number | null;
  decided_at_ms: number;
}

/** Asks for an outcome in words that a model can act on. */
export interface Advise {
  outcome: unknown;
}

/** Gives the notification for an open gate that a host with no notifier opened, to one asker only. */
export interface Announce {
  pending_id: string;
}

/** Asks for audit entries: those after a cursor or, without one, the newest. */
export interface Audit {
  after_audit_id?: string | null | undefined;
  /** Only this execution's entries: its timeline. */
  execution_id?: string | null | undefined;
  /** Without a cursor, begin with the oldest entry. */
  from_start?: boolean | null | undefined;
  /** From 1 to 500; 50 unless given. */
  limit?: number | null | undefined;
  /** The origin identities that the viewer may see. Entries with no origin are always shown. */
  origins?: readonly string[] | null | undefined;
}

/** Asks whose token this is. The answer is null unless it is in force and its bearer is enabled. */
export interface Authenticate {
  bearer: Bearer;
  token: string;
}

/** Asks what is left of each budget. */
export interface Budgets {
  /** Whose allowance to give, of a budget per agent. Without it, those are left out. */
  agent?: string | null | undefined;
  /** The same, for a budget per person. */
  on_behalf_of?: string | null | undefined;
}

/** Ends a call that is waiting or approved, as `rejected`. */
export interface Cancel {
  execution_id: string;
  /** Who cancelled, for the audit. */
  by?: string | null | undefined;
  reason?: string | null | undefined;
}

/** Closes an open gate with no answer. Its call is rejected, its action a draft, or its run aborted. */
export interface CancelGate {
  pending_id: string;
  /** Who cancelled, for the audit. */
  by?: string | null | undefined;
  reason?: string | null | undefined;
}

/** One link of the chain. Kept outside the store, it shows later whether history was rewritten. */
export interface CheckpointInput {
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  hash: string;
  sequence: number;
}

/** Asks for the right to run an allowed or approved call. */
export interface Claim {
  execution_id: string;
  /** The tool that the claimer is about to run. Another tool's execution is refused. */
  tool?: string | null | undefined;
}

/** The claimer's report. Without an `error`, the call succeeded. */
export interface Complete {
  execution_id: string;
  token: string;
  error?: ToolFailure | null | undefined;
  /** A value from an agent or a tool. If it has no canonical form, that is an outcome and no error. */
  result?: unknown;
}

/** Says that the stored policy is still current, which restarts the `freshness` times. */
export type ConfirmPolicy = Record<string, never>;

/** Asks for every conflict in the ledger. */
export type Conflicts = Record<string, never>;

/** Asks for the stored policy. */
export type CurrentPolicy = Record<string, never>;

/** A person's answer. The host has authenticated them. */
export interface Decide {
  pending_id: string;
  approver_id: string;
  /** One of the gate's choices, or `escalate`. */
  decision: string;
  /** With `approve`, all of the call's arguments as they should run. A secret may stay masked. */
  args?: unknown;
  /** The person's groups, for the policy's `approvers` bindings. */
  groups?: readonly string[] | null | undefined;
  reason?: string | null | undefined;
  /** With `approve`, how long the approval also stands for later calls of the same kind. */
  remember_seconds?: number | null | undefined;
}

/** Asks what a policy was made from. */
export type Describe = Record<string, never>;

/** Compares a policy with the one that would replace it. */
export interface Diff {
  /** The new policy. */
  text: string;
  /** Calls in JSON Lines, to be decided by both. */
  calls?: string | null | undefined;
  format?: Format | null | undefined;
  /** How many changed calls of each direction are listed: 100 unless stated. */
  limit?: number | null | undefined;
  /** The new policy's host tools: the same as now, unless stated. */
  tools?: readonly ToolDefinitionInput[] | null | undefined;
}

/** An action that an actor means to take. */
export interface Evaluate {
  action: string;
  actor_id: string;
  /** `r0` to `r3`. The policy's `actions` overrides it. */
  risk_tier: string;
  approval_channel?: string | null | undefined;
  /** With `approval_channel`, whom the notifier should tell. */
  approval_recipient?: string | null | undefined;
  /** 60 s unless given; kept between 1 s and 7 days. */
  approval_timeout_ms?: number | null | undefined;
  /** With `topic`, the memory that the action rests on. */
  entity?: string | null | undefined;
  origin?: OriginInput | null | undefined;
  rationale?: string | null | undefined;
  /** The only id that may decide. */
  requested_approver?: string | null | undefined;
  topic?: string | null | undefined;
}

/** Lists executions, oldest first unless asked otherwise. */
export interface Executions {
  /** The last one of the previous page. */
  after_execution_id?: string | null | undefined;
  agent?: string | null | undefined;
  /** Only this one. */
  execution_id?: string | null | undefined;
  /** All of them, unless given. */
  limit?: number | null | undefined;
  newest_first?: boolean | null | undefined;
  /** The origin identities that the viewer may see. Calls with no origin are always shown. */
  origins?: readonly string[] | null | undefined;
  status?: Status | null | undefined;
}

/** Asks how a policy decides a call. */
export interface Explain {
  tool: string;
  agent?: string | null | undefined;
  /** A value from an agent or a tool. If it has no canonical form, that is an outcome and no error. */
  args?: unknown;
  /** The model's raw JSON text, in place of `args`. */
  args_json?: string | null | undefined;
  /** Any JSON value, held as its canonical text. Clones share the text. */
  context?: unknown;
  on_behalf_of?: string | null | undefined;
}

/** What an error from a tool can mean. */
export type Failure = "failed" | "unknown";

/** What a person can find out about an `unknown` call. */
export type Finding = "succeeded" | "failed";

/** Asks for one gate, open or settled. */
export interface GateById {
  pending_id: string;
}

/** Asks for a compact EdDSA JWS for a call that is running. */
export interface Grant {
  execution_id: string;
  token: string;
}

/** Asks for the public key that verifies this store's grants. */
export type GrantKey = Record<string, never>;

/** Makes a token. Only its hash is stored. */
export interface IssueToken {
  bearer: Bearer;
  /** The agent's name, or the person's id. */
  name: string;
  /** Who issues it. They cannot decide the calls that are made with it. */
  by?: string | null | undefined;
  /** A person's groups, for the policy's `approvers` bindings. */
  groups?: readonly string[] | null | undefined;
  /** 90 days unless given. */
  valid_seconds?: number | null | undefined;
}

/** An Ed25519 public key, as RFC 8037 writes it. */
export interface JwkInput {
  kty: string;
  crv: string;
  x: string;
  /** The key's RFC 7638 thumbprint. */
  kid?: string | undefined;
}

/** Asks for the mistakes that a policy has loaded with. */
export type Lint = Record<string, never>;

/** Asks for every problem in a policy's text, even if it does not load. */
export interface LintText {
  text: string;
  format?: Format | null | undefined;
  tools?: readonly ToolDefinitionInput[] | null | undefined;
}

/** Asks what of some texts can be shared without the value of any `secret` field. */
export interface Mask {
  /** One call's arguments, as JSON text. */
  args_json?: string | null | undefined;
  /** Another policy, whose secret fields count too. */
  baseline?: PolicySource | null | undefined;
  /** Calls in JSON Lines. */
  calls?: string | null | undefined;
  snapshot?: string | null | undefined;
  /** A file of tests. */
  tests?: string | null | undefined;
  tests_format?: Format | null | undefined;
  /** The tool that `args_json` is for. Without it, every tool's secret fields count. */
  tool?: string | null | undefined;
}

/** Asks for the checkpoint of the newest entry. */
export type NewestCheckpoint = Record<string, never>;

/** A run has reached a step. Asking again gives the same gate, or its settlement. */
export interface OpenGate {
  run_id: string;
  step: string;
  /** Who asks, for the audit; the run unless given. */
  actor_id?: string | null | undefined;
  origin?: OriginInput | null | undefined;
  /** What the person is deciding about. */
  preview?: unknown;
  /** What the gate's message refers to. */
  values?: unknown;
}

/** The conversation that a request came from. */
export interface OriginInput {
  /** Whose conversation it is. Viewers can be limited to some identities. */
  identity: string;
  conversation_id?: string | null | undefined;
  interaction_id?: string | null | undefined;
}

/** Lists open gates, oldest first. */
export interface Pending {
  /** The last one of the previous page. */
  after_pending_id?: string | null | undefined;
  /** All of them, unless given. */
  limit?: number | null | undefined;
  /** The origin identities that the viewer may see. Gates with no origin are always shown. */
  origins?: readonly string[] | null | undefined;
}

/** Asks for the JSON Schema of a policy file. */
export type PolicySchema = Record<string, never>;

/** The text that a policy was loaded from. */
export interface PolicySource {
  text: string;
  format: Format;
}

/** One step of waiting for a call or a gate. It follows escalations. */
export interface Progress {
  /** An execution's id, or a gate's. */
  id: string;
}

/** Removes the oldest entries, up to the first that is not before a time. The rest still verifies. */
export interface PruneAudit {
  before_ms: number;
}

/** Settles an `unknown` call, once a person has checked what happened. */
export interface Reconcile {
  execution_id: string;
  status: Finding;
  /** Who checked, for the audit. */
  by?: string | null | undefined;
  reason?: string | null | undefined;
  /** A value from an agent or a tool. If it has no canonical form, that is an outcome and no error. */
  result?: unknown;
}

/** How a notifier's call went. */
export interface RecordNotification {
  pending_id: string;
  /**
   * What it returned: `false`, a disposition, `{disposition?, route_id?, delivery_id?}`, or
   * anything else for `acknowledged`.
   */
  delivery?: unknown;
  /** Present if it failed. The text is not kept, since it may hold a webhook's address. */
  error?: string | null | undefined;
}

/** Gives a tool its schema, kind and description, where the policy does not. */
export type RegisterTool = ToolDefinitionInput;

/** Lists the remembered approvals that are in force, oldest first. */
export interface Remembered {
  agent?: string | null | undefined;
}

/** Says that the claimer is still at work, which extends its lease. */
export interface Renew {
  execution_id: string;
  token: string;
}

/** Ends a remembered approval, and the calls that rest on it and have not yet run. */
export interface Revoke {
  /** The gate at which the approval was given. */
  pending_id: string;
  /** Who revoked it, for the audit. */
  by?: string | null | undefined;
  reason?: string | null | undefined;
}

/** Ends a token at once. */
export interface RevokeToken {
  token_id: string;
  /** Who revoked it, for the audit. */
  by?: string | null | undefined;
}

/** Runs a file of tests against a policy. */
export interface RunTests {
  text: string;
  format?: Format | null | undefined;
}

/** Records a conflict, or clears it. */
export interface SetConflict {
  entity: string;
  topic: string;
  /** False clears it. */
  active?: boolean | null | undefined;
  reason?: string | null | undefined;
}

/** Switches a tool, an agent or a person on or off; with none of them, everything. */
export interface SetEnabled {
  enabled: boolean;
  agent?: string | null | undefined;
  /** Who made the change, for the audit. */
  by?: string | null | undefined;
  person?: string | null | undefined;
  tool?: string | null | undefined;
}

/** Replaces the stored policy. Registered tools stay. */
export interface SetPolicy {
  text: string;
  /** Who made the change, for the audit. */
  by?: string | null | undefined;
  format?: Format | null | undefined;
  /** Tools to register with it. */
  tools?: readonly ToolDefinitionInput[] | null | undefined;
}

/** Submits a call and, if it may run, claims it in the same transaction. */
export type Start = Submit;

/** Asks where a call stands. */
export interface StatusOf {
  execution_id: string;
  /** The agent that asks. Another agent's execution does not exist for it. */
  agent?: string | null | undefined;
}

/** A tool call. */
export interface Submit {
  tool: string;
  agent: string;
  /** A value from an agent or a tool. If it has no canonical form, that is an outcome and no error. */
  args?: unknown;
  /** The model's raw JSON text, in place of `args`. */
  args_json?: string | null | undefined;
  /** What the host knows, for rules to test as `context.…`. */
  context?: unknown;
  /** With the same key, the same call names the same execution. */
  idempotency_key?: string | null | undefined;
  /** The person that the agent works for. */
  on_behalf_of?: string | null | undefined;
  origin?: OriginInput | null | undefined;
  /** The agent's reason, shown to approvers. */
  rationale?: string | null | undefined;
  /** In place of `idempotency_key`. */
  tool_call?: ToolCall | null | undefined;
}

/** Settles everything that is due, and gives the reminders that are. */
export interface Sweep {
  /** Says what would happen, and changes nothing. */
  dry_run?: boolean | null | undefined;
}

/** Asks for a snapshot. Taking one commits nothing. */
export type TakeSnapshot = Record<string, never>;

/** Lists the tokens that are in force, oldest first. */
export type Tokens = Record<string, never>;

/**
 * What a model's provider or a framework calls a call. It counts within the origin's identity
 * and conversation.
 */
export interface ToolCall {
  /** Any JSON value, held as its canonical text. Clones share the text. */
  id: unknown;
  /** Tells apart the calls of a model that uses one id again. */
  turn?: unknown;
}

/** A tool as the host knows it. An entry of an MCP tool list is read as it is. */
export interface ToolDefinitionInput {
  name: string;
  description?: string | null | undefined;
  /** Running the same call twice does no harm. */
  idempotent?: boolean | null | undefined;
  /** The JSON Schema of the arguments. */
  input?: unknown;
  kind?: ToolKind | null | undefined;
}

/** An error from a tool. With neither `code` nor `status`, a write's outcome is `unknown`. */
export interface ToolFailure {
  /** The tool's own code, which says that it knows that the call failed. */
  code?: string | null | undefined;
  message?: string | undefined;
  /** The host's own judgement, which comes before all else. */
  status?: Failure | null | undefined;
}

/** Asks for the declared and registered tools that an agent could run. */
export interface Tools {
  agent?: string | null | undefined;
}

/** Checks every entry that is kept. */
export interface Verify {
  /** One that was kept elsewhere. It also reveals a chain that was written anew or cut short. */
  checkpoint?: CheckpointInput | null | undefined;
}

/** Checks a grant against the call that an executor is about to run. */
export interface VerifyGrant {
  grant: string;
  key: JwkInput;
  tool: string;
  /** The arguments that were received, or else their `fingerprint`. */
  args?: unknown;
  execution_id?: string | null | undefined;
  /** A SHA-256 value, written as 64 lowercase hex digits. */
  fingerprint?: string | null | undefined;
}

/** Each operation's request and answer. */
export interface Operations {
  advise: { request: Advise; answer: Advice };
  verify_grant: { request: VerifyGrant; answer: GrantClaims };
  lint_text: { request: LintText; answer: Diagnostic[] };
  policy_schema: { request: PolicySchema; answer: unknown };
  describe: { request: Describe; answer: PolicyDescription };
  tools: { request: Tools; answer: ToolListing[] };
  explain: { request: Explain; answer: Explanation };
  test: { request: RunTests; answer: TestReport };
  lint: { request: Lint; answer: Diagnostic[] };
  diff: { request: Diff; answer: PolicyDiff };
  mask: { request: Mask; answer: Masked };
  submit: { request: Submit; answer: Outcome };
  start: { request: Start; answer: Claimed };
  claim: { request: Claim; answer: Claimed };
  renew: { request: Renew; answer: Outcome };
  complete: { request: Complete; answer: Outcome };
  grant: { request: Grant; answer: string };
  grant_key: { request: GrantKey; answer: Jwk };
  status: { request: StatusOf; answer: Outcome };
  executions: { request: Executions; answer: ExecutionEntry[] };
  cancel: { request: Cancel; answer: Outcome };
  reconcile: { request: Reconcile; answer: Outcome };
  budgets: { request: Budgets; answer: BudgetEntry[] };
  pending: { request: Pending; answer: GatingPendingEntry[] };
  gate: { request: GateById; answer: GateState };
  decide: { request: Decide; answer: GatingDecideResult };
  cancel_gate: { request: CancelGate; answer: GateState };
  remembered: { request: Remembered; answer: RememberedApproval[] };
  revoke: { request: Revoke; answer: Revoked };
  progress: { request: Progress; answer: ProgressReport };
  record_notification: { request: RecordNotification; answer: null };
  announce: { request: Announce; answer: null };
  sweep: { request: Sweep; answer: SweepReport };
  evaluate: { request: Evaluate; answer: GatingEvaluateResult };
  set_conflict: { request: SetConflict; answer: null };
  conflicts: { request: Conflicts; answer: Conflict[] };
  open_gate: { request: OpenGate; answer: GateState | null };
  audit: { request: Audit; answer: AuditPage };
  verify: { request: Verify; answer: Verification };
  checkpoint: { request: NewestCheckpoint; answer: Checkpoint };
  prune_audit: { request: PruneAudit; answer: number };
  issue_token: { request: IssueToken; answer: IssuedToken };
  tokens: { request: Tokens; answer: TokenEntry[] };
  revoke_token: { request: RevokeToken; answer: TokenEntry };
  authenticate: { request: Authenticate; answer: TokenEntry | null };
  register_tool: { request: RegisterTool; answer: Installed };
  policy: { request: CurrentPolicy; answer: PolicyDescription };
  set_policy: { request: SetPolicy; answer: Installed };
  confirm_policy: { request: ConfirmPolicy; answer: null };
  set_enabled: { request: SetEnabled; answer: Switched };
  gating_state_snapshot: { request: TakeSnapshot; answer: string };
}
