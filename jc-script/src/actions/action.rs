//! One action, from its `begin` to its `end`.

use jc_core::{
    Error, ErrorKind, Flags, Intent, Invocation, Key, Name, NodeId, Outcome, PackId, Result, Step, Val, World,
};
use jc_sched::{Join, Parking, RoutineId};

use super::{Phase, Run};

pub(super) const HOOKS: [&str; 3] = ["begin", "update", "end"];
const BEGIN: Key = Key::new(HOOKS[0]);
const UPDATE: Key = Key::new(HOOKS[1]);
const END: Key = Key::new(HOOKS[2]);

/// Gives the fresh `action` its members, starts it, and calls its `begin`.
pub(super) fn begin(world: &mut World, run: Run, action: NodeId, arguments: PackId) -> Result<Outcome> {
    give(world, action, "actor", run.owner.into())?;
    if !world.tree.has_own(action, Key::new("_CLOCK")) {
        let clock = world.tree.clock(run.owner, Intent::Use)?;
        give(world, action, "_CLOCK", clock.into())?;
    }
    for index in 0..world.tree.pack(arguments).len() {
        let name = world.tree.defs.method(run.method).parameters[index].clone();
        give(world, action, &name, world.tree.pack(arguments)[index])?;
    }
    let call = Invocation::new(action, world.top, 0);
    jc_events::start(world, &call)?;
    let method = jc_events::method_of(world, action, Step::member(BEGIN))?;
    let mut outcome = jc_events::call_and(world, method, BEGIN, &call, jc_sched::claim);
    if let Outcome::Waiting(child) = outcome {
        let child = [RoutineId::from_bits(child)];
        let join = |world: &mut World, parking: &Parking| jc_sched::join(world, parking, &child, Join::Call);
        outcome = run.park(world, (None, Phase::Begin), &[action.into()], join);
    }
    Ok(match outcome {
        Outcome::Done(_) => resume(world, run, None, action, None),
        other => finish(world, run, action, other),
    })
}

fn give(world: &mut World, action: NodeId, name: &str, val: Val) -> Result<()> {
    let name = world.tree.defs.interned(name).map(|val| Name { step: Step::named(name), val })?;
    world.put_without_moving(action, name, val)
}

/// Goes on after `begin`, or with `dt` in a later step.
pub(super) fn resume(
    world: &mut World,
    run: Run,
    routine: Option<RoutineId>,
    action: NodeId,
    dt: Option<Val>,
) -> Outcome {
    world.run.callers.push((run.method, run.spot));
    let outcome = match update(world, action, dt) {
        Ok(Outcome::Done(is_done)) if !is_done.is_true() => {
            let next_step = |world: &mut World, parking: &Parking| jc_sched::sleep(world, parking, 0.0);
            run.park(world, (routine, Phase::Update), &[action.into()], next_step)
        }
        other => other.unwrap_or_else(|error| run.fail(world, error)),
    };
    world.run.callers.pop();
    finish(world, run, action, outcome)
}

/// The result says whether the action has finished. One that has been removed has.
fn update(world: &mut World, action: NodeId, dt: Option<Val>) -> Result<Outcome> {
    let method = jc_events::method_of(world, action, Step::member(UPDATE))?.filter(|_| world.tree.is_alive(action));
    match (method, dt) {
        (Some(_), Some(dt)) => call_hook(world, action, UPDATE, &[dt]),
        _ => Ok(Outcome::Done(Val::bool(method.is_none()))),
    }
}

/// Calls `update` or `end`, which may not wait.
fn call_hook(world: &mut World, action: NodeId, hook: Key, arguments: &[Val]) -> Result<Outcome> {
    let method = jc_events::method_of(world, action, Step::member(hook))?;
    let call = Invocation::new(action, world.top, arguments.len());
    arguments.iter().for_each(|argument| world.push(*argument));
    let outcome = jc_events::call_and(world, method, hook, &call, jc_sched::claim);
    world.top = call.args;
    let Outcome::Waiting(routine) = outcome else { return Ok(outcome) };
    jc_sched::abandon(world, &[RoutineId::from_bits(routine)]);
    let name = if hook == END { HOOKS[2] } else { HOOKS[1] };
    Err(Error::new(ErrorKind::Script, format!("an action's `{name}` cannot wait")).with_help("only its `begin` can"))
}

/// Ends the action unless it is waiting, and returns how it came out with that.
fn finish(world: &mut World, run: Run, action: NodeId, outcome: Outcome) -> Outcome {
    match outcome {
        Outcome::Waiting(_) => outcome,
        _ if end(world, run, action) => outcome,
        _ => Outcome::Failed,
    }
}

/// Calls `end`, as a deferred block would be, and removes the action unless the game has stored it.
/// Returns false if that failed.
pub(super) fn end(world: &mut World, run: Run, action: NodeId) -> bool {
    if world.tree.flags(action).has(Flags::STOPPING) {
        return true;
    }
    let mut outcome = Outcome::Failed;
    world.reprieve(|world| {
        outcome = call_hook(world, action, END, &[]).unwrap_or_else(|error| run.fail(world, error));
        if world.tree.parent(action).is_none() {
            world.destroy(action).unwrap_or_else(|error| outcome = run.fail(world, error));
        }
    });
    !matches!(outcome, Outcome::Failed)
}
