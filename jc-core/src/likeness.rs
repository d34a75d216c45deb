//! Names that look alike.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::Error;

/// `name` with each accent joined to its letter (NFC), as keyboards type it. macOS keeps many file names the other way.
pub fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() || is_nfc(name) { name.into() } else { name.nfc().collect::<String>().into() }
}

/// `name` with each accent apart from its letter (NFD).
pub(crate) fn decomposed(name: &str) -> String {
    name.nfd().collect()
}

/// What is left of `name` to a file system that ignores letter case.
pub(crate) fn folded(name: &str) -> String {
    composed(name).to_lowercase()
}

/// Adds to `error` the one of `names` that is most like `wanted`, if any is like it.
pub fn nearest<'a>(error: Error, wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Error {
    // The distance is quadratic in the length, and a script can miss in a huge object on every frame.
    const LONGEST: usize = 64;
    const MOST: usize = 4096;
    if wanted.len() > LONGEST {
        return error;
    }
    let lower = folded(wanted);
    let (letters, mut best) = (Letters::of(&lower), None);
    for name in names.into_iter().take(MOST).filter(|name| name.len() <= LONGEST && *name != wanted) {
        let farthest = wanted.len().max(name.len()).div_ceil(2);
        let would_win = |distance| distance <= farthest && best.is_none_or(|best| (distance, name) < best);
        if would_win(letters.zip(Letters::of(name)).map_or(0, |(ours, theirs)| ours.least_distance(theirs))) {
            let distance = strsim::osa_distance(&lower, &folded(name));
            if would_win(distance) {
                best = Some((distance, name));
            }
        }
    }
    let Some((distance, name)) = best else { return error };
    let cause = match distance {
        0 if composed(name) == composed(wanted) => " It looks the same, but its accents are encoded another way",
        0 => " Letter case counts",
        _ => "",
    };
    error.with_help(format!("did you mean `{name}`?{cause}"))
}

/// Which characters an ASCII name has, whatever their case, and which it has twice. That rules most names out for a
/// small part of what their distance costs.
#[derive(Clone, Copy)]
struct Letters {
    once: u64,
    twice: u64,
}

impl Letters {
    fn of(name: &str) -> Option<Self> {
        name.bytes().try_fold(Self { once: 0, twice: 0 }, |Self { once, twice }, byte| {
            let bit = 1 << (byte.to_ascii_uppercase() % 64);
            byte.is_ascii().then_some(Self { once: once | bit, twice: twice | once & bit })
        })
    }

    /// An edit brings in at most one character, and takes out at most one.
    fn least_distance(self, other: Self) -> usize {
        let surplus = |a: Self, b: Self| (a.once & !b.once).count_ones() + (a.twice & !b.twice).count_ones();
        surplus(self, other).max(surplus(other, self)) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::Letters;

    #[test]
    fn the_letters_never_rule_out_a_nearer_name() {
        let name = |number: usize| -> String {
            (0..number % 5).map(|at| ['a', 'A', 'b', '!', '1'][number / 5_usize.pow(at as u32 + 1) % 5]).collect()
        };
        for (a, b) in (0..3125).step_by(7).flat_map(|a| (0..3125).step_by(11).map(move |b| (name(a), name(b)))) {
            let least = Letters::of(&a).unwrap().least_distance(Letters::of(&b).unwrap());
            assert!(least <= strsim::osa_distance(&a.to_lowercase(), &b.to_lowercase()), "{a} {b}");
        }
    }
}
