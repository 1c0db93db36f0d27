# `gatewright test` puts each of these calls to the policy.
tests:
  - name: orders can be read
    tool: orders.list
    expect: allow

  - name: a small order runs
    tool: orders.create
    args: { supplier: Acme, total: 1000 }
    expect: allow

  - name: a large order waits for finance
    tool: orders.create
    args: { supplier: Acme, total: 1000.01 }
    expect: { effect: require_approval, rule: other-orders }

  - name: any other tool is denied
    tool: orders.delete
    expect: deny
