//! Saves
//!
//! Saving, loading and clearing are `JC_ERROR_BUSY` inside a callback other than the game loop's.

use std::ffi::{c_char, c_void};

use jc_runtime::{Change, ChangeKind, LoadOptions, Result, SaveHeader};

use crate::export::{Keep, Shelf};
use crate::gate::{enter, jc_world};
use crate::mods::{content, jc_content};
use crate::pointer::{Out, bytes, offer, output, sized, text};
use crate::status::{invalid, jc_status};

/// What the host puts in a save's header. Zero in any field but `size` is the default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_save_options {
    /// `sizeof(jc_save_options)`.
    pub size: usize,
    pub title: *const c_char,
    /// Bytes of the host's own, such as a thumbnail.
    pub data: *const c_void,
    pub data_len: usize,
}

/// What a load menu can read of a save. No text in it is null. Later versions may add fields at the end.
#[repr(C)]
pub struct jc_save_header {
    /// The time on the main timer, in seconds.
    pub time: f64,
    pub title: *const c_char,
    pub data: *const c_void,
    pub data_len: usize,
    /// The game's files, and then each mod.
    pub content: *const *const jc_content,
    pub content_count: usize,
}

/// A flag of `jc_load_options`: drop the spawned objects whose prefab is gone, and report them.
/// Without it, such a load or reload is refused.
pub const JC_DROP_LOST_OBJECTS: usize = 1;

/// How to load or reload. Zero in any field but `size` is the default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_load_options {
    /// `sizeof(jc_load_options)`.
    pub size: usize,
    /// `JC_DROP_LOST_OBJECTS`, or 0.
    pub flags: usize,
}

/// What happened to something in a save. Later versions may add kinds.
pub type jc_change_kind = u32;

/// A value, an object, a state or a subscription is lost, and the files count in its place.
pub const JC_CHANGE_DROPPED: jc_change_kind = 1;
/// A `_WAS` has carried it over to a new name or path.
pub const JC_CHANGE_RENAMED: jc_change_kind = 2;
/// A waiting method, a job, a task or a posted call cannot go on.
pub const JC_CHANGE_ENDED: jc_change_kind = 3;
/// An item of a list was matched only by its index, and may be the wrong one.
pub const JC_CHANGE_GUESSED: jc_change_kind = 4;
/// The mods or the content's version are not those of the save.
pub const JC_CHANGE_CONTENT: jc_change_kind = 5;

/// One line of a report.
#[repr(C)]
pub struct jc_change {
    /// What it happened to, by its path in the save.
    pub path: *const c_char,
    /// Why, and what it was.
    pub message: *const c_char,
    pub kind: jc_change_kind,
    /// Zero.
    pub reserved: u32,
}

/// All that a load or a reload could not keep as it was. It is valid until the next call that gives one succeeds.
#[repr(C)]
pub struct jc_report {
    pub changes: *const jc_change,
    pub count: usize,
}

unsafe fn header_for(options: *const jc_save_options) -> Result<SaveHeader> {
    if options.is_null() {
        return Ok(SaveHeader::default());
    }
    let options = sized(options, "options")?;
    let title = if options.title.is_null() { "" } else { text(options.title, "title")? };
    Ok(SaveHeader::new(title).with_data(bytes(options.data.cast(), options.data_len, "data")?))
}

fn change(keep: &mut Keep, change: Change) -> jc_change {
    let kind = match change.kind {
        ChangeKind::Dropped => JC_CHANGE_DROPPED,
        ChangeKind::Renamed => JC_CHANGE_RENAMED,
        ChangeKind::Ended => JC_CHANGE_ENDED,
        ChangeKind::Guessed => JC_CHANGE_GUESSED,
        ChangeKind::Content => JC_CHANGE_CONTENT,
        _ => 0,
    };
    jc_change { path: keep.c_text(&change.path), message: keep.c_text(&change.message), kind, reserved: 0 }
}

/// Runs a load or a reload with the host's options, and offers its report.
pub(crate) unsafe fn with_report(
    gate: &jc_world,
    options: *const jc_load_options,
    report: *mut jc_report,
    work: impl FnOnce(LoadOptions) -> Result<Vec<Change>>,
) -> Result<()> {
    let changes = match if options.is_null() { 0 } else { sized(options, "options")?.flags } {
        0 => work(LoadOptions::default()),
        JC_DROP_LOST_OBJECTS => work(LoadOptions::default().drop_lost_objects()),
        _ => Err(invalid("`options` has a flag that this version of the library does not know")),
    }?;
    let (changes, count) = gate.shelves.keep(Shelf::Report, |keep| keep.array(changes, change));
    offer(report, jc_report { changes, count });
    Ok(())
}

fn shelve(gate: &jc_world, header: SaveHeader) -> *const jc_save_header {
    let convert = |keep: &mut Keep, header: SaveHeader| {
        let ((data, data_len), (content, content_count)) =
            (keep.bytes(header.data), keep.array_apart(header.content, content));
        jc_save_header { time: header.time, title: keep.c_text(&header.title), data, data_len, content, content_count }
    };
    gate.shelves.keep(Shelf::Header, |keep| keep.array([header], convert).0)
}

/// The whole game as bytes, which any later version can load, on any platform and under changed files. They are valid
/// until the next `jc_save`. `options` may be null. `JC_ERROR_INVALID` if a native value cannot be saved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_save(
    world: *mut jc_world,
    options: *const jc_save_options,
    out: *mut *const c_void,
    len: *mut usize,
) -> jc_status {
    enter(world, |world, gate| {
        let (out, len) = (Out::new(out, "out")?, Out::new(len, "len")?);
        let save = world.save(&header_for(options)?)?;
        let (data, count) = gate.shelves.keep(Shelf::Save, |keep| keep.bytes(save));
        out.set(data);
        len.set(count);
        Ok(())
    })
}

/// The same, to a file. It is written beside `path`, synced and renamed, so a crash leaves the old one or the new one.
/// `JC_ERROR_IO` if it cannot be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_save_file(
    world: *mut jc_world,
    path: *const c_char,
    options: *const jc_save_options,
) -> jc_status {
    enter(world, |world, _| world.save_file(text(path, "path")?, &header_for(options)?))
}

/// Puts the game of a save in the place of the running one, which is not stopped: no `deinit` runs. Handles and
/// connections go on working wherever their object is in the save. `options` and `report` may be null.
/// A save that is cut short, corrupt, too new or does not fit the files is refused, and the game is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_load(
    world: *mut jc_world,
    data: *const c_void,
    len: usize,
    options: *const jc_load_options,
    report: *mut jc_report,
) -> jc_status {
    enter(world, |world, gate| {
        with_report(gate, options, report, |options| world.load(bytes(data.cast(), len, "data")?, options))
    })
}

/// The same, from a file. `JC_ERROR_IO` if it cannot be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_load_file(
    world: *mut jc_world,
    path: *const c_char,
    options: *const jc_load_options,
    report: *mut jc_report,
) -> jc_status {
    enter(world, |world, gate| {
        with_report(gate, options, report, |options| world.load_file(text(path, "path")?, options))
    })
}

/// What `jc_load` would give for a save: its report, or why it is refused. No script runs, and the game stays as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_check_save(
    world: *mut jc_world,
    data: *const c_void,
    len: usize,
    options: *const jc_load_options,
    report: *mut jc_report,
) -> jc_status {
    enter(world, |world, gate| {
        with_report(gate, options, report, |options| world.check_save(bytes(data.cast(), len, "data")?, options))
    })
}

/// The header of a save, of which only the beginning is needed. It is valid until the next header is read. The world
/// only keeps that or the error, so any will do, and its game is not touched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_read_header(
    world: *mut jc_world,
    data: *const c_void,
    len: usize,
    out: *mut *const jc_save_header,
) -> jc_status {
    enter(world, |_, gate| output(out, || Ok(shelve(gate, SaveHeader::from_bytes(bytes(data.cast(), len, "data")?)?))))
}

/// The same, from a file. The rest of it is not read, but one that is cut short is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_read_header_file(
    world: *mut jc_world,
    path: *const c_char,
    out: *mut *const jc_save_header,
) -> jc_status {
    enter(world, |_, gate| output(out, || Ok(shelve(gate, SaveHeader::from_file(text(path, "path")?)?))))
}

/// Forgets the game, ready for `jc_start_game`. What is mounted and registered stays, and no `deinit` runs.
/// The random numbers begin again from `seed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_clear(world: *mut jc_world, seed: u64) -> jc_status {
    enter(world, |world, _| world.clear(seed))
}
