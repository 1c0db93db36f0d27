//! `command`, against a real shell. `sdk-tests/cases/places.yaml` has the lines that are known.
#![cfg(unix)]

mod policy_support;

use std::cell::Cell;
use std::process::Command;

use policy_support::*;
use proptest::prelude::*;
use serde_json::json;

/// The shell finds no program, and its only function, `w`, prints its own words.
const PRELUDE: &str = r#"PATH=/nonexistent; exec 3>&1; END=$(printf '\2')
w() { printf '%s\1' w "$@" "$END" >&3; }"#;

const PIECES: [&str; 28] = [
    "w a",
    "; w a",
    " && w a",
    "\nw a",
    " | w a",
    " & w a",
    "; w b",
    " && w b",
    "\nw b",
    "w b",
    " ",
    " ",
    "b",
    "'",
    "\"",
    "\\",
    "#",
    " #",
    "\\\n",
    "\n",
    "\t",
    "';'",
    "\" \\\" \"",
    "\\;",
    "$ ",
    "''",
    "'w' ",
    "é",
];

/// The words of each `w` that a line runs, and whether the shell had no complaint.
#[allow(clippy::unwrap_used)]
fn run_by_sh(line: &str) -> (Vec<Vec<String>>, bool) {
    let script = format!("{PRELUDE}\n{line}");
    let output = Command::new("/bin/sh").args(["-c", &script]).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let words = |command: &str| command.split_terminator('\u{1}').map(str::to_owned).collect();
    (printed.split_terminator("\u{2}\u{1}").map(words).collect(), output.stderr.is_empty())
}

#[test]
fn a_line_is_split_as_sh_splits_it() {
    let line = (
        prop::sample::select(&["w a", "w b", "w "]),
        prop::collection::vec(prop::sample::select(&PIECES), 0..6),
    );
    let (all_listed, none_listed) = (Cell::new(0), Cell::new(0));
    for_all(1500, line, |(start, pieces)| {
        let line = format!("{start}{}", pieces.concat());
        let truth_of = |command| {
            truth(&json!({"args.x": {"command": command}}).to_string(), json!({"x": line}))
        };
        let Some(holds) = truth_of(json!("w a")) else { return };
        let (commands, is_clean) = run_by_sh(&line);
        let is_listed = |words: &Vec<String>| words.get(1).is_some_and(|word| word == "a");
        if !holds {
            assert!(!commands.iter().any(is_listed), "{line:?}");
            return none_listed.set(none_listed.get() + 1);
        }
        assert!(is_clean && !commands.is_empty() && commands.iter().all(is_listed), "{line:?}");
        // Every word agrees, not just the first two. A policy cannot list a blank one.
        if !commands.iter().flatten().any(|word| word.trim().is_empty()) {
            assert_eq!(truth_of(json!(commands)), TRUE, "{line:?}");
        }
        all_listed.set(all_listed.get() + 1);
    });
    assert!(all_listed.get().min(none_listed.get()) > 150, "{all_listed:?}, {none_listed:?}");
}
