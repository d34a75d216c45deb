//! Calls
//!
//! Every call is also an event, so the name at the end of the path need not be a member. It is an error if the rest of
//! the path leads to no object, or if the name is a member that is not a method.

use crate::export::{Shelf, Unwanted};
use crate::gate::{enter, jc_world};
use crate::path::jc_path;
use crate::status::jc_status;
use crate::value::{jc_handle, jc_value};

/// Calls the method at `path`, if there is one, until it ends or waits, and then its subscribers. If the method fails,
/// its error is both logged and returned. `out` may be null. It is the method's result, or `JC_NULL` if there is none
/// or it waits. A string or a native value in it is valid until the next `jc_call`; an object or list with no parent
/// lasts until the next frame, unless it is stored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_call(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    args: *const jc_value,
    count: usize,
    out: *mut jc_value,
) -> jc_status {
    if !out.is_null() {
        return call_for_result(world, from, path, args, count, out);
    }
    enter(world, |world, gate| {
        world.call_as::<Unwanted>(from.into(), path.get()?, gate.importer.arguments(args, count)?).map(drop)
    })
}

#[inline(never)]
unsafe fn call_for_result(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    args: *const jc_value,
    count: usize,
    out: *mut jc_value,
) -> jc_status {
    enter(world, |world, gate| {
        let result = world.call_as(from.into(), path.get()?, gate.importer.arguments(args, count)?)?;
        gate.shelves.write(Shelf::Call, result, out);
        Ok(())
    })
}

/// Has the call made at the end of the frame, or of the next one if none is running. An error in it then goes to the
/// log.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_post(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    args: *const jc_value,
    count: usize,
) -> jc_status {
    enter(world, |world, gate| world.post(from.into(), path.get()?, gate.importer.arguments(args, count)?))
}
