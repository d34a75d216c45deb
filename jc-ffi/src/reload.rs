//! Reloads
//!
//! The game follows the rules of a load, and keeps its handles, connections and tickets. It is all or nothing: an error
//! in a changed file, or a new one in any file that is in use, changes nothing. Each such error is logged, and the first
//! is returned. Otherwise `ROOT/reloaded` is raised with the path of each file. `options` and `report` may be null.
//! Each call is `JC_ERROR_BUSY` inside a callback other than the game loop's.

use std::ffi::{c_char, c_void};

use jc_runtime::Result;

use crate::callback::{User, jc_destructor};
use crate::files::jc_source;
use crate::gate::{Home, enter, jc_world};
use crate::pointer::{array, sized, text};
use crate::save::{jc_load_options, jc_report, with_report};
use crate::status::jc_status;

/// What `jc_mount` takes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_mounting {
    pub source: *const jc_source,
    pub user: *mut c_void,
    pub destructor: jc_destructor,
}

/// Reads these files and folders again, by their paths in the mounts, such as `mobs/orc.json`. They may be new or gone,
/// and the empty path stands for all. `JC_ERROR_NOT_FOUND` for a path that no mount has or had.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_reload(
    world: *mut jc_world,
    paths: *const *const c_char,
    count: usize,
    options: *const jc_load_options,
    report: *mut jc_report,
) -> jc_status {
    enter(world, |world, gate| {
        let paths = array(paths, count, "paths")?.map(|path| text(path, "path").map(str::to_owned));
        let paths = paths.collect::<Result<Vec<_>>>()?;
        with_report(gate, options, report, |options| world.reload(&paths, options))
    })
}

/// Puts these in the place of all that is mounted, as an update or a change of mods does. The destructors of the old
/// mounts run if it succeeds, and those of the new ones if it fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_remount(
    world: *mut jc_world,
    mounts: *const jc_mounting,
    count: usize,
    options: *const jc_load_options,
    report: *mut jc_report,
) -> jc_status {
    let own = |mount: jc_mounting| (mount.source, User::new(mount.user, mount.destructor));
    let mounts = array(mounts, count, "mounts").map(|mounts| mounts.map(own).collect::<Vec<_>>());
    enter(world, move |world, gate| {
        let sources =
            mounts?.into_iter().map(|(source, user)| sized(source, "source")?.convert(Some(Home::of(gate)), user));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        with_report(gate, options, report, |options| world.remount(sources, options))
    })
}
