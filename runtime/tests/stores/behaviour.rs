//! Stores in good order.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use gatewright::audit::{NewestCheckpoint, PruneAudit, Verify};
use gatewright::gating::{
    Claim, Complete, CurrentPolicy, GrantKey, Pending, Status, Submit, Sweep,
};
use gatewright::snapshot::TakeSnapshot;
use gatewright::store::Table;
use gatewright::{ErrorCode, Gatewright, HostOptions, Options};
use serde_json::{Value, json};

use crate::sites::Site;
use crate::{another_policy, approved, assert_refused, held, on_every_store, policy};

const HOUR_MS: f64 = 3_600_000.0;

on_every_store!(
    the_shared_cases_pass,
    the_simulator_finds_nothing,
    reopening_keeps_gates_claims_and_the_signing_key,
    instances_on_threads_run_each_approval_once,
    a_shared_store_keeps_its_policy_unless_told,
    finished_calls_are_deleted_and_open_ones_kept,
    a_pruned_audit_still_verifies,
    a_snapshot_moves_state_to_any_other_store,
    a_task_of_an_async_runtime_can_use_it,
);

fn the_shared_cases_pass(site: &Site) {
    sdk_tests::cases::assert_all_pass(&|options| site.place(options), false);
}

fn the_simulator_finds_nothing(site: &Site) {
    let episodes = std::env::var("SIMULATOR_EPISODES").map_or(4, |count| count.parse().unwrap());
    if let Err(fault) = sdk_tests::simulator::run(0..episodes, &|options| site.place(options)) {
        panic!("{fault}");
    }
}

fn reopening_keeps_gates_claims_and_the_signing_key(site: &Site) {
    let place = site.new_store();
    let first = place.open(Some(policy())).unwrap();
    let waiting = held(&first, "kim");
    let execution_id = String::from(approved(&first, "lee").execution_id);
    let claim = Claim { execution_id: execution_id.clone(), tool: None };
    let token = first.execute(claim.clone()).unwrap().token.unwrap();
    let key = first.execute(GrantKey {}).unwrap();
    first.close();
    assert_refused(first.execute(GrantKey {}), ErrorCode::Closed, "closed");

    let second = place.open(None).unwrap();
    assert_eq!(held(&second, "kim"), waiting);
    assert_eq!(second.execute(GrantKey {}).unwrap(), key);
    assert_eq!(second.execute(claim).unwrap().token, None);
    let report = Complete { execution_id, token, ..Complete::default() };
    assert_eq!(second.execute(report).unwrap().status, Status::Succeeded);
}

fn instances_on_threads_run_each_approval_once(site: &Site) {
    let place = site.new_store();
    let runs = [const { AtomicUsize::new(0) }; 12];
    let work = || {
        // They race to make the store, too.
        let gw = place.open(Some(policy())).unwrap();
        for (number, count) in runs.iter().enumerate() {
            let call = Submit::new("lookup", json!({}), "support");
            let call = Submit { idempotency_key: Some(number.to_string()), ..call };
            gw.run(call, |_| Ok(json!(count.fetch_add(1, SeqCst)))).unwrap();
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
    assert_eq!(runs.map(AtomicUsize::into_inner), [1; 12]);
}

fn a_shared_store_keeps_its_policy_unless_told(site: &Site) {
    let mut place = site.new_store();
    assert_refused(place.open(None), ErrorCode::NoPolicy, "`policy`");
    let old_worker = place.open(Some(policy())).unwrap();
    assert_eq!(held(&old_worker, "kim").status, Status::PendingApproval);
    assert_refused(place.open(Some(another_policy())), ErrorCode::PolicyMismatch, "install");
    assert_eq!(old_worker.execute(Pending::default()).unwrap().len(), 1);

    place.options.install = Some(true);
    place.open(Some(another_policy())).unwrap();
    assert_eq!(old_worker.execute(CurrentPolicy {}).unwrap().version, another_policy().version());
    assert_eq!(held(&old_worker, "kim").status, Status::Denied);
    place.options.install = None;
    assert_refused(place.open(Some(policy())), ErrorCode::PolicyMismatch, "");
}

fn finished_calls_are_deleted_and_open_ones_kept(site: &Site) {
    let mut place = site.new_store();
    let gw = place.open(Some(policy())).unwrap();
    let waiting = held(&gw, "kim");
    gw.resume(approved(&gw, "lee").execution_id, |_| Ok(json!(1))).unwrap();
    assert_eq!([Table::Executions, Table::Gates].map(|table| place.records(table).len()), [2, 2]);

    let now_ms = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as f64;
    for hours in [2.0, 4.0] {
        place.options.now_ms = Some(now_ms + hours * HOUR_MS);
        place.open(None).unwrap();
    }
    assert_eq!([Table::Executions, Table::Gates].map(|table| place.records(table).len()), [1, 1]);
    assert_eq!(gw.execute(Sweep::default()).unwrap().expired, []);
    assert_eq!(held(&gw, "kim"), waiting);
}

fn a_pruned_audit_still_verifies(site: &Site) {
    let place = site.new_store();
    let gw = place.open(Some(policy())).unwrap();
    approved(&gw, "kim");
    let written = gw.execute(NewestCheckpoint {}).unwrap().sequence;
    assert_eq!(gw.execute(PruneAudit { before_ms: 1 << 50 }).unwrap(), written);
    held(&gw, "lee");

    let verification = place.open(None).unwrap().execute(Verify::default()).unwrap();
    assert_eq!((verification.ok, verification.entries), (true, 2));
    assert_eq!(place.records(Table::Audit).len(), 2);
}

fn a_snapshot_moves_state_to_any_other_store(site: &Site) {
    let snapshot = |gw: &Gatewright| gw.execute(TakeSnapshot {}).unwrap();
    let source = site.new_store().open(Some(policy())).unwrap();
    let (waiting, ready) = (held(&source, "kim"), approved(&source, "lee"));
    let text = snapshot(&source);

    let in_memory =
        Gatewright::open(Options { snapshot: Some(text.clone()), ..Options::default() });
    assert_eq!(snapshot(&in_memory.unwrap()), text);
    for other in
        [Some(Site::sqlite()), Site::postgres(), Some(Site::host_object())].iter().flatten()
    {
        let place = other.new_store();
        assert_refused(place.restore(&text.replace("kim", "eve")), ErrorCode::InvalidSnapshot, "");
        place.restore(&text).unwrap().close();
        assert_refused(place.restore(&text), ErrorCode::StoreNotEmpty, "");

        let gw = place.open(None).unwrap();
        assert_eq!(snapshot(&gw), text);
        assert_eq!(held(&gw, "kim"), waiting);
        let done =
            gw.resume(ready.execution_id, |call| Ok(Value::from(call.args.as_str()))).unwrap();
        assert_eq!(done.result.unwrap().as_str(), r#""{\"payee\":\"lee\"}""#);
    }
}

fn a_task_of_an_async_runtime_can_use_it(site: &Site) {
    let place = site.new_store();
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        assert_eq!(
            held(&place.open(Some(policy())).unwrap(), "kim").status,
            Status::PendingApproval
        );
    });
}

#[test]
fn postgres_keeps_namespaces_apart_and_needs_a_key() {
    let Some(site) = Site::postgres() else { return };
    let (first, second) = (site.new_store(), site.new_store());
    held(&first.open(Some(policy())).unwrap(), "kim");
    let other_tenant = second.open(Some(another_policy())).unwrap();
    assert_eq!(other_tenant.execute(Pending::default()).unwrap(), []);

    let keyless = HostOptions { key: None, ..site.new_store().options };
    let opened = Gatewright::open_hosted(keyless, Some(policy()), None);
    assert_refused(opened, ErrorCode::StoreUnavailable, "GATEWRIGHT_KEY");
}

#[test]
fn a_commit_and_a_scan_may_be_larger_than_one_statement() {
    let source = Gatewright::open(Options::in_memory(policy())).unwrap();
    for _ in 0..5100 {
        source.execute(Submit::new("unlisted", json!({}), "support")).unwrap();
    }
    let text = source.execute(TakeSnapshot {}).unwrap();
    for site in [Some(Site::sqlite()), Site::postgres()].iter().flatten() {
        let place = site.new_store();
        place.restore(&text).unwrap();
        assert!(place.open(None).unwrap().execute(TakeSnapshot {}).unwrap() == text);
    }
}
