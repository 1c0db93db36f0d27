use sdk_tests::{IN_MEMORY, simulator};

#[test]
fn random_histories_agree_with_the_model() {
    let tally = simulator::run(0..100, IN_MEMORY).unwrap_or_else(|fault| panic!("{fault}"));
    let rare = [
        ("claim", "runs"),
        ("claim", "unknown"),
        ("claim", "expired"),
        ("claim", "failed"),
        ("start", "unknown"),
        ("submit", "succeeded"),
        ("reconcile", "failed"),
        ("decide", "expired"),
        ("decide", "self_approval_forbidden"),
        ("edit", "done"),
        ("edit", "edit_denied"),
        ("revoke", "done"),
        ("restore", "done"),
    ];
    let unreached: Vec<_> = rare.iter().filter(|kind| !tally.contains_key(kind)).collect();
    assert!(unreached.is_empty(), "the simulator never reached {unreached:?}");
}
