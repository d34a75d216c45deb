//! Choices that are made by the bytes of an input. Once those run out, each choice is the first.

pub struct Dice<'a>(pub &'a [u8]);

impl Dice<'_> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.byte()) % count.max(1)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// Changes, adds or takes away a few of `bytes`.
    pub fn spoil(&mut self, bytes: &mut Vec<u8>) {
        for _ in 0..=self.below(3) {
            let at = usize::from(u16::from_le_bytes([self.byte(), self.byte()])) % (bytes.len() + 1);
            let one = at..bytes.len().min(at + 1);
            match self.below(8) {
                0 => bytes.truncate(at),
                1 => bytes.insert(at, self.byte()),
                2 => _ = bytes.drain(one),
                // A huge number, as postcard writes one.
                3 => _ = bytes.splice(one, std::iter::repeat_n(0xff, self.below(10)).chain([1])),
                _ => _ = bytes.splice(one, [self.byte()]),
            }
        }
    }
}
