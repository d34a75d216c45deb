//! Where a world's time and memory go.

use std::sync::Arc;

use jc_core::{Zone, ZoneKind, ZoneWork};

use crate::World;

/// What [`World::memory`] is made of, in bytes.
///
/// ```
/// let world = jc_runtime::World::new();
/// let used: jc_runtime::MemoryUse = world.memory_use();
/// assert_eq!(used.definitions + used.game, world.memory());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// The files that have been read: their definitions, their compiled methods and what is kept of their text.
    pub definitions: usize,
    /// Live objects and their values, subscriptions, waits, timers and components.
    pub game: usize,
}

impl World {
    /// About how much of its memory the files take, and how much the game. It is quick enough to ask on every frame.
    ///
    /// ```
    /// # let mut world = jc_runtime::World::new();
    /// let before = world.memory_use();
    /// world.create("x".repeat(5000))?;
    /// assert!(world.memory_use().game > before.game + 5000);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn memory_use(&self) -> MemoryUse {
        let definitions = self.0.tree.definition_bytes();
        MemoryUse { definitions, game: self.memory() - definitions }
    }

    #[inline(always)]
    pub(crate) fn zone<T>(&mut self, kind: ZoneKind, name: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        self.0.zone(kind, name, |world| work(Self::wrap(world)))
    }

    /// Has `profiler` run the work of each [`Zone`]: frames and their phases, methods, tasks, subsystems, files and saves.
    /// It replaces an earlier one, and makes no difference to the game.
    ///
    /// Zones nest, so it is entered again while it runs. A guard that it holds around `work.run()` is all that `tracing`,
    /// Tracy or `puffin` need.
    ///
    /// ```
    /// # use jc_runtime::{Source, World, ZoneKind};
    /// # let mut world = World::new();
    /// let (sender, times) = std::sync::mpsc::channel();
    /// world.on_zone(move |zone, work| {
    ///     let start = std::time::Instant::now();
    ///     work.run();
    ///     sender.send((zone.clone(), start.elapsed())).ok();
    /// });
    /// world.mount(Source::texts([("main.json", r#"{ "think": ["=on CLOCK/tick"] }"#)]))?;
    /// world.start_game("main")?;
    /// world.frame(1.0 / 60.0)?;
    ///
    /// let (think, _time) = times.try_iter().find(|(zone, _)| zone.kind == ZoneKind::Method).unwrap();
    /// assert_eq!((&*think.name, &*think.file, think.line), ("think", "main.json", 1));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn on_zone(&mut self, profiler: impl Fn(&Zone, ZoneWork<'_>) + Send + Sync + 'static) {
        self.0.set_profiler(Some(Arc::new(profiler)));
    }

    /// Takes the profiler away. It is dropped once the zones that it is running have ended.
    ///
    /// ```
    /// # let mut world = jc_runtime::World::new();
    /// let (sender, zones) = std::sync::mpsc::channel();
    /// world.on_zone(move |zone, _| sender.send(zone.clone()).unwrap());
    /// world.stop_profiling();
    /// world.frame(1.0 / 60.0)?;
    /// assert!(zones.recv().is_err());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn stop_profiling(&mut self) {
        self.0.set_profiler(None);
    }
}
