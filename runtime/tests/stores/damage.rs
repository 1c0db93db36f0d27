//! Stores that were tampered with, or are opened with the wrong key or release.

use gatewright::audit::{ChainStatus, Verify};
use gatewright::canonical::Digest;
use gatewright::gating::{Claim, Status};
use gatewright::store::Table;
use gatewright::{ErrorCode, Keyword};
use serde_json::json;

use crate::sites::{KEY, Site};
use crate::{approved, assert_refused, on_every_store, policy};

on_every_store!(
    a_key_hides_arguments_and_results,
    a_wrong_or_missing_key_fails_at_open,
    a_newer_format_is_refused,
    an_unreadable_record_is_reported_and_never_run,
    an_edited_audit_entry_breaks_the_chain,
);

fn replacing(old: &str, new: &str) -> impl Fn(&[u8]) -> Vec<u8> {
    move |body| String::from_utf8_lossy(body).replace(old, new).into_bytes()
}

fn a_key_hides_arguments_and_results(site: &Site) {
    let mut place = site.new_store();
    place.options.key = Some(KEY);
    let gw = place.open(Some(policy())).unwrap();
    let execution_id = approved(&gw, "a private payee").execution_id;
    gw.resume(execution_id, |_| Ok(json!("a private receipt"))).unwrap();

    let stored = Table::ALL.iter().flat_map(|table| place.records(*table)).flatten();
    let stored = String::from_utf8_lossy(&stored.collect::<Vec<_>>()).into_owned();
    assert!(stored.contains("call_claimed") && !stored.contains("a private"));
    let replayed = place.open(None).unwrap().resume(execution_id, |_| Ok(json!(0))).unwrap();
    assert_eq!(replayed.result.unwrap().as_str(), r#""a private receipt""#);
}

fn a_wrong_or_missing_key_fails_at_open(site: &Site) {
    let mut place = site.new_store();
    place.options.key = Some(KEY);
    place.open(Some(policy())).unwrap();
    for (key, words) in [(Some(Digest([8; 32])), "the key is wrong"), (None, "GATEWRIGHT_KEY")] {
        place.options.key = key;
        assert_refused(place.open(Some(policy())), ErrorCode::StoreUnavailable, words);
    }
    place.options.key = Some(KEY);
    place.open(None).unwrap();
}

fn a_newer_format_is_refused(site: &Site) {
    let place = site.new_store();
    place.open(Some(policy())).unwrap();
    let head = place.rewrite(Table::Head, |_| br#"{"format":2,"else":"unknown"}"#.to_vec());
    assert_refused(place.open(Some(policy())), ErrorCode::StoreUnavailable, "upgrade Gatewright");
    assert_eq!(place.records(Table::Head), head);
}

fn an_unreadable_record_is_reported_and_never_run(site: &Site) {
    let mut place = site.new_store();
    place.options.key = Some(KEY);
    let execution_id = approved(&place.open(Some(policy())).unwrap(), "kim").execution_id;
    place.rewrite(Table::Executions, |body| {
        let mut body = body.to_vec();
        body[40] = if body[40] == b'A' { b'B' } else { b'A' };
        body
    });
    let claim = Claim { execution_id: execution_id.into(), tool: None };
    let claimed = place.open(None).and_then(|gw| gw.execute(claim));
    assert_refused(claimed, ErrorCode::StoreDamaged, "Executions");
}

fn an_edited_audit_entry_breaks_the_chain(site: &Site) {
    let place = site.new_store();
    approved(&place.open(Some(policy())).unwrap(), "kim");
    place.rewrite(Table::Audit, replacing(r#""ana""#, r#""eve""#));
    let verification = place.open(None).unwrap().execute(Verify::default()).unwrap();
    assert_eq!(verification.status, ChainStatus::Broken);
}

#[test]
fn arguments_edited_after_approval_are_never_run() {
    for site in [Site::sqlite(), Site::host_object()] {
        let place = site.new_store();
        let execution_id = approved(&place.open(Some(policy())).unwrap(), "kim").execution_id;
        place.rewrite(Table::Executions, replacing("kim", "eve"));
        let outcome = place.open(None).unwrap().resume(execution_id, |_| Ok(json!("ran"))).unwrap();
        assert_eq!(outcome.status, Status::Failed);
        assert_eq!(outcome.code.unwrap(), gatewright::gating::Cause::FingerprintChanged.as_str());
    }
}

#[test]
fn a_key_for_a_store_made_without_one_is_refused() {
    let site = Site::sqlite();
    let mut place = site.new_store();
    place.open(Some(policy())).unwrap();
    place.options.key = Some(KEY);
    assert_refused(place.open(None), ErrorCode::StoreUnavailable, "made without one");
}
