//! Taking a snapshot of 10,000 moving objects, and going back to it a frame later.

use std::time::{Duration, Instant};

use jc_runtime::{FromValue, Snapshot, Source, World};
use mlua::{Function, Lua, Table};

use crate::Result;

const BALLS: u32 = 10_000;
const ROUNDS: usize = 15;
const TURNS: u32 = 10;
const DT: f64 = 1.0 / 64.0;

#[derive(Clone, Copy)]
enum Step {
    Frame,
    Snapshot,
    Restore,
}

/// Nanoseconds for a snapshot and a restore. The frames are not timed: they change every object between two copies.
fn round(mut take: impl FnMut(Step) -> Result<()>) -> Result<f64> {
    let mut spent = Duration::ZERO;
    for step in (0..TURNS).flat_map(|_| [Step::Snapshot, Step::Restore]) {
        take(Step::Frame)?;
        let start = Instant::now();
        take(step)?;
        spent += start.elapsed();
    }
    Ok(spent.as_secs_f64() * 1e9 / f64::from(TURNS))
}

pub fn run() -> Result<()> {
    let (mut world, mut snapshot) = (World::new(), Snapshot::default());
    world.mount(Source::texts([("main.json", include_str!("../games/move.json"))]))?;
    let game = world.start_game("main")?;
    world.call(game, "fill", (BALLS, "ball"))?;

    // One chunk, so that the second file can reach the first one's list.
    let (moves, _) = include_str!("../games/move.lua").rsplit_once("return game").ok_or("move.lua has no game")?;
    let lua = Lua::new();
    let module: Table = lua.load([moves, include_str!("../games/snapshot.lua")].concat()).eval()?;
    let function = |name| module.get::<Function>(name);
    function("fill")?.call::<()>((BALLS, "ball"))?;
    let (frame, take, restore) = (function("frame")?, function("snapshot")?, function("restore")?);

    let mut rounds = Vec::new();
    // The first round warms both up, and does not count.
    for _ in 0..=ROUNDS {
        let ours = round(|step| match step {
            Step::Frame => Ok(world.frame(DT)?),
            Step::Snapshot => Ok(world.snapshot_into(&mut snapshot)?),
            Step::Restore => Ok(world.restore(&snapshot)?),
        })?;
        let peer = round(|step| match step {
            Step::Frame => Ok(frame.call(DT)?),
            Step::Snapshot => Ok(take.call(())?),
            Step::Restore => Ok(restore.call(())?),
        })?;
        let our_sum = f64::from_value(world.call(game, "checksum", ())?)?;
        let peer_sum: f64 = function("checksum")?.call(())?;
        if our_sum != peer_sum {
            return Err(format!("snapshot: the checksums differ: ours is {our_sum}, and the peer's {peer_sum}").into());
        }
        rounds.push([ours, peer, peer / ours]);
    }
    let [ours, peer, ratio] = [0, 1, 2].map(|column| {
        rounds[1..].sort_by(|a, b| a[column].total_cmp(&b[column]));
        rounds[1 + ROUNDS / 2][column]
    });
    println!(
        r#"{{"row": "snapshot", "unit": "ns", "ours": {ours:.1}, "peer": {peer:.1}, "peer_name": "Lua 5.4", "ratio": {ratio:.2}}}"#
    );
    Ok(())
}
