//! Frames that each spawn an object and see one end. `tests/tests/memory.rs` runs fewer of the same.

use std::collections::VecDeque;

use jc_runtime::{Result, World};

/// What `allocated` says after a thousand frames, and after `frames`, which is a multiple of that.
pub fn run(frames: u32, allocated: fn() -> isize) -> Result<[isize; 2]> {
    let mut world = World::new();
    let game = world.start_json(include_str!("../../games/soak.json"))?;
    let (thing, all) = (world.handle(game, "thing")?, world.handle(game, "all")?);
    let (mut retained, mut early) = (VecDeque::new(), 0);
    for frame in 1..=frames {
        let object = world.spawn(thing, all, (frame % 10 + 1,))?;
        let gear = world.handle(object, "gear")?;
        world.connect(object, "deinit", |_, _, ()| Ok(()))?;
        // The host holds each for longer than it lives.
        world.retain(gear)?;
        retained.push_back(gear);
        if retained.len() > 40 {
            retained.pop_front().into_iter().try_for_each(|gear| world.release(gear))?;
        }
        if frame % 5 == 0 {
            world.call(game, "ping", ())?;
        }
        world.frame(1.0 / 64.0)?;
        if frame == 1000 {
            early = allocated();
        }
    }
    let late = allocated();
    assert_eq!(world.take_messages(), []);
    assert!(world.get::<u32>(game, "ended")? > frames - 40 && world.get::<u32>(game, "heard")? > frames);
    Ok([early, late])
}
