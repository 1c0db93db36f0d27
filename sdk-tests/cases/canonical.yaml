cases:
  - name: key order, escapes and number spellings have one form
    steps:
      - canonicalize: { value: { b: [1.0, { $float: "-0" }, 1e-7, { $float: "1e21" }], a: "\u00e9\n\u001f/" } }
        answer: '{"a":"é\n\u001f/","b":[1,0,1e-7,1e+21]}'
      - fingerprint: { value: {} }
        answer: 44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a

  - name: keys are in UTF-16 order
    steps:
      - canonicalize: { value: { "\ufb33": 1, "😀": 2, "10": 3, "9": 4 } }
        answer: "{\"10\":3,\"9\":4,\"😀\":2,\"\ufb33\":1}"

  - name: text is as sent, unless it is normalized
    steps:
      - canonicalize: { value: { "e\u0301": "  x\u037e\n" } }
        answer: "{\"e\u0301\":\"  x\u037e\\n\"}"
      - canonicalize: { value: { "e\u0301": "\u0085 x\u037e\n", bom: "\ufeffy" }, normalize: true }
        answer: "{\"bom\":\"\ufeffy\",\"é\":\"x;\"}"
      - canonicalize: { value: { "e\u0301": 1, "é": 2 }, normalize: true }
        error: { code: invalid_arguments, details: { input_errors: [{ code: duplicate_key }] } }

  - name: an integer is kept or refused, and never rounded
    steps:
      - { fingerprint: { value: 9007199254740992 }, as: even }
      - { fingerprint: { value: 9007199254740993 }, answer: { $not: $even } }
      - { canonicalize: { value: { $integer: "18446744073709551615" } }, answer: "18446744073709551615" }
      - { canonicalize: { value: { $integer: "1000000000000000000000" } }, answer: "1e+21" }
      - canonicalize: { value: [{ $integer: "18446744073709551617" }] }
        error: { details: { input_errors: [{ path: /0, code: inexact_integer }] } }

  - name: what JSON cannot hold is refused, all at once and in one order
    steps:
      - canonicalize: { value: { z: { $float: NaN }, a: [{ $utf16: [55357] }], m: { $float: Infinity } } }
        error:
          code: invalid_arguments
          details:
            input_errors:
              - { path: /a/0, code: lone_surrogate }
              - { path: /m, code: not_finite }
              - { path: /z, code: not_finite }

  - name: __proto__ and constructor are ordinary keys, in and out
    policy: "rules: [{ tool: echo, effect: allow }]"
    open: {}
    steps:
      - canonicalize: { value: &odd { __proto__: { x: 1 }, constructor: 2 } }
        answer: '{"__proto__":{"x":1},"constructor":2}'
      - run: { tool: echo, args: *odd, agent: a, does: { returns: *odd } }
        ran: [{ $exactly: *odd }]
        answer: { result: { $exactly: *odd } }

  - name: large integers and padded text reach the tool intact
    policy: "rules: [{ tool: write_file, effect: allow }]"
    open: {}
    steps:
      - run:
          tool: write_file
          args: &exact { odd: 9007199254740993, even: 9007199254740992, content: "  x\n" }
          agent: a
          does: { returns: [9007199254740993] }
        ran: [{ $exactly: *exact }]
        answer: { result: [9007199254740993] }

  - name: raw JSON is read strictly
    policy: "rules: [{ tool: pay, effect: allow }]"
    steps:
      - { check: { tool: pay, args: { n: 1, s: é } }, as: plain }
      - check: { tool: pay, args_json: ' { "s": "\u00e9", "n": 1.0 }' }
        answer: { effect: allow, fingerprint: $plain.fingerprint }
      - check: { tool: pay, args_json: '{"n":1,"n":900}' }
        answer: { effect: deny, code: invalid_arguments, input_errors: [{ path: /n, code: duplicate_key }] }
      - check: { tool: pay, args_json: '{"s":"\ud83d"}' }
        answer: { effect: deny, input_errors: [{ code: lone_surrogate }] }
      - check: { tool: pay, args_json: '{"n":NaN}' }
        answer: { effect: deny, code: invalid_arguments }
      - check: { tool: pay, args_json: '{"n":1} x' }
        answer: { effect: deny, input_errors: [{ code: invalid_json, message: "~line 1, column 9" }] }
      - check:
          tool: pay
          args_json: "{\"a\":\
            [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[\
            [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[["
        answer: { effect: deny, input_errors: [{ code: too_deep, message: "~128" }] }
