version: 1
tools:
  erp.inventory.list: { kind: read }
agents:
  purchasing: { acts_for: [lee] }
rules:
  - { id: read-inventory, tool: erp.inventory.*, effect: allow }
  - id: no-cancellations
    tool: erp.purchase_orders.cancel
    effect: deny
    reason: Only a person can cancel an order.
  - id: big-orders
    tool: erp.purchase_orders.create
    when:
      args.max_total: { gt: 1000 }
    effect: require_approval
    gate:
      approvers: [ana]
      message: "Order up to {{ args.max_total | number_format }} from {{ args.supplier }}?"
  - { id: small-orders, tool: erp.purchase_orders.create, effect: allow }
