//! The manifest and the watcher

use crate::export::Shelf;
use crate::gate::{enter, jc_world};
use crate::pointer::output;
use crate::status::jc_status;
use crate::value::jc_str;

/// The host's words, native methods, forms, templates and types, and the events that it is connected to, as JSON that is
/// valid until the next `jc_manifest`. Written to a file, it lets `jctool --host FILE` check the game and its saves.
/// The same registrations give the same text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_manifest(world: *mut jc_world, out: *mut jc_str) -> jc_status {
    enter(world, |world, gate| {
        output(out, || Ok(gate.shelves.keep(Shelf::Manifest, |keep| keep.string(world.manifest()))))
    })
}

/// Turns the watcher on or off. While it is on, a frame begins with a reload of the files that have been edited in the
/// mounted folders, once nothing has changed for a tenth of a second. The report goes to the log as warnings. A refusal
/// goes there as an error, and those files are tried again with the next change. Turn it on before the game starts.
/// It runs a thread, which calls nothing of the host's. `JC_ERROR_IO` if the system will not watch a folder, and
/// `JC_ERROR_INVALID` if the library was built without the feature `watch`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_watch(world: *mut jc_world, on: bool) -> jc_status {
    enter(world, |world, _| world.watch(on))
}
