//! What the policy tests share.
#![allow(dead_code, clippy::unwrap_used, clippy::panic)]

use std::path::{Path, PathBuf};

use gatewright_core::canonical::{Document, Sent};
use gatewright_core::policy::{Call, Effect, Explanation, Policy, Verdict};
use serde_json::{Value, json};

pub fn load(text: &str) -> Policy {
    Policy::parse(text, None).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

pub fn check(policy: &Policy, call: Value) -> Verdict {
    put(call, |call, args| policy.check(call, args))
}

pub fn explain(policy: &Policy, call: Value) -> Explanation {
    put(call, |call, args| policy.explain(call, args))
}

/// Puts a call written as `{tool, args, agent, on_behalf_of, context}`.
fn put<T>(call: Value, ask: impl FnOnce(&Call<'_>, Sent<&mut Document>) -> T) -> T {
    let context = call.get("context").map(|context| Document::parse(context.to_string()).unwrap());
    let mut args = Document::parse(call.get("args").unwrap_or(&json!({})).to_string());
    let call = Call {
        tool: call["tool"].as_str().unwrap_or("t"),
        agent: call["agent"].as_str(),
        on_behalf_of: call["on_behalf_of"].as_str(),
        context: context.as_ref(),
    };
    ask(&call, args.as_mut().map_err(|errors| errors.clone()))
}

/// The effect or the denial's code, and then the rule.
pub fn outcome(policy: &Policy, call: Value) -> String {
    let verdict = check(policy, call);
    let word = verdict.code.map_or(verdict.effect.to_string(), |code| code.to_string());
    format!("{word} {}", verdict.rule.as_deref().unwrap_or("")).trim().to_owned()
}

pub const TRUE: Option<bool> = Some(true);
pub const FALSE: Option<bool> = Some(false);
pub const UNSURE: Option<bool> = None;

/// The truth of a `when`, told by what it does in an allow rule and in a deny rule.
pub fn truth(when: &str, args: Value) -> Option<bool> {
    let allows =
        |rules: String| check(&load(&rules), json!({ "args": args })).effect == Effect::Allow;
    let as_allow = allows(format!("rules: [{{when: {when}, effect: allow}}]"));
    let as_deny = allows(format!("rules: [{{when: {when}, effect: deny}}, {{effect: allow}}]"));
    assert!(!(as_allow && as_deny), "{when} is both true and false for {args}");
    (as_allow || as_deny).then_some(as_allow)
}

/// Asserts the truth of a test on `args.x` for each value.
#[track_caller]
pub fn assert_truths(test: &str, truth_of_each: Option<bool>, values: Value) {
    for value in values.as_array().unwrap() {
        let found = truth(&format!("{{args.x: {test}}}"), json!({ "x": value }));
        assert_eq!(found, truth_of_each, "{test} on {value}");
    }
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A folder of public test data, which is kept beside the project.
pub fn public_data(name: &str) -> Option<PathBuf> {
    let folder = project("../shared/data").join(name);
    if !folder.exists() {
        eprintln!("skipped: ../shared/data/{name} is missing");
    }
    folder.exists().then_some(folder)
}

pub fn files_in(folder: &Path, suffix: &str) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.to_str().unwrap().ends_with(suffix));
    files.sort();
    files
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// Runs a property on seeded random values.
pub fn for_all<S: proptest::strategy::Strategy>(
    cases: u32,
    values: S,
    property: impl Fn(S::Value),
) {
    use proptest::test_runner::{Config, RngSeed, TestRunner};
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(8785),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&values, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}
