//! Profiling

use std::ffi::{CString, c_char, c_void};
use std::sync::{Mutex, PoisonError};

use jc_runtime::{Zone, ZoneKind, ZoneWork};

use crate::callback::{User, jc_destructor};
use crate::gate::{enter, jc_world};
use crate::pointer::output_sized;
use crate::status::{invalid, jc_status};

/// What sort of work a zone is. A later version may add more.
pub type jc_zone_kind = u32;

/// One frame, named `frame`.
pub const JC_ZONE_FRAME: jc_zone_kind = 0;
/// A part of a frame: `input`, `inbox`, `timers`, `waits`, `tick`, `components`, `triggers`, `posted` or `tasks`.
pub const JC_ZONE_PHASE: jc_zone_kind = 1;
/// A method, from where it begins or goes on to where it ends or waits.
pub const JC_ZONE_METHOD: jc_zone_kind = 2;
/// One slice of a background task, named after the member at which the task is written.
pub const JC_ZONE_TASK: jc_zone_kind = 3;
/// One hook of a subsystem, named after its family.
pub const JC_ZONE_SUBSYSTEM: jc_zone_kind = 4;
/// Reading and parsing a file, named by its path in its mount.
pub const JC_ZONE_FILE: jc_zone_kind = 5;
/// Work on the whole game: `save`, `load`, `reload`, `snapshot`, `restore` or `hash`.
pub const JC_ZONE_SAVE: jc_zone_kind = 6;

/// A place whose work a profiler can time. The same place has the same address each time, so that can be a key. It and
/// its texts are valid until the profiler's destructor has run.
#[repr(C)]
pub struct jc_zone {
    pub name: *const c_char,
    /// The file in which it is written, as messages call it, or empty.
    pub file: *const c_char,
    /// From 1, or 0.
    pub line: u32,
    pub kind: jc_zone_kind,
}

/// A zone begins. The world is busy.
pub type jc_zone_begin = Option<unsafe extern "C" fn(zone: *const jc_zone, user: *mut c_void)>;

/// The innermost zone ends, on the thread where it began. The world is busy.
pub type jc_zone_end = Option<unsafe extern "C" fn(user: *mut c_void)>;

/// A zone, and the texts that it points at.
struct Shown {
    zone: jc_zone,
    _texts: [CString; 2],
}

// SAFETY: its pointers are into its own texts, which never change.
unsafe impl Send for Shown {}

impl Shown {
    fn new(zone: &Zone) -> Box<Self> {
        let kind = match zone.kind {
            ZoneKind::Frame => JC_ZONE_FRAME,
            ZoneKind::Method => JC_ZONE_METHOD,
            ZoneKind::Task => JC_ZONE_TASK,
            ZoneKind::Subsystem => JC_ZONE_SUBSYSTEM,
            ZoneKind::File => JC_ZONE_FILE,
            ZoneKind::Save => JC_ZONE_SAVE,
            _ => JC_ZONE_PHASE,
        };
        let texts = [&zone.name, &zone.file].map(|text| CString::new(text.replace('\0', "\\0")).unwrap_or_default());
        let zone = jc_zone { name: texts[0].as_ptr(), file: texts[1].as_ptr(), line: zone.line, kind };
        Box::new(Self { zone, _texts: texts })
    }
}

struct Profiler {
    begin: unsafe extern "C" fn(*const jc_zone, *mut c_void),
    end: unsafe extern "C" fn(*mut c_void),
    /// Before `shown`, so that its destructor can still read the zones.
    user: User,
    /// By the zones' indices.
    shown: Mutex<Vec<Option<Box<Shown>>>>,
}

/// Ends a zone, even if a panic goes through it.
struct Open<'a>(&'a Profiler);

impl Drop for Open<'_> {
    fn drop(&mut self) {
        // SAFETY: the host vouches for its callback.
        unsafe { (self.0.end)(self.0.user.get()) }
    }
}

impl Profiler {
    fn show(&self, zone: &Zone) -> *const jc_zone {
        let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        if shown.len() <= zone.index {
            shown.resize_with(zone.index + 1, || None);
        }
        &raw const shown[zone.index].get_or_insert_with(|| Shown::new(zone)).zone
    }

    unsafe fn run(&self, zone: &Zone, work: ZoneWork<'_>) {
        (self.begin)(self.show(zone), self.user.get());
        let _open = Open(self);
        work.run();
    }
}

/// Has `begin` and `end` called around each zone, in place of an earlier profiler. It makes no difference to the game.
/// With both null there is none, and the destructor runs at once; with only one null it is `JC_ERROR_INVALID`.
///
/// Zones nest, and each one ends before the call that began it returns, also if a method fails or waits. If the profiler
/// is changed inside a callback, the zones that are open still end with the old one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_on_zone(
    world: *mut jc_world,
    begin: jc_zone_begin,
    end: jc_zone_end,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, _| {
        match (begin, end) {
            (Some(begin), Some(end)) => {
                let profiler = Profiler { begin, end, user, shown: Mutex::default() };
                world.on_zone(move |zone, work| profiler.run(zone, work));
            }
            (None, None) => world.stop_profiling(),
            _ => return Err(invalid("a profiler needs both `begin` and `end`")),
        }
        Ok(())
    })
}

/// What `jc_memory` is made of, in bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_memory_report {
    /// `sizeof(jc_memory_report)`, which the host sets.
    pub size: usize,
    /// What `jc_memory` gives.
    pub total: usize,
    /// The files that have been read: their text, their definitions and their compiled methods.
    pub definitions: usize,
    /// Live objects and their values, subscriptions, waits, timers and components.
    pub game: usize,
}

/// Fills as much of `out` as its `size` says; a field that this version lacks becomes 0. It is quick enough to ask on
/// every frame. `JC_ERROR_INVALID` if `size` is not set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_memory_use(world: *mut jc_world, out: *mut jc_memory_report) -> jc_status {
    enter(world, |world, _| {
        let used = world.memory_use();
        let report =
            jc_memory_report { size: 0, total: world.memory(), definitions: used.definitions, game: used.game };
        output_sized(out, report, "out")
    })
}
