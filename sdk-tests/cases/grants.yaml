policy: "rules: [{ tool: pay, effect: allow }]"
open: {}

shared:
  - &claimed { execution_id: $claim.execution_id, token: $claim.token }
  - &right { grant: $grant, key: $key, tool: pay, args: { amount: 5 } }

cases:
  - name: a grant holds for one call, for a minute
    steps:
      - { submit: { tool: pay, args: { amount: 5 }, agent: buyer }, as: call }
      - { grant: { execution_id: $call.execution_id, token: none }, error: invalid_token }
      - { claim: { execution_id: $call.execution_id }, as: claim }
      - { grant: *claimed, as: grant }
      - { grant_key: {}, as: key, answer: { kty: OKP, crv: Ed25519 } }
      - { audit: { limit: 1 }, answer: { entries: [{ event_type: grant_issued }] } }
      - verify_grant: *right
        answer: { execution_id: $call.execution_id, tool: pay, fingerprint: $call.fingerprint, iat: 1893499200, exp: 1893499260 }
      - verify_grant: { grant: $grant, key: $key, tool: pay, fingerprint: $call.fingerprint, execution_id: $call.execution_id }
      - { verify_grant: { grant: $grant, key: $key, tool: pay }, error: invalid_request }
      - { verify_grant: { <<: *right, args: { amount: 6 } }, error: { code: invalid_grant, message: ~arguments } }
      - { verify_grant: { <<: *right, tool: wire }, error: { code: invalid_grant, message: ~tool } }
      - { verify_grant: { <<: *right, execution_id: other }, error: { code: invalid_grant, message: ~execution } }
      - { verify_grant: { <<: *right, grant: { $edit: { of: $grant, replace: .eyJh, with: .eyJi } } }, error: invalid_grant }
      - { verify_grant: { <<: *right, grant: eyJhbGciOiJub25lIn0.e30. }, error: invalid_grant }
      - { after_ms: 59999, verify_grant: *right }
      - { after_ms: 1, verify_grant: *right, error: { code: invalid_grant, message: ~expired } }
      - complete: *claimed
      - { grant: *claimed, error: wrong_status }

  - name: a snapshot holds no key
    steps:
      - { grant_key: {}, as: key }
      - { gating_state_snapshot: {}, as: state }
      - open: { snapshot: $state }
      - { grant_key: {}, answer: { x: { $not: $key.x } } }
