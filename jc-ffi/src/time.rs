//! Frames and jobs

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

/// A job: the number that `after` and `every` give a script, and that its `cancel` takes. Zero is none.
/// It is game state, and not a handle: another world has the same numbers, and a rollback may give one out again.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_job {
    pub number: i64,
}

/// Runs one frame: calls from other threads, one advance of the timers, and then the posted calls. An error in a script
/// only goes to the log. `JC_ERROR_INVALID` unless `seconds` is zero or more, and `JC_ERROR_BUSY` inside a callback.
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

/// Ends a job. `out`, which may be null, is false if it was over, which is no error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_cancel(world: *mut jc_world, job: jc_job, out: *mut bool) -> jc_status {
    enter(world, |world, _| {
        offer(out, world.cancel(Job(job.number)));
        Ok(())
    })
}
