//! Running compiled methods.
//!
//! `fast` runs the instructions that make and free nothing, with the tree borrowed once, and has `errand` do the less
//! common of those. At any other it stops, and `slow` does that one instruction with the whole world. The calls that were
//! under way then become native calls, so the host can be called and call back at any depth. A wait copies the
//! registers out.

mod access;
mod arithmetic;
mod crowd;
mod errand;
mod fast;
mod machine;
mod slow;
mod waits;

use std::cell::Cell;

use jc_core::{Error, ErrorKind, Invocation, MethodId, NodeId, Outcome, PackId, Result, Scope, Spot, Val, World};
use jc_sched::{Resumption, RoutineId};
use smallvec::SmallVec;

pub(crate) use self::crowd::run_crowd;
pub(crate) use self::machine::Calls;
use self::machine::{Activation, Machine, Reached};
use crate::code::{Code, Note, Unit};
use crate::compile::{OPS_PER_STEP, compile};
use crate::op::{DEFERRED, Reg};
use crate::{Scripts, scripts};

/// With this many registers or fewer, a register's number is a byte, and indexing a window this long needs no check.
pub(crate) const WINDOW: usize = 256;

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
    match start_fast(world, method, call) {
        Some(Ok(result)) => Outcome::Done(result),
        Some(Err(left)) => take_over_all(world, left, call.scope),
        None => invoke_any(world, method, call),
    }
}

/// How many calls deep the fast loop may go. Only the general way makes a zone of one, or sets it aside as it begins.
#[inline(always)]
fn room_for_calls(world: &World) -> u32 {
    let can_call = !world.is_profiled() && !world.run.slice.is_over();
    if can_call { world.tree.defs.limits.call_depth.saturating_sub(world.run.depth) } else { 0 }
}

/// Runs a method as the fast loop runs its own calls, if it can.
#[inline(always)]
fn start_fast(world: &mut World, method: MethodId, call: &Invocation) -> Option<Reached> {
    let room = Some(room_for_calls(world)).filter(|room| *room > 0)?;
    let World { tree, layers, stack, run, top, .. } = world;
    let mut machine = Machine::new(tree, layers, stack, room);
    let (seat, registers) = (machine.hot.seat(call.this)?, machine::window(machine.stack, *top)?);
    let callee = Some(machine.callee(method, seat)?.get()).filter(|callee| run.steps > callee.cost)?;
    machine::begin(registers, call.this, machine.stack.get(call.args..call.args + call.count)?, &callee);
    machine.steps = run.steps - callee.cost;
    let own = machine.hot.row(seat.row);
    let reached = fast::start(&mut machine, &callee, registers, own);
    run.steps = machine.steps;
    Some(reached)
}

#[inline(never)]
fn take_over_all(world: &mut World, left: usize, scope: Scope) -> Outcome {
    let running = left_running(world, left);
    take_over(world, &running, scope)
}

#[inline(never)]
fn invoke_any(world: &mut World, method: MethodId, call: &Invocation) -> Outcome {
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
        Ok(result) if !frame.code(world).needs_ending() => Outcome::Done(result),
        reached => run_to_end(world, &mut frame, reached, None),
    };
    world.top = frame.base;
    outcome
}

/// Returns the method's result, or if it has stopped at an instruction for `slow`, how many methods it has left running.
#[inline(always)]
fn run_fast(world: &mut World, frame: &mut Frame) -> Reached {
    let room = room_for_calls(world);
    let World { tree, layers, stack, run, .. } = world;
    let library = &mut layers.get_mut::<Scripts>().code;
    let Code { mut first, uses_self, writes_self, .. } = library.codes[frame.code];
    let mut row = 0;
    if uses_self {
        let seat = tree.seat(frame.this, writes_self);
        (first, row) = (library.for_shape(frame.code, seat.shape, &mut tree.defs), seat.row);
    }
    let mut machine = Machine::new(tree, layers, stack, room);
    machine.steps = run.steps;
    let reached = fast::go_on(&mut machine, frame, first, row);
    run.steps = machine.steps;
    reached
}

/// The methods that the fast loop has left running, outermost first.
fn left_running(world: &World, count: usize) -> SmallVec<[Activation; 4]> {
    world.layers.get::<Scripts>().calls[..count].iter().rev().map(Cell::get).collect()
}

/// Runs to its end the first of these methods, each of which has called the next in the fast loop.
fn take_over(world: &mut World, running: &[Activation], scope: Scope) -> Outcome {
    let (own, base) = (running[0], running[0].base as usize);
    let method = world.layers.get::<Scripts>().code.codes[own.code as usize].method;
    let this = world.stack[base].to_node().expect("the first register is `self`");
    let mut frame =
        Frame { method, code: own.code as usize, this, scope, base, position: own.position as usize, routine: None };
    let top = world.top;
    world.top = frame.at(0) + frame.code(world).registers as usize;
    let outcome = run_to_end(world, &mut frame, Err(1), Some(&running[1..]));
    world.top = top;
    outcome
}

/// `callees` are those that `reached` counts, if the fast loop may have run again since.
#[inline(never)]
fn run_to_end(
    world: &mut World,
    frame: &mut Frame,
    mut reached: Reached,
    mut callees: Option<&[Activation]>,
) -> Outcome {
    let outcome = loop {
        let outcome = match reached {
            Ok(result) => Some(Outcome::Done(result)),
            Err(1) => slow::step(world, frame, callees.take().unwrap_or_default()),
            Err(count) => step_with_callees(world, frame, count),
        };
        if let Some(outcome) = outcome {
            break outcome;
        }
        reached = run_fast(world, frame);
    };
    if matches!(outcome, Outcome::Waiting(_)) {
        return outcome;
    }
    end_loops(world, frame);
    if frame.code(world).defers && frame.note(world).unit == Unit::Whole {
        let failure = world.run.failure.take();
        if let Outcome::Done(result) = outcome {
            world.push(result);
        }
        // The blocks run even where the method was as deep as calls may go. Elsewhere they count, as they take stack.
        let lent = u32::from(world.run.depth >= world.tree.defs.limits.call_depth);
        world.run.depth -= lent;
        run_deferred(world, (frame.method, frame.scope), [0, 1, 2].map(|register| world.stack[frame.at(register)]));
        world.run.depth += lent;
        world.run.failure = failure.or(world.run.failure.take());
    }
    outcome
}

/// A method may end inside a loop. A cursor that went on following its list would cost steps at each change of that, and
/// whether a loop has one depends on what has been compiled and looked at.
fn end_loops(world: &mut World, frame: &Frame) {
    for register in frame.code(world).locals_end..frame.code(world).first_stack {
        if let Some(pack) = std::mem::take(&mut world.stack[frame.at(register)]).to_pack() {
            world.tree.discard_pack(pack);
        }
    }
}

#[inline(never)]
fn step_with_callees(world: &mut World, frame: &mut Frame, count: usize) -> Option<Outcome> {
    let running = left_running(world, count);
    slow::step(world, frame, &running[1..])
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
