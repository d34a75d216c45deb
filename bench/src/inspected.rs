//! A frame of 100,000 moving objects while the inspector's page is open on them, beside one that nobody looks at.

use jc_runtime::{FromValue, Handle, World};

use crate::Result;
use crate::pairs::{Side, compare};

/// Enough for a round to have its share of snapshots, and of frames whose methods are timed.
const FRAMES: usize = 50;
/// The page asks ten times a second.
const FRAMES_APART: usize = 6;

/// What it asks with a hundred of the objects in view, and one of them open and selected.
const REQUESTS: &str = r#"[
    { "op": "status" }, { "op": "list" }, { "op": "list", "path": "GAME" },
    { "op": "list", "path": "GAME/balls", "from": 50000 }, { "op": "list", "path": "GAME/balls/50001" },
    { "op": "member", "path": "GAME/balls/50001" }, { "op": "explain", "path": "GAME/balls/50001" },
    { "op": "states", "path": "GAME/balls/50001" },
    { "op": "waits" }, { "op": "timers" }, { "op": "log" }, { "op": "profile", "methods": true }
]"#;

struct Crowd {
    world: World,
    game: Handle,
    is_inspected: bool,
}

impl Crowd {
    fn new(is_inspected: bool) -> Result<Self> {
        let mut world = World::new();
        let game = world.start_json(include_str!("../games/move.json"))?;
        world.call(game, "fill", (100_000, "ball"))?;
        Ok(Self { world, game, is_inspected })
    }
}

impl Side for Crowd {
    fn work(&mut self) -> Result<()> {
        for frame in 0..FRAMES {
            let reply = (self.is_inspected && frame % FRAMES_APART == 0).then(|| self.world.inspect(REQUESTS));
            if let Some(reply) = reply.filter(|reply| reply.contains(r#""error""#)) {
                return Err(reply.into());
            }
            self.world.frame(1.0 / 64.0)?;
        }
        Ok(())
    }

    fn checksum(&mut self) -> Result<f64> {
        Ok(f64::from_value(self.world.call(self.game, "checksum", ())?)?)
    }
}

pub fn run() -> Result<()> {
    compare("inspected", FRAMES, &mut Crowd::new(true)?, &mut Crowd::new(false)?, "JC, with no inspector")
}
