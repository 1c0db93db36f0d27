//! The family of policies that the simulator switches between.

pub const AGENTS: [&str; 2] = ["buyer", "clerk"];
/// Whom the agents act for, and the actor of every action. They also hold the approvers' role.
pub const REQUESTER: &str = "lee";
pub const APPROVERS: [&str; 3] = ["ana", "raj", REQUESTER];
pub const TREASURER: &str = "zed";
pub const ROLE: &str = "role:finance";

pub const DENY_ABOVE: u64 = 900;
pub const TIMEOUT_MS: u64 = 300_000;
pub const CLAIM_WITHIN_MS: u64 = 600_000;
pub const UNGATED_CLAIM_MS: u64 = 86_400_000;
pub const LEASE_MS: u64 = 120_000;
pub const REMEMBER_MS: u64 = 600_000;
/// For each agent's writes.
pub const BUDGET: u64 = 2000;
pub const WINDOW_MS: u64 = 600_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rules {
    pub approval_above: u64,
    pub quorum: usize,
    /// A call over the budget goes to a second gate, and is not denied.
    pub asks_treasury: bool,
    pub observes: bool,
}

impl Rules {
    pub fn text(self) -> String {
        let Self { approval_above, quorum, .. } = self;
        let mode = if self.observes { "observe" } else { "enforce" };
        let on_exceed = if self.asks_treasury { "require_approval" } else { "deny" };
        let [timeout, claim_within, lease, remember, window] =
            [TIMEOUT_MS, CLAIM_WITHIN_MS, LEASE_MS, REMEMBER_MS, WINDOW_MS].map(|ms| ms / 1000);
        format!(
            "
mode: {mode}
tools:
  pay: {{ lease_seconds: {lease} }}
  look: {{ kind: read, lease_seconds: {lease} }}
rules:
  - {{ tool: '*', when: {{ args.amount: {{ gt: {DENY_ABOVE} }} }}, effect: deny }}
  - tool: '*'
    when: {{ args.amount: {{ gt: {approval_above} }} }}
    effect: require_approval
    gate:
      approvers: [{ROLE}]
      quorum: {quorum}
      timeout_seconds: {timeout}
      claim_within_seconds: {claim_within}
      editable: [args.amount]
      remember: {{ fields: [args.amount], max_seconds: {remember} }}
  - {{ tool: '*', effect: allow }}
budgets:
  payments:
    tool: pay
    sum: args.amount
    max: {BUDGET}
    window_seconds: {window}
    per: agent
    on_exceed: {on_exceed}
    gate:
      approvers: [{TREASURER}]
      timeout_seconds: {timeout}
      claim_within_seconds: {claim_within}
approvers:
  {ROLE}: {{ subjects: {APPROVERS:?} }}
steps:
  review:
    trust: human_confirmed
    gate:
      choices: [approve, reject]
      timeout_seconds: {timeout}
      on_expiry: settle_default
      default_choice: reject
"
        )
    }
}
