//! The files of a SQLite store, and the names that are not one.

use std::fs;
use std::path::Path;

use gatewright::gating::{Pending, Status};
use gatewright::{ErrorCode, Gatewright, Options, Result};
use tempfile::TempDir;

use crate::{POLICY, assert_refused, held, policy};

fn open(store: impl AsRef<Path>) -> Result<Gatewright> {
    let store = Some(store.as_ref().display().to_string());
    Gatewright::open(Options { store, ..Options::in_memory(policy()) })
}

#[test]
fn the_default_store_lies_beside_its_policy_and_follows_it() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("policy.yaml");
    let open = |text| {
        fs::write(&path, text).unwrap();
        Gatewright::open(Options::for_file(&path).unwrap()).unwrap()
    };
    let first = open(POLICY);
    let waiting = held(&first, "kim");
    assert_eq!(held(&open(POLICY), "kim"), waiting);
    assert!(folder.path().join(".gatewright/policy.db").is_file());
    #[cfg(unix)]
    for file in folder.path().join(".gatewright").read_dir().unwrap().map(Result::unwrap) {
        let mode = std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap());
        assert!(mode & 0o077 == 0 || file.file_name() == ".gitignore", "{file:?}");
    }

    open("rules: [{ tool: refund, effect: deny }]");
    assert_eq!(held(&first, "kim").status, Status::Denied);
}

#[test]
fn a_file_that_is_not_a_store_is_left_as_it_was() {
    let folder = TempDir::new().unwrap();
    let [notes, letter, database] =
        ["notes.txt", "x.txt", "app.db"].map(|name| folder.path().join(name));
    fs::write(&notes, "Buy milk.\n".repeat(100)).unwrap();
    fs::write(&letter, "x").unwrap();
    rusqlite::Connection::open(&database)
        .unwrap()
        .execute("CREATE TABLE users (name)", [])
        .unwrap();
    for path in [notes, letter, database] {
        let before = fs::read(&path).unwrap();
        assert_refused(open(&path), ErrorCode::StoreUnavailable, "not a Gatewright store");
        assert_eq!(fs::read(&path).unwrap(), before);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
    assert_refused(open(folder.path()), ErrorCode::StoreUnavailable, "not a regular file");
}

#[test]
fn a_store_that_is_cut_short_is_damaged() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("state.db");
    held(&open(&path).unwrap(), "kim");
    fs::File::options().write(true).open(&path).unwrap().set_len(4096).unwrap();
    assert_refused(open(&path), ErrorCode::StoreDamaged, "state.db");
}

#[cfg(unix)]
#[test]
fn a_store_that_is_deleted_while_open_acknowledges_nothing_more() {
    let folder = TempDir::new().unwrap();
    let gw = open(folder.path().join("state.db")).unwrap();
    fs::remove_file(folder.path().join("state.db")).unwrap();
    assert_refused(gw.execute(Pending::default()), ErrorCode::StoreUnavailable, "deleted");
}

#[test]
fn a_name_that_was_meant_as_something_else_makes_no_file() {
    for name in [
        "",
        ":memory:",
        "Memory",
        "sqlite:///a.db",
        "mysql://u:secret@db",
        "u:secret@db/name",
        "host=db password=secret",
    ] {
        let Err(error) = open(name) else { panic!("`{name}` was opened") };
        assert!(error.code == ErrorCode::StoreUnavailable && !error.message.contains("secret"));
    }
    assert_refused(open("unmounted/state.db"), ErrorCode::StoreUnavailable, "does not exist");
}
