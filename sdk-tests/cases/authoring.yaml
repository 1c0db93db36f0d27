policy: &policy |
  tools:
    pay:
      secret: [card]
      input:
        required: [total]
        properties: { total: { type: number }, card: { type: string } }
  rules:
    - { id: no-refunds, tool: refund, effect: deny }
    - id: over-budget
      tool: pay
      when:
        args.total: { gt: { ref: context.budget } }
      effect: require_approval
    - { id: rest, tool: pay, effect: allow }

cases:
  - name: explain gives each check, conversion, rule and value, and no secret
    steps:
      - policy.explain: { tool: pay, args: { total: "500", card: XX-4321 }, context: { budget: 100 } }
        answer:
          $lacks: XX-4321
          verdict: { effect: require_approval, rule: over-budget, args: { total: 500 } }
          conversions: [{ path: /total, before: '"500"', after: "500" }]
          rules:
            - { id: no-refunds, line: 8, result: failed }
            - id: over-budget
              result: passed
              tests:
                - { test: "tool: pay", result: passed }
                - { line: 12, value: "500", result: passed, reason: "`context.budget` is 100" }
            - { id: rest, result: not_reached }
      - policy.explain: { tool: pay, args: { total: 5 } }
        answer: { rules: [{}, { result: unsure, tests: [{}, { reason: "~is missing" }] }, { result: passed }] }
      - policy.explain: { tool: pay, args_json: '{"total":1,"total":2}' }
        answer:
          verdict: { code: invalid_arguments }
          checks: [{ result: passed }, {}, {}, { check: arguments, result: failed }, { result: not_reached }]
      - { policy.explain: { tool: pay, args: { total: { $float: NaN } } }, answer: { verdict: { code: invalid_arguments } } }
      - { policy.explain: { tool: refund }, answer: { checks: [{}, { reason: "~no rule could" }, {}, {}, {}] } }
      - { policy.explain: { tool: PAY }, answer: { checks: [{}, { reason: "~only looks like" }, {}, {}, {}] } }
      - policy.explain: { tool: "pay\e[2J\u202e" }
        answer: { rules: [{ tests: [{ value: '"pay\u001b[2J\u202e"' }] }, {}, {}] }

  - name: tests report what failed, and the rules that none reaches
    steps:
      - policy.test:
          text: |
            x-pay: &pay { tool: pay, context: { budget: 100 } }
            tests:
              - { <<: *pay, name: größer, args: { total: 101 }, expect: require_approval }
              - { <<: *pay, args: { total: 200 }, expect: { rule: rest } }
              - { tool: refund, expect: { code: unknown_tool } }
        answer:
          passed: 2
          failed: 1
          results: [{ name: größer, failure: null }, { line: 4, failure: "~`over-budget`" }, {}]
          unreached_rules: [{ id: rest, line: 14 }]
      - { policy.test: { text: "[[tests]]\ntool = 'refund'\nexpect = 'deny'", format: toml }, answer: { passed: 1 } }
      - { policy.test: { text: "\ufefftests:\r\n\r\n- { tool: refund, expect: deny }\r\n" }, answer: { passed: 1 } }
      - policy.test: { text: "tests: [{ tool: pay, expect: alow }]" }
        error: { code: invalid_request, diagnostics: [{ suggestion: allow }] }
      - { policy.test: { text: "tests: []" }, error: invalid_request }

  - name: lint finds what a policy loads with
    steps:
      - { policy.lint: {}, answer: [] }
      - parse:
          text: |
            gates: { spare: {} }
            rules:
              - { tool: fs.*, when: { args.path: { path_under: /app } }, effect: allow }
              - { tool: fs.write, when: { args.path: { path_under: /app/keys } }, effect: deny }
              - { when: { args.n: { gt: 10, lt: 5 } }, effect: deny }
      - policy.lint: {}
        answer: [{ code: unused_gate, line: 1 }, { code: unreachable_rule, line: 4 }, { code: never_true, line: 5 }]

  - name: five typical mistakes are found in one run, each with its line and a remedy
    steps:
      - lint_text:
          text: |
            gates:
              finance: { approvers: [ana], quorum: 2 }
            rules:
              - { tool: pay, wen: { args.total: { lt: 5 } }, effect: allow }
              - { tool: pay, when: { args.totl: { gt: 9 } }, effect: deny }
              - { tool: pay, when: { args.total: { gt: 100 } }, effect: require_approval, gate: finance }
              - { tool: pay, when: { args.total: { gt: 1000 } }, effect: deny }
              - { tool: pay, effect: alow }
          tools: [{ name: pay, input: { required: [total], properties: { total: { type: number } } } }]
        answer:
          - { line: 2, code: unsatisfiable_gate, message: "~; add approvers, or lower `quorum`" }
          - { line: 4, code: unknown_key, severity: error, suggestion: when }
          - { line: 5, code: unknown_field, suggestion: args.total }
          - { line: 7, code: unreachable_rule, message: "~; move it up" }
          - { line: 8, code: invalid_value, severity: error, suggestion: allow }
      - { lint_text: { text: "rules: [" }, answer: [{ code: syntax }] }

  - name: diff gives the edits, and the calls that become looser first
    steps:
      - { policy.diff: { text: *policy }, answer: { edits: [], calls: null } }
      - policy.diff:
          text: |
            tools: { pay: { secret: [card], input: { required: [total], properties: { card: { type: string }, total: { type: number } } } } }
            rules:
              - { id: no-refunds, tool: refund, effect: allow }
              - { id: over-budget, tool: pay, when: { args.total: { gt: { ref: context.budget } } }, effect: deny }
              - { id: rest, tool: pay, effect: allow }
          calls: |
            {"tool": "pay", "args": {"total": 500}, "context": {"budget": 100}}
            {"tool": "pay", "args": {"total": 50}, "context": {"budget": 100}}
            not a call

            {"tool": "refund", "args": {}, "agent": "größe", "at": 1}
            {"tool": "refund", "args_json": "{}"}
          limit: 1
        answer:
          edits:
            - { direction: looser, path: [rules, no-refunds, effect], before: deny, after: allow }
            - { direction: stricter, path: [rules, over-budget, effect], line_before: 13, line_after: 4 }
          calls:
            calls: 4
            looser: 2
            stricter: 1
            changes: [{ line: 5, agent: größe, after: { effect: allow } }, { line: 1, direction: stricter }]
            unreadable_lines: [{ line: 3 }]

  - name: the schema of a policy file is the same everywhere
    steps:
      - { policy_schema: {}, answer: { title: Gatewright policy, properties: { rules: {} } } }

  - name: mask replaces only what holds a secret, and leaves out what it cannot read
    steps:
      - policy.mask:
          tool: pay
          args_json: '{"total": 1, "card": "[secret]"}'
          calls: '{"tool": "pay", "args": {"total": 1}, "at": 1}'
          tests: "tests: [{ tool: pay, expect: deny }]"
        answer: { args_json: null, calls: null, tests: null, snapshot: null }
      - policy.mask:
          tool: Pya
          args_json: '{"total": 9007199254740993, "CARD": "XX-4321"}'
          calls: |
            {"tool": "pay", "args_json": "{\"card\": \"XX-4321\"}", "agent": "buyer", "error": "XX-4321"}
            {"tool": "pay", "input": {"card": "XX-4321"}}
            {"tool": "pay", "args": {}, "at": 1}
          tests: |
            [[tests]]
            tool = "pay"
            args = { card = "XX-4321" }
            expect = "deny"
          tests_format: toml
          snapshot: XX-4321
        answer:
          args_json: { fate: masked, text: '{"CARD":"[secret]","total":9007199254740993}' }
          calls:
            fate: lines_left_out
            text: |
              {"tool":"pay","args":{"card":"[secret]"},"agent":"buyer"}
              {"tool": "pay", "args": {}, "at": 1}
          tests:
            fate: masked
            text: |
              {"tests": [
                {"args":{"card":"[secret]"},"expect":"deny","tool":"pay"}
              ]}
          snapshot: { fate: left_out, text: "" }
      - { policy.mask: { args_json: '{"card": "XX-4321"' }, answer: { args_json: { fate: left_out } } }

  - name: mask drops the other keys of a line if they hold a secret
    steps:
      - policy.mask:
          calls: "{\"tool\": \"pay\", \"args\": {}, \"before\": {\"card\": 1}}\r\n\r\n{\"tool\": \"pay\", \"args\": {}, \"card\": 1}"
        answer:
          calls: { fate: masked, text: "{\"tool\":\"pay\",\"args\":{}}\r\n\r\n{\"tool\":\"pay\",\"args\":{}}" }
      - { policy.mask: { calls: '{"tool": "pay", "args": {}, "CARD": 1}' }, answer: { calls: { fate: masked } } }

  - name: mask finds a secret of the baseline, and one in an anchor that no test uses
    steps:
      - policy.mask:
          baseline: { text: "tools: { pay: { secret: [pin] }, note: {} }", format: yaml }
          tool: note
          args_json: '{"pin": "open"}'
          tests: "tests: [{ tool: pay, expect: deny, x-old: [{ pin: XX-4321 }] }]"
          calls: '{"tool": "pay", "args": {"pin": "XX-4321", "card": "XX-4321"}}'
        answer: { $lacks: XX-4321, args_json: null, tests: { fate: masked }, calls: { fate: masked } }

  - name: mask leaves out a snapshot once a call in it has a secret
    open: {}
    steps:
      - submit: { tool: pay, args: { total: 1 }, context: { budget: 5 }, agent: buyer }
      - { gating_state_snapshot: {}, as: clean }
      - { policy.mask: { snapshot: $clean }, answer: { snapshot: null } }
      - submit: { tool: pay, args: { total: 1, card: XX-4321 }, context: { budget: 5 }, agent: buyer }
      - { gating_state_snapshot: {}, as: telling }
      - { policy.mask: { snapshot: $telling }, answer: { snapshot: { fate: left_out } } }
