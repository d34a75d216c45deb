//! Compiled methods, and their copies for each shape of `self`.

use hashbrown::HashMap;
use jc_core::{Defs, Error, Hinted, Key, MethodId, Spot, Step, Val};

use crate::op::{Op, Reg, SELF, Steps};

/// A step whose name is in a local.
pub(crate) const HOLE: Step = Step::member(Key::from_bits(0));

/// The kinds of code that run from their own start with an empty stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    /// The method, or the block of a job. Deferred blocks run when it ends.
    Whole,
    /// A block of `all` or `race`.
    Branch,
    Deferred,
}

/// What is known of an instruction and seldom needed.
#[derive(Clone, Copy)]
pub(crate) struct Note {
    pub spot: Spot,
    pub unit: Unit,
    /// The point at which the method goes on, if this puts it or a block of it aside.
    pub point: u32,
}

/// Where a method can go on.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub number: u32,
    pub position: u32,
    /// How many registers it goes on with. A deferred block has no frame of its own.
    pub kept: Option<Reg>,
    pub spot: Spot,
}

/// A method's instructions are `len` of the library's, from `first`. Its specialised copies are as long, and differ only
/// in reads and writes of `self`, so a method can change from one to another at any position.
#[derive(Clone, Copy, Default)]
pub(crate) struct Code {
    pub method: MethodId,
    pub first: u32,
    pub len: u32,
    pub first_note: u32,
    pub first_point: u32,
    pub points: u32,
    pub registers: u32,
    /// Where the locals begin (the parameters first), where they end, and where the stack begins.
    pub first_local: Reg,
    pub parameters: Reg,
    pub locals_end: Reg,
    pub first_stack: Reg,
    pub uses_self: bool,
    pub writes_self: bool,
    pub shares_locals: bool,
    pub defers: bool,
    /// The copies for the last few shapes: a shape plus one, and where its instructions begin.
    pub recent: [(u32, u32); 4],
}

impl Code {
    /// Where the instructions for this shape begin, if it is one of the last few.
    #[inline(always)]
    pub fn recently_for(&self, shape: u32) -> Option<u32> {
        let (recent, first) = self.recent[shape as usize % 4];
        (recent == shape + 1).then_some(first)
    }
}

#[derive(Default)]
pub(crate) struct Library {
    /// A method's `data` is its index here plus one.
    pub codes: Vec<Code>,
    /// Why a method does not compile, by its `data`.
    pub errors: HashMap<u32, Error>,
    pub ops: Vec<Op>,
    pub notes: Vec<Note>,
    pub points: Vec<Point>,
    pub steps: Vec<Hinted>,
    pub constants: Vec<Val>,
    specialised: HashMap<(usize, u32), u32>,
}

impl Library {
    /// The point with this number, in the method at `index`.
    #[inline]
    pub fn point(&self, index: usize, number: u32) -> Option<Point> {
        let points = &self.points[self.codes[index].first_point as usize..][..self.codes[index].points as usize];
        points.binary_search_by_key(&number, |point| point.number).ok().map(|found| points[found])
    }

    #[inline(always)]
    pub fn steps(&self, steps: Steps) -> &[Hinted] {
        &self.steps[steps.first as usize..][..steps.len as usize]
    }

    /// Where the instructions of a method begin for a `self` of this shape.
    #[inline(always)]
    pub fn for_shape(&mut self, index: usize, shape: u32, defs: &mut Defs) -> u32 {
        self.codes[index].recently_for(shape).unwrap_or_else(|| self.specialise(index, shape, defs))
    }

    #[inline(never)]
    fn specialise(&mut self, index: usize, shape: u32, defs: &mut Defs) -> u32 {
        let Code { first, len, .. } = self.codes[index];
        let copy = self.specialised.get(&(index, shape)).copied().unwrap_or_else(|| {
            let copy = self.ops.len() as u32;
            // The general code is only slower, so it will do when memory is short.
            if defs.charge(len as usize * size_of::<Op>()).is_err() {
                self.specialised.insert((index, shape), first);
                return first;
            }
            for position in first..first + len {
                let op = self.ops[position as usize];
                self.ops.push(self.with_slot(op, shape, defs).unwrap_or(op));
            }
            self.specialised.insert((index, shape), copy);
            copy
        });
        self.codes[index].recent[shape as usize % 4] = (shape + 1, copy);
        copy
    }

    fn with_slot(&self, op: Op, shape: u32, defs: &Defs) -> Option<Op> {
        let (Op::Read { from: SELF, steps, .. } | Op::Write { into: SELF, steps, .. }) = op else { return None };
        let (member, rest) = self.steps(steps).split_first()?;
        let (slot, step) = (defs.slot_in_shape(shape, member.step.key)?, steps.first + 1);
        let lane = if let [only] = rest { only.step.lane() } else { None };
        Some(match (op, lane) {
            (Op::Read { to, .. }, _) if rest.is_empty() => Op::ReadSlot { to, slot },
            (Op::Read { to, .. }, Some(0)) => Op::ReadX { to, slot, step },
            (Op::Read { to, .. }, Some(1)) => Op::ReadY { to, slot, step },
            (Op::Read { to, .. }, _) => Op::ReadUnder { to, slot, steps: Steps { first: step, len: steps.len - 1 } },
            (Op::Write { value, .. }, _) if rest.is_empty() => Op::WriteSlot { value, slot },
            (Op::Write { value, .. }, Some(0)) => Op::WriteX { value, slot, step },
            (Op::Write { value, .. }, Some(1)) => Op::WriteY { value, slot, step },
            _ => return None,
        })
    }
}
