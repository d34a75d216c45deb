//! Lends the running method's frame, and with it the world, to the engine's callbacks, which have to be `'static`.
//!
//! Invariant: the pointer is null, or points to a frame that `lend` has borrowed exclusively and that nothing else is
//! using. `with` leaves null there while it uses the frame. A gate belongs to one world's engine, which runs only under
//! a `&mut World`, so two threads never use it at once: the pointer is atomic only because Rhai asks for `Sync`.
#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use super::frame::Frame;

#[derive(Clone, Default)]
pub(super) struct Gate(Arc<AtomicPtr<()>>);

/// Puts back what was in the gate, even if a host's callback panics.
struct Restore<'a>(&'a Gate, *mut ());

impl Drop for Restore<'_> {
    fn drop(&mut self) {
        self.0.0.store(self.1, Relaxed);
    }
}

impl Gate {
    fn replace(&self, pointer: *mut ()) -> Restore<'_> {
        let before = self.0.load(Relaxed);
        self.0.store(pointer, Relaxed);
        Restore(self, before)
    }

    /// Lets `with` reach `frame` while `body` runs.
    pub fn lend<T>(&self, frame: &mut Frame<'_>, body: impl FnOnce() -> T) -> T {
        let _restore = self.replace(std::ptr::from_mut(frame).cast());
        body()
    }

    /// Runs `body` on the frame that is lent. `body` may run other methods, but not the Rhai code of this one.
    pub fn with<T>(&self, body: impl FnOnce(&mut Frame<'_>) -> T) -> T {
        let restore = self.replace(null_mut());
        // SAFETY: by the invariant the frame is live and unused. `body` has to accept any lifetime for it, so it can
        // neither keep a borrow of the frame nor store a shorter one in it.
        let frame = unsafe { restore.1.cast::<Frame<'_>>().as_mut() };
        body(frame.expect("the engine calls back only while a method runs"))
    }
}
