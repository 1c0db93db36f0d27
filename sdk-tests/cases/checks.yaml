policy: |
  agents:
    buyer: { acts_for: [lee], roles: [staff] }
    intern: {}
    retired: { enabled: false }
  tools:
    look: { kind: read, description: Looks. }
    pay: { input: { properties: { amount: { type: number } } } }
    old: { enabled: false }
    wipe: {}
  limits: { calls_per_minute: 3, calls_per_tool_per_minute: 2, calls_per_day: 6 }
  freshness: {}
  rules:
    - { tool: wipe, effect: deny, reason: Ask operations to wipe it. }
    - { tool: pay, role: staff, when: { args.amount: { gt: 100 } }, effect: require_approval }
    - { tool: pay, role: staff, effect: allow }
    - { tool: [look, old, wipe, extra], effect: allow }
open: {}

shared:
  - &look { tool: look, args: {}, agent: buyer, on_behalf_of: lee }
  - &pay { <<: *look, tool: pay, args: { amount: 5 } }
  - &passes { status: approved }

cases:
  - name: the first check that fails ends it
    steps:
      - set_enabled: { enabled: false }
      - { submit: { tool: old, args: { amount: x }, agent: nobody }, answer: { code: unknown_agent } }
      - { submit: { tool: old, args: { amount: x }, agent: retired }, answer: { code: unknown_agent } }
      - { submit: { tool: old, args: { amount: x }, agent: buyer }, answer: { code: gateway_disabled } }
      - set_enabled: { enabled: true }
      - { submit: { tool: old, args: { amount: x }, agent: buyer }, answer: { code: unknown_tool } }
      - { submit: { tool: pay, args: { amount: x }, agent: buyer }, answer: { code: on_behalf_of_not_allowed } }
      - { submit: { <<: *pay, on_behalf_of: kim }, answer: { code: on_behalf_of_not_allowed } }
      - { submit: &wrong { <<: *pay, args: { amount: x } }, answer: { code: invalid_arguments } }
      - { submit: *wrong, answer: { code: invalid_arguments } }
      - { submit: *wrong, answer: { code: rate_limited, input_errors: null } }

  - name: a tool that no rule could allow is unknown, unless its deny gives a reason
    steps:
      - { submit: { tool: pay, args: {}, agent: intern }, answer: { code: unknown_tool, fingerprint: null } }
      - { submit: { <<: *look, tool: Look }, answer: { code: unknown_tool } }
      - { submit: { <<: *look, tool: wipe }, answer: { code: policy_denied, message: "~Ask operations" } }

  - name: an agent is shown only the tools that it could run
    steps:
      - register_tool: { name: extra, kind: read }
      - register_tool: { name: unruled }
      - { tools: { agent: buyer }, answer: [{ name: extra }, { name: look, kind: read, description: Looks. }, { name: pay }] }
      - { policy.tools: { agent: intern }, answer: [{ name: look }] }
      - set_enabled: { enabled: false, tool: look }
      - { tools: { agent: intern }, answer: [{ name: extra }] }
      - { tools: { agent: nobody }, answer: [] }

  - name: a switch stops its tool, agent or person, and their look-alikes
    steps:
      - set_enabled: { enabled: false, tool: LOOK, by: sam }
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: switch_changed, actor_id: sam, detail: { scope: tool, enabled: false } }] } }
      - { set_enabled: { enabled: false, tool: look }, unchanged: true }
      - { submit: *look, answer: { code: unknown_tool } }
      - set_enabled: { enabled: false, person: lee }
      - { submit: *pay, answer: { code: on_behalf_of_not_allowed } }
      - set_enabled: { enabled: false, agent: buyer }
      - { submit: *pay, answer: { code: unknown_agent } }
      - set_enabled: { enabled: true, agent: buyer }
      - set_enabled: { enabled: true, person: lee }
      - { submit: *pay, answer: *passes }
      - { set_enabled: { enabled: false, agent: buyer, tool: pay }, error: invalid_request }

  - name: rates are limited per agent and per tool, over a sliding minute
    steps:
      - submit: *look
      - { after_ms: 10000, submit: *look, answer: *passes }
      - { submit: *look, answer: { code: rate_limited, retry_after_ms: 50000, message: "~50 s" } }
      - { submit: *pay, answer: *passes }
      - { submit: *pay, answer: { code: rate_limited } }
      - { submit: { tool: look, args: {}, agent: intern }, answer: *passes }
      - { after_ms: 49999, submit: *look, answer: { code: rate_limited, retry_after_ms: 1 } }
      - { after_ms: 1, submit: *look, answer: *passes }

  - name: a replay is neither counted nor limited
    steps:
      - { submit: &keyed { <<: *look, idempotency_key: k }, as: first }
      - submit: *keyed
      - { submit: *look, answer: *passes }
      - { submit: *keyed, answer: { execution_id: $first.execution_id } }

  - name: the quota renews at midnight UTC
    policy: "{ limits: { calls_per_day: 2 }, rules: [{ tool: look, effect: allow }] }"
    steps:
      - submit: *look
      - submit: { <<: *look, agent: other }
      - { submit: *look, answer: { code: quota_exceeded, retry_after_ms: 43200000 } }
      - { after_ms: 43200000, submit: *look, answer: *passes }

  - name: calls counted under a clock that had jumped do not block later ones
    steps:
      - { after_ms: 31536000000, confirm_policy: {} }
      - submit: *look
      - submit: *look
      - { after_ms: -31536000000, submit: *look, answer: { code: stale_snapshot } }
      - confirm_policy: {}
      - { submit: *look, answer: *passes }

  - name: a policy that is not confirmed goes stale, for writes first and never for approvals
    steps:
      - { after_ms: 900000, submit: *pay, answer: *passes }
      - { after_ms: 1, submit: *pay, answer: { status: denied, code: stale_snapshot } }
      - { submit: *look, answer: *passes }
      - { after_ms: 2700000, submit: *look, answer: { code: stale_snapshot } }
      - { submit: { <<: *pay, args: { amount: 500 } }, answer: { status: pending_approval } }
      - confirm_policy: {}
      - { submit: *pay, answer: *passes }

  - name: a denial tells nothing of the checks after its own
    policy: |
      limits: { calls_per_minute: 1 }
      agents: { a: {} }
      rules: [{ tool: t, effect: allow }]
    steps:
      - { submit: { tool: t, args: {}, agent: a }, answer: { status: approved } }
      - { submit: { tool: other, args: {}, agent: a }, answer: { code: unknown_tool, retry_after_ms: null, fingerprint: null } }

  - name: a call that the rules deny has its fingerprint
    policy: "rules: [{ when: { args.a: 1 }, effect: allow }]"
    steps:
      - { submit: { tool: t, args: { a: 2 }, agent: a }, answer: { code: policy_denied, fingerprint: { $not: null } } }
      - { check: { tool: t, args: { a: 1 }, on_behalf_of: "" }, answer: { code: on_behalf_of_not_allowed } }
