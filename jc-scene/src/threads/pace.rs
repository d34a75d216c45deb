//! When a part of a scene is due.

use std::time::Duration;

use jc_core::{Error, ErrorKind, Result};

/// The timers' unit, in which the periods of common rates are exact.
const PER_SECOND: i128 = jc_sched::PER_SECOND as i128;

const NANOSECONDS: i128 = 1_000_000_000;

/// A moment or a length of time. It is wide enough that no sum of `Duration`s overflows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i128);

impl Time {
    /// This much later.
    pub fn after(self, seconds: f64) -> Result<Self> {
        match Duration::try_from_secs_f64(seconds) {
            Ok(_) => Ok(Self(self.0 + (seconds * PER_SECOND as f64).round() as i128)),
            Err(_) => Err(Error::new(ErrorKind::Invalid, format!("{seconds} seconds is no length of time"))),
        }
    }
}

impl From<Duration> for Time {
    fn from(time: Duration) -> Self {
        Self(time.as_nanos() as i128 * PER_SECOND / NANOSECONDS)
    }
}

/// It rounds up, so that a sleep of this long is long enough.
impl From<Time> for Duration {
    fn from(time: Time) -> Self {
        let nanoseconds = (time.0.max(0) * NANOSECONDS + PER_SECOND - 1) / PER_SECOND;
        Self::from_nanos_u128((nanoseconds as u128).min(Self::MAX.as_nanos()))
    }
}

/// Turns at a fixed rate, which do not drift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    /// Zero if it is always due.
    period: i128,
    due: i128,
}

impl Pace {
    /// `rate` turns a second, or with `None` one at every chance. The first is due at time zero.
    pub fn new(rate: Option<f64>) -> Result<Self> {
        match rate {
            None => Ok(Self { period: 0, due: 0 }),
            Some(rate) if (1e-6..=1e6).contains(&rate) => {
                Ok(Self { period: (1.0 / rate * PER_SECOND as f64).round() as i128, due: 0 })
            }
            Some(rate) => {
                Err(Error::new(ErrorKind::Invalid, format!("a rate has to be from 0.000001 to 1000000, not {rate}")))
            }
        }
    }

    /// The same rate, with the first turn due `periods` after `now`.
    #[must_use]
    pub fn starting(self, now: Time, periods: u8) -> Self {
        Self { due: now.0 + self.period * i128::from(periods), ..self }
    }

    /// The time between two turns.
    pub fn period(&self) -> Time {
        Time(self.period)
    }

    /// The same in seconds.
    pub fn seconds(&self) -> f64 {
        self.period as f64 / PER_SECOND as f64
    }

    /// How long it is until the next turn, if that is not due yet.
    pub fn wait(&self, now: Time) -> Option<Duration> {
        (now.0 < self.due).then(|| Time(self.due - now.0).into())
    }

    /// The part of the period that has passed since the last turn was due.
    pub fn alpha(&self, now: Time) -> f32 {
        (1.0 - (self.due - now.0) as f64 / self.period as f64).clamp(0.0, 1.0) as f32
    }

    /// Takes a turn, if one is due. Of those that are, all but the last `most` are given up.
    /// Returns when it was due, and how many were given up.
    pub fn take(&mut self, now: Time, most: u32) -> Option<(Time, u64)> {
        if now.0 < self.due {
            return None;
        }
        let Some(behind) = (now.0 - self.due).checked_div(self.period) else { return Some((now, 0)) };
        let skipped = (behind + 1 - i128::from(most.max(1))).max(0);
        let due = self.due + skipped * self.period;
        self.due = due + self.period;
        Some((Time(due), skipped.try_into().unwrap_or(u64::MAX)))
    }
}
