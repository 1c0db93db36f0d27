policy: |
  rules:
    - { tool: pay, effect: require_approval, gate: { timeout_seconds: 3600, reminder_seconds: 900, reminder_max: 2 } }
    - { tool: wire, effect: require_approval, gate: { timeout_seconds: 1800, reminder_seconds: 900 } }
open: {}

shared:
  - &pay { tool: pay, args: {}, agent: buyer }
  - &action { action: migrate, actor_id: bot, risk_tier: r3, approval_recipient: ana, approval_channel: email }

cases:
  - name: the notifier is called once for a stored gate, and its references are kept
    open: { notify: { returns: { route_id: r1, delivery_id: d1 } } }
    steps:
      - { submit: *pay, as: call, notified: [{ kind: opened, gate: { tool: pay } }] }
      - submit: *pay
      - { pending: {}, answer: [{ approval_route_id: r1, approval_delivery_id: d1 }] }
      - audit: {}
        answer:
          entries:
            - { event_type: pending_created }
            - { event_type: approval_notification, pending_id: $call.pending_id, detail: { disposition: acknowledged, delivery_id: d1 } }

  - name: a notification that is refused changes nothing
    open: { notify: { returns: false } }
    steps:
      - { evaluate: *action, notified: [{}], answer: { outcome: pending_approval } }
      - { audit: { limit: 1 }, answer: { entries: [{ detail: { disposition: not_delivered } }] } }
      - { pending: {}, answer: [{}] }

  - name: a notifier that fails is not retried, and is not taken for a delivery
    open: { notify: { raises: { message: "https://hooks.example.com/s3cret is down" } } }
    steps:
      - { submit: *pay, notified: [{}], answer: { status: pending_approval } }
      - { audit: { limit: 1 }, answer: { $lacks: s3cret, entries: [{ detail: { disposition: unknown } }] } }
      - sweep: {}

  - name: an action is notified only if it names both recipient and channel
    open: { notify: { returns: { disposition: not_sent } } }
    steps:
      - evaluate: { action: migrate, actor_id: bot, risk_tier: r3, approval_recipient: ana }
      - { evaluate: *action, notified: [{}] }
      - { audit: {}, answer: { entries: [{}, {}, { detail: { disposition: not_sent } }] } }

  - name: with no notifier, an action's notification is audited as not sent
    steps:
      - evaluate: *action
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: approval_notification, detail: { disposition: not_sent } }] } }

  - name: reminders come on time, up to their number, and a sweep says when it is needed next
    open: { notify: { returns: null } }
    steps:
      - { sweep: {}, answer: { next_due_at_ms: null } }
      - { submit: *pay, as: call, notified: [{}] }
      - { after_ms: 899999, sweep: {}, answer: { reminders: [], next_due_at_ms: 1893500100000 } }
      - { after_ms: 1, sweep: { dry_run: true }, answer: { dry_run: true, reminders: [{ reminder: 1 }] }, unchanged: true }
      - sweep: {}
        answer: { reminders: [{ reminder: 1, gate: { pending_id: $call.pending_id } }], next_due_at_ms: 1893501000000 }
        notified: [{ kind: reminder, reminder: 1 }]
      - { sweep: {}, answer: { reminders: [] } }
      - { after_ms: 2000000, sweep: {}, answer: { reminders: [{ reminder: 2 }], next_due_at_ms: 1893502800000 }, notified: [{}] }
      - { audit: { limit: 2 }, answer: { entries: [{ event_type: reminder_due }, {}] } }
      - { after_ms: 700000, sweep: { dry_run: true }, answer: &expiry { expired: [{ pending_id: $call.pending_id }], next_due_at_ms: null } }
      - { sweep: {}, answer: *expiry }

  - name: no reminder falls on the deadline
    steps:
      - submit: { <<: *pay, tool: wire }
      - { after_ms: 900000, sweep: {}, answer: { reminders: [{}], next_due_at_ms: 1893501000000 } }
      - { after_ms: 900000, sweep: {}, answer: { reminders: [], expired: [{}] } }
