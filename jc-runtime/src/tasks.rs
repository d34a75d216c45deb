//! Background tasks. A task is an object, so making one and reading its progress need nothing here.

use jc_core::{Error, ErrorKind, Handle, Intent, Result};
use jc_sched::{Budget, Clock, Live, SystemClock};

use crate::World;
use crate::path::node_of;
use crate::record::Verb;

/// A few milliseconds of a script at most, and the same on every machine.
pub(crate) const DEFAULT_BUDGET: Budget = Budget::Steps(50_000);

impl World {
    /// Sets what [`World::frame`] gives to tasks at its end: 50,000 steps at first. A time is counted from the start of
    /// that call, so tasks get what the frame has left of it. With `None`, they run only in [`World::run_tasks`].
    ///
    /// ```
    /// # use jc_runtime::{Budget, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "bake": { "=": "task", "run": ["=fn", "42"] } }"#)?;
    /// world.set_task_budget(None);
    /// world.frame(0.1)?;
    /// assert_ne!(world.get_str(game, "bake/status")?, "done");
    /// world.set_task_budget(Budget::Steps(10_000));
    /// world.frame(0.1)?;
    /// assert_eq!(world.get_str(game, "bake/status")?, "done");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn set_task_budget(&mut self, budget: impl Into<Option<Budget>>) {
        self.host().task_budget = budget.into();
    }

    /// Gives tasks `budget` now, between two frames.
    ///
    /// A slice is not begun if the task's recent ones say that it will not fit. But once a task has been passed over in
    /// four such calls or frames in a row, the one that has waited longest gets one slice whatever the budget.
    ///
    /// ```
    /// # use jc_runtime::{Budget, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "bake": { "=": "task", "run": ["=fn", "6 7 *"] } }"#)?;
    /// world.run_tasks(Budget::Steps(10_000))?;
    /// assert_eq!(world.get::<i64>(game, "bake/result")?, 42);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn run_tasks(&mut self, budget: Budget) -> Result<()> {
        self.check_budget(Some(budget))?;
        if self.is_halted() {
            return self.0.between_entries("running tasks");
        }
        if self.is_taped() {
            return self.taped_tasks(budget);
        }
        jc_sched::run_tasks(&mut self.0, budget, &mut Live::default())
    }

    /// The tasks that have been started and have not ended, in the order started.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "bake": { "=": "task", "run": ["=fn", "42"] } }"#)?;
    /// assert_eq!(world.tasks(), [world.handle(game, "bake")?]);
    /// world.frame(0.1)?;
    /// assert!(world.tasks().is_empty());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn tasks(&mut self) -> Vec<Handle> {
        jc_sched::tasks(&self.0).into_iter().map(|task| self.0.handle(task)).collect()
    }

    /// Cancels a task. Returns false if it has ended, or has not been started.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "bake": { "=": "task", "run": ["=fn", "42"] } }"#)?;
    /// let bake = world.handle(game, "bake")?;
    /// assert!(world.cancel_task(bake)?);
    /// assert_eq!(world.get_str(bake, "status")?, "cancelled");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn cancel_task(&mut self, task: Handle) -> Result<bool> {
        if self.is_taped() {
            return self.taped(Verb::CancelTask, &[task], ());
        }
        self.0.entry(|world| node_of(world, task, Intent::Use).and_then(|task| jc_sched::cancel_task(world, task)))
    }

    /// Has [`Budget::Time`] and [`World::run_loop`] use `clock`, in place of the system's.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use jc_runtime::{Clock, Game, LoopOptions, Result, World};
    /// # let mut world = World::new();
    /// # #[derive(Clone, Default)] struct FakeClock(Duration);
    /// # impl Clock for FakeClock {
    /// #   fn now(&mut self) -> Duration { self.0 }
    /// #   fn sleep(&mut self, time: Duration) { self.0 += time }
    /// # }
    /// # struct Frames(std::ops::Range<u32>);
    /// # impl Game for Frames {
    /// #   fn pump(&mut self, _: &mut World) -> Result<bool> { Ok(self.0.next().is_some()) }
    /// # }
    /// # let game = world.start_json("{}")?;
    /// // A `FakeClock` only adds up what it is told to sleep, so a minute passes at once.
    /// world.set_clock(FakeClock::default());
    /// world.run_loop(&LoopOptions::default(), &mut Frames(0..3600))?;
    /// assert_eq!(world.now(game)?.round(), 60.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn set_clock(&mut self, clock: impl Clock + 'static) {
        *jc_sched::clock(&mut self.0) = Box::new(clock);
        self.host().has_set_clock = true;
    }

    /// Fails if there is no clock for `what`, which would wait for ever for time to pass.
    pub(crate) fn check_clock(&mut self, what: &str) -> Result<()> {
        if SystemClock::EXISTS || self.host().has_set_clock {
            return Ok(());
        }
        let error = Error::new(ErrorKind::Invalid, format!("{what} needs a clock, and this platform has none"));
        Err(error.with_help("give the world one with `set_clock`"))
    }

    pub(crate) fn check_budget(&mut self, budget: Option<Budget>) -> Result<()> {
        if let Some(Budget::Time(_)) = budget { self.check_clock("a budget of time") } else { Ok(()) }
    }
}
