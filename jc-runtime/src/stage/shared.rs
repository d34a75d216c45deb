//! What the threads of a scene have in common.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jc_core::{Error, ErrorKind, Result};
use jc_scene::threads::{Exchange, Queue, Timing};
use jc_sched::Clock;

use super::model::Model;

/// For a lock under which nothing can be left half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Meter(Mutex<Timing>);

impl Meter {
    pub fn new(name: &str) -> Self {
        let mut timing = Timing::default();
        name.clone_into(&mut timing.name);
        Self(Mutex::new(timing))
    }

    pub fn read(&self) -> Timing {
        lock(&self.0).clone()
    }
}

pub(super) struct Shared {
    /// Whoever has this has the world: the model for a step, or the host between two. A panic meanwhile poisons it.
    /// It is `None` once the host has taken the world back.
    model: Mutex<Option<Model>>,
    /// Held while waiting for `model`, so that a model that is late, and never sleeps, cannot keep the host out.
    turnstile: Mutex<()>,
    pub exchange: Arc<Exchange>,
    pub queue: Arc<Queue>,
    pub meter: Meter,
    pub is_running: AtomicBool,
    failure: Mutex<Option<Error>>,
}

fn broken() -> Error {
    Error::new(ErrorKind::Invalid, "a panic has left the scene's world half changed")
        .with_help("make a new scene, from a save")
}

fn message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    text.unwrap_or("it gave no message")
}

impl Shared {
    pub fn new(world: crate::World, queue: usize) -> Self {
        let exchange = Arc::<Exchange>::default();
        Self {
            model: Mutex::new(Some(Model::new(world, exchange.clone()))),
            turnstile: Mutex::new(()),
            exchange,
            queue: Arc::new(Queue::new(queue)),
            meter: Meter::new("model"),
            is_running: AtomicBool::new(false),
            failure: Mutex::new(None),
        }
    }

    pub fn with_model<T>(&self, work: impl FnOnce(&mut Model) -> Result<T>) -> Result<T> {
        let turn = lock(&self.turnstile);
        let mut model = self.model.lock().map_err(|_| broken())?;
        drop(turn);
        work(model.as_mut().ok_or_else(broken)?)
    }

    pub fn take_model(&self) -> Result<Model> {
        self.model.lock().map_err(|_| broken())?.take().ok_or_else(broken)
    }

    /// Runs and times one turn. An error or a panic stops the scene, and the first is kept. Returns whether it went
    /// well.
    pub fn turn(&self, meter: &Meter, clock: &mut dyn Clock, skipped: u64, work: impl FnOnce() -> Result<()>) -> bool {
        self.guard(meter, || {
            let start = clock.now();
            work()?;
            let (time, mut timing) = (clock.now().saturating_sub(start), lock(&meter.0));
            (timing.turns, timing.skipped) = (timing.turns + 1, timing.skipped.saturating_add(skipped));
            (timing.busy, timing.last, timing.longest) =
                (timing.busy.saturating_add(time), time, timing.longest.max(time));
            Ok(())
        })
    }

    /// The same, with no timing.
    pub fn guard(&self, meter: &Meter, work: impl FnOnce() -> Result<()>) -> bool {
        let error = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(())) => return true,
            Ok(Err(error)) => error.with_prefix(&format!("`{}` failed: ", meter.read().name)),
            Err(panic) => {
                Error::new(ErrorKind::Script, format!("`{}` panicked: {}", meter.read().name, message(&*panic)))
            }
        };
        lock(&self.failure).get_or_insert(error);
        self.is_running.store(false, Ordering::Release);
        false
    }

    pub fn failure(&self) -> Option<Error> {
        lock(&self.failure).clone()
    }

    pub fn take_failure(&self) -> Result<()> {
        lock(&self.failure).take().map_or(Ok(()), Err)
    }
}
