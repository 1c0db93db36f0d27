# A support agent refunds small amounts by itself. The host passes what it knows of the order
# and the customer as `context`, so that the model cannot make those facts up.
version: 1

tools:
  orders.get: { kind: read, output: [id, status, total, lines.name] }
  refunds.create:
    secret: [iban]
    input:
      type: object
      required: [order_id, amount]
      properties:
        order_id: { type: string }
        amount: { type: string, pattern: '^[0-9]+\.[0-9]{2}$' }
        iban: { type: string }
  mail.send:
    input:
      type: object
      required: [to, body]
      properties:
        to: { type: array, minItems: 1, items: { type: string } }
        body: { type: string }

limits: { calls_per_minute: 30 }

rules:
  - { id: look-up, tool: orders.get, effect: allow }

  - id: more-than-was-paid
    tool: refunds.create
    when:
      args.amount: { gt: { ref: context.order.refundable } }
    effect: deny
    reason: A refund cannot be more than what is left of the payment.

  - id: small-refunds
    tool: refunds.create
    when:
      args.amount: { lte: 100 }
      args.iban: { exists: false }
      context.customer.refunds_this_year: { lt: 3 }
    effect: allow

  - id: other-refunds
    tool: refunds.create
    effect: require_approval
    gate:
      approvers: [team-leads]
      message: "Refund {{ args.amount }} on order {{ args.order_id }}?"

  - id: mail-to-the-customer-or-staff
    tool: mail.send
    when:
      any:
        - args.to: { every: { ref: context.customer.email } }
        - args.to: { every: { email_domain: shop.example } }
    effect: allow

approvers:
  team-leads: { groups: [support-leads] }
