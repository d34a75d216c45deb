//! Snapshots and the world's hash
//!
//! Each call that takes a world is `JC_ERROR_BUSY` inside a callback other than the game loop's.

use jc_runtime::Snapshot;

use crate::gate::{enter, free, guard, jc_world};
use crate::pointer::{null, output};
use crate::status::jc_status;

/// The game's state at one moment, in memory, for the world that it was taken from.
pub struct jc_snapshot(Snapshot);

/// Makes an empty snapshot, which the host frees with `jc_snapshot_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_snapshot_new(out: *mut *mut jc_snapshot) -> jc_status {
    guard(|| output(out, || Ok(Box::into_raw(Box::new(jc_snapshot(Snapshot::default()))))))
}

/// Frees a snapshot that no call is using, before or after its world. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_snapshot_free(snapshot: *mut jc_snapshot) {
    free(snapshot);
}

/// Copies the game's state into `snapshot`, in place of what that held, and reuses its buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_snapshot_take(world: *mut jc_world, snapshot: *mut jc_snapshot) -> jc_status {
    enter(world, |world, _| world.snapshot_into(&mut snapshot.as_mut().ok_or_else(|| null("snapshot"))?.0))
}

/// Puts the game back as it was. Handles and connections go on working wherever their object is there; a handle to an
/// object that this undoes is stale for good. `JC_ERROR_STALE` if the snapshot is empty or of another world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_snapshot_restore(world: *mut jc_world, snapshot: *const jc_snapshot) -> jc_status {
    enter(world, |world, _| world.restore(&snapshot.as_ref().ok_or_else(|| null("snapshot"))?.0))
}

/// A hash of the game's state, the same on every platform. What the host has read or holds makes no difference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_hash(world: *mut jc_world, out: *mut u64) -> jc_status {
    enter(world, |world, _| output(out, || world.hash()))
}
