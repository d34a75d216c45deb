//! Writing
//!
//! The rules are a script's, and a call that fails changes nothing. Storing an object or list that has no parent moves
//! it there. Storing one that has a parent stores a weak reference, or a strong one if it is given by `jc_strong`.

use crate::gate::{enter, jc_world};
use crate::path::jc_path;
use crate::status::jc_status;
use crate::value::{JC_FLOAT, JC_INT, jc_handle, jc_value};

/// Writes to the member at `path`. `JC_ERROR_NOT_FOUND` if it is not there, and `JC_ERROR_WRONG_KIND` if the write
/// would change its kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_set(world: *mut jc_world, from: jc_handle, path: jc_path, value: jc_value) -> jc_status {
    enter(world, |world, gate| {
        let (from, path) = (from.into(), path.get()?);
        match value.kind {
            JC_INT => world.set(from, path, value.r#as.integer),
            JC_FLOAT => world.set(from, path, value.r#as.number),
            _ => world.set(from, path, gate.importer.value(value)?),
        }
    })
}

/// Sets the member at `path`, adding it or changing its kind if need be, or replaces an item. `JC_ERROR_NOT_FOUND` if
/// what would hold it is not there, or for a key whose name the world has never met.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_put(world: *mut jc_world, from: jc_handle, path: jc_path, value: jc_value) -> jc_status {
    enter(world, |world, gate| world.put(from.into(), path.get()?, gate.importer.value(value)?))
}

/// Removes the member or item at `path`. `JC_ERROR_NOT_FOUND` if it is not there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_delete(world: *mut jc_world, from: jc_handle, path: jc_path) -> jc_status {
    enter(world, |world, _| world.delete(from.into(), path.get()?))
}

/// Adds an item at the end of the list at `path`. `JC_ERROR_WRONG_KIND` if that is no list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_push(world: *mut jc_world, from: jc_handle, path: jc_path, value: jc_value) -> jc_status {
    enter(world, |world, gate| world.push(from.into(), path.get()?, gate.importer.value(value)?))
}

/// Adds an item to the list at `path`, before the one at `index` or at the end. It fails for an index past that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_insert(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    index: usize,
    value: jc_value,
) -> jc_status {
    enter(world, |world, gate| world.insert(from.into(), path.get()?, index, gate.importer.value(value)?))
}

/// Sorts the list at `path` in place, stably, by `keys`. It fails unless those are a number for each item, or a string
/// for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_sort(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    keys: *const jc_value,
    count: usize,
) -> jc_status {
    enter(world, |world, gate| world.sort(from.into(), path.get()?, gate.importer.arguments(keys, count)?))
}
