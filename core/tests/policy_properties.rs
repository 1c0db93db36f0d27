//! Random policies and calls: the index against a plain scan, and lint against what happens.

mod policy_support;

use std::cell::Cell;

use gatewright_core::policy::{DiagnosticCode, Effect, Policy, TraceResult};
use policy_support::*;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

fn one_of(values: Value) -> BoxedStrategy<Value> {
    select(values.as_array().cloned().unwrap_or_default()).boxed()
}

fn object(fields: Vec<(&'static str, f64, BoxedStrategy<Value>)>) -> BoxedStrategy<Value> {
    let field = |(key, chance, values): (&'static str, f64, BoxedStrategy<Value>)| {
        option::weighted(chance, values.prop_map(move |value| (key, value)))
    };
    let fields: Vec<_> = fields.into_iter().map(field).collect();
    fields.prop_map(|fields| fields.into_iter().flatten().collect()).boxed()
}

const ALWAYS: f64 = 0.999_999;

fn condition() -> BoxedStrategy<Value> {
    let on_text = one_of(json!([
        "/a", "/a/b", "/A", "rm", "rm x", {"in": ["/a", "rm"]}, {"in": ["/a/b", "/c", "rm x"]}, {"ne": "/a"}, {"eq": "/a", "default": "/a"},
        {"eq": "rm", "exact": true}, {"eq": "/a", "ne": "/a"}, {"starts_with": "/a"}, {"starts_with": "/a/"}, {"contains": "a"}, {"exists": true},
        {"exists": false}, {"path_under": "/a"}, {"path_under": "/a/b"}, {"path_under": "/a", "base": "/a"}, {"command": "rm"},
        {"command": "rm x"}, {"in": ["rm", null]}, {"length": {"lt": 3}}, {"glob": "/a*"},
    ]));
    let on_number = one_of(json!([
        1, 2, 3, {"in": [1, 2]}, {"gt": 1}, {"gte": 1}, {"gt": 2}, {"lt": 2}, {"lte": 2}, {"gte": 2, "lte": 2}, {"gt": 2, "lte": 2},
        {"gt": 1, "default": 5}, {"exists": true, "eq": 1}, {"not_in": [1]}, {"lt": {"ref": "args.cap"}},
    ]));
    let fields = prop_oneof![
        on_text.clone().prop_map(|test| json!({"args.s": test})),
        on_number.clone().prop_map(|test| json!({"args.n": test})),
        (on_text, on_number).prop_map(|(text, number)| json!({"args.s": text, "args.n": number})),
    ];
    prop_oneof![
        6 => fields.clone(),
        1 => vec(fields.clone(), 2).prop_map(|parts| json!({"any": parts})),
        1 => vec(fields.clone(), 2).prop_map(|parts| json!({"all": parts})),
        1 => fields.prop_map(|part| json!({"not": part})),
    ]
    .boxed()
}

fn policy(rules: std::ops::Range<usize>) -> impl Strategy<Value = Value> {
    let tools = one_of(json!([
        "a.e",
        "a.e",
        "a.e",
        "a.f",
        "A.e",
        "b.e",
        "a.*",
        "a.e*",
        "*.e",
        "*.*",
        "a*f",
        "A *",
        "*",
        ["a.f", "b.*"]
    ]));
    let rule = object(vec![
        ("tool", 0.9, tools),
        ("agent", 0.3, one_of(json!(["bot", "Bot", "b*", "*", ["cat", "bot"]]))),
        ("role", 0.15, one_of(json!(["ops", "o*", "dev"]))),
        ("when", 0.95, condition()),
    ]);
    let effect = one_of(json!([
        {"effect": "allow"}, {"effect": "allow"}, {"effect": "deny"}, {"effect": "deny", "on_unsure": "require_approval"},
        {"effect": "require_approval"}, {"effect": "require_approval", "gate": {"quorum": 2}},
    ]));
    let rule = (rule, effect).prop_map(|(rule, effect)| {
        [rule, effect]
            .into_iter()
            .flat_map(|part| part.as_object().cloned().unwrap_or_default())
            .collect::<Value>()
    });
    let agents = json!({"bot": {"roles": ["ops"]}, "BOT": {"roles": ["OPS", "dev"]}, "cat": {}});
    (vec(rule, rules), any::<bool>()).prop_map(move |(rules, lists_agents)| {
        if lists_agents {
            json!({"agents": agents, "rules": rules})
        } else {
            json!({"rules": rules})
        }
    })
}

fn call() -> BoxedStrategy<Value> {
    let args = object(vec![
        (
            "s",
            0.95,
            one_of(json!([
                "/a", "/a/b", "/a/b/c", "/A", " /a", "/c", "b", "rm", "rm x", "RM", "rm x; ls",
                null, 1
            ])),
        ),
        ("n", 0.95, one_of(json!([0, 1, 1, 1.5, 2, 2, 3, 3, "2", null]))),
        ("cap", 0.9, one_of(json!([2]))),
    ]);
    object(vec![
        (
            "tool",
            ALWAYS,
            one_of(json!([
                "a.e",
                "a.e",
                "a.e",
                "a.f",
                "b.e",
                "A.E",
                "a.e\u{301}",
                "A ",
                "ａ.f",
                "c"
            ])),
        ),
        ("agent", 0.9, one_of(json!(["bot", "bot", "cat", "BOT"]))),
        ("args", ALWAYS, args),
    ])
}

/// The effect by the rules as they are written down, from the truth of every rule in turn.
fn scan(source: &Value, policy: &Policy, call: &Value) -> (Effect, Option<String>) {
    let mut outcomes = Vec::new();
    let mut sure = None;
    for (trace, rule) in explain(policy, call.clone())
        .rules
        .iter()
        .zip(source["rules"].as_array().into_iter().flatten())
    {
        match trace.result {
            TraceResult::Passed => sure = Some((trace.effect, &rule["gate"], trace.id.to_string())),
            TraceResult::Unsure if rule["on_unsure"].is_string() => {
                outcomes.push((Effect::RequireApproval, &rule["gate"]))
            }
            TraceResult::Unsure => outcomes.push((trace.effect, &rule["gate"])),
            _ => {}
        }
    }
    let Some((effect, gate, id)) = sure else { return (Effect::Deny, None) };
    let id = (outcomes.is_empty() && effect != Effect::Deny).then_some(id);
    outcomes.push((effect, gate));
    let strictest = outcomes.iter().map(|(effect, _)| *effect).fold(effect, Effect::max);
    outcomes.retain(|(effect, _)| *effect == strictest);
    let gates_differ = strictest == Effect::RequireApproval
        && outcomes.iter().any(|(_, gate)| *gate != outcomes[0].1);
    (if gates_differ { Effect::Deny } else { strictest }, id)
}

#[test]
fn the_index_decides_as_a_scan_of_every_rule_does() {
    let permitted = Cell::new(0);
    for_all(150, (policy(1..120), vec(call(), 30)), |(source, calls)| {
        let policy = load(&source.to_string());
        for call in calls {
            let (verdict, (effect, rule)) =
                (check(&policy, call.clone()), scan(&source, &policy, &call));
            assert_eq!(verdict.effect, effect, "{call} under {source}");
            assert!(
                rule.is_none() || rule.as_deref() == verdict.rule.as_deref(),
                "{call} under {source}"
            );
            permitted.set(permitted.get() + usize::from(effect != Effect::Deny));
        }
    });
    assert!(permitted.get() > 500, "only {} calls were permitted", permitted.get());
}

#[test]
fn a_shortlist_and_a_plain_condition_change_no_verdict() {
    for_all(150, (policy(1..40), vec(call(), 30)), |(source, calls)| {
        // A declared tool gets a shortlist, and no condition under `not` is plain.
        let (mut quick, mut slow) = (source.clone(), source);
        quick["tools"] = json!({"a.e": {}, "b.e": {}});
        for rule in slow["rules"].as_array_mut().into_iter().flatten() {
            if let Some(when) = rule.get_mut("when") {
                *when = json!({"not": {"not": when}});
            }
        }
        let (quick, slow) = (load(&quick.to_string()), load(&slow.to_string()));
        for call in calls.into_iter().filter(|call| call["tool"] == "a.e" || call["tool"] == "b.e")
        {
            assert_eq!(check(&quick, call.clone()), check(&slow, call.clone()), "{call}");
        }
    });
}

#[test]
fn what_lint_calls_unreachable_or_never_true_is_so() {
    let findings = Cell::new([0, 0]);
    for_all(200, (policy(2..25), vec(call(), 100)), |(source, calls)| {
        let policy = load(&format!("{source:#}"));
        let lint = policy.lint();
        let lines = |code| {
            lint.iter().filter(|each| each.code == code).map(|each| each.line).collect::<Vec<_>>()
        };
        let (unreachable, never_true) =
            (lines(DiagnosticCode::UnreachableRule), lines(DiagnosticCode::NeverTrue));
        for call in calls {
            for rule in explain(&policy, call.clone()).rules {
                assert!(
                    rule.result != TraceResult::Passed || !unreachable.contains(&rule.line),
                    "{} matches {call} in {source}",
                    rule.id
                );
                // Tests in separate entries can each pass, and only never together.
                let flagged = rule.tests.iter().any(|test| {
                    test.depth == 0
                        && test.test.starts_with("args")
                        && never_true.contains(&test.line)
                });
                assert!(
                    rule.result != TraceResult::Passed || !flagged,
                    "{} matches {call} in {source}",
                    rule.id
                );
            }
        }
        findings.set([findings.get()[0] + unreachable.len(), findings.get()[1] + never_true.len()]);
    });
    assert!(
        findings.get().iter().all(|count| *count > 100),
        "too few findings: {:?}",
        findings.get()
    );
}

#[test]
fn no_damage_to_a_file_makes_loading_panic() {
    let sample = read(project("examples/policies/coding-agent/policy.yaml"));
    let junk = select(vec![
        "", "{", "}", "[", "&a ", "*a", "<<: ", "\t", "\n", "é", "{{", "'", "- ", ": ", "1e999",
        "!", "|", "null",
    ]);
    for_all(1000, vec((0..sample.len(), 0..8_usize, junk), 1..4), |edits| {
        let mut bytes = sample.clone().into_bytes();
        for (at, length, junk) in edits {
            let at = at.min(bytes.len());
            bytes.splice(at..(at + length).min(bytes.len()), junk.bytes());
        }
        let errors = Policy::lint_text(&bytes, None, [])
            .unwrap()
            .into_iter()
            .filter(|each| each.severity.to_string() == "error");
        assert_eq!(Policy::parse(&bytes, None).is_ok(), errors.count() == 0);
    });
}
