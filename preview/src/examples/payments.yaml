# An accounts agent pays small invoices by itself.
# Finance approves the rest. Edit anything.
version: 1

rules:
  - { id: look-up, tool: invoices.*, effect: allow }

  - id: blocked-payees
    tool: payments.send
    when:
      args.payee: { in: [Shady Holdings] }
    effect: deny
    reason: This payee is blocked.

  - id: large-payments
    tool: payments.send
    when:
      args.amount: { gt: 1000 }
    effect: require_approval
    gate: finance

  - { id: small-payments, tool: payments.send, effect: allow }

gates:
  finance:
    approvers: [role:finance]
    message: >-
      Pay {{ args.amount | number_format: 2 }} {{ args.currency }}
      to {{ args.payee }}?
    timeout_seconds: 14400
    reminder_seconds: 3600

approvers:
  role:finance: { subjects: [ana, raj], groups: [controllers] }
  role:cfo: { subjects: [noor] }

escalation:
  routes:
    role:finance: role:cfo

agents:
  accounts: { acts_for: [lee], owner: sam }

tools:
  invoices.list: { kind: read }
  payments.send:
    normalize: true
    input:
      type: object
      required: [payee, amount, currency]
      properties:
        payee: { type: string }
        amount: { type: number, exclusiveMinimum: 0 }
        currency: { enum: [EUR, USD] }

# Actions that are no tool calls go by their risk tier.
actions:
  ledger.read: r0
  reminder.send: r2
  account.close: r3

# A workflow's step can stop for a person too.
steps:
  close_books:
    trust: human_confirmed
    gate:
      approvers: [role:finance]
      message: Close the books for {{ month }}?
      choices: [close, postpone]
      timeout_seconds: 86400
      on_expiry: settle_default
      default_choice: postpone
