use std::collections::BTreeSet;

use gatewright::audit::EventType;
use gatewright::gating::Cause;
use gatewright::operations::{PolicyRequest, PureRequest, Request};
use gatewright::policy::DenialCode;
use gatewright::{ErrorCode, Keyword};
use sdk_tests::{IN_MEMORY, cases};

fn codes() -> impl Iterator<Item = &'static str> {
    ErrorCode::words().chain(DenialCode::words()).chain(Cause::words())
}

#[test]
fn the_manual_explains_every_code() {
    let words: BTreeSet<_> = include_str!("../../docs/errors.md").split('`').collect();
    assert_eq!(Vec::from_iter(codes().filter(|code| !words.contains(code))), [""; 0]);
}

#[test]
fn every_case_passes() {
    cases::assert_all_pass(IN_MEMORY, true);
}

#[test]
fn every_code_event_and_operation_has_a_case() {
    let lines = cases::all()
        .into_iter()
        .filter_map(|case| case.run(IN_MEMORY).ok())
        .map(|case| case.into_line());
    let transcript: String = lines.collect();
    let words: BTreeSet<_> = transcript.split(['"', '\\', '.']).collect();
    // The SDKs reach the first four through `parse`, `run`, `wait` and `notify`. The next four need
    // a store that can fail, or a fault in Gatewright. The rest belong to the gateway and its tests.
    let elsewhere = [
        "describe",
        "start",
        "progress",
        "record_notification",
        "fingerprint_changed",
        "store_not_empty",
        "store_damaged",
        "internal",
        "announce",
        "issue_token",
        "tokens",
        "revoke_token",
        "authenticate",
        "token_issued",
        "token_revoked",
    ];
    let missing: Vec<_> = codes()
        .chain(EventType::words())
        .chain([Request::NAMES, PolicyRequest::NAMES, PureRequest::NAMES].concat())
        .filter(|word| !words.contains(word) && !elsewhere.contains(word))
        .collect();
    assert_eq!(missing, [""; 0]);
}
