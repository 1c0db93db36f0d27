policy: |
  tools:
    order:
      input:
        type: object
        required: [total]
        properties:
          total: { type: number }
          sku: { type: string }
          rush: { type: boolean }
          size: { enum: [small, café] }
          mail: { type: string, format: email }
          lines:
            type: array
            items: { type: object, properties: { count: { type: integer } } }
    note: { normalize: [title] }
    loose:
      unknown_fields: allow
      input: { type: object, properties: { a: { type: integer } } }
  rules:
    - { id: large, tool: order, when: { args.total: { gt: 1000 } }, effect: require_approval }
    - { id: rest, tool: "*", effect: allow }

cases:
  - name: a pattern that takes too long refuses the call, even under `not`
    policy: |
      tools:
        t: { input: { not: { pattern: '^(a|aa)+\1$' } } }
        mail: { input: { pattern: '^(?!\.).+@' } }
      rules: [{ effect: allow }]
    steps:
      - { check: { tool: t, args: ab }, answer: { effect: allow } }
      - check: { tool: t, args: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab }
        answer: { input_errors: [{ code: too_complex }] }
      - { check: { tool: mail, args: a@b }, answer: { effect: allow } }
      - { check: { tool: mail, args: .a@b }, answer: { input_errors: [{ code: pattern, message: "~(?!" }] } }

  - name: a schema that could run without end does not load
    steps:
      - parse: { text: "tools: { t: { input: { contains: { not: { $ref: '#/contains' } } } } }" }
        error: { code: invalid_policy, message: ~limit of 64 }
      - parse: { text: "tools: { t: { input: { patternProperties: { '^(?!x)': false } } } }" }
        error: { code: invalid_policy, message: ~look-around }
      - parse: { text: "tools: { t: { input: { pattern: '(?!x' } } }" }
        error: { code: invalid_policy, message: ~`pattern` must be a valid }

  - name: the rule and the tool see the same coerced number, and text stays text
    open: {}
    steps:
      - check: { tool: order, args: { total: "5000", sku: "007" } }
        answer: { effect: require_approval, rule: large, args: { $exactly: { total: 5000, sku: "007" } } }
      - run: { tool: order, args: { total: "50", sku: "007", rush: "true" }, agent: a, does: { returns: null } }
        ran: [{ $exactly: { total: 50, sku: "007", rush: true } }]

  - name: Arabic-Indic and Persian digits are numbers
    steps:
      - { check: { tool: order, args: { total: 12500 } }, as: plain }
      - { check: { tool: order, args: { total: " ١٢٥٠٠ " } }, answer: { fingerprint: $plain.fingerprint } }
      - { check: { tool: order, args: { total: "۱۲٫۵" } }, answer: { args: { total: 12.5 } } }

  - name: an ambiguous number is refused
    steps:
      - check: { tool: order, args: { total: "1,000" } }
        answer: { effect: deny, code: invalid_arguments, fingerprint: null, input_errors: [{ path: /total, code: type }] }

  - name: a listed value is recognized once normalized
    steps:
      - { check: { tool: order, args: { total: 1, size: " cafe\u0301" } }, answer: { args: { size: café } } }

  - name: every fault is listed, in a fixed order, with a near miss
    steps:
      - check: { tool: order, args: { totl: 1, mail: nobody, lines: [{ count: 1.5, extra: 1 }] } }
        answer:
          input_errors:
            - { path: /lines/0/count, code: type }
            - { path: /lines/0/extra, code: unknown_field }
            - { path: /mail, code: format }
            - { path: /total, code: required }
            - { path: /totl, code: unknown_field, message: "~`total`" }

  - name: a tool may take unknown fields, or normalize only some
    steps:
      - { check: { tool: loose, args: { a: 1, b: 2 } }, answer: { effect: allow } }
      - check: { tool: note, args: { title: " a ", body: " b " } }
        answer: { args: { title: a, body: " b " } }

  - name: a host's schema applies unless the policy has its own
    steps:
      - parse:
          text: "{ tools: { own: { input: { properties: { a: { type: string } } } } }, rules: [{ tool: '*', effect: allow }] }"
          tools:
            - { name: own, input: &number { type: object, properties: { a: { type: number } } } }
            - { name: hosted, inputSchema: *number }
      - { check: { tool: own, args: { a: "1" } }, answer: { args: { a: "1" } } }
      - { check: { tool: hosted, args: { a: "1" } }, answer: { args: { a: 1 } } }

  - name: references, nullable alternatives, look-ahead and unknown keywords work
    open: {}
    steps:
      - register_tool:
          name: signup
          input:
            $defs: { Handle: { type: string, pattern: "^(?!admin)[a-z]+$", format: handle, x-hint: 1 } }
            type: object
            properties:
              handle: { $ref: "#/$defs/Handle" }
              age: { anyOf: [{ type: integer }, { type: "null" }] }
      - { submit: { tool: signup, args: { handle: ana, age: null }, agent: a }, answer: { status: approved } }
      - submit: { tool: signup, args: { handle: admin, age: "30" }, agent: a }
        answer: { status: denied, code: invalid_arguments, input_errors: [{ path: /handle, code: pattern }] }

  - name: a schema that is not one, or that would need fetching, is refused
    open: {}
    steps:
      - { register_tool: { name: x, input: { type: numbr } }, error: invalid_schema, unchanged: true }
      - { register_tool: { name: x, input: { $ref: "https://example.com/s.json" } }, error: invalid_schema }
