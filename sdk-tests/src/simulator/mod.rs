//! Random histories, played on an instance and on a small model that shares no code with it.

mod episode;
mod model;
mod moves;
mod observed;
mod rules;

use std::collections::BTreeMap;
use std::ops::Range;

use episode::Episode;

use crate::Placement;

/// Long enough for every kind of ending, and short enough to compare all state often.
pub const STEPS_PER_EPISODE: u64 = 200;

/// How often each move had each kind of answer, which shows what a run reached.
pub type Tally = BTreeMap<(&'static str, &'static str), u64>;

/// Plays one episode for each seed, and stops at the first that breaks a promise.
pub fn run(seeds: Range<u64>, placement: Placement<'_>) -> Result<Tally, String> {
    let mut tally = Tally::new();
    for seed in seeds {
        let mut episode = Episode::begin(seed, placement)?;
        (0..STEPS_PER_EPISODE)
            .try_for_each(|_| episode.step(&mut tally))
            .and_then(|()| episode.compare_all())
            .map_err(|fault| format!("seed {seed}: {fault}\n{}", episode.last_moves()))?;
    }
    Ok(tally)
}
