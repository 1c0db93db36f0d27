use gatewright::gating::{Executions, Status, Submit};
use gatewright::{Gatewright, Options, Policy};
use serde_json::json;

#[test]
fn newest_first_is_oldest_first_reversed_across_dense_and_empty_stretches() {
    let policy = Policy::parse("rules: [{ tool: pay, effect: allow }]", None).unwrap();
    let gw = Gatewright::open(Options::in_memory(policy)).unwrap();
    for (tool, count) in [("pay", 2500), ("other", 5000), ("pay", 3)] {
        for _ in 0..count {
            gw.execute(Submit::new(tool, json!({}), "agent")).unwrap();
        }
    }
    for status in [None, Some(Status::Approved), Some(Status::Expired)] {
        let mut request = Executions { status, ..Executions::default() };
        let mut expected = gw.execute(request.clone()).unwrap();
        expected.reverse();
        (request.newest_first, request.limit) = (Some(true), Some(700));
        for page in expected.chunks(700).chain([&[][..]]) {
            assert_eq!(gw.execute(request.clone()).unwrap(), page);
            request.after_execution_id = page.last().map(|entry| entry.execution_id.into());
        }
    }
}
