//! Compiled methods, and their copies for each shape of `self`.

use std::cell::Cell;

use hashbrown::HashMap;
use jc_core::{Defs, Error, Hinted, Key, MethodId, Seat, Spot, Step, Val};

use crate::compile::OPS_PER_STEP;
use crate::fuse::fused;
use crate::op::{Op, Reg, SELF, Steps};
use crate::program::Program;
use crate::vm::WINDOW;

/// A step whose name is in a local.
pub(crate) const HOLE: Step = Step::member(Key::from_bits(0));

const MOST_TRAILS: usize = 8;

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
/// in how each instruction is done, so a method can change from one to another at any position.
#[derive(Clone, Copy, Default)]
pub(crate) struct Code {
    pub method: MethodId,
    pub first: u32,
    pub len: u32,
    pub first_note: u32,
    pub first_point: u32,
    pub points: u32,
    /// Its reads of `self` that go through another object, one for each such object.
    pub first_trail: u32,
    pub trails: u32,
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
}

impl Code {
    /// Whether there may be something to do once it has returned.
    #[inline(always)]
    pub fn needs_ending(&self) -> bool {
        self.defers || self.first_stack > self.locals_end
    }
}

/// All that it takes to begin a method for a `self` of one shape.
#[derive(Clone, Copy)]
pub(crate) struct Callee {
    /// The method and the shape.
    key: u64,
    /// The steps that its instructions cost. If the fast loop cannot begin it, that is more than any budget.
    pub cost: i64,
    /// Where its instructions for that shape begin.
    pub first: u32,
    pub parameters: u8,
    pub first_stack: u8,
    pub writes_self: bool,
}

/// The callees that were last needed, each at the place that its key gives it.
struct Callees([Cell<Callee>; 256]);

impl Callees {
    #[inline(always)]
    fn place(&self, method: MethodId, shape: u32) -> (&Cell<Callee>, u64) {
        (
            &self.0[usize::from(method.index().wrapping_add(shape.wrapping_mul(37)) as u8)],
            u64::from(method.index()) << 32 | u64::from(shape),
        )
    }
}

impl Default for Callees {
    fn default() -> Self {
        let none = Callee { key: u64::MAX, cost: 0, first: 0, parameters: 0, first_stack: 0, writes_self: false };
        Self(std::array::from_fn(|_| Cell::new(none)))
    }
}

#[derive(Default)]
pub(crate) struct Library {
    /// A method's `data` is its index here plus one.
    pub codes: Vec<Code>,
    /// Why a method does not compile, by its `data`.
    pub errors: HashMap<u32, Error>,
    pub ops: Program,
    pub notes: Vec<Note>,
    pub points: Vec<Point>,
    pub steps: Vec<Hinted>,
    pub constants: Vec<Val>,
    pub trails: Vec<Steps>,
    specialised: HashMap<(usize, u32), u32>,
    callees: Callees,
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

    /// Notes the trails of a method that is being added, and returns where they begin and how many they are.
    pub fn add_trails(&mut self, ops: &[Op]) -> (u32, u32) {
        let first = self.trails.len();
        for op in ops {
            let (Op::Read { from: SELF, steps, .. } | Op::Write { into: SELF, steps, .. }) = *op else { continue };
            let holder = |steps: Steps| self.steps(steps).iter().rev().skip(1).map(|step| step.step);
            let known = &self.trails[first..];
            if steps.len > 1 && known.len() < MOST_TRAILS && !known.iter().any(|trail| holder(*trail).eq(holder(steps)))
            {
                self.trails.push(steps);
            }
        }
        (first as u32, (self.trails.len() - first) as u32)
    }

    /// How to begin `method`, if it has been compiled, and specialised for this shape.
    #[inline(always)]
    pub fn callee(&self, method: MethodId, shape: u32, defs: &Defs) -> Option<&Cell<Callee>> {
        let (place, key) = self.callees.place(method, shape);
        if place.get().key == key { Some(place) } else { self.recall(method, shape, defs) }
    }

    #[cold]
    #[inline(never)]
    fn recall(&self, method: MethodId, shape: u32, defs: &Defs) -> Option<&Cell<Callee>> {
        let index = (defs.method(method).data as usize).checked_sub(1)?;
        let code = self.codes.get(index).filter(|code| code.method == method && code.len > 0)?;
        let is_general = !code.uses_self || shape == Seat::NO_SHAPE;
        let first = if is_general { code.first } else { *self.specialised.get(&(index, shape))? };
        let is_simple = !code.defers && !code.shares_locals && (code.registers as usize) < WINDOW;
        let (place, key) = self.callees.place(method, shape);
        place.set(Callee {
            key,
            cost: if is_simple { (code.len / OPS_PER_STEP).into() } else { i64::MAX },
            first,
            parameters: code.parameters as u8,
            first_stack: code.first_stack as u8,
            writes_self: code.writes_self,
        });
        Some(place)
    }

    /// Where the instructions of a method begin for a `self` of this shape.
    #[inline(always)]
    pub fn for_shape(&mut self, index: usize, shape: u32, defs: &mut Defs) -> u32 {
        match self.callee(self.codes[index].method, shape, defs) {
            Some(callee) => callee.get().first,
            None => self.specialise(index, shape, defs),
        }
    }

    #[cold]
    fn specialise(&mut self, index: usize, shape: u32, defs: &mut Defs) -> u32 {
        let Code { first, len, first_stack, .. } = self.codes[index];
        // The general code is only slower, so it will do when memory is short.
        let mut copy = first;
        if defs.charge(len as usize * size_of::<Op>()).is_ok() {
            let general = &self.ops[first as usize..][..len as usize];
            let own =
                |at: usize| self.with_slot(general[at], shape, defs).or_else(|| fused(&general[at..], first_stack));
            let ops: Vec<Op> = (0..general.len()).map(|at| own(at).unwrap_or(general[at])).collect();
            copy = self.ops.add(index, &ops);
        }
        self.specialised.insert((index, shape), copy);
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
            (Op::Read { to, .. }, _) if rest.len() == 1 => Op::ReadPart { to, slot, step },
            (Op::Read { to, .. }, _) => Op::ReadUnder { to, slot, steps: Steps { first: step, len: steps.len - 1 } },
            (Op::Write { value, .. }, _) if rest.is_empty() => Op::WriteSlot { value, slot },
            (Op::Write { value, .. }, Some(0)) => Op::WriteX { value, slot, step },
            (Op::Write { value, .. }, Some(1)) => Op::WriteY { value, slot, step },
            (Op::Write { value, .. }, _) if rest.len() == 1 => Op::WritePart { value, slot, step },
            _ => return None,
        })
    }
}
