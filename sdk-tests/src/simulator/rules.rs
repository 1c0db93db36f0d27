//! The family of policies that the simulator switches between.

pub const AGENTS: [&str; 2] = ["buyer", "clerk"];
/// Whom the agents act for, and the actor of every action. They also hold the approvers' role.
pub const REQUESTER: &str = "lee";
pub const APPROVERS: [&str; 3] = ["ana", "raj", REQUESTER];
pub const ROLE: &str = "role:finance";

pub const DENY_ABOVE: u64 = 900;
pub const TIMEOUT_MS: u64 = 300_000;
pub const CLAIM_WITHIN_MS: u64 = 600_000;
pub const UNGATED_CLAIM_MS: u64 = 86_400_000;
pub const LEASE_MS: u64 = 120_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rules {
    pub approval_above: u64,
    pub quorum: usize,
}

impl Rules {
    pub fn text(self) -> String {
        let Self { approval_above, quorum } = self;
        let [timeout, claim_within, lease] =
            [TIMEOUT_MS, CLAIM_WITHIN_MS, LEASE_MS].map(|ms| ms / 1000);
        format!(
            "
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
  - {{ tool: '*', effect: allow }}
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
