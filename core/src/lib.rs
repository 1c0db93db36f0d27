//! The deterministic core of Gatewright: every rule, and no I/O.
//!
//! Time and entropy are arguments, and effects come back as data, so the same inputs give the
//! same bytes on every target. Most programs want the `gatewright` crate, which adds a clock,
//! keys and stores.

pub mod audit;
pub mod canonical;
mod error;
pub mod gating;
mod keyword;
pub mod limits;
pub mod operations;
pub mod policy;
mod schema;
pub mod snapshot;
pub mod store;
pub mod text;
mod time;

pub use error::{Error, ErrorCode, ErrorDetails, Result};
pub use keyword::Keyword;
pub use time::time_ms;
