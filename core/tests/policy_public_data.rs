//! Published vectors and real schemas.

mod policy_support;

use gatewright_core::canonical::{Document, Json, Limits, canonicalize};
use gatewright_core::policy::{Policy, ToolDefinition};
use policy_support::*;
use serde_json::{Value, json};

#[test]
fn the_rfc_8785_vectors_pass() {
    let Some(folder) = public_data("rfc8785") else { return };
    let inputs = files_in(&folder.join("input"), ".json");
    assert_eq!(inputs.len(), 6);
    for input in inputs {
        let expected = read(folder.join("output").join(input.file_name().unwrap()));
        assert_eq!(Document::parse(read(&input)).unwrap().to_text(), expected);
    }
    for row in read(folder.join("es6-numbers-sample.csv")).lines() {
        let (bits, expected) = row.split_once(',').unwrap();
        let double = f64::from_bits(u64::from_str_radix(bits, 16).unwrap());
        assert_eq!(
            Document::build(Limits::ARGUMENTS, |builder| builder.float(double)).unwrap().to_text(),
            expected
        );
    }
}

#[test]
fn the_unicode_normalization_rows_pass() {
    let Some(folder) = public_data("unicode") else { return };
    let decode = |column: &str| {
        column
            .split(' ')
            .map(|hex| char::from_u32(u32::from_str_radix(hex, 16).unwrap()).unwrap())
            .collect::<String>()
    };
    let file = read(folder.join("NormalizationTest-17.0.0.txt"));
    let rows: Vec<_> = file.lines().filter(|line| !line.starts_with(['#', '@'])).collect();
    assert!(rows.len() > 19_000);
    for row in rows {
        let columns: Vec<_> = row.split(';').take(5).map(decode).collect();
        for (source, composed) in [(0, 1), (1, 1), (2, 1), (3, 3), (4, 3)] {
            let (source, composed) = (&columns[source], &columns[composed]);
            let mut sent = Document::parse(json!({ source: source }).to_string()).unwrap();
            assert_eq!(
                canonicalize(Ok(&mut sent), true).unwrap(),
                json!({ composed: composed.trim() }).to_string(),
                "{row}"
            );
        }
    }
}

/// How a test of the JSON Schema suite is failed, if it is.
fn failure(policy: &Policy, test: &Value) -> Option<String> {
    let verdict = check(policy, json!({"args": test["data"]}));
    let sent = Json::parse(test["data"].to_string()).ok();
    let is_coerced = verdict
        .arguments
        .as_ref()
        .is_some_and(|arguments| Some(&*arguments.text) != sent.as_ref().map(Json::as_str));
    let is_valid_as_sent = verdict.code.is_none() && !is_coerced;
    (test["valid"] != is_valid_as_sent)
        .then(|| format!("{}: {:?}", test["description"], verdict.message))
}

#[test]
fn the_json_schema_test_suite_passes() {
    let Some(folder) = public_data("json-schema-test-suite/tests") else { return };
    let policy = load("{tools: {t: {unknown_fields: allow}}, rules: [{effect: allow}]}");
    let (mut count, mut failures) = (0, Vec::new());
    for file in
        ["draft7", "draft2020-12"].iter().flat_map(|draft| files_in(&folder.join(draft), ".json"))
    {
        for mut group in serde_json::from_str::<Vec<Value>>(&read(&file)).unwrap() {
            if file.to_str().unwrap().contains("draft7") && group["schema"].is_object() {
                group["schema"]["$schema"] = "http://json-schema.org/draft-07/schema#".into();
            }
            let place = format!(
                "{} {}",
                file.strip_prefix(&folder).unwrap().display(),
                group["description"]
            );
            let input = Json::parse(group["schema"].to_string()).unwrap();
            let may_need_a_remote = input.as_str().contains("localhost:1234");
            let policy = match policy.with_tools([ToolDefinition {
                name: "t".into(),
                input: Some(input),
                ..Default::default()
            }]) {
                Ok(policy) => policy,
                Err(error)
                    if may_need_a_remote
                        && ["nothing is fetched", "`$schema` must"]
                            .iter()
                            .any(|cause| error.message.contains(cause)) =>
                {
                    continue;
                }
                Err(error) => panic!("{place}: {error}"),
            };
            // Formats are enforced here, which those rows deny.
            let applies = |test: &&Value| {
                !test["description"].as_str().unwrap().contains("only an annotation")
            };
            for test in group["tests"].as_array().unwrap().iter().filter(applies) {
                count += 1;
                failures.extend(failure(&policy, test).map(|failure| format!("{place} {failure}")));
            }
        }
    }
    assert!(failures.is_empty(), "{} of {count} failed:\n{}", failures.len(), failures.join("\n"));
    assert!(count > 2000, "only {count} tests ran");
    eprintln!("{count} tests passed");
}

#[test]
fn real_mcp_tools_load_and_validate() {
    let Some(folder) = public_data("mcp-tools") else { return };
    let files: Vec<_> = ["github", "kubernetes"]
        .iter()
        .flat_map(|server| files_in(&folder.join(server), ".json"))
        .collect();
    assert_eq!(files.len(), 163);
    for file in files {
        let tool: ToolDefinition = serde_json::from_str(&read(&file)).unwrap();
        let (name, schema) =
            (tool.name.clone(), tool.input.as_ref().unwrap().to_typed::<Value>().unwrap());
        let policy = load("rules: [{effect: allow}]").with_tools([tool]).unwrap();
        let errors = check(&policy, json!({"tool": name})).input_errors.unwrap_or_default();
        let required = schema["required"].as_array().map_or(0, Vec::len);
        assert_eq!(
            errors.iter().filter(|error| error.code == "required").count(),
            required,
            "{name}: {errors:?}"
        );
    }
}

#[test]
fn real_workflows_load_unchanged() {
    let Some(folder) = public_data("workflows") else { return };
    let files = files_in(&folder, ".yaml");
    assert_eq!(files.len(), 2);
    for file in files {
        assert_eq!(load(&read(file)).lint(), []);
    }
}
