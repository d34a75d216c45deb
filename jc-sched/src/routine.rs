//! Routines: methods that wait, jobs and tickets, all as plain data. How each resumes, finishes or is ended.

use hashbrown::HashMap;
use jc_core::{Digest, Hasher, Key, MethodId, NodeId, Outcome, PackId, Result, Spot, Val, World};
use jc_events::{Kind, SubscriptionId, TieId};
use slotmap::{Key as _, KeyData, new_key_type};
use smallvec::SmallVec;

use crate::time::Units;
use crate::timer::{self, TimerId};
use crate::wheel::Alarm;
use crate::{Join, Scheduler, State, Ticket, scheduler, state};

/// About what a routine costs beyond its frame.
const ROUTINE_BYTES: usize = 256;
/// How many of the methods that wait on a resumed one are shown in its errors.
const SHOWN_WAITERS: usize = 6;

new_key_type! {
    /// A waiting method, a job or a ticket.
    pub struct RoutineId;
}

impl RoutineId {
    /// The routine that an [`Outcome::Waiting`] names.
    pub fn from_bits(bits: u64) -> Self {
        KeyData::from_ffi(bits).into()
    }

    pub(crate) fn to_bits(self) -> u64 {
        self.data().as_ffi()
    }
}

/// Where a method goes on.
#[derive(Clone, Copy, Debug)]
pub struct Code {
    /// The method.
    pub method: MethodId,
    /// A position in it, which only its language understands.
    pub position: u32,
    /// The word that waits, for messages.
    pub spot: Spot,
}

/// How the methods that can wait are run.
#[derive(Clone, Copy)]
pub struct Language {
    /// Goes on with the values of a frame, and the value that was waited for. A run of an `every` has no routine yet.
    pub resume: fn(&mut World, Option<RoutineId>, Code, PackId, Val) -> Outcome,
    /// Runs the deferred blocks of a method that has been ended.
    pub unwind: fn(&mut World, Code, PackId),
}

#[derive(Clone, Copy)]
pub(crate) enum Action {
    Resume(Code),
    /// Calls this method of the first value in the frame, with the rest as arguments.
    Call(Key),
    Nothing,
}

#[derive(Clone, Copy)]
pub(crate) enum Waits {
    Running,
    /// It is running and has been ended, so it goes on until it would wait.
    Doomed,
    /// A period of zero means once.
    Time {
        timer: TimerId,
        due: Units,
        period: Units,
    },
    Event {
        subscription: SubscriptionId,
        source: NodeId,
        event: Key,
    },
    Children(Join),
    Ticket(Ticket),
    /// It came out so before the method that claimed it could join it. A result is in its frame.
    Finished(Outcome),
}

#[derive(Clone)]
pub(crate) struct Routine {
    pub owner: NodeId,
    tie: TieId,
    pub action: Action,
    pub frame: Option<PackId>,
    pub waits: Waits,
    pub order: u64,
    /// The method that waits on it, or the `every` that it is a run of.
    pub parent: Option<RoutineId>,
    pub children: SmallVec<[RoutineId; 2]>,
    /// A running method is about to become its parent.
    pub claimed: bool,
    pub job: Option<i64>,
}

/// A running routine of `owner`, or `None` if that has been stopped.
pub(crate) fn create(world: &mut World, owner: NodeId) -> Result<Option<RoutineId>> {
    world.tree.charge(ROUTINE_BYTES)?;
    let (action, waits, children) = (Action::Nothing, Waits::Running, SmallVec::new());
    let routine = Routine {
        owner,
        tie: TieId::null(),
        action,
        frame: None,
        waits,
        order: 0,
        parent: None,
        children,
        claimed: false,
        job: None,
    };
    let id = state(world).routines.insert(routine);
    let Some(tie) = jc_events::tie(world, owner, Kind::Routine, id.to_bits()) else {
        remove(world, id);
        return Ok(None);
    };
    state(world).routines[id].tie = tie;
    Ok(Some(id))
}

/// Sets what `id` waits for, after all that began to wait before it.
pub(crate) fn block(state: &mut State, id: RoutineId, waits: Waits) {
    state.last_order += 1;
    (state.routines[id].waits, state.routines[id].order) = (waits, state.last_order);
    if let Waits::Time { timer, due, .. } = waits {
        state.timers[timer].wheel.add(Alarm { due, order: state.last_order, routine: id });
    }
}

/// Takes `id` off whatever it waits for.
fn unblock(world: &mut World, id: RoutineId) {
    match std::mem::replace(&mut state(world).routines[id].waits, Waits::Running) {
        Waits::Time { timer, .. } => timer::forget_alarm(state(world), timer),
        Waits::Event { subscription, .. } => jc_events::cancel(world, subscription),
        Waits::Ticket(ticket) => drop(state(world).tickets.remove(&ticket)),
        _ => {}
    }
}

/// Forgets a routine that waits for nothing, and returns it. Its frame lasts until the entry ends.
pub(crate) fn remove(world: &mut World, id: RoutineId) -> Option<Routine> {
    let routine = state(world).routines.remove(id)?;
    if let Some(job) = routine.job {
        state(world).jobs.remove(&job);
    }
    if let Some(parent) = routine.parent.and_then(|parent| state(world).routines.get_mut(parent)) {
        parent.children.iter().position(|child| *child == id).map(|position| parent.children.remove(position));
    }
    jc_events::untie(world, routine.tie);
    routine.frame.into_iter().for_each(|frame| world.tree.release(Val::pack(frame)));
    world.tree.refund(ROUTINE_BYTES);
    Some(routine)
}

/// Whether `alarm` is still what its routine waits for.
#[inline]
pub(crate) fn is_due(state: &State, alarm: &Alarm) -> bool {
    state
        .routines
        .get(alarm.routine)
        .is_some_and(|routine| routine.order == alarm.order && matches!(routine.waits, Waits::Time { .. }))
}

pub(crate) fn order(world: &World, id: u64) -> u64 {
    world.layers.get::<Scheduler>().state.routines.get(RoutineId::from_bits(id)).map_or(0, |routine| routine.order)
}

/// Resumes `id`, which waits for nothing any more, and then each method that was waiting for it to finish.
pub(crate) fn resume(world: &mut World, id: RoutineId, value: Val) {
    let outcome = run(world, id, value);
    conclude(world, id, outcome);
}

fn run(world: &mut World, id: RoutineId, value: Val) -> Outcome {
    let Scheduler { state: State { routines, .. }, language, .. } = world.layers.get_mut();
    let routine = &mut routines[id];
    routine.waits = Waits::Running;
    let (Action::Resume(code), Some(frame)) = (routine.action, routine.frame) else { return Outcome::Done(value) };
    routine.frame = None;
    let (language, callers) = (*language, world.run.callers.len());
    for waiter in std::iter::successors(routine.parent, |waiter| routines.get(*waiter)?.parent).take(SHOWN_WAITERS) {
        if let Some(Routine { action: Action::Resume(code), waits: Waits::Children(Join::Call), .. }) =
            routines.get(waiter)
        {
            world.run.callers.insert(callers, (code.method, code.spot));
        }
    }
    world.tree.release(Val::pack(frame));
    let mut began = false;
    let outcome = world.nested(Some(code.method), |world| {
        began = true;
        (language.resume)(world, Some(id), code, frame, value)
    });
    if !began {
        (language.unwind)(world, code, frame);
    }
    world.run.callers.truncate(callers);
    outcome
}

/// Acts on how the running routine `id` came out.
pub(crate) fn conclude(world: &mut World, mut id: RoutineId, mut outcome: Outcome) {
    while !matches!(outcome, Outcome::Waiting(_)) {
        let Some(parent) = finish(world, id, outcome) else { return };
        let Outcome::Done(value) = outcome else { return end(world, parent) };
        let Routine { waits, ref children, .. } = state(world).routines[parent];
        if matches!(waits, Waits::Children(Join::All)) && !children.is_empty() {
            return;
        }
        let top = world.top;
        world.push(value);
        let losers = std::mem::take(&mut state(world).routines[parent].children);
        end_all(world, &losers);
        // A loser's deferred block may have ended the method that it was racing for.
        let goes_on =
            state(world).routines.get(parent).is_some_and(|parent| matches!(parent.waits, Waits::Children(_)));
        world.top = top;
        if !goes_on {
            return;
        }
        (id, outcome) = (parent, run(world, parent, value));
    }
}

/// `id` has come out so. Returns the method that waits on it, if one does.
fn finish(world: &mut World, id: RoutineId, outcome: Outcome) -> Option<RoutineId> {
    let routine = state(world).routines.get_mut(id)?;
    if routine.claimed {
        let (owner, tie, frame) = (routine.owner, routine.tie, routine.frame.take());
        jc_events::untie(world, tie);
        frame.into_iter().for_each(|frame| world.tree.release(Val::pack(frame)));
        let result =
            if let Outcome::Done(value) = outcome { world.tree.kept_pack(owner, &[value]).map(Some) } else { Ok(None) };
        let (frame, outcome) = result.map_or_else(|error| (None, world.fail(error)), |frame| (frame, outcome));
        let routine = &mut state(world).routines[id];
        (routine.frame, routine.waits) = (frame, Waits::Finished(outcome));
        return None;
    }
    let parent = remove(world, id)?.parent;
    parent.filter(|parent| {
        state(world).routines.get(*parent).is_some_and(|parent| matches!(parent.waits, Waits::Children(_)))
    })
}

type Unwinding = SmallVec<[(Code, PackId); 4]>;

/// Ends `id`, all that it waits on, and all that wait on it. One that is running goes on until it would wait.
pub(crate) fn end(world: &mut World, id: RoutineId) {
    let (mut unwinding, mut next) = (Unwinding::new(), Some(id));
    while let Some(id) = next {
        next = take_down(world, id, &mut unwinding);
    }
    unwind(world, unwinding);
}

/// Ends these routines and all that they wait on. Nothing waits on them any more.
pub(crate) fn end_all(world: &mut World, ids: &[RoutineId]) {
    let mut unwinding = Unwinding::new();
    for id in ids {
        if let Some(routine) = state(world).routines.get_mut(*id) {
            (routine.parent, routine.claimed) = (None, false);
            take_down(world, *id, &mut unwinding);
        }
    }
    unwind(world, unwinding);
}

/// Ends `top` and what it waits on, innermost first, and runs nothing. Returns the method that waited on it.
/// A chain of waits can be any length, so this keeps its own stack.
fn take_down(world: &mut World, top: RoutineId, unwinding: &mut Unwinding) -> Option<RoutineId> {
    let mut stack = SmallVec::<[RoutineId; 8]>::from_slice(&[top]);
    let mut waiter = None;
    while let Some(&id) = stack.last() {
        let routine = state(world).routines.get_mut(id)?;
        if !routine.children.is_empty() {
            let children = std::mem::take(&mut routine.children);
            children.iter().for_each(|child| state(world).routines[*child].parent = None);
            stack.extend(children.into_iter().rev());
            continue;
        }
        stack.pop();
        match (routine.waits, routine.action, routine.frame) {
            (Waits::Running | Waits::Doomed, ..) => routine.waits = Waits::Doomed,
            (Waits::Finished(_), ..) if routine.claimed => {}
            (_, action, frame) => {
                if let (Action::Resume(code), Some(frame)) = (action, frame) {
                    unwinding.push((code, frame));
                }
                unblock(world, id);
                waiter = finish(world, id, Outcome::Ended);
            }
        }
    }
    waiter
}

fn unwind(world: &mut World, unwinding: Unwinding) {
    let unwind = scheduler(world).language.unwind;
    unwinding.into_iter().for_each(|(code, frame)| unwind(world, code, frame));
}

/// Wakes `id` with `value`, from whatever it waits for.
pub(crate) fn wake(world: &mut World, id: RoutineId, outcome: Outcome) {
    unblock(world, id);
    match outcome {
        Outcome::Done(value) => resume(world, id, value),
        other => conclude(world, id, other),
    }
}

/// Only the order of the routines' numbers is game state, so each is named by its rank.
pub(crate) fn hash_all(state: &State, hasher: &mut Hasher<'_>) {
    let mut routines: Vec<(RoutineId, &Routine)> = state.routines.iter().collect();
    routines.sort_unstable_by_key(|(_, routine)| routine.order);
    let ranks: HashMap<RoutineId, u64> = routines.iter().map(|(id, _)| *id).zip(1..).collect();
    for (_, routine) in routines {
        let action = match routine.action {
            Action::Resume(code) => Digest::of(hasher.method(code.method)).and(code.position.into()),
            Action::Call(method) => Digest::of(method.to_bits()),
            Action::Nothing => Digest::default(),
        };
        let waits = match routine.waits {
            Waits::Time { timer, due, period } => {
                Digest::of(hasher.node(state.timers[timer].node())).and(due as u64).and(period as u64)
            }
            Waits::Event { source, event, .. } => Digest::of(hasher.node(source)).and(event.to_bits()),
            Waits::Children(join) => Digest::of(join as u64),
            _ => Digest::default(),
        };
        let frame = routine.frame.map_or(0, |frame| hasher.val(Val::pack(frame)));
        let parent = routine.parent.and_then(|parent| ranks.get(&parent).copied()).unwrap_or(0);
        let words = [
            hasher.node(routine.owner),
            action.finish(),
            waits.finish(),
            frame,
            parent,
            routine.job.unwrap_or(0) as u64,
        ];
        words.into_iter().for_each(|word| hasher.add(word));
    }
}
