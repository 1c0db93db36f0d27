policy: |
  agents:
    buyer: { acts_for: [lee], owner: sam, token_issuer: tom }
    helper: { acts_for: "*" }
    batch: {}
  rules:
    - { tool: anyone, effect: require_approval }
    - { tool: finance, effect: require_approval, gate: { approvers: [role:finance] } }
    - { tool: two, effect: require_approval, gate: { quorum: 2 } }
    - { tool: own, effect: require_approval, gate: { self_confirm: true } }
  approvers:
    role:finance: { subjects: [ana, raj, lee], groups: [controllers] }
    role:board: { subjects: [eve] }
  escalation:
    default: ops
    routes: { role:finance: role:board, role:board: role:finance }
open: {}

shared:
  - &call { args: {}, agent: buyer, on_behalf_of: lee }
  - &approve { pending_id: $call.pending_id, decision: approve }
  - &escalate { pending_id: $call.pending_id, decision: escalate }

cases:
  - name: no party to a call can decide it, however the name is spelt
    steps:
      - { submit: { <<: *call, tool: anyone }, as: call }
      - { decide: { <<: *approve, approver_id: buyer }, error: self_approval_forbidden, unchanged: true }
      - { decide: { <<: *approve, approver_id: lee }, error: self_approval_forbidden }
      - { decide: { <<: *approve, approver_id: " Ｌee" }, error: self_approval_forbidden }
      - { decide: { <<: *approve, approver_id: sam }, error: self_approval_forbidden }
      - { decide: { <<: *approve, approver_id: tom, decision: reject }, error: self_approval_forbidden }
      - { decide: { <<: *approve, approver_id: zed }, answer: { outcome: approved } }

  - name: an approver holds a binding by subject or by group, exactly
    steps:
      - { submit: { <<: *call, tool: finance }, as: call }
      - { decide: { <<: *approve, approver_id: zed }, error: approver_mismatch, unchanged: true }
      - { decide: { <<: *approve, approver_id: Ana }, error: approver_mismatch }
      - { decide: { <<: *approve, approver_id: zed, groups: [Controllers] }, error: approver_mismatch }
      - { decide: { <<: *approve, approver_id: role:finance }, error: approver_mismatch }
      - { decide: { <<: *approve, approver_id: lee }, error: self_approval_forbidden }
      - { decide: { <<: *approve, approver_id: zed, groups: [controllers] }, answer: { approver_id: zed } }
      - audit: { limit: 1 }
        answer: { entries: [{ detail: { approver_id: role:finance, deciding_principal: zed, approver_binding: held } }] }

  - name: a person who is switched off cannot decide
    steps:
      - { submit: { <<: *call, tool: finance }, as: call }
      - set_enabled: { enabled: false, person: ana }
      - { decide: { <<: *approve, approver_id: ana }, error: approver_mismatch }

  - name: a refused decision changes nothing, and a repeated one is harmless
    steps:
      - { submit: { <<: *call, tool: finance }, as: call }
      - { decide: { <<: *approve, approver_id: ana, pending_id: gate-pending-7 }, error: unknown_pending_id, unchanged: true }
      - { decide: { <<: *approve, approver_id: ana, decision: yes }, error: invalid_choice, unchanged: true }
      - { decide: { <<: *approve, approver_id: "" }, error: invalid_request, unchanged: true }
      - { decide: { <<: *approve, approver_id: ana }, as: first }
      - { after_ms: 5, decide: { <<: *approve, approver_id: ana }, answer: { $exactly: $first }, unchanged: true }
      - { decide: { <<: *approve, approver_id: ana, decision: reject }, error: already_settled, unchanged: true }
      - { decide: { <<: *approve, approver_id: raj }, error: already_settled }
      - { cancel_gate: { pending_id: $call.pending_id }, error: already_settled }

  - name: with self_confirm, only the person acted for decides
    steps:
      - { submit: { <<: *call, tool: own }, as: call }
      - { decide: { <<: *approve, approver_id: ana }, error: approver_mismatch }
      - { decide: { <<: *approve, approver_id: Lee }, error: approver_mismatch }
      - { decide: { <<: *escalate, approver_id: lee }, error: no_escalation_route }
      - { decide: { <<: *approve, approver_id: lee }, answer: { outcome: approved } }
      - { submit: { tool: own, args: {}, agent: batch }, answer: { status: denied, code: on_behalf_of_not_allowed } }
      - { submit: { tool: own, args: {}, agent: helper, on_behalf_of: helper }, as: call }
      - { decide: { <<: *approve, approver_id: helper }, error: self_approval_forbidden }

  - name: a quorum counts distinct people
    steps:
      - { submit: { <<: *call, tool: two }, as: call }
      - { decide: { <<: *approve, approver_id: ana }, answer: &waits { outcome: pending_approval, votes_needed: 1, settlement: null } }
      - { decide: { <<: *approve, approver_id: ANA }, answer: *waits, unchanged: true }
      - { decide: { <<: *escalate, approver_id: raj }, error: no_escalation_route, unchanged: true }
      - { pending: {}, answer: [{ quorum: 2, votes: [{ approver_id: ana }] }] }
      - { resume: { execution_id: $call.execution_id, does: { returns: 1 } }, answer: { status: pending_approval } }
      - { decide: { <<: *approve, approver_id: raj }, answer: { outcome: approved, votes_needed: 0 } }
      - { audit: { limit: 2 }, answer: { entries: [{ event_type: vote_recorded }, { event_type: approval_decided }] } }

  - name: one rejection settles a quorum, even from someone who had approved
    steps:
      - { submit: { <<: *call, tool: two }, as: call }
      - decide: { <<: *approve, approver_id: ana }
      - { decide: { <<: *approve, approver_id: ana, decision: reject }, answer: { outcome: rejected } }
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: rejection_decided }] } }

  - name: a vote counts only while its giver could still give it
    steps:
      - { submit: { <<: *call, tool: two }, as: call }
      - decide: { <<: *approve, approver_id: ana }
      - set_enabled: { enabled: false, person: ana }
      - { decide: { <<: *approve, approver_id: raj }, answer: *waits }

  - name: escalation hands the same call and deadline to the next approver, and never back
    open: { notify: { returns: null } }
    steps:
      - { submit: { <<: *call, tool: finance }, as: call, notified: [{ kind: opened }] }
      - { gate: { pending_id: $call.pending_id }, as: before }
      - { decide: { <<: *escalate, approver_id: zed }, error: approver_mismatch }
      - after_ms: 1000
        decide: { <<: *escalate, approver_id: ana }
        as: escalated
        answer: { outcome: pending_approval }
        notified: [{ kind: escalated, gate: { requested_approver: role:board } }]
      - pending: {}
        answer:
          - pending_id: $escalated.next_pending_id
            action_id: $before.action_id
            deadline_at_ms: $before.deadline_at_ms
            fingerprint: $call.fingerprint
      - { decide: { <<: *escalate, approver_id: ana }, answer: { $exactly: $escalated }, unchanged: true }
      - { decide: { <<: *approve, approver_id: ana }, error: { code: already_settled, message: "~escalated" } }
      - { wait_for_gate: { pending_id: $call.pending_id }, answer: { pending_id: $escalated.next_pending_id, status: open } }
      - { status: { execution_id: $call.execution_id }, as: call, answer: { pending_id: $escalated.next_pending_id } }
      - { decide: { <<: *approve, approver_id: ana }, error: approver_mismatch }
      - { decide: { <<: *escalate, approver_id: eve }, error: { code: no_escalation_route, message: "~back" }, unchanged: true }
      - decide: { <<: *approve, approver_id: eve }
      - { resume: { execution_id: $call.execution_id, does: { returns: 1 } }, ran: [{}] }
      - { audit: { execution_id: $call.execution_id }, answer: { $not: { $lacks: escalation_decided } } }

  - name: a gate that names nobody escalates to the default, unless that is a party
    steps:
      - { submit: { <<: *call, tool: anyone }, as: call }
      - decide: { <<: *escalate, approver_id: zed }
      - { pending: {}, answer: [{ requested_approver: ops }] }
      - { submit: { tool: anyone, args: {}, agent: helper, on_behalf_of: ops }, as: call }
      - { decide: { <<: *escalate, approver_id: zed }, error: no_escalation_route }

  - name: with no route, the gate stays as it was
    policy: "rules: [{ tool: finance, effect: require_approval, gate: { approvers: [ana] } }]"
    steps:
      - { submit: { <<: *call, tool: finance }, as: call }
      - { decide: { <<: *escalate, approver_id: ana }, error: no_escalation_route, unchanged: true }

  - name: a full queue refuses the new request and evicts nothing
    policy: |
      defaults: { max_pending: 1 }
      rules: [{ tool: "*", effect: require_approval }]
      steps: { ship: { trust: human_confirmed } }
    steps:
      - { submit: { <<: *call, tool: one }, as: call }
      - { submit: { <<: *call, tool: two }, answer: { status: denied, code: queue_full } }
      - { evaluate: { action: a, actor_id: b, risk_tier: r3 }, error: queue_full, unchanged: true }
      - { open_gate: { run_id: r, step: ship }, error: queue_full, unchanged: true }
      - decide: { <<: *approve, approver_id: ana }
      - { submit: { <<: *call, tool: two }, answer: { status: pending_approval } }

  - name: anyone's gate escalates to the default, and a quorum counts only votes that agree
    policy: |
      rules: [{ effect: require_approval }]
      escalation: { default: ops, routes: { ana: raj } }
      steps: { pick: { trust: human_confirmed, gate: { choices: [left, right], quorum: 2 } } }
    steps:
      - { submit: { tool: t, args: {}, agent: bot }, as: call }
      - decide: { <<: *escalate, approver_id: ana }
      - { pending: {}, answer: [{ requested_approver: ops }] }
      - { open_gate: { run_id: r, step: pick }, as: step }
      - decide: { pending_id: $step.pending_id, approver_id: ana, decision: left }
      - { decide: { pending_id: $step.pending_id, approver_id: raj, decision: right }, answer: { votes_needed: 1 } }

  - name: whoever holds the owner's id through a group is a party, and nobody else is
    policy: |
      agents: { bot: { owner: team } }
      approvers: { team: { groups: [Platform] } }
      rules: [{ effect: require_approval }]
    steps:
      - { submit: { tool: t, args: {}, agent: bot }, as: call }
      - { decide: { <<: *approve, approver_id: ana, groups: [platform] }, error: self_approval_forbidden }
      - { decide: { <<: *approve, approver_id: ana, groups: [finance] }, answer: { outcome: approved } }
