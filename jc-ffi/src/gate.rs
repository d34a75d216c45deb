//! The gate: the only way from a host's pointer to the world.
//!
//! A host stores its `jc_world*` and uses it inside callbacks, while Rust frames further down hold `&mut World`. So the
//! pointer is never to the world itself. An export takes the current borrow out of the gate and puts it back when it is
//! done, and a callback that is given the world lends its own borrow to the gate meanwhile. A hook that may only
//! look lends a view, which the exports that read can use. Any other code of the host's finds the gate empty.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;
use std::sync::Arc;

use jc_runtime::{Error, ErrorKind, Result, View, World};

use crate::export::Shelves;
use crate::import::Importer;
use crate::message::LastError;
use crate::status::{JC_ERROR_BUSY, JC_ERROR_INVALID, JC_ERROR_PANIC, JC_OK, jc_status, status_of};

/// One game: its files, its live objects, and all that is under way in it.
pub struct jc_world {
    /// The borrow that the next export may use.
    lent: Cell<Option<NonNull<World>>>,
    /// What the next export may use if it only looks. At most one of the two is set.
    shown: Cell<Option<NonNull<View>>>,
    /// The allocation. Only `close` uses this pointer: all others derive from the one that began in `lent`.
    owned: NonNull<World>,
    /// How many callbacks that were lent the world are running.
    callbacks: Cell<u32>,
    /// Set by all that a callback can do but read with success: using the world, failing, and replying.
    stirred: Cell<bool>,
    /// What the panic said. The gate of a poisoned world stays empty.
    poison: RefCell<Option<String>>,
    pub(crate) last_error: LastError,
    pub(crate) shelves: Shelves,
    pub(crate) importer: Arc<Importer>,
}

/// Runs the body of an export on the world, and turns how it came out into a status.
#[inline(always)]
pub(crate) unsafe fn enter(gate: *mut jc_world, body: impl FnOnce(&mut World, &jc_world) -> Result<()>) -> jc_status {
    let Some(gate) = gate.as_ref() else { return JC_ERROR_INVALID };
    let Some(mut world) = gate.lent.replace(None) else {
        // It may own a callback, whose destructor must not have the last word on the error.
        drop(body);
        return gate.refuse();
    };
    let run = || body(world.as_mut(), gate).map_or_else(|error| gate.fail(error), |()| JC_OK);
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(status) => {
            gate.lent.set(Some(world));
            gate.stir();
            status
        }
        Err(panic) => gate.poison(&*panic),
    }
}

/// The same, for an export that only looks.
#[inline(always)]
pub(crate) unsafe fn look(gate: *mut jc_world, body: impl FnOnce(&mut View, &jc_world) -> Result<()>) -> jc_status {
    let Some(gate) = gate.as_ref() else { return JC_ERROR_INVALID };
    let lent = gate.lent.replace(None);
    let Some(mut view) = lent.map(|mut world| world.as_mut().view().into()).or_else(|| gate.shown.take()) else {
        return gate.refuse();
    };
    let run = || body(view.as_mut(), gate).map_or_else(|error| gate.fail(error), |()| JC_OK);
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(status) => {
            if lent.is_some() {
                gate.lent.set(lent)
            } else {
                gate.shown.set(Some(view))
            }
            status
        }
        Err(panic) => gate.poison(&*panic),
    }
}

/// Runs `body`, which changes nothing and runs no code of the host's, so the world can stay in the gate.
/// With `None`, for whatever reason, the export starts again by `look`.
#[inline(always)]
pub(crate) unsafe fn glance<T>(gate: *mut jc_world, body: impl FnOnce(&View) -> Option<T>) -> Option<T> {
    let view = gate.as_ref()?.lent.get()?.as_mut().view();
    catch_unwind(AssertUnwindSafe(|| body(view))).ok()?
}

/// Runs the body of an export that has no world to leave a message on.
pub(crate) fn guard(body: impl FnOnce() -> Result<()>) -> jc_status {
    let run = || body().map_or_else(|error| status_of(&error), |()| JC_OK);
    catch_unwind(AssertUnwindSafe(run)).unwrap_or(JC_ERROR_PANIC)
}

/// Frees what the host was given by `Box::into_raw`, unless it is null.
pub(crate) unsafe fn free<T>(pointer: *mut T) {
    guard(|| {
        drop(NonNull::new(pointer).map(|pointer| Box::from_raw(pointer.as_ptr())));
        Ok(())
    });
}

impl jc_world {
    pub(crate) fn open(world: World, importer: Importer) -> *mut Self {
        let owned = NonNull::from(Box::leak(Box::new(world)));
        Box::into_raw(Box::new(Self {
            lent: Cell::new(Some(owned)),
            shown: Cell::new(None),
            owned,
            callbacks: Cell::new(0),
            stirred: Cell::new(false),
            poison: RefCell::new(None),
            last_error: LastError::default(),
            shelves: Shelves::default(),
            importer: Arc::new(importer),
        }))
    }

    pub(crate) unsafe fn close(pointer: *mut Self) -> jc_status {
        let Some(gate) = pointer.as_ref() else { return JC_ERROR_INVALID };
        if gate.callbacks.get() > 0 || gate.lent.take().is_none() && gate.poison.take().is_none() {
            return gate.busy("a world cannot be freed inside a callback, or while a scene has it");
        }
        // Destructors and hooks run now, and may knock at the gate, so that goes last.
        let status = guard(|| {
            gate.shelves.clear();
            drop(Box::from_raw(gate.owned.as_ptr()));
            gate.importer.forget_types();
            Ok(())
        });
        free(pointer);
        status
    }

    /// Runs one of the host's callbacks, whose calls then go through `world`.
    pub(crate) fn lend<T>(&self, world: &mut World, callback: impl FnOnce() -> T) -> T {
        self.lent.set(Some(world.into()));
        self.call_out(callback)
    }

    /// Runs `callbacks`, which lends the world to several of the host's in turn.
    #[inline(always)]
    pub(crate) fn lend_in_turn<T>(&self, callbacks: impl FnOnce(Loan<'_>) -> T) -> T {
        self.call_out(
            #[inline(always)]
            || callbacks(Loan(self)),
        )
    }

    /// Runs one of the host's hooks, which can then only look.
    pub(crate) fn show<T>(&self, view: &mut View, hook: impl FnOnce() -> T) -> T {
        self.shown.set(Some(view.into()));
        self.call_out(hook)
    }

    #[inline(always)]
    fn call_out<T>(&self, callback: impl FnOnce() -> T) -> T {
        self.callbacks.set(self.callbacks.get() + 1);
        let result = callback();
        self.callbacks.set(self.callbacks.get() - 1);
        self.lent.set(None);
        self.shown.set(None);
        // A panic was stopped short of the host's frames. Now that they have returned, it goes on to the next export
        // down, so that no script runs on in a broken world. Until then the world is busy, and cannot be freed.
        if self.is_poisoned() {
            self.pass_panic_on();
        }
        result
    }

    #[inline(always)]
    fn is_poisoned(&self) -> bool {
        // SAFETY: the reference ends here.
        unsafe { self.poison.try_borrow_unguarded() }.is_ok_and(Option::is_some)
    }

    #[cold]
    fn pass_panic_on(&self) -> ! {
        resume_unwind(Box::new(self.poison.take().unwrap_or_default()))
    }

    #[inline(always)]
    pub(crate) fn stir(&self) {
        self.stirred.set(true);
    }

    /// Runs `work`, which may call the host's hooks, with the gate empty.
    pub(crate) fn shut<T>(&self, work: impl FnOnce() -> T) -> T {
        let (lent, shown) = (self.lent.take(), self.shown.take());
        let result = work();
        self.lent.set(lent);
        self.shown.set(shown);
        result
    }

    /// Fails where the borrow at the gate is a callback's, and not the whole world.
    pub(crate) fn refuse_in_callback(&self, message: &str) -> Result<()> {
        if self.callbacks.get() > 0 { Err(Error::new(ErrorKind::Busy, message)) } else { Ok(()) }
    }

    /// Moves the world out, for a scene. The gate stays empty meanwhile, but for what is lent to it.
    /// Only straight after an export that has succeeded outside any callback.
    pub(crate) unsafe fn send_away(&self) -> (World, Away) {
        let mut place = self.lent.take().expect("the export has put it back");
        (std::mem::take(place.as_mut()), Away { home: Home::of(self), place })
    }

    #[cold]
    fn fail(&self, error: Error) -> jc_status {
        self.stir();
        self.last_error.set(status_of(&error), error)
    }

    #[cold]
    fn busy(&self, message: &str) -> jc_status {
        self.stir();
        self.last_error.set(JC_ERROR_BUSY, Error::new(ErrorKind::Busy, message))
    }

    #[cold]
    fn refuse(&self) -> jc_status {
        self.stir();
        match &*self.poison.borrow() {
            Some(message) => {
                let error = Error::new(ErrorKind::Invalid, format!("a bug in JC has poisoned this world: {message}"));
                self.last_error.set(JC_ERROR_PANIC, error)
            }
            None if self.shown.get().is_some() => self.busy("an `attach` hook can only read the world"),
            None => self.busy(
                "the world cannot be used from a destructor, a sink, a profiler, a file reader, a hook, a form or a clock, \
                 or while a scene has it",
            ),
        }
    }

    #[cold]
    fn poison(&self, panic: &(dyn Any + Send)) -> jc_status {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        self.poison.replace(Some(message.unwrap_or("a panic").to_owned()));
        self.refuse()
    }
}

/// The right to lend the world, while the gate counts a callback as running.
pub(crate) struct Loan<'a>(&'a jc_world);

impl Loan<'_> {
    /// From now on the host's calls go through `world`, until the lender next uses that.
    #[inline(always)]
    pub fn begin(&self, world: &mut World) {
        self.0.lent.set(Some(world.into()));
        self.0.stirred.set(false);
    }

    /// Whether the host has done anything but read since then.
    #[inline(always)]
    pub fn is_stirred(&self) -> bool {
        self.0.stirred.get()
    }

    /// Takes the world back. If it has been poisoned this gives false, and nothing more may be run.
    #[inline(always)]
    pub fn end(&self) -> bool {
        self.0.lent.replace(None).is_some()
    }
}

/// The gate, as a callback that its world owns remembers it.
#[derive(Clone, Copy)]
pub(crate) struct Home(NonNull<jc_world>);

// SAFETY: it is only followed by code that the world runs, and the gate goes from thread to thread with the world.
unsafe impl Send for Home {}
// SAFETY: as above.
unsafe impl Sync for Home {}

impl Home {
    pub fn of(gate: &jc_world) -> Self {
        Self(gate.into())
    }

    /// Only for code that the world runs, which the gate outlives.
    #[inline(always)]
    pub unsafe fn gate(&self) -> &jc_world {
        self.0.as_ref()
    }
}

/// The right to put a world back behind its gate, which is busy and cannot be closed until then.
pub(crate) struct Away {
    home: Home,
    place: NonNull<World>,
}

impl Away {
    pub fn home(&self) -> Home {
        self.home
    }

    /// With an error, the world was lost to a panic.
    pub unsafe fn bring_back(mut self, world: Result<World>) {
        let gate = self.home.gate();
        match world {
            Ok(world) => {
                *self.place.as_mut() = world;
                gate.lent.set(Some(self.place));
            }
            Err(error) => _ = gate.poison.replace(Some(error.message().to_owned())),
        }
    }
}

/// A gate for callbacks that belong to no world of the host's, which has no pointer to it. Their owner runs one at a time.
pub(crate) struct OwnGate(Home);

impl OwnGate {
    pub fn open() -> (Home, Option<Self>) {
        let gate = jc_world::open(World::new(), Importer::new(jc_runtime::Limits::default().nesting));
        let home = Home(NonNull::new(gate).expect("it has just been allocated"));
        (home, Some(Self(home)))
    }
}

impl Drop for OwnGate {
    fn drop(&mut self) {
        // SAFETY: `open` made it, and nothing else closes it.
        unsafe { jc_world::close(self.0.0.as_ptr()) };
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;
    use std::ptr::from_ref;

    use super::*;
    use crate::message::jc_error_text;
    use crate::time::jc_frame;

    fn open() -> *mut jc_world {
        jc_world::open(World::new(), Importer::new(8))
    }

    #[test]
    fn a_panic_poisons_its_own_world_only() {
        let (broken, other) = (open(), open());
        // SAFETY: both worlds are open until the last two lines.
        unsafe {
            assert_eq!(enter(broken, |_, _| panic!("on purpose")), JC_ERROR_PANIC);
            assert_eq!(jc_frame(broken, 1.0), JC_ERROR_PANIC);
            assert!(CStr::from_ptr(jc_error_text(broken)).to_str().unwrap().ends_with("on purpose"));
            assert_eq!(jc_frame(other, 1.0), JC_OK);
            assert_eq!(jc_world::close(broken), JC_OK);
            assert_eq!(jc_world::close(other), JC_OK);
        }
    }

    #[test]
    fn a_panic_under_a_callback_spares_the_host_and_ends_the_outer_call() {
        let (pointer, mut seen, mut ran_on) = (open(), Vec::new(), false);
        // SAFETY: the world is open until the last line.
        unsafe {
            let status = enter(pointer, |world, gate| {
                gate.lend(world, || {
                    let stored = from_ref(gate).cast_mut();
                    seen.push(enter(stored, |_, _| panic!("on purpose")));
                    seen.push(enter(stored, |_, _| Ok(())));
                    seen.push(jc_world::close(stored));
                });
                ran_on = true;
                Ok(())
            });
            assert_eq!((status, ran_on), (JC_ERROR_PANIC, false));
            assert_eq!(seen, [JC_ERROR_PANIC, JC_ERROR_PANIC, JC_ERROR_BUSY]);
            assert_eq!(jc_world::close(pointer), JC_OK);
        }
    }
}
