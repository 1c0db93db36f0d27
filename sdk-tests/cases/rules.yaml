cases:
  - name: the first match decides, and no match denies
    policy: |
      rules:
        - { id: frozen, tool: pay, when: { args.account: frozen }, effect: deny, reason: This account is frozen. }
        - { id: large, tool: pay, when: { args.amount: { gt: 100 } }, effect: require_approval }
        - { id: small, tool: pay, when: { args.amount: { gt: 0 } }, effect: allow }
    steps:
      - check: { tool: pay, args: { account: frozen, amount: 5 } }
        answer: { effect: deny, code: policy_denied, rule: frozen, message: "~This account is frozen." }
      - { check: { tool: pay, args: { account: a, amount: 101 } }, answer: { effect: require_approval, rule: large, code: null } }
      - { check: { tool: pay, args: { account: a, amount: 100 } }, answer: { effect: allow, rule: small } }
      - { check: { tool: pay, args: { account: a, amount: "5.00" } }, answer: { effect: allow } }
      - { check: { tool: pay, args: { account: a, amount: "100.000000000000000001" } }, answer: { rule: large } }
      - { check: { tool: pay, args: { account: a, amount: 0 } }, answer: { effect: deny, code: policy_denied, rule: null } }
      - { check: { tool: refund, args: {} }, answer: { effect: deny, code: unknown_tool, fingerprint: null } }

  - name: a look-alike does not slip past a deny
    policy: |
      rules:
        - { tool: deploy, when: { args.env: prod }, effect: deny }
        - { tool: shell.exec, effect: deny }
        - { tool: "*", effect: allow }
    steps:
      - { check: { tool: deploy, args: { env: dev } }, answer: { effect: allow } }
      - { check: { tool: deploy, args: { env: " prod" } }, answer: &denied { effect: deny, message: "~args.env" } }
      - { check: { tool: deploy, args: { env: PROD } }, answer: *denied }
      - { check: { tool: deploy, args: { env: ｐｒｏｄ } }, answer: *denied }
      - { check: { tool: deploy, args: { env: "pr\u200bod" } }, answer: *denied }
      - { check: { tool: Shell.Exec, args: {} }, answer: { effect: deny } }

  - name: a look-alike does not satisfy an allow
    policy: "rules: [{ tool: deploy, when: { args.env: { ne: prod } }, effect: allow }]"
    steps:
      - { check: { tool: deploy, args: { env: dev } }, answer: { effect: allow } }
      - { check: { tool: deploy, args: { env: PROD } }, answer: { effect: deny } }

  - name: an absent or mistyped field leads to the stricter outcome
    policy: |
      rules:
        - { tool: store, when: { not: { args.region: eu } }, effect: deny }
        - { tool: wipe, when: { args.force: { eq: true, default: false } }, effect: deny }
        - { tool: send, when: { args.size: { gt: 9 } }, effect: deny, on_unsure: require_approval }
        - { tool: "*", effect: allow }
    steps:
      - { check: { tool: store, args: { region: eu } }, answer: { effect: allow } }
      - { check: { tool: store, args: {} }, answer: { effect: deny } }
      - { check: { tool: store, args: { region: 7 } }, answer: { effect: deny } }
      - { check: { tool: wipe, args: {} }, answer: { effect: allow } }
      - { check: { tool: wipe, args: { force: "yes" } }, answer: { effect: deny } }
      - { check: { tool: send, args: { size: big } }, answer: { effect: require_approval } }

  - name: doubt between two gates denies
    policy: |
      rules:
        - { tool: pay, when: { args.amount: { gt: 100 } }, effect: require_approval, gate: { approvers: [cfo] } }
        - { tool: pay, effect: require_approval, gate: { approvers: [ana] } }
    steps:
      - { check: { tool: pay, args: { amount: lots } }, answer: { effect: deny, code: policy_denied } }

  - name: text, list and reference tests
    policy: |
      rules:
        - { id: text, tool: t, when: { args.s: { starts_with: a, ends_with: z, contains: m, glob: "a*z", matches: "^[a-z]+$" } }, effect: allow }
        - { id: list, tool: l, when: { args.xs: { every: { lt: 10 }, some: { eq: 1 }, length: { lte: 3 } } }, effect: allow }
        - { id: own, tool: r, when: { args.owner: { eq: { ref: on_behalf_of } }, context.tier: { in: [gold, NO, on, off] } }, effect: allow }
    steps:
      - { check: { tool: t, args: { s: amz } }, answer: { rule: text, effect: allow } }
      - { check: { tool: t, args: { s: a1mz } }, answer: { effect: deny } }
      - { check: { tool: l, args: { xs: [1, 9] } }, answer: { rule: list, effect: allow } }
      - { check: { tool: l, args: { xs: [1, 10] } }, answer: { effect: deny } }
      - { check: { tool: r, args: { owner: lee }, on_behalf_of: lee, context: { tier: "NO" } }, answer: { rule: own, effect: allow } }
      - { check: { tool: r, args: { owner: lee }, on_behalf_of: lee, context: { tier: false } }, answer: { effect: deny } }
      - { check: { tool: r, args: { owner: ana }, on_behalf_of: lee, context: { tier: gold } }, answer: { effect: deny } }

  - name: layout, comments and format do not change the version
    steps:
      - { parse: { text: "rules: [{ tool: a, effect: allow }]" }, as: yaml }
      - { parse: { text: "\ufeff# note\r\n\r\nrules:\r\n  - effect: allow\r\n    tool: a\r\nx-owner: me\r\n" }, answer: { version: $yaml.version } }
      - { parse: { text: '{"rules":[{"effect":"allow","tool":"a"}]}', format: json }, answer: { version: $yaml.version } }
      - { parse: { text: "[[rules]]\ntool = 'a'\neffect = 'allow'", format: toml }, answer: { version: $yaml.version } }
      - { parse: { text: "rules: [{ tool: b, effect: allow }]" }, answer: { version: { $not: $yaml.version } } }

  - name: every problem is reported at once, with its place and a near miss
    steps:
      - parse:
          text: |
            rules:
              - tool: pay
                wen: { args.amount: { gt: 1 } }
                effect: alow
              - { tool: pay, effect: require_approval, gate: finanse }
            gates:
              finance: { aprovers: [ana] }
        error:
          code: invalid_policy
          message: "~line 3"
          diagnostics:
            - { line: 3, column: 5, text: wen, suggestion: when }
            - { line: 4, column: 13, text: alow, suggestion: allow }
            - { line: 5, text: finanse, suggestion: finance }
            - { line: 7, text: aprovers, suggestion: approvers }
      - { parse: { text: "rules: [" }, error: { code: invalid_policy, diagnostics: [{ severity: error }] } }

  - name: silence can never be made to approve a call
    steps:
      - parse: { text: "gates: { g: { timeout_seconds: 1, on_expiry: settle_default, default_choice: approve } }" }
        error: { code: invalid_policy, diagnostics: [{ text: on_expiry }, { text: default_choice }] }
