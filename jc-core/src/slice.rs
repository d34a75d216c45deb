//! A task's turn: a small part of an entry's budget, at whose end the running methods may be set aside.

use crate::World;

/// Once its slice is over, a loop that cannot be set aside gets this many steps at a time, so that it is soon asked again.
const LOAN: i64 = 64;

/// The slice that is under way.
#[derive(Default)]
pub struct Slice {
    /// The depth of the one method that may be set aside, or zero. All that called it can wait for it unnoticed.
    pub depth: u32,
    /// Whether steps have been borrowed.
    is_over: bool,
    /// How many methods have been set aside.
    pub cuts: usize,
    /// The rest of the entry's budget. Zero outside a slice.
    pub(crate) reserve: i64,
    borrowed: i64,
}

impl Slice {
    /// Whether steps have been borrowed, so that the running method is set aside as soon as it can be.
    #[inline(always)]
    pub fn is_over(&self) -> bool {
        self.is_over
    }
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

    /// Whether the slice's steps are used up.
    pub fn is_slice_over(&self) -> bool {
        self.run.slice.is_over || self.run.steps < 0
    }

    /// Counts steps that might not have been needed, had the host looked at other things. They may end an entry, but
    /// must not move the end of a slice.
    #[inline(always)]
    pub fn spend_by_chance(&mut self, steps: usize) {
        *(if self.run.slice.reserve > 0 { &mut self.run.slice.reserve } else { &mut self.run.steps }) -= steps as i64;
    }

    /// The steps have run out. Returns whether that only ended a slice.
    ///
    /// It pays the debt and no more. A host's listener makes this happen sooner, and with steps to spare after it, the
    /// next loop would stop at another turn.
    #[cold]
    pub(crate) fn borrow_steps(&mut self) -> bool {
        self.borrow_up_to(0);
        self.run.steps >= 0
    }

    /// Lets a loop that cannot be set aside run some more turns past the end of the slice.
    pub fn run_over(&mut self) {
        self.borrow_up_to(LOAN);
    }

    fn borrow_up_to(&mut self, steps: i64) {
        let slice = &mut self.run.slice;
        let loan = steps.saturating_sub(self.run.steps).min(slice.reserve);
        slice.is_over |= loan > 0;
        slice.reserve -= loan;
        slice.borrowed += loan;
        self.run.steps += loan;
    }
}
