//! Archives
//!
//! A type's `save` hook writes a value as a row of items, and its `load` hook reads them back in the same order.
//! If one of these calls fails, so does the hook, whatever it returns. So it need not check each one.

use std::ffi::c_void;

use jc_runtime::{ArchiveReader, ArchiveWriter, Error, ErrorKind, Handle, Result, V2, V3, Value};

use crate::callback::{ask, jc_reply};
use crate::export::Keep;
use crate::gate::{Home, guard};
use crate::pointer::{Out, bytes, null, output};
use crate::status::{invalid, jc_status};
use crate::value::*;

/// The items of one value. It is valid until the hook that was given it returns, and so is all that is read from it.
pub struct jc_archive {
    /// Borrowed from the caller of [`with_archive`].
    side: Side,
    home: Home,
    keep: Keep,
    error: Option<Error>,
}

pub(crate) enum Side {
    Writer(*mut ArchiveWriter),
    Reader(*mut ArchiveReader),
}

/// Runs a `save` or `load` hook.
pub(crate) unsafe fn with_archive(
    home: Home,
    side: Side,
    hook: impl FnOnce(*mut jc_archive, *mut jc_reply) -> jc_status,
) -> Result<()> {
    let mut archive = jc_archive { side, home, keep: Keep::default(), error: None };
    let answer = ask(home, |reply| hook(&raw mut archive, reply));
    archive.error.map_or(answer.map(drop), Err)
}

impl jc_archive {
    unsafe fn writer(&mut self) -> Result<&mut ArchiveWriter> {
        let Side::Writer(writer) = self.side else { return Err(invalid("a `load` hook cannot write its archive")) };
        Ok(&mut *writer)
    }

    unsafe fn reader(&mut self) -> Result<&mut ArchiveReader> {
        let Side::Reader(reader) = self.side else { return Err(invalid("a `save` hook cannot read its archive")) };
        Ok(&mut *reader)
    }
}

unsafe fn use_archive(archive: *mut jc_archive, work: impl FnOnce(&mut jc_archive) -> Result<()>) -> jc_status {
    guard(|| {
        let archive = archive.as_mut().ok_or_else(|| null("archive"))?;
        work(archive).inspect_err(|error| _ = archive.error.get_or_insert_with(|| error.clone()))
    })
}

fn read(reader: &mut ArchiveReader, kind: jc_kind) -> Result<Value> {
    match kind {
        JC_NULL => reader.read(),
        JC_BOOL => reader.read::<bool>().map(Value::from),
        JC_INT => reader.read::<i64>().map(Value::from),
        JC_FLOAT => reader.read::<f64>().map(Value::from),
        JC_STRING => reader.read::<String>().map(Value::from),
        JC_V2 => reader.read::<V2>().map(Value::from),
        JC_V3 => reader.read::<V3>().map(Value::from),
        JC_HANDLE => reader.read::<Handle>().map(Value::from),
        _ => Err(invalid(format!("an archive holds no value of the kind {kind}"))),
    }
}

/// Adds null, a bool, a number, a string, a vector, or a handle to an object or list. Any other kind is
/// `JC_ERROR_WRONG_KIND`. A handle does not keep its object: if it is zero or stale, the item is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_archive_write(archive: *mut jc_archive, value: jc_value) -> jc_status {
    use_archive(archive, |archive| {
        if matches!(value.kind, JC_LIST | JC_OBJECT | JC_NATIVE) {
            return Err(Error::new(ErrorKind::WrongKind, "an archive holds plain values, bytes and handles"));
        }
        let value = archive.home.gate().importer.value(value)?;
        archive.writer().map(|writer| _ = writer.write(value))
    })
}

/// Adds bytes, as one item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_archive_write_bytes(
    archive: *mut jc_archive,
    data: *const c_void,
    len: usize,
) -> jc_status {
    use_archive(archive, |archive| {
        let data = bytes(data.cast(), len, "data")?;
        archive.writer().map(|writer| _ = writer.write_bytes(data))
    })
}

/// Reads the next item as a value of this kind, or with `JC_NULL` of the kind that it has. An object that is gone reads
/// as the zero `JC_HANDLE`. `JC_ERROR_WRONG_KIND` for another kind, and `JC_ERROR_NOT_FOUND` past the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_archive_read(archive: *mut jc_archive, kind: jc_kind, out: *mut jc_value) -> jc_status {
    use_archive(archive, |archive| output(out, || read(archive.reader()?, kind).map(|value| archive.keep.value(value))))
}

/// Reads the next item, which has to be bytes. It fails as `jc_archive_read` does. With no bytes, `*out` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_archive_read_bytes(
    archive: *mut jc_archive,
    out: *mut *const c_void,
    len: *mut usize,
) -> jc_status {
    use_archive(archive, |archive| {
        let (out, len) = (Out::new(out, "out")?, Out::new(len, "len")?);
        let (data, count) = archive.reader()?.read_bytes().map(|bytes| archive.keep.bytes(bytes))?;
        out.set(data);
        len.set(count);
        Ok(())
    })
}

/// Whether no item is left to read. A type that has gained items asks this, to load its older saves.
/// It is true for null, and in a `save` hook.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_archive_is_at_end(archive: *const jc_archive) -> bool {
    match archive.as_ref().map(|archive| &archive.side) {
        Some(Side::Reader(reader)) => (**reader).is_at_end(),
        _ => true,
    }
}
