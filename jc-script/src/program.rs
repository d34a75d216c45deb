//! The instructions of all methods, and a way through them with no test at each one.
//!
//! Invariant: the instructions of a method, which only [`Program::add`] puts there, end with one that leaves the method,
//! and each of their jumps is to one of them, as is the end of each one's span.
//! In a debug build, and so in the tests, every fetch is checked as well.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use crate::op::Op;

#[derive(Default)]
pub(crate) struct Program {
    ops: Vec<Op>,
    /// For each, the index of its method among the codes.
    codes: Vec<u32>,
}

impl Program {
    /// Adds the instructions of the method `code`, and returns where they begin.
    pub fn add(&mut self, code: usize, ops: &[Op]) -> u32 {
        let is_inside = |mut op: Op| match op {
            Op::Loop { goal, .. } => (goal as usize) < ops.len(),
            _ => op.goal().is_none_or(|goal| (*goal as usize) < ops.len()),
        };
        assert!(matches!(ops.last(), Some(Op::Return { .. } | Op::ReturnNull)) && ops.iter().copied().all(is_inside));
        assert!(ops.iter().enumerate().all(|(position, op)| op.span() == 1 || position + op.span() < ops.len()));
        self.ops.extend_from_slice(ops);
        self.codes.resize(self.ops.len(), code as u32);
        (self.len() - ops.len()) as u32
    }

    /// The index among the codes of the method that has the instruction at `index`.
    #[inline(always)]
    pub fn code_at(&self, index: u32) -> usize {
        self.codes[index as usize] as usize
    }

    #[inline(always)]
    pub fn place(&self, index: u32) -> Place<'_> {
        assert!((index as usize) < self.len());
        Place(self.as_ptr().wrapping_add(index as usize), PhantomData)
    }

    /// The index of one of its places.
    #[inline(always)]
    pub fn index(&self, place: Place<'_>) -> u32 {
        ((place.0.addr() - self.as_ptr().addr()) / size_of::<Op>()) as u32
    }

    /// # Safety
    ///
    /// `place` is one that [`Program::place`] gave, or the one after the span of an instruction that does not leave its method, or
    /// the first of a method plus the goal of one of its jumps.
    #[inline(always)]
    pub unsafe fn fetch<'a>(&self, place: Place<'a>) -> &'a Op {
        debug_assert!(std::ptr::eq(&self[self.index(place) as usize], place.0));
        // SAFETY: by the invariant, each of those is an instruction.
        unsafe { &*place.0 }
    }
}

impl std::ops::Deref for Program {
    type Target = [Op];

    #[inline(always)]
    fn deref(&self) -> &[Op] {
        &self.ops
    }
}

/// Where an instruction is.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a>(*const Op, PhantomData<&'a Program>);

impl Place<'_> {
    /// The place that is `positions` further on.
    #[inline(always)]
    pub fn plus(self, positions: u32) -> Self {
        Self(self.0.wrapping_add(positions as usize), PhantomData)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "assertion failed")]
    fn a_jump_out_of_a_method_is_refused() {
        Program::default().add(0, &[Op::Jump { goal: 2 }, Op::ReturnNull]);
    }

    #[test]
    #[should_panic(expected = "assertion failed")]
    fn a_method_that_runs_off_its_end_is_refused() {
        Program::default().add(0, &[Op::Move { to: 1, from: 0 }]);
    }
}
