//! Frames, jobs and action lists

use jc_runtime::{Job, Schedule};

use crate::gate::{enter, jc_world};
use crate::path::jc_path;
use crate::pointer::{offer, output};
use crate::status::{invalid, jc_status};
use crate::value::{jc_handle, jc_value};

/// What the seconds of a job mean.
pub type jc_when = u32;

/// Once, after this long.
pub const JC_AFTER: jc_when = 0;
/// Once, when the timer's `now` reaches this. If it has already, in the timer's next step.
pub const JC_AT: jc_when = 1;
/// Each time this long has passed: a millisecond or more.
pub const JC_EVERY: jc_when = 2;

/// A job: the number that `after`, `every` and `play` give a script, and that its `cancel` takes. Zero is none.
/// It is game state, and not a handle: another world has the same numbers, and a rollback may give one out again.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_job {
    pub number: i64,
}

/// Runs one frame: calls from other threads, one advance of the timers, the posted calls, and then tasks, for as long
/// as `jc_set_task_budget` says. An error in a script only goes to the log. `JC_ERROR_INVALID` unless `seconds` is zero
/// or more, and `JC_ERROR_BUSY` inside a callback other than the game loop's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_frame(world: *mut jc_world, seconds: f64) -> jc_status {
    enter(world, |world, _| world.frame(seconds))
}

/// The time on an object's clock, in seconds. A timer's own time is its member `now`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_now(world: *mut jc_world, object: jc_handle, out: *mut f64) -> jc_status {
    enter(world, |world, _| output(out, || world.now(object.into())))
}

/// Has the method at `path` called at the time that `when` and `seconds` say, on `timer`, or on its object's clock if
/// that is none. The job belongs to that object. `out` may be null. `JC_ERROR_INVALID` for a time out of range, and
/// `JC_ERROR_WRONG_KIND` if `timer` is no timer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_schedule(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    args: *const jc_value,
    count: usize,
    when: jc_when,
    seconds: f64,
    timer: jc_handle,
    out: *mut jc_job,
) -> jc_status {
    enter(world, |world, gate| {
        let schedule = match when {
            JC_AFTER => Schedule::After(seconds),
            JC_AT => Schedule::At(seconds),
            JC_EVERY => Schedule::Every(seconds),
            _ => return Err(invalid(format!("`when` is {when}, and not JC_AFTER, JC_AT or JC_EVERY"))),
        };
        let Job(number) =
            world.schedule(from.into(), path.get()?, gate.importer.arguments(args, count)?, schedule, timer.some())?;
        offer(out, jc_job { number });
        Ok(())
    })
}

/// Calls the method at `path`, such as an action list, and makes a job of it. `out`, which may be null, is none if it
/// has ended already. `JC_ERROR_NOT_FOUND` if there is no such method. If it fails before it first waits, its error is
/// both logged and returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_play(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    args: *const jc_value,
    count: usize,
    out: *mut jc_job,
) -> jc_status {
    enter(world, |world, gate| {
        let job = world.play(from.into(), path.get()?, gate.importer.arguments(args, count)?)?;
        offer(out, jc_job { number: job.unwrap_or_default().0 });
        Ok(())
    })
}

/// Adds a copy of `action` to the end of the action list that is `job`. It is an object, a method, or a list of those,
/// which run side by side; anything else is `JC_ERROR_WRONG_KIND`. `JC_ERROR_STALE` if the job is over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_enqueue(world: *mut jc_world, job: jc_job, action: jc_value) -> jc_status {
    enter(world, |world, gate| world.enqueue(Job(job.number), gate.importer.value(action)?))
}

/// Holds a job where it is, with all that it waits for, or lets it go on. `out`, which may be null, is false if it was
/// over, which is no error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_set_paused(world: *mut jc_world, job: jc_job, paused: bool, out: *mut bool) -> jc_status {
    enter(world, |world, _| world.set_paused(Job(job.number), paused).map(|was_running| offer(out, was_running)))
}

/// False once the job is over, and for none. One that is paused is not over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_is_running(world: *mut jc_world, job: jc_job, out: *mut bool) -> jc_status {
    enter(world, |world, _| output(out, || Ok(world.is_running(Job(job.number)))))
}

/// Ends a job. `out`, which may be null, is false if it was over, which is no error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_cancel(world: *mut jc_world, job: jc_job, out: *mut bool) -> jc_status {
    enter(world, |world, _| world.cancel(Job(job.number)).map(|was_running| offer(out, was_running)))
}
