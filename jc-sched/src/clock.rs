//! The wall clock. It is never game state: only task budgets and the game loop read it.

use std::sync::{Arc, OnceLock};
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

/// The system's monotonic clock, from its first reading. Its clones tell the same time.
///
/// Where there is none it stands still, since the standard library would panic. What needs time to pass checks
/// [`SystemClock::EXISTS`] first.
#[derive(Clone, Debug, Default)]
pub struct SystemClock(Arc<OnceLock<Instant>>);

impl SystemClock {
    /// Whether this platform has a clock. WebAssembly with no operating system has none.
    pub const EXISTS: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));
}

impl Clock for SystemClock {
    fn now(&mut self) -> Duration {
        if Self::EXISTS { self.0.get_or_init(Instant::now).elapsed() } else { Duration::ZERO }
    }

    fn sleep(&mut self, time: Duration) {
        if Self::EXISTS {
            std::thread::sleep(time);
        }
    }
}
