//! The slowest frame of a run, and the median one, beside Lua's with its collector on.
//!
//! Each run is the same as the last, down to the frames in which Lua collects. So a frame's time is the least that it
//! took in any run, which leaves out the machine's noise and keeps every spike of the program's own.

use std::fmt::Write;
use std::time::Instant;

use jc_runtime::{FromValue, Handle, Source, World};
use mlua::{Function, Lua, Table};

use crate::Result;

const RUNS: usize = 7;
const DT: f64 = 1.0 / 64.0;
const KINDS: u32 = 100;

trait Game {
    fn call(&mut self, method: &str, count: u32) -> Result<()>;
    fn frame(&mut self) -> Result<()>;
    fn checksum(&mut self) -> Result<f64>;
}

struct Ours(World, Handle);

impl Ours {
    fn new(json: &str) -> Result<Self> {
        let mut world = World::new();
        world.mount(Source::texts([("main.json", json)]))?;
        // Lua compiles a file as it loads it, and this is how a host has JC do the same.
        if world.check() > 0 {
            return Err(world.take_messages().remove(0).into());
        }
        let game = world.start_game("main")?;
        Ok(Self(world, game))
    }
}

impl Game for Ours {
    fn call(&mut self, method: &str, count: u32) -> Result<()> {
        Ok(self.0.call(self.1, method, (count,)).map(drop)?)
    }

    fn frame(&mut self) -> Result<()> {
        Ok(self.0.frame(DT)?)
    }

    fn checksum(&mut self) -> Result<f64> {
        Ok(f64::from_value(self.0.call(self.1, "checksum", ())?)?)
    }
}

struct Peer(Table);

impl Game for Peer {
    fn call(&mut self, method: &str, count: u32) -> Result<()> {
        Ok(self.0.get::<Function>(method)?.call(count)?)
    }

    fn frame(&mut self) -> Result<()> {
        Ok(self.0.get::<Function>("frame")?.call(DT)?)
    }

    fn checksum(&mut self) -> Result<f64> {
        Ok(self.0.get::<Function>("checksum")?.call(())?)
    }
}

/// What happens in a run besides the sparks, of which each frame makes some, and ends as many.
#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    /// Nothing, but there are ten times the sparks: about 10,000.
    Steady,
    /// The world grows to 100,000 objects, each with an id, a string, a job and a subscription.
    Growth,
    /// One frame removes a level of 100,000 objects, each with a part.
    Teardown,
    /// One frame calls 100 methods of ten lines for the first time.
    FirstCall,
}

/// The nanoseconds of each frame, and the checksum.
fn play(game: &mut dyn Game, load: Load) -> Result<(Vec<f64>, f64)> {
    let sparks = if load == Load::Steady { 100 } else { 10 };
    if load == Load::Teardown {
        game.call("build_level", 100_000)?;
    }
    (0..200).try_for_each(|_| game.call("add_sparks", sparks).and_then(|()| game.frame()))?;
    let time = |frame| {
        let start = Instant::now();
        game.call("add_sparks", sparks)?;
        match (load, frame) {
            (Load::Growth, _) => game.call("add_crates", 200)?,
            (Load::Teardown, 10) => game.call("drop_level", 0)?,
            (Load::FirstCall, 10) => game.call("call_all", 1)?,
            _ => {}
        }
        game.frame().map(|()| start.elapsed().as_secs_f64() * 1e9)
    };
    // Lua frees a level only when its collector next comes round.
    let frames = if load == Load::Teardown { 5000 } else { 500 };
    Ok(((0..frames).map(time).collect::<Result<_>>()?, game.checksum()?))
}

/// The two sides' files, with `call_all` and the methods that it calls.
fn sources() -> Result<(String, String)> {
    let (json, _) = include_str!("../games/churn.json").rsplit_once('}').ok_or("churn.json is no object")?;
    let (lua, _) = include_str!("../games/churn.lua").rsplit_once("return game").ok_or("churn.lua has no game")?;
    let (mut json, mut lua) = (json.to_owned(), lua.to_owned());
    for kind in 0..KINDS {
        let lines = |line: fn(u32) -> String| (kind..kind + 10).map(line).collect::<String>();
        let ours = lines(|k| format!("$n {k} + 3 % 0 == [ @made {k} + !made ] if "));
        write!(json, r#", "rule{kind}": ["=fn n", "{ours}"]"#)?;
        let peer = lines(|k| format!("if (n + {k}) % 3 == 0 then made = made + {k} end "));
        writeln!(lua, "function game.rule{kind}(n) {peer} end")?;
    }
    let calls = |call: fn(u32) -> String| (0..KINDS).map(call).collect::<String>();
    write!(json, r#", "call_all": ["=fn n", "{}"] }}"#, calls(|kind| format!("( $n ) .rule{kind} ")))?;
    write!(lua, "function game.call_all(n) {} end return game", calls(|kind| format!("game.rule{kind}(n) ")))?;
    Ok((json, lua))
}

pub fn run(row: &str, load: Load) -> Result<()> {
    let (json, script) = sources()?;
    let mut least = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        let (ours, our_sum) = play(&mut Ours::new(&json)?, load)?;
        let lua = Lua::new();
        let (peer, peer_sum) = play(&mut Peer(lua.load(&script).eval()?), load)?;
        if our_sum != peer_sum {
            return Err(format!("{row}: the checksums differ: ours is {our_sum}, and the peer's {peer_sum}").into());
        }
        if load == Load::Teardown && lua.used_memory() > 8 << 20 {
            return Err(format!("{row}: the run ended before Lua freed the level").into());
        }
        for (least, times) in least.iter_mut().zip([ours, peer]) {
            least.resize(times.len(), f64::INFINITY);
            least.iter_mut().zip(times).for_each(|(least, time)| *least = least.min(time));
        }
    }
    let [(our_median, ours), (peer_median, peer)] = least.map(|mut times| {
        times.sort_by(f64::total_cmp);
        (times[times.len() / 2], times[times.len() - 1])
    });
    println!(
        r#"{{"row": "{row}", "unit": "ns", "ours": {ours:.1}, "peer": {peer:.1}, "peer_name": "Lua 5.4", "ratio": {:.2}, "ours_median": {our_median:.1}, "peer_median": {peer_median:.1}}}"#,
        peer / ours
    );
    Ok(())
}
