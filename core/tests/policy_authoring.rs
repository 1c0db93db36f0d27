//! Explain, tests as data, lint and diff; and the examples and the reference, which use them.

#![allow(clippy::unwrap_used, reason = "these are tests")]

mod policy_support;

use gatewright_core::policy::{CallDiff, Policy};
use policy_support::*;
use serde_json::{Value, json};

const PAYMENTS: &str = "\
tools:
  pay:
    secret: [card]
    input:
      required: [total]
      properties: { total: { type: number }, fast: { default: false }, card: { properties: { pin: { type: integer } } } }
rules:
  - { id: other, tool: refund, effect: deny }
  - id: big
    when:
      args.total: { gt: 100 }
      any: [{ args.fast: true }, { args.card.pin: { starts_with: '1' } }]
    effect: require_approval
  - { id: rest, effect: allow }
  - { id: never, effect: deny }
";

#[test]
fn explain_shows_each_step_and_no_secret() {
    let found = json!(explain(
        &load(PAYMENTS),
        json!({"tool": "pay", "args": {"total": "500", "card": {"pin": "4321"}}})
    ));
    assert!(
        !found
            .to_string()
            .replace(found["verdict"]["fingerprint"].as_str().unwrap(), "")
            .contains("4321")
    );
    assert_eq!(found["verdict"]["rule"], "big");
    assert_eq!(
        found["conversions"],
        json!([{"path": "/total", "before": "\"500\"", "after": "500"}])
    );
    let columns = |rows: &Value, keys: &[&str]| -> Value {
        rows.as_array()
            .unwrap()
            .iter()
            .map(|row| keys.iter().map(|key| row[key].clone()).collect::<Value>())
            .collect()
    };
    assert_eq!(
        columns(&found["rules"], &["line", "result"]),
        json!([[8, "failed"], [9, "unsure"], [14, "passed"], [15, "not_reached"]])
    );
    let expected = json!([
        [0, 11, "args.total: {gt: 100}", "500", "passed", null],
        [0, 12, "any", null, "unsure", null],
        [1, 12, "args.fast: {eq: true}", null, "failed", "the schema's default, false, stands in"],
        [
            1,
            12,
            "args.card.pin: {starts_with: \"1\"}",
            "\"[secret]\"",
            "unsure",
            "`args.card.pin` is a number; send text"
        ],
    ]);
    assert_eq!(
        columns(
            &found["rules"][1]["tests"],
            &["depth", "line", "test", "value", "result", "reason"]
        ),
        expected
    );

    let refused = json!(explain(&load(PAYMENTS), json!({"tool": "pay"})));
    assert_eq!(
        columns(&refused["checks"], &["result"]),
        json!([["passed"], ["passed"], ["passed"], ["failed"], ["not_reached"]])
    );
}

#[test]
fn explain_shows_no_secret_under_a_name_that_only_looks_like_the_tools() {
    let policy = load("{defaults: {normalize: true}, tools: {pay: {secret: [pin]}}}");
    let found = json!(explain(&policy, json!({"tool": "Pay", "args": {"pin": " 4321 "}})));
    assert!(!found.to_string().contains("4321"), "{found}");
}

#[test]
fn tests_report_failures_and_unreached_rules() {
    let tests = "tests:
- {tool: refund, expect: {code: unknown_tool}}
- {name: small, tool: pay, args: {total: 1}, expect: {effect: allow, rule: big}}
- {tool: pay, args_json: '{\"total\":1,\"total\":2}', expect: deny}";
    let report = load(PAYMENTS).test(tests, None).unwrap();
    assert_eq!((report.passed, report.failed, report.results[1].line), (2, 1, 3));
    assert_eq!(
        report.results[1].failure.as_deref(),
        Some("expected the rule `big`, but got `rest`")
    );
    assert_eq!(
        json!(report.unreached_rules),
        json!([{"id": "big", "line": 9}, {"id": "never", "line": 15}])
    );
    for vacuous in ["{}", "tests: []", "tests: [{tool: pay}]", "tests: [{tool: pay, expect: {}}]"] {
        assert!(load(PAYMENTS).test(vacuous, None).is_err(), "{vacuous}");
    }
}

/// Lints a file whose lines end in `# code` where that code is expected.
#[track_caller]
fn assert_lint(text: &str) {
    let marks = text
        .lines()
        .zip(1..)
        .filter_map(|(line, number)| Some((number, line.split_once(" # ")?.1.to_owned())));
    let found = Policy::lint_text(text, None, []).unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|each| (each.line, each.code.to_string()))),
        Vec::from_iter(marks),
        "{found:#?}"
    );
}

#[test]
fn lint_finds_dead_rules() {
    assert_lint(
        "\
rules:
  - { tool: fs.*, when: { args.p: { path_under: /app } }, effect: allow }
  - { tool: fs.write, when: { args.p: { path_under: /app/keys } }, effect: deny } # unreachable_rule
  - { tool: fs.write, when: { args.p: { path_under: /app-keys } }, effect: deny }
  - { tool: sh, when: { args.c: { command: git } }, effect: allow }
  - { tool: sh, agent: bot, when: { args.c: { command: git push } }, effect: deny } # unreachable_rule
  - { tool: sh, when: { args.c: { in: [git log, git gc] } }, effect: deny } # unreachable_rule
  - { tool: get, when: { args.u: { url_host: [a.test, '*.b.test'] } }, effect: allow }
  - { tool: get, when: { args.u: 'https://x.B.test/' }, effect: deny } # unreachable_rule
  - { tool: n, when: { args.n: { gte: 1, lt: 9 } }, effect: allow }
  - { tool: n, when: { args.n: { gt: 1, lt: 9 } }, effect: deny } # unreachable_rule
  - { tool: n, when: { args.n: { gt: 0, in: [2, 3] } }, effect: deny } # unreachable_rule
  - { tool: n, when: { args.n: { gte: 1, lte: 9 } }, effect: deny }
  - { tool: a, effect: allow }
  - { tool: b, effect: allow }
  - { tool: [a, b], effect: deny } # unreachable_rule
  - { tool: [a, c], effect: deny }
  - { when: { args.n: { gt: 10, lt: 5 } }, effect: deny } # never_true
  - { when: { all: [{ args.e: dev }, { args.e: prod }] }, effect: deny } # never_true
  - { when: { args.l: { length: { lt: 0 } } }, effect: deny } # never_true",
    );
}

#[test]
fn lint_compares_tests_with_schemas_and_gates_with_people() {
    assert_lint(
        "\
tools:
  deploy:
    input:
      required: [env, tags, n]
      properties: { env: { $ref: '#/$defs/env' }, tags: { type: array }, n: { anyOf: [{ type: integer }, { type: 'null' }] } }
      $defs: { env: { enum: [dev, prod] } }
agents: { bot: { owner: Sam }, cat: { acts_for: [lee] } }
approvers: { ops: { subjects: [ana, ANA] }, staff: { groups: [all] } }
gates:
  spare: { approvers: [staff], quorum: 9 } # unused_gate
  pair: { approvers: [ops], quorum: 2 } # unsatisfiable_gate
rules:
  - { when: { args.env: prd }, effect: deny } # type_mismatch
  - { when: { args.tags: { contains: x } }, effect: deny } # type_mismatch
  - { when: { args.n: '5' }, effect: deny } # type_mismatch
  - { when: { args.n: { in: [5, null] }, args.env: prod }, effect: require_approval, gate: pair }
  - { tool: deplyo, effect: deny } # unknown_name
  - { tool: a, agent: bot, effect: require_approval, gate: { approvers: [sam] } } # unsatisfiable_gate
  - { tool: b, effect: require_approval, gate: { approvers: [sam] } }
  - { tool: c, agent: bot, effect: require_approval, gate: { self_confirm: true } } # unsatisfiable_gate",
    );
}

#[test]
fn a_diff_of_meaning_ignores_layout() {
    let before = load(
        "rules: [{id: a, effect: deny, x-why: 1}, {id: b, effect: deny}, {id: c, effect: deny}, {tool: t, effect: deny}]\ngates: {g: {quorum: 2}}",
    );
    let after = load(
        "version: 1\ngates: {g: {quorum: 3}}\nrules:\n- {id: c, effect: deny}\n- {effect: deny, id: a}\n- {id: b, effect: allow}\n- {id: d, effect: deny}",
    );
    let edits: Vec<_> = before
        .diff(&after)
        .iter()
        .map(|edit| format!("{} {} {}", edit.direction, edit.kind, edit.path.join("/")))
        .collect();
    let expected = [
        "looser removed rules/rules[3]",
        "looser changed rules/b/effect",
        "stricter added rules/d",
        "other changed gates/g/quorum",
        "other moved rules/c",
    ];
    assert_eq!(edits, expected);
    assert_eq!(before.diff(&before), []);
}

#[test]
fn a_rule_that_matches_more_goes_the_way_of_its_effect() {
    for (effect, test, expected) in [
        ("allow", "lt: 9", "looser"),
        ("allow", "lt: 1", "stricter"),
        ("deny", "lt: 9", "stricter"),
        ("deny", "lt: 5, gt: 1", "looser"),
        ("deny", "lt: 9, gt: 1", "other"),
        ("require_approval", "lt: 9", "other"),
    ] {
        let [before, after] = ["lt: 5", test].map(|test| {
            load(&format!("rules: [{{id: a, when: {{args.n: {{{test}}}}}, effect: {effect}}}]"))
        });
        assert_eq!(before.diff(&after)[0].direction.to_string(), expected, "{effect} {test}");
    }
}

#[test]
fn a_diff_over_calls_lists_the_looser_first_however_the_log_is_cut() {
    let before =
        load("rules: [{when: {args.n: {lt: 5}}, effect: allow}, {effect: require_approval}]");
    let after = load(
        "rules: [{when: {args.n: {in: [1, 7, 8]}}, effect: allow}, {effect: require_approval, gate: {quorum: 2}}]",
    );
    let call = |n| json!({"tool": "é", "args": {"n": n}, "at": 0}).to_string();
    let log = format!(
        "\u{feff}{}\r\n\r\n{}\n{}\nnot JSON\n{{\"tool\":\"t\"}}\n{}\n{}",
        call(1),
        call(2),
        call(9),
        call(7),
        call(8)
    );
    for size in [1, 7, log.len()] {
        let mut diff = CallDiff::new(&before, &after, 1);
        log.as_bytes().chunks(size).for_each(|piece| diff.feed(piece).unwrap());
        let report = diff.finish().unwrap();
        assert_eq!(
            (report.calls, report.looser, report.stricter, report.other, report.unreadable),
            (5, 2, 1, 1, 2)
        );
        assert_eq!(Vec::from_iter(report.changes.iter().map(|change| change.line)), [7, 3, 4]);
        assert_eq!(Vec::from_iter(report.unreadable_lines.iter().map(|each| each.line)), [5, 6]);
    }
}

#[test]
fn an_unreadable_line_of_a_log_is_never_quoted() {
    let policy = load(PAYMENTS);
    for line in [r#""4321""#, r#""4321","#, r#""{\"card\":4321}" x"#, r#"{"args_json": 4321,"#] {
        let mut diff = CallDiff::new(&policy, &policy, 1);
        diff.feed(line.as_bytes()).unwrap();
        let message = &diff.finish().unwrap().unreadable_lines[0].message;
        assert!(!message.contains("4321"), "{message}");
    }
}

/// Whether an editor would accept a policy. It is passed as a test's arguments, to be read as YAML.
fn fits_the_file_schema(policy: &str) -> bool {
    let judge = json!({"tools": {"t": {"input": Policy::file_schema(), "unknown_fields": "allow"}}, "rules": [{"effect": "allow"}]});
    let indented: String = policy.lines().map(|line| format!("    {line}\n")).collect();
    load(&judge.to_string())
        .test(format!("tests:\n- tool: t\n  expect: allow\n  args:\n{indented}"), None)
        .is_ok_and(|report| report.failed == 0)
}

#[test]
fn the_file_schema_refuses_what_loading_refuses() {
    assert!(fits_the_file_schema(PAYMENTS));
    for text in [
        "rulse: []",
        "rules: [{effect: alow}]",
        "rules: [{effect: deny, when: {args.a: {gtt: 1}}}]",
        "gates: {g: {quorum: 0}}",
    ] {
        assert!(!fits_the_file_schema(text), "{text}");
    }
}

#[test]
fn the_examples_are_clean_and_their_tests_reach_every_rule() {
    for name in ["purchasing", "refunds", "coding-agent"] {
        let [text, tests] = ["policy", "tests"]
            .map(|file| read(project(&format!("examples/policies/{name}/{file}.yaml"))));
        let (policy, report) = (load(&text), load(&text).test(tests, None).unwrap());
        let failures =
            Vec::from_iter(report.results.into_iter().filter(|result| result.failure.is_some()));
        assert_eq!(
            (failures, report.unreached_rules, policy.lint()),
            (vec![], vec![], vec![]),
            "{name}"
        );
        assert!(fits_the_file_schema(&text), "{name}");
    }
}

#[test]
fn every_block_of_the_reference_is_clean() {
    let reference = read(project("docs/policy.md"));
    let blocks: Vec<_> = reference
        .split("```yaml\n")
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0)
        .collect();
    for block in &blocks {
        if block.starts_with("tests:") {
            assert_eq!(load(blocks[0]).test(block, None).unwrap().failed, 0);
        } else {
            assert_eq!(load(block).lint(), [], "{block}");
            assert!(fits_the_file_schema(block), "{block}");
        }
    }
    assert!(blocks.len() > 5);
}

#[test]
fn a_diff_over_calls_prepares_arguments_as_each_policy_does() {
    let rules = "rules: [{when: {args.s: {eq: x}}, effect: allow}]";
    let as_sent = load(rules);
    for normalizing in [
        "defaults: {normalize: true}",
        "tools: {t: {normalize: true}}",
        "tools: {t: {normalize: [s]}}",
    ] {
        let normalizing = load(&format!("{normalizing}\n{rules}"));
        let changes = |before, after| {
            let mut diff = CallDiff::new(before, after, 1);
            diff.feed(br#"{"tool": "t", "args": {"s": " x "}}"#).unwrap();
            diff.finish().map(|report| (report.looser, report.stricter)).unwrap()
        };
        assert_eq!(changes(&as_sent, &normalizing), (1, 0));
        assert_eq!(changes(&normalizing, &as_sent), (0, 1));
    }
}
