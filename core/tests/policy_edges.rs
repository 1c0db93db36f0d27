//! Where a small slip in the deciding code would change a verdict, and little else would show it.

mod policy_support;

use policy_support::*;
use serde_json::json;

#[test]
fn one_of_several_patterns_is_enough() {
    for test in ["{matches: ['^a$', '^b$']}", "{glob: [a, b]}"] {
        assert_truths(test, TRUE, json!(["a", "b"]));
        assert_truths(test, UNSURE, json!([" b", "ｂ"]));
        assert_truths(test, FALSE, json!(["c", " c"]));
    }
    let policy = load("rules: [{tool: [a, b], effect: deny, reason: no}, {effect: allow}]");
    assert_eq!(outcome(&policy, json!({"tool": "B"})), "policy_denied rules[0]");
}

#[test]
fn exact_turns_off_every_kind_of_look_alike() {
    for (test, value) in [
        ("matches: '^a$'", json!(" a")),
        ("glob: a", json!("A")),
        ("starts_with: a", json!("A")),
        ("eq: [a]", json!(["A"])),
        ("eq: {a: 1}", json!({"A": 1})),
        ("command: rm", json!("/bin/rm x")),
        ("url_host: a.example", json!("https://b.example/ｘ\u{200b}")),
    ] {
        assert_truths(&format!("{{{test}, exact: true}}"), FALSE, json!([value]));
    }
    assert_eq!(truth("{args.x: {eq: 1, default: 1, exact: true}}", json!({"X": 2})), TRUE);
    assert_eq!(truth("{args.x: {eq: 1, default: 1}}", json!({"X": 2})), UNSURE);
}

#[test]
fn values_that_plainly_differ_are_unequal() {
    assert_truths("{eq: [a]}", FALSE, json!([["b"]]));
    assert_truths("{eq: {a: 1, b: 1}}", FALSE, json!([{"a": 1, "c": 1}]));
    assert_truths("{in: [a, b, c, d, e, f, g, h, i]}", UNSURE, json!(["I"]));
}

#[test]
fn a_glob_has_marks_only_where_they_mean_something() {
    assert_truths("{glob: 'a,b}]-[*?]'}", TRUE, json!(["a,b}]-*", "a,b}]-?"]));
    assert_truths("{glob: 'a,b}]-[*?]'}", FALSE, json!(["a", "a,b}]-.", "a,b}]-x"]));
}

#[test]
fn places_that_cannot_be_read_surely_are_unsure() {
    assert_truths("{path_under: /a}", TRUE, json!(["/a/50%41"]));
    let long = |length: usize| format!("https://{}.a.example", "x".repeat(length));
    assert_truths("{url_host: '*.a.example'}", UNSURE, json!([long(2000), "https://x..a.example"]));
    let long_user = format!("https://{}@a.example", "x".repeat(5000));
    assert_truths("{url_host: a.example}", UNSURE, json!([long_user]));
    let addresses = json!(["x@a%2eexample", "x\u{2003}y@a.example", "x\ny <x@a.example>"]);
    assert_truths("{email_domain: a.example}", UNSURE, addresses);
    assert_truths("{command: rm}", UNSURE, json!(["ls; /bin/rm x"]));
}

#[test]
fn an_absent_item_is_absent_and_a_field_of_a_list_is_unsure() {
    assert_eq!(truth("{'args.x[1]': {eq: 1, default: 1}}", json!({"x": [0]})), TRUE);
    assert_eq!(truth("{args.x.y: {eq: 1, default: 1}}", json!({"x": [0]})), UNSURE);
    assert_eq!(truth("{args.x: {eq: {ref: args.y}}}", json!({"x": 1, "Y": 1})), UNSURE);
    assert_eq!(truth("{args.x: {exists: false, eq: 1, default: 1}}", json!({"x": 1})), FALSE);
}

#[test]
fn a_doubt_names_the_first_field_that_causes_it() {
    let message = |when: &str, args| {
        let rules = format!("rules: [{{when: {when}, effect: deny}}, {{effect: allow}}]");
        check(&load(&rules), json!({ "args": args })).message.unwrap()
    };
    assert!(message("{all: [{args.a: 1}, {args.b: 1}]}", json!({})).contains("`args.a`"));
    assert!(message("{args.x: {some: {gt: 1}}}", json!({"x": [true]})).contains("`args.x`"));
    assert!(message("{args.x: {some: {when: {n: 1}}}}", json!({"x": [{}]})).contains("`n`"));
}

#[test]
fn a_doubt_about_allowing_is_told_only_if_the_call_is_not_allowed() {
    let message = |effect| {
        let rules =
            format!("rules: [{{when: {{args.a: 1}}, effect: allow}}, {{effect: {effect}}}]");
        check(&load(&rules), json!({})).message
    };
    assert_eq!(message("allow"), None);
    assert!(message("require_approval").unwrap().contains("`args.a`"));
}

#[test]
fn a_rule_that_is_unsure_of_the_agent_is_false_if_its_test_is() {
    let policy = load("rules: [{agent: a, when: {args.n: 1}, effect: deny}, {effect: allow}]");
    assert_eq!(outcome(&policy, json!({"args": {"n": 2}})), "allow rules[1]");
    assert_eq!(outcome(&policy, json!({"args": {"n": 1}})), "policy_denied rules[0]");
}

#[test]
fn a_declared_tool_meets_all_of_its_rules_however_many() {
    for count in 10..16 {
        let rule = |n| json!({"tool": "t", "when": {"args.n": {"lte": n}}, "effect": "allow"});
        let rules = Vec::from_iter((0..count).map(rule));
        let policy = load(&json!({"tools": {"t": {}}, "rules": rules}).to_string());
        let last = count - 1;
        assert_eq!(outcome(&policy, json!({"args": {"n": last}})), format!("allow rules[{last}]"));
    }
}

#[test]
fn a_denial_by_the_rules_has_the_arguments_and_an_earlier_one_does_not() {
    let policy = load("rules: [{tool: t, when: {args.n: 1}, effect: allow}]");
    assert!(check(&policy, json!({"args": {"n": 2}})).arguments.is_some());
    assert!(check(&policy, json!({"tool": "other"})).arguments.is_none());
}

#[test]
fn approvers_that_nobody_could_be_are_warned_of() {
    for text in ["approvers: {board: {}}", "gates: {default: {approvers: ['group:board']}}"] {
        assert_eq!(load(text).warnings().len(), 1, "{text}");
    }
}

#[test]
fn reading_a_long_text_again_for_each_item_has_its_limit() {
    let when = "{args.items: {every: {when: {args.text: {starts_with: x}}}}}";
    let args = |items| json!({"items": vec![0; items], "text": "x".repeat(160_000)});
    assert_eq!(truth(when, args(300)), TRUE);
    assert_eq!(truth(when, args(500)), UNSURE);
}
