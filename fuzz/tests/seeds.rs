#[test]
fn every_target_holds_for_its_seeds() {
    for target in gatewright_fuzz::TARGETS {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty());
        seeds.iter().for_each(|seed| (target.run)(seed));
    }
}
