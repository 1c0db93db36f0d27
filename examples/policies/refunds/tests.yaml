x-case: &case
  tool: refunds.create
  context:
    order: { refundable: "250.00" }
    customer: { email: kim@home.example, refunds_this_year: 1 }

tests:
  - { name: orders can be read, tool: orders.get, expect: allow }
  - name: a small refund runs
    <<: *case
    args: { order_id: "0042", amount: "100.00" }
    expect: { effect: allow, rule: small-refunds }
  - name: a cent more needs a team lead
    <<: *case
    args: { order_id: "0042", amount: "100.01" }
    expect: { effect: require_approval, rule: other-refunds }
  - name: so does a refund to another account
    <<: *case
    args: { order_id: "0042", amount: "5.00", iban: XX00 0000 }
    expect: require_approval
  - name: more than was paid is refused
    <<: *case
    args: { order_id: "0042", amount: "250.01" }
    expect: { effect: deny, rule: more-than-was-paid }
  - name: without the order's facts, nothing is refunded
    tool: refunds.create
    args: { order_id: "0042", amount: "5.00" }
    expect: { effect: deny, rule: more-than-was-paid }
  - { <<: *case, name: mail to the customer, tool: mail.send, args: { to: [kim@home.example], body: Hi }, expect: allow }
  - name: a second address cannot ride along
    <<: *case
    tool: mail.send
    args: { to: ["a@other.example, b@shop.example"], body: Hi }
    expect: { code: policy_denied }
