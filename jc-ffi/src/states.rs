//! States, and silencing an object
//!
//! `owner` is the object that holds the groups, and a state is named as `group/state`. A state or group that it does
//! not have is `JC_ERROR_NOT_FOUND`. `enter` and `exit` are events of the state's own object, for `jc_connect` to hear.

use std::ffi::c_char;
use std::ptr::null;

use crate::export::{Keep, Shelf};
use crate::gate::{enter, jc_world};
use crate::pointer::{output, output_array, text};
use crate::status::jc_status;
use crate::value::{jc_handle, jc_str};

/// Moves a group to `state`, by the same rules as a script's `goto`: during a transition of the owner's, it waits in
/// line. `JC_ERROR_SCRIPT` if the state's needs do not hold. An error in an `enter` or `exit` only goes to the log.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_goto(world: *mut jc_world, owner: jc_handle, state: *const c_char) -> jc_status {
    enter(world, |world, _| world.goto(owner.into(), text(state, "state")?))
}

/// The same, after entering the needs that are missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_force_goto(world: *mut jc_world, owner: jc_handle, state: *const c_char) -> jc_status {
    enter(world, |world, _| world.force_goto(owner.into(), text(state, "state")?))
}

/// Whether the needs of `state` hold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_can_goto(
    world: *mut jc_world,
    owner: jc_handle,
    state: *const c_char,
    out: *mut bool,
) -> jc_status {
    enter(world, |world, _| output(out, || world.can_goto(owner.into(), text(state, "state")?)))
}

/// Whether `state` is active.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_in_state(
    world: *mut jc_world,
    owner: jc_handle,
    state: *const c_char,
    out: *mut bool,
) -> jc_status {
    enter(world, |world, _| output(out, || world.in_state(owner.into(), text(state, "state")?)))
}

/// The name of the state that `group` is in, such as `air`, valid until the next `jc_state`. Its `data` is null if the
/// group is in none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_state(
    world: *mut jc_world,
    owner: jc_handle,
    group: *const c_char,
    out: *mut jc_str,
) -> jc_status {
    enter(world, |world, gate| {
        output(out, || {
            Ok(match world.state(owner.into(), text(group, "group")?)? {
                Some(state) => gate.shelves.keep(Shelf::State, |keep| keep.string(state)),
                None => jc_str { data: null(), len: 0 },
            })
        })
    })
}

/// The active states, each as `group/state`, in the order in which the groups are written. They are valid until the
/// next `jc_states`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_states(
    world: *mut jc_world,
    owner: jc_handle,
    out: *mut *const jc_str,
    count: *mut usize,
) -> jc_status {
    enter(world, |world, gate| {
        output_array(out, count, || {
            let states = world.states(owner.into())?;
            Ok(gate.shelves.keep(Shelf::States, |keep| keep.array(states, Keep::string)))
        })
    })
}

/// Disables an object, which silences its subscriptions and those of all that is in it, or enables it again. Its
/// methods can still be called, its own events are heard, and its waits and jobs go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_set_enabled(world: *mut jc_world, object: jc_handle, enabled: bool) -> jc_status {
    enter(world, |world, _| world.set_enabled(object.into(), enabled))
}

/// False if the object, or something around it, is disabled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_is_enabled(world: *mut jc_world, object: jc_handle, out: *mut bool) -> jc_status {
    enter(world, |world, _| output(out, || world.is_enabled(object.into())))
}
