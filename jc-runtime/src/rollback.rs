//! Snapshots, and frames that are run again: telling the host so, and testing that they come out the same.

use jc_core::{Error, ErrorKind, Result, Snapshot};
use jc_sched::{Budget, Live, Message, Outside};

use crate::World;
use crate::world::HostData;

/// How many frames a world has run. Neither count is in the hash or in a save.
#[derive(Default)]
pub(crate) struct Frames {
    /// Those that led to the present state. It is in snapshots. `None` stands for `most`, as after a load.
    pub present: Option<u64>,
    /// The most that there have been.
    most: u64,
}

impl Frames {
    /// The present count, which is kept from now on, so that a snapshot has it.
    pub fn fix(&mut self) -> u64 {
        *self.present.get_or_insert(self.most)
    }

    /// How many frames the game's state is the result of.
    pub fn number(&self) -> u64 {
        self.present.unwrap_or(self.most)
    }

    /// Makes the frames after the present one new again.
    pub fn forget_future(&mut self) {
        self.most = self.fix();
    }
}

/// The inputs of a frame's first run, noted for its second.
struct FirstRun<'a> {
    outside: &'a mut dyn Outside,
    posts: Vec<Message>,
    slices: Vec<bool>,
}

impl Outside for FirstRun<'_> {
    fn next_post(&mut self, world: &mut jc_core::World) -> Option<Message> {
        self.outside.next_post(world).inspect(|message| self.posts.push(message.clone()))
    }

    fn grants_slice(&mut self, world: &mut jc_core::World, fits: bool) -> bool {
        let is_granted = self.outside.grants_slice(world, fits);
        self.slices.push(is_granted);
        is_granted
    }
}

struct SecondRun {
    posts: std::vec::IntoIter<Message>,
    slices: std::vec::IntoIter<bool>,
}

impl Outside for SecondRun {
    fn next_post(&mut self, _: &mut jc_core::World) -> Option<Message> {
        self.posts.next()
    }

    fn grants_slice(&mut self, _: &mut jc_core::World, _: bool) -> bool {
        self.slices.next().unwrap_or(false)
    }
}

impl World {
    /// A copy of the game's state, for [`World::restore`].
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hp": 10 }"#)?;
    /// let before = world.snapshot()?;
    /// world.set(game, "hp", 0)?;
    /// world.restore(&before)?;
    /// assert_eq!(world.get::<i64>(game, "hp")?, 10);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot).map(|()| snapshot)
    }

    /// The same, reusing the buffers of an earlier snapshot.
    ///
    /// ```
    /// # use jc_runtime::{Snapshot, World};
    /// # let mut world = World::new();
    /// # let game = world.start_json("{}")?;
    /// let mut history: [Snapshot; 4] = Default::default();
    /// for frame in 0..10 {
    ///     world.snapshot_into(&mut history[frame % 4])?;
    ///     world.frame(1.0)?;
    /// }
    /// world.restore(&history[7 % 4])?;
    /// assert_eq!(world.now(game)?, 7.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn snapshot_into(&mut self, snapshot: &mut Snapshot) -> Result<()> {
        self.host().frames.fix();
        self.0.snapshot(snapshot)?;
        if self.is_taped() {
            self.note_snapshot(snapshot);
        }
        Ok(())
    }

    /// Puts the game back as it was in a snapshot of this world.
    ///
    /// The host's handles and connections go on working wherever their object is there. A handle to an object that
    /// this undoes is stale, and never names another.
    ///
    /// ```
    /// # use jc_runtime::{Value, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "mobs": [] }"#)?;
    /// let before = world.snapshot()?;
    /// world.push(game, "mobs", Value::Object(vec![]))?;
    /// let mob = world.handle(game, "mobs/0")?;
    /// world.restore(&before)?;
    /// assert!(world.is_alive(game) && !world.is_alive(mob));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        if self.is_taped() {
            return self.taped_restore(snapshot);
        }
        self.0.restore(snapshot)
    }

    /// A hash of the game's state, the same on every platform. What the host has read or holds makes no difference.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hp": 10 }"#)?;
    /// let before = world.hash()?;
    /// world.get::<i64>(game, "hp")?;
    /// assert_eq!(world.hash()?, before);
    /// world.set(game, "hp", 9)?;
    /// assert_ne!(world.hash()?, before);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn hash(&mut self) -> Result<u64> {
        self.0.hash()
    }

    /// Whether the frame that is running has been run before, and was undone by [`World::restore`]. Between frames, it
    /// is about the next one. A host mutes sound and other effects while it is true. It is not game state.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let before = world.snapshot()?;
    /// world.frame(0.1)?;
    /// world.restore(&before)?;
    /// assert!(world.is_rerun());
    /// world.frame(0.1)?;
    /// assert!(!world.is_rerun());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn is_rerun(&self) -> bool {
        let frames = &self.0.layers.get::<HostData>().frames;
        frames.present.is_some_and(|present| present < frames.most)
    }

    /// Runs one frame as [`World::frame`] does, and again from a snapshot, to test that rollback is safe for this game.
    ///
    /// The second run has the same calls from other threads and the same slices for tasks. It calls the host's callbacks,
    /// with [`World::is_rerun`] true, and prints, logs and collects nothing. The game goes on from the first run.
    ///
    /// Fails with [`ErrorKind::Diverged`] if the two leave different states, and names the first thing that differs.
    ///
    /// ```
    /// # use std::sync::atomic::{AtomicU32, Ordering};
    /// # use jc_runtime::{ErrorKind, World};
    /// # let mut world = World::new();
    /// // This counter is outside the game, so a rollback does not undo it.
    /// let counter = AtomicU32::new(0);
    /// world.register_word("next", move |_, _, ()| Ok(counter.fetch_add(1, Ordering::Relaxed)))?;
    /// world.start_json(r#"{ "n": 0, "step": ["=on CLOCK/tick", "next !n"] }"#)?;
    /// assert_eq!(world.sync_test(0.1).unwrap_err().kind(), ErrorKind::Diverged);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn sync_test(&mut self, seconds: f64) -> Result<()> {
        let budget = self.host().task_budget;
        self.run_frame(seconds, budget, true)
    }

    pub(crate) fn run_frame(&mut self, seconds: f64, budget: Option<Budget>, twice: bool) -> Result<()> {
        self.check_budget(budget)?;
        // One that is refused must not count as a step.
        if self.host().inspector.is_some() && jc_sched::check_frame(&self.0, seconds).is_ok() {
            return self.inspected_frame(|world| world.run_frame_now(seconds, budget, twice));
        }
        self.run_frame_now(seconds, budget, twice)
    }

    fn run_frame_now(&mut self, seconds: f64, budget: Option<Budget>, twice: bool) -> Result<()> {
        self.settle_inputs(seconds);
        if self.is_taped() {
            return self.taped_frame(seconds, budget, twice);
        }
        self.frame_with(seconds, budget, twice, &mut Live::default())
    }

    pub(crate) fn frame_with(
        &mut self,
        seconds: f64,
        budget: Option<Budget>,
        twice: bool,
        outside: &mut dyn Outside,
    ) -> Result<()> {
        if twice {
            return self.frame_twice(seconds, budget, outside);
        }
        jc_sched::frame(&mut self.0, seconds, budget, outside)?;
        let frames = &mut self.host().frames;
        let present = frames.fix() + 1;
        *frames = Frames { present: Some(present), most: frames.most.max(present) };
        Ok(())
    }

    fn frame_twice(&mut self, seconds: f64, budget: Option<Budget>, outside: &mut dyn Outside) -> Result<()> {
        jc_sched::check_frame(&self.0, seconds)?;
        let (mut before, mut after) = (Snapshot::default(), Snapshot::default());
        let number = self.host().frames.fix() + 1;
        self.0.snapshot(&mut before)?;
        let mut first = FirstRun { outside, posts: Vec::new(), slices: Vec::new() };
        self.frame_with(seconds, budget, false, &mut first)?;
        self.0.snapshot(&mut after)?;
        let hash = self.0.hash()?;

        self.0.restore(&before)?;
        let second = &mut SecondRun { posts: first.posts.into_iter(), slices: first.slices.into_iter() };
        let rerun = |world: &mut _| Self::wrap(world).frame_with(seconds, budget, false, second);
        self.0.silently(|world| jc_events::without_collecting(world, rerun))?;
        let other = (self.0.hash()? != hash).then(|| self.0.outline()).transpose()?;

        // The handles and tickets that the host was given outside a rerun are those of the first.
        self.0.restore(&after)?;
        let Some(other) = other else { return Ok(()) };
        let own = self.0.outline()?;
        let place = own.difference(&other).map_or("the game's state".to_owned(), |difference| difference.to_string());
        let message = format!("frame {number} differs when it is run again, first in {place}");
        Err(Error::new(ErrorKind::Diverged, message).with_help(
            "all that a callback changes, and all that its result depends on, has to be in the game's state",
        ))
    }
}
