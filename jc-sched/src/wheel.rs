//! A hierarchical timing wheel: a step costs what comes due in it, not what is pending.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use jc_core::reusing_clone;

use crate::RoutineId;
use crate::time::Units;

/// A notch is about 12 ms, so a frame passes one or two.
const NOTCH_BITS: u32 = 23;
const LEVELS: usize = 7;
const SLOT_BITS: u32 = 6;

/// Sorts by due time, and then in the order made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Alarm {
    pub due: Units,
    pub order: u64,
    pub routine: RoutineId,
}

reusing_clone! {
    #[derive(Default)]
    pub(crate) struct Wheel {
        notch: u64,
        /// What is due by the end of this notch.
        near: BinaryHeap<Reverse<Alarm>>,
        /// An alarm is at the level of the highest digit in which its notch differs from the present one.
        slots: Vec<Vec<Alarm>>,
        occupied: [u64; LEVELS],
        /// Made since the step began, and so not due in it.
        fresh: Vec<Alarm>,
        len: usize,
    }
}

impl Wheel {
    pub fn len(&self) -> usize {
        self.len
    }

    /// What its slots take, whether or not anything is in them. It never shrinks.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    /// Adds an alarm for a later step.
    #[inline]
    pub fn add(&mut self, alarm: Alarm) {
        self.len += 1;
        if alarm.due as u64 >> NOTCH_BITS > self.notch { self.place(alarm) } else { self.fresh.push(alarm) }
    }

    /// Adds an alarm that may be due in this step.
    #[inline]
    pub fn add_again(&mut self, alarm: Alarm) {
        self.len += 1;
        self.place(alarm);
    }

    #[inline]
    fn place(&mut self, alarm: Alarm) {
        let notch = alarm.due as u64 >> NOTCH_BITS;
        if notch <= self.notch {
            return self.near.push(Reverse(alarm));
        }
        let level = (notch ^ self.notch).ilog2() / SLOT_BITS;
        let digit = notch >> (level * SLOT_BITS) & 63;
        let slot = (level << SLOT_BITS) as usize + digit as usize;
        if self.slots.len() <= slot {
            self.slots.resize_with(slot + 1, Vec::new);
        }
        self.slots[slot].push(alarm);
        self.occupied[level as usize] |= 1 << digit;
    }

    /// Begins a step that ends at `now`.
    pub fn advance(&mut self, now: Units) {
        self.near.extend(self.fresh.drain(..).map(Reverse));
        let target = now as u64 >> NOTCH_BITS;
        while let Some(level) = self.occupied.iter().position(|digits| *digits != 0) {
            let (digit, shift) = (self.occupied[level].trailing_zeros(), level as u32 * SLOT_BITS);
            let start = (self.notch >> shift & !63 | u64::from(digit)) << shift;
            if start > target {
                break;
            }
            self.notch = start;
            self.occupied[level] &= !(1 << digit);
            let slot = (level << SLOT_BITS) + digit as usize;
            let mut alarms = std::mem::take(&mut self.slots[slot]);
            alarms.drain(..).for_each(|alarm| self.place(alarm));
            self.slots[slot] = alarms;
        }
        self.notch = target;
    }

    /// The next alarm that is due by `now`.
    #[inline]
    pub fn pop(&mut self, now: Units) -> Option<Alarm> {
        self.near.peek().filter(|Reverse(alarm)| alarm.due <= now)?;
        self.len -= 1;
        self.near.pop().map(|Reverse(alarm)| alarm)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Alarm) -> bool) {
        self.near.retain(|Reverse(alarm)| keep(alarm));
        self.slots.iter_mut().chain([&mut self.fresh]).for_each(|alarms| alarms.retain(&mut keep));
        self.len = self.near.len() + self.fresh.len() + self.slots.iter().map(Vec::len).sum::<usize>();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use jc_core::Digest;

    use super::*;

    #[test]
    fn alarms_come_due_as_from_a_sorted_set() {
        let (mut wheel, mut plain, mut now, mut rung) = (Wheel::default(), BTreeSet::new(), 0, 0);
        let span = |seed: u64, most_bits: u64| {
            (Digest::of(seed).finish() % (1_u64 << (Digest::of(!seed).finish() % most_bits))) as Units
        };
        for order in 0..40_000 {
            let alarm = Alarm { due: now + span(order, 50), order, routine: RoutineId::default() };
            wheel.add(alarm);
            plain.insert(alarm);
            if order % 4 == 0 {
                now += span(order << 20, 42);
                wheel.advance(now);
                while let Some(alarm) = wheel.pop(now) {
                    assert_eq!(Some(alarm), plain.pop_first());
                    rung += 1;
                }
                assert!(plain.first().is_none_or(|alarm| alarm.due > now));
            }
        }
        assert_eq!((wheel.len(), rung > 30_000), (plain.len(), true));
    }
}
