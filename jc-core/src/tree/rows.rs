//! One flat pool for the rows of all small objects, lists and packs.

use crate::Val;

/// Rows of up to this many slots are exact. Longer ones round up to a power of two, or one and a half times one.
const EXACT: u32 = 16;
const CLASSES: usize = 72;

reusing_clone! {
    pub(super) struct Rows {
        pub slots: Vec<Val>,
        /// For each size class, its first free row plus one. The first slot of a free row holds the next.
        free: [u32; CLASSES],
        free_slots: usize,
    }
}

impl Default for Rows {
    fn default() -> Self {
        Self { slots: Vec::new(), free: [0; CLASSES], free_slots: 0 }
    }
}

/// The size class of a row of `len` slots, and its capacity.
#[inline]
fn class(len: u32) -> (usize, usize) {
    if len <= EXACT {
        return (len as usize, len as usize);
    }
    let power = (len - 1).ilog2();
    let upper_half = (len - 1) >> (power - 1) & 1;
    ((EXACT + 1 + (power - EXACT.ilog2()) * 2 + upper_half) as usize, (3 + upper_half as usize) << (power - 1))
}

impl Rows {
    /// Room for `len` slots, holding anything.
    #[inline]
    pub fn allocate(&mut self, len: u32) -> u32 {
        let (class, capacity) = class(len);
        if let Some(row) = self.free[class].checked_sub(1) {
            self.free[class] = self.slots[row as usize].as_int() as u32;
            self.free_slots -= capacity;
            return row;
        }
        let row = self.slots.len();
        self.slots.resize(row + capacity, Val::NULL);
        row as u32
    }

    /// A row that holds `vals`.
    #[inline]
    pub fn allocate_with(&mut self, vals: &[Val]) -> u32 {
        let len = vals.len() as u32;
        if len <= EXACT && self.free[len as usize] == 0 {
            self.slots.extend_from_slice(vals);
            return self.slots.len() as u32 - len;
        }
        let row = self.allocate(len);
        self.get_mut(row, len).copy_from_slice(vals);
        row
    }

    #[inline]
    pub fn free(&mut self, row: u32, len: u32) {
        let (class, capacity) = class(len);
        if capacity > 0 {
            self.slots[row as usize] = Val::int(self.free[class].into());
            self.free[class] = row + 1;
            self.free_slots += capacity;
        }
    }

    /// Makes a row of `len` slots one of `new_len`, keeping those that fit. Returns where it is now.
    #[inline]
    pub fn resize(&mut self, row: u32, len: u32, new_len: u32) -> u32 {
        if class(len) == class(new_len) {
            return row;
        }
        let moved = self.allocate(new_len);
        self.slots.copy_within(row as usize..(row + len.min(new_len)) as usize, moved as usize);
        self.free(row, len);
        moved
    }

    #[inline]
    pub fn get(&self, row: u32, len: u32) -> &[Val] {
        &self.slots[row as usize..][..len as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, row: u32, len: u32) -> &mut [Val] {
        &mut self.slots[row as usize..][..len as usize]
    }

    pub fn bytes(&self) -> usize {
        (self.slots.len() - self.free_slots) * size_of::<Val>()
    }
}

/// Makes room for `more`. A large pool grows by a quarter, since doubling would leave up to half of it unused.
/// That copies each item four times over, which is too dear for the rows.
#[inline]
pub(super) fn grow<T>(pool: &mut Vec<T>, more: usize) {
    if pool.capacity() - pool.len() < more {
        pool.reserve_exact(more.max(pool.len() / 4).max(pool.len().min(4096)).max(16));
    }
}

#[cfg(test)]
mod tests {
    use super::{CLASSES, class};

    #[test]
    fn a_class_has_one_capacity_that_fits_with_under_half_to_spare() {
        for len in 1..5000 {
            let ((before, smaller), (this, capacity)) = (class(len - 1), class(len));
            assert!(capacity >= len as usize && capacity * 2 <= len as usize * 3, "{len}");
            assert_eq!(before == this, smaller == capacity, "{len}");
        }
        assert!(class(u32::MAX / 2).0 < CLASSES);
    }
}
