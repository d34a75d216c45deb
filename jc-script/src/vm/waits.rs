//! The instructions that call, wait or leave work for later.

use jc_core::{Error, ErrorKind, Invocation, Key, Outcome, Result, Scope, Step, Val, World};
use jc_sched::{Join, Parking, RoutineId, Schedule, Ticket, Work};
use smallvec::SmallVec;

use super::machine::Activation;
use super::slow::Next;
use super::{Frame, run_block, take_over};
use crate::code::{HOLE, Note, Unit};
use crate::op::{CallKind, DEFERRED, Op, Reg, SHARED};
use crate::scripts;

/// The step that a local's string or whole number stands for.
pub(super) fn step_in(world: &mut World, name: Val) -> Result<Step> {
    world.spend(world.tree.text(name).map_or(0, str::len) / 16)?;
    match world.tree.text(name) {
        Some(text) => Ok(Step::named(text)),
        None => {
            world.tree.whole(name).map(Step::numbered).map_err(|_| world.tree.wrong_kind("a name or an index", name))
        }
    }
}

/// Where the instruction that `frame` is at has the method, or its block, go on.
fn code_at(world: &World, frame: &Frame) -> jc_sched::Code {
    let Note { spot, point, .. } = frame.note(world);
    jc_sched::Code { method: frame.method, position: point, spot }
}

/// `frame`, to go on after its instruction with the registers below `live`.
fn parking(world: &World, frame: &Frame, live: Reg) -> Parking {
    Parking {
        routine: frame.routine,
        owner: frame.this,
        scope: frame.scope,
        code: code_at(world, frame),
        registers: frame.base..frame.at(live),
    }
}

/// Waits for claimed routines, unless they have come out already. A result goes to `live`.
fn join(
    world: &mut World,
    frame: &Frame,
    children: &[RoutineId],
    how: Join,
    position: usize,
    live: Reg,
) -> Result<Next> {
    if frame.note(world).unit == Unit::Deferred && !children.iter().all(|child| jc_sched::has_finished(world, *child)) {
        jc_sched::abandon(world, children);
        return Err(Error::new(
            ErrorKind::Script,
            "the method that is called waits, and a deferred block cannot wait for it",
        ));
    }
    let parking = parking(world, frame, live);
    let outcome = jc_sched::join(world, &parking, children, how)?;
    Ok(settle(world, frame, outcome, position, live))
}

#[inline]
fn settle(world: &mut World, frame: &Frame, outcome: Outcome, position: usize, to: Reg) -> Next {
    let Outcome::Done(result) = outcome else { return Next::Out(outcome) };
    world.stack[frame.at(to)] = result;
    Next::At(position)
}

/// The budget has run out at the end of a loop. That is an error, unless it was only a task's slice.
#[inline(never)]
pub(super) fn turn_of_loop(world: &mut World, frame: &Frame, goal: usize, live: Reg) -> Result<Next> {
    world.spend(0)?;
    if world.is_cut() {
        return set_aside(world, frame, live);
    }
    world.run_over();
    Ok(Next::At(goal))
}

fn set_aside(world: &mut World, frame: &Frame, live: Reg) -> Result<Next> {
    let parking = parking(world, frame, live);
    jc_sched::set_aside(world, &parking).map(Next::Out)
}

/// A recursion has no loop to end a slice at, so a method can be set aside before its first instruction too.
#[cold]
pub(super) fn set_aside_at_start(world: &mut World, frame: &Frame) -> Outcome {
    let mut parking = parking(world, frame, frame.code(world).first_stack);
    parking.code.position = 0;
    let outcome = jc_sched::set_aside(world, &parking).unwrap_or_else(|error| world.fail(error));
    world.top = frame.base;
    outcome
}

/// Runs `callee`. If `can_follow` and the running method may be set aside, so may that. Returns whether it was.
#[inline(always)]
fn with_slice(
    world: &mut World,
    can_follow: impl FnOnce(&mut World) -> bool,
    callee: impl FnOnce(&mut World) -> Outcome,
) -> (Outcome, bool) {
    let (depth, cuts) = (world.run.slice.depth, world.run.slice.cuts);
    if depth == world.run.depth && can_follow(world) {
        world.run.slice.depth += 1;
    }
    let outcome = callee(world);
    world.run.slice.depth = depth;
    (outcome, world.run.slice.cuts != cuts)
}

#[inline]
fn after_call(
    world: &mut World,
    frame: &Frame,
    kind: CallKind,
    (outcome, was_cut): (Outcome, bool),
    args: Reg,
) -> Result<Next> {
    match (kind, outcome) {
        (CallKind::Go, _) if was_cut => set_aside(world, frame, args),
        (CallKind::Wait, Outcome::Waiting(callee)) => {
            join(world, frame, &[RoutineId::from_bits(callee)], Join::Call, frame.position + 1, args)
        }
        (CallKind::Wait, _) => Ok(settle(world, frame, outcome, frame.position + 1, args)),
        _ => Ok(Next::On),
    }
}

#[inline]
pub(super) fn call(
    world: &mut World,
    frame: &Frame,
    kind: CallKind,
    target: Reg,
    (args, count): (Reg, u16),
    name: u32,
) -> Result<Next> {
    let call = Invocation::new(world.tree.node(world.stack[frame.at(target)])?, frame.at(args), count.into());
    let written = scripts(world).code.steps[name as usize].step;
    let name = if written == HOLE { step_in(world, world.stack[frame.at(target + 1)])? } else { written };
    if kind == CallKind::Post {
        return jc_sched::post(world, name.key, &call).map(|()| Next::On);
    }
    let method = jc_events::method_of(world, call.this, name)?;
    if kind == CallKind::Wait && method.is_none() {
        let held = world.tree.text(world.stack[frame.at(target + 1)]).filter(|_| written == HOLE);
        return Err(world.tree.missing(call.this, held.or(world.tree.defs.name(name.key)).unwrap_or("the method")));
    }
    let between = if kind == CallKind::Wait { jc_sched::claim } else { |_: &mut World, _| {} };
    // Subscribers would hear of a method that has been set aside before it has done its work.
    let is_unheard = |world: &mut World| !jc_events::has_subscribers(world, call.this, name.key);
    let outcome = with_slice(world, is_unheard, |world| jc_events::call_and(world, method, name.key, &call, between));
    after_call(world, frame, kind, outcome, args)
}

pub(super) fn call_super(world: &mut World, frame: &Frame, kind: CallKind, (args, count): (Reg, u16)) -> Result<Next> {
    let outcome = match world.tree.defs.method(frame.method).below {
        Some(below) => {
            let call = Invocation { this: frame.this, args: frame.at(args), count: count.into(), scope: frame.scope };
            with_slice(world, |_| true, |world| world.invoke(below, &call))
        }
        None if kind == CallKind::Wait => {
            return Err(Error::new(ErrorKind::NotFound, "no layer beneath has this method"));
        }
        None => (Outcome::Done(Val::NULL), false),
    };
    after_call(world, frame, kind, outcome, args)
}

/// Takes over a call that the fast loop has begun and paid for, and leaves it as [`call`] or [`call_super`] would.
#[inline(never)]
pub(super) fn finish_call(world: &mut World, frame: &Frame, op: Op, callees: &[Activation]) -> Result<Next> {
    let (kind, args, scope) = match op {
        Op::Call { kind, args, .. } => (kind, args, Scope::OBJECT),
        Op::Super { kind, args, .. } => (kind, args, frame.scope),
        _ => unreachable!("only a call has a method running under it"),
    };
    let rest_of_it = |world: &mut World| {
        world.run.depth += 1;
        let outcome = take_over(world, callees, scope);
        world.run.depth -= 1;
        outcome
    };
    let outcome = with_slice(world, |_| true, rest_of_it);
    after_call(world, frame, kind, outcome, args)
}

#[inline(never)]
pub(super) fn host_word(world: &mut World, frame: &Frame, word: u32, args: Reg) -> Result<Next> {
    let (index, word) = (word as usize, scripts(world).host.words[word as usize].clone());
    let (call, top) = (Invocation::new(frame.this, frame.at(args), word.inputs.into()), world.top);
    let (ticket, routine) =
        if word.waits { issue(world, index, &call)? } else { (Ticket::default(), RoutineId::default()) };
    let result = (word.body)(world, &call, ticket);
    let pushed = top..std::mem::replace(&mut world.top, top);
    if word.waits {
        result.inspect_err(|_| jc_sched::abandon(world, &[routine]))?;
        return join(world, frame, &[routine], Join::Call, frame.position + 1, args);
    }
    result?;
    if pushed.len() != word.outputs.into() {
        let message = format!("the host's word should leave {} values, but left {}", word.outputs, pushed.len());
        return Err(Error::new(ErrorKind::Script, message));
    }
    world.stack.copy_within(pushed, call.args);
    Ok(Next::On)
}

/// A ticket that remembers its word and the inputs, so that a host can take it up again after a load.
fn issue(world: &mut World, word: usize, call: &Invocation) -> Result<(Ticket, RoutineId)> {
    let name = world.tree.defs.interned(&world.layers.get::<crate::Scripts>().host.names[word])?;
    let values: SmallVec<[Val; 4]> = [name].iter().chain(&world.stack[call.args..][..call.count]).copied().collect();
    let (ticket, routine) = jc_sched::issue(world, call.this)?;
    jc_sched::luggage_or(world, routine, &values).inspect_err(|_| jc_sched::abandon(world, &[routine]))?;
    Ok((ticket, routine))
}

fn seconds_in(world: &World, frame: &Frame, register: Reg) -> Result<f64> {
    let seconds = world.stack[frame.at(register)];
    seconds.to_number().ok_or_else(|| world.tree.wrong_kind("a number of seconds", seconds))
}

#[inline(never)]
pub(super) fn sleep(world: &mut World, frame: &Frame, seconds: Reg, live: Reg) -> Result<Next> {
    let (seconds, parking) = (seconds_in(world, frame, seconds)?, parking(world, frame, live));
    jc_sched::sleep(world, &parking, seconds).map(Next::Out)
}

#[inline(never)]
pub(super) fn await_event(world: &mut World, frame: &Frame, live: Reg) -> Result<Next> {
    let (source, event) = (world.tree.node(world.stack[frame.at(live)])?, world.stack[frame.at(live + 1)]);
    let event = Key::new(world.tree.text(event).ok_or_else(|| world.tree.wrong_kind("the name of an event", event))?);
    let parking = parking(world, frame, live);
    jc_sched::await_event(world, &parking, source, event).map(Next::Out)
}

#[inline(never)]
pub(super) fn fork(world: &mut World, frame: &Frame, how: Join, count: usize, live: Reg) -> Result<Next> {
    let shared = [0, SHARED, DEFERRED].map(|register| world.stack[frame.at(register)]);
    let (first, after) = (frame.code(world).first as usize + frame.position + 1, frame.position + 1 + count);
    let mut waiting = SmallVec::<[RoutineId; 4]>::new();
    let mut was_cut = false;
    for jump in first..first + count {
        let Op::Jump { goal } = scripts(world).code.ops[jump] else {
            unreachable!("jumps to its blocks follow a fork")
        };
        let branch = |world: &mut World| run_block(world, (frame.method, frame.scope), goal as usize, shared);
        let outcome = if was_cut {
            let at_jump = Frame { position: jump - frame.code(world).first as usize, ..*frame };
            set_block_aside(world, &at_jump, shared).inspect_err(|_| jc_sched::abandon(world, &waiting))?
        } else {
            let outcome;
            (outcome, was_cut) = with_slice(world, |_| true, branch);
            outcome
        };
        match outcome {
            outcome @ Outcome::Waiting(branch) => {
                jc_sched::claim(world, outcome);
                waiting.push(RoutineId::from_bits(branch));
            }
            Outcome::Done(_) if how == Join::All => {}
            outcome => {
                jc_sched::abandon(world, &waiting);
                return Ok(settle(world, frame, outcome, after, live));
            }
        }
        // This block may have raised the event that an earlier one was waiting for.
        if how == Join::Race && waiting.iter().any(|branch| jc_sched::has_finished(world, *branch)) {
            break;
        }
    }
    join(world, frame, &waiting, how, after, live)
}

/// Has the block whose jump `frame` is at begin only after the one before it, which has been set aside.
fn set_block_aside(world: &mut World, frame: &Frame, shared: [Val; 3]) -> Result<Outcome> {
    let top = world.top;
    shared.into_iter().for_each(|val| world.push(val));
    let parking = Parking { routine: None, registers: top..world.top, ..parking(world, frame, 0) };
    let outcome = jc_sched::set_aside(world, &parking);
    world.top = top;
    outcome
}

pub(super) fn job(world: &mut World, frame: &Frame, seconds: Reg, repeats: bool) -> Result<Val> {
    let (seconds, code, top) = (seconds_in(world, frame, seconds)?, *frame.code(world), world.top);
    let mut values = frame.base..frame.at(code.locals_end);
    if let Some(shared) = world.stack[frame.at(SHARED)].to_pack().filter(|_| code.shares_locals) {
        let locals = SmallVec::<[Val; 8]>::from_slice(world.tree.pack(shared));
        let copy = world.tree.new_pack(frame.this, &locals)?;
        [frame.this.into(), Val::pack(copy), Val::NULL].into_iter().for_each(|val| world.push(val));
        values = top..world.top;
    }
    let when = if repeats { Schedule::Every(seconds) } else { Schedule::After(seconds) };
    let work = Work::Block(code_at(world, frame));
    let job = jc_sched::schedule(world, (frame.this, frame.scope), None, when, work, values);
    world.top = top;
    job.map(Val::int)
}
