# A coding agent works in /workspace. It reads and edits there, and asks its user for the rest.
version: 1

x-file: &file
  type: object
  required: [path]
  properties:
    path: { type: string }
    content: { type: string }

tools:
  read_file: { kind: read, input: *file }
  write_file: { input: *file }
  fetch:
    kind: read
    input: { type: object, required: [url], properties: { url: { type: string } } }
  shell:
    input: { type: object, required: [command], properties: { command: { type: string } } }

defaults:
  gate: { self_confirm: true, timeout_seconds: 900 }

rules:
  - id: no-secrets
    tool: "*_file"
    when:
      any:
        - args.path: { glob: ["**/.env*", "*.pem"] }
        - args.path: { path_under: [.git, /etc], base: /workspace }
    effect: deny
    reason: Keys, system files and the repository's own data are off limits.

  - id: workspace-files
    tool: [read_file, write_file]
    when:
      args.path: { path_under: ., base: /workspace }
    effect: allow

  - id: documentation
    tool: fetch
    when:
      args.url: { url_host: [docs.example.com, "*.docs.example.com"] }
    effect: allow

  # `on_unsure` lets the user judge a line that cannot be read, such as one with `$(…)`.
  - id: no-sudo-or-push
    tool: shell
    when:
      args.command: { command: [sudo, git push] }
    effect: deny
    on_unsure: require_approval

  # An allowed command takes any arguments, so list only those that are harmless with all of them.
  - id: look-around
    tool: shell
    when:
      args.command: { command: [ls, pwd, git status] }
    effect: allow

  - { id: ask-the-user, tool: [shell, fetch], effect: require_approval }
