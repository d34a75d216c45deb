//! Background tasks
//!
//! A task is an object: start or spawn one, read its `status`, `progress` and `result`, and connect to its `ended`.

use jc_runtime::{Budget, Result};

use crate::clock::duration;
use crate::export::Shelf;
use crate::gate::{enter, jc_world};
use crate::pointer::{offer, output_array};
use crate::status::{invalid, jc_status};
use crate::value::jc_handle;

/// What the amount of a task budget counts. An amount that is negative or not finite is `JC_ERROR_INVALID`.
pub type jc_budget = u32;

/// A whole number of steps of the VM, so that every run agrees. A call of a task's `slice` counts as 2000.
pub const JC_BUDGET_STEPS: jc_budget = 0;
/// Seconds of real time. How far a task gets then depends on the machine.
pub const JC_BUDGET_TIME: jc_budget = 1;
/// Tasks are left alone, even one that has long been passed over. The amount is ignored.
pub const JC_BUDGET_NONE: jc_budget = 2;

fn convert(budget: jc_budget, amount: f64) -> Result<Option<Budget>> {
    match budget {
        JC_BUDGET_STEPS if amount.fract() == 0.0 && (0.0..u64::MAX as f64).contains(&amount) => {
            Ok(Some(Budget::Steps(amount as u64)))
        }
        JC_BUDGET_STEPS => Err(invalid(format!("`amount` is {amount:?}, which is no number of steps"))),
        JC_BUDGET_TIME => duration(amount, "amount").map(|time| Some(Budget::Time(time))),
        JC_BUDGET_NONE => Ok(None),
        _ => Err(invalid(format!("`budget` is {budget}, and not JC_BUDGET_STEPS, _TIME or _NONE"))),
    }
}

/// Sets what `jc_frame` gives to tasks at its end: 50,000 steps at first. Seconds are counted from the start of that
/// call, so tasks get what the frame has left of them. With `JC_BUDGET_NONE`, they run only in `jc_run_tasks`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_set_task_budget(world: *mut jc_world, budget: jc_budget, amount: f64) -> jc_status {
    enter(world, |world, _| convert(budget, amount).map(|budget| world.set_task_budget(budget)))
}

/// Gives tasks a budget now, between two frames. A slice is not begun if it is unlikely to fit, but once a task has
/// been passed over in four such calls or frames in a row, one may go beyond the budget. An error in a task only goes
/// to the log. `JC_ERROR_BUSY` where `jc_frame` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_run_tasks(world: *mut jc_world, budget: jc_budget, amount: f64) -> jc_status {
    enter(world, |world, _| convert(budget, amount)?.map_or(Ok(()), |budget| world.run_tasks(budget)))
}

/// The tasks that have been started and have not ended, in the order started, valid until the next `jc_tasks`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_tasks(world: *mut jc_world, out: *mut *const jc_handle, count: *mut usize) -> jc_status {
    enter(world, |world, gate| {
        output_array(out, count, || {
            Ok(gate.shelves.keep(Shelf::Tasks, |keep| keep.array(world.tasks(), |_, task| task.into())))
        })
    })
}

/// Cancels a task. `out`, which may be null, is false if it has ended or has not been started, which is no error.
/// `JC_ERROR_WRONG_KIND` if it is no task.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_cancel_task(world: *mut jc_world, task: jc_handle, out: *mut bool) -> jc_status {
    enter(world, |world, _| world.cancel_task(task.into()).map(|cancelled| offer(out, cancelled)))
}
