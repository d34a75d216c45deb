//! Jobs: a block or a call that runs later, once or again and again.

use std::ops::Range;

use jc_core::{Error, ErrorKind, Intent, Key, NodeId, Outcome, Result, Val, World};

use crate::routine::{self, Action, Routine, Waits};
use crate::time::{PER_SECOND, units};
use crate::wheel::Alarm;
use crate::{Code, RoutineId, frame, scheduler, state, timer};

/// When a job runs, in seconds on its timer.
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
    owner: NodeId,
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
    let id = if timer.is_some() { routine::create(world, owner)? } else { None };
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

/// Runs the wait or job whose alarm is due.
pub(crate) fn run(world: &mut World, alarm: Alarm) {
    let id = alarm.routine;
    let Routine { waits: Waits::Time { timer, due, period }, action, frame: Some(frame), .. } =
        state(world).routines[id]
    else {
        return;
    };
    if period > 0 {
        let behind = (state(world).timers[timer].now - due) / period;
        // Asking for all that are still to come makes a hopeless backlog fail at once, not at its end.
        if let Err(error) = timer::repeat(world, behind as u64) {
            let error = if let Action::Resume(code) = action { world.tree.defs.at(code.spot, error) } else { error };
            world.fail(error);
            return routine::end(world, id);
        }
        scheduler(world).repeats += (behind as u64).saturating_sub(1);
        state(world).routines[id].waits = Waits::Time { timer, due: due + period, period };
        state(world).timers[timer].wheel.add_again(Alarm { due: due + period, ..alarm });
    }
    match action {
        Action::Resume(code) if period > 0 => {
            let resume = scheduler(world).language.resume;
            if let Outcome::Waiting(run) =
                world.nested(Some(code.method), |world| resume(world, None, code, frame, Val::NULL))
            {
                adopt(world, id, RoutineId::from_bits(run));
            }
        }
        Action::Call(method) => {
            if period == 0 {
                routine::remove(world, id);
            }
            frame::call_packed(world, method, frame);
        }
        _ => routine::resume(world, id, Val::NULL),
    }
}

/// Makes `run` end with the `every` that it is a run of.
fn adopt(world: &mut World, job: RoutineId, run: RoutineId) {
    match state(world).routines.get_disjoint_mut([job, run]) {
        Some([parent, child]) => {
            parent.children.push(run);
            child.parent = Some(job);
        }
        None => routine::end(world, run),
    }
}
