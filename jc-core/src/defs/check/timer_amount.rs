//! The settings of a timer that are amounts. The scheduler and a check go by the same rule.

use crate::{Error, ErrorKind, Result, Val};

pub(super) const NAMES: [&str; 3] = ["scale", "step", "max_steps"];

/// The value of a timer's `scale`, `step` or `max_steps`.
#[inline]
pub fn timer_amount(name: &str, val: Val) -> Result<f64> {
    let rule = match val.to_number().filter(|amount| *amount >= 0.0 && amount.is_finite()) {
        Some(amount) if name == "max_steps" && amount.fract() != 0.0 => "a whole number",
        Some(amount) => return Ok(amount),
        None => "a number, zero or more",
    };
    Err(Error::new(ErrorKind::Invalid, format!("a timer's `{name}` has to be {rule}")))
}
