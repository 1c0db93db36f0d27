tests:
  - { tool: pay, agent: clerk, on_behalf_of: lee, args: { payee: a, amount: "١٢٠٠" }, expect: { rule: large } }
  - { tool: pay, agent: clerk, on_behalf_of: lee, args: { payee: a, amount: 5 }, expect: { rule: small } }
  - { tool: pay, agent: batch, args: { payee: a, amount: 5 }, expect: { code: policy_denied } }
  - { tool: pay, agent: batch, args: { payee: a, amount: 5, more: 1 }, expect: { code: invalid_arguments } }
  - { tool: note, agent: batch, args: { more: 1 }, expect: allow }
  - { tool: note, agent: retired, expect: { code: unknown_agent } }
  - { tool: note, agent: clerk, expect: { code: on_behalf_of_not_allowed } }
  - { tool: erase, agent: batch, expect: { code: unknown_tool } }
  - { tool: mail, agent: batch, args: { to: kim@example.org }, expect: { rule: outside-mail } }
  - { tool: book, agent: clerk, on_behalf_of: lee, expect: { rule: own } }
  - { tool: deploy, agent: batch, args: { env: dev, host: prod-1 }, expect: { effect: deny, rule: production } }
  - tool: deploy
    agent: batch
    context: { room: 2 }
    args: { env: dev, host: a, path: src/a, url: "https://a.example.com", line: git status -s, tag: v1.0, parts: [1, 2] }
    expect: { effect: allow, rule: careful }
  - tool: deploy
    agent: batch
    context: { room: 2 }
    args: { env: dev, host: PROD-1, path: src/a, url: "https://a.example.com", line: git status, tag: v1.0, parts: [2] }
    expect: { effect: require_approval, rule: production }
