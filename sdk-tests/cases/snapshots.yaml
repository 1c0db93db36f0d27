policy: |
  limits: { calls_per_minute: 3 }
  rules:
    - { tool: pay, effect: require_approval, gate: { timeout_seconds: 60 } }
    - { tool: two, effect: require_approval, gate: { quorum: 2 } }
    - { tool: "*", effect: allow }
  steps:
    ship: { trust: human_confirmed, gate: { timeout_seconds: 60, on_expiry: abort } }
open: {}

shared:
  - &pay { tool: pay, args: { amount: 9007199254740993 }, agent: buyer }
  - &approval { pending_id: $call.pending_id, approver_id: ana, decision: approve }
  - &resume { execution_id: $call.execution_id, does: { returns: 1 } }
  - &save { gating_state_snapshot: {}, as: state }
  - &restore { open: { snapshot: $state } }

cases:
  - name: an open gate keeps its id and its deadline, and cursors keep working
    steps:
      - { submit: *pay, as: call }
      - { audit: {}, as: page }
      - *save
      - { <<: *restore, after_ms: 59999 }
      - { gating_state_snapshot: {}, answer: $state }
      - decide: *approval
      - { resume: *resume, ran: [{ amount: 9007199254740993 }] }
      - { audit: { after_audit_id: $page.next_cursor }, answer: { gap: false, entries: [{}, {}, {}] } }
      - { verify: {}, answer: { ok: true, entries: 4 } }

  - name: what is overdue is settled at its deadline
    steps:
      - { submit: *pay, as: call }
      - { open_gate: { run_id: r, step: ship }, as: step }
      - *save
      - { <<: *restore, after_ms: 90000 }
      - { decide: *approval, error: { code: expired, details: { overdue_ms: 30000 } } }
      - { gate: { pending_id: $step.pending_id }, answer: { settlement: { enacted_via: restore } } }

  - name: a claim in flight becomes unknown, and its claimer can still report
    steps:
      - { submit: &write { tool: write, args: {}, agent: buyer }, as: call }
      - { claim: { execution_id: $call.execution_id }, as: claim }
      - { <<: *save, answer: { $lacks: $claim.token } }
      - *restore
      - { run: { <<: *write, does: { returns: 1 } }, answer: { status: unknown, code: restored } }
      - { complete: { execution_id: $call.execution_id, token: $claim.token }, answer: { status: succeeded } }

  - name: the same seed mints no id twice
    steps:
      - *save
      - { submit: *pay, as: call }
      - *restore
      - { submit: *pay, answer: { pending_id: { $not: $call.pending_id } } }
      - { decide: *approval, error: unknown_pending_id }

  - name: votes, keys, counters, switches, tools and conflicts are all carried
    steps:
      - register_tool: { name: typed, input: { properties: { n: { type: number } } } }
      - set_enabled: { enabled: false, tool: off }
      - set_conflict: { entity: acme, topic: billing }
      - { submit: { <<: *pay, tool: two }, as: call }
      - decide: *approval
      - { run: &keyed { tool: write, args: {}, agent: buyer, idempotency_key: k, does: { returns: [1] } }, ran: [{}] }
      - *save
      - *restore
      - { decide: { <<: *approval, approver_id: raj }, answer: { outcome: approved } }
      - { run: *keyed, answer: { result: [1] } }
      - { submit: { <<: *write, tool: off }, answer: { code: unknown_tool } }
      - { submit: { <<: *write, tool: typed, args: { n: x } }, answer: { code: invalid_arguments } }
      - { submit: *write, answer: { code: rate_limited } }
      - { conflicts: {}, answer: [{ entity: acme }] }

  - name: it is canonical, and survives being saved with a byte order mark and another layout
    steps:
      - { submit: *pay, as: call }
      - *save
      - { check: { tool: any, args_json: $state }, as: parsed }
      - { canonicalize: { value: $parsed.args }, answer: $state }
      - open: { snapshot: { $edit: { of: { $edit: { of: $state, replace: '":{"', with: "\": {\r\n  \"" } }, replace: '{"checksum', with: "\ufeff{\"checksum" } } }
      - { gating_state_snapshot: {}, answer: $state }

  - name: a damaged one is refused, and changes nothing
    steps:
      - { submit: *pay, as: call }
      - *save
      - { open: { snapshot: "" }, error: invalid_snapshot, unchanged: true }
      - { open: { snapshot: '{"rules":[]}' }, error: invalid_snapshot }
      - open: { snapshot: { $edit: { of: $state, replace: ',"version":1}', with: "" } } }
        error: { code: invalid_snapshot, message: ~cut short }
      - open: { snapshot: { $edit: { of: $state, replace: '"version":1}', with: '"version":2}' } } }
        error: { code: invalid_snapshot, message: ~upgrade }
      - open: { snapshot: { $edit: { of: $state, replace: "9007199254740993", with: "1" } } }
        error: { code: invalid_snapshot, message: ~checksum }

  - name: a sound checksum does not excuse unsound state
    steps:
      - submit: *pay
      - *save
      - open: { snapshot: { $edit: { of: $state, seal: true, replace: "9007199254740993", with: "1" } } }
        error: { code: invalid_snapshot, message: ~fingerprint }
      - open: { snapshot: { $edit: { of: $state, seal: true, replace: '"waiting"', with: '{"approved":{"usable_until_ms":1999999999999}}' } } }
        error: { code: invalid_snapshot, message: ~status }
      - open: { snapshot: { $edit: { of: $state, seal: true, replace: '"last_serial":2', with: '"last_serial":0' } } }
        error: { code: invalid_snapshot, message: ~not yet given out }
      - open: { snapshot: { $edit: { of: $state, seal: true, replace: '"quorum":1', with: '"quorum":0' } } }
        error: { code: invalid_snapshot, message: ~settings }
      - open: { snapshot: { $edit: { of: $state, seal: true, replace: pending_created, with: evaluated } } }
        error: { code: invalid_snapshot, message: ~edited }

  - name: a call cannot be made to answer for another, or for another key
    steps:
      - submit: { tool: write, args: {}, agent: buyer }
      - submit: { <<: *pay, idempotency_key: first }
      - *save
      - open: { snapshot: { $edit: { of: $state, seal: true, replace: '"tool":"write"', with: '"tool":"erase"' } } }
        error: invalid_snapshot
      - open: { snapshot: { $edit: { of: $state, seal: true, replace: '"first"', with: '"second"' } } }
        error: invalid_snapshot

  - name: it brings its policy, which another replaces only on request
    steps:
      - { submit: *pay, as: call }
      - *save
      - open: { snapshot: $state, policy: true }
      - parse: { text: "rules: [{ tool: pay, effect: allow }]" }
      - { open: { snapshot: $state, policy: true }, error: policy_mismatch }
      - open: { snapshot: $state, policy: true, install: true }
      - { resume: *resume, answer: { status: rejected, code: policy_changed } }

  - name: nothing falls back to memory, or to an empty policy
    memory_only: true
    steps:
      - { open: { policy: true }, error: store_unavailable }
      - { open: { store: memory }, error: no_policy }
      - { open: { store: memory, policy: true, seed: "1234" }, error: invalid_request }
      - { open: { store: memory, policy: true, approval_url: "https://example.com/" }, error: invalid_request }

  - name: a finished call restores, though it has dropped its context
    steps:
      - { run: { tool: note, args: {}, agent: buyer, context: { ticket: 7 }, does: { returns: 1 } }, ran: [{}], as: call }
      - *save
      - *restore
      - { status: { execution_id: $call.execution_id }, answer: { status: succeeded, result: 1 } }
