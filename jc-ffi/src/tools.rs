//! The manifest, explanations and the watcher

use std::ffi::c_char;

use jc_runtime::Declared;

use crate::export::Shelf;
use crate::gate::{enter, jc_world, look};
use crate::path::jc_path;
use crate::pointer::{output, text};
use crate::status::{invalid, jc_status};
use crate::value::{jc_handle, jc_str};

/// A flag of `jc_explain`: give JSON for a tool, in place of a table for people.
pub const JC_EXPLAIN_JSON: u32 = 1;

/// What a name that is given to `jc_declare` is the name of.
pub type jc_declared = u32;

/// An event that the host raises, or a method that it calls.
pub const JC_DECLARED_EVENT: jc_declared = 1;
/// A member that the host adds to objects, or in which it puts objects of its own.
pub const JC_DECLARED_MEMBER: jc_declared = 2;
/// A family of components that the host queries or searches. One with a subsystem, cubes or a template is known.
pub const JC_DECLARED_FAMILY: jc_declared = 3;

/// Tells `jc_check`, and the manifest, of something that the host does, so that the files which rely on it
/// draw no warning. It changes nothing else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_declare(world: *mut jc_world, what: jc_declared, name: *const c_char) -> jc_status {
    enter(world, |world, _| {
        let what = match what {
            JC_DECLARED_EVENT => Declared::Event,
            JC_DECLARED_MEMBER => Declared::Member,
            JC_DECLARED_FAMILY => Declared::Family,
            _ => return Err(invalid(format!("`what` is {what}, which is no `JC_DECLARED_` value"))),
        };
        text(name, "name").map(|name| world.declare(what, name))
    })
}

/// The host's words, native methods, forms, templates and types, the events it is connected to, the families it
/// serves and what it has declared, as JSON that is valid until the next `jc_manifest`. Written to a file, it lets
/// `jctool --host FILE` check the game and its saves. The same registrations give the same text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_manifest(world: *mut jc_world, out: *mut jc_str) -> jc_status {
    enter(world, |world, gate| {
        output(out, || Ok(gate.shelves.keep(Shelf::Manifest, |keep| keep.string(world.manifest()))))
    })
}

/// Why the value at `path` is what it is, as `jctool explain` prints it: each layer, mod and write that made it, with
/// its place. The text is valid until the next `jc_explain`. `flags` is 0 or `JC_EXPLAIN_JSON`. A member that is
/// faulty, unset or deleted is explained too, and one that never was is `JC_ERROR_NOT_FOUND`. The game and its hash
/// stay as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_explain(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    flags: u32,
    out: *mut jc_str,
) -> jc_status {
    look(world, |world, gate| {
        if flags & !JC_EXPLAIN_JSON != 0 {
            return Err(invalid(format!("`flags` is {flags}, which has an unknown flag")));
        }
        output(out, || {
            let explanation = world.explain(from.into(), path.get()?)?;
            let text = match flags {
                JC_EXPLAIN_JSON => serde_json::to_string(&explanation).map_err(|why| invalid(why.to_string()))?,
                _ => explanation.to_string(),
            };
            Ok(gate.shelves.keep(Shelf::Explanation, |keep| keep.string(text)))
        })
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
