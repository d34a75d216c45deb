//! Properties that hold for random games and random edits.
//!
//! A failure names its seed. `JC_SEED=N` runs only that one, and `JC_SEEDS=N` runs the first N.

mod content;
mod cubes;
mod explanations;
mod games;
mod hash;
mod inspector;
mod lazy;
mod model;
mod patches;
mod replay;
mod resources;
mod rollback;
mod round_trip;
mod saves;
mod slices;
mod spelling;
mod states;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use jc_runtime::{Options, Source, World, native_type};

/// Runs `property` once for each seed.
fn for_seeds(usual: u64, property: impl Fn(&mut Rng)) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a number"));
    let seeds = setting("JC_SEED").map_or(0..setting("JC_SEEDS").unwrap_or(usual), |seed| seed..seed + 1);
    let fails = |seed: &u64| catch_unwind(AssertUnwindSafe(|| property(&mut Rng::with_seed(*seed)))).is_err();
    let failed: Vec<u64> = seeds.filter(fails).take(4).collect();
    assert!(failed.is_empty(), "fails with JC_SEED set to any of {failed:?}");
}

fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

/// A native type that owns memory, so that sharing one by mistake shows.
#[derive(Clone, Debug, Default, PartialEq)]
struct Badge {
    rank: i32,
    label: String,
}

fn world_of<P: AsRef<str>, T: AsRef<str>>(files: &[(P, T)]) -> World {
    let mut options = Options::default();
    options.limits.steps = 200_000;
    let mut world = World::with_options(options).unwrap();
    world.register_type(native_type!(Badge as "badge" { rank, label })).unwrap();
    world.mount(Source::texts(files.iter().map(|(path, text)| (path.as_ref(), text.as_ref())))).unwrap();
    world
}
