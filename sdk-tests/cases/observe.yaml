policy: |
  mode: observe
  tools:
    pay:
      output: [id]
      input: { type: object, required: [amount], properties: { amount: { type: number } } }
  rules:
    - { id: never, tool: pay, when: { args.amount: { gt: 1000 } }, effect: deny }
    - { id: large, tool: pay, when: { args.amount: { gt: 100 } }, effect: require_approval }
    - { id: small, tool: pay, effect: allow }
  budgets:
    all: { sum: args.amount, max: 600, window_seconds: 60 }
open: {}

shared:
  - &pay { tool: pay, args: { amount: 5 }, agent: a, does: { returns: { id: 1, fee: 2 } } }

cases:
  - name: every call runs, and what would have happened is recorded
    steps:
      - { run: *pay, ran: [{}], answer: { result: { fee: 2 }, observed: { would: allowed } } }
      - { run: { <<: *pay, args: { amount: 500 } }, ran: [{}], answer: { rule: large, observed: { would: pending_approval } } }
      - { run: { <<: *pay, args: { amount: 100 } }, ran: [{}], answer: { observed: { code: budget_exceeded } } }
      - { run: { <<: *pay, args: { sum: 1 } }, ran: [{ sum: 1 }], answer: { observed: { code: invalid_arguments } } }
      - { run: { <<: *pay, tool: erase }, ran: [{}], answer: { observed: { code: unknown_tool } } }
      - { run: { <<: *pay, args: { amount: 5000 } }, ran: [{}], as: call, answer: { status: succeeded, code: null } }
      - audit: { execution_id: $call.execution_id }
        answer: { entries: [{ event_type: call_observed, detail: { would: denied, code: policy_denied, rule: never } }, {}, {}] }
      - { pending: {}, answer: [] }
      - { check: { tool: pay, args: { amount: 5000 } }, answer: { effect: deny } }
      - { gating_state_snapshot: {}, as: state }
      - open: { snapshot: $state }
      - { verify: {}, answer: { ok: true } }

  - name: a write that timed out is not held back, and neither is an action
    steps:
      - { run: { <<: *pay, does: { raises: { message: timed out } } }, ran: [{}], answer: { status: unknown } }
      - { run: *pay, ran: [{}] }
      - { evaluate: { action: erase, actor_id: a, risk_tier: r3 }, answer: { outcome: allowed_with_audit, pending_id: null } }
      - { audit: { limit: 1 }, answer: { entries: [{ detail: { would: pending_approval } }] } }

  - name: a switch still holds, and a value with no exact form cannot run
    steps:
      - { run: { <<: *pay, args: { amount: { $float: NaN } } }, answer: { status: denied, code: invalid_arguments } }
      - set_enabled: { enabled: false }
      - { run: *pay, answer: { status: denied, code: gateway_disabled, observed: null } }
      - { evaluate: { action: erase, actor_id: a, risk_tier: r3 }, answer: { outcome: safe_draft } }

  - name: a call let through in observe mode does not outlast it
    steps:
      - { submit: { tool: pay, args: { amount: 5000 }, agent: a }, as: call, answer: { status: approved } }
      - parse: { text: "{ defaults: { on_policy_change: recheck }, rules: [{ effect: allow }] }" }
      - { set_policy: {}, answer: { cancelled: [$call.execution_id] } }

  - name: every tool is offered
    policy: "{ mode: observe, tools: { erase: {} } }"
    steps:
      - { tools: {}, answer: [{ name: erase }] }
