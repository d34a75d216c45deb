//! The loops of a scene's threads.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use jc_core::{Error, ErrorKind, Result};
use jc_scene::threads::{Pace, Phase, Time};
use jc_sched::Clock;

use super::SceneOptions;
use super::part::Part;
use super::shared::Shared;

/// A clock's sleep cannot be cut short, so this is how long a stop may go unnoticed.
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

/// That of a main thread on Linux, for which the world's limits on depth are chosen. Only what is used takes memory.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    /// The scene that this thread works for. It is only compared. Asking `thread::current` instead would leave memory
    /// behind on a C host's main thread, which its leak checker reports.
    static SCENE: Cell<*const Shared> = const { Cell::new(std::ptr::null()) };
}

/// Whether this thread is one of that scene's.
pub(super) fn is_own(shared: &Arc<Shared>) -> bool {
    SCENE.get() == Arc::as_ptr(shared)
}

fn spawn(name: &str, shared: Arc<Shared>, work: impl FnOnce(&Shared) + Send + 'static) -> Result<JoinHandle<()>> {
    let body = move || {
        SCENE.set(Arc::as_ptr(&shared));
        work(&shared);
        SCENE.set(std::ptr::null());
    };
    let thread = Builder::new().name(format!("jc {}", name.replace('\0', ""))).stack_size(STACK_BYTES).spawn(body);
    thread.map_err(|why| Error::new(ErrorKind::Limit, format!("cannot start a thread for `{name}`: {why}")))
}

/// Sleeps until a turn is due, and takes it. `None` if the scene stops first.
fn next_turn(shared: &Shared, clock: &mut dyn Clock, pace: &mut Pace, most: u32) -> Option<(Time, u64)> {
    while shared.is_running.load(Ordering::Acquire) {
        let now = clock.now().into();
        match pace.wait(now) {
            Some(wait) => clock.sleep(wait.min(LONGEST_SLEEP)),
            None => return pace.take(now, most),
        }
    }
    None
}

/// The model's thread, which stops the scene after `steps`.
pub(super) fn model(
    shared: Arc<Shared>,
    mut clock: Box<dyn Clock>,
    options: SceneOptions,
    steps: u64,
) -> Result<JoinHandle<()>> {
    spawn("model", shared, move |shared| {
        // The clock is the host's code too, and may panic.
        shared.guard(&shared.meter, || {
            let mut pace = options.pace.starting(clock.now().into(), 1);
            for _ in 0..steps {
                let Some((due, skipped)) = next_turn(shared, &mut *clock, &mut pace, options.max_steps) else { break };
                let phase = Phase::Since(due.into(), pace.period().into());
                let step = || shared.with_model(|model| model.step(&shared.queue, pace.seconds(), phase));
                shared.turn(&shared.meter, &mut *clock, skipped, step);
            }
            Ok(())
        });
        shared.exchange.set_phase(Phase::At(1.0));
        shared.is_running.store(false, Ordering::Release);
    })
}

/// A controller's or a view's. It has no use for a turn that is past, so it never catches up.
pub(super) fn part(
    shared: Arc<Shared>,
    mut clock: Box<dyn Clock>,
    part: Arc<Part>,
    pace: Pace,
) -> Result<JoinHandle<()>> {
    spawn(&part.meter.read().name, shared, move |shared| {
        shared.guard(&part.meter, || {
            let mut pace = pace.starting(clock.now().into(), 0);
            while let Some((_, skipped)) = next_turn(shared, &mut *clock, &mut pace, 1) {
                shared.turn(&part.meter, &mut *clock, skipped, || part.turn());
            }
            Ok(())
        });
    })
}
