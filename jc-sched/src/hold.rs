//! Keeping routines from going on: those under a paused job, and those of a task outside its turn.
//!
//! Each routine is marked with what holds it, so that resuming one never walks a chain of waits.

use jc_core::{Outcome, Result, Val, World};
use smallvec::SmallVec;

use crate::routine::{self, Routine, Waits};
use crate::task::TaskId;
use crate::{RoutineId, State, state, timer};

/// What may keep a routine from going on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Holds {
    /// How many paused jobs it is, or is under.
    pub pauses: u32,
    /// The task in whose turns it runs.
    pub task: Option<TaskId>,
}

/// `top` and all that it waits on.
fn family(state: &State, top: RoutineId) -> SmallVec<[RoutineId; 8]> {
    let (mut all, mut next) = (SmallVec::from_slice(&[top]), 0);
    while let Some(id) = all.get(next) {
        all.extend_from_slice(&state.routines[*id].children);
        next += 1;
    }
    all
}

/// Adds `holds` to `top` and all that it waits on.
#[inline]
pub(crate) fn spread(state: &mut State, top: RoutineId, holds: Holds) {
    if holds == Holds::default() {
        return;
    }
    for id in family(state, top) {
        let routine = &mut state.routines[id];
        routine.holds = Holds { pauses: routine.holds.pauses + holds.pauses, task: routine.holds.task.or(holds.task) };
        if let (Waits::Time { timer, due, period }, 1..) = (routine.waits, holds.pauses) {
            routine.waits = Waits::Paused { timer, left: due - state.timers[timer].now, period };
            timer::forget_alarm(state, timer);
        }
    }
}

/// If `id` may not go on now, keeps the value that it waited for, and puts it in its task's line.
#[inline]
pub(crate) fn keeps(world: &mut World, id: RoutineId, value: Val) -> Option<Result<Outcome>> {
    let scheduler = crate::scheduler(world);
    let Routine { holds, frame, .. } = scheduler.state.routines[id];
    if holds.pauses == 0 && holds.task.is_none_or(|task| scheduler.tasks.turn == Some(task)) {
        return None;
    }
    Some(world.tree.push_in_pack(frame?, value).map(|()| {
        let state = state(world);
        routine::block(state, id, Waits::Held);
        // One that is paused comes here again when it is resumed.
        let task = holds.task.filter(|_| holds.pauses == 0).and_then(|task| state.tasks.get_mut(task));
        task.into_iter().for_each(|task| task.ready.push_back(id));
        Outcome::Waiting(id.to_bits())
    }))
}

/// Lets `id` go on, if it is held.
pub(crate) fn release(world: &mut World, id: RoutineId) {
    if let Some(&Routine { waits: Waits::Held, frame: Some(frame), .. }) = state(world).routines.get(id) {
        let value = world.tree.pop_from_pack(frame).unwrap_or_default();
        routine::resume(world, id, value);
    }
}

/// Pauses a job, or lets it go on. Returns false if it is over.
///
/// Its waits keep the time that they have left. One that something else has ended meanwhile goes on at once.
pub fn set_paused(world: &mut World, job: i64, paused: bool) -> bool {
    let Some(id) = state(world).jobs.get(&job).copied() else { return false };
    if std::mem::replace(&mut state(world).routines[id].is_paused, paused) == paused {
        return true;
    }
    let mut all = family(state(world), id);
    world.run.steps -= all.len() as i64;
    let state = state(world);
    if paused {
        spread(state, id, Holds { pauses: 1, task: None });
        return true;
    }
    all.iter().for_each(|id| state.routines[*id].holds.pauses -= 1);
    all.retain(|id| state.routines[*id].holds.pauses == 0);
    all.sort_unstable_by_key(|id| state.routines[*id].order);
    for id in &all {
        if let Waits::Paused { timer, left, period } = state.routines[*id].waits
            && let Some(now) = state.timers.get(timer).map(|timer| timer.now)
        {
            routine::block(state, *id, Waits::Time { timer, due: now + left.max(0), period });
        }
    }
    for id in all {
        match crate::state(world).routines.get(id).map(|routine| (routine.waits, routine.holds.pauses)) {
            Some((Waits::Paused { .. }, 0)) => routine::end(world, id),
            _ => release(world, id),
        }
    }
    true
}
