//! Input

use std::ffi::c_char;

use crate::gate::{enter, jc_world};
use crate::pointer::{offer, text};
use crate::status::jc_status;

/// Tells the game that an input, such as "key/space" or "pad/left_x", now has `value`: 1 for pressed, 0 for released,
/// or an analogue reading. The commands that `input` components bind to it are called at once. `is_bound` may be null,
/// and says whether an enabled command listens to it. A faulty binding, or an error in a command, goes to the log.
/// `JC_ERROR_BUSY` where `jc_frame` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_input(
    world: *mut jc_world,
    name: *const c_char,
    value: f64,
    is_bound: *mut bool,
) -> jc_status {
    enter(world, |world, _| world.input(text(name, "name")?, value).map(|bound| offer(is_bound, bound)))
}

/// Lets go of every input that is held: for a window that has lost the focus, and after loading a save.
/// `change` commands are told 0, and no `release` command is called. `JC_ERROR_BUSY` where `jc_frame` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_release_inputs(world: *mut jc_world) -> jc_status {
    enter(world, |world, _| world.release_inputs())
}
