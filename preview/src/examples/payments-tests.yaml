x-payment: &payment
  tool: payments.send
  agent: accounts
  on_behalf_of: lee

tests:
  - name: Invoices can be read
    <<: *payment
    tool: invoices.list
    expect: allow

  - name: A small payment runs at once
    <<: *payment
    args: { payee: Acme Ltd, amount: 240, currency: EUR }
    expect: { effect: allow, rule: small-payments }

  - name: A large payment waits for finance
    <<: *payment
    args: { payee: Acme Ltd, amount: "12500", currency: EUR }
    expect: { effect: require_approval, rule: large-payments }

  - name: A blocked payee cannot hide behind capitals
    <<: *payment
    args: { payee: SHADY HOLDINGS, amount: 5, currency: USD }
    expect: { effect: deny, rule: blocked-payees }

  - name: The agent acts for nobody but Lee
    <<: *payment
    on_behalf_of: kim
    expect: { code: on_behalf_of_not_allowed }
