tests:
  - { name: edit a source file, tool: write_file, args: { path: src/main.rs, content: "  x\n" }, expect: allow }
  - { name: leave the workspace, tool: read_file, args: { path: ../home/notes }, expect: deny }
  - { name: a sibling folder, tool: read_file, args: { path: /workspace-old/a }, expect: deny }
  - { name: a key file, tool: read_file, args: { path: app/.ENV }, expect: { effect: deny, rule: no-secrets } }
  - { name: a git hook, tool: write_file, args: { path: src/../.git/hooks/pre-commit }, expect: deny }

  - { name: read the docs, tool: fetch, args: { url: "https://docs.example.com/api" }, expect: allow }
  - name: a host in disguise
    tool: fetch
    args: { url: "https://docs.example.com@other.example/" }
    expect: require_approval

  - { name: look around, tool: shell, args: { command: git status && ls src }, expect: allow }
  - { name: a second command, tool: shell, args: { command: git status && touch x }, expect: require_approval }
  - { name: a substitution, tool: shell, args: { command: ls $(touch x) }, expect: require_approval }
  - { name: push, tool: shell, args: { command: git push --force }, expect: { effect: deny, rule: no-sudo-or-push } }
