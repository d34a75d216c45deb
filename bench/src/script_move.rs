//! Whole frames of 10,000 spawned objects that each move and bounce in a method of their own.

use jc_runtime::{FromValue, Handle, Source, World};
use mlua::{Function, Lua, Table};

use crate::Result;
use crate::pairs::{Side, compare};

const BALLS: u32 = 10_000;
const FRAMES: usize = 100;
/// Every position is then exact in the 32 bits of a `v2`, so both sides reach the same ones.
const DT: f64 = 1.0 / 64.0;

struct Ours(World, Handle);

impl Side for Ours {
    fn work(&mut self) -> Result<()> {
        Ok((0..FRAMES).try_for_each(|_| self.0.frame(DT))?)
    }

    fn checksum(&mut self) -> Result<f64> {
        Ok(f64::from_value(self.0.call(self.1, "checksum", ())?)?)
    }
}

struct Peer(Table);

impl Side for Peer {
    fn work(&mut self) -> Result<()> {
        let frame: Function = self.0.get("frame")?;
        Ok((0..FRAMES).try_for_each(|_| frame.call(DT))?)
    }

    fn checksum(&mut self) -> Result<f64> {
        Ok(self.0.get::<Function>("checksum")?.call(())?)
    }
}

pub fn run() -> Result<()> {
    let mut world = World::new();
    world.mount(Source::texts([("main.json", include_str!("../games/move.json"))]))?;
    let game = world.start_game("main")?;
    world.call(game, "fill", (BALLS,))?;

    let lua = Lua::new();
    let module: Table = lua.load(include_str!("../games/move.lua")).eval()?;
    module.get::<Function>("fill")?.call::<()>(BALLS)?;

    compare("script_move", BALLS as usize * FRAMES, &mut Ours(world, game), &mut Peer(module), "Lua 5.4")
}
