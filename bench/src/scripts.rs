//! Whole frames of a game in `games`, beside the same game in Lua.

use jc_runtime::{FromValue, Handle, Source, World};
use mlua::{Function, Lua, Table};

use crate::Result;
use crate::pairs::{Side, compare};

const CROWD: u32 = 10_000;
/// Every position is then exact in the 32 bits of a `v2`, so both sides reach the same ones.
const DT: f64 = 1.0 / 64.0;

macro_rules! game {
    ($name:literal) => {
        (include_str!(concat!("../games/", $name, ".json")), include_str!(concat!("../games/", $name, ".lua")))
    };
}

#[derive(Clone, Copy)]
struct Work<'a> {
    /// What the game's `fill` is given.
    size: u32,
    kind: &'a str,
    /// The frames in a round, and the items in a frame that its time is divided by.
    frames: usize,
    items: usize,
}

struct Ours(World, Handle, usize);

impl Side for Ours {
    fn work(&mut self) -> Result<()> {
        Ok((0..self.2).try_for_each(|_| self.0.frame(DT))?)
    }

    fn checksum(&mut self) -> Result<f64> {
        Ok(f64::from_value(self.0.call(self.1, "checksum", ())?)?)
    }
}

struct Peer(Table, usize);

impl Side for Peer {
    fn work(&mut self) -> Result<()> {
        let frame: Function = self.0.get("frame")?;
        Ok((0..self.1).try_for_each(|_| frame.call(DT))?)
    }

    fn checksum(&mut self) -> Result<f64> {
        Ok(self.0.get::<Function>("checksum")?.call(())?)
    }
}

/// Runs `row`, if it is one of these.
pub fn run(row: &str) -> Option<Result<()>> {
    let crowd = Work { size: CROWD, kind: "ball", frames: 100, items: CROWD as usize };
    let (game, work) = match row {
        "script_move" => (game!("move"), crowd),
        "script_ai" => (game!("ai"), Work { frames: 40, ..crowd }),
        "script_fib" => (game!("fib"), Work { size: 27, frames: 2, items: 1, ..crowd }),
        _ => (game!("move"), Work { kind: row.strip_prefix("script_move_")?, ..crowd }),
    };
    Some(play(row, game, work))
}

fn play(row: &str, (json, script): (&str, &str), Work { size, kind, frames, items }: Work<'_>) -> Result<()> {
    let mut world = World::new();
    world.mount(Source::texts([("main.json", json)]))?;
    let game = world.start_game("main")?;
    world.call(game, "fill", (size, kind))?;

    let lua = Lua::new();
    let module: Table = lua.load(script).eval()?;
    module.get::<Function>("fill")?.call::<()>(size)?;

    compare(row, items * frames, &mut Ours(world, game, frames), &mut Peer(module, frames), "Lua 5.4")
}
