//! A task's turn: a small part of an entry's budget, at whose end the running methods may be set aside.

use crate::World;

/// Once its slice is over, code that cannot be set aside gets this many steps at a time, so that it is soon asked again.
const LOAN: i64 = 64;

/// The slice that is under way.
#[derive(Default)]
pub struct Slice {
    /// The depth of the one method that may be set aside, or zero. All that called it can wait for it unnoticed.
    pub depth: u32,
    /// Whether its steps are used up.
    pub is_over: bool,
    /// How many methods have been set aside.
    pub cuts: usize,
    /// The rest of the entry's budget. Zero outside a slice.
    pub(crate) reserve: i64,
    borrowed: i64,
}

impl World {
    /// Runs `body` with `steps` of the entry's budget as its slice. Returns how many steps it took too.
    pub fn sliced<T>(&mut self, steps: u64, body: impl FnOnce(&mut Self) -> T) -> (T, u64) {
        let steps = i64::try_from(steps).unwrap_or(i64::MAX).min(self.run.steps / 2).max(0);
        self.run.slice = Slice { depth: self.run.depth + 1, reserve: self.run.steps - steps, ..Slice::default() };
        self.run.steps = steps;
        let result = body(self);
        let Slice { reserve, borrowed, .. } = std::mem::take(&mut self.run.slice);
        let used = if self.run.aborted { i64::MAX } else { steps + borrowed - self.run.steps };
        self.run.steps += reserve;
        (result, used.max(0) as u64)
    }

    /// Whether the running method has to be set aside.
    #[inline(always)]
    pub fn is_cut(&self) -> bool {
        self.run.slice.is_over && self.run.slice.depth == self.run.depth
    }

    /// Counts a step that might not have been needed, had the host looked at other things. It may end an entry, but it
    /// must not move the end of a slice.
    #[inline(always)]
    pub fn spend_by_chance(&mut self) {
        *(if self.run.slice.reserve > 0 { &mut self.run.slice.reserve } else { &mut self.run.steps }) -= 1;
    }

    /// The steps have run out. Returns whether that only ended a slice, and there are more now.
    #[cold]
    pub(crate) fn borrow_steps(&mut self) -> bool {
        let slice = &mut self.run.slice;
        let loan = LOAN.saturating_sub(self.run.steps).min(slice.reserve);
        slice.is_over |= loan > 0;
        slice.reserve -= loan;
        slice.borrowed += loan;
        self.run.steps += loan;
        self.run.steps >= 0
    }
}
