policy: |
  rules:
    - { id: held, tool: [refund, order], when: { args.hold: { eq: true, default: false } }, effect: require_approval, gate: desk }
    - { id: rest, effect: allow }
  budgets:
    refunds: { tool: refund, sum: args.amount, max: 100, window_seconds: 3600 }
    mails: { tool: mail, max: 1, window_seconds: 60, per: person, on_exceed: require_approval }
    orders: { tool: order, sum: args.amount, max: 0.3, window_seconds: 60, per: agent, on_exceed: require_approval, gate: board }
  gates:
    desk: { approvers: [ana], editable: true }
    board: { approvers: [cfo] }
open: {}

shared:
  - &forty { tool: refund, args: { amount: 40 }, agent: a }
  - &run_forty { <<: *forty, does: { returns: 1 } }
  - &held { tool: refund, args: { amount: 80, hold: true }, agent: a }
  - &ana { pending_id: $call.pending_id, approver_id: ana, decision: approve }
  - &exceeded { status: denied, code: budget_exceeded }
  - &passes { status: approved }
  - &waits { status: pending_approval }

cases:
  - name: of three calls of 40 at once against 100, two run
    steps:
      - { submit: *forty, answer: *passes }
      - { submit: { <<: *forty, agent: b }, answer: *passes }
      - { submit: *forty, answer: { <<: *exceeded, message: ~20 left of 100, retry_after_ms: null } }
      - { submit: { <<: *forty, tool: Refund }, answer: *exceeded }
      - { budgets: {}, answer: [{ name: refunds, max: "100", held: "80", spent: "0", remaining: "20" }] }
      - { submit: { <<: *forty, args: { amount: "20.00" } }, answer: *passes }

  - name: what ran counts for one window, across a restore, a new policy and a clock's jump
    steps:
      - { run: *run_forty, ran: [{}] }
      - { run: *run_forty, ran: [{}], after_ms: 600000 }
      - { gating_state_snapshot: {}, as: state }
      - open: { snapshot: $state }
      - parse: { text: "{ rules: [{ effect: allow }], budgets: { refunds: { sum: args.amount, max: 110, window_seconds: 3600 } } }" }
      - set_policy: {}
      - { submit: *forty, answer: { <<: *exceeded, retry_after_ms: 3000000 } }
      - { budgets: {}, after_ms: 86400000, answer: [{ spent: "0" }] }
      - { submit: *forty, after_ms: -83400001, answer: *exceeded }
      - { submit: *forty, after_ms: 1, answer: *passes }

  - name: an amount comes back if the call had no effect, and stays while nobody knows
    steps:
      - { submit: *held, as: call }
      - { submit: *forty, answer: *exceeded }
      - decide: { <<: *ana, decision: reject }
      - { run: { <<: *forty, does: { raises: { code: declined, message: no } } }, ran: [{}] }
      - { run: { <<: *forty, does: { raises: { message: timed out } } }, ran: [{}], as: lost }
      - { budgets: {}, answer: [{ held: "0", spent: "40" }] }
      - reconcile: { execution_id: $lost.execution_id, status: failed }
      - { budgets: {}, answer: [{ remaining: "100" }] }

  - name: an approval that is saved up does not outwait its window
    steps:
      - { submit: *held, as: call }
      - decide: *ana
      - { submit: *forty, after_ms: 7200000, answer: *exceeded }
      - { resume: { execution_id: $call.execution_id, does: { returns: 1 } }, ran: [{}] }
      - { submit: *forty, after_ms: 3599999, answer: *exceeded }

  - name: a negative or unreadable amount makes no room
    steps:
      - { submit: { <<: *forty, args: { amount: -500 } }, answer: { <<: *exceeded, message: ~negative } }
      - { submit: { <<: *forty, args: { amount: "1,000" } }, answer: *exceeded }
      - { submit: { <<: *forty, args: { amount: 1.0e+300 } }, answer: *exceeded }
      - { submit: { <<: *forty, args: {} }, answer: { <<: *exceeded, message: ~is missing } }
      - { submit: { tool: order, args: { amount: -5 }, agent: a }, as: call, answer: *waits }
      - decide: { <<: *ana, approver_id: cfo }
      - { budgets: { agent: a }, answer: [{ name: orders, remaining: "0.3" }, { remaining: "100" }] }

  - name: a count for each person asks for approval once it is used up
    steps:
      - { submit: { tool: mail, args: {}, agent: a, on_behalf_of: lee }, answer: *passes }
      - { submit: { tool: mail, args: {}, agent: a, on_behalf_of: kim }, answer: *passes }
      - { submit: { tool: mail, args: {}, agent: b, on_behalf_of: Lee }, answer: { <<: *waits, message: "~budget `mails`" } }
      - { pending: {}, answer: [{ note: ~0 left of 1 }] }

  - name: sums are exact, and a call passes its rule's gate and then its budget's
    steps:
      - { submit: { tool: order, args: { amount: 0.1 }, agent: a }, answer: *passes }
      - { submit: { tool: order, args: { amount: 0.2 }, agent: a }, answer: *passes }
      - { submit: { tool: order, args: { amount: 0.3 }, agent: b }, answer: *passes }
      - { submit: { tool: order, args: { amount: 1.0e-30, hold: true }, agent: a }, as: call }
      - { decide: *ana, as: first, answer: { outcome: pending_approval } }
      - { claim: { execution_id: $call.execution_id }, answer: { token: null, pending_id: $first.next_pending_id } }
      - { gate: { pending_id: $call.pending_id }, answer: { status: answered } }
      - { decide: { <<: *ana, pending_id: $first.next_pending_id, approver_id: cfo }, answer: { outcome: approved } }

  - name: an edit is weighed in place of what its call held
    steps:
      - { submit: *held, as: call }
      - { decide: { <<: *ana, args: { amount: 101, hold: true } }, unchanged: true, error: { code: edit_denied, message: ~budget_exceeded } }
      - decide: { <<: *ana, args: { amount: 95, hold: true } }
      - { budgets: {}, answer: [{ held: "95" }] }

  - name: a snapshot cannot free what its waiting calls hold
    steps:
      - submit: *held
      - { gating_state_snapshot: {}, as: state }
      - open: { snapshot: { $edit: { of: $state, replace: '"held":"80"', with: '"held":"0"', seal: true } } }
        error: { code: invalid_snapshot, message: ~budget }

  - name: a budget's mistakes are found at load
    steps:
      - parse: { text: "budgets: { b: { sum: amount, max: -1 } }" }
        error: { diagnostics: [{ code: missing_key }, { code: invalid_path, suggestion: args.amount }, { code: invalid_value }] }

  - name: a budget's gate follows the rule's only if other people decide it
    policy: |
      rules: [{ effect: require_approval, gate: desk }]
      budgets:
        same: { tool: same, sum: args.n, max: 1, window_seconds: 60, on_exceed: require_approval, gate: desk }
        any: { tool: any, sum: args.n, max: 1, window_seconds: 60, on_exceed: require_approval }
        own: { tool: own, sum: args.n, max: 1, window_seconds: 60, on_exceed: require_approval, gate: { self_confirm: true } }
      gates: { desk: { approvers: [ana] } }
    steps:
      - { submit: { tool: same, args: { n: 2 }, agent: a }, as: call }
      - { decide: *ana, answer: { next_pending_id: null } }
      - { submit: { tool: any, args: { n: 2 }, agent: a }, as: call }
      - { decide: *ana, answer: { next_pending_id: null } }
      - { submit: { tool: own, args: { n: 2 }, agent: a }, answer: { code: on_behalf_of_not_allowed } }
      - { submit: { tool: own, args: { n: 2 }, agent: a, on_behalf_of: lee }, as: call }
      - { decide: { <<: *ana, decision: reject }, answer: { next_pending_id: null, fallback_reason: null } }
      - { pending: {}, answer: [] }
