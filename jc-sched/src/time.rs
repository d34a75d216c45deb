use jc_core::{Error, ErrorKind, Result};

/// Time, in whole units of 1/705,600,000 s. Milliseconds and the frames of every common rate are exact in them.
pub(crate) type Units = i64;

/// How many of the units make a second.
pub const PER_SECOND: Units = 705_600_000;

/// About two hundred years. Times stop there, so that adding two cannot overflow.
pub(crate) const LATEST: Units = Units::MAX / 2;

/// `seconds` in units. `what` names them in the error for a negative number.
#[inline]
pub(crate) fn units(seconds: f64, what: &str) -> Result<Units> {
    match seconds >= 0.0 {
        true => Ok(((seconds * PER_SECOND as f64).round() as Units).min(LATEST)),
        false => Err(Error::new(ErrorKind::Invalid, format!("{what} has to be zero or more seconds, not {seconds}"))),
    }
}

/// A time in units, as a save holds it, in seconds.
#[inline]
pub fn seconds(units: Units) -> f64 {
    units as f64 / PER_SECOND as f64
}

/// The sum of two times in seconds, as exact as the clocks are.
pub fn add_times(a: f64, b: f64) -> Result<f64> {
    Ok(seconds(units(a, "a time")? + units(b, "a time")?))
}
