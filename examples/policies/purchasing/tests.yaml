x-order: &order { tool: erp.purchase_orders.create, agent: purchasing, on_behalf_of: lee }

tests:
  - { name: any listed agent reads stock, tool: erp.inventory.list, agent: reporting, expect: allow }
  - { name: a stranger does not, tool: erp.inventory.list, agent: other, expect: { code: unknown_agent } }
  - name: only a buyer sees the order tool
    tool: erp.purchase_orders.create
    agent: reporting
    expect: { code: unknown_tool }
  - name: a cancellation is refused
    <<: *order
    tool: erp.purchase_orders.cancel
    expect: { effect: deny, rule: no-cancellations }
  - name: a small order from a known supplier runs
    <<: *order
    args: { supplier: " Acme Fasteners ", max_total: 1000 }
    expect: { effect: allow, rule: routine-orders }
  - name: a look-alike supplier needs approval
    <<: *order
    args: { supplier: ACME FASTENERS, max_total: 20 }
    expect: { effect: require_approval, rule: other-orders }
  - name: an amount sent as text is still an amount
    <<: *order
    args: { supplier: Acme Fasteners, max_total: "75000" }
    expect: { effect: require_approval, rule: very-large-orders }
  - name: an amount given twice is refused
    <<: *order
    args_json: '{"supplier": "Acme Fasteners", "max_total": 1, "max_total": 90000}'
    expect: { code: invalid_arguments }
