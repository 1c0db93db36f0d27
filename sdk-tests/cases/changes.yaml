policy: "rules: [{ id: held, tool: pay, effect: require_approval }]"
open: {}

shared:
  - &pay { tool: pay, args: { amount: 5 }, agent: buyer, on_behalf_of: lee }
  - &approval { pending_id: $call.pending_id, approver_id: ana, decision: approve }
  - &resume { execution_id: $call.execution_id, does: { returns: 1 } }

cases:
  - name: a quorum raised after approval does not run on the old approval
    steps:
      - { submit: *pay, as: call }
      - decide: *approval
      - { submit: { <<: *pay, idempotency_key: k }, as: waiting }
      - { parse: { text: "rules: [{ id: held, tool: pay, effect: require_approval, gate: { quorum: 2 } }]" }, as: new }
      - set_policy: { by: sam }
        answer: { version: $new.version, cancelled: [$call.execution_id, $waiting.execution_id] }
      - { policy: {}, answer: { version: $new.version } }
      - { resume: *resume, answer: { status: rejected, code: policy_changed } }
      - { gate: { pending_id: $waiting.pending_id }, answer: { status: cancelled, settlement: { code: policy_changed } } }
      - audit: { limit: 3 }
        answer: { entries: [{ event_type: policy_changed, actor_id: sam }, { event_type: cancelled }, { event_type: cancelled }] }

  - name: a new comment is no new policy
    steps:
      - submit: *pay
      - parse: { text: "# held\nrules: [{ id: held, tool: pay, effect: require_approval }]" }
      - { set_policy: {}, answer: { cancelled: [] } }

  - name: with recheck, a call stays if its rule and gate do, and bindings apply as they stand now
    policy: |
      defaults: { on_policy_change: recheck }
      approvers: { finance: { subjects: [ana] } }
      rules:
        - { id: pay, tool: pay, effect: require_approval, gate: { approvers: [finance] } }
        - { id: mail, tool: mail, effect: require_approval }
        - { id: wipe, tool: wipe, effect: require_approval }
        - { id: sync, tool: sync, effect: require_approval }
    steps:
      - { submit: *pay, as: call }
      - { submit: { <<: *pay, tool: mail }, as: mail }
      - { submit: { <<: *pay, tool: wipe }, as: wipe }
      - { submit: { <<: *pay, tool: sync }, as: sync }
      - parse:
          text: |
            defaults: { on_policy_change: recheck }
            approvers: { finance: { subjects: [raj] } }
            tools: { sync: { lease_seconds: 5 } }
            rules:
              - { tool: wipe, when: { args.amount: 5 }, effect: deny }
              - { id: pay, tool: pay, effect: require_approval, gate: { approvers: [finance] } }
              - { id: mail, tool: mail, effect: require_approval, gate: { quorum: 2 } }
              - { id: wipe, tool: wipe, effect: require_approval }
              - { id: sync, tool: sync, effect: require_approval }
      - { set_policy: {}, answer: { cancelled: [$mail.execution_id, $wipe.execution_id, $sync.execution_id] } }
      - { status: { execution_id: $sync.execution_id }, answer: { code: tool_version_changed } }
      - { decide: *approval, error: approver_mismatch }
      - decide: { <<: *approval, approver_id: raj }
      - { resume: *resume, ran: [{ amount: 5 }] }

  - name: a changed tool cancels its calls, and the same definition again does not
    steps:
      - register_tool: &tool { name: pay, input: { properties: { amount: { type: number } } } }
      - { audit: {}, answer: { entries: [{ event_type: tool_registered, detail: { name: pay } }] } }
      - { submit: *pay, as: call }
      - { register_tool: *tool, answer: { cancelled: [] }, unchanged: true }
      - { register_tool: { name: other }, answer: { cancelled: [] } }
      - { register_tool: { <<: *tool, description: Pays twice. }, answer: { cancelled: [$call.execution_id] } }
      - { resume: *resume, answer: { status: rejected, code: tool_version_changed } }

  - name: registered tools outlast a change of policy
    steps:
      - register_tool: *tool
      - parse: { text: "rules: [{ tool: pay, effect: allow }]" }
      - set_policy: {}
      - { submit: { <<: *pay, args: { amount: x } }, answer: { code: invalid_arguments } }

  - name: switching off ends waiting and approved calls for good, and leaves running ones
    steps:
      - { submit: *pay, as: call }
      - { set_enabled: { enabled: false, agent: someone }, answer: { cancelled: [] } }
      - { set_enabled: { enabled: false, tool: pay }, answer: { cancelled: [$call.execution_id] } }
      - set_enabled: { enabled: true, tool: pay }
      - { resume: *resume, answer: { status: rejected, code: tool_disabled } }
      - { submit: *pay, as: call }
      - decide: *approval
      - set_enabled: { enabled: false, person: lee }
      - { resume: *resume, answer: { status: rejected, code: person_disabled } }
      - { submit: { <<: *pay, on_behalf_of: kim }, as: call }
      - set_enabled: { enabled: false, agent: buyer }
      - { resume: *resume, answer: { status: rejected, code: agent_disabled } }
      - { submit: { tool: pay, args: {}, agent: second }, as: call }
      - decide: *approval
      - { claim: { execution_id: $call.execution_id }, as: claim }
      - { submit: { tool: pay, args: {}, agent: third }, as: call }
      - { set_enabled: { enabled: false }, answer: { cancelled: [$call.execution_id] } }
      - { resume: *resume, answer: { status: rejected, code: gateway_disabled } }
      - { complete: { execution_id: $claim.execution_id, token: $claim.token }, answer: { status: succeeded } }

  - name: a claim checks the versions again
    steps:
      - { submit: *pay, as: call }
      - decide: *approval
      - { gating_state_snapshot: {}, as: state }
      - open: { snapshot: { $edit: { of: $state, replace: require_approval, with: allow, seal: true } } }
      - { resume: *resume, answer: { status: failed, code: policy_changed } }
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: claim_refused }] } }
