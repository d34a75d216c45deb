use crate::Key;

/// A running 64-bit hash that is the same on every platform. It detects accidents, not forgeries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest(u64);

impl Digest {
    /// A digest that begins with `word`.
    pub fn of(word: u64) -> Self {
        Self::default().and(word)
    }

    /// This digest with `word` added.
    #[inline]
    #[must_use]
    pub fn and(self, word: u64) -> Self {
        Self(scramble(self.0.rotate_left(23).wrapping_add(0x9e37_79b9_7f4a_7c15) ^ word))
    }

    /// Adds `word`.
    #[inline]
    pub fn add(&mut self, word: u64) {
        *self = self.and(word);
    }

    /// Adds `text`.
    pub fn add_text(&mut self, text: &str) {
        *self = self.and(text.len() as u64).and(Key::new(text).to_bits());
    }

    /// The hash so far.
    #[inline]
    pub fn finish(self) -> u64 {
        self.0
    }
}

/// The output function of SplitMix64: a bijection in which every input bit reaches every output bit.
#[inline]
pub(crate) fn scramble(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}
