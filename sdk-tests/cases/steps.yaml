policy: |
  steps:
    fetch: {}
    plain: { trust: human_reviewed }
    ship:
      trust: human_confirmed
      abort_unless: ship
      abort_message: The order was held.
      gate:
        choices: [ship, hold]
        owner: "@ana"
        message: "Ship order {{ order.id }}?"
        resolution_messages: { ship: Shipping now., hold: Held. }
        timeout_seconds: 3600
        on_expiry: settle_default
        default_choice: hold
        reminder_seconds: 900
        reminder_max: 2
    publish: { trust: human_confirmed, gate: { timeout_seconds: 60, on_expiry: abort } }
    review: { trust: human_confirmed, gate: { timeout_seconds: 60, reminder_seconds: 30 } }
    send:
      trust: human_confirmed
      prompt: "Send {{ draft }}?"
      input_schema: { properties: { choice: { enum: [send, discard] } } }
open: {}

shared:
  - &ship { run_id: r1, step: ship, preview: { boxes: 2 }, values: { order: { id: 4417 } } }
  - &answer { pending_id: $gate.pending_id, approver_id: zed }

cases:
  - name: a gate holds its settings, and asking again gives the same gate or its settlement
    steps:
      - open_gate: *ship
        as: gate
        answer:
          { status: open, subject: step, run_id: r1, step: ship, preview: { boxes: 2 }, choices: [ship, hold], owner: "@ana",
            message: Ship order 4417?, resolution_messages: { ship: Shipping now. }, deadline_at_ms: 1893502800000,
            on_expiry: settle_default, default_choice: hold, reminder_seconds: 900, reminder_max: 2, settlement: null }
      - { open_gate: { run_id: r1, step: ship }, answer: { $exactly: $gate }, unchanged: true }
      - { open_gate: { <<: *ship, run_id: r2 }, answer: { pending_id: { $not: $gate.pending_id } } }
      - { decide: { <<: *answer, decision: send }, error: { code: invalid_choice, message: "~`ship` or `hold`" }, unchanged: true }
      - { decide: { <<: *answer, decision: Ship }, error: invalid_choice }
      - { decide: { <<: *answer, decision: ship }, answer: { outcome: answered } }
      - open_gate: *ship
        answer:
          status: answered
          settlement: { choice: ship, approver_id: zed, resolved_by: person, resolution_message: Shipping now., guards: [{ passed: true }] }
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: step_answered, detail: { decision: ship } }] } }

  - name: trust decides whether a step stops, and a gate has fallbacks
    steps:
      - { open_gate: { run_id: r1, step: fetch }, answer: null, unchanged: true }
      - { open_gate: { run_id: r1, step: shp }, error: { code: unknown_step, message: "~`ship`" } }
      - open_gate: { run_id: r1, step: plain }
        answer: { choices: [approve, reject], message: null, deadline_at_ms: null, reminder_max: 3 }
      - open_gate: { run_id: r1, step: send, values: { draft: "one\ntwo {{ draft }}\u202e" } }
        answer: { choices: [send, discard], message: "Send one\ntwo {{ draft }}\\u202e?" }

  - name: a missing value stops the gate from opening
    steps:
      - { open_gate: { run_id: r1, step: ship }, error: { code: message_failed, message: "~order.id" }, unchanged: true }

  - name: every filter renders
    policy: |
      steps:
        s:
          trust: human_confirmed
          gate:
            message: |-
              {{ none | default: 'n/a' }} {{ word | upper }} {{ word | lower }} {{ items | count }}
              {{ items | pluck: 'name' | join: '+' }} {{ sum | round: 1 }} {{ sum | number_format: 2 }}
              {{ long | truncate: 5 }}
              {{ items | pluck: 'name' | bullets }}
    steps:
      - open_gate: { run_id: r, step: s, values: { word: Hi, items: [{ name: a }, { name: b }], sum: 1234.56, long: abcdefghij } }
        answer: { message: "~n/a HI hi 2\na+b 1234.6 1,234.56\nabcd" }

  - name: an open gate keeps the settings that it opened with
    steps:
      - { open_gate: *ship, as: gate }
      - parse: { text: "steps: { ship: { trust: human_confirmed, gate: { choices: [send, cancel] } } }" }
      - set_policy: {}
      - { decide: { <<: *answer, decision: send }, error: invalid_choice }
      - { decide: { <<: *answer, decision: hold }, answer: { outcome: aborted } }
      - { open_gate: { run_id: r2, step: ship }, answer: { choices: [send, cancel] } }

  - name: a guard aborts the run in the same write, and it opens no more gates
    steps:
      - { open_gate: { run_id: r1, step: plain }, as: sibling }
      - { open_gate: *ship, as: gate }
      - decide: { <<: *answer, decision: hold }
        answer: { outcome: aborted, settlement: { guards: [{ passed: false, abort_message: The order was held. }] } }
      - { gate: { pending_id: $sibling.pending_id }, answer: { status: cancelled, settlement: { code: run_aborted } } }
      - { open_gate: { run_id: r1, step: review }, error: run_aborted, unchanged: true }
      - { after_ms: 31536000000, open_gate: { run_id: r1, step: fetch }, error: run_aborted }

  - name: reads only report an expiry, and a dry run says what it would do
    steps:
      - { open_gate: *ship, as: gate }
      - { after_ms: 3600000, pending: {}, answer: [{ expired: true }], unchanged: true }
      - { gate: { pending_id: $gate.pending_id }, answer: { status: open, expired: true } }
      - open_gate: { run_id: other, step: plain }
      - sweep: { dry_run: true }
        unchanged: true
        answer: &settled
          expired:
            - settlement: { choice: hold, resolved_by: timeout, approver_id: null, enacted_via: sweep, outcome: aborted,
                            settled_at_ms: $gate.deadline_at_ms, guards: [{ abort_message: The order was held. }] }
      - { sweep: {}, answer: *settled }

  - name: any operation on the run carries its expiry out
    steps:
      - { open_gate: { run_id: r1, step: publish }, as: gate }
      - { open_gate: { run_id: r2, step: publish }, as: other }
      - { after_ms: 60000, open_gate: { run_id: r1, step: plain }, error: run_aborted }
      - { gate: { pending_id: $gate.pending_id }, answer: { status: expired, settlement: { choice: null, outcome: aborted, enacted_via: open_gate } } }
      - { wait_for_gate: { pending_id: $other.pending_id }, answer: { settlement: { enacted_via: wait } } }

  - name: a late answer is not recorded, and succeeds only if it equals the default
    steps:
      - { open_gate: *ship, as: gate }
      - after_ms: 3641000
        decide: { <<: *answer, decision: ship }
        error: { code: expired, message: "~41 s", details: { answer_recorded: false, expired_at: $gate.deadline_at_ms, overdue_ms: 41000 } }
      - decide: { <<: *answer, decision: hold }
        unchanged: true
        answer: { answer_recorded: false, overdue_ms: 41000, settlement: { resolved_by: timeout, enacted_via: decide } }

  - name: a late answer to a gate that aborts is refused
    steps:
      - { open_gate: { run_id: r1, step: publish }, as: gate }
      - { after_ms: 60000, decide: { <<: *answer, decision: approve }, error: { code: expired, message: ~aborted } }

  - name: with no on_expiry, a gate stays open and takes a late answer
    steps:
      - { open_gate: { run_id: r1, step: review }, as: gate }
      - { after_ms: 61000, sweep: {}, answer: { expired: [], reminders: [], next_due_at_ms: null } }
      - { pending: {}, answer: [{ expired: true }] }
      - { decide: { <<: *answer, decision: APPROVE }, answer: { answer_recorded: true, outcome: answered } }

  - name: cancelling a step's gate aborts its run
    steps:
      - { open_gate: *ship, as: gate }
      - { cancel_gate: { pending_id: $gate.pending_id, by: sam }, answer: { status: cancelled, settlement: { outcome: aborted } } }
      - { cancel_gate: { pending_id: $gate.pending_id }, unchanged: true }

  - name: settings that could never work are refused at load
    policy: null
    steps:
      - parse:
          text: |
            steps:
              a: { trust: human_confirmd }
              b: { trust: engine_managed }
              c: { trust: human_confirmed, gate: { choices: [] } }
              d: { trust: human_confirmed, gate: { choices: ship } }
              e: { trust: human_confirmed, gate: { timeout_seconds: 0 } }
              f: { trust: human_confirmed, gate: { timeout_seconds: 1, on_expiry: skip } }
              g: { trust: human_confirmed, gate: { timeout_seconds: 1, on_expiry: settle_default } }
              h: { trust: human_confirmed, gate: { timeout_seconds: 1, on_expiry: settle_default, default_choice: cancel } }
              i: { trust: human_confirmed, gate: { reminder_seconds: 1, reminder_max: 1.5 } }
              j: { trust: human_confirmed, gate: { message: "{{ x | uper }}" } }
              k: { trust: human_confirmed, gate: { choises: [a] } }
        error:
          code: invalid_policy
          diagnostics:
            - { line: 2, suggestion: human_confirmed }
            - { line: 3, message: ~service }
            - { line: 4 }
            - { line: 5 }
            - { line: 6 }
            - { line: 7 }
            - { line: 8, message: ~default_choice }
            - { line: 9, text: cancel }
            - { line: 10 }
            - { line: 11, suggestion: upper }
            - { line: 12, suggestion: choices }

  - name: settings that do nothing are warnings, and so is an unknown gate key in a workflow
    policy: null
    steps:
      - parse:
          format: workflow
          text: |
            id: flow
            steps:
              a: { execution: auto, gate: { owner: ana } }
              b: { execution: auto, trust: human_confirmed, gate: { on_expiry: abort } }
              c: { execution: auto, trust: human_confirmed, gate: { default_choice: reject } }
              d: { execution: auto, trust: human_confirmed, gate: { timeout_seconds: 60, reminder_seconds: 90 } }
              e: { execution: agent, depends_on: [d], trust: human_confirmed, gate: { choises: [a] } }
        answer:
          warnings:
            - { line: 3, severity: warning }
            - { line: 4 }
            - { line: 5 }
            - { line: 6 }
            - { line: 7, suggestion: choices }
      - parse: { format: workflow, text: "steps: { g: { execution: guard, trust: human_confirmed } }" }
        error: invalid_policy
