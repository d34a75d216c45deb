//! A file says the same few names and short strings again and again. This finds one without hashing its bytes one by one.

const SLOTS: usize = 256;
const LONGEST: usize = 16;

/// All the bytes of a short string: its two ends, which may overlap, and its length.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Short(u64, u64, usize);

impl Short {
    const NONE: Self = Self(0, 0, usize::MAX);

    #[inline(always)]
    fn of(text: &[u8]) -> Option<Self> {
        let (first, last) = if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
            (u64::from_le_bytes(*first), u64::from_le_bytes(*last))
        } else if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
            (u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into())
        } else {
            (u16::from_le_bytes([*text.first()?, text[text.len() / 2]]).into(), text[text.len() - 1].into())
        };
        (text.len() <= LONGEST).then_some(Self(first, last, text.len()))
    }

    #[inline(always)]
    fn slot(self) -> usize {
        ((self.0 ^ self.1.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
    }
}

/// What was made of some short strings. Each can only be in one of two slots, so no file can make a search long.
pub(super) struct Recent<T>([(Short, T); SLOTS]);

impl<T: Copy + Default> Recent<T> {
    pub fn new() -> Box<Self> {
        Box::new(Self([(Short::NONE, T::default()); SLOTS]))
    }

    #[inline(always)]
    pub fn get(&self, text: &str) -> Option<T> {
        let short = Short::of(text.as_bytes())?;
        [&self.0[short.slot()], &self.0[short.slot() ^ 1]]
            .into_iter()
            .find(|(known, _)| *known == short)
            .map(|slot| slot.1)
    }

    pub fn set(&mut self, text: &str, made: T) {
        if let Some(short) = Short::of(text.as_bytes()) {
            self.0[short.slot() ^ 1] = std::mem::replace(&mut self.0[short.slot()], (short, made));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{LONGEST, Recent};

    #[test]
    fn every_byte_and_the_length_tell_strings_apart() {
        for len in 1..=LONGEST + 2 {
            let (text, mut recent) = ("a".repeat(len), Recent::new());
            recent.set(&text, true);
            assert_eq!(recent.get(&text), (len <= LONGEST).then_some(true));
            assert_eq!(recent.get(&text[1..]), None);
            for at in 0..len {
                assert_eq!(recent.get(&format!("{}b{}", &text[..at], &text[at + 1..])), None);
            }
        }
    }
}
