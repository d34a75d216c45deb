//! Many reads, writes or calls in one crossing

use jc_runtime::Result;

use crate::export::{Shelf, Unwanted};
use crate::gate::{enter, jc_world};
use crate::path::jc_path;
use crate::pointer::{array, check_array};
use crate::status::jc_status;
use crate::value::{jc_handle, jc_value};

/// One call for `jc_call_many`, with the parameters of `jc_call`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_batched_call {
    pub from: jc_handle,
    pub path: jc_path,
    pub args: *const jc_value,
    pub count: usize,
}

/// Each path from each handle, a handle at a time.
unsafe fn places(
    handles: *const jc_handle,
    handle_count: usize,
    paths: *const jc_path,
    path_count: usize,
) -> Result<impl Iterator<Item = (jc_handle, jc_path)>> {
    let (handles, paths) = (array(handles, handle_count, "handles")?, array(paths, path_count, "paths")?);
    Ok(handles.flat_map(move |from| paths.clone().map(move |path| (from, path))))
}

/// Runs all of `results`, and returns the first error.
fn first_error(results: impl Iterator<Item = Result<()>>) -> Result<()> {
    results.reduce(Result::and).unwrap_or(Ok(()))
}

/// Reads each path from each handle, into `out[handle * path_count + path]`. If one read fails, nothing is written.
/// Strings and native values are valid until the next `jc_get_many`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_get_many(
    world: *mut jc_world,
    handles: *const jc_handle,
    handle_count: usize,
    paths: *const jc_path,
    path_count: usize,
    out: *mut jc_value,
) -> jc_status {
    enter(world, |world, gate| {
        check_array(out, handle_count.saturating_mul(path_count), "out")?;
        let mut places = places(handles, handle_count, paths, path_count)?;
        let mut values = gate.shelves.gathered.take();
        values.clear();
        let result = gate.shelves.keep(Shelf::GetMany, |keep| {
            places.try_for_each(|(from, path)| {
                world.get(from.into(), path.get()?).map(|value| values.push(keep.value(value)))
            })
        });
        if result.is_ok() && !values.is_empty() {
            out.copy_from_nonoverlapping(values.as_ptr(), values.len());
        }
        gate.shelves.gathered.set(values);
        result
    })
}

/// Writes `values[handle * path_count + path]` to each path from each handle, as `jc_set` does. One write that fails
/// does not keep the rest from being made, and the first error is returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_set_many(
    world: *mut jc_world,
    handles: *const jc_handle,
    handle_count: usize,
    paths: *const jc_path,
    path_count: usize,
    values: *const jc_value,
) -> jc_status {
    enter(world, |world, gate| {
        let values = array(values, handle_count.saturating_mul(path_count), "values")?;
        let writes = places(handles, handle_count, paths, path_count)?.zip(values);
        first_error(
            writes.map(|((from, path), value)| world.set(from.into(), path.get()?, gate.importer.value(value)?)),
        )
    })
}

/// Makes many calls in order, and drops their results. One that fails does not keep the rest from being made, and the
/// first error is returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_call_many(world: *mut jc_world, calls: *const jc_batched_call, count: usize) -> jc_status {
    enter(world, |world, gate| {
        first_error(array(calls, count, "calls")?.map(|jc_batched_call { from, path, args, count }| {
            world.call_as::<Unwanted>(from.into(), path.get()?, gate.importer.arguments(args, count)?).map(drop)
        }))
    })
}
