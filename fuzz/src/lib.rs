//! Fuzz targets. Each takes any bytes, and panics if a promise does not hold for them.

mod policies;
mod state;
mod values;

#[path = "../../cli/src/rpc/protocol.rs"]
#[allow(dead_code, reason = "only the envelope is wanted, without the whole command")]
mod protocol;

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]),
    /// Sound inputs to begin from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: &[Target] = &[
    Target { name: "arguments", run: values::arguments, seeds: values::argument_seeds },
    Target { name: "tape", run: values::tape, seeds: values::tape_seeds },
    Target { name: "policy", run: policies::policy, seeds: policies::policy_seeds },
    Target { name: "mask", run: policies::mask, seeds: policies::mask_seeds },
    Target { name: "template", run: policies::template, seeds: policies::template_seeds },
    Target { name: "shell", run: policies::shell, seeds: policies::shell_seeds },
    Target { name: "snapshot", run: state::snapshot, seeds: state::snapshot_seeds },
    Target { name: "grant", run: state::grant, seeds: state::grant_seeds },
    Target { name: "rpc", run: state::rpc, seeds: state::rpc_seeds },
];

impl Target {
    pub fn named(name: &str) -> &'static Self {
        TARGETS.iter().find(|target| target.name == name).expect("a target has this name")
    }
}

fn bytes_of<T: AsRef<[u8]>>(seeds: impl IntoIterator<Item = T>) -> Vec<Vec<u8>> {
    seeds.into_iter().map(|seed| seed.as_ref().to_vec()).collect()
}
