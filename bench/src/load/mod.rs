//! Loading a file into a tree that could be changed, and reading every name and value in it.
//!
//! The peer's `preserve_order` is on for JC's `serde_json` too, as in any host that uses it. It only changes
//! `serde_json::Map`, which loading does not use. The peer gets JC's `float_roundtrip`, so both read the same floats.

mod level;
mod sum;
mod yyjson;

use jc_runtime::{Source, World};
use serde_json::Value;

use self::level::Level;
use self::sum::Sum;
use crate::pairs::{Side, compare};
use crate::{Result, bytes};

const LEVEL: &str = "DOCS/level";
const PEER: &str = "serde_json::Value";

trait Loaded: Sized {
    /// Reads the file, and parses all of it.
    fn load(level: &Level) -> Result<Self>;

    fn sum(&mut self) -> Result<Sum>;
}

impl Loaded for World {
    fn load(level: &Level) -> Result<Self> {
        let mut world = World::new();
        world.mount(Source::folder(level.folder.path()))?;
        let root = world.root();
        world.handle(root, LEVEL)?;
        Ok(world)
    }

    fn sum(&mut self) -> Result<Sum> {
        let root = self.root();
        Ok(self.deserialize(root, LEVEL)?)
    }
}

impl Loaded for Value {
    fn load(level: &Level) -> Result<Self> {
        Ok(serde_json::from_str(&std::fs::read_to_string(&level.path)?)?)
    }

    fn sum(&mut self) -> Result<Sum> {
        let mut sum = Sum::default();
        add(self, &mut sum);
        Ok(sum)
    }
}

fn add(value: &Value, sum: &mut Sum) {
    match value {
        Value::Null => sum.add(2),
        Value::Bool(value) => sum.add((*value).into()),
        Value::Number(number) => match number.as_i64() {
            Some(int) => sum.add(int as u64),
            None => sum.add(number.as_f64().unwrap_or_default().to_bits()),
        },
        Value::String(text) => sum.add_text(text.as_bytes()),
        Value::Array(items) => items.iter().for_each(|item| add(item, sum)),
        Value::Object(members) => members.iter().for_each(|(name, member)| {
            sum.add_text(name.as_bytes());
            add(member, sum);
        }),
    }
}

/// Freeing the tree is no part of the work.
struct Loading<'a, T>(&'a Level, Option<(T, Sum)>);

impl<T: Loaded> Side for Loading<'_, T> {
    fn work(&mut self) -> Result<()> {
        let mut loaded = T::load(self.0)?;
        let sum = loaded.sum()?;
        self.1 = Some((loaded, sum));
        Ok(())
    }

    fn checksum(&mut self) -> Result<f64> {
        let sum = self.1.take().ok_or("nothing is loaded")?.1;
        // glibc leaves the merging of small free blocks to the next large request, which would be the other side's.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(1 << 16)));
        Ok(sum.checksum())
    }
}

fn time<Peer: Loaded>(row: &str, level: &Level, peer_name: &str) -> Result<()> {
    compare(row, level.things, &mut Loading::<World>(level, None), &mut Loading::<Peer>(level, None), peer_name)
}

/// What is kept once every value has been read, so that nothing can be left for later.
fn kept<T: Loaded>(level: &Level) -> Result<bytes::Kept> {
    bytes::kept(|| T::load(level).and_then(|mut loaded| Ok((loaded.sum()?.checksum(), loaded))))
}

/// `scale` is how many times 10 MB the file has.
pub fn run(row: &str, scale: Option<String>) -> Result<()> {
    let scale = scale.map_or(Ok(1), |scale| scale.parse().map(std::num::NonZero::get));
    let level = &Level::write(scale.map_err(|_| format!("usage: jc-bench {row} [TENS_OF_MB]"))?)?;
    match row {
        "load_bytes" => bytes::compare(row, 1, kept::<World>(level)?, kept::<Value>(level)?, PEER),
        "load_yyjson" => time::<yyjson::Document>(row, level, "yyjson 0.10, mutable"),
        _ => time::<Value>(row, level, PEER),
    }
}
