//! Runs the simulator in memory: `simulate [STEPS]`.

use sdk_tests::IN_MEMORY;
use sdk_tests::simulator::{self, STEPS_PER_EPISODE};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let steps = std::env::args().nth(1).map_or(Ok(100_000), |steps| steps.parse::<u64>())?;
    let episodes = steps.div_ceil(STEPS_PER_EPISODE);
    let tally = simulator::run(0..episodes, IN_MEMORY).unwrap_or_else(|fault| {
        eprintln!("{fault}");
        std::process::exit(2)
    });
    for ((played, answer), count) in tally {
        println!("{count:>9}  {played}: {answer}");
    }
    println!("{} steps agree with the model", episodes * STEPS_PER_EPISODE);
    Ok(())
}
