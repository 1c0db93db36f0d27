//! The commands that need no store.

use std::fs;

use serde_json::{Value, json};

use crate::folder::*;

const POLICY: &str = "\
tools: { pay: { secret: [card] } }
rules:
  - { id: small, tool: pay, when: { args.total: { lte: 100 } }, effect: allow }
  - { id: large, tool: pay, when: { args.total: { lte: 900 } }, effect: require_approval }
";

fn folder() -> Folder {
    Folder::with(&[("policy.yaml", POLICY)])
}

#[test]
fn the_examples_are_clean_and_their_tests_reach_every_rule() {
    for name in ["purchasing", "refunds", "coding-agent"] {
        let read = |file| {
            fs::read_to_string(project(&format!("examples/policies/{name}/{file}"))).unwrap()
        };
        let folder = Folder::with(&[
            ("policy.yaml", &read("policy.yaml")),
            ("tests.yaml", &read("tests.yaml")),
        ]);
        folder.run("lint").shows(0, &["no problems"]);
        folder.run("test --strict").shows(0, &["0 failed"]);
    }
}

#[test]
fn the_starter_is_clean_and_nothing_is_overwritten() {
    let folder = Folder::with(&[("tests.yaml", "mine")]);
    folder.run("init").shows(2, &["`tests.yaml` exists already"]);
    assert!(!folder.path("policy.yaml").exists());
    folder.run("init a/b").shows(0, &["Created"]);
    folder.run("lint a/b/policy.yaml").shows(0, &[]);
    folder.run("test --strict -p a/b/policy.yaml").shows(0, &["4 passed"]);
}

#[test]
fn a_draft_trusts_nothing_that_a_server_says() {
    let name = format!("no: \"x\"\u{e0041}{HOSTILE}");
    let tools = json!({ "result": { "tools": [
        { "name": "read", "annotations": { "readOnlyHint": true }, "description": "a\reffect: allow" },
        { "name": name, "description": HOSTILE, "inputSchema": { "required": ["é\u{85}"] } },
    ]}});
    let folder = Folder::with(&[]);
    folder.pipe("init --tools -", &tools.to_string()).shows(0, &[]);
    folder.run("check read").shows(3, &["by rule reads"]);
    folder.run("test").shows(0, &[]);
    assert_eq!(
        folder.pipe("rpc --store memory", r#"{"jsonrpc":"2.0","id":1,"method":"tools"}"#).json(0)["result"]
            [0]["name"],
        name
    );
    assert!(
        !fs::read_to_string(folder.path("policy.yaml")).unwrap().contains(['\x1b', '\u{202e}'])
    );
    folder.pipe("init other --tools -", r#"[{"name": "*"}]"#).shows(2, &["for a pattern"]);
}

#[test]
fn the_exit_code_is_the_verdict() {
    let folder = folder();
    for (total, code, effect) in [(5, 0, "allow"), (500, 3, "require_approval"), (5000, 1, "deny")]
    {
        let call = format!(r#"pay {{"total":{total}}}"#);
        folder.run(&format!("check {call}")).shows(code, &[effect]);
        assert_eq!(folder.run(&format!("check {call} --json")).json(code)["effect"], effect);
        assert_eq!(
            folder.run(&format!("explain {call} --json")).json(code)["verdict"]["effect"],
            effect
        );
    }
    folder.pipe("check pay -", "\u{feff}{\"total\":1,\"total\":2}").shows(1, &["more than once"]);
    folder.run("check policy.yaml").shows(2, &["gatewright lint policy.yaml"]);
    folder.run("check pay --context {").shows(2, &["`--context`"]);
}

#[test]
fn people_see_no_secret_and_programs_get_the_real_arguments() {
    let (folder, call) = (folder(), r#"pay {"total":5,"card":"XX-4321"}"#);
    for command in ["check", "explain", "explain --json"] {
        let ran = folder.run(&format!("{command} {call}"));
        assert!(ran.code == 0 && !ran.out.contains("XX-4321"), "{ran:?}");
    }
    assert_eq!(folder.run(&format!("check --json {call}")).json(0)["args"]["card"], "XX-4321");
}

#[test]
fn hidden_characters_are_shown_as_escapes() {
    let (folder, args) = (folder(), json!({ "total": HOSTILE }));
    for command in ["check", "explain", "check --json", "explain --json"] {
        folder.pipe(&format!("{command} pay -"), &args.to_string()).shows(1, &[ESCAPED]);
    }
    folder.write(
        "tests.yaml",
        json!({ "tests": [{ "tool": HOSTILE, "expect": "allow" }] }).to_string(),
    );
    folder.run("test").shows(1, &[ESCAPED]);
    folder.write("open.yaml", "rules: [{ effect: allow }]");
    let call = json!({ "tool": "pay", "agent": HOSTILE, "args": {} }).to_string();
    folder.pipe("diff policy.yaml open.yaml --calls -", &call).shows(1, &[ESCAPED]);
    folder.pipe("lint -", &format!("rulez: [] # {HOSTILE}")).shows(1, &[ESCAPED]);
    folder.run(&format!("lint {HOSTILE}")).shows(2, &[ESCAPED]);
}

#[test]
fn a_problem_is_marked_under_its_text() {
    let line = "  - { id: 承認,\tefect: \"allow\", effect: 'alow' }";
    let ran = folder().pipe("lint -", &format!("\u{feff}rules:\r\n{line}\r\n"));
    let (shown, margin) = (line.replace('\t', "    "), "  | ");
    let marked = |column: usize, width| {
        format!("2 | {shown}\n{margin}{}{}\n", " ".repeat(column), "^".repeat(width))
    };
    ran.shows(1, &[&marked(19, 5), &marked(43, 6), "= help: did you mean `allow`?", "2 errors"]);

    let long = format!(r#"{{"x-a": "{0}", "rulez": [], "x-b": "{0}"}}"#, "é".repeat(100_000));
    let ran = folder().pipe("lint -", &long);
    ran.shows(1, &["<stdin>:1:100013", "é\", \"rulez\": []", " ^^^^^^^\n"]);
    assert!(ran.out.len() < 1000);
}

#[test]
fn warnings_can_be_ignored_and_errors_cannot() {
    let folder =
        Folder::with(&[("policy.yaml", "gates: { spare: {} }"), ("bad.toml", "rulez = []")]);
    folder.run("lint").shows(1, &["warning[unused_gate]"]);
    folder.run("lint --ignore unused_gate").shows(0, &[]);
    let found =
        folder.run("lint policy.yaml bad.toml --json --ignore unused_gate,unknown_key").json(1);
    assert_eq!(
        (&found[0]["file"], &found[0]["suggestion"], &found[1]),
        (&json!("bad.toml"), &json!("rules"), &Value::Null)
    );
    folder.run("check t -p bad.toml").shows(2, &["bad.toml:1:1", "does not load"]);
    assert_eq!(folder.run("check t -p bad.toml --json").json(2)["error"]["code"], "invalid_policy");
}

#[test]
fn several_files_of_tests_reach_rules_together() {
    let folder = folder();
    folder.run("test").shows(2, &["no tests.yaml"]);
    folder.write("a.yaml", "tests: [{ tool: pay, args: { total: 5 }, expect: allow }]");
    folder.write("b.yaml", "tests: [{ tool: pay, args: { total: 500 }, expect: allow }]");
    folder.run("test a.yaml").shows(0, &["large  policy.yaml:4"]);
    folder.run("test a.yaml --strict").shows(1, &["1 rule not reached"]);
    let report = folder.run("test a.yaml b.yaml --json").json(1);
    assert_eq!(
        (&report["results"][1]["file"], &report["unreached_rules"]),
        (&json!("b.yaml"), &json!([]))
    );
}

#[test]
fn a_diff_passes_only_if_every_call_was_compared() {
    let folder = folder();
    folder.write("new.yaml", POLICY.replace("100", "50"));
    folder.pipe("diff - policy.yaml", &format!("# note\n{POLICY}")).shows(0, &["say the same"]);
    folder.run("diff policy.yaml new.yaml").shows(1, &["- 100", "+ 50"]);
    let call = |total| format!("{{\"tool\":\"pay\",\"args\":{{\"total\":{total}}}}}\r\n");
    let diff = |options: &str, log: &str| folder.pipe(&format!("diff --calls - {options}"), log);
    diff("policy.yaml new.yaml", &call(5)).shows(0, &["1 call: 0 looser"]);
    diff("policy.yaml new.yaml --limit 1", &call(70).repeat(9000)).shows(1, &["and 8999 more"]);
    diff("policy.yaml new.yaml --fail-on looser", &call(70)).shows(0, &["1 stricter"]);
    diff("new.yaml policy.yaml --fail-on looser", &call(70)).shows(1, &["1 looser"]);
    diff("policy.yaml new.yaml", &(call(5) + "{")).shows(2, &["line 2: "]);
    diff("policy.yaml new.yaml", "\n").shows(2, &["no calls"]);
    diff("- new.yaml", POLICY).shows(2, &["only one"]);
    folder.run("diff policy.yaml new.yaml --fail-on looser").shows(2, &["--calls"]);
}

#[test]
fn files_are_read_as_people_save_them() {
    let tests = "x-a: &a { tool: pay }\n\ntests:\n  - { <<: *a, name: größe, args: { total: 5 }, expect: allow }\n";
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n\r\n"));
    let folder = Folder::with(&[("règle.YML", &windows(POLICY)), ("tests.yaml", &windows(tests))]);
    folder.run("test -p règle.YML").shows(0, &["größe"]);

    let utf16 =
        |text: &str| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    folder.write("wide", utf16(POLICY));
    for command in [
        "check t -p wide",
        "test wide -p règle.YML",
        "diff règle.YML règle.YML --calls wide",
        "init new --tools wide",
    ] {
        folder.run(command).shows(2, &["save it as UTF-8"]);
    }
    folder.pipe("lint -", "rules:\n\t- effect: allow\n").shows(1, &["tab"]);
    folder.pipe("lint -", "version:\u{a0}1\nrules: []\n").shows(1, &["line 1 has a no-break"]);
    folder.pipe("lint -", "```yaml\nrules: []\n```\n").shows(1, &["Markdown fence"]);
    folder.pipe("diff règle.YML règle.YML --calls -", "[\n{}\n]").shows(2, &["one call to a line"]);
    folder.pipe("lint -", "rules: []\nrules: []\n").shows(1, &["duplicate_key"]);
}

#[test]
fn the_policy_is_found_only_if_there_is_no_doubt() {
    Folder::with(&[]).run("lint").shows(2, &["gatewright init"]);
    Folder::with(&[("policy.yaml", ""), ("policy.json", "{}")]).run("lint").shows(2, &["both"]);
}

#[test]
fn a_closed_pipe_does_not_turn_a_denial_into_success() {
    let folder = folder();
    let mut child = folder.command(PROGRAM).args(["check", "pay", "-"]).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    // 1, if a child of another test held the pipe open for a moment.
    assert!(
        matches!(output.status.code(), Some(141 | 1)) && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn help_completions_and_the_preview() {
    let folder = folder();
    folder.run("--help").shows(0, &["preview", "Exit codes"]);
    folder.run("preview policy.yaml --port 1").shows(2, &["npx gatewright preview"]);
    // Clap checks the whole grammar as it writes these.
    for shell in ["bash", "zsh", "fish"] {
        assert!(folder.run(&format!("completions {shell}")).out.contains("dry-run"), "{shell}");
    }
}

#[test]
fn a_problem_in_the_settings_is_placed_but_not_quoted() {
    let folder = folder();
    for (settings, words) in [
        ("notify: { a: { smtp: 'smtps://ana:2468@localhost', form: b } }", "unknown field `form`"),
        ("upstreams: { a: { headers: 'Bearer 2468' } }", "invalid type: string, expected a map"),
        (&format!("notify: {{ a: x{} }}", "2468".repeat(200)), "invalid type: string"),
        ("sign_in: { header: a, secret: 2468 }", "invalid type: integer, expected a string"),
        ("sign_in: { header: a, secret: '2468 }", "gateway.yaml"),
    ] {
        folder.write("gateway.yaml", settings);
        for command in ["serve", "serve --json"] {
            let ran = folder.run(command);
            ran.shows(2, &["gateway.yaml", words]);
            assert!(!(ran.out + &ran.err).contains("2468"), "{command}: {settings}");
        }
    }
}

#[test]
fn a_file_beyond_a_limit_is_told_the_limit() {
    let folder = folder();
    folder.pipe("check pay -", &" ".repeat(17 << 20)).shows(2, &["limit of 16 MiB"]);
    let level = |n: u32| format!("x-{n}: &a{n} [*a{0}, *a{0}]\n", n - 1);
    let aliases =
        format!("x-0: &a0 {}\n", "x".repeat(1000)) + &String::from_iter((1..60).map(level));
    folder.pipe("lint -", &aliases).shows(1, &["aliases add more than the limit of 32 MiB"]);
}
