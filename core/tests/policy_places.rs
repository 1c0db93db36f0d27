//! Paths, URLs, mail addresses and shell lines, in allow rules and in deny rules.

mod policy_support;

use policy_support::*;
use proptest::prelude::*;
use serde_json::json;

#[test]
fn a_path_is_inside_by_whole_resolved_segments() {
    let test = "{path_under: [/app, /srv/data/]}";
    assert_truths(
        test,
        TRUE,
        json!(["/app", "/app/X", "//app/./x/", "/x/../app/y", "/../srv/data/é", "/app/100%"]),
    );
    assert_truths(test, FALSE, json!(["/app-old/x", "/app/../x", "/app/x/../..", "/srv", "/"]));
    let unsure = json!([
        "app/x",
        "../etc/passwd",
        "",
        "~/x",
        "/app\\..\\x",
        "/app/x\0",
        "/APP/x",
        " /app/x",
        "/app/.. ",
        "/app/．．/x",
        "/app/%2e%2E/x",
        "file:///app/x",
        "C:/app",
        ["/app"],
    ]);
    assert_truths(test, UNSURE, unsure);
    assert_truths("{path_under: /app, exact: true}", FALSE, json!(["/APP/x"]));
}

#[test]
fn a_relative_path_starts_from_the_base() {
    let test = "{path_under: src, base: /repo}";
    assert_truths(test, TRUE, json!(["src/a", "./src", "/repo/src/a", "../repo/src/a"]));
    assert_truths(test, FALSE, json!(["src/../a", "/src/a", "."]));
    assert_truths(
        "{path_under: ., base: /repo}",
        UNSURE,
        json!(["~/a", "$HOME/a", "C:/a", "file:///etc", " /etc", ""]),
    );
    let within_home = "{args.x: {path_under: {ref: args.home}}}";
    assert_eq!(truth(within_home, json!({"x": "/h/a", "home": "/h"})), TRUE);
    assert_eq!(truth(within_home, json!({"x": "/h/a", "home": ""})), UNSURE);
}

#[test]
fn a_url_is_judged_by_its_parsed_host() {
    let test = "{url_host: [example.com, '*.corp.test', bücher.test, 127.0.0.1]}";
    let inside = json!([
        "https://example.com",
        "HTTP://EXAMPLE.com.:8080/a b?c#d",
        "https://u:p@example.com/",
        "https://a.b.corp.test/",
        "https://xn--bcher-kva.test/",
        "https://example.com#@other.test",
        "http://0x7f.1/",
        "http://[::ffff:127.0.0.1]/",
    ]);
    assert_truths(test, TRUE, inside);
    let outside = json!([
        "https://example.com@other.test/",
        "https://example.com.other.test/",
        "https://www.example.com/",
        "https://corp.test/",
        "https://evilcorp.test/",
        "https://other.test/example.com",
        "https://other.test?.corp.test",
        "https://ехample.com/",
    ]);
    assert_truths(test, FALSE, outside);
    let unsure = json!([
        "example.com",
        "//example.com",
        "ftp://example.com/",
        "https:example.com",
        "https:///example.com",
        "https://example.com\\@other.test/",
        "https://exam\tple.com/",
        " https://example.com/",
        "https://a@b@example.com/",
        "https://other.test @example.com/",
        "https://example.com:x/",
        "https://other.test;.corp.test/",
        "https://example.com/\r\nHost: x",
    ]);
    assert_truths(test, UNSURE, unsure);
}

#[test]
fn mail_goes_to_one_parsed_address() {
    let test = "{email_domain: corp.test}";
    assert_truths(test, TRUE, json!(["a@corp.test", "a.b+c@CORP.test", "Ana Ñu <a@corp.test>"]));
    assert_truths(
        test,
        FALSE,
        json!([
            "a@other.test",
            "a@corp.test.other.test",
            "a@x.corp.test",
            "corp.test <a@other.test>"
        ]),
    );
    let unsure = json!([
        "a@other.test, b@corp.test",
        "a@other.test;b@corp.test",
        "a@other.test b@corp.test",
        "a@other.test\nb@corp.test",
        "a@other.test <b@corp.test>",
        "\"a@other.test\"@corp.test",
        "a%other.test@corp.test",
        "other.test!a@corp.test",
        "=?utf-8?q?a=40other.test=3e?=@corp.test",
        "a@corp.test(x)",
        "a@[127.0.0.1]",
        "@corp.test",
        "corp.test",
        "a@corp.test ",
        ["a@corp.test"],
    ]);
    assert_truths(test, UNSURE, unsure);
}

#[test]
fn each_command_of_a_line_must_be_listed() {
    let test = "{command: [git status, [ls]]}";
    let listed = json!([
        "git status",
        " git  'status' -s # && rm x",
        "ls *.rs | ls && git status;\n",
        "l\\s 'a;$(b)' \"c$\"",
        "git \\\nstatus",
    ]);
    assert_truths(test, TRUE, listed);
    assert_truths(
        test,
        FALSE,
        json!(["git", "git statusx", "'git status'", "lsof", "echo ls", "git stash status"]),
    );
    let unsure = json!([
        "git status && touch x",
        "git status; touch x",
        "git status\ntouch x",
        "git status | sh",
        "git status & touch x",
        "git status $(touch x)",
        "git status `touch x`",
        "git status \"$(touch x)\"",
        "git status > x",
        "ls <(touch x)",
        "ls $HOME",
        "X=1 git status",
        "(git status)",
        "ls a#b; touch x",
        "ls \\' ; touch x #'",
        "ls 'a",
        "ls &&",
        "",
        "ls\rtouch x",
        "ls ；touch x",
        "./git status",
        "GIT status",
        ["ls"],
    ]);
    assert_truths(test, UNSURE, unsure);
}

#[test]
fn a_denied_command_cannot_be_disguised() {
    let test = "{command: [rm, git push]}";
    assert_truths(test, TRUE, json!(["rm x", "r''m x", "\\rm x"]));
    assert_truths(test, FALSE, json!(["rmdir x", "echo rm", "git stash push", "sudo ls"]));
    let unsure = json!([
        "ls; rm x",
        "/bin/rm x",
        "RM x",
        "ｒｍ x",
        "/bin/r? x",
        "{rm,x}",
        "{ rm x; }",
        "! rm x",
        "if true; then rm x; fi",
        "$'rm' x",
        "sudo rm x",
        "env A=1 /bin/rm x",
        "sh -c 'ls;rm x'",
        "echo rm x | sh",
        "find . -exec rm {} +",
        "git -C . push",
        "git pus[h]",
    ]);
    assert_truths(test, UNSURE, unsure);
}

/// The words of each command, as `sh` splits a line whose only program is `w`, which prints them.
#[cfg(unix)]
fn split_by_sh(line: &str) -> Option<Vec<Vec<String>>> {
    let script = format!(
        "PATH=/nonexistent; exec 3>&1; w() {{ printf '%s\\1' w \"$@\" \"$END\" >&3; }}; END=$(printf '\\2')\n{line}"
    );
    let output = std::process::Command::new("/bin/sh").args(["-c", &script]).output().ok()?;
    let printed = String::from_utf8(output.stdout).ok().filter(|_| output.stderr.is_empty())?;
    let words = |command: &str| command.split_terminator('\u{1}').map(str::to_owned).collect();
    Some(printed.split_terminator("\u{2}\u{1}").map(words).collect())
}

#[cfg(unix)]
#[test]
fn a_line_that_passes_runs_only_listed_commands_in_a_real_shell() {
    let pieces = prop::sample::select(vec![
        "w a",
        "w a",
        "; w a",
        " && w a",
        "\nw a",
        " | w a",
        "; w b",
        " ",
        " ",
        "b",
        "'",
        "\"",
        "\\",
        "#",
        "\\\n",
        "\n",
        "\t",
        "';'",
        "\" \\\" \"",
        "\\;",
        "$ ",
        "''",
    ]);
    let (begins_with_a, begins_with_b) = ["w a", "w b"]
        .map(|words| {
            load(&format!("rules: [{{when: {{args.x: {{command: {words}}}}}, effect: allow}}]"))
        })
        .into();
    let compared = std::cell::Cell::new(0);
    for_all(1500, prop::collection::vec(pieces, 0..7), |pieces| {
        let line = format!("w a{}", pieces.concat());
        let allows = |policy| check(policy, json!({"args": {"x": line}})).code.is_none();
        assert!(!allows(&begins_with_b), "{line:?}");
        if allows(&begins_with_a) {
            let commands = split_by_sh(&line).unwrap_or_else(|| panic!("sh refuses {line:?}"));
            assert!(
                !commands.is_empty()
                    && commands.iter().all(|words| words.starts_with(&["w".into(), "a".into()])),
                "{line:?}"
            );
            // Every word agrees, not just the first two.
            if !commands.iter().flatten().any(|word| word.trim().is_empty()) {
                assert_eq!(
                    truth(
                        &json!({"args.x": {"command": commands}}).to_string(),
                        json!({"x": line})
                    ),
                    TRUE,
                    "{line:?}"
                );
            }
            compared.set(compared.get() + 1);
        }
    });
    assert!(compared.get() > 300, "only {} lines were compared", compared.get());
}
