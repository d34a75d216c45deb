//! Frames that are run again: telling the host so, and testing that they come out the same.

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
    /// Whether the frame that is running has been run before, and was undone by [`World::restore`]. Between frames, it
    /// is about the next one. A host mutes sound and other effects while it is true. It is not game state.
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
    pub fn sync_test(&mut self, seconds: f64) -> Result<()> {
        let budget = self.host().task_budget;
        self.run_frame(seconds, budget, true)
    }

    pub(crate) fn run_frame(&mut self, seconds: f64, budget: Option<Budget>, twice: bool) -> Result<()> {
        self.check_budget(budget)?;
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
