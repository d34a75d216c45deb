//! The wall clock. It is never game state: only task budgets and the game loop read it.

use std::time::{Duration, Instant};

/// Real time, which a test or an engine can supply in place of the system's.
///
/// ```
/// # use std::time::Duration;
/// # use jc_runtime::{Clock, Scene, SceneOptions, World};
/// #[derive(Clone, Default)]
/// struct FakeClock(Duration);
/// impl Clock for FakeClock {
///     fn now(&mut self) -> Duration { self.0 }
///     fn sleep(&mut self, time: Duration) { self.0 += time }
/// }
/// let mut scene = Scene::with_clock(World::new(), SceneOptions::new(1.0)?, FakeClock::default());
/// scene.run(60)?;
/// assert_eq!(scene.viewer().read().0.time(), 60.0);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub trait Clock: Send {
    /// The time since any fixed moment.
    fn now(&mut self) -> Duration;

    /// Lets about this much time pass, without using the processor.
    fn sleep(&mut self, time: Duration);
}

/// The system's monotonic clock. It is not read until it is needed, since some platforms have none.
#[derive(Default)]
pub(crate) struct SystemClock(Option<Instant>);

impl Clock for SystemClock {
    fn now(&mut self) -> Duration {
        self.0.get_or_insert_with(Instant::now).elapsed()
    }

    fn sleep(&mut self, time: Duration) {
        std::thread::sleep(time);
    }
}
