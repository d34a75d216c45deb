//! Errors, warnings and printed lines

use std::cell::{Cell, RefCell};
use std::ffi::{c_char, c_void};
use std::ptr::null;

use jc_runtime::{Caller, Error, Location, Severity};

use crate::callback::{User, jc_destructor};
use crate::export::{Keep, Shelf};
use crate::gate::{enter, guard, jc_world};
use crate::pointer::{self, output, output_array};
use crate::status::{jc_status, status_of};
use crate::value::jc_str;

/// Whether something failed, or only looks like a mistake.
pub type jc_severity = u32;

/// Something failed.
pub const JC_SEVERITY_ERROR: jc_severity = 0;
/// The game goes on as written.
pub const JC_SEVERITY_WARNING: jc_severity = 1;

/// A place in a file. Where there is none, the texts are empty and the numbers are 0.
#[repr(C)]
pub struct jc_location {
    /// The file, as its mount names it.
    pub file: *const c_char,
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// The text of the line; of a very long line, the part around the place.
    pub excerpt: *const c_char,
    /// The first byte of `excerpt` that is meant.
    pub span_start: usize,
    /// The byte after the last.
    pub span_end: usize,
}

/// One link in the chain of calls that led to an error.
#[repr(C)]
pub struct jc_caller {
    pub method: *const c_char,
    pub location: jc_location,
}

/// An error or a warning. No text in it is null.
#[repr(C)]
pub struct jc_message {
    pub status: jc_status,
    pub severity: jc_severity,
    /// All of it, ready to show: `FILE:LINE:COLUMN: summary (help) [code]`, and a line for each caller.
    pub text: *const c_char,
    /// One line that says what went wrong.
    pub summary: *const c_char,
    /// A hint at the cure, or empty.
    pub help: *const c_char,
    pub location: jc_location,
    /// The calls that led here, innermost first.
    pub callers: *const jc_caller,
    pub caller_count: usize,
    /// The lasting name of a warning about the files, such as `dead-path`, or empty.
    pub code: *const c_char,
}

/// Receives an error or a warning, which is valid until it returns. The world is busy.
pub type jc_log_sink = Option<unsafe extern "C" fn(message: *const jc_message, user: *mut c_void)>;

/// Receives a line with no line break, which is valid until it returns. The world is busy.
pub type jc_print_sink = Option<unsafe extern "C" fn(line: jc_str, user: *mut c_void)>;

fn location(keep: &mut Keep, place: Option<&Location>) -> jc_location {
    jc_location {
        file: keep.c_text(place.map_or("", |place| &place.file)),
        line: place.map_or(0, |place| place.line),
        column: place.map_or(0, |place| place.column),
        excerpt: keep.c_text(place.map_or("", |place| &place.excerpt)),
        span_start: place.map_or(0, |place| place.span.start),
        span_end: place.map_or(0, |place| place.span.end),
    }
}

fn message(keep: &mut Keep, error: &Error) -> jc_message {
    let (callers, caller_count) = keep.array(error.callers(), |keep, caller: &Caller| jc_caller {
        method: keep.c_text(&caller.method),
        location: location(keep, caller.location.as_ref()),
    });
    jc_message {
        status: status_of(error),
        severity: if error.severity() == Severity::Warning { JC_SEVERITY_WARNING } else { JC_SEVERITY_ERROR },
        text: keep.c_text(&error.to_string()),
        summary: keep.c_text(error.message()),
        help: keep.c_text(error.help().unwrap_or_default()),
        location: location(keep, error.location()),
        callers,
        caller_count,
        code: keep.c_text(error.code().unwrap_or_default()),
    }
}

/// Why the last call failed. It is put into C's form only if the host asks. No code of the host's runs in here.
#[derive(Default)]
pub(crate) struct LastError {
    error: RefCell<Option<(jc_status, Error)>>,
    shown: RefCell<Option<(*const jc_message, Keep)>>,
    failures: Cell<u64>,
}

impl LastError {
    pub fn set(&self, status: jc_status, error: Error) -> jc_status {
        self.error.replace(Some((status, error)));
        self.shown.take();
        self.failures.set(self.failures.get() + 1);
        status
    }

    #[inline(always)]
    pub fn mark(&self) -> u64 {
        self.failures.get()
    }

    /// The error, if it came after `mark` and has this status.
    pub fn since(&self, mark: u64, status: jc_status) -> Option<Error> {
        self.error.borrow().clone().filter(|(last, _)| *last == status && self.mark() != mark).map(|(_, error)| error)
    }

    pub fn show(&self) -> *const jc_message {
        let Some((status, error)) = &*self.error.borrow() else { return null() };
        let convert = || {
            let mut keep = Keep::default();
            (keep.array([error], |keep, error| jc_message { status: *status, ..message(keep, error) }).0, keep)
        };
        self.shown.borrow_mut().get_or_insert_with(convert).0
    }
}

/// Why the last call on this world that failed did so; null if none has, or if `world` is null.
/// It is valid until another fails or the world is freed. This works in a busy or poisoned world too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_last_error(world: *const jc_world) -> *const jc_message {
    let mut shown = null();
    guard(|| {
        shown = world.as_ref().map_or(null(), |gate| gate.last_error.show());
        Ok(())
    });
    shown
}

/// The `text` of `jc_last_error`, valid for as long. It is never null: it is empty if no call has failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_error_text(world: *const jc_world) -> *const c_char {
    let otherwise = if world.is_null() { c"`world` is null" } else { c"" };
    jc_last_error(world).as_ref().map_or(otherwise.as_ptr(), |message| message.text)
}

/// Has `sink` called with each error and warning that scripts and checks report, in place of keeping them for
/// `jc_take_messages`. It replaces an earlier sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_on_log(
    world: *mut jc_world,
    sink: jc_log_sink,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, _| {
        let sink = sink.ok_or_else(|| pointer::null("sink"))?;
        world.on_log(move |error| sink(&message(&mut Keep::default(), error), user.get()));
        Ok(())
    })
}

/// Has `sink` called with each line that a script prints. It replaces an earlier sink. With none, lines are dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_on_print(
    world: *mut jc_world,
    sink: jc_print_sink,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, _| {
        let sink = sink.ok_or_else(|| pointer::null("sink"))?;
        world.on_print(move |line| sink(Keep::default().string(line), user.get()));
        Ok(())
    })
}

/// The errors and warnings reported since the last call, while there was no log sink. The first 1024 are kept.
/// The array of pointers, and what those point at, is valid until the next `jc_take_messages`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_take_messages(
    world: *mut jc_world,
    out: *mut *const *const jc_message,
    count: *mut usize,
) -> jc_status {
    enter(world, |world, gate| {
        output_array(out, count, || {
            Ok(gate.shelves.keep(Shelf::Messages, |keep| keep.array_apart(&world.take_messages(), message)))
        })
    })
}

/// How many errors scripts and checks have reported. One that a call only returns to the host does not count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_error_count(world: *mut jc_world, out: *mut u64) -> jc_status {
    enter(world, |world, _| output(out, || Ok(world.error_count())))
}
