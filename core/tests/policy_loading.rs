//! Every load error and warning, and files as people save them.

mod policy_support;

use gatewright_core::ErrorCode;
use gatewright_core::policy::{Diagnostic, Format, Policy};
use policy_support::*;
use serde_json::json;

fn problems(text: impl AsRef<[u8]>, format: Option<Format>) -> Vec<Diagnostic> {
    Policy::parse(text, format).map_or_else(|error| error.diagnostics, |policy| policy.warnings())
}

/// Each row is some lines, of which the last has the one problem: its code, text and suggestion.
#[track_caller]
fn assert_reports(severity: &str, above: &str, rows: &[(&str, &str)]) {
    for (lines, expected) in rows {
        let text = format!("{above}{lines}");
        let found: Vec<_> = problems(&text, None)
            .iter()
            .map(|each| {
                let suggestion =
                    each.suggestion.as_ref().map_or(String::new(), |meant| format!(" -> {meant}"));
                (
                    each.severity.to_string(),
                    each.line as usize,
                    format!("{} {}{suggestion}", each.code, each.text),
                )
            })
            .collect();
        assert_eq!(
            found,
            [(severity.to_owned(), text.lines().count(), (*expected).to_owned())],
            "in\n{text}"
        );
    }
}

#[test]
fn text_that_looks_like_a_test_or_a_list_is_refused_but_can_be_spelt_out() {
    let above = "rules:\n- effect: deny\n  ";
    assert_reports(
        "error",
        above,
        &[
            ("when: {args.a: '> 100'}", "invalid_value > 100"),
            ("when: {args.a: '!= prod'}", "invalid_value != prod"),
            ("when: {args.a: {some: prod*}}", "invalid_value prod*"),
            ("when: {args.a: {command: 'rm, curl'}}", "invalid_value rm, curl"),
            ("when: {args.a: {path_under: '/etc, /root'}}", "invalid_value /etc, /root"),
            ("when: {args.a: {path_under: 'logs, keys', base: /a}}", "invalid_value logs, keys"),
            ("when: {args.a: {path_under: ['logs,keys'], base: /a}}", "invalid_value logs,keys"),
            ("tool: drop, delete", "invalid_value drop, delete"),
            ("agent: a|b", "invalid_value a|b"),
        ],
    );
    assert_truths("{eq: 'prod*'}", TRUE, json!(["prod*"]));
    assert_truths("{path_under: [['/Acme, Inc']]}", TRUE, json!(["/Acme, Inc/a"]));
    assert_truths("{command: [[cut, '-d,']]}", TRUE, json!(["cut -d, -f1"]));
}

#[test]
fn errors_in_the_sections() {
    assert_reports(
        "error",
        "# A policy\n",
        &[
            ("rulse: []", "unknown_key rulse -> rules"),
            ("version: 2", "invalid_value 2"),
            ("- a", "wrong_type - a"),
            ("agents:", "empty_value agents:"),
            ("limits:", "empty_value limits:"),
            ("limits: {calls_per_day: 0}", "invalid_value 0"),
            ("tools: {a: {kind: raed}}", "invalid_value raed -> read"),
            ("tools: {a: {enabled: no}}", "wrong_type no"),
            ("tools: {a: {secret: [a..b]}}", "invalid_path a..b"),
            (
                "tools:\n  a:\n    input:\n      properties:\n        n: {minimum: x}",
                "invalid_schema x",
            ),
            (
                "tools: {a: {input: {$ref: 'https://example.com/s'}}}",
                "invalid_schema {$ref: 'https://example.com/s'}}}",
            ),
            ("actions: {pay: r4}", "invalid_value r4 -> r0"),
            ("actions: {pay: {}}", "missing_key {}}"),
            ("escalation: {defualt: ana}", "unknown_key defualt -> default"),
            ("gates: {g: {aprovers: [ana]}}", "unknown_key aprovers -> approvers"),
            ("gates: {g: {approvers: []}}", "empty_value []}}"),
            ("gates:\n  g:", "empty_value g:"),
            ("gates: {g: {choices: [a]}}", "conflict choices"),
            ("gates: {g: {on_expiry: abort}}", "conflict on_expiry"),
            ("gates: {g: {default_choice: approve}}", "conflict default_choice"),
            ("gates: {g: {self_confirm: true, quorum: 2}}", "conflict quorum"),
            ("gates: {g: {message: '{{ arg.a }}'}}", "invalid_template {{ arg.a }} -> args"),
            (
                "gates: {g: {message: '{{ args.a | uper }}'}}",
                "invalid_template {{ args.a | uper }} -> upper",
            ),
            (
                "gates: {g: {message: '{{ args.a | truncate }}'}}",
                "invalid_template {{ args.a | truncate }}",
            ),
            ("gates: {g: {message: '{{ args.a'}}", "invalid_template {{ args.a"),
            ("rules:\n- tool: a", "missing_key tool: a"),
            ("rules:\n- {effect: alow}", "invalid_value alow -> allow"),
            ("rules:\n- {id: a, effect: deny}\n- {id: a, effect: deny}", "duplicate_id a"),
            ("rules:\n- {effect: allow, on_unsure: require_approval}", "conflict on_unsure"),
            (
                "gates: {finance: {}}\nrules:\n- {effect: require_approval, gate: finanse}",
                "unknown_name finanse -> finance",
            ),
        ],
    );
}

#[test]
fn errors_in_a_rule() {
    assert_reports(
        "error",
        "rules:\n- effect: allow\n  ",
        &[
            ("wehn: {args.a: 1}", "unknown_key wehn -> when"),
            ("tool:", "empty_value tool:"),
            ("tool: []", "empty_value []"),
            ("agent: ' '", "empty_value  "),
            ("when:", "empty_value when:"),
            ("when: {}", "empty_value {}"),
            ("when: {x-note: a}", "empty_value {x-note: a}"),
            ("when: {all: []}", "empty_value []}"),
            ("when:\n    args.a:", "empty_value args.a:"),
            ("when: {args.a: {default: 1}}", "empty_value {default: 1}}"),
            ("when: {args.a: {not_in: []}}", "empty_value []}}"),
            ("when: {amount: 1}", "invalid_path amount -> args.amount"),
            ("when: {arg.amount: 1}", "invalid_path arg.amount -> args.amount"),
            ("when: {args.a: {ref: b}}", "invalid_path b -> args.b"),
            ("when: {args.a: [1, 2]}", "wrong_type [1, 2]}"),
            ("when: {args.a: {startswith: a}}", "unknown_key startswith -> starts_with"),
            ("when: {args.a: {gt: '1,000'}}", "wrong_type 1,000"),
            ("when: {args.a: {gt: 18446744073709551617}}", "invalid_value 18446744073709551617"),
            ("when: {args.a: {in: [{ref: args.b}]}}", "invalid_value {ref: args.b}]}}"),
            ("when: {args.a: {contains: ''}}", "invalid_value ''}}"),
            ("when: {args.a: {matches: '(?=a)'}}", "invalid_pattern (?=a)"),
            ("when: {args.a: {matches: '\\w{900}{900}'}}", "invalid_pattern \\w{900}{900}"),
            ("when: {args.a: {glob: '{a'}}", "invalid_pattern {a"),
            ("when: {args.a: {path_under: src}}", "conflict path_under"),
            ("when: {args.a: {path_under: /etc/*}}", "invalid_value /etc/*"),
            ("when: {args.a: {path_under: ~/.ssh}}", "invalid_value ~/.ssh"),
            ("when: {args.a: {base: /app}}", "conflict base"),
            ("when: {args.a: {length: {exists: false}}}", "conflict length"),
            (
                "when: {args.a: {url_host: 'https://example.com'}}",
                "invalid_value https://example.com",
            ),
            ("when: {args.a: {email_domain: '@corp.test'}}", "invalid_value @corp.test"),
            ("when: {args.a: {command: 'git *'}}", "invalid_value git *"),
            ("effect: deny", "duplicate_key effect"),
        ],
    );
}

const GATED_STEP: &str = "steps:\n  approve:\n    trust: human_confirmed\n    ";

#[test]
fn errors_in_a_step() {
    assert_reports(
        "error",
        "steps:\n  approve:\n    ",
        &[
            ("trust: human_confirmd", "invalid_value human_confirmd -> human_confirmed"),
            ("trust: engine_delivered", "invalid_value engine_delivered"),
            ("execution: guard\n    trust: auto", "conflict trust"),
            ("execution: finalizer\n    trust: human_confirmed", "conflict trust"),
            ("abort_unless: ship", "invalid_value ship"),
        ],
    );
    assert_reports(
        "error",
        GATED_STEP,
        &[
            ("gate: {choices: []}", "empty_value []}"),
            ("gate: {choices: ship}", "wrong_type ship"),
            ("gate: {choises: [a]}", "unknown_key choises -> choices"),
            ("gate: {timeout_seconds: 1.5}", "invalid_value 1.5"),
            ("gate: {reminder_seconds: 5, reminder_max: 0}", "invalid_value 0"),
            ("gate: {timeout_seconds: 9, on_expiry: skip}", "invalid_value skip"),
            ("gate: {timeout_seconds: 9, on_expiry: settle_default}", "missing_key on_expiry"),
            (
                "gate: {timeout_seconds: 9, on_expiry: settle_default, default_choice: rejct}",
                "invalid_value rejct -> reject",
            ),
            ("gate: {self_confirm: true}", "conflict self_confirm"),
            ("abort_unless: [aprove]", "invalid_value aprove -> approve"),
            (
                "\n  only_if: {abort_unless: aprove.choice == 'approve'}",
                "unknown_name aprove -> approve",
            ),
        ],
    );
}

#[test]
fn settings_that_do_nothing_are_warnings() {
    assert_reports(
        "warning",
        GATED_STEP,
        &[
            ("gate: {on_expiry: abort}", "no_effect on_expiry"),
            ("gate: {default_choice: approve}", "no_effect default_choice"),
            ("gate: {timeout_seconds: 60, reminder_seconds: 60}", "no_effect reminder_seconds"),
            ("gate: {reminder_max: 2}", "no_effect reminder_max"),
            ("gate: {resolution_messages: {aprove: Done.}}", "invalid_value aprove -> approve"),
            ("abort_message: Held.", "no_effect abort_message"),
        ],
    );
    assert_reports(
        "warning",
        "agents: {buyer: {roles: [ops]}}\napprovers: {finance: {subjects: [ana]}}\n",
        &[
            ("steps: {a: {gate: {}}}", "no_effect gate"),
            ("gates: {g: {self_confirm: true, approvers: [ana]}}", "no_effect approvers"),
            ("gates: {g: {approvers: [finanse]}}", "unknown_name finanse -> finance"),
            ("rules: [{effect: allow, gate: {}}]", "no_effect gate"),
            ("rules: [{effect: deny, agent: byer}]", "unknown_name byer -> buyer"),
            ("rules: [{effect: deny, role: opps}]", "unknown_name opps -> ops"),
            (
                "rules: [{effect: deny, when: {args.a: {some: {startswith: a}}}}]",
                "unknown_key startswith -> starts_with",
            ),
        ],
    );
}

#[test]
fn fields_are_checked_against_the_schema() {
    let tools = "tools:\n  pay:\n    input: {required: [total], properties: {total: {}, note: {}, fast: {default: false}}}\n";
    assert_reports(
        "warning",
        tools,
        &[
            (
                "rules: [{tool: p*, effect: deny, when: {args.totl: 1, args.fast: true}}]",
                "unknown_field args.totl -> args.total",
            ),
            ("rules: [{effect: deny, when: {args.note: a}}]", "optional_field args.note"),
            (
                "rules: [{effect: deny, when: {args.total: {gt: {ref: args.cap}}}}]",
                "unknown_field args.cap",
            ),
            (
                "rules: [{effect: require_approval, gate: {message: '{{ args.note }}'}}]",
                "optional_field {{ args.note }}",
            ),
            ("    secret: [notes]", "unknown_field notes -> note"),
        ],
    );
    let provided_for = "rules: [{effect: deny, when: {args.note: {eq: a, default: b}}}, {tool: other, effect: deny, when: {args.z: 1}}]";
    assert_eq!(problems(format!("{tools}{provided_for}"), None), []);
}

#[test]
fn all_problems_come_at_once_and_the_message_gives_the_first() {
    let error =
        Policy::parse("rules:\n  - {tool: é, efect: allow}\nlimit: {}\n", None).unwrap_err();
    assert_eq!(error.code, ErrorCode::InvalidPolicy);
    assert_eq!(
        error.diagnostics.iter().map(|each| (each.line, each.column)).collect::<Vec<_>>(),
        [(2, 5), (2, 15), (3, 1)]
    );
    assert!(
        error.message.starts_with("line 2: this rule needs an `effect`")
            && error.message.ends_with("(and 2 more problems)")
    );
}

#[test]
fn every_format_locates_its_problems() {
    for (format, text, place) in [
        (Format::Json, "{\n\t\"é\": 1, \"x-\": 2\n}", (2, 2)),
        (Format::Json, "{\"x-é\": 1,\n \"x-é\": 2}", (2, 2)),
        (Format::Json, "{\"rules\": [\n1,]}", (2, 3)),
        (Format::Toml, "[[rules]]\neffect = \"alow\"", (2, 10)),
        (Format::Toml, "version = 1\nversion = 1", (2, 1)),
    ] {
        let found = problems(text, Some(format));
        assert_eq!(
            found.iter().map(|each| (each.line, each.column)).collect::<Vec<_>>(),
            [place],
            "{text}"
        );
    }
}

#[test]
fn the_version_follows_meaning_alone() {
    let version = |text: &str, format| Policy::parse(text, format).unwrap().version();
    let plain = "rules:\n- tool: 😀\n  when: {args.n: {gt: 1000}}\n  effect: allow\n";
    let json = "{\n\t\"rules\": [{\"effect\":\"allow\", \"tool\": \"\\ud83d\\ude00\",\t\"when\": {\"args.n\": {\"gt\": 1e3}}}]}";
    for (text, format) in [
        (&*format!("\u{feff}# Hi\r\n\r\nversion: 1\r\n{}", plain.replace('\n', "\r\n")), None),
        (&format!("---\n{plain}  x-note: why\n---\n"), None),
        (
            "x-base: &base {tool: other, effect: allow}\nrules: [{<<: *base, tool: 😀, when: {args.n: {gt: 1000.0}}}]",
            None,
        ),
        (json, None),
        (json, Some(Format::Json)),
        (
            "\u{feff}[[rules]]\r\ntool = '😀'\r\neffect = 'allow'\r\nwhen.'args.n'.gt = 1_000",
            Some(Format::Toml),
        ),
    ] {
        assert_eq!(version(text, format), version(plain, None), "{text}");
    }
    assert_ne!(version(&plain.replace("1000", "1001"), None), version(plain, None));
    assert_ne!(
        version("tools: {x-post: {kind: read}}", None),
        version("tools: {x-post: {kind: write}}", None)
    );
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let utf16: Vec<u8> = "\u{feff}rules: []".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let bomb: String = (1..12)
        .map(|n| format!("x-{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)))
        .collect();
    let tower: String = (1..200).map(|n| format!("x-{n}: &a{n} [*a{}]\n", n - 1)).collect();
    for (bytes, cause) in [
        (utf16, "UTF-16"),
        (b"rules: [{tool: caf\xe9}]".into(), "not UTF-8"),
        (b"rules: []\n\0agents: {}".into(), "NUL"),
        (b"rules:\n\t- effect: allow".into(), "tabs"),
        (b"rules:\n- tool: *\n".into(), "quotes"),
        (b"rules:\n- tool: !admin\n".into(), "tag"),
        (b"gates: {g: {message: {{ args.a }} }}".into(), "quotes"),
        (b"rules: []\n---\nagents: {}".into(), "second document"),
        (format!("x-0: &a0 a\n{bomb}").into(), "aliases"),
        (format!("x-0: &a0 a\n{tower}").into(), "128 levels"),
        (format!("{}{}", "[".repeat(150), "]".repeat(150)).into(), "128 levels"),
        ("- ".repeat(100_000).into(), "128 levels"),
        (vec![b' '; (32 << 20) + 1], "32 MiB"),
    ] {
        let message = Policy::parse(bytes, None).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_empty_policy_denies_everything() {
    for text in ["", "# Nothing yet\n", "rules:\ntools:\n"] {
        assert_eq!(outcome(&load(text), json!({})), "unknown_tool");
    }
}

#[test]
fn a_workflow_keeps_its_engines_keys() {
    let workflow = "id: w\nservices: {}\nsteps:\n  a:\n    execution: auto\n    retries: 2\n    trust: human_confirmed\n    gate: {choises: [x]}";
    for format in [None, Some(Format::Workflow)] {
        let warnings = Policy::parse(workflow, format).unwrap().warnings();
        assert_eq!(
            warnings.iter().map(|each| (each.line, each.suggestion.as_deref())).collect::<Vec<_>>(),
            [(8, Some("choices"))]
        );
    }
    assert!(Policy::parse(format!("{workflow}\nactoins: {{}}"), None).is_err());
}
