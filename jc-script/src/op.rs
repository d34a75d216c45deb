//! The VM's instructions.

use jc_core::Start;
use jc_sched::Join;

/// A register: `self`, then the locals, then what loops keep, then one for each place on the stack.
pub(crate) type Reg = u16;

pub(crate) const SELF: Reg = 0;
/// In a method whose locals are shared, the pack of those, and the pack of its deferred blocks.
pub(crate) const SHARED: Reg = 1;
pub(crate) const DEFERRED: Reg = 2;

/// Some of the library's steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Steps {
    pub first: u32,
    pub len: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallKind {
    /// `.`
    Go,
    /// `?`
    Wait,
    /// `^`
    Post,
}

/// `to` is where the result goes and `goal` a position in the method. A `K` variant has a number in place of `b`:
/// `k`, which if `is_int` is also `int`. A `Skip` variant jumps unless its condition holds.
#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub(crate) enum Op {
    Move { to: Reg, from: Reg },
    Constant { to: Reg, index: u32 },

    Read { to: Reg, from: Reg, steps: Steps },
    Write { into: Reg, value: Reg, steps: Steps },
    // The same for `self`, once its shape is known.
    ReadSlot { to: Reg, slot: u32 },
    ReadX { to: Reg, slot: u32, step: u32 },
    ReadY { to: Reg, slot: u32, step: u32 },
    ReadPart { to: Reg, slot: u32, step: u32 },
    ReadUnder { to: Reg, slot: u32, steps: Steps },
    WriteSlot { value: Reg, slot: u32 },
    WriteX { value: Reg, slot: u32, step: u32 },
    WriteY { value: Reg, slot: u32, step: u32 },
    WritePart { value: Reg, slot: u32, step: u32 },
    // In those copies, each of these stands in the place of the first instruction that it does. See `fuse`.
    MulAdd { to: Reg, a: Reg, b: Reg, sum: Reg, other: Reg },
    /// Skips unless `a` is from `low` to `high`, or without `is_inside` unless it is beyond those.
    SkipRange { a: Reg, is_inside: bool, low: f32, high: f32, goal: u32 },

    Add { to: Reg, a: Reg, b: Reg },
    Sub { to: Reg, a: Reg, b: Reg },
    Mul { to: Reg, a: Reg, b: Reg },
    Div { to: Reg, a: Reg, b: Reg },
    AddK { to: Reg, a: Reg, is_int: bool, int: i16, k: f64 },
    SubK { to: Reg, a: Reg, is_int: bool, int: i16, k: f64 },
    MulK { to: Reg, a: Reg, is_int: bool, int: i16, k: f64 },
    Neg { to: Reg, a: Reg },
    Abs { to: Reg, a: Reg },
    /// Any other word that needs nothing but its inputs.
    Pure { to: Reg, word: u8, inputs: [Reg; 3] },

    Not { to: Reg, a: Reg },
    And { to: Reg, a: Reg, b: Reg },
    Or { to: Reg, a: Reg, b: Reg },
    Equal { to: Reg, a: Reg, b: Reg, is: bool },
    Less { to: Reg, a: Reg, b: Reg },
    AtMost { to: Reg, a: Reg, b: Reg },
    LessK { to: Reg, a: Reg, k: f64 },
    AtMostK { to: Reg, a: Reg, k: f64 },
    MoreK { to: Reg, a: Reg, k: f64 },
    AtLeastK { to: Reg, a: Reg, k: f64 },

    Jump { goal: u32 },
    /// A jump backwards, which pays for the loop. A task's slice may end here, with the registers below `live` kept.
    Loop { goal: u32, cost: u32, live: Reg },
    Skip { a: Reg, is: bool, goal: u32 },
    SkipAnd { a: Reg, b: Reg, goal: u32 },
    SkipOr { a: Reg, b: Reg, goal: u32 },
    SkipEqual { a: Reg, b: Reg, is: bool, goal: u32 },
    SkipLess { a: Reg, b: Reg, goal: u32 },
    SkipAtMost { a: Reg, b: Reg, goal: u32 },
    SkipLessK { a: Reg, k: f64, goal: u32 },
    SkipAtMostK { a: Reg, k: f64, goal: u32 },
    SkipMoreK { a: Reg, k: f64, goal: u32 },
    SkipAtLeastK { a: Reg, k: f64, goal: u32 },
    /// The next number of a `times`, whose count so far is in `state` and whose limit follows that.
    NextTime { to: Reg, state: Reg, goal: u32 },
    Return { value: Reg },
    ReturnNull,

    // The rest may need the whole world.
    BeginTimes { state: Reg, count: Reg },
    BeginEach { state: Reg, of: Reg },
    NextEach { to: Reg, state: Reg, goal: u32 },
    EndEach { state: Reg },
    /// A `sort` keeps its list in `state`, and the keys so far after that.
    BeginSort { state: Reg, list: Reg },
    NextToSort { to: Reg, state: Reg, goal: u32 },
    AddSortKey { state: Reg, key: Reg },
    EndSort { state: Reg },

    /// Moves the locals into a pack, so that blocks which run apart from the method can share them.
    ShareLocals,
    ReadShared { to: Reg, local: Reg },
    WriteShared { local: Reg, value: Reg, only_plain: bool },
    BeginDeferring,
    Defer { block: u32 },

    Literal { to: Reg, index: u32 },
    Start { to: Reg, start: Start },
    /// A path with locals in it. Their values are in the registers from `names` on.
    ReadNamed { to: Reg, from: Reg, names: Reg, steps: Steps },
    WriteNamed { into: Reg, value: Reg, names: Reg, steps: Steps },
    /// The result goes where the arguments began. If `name` is a hole, the name is in the register after `target`.
    Call { kind: CallKind, target: Reg, args: Reg, count: u16, name: u32 },
    Super { kind: CallKind, args: Reg, count: u16 },
    Word { word: u8, args: Reg, count: u16 },
    HostWord { word: u32, args: Reg },

    /// These wait, with the registers below `live` kept. The value that was waited for goes to `live`.
    Sleep { seconds: Reg, live: Reg },
    Await { live: Reg },
    /// The `count` instructions that follow are jumps to the blocks.
    Fork { how: Join, count: u32, live: Reg },
    Job { to: Reg, seconds: Reg, repeats: bool, block: u32 },
}

const _: () = assert!(size_of::<Op>() == 16);

impl Op {
    /// Whether this costs a step of the budget however it is done. Another costs one only if `slow` does it, which can
    /// depend on which objects have been looked at.
    pub fn costs_a_step(self) -> bool {
        use Op::*;
        matches!(
            self,
            Call { .. } | Super { .. } | Word { .. } | HostWord { .. } | Literal { .. } | Start { .. } | Job { .. }
        ) || matches!(self, ReadNamed { .. } | WriteNamed { .. } | NextEach { .. } | NextToSort { .. } | Fork { .. })
    }

    /// How many instructions this may do, itself included.
    pub fn span(self) -> usize {
        match self {
            Op::MulAdd { .. } => 2,
            Op::SkipRange { .. } => 3,
            _ => 1,
        }
    }

    /// The register that this sets and does nothing else with, so that it can be made to set another.
    pub fn result(&mut self) -> Option<&mut Reg> {
        use Op::*;
        match self {
            Move { to, .. } | Constant { to, .. } | Read { to, .. } | Pure { to, .. } | Not { to, .. } => Some(to),
            Neg { to, .. } | Abs { to, .. } => Some(to),
            Add { to, .. } | Sub { to, .. } | Mul { to, .. } | Div { to, .. } => Some(to),
            AddK { to, .. } | SubK { to, .. } | MulK { to, .. } | And { to, .. } | Or { to, .. } => Some(to),
            Equal { to, .. } | Less { to, .. } | AtMost { to, .. } => Some(to),
            LessK { to, .. } | AtMostK { to, .. } | MoreK { to, .. } | AtLeastK { to, .. } => Some(to),
            _ => None,
        }
    }

    /// The one instruction that does this test and skips unless it holds.
    pub fn into_skip(self) -> Option<Self> {
        use Op::*;
        let goal = 0;
        Some(match self {
            Not { a, .. } => Skip { a, is: false, goal },
            And { a, b, .. } => SkipAnd { a, b, goal },
            Or { a, b, .. } => SkipOr { a, b, goal },
            Equal { a, b, is, .. } => SkipEqual { a, b, is, goal },
            Less { a, b, .. } => SkipLess { a, b, goal },
            AtMost { a, b, .. } => SkipAtMost { a, b, goal },
            LessK { a, k, .. } => SkipLessK { a, k, goal },
            AtMostK { a, k, .. } => SkipAtMostK { a, k, goal },
            MoreK { a, k, .. } => SkipMoreK { a, k, goal },
            AtLeastK { a, k, .. } => SkipAtLeastK { a, k, goal },
            _ => return None,
        })
    }

    /// Where this may jump forwards to.
    pub fn goal(&mut self) -> Option<&mut u32> {
        use Op::*;
        match self {
            Jump { goal } | Skip { goal, .. } | SkipAnd { goal, .. } | SkipOr { goal, .. } => Some(goal),
            SkipEqual { goal, .. } | SkipLess { goal, .. } | SkipAtMost { goal, .. } => Some(goal),
            SkipLessK { goal, .. } | SkipAtMostK { goal, .. } | SkipMoreK { goal, .. } | SkipAtLeastK { goal, .. } => {
                Some(goal)
            }
            SkipRange { goal, .. } => Some(goal),
            NextTime { goal, .. } | NextEach { goal, .. } | NextToSort { goal, .. } => Some(goal),
            _ => None,
        }
    }
}
