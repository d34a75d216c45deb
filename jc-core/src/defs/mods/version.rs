//! The versions that a mod accepts of another.

use std::cmp::Ordering::{self, Equal, Greater, Less};

/// Longer signs come before those that they begin with.
const SIGNS: [(&str, &[Ordering]); 5] =
    [(">=", &[Greater, Equal]), ("<=", &[Less, Equal]), (">", &[Greater]), ("<", &[Less]), ("=", &[Equal])];

/// Bounds that all have to hold, such as `>=1.2 <2`.
#[derive(Default)]
pub(super) struct Range {
    pub written: String,
    bounds: Vec<(&'static [Ordering], Vec<u64>)>,
}

/// Whole numbers joined by dots. Zeros at the end are left out, so that 1.2 is 1.2.0.
fn numbers(version: &str) -> Option<Vec<u64>> {
    let mut numbers = version.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u64>>>()?;
    while numbers.pop_if(|last| *last == 0).is_some() {}
    Some(numbers)
}

impl Range {
    pub fn parse(written: &str) -> Option<Self> {
        let (mut bounds, mut rest) = (Vec::new(), written.trim());
        while !rest.is_empty() && written.trim() != "*" {
            let (holds, after) = SIGNS.iter().find_map(|(sign, holds)| Some((*holds, rest.strip_prefix(sign)?)))?;
            let (version, after) = after.trim_start().split_once([' ', ',']).unwrap_or((after.trim_start(), ""));
            bounds.push((holds, numbers(version)?));
            rest = after.trim_start();
        }
        Some(Self { written: written.to_owned(), bounds })
    }

    /// What follows a `-` or a `+`, as in `1.2-beta`, is not compared. No bound holds for a version that is not numbers.
    pub fn accepts(&self, version: &str) -> bool {
        let version = version.split(['-', '+']).next().and_then(numbers);
        self.bounds.iter().all(|(holds, bound)| version.as_ref().is_some_and(|own| holds.contains(&own.cmp(bound))))
    }
}
