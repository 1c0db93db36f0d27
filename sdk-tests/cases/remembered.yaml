policy: |
  tools:
    login: { secret: [password] }
  rules:
    - { id: system, tool: write, when: { args.path: { path_under: /etc } }, effect: deny, on_unsure: require_approval, gate: any-file }
    - { id: docs, tool: write, when: { args.path: { path_under: /docs } }, effect: require_approval, gate: any-file }
    - { id: others, tool: write, effect: require_approval, gate: any-file }
    - { id: mail, tool: mail, effect: require_approval, gate: { remember: { fields: [args.to], max_seconds: 600 } } }
    - { id: login, tool: login, effect: require_approval, gate: { quorum: 2, remember: {} } }
    - { id: pay, tool: pay, effect: require_approval }
  gates:
    any-file: { remember: { fields: [] } }
open: {}

shared:
  - &write { tool: write, args: { path: /docs/a }, agent: coder, on_behalf_of: lee }
  - &mail { tool: mail, args: { to: kim, body: one }, agent: coder }
  - &next_mail { <<: *mail, args: { to: kim, body: two } }
  - &login { tool: login, args: { password: hunter2 }, agent: coder }
  - &remember { pending_id: $call.pending_id, approver_id: ana, decision: approve, remember_seconds: 600 }
  - &waits { status: pending_approval }

cases:
  - name: remembered for writes under /docs, it asks again under /src, and when in doubt
    steps:
      - { submit: *write, as: call }
      - { pending: {}, answer: [{ remember_max_seconds: 3600, remember_fields: [] }] }
      - decide: *remember
      - { run: { <<: *write, args: { path: /docs/b }, does: { returns: 1 } }, ran: [{ path: /docs/b }], as: next }
      - audit: { execution_id: $next.execution_id }
        answer: { entries: [{ event_type: approval_reused, detail: { rests_on: $call.pending_id } }, {}, {}] }
      - { submit: { <<: *write, agent: other }, answer: *waits }
      - { submit: { <<: *write, on_behalf_of: kim }, answer: *waits }
      - { submit: { <<: *write, args: { path: /src/a } }, as: call, answer: *waits }
      - decide: *remember
      - { submit: { <<: *write, args: { path: /src/b } }, answer: { status: approved } }
      - { submit: { <<: *write, args: { path: ../etc/passwd } }, as: call, answer: *waits }
      - { decide: *remember, unchanged: true, error: remember_not_allowed }

  - name: it holds for the named fields' values until its time is up, across a restore
    steps:
      - { submit: *mail, as: call }
      - decide: *remember
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: approval_remembered }] } }
      - { gating_state_snapshot: {}, as: state }
      - open: { snapshot: $state }
      - remembered: {}
        answer: [{ pending_id: $call.pending_id, approvers: [ana], tool: mail, rule: mail, values: { args.to: kim } }]
      - { remembered: { agent: other }, answer: [] }
      - { submit: { <<: *mail, args: { to: Kim } }, answer: *waits }
      - { submit: *next_mail, after_ms: 599999, as: late, answer: { status: approved } }
      - { submit: *next_mail, after_ms: 1, answer: *waits }
      - { claim: { execution_id: $late.execution_id }, answer: { status: failed, code: approval_expired } }
      - { remembered: {}, answer: [] }

  - name: revoking it also ends the calls that rest on it
    steps:
      - { submit: *mail, as: call }
      - decide: *remember
      - { submit: *next_mail, as: next }
      - { revoke: { pending_id: $call.pending_id, by: ana }, answer: { cancelled: [$next.execution_id] } }
      - { claim: { execution_id: $next.execution_id }, answer: { status: rejected, code: approval_revoked, token: null } }
      - { submit: *next_mail, answer: *waits }
      - { revoke: { pending_id: $call.pending_id }, error: unknown_pending_id }

  - name: a change ends it for good
    steps:
      - { submit: *mail, as: call }
      - decide: *remember
      - set_enabled: { enabled: false, person: ana }
      - set_enabled: { enabled: true, person: ana }
      - { submit: *next_mail, as: call, answer: *waits }
      - decide: *remember
      - register_tool: { name: mail, description: Sends mail. }
      - { remembered: {}, answer: [] }

  - name: everyone in a quorum must ask for it, and the shortest time counts
    steps:
      - { submit: { <<: *login, idempotency_key: a }, as: call }
      - decide: *remember
      - decide: { pending_id: $call.pending_id, approver_id: raj, decision: approve }
      - { submit: { <<: *login, idempotency_key: b }, as: call, answer: *waits }
      - decide: { <<: *remember, remember_seconds: 60 }
      - decide: { <<: *remember, approver_id: raj }
      - { remembered: {}, answer: [{ approvers: [ana, raj], values: { args: { password: "[secret]" } } }] }
      - { submit: { <<: *login, args: { password: other } }, answer: *waits }
      - { submit: *login, answer: { status: approved } }
      - { submit: *login, after_ms: 60000, answer: *waits }

  - name: only where, and for as long as, the gate permits
    steps:
      - { submit: { tool: pay, args: {}, agent: coder }, as: call }
      - { decide: *remember, unchanged: true, error: remember_not_allowed }
      - { submit: { <<: *mail, args: { body: to nobody } }, as: call }
      - { decide: *remember, error: remember_not_allowed }
      - { submit: *mail, as: call }
      - { decide: { <<: *remember, remember_seconds: 601 }, error: { code: remember_not_allowed, message: ~1 to 600 s } }
      - { decide: { <<: *remember, decision: reject }, error: invalid_request }
      - { decide: { <<: *remember, args: { to: kim } }, error: invalid_request }
      - parse: { text: "gates: { g: { remember: { fields: [to] } } }" }
        error: { diagnostics: [{ code: invalid_path, suggestion: args.to }] }

  - name: it needs no room in the queue, but it needs a fresh policy
    policy: |
      defaults: { max_pending: 1 }
      freshness: { write_seconds: 60 }
      rules: [{ tool: note, effect: allow }, { effect: require_approval, gate: { remember: { fields: [] } } }]
    steps:
      - { submit: *mail, as: call }
      - decide: *remember
      - { remembered: { agent: coder }, answer: [{ tool: mail }] }
      - { submit: *write, answer: *waits }
      - { submit: *next_mail, answer: { status: approved } }
      - { submit: { tool: note, args: {}, agent: coder }, answer: { status: approved } }
      - { submit: { <<: *mail, args: { to: lee } }, after_ms: 61000, answer: { code: queue_full } }

  - name: it ends when one of its approvers is switched off, and not by another store's id
    steps:
      - { submit: *login, as: call }
      - decide: *remember
      - decide: { <<: *remember, approver_id: raj }
      - revoke: { pending_id: gate-pending-00000000000000000000000000000000-2 }
        error: unknown_pending_id
      - set_enabled: { enabled: false, person: raj }
      - { remembered: {}, answer: [] }

  - name: the reason for revoking it repeats no secret
    steps:
      - { submit: *login, as: call }
      - decide: *remember
      - decide: { <<: *remember, approver_id: raj }
      - revoke: { pending_id: $call.pending_id, reason: hunter2 leaked }
      - { audit: { limit: 1 }, answer: { entries: [{ detail: { reason: "[secret] leaked" } }] } }
