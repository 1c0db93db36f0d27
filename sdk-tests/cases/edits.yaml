policy: |
  tools:
    refund:
      secret: [card, copies.token]
      input:
        type: object
        required: [amount]
        properties: { amount: { type: number }, to: { type: string }, card: {}, copies: {} }
  rules:
    - { id: never, tool: refund, when: { args.amount: { gt: 100000 } }, effect: deny }
    - { id: huge, tool: refund, when: { args.amount: { gt: 10000 } }, effect: require_approval, gate: board }
    - { id: large, tool: refund, when: { args.amount: { gt: 1000 } }, effect: require_approval, gate: pair }
    - { id: usual, tool: refund, when: { args.amount: { gt: 10 } }, effect: require_approval, gate: desk }
    - { id: tiny, tool: refund, effect: allow }
  gates:
    desk: { approvers: [ana, raj], editable: [args.amount], message: "Refund {{ args.amount }}?" }
    pair: { approvers: [ana, raj, kim], quorum: 2, editable: true }
    board: { approvers: [cfo] }
open: {}

shared:
  - &usual { tool: refund, args: { amount: 50, to: acme }, agent: support, idempotency_key: k }
  - &large { tool: refund, args: { amount: 5000, card: "4111 1111", copies: [{ token: t-123 }] }, agent: support }
  - &ana { pending_id: $call.pending_id, approver_id: ana, decision: approve }
  - &resume { execution_id: $call.execution_id, does: { returns: 1 } }

cases:
  - name: the edited arguments run, the agent is told, and its replay finds them
    steps:
      - { submit: *usual, as: call }
      - { pending: {}, answer: [{ editable: [args.amount], edited: false }] }
      - { decide: { <<: *ana, args: { amount: "40", to: acme } }, answer: { outcome: approved, next_pending_id: null } }
      - { decide: { <<: *ana, args: { amount: "40", to: acme } }, unchanged: true, answer: { outcome: approved } }
      - { decide: { <<: *ana, args: { amount: 30, to: acme } }, error: already_settled }
      - { decide: *ana, error: already_settled }
      - { gate: { pending_id: $call.pending_id }, answer: { message: Refund 40?, edited: true } }
      - { fingerprint: { value: { amount: 40, to: acme } }, as: edited }
      - run: { <<: *usual, does: { returns: 1 } }
        ran: [{ amount: 40, to: acme }]
        answer: { execution_id: $call.execution_id, fingerprint: $edited, edited_args: { amount: 40 } }
      - { run: { <<: *usual, does: { returns: 1 } }, answer: { status: succeeded, edited_args: { amount: 40 } } }
      - audit: { execution_id: $call.execution_id }
        answer:
          entries:
            - { event_type: pending_created }
            - { event_type: arguments_edited, detail: { fingerprint: $edited, previous_fingerprint: $call.fingerprint, deciding_principal: ana } }
            - { event_type: approval_decided }
            - { event_type: call_claimed }
            - { event_type: call_completed }
      - { verify: {}, answer: { ok: true } }

  - name: 50 edited to 50,000 is checked from the top, and opens the gate that it needs
    steps:
      - { submit: *usual, as: call }
      - decide: { <<: *ana, args: { amount: 50000, to: acme } }
        as: edit
        answer: { outcome: pending_approval }
      - { resume: *resume, answer: { status: pending_approval, pending_id: $edit.next_pending_id, rule: huge } }
      - { pending: {}, answer: [{ approvers: [cfo], votes: [], args: { amount: 50000 }, edited: true }] }
      - { decide: { <<: *ana, pending_id: $edit.next_pending_id }, error: approver_mismatch }
      - { gating_state_snapshot: {}, as: state }
      - open: { snapshot: $state }
      - decide: { <<: *ana, pending_id: $edit.next_pending_id, approver_id: cfo }
      - { resume: *resume, ran: [{ amount: 50000 }] }

  - name: an edit voids earlier votes, and nobody approves what they have not seen
    steps:
      - { submit: *large, as: call }
      - { decide: { <<: *ana, approver_id: raj }, answer: { votes_needed: 1 } }
      - { decide: { <<: *ana, args: { amount: 9000 } }, as: edit, answer: { outcome: pending_approval } }
      - { decide: { <<: *ana, approver_id: kim }, unchanged: true, error: { code: already_settled, message: ~followed by } }
      - { pending: {}, answer: [{ pending_id: $edit.next_pending_id, votes: [{ approver_id: ana }] }] }
      - { decide: { <<: *ana, pending_id: $edit.next_pending_id }, answer: { votes_needed: 1 } }
      - decide: { <<: *ana, pending_id: $edit.next_pending_id, approver_id: raj }
      - { resume: *resume, ran: [{ $exactly: { amount: 9000 } }] }

  - name: an edit that needs no approval is approved at once
    steps:
      - { submit: *large, as: call }
      - { decide: { <<: *ana, args: { amount: 5 } }, answer: { outcome: approved } }
      - { gating_state_snapshot: {}, as: state }
      - open: { snapshot: $state }
      - { resume: *resume, ran: [{ amount: 5 }], answer: { rule: tiny } }

  - name: an edit that the gate or the policy does not permit changes nothing
    steps:
      - { submit: *usual, as: call }
      - { decide: { <<: *ana, args: { amount: 500000, to: acme } }, unchanged: true, error: { code: edit_denied, message: ~never } }
      - decide: { <<: *ana, args: { amount: lots, to: acme } }
        unchanged: true
        error: { code: edit_denied, details: { input_errors: [{ path: /amount }] } }
      - { decide: { <<: *ana, args: { amount: 40, to: mine } }, unchanged: true, error: { code: edit_not_allowed, message: "~`to`" } }
      - { decide: { <<: *ana, args: { amount: 40 } }, error: edit_not_allowed }
      - { decide: { <<: *ana, decision: reject, args: { amount: 40 } }, error: invalid_request }
      - { decide: { <<: *ana, approver_id: zed, args: { amount: 40, to: acme } }, error: approver_mismatch }
      - { submit: { <<: *usual, args: { amount: 20000 } }, as: call }
      - { decide: { <<: *ana, approver_id: cfo, args: { amount: 15000 } }, error: edit_not_allowed }
      - { decide: { <<: *ana, approver_id: cfo, args: { amount: "20000" } }, answer: { outcome: approved } }
      - { resume: *resume, ran: [{ amount: 20000 }], answer: { edited_args: null } }

  - name: a secret that is left masked keeps its value, and a mask never runs
    steps:
      - { submit: *large, as: call }
      - decide: { <<: *ana, args: { amount: 5, card: "[secret]", copies: [{ token: "[secret]", cc: me }] } }
        error: { code: edit_not_allowed, message: ~masked }
      - decide: { <<: *ana, args: { amount: 5, card: "[secret]", copies: [{ token: "[secret]" }] } }
      - resume: *resume
        ran: [{ amount: 5, card: "4111 1111", copies: [{ token: t-123 }] }]
        answer: { edited_args: { card: "[secret]" }, $lacks: "4111 1111" }

  - name: an edited write that may have happened blocks both of its forms
    steps:
      - { submit: *usual, as: call }
      - decide: { <<: *ana, args: { amount: 5, to: acme } }
      - { resume: { <<: *resume, does: { raises: { message: timed out } } }, ran: [{ amount: 5 }] }
      - { submit: { <<: *usual, idempotency_key: new }, answer: { execution_id: $call.execution_id, status: unknown } }
      - { submit: { <<: *usual, args: { amount: 5, to: acme } }, answer: { execution_id: $call.execution_id } }
