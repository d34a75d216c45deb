//! Reading
//!
//! Nothing here changes what the game does next, or its hash. Each call fails with `JC_ERROR_NOT_FOUND` if its path
//! leads nowhere, and with `JC_ERROR_CONTENT` or `JC_ERROR_IO` if it leads into a faulty file.

use std::ffi::c_char;
use std::ptr::null;

use jc_runtime::binding::AnyPath;
use jc_runtime::{FromValue, JsonOptions, Value};

use crate::export::{Keep, Shelf};
use crate::gate::{glance, jc_world, look};
use crate::path::jc_path;
use crate::pointer::{check_array, output, output_array};
use crate::status::{JC_OK, invalid, jc_status};
use crate::value::{jc_handle, jc_kind, jc_str, jc_value, kind_number};

/// A flag of `jc_to_json`: indent, with a line for each member and item.
pub const JC_JSON_PRETTY: u32 = 1;
/// A flag of `jc_to_json`: write references, methods and markers as forms, so that the text loads again as it was.
pub const JC_JSON_KEEP_FORMS: u32 = 2;

/// A field of a vector or a native value, and the kind that it reads as.
#[repr(C)]
pub struct jc_field_info {
    pub name: *const c_char,
    pub kind: jc_kind,
}

/// The value for `out`, if it can be had with no call and so with no registers saved. Most reads end here.
#[inline(always)]
unsafe fn at_hand<T: FromValue, C>(world: *mut jc_world, from: jc_handle, path: jc_path, out: *mut C) -> Option<T> {
    if out.is_null() {
        return None;
    }
    glance(
        world,
        #[inline(always)]
        |view| match path.prepared()? {
            AnyPath::Compiled(path) => view.get_at_hand(from.into(), path),
            AnyPath::Key(key) => view.get_at_hand(from.into(), key),
            _ => None,
        },
    )
}

#[inline(always)]
unsafe fn get_number<T: FromValue>(world: *mut jc_world, from: jc_handle, path: jc_path, out: *mut T) -> jc_status {
    let Some(number) = at_hand(world, from, path, out) else { return get_typed(world, from, path, out) };
    out.write(number);
    JC_OK
}

// These two have the calling convention of the exports, which can then jump to them.
#[inline(never)]
unsafe extern "C" fn get_typed<T: FromValue>(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    out: *mut T,
) -> jc_status {
    look(world, |world, _| output(out, || world.get(from.into(), path.get()?)))
}

#[inline(never)]
unsafe extern "C" fn get_value(world: *mut jc_world, from: jc_handle, path: jc_path, out: *mut jc_value) -> jc_status {
    look(world, |world, gate| {
        check_array(out, 1, "out")?;
        gate.shelves.write(Shelf::Get, world.get(from.into(), path.get()?)?, out);
        Ok(())
    })
}

/// The value at `path`. An object, a list or a method is read as a handle. A string or a native value is a copy, which
/// is valid until the next `jc_get`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_get(world: *mut jc_world, from: jc_handle, path: jc_path, out: *mut jc_value) -> jc_status {
    let Some(value) = at_hand(world, from, path, out) else { return get_value(world, from, path, out) };
    (*world).shelves.write(Shelf::Get, value, out);
    JC_OK
}

/// The int at `path`, or a float with no fraction. Anything else is `JC_ERROR_WRONG_KIND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_get_int(world: *mut jc_world, from: jc_handle, path: jc_path, out: *mut i64) -> jc_status {
    get_number(world, from, path, out)
}

/// The float or int at `path`. Anything else is `JC_ERROR_WRONG_KIND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_get_float(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    out: *mut f64,
) -> jc_status {
    get_number(world, from, path, out)
}

/// A handle to whatever is at `path`. One to a plain value or a field reads and writes that member with `jc_here()`; in
/// a list, it stays with the index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_get_handle(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    out: *mut jc_handle,
) -> jc_status {
    look(world, |world, _| output(out, || world.handle(from.into(), path.get()?).map(jc_handle::from)))
}

/// Whether there is a member, an item or a field at `path`. All of the path before its last name has to be there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_has(world: *mut jc_world, from: jc_handle, path: jc_path, out: *mut bool) -> jc_status {
    look(world, |world, _| output(out, || world.has(from.into(), path.get()?)))
}

/// The kind of the value at `path`. Unlike a value's, it tells `JC_OBJECT`, `JC_LIST` and `JC_METHOD` apart.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_kind_of(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    out: *mut jc_kind,
) -> jc_status {
    look(world, |world, _| output(out, || world.kind(from.into(), path.get()?).map(kind_number)))
}

/// The name of the value's kind, or of its registered type. It is valid until the next `jc_type_name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_type_name(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    out: *mut jc_str,
) -> jc_status {
    look(world, |world, gate| {
        output(out, || {
            let name = world.type_name(from.into(), path.get()?)?;
            Ok(gate.shelves.keep(Shelf::TypeName, |keep| keep.string(name)))
        })
    })
}

/// The fields of the vector or native value at `path`, valid until the next `jc_fields`. Anything else is
/// `JC_ERROR_WRONG_KIND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_fields(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    out: *mut *const jc_field_info,
    count: *mut usize,
) -> jc_status {
    look(world, |world, gate| {
        output_array(out, count, || {
            let fields = world.fields(from.into(), path.get()?)?;
            let field =
                |keep: &mut Keep, (name, kind)| jc_field_info { name: keep.string(name).data, kind: kind_number(kind) };
            Ok(gate.shelves.keep(Shelf::Fields, |keep| keep.array(fields, field)))
        })
    })
}

/// How many members or items the object or list at `path` has. Anything else is `JC_ERROR_WRONG_KIND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_len(world: *mut jc_world, from: jc_handle, path: jc_path, out: *mut usize) -> jc_status {
    look(world, |world, _| output(out, || world.len(from.into(), path.get()?)))
}

/// The names of an object's members in order, or a list's indices, valid until the next `jc_keys`. Anything else is
/// `JC_ERROR_WRONG_KIND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_keys(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    out: *mut *const jc_str,
    count: *mut usize,
) -> jc_status {
    look(world, |world, gate| {
        output_array(out, count, || {
            let keys = world.keys(from.into(), path.get()?)?;
            Ok(gate.shelves.keep(Shelf::Keys, |keep| keep.array(keys, Keep::string)))
        })
    })
}

/// The values of an object's members in order, or a list's items, valid until the next `jc_values`. Anything else is
/// `JC_ERROR_WRONG_KIND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_values(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    out: *mut *const jc_value,
    count: *mut usize,
) -> jc_status {
    look(world, |world, gate| {
        output_array(out, count, || {
            let values = world.values::<Value>(from.into(), path.get()?)?;
            Ok(gate.shelves.keep(Shelf::Values, |keep| keep.array(values, Keep::value)))
        })
    })
}

/// The index of the first item of the list at `path` that is equal to `value`, or -1. `JC_ERROR_WRONG_KIND` if that is
/// no list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_find(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    value: jc_value,
    out: *mut i64,
) -> jc_status {
    look(world, |world, gate| {
        output(out, || {
            let index = world.find(from.into(), path.get()?, gate.importer.value(value)?)?;
            Ok(index.map_or(-1, |index| index as i64))
        })
    })
}

/// Whether `handle` is of this world, and what it names has not been removed. Any handle may be asked about.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_is_alive(world: *mut jc_world, handle: jc_handle, out: *mut bool) -> jc_status {
    look(world, |world, _| output(out, || Ok(world.is_alive(handle.into()))))
}

/// The object or list that owns what `handle` names, or none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_parent(world: *mut jc_world, handle: jc_handle, out: *mut jc_handle) -> jc_status {
    look(world, |world, _| output(out, || Ok(world.parent(handle.into())?.unwrap_or_default().into())))
}

/// The path from `ROOT` to an object or list, valid until the next `jc_path_of`. Its `data` is null if that is not in
/// the tree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_path_of(world: *mut jc_world, handle: jc_handle, out: *mut jc_str) -> jc_status {
    look(world, |world, gate| {
        output(out, || {
            Ok(match world.path_of(handle.into())? {
                Some(path) => gate.shelves.keep(Shelf::PathOf, |keep| keep.string(path)),
                None => jc_str { data: null(), len: 0 },
            })
        })
    })
}

/// The value at `path` and all that is in it as JSON, valid until the next `jc_to_json`. `flags` is 0, or any of
/// `JC_JSON_PRETTY` and `JC_JSON_KEEP_FORMS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_to_json(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    flags: u32,
    out: *mut jc_str,
) -> jc_status {
    look(world, |world, gate| {
        if flags & !(JC_JSON_PRETTY | JC_JSON_KEEP_FORMS) != 0 {
            return Err(invalid(format!("`flags` is {flags}, which has an unknown flag")));
        }
        let mut options = JsonOptions::default();
        (options.pretty, options.keep_forms) = (flags & JC_JSON_PRETTY != 0, flags & JC_JSON_KEEP_FORMS != 0);
        output(out, || {
            let json = world.to_json(from.into(), path.get()?, options)?;
            Ok(gate.shelves.keep(Shelf::Json, |keep| keep.string(json)))
        })
    })
}
