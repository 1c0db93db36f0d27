policy: &purchasing |
  tools:
    inventory.list: { kind: read }
    orders.create: { output: [order_id], lease_seconds: 60 }
    cache.put: { idempotent: true }
  rules:
    - { id: reads, tool: [inventory.list, cache.put], effect: allow }
    - { id: large, tool: orders.create, when: { args.total: { gt: 1000 } }, effect: require_approval, gate: finance }
    - { id: small, tool: orders.create, effect: allow }
  gates:
    finance:
      message: "Order up to {{ args.total | number_format }}?"
      timeout_seconds: 3600
      claim_within_seconds: 600
open: { approval_url: "https://example.com/approve/{pending_id}" }

shared:
  - &large { tool: orders.create, args: { total: 12500 }, agent: buyer, on_behalf_of: lee }
  - &small { tool: orders.create, args: { total: 5 }, agent: buyer, on_behalf_of: lee }
  - &works { returns: { order_id: 7, margin: 0.4 } }
  - &times_out { raises: { message: timed out } }
  - &approval { pending_id: $order.pending_id, approver_id: ana, decision: approve }
  - &resume { execution_id: $order.execution_id, does: *works }
  - &claimed { execution_id: $claim.execution_id, token: $claim.token }

cases:
  - name: an allowed call runs at once, and only its output fields come back
    steps:
      - run: { <<: *small, does: *works }
        as: order
        ran: [{ total: 5 }]
        answer: { status: succeeded, result: { $exactly: { order_id: 7 } }, rule: small, pending_id: null, code: null }
      - audit: { execution_id: $order.execution_id }
        answer:
          $lacks: total
          entries:
            - { event_type: call_allowed, actor_id: buyer, detail: { action: orders.create, fingerprint: $order.fingerprint } }
            - { event_type: call_claimed }
            - { event_type: call_completed, outcome: succeeded }

  - name: a denied call is a result, is recorded, and is never replayed
    steps:
      - run: { tool: orders.cancel, args: {}, agent: buyer, idempotency_key: k, does: *works }
        as: first
        answer: { status: denied, code: unknown_tool }
      - submit: { tool: orders.cancel, args: {}, agent: buyer, idempotency_key: k }
        answer: { execution_id: { $not: $first.execution_id } }
      - submit: { tool: orders.create, args: { total: { $float: NaN } }, agent: buyer }
        answer: { status: denied, code: invalid_arguments, input_errors: [{ path: /total, code: not_finite }] }
      - { resume: { execution_id: $first.execution_id, does: *works }, answer: { status: denied } }
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: call_denied, detail: { code: invalid_arguments } }] } }

  - name: a large order waits, is approved, and runs once though resumed twice
    steps:
      - run: { <<: *large, rationale: stock is low, does: *works }
        as: order
        answer: { status: pending_approval, result: null, approval_url: "~https://example.com/approve/gate-pending-" }
      - pending: {}
        answer:
          - pending_id: $order.pending_id
            execution_id: $order.execution_id
            tool: orders.create
            args: { total: 12500 }
            fingerprint: $order.fingerprint
            rule: large
            message: Order up to 12,500?
            choices: [approve, reject]
            actor_id: buyer
            on_behalf_of: lee
            rationale: stock is low
            requested_approver: null
      - { resume: *resume, answer: { status: pending_approval } }
      - { wait: { execution_id: $order.execution_id }, answer: { status: pending_approval } }
      - { decide: *approval, answer: { outcome: approved, execution_id: $order.execution_id, answer_recorded: true } }
      - { wait: { execution_id: $order.execution_id }, answer: { status: approved, approval_url: null } }
      - { executions: { status: approved, agent: buyer }, answer: [{ execution_id: $order.execution_id }] }
      - { resume: *resume, ran: [{ total: 12500 }], answer: &done { status: succeeded, result: { order_id: 7 } } }
      - { resume: *resume, answer: *done, unchanged: true }
      - { pending: {}, answer: [] }
      - audit: { execution_id: $order.execution_id }
        answer:
          entries:
            - { event_type: pending_created }
            - { event_type: approval_decided, detail: { approver_id: ana, deciding_principal: ana, approver_binding: principal } }
            - { event_type: call_claimed }
            - { event_type: call_completed }

  - name: a rejected call does not run, and the agent is told why
    steps:
      - { submit: *large, as: order }
      - { decide: { <<: *approval, decision: " Reject ", reason: too dear }, answer: { decision: reject, outcome: rejected } }
      - { resume: *resume, answer: { status: rejected, code: approval_rejected, message: "~too dear" } }

  - name: nobody answers, so nothing runs and nobody is named
    steps:
      - { submit: *large, as: order }
      - { after_ms: 3599999, pending: {}, as: open, answer: [{ expired: false }] }
      - { after_ms: 1, resume: *resume, answer: { status: expired, code: approval_timeout } }
      - after_ms: 15000
        decide: *approval
        unchanged: true
        error: { code: expired, details: { answer_recorded: false, expired_at: $open.0.deadline_at_ms, overdue_ms: 15000 } }
      - gate: { pending_id: $order.pending_id }
        answer: { status: expired, settlement: { resolved_by: timeout, approver_id: null, choice: null } }
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: gate_expired, timestamp_ms: $open.0.deadline_at_ms }] } }

  - name: an approval that is not used in time lapses
    steps:
      - { submit: *large, as: order }
      - decide: *approval
      - { after_ms: 600000, resume: *resume, answer: { status: failed, code: approval_expired } }
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: approval_lapsed }] } }

  - name: without a key, the same call finds the execution that waits, and runs it once approved
    steps:
      - { submit: *large, as: order }
      - { submit: { <<: *large, args: { total: 12500.0 } }, answer: { execution_id: $order.execution_id }, unchanged: true }
      - { submit: { <<: *large, origin: { identity: other } }, answer: &another { execution_id: { $not: $order.execution_id } } }
      - { submit: { <<: *large, context: { ticket: 1 } }, answer: *another }
      - { submit: { <<: *large, on_behalf_of: kim }, answer: *another }
      - decide: *approval
      - { run: { <<: *large, args: { total: 99999 }, does: *works }, answer: { status: pending_approval } }
      - { run: { <<: *large, does: *works }, ran: [{ total: 12500 }], answer: { execution_id: $order.execution_id } }
      - { run: { <<: *large, does: *works }, answer: { <<: *another, status: pending_approval } }

  - name: a replayed step gets its recorded answer, and the waiting call still waits
    steps:
      - { submit: &a { <<: *large, idempotency_key: a }, as: order }
      - { submit: &b { <<: *large, idempotency_key: b }, as: other }
      - decide: *approval
      - { run: { <<: *a, does: *works }, ran: [{}] }
      - { run: { <<: *a, does: *works }, answer: { status: succeeded, result: { order_id: 7 } } }
      - { run: { <<: *b, does: *works }, answer: { status: pending_approval, pending_id: $other.pending_id } }

  - name: one key for other arguments is another gate
    steps:
      - submit: { <<: *large, idempotency_key: call_0 }
      - submit: { <<: *large, args: { total: 2000 }, idempotency_key: call_0 }
      - { pending: {}, answer: [{ args: { total: 12500 } }, { args: { total: 2000 } }] }

  - name: a key is honoured for seven days
    steps:
      - { run: &keyed { <<: *small, idempotency_key: k, does: *works }, ran: [{}], as: order }
      - { after_ms: 604799999, run: *keyed, answer: { execution_id: $order.execution_id } }
      - { after_ms: 1, status: { execution_id: $order.execution_id }, error: unknown_execution_id }
      - { run: *keyed, ran: [{}] }
      - { after_ms: 3600000, sweep: {} }
      - { after_ms: 3600000, gating_state_snapshot: {}, answer: { $lacks: '\"submitted_at_ms\":1893499200000' } }

  - name: a clock that jumps ahead and recovers forgets nothing
    steps:
      - { run: *keyed, ran: [{}], as: order }
      - { after_ms: 31536000000, sweep: {} }
      - { after_ms: 1000, executions: {}, answer: [] }
      - { after_ms: -31536000000, run: *keyed, answer: { execution_id: $order.execution_id, status: succeeded } }
      - { submit: *large, as: order }
      - { after_ms: 1000, decide: *approval, answer: { outcome: approved } }

  - name: an approval that the store does not hold runs nothing
    steps:
      - { submit: *large, as: order }
      - { resume: { execution_id: gate-execution-00000000000000000000000000000000-1, does: *works }, error: unknown_execution_id }
      - { resume: { execution_id: approved, does: *works }, error: unknown_execution_id }
      - { complete: { execution_id: $order.execution_id, token: forged }, error: invalid_token, unchanged: true }

  - name: a claim succeeds once, and its token completes it once
    steps:
      - { submit: *small, as: order, answer: { status: approved } }
      - { claim: { execution_id: $order.execution_id, tool: cache.put }, error: invalid_request, unchanged: true }
      - { claim: { execution_id: $order.execution_id }, as: claim, answer: { status: running, args: { total: 5 }, renew_after_ms: 20000 } }
      - { claim: { execution_id: $order.execution_id }, answer: { status: running, token: null, args: null }, unchanged: true }
      - { cancel: { execution_id: $order.execution_id }, error: wrong_status }
      - { complete: { <<: *claimed, token: guess }, error: invalid_token }
      - { complete: { <<: *claimed, result: { order_id: 1 } }, answer: { status: succeeded } }
      - { complete: { <<: *claimed, error: { message: no, code: x } }, answer: { status: succeeded, result: { order_id: 1 } }, unchanged: true }

  - name: a tool's own error is a failure, and any other is one only for a read
    steps:
      - run: { <<: *small, does: { raises: { code: no_stock, message: none left } } }
        ran: [{}]
        answer: { status: failed, code: no_stock, message: none left }
      - run: { tool: inventory.list, args: {}, agent: buyer, does: *times_out }
        ran: [{}]
        answer: { status: failed, code: tool_error, message: timed out }
      - { submit: *small, as: order }
      - { claim: { execution_id: $order.execution_id }, as: claim }
      - { complete: { <<: *claimed, error: { message: connection refused, status: failed } }, answer: { status: failed } }

  - name: a write that may have happened is not sent again until it is reconciled
    steps:
      - { submit: { <<: *small, idempotency_key: earlier }, as: earlier }
      - run: { <<: *small, idempotency_key: one, does: *times_out }
        as: order
        ran: [{}]
        answer: { status: unknown, message: "~`reconcile`" }
      - { run: { <<: *small, idempotency_key: two, does: *works }, answer: &same { status: unknown, execution_id: $order.execution_id } }
      - { resume: { execution_id: $earlier.execution_id, does: *works }, answer: *same }
      - { after_ms: 31536000000, run: { <<: *small, does: *works }, answer: *same }
      - { executions: { status: unknown }, answer: [{ args: { total: 5 } }] }
      - { reconcile: { execution_id: $order.execution_id, status: failed, by: ana }, answer: { status: failed, code: reconciled } }
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: call_reconciled, detail: { deciding_principal: ana } }] } }
      - { run: { <<: *small, idempotency_key: two, does: *works }, ran: [{}], as: again }
      - { reconcile: { execution_id: $again.execution_id, status: failed }, error: wrong_status, unchanged: true }

  - name: an idempotent tool may be sent again
    steps:
      - { run: { tool: cache.put, args: {}, agent: buyer, does: *times_out }, ran: [{}], answer: { status: unknown } }
      - { run: { tool: cache.put, args: {}, agent: buyer, does: *works }, ran: [{}], answer: { status: succeeded } }

  - name: a lease that is not renewed ends unknown, and the late report settles it
    steps:
      - { submit: *small, as: order }
      - { claim: { execution_id: $order.execution_id }, as: claim }
      - { after_ms: 59000, renew: *claimed, answer: { status: running } }
      - { after_ms: 59999, status: { execution_id: $order.execution_id }, answer: { status: running } }
      - { after_ms: 1, sweep: {}, answer: { lapsed: [{ status: unknown, code: lease_expired }] } }
      - { renew: *claimed, answer: { status: unknown } }
      - { complete: { <<: *claimed, result: { order_id: 3 } }, answer: { status: succeeded } }
      - { reconcile: { execution_id: $order.execution_id, status: failed }, answer: { status: succeeded } }
      - audit: { limit: 3 }
        answer: { entries: [{ event_type: claim_lapsed }, { event_type: call_completed }, { event_type: late_report, detail: { reported: failed } }] }

  - name: a person's finding stands against a later report
    steps:
      - { submit: *small, as: order }
      - { claim: { execution_id: $order.execution_id }, as: claim }
      - after_ms: 60000
        reconcile: { execution_id: $order.execution_id, status: succeeded, result: { order_id: 9, margin: 1 } }
      - complete: { <<: *claimed, error: { message: no, code: x } }
        answer: { status: succeeded, result: { $exactly: { order_id: 9 } } }
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: late_report, outcome: succeeded }] } }

  - name: a result that cannot be kept does not make a call fail
    steps:
      - run: { <<: *small, does: { returns: { order_id: { $float: NaN } } } }
        ran: [{}]
        answer: { status: succeeded, result: null, code: result_not_stored, message: "~order_id" }

  - name: a waiting or approved call can be cancelled
    steps:
      - { submit: *large, as: order }
      - { cancel: &cancel { execution_id: $order.execution_id, by: lee }, answer: &cancelled { status: rejected, code: cancelled } }
      - { cancel: *cancel, answer: *cancelled, unchanged: true }
      - { decide: *approval, error: already_settled, unchanged: true }
      - { submit: *large, as: order }
      - decide: *approval
      - { cancel: *cancel, answer: *cancelled }
      - { resume: *resume, answer: *cancelled }
      - { submit: *large, as: order }
      - { cancel_gate: { pending_id: $order.pending_id }, answer: { status: cancelled } }
      - { resume: *resume, answer: *cancelled }

  - name: an agent sees only its own executions, and lists come in pages
    steps:
      - { submit: *large, as: order }
      - { submit: { <<: *large, agent: other }, as: other }
      - { status: { execution_id: $order.execution_id, agent: buyer }, answer: { status: pending_approval } }
      - { status: { execution_id: $order.execution_id, agent: other }, error: unknown_execution_id }
      - { executions: { agent: other, limit: 1 }, answer: [{ execution_id: $other.execution_id }] }
      - { executions: { after_execution_id: $order.execution_id }, answer: [{ agent: other }] }
      - { pending: { limit: 1 }, answer: [{ pending_id: $order.pending_id }] }
      - { pending: { after_pending_id: $order.pending_id }, answer: [{ pending_id: $other.pending_id }] }
      - { pending: { after_pending_id: first }, error: invalid_request }

  - name: hidden characters are shown to the approver as text
    policy: "rules: [{ tool: say, effect: require_approval, gate: { message: 'Say {{ args.text }}?' } }]"
    steps:
      - submit: { tool: say, args: { text: &tricky "a\u202eb\e[2J\n<script>{{ agent }}" }, agent: bot, rationale: "\u202e" }
      - pending: {}
        answer:
          - args: { text: *tricky }
            message: 'Say a\u202eb\u001b[2J\n<script>{{ agent }}?'
            args_display: '{"text":"a\u202eb\u001b[2J\n<script>{{ agent }}"}'
            rationale: '\u202e'

  - name: a message that lacks a value opens no gate
    policy: "rules: [{ tool: say, effect: require_approval, gate: { message: '{{ args.text }}' } }]"
    steps:
      - { submit: { tool: say, args: {}, agent: bot }, answer: { status: denied, code: message_failed, message: "~args.text" } }
      - { pending: {}, answer: [] }

  - name: a secret is masked in every view, yet bound by the fingerprint and given to the tool
    policy: |
      tools: { login: { secret: [config.password] } }
      rules: [{ tool: login, effect: require_approval, gate: { message: "Log in with {{ args.config }}?" } }]
    open: { notify: { returns: null } }
    steps:
      - submit: { tool: login, args: { config: { password: hunter2, user: root } }, agent: bot, rationale: try hunter2 }
        as: order
        notified: [&hidden { $lacks: hunter2 }]
      - submit: { tool: login, args: { config: { password: other, user: root } }, agent: bot }
        notified: [{}]
        answer: { fingerprint: { $not: $order.fingerprint } }
      - { pending: { limit: 1 }, answer: [{ <<: *hidden, args: { config: { password: "[secret]", user: root } } }] }
      - { decide: { <<: *approval, reason: hunter2 is right }, answer: *hidden }
      - resume: { execution_id: $order.execution_id, does: { raises: { code: refused, message: hunter2 is wrong } } }
        ran: [{ config: { password: hunter2 } }]
        answer: { message: "[secret] is wrong" }
      - { executions: {}, answer: *hidden }
      - { gate: { pending_id: $order.pending_id }, answer: *hidden }
      - { audit: {}, answer: *hidden }

  - name: a secret stays masked inside JSON text, as a key, and under a misspelt tool
    policy: |
      tools:
        login: { secret: [config.password] }
        pay:
          secret: [orders.cards]
          input:
            properties:
              orders:
                items:
                  properties: { cards: { required: [main], additionalProperties: { type: number } } }
      rules: [{ tool: [login, pay], effect: require_approval }]
    steps:
      - submit: { tool: login, args: '{"config": {"password": "hunter2"}}', agent: bot, rationale: try hunter2 }
      - submit: { tool: login, args: { config: '{"password": "hunter2"}' }, agent: bot }
      - { pending: {}, answer: [{ args: "[secret]", rationale: "try [secret]" }, { args: { config: "[secret]" } }] }
      - submit: { tool: login, args: { config: 4111, config.password: hunter2, config.user: root }, agent: bot }
        as: flat
      - gate: { pending_id: $flat.pending_id }
        answer: { args: { config: "[secret]", config.password: "[secret]", config.user: root } }
      - submit: { tool: logn, args: { config: { password: hunter2 } }, agent: bot, rationale: try hunter2 }
      - submit: { tool: pay, args: { orders: [{ cards: { main: 1, hunter2: 2 } }] }, agent: bot, rationale: try hunter2 }
      - submit: { tool: pay, args: { orders: [{ cards: { hunter2: much } }] }, agent: bot }
        answer:
          input_errors:
            - { path: /orders/0/cards, code: type, message: something in the secret `orders.0.cards` is not valid }
            - { path: /orders/0/cards/main, code: required }
      - { submit: { tool: pay, args: { orders: [{ cards: { hunter2: { $float: NaN } } }] }, agent: bot }, answer: *hidden }
      - { submit: { tool: pay, args: { orders.cards: { hunter2: { $float: NaN } } }, agent: bot }, answer: *hidden }
      - { executions: {}, answer: *hidden }
      - { audit: {}, answer: *hidden }

  - name: a rationale is not kept when an unlisted agent misspells a tool
    policy: |
      tools: { login: { secret: [password] } }
      agents: { bot: {} }
      rules: [{ tool: login, effect: allow }]
    steps:
      - submit: { tool: logn, args: { password: hunter2 }, agent: stranger, rationale: try hunter2 }
        answer: { code: unknown_agent }
      - { executions: {}, answer: [{ rationale: null }] }

  - name: an outcome is put into words for a model
    steps:
      - { submit: { <<: *small, tool: nothing }, as: refused }
      - { advise: { outcome: $refused }, answer: { text: "~did not run", edit_notice: null } }
      - { advise: { outcome: { status: done } }, error: invalid_request }

  - name: misuse is an error that names the field
    steps:
      - { submit: { <<: *small, agent: " " }, error: { code: invalid_request, message: "~`agent`" }, unchanged: true }
      - { submit: { <<: *small, idempotency_key: "" }, error: { code: invalid_request, message: "~`idempotency_key`" } }
      - { submit: { <<: *small, origin: { identty: x } }, error: { code: invalid_request, message: "~`identty`" } }
      - { executions: { status: done }, error: { code: invalid_request, message: "~`status`" } }
      - close: {}
      - { pending: {}, error: closed }

  - name: a claim may name its tool, and only a held call is audited as risky
    policy: "rules: [{ tool: pay, effect: require_approval }, { tool: note, effect: allow }]"
    steps:
      - { submit: { tool: note, args: {}, agent: bot }, as: call }
      - { submit: { tool: pay, args: {}, agent: bot } }
      - { audit: {}, answer: { entries: [{ risk_tier: r0 }, { risk_tier: r3 }] } }
      - { claim: { execution_id: $call.execution_id, tool: note }, answer: { status: running } }

  - name: refused arguments keep their rationale only where no field is secret
    policy: |
      tools:
        login: { secret: [password], input: { required: [user] } }
        note: { input: { required: [text] } }
      rules: [{ effect: allow }]
    steps:
      - submit: { tool: login, args: { password: hunter2 }, agent: bot, rationale: try hunter2 }
      - submit: { tool: note, args: {}, agent: bot, rationale: to remember }
      - { executions: {}, answer: [{ rationale: null }, { rationale: to remember }] }

  - name: a waiting call does not hide its twin whose outcome is unknown
    policy: "rules: [{ effect: require_approval }]"
    steps:
      - { submit: &twin { tool: pay, args: {}, agent: bot, idempotency_key: one }, as: first }
      - { submit: { <<: *twin, idempotency_key: two } }
      - decide: { pending_id: $first.pending_id, approver_id: ana, decision: approve }
      - { resume: { execution_id: $first.execution_id, does: { raises: { message: timed out } } }, ran: [{}], answer: { status: unknown } }
      - { submit: { <<: *twin, idempotency_key: two }, answer: { status: unknown } }

  - name: a message can name who calls what for whom, and a held call stays risky when it runs
    policy: |
      rules: [{ effect: require_approval, gate: { message: "{{ agent }} {{ tool }} {{ on_behalf_of }}" } }]
    steps:
      - { submit: { tool: pay, args: {}, agent: bot, on_behalf_of: lee }, as: call }
      - { pending: {}, answer: [{ message: bot pay lee }] }
      - decide: { pending_id: $call.pending_id, approver_id: ana, decision: approve }
      - claim: { execution_id: $call.execution_id }
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: call_claimed, risk_tier: r3 }] } }

  - name: a result is whole only if it is all that the tool returned
    steps:
      - run: { tool: inventory.list, args: {}, agent: buyer, does: { returns: '{"sku": 1}' } }
        ran: [{}]
        answer: { result: '{"sku": 1}', is_whole: true }
      - { run: { <<: *small, does: { returns: { order_id: 7 } } }, ran: [{ total: 5 }], answer: { is_whole: false } }
      - { run: { tool: cache.put, args: {}, agent: buyer, does: *times_out }, ran: [{}], as: lost, answer: { is_whole: false } }
      - reconcile: { execution_id: $lost.execution_id, status: succeeded, result: 1 }
        answer: { result: 1, is_whole: false }

  - name: output cuts JSON in a string, even with half an emoji in it
    steps:
      - run: { <<: *small, does: { returns: '{"order_id": ["\ud83d\ude00", "\uD83D", "\\ud83d"], "margin": 0.4}' } }
        ran: [{ total: 5 }]
        answer: { result: { $exactly: { order_id: [😀, "\ufffd", '\ud83d'] } } }

  - name: a result with no fields for output to pick says so, and is not repeated
    steps:
      - run: { <<: *small, does: { returns: order 4321 not found } }
        ran: [{ total: 5 }]
        answer: { $lacks: order 4321, status: succeeded, result: null, code: result_not_stored, message: ~`output` fields }
      - { run: { <<: *small, does: { returns: null } }, ran: [{ total: 5 }], answer: { status: succeeded, code: null } }

  - name: a model's id for a call names one execution, within its conversation and turn
    steps:
      - submit: &named { <<: *small, origin: { identity: lee, conversation_id: a }, tool_call: { id: call_0 } }
        as: first
        answer: { status: approved }
      - { submit: *named, answer: &first { execution_id: $first.execution_id } }
      - { submit: { <<: *named, tool_call: { id: call_0, turn: 0 } }, answer: *first }
      - submit: { <<: *named, tool_call: { id: call_0, turn: 1 } }
        answer: &other { execution_id: { $not: $first.execution_id } }
      - { submit: { <<: *named, tool_call: { id: call_1 } }, answer: *other }
      - { submit: { <<: *named, origin: { identity: lee, conversation_id: b } }, answer: *other }
      - { submit: { <<: *named, origin: { identity: kim, conversation_id: a } }, answer: *other }
      - { submit: { <<: *named, idempotency_key: k }, error: invalid_request }
      - { submit: { <<: *named, tool_call: { id: "" } }, error: invalid_request }

  - name: a tool that paused starts again as a new call, which runs once
    steps:
      - run: { <<: *small, idempotency_key: k, does: { raises: { message: wait, code: tool_paused } } }
        ran: [{ total: 5 }]
        answer: { status: failed, code: tool_paused }
      - { run: &again { <<: *small, idempotency_key: k, does: *works }, ran: [{ total: 5 }], as: second }
      - { run: *again, answer: { status: succeeded, execution_id: $second.execution_id } }

  - name: a pause that may have had an effect is replayed like any unknown call
    steps:
      - { submit: &put { tool: cache.put, args: {}, agent: buyer, idempotency_key: k }, as: order }
      - { claim: { execution_id: $order.execution_id }, as: claim }
      - complete: { <<: *claimed, error: { message: wait, code: tool_paused, status: unknown } }
      - { submit: *put, answer: { status: unknown, execution_id: $claim.execution_id } }
