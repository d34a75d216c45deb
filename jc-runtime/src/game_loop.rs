//! A game loop, for a host that has none of its own.

use std::time::Duration;

use jc_core::{Error, ErrorKind, Result};
use jc_sched::Budget;

use crate::World;

/// What [`World::run_loop`] calls in each frame, in this order. An error from any of them ends the loop.
///
/// ```
/// # use jc_runtime::{Game, LoopOptions, Result, World};
/// struct Demo { updated: u32, drawn: u32 }
/// impl Game for Demo {
///     fn pump(&mut self, _: &mut World) -> Result<bool> { Ok(self.drawn < 3) }
///     fn update(&mut self, _: &mut World, _seconds: f64) -> Result<()> { Ok(self.updated += 1) }
///     fn render(&mut self, _: &mut World) -> Result<()> { Ok(self.drawn += 1) }
/// }
/// let mut demo = Demo { updated: 0, drawn: 0 };
/// World::new().run_loop(&LoopOptions::default(), &mut demo)?;
/// assert_eq!((demo.updated, demo.drawn), (3, 3));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub trait Game {
    /// Takes in the window's messages and the player's input. Returns false to end the loop.
    fn pump(&mut self, world: &mut World) -> Result<bool>;

    /// Runs after the world's own frame, which was `seconds` long. It is left out while the inspector has the game paused.
    fn update(&mut self, _world: &mut World, _seconds: f64) -> Result<()> {
        Ok(())
    }

    /// Draws the world.
    fn render(&mut self, _world: &mut World) -> Result<()> {
        Ok(())
    }
}

/// How [`World::run_loop`] keeps time. Start from the default and change what you need.
///
/// ```
/// # use std::time::Duration;
/// # use jc_runtime::{Game, LoopOptions, Result, World};
/// # let mut world = World::new();
/// # struct Frames(std::ops::Range<u32>);
/// # impl Game for Frames {
/// #   fn pump(&mut self, _: &mut World) -> Result<bool> { Ok(self.0.next().is_some()) }
/// # }
/// # let game = world.start_json("{}")?;
/// // As fast as it can, with a tenth of a second for each frame: for making a video.
/// let (mut options, tenth) = (LoopOptions::default(), Duration::from_millis(100));
/// (options.frame_rate, options.task_time) = (None, Duration::ZERO);
/// (options.min_frame, options.max_frame) = (tenth, tenth);
/// world.run_loop(&options, &mut Frames(0..50))?;
/// assert_eq!(world.now(game)?, 5.0);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LoopOptions {
    /// Frames a second: 60 by default. With `None` the loop never sleeps, for a `render` that waits for the display.
    pub frame_rate: Option<f64>,
    /// The least time that a frame gives the world, so that a coarse clock never stops it. 0.1 ms by default.
    pub min_frame: Duration,
    /// The most, so that the game does not jump after a stall or a breakpoint. 100 ms by default.
    pub max_frame: Duration,
    /// What tasks get in each frame if there is no frame rate, and so no time to spare. 2 ms by default.
    pub task_time: Duration,
}

impl Default for LoopOptions {
    fn default() -> Self {
        Self {
            frame_rate: Some(60.0),
            min_frame: Duration::from_micros(100),
            max_frame: Duration::from_millis(100),
            task_time: Duration::from_millis(2),
        }
    }
}

impl LoopOptions {
    fn period(&self) -> Result<Option<Duration>> {
        let invalid = |message| Error::new(ErrorKind::Invalid, message);
        if self.min_frame > self.max_frame {
            return Err(invalid("the loop's `min_frame` is longer than its `max_frame`"));
        }
        let period = |rate: f64| Duration::try_from_secs_f64(1.0 / rate).ok().filter(|period| !period.is_zero());
        self.frame_rate
            .map(|rate| period(rate).ok_or_else(|| invalid("a frame rate has to be more than zero")))
            .transpose()
    }
}

impl World {
    /// Runs frames until `game` says to stop: its `pump`, the world's frame, its `update` and its `render`.
    ///
    /// Tasks then get the time until the next frame is due, whatever [`World::set_task_budget`] says, and the thread
    /// sleeps for the rest. A frame that is late is not made up for.
    ///
    /// ```
    /// # use jc_runtime::{Game, Handle, LoopOptions, Result, World};
    /// # let mut world = World::new();
    /// struct UntilOver(Handle);
    /// impl Game for UntilOver {
    ///     fn pump(&mut self, world: &mut World) -> Result<bool> { Ok(world.get::<i64>(self.0, "lives")? > 0) }
    /// }
    /// let game = world.start_json(r#"{ "lives": 3, "fade": ["=on CLOCK/tick", "@lives 1 - !lives"] }"#)?;
    /// world.run_loop(&LoopOptions::default(), &mut UntilOver(game))?;
    /// assert_eq!(world.get::<i64>(game, "lives")?, 0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn run_loop(&mut self, options: &LoopOptions, game: &mut dyn Game) -> Result<()> {
        self.0.between_entries("the game loop")?;
        self.check_clock("the game loop")?;
        let period = options.period()?;
        let now = |world: &mut Self| jc_sched::clock(&mut world.0).now();
        let (mut last, mut due) = (None, now(self));
        while game.pump(self)? {
            let start = now(self);
            let passed = last.replace(start).map_or(period.unwrap_or_default(), |last| start.saturating_sub(last));
            let seconds = passed.clamp(options.min_frame, options.max_frame).as_secs_f64();
            self.reload_edits();
            self.run_frame(seconds, None, false)?;
            if !self.is_halted() {
                game.update(self, seconds)?;
            }
            game.render(self)?;

            let Some(period) = period else {
                self.run_tasks(Budget::Time(options.task_time))?;
                continue;
            };
            // Counting from when the last was due keeps a sleep that is too long from lowering the rate.
            // It is never more than a period off, since `game` may have set a clock that begins anew.
            let done = now(self);
            due = due.saturating_add(period).clamp(done, done.saturating_add(period));
            self.run_tasks(Budget::Time(due - done))?;
            let left = due.saturating_sub(now(self));
            if !left.is_zero() {
                jc_sched::clock(&mut self.0).sleep(left);
            }
        }
        Ok(())
    }
}
