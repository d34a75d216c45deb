//! What a frame takes from outside the game, beside its length. A recording notes it, and a replay supplies it.

use jc_core::World;

use crate::inbox::{self, Message};

/// The inputs of a frame that depend on other threads and on the wall clock.
pub trait Outside {
    /// The next call from another thread that this frame makes.
    fn next_post(&mut self, world: &mut World) -> Option<Message>;

    /// Whether a task gets another slice. `fits` is what the budget says.
    fn grants_slice(&mut self, world: &mut World, fits: bool) -> bool;
}

/// The world's own inbox and budget, for one frame.
#[derive(Default)]
pub struct Live {
    /// Only the calls that were waiting at first are made, so a thread that keeps posting cannot hold the frame up.
    posts_left: Option<usize>,
}

impl Outside for Live {
    fn next_post(&mut self, world: &mut World) -> Option<Message> {
        let receiver = inbox::receiver(world)?;
        let left = self.posts_left.get_or_insert_with(|| receiver.len());
        *left = left.checked_sub(1)?;
        receiver.try_recv().ok()
    }

    fn grants_slice(&mut self, _: &mut World, fits: bool) -> bool {
        fits
    }
}
