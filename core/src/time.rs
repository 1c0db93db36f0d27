//! What counts as a time.

use crate::limits::MAX_TIME_MS;
use crate::{Error, Result};

/// A clock's reading, as whole Unix milliseconds.
pub fn time_ms(reading: f64) -> Result<u64> {
    if (0.0..=MAX_TIME_MS as f64).contains(&reading) {
        return Ok(reading as u64);
    }
    Err(Error::invalid_request("the clock must give Unix milliseconds, from 1970 to the year 9999"))
}
