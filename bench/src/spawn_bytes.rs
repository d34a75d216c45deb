//! The memory of 100,000 untouched instances of a prefab of 10 parts with 5 fields each, and of the list that holds them.

use jc_runtime::{Source, World};
use mlua::{Function, Lua, Table};

use crate::Result;
use crate::bytes::{Kept, compare, kept};

const INSTANCES: usize = 100_000;

fn ours() -> Result<Kept> {
    let part = |part: usize| {
        let fields: Vec<_> = (0..5).map(|field| format!(r#""field{field}": {}.5"#, part * 5 + field)).collect();
        format!(r#""part{part}": {{ {} }}"#, fields.join(", "))
    };
    let parts = (0..10).map(part).collect::<Vec<_>>().join(", ");
    let mut world = World::new();
    world
        .mount(Source::texts([("main.json", format!(r#"{{ "all": [], "thing": {{ "=": "prefab", {parts} }} }}"#))]))?;
    let game = world.start_game("main")?;
    let (thing, all) = (world.handle(game, "thing")?, world.handle(game, "all")?);
    kept(|| {
        let mut sum = 0.0;
        for _ in 0..INSTANCES {
            let made = world.spawn(thing, all, ())?;
            sum += world.get::<f64>(made, "part3/field2")?;
        }
        Ok((sum, ()))
    })
}

fn peer() -> Result<Kept> {
    let lua = Lua::new();
    let module: Table = lua.load(include_str!("../games/proxies.lua")).eval()?;
    let fill: Function = module.get("fill")?;
    lua.gc_collect()?;
    kept(|| {
        let sum = fill.call(INSTANCES)?;
        lua.gc_collect()?;
        Ok((sum, ()))
    })
}

pub fn run() -> Result<()> {
    compare("spawn_bytes", INSTANCES, ours()?, peer()?, "Lua 5.4")
}
