//! The commands in the docs, each page's run in order in one folder.
//!
//! In what a command prints, `…` stands for the rest of a line, or alone for any lines. A word with
//! `5e1f` in it stands for an id, and later commands get the real one.

use std::collections::BTreeMap;
use std::path::Path;

use crate::folder::*;

const SAMPLE_ID: &str = "5e1f";

type Ids = BTreeMap<String, String>;

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '"', '=']).filter(|word| !word.is_empty())
}

fn fits_line(printed: &str, promised: &str, ids: &mut Ids) -> bool {
    let mut printed = words(printed);
    for promised in words(promised) {
        let word = printed.next().unwrap_or_default();
        if let Some(start) = promised.strip_suffix('…') {
            return word.starts_with(start);
        } else if promised.contains(SAMPLE_ID) {
            ids.insert(promised.to_owned(), word.to_owned());
        } else if word != promised {
            return false;
        }
    }
    printed.next().is_none()
}

fn fits(printed: &[&str], promised: &[&str], ids: &mut Ids) -> bool {
    match (printed, promised) {
        (_, [any, rest @ ..]) if any.trim() == "…" => {
            (0..=printed.len()).any(|skipped| fits(&printed[skipped..], rest, ids))
        }
        ([line, lines @ ..], [first, rest @ ..]) => {
            fits_line(line, first, ids) && fits(lines, rest, ids)
        }
        _ => printed.is_empty() && promised.is_empty(),
    }
}

#[test]
fn each_command_prints_what_the_manual_says() {
    play("docs/cli.md", &Folder::with(&[]));
}

#[test]
fn a_store_is_deployed_and_moved_as_the_manual_says() {
    let folder = Folder::with(&[]);
    folder.run("init").shows(0, &["policy.yaml"]);
    play("docs/stores.md", &folder);
}

#[test]
fn tokens_are_issued_as_the_manual_says() {
    let folder = Folder::with(&[]);
    folder.run("init").shows(0, &["policy.yaml"]);
    play("docs/gateway.md", &folder);
    play("docs/console.md", &folder);
}

fn play(page: &str, folder: &Folder) {
    let page = std::fs::read_to_string(project(page)).unwrap();
    let blocks = page.split("```console").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    let path = format!("{}:/usr/bin:/bin", Path::new(PROGRAM).parent().unwrap().display());
    let mut ids = Ids::new();
    for step in &steps {
        let lines: Vec<_> = step.trim_end().lines().collect();
        // The longest first, since a short id is the end of a whole one.
        let mut known = Vec::from_iter(&ids);
        known.sort_by_key(|(sample, _)| std::cmp::Reverse(sample.len()));
        let command =
            known.iter().fold(lines[0].to_owned(), |line, (sample, id)| line.replace(*sample, id));
        let script = format!("exec 2>&1; {command}");
        let output =
            folder.command("/bin/sh").env("PATH", &path).args(["-c", &script]).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(
            fits(&Vec::from_iter(printed.lines()), &lines[1..], &mut ids),
            "$ {step}\n\nprinted:\n{printed}"
        );
    }
    assert!(!steps.is_empty());
}
