policy: "rules: [{ tool: pay, effect: require_approval }]"
open: {}

shared:
  - &note { action: note, actor_id: bot, risk_tier: r0 }

cases:
  - name: without a cursor a page is the newest, and with one it is what came next
    steps:
      - { audit: {}, answer: { entries: [], next_cursor: null, gap: false } }
      - evaluate: { <<: *note, action: one }
      - { audit: {}, as: first }
      - evaluate: { <<: *note, action: two }
      - evaluate: { <<: *note, action: three }
      - { audit: { limit: 2 }, as: newest, answer: { entries: [{ detail: { action: two } }, { detail: { action: three } }] } }
      - audit: { limit: 1, after_audit_id: $first.next_cursor }
        answer: { entries: [{ previous_hash: $first.entries.0.hash }], next_cursor: $newest.entries.0.audit_id, gap: false }
      - { audit: { after_audit_id: $newest.next_cursor }, answer: { entries: [], next_cursor: $newest.next_cursor, gap: false } }
      - { audit: { limit: 501 }, error: invalid_request }
      - { audit: { limit: 0 }, error: invalid_request }
      - { audit: { after_audit_id: "7" }, error: invalid_request }

  - name: a cursor that is not held is a gap, and the page starts again from the oldest
    steps:
      - { audit: &foreign { after_audit_id: gate-audit-00000000000000000000000000000000-1 }, answer: { entries: [], next_cursor: null, gap: true } }
      - evaluate: *note
      - { audit: *foreign, as: first, answer: { entries: [{ sequence: 1 }], gap: true } }
      - { after_ms: 10, evaluate: *note }
      - { prune_audit: { before_ms: 1893499200010 }, answer: 1 }
      - { audit: { after_audit_id: $first.next_cursor }, answer: { entries: [{ sequence: 2 }, { event_type: audit_pruned }], gap: true } }

  - name: from the start, a page is the oldest, and a gap means that older entries are gone
    steps:
      - { audit: &start { from_start: true, limit: 1 }, answer: { entries: [], gap: false } }
      - evaluate: *note
      - { after_ms: 10, evaluate: *note }
      - { audit: *start, as: first, answer: { entries: [{ sequence: 1 }], gap: false } }
      - { audit: { <<: *start, after_audit_id: $first.next_cursor }, answer: { entries: [{ sequence: 2 }] } }
      - { prune_audit: { before_ms: 1893499200010 }, answer: 1 }
      - { audit: *start, answer: { entries: [{ sequence: 2 }], gap: true } }

  - name: a viewer sees only its origins, and no cursor names a hidden entry
    steps:
      - submit: { tool: pay, args: {}, agent: a, origin: { identity: mine } }
      - evaluate: *note
      - submit: { tool: pay, args: {}, agent: a, origin: { identity: theirs } }
      - { pending: { origins: [mine] }, answer: [{ origin: { identity: mine } }] }
      - { audit: { origins: [mine], limit: 2 }, as: page, answer: { entries: [{ sequence: 1 }, { sequence: 2 }] } }
      - { audit: { origins: [mine], after_audit_id: $page.next_cursor }, answer: { entries: [], next_cursor: $page.next_cursor } }
      - { audit: {}, as: all }
      - { audit: { origins: [], after_audit_id: $all.next_cursor }, answer: { entries: [{ sequence: 2 }], gap: true } }

  - name: anyone can recompute an entry's hash
    steps:
      - submit: { tool: pay, args: {}, agent: "é\n", on_behalf_of: lee, origin: { identity: i, interaction_id: x } }
      - { audit: {}, as: page }
      - fingerprint:
          value:
            action_id: $page.entries.0.action_id
            actor_id: $page.entries.0.actor_id
            audit_id: $page.entries.0.audit_id
            detail: $page.entries.0.detail
            event_type: pending_created
            execution_id: $page.entries.0.execution_id
            origin: $page.entries.0.origin
            outcome: pending_approval
            pending_id: $page.entries.0.pending_id
            previous_hash: $page.entries.0.previous_hash
            risk_tier: r3
            sequence: 1
            timestamp_ms: 1893499200000
        answer: $page.entries.0.hash

  - name: eviction of the oldest verifies, but not against a checkpoint that went with it
    steps:
      - evaluate: *note
      - { checkpoint: {}, as: old, answer: { sequence: 1 } }
      - { after_ms: 10, evaluate: *note }
      - { checkpoint: {}, as: recent }
      - { verify: { checkpoint: $old }, answer: { ok: true, status: intact, entries: 2, checkpoint: $recent } }
      - prune_audit: { before_ms: 1893499200010 }
      - { verify: { checkpoint: $recent }, answer: { ok: true, entries: 2 } }
      - { verify: { checkpoint: $old }, answer: { ok: false, status: unverifiable } }

  - name: a checkpoint finds a cut tail and a chain written anew
    steps:
      - evaluate: *note
      - { gating_state_snapshot: {}, as: earlier }
      - evaluate: { <<: *note, action: embarrassing }
      - { checkpoint: {}, as: kept }
      - open: { snapshot: $earlier }
      - { verify: {}, answer: { ok: true } }
      - { verify: { checkpoint: $kept }, answer: { ok: false, status: broken } }
      - evaluate: { <<: *note, action: harmless }
      - { verify: { checkpoint: $kept }, answer: { status: broken, message: ~anew } }
