//! Saving and loading 100,000 moving objects, beside ten worlds of 10,000. A ratio of 1 is time in line with size.

use jc_runtime::{FromValue, Handle, LoadOptions, SaveHeader, Source, World};

use crate::Result;
use crate::pairs::{Side, compare};

const BALLS: u32 = 100_000;

struct Worlds {
    each: Vec<(World, Handle, Vec<u8>)>,
    loads: bool,
}

impl Worlds {
    fn new(count: u32, loads: bool) -> Result<Self> {
        let world = |_| {
            let mut world = World::new();
            world.mount(Source::texts([("main.json", include_str!("../games/move.json"))]))?;
            let game = world.start_game("main")?;
            // The same balls in the same places, however many worlds share them.
            (0..10 / count).try_for_each(|_| world.call(game, "fill", (BALLS / 10,)).map(drop))?;
            world.frame(1.0 / 64.0)?;
            let save = world.save(&SaveHeader::default())?;
            Ok((world, game, save))
        };
        Ok(Self { each: (0..count).map(world).collect::<Result<_>>()?, loads })
    }
}

impl Side for Worlds {
    fn work(&mut self) -> Result<()> {
        for (world, _, save) in &mut self.each {
            match self.loads {
                true => drop(world.load(save, LoadOptions::default())?),
                false => *save = world.save(&SaveHeader::default())?,
            }
        }
        Ok(())
    }

    fn checksum(&mut self) -> Result<f64> {
        self.each.iter_mut().map(|(world, game, _)| Ok(f64::from_value(world.call(*game, "checksum", ())?)?)).sum()
    }
}

pub fn run(row: &str, loads: bool) -> Result<()> {
    let (mut large, mut small) = (Worlds::new(1, loads)?, Worlds::new(10, loads)?);
    compare(row, BALLS as usize, &mut large, &mut small, "JC, ten worlds a tenth the size")
}
