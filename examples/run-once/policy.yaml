version: 1
rules:
  - id: refunds
    tool: refund
    effect: require_approval
    gate: { approvers: [ana] }
