//! What the fast loop works with, and how it begins a method.

use std::cell::Cell;

use jc_core::{Hinted, Hot, Layers, MethodId, NodeId, Seat, Tree, Val};
use jc_events::Events;

use super::{FEW, WINDOW};
use crate::Scripts;
use crate::code::{Callee, Library};
use crate::program::Place;

/// A method that the loop has left running.
#[derive(Clone, Copy, Default)]
pub(crate) struct Activation {
    /// Its index among the codes, and the instruction that it is at.
    pub code: u32,
    pub position: u32,
    /// Where its registers begin on the stack.
    pub base: u32,
}

/// Those that it left when it last stopped, innermost first.
pub(crate) struct Calls([Cell<Activation>; 256]);

impl Default for Calls {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Cell::default()))
    }
}

impl std::ops::Deref for Calls {
    type Target = [Cell<Activation>; 256];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// A method's result, or how many methods the loop has left running.
pub(super) type Reached = Result<Val, usize>;

pub(super) struct Machine<'a> {
    pub hot: Hot<'a>,
    pub library: &'a Library,
    pub events: &'a Events,
    pub calls: &'a Calls,
    pub stack: &'a [Cell<Val>],
    /// How many calls deeper it may go.
    pub room: u8,
    /// How many methods it has left running.
    pub left: usize,
    /// The instruction that last returned.
    pub last: Option<Place<'a>>,
    /// What is left of the budget.
    pub steps: i64,
}

impl<'a> Machine<'a> {
    #[inline(always)]
    pub fn new(tree: &'a mut Tree, layers: &'a Layers, stack: &'a mut [Val], room: u32) -> Self {
        let (Scripts { code: library, calls, .. }, events) = (layers.get(), layers.get());
        let (stack, room) = (Cell::from_mut(stack).as_slice_of_cells(), room.try_into().unwrap_or(u8::MAX));
        Self { hot: tree.hot(), library, events, calls, stack, room, left: 0, last: None, steps: 0 }
    }

    /// Where these registers begin on the stack.
    #[inline(always)]
    pub fn base(&self, registers: &[Cell<Val>]) -> usize {
        (registers.as_ptr().addr() - self.stack.as_ptr().addr()) / size_of::<Val>()
    }

    /// The method whose instructions begin at `first`, and how far into those `at` is.
    #[inline(always)]
    pub fn position(&self, first: Place<'_>, at: Place<'_>) -> (usize, u32) {
        let program = &self.library.ops;
        (program.code_at(program.index(at)), program.index(at) - program.index(first))
    }

    #[cold]
    pub fn leave_running(&mut self, first: Place<'_>, at: Place<'_>, registers: &[Cell<Val>]) {
        let (code, position) = self.position(first, at);
        self.calls[self.left].set(Activation { code: code as u32, position, base: self.base(registers) as u32 });
        self.left += 1;
    }

    /// The method that `name` is in the object `this`, if a call of it is no more than that.
    #[inline(always)]
    pub fn quiet_method(&self, this: NodeId, name: &Hinted) -> Option<(MethodId, Seat)> {
        self.hot.method(this, name).filter(|(_, seat)| self.events.is_quiet(this, seat.flags, name.step.key))
    }

    /// The method that is beneath the one with the instruction `at`.
    #[inline(never)]
    pub fn method_beneath(&self, this: NodeId, at: Place<'_>) -> Option<(MethodId, Seat)> {
        let own = self.library.codes[self.position(at, at).0].method;
        self.hot.defs().method(own).below.zip(self.hot.seat(this))
    }

    /// How to begin `method` for a `self` in this seat, if the loop can.
    #[inline(always)]
    pub fn callee(&self, method: MethodId, seat: Seat) -> Option<&'a Cell<Callee>> {
        let callee = self.library.callee(method, seat.shape, self.hot.defs())?;
        (seat.is_writable() || !callee.get().writes_self).then_some(callee)
    }
}

/// Sets the registers that a call begins with: `self`, the arguments, and null for the other locals.
#[inline(always)]
pub(super) fn begin(own: &[Cell<Val>; WINDOW], this: NodeId, arguments: &[Cell<Val>], callee: &Callee) {
    own[0].set(this.into());
    if callee.first_stack > 2 {
        // Clearing a fixed few costs less than a loop.
        own[2..FEW].iter().for_each(|local| local.set(Val::NULL));
        own[FEW..usize::from(callee.first_stack).max(FEW)].iter().for_each(|local| local.set(Val::NULL));
    }
    match (arguments, callee.parameters) {
        ([], _) | (_, 0) => own[1].set(Val::NULL),
        ([only], _) => own[1].set(only.get().unmarked()),
        (_, parameters) => {
            let given = arguments.iter().take(parameters.into());
            own[1..].iter().zip(given).for_each(|(local, argument)| local.set(argument.get().unmarked()));
        }
    }
}

#[inline(always)]
pub(super) fn window(stack: &[Cell<Val>], base: usize) -> Option<&[Cell<Val>; WINDOW]> {
    stack.get(base..)?.first_chunk()
}
