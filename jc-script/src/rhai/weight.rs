//! What Rhai's own strings, arrays and maps cost.
//!
//! Rhai copies, compares and frees these whole and by recursion, and counts that as one operation. So each is weighed
//! when its variable is used and when it is made. That bounds its size and depth, and makes the budget bound the time
//! and the memory of them all.

use jc_core::{Error, ErrorKind, Result};
use rhai::{Array, Dynamic, FnPtr, ImmutableString, Map};

use super::value::Held;

/// The most bytes in one value.
pub(super) const MOST: usize = 1 << 20;
const MOST_TEXT: usize = 1 << 16;
const DEEPEST: usize = 32;

/// Weights become steps, which decide where a task's slice ends. So none is a size that differs between platforms.
pub(super) const ITEM: usize = 16;
const _: () = assert!(size_of::<Dynamic>() <= ITEM);
/// The least for a native value, which hides the width of the pointers in all but the largest types.
pub(super) const NATIVE: usize = 256;
/// A B-tree takes a whole node for its first entry.
const MAP: usize = 512;
const ENTRY: usize = 96;
const BOXED: usize = 48;

/// A copy may be kept, so the default budget has to pay for less than the default memory limit.
pub(super) const COPIED_PER_STEP: usize = 16;
pub(super) const USED_PER_STEP: usize = 128;
/// Rhai's functions go through a string one character at a time.
const TEXT_PER_STEP: usize = 8;

pub(super) fn within_limit(bytes: usize) -> Result<usize> {
    within(bytes, MOST, "a value")
}

fn within(bytes: usize, most: usize, what: &str) -> Result<usize> {
    if bytes <= most {
        return Ok(bytes);
    }
    let error = Error::new(ErrorKind::Limit, format!("{what} in Rhai passes the limit of {most} bytes"));
    Err(error.with_help("keep large data in the tree"))
}

/// The steps for `value`, at `per_step` bytes each unless it is a string.
#[inline]
pub(super) fn steps(value: &Dynamic, per_step: usize) -> Result<usize> {
    Ok(weigh(value)? / if value.is_string() { TEXT_PER_STEP } else { per_step })
}

/// The steps for a string of `bytes`, which a function of Rhai's may be about to go through.
pub(super) fn steps_for_text(bytes: usize) -> Result<usize> {
    Ok(within(bytes, MOST_TEXT, "a string")? / TEXT_PER_STEP)
}

/// About how many bytes `value` owns.
#[inline]
pub(super) fn weigh(value: &Dynamic) -> Result<usize> {
    if value.is_int() || value.is_float() { Ok(0) } else { weigh_at(value, 0) }
}

fn weigh_at(value: &Dynamic, depth: usize) -> Result<usize> {
    if value.is_int() || value.is_float() || value.is_bool() {
        Ok(0)
    } else if let Some(held) = value.read_lock::<Held>() {
        Ok(BOXED + held.bytes())
    } else if let Some(text) = value.read_lock::<ImmutableString>() {
        within(text.len(), MOST_TEXT, "a string").map(|bytes| BOXED + bytes)
    } else if let Some(items) = value.read_lock::<Array>() {
        sum(BOXED, items.iter().map(|item| (ITEM, item)), depth)
    } else if let Some(map) = value.read_lock::<Map>() {
        sum(MAP, map.iter().map(|(key, member)| (ENTRY + key.len(), member)), depth)
    } else if let Some(closure) = value.read_lock::<FnPtr>() {
        sum(BOXED, closure.iter_curry().map(|captured| (ITEM, captured)), depth)
    } else {
        Ok(0)
    }
}

fn sum<'a>(own: usize, mut parts: impl Iterator<Item = (usize, &'a Dynamic)>, depth: usize) -> Result<usize> {
    if depth == DEEPEST {
        return Err(Error::new(ErrorKind::Limit, format!("a value in Rhai passes the limit of {DEEPEST} levels")));
    }
    parts.try_fold(own, |bytes, (slot, part)| within_limit(bytes + slot + weigh_at(part, depth + 1)?))
}
