//! Mods and patches

use std::ffi::c_char;

use jc_runtime::{Content, JsonFile, Result};

use crate::export::{Keep, Shelf};
use crate::files::jc_file;
use crate::gate::{enter, jc_world};
use crate::import::string;
use crate::pointer::{output, output_array, text};
use crate::status::jc_status;
use crate::value::jc_str;

/// The name and the version of something that was mounted. Either may be empty.
#[repr(C)]
pub struct jc_content {
    pub name: *const c_char,
    pub version: *const c_char,
}

pub(crate) fn content(keep: &mut Keep, own: Content) -> jc_content {
    jc_content { name: keep.c_text(&own.name), version: keep.c_text(&own.version) }
}

/// The mounts in the order in which they load, valid until the next `jc_load_order`. That is the order of mounting,
/// except that each comes after those that its `_MOD.json` names. More can be mounted afterwards.
/// `JC_ERROR_NOT_FOUND` if a mod that is required is missing. `JC_ERROR_CONTENT` for a faulty `_MOD.json`, a wrong
/// version, a cycle, or two mods of one name. Any read of `DOCS` would fail with the same error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_load_order(
    world: *mut jc_world,
    out: *mut *const *const jc_content,
    count: *mut usize,
) -> jc_status {
    enter(world, |world, gate| {
        output_array(out, count, || {
            let order = world.load_order()?;
            Ok(gate.shelves.keep(Shelf::LoadOrder, |keep| keep.array_apart(order, content)))
        })
    })
}

unsafe fn json_file(file: jc_file) -> Result<JsonFile> {
    Ok(JsonFile::text(text(file.path, "path")?, string(file.text, "text")?))
}

/// A small RFC 6902 patch that makes `after` of `before`, valid until the next `jc_diff`. The paths are only for
/// messages. Warnings about the two texts go to the log.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_diff(world: *mut jc_world, before: jc_file, after: jc_file, out: *mut jc_str) -> jc_status {
    enter(world, |world, gate| {
        output(out, || {
            let patch = world.diff(&json_file(before)?, &json_file(after)?)?;
            Ok(gate.shelves.keep(Shelf::Diff, |keep| keep.string(patch)))
        })
    })
}

/// What the RFC 6902 `patch` makes of `file`, as JSON with no comments, valid until the next `jc_patch`.
/// `JC_ERROR_CONTENT`, with the place of the operation, if one fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_patch(world: *mut jc_world, file: jc_file, patch: jc_file, out: *mut jc_str) -> jc_status {
    enter(world, |world, gate| {
        output(out, || {
            let patched = world.patch(&json_file(file)?, &json_file(patch)?)?;
            Ok(gate.shelves.keep(Shelf::Patch, |keep| keep.string(patched)))
        })
    })
}
