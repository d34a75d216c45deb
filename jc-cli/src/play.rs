//! The frames of `jctool run`: plain, tested, recorded or replayed.

use jc_runtime::{Budget, Result, World};

use crate::arguments::Run;

/// A tool can afford a hash after each frame, and a replay then names the very frame that diverges.
const HASH_EVERY: u32 = 1;

/// Runs the game that `begin` starts, or the one that is replayed in its place. `paced` runs the frames in real time.
pub fn play(
    world: &mut World,
    run: &Run,
    paced: Option<impl FnOnce(&mut World) -> Result<()>>,
    begin: impl FnOnce(&mut World) -> Result<()>,
) -> Result<()> {
    if let Some(file) = &run.replay {
        world.start_replay_file(file)?;
        let mut frames = 0..run.frames.unwrap_or(u64::MAX);
        while frames.next().is_some() && world.replay_frame()? {}
        return world.stop_replay();
    }
    if run.record.is_some() {
        world.start_recording(HASH_EVERY)?;
    }
    begin(world)?;
    world.set_task_budget(Budget::Steps(run.task_steps));
    let frame = if run.sync_test { World::sync_test } else { World::frame };
    let played = match paced {
        Some(paced) => paced(world),
        None => (0..run.frames.unwrap_or(0)).try_for_each(|_| frame(world, run.dt)),
    };
    // A run that went wrong is the one most worth having.
    played.and(run.record.iter().try_for_each(|file| world.write_recording(file)))
}
