# yaml-language-server: $schema=policy.schema.json
version: 1

# The tools that an agent may ask for. `input` is the JSON Schema of a tool's arguments.
tools:
  orders.list:
    kind: read # It changes nothing. A tool is a `write` unless it says so.
  orders.create:
    input:
      type: object
      required: [supplier, total]
      properties:
        supplier: { type: string }
        total: { type: number, minimum: 0 }

# The first rule that matches decides. A call that no rule matches is denied.
rules:
  - id: read-orders
    tool: orders.list
    effect: allow

  - id: small-orders
    tool: orders.create
    when:
      args.total: { lte: 1000 }
    effect: allow

  - id: other-orders
    tool: orders.create
    effect: require_approval
    gate: finance

# Who is asked, and what. A call that nobody approves in time does not run.
gates:
  finance:
    approvers: [ana, raj]
    message: "Order {{ args.total }} from {{ args.supplier }}?"
    timeout_seconds: 3600
