# A purchasing agent reads stock freely and places small orders. Finance approves the rest.
version: 1

tools:
  erp.inventory.list: { kind: read }
  erp.purchase_orders.cancel: {}
  erp.purchase_orders.create:
    normalize: true
    input:
      type: object
      required: [supplier, max_total]
      properties:
        supplier: { type: string, minLength: 1 }
        max_total: { type: number, exclusiveMinimum: 0 }
        currency: { enum: [EUR, USD], default: EUR }
    output: [order_id, status]

agents:
  purchasing: { acts_for: [lee, mina], owner: sam, roles: [buyer] }
  reporting: { owner: sam }

rules:
  - { id: read-inventory, tool: erp.inventory.*, effect: allow }

  - id: no-cancellations
    tool: erp.purchase_orders.cancel
    effect: deny
    reason: Only a person can cancel an order.

  - id: very-large-orders
    tool: erp.purchase_orders.create
    role: buyer
    when:
      args.max_total: { gt: 50000 }
    effect: require_approval
    gate: two-from-finance

  - id: routine-orders
    tool: erp.purchase_orders.create
    role: buyer
    when:
      args.max_total: { lte: 1000 }
      args.currency: EUR
      args.supplier: { in: [Acme Fasteners, Nordic Pallets] }
    effect: allow

  - id: other-orders
    tool: erp.purchase_orders.create
    role: buyer
    effect: require_approval
    gate: finance

gates:
  finance: &finance
    approvers: [role:finance]
    message: >-
      Order up to {{ args.max_total | number_format: 2 }} {{ args.currency | default: EUR }}
      from {{ args.supplier }} for {{ on_behalf_of }}?
    timeout_seconds: 14400
    reminder_seconds: 3600
  two-from-finance:
    <<: *finance
    quorum: 2

approvers:
  role:finance: { subjects: [ana, raj], groups: [controllers] }
