//! The cases in `cases/*.yaml`, and what each step must give.

use std::path::Path;

use saphyr::{LoadableYamlNode, Scalar, Yaml};
use serde_json::{Map, Value, json};

use crate::expectation::{fits, resolve};
use crate::{Placement, Recording};

/// The keys of a step beside its operation.
const NOTES: [&str; 7] = ["as", "after_ms", "answer", "error", "ran", "notified", "unchanged"];

pub struct Case {
    pub name: String,
    /// It opens an instance in a way that only memory permits.
    pub is_memory_only: bool,
    steps: Vec<Value>,
}

/// Every case, by file.
pub fn all() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    let mut paths: Vec<_> =
        folder.read_dir().expect("the cases").map(|entry| entry.expect("a file").path()).collect();
    paths.sort();
    paths.iter().flat_map(|path| read_file(path)).collect()
}

/// Runs every case that suits a store, and fails with all that went wrong.
pub fn assert_all_pass(placement: Placement<'_>, is_memory: bool) {
    let cases = all().into_iter().filter(|case| is_memory || !case.is_memory_only);
    let failures: Vec<_> = cases.filter_map(|case| case.run(placement).err()).collect();
    assert!(failures.is_empty(), "{} cases failed:\n\n{}", failures.len(), failures.join("\n\n"));
}

fn read_file(path: &Path) -> Vec<Case> {
    let text = std::fs::read_to_string(path).expect("a readable file");
    let documents =
        Yaml::load_from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let file = to_json(&documents[0]);
    let read_case = |case: &Value| {
        let mut steps = Vec::new();
        if let Some(text @ Value::String(_)) = case.get("policy").or(file.get("policy")) {
            steps.push(json!({ "parse": { "text": text } }));
            if let Some(Value::Object(options)) = case.get("open").or(file.get("open")) {
                let mut options = options.clone();
                options.extend([("policy".into(), true.into()), ("store".into(), "memory".into())]);
                steps.push(json!({ "open": options }));
            }
        }
        match case.get("truths") {
            Some(truths) => steps.extend(crate::truths::steps(truths)),
            None => steps.extend_from_slice(case["steps"].as_array().expect("a case has `steps`")),
        }
        let topic = path.file_stem().unwrap_or_default().display();
        let name = format!("{topic}: {}", case["name"].as_str().expect("a case has a `name`"));
        Case { name, is_memory_only: case["memory_only"] == true, steps }
    };
    file["cases"].as_array().expect("a file has `cases`").iter().map(read_case).collect()
}

fn to_json(yaml: &Yaml<'_>) -> Value {
    match yaml {
        Yaml::Value(Scalar::Null) => Value::Null,
        Yaml::Value(Scalar::Boolean(value)) => json!(value),
        Yaml::Value(Scalar::Integer(value)) => json!(value),
        Yaml::Value(Scalar::FloatingPoint(value)) => json!(value.0),
        Yaml::Value(Scalar::String(value)) => json!(value),
        Yaml::Sequence(items) => items.iter().map(to_json).collect(),
        Yaml::Mapping(entries) => {
            let mut members = Map::new();
            for (key, value) in entries {
                match (key.as_str().expect("a key is text"), to_json(value)) {
                    ("<<", Value::Object(merged)) => members.extend(merged),
                    (key, value) => members.extend([(key.to_owned(), value)]),
                }
            }
            members.into()
        }
        other => panic!("{other:?} has no JSON form"),
    }
}

impl Case {
    /// Runs the steps on the Rust target, and stops at the first that gives something else.
    pub fn run<'a>(&self, placement: Placement<'a>) -> Result<Recording<'a>, String> {
        let mut recording = Recording::new(&self.name, placement);
        let mut named = json!({});
        for step in &self.steps {
            run_step(&resolve(step, &named), &mut recording, &mut named)
                .map_err(|fault| format!("{}\n  step {step}\n  {fault}", self.name))?;
        }
        Ok(recording)
    }
}

fn run_step(step: &Value, recording: &mut Recording<'_>, named: &mut Value) -> Result<(), String> {
    let operations: Vec<_> = step
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !NOTES.contains(&key.as_str()))
        .collect();
    let [(op, request)] = operations[..] else { return Err("has no single operation".to_owned()) };
    recording.now_ms =
        recording.now_ms.saturating_add_signed(step["after_ms"].as_i64().unwrap_or(0));
    let state = |recording: &mut Recording<'_>| {
        (step["unchanged"] == true).then(|| recording.step("gating_state_snapshot", json!({})))
    };

    let before = state(recording);
    let observed = recording.step(op, request.clone());
    if state(recording) != before {
        return Err("changed the state".to_owned());
    }
    let mut expected = match &step["error"] {
        Value::Null => json!({ "answer": step.get("answer").unwrap_or(&json!({})) }),
        Value::String(code) => json!({ "error": { "code": code } }),
        error => json!({ "error": error }),
    };
    for effect in ["ran", "notified"] {
        match step.get(effect) {
            Some(calls) => expected[effect] = calls.clone(),
            None if observed.get(effect).is_some() => {
                return Err(format!("has a `{effect}` that it does not state: {observed}"));
            }
            None => {}
        }
    }
    if !fits(&observed, &expected) {
        return Err(format!("gave {observed}"));
    }
    if let Some(name) = step["as"].as_str() {
        named[name] = observed["answer"].clone();
    }
    Ok(())
}
