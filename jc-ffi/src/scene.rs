//! Scenes
//!
//! A scene runs a world in fixed steps, with controllers that send it commands and views that read its frames: each on
//! a thread of its own, or all on the host's. Any number of scenes can run at once, each with its own world.
//!
//! While a scene has a world, the host may use that `jc_world` only inside the world's callbacks, which run on the
//! model's thread, and in a `jc_scene_visitor`. A scene belongs to one thread at a time, and keeps its own last error.
//! Inside a callback that one of these functions runs, the scene is busy. The first callback that fails, or a panic,
//! stops it.

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{from_ref, null};
use std::sync::{Arc, Mutex};

use jc_runtime::{Error, ErrorKind, Frame, Kind, Result, Scene, SceneOptions, World};

use crate::callback::{User, ask, jc_destructor};
use crate::clock::{HostClock, jc_clock};
use crate::controller::jc_controller;
use crate::export::Keep;
use crate::gate::{Away, Home, enter, guard, jc_world};
use crate::import::Importer;
use crate::message::{LastError, jc_message};
use crate::pointer::{self, Out, array, output, output_array, sized, text};
use crate::sight::{jc_sight, jc_viewer};
use crate::status::*;
use crate::value::{JC_BOOL, JC_FLOAT, JC_INT, JC_V2, JC_V3, jc_kind};

/// A world with controllers and views around it.
pub struct jc_scene(Mutex<Inner>);

struct Inner {
    scene: Scene,
    away: Away,
    importer: Arc<Importer>,
    timings: Keep,
    last_error: LastError,
}

/// How a scene keeps time. Zero in any field but `size` is the default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_scene_options {
    /// `sizeof(jc_scene_options)`.
    pub size: usize,
    /// In place of the system's. All the scene's threads and viewers call it, at the same time.
    pub clock: *const jc_clock,
    /// The model's steps a second: 60.
    pub rate: f64,
    /// How many steps a model that is late makes up for: 8. The game loses the time beyond.
    pub max_steps: u32,
    /// How many commands can be waiting: 4096.
    pub queue: u32,
}

/// A member to publish.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_column {
    /// From the component.
    pub path: *const c_char,
    /// `JC_BOOL`, `JC_INT`, `JC_FLOAT`, `JC_V2` or `JC_V3`.
    pub kind: jc_kind,
}

/// How the model, a controller or a view has spent its time, in seconds of the scene's clock.
#[repr(C)]
pub struct jc_timing {
    /// How often it has run.
    pub turns: u64,
    /// How many turns it has left out because it was late.
    pub skipped: u64,
    /// All its turns together. Sleeping is not counted.
    pub busy: f64,
    pub last: f64,
    pub longest: f64,
    /// The model's is "model".
    pub name: *const c_char,
}

/// One turn of a controller, or of a view, for which `controller` is null. It must not use the world.
pub type jc_scene_part = Option<
    unsafe extern "C" fn(sight: *const jc_sight, controller: *const jc_controller, user: *mut c_void) -> jc_status,
>;

/// Is given the world between two steps, and may do all that a host can but free it.
pub type jc_scene_visitor = Option<unsafe extern "C" fn(world: *mut jc_world, user: *mut c_void) -> jc_status>;

/// Is given the world at the end of a step, with its number, and may do all that a host can but free it.
pub type jc_scene_hook = Option<unsafe extern "C" fn(world: *mut jc_world, step: u64, user: *mut c_void) -> jc_status>;

unsafe fn with(scene: *mut jc_scene, body: impl FnOnce(&mut Inner) -> Result<()>) -> jc_status {
    let Some(scene) = scene.as_ref() else { return JC_ERROR_INVALID };
    let Ok(mut inner) = scene.0.try_lock() else { return JC_ERROR_BUSY };
    match catch_unwind(AssertUnwindSafe(|| body(&mut inner))) {
        Ok(result) => result.map_or_else(|error| inner.last_error.set(status_of(&error), error), |()| JC_OK),
        Err(_) => inner.last_error.set(JC_ERROR_PANIC, invalid("a bug in JC has poisoned the scene's world")),
    }
}

unsafe fn lend(home: Home, world: &mut World, callback: impl FnOnce(*mut jc_world) -> jc_status) -> Result<()> {
    let gate = home.gate();
    ask(home, |_| gate.lend(world, || callback(from_ref(gate).cast_mut()))).map(drop)
}

fn outcome(status: jc_status) -> Result<()> {
    match status {
        JC_OK => Ok(()),
        _ => Err(Error::new(kind_of(status), format!("the host's callback failed with status {status}"))),
    }
}

/// Makes a scene, which has `world` until the host frees it with `jc_scene_free`. Nothing runs yet. `options` may be
/// null. `user` and `destructor` are its clock's. An error is left on the world: `JC_ERROR_BUSY` inside any callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_new(
    world: *mut jc_world,
    options: *const jc_scene_options,
    user: *mut c_void,
    destructor: jc_destructor,
    out: *mut *mut jc_scene,
) -> jc_status {
    let (user, mut checked) = (User::new(user, destructor), None);
    let status = enter(world, |_, gate| {
        gate.refuse_in_callback("a scene cannot be made inside a callback")?;
        let given = if options.is_null() { std::mem::zeroed() } else { sized(options, "options")? };
        let mut options = SceneOptions::new(if given.rate == 0.0 { 60.0 } else { given.rate })?;
        options.max_steps = if given.max_steps == 0 { options.max_steps } else { given.max_steps };
        options.queue = if given.queue == 0 { options.queue } else { given.queue as usize };
        let clock = if given.clock.is_null() { std::mem::zeroed() } else { sized(given.clock, "clock")? };
        checked = Some((options, Out::new(out, "out")?, HostClock::new(clock, user)));
        Ok(())
    });
    let Some((options, out, clock)) = checked else { return status };
    guard(|| {
        let (importer, (world, away)) = ((*world).importer.clone(), (*world).send_away());
        let scene = Scene::with_clock(world, options, clock);
        let inner = Inner { scene, away, importer, timings: Keep::default(), last_error: LastError::default() };
        out.set(Box::into_raw(Box::new(jc_scene(Mutex::new(inner)))));
        Ok(())
    })
}

/// Stops and frees a scene, and runs the destructors of its callbacks. Its `jc_world` is then the host's again, and is
/// poisoned if a panic happened in it. Inside any of the scene's callbacks it is `JC_ERROR_BUSY`, and the scene stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_free(scene: *mut jc_scene) -> jc_status {
    let status = with(scene, |inner| match inner.scene.with_world(|_| Ok(())) {
        Err(error) if error.kind() == ErrorKind::Busy => Err(error),
        // Its threads may knock until they have ended, so it stays whole until then. Why they stopped no longer
        // matters.
        _ => inner.scene.stop().or(Ok(())),
    });
    if status != JC_OK {
        return status;
    }
    guard(|| {
        let Inner { scene, away, .. } = Box::from_raw(scene).0.into_inner().map_err(|_| invalid("it is poisoned"))?;
        away.bring_back(scene.into_world());
        Ok(())
    })
}

/// Why the last call on this scene that failed did so; null if none has, or if `scene` is null or busy.
/// It is valid until another fails or the scene is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_last_error(scene: *mut jc_scene) -> *const jc_message {
    let mut shown = null();
    with(scene, |inner| {
        shown = inner.last_error.show();
        Ok(())
    });
    shown
}

/// Has each frame hold the ids, bounds and cubes of a family, and these of its members, beginning with one now.
/// A component that has no such member fails this call, or the step in which it appears.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_publish(
    scene: *mut jc_scene,
    family: *const c_char,
    columns: *const jc_column,
    count: usize,
) -> jc_status {
    const KINDS: [(jc_kind, Kind); 5] =
        [(JC_BOOL, Kind::Bool), (JC_INT, Kind::Int), (JC_FLOAT, Kind::Float), (JC_V2, Kind::V2), (JC_V3, Kind::V3)];
    with(scene, |inner| {
        let columns = array(columns, count, "columns")?.map(|column| {
            let (path, kind) = (text(column.path, "path")?, KINDS.iter().find(|(kind, _)| *kind == column.kind));
            let wrong = || Error::new(ErrorKind::WrongKind, format!("a frame cannot hold the kind given for `{path}`"));
            Ok((path, kind.ok_or_else(wrong)?.1))
        });
        inner.scene.publish(text(family, "family")?, &columns.collect::<Result<Vec<_>>>()?)
    })
}

/// Has `hook` called on the model's thread at the end of each step, before its frame is published.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_after_step(
    scene: *mut jc_scene,
    hook: jc_scene_hook,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    with(scene, move |inner| {
        let (hook, home) = (hook.ok_or_else(|| pointer::null("hook"))?, inner.away.home());
        inner.scene.after_step(move |world, step| lend(home, world, |gate| hook(gate, step, user.get())))
    })
}

/// Has `part` called `rate` times a second with the latest frame, to send commands as a new source. With a rate of 0
/// its thread never sleeps. If the scene is running, it begins at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_add_controller(
    scene: *mut jc_scene,
    name: *const c_char,
    rate: f64,
    part: jc_scene_part,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    with(scene, move |inner| {
        let (part, importer) = (part.ok_or_else(|| pointer::null("part"))?, inner.importer.clone());
        inner.scene.add_controller(text(name, "name")?, (rate != 0.0).then_some(rate), move |frame, controller| {
            let controller = jc_controller { controller: controller.clone(), importer: importer.clone() };
            outcome(part(&jc_sight::of(frame, 1.0), &controller, user.get()))
        })
    })
}

/// The same for a view. A rate of 0 suits one that waits for the display.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_add_view(
    scene: *mut jc_scene,
    name: *const c_char,
    rate: f64,
    part: jc_scene_part,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    with(scene, move |inner| {
        let part = part.ok_or_else(|| pointer::null("part"))?;
        let view = move |frame: &Frame, alpha| outcome(part(&jc_sight::of(frame, alpha), null(), user.get()));
        inner.scene.add_view(text(name, "name")?, (rate != 0.0).then_some(rate), view)
    })
}

/// Makes a new source of commands, for a thread of the host's. The host frees it with `jc_controller_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_controller(scene: *mut jc_scene, out: *mut *mut jc_controller) -> jc_status {
    with(scene, |Inner { scene, importer, .. }| {
        output(out, || {
            Ok(Box::into_raw(Box::new(jc_controller { controller: scene.controller(), importer: importer.clone() })))
        })
    })
}

/// Makes a new reader of frames, for a thread of the host's. The host frees it with `jc_viewer_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_viewer(scene: *mut jc_scene, out: *mut *mut jc_viewer) -> jc_status {
    with(scene, |inner| output(out, || Ok(Box::into_raw(Box::new(jc_viewer(inner.scene.viewer()))))))
}

/// Starts a thread for the model, and one for each controller and view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_start(scene: *mut jc_scene) -> jc_status {
    with(scene, |inner| inner.scene.start())
}

/// The same for just `steps` steps. It returns when they are done, as `jc_scene_stop` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_run(scene: *mut jc_scene, steps: u64) -> jc_status {
    with(scene, |inner| inner.scene.run(steps))
}

/// Whether its threads are running. If they have stopped by themselves, `jc_scene_stop` says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_is_running(scene: *mut jc_scene, out: *mut bool) -> jc_status {
    with(scene, |inner| output(out, || Ok(inner.scene.is_running())))
}

/// Stops the threads, if there are any, and waits for the turns that are under way. It fails with what stopped them
/// earlier, if something did. The scene can be started again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_stop(scene: *mut jc_scene) -> jc_status {
    with(scene, |inner| inner.scene.stop())
}

/// In place of threads: lets `seconds` pass, and runs the controllers, steps and views that have come due.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_advance(scene: *mut jc_scene, seconds: f64) -> jc_status {
    with(scene, |inner| inner.scene.advance(seconds))
}

/// Calls `visitor` now, on this thread, between two steps: to save, load, reload or anything else. The model waits
/// meanwhile, and views go on. If it fails, so does this call, and the scene goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_with_world(
    scene: *mut jc_scene,
    visitor: jc_scene_visitor,
    user: *mut c_void,
) -> jc_status {
    with(scene, |inner| {
        let (visitor, home) = (visitor.ok_or_else(|| pointer::null("visitor"))?, inner.away.home());
        inner.scene.with_world(|world| lend(home, world, |gate| visitor(gate, user)))
    })
}

/// The model's timing, and then those of the other parts in the order added. It never waits for a turn.
/// The array is valid until the next `jc_scene_timings`, or until the scene is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_scene_timings(
    scene: *mut jc_scene,
    out: *mut *const *const jc_timing,
    count: *mut usize,
) -> jc_status {
    with(scene, |Inner { scene, timings, .. }| {
        output_array(out, count, || {
            *timings = Keep::default();
            Ok(timings.array_apart(scene.timings(), |keep, timing| jc_timing {
                turns: timing.turns,
                skipped: timing.skipped,
                busy: timing.busy.as_secs_f64(),
                last: timing.last.as_secs_f64(),
                longest: timing.longest.as_secs_f64(),
                name: keep.c_text(&timing.name),
            }))
        })
    })
}
