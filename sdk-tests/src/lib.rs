//! Behaviour written once as data. See the README beside this crate.

pub mod cases;
mod expectation;
pub mod generate;
mod host;
mod recording;
pub mod simulator;
mod tagged;
mod truths;

use gatewright::HostOptions;
pub use recording::Recording;

/// Changes the options of each instance that a test opens, to put it on another store.
pub type Placement<'a> = &'a dyn Fn(&mut HostOptions);

/// Leaves every instance in memory.
pub const IN_MEMORY: Placement<'static> = &|_| {};
