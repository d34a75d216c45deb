//! Running compiled methods.
//!
//! `fast` runs instructions that touch only registers and plain members, with the tree borrowed once. At any other, or
//! at one whose values are not the common kind, it stops, and `slow` does that one instruction with the whole world.
//! A call is a native call, so the host can be called and call back at any depth. A wait copies the registers out.

mod crowd;
mod fast;
mod slow;
mod waits;

use jc_core::{Error, ErrorKind, Invocation, MethodId, NodeId, Outcome, PackId, Result, Scope, Spot, Val, World};
use jc_sched::{Resumption, RoutineId};

pub(crate) use self::crowd::run_crowd;
use crate::code::{Code, Note, Unit};
use crate::compile::{OPS_PER_STEP, compile};
use crate::op::{DEFERRED, Reg};
use crate::{Scripts, scripts};

/// With this many registers or fewer, a register's number is a byte, and indexing a window this long needs no check.
const WINDOW: usize = 256;

const FEW: usize = 5;

/// A running method, or a running block of one.
#[derive(Clone, Copy)]
struct Frame {
    method: MethodId,
    /// Its index among the library's codes.
    code: usize,
    this: NodeId,
    scope: Scope,
    /// Where its registers begin on the stack.
    base: usize,
    /// The instruction that it is at.
    position: usize,
    routine: Option<RoutineId>,
}

impl Frame {
    #[inline(always)]
    fn at(&self, register: Reg) -> usize {
        self.base + usize::from(register)
    }

    #[inline(always)]
    fn code<'a>(&self, world: &'a World) -> &'a Code {
        &world.layers.get::<Scripts>().code.codes[self.code]
    }

    #[inline(always)]
    fn note(&self, world: &World) -> Note {
        world.layers.get::<Scripts>().code.notes[self.code(world).first_note as usize + self.position]
    }
}

/// Takes room on the stack for the registers of a method, and returns where they begin.
#[inline(always)]
fn open(world: &mut World, registers: u32) -> usize {
    let (base, needed) = (world.top, world.top + WINDOW.max(registers as usize));
    if world.stack.len() < needed {
        world.stack.resize(needed + WINDOW, Val::NULL);
    }
    world.top += registers as usize;
    base
}

/// Sets the registers that a call begins with: `self`, the arguments, and null for the other locals.
#[inline(always)]
fn begin(registers: &mut [Val], this: NodeId, arguments: &[Val], code: &Code) {
    registers[0] = this.into();
    // Almost every method has a handful of locals. Clearing a fixed few costs less than a loop or a library call.
    registers[1..FEW].fill(Val::NULL);
    if usize::from(code.first_stack) > FEW {
        registers[FEW..code.first_stack.into()].fill(Val::NULL);
    }
    match (arguments, code.parameters) {
        ([], _) | (_, 0) => {}
        ([only], _) => registers[usize::from(code.first_local)] = *only,
        (_, parameters) => {
            let given = arguments.len().min(parameters.into());
            registers[code.first_local.into()..][..given].copy_from_slice(&arguments[..given]);
        }
    }
}

/// The method's `data`, once it has been compiled or has failed to.
#[inline(always)]
fn compiled(world: &mut World, method: MethodId) -> u32 {
    match world.tree.defs.method(method).data {
        0 => compile(world, method),
        data => data,
    }
}

/// Fails unless `method` compiles, and can go on at a point with the first `len` values of a frame that was loaded.
pub(crate) fn accept(world: &mut World, method: MethodId, point: u32, frame: PackId, len: usize) -> Result<Spot> {
    let data = compiled(world, method);
    let library = &world.layers.get::<Scripts>().code;
    let code = library.errors.get(&data).cloned().map_or(Ok(&library.codes[data as usize - 1]), Err)?;
    let may_be_pack = |register: usize| {
        (1..code.first_local.into()).contains(&register)
            || (code.locals_end.into()..code.first_stack.into()).contains(&register)
    };
    let is_sound = world
        .tree
        .pack(frame)
        .iter()
        .enumerate()
        .all(|(register, val)| val.to_pack().is_none() || may_be_pack(register));
    let point =
        library.point(data as usize - 1, point).filter(|point| is_sound && point.kept.map(usize::from) == Some(len));
    point
        .map(|point| point.spot)
        .ok_or_else(|| Error::new(ErrorKind::Content, "a word in it no longer has the same effect"))
}

/// The position of a point that a routine has.
fn position_of(world: &World, code: jc_sched::Code) -> usize {
    let index = world.tree.defs.method(code.method).data as usize - 1;
    let point = world.layers.get::<Scripts>().code.point(index, code.position);
    point.expect("a routine's point was made by the compiler, or accepted").position as usize
}

pub(crate) fn invoke(world: &mut World, method: MethodId, call: &Invocation) -> Outcome {
    let data = compiled(world, method);
    let code = data as usize - 1;
    let Code { len, registers, .. } = scripts(world).code.codes[code];
    if len == 0 {
        let error = scripts(world).code.errors[&data].clone();
        return world.fail(error);
    }
    world.run.steps -= i64::from(len / OPS_PER_STEP);
    let base = open(world, registers);
    let (below, own) = world.stack.split_at_mut(base);
    begin(own, call.this, &below[call.args..][..call.count], &world.layers.get::<Scripts>().code.codes[code]);
    let frame = Frame { method, code, this: call.this, scope: call.scope, base, position: 0, routine: None };
    if world.is_cut() { waits::set_aside_at_start(world, &frame) } else { run(world, frame) }
}

/// Runs from `position` in a new frame, whose first registers `fill` gives.
fn run_from(
    world: &mut World,
    (method, scope): (MethodId, Scope),
    position: usize,
    routine: Option<RoutineId>,
    fill: impl FnOnce(&jc_core::Tree, &mut [Val]),
) -> Outcome {
    let code = world.tree.defs.method(method).data as usize - 1;
    let Code { registers, first_stack, .. } = scripts(world).code.codes[code];
    let base = open(world, registers);
    let own = &mut world.stack[base..];
    own[..first_stack.into()].fill(Val::NULL);
    fill(&world.tree, own);
    let this = own[0].to_node().expect("the first register is `self`");
    run(world, Frame { method, code, this, scope, base, position, routine })
}

pub(crate) fn resume(world: &mut World, Resumption { routine, scope, code, frame, value }: Resumption) -> Outcome {
    run_from(world, (code.method, scope), position_of(world, code), routine, |tree, registers| {
        let kept = tree.pack(frame);
        registers[..kept.len()].copy_from_slice(kept);
        registers[kept.len()] = value;
    })
}

pub(crate) fn unwind(world: &mut World, scope: Scope, code: jc_sched::Code, frame: PackId) {
    let index = world.tree.defs.method(code.method).data as usize - 1;
    let library = &world.layers.get::<Scripts>().code;
    let Code { defers, first_note, .. } = library.codes[index];
    if defers && library.notes[first_note as usize + position_of(world, code)].unit == Unit::Whole {
        let kept = world.tree.pack(frame);
        let shared = [kept[0], kept[1], kept[2]];
        world.method_zone(code.method, |world| run_deferred(world, (code.method, scope), shared));
    }
}

#[inline(always)]
fn run(world: &mut World, mut frame: Frame) -> Outcome {
    let outcome = match run_fast(world, &mut frame) {
        Some(result) if !frame.code(world).defers => Outcome::Done(result),
        returned => run_to_end(world, &mut frame, returned),
    };
    world.top = frame.base;
    outcome
}

/// Returns the method's result, or `None` if it has stopped at an instruction for `slow`.
#[inline(always)]
fn run_fast(world: &mut World, frame: &mut Frame) -> Option<Val> {
    let World { tree, layers, stack, run, .. } = world;
    let library = &mut layers.get_mut::<Scripts>().code;
    let Code { mut first, len, registers, uses_self, writes_self, .. } = library.codes[frame.code];
    let mut row = 0;
    if let Some((shape, own_row)) = if uses_self { tree.row(frame.this, writes_self) } else { None } {
        (first, row) = (library.for_shape(frame.code, shape, &mut tree.defs), own_row);
    }
    let (ops, hot) = (&library.ops[first as usize..][..len as usize], &mut tree.hot());
    let (machine, window) = (fast::Machine { ops, library, hot, row, steps: &mut run.steps }, &mut stack[frame.base..]);
    match registers as usize <= WINDOW {
        true => fast::run::<false>(machine, &mut frame.position, window),
        false => fast::run::<true>(machine, &mut frame.position, window),
    }
}

#[inline(never)]
fn run_to_end(world: &mut World, frame: &mut Frame, mut returned: Option<Val>) -> Outcome {
    let outcome = loop {
        if let Some(outcome) = returned.map(Outcome::Done).or_else(|| slow::step(world, frame)) {
            break outcome;
        }
        returned = run_fast(world, frame);
    };
    if frame.code(world).defers && frame.note(world).unit == Unit::Whole && !matches!(outcome, Outcome::Waiting(_)) {
        let failure = world.run.failure.take();
        if let Outcome::Done(result) = outcome {
            world.push(result);
        }
        // The blocks take the place of the method, so that they run even where it was as deep as calls may go.
        world.run.depth -= 1;
        run_deferred(world, (frame.method, frame.scope), [0, 1, 2].map(|register| world.stack[frame.at(register)]));
        world.run.depth += 1;
        world.run.failure = failure.or(world.run.failure.take());
    }
    outcome
}

/// `shared` is the first three registers of a method that has ended.
fn run_deferred(world: &mut World, method: (MethodId, Scope), shared: [Val; 3]) {
    let Some(blocks) = shared[usize::from(DEFERRED)].to_pack() else { return };
    while let Some(block) = world.tree.pop_from_pack(blocks) {
        let index = world.tree.defs.method(method.0).data as usize - 1;
        if let Some(point) =
            scripts(world).code.point(index, block.as_int() as u32).filter(|point| point.kept.is_none())
        {
            world.reprieve(|world| _ = run_block(world, method, point.position as usize, shared));
        }
    }
}

/// Runs a block that shares the locals of its method.
fn run_block(world: &mut World, method: (MethodId, Scope), position: usize, shared: [Val; 3]) -> Outcome {
    world.nested(Some(method.0), |world| {
        run_from(world, method, position, None, |_, registers| registers[..3].copy_from_slice(&shared))
    })
}
