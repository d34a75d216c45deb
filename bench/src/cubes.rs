//! A step of 1,000,000 components with an `update` method, of which 10,000 are near an anchor, beside one with all awake.

use jc_runtime::{Cubes, FromValue, Handle, Source, World};

use crate::Result;
use crate::pairs::{Side, compare};

const STEPS: usize = 8;

/// A field of 1,000 by 1,000, one unit apart, with the anchor in the middle of the cube of 100 by 100 in its corner.
const GAME: &str = r#"{
    "eye": { "transform": { "=": "transform", "pos": "=v3 50 50 50" }, "anchor": "=anchor" },
    "plant": ["=then", "=component plant", { "=": "prefab", "pos": "=v2 0 0", "age": 0,
        "init": ["=fn x y", "$x $y v2 !pos"], "update": ["=fn dt", "@age $dt + !age"] }],
    "field": [],
    "sow": ["=fn y", "1000 [ ->x @plant @field ( $x $y ) spawn drop ] times"],
    "checksum": ["=fn", "0 100 [ 1000 * ->row 100 [ $row + ->i @field/$i/age + ] times ] times"]
}"#;

struct Field(World, Handle);

impl Field {
    fn new(inactive_distance: Option<f32>) -> Result<Self> {
        let (mut world, mut cubes) = (World::new(), Cubes::default());
        (cubes.side, cubes.inactive_distance, cubes.position) = (100.0, inactive_distance, Some("pos".into()));
        world.set_cubes("plant", cubes)?;
        world.mount(Source::texts([("main.json", GAME)]))?;
        let game = world.start_game("main")?;
        (0..1000).try_for_each(|y| world.call(game, "sow", (y,)).map(drop))?;
        Ok(Self(world, game))
    }
}

impl Side for Field {
    fn work(&mut self) -> Result<()> {
        Ok((0..STEPS).try_for_each(|_| self.0.frame(1.0 / 64.0))?)
    }

    fn checksum(&mut self) -> Result<f64> {
        Ok(f64::from_value(self.0.call(self.1, "checksum", ())?)?)
    }
}

pub fn run() -> Result<()> {
    compare("cubes", STEPS, &mut Field::new(Some(40.0))?, &mut Field::new(None)?, "JC, with every cube awake")
}
