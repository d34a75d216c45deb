//! Making, starting and removing objects
//!
//! What is "the host's" has no parent, and lasts until the host stores it or calls `jc_release`, or frees the world.
//! Where a call needs an object or list, a handle to anything else is `JC_ERROR_WRONG_KIND`.

use crate::gate::{enter, jc_world};
use crate::pointer::{offer, output};
use crate::status::jc_status;
use crate::value::{jc_handle, jc_value};

/// Makes a value, a plain one too, which is the host's. Once it is stored, the handle reads and writes that member.
/// `JC_ERROR_INVALID` if `value` is a handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_create(world: *mut jc_world, value: jc_value, out: *mut jc_handle) -> jc_status {
    enter(world, |world, gate| output(out, || world.create(gate.importer.value(value)?).map(jc_handle::from)))
}

/// Makes an empty object that keeps its members in byte order of their names. It is the host's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_create_sorted(world: *mut jc_world, out: *mut jc_handle) -> jc_status {
    enter(world, |world, _| output(out, || world.create_sorted().map(jc_handle::from)))
}

/// Makes a lazy copy, which is the host's and is not started.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_copy(world: *mut jc_world, source: jc_handle, out: *mut jc_handle) -> jc_status {
    enter(world, |world, _| output(out, || world.copy(source.into()).map(jc_handle::from)))
}

/// Detaches an object or list from its parent without stopping it. It is then the host's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_take(world: *mut jc_world, object: jc_handle) -> jc_status {
    enter(world, |world, _| world.take(object.into()))
}

/// Stops an object or list, and deletes it from its parent. That is safe inside one of its own methods or callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_destroy(world: *mut jc_world, object: jc_handle) -> jc_status {
    enter(world, |world, _| world.destroy(object.into()))
}

/// Adds a lazy copy of `source` to `parent`, which owns it, at the end of a list or under a fresh key, and starts it.
/// The arguments go to its `init`, whose errors only go to the log. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_spawn(
    world: *mut jc_world,
    source: jc_handle,
    parent: jc_handle,
    args: *const jc_value,
    count: usize,
    out: *mut jc_handle,
) -> jc_status {
    enter(world, |world, gate| {
        let copy = world.spawn(source.into(), parent.into(), gate.importer.arguments(args, count)?)?;
        offer(out, copy.into());
        Ok(())
    })
}

/// Starts an object, and all in it that is not started yet. The arguments go to its `init`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_start(
    world: *mut jc_world,
    object: jc_handle,
    args: *const jc_value,
    count: usize,
) -> jc_status {
    enter(world, |world, gate| world.start(object.into(), gate.importer.arguments(args, count)?))
}

/// Keeps the handle's object readable through it even once it is removed, until a matching `jc_release`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_retain(world: *mut jc_world, handle: jc_handle) -> jc_status {
    enter(world, |world, _| world.retain(handle.into()))
}

/// Undoes a `jc_retain`. If there is none to undo, gives up a value that is the host's, which is then removed.
/// `JC_ERROR_INVALID` if it is neither.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_release(world: *mut jc_world, handle: jc_handle) -> jc_status {
    enter(world, |world, _| world.release(handle.into()))
}

/// A number that stays with the object, and is never used for another. Asking for the first time is a change to the
/// game, as it is in a script.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_id(world: *mut jc_world, object: jc_handle, out: *mut i64) -> jc_status {
    enter(world, |world, _| output(out, || world.id(object.into())))
}

/// The object with this `jc_id`, or none if it has been removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_by_id(world: *mut jc_world, id: i64, out: *mut jc_handle) -> jc_status {
    enter(world, |world, _| output(out, || Ok(world.by_id(id).unwrap_or_default().into())))
}
