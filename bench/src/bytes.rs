//! Counting the bytes that a side has from the allocator, spare capacity included. Lua's come from it too.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use crate::Result;

thread_local! {
    /// `None` in the rows that are timed, which then pay for one branch.
    static HELD: Cell<Option<isize>> = const { Cell::new(None) };
}

fn count(change: isize) {
    if let Some(held) = HELD.get() {
        HELD.set(Some(held + change));
    }
}

struct Counting;

// SAFETY: each function passes its caller's promise on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub struct Kept {
    bytes: isize,
    checksum: f64,
}

/// The bytes that `work` leaves allocated. It returns its checksum, and whatever has to be alive to be counted.
pub fn kept<T>(work: impl FnOnce() -> Result<(f64, T)>) -> Result<Kept> {
    HELD.set(Some(0));
    let done = work();
    let bytes = HELD.take().filter(|bytes| *bytes > 0);
    Ok(Kept { checksum: done?.0, bytes: bytes.ok_or("the allocator saw nothing")? })
}

/// Prints a row, in bytes for each of `items`. They are the same in every run, so one is enough.
pub fn compare(row: &str, items: usize, ours: Kept, peer: Kept, peer_name: &str) -> Result<()> {
    let (our_sum, peer_sum) = (ours.checksum, peer.checksum);
    if our_sum != peer_sum {
        return Err(format!("{row}: the checksums differ: ours is {our_sum}, and the peer's {peer_sum}").into());
    }
    let [ours, peer] = [ours, peer].map(|kept| kept.bytes as f64 / items as f64);
    let ratio = peer / ours;
    println!(
        r#"{{"row": "{row}", "unit": "bytes", "ours": {ours:.1}, "peer": {peer:.1}, "peer_name": "{peer_name}", "ratio": {ratio:.2}}}"#
    );
    Ok(())
}
