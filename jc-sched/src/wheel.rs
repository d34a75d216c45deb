//! A hierarchical timing wheel: a step costs what comes due in it, not what is pending.
//!
//! A slot of one level is as long as 64 of the level below, and each level is a ring of 128. So the level below always
//! has room for the next slot as well as the present one, and its alarms move down a few in each step, not all at once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use jc_core::reusing_clone;

use crate::RoutineId;
use crate::queues::{Chunk, Queues};
use crate::time::Units;

/// A notch is about 12 ms, so a frame passes one or two.
const NOTCH_BITS: u32 = 23;
const LEVELS: usize = 7;
const SLOT_BITS: usize = 6;
const RING: usize = 2 << SLOT_BITS;

/// Sorts by due time, and then in the order made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Alarm {
    pub due: Units,
    pub order: u64,
    pub routine: RoutineId,
}

reusing_clone! {
    #[derive(Default)]
    pub(crate) struct Wheel {
        notch: u64,
        /// What is due by the end of this notch, in order. The first `rung` have been taken.
        near: Vec<Alarm>,
        rung: usize,
        /// The same for what has been added again since the step began.
        again: BinaryHeap<Reverse<Alarm>>,
        /// Made since the step began, and so not due in it.
        fresh: Vec<Alarm>,
        /// An alarm is at the lowest level whose ring reached it when it was placed.
        slots: Queues,
        occupied: [u128; LEVELS],
        len: usize,
        /// The slot that is being swept, and how many of its chunks are left.
        sweeping: (usize, u32),
    }
}

impl Wheel {
    pub fn len(&self) -> usize {
        self.len
    }

    /// What its slots take, whether or not anything is in them. It never shrinks.
    pub fn bytes(&self) -> usize {
        self.slots.bytes()
    }

    /// Adds an alarm for a later step.
    #[inline]
    pub fn add(&mut self, alarm: Alarm) {
        self.len += 1;
        if !self.place(alarm) {
            self.fresh.push(alarm);
        }
    }

    /// Adds an alarm that may be due in this step.
    #[inline]
    pub fn add_again(&mut self, alarm: Alarm) {
        self.len += 1;
        if !self.place(alarm) {
            self.again.push(Reverse(alarm));
        }
    }

    /// Puts `alarm` in a slot, unless it is due by the end of this notch.
    #[inline(always)]
    fn place(&mut self, alarm: Alarm) -> bool {
        let (mut then, mut now, mut level) = (alarm.due as u64 >> NOTCH_BITS, self.notch, 0);
        if then <= now {
            return false;
        }
        while then - now >= RING as u64 {
            (then, now, level) = (then >> SLOT_BITS, now >> SLOT_BITS, level + 1);
        }
        self.push(level * RING + then as usize % RING, alarm);
        true
    }

    #[inline(always)]
    fn push(&mut self, slot: usize, alarm: Alarm) {
        if self.slots.chunks(slot) == 0 {
            self.occupied[slot / RING] |= 1 << (slot % RING);
        }
        self.slots.push(slot, alarm);
    }

    /// Takes the oldest alarms out of a slot that has some.
    #[inline(always)]
    fn take(&mut self, slot: usize) -> &Chunk {
        if self.slots.chunks(slot) == 1 {
            self.occupied[slot / RING] &= !(1 << (slot % RING));
        }
        self.slots.pop(slot)
    }

    /// Begins a step that ends at `now`.
    pub fn advance(&mut self, now: Units) {
        self.near.drain(..std::mem::take(&mut self.rung));
        let sorted = self.near.len();
        self.near.append(&mut self.fresh);
        let before = std::mem::replace(&mut self.notch, now as u64 >> NOTCH_BITS);
        // From the bottom up, so that a ring has been cleared of the past before anything moves down into it.
        for level in 0..LEVELS {
            if self.occupied[level] != 0 {
                self.turn(level, before);
            }
        }
        if self.near.len() > sorted {
            self.near.sort_unstable();
        }
    }

    /// Empties the slots that have been reached since the notch `before`, and this step's share of the next one.
    fn turn(&mut self, level: usize, before: u64) {
        let shift = level * SLOT_BITS;
        let (first, next) = ((before >> shift) + 1, (self.notch >> shift) + 1);
        let slot = |number: u64| level * RING + number as usize % RING;
        for reached in (first..next).take(RING).map(slot) {
            self.lower(reached, self.slots.chunks(reached));
        }
        if level > 0 {
            let share = u64::from(self.slots.chunks(slot(next))) * (self.notch - before).min(1 << 30);
            self.lower(slot(next), share.div_ceil((next << shift) - before) as u32);
        }
    }

    /// Moves so many chunks of a slot to a lower level, or among those that are near.
    fn lower(&mut self, slot: usize, chunks: u32) {
        for _ in 0..chunks {
            if slot < RING {
                self.occupied[0] &= !(1 << slot);
                self.near.extend_from_slice(self.slots.pop(slot).alarms());
                continue;
            }
            let chunk = *self.take(slot);
            for alarm in chunk.alarms() {
                if !self.place(*alarm) {
                    self.near.push(*alarm);
                }
            }
        }
    }

    /// The next alarm that is due by `now`.
    #[inline]
    pub fn pop(&mut self, now: Units) -> Option<Alarm> {
        let near = self.near.get(self.rung).copied().filter(|alarm| alarm.due <= now);
        let is_first = |again: &Alarm| again.due <= now && near.is_none_or(|near| *again < near);
        if self.again.peek().is_some_and(|Reverse(again)| is_first(again)) {
            self.len -= 1;
            return self.again.pop().map(|Reverse(alarm)| alarm);
        }
        near.inspect(|_| (self.rung, self.len) = (self.rung + 1, self.len - 1))
    }

    /// Looks at the next few alarms in a round of them all, and drops those that are not to be kept.
    pub fn sweep(&mut self, mut keep: impl FnMut(&Alarm) -> bool) {
        let (mut slot, mut left) = self.sweeping;
        if left.min(self.slots.chunks(slot)) == 0 {
            let Some(next) = self.occupied_from(slot + 1).or_else(|| {
                self.sweep_near(&mut keep);
                self.occupied_from(0)
            }) else {
                return;
            };
            (slot, left) = (next, self.slots.chunks(next));
        }
        self.sweeping = (slot, left - 1);
        let chunk = *self.take(slot);
        for alarm in chunk.alarms() {
            if keep(alarm) { self.push(slot, *alarm) } else { self.len -= 1 }
        }
    }

    fn occupied_from(&self, slot: usize) -> Option<usize> {
        (slot / RING..LEVELS).find_map(|level| {
            let skipped = slot.saturating_sub(level * RING);
            let slots = self.occupied[level] >> skipped;
            (slots != 0).then(|| level * RING + skipped + slots.trailing_zeros() as usize)
        })
    }

    fn sweep_near(&mut self, keep: &mut impl FnMut(&Alarm) -> bool) {
        self.near.drain(..std::mem::take(&mut self.rung));
        self.len -= self.near.len() + self.again.len() + self.fresh.len();
        self.near.retain(&mut *keep);
        self.again.retain(|Reverse(alarm)| keep(alarm));
        self.fresh.retain(keep);
        self.len += self.near.len() + self.again.len() + self.fresh.len();
    }

    /// All its alarms, in no order.
    pub fn into_alarms(mut self) -> Vec<Alarm> {
        let mut alarms = self.near.split_off(self.rung);
        while let Some(slot) = self.occupied_from(0) {
            alarms.extend(self.take(slot).alarms());
        }
        alarms.extend(self.again.into_iter().map(|Reverse(alarm)| alarm).chain(self.fresh));
        alarms
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use jc_core::Digest;

    use super::*;

    fn alarm(due: Units, order: u64) -> Alarm {
        Alarm { due, order, routine: RoutineId::default() }
    }

    #[test]
    fn alarms_come_due_as_from_a_sorted_set() {
        let span = |seed: u64, most_bits: u64| {
            (Digest::of(seed).finish() % (1_u64 << (Digest::of(!seed).finish() % most_bits))) as Units
        };
        for step_bits in [26, 33, 42, 49] {
            let (mut wheel, mut plain, mut now, mut rung) = (Wheel::default(), BTreeSet::new(), 0, 0);
            for order in 0..40_000 {
                let new = alarm(now + span(order, 62), order);
                wheel.add(new);
                plain.insert(new);
                wheel.sweep(|alarm| alarm.order % 7 != 0 || !plain.remove(alarm));
                if order % 4 == 0 {
                    now += span(order << 20, step_bits);
                    wheel.advance(now);
                    while let Some(due) = wheel.pop(now) {
                        assert_eq!(Some(due), plain.pop_first());
                        rung += 1;
                        if rung % 3 == 0 {
                            let again = alarm(due.due + span(rung, 36) + 1, due.order);
                            wheel.add_again(again);
                            plain.insert(again);
                        }
                    }
                    assert!(plain.first().is_none_or(|alarm| alarm.due > now));
                }
            }
            assert_eq!((wheel.len(), rung > 15_000), (plain.len(), true));
            assert_eq!(wheel.into_alarms().into_iter().collect::<BTreeSet<_>>(), plain);
        }
    }

    #[test]
    fn a_full_slot_moves_down_a_little_in_each_step() {
        let mut wheel = Wheel::default();
        (0..64_000).for_each(|order| wheel.add(alarm(200 << NOTCH_BITS, order)));
        for notch in 1..200 {
            let before = wheel.slots.chunks(200 % RING);
            wheel.advance(notch << NOTCH_BITS);
            assert!(wheel.slots.chunks(200 % RING) - before <= 64, "{notch}");
        }
        assert_eq!(wheel.slots.chunks(200 % RING), 4000);
    }

    #[test]
    fn a_round_of_sweeps_reaches_every_alarm() {
        let mut wheel = Wheel::default();
        (0..2000).for_each(|order| wheel.add(alarm(1 << (order % 60), order)));
        (0..200).for_each(|_| wheel.sweep(|alarm| alarm.order % 8 == 0));
        assert_eq!(wheel.len(), 250);
    }
}
