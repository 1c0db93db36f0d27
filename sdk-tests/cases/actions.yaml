policy: |
  actions:
    deploy: r3
    read_logs: { risk_tier: R0 }
    restart: r2
  approvers:
    oncall: { subjects: [ana, raj] }
    bot: { subjects: [maker] }
  escalation: { routes: { oncall: lead } }
open: {}

shared:
  - &risky { action: migrate, actor_id: bot, risk_tier: r3 }
  - &approve { pending_id: $action.pending_id, approver_id: ana, decision: approve }
  - &about { action: migrate, actor_id: bot, risk_tier: r2, entity: acme, topic: billing }

cases:
  - name: each tier has its outcome, and all are audited
    steps:
      - { evaluate: { <<: *risky, risk_tier: r0 }, answer: { outcome: allowed, action_id: ~gate-action-, pending_id: null, fallback_reason: null } }
      - { evaluate: { <<: *risky, risk_tier: " R1 " }, answer: { outcome: allowed, risk_tier: r1 } }
      - { evaluate: { <<: *risky, risk_tier: r2 }, answer: { outcome: allowed_with_audit, action: migrate, actor_id: bot } }
      - { evaluate: *risky, as: action, answer: { outcome: pending_approval, pending_id: ~gate-pending- } }
      - { evaluate: { <<: *risky, risk_tier: r4 }, error: invalid_request, unchanged: true }
      - audit: {}
        answer:
          entries:
            - { event_type: evaluated, audit_id: ~gate-audit-, risk_tier: r0, outcome: allowed, pending_id: null, actor_id: bot }
            - { event_type: evaluated }
            - { event_type: evaluated, outcome: allowed_with_audit }
            - { event_type: pending_created, action_id: $action.action_id, pending_id: $action.pending_id, outcome: pending_approval }

  - name: the policy's tier overrides the caller's, and a look-alike gets the higher
    steps:
      - { evaluate: { <<: *risky, action: deploy, risk_tier: r0 }, answer: { risk_tier: r3 } }
      - { evaluate: { <<: *risky, action: read_logs }, answer: { risk_tier: r0 } }
      - { evaluate: { <<: *risky, action: " Deploy", risk_tier: r0 }, answer: { risk_tier: r3 } }
      - { evaluate: { <<: *risky, action: Read_Logs }, answer: { risk_tier: r3 } }

  - name: a pending entry keeps every field, and a missing one stays unknown
    steps:
      - evaluate: *risky
      - evaluate:
          <<: *risky
          rationale: schema change
          requested_approver: oncall
          approval_recipient: ana@example.com
          approval_channel: email
          approval_timeout_ms: 5000
          origin: { identity: team-a, conversation_id: c1 }
      - pending: {}
        answer:
          - { subject: action, action: migrate, actor_id: bot, risk_tier: r3, created_at_ms: 1893499200000,
              deadline_at_ms: 1893499260000, requested_approver: null, approval_recipient: null, approval_channel: null,
              approval_route_id: null, approval_delivery_id: null, rationale: null, origin: null }
          - { requested_approver: oncall, approval_recipient: ana@example.com, approval_channel: email,
              deadline_at_ms: 1893499205000, rationale: schema change,
              origin: { identity: team-a, conversation_id: c1, interaction_id: null } }

  - name: the time limit is kept between a second and seven days
    steps:
      - evaluate: { <<: *risky, approval_timeout_ms: -5 }
      - evaluate: { <<: *risky, approval_timeout_ms: 1e15 }
      - { pending: {}, answer: [{ deadline_at_ms: 1893499201000 }, { deadline_at_ms: 1894104000000 }] }

  - name: approval allows, and rejection or silence leaves a draft
    steps:
      - { evaluate: *risky, as: action }
      - decide: { <<: *approve, reason: looks right }
        answer: { pending_id: $action.pending_id, action_id: $action.action_id, approver_id: ana, decision: approve,
                  outcome: allowed, decided_at_ms: 1893499200000, reason: looks right, next_pending_id: null }
      - { evaluate: *risky, as: action }
      - { decide: { <<: *approve, decision: reject }, answer: { outcome: safe_draft } }
      - { evaluate: *risky, as: action }
      - after_ms: 90000
        audit: { limit: 1 }
        answer: { entries: [{ event_type: timeout_fallback, outcome: safe_draft, timestamp_ms: 1893499260000 }] }
      - { pending: {}, answer: [] }
      - { decide: *approve, error: expired }
      - { wait_for_gate: { pending_id: $action.pending_id }, answer: { settlement: { outcome: safe_draft } } }

  - name: the actor cannot approve, nor anyone who holds its id, but may withdraw
    steps:
      - { evaluate: *risky, as: action }
      - { decide: { <<: *approve, approver_id: Bot }, error: self_approval_forbidden, unchanged: true }
      - { decide: { <<: *approve, approver_id: maker }, error: self_approval_forbidden }
      - { decide: { <<: *approve, approver_id: bot, decision: reject }, answer: { outcome: safe_draft } }

  - name: every decision must come from the requested approver, or one who holds that id
    steps:
      - { evaluate: &asked { <<: *risky, requested_approver: oncall }, as: action }
      - { decide: { <<: *approve, approver_id: zed, decision: reject }, error: approver_mismatch, unchanged: true }
      - decide: *approve
      - { audit: { limit: 1 }, answer: { entries: [{ detail: { approver_id: oncall, deciding_principal: ana, approver_binding: held } }] } }
      - { evaluate: *asked, as: action }
      - { decide: { <<: *approve, approver_id: oncall }, answer: { outcome: allowed } }

  - name: an escalated action keeps its id and deadline, and its new approver is told
    open: { notify: { returns: null } }
    steps:
      - evaluate: { <<: *asked, approval_recipient: oncall, approval_channel: chat }
        as: action
        notified: [{}]
      - after_ms: 1000
        decide: { <<: *approve, decision: ESCALATE }
        as: escalated
        notified: [{ gate: { approval_recipient: lead, approval_channel: chat } }]
      - pending: {}
        answer: [{ pending_id: $escalated.next_pending_id, action_id: $action.action_id, requested_approver: lead, deadline_at_ms: 1893499260000 }]

  - name: a conflict leaves risky actions as drafts until it is cleared
    steps:
      - set_conflict: { entity: ACME, topic: " billing", reason: two addresses }
      - { conflicts: {}, answer: [{ entity: ACME, reason: two addresses }] }
      - { evaluate: *about, answer: { outcome: safe_draft, fallback_reason: memory_conflict } }
      - { evaluate: { <<: *about, risk_tier: r3 }, answer: { outcome: safe_draft, pending_id: null } }
      - { evaluate: { <<: *about, risk_tier: r1 }, answer: { outcome: allowed } }
      - { evaluate: { <<: *about, topic: shipping }, answer: { outcome: allowed_with_audit } }
      - { evaluate: { <<: *about, topic: " " }, answer: &no_context { fallback_reason: memory_conflict_context_missing } }
      - { evaluate: *risky, answer: *no_context }
      - set_conflict: { entity: acme, topic: billing, active: false }
      - { evaluate: *about, answer: { outcome: allowed_with_audit } }
      - { audit: { limit: 3 }, answer: { entries: [{ event_type: conflict_blocked }, { event_type: conflict_cleared }, {}] } }

  - name: approval checks the ledger again
    steps:
      - { evaluate: { <<: *about, risk_tier: r3 }, as: action }
      - set_conflict: { entity: acme, topic: billing }
      - { decide: *approve, answer: { outcome: safe_draft, fallback_reason: memory_conflict } }
      - { audit: {}, answer: { entries: [{}, { event_type: conflict_set }, { event_type: conflict_blocked }, { outcome: safe_draft }] } }

  - name: a host's lookup is matched like the ledger
    open: { conflict_lookup: { returns: [{ entity: Acme, topic: billing }] } }
    steps:
      - { evaluate: *about, answer: { fallback_reason: memory_conflict } }
      - { evaluate: *risky, answer: *no_context }
      - { evaluate: { <<: *about, entity: globex, risk_tier: r3 }, as: action }
      - { decide: *approve, answer: { outcome: allowed } }

  - name: a lookup that fails leaves a draft, at evaluation and at approval
    steps:
      - { evaluate: { <<: *about, risk_tier: r3 }, as: action }
      - { gating_state_snapshot: {}, as: state }
      - open: { snapshot: $state, conflict_lookup: { raises: { message: down } } }
      - { evaluate: { <<: *about, risk_tier: r1 }, answer: { outcome: allowed } }
      - { evaluate: *about, answer: &failed { outcome: safe_draft, fallback_reason: memory_conflict_lookup_failed } }
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: memory_conflict_lookup_failed }] } }
      - { decide: *approve, answer: *failed }

  - name: nothing is allowed while Gatewright is switched off
    steps:
      - { evaluate: *risky, as: action }
      - set_enabled: { enabled: false }
      - { evaluate: { <<: *risky, risk_tier: r0 }, answer: &off { outcome: safe_draft, fallback_reason: gateway_disabled } }
      - { decide: *approve, answer: *off }

  - name: a conflict is the reason for a draft only if the action was approved
    steps:
      - { evaluate: { action: send, actor_id: bot, risk_tier: r3, entity: acme, topic: terms }, as: action }
      - set_conflict: { entity: acme, topic: terms }
      - decide: { pending_id: $action.pending_id, approver_id: ana, decision: reject }
        answer: { fallback_reason: null, settlement: { code: { $not: memory_conflict } } }
