//! The ways in which a running method waits. Each gives [`Outcome::Waiting`], or [`Outcome::Ended`] if it may not.

use std::ops::Range;

use jc_core::{Intent, Invocation, Key, NodeId, Outcome, Result, Scope, Val, World};
use smallvec::SmallVec;

use crate::routine::{self, Action, Aside, Waits};
use crate::time::units;
use crate::{Code, RoutineId, hold, scheduler, state, task, timer};

/// A running method that is about to wait.
pub struct Parking {
    /// Its routine, if it has waited before.
    pub routine: Option<RoutineId>,
    /// The object that it belongs to.
    pub owner: NodeId,
    /// The state whose method it is.
    pub scope: Scope,
    /// Where it goes on.
    pub code: Code,
    /// The part of the stack that it needs then.
    pub registers: Range<usize>,
}

/// How a method waits for others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    /// For one, and its result.
    Call,
    /// For all of them.
    All,
    /// For the first, after which the others are ended.
    Race,
}

/// Copies the method's registers into its routine, unless it has been ended.
fn park(world: &mut World, parking: &Parking) -> Result<Option<RoutineId>> {
    let frame = world.tree.kept_pack(parking.owner, &world.stack[parking.registers.clone()])?;
    let id = match parking.routine {
        _ if world.run.aborted => Ok(None),
        Some(id) => {
            Ok(state(world).routines.get(id).filter(|routine| matches!(routine.waits, Waits::Running)).map(|_| id))
        }
        None => routine::create(world, parking.owner, parking.scope),
    };
    let Ok(Some(parked)) = id else {
        world.tree.release(Val::pack(frame));
        return id;
    };
    let routine = &mut state(world).routines[parked];
    (routine.action, routine.frame) = (Action::Resume(parking.code), Some(frame));
    id
}

/// The same at the end of a slice. That is no wait, so a method that has been ended is kept too.
fn park_aside(world: &mut World, parking: &Parking) -> Result<Option<RoutineId>> {
    if world.run.aborted {
        return Ok(None);
    }
    let frame = world.tree.kept_pack(parking.owner, &world.stack[parking.registers.clone()])?;
    let id = parking.routine.map_or_else(|| routine::create_even_if_ended(world, parking.owner, parking.scope), Ok);
    let id = id.inspect_err(|_| world.tree.release(Val::pack(frame)))?;
    let routine = &mut state(world).routines[id];
    routine.aside = if matches!(routine.waits, Waits::Doomed) { Aside::Doomed } else { Aside::Yes };
    (routine.action, routine.frame) = (Action::Resume(parking.code), Some(frame));
    Ok(Some(id))
}

/// Waits for `seconds` on the owner's clock.
pub fn sleep(world: &mut World, parking: &Parking, seconds: f64) -> Result<Outcome> {
    let delay = units(seconds, "a wait")?;
    let clock = world.tree.clock(parking.owner, Intent::Use)?;
    let Some(timer) = timer::of(world, clock) else { return Ok(Outcome::Ended) };
    let Some(id) = park(world, parking)? else { return Ok(Outcome::Ended) };
    let due = state(world).timers[timer].now + delay;
    routine::block(state(world), id, Waits::Time { timer, due, period: 0 });
    Ok(Outcome::Waiting(id.to_bits()))
}

/// The same for a native method, which has nothing to do afterwards.
pub fn idle(world: &mut World, call: &Invocation, seconds: f64) -> Result<Outcome> {
    let (delay, clock) = (units(seconds, "a wait")?, world.tree.clock(call.this, Intent::Use)?);
    let Some(timer) = timer::of(world, clock) else { return Ok(Outcome::Ended) };
    let Some(id) = routine::create(world, call.this, call.scope)? else { return Ok(Outcome::Ended) };
    let due = state(world).timers[timer].now + delay;
    routine::block(state(world), id, Waits::Time { timer, due, period: 0 });
    Ok(Outcome::Waiting(id.to_bits()))
}

/// Waits for the next turn of the task whose slice is over.
pub fn set_aside(world: &mut World, parking: &Parking) -> Result<Outcome> {
    let turn = scheduler(world).tasks.turn;
    // A task that has cancelled itself has no next turn.
    if turn.is_none_or(|task| !state(world).tasks.contains_key(task)) {
        return Ok(Outcome::Ended);
    }
    let top = world.top;
    parking.registers.clone().for_each(|register| world.push(world.stack[register]));
    world.push(Val::NULL);
    let parked = park_aside(world, &Parking { registers: top..world.top, ..*parking });
    world.top = top;
    // Its callees may have been set aside already, and its callers could not keep their order with those.
    world.run.aborted |= parked.is_err();
    Ok(parked?.map_or(Outcome::Ended, |id| task::cut(world, id)))
}

/// Waits for the next `event` of `source`, and its first argument.
pub fn await_event(world: &mut World, parking: &Parking, source: NodeId, event: Key) -> Result<Outcome> {
    let Some(id) = park(world, parking)? else { return Ok(Outcome::Ended) };
    let subscription = jc_events::wait_for(world, source, event, id.to_bits());
    let Ok(Some(subscription)) = subscription else {
        if parking.routine.is_none() {
            routine::remove(world, id);
        }
        return subscription.map(|_| Outcome::Ended);
    };
    routine::block(state(world), id, Waits::Event { subscription, source, event });
    Ok(Outcome::Waiting(id.to_bits()))
}

pub(crate) fn wake(world: &mut World, waiter: u64, call: &Invocation) {
    if !world.run.aborted {
        let first = if call.count > 0 { world.stack[call.args] } else { Val::NULL };
        routine::wake(world, RoutineId::from_bits(waiter), Outcome::Done(first));
    }
}

/// If `outcome` is a wait, keeps how that method comes out until [`join`] or [`abandon`] is called for it.
pub fn claim(world: &mut World, outcome: Outcome) {
    if let Outcome::Waiting(id) = outcome
        && let Some(routine) = state(world).routines.get_mut(RoutineId::from_bits(id))
    {
        routine.claimed = true;
    }
}

/// Whether a claimed method has come out already.
pub fn has_finished(world: &mut World, id: RoutineId) -> bool {
    state(world).routines.get(id).is_none_or(|routine| matches!(routine.waits, Waits::Finished(_)))
}

/// Ends claimed methods that will not be waited for after all.
pub fn abandon(world: &mut World, ids: &[RoutineId]) {
    routine::end_all(world, ids);
}

/// Waits for `children`. If they have come out already, the outcome is theirs, and the method does not wait.
pub fn join(world: &mut World, parking: &Parking, children: &[RoutineId], how: Join) -> Result<Outcome> {
    let (mut waiting, mut decided) = (SmallVec::<[RoutineId; 4]>::new(), None);
    for id in children {
        let outcome = match state(world).routines.get(*id).map(|child| child.waits) {
            Some(Waits::Finished(outcome)) => outcome,
            None => Outcome::Ended,
            Some(_) => {
                waiting.push(*id);
                continue;
            }
        };
        routine::remove(world, *id);
        if how != Join::All || !matches!(outcome, Outcome::Done(_)) {
            decided = decided.or(Some(outcome));
        }
    }
    let parked = match waiting.iter().any(|child| state(world).routines[*child].aside != Aside::No) {
        _ if decided.is_some() || waiting.is_empty() => Ok(None),
        true => park_aside(world, parking),
        false => park(world, parking),
    };
    let Ok(Some(id)) = parked else {
        abandon(world, &waiting);
        return parked
            .map(|_| decided.unwrap_or(if waiting.is_empty() { Outcome::Done(Val::NULL) } else { Outcome::Ended }));
    };
    let state = state(world);
    for child in &waiting {
        (state.routines[*child].parent, state.routines[*child].claimed) = (Some(id), false);
        hold::spread(state, *child, state.routines[id].holds);
    }
    state.routines[id].children = waiting.into_iter().collect();
    routine::block(state, id, Waits::Children(how));
    Ok(Outcome::Waiting(id.to_bits()))
}
