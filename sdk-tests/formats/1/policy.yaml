# Every section and every test of format 1.
version: 1
defaults: { normalize: false, on_policy_change: recheck, retention_seconds: 604800, max_pending: 100 }
limits: { calls_per_minute: 60, calls_per_tool_per_minute: 60, calls_per_day: 1000 }
freshness: { read_seconds: 3600, write_seconds: 900 }
agents:
  clerk: { acts_for: [lee], owner: sam, token_issuer: tom, roles: [buyer] }
  batch: {}
  retired: { enabled: false }
approvers:
  role:finance: { subjects: [ana, raj], groups: [controllers] }
escalation: { routes: { role:finance: cfo }, default: ops }
actions: { close_account: r3, send_invoice: { risk_tier: r2 } }
tools:
  lookup: { kind: read, idempotent: true, output: [id], description: Finds a record. }
  pay:
    normalize: [payee]
    secret: [pin]
    lease_seconds: 600
    input:
      type: object
      required: [payee, amount]
      properties: { payee: { type: string }, amount: { type: number }, pin: { type: string } }
  note: { unknown_fields: allow, input: { properties: { text: { type: string } } } }
  erase: { enabled: false }
gates:
  finance:
    approvers: [role:finance]
    quorum: 2
    owner: ana
    message: "Pay {{ args.amount | number_format: 2 }} to {{ args.payee | upper }}?"
    timeout_seconds: 7200
    claim_within_seconds: 3600
    reminder_seconds: 600
    reminder_max: 2
    editable: [args.amount]
budgets:
  payments: { tool: pay, sum: args.amount, max: 100000, window_seconds: 86400, per: agent }
rules:
  - { id: large, tool: pay, when: { args.amount: { gt: 1000 } }, effect: require_approval, gate: finance }
  - { id: small, tool: pay, role: buyer, when: { args.amount: { gte: 0, lte: 1000 } }, effect: allow }
  - { id: notes, tool: [note, "look*"], effect: allow }
  - id: outside-mail
    tool: mail
    when: { not: { args.to: { email_domain: example.com } } }
    effect: require_approval
    gate: { remember: { fields: [args.to], max_seconds: 3600 } }
  - { id: own, tool: book, effect: require_approval, gate: { self_confirm: true } }
  - id: production
    tool: deploy
    when: { any: [{ args.env: prod }, { args.host: { glob: "prod-*" } }] }
    effect: deny
    on_unsure: require_approval
    reason: Production is closed.
  - id: careful
    tool: deploy
    agent: batch
    when:
      args.env: { in: [dev, test], ne: live, not_in: [stage] }
      args.path: { path_under: src, base: /repo }
      args.url: { url_host: "*.example.com" }
      args.line: { command: [git status] }
      args.tag: { starts_with: v, ends_with: "0", contains: ".", matches: '^v\d', exact: true }
      args.size: { lt: { ref: context.room }, default: 1 }
      args.parts: { exists: true, length: { lte: 2 }, every: { gt: 0 }, some: { eq: 2 } }
    effect: allow
steps:
  ship:
    trust: human_confirmed
    gate:
      choices: [go, hold]
      message: Ship {{ order.id }}?
      timeout_seconds: 3600
      on_expiry: settle_default
      default_choice: hold
      resolution_messages: { go: Shipped. }
  only_if_shipping: { execution: guard, abort_unless: ship.choice == 'go', abort_message: Held. }
