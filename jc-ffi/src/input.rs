//! Input

use std::ffi::c_char;

use jc_runtime::Result;

use crate::gate::{enter, jc_world};
use crate::pointer::{array, offer, text};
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

/// An input that is held.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct jc_held {
    pub value: f64,
    pub name: *const c_char,
}

/// Says that just these inputs are held now. A load or a rewind brings back those of its own time, so call this after
/// one. Only `change` commands hear of it. `JC_ERROR_BUSY` where `jc_frame` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_hold_inputs(world: *mut jc_world, inputs: *const jc_held, count: usize) -> jc_status {
    enter(world, |world, _| {
        let inputs: Vec<_> = array(inputs, count, "inputs")?
            .map(|held| Ok((text(held.name, "name")?, held.value)))
            .collect::<Result<_>>()?;
        world.hold_inputs(&inputs)
    })
}

/// Lets go of every input that is held, as for a window that has lost the focus.
/// `change` commands are told 0, and no `release` command is called. `JC_ERROR_BUSY` where `jc_frame` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_release_inputs(world: *mut jc_world) -> jc_status {
    enter(world, |world, _| world.release_inputs())
}
