//! Where a small slip in the deciding code would change a verdict, and little else would show it.

mod policy_support;

use gatewright_core::policy::Policy;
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
        ("url_host: strasse.example", json!("https://straße.example")),
    ] {
        assert_truths(&format!("{{{test}}}"), UNSURE, json!([value]));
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
fn a_listed_host_is_unmasked_but_not_folded() {
    assert_truths("{url_host: straße.example}", TRUE, json!(["https://straße.example"]));
    let two_at_signs = json!(["x＠b.example@a.example"]);
    assert_truths("{email_domain: a.example}", UNSURE, two_at_signs.clone());
    assert_truths("{email_domain: a.example, exact: true}", TRUE, two_at_signs);
}

#[test]
fn what_parsers_disagree_on_is_unsure_even_with_exact() {
    let urls = json!(["https://a.example /x", "https://a.example\\.b.example"]);
    assert_truths("{url_host: a.example, exact: true}", UNSURE, urls);
    let locals = ["x\u{a0}y", "x\u{2003}y", "\"x\"", "x%b.example", "b.example!x"];
    let addresses = json!(locals.map(|local| format!("{local}@a.example")));
    assert_truths("{email_domain: a.example, exact: true}", UNSURE, addresses);
}

#[test]
fn a_bulky_pattern_is_refused_only_if_it_does_not_compile() {
    assert_truths(r"{matches: '^\w{5}$'}", TRUE, json!(["abcde"]));
    let rules = r"rules: [{when: {args.x: {matches: '\w{900}{900}'}}, effect: deny}]";
    assert!(Policy::parse(rules, None).unwrap_err().message.contains("repeats too much"));
}

#[test]
fn a_command_is_spelt_so_that_its_words_can_be_told_apart() {
    let policy =
        load(r#"rules: [{when: {args.x: {command: "say 'a b' 'c\"d' '' e"}}, effect: allow}]"#);
    let spelt = json!(r#"say "a b" "c\"d" "" e"#);
    let trace = &explain(&policy, json!({})).rules[0].tests[0];
    assert_eq!(trace.test, format!("args.x: {{command: {spelt}}}"));
}

#[test]
fn a_default_does_not_stand_in_for_a_ref_whose_key_has_a_look_alike() {
    let policy = load(
        "tools: {t: {unknown_fields: allow, input: {properties: {cap: {default: 5}}}}}\n\
         rules: [{when: {args.n: {lt: {ref: args.cap}}}, effect: allow}]",
    );
    assert_eq!(outcome(&policy, json!({"args": {"n": 1}})), "allow rules[0]");
    assert_eq!(outcome(&policy, json!({"args": {"n": 1, "Cap": 0}})), "policy_denied");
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
    // Each reading takes 10,000 steps, so 400 of them come to the limit exactly.
    let args = |items| json!({"items": vec![0; items], "text": "x".repeat(16 * 9999)});
    assert_eq!(truth(when, args(400)), TRUE);
    assert_eq!(truth(when, args(401)), UNSURE);
}

#[test]
fn nothing_is_weighed_once_the_limit_is_passed() {
    // Weighing the list for each of its items would take minutes.
    let when = "{args.x: {every: {when: {args.x: {length: {gt: 0}}}}}}";
    assert_eq!(truth(when, json!({"x": vec![0; 100_000]})), UNSURE);
}

#[test]
fn only_what_an_item_reads_from_outside_itself_counts_towards_the_limit() {
    let often = |path: &str| json!({"all": vec![json!({path: {"starts_with": "x"}}); 500]});
    let item = json!({"text": "x".repeat(160_000)});
    assert_eq!(truth(&often("args.text").to_string(), item.clone()), TRUE);
    let of_each_item = json!({"args.items": {"every": {"when": often("text")}}});
    assert_eq!(truth(&of_each_item.to_string(), json!({"items": [item]})), TRUE);
}

#[test]
fn a_shell_line_that_is_cut_short_is_unsure_and_a_lone_dollar_is_text() {
    assert_truths("{command: ls}", UNSURE, json!(["ls |", "ls &&", "ls ;; ls", "ls $x"]));
    assert_truths("{command: ls}", TRUE, json!(["ls ;", "ls | ls", "ls $", "ls $ x"]));
}

#[test]
fn a_list_of_several_types_is_doubted_among_many_rules_as_it_is_alone() {
    let mixtures = [(json!(true), json!("other")), (json!("x"), json!(-1)), (json!(-1), json!(-2))];
    for (also, sent) in mixtures {
        let rule = |n: i32| {
            let own = if also.is_string() { json!(n) } else { json!(format!("v{n}")) };
            json!({"when": {"args.x": {"in": [own, also]}}, "effect": "deny"})
        };
        for count in [1, 20] {
            let rules = Vec::from_iter((0..count).map(rule).chain([json!({"effect": "allow"})]));
            let policy = load(&json!({ "rules": rules }).to_string());
            let found = outcome(&policy, json!({"args": {"x": sent}}));
            assert!(found.starts_with("policy_denied"), "{sent} under {count} rules: {found}");
        }
    }
}
