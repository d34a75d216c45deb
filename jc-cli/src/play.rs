//! The frames of `jctool run`: plain, at real speed, tested, recorded or replayed.

use jc_runtime::{Budget, Result, World};

use crate::arguments::Run;
use crate::realtime;

/// A tool can afford a hash after each frame, and a replay then names the very frame that diverges.
const HASH_EVERY: u32 = 1;

/// Runs the game that `begin` starts, or the one that is replayed in its place.
pub fn play(world: &mut World, run: &Run, begin: impl FnOnce(&mut World) -> Result<()>) -> Result<()> {
    if let Some(file) = &run.replay {
        world.start_replay_file(file)?;
        let mut frames = 0..run.frames.unwrap_or(u64::MAX);
        while frames.next().is_some() && world.replay_frame()? {}
        return world.stop_replay();
    }
    if run.record.is_some() {
        world.start_recording(HASH_EVERY)?;
    }
    let interrupt = run.realtime.then(|| realtime::prepare(world, run)).transpose()?;
    begin(world)?;
    world.set_task_budget(Budget::Steps(run.task_steps));
    let frame = if run.sync_test { World::sync_test } else { World::frame };
    let played = match interrupt {
        Some(interrupt) => realtime::run(world, run, interrupt),
        None => (0..run.frames.unwrap_or(0)).try_for_each(|_| frame(world, run.dt)),
    };
    // A run that went wrong is the one most worth having.
    played.and(run.record.iter().try_for_each(|file| world.write_recording(file)))
}
