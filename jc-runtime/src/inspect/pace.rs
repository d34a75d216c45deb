//! Pausing and stepping.

use jc_core::Result;

use super::history;
use crate::World;
use crate::entry::Entry;
use crate::json::Json;

/// The version of the interface. It goes up only for a change that an older tool would get wrong.
const VERSION: u32 = 1;

#[derive(Default)]
pub(super) struct Pace {
    /// While the game is paused: how many frames it may still run.
    pub steps: Option<u32>,
    /// Whether the last frame was left out.
    pub is_halted: bool,
}

impl Pace {
    pub fn lets_frame_run(&mut self) -> bool {
        self.is_halted = self.steps == Some(0);
        self.steps = self.steps.map(|steps| steps.saturating_sub(1));
        !self.is_halted
    }
}

pub(super) fn status(world: &mut World, _: Entry<'_>) -> Result<Json> {
    let (root, memory) = (world.root(), world.memory_use());
    let (oldest, newest) = history::reach(world);
    Ok(Json::object([
        ("version", Json::of(VERSION)),
        ("frame", Json::of(world.frame_number())),
        ("time", Json::of(world.now(root)?)),
        ("paused", Json::of(world.inspector().pace.steps.is_some())),
        ("oldest", Json::of(oldest)),
        ("newest", Json::of(newest)),
        ("errors", Json::of(world.error_count())),
        ("memory", Json::object([("definitions", Json::of(memory.definitions)), ("game", Json::of(memory.game))])),
    ]))
}

pub(super) fn pause(world: &mut World, request: Entry<'_>) -> Result<Json> {
    world.inspector().pace.steps = Some(0);
    status(world, request)
}

pub(super) fn resume(world: &mut World, request: Entry<'_>) -> Result<Json> {
    world.inspector().pace.steps = None;
    status(world, request)
}

pub(super) fn step(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let (frames, steps) = (request.count("frames", 1)?, &mut world.inspector().pace.steps);
    *steps = Some(steps.unwrap_or(0).saturating_add(frames));
    status(world, request)
}

pub(super) fn rewind(world: &mut World, request: Entry<'_>) -> Result<Json> {
    history::go_to(world, request.need("frame")?.to("a whole number, zero or more")?)?;
    pause(world, request)
}

pub(super) fn step_back(world: &mut World, request: Entry<'_>) -> Result<Json> {
    history::previous(world).into_iter().try_for_each(|frame| history::go_to(world, frame))?;
    pause(world, request)
}
