# The policy of the adapters' tests. The Claude Agent SDK puts a prefix before a tool's name.
version: 1
tools:
  lookup: &lookup { kind: read, output: [status] }
  mcp__shop__lookup: *lookup
rules:
  - id: huge
    tool: "*refund"
    when: { args.amount: { gt: 10000 } }
    effect: deny
    reason: over the limit
  - id: big
    tool: "*refund"
    when: { args.amount: { gt: 100 } }
    effect: require_approval
    gate: { approvers: [ana], editable: true }
  - id: marked
    tool: Bash
    when: { args.command: { contains: approved } }
    effect: require_approval
    gate: { approvers: [ana], editable: true }
  - { id: rest, tool: "*", effect: allow }
