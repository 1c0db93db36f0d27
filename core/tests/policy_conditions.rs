//! When each test is true, false and unsure.

mod policy_support;

use policy_support::*;
use serde_json::json;

#[test]
fn equality_is_unsure_of_look_alikes_and_other_types() {
    assert_truths("prod", TRUE, json!(["prod"]));
    assert_truths("prod", FALSE, json!(["dev", "", "production"]));
    assert_truths(
        "prod",
        UNSURE,
        json!([" prod", "PROD", "ｐｒｏｄ", "pr\u{200b}od", 7, null, ["prod"]]),
    );
    assert_truths("{ne: prod}", TRUE, json!(["dev"]));
    assert_truths("{ne: prod}", UNSURE, json!(["PROD", 7, null]));
    assert_truths("{eq: prod, exact: true}", FALSE, json!(["PROD", " prod"]));
    assert_truths("5", TRUE, json!([5, 5.0]));
    assert_truths("5", UNSURE, json!(["5", true]));
    assert_truths("9007199254740993", FALSE, json!([9007199254740992_u64]));
    assert_truths("null", TRUE, json!([null]));
    assert_truths("{eq: null}", FALSE, json!([0, "", false]));
}

#[test]
fn equality_goes_into_lists_and_objects() {
    assert_truths("{eq: [a, {b: 1}]}", TRUE, json!([["a", {"b": 1}]]));
    assert_truths("{eq: [a, {b: 1}]}", FALSE, json!([["a"], ["a", {"c": 1}], ["A", {"b": 2}]]));
    assert_truths("{eq: [a, {b: 1}]}", UNSURE, json!([["A", {"b": 1}], ["a", {"B": 1}], "a"]));
}

#[test]
fn membership_is_equality_with_any() {
    assert_truths("{in: [NO, on, off]}", TRUE, json!(["NO", "on", "off"]));
    assert_truths("{in: [NO, on, off]}", UNSURE, json!([false, true, "no"]));
    assert_truths("{in: [a, null]}", TRUE, json!(["a", null]));
    assert_truths("{in: [a, null]}", FALSE, json!(["b"]));
    assert_truths("{not_in: [1, 2.5]}", TRUE, json!([3]));
    assert_truths("{not_in: [1, 2.5]}", FALSE, json!([1, 2.5]));
    assert_truths("{not_in: [1, 2.5]}", UNSURE, json!(["1"]));
}

#[test]
fn ordering_is_exact_and_reads_plain_decimals() {
    assert_truths("{gt: 100}", TRUE, json!([100.5, "100.000000000000000001", 1e21]));
    assert_truths("{gt: 100}", FALSE, json!([100, "5.00", "100.00", "-500"]));
    assert_truths("{gt: 100}", UNSURE, json!(["1,000", "1e3", " 500", "", null, true, [500]]));
    assert_truths("{gte: 1, lt: '2.50'}", TRUE, json!([1, 2.49]));
    assert_truths("{gte: 1, lt: '2.50'}", FALSE, json!([0.99, 2.5]));
    assert_truths("{lte: 9007199254740992}", FALSE, json!([9007199254740993_u64]));
}

#[test]
fn text_tests_are_unsure_of_what_passes_only_loosely() {
    assert_truths("{starts_with: 'rm '}", TRUE, json!(["rm x"]));
    assert_truths("{starts_with: 'rm '}", FALSE, json!(["rmdir x", "x rm "]));
    assert_truths(
        "{starts_with: 'rm '}",
        UNSURE,
        json!(["  rm x", "RM x", "RM ", "r\u{ad}m x", 1]),
    );
    assert_truths("{ends_with: [.pem, .key]}", TRUE, json!(["a.key"]));
    assert_truths("{ends_with: [.pem, .key]}", UNSURE, json!(["a.PEM", "a.key\n"]));
    assert_truths("{contains: DROP}", UNSURE, json!(["drop table", ["DROP"]]));
    assert_truths("{matches: '^ab+$'}", TRUE, json!(["abb"]));
    assert_truths("{matches: '^ab+$'}", FALSE, json!(["AB", "ab\nc"]));
    assert_truths("{matches: '^ab+$'}", UNSURE, json!([" ab", "ab\n", "ａｂ"]));
}

#[test]
fn a_glob_fits_the_whole_text() {
    assert_truths("{glob: '*.{env,pem}'}", TRUE, json!([".env", "a/b.pem", "a\n.env"]));
    assert_truths("{glob: '*.{env,pem}'}", FALSE, json!(["aenv", "a.envy"]));
    assert_truths("{glob: '*.{env,pem}'}", UNSURE, json!(["A.ENV", "a.env "]));
    assert_truths("{glob: '**/Key?[0-9][!a]'}", TRUE, json!(["Keyé1b", "a/b/Keyx2c"]));
    assert_truths("{glob: '**/Key?[0-9][!a]'}", FALSE, json!(["aKeyx1b", "Keyx1a"]));
    assert_truths("{glob: '**/Key?[0-9][!a]'}", UNSURE, json!(["keyx1b"]));
    assert_truths("{glob: 'a+(b)[*]'}", TRUE, json!(["a+(b)*"]));
}

#[test]
fn lists_are_tested_by_item_and_by_length() {
    assert_truths("{some: admin}", TRUE, json!([[1, "admin"]]));
    assert_truths("{some: admin}", FALSE, json!([[], ["user"]]));
    assert_truths("{some: admin}", UNSURE, json!([["ADMIN"], "admin"]));
    assert_truths("{some: admin, exact: true}", FALSE, json!([["ADMIN"]]));
    assert_truths("{every: {lt: 3}}", TRUE, json!([[], [1, 2]]));
    assert_truths("{every: {lt: 3}}", FALSE, json!([[null, 3]]));
    for test in ["{every: {when: {qty: {lt: 3}}}}", "{every: {qty: {lt: 3}}}"] {
        assert_truths(test, TRUE, json!([[{"qty": 1}]]));
        assert_truths(test, FALSE, json!([[{"qty": 1}, {"qty": 3}]]));
        assert_truths(test, UNSURE, json!([[{"qty": 1}, {}], [1]]));
    }
    assert_truths("{length: 2}", TRUE, json!(["é😀", [1, 2], {"a": 1, "b": 2}]));
    assert_truths("{length: {gt: 2}}", FALSE, json!(["ab"]));
    assert_truths("{length: {gt: 2}}", UNSURE, json!([123]));
}

#[test]
fn absence_is_unsure_unless_it_is_provided_for() {
    assert_eq!(truth("{args.x: true}", json!({})), UNSURE);
    let defaulted = "{args.a.force: {eq: true, default: false}}";
    for args in [json!({}), json!({"a": null}), json!({"a": {"force": null}})] {
        assert_eq!(truth(defaulted, args), FALSE);
    }
    for args in
        [json!({"a": {"Force": true}}), json!({"a": "{\"force\":true}"}), json!({"a": [{}]})]
    {
        assert_eq!(truth(defaulted, args), UNSURE);
    }
    assert_eq!(truth("{args.x: {exists: true, gt: 1}}", json!({})), FALSE);
    assert_eq!(truth("{args.x: {exists: true, gt: 1}}", json!({"X": 2})), UNSURE);
    assert_eq!(truth("{args.x: {exists: false}}", json!({})), TRUE);
    assert_truths("{exists: true}", TRUE, json!([null, 0]));
}

#[test]
fn a_schemas_default_stands_in_after_the_tests_own() {
    let policy = load(
        "
         tools:
           t:
             input:
               properties:
                 force: {default: false}
                 opts: {properties: {deep: {default: 1}}}
                 rows: {items: {properties: {qty: {default: 1}}}}
         rules:
           - {id: own, agent: a, when: {args.force: {eq: true, default: true}}, effect: deny}
           - id: schema
             when: {args.force: false, args.opts.deep: 1, args.rows: {every: {qty: 1}}}
             effect: allow",
    );
    let args = json!({"rows": [{}]});
    assert_eq!(outcome(&policy, json!({"agent": "a", "args": args})), "policy_denied own");
    assert_eq!(outcome(&policy, json!({"agent": "b", "args": args})), "allow schema");
    assert_eq!(
        check(&policy, json!({"agent": "b", "args": args})).arguments.unwrap().text,
        args.to_string()
    );
}

#[test]
fn logic_has_three_values() {
    let args = json!({"a": 1});
    let [yes, no, maybe] = ["{args.a: 1}", "{args.a: 2}", "{args.b: 1}"];
    for (when, expected) in [
        (format!("{{all: [{maybe}, {no}]}}"), FALSE),
        (format!("{{all: [{maybe}, {yes}]}}"), UNSURE),
        (format!("{{any: [{maybe}, {yes}]}}"), TRUE),
        (format!("{{any: [{maybe}, {no}]}}"), UNSURE),
        (format!("{{not: {maybe}}}"), UNSURE),
        (format!("{{not: {no}}}"), TRUE),
    ] {
        assert_eq!(truth(&when, args.clone()), expected, "{when}");
    }
}

#[test]
fn an_operand_may_be_another_field() {
    assert_eq!(truth("{args.a: {lte: {ref: args.b}}}", json!({"a": 5, "b": "5.00"})), TRUE);
    assert_eq!(truth("{args.a: {lte: {ref: context.cap}}}", json!({"a": 5})), UNSURE);
    assert_eq!(truth("{args.a: {in: {ref: args.b}}}", json!({"a": 5, "b": []})), FALSE);
    assert_eq!(truth("{args.a: {ref: args.b}}", json!({"a": "x", "b": "X"})), UNSURE);
    assert_eq!(truth("{args.a: {ref: args.b}}", json!({"a": null, "b": null})), UNSURE);
    assert_eq!(truth("{args.a: {starts_with: {ref: args.b}}}", json!({"a": "x", "b": ""})), UNSURE);
    let rows = json!({"rows": [{"n": 1, "max": 2}], "cap": 1});
    assert_eq!(
        truth("{args.rows: {every: {n: {lt: {ref: max}, lte: {ref: args.cap}}}}}", rows),
        TRUE
    );
}

#[test]
fn an_item_cannot_say_who_calls() {
    for who in ["agent", "on_behalf_of"] {
        let when = json!({"args.rows": {"every": {"owner": {"ref": who}}}});
        let policy = load(&json!({"rules": [{"when": when, "effect": "allow"}]}).to_string());
        let by_lee = |row| outcome(&policy, json!({who: "lee", "args": {"rows": [row]}}));
        assert_eq!(by_lee(json!({"owner": "ana", who: "ana"})), "policy_denied");
        assert_eq!(by_lee(json!({"owner": "lee"})), "allow rules[0]");
    }
    let own_field = json!({"ref": r#"["agent"]"#}).to_string();
    let test = format!("{{every: {{owner: {own_field}}}}}");
    assert_truths(&test, TRUE, json!([[{"owner": "ana", "agent": "ana"}]]));
}

#[test]
fn comparing_two_long_lists_is_bounded() {
    let (low, high): (Vec<_>, Vec<_>) = (0..3000).map(|n| (n, n + 3000)).unzip();
    let policy = load(
        "rules: [{when: {args.a: {some: {in: {ref: args.b}}}}, effect: deny}, {effect: allow}]",
    );
    let verdict = check(&policy, json!({"args": {"a": low, "b": high}}));
    assert!(verdict.message.unwrap().contains("limit"));
}
