//! Jobs: a block or a call that runs later, once or again and again.

use std::ops::Range;

use jc_core::{Error, ErrorKind, Intent, Key, NodeId, Outcome, PackId, Result, Scope, Val, World};

use crate::routine::{self, Action, Resumption, Routine, Waits};
use crate::time::{PER_SECOND, Units, seconds, units};
use crate::timer::Timer;
use crate::wheel::Alarm;
use crate::{Code, RoutineId, Scheduler, frame, hold, scheduler, state, timer};

/// When a job runs, in seconds on its timer.
///
/// ```
/// # use jc_runtime::{Schedule, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "log": "", "say": ["=fn text", "@log $text concat !log"] }"#)?;
/// for (text, when) in [("a", Schedule::At(2.5)), ("b", Schedule::After(0.5)), (".", Schedule::Every(1.0))] {
///     world.schedule(game, "say", (text,), when, None)?;
/// }
/// world.frame(3.0)?;
/// assert_eq!(world.get_str(game, "log")?, "b..a.");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Schedule {
    /// Once, when the timer's `now` reaches this. If it has already, in the timer's next step.
    At(f64),
    /// Once, after this long.
    After(f64),
    /// Each time this long has passed: a millisecond or more.
    Every(f64),
}

/// What a job does.
pub enum Work {
    /// Runs a block on the job's values.
    Block(Code),
    /// Calls this method of the first value, with the rest as arguments.
    Call(Key),
}

/// Makes a job of `owner` with a copy of `values` on the stack, on `clock` or else the owner's. Returns its number.
pub fn schedule(
    world: &mut World,
    (owner, scope): (NodeId, Scope),
    clock: Option<NodeId>,
    when: Schedule,
    work: Work,
    values: Range<usize>,
) -> Result<i64> {
    let (time, period) = match when {
        Schedule::At(time) => (units(time, "a job's time")?, 0),
        Schedule::After(delay) => (units(delay, "a job's delay")?, 0),
        Schedule::Every(period) => match units(period, "a job's period")? {
            period if period >= PER_SECOND / 1000 => (period, period),
            _ => {
                return Err(Error::new(
                    ErrorKind::Invalid,
                    format!("a job's period has to be 0.001 seconds or more, not {period}"),
                ));
            }
        },
    };
    let clock = clock.map_or_else(|| world.tree.clock(owner, Intent::Use), Ok)?;
    if !world.tree.is_timer(clock) {
        return Err(world.tree.wrong_kind("a timer", clock.into()));
    }
    let frame = world.tree.new_pack(owner, &world.stack[values])?;
    let timer = timer::of(world, clock);
    let id = if timer.is_some() { routine::create(world, owner, scope)? } else { None };
    state(world).last_job += 1;
    let job = state(world).last_job;
    // The job of an object that has been stopped is over before it begins.
    let (Some(timer), Some(id)) = (timer, id) else { return Ok(job) };
    world.tree.retain(Val::pack(frame));
    let state = state(world);
    state.jobs.insert(job, id);
    let routine = &mut state.routines[id];
    (routine.frame, routine.job) = (Some(frame), Some(job));
    routine.action = match work {
        Work::Block(code) => Action::Resume(code),
        Work::Call(method) => Action::Call(method),
    };
    let due = if matches!(when, Schedule::At(_)) { time } else { state.timers[timer].now + time };
    routine::block(state, id, Waits::Time { timer, due, period });
    Ok(job)
}

/// Ends a job, and any run of it that is waiting. Returns false if it was over.
pub fn cancel(world: &mut World, job: i64) -> bool {
    state(world).jobs.get(&job).copied().map(|id| routine::end(world, id)).is_some()
}

/// Whether a job is still to run, or under way.
pub fn is_running(world: &World, job: i64) -> bool {
    let state = &world.layers.get::<Scheduler>().state;
    state.jobs.get(&job).is_some_and(|id| !matches!(state.routines[*id].waits, Waits::Doomed | Waits::Finished(_)))
}

/// Makes a job of the claimed method that came out as `outcome`, if that is still waiting.
pub fn adopt_as_job(world: &mut World, outcome: Outcome) -> Option<i64> {
    let Outcome::Waiting(id) = outcome else { return None };
    let id = RoutineId::from_bits(id);
    if crate::has_finished(world, id) {
        routine::remove(world, id);
        return None;
    }
    let state = state(world);
    state.last_job += 1;
    state.jobs.insert(state.last_job, id);
    (state.routines[id].job, state.routines[id].claimed) = (Some(state.last_job), false);
    Some(state.last_job)
}

/// The routine of a job that is not over, and where that last waited, if it is a method or a block.
pub fn job_routine(world: &World, job: i64) -> Option<(RoutineId, Option<Code>)> {
    let state = &world.layers.get::<Scheduler>().state;
    let id = state.jobs.get(&job).copied().filter(|_| is_running(world, job))?;
    Some((id, if let Action::Resume(code) = state.routines[id].action { Some(code) } else { None }))
}

/// Values that last as long as the routine, and that can be reached while it runs.
pub fn luggage(world: &World, id: RoutineId) -> Option<PackId> {
    world.layers.get::<Scheduler>().state.routines.get(id)?.luggage
}

/// The same, which begin as `values` if it has none yet.
pub fn luggage_or(world: &mut World, id: RoutineId, values: &[Val]) -> Result<Option<PackId>> {
    if let Some(&Routine { owner, luggage: None, .. }) = state(world).routines.get(id) {
        state(world).routines[id].luggage = Some(world.tree.kept_pack(owner, values)?);
    }
    Ok(luggage(world, id))
}

/// Whether the running routine `id` has been paused or ended, and so should wait as soon as it can.
pub fn should_stop(world: &mut World, id: RoutineId) -> bool {
    state(world)
        .routines
        .get(id)
        .is_none_or(|routine| routine.holds.pauses > 0 || matches!(routine.waits, Waits::Doomed))
}

/// A wait or a job whose alarm has rung.
#[derive(Clone, Copy)]
pub(crate) struct Due {
    id: RoutineId,
    action: Action,
    frame: Option<PackId>,
    scope: Scope,
    repeats: bool,
    /// How many more of its periods have passed.
    behind: u64,
}

/// Sets the next alarm of a job that repeats, before it runs and can be ended or paused.
#[inline(always)]
pub(crate) fn come_due(routine: &mut Routine, timer: &mut Timer, alarm: Alarm) -> Due {
    let Routine { action, frame, scope, .. } = *routine;
    let (mut repeats, mut behind) = (false, 0);
    if let (Waits::Time { due, period: period @ 1.., .. }, Some(_)) = (&mut routine.waits, frame) {
        *due += *period;
        repeats = true;
        if *due <= timer.now {
            behind = ((timer.now - *due) / *period) as u64 + 1;
        }
        timer.wheel.add_again(Alarm { due: *due, ..alarm });
    }
    Due { id: alarm.routine, action, frame, scope, repeats, behind }
}

/// Runs a wait or a job, in a step of this length.
#[inline(always)]
pub(crate) fn run(world: &mut World, Due { id, action, frame, scope, repeats, behind }: Due, step: Units) {
    let Some(frame) = frame else { return routine::resume(world, id, Val::NULL) };
    if behind > 0 {
        // Asking for all that are still to come makes a hopeless backlog fail at once, not at its end.
        if let Err(error) = timer::repeat(world, behind) {
            let error = if let Action::Resume(code) = action { world.tree.defs.at(code.spot, error) } else { error };
            world.fail(error);
            return routine::end(world, id);
        }
        scheduler(world).repeats += behind - 1;
    }
    match action {
        Action::Resume(code) if repeats => {
            let language = scheduler(world).language;
            if let Outcome::Waiting(run) = world.nested(Some(code.method), |world| {
                language.resume_in_zone(world, Resumption { routine: None, scope, code, frame, value: Val::NULL })
            }) {
                adopt(world, id, RoutineId::from_bits(run));
            }
        }
        Action::Call(method) => {
            if !repeats {
                routine::remove(world, id);
            }
            frame::call_packed(world, method, frame);
        }
        _ => routine::resume(world, id, Val::float(seconds(step))),
    }
}

/// Makes `run` end with the `every` that it is a run of.
fn adopt(world: &mut World, job: RoutineId, run: RoutineId) {
    match state(world).routines.get_disjoint_mut([job, run]) {
        Some([parent, child]) => {
            parent.children.push(run);
            child.parent = Some(job);
            let holds = parent.holds;
            hold::spread(state(world), run, holds);
        }
        None => routine::end(world, run),
    }
}
