//! The checks on what the host points at. `what` names the parameter in an error.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use jc_runtime::{Error, Result};

use crate::status::invalid;

#[cold]
pub(crate) fn null(what: &str) -> Error {
    invalid(format!("`{what}` is null"))
}

/// Where an output goes. It is checked before the work is done, and written after.
pub(crate) struct Out<T>(NonNull<T>);

impl<T> Out<T> {
    #[inline(always)]
    pub unsafe fn new(pointer: *mut T, what: &str) -> Result<Self> {
        NonNull::new(pointer).map(Self).ok_or_else(|| null(what))
    }

    #[inline(always)]
    pub unsafe fn set(self, value: T) {
        self.0.write(value);
    }
}

/// Does `work` and writes its result to `out`, unless that is null, which is an error.
#[inline(always)]
pub(crate) unsafe fn output<T>(out: *mut T, work: impl FnOnce() -> Result<T>) -> Result<()> {
    let out = Out::new(out, "out")?;
    work().map(|value| out.set(value))
}

/// The same, for an output that is an array and its length.
pub(crate) unsafe fn output_array<T>(
    out: *mut *const T,
    count: *mut usize,
    work: impl FnOnce() -> Result<(*const T, usize)>,
) -> Result<()> {
    let (out, count) = (Out::new(out, "out")?, Out::new(count, "count")?);
    work().map(|(items, len)| {
        out.set(items);
        count.set(len);
    })
}

/// Writes an output that the host may decline.
#[inline(always)]
pub(crate) unsafe fn offer<T>(out: *mut T, value: T) {
    if !out.is_null() {
        out.write(value);
    }
}

#[inline(always)]
pub(crate) fn check_array<T>(items: *const T, count: usize, what: &str) -> Result<()> {
    match count {
        0 => Ok(()),
        _ if items.is_null() => Err(null(what)),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(too_long(what)),
        _ => Ok(()),
    }
}

#[cold]
fn too_long(what: &str) -> Error {
    invalid(format!("`{what}` is longer than any array can be"))
}

/// The items of an array. Each is read when it is reached, since a callback may write to the array meanwhile.
#[inline(always)]
pub(crate) unsafe fn array<T: Copy>(
    items: *const T,
    count: usize,
    what: &str,
) -> Result<impl Iterator<Item = T> + Clone + use<T>> {
    check_array(items, count, what).map(|()| (0..count).map(move |index| items.add(index).read()))
}

#[inline]
pub(crate) unsafe fn bytes<'a>(data: *const c_char, len: usize, what: &str) -> Result<&'a [u8]> {
    check_array(data, len, what)?;
    Ok(if len == 0 { &[] } else { std::slice::from_raw_parts(data.cast(), len) })
}

#[inline]
pub(crate) fn utf8<'a>(bytes: &'a [u8], what: &str) -> Result<&'a str> {
    std::str::from_utf8(bytes).map_err(|_| invalid(format!("`{what}` is not UTF-8")))
}

/// Text that ends at a NUL.
pub(crate) unsafe fn text<'a>(data: *const c_char, what: &str) -> Result<&'a str> {
    if data.is_null() { Err(null(what)) } else { utf8(CStr::from_ptr(data).to_bytes(), what) }
}

/// The size that a struct begins with.
unsafe fn own_size<T>(pointer: *const T, what: &str) -> Result<usize> {
    const LARGEST: usize = 4096;
    if pointer.is_null() {
        return Err(null(what));
    }
    let size = pointer.cast::<usize>().read();
    if size == 0 || size > LARGEST || !size.is_multiple_of(size_of::<usize>()) {
        return Err(invalid(format!("the `size` of `{what}` is {size}")).with_help("set it to the `sizeof` the struct"));
    }
    Ok(size)
}

/// Fills a struct that begins with its own size, and leaves that be. What only the host's version has becomes zero.
pub(crate) unsafe fn output_sized<T: Copy>(out: *mut T, value: T, what: &str) -> Result<()> {
    let size = own_size(out, what)?;
    out.cast::<u8>().write_bytes(0, size);
    out.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), size.min(size_of::<T>()));
    out.cast::<usize>().write(size);
    Ok(())
}

/// Reads a struct that begins with its own size as a `usize`, and for which all zeroes are the default.
///
/// An older host's struct is shorter, and a newer one's is longer, which is fine while it asks for nothing new.
pub(crate) unsafe fn sized<T: Copy>(pointer: *const T, what: &str) -> Result<T> {
    let size = own_size(pointer, what)?;
    let (known, mut value) = (size.min(size_of::<T>()), MaybeUninit::<T>::zeroed());
    if bytes(pointer.cast::<c_char>().add(known), size - known, what)?.iter().any(|byte| *byte != 0) {
        return Err(invalid(format!("`{what}` sets a field that this version of the library does not have")));
    }
    value.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(pointer.cast(), known);
    Ok(value.assume_init())
}
