//! Routines: methods that wait, jobs and tickets, all as plain data. How each resumes, finishes or is ended.

use jc_core::{Key, MethodId, NodeId, Outcome, PackId, Result, Scope, Spot, Val, World};
use jc_events::{Kind, SubscriptionId, TieId};
use slotmap::{Key as _, KeyData, new_key_type};
use smallvec::SmallVec;

use crate::hold::{self, Holds};
use crate::time::Units;
use crate::timer::{self, TimerId};
use crate::wheel::Alarm;
use crate::{Join, Scheduler, State, Ticket, scheduler, state};

/// About what a routine costs beyond its frame.
const ROUTINE_BYTES: usize = 320;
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
    /// A point in it, which only its language understands. Saves have it, so it depends on the source alone.
    pub position: u32,
    /// The word that waits, for messages.
    pub spot: Spot,
}

/// A method that is to go on.
#[derive(Clone, Copy)]
pub struct Resumption {
    /// A run of an `every` has no routine yet.
    pub routine: Option<RoutineId>,
    /// The state whose method it is.
    pub scope: Scope,
    /// Where.
    pub code: Code,
    /// The values that it kept.
    pub frame: PackId,
    /// What it waited for. After a wait for time, that is the length of the step.
    pub value: Val,
}

/// How the methods that can wait are run.
#[derive(Clone, Copy)]
pub struct Language {
    /// Goes on with a method.
    pub resume: fn(&mut World, Resumption) -> Outcome,
    /// Runs what a method that has been ended still has to do, such as its deferred blocks.
    pub unwind: fn(&mut World, Scope, Code, PackId),
    /// Fails unless a method can go on at a point with so many values of a frame that was loaded. Says where that is.
    pub accept: fn(&mut World, MethodId, u32, PackId, usize) -> Result<Spot>,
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
    /// A wait for time under a paused job.
    Paused {
        timer: TimerId,
        left: Units,
        period: Units,
    },
    /// It could go on but for a pause, or until its task's turn. What it waited for is at the end of its frame.
    Held,
    Children(Join),
    Ticket(Ticket),
    /// It came out so before the method that claimed it could join it. A result is in its frame.
    Finished(Outcome),
}

/// Whether a routine would be running now, if its task's slice had not ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aside {
    No,
    Yes,
    /// It has been ended too, and so goes on until it would wait. It is tied to nothing, and its owner may be removed.
    Doomed,
}

#[derive(Clone)]
pub(crate) struct Routine {
    pub owner: NodeId,
    pub scope: Scope,
    pub tie: TieId,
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
    /// Whether this very job is paused.
    pub is_paused: bool,
    pub holds: Holds,
    pub aside: Aside,
    /// Values that others can reach while it runs too, unlike its frame.
    pub luggage: Option<PackId>,
}

impl Routine {
    /// Whether `alarm` is still what it waits for.
    #[inline]
    pub fn waits_for(&self, alarm: &Alarm) -> bool {
        self.order == alarm.order && matches!(self.waits, Waits::Time { .. })
    }
}

/// A running routine of `owner`, or `None` if that has been stopped or the state `scope` left.
pub(crate) fn create(world: &mut World, owner: NodeId, scope: Scope) -> Result<Option<RoutineId>> {
    let id = create_even_if_ended(world, owner, scope)?;
    if matches!(state(world).routines[id].waits, Waits::Doomed) {
        remove(world, id);
        return Ok(None);
    }
    Ok(Some(id))
}

/// The same, but in place of `None` one that is doomed.
pub(crate) fn create_even_if_ended(world: &mut World, owner: NodeId, scope: Scope) -> Result<RoutineId> {
    let id = add(world, owner, scope)?;
    match jc_events::tie_in(world, owner, scope, Kind::Routine, id.to_bits()) {
        Some(tie) => state(world).routines[id].tie = tie,
        None => state(world).routines[id].waits = Waits::Doomed,
    }
    Ok(id)
}

/// A running routine that is tied to nothing yet.
pub(crate) fn add(world: &mut World, owner: NodeId, scope: Scope) -> Result<RoutineId> {
    world.tree.charge(ROUTINE_BYTES)?;
    let (action, waits, children) = (Action::Nothing, Waits::Running, SmallVec::new());
    let routine = Routine {
        owner,
        scope,
        tie: TieId::null(),
        action,
        frame: None,
        waits,
        order: 0,
        parent: None,
        children,
        claimed: false,
        job: None,
        is_paused: false,
        holds: Holds::default(),
        aside: Aside::No,
        luggage: None,
    };
    Ok(state(world).routines.insert(routine))
}

/// Sets what `id` waits for, after all that began to wait before it.
pub(crate) fn block(state: &mut State, id: RoutineId, mut waits: Waits) {
    if let (Waits::Time { timer, due, period }, 1..) = (waits, state.routines[id].holds.pauses) {
        waits = Waits::Paused { timer, left: due - state.timers[timer].now, period };
    }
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
    routine.frame.into_iter().chain(routine.luggage).for_each(|pack| world.tree.release(Val::pack(pack)));
    world.tree.refund(ROUTINE_BYTES);
    Some(routine)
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
    let kept = matches!(state(world).routines[id].action, Action::Resume(_)).then(|| hold::keeps(world, id, value));
    match kept.flatten() {
        Some(Ok(outcome)) => return outcome,
        Some(Err(error)) => return world.fail(error),
        None => {}
    }
    let Scheduler { state: State { routines, .. }, language, .. } = world.layers.get_mut();
    let routine = &mut routines[id];
    let is_doomed = std::mem::replace(&mut routine.aside, Aside::No) == Aside::Doomed;
    routine.waits = if is_doomed { Waits::Doomed } else { Waits::Running };
    let (Action::Resume(code), Some(frame)) = (routine.action, routine.frame) else { return Outcome::Done(value) };
    let scope = routine.scope;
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
        language.resume_in_zone(world, Resumption { routine: Some(id), scope, code, frame, value })
    });
    if !began {
        (language.unwind)(world, scope, code, frame);
    }
    world.run.callers.truncate(callers);
    outcome
}

impl Language {
    #[inline(always)]
    pub(crate) fn resume_in_zone(&self, world: &mut World, resumption: Resumption) -> Outcome {
        let resume = self.resume;
        world.method_zone(resumption.code.method, move |world| resume(world, resumption))
    }
}

/// Acts on how the running routine `id` came out.
pub(crate) fn conclude(world: &mut World, mut id: RoutineId, mut outcome: Outcome) {
    while !matches!(outcome, Outcome::Waiting(_)) {
        let Some(parent) = finish(world, id, outcome) else { return };
        let Outcome::Done(value) = outcome else { return end(world, parent) };
        let Routine { waits, ref children, .. } = state(world).routines[parent];
        if matches!(waits, Waits::Children(Join::All)) && !children.is_empty() {
            return begin_to_wait(world, Some(parent));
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
    let parent = state(world).routines.get(id).and_then(|routine| routine.parent);
    begin_to_wait(world, parent);
}

/// A method that was only set aside behind its callees waits in earnest once they all do, and so do its own callers.
#[inline]
fn begin_to_wait(world: &mut World, mut next: Option<RoutineId>) {
    while let Some(id) = next {
        let routines = &mut state(world).routines;
        let Some(routine) = routines.get(id).filter(|routine| routine.aside != Aside::No) else { return };
        let runs = |child: &Routine| child.aside != Aside::No || matches!(child.waits, Waits::Running | Waits::Doomed);
        if routine.children.iter().any(|child| runs(&routines[*child])) {
            return;
        }
        next = routine.parent;
        if std::mem::replace(&mut routines[id].aside, Aside::No) == Aside::Doomed {
            return end(world, id);
        }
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
        (routine.action, routine.frame, routine.waits) = (Action::Nothing, frame, Waits::Finished(outcome));
        return None;
    }
    let parent = remove(world, id)?.parent;
    parent.filter(|parent| {
        state(world).routines.get(*parent).is_some_and(|parent| matches!(parent.waits, Waits::Children(_)))
    })
}

type Unwinding = SmallVec<[(Scope, Code, PackId); 4]>;

/// Ends `id`, all that it waits on, and all that wait on it. One that is running goes on until it would wait.
pub(crate) fn end(world: &mut World, id: RoutineId) {
    let (mut unwinding, mut next) = (Unwinding::new(), Some(id));
    while let Some(id) = next {
        next = take_down(world, id, &mut unwinding);
    }
    unwind(world, unwinding);
}

/// The object or the state that `id` belongs to is at its end. One that is set aside counts as running.
pub(crate) fn lose_scope(world: &mut World, id: RoutineId) {
    match state(world).routines.get_mut(id).filter(|routine| routine.aside != Aside::No) {
        Some(routine) => routine.aside = Aside::Doomed,
        None => end(world, id),
    }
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
                    unwinding.push((routine.scope, code, frame));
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
    unwinding.into_iter().for_each(|(scope, code, frame)| unwind(world, scope, code, frame));
}

/// Wakes `id` with `value`, from whatever it waits for.
pub(crate) fn wake(world: &mut World, id: RoutineId, outcome: Outcome) {
    unblock(world, id);
    match outcome {
        Outcome::Done(value) => resume(world, id, value),
        other => conclude(world, id, other),
    }
}
