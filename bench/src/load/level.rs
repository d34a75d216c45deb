//! The file that the `load` rows read: a level as an editor would export it, the same in every run.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use fastrand::Rng;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::Result;

const BYTES: usize = 10_000_000;

const MODELS: [&str; 8] = ["oak", "pine", "rock_small", "rock_large", "crate", "barrel", "fence", "torch"];
const KINDS: [&str; 6] = ["goblin", "wolf", "skeleton", "bandit", "villager", "cave_troll"];
const ITEMS: [&str; 6] = ["gold", "potion", "arrow", "iron_sword", "key", "bread"];
const TAGS: [&str; 5] = ["hostile", "night", "quest", "boss", "patrol"];

pub struct Level {
    pub folder: TempDir,
    pub path: PathBuf,
    /// How many things it has.
    pub things: usize,
}

impl Level {
    /// A file of `scale` times 10 MB.
    pub fn write(scale: usize) -> Result<Self> {
        let (mut rng, mut things) = (Rng::with_seed(1), 0);
        let mut text = br#"{"name":"The marches","version":3,"things":["#.to_vec();
        while text.len() < scale * BYTES {
            write!(text, "{}{}", if things == 0 { "" } else { "," }, thing(things, &mut rng))?;
            things += 1;
        }
        text.extend(b"]}\n");
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("level.json");
        fs::write(&path, text)?;
        Ok(Self { folder, path, things })
    }
}

fn pick(names: &[&'static str], rng: &mut Rng) -> &'static str {
    names[rng.usize(..names.len())]
}

/// A float with two decimals at most.
fn between(least: i32, most: i32, rng: &mut Rng) -> f64 {
    f64::from(rng.i32(least * 100..most * 100)) / 100.0
}

fn thing(id: usize, rng: &mut Rng) -> Value {
    let pos = json!({ "x": between(-2000, 2000, rng), "y": between(-2000, 2000, rng) });
    match rng.u8(..10) {
        0..4 => json!({
            "id": id, "model": pick(&MODELS, rng), "pos": pos, "angle": between(0, 360, rng),
            "scale": between(1, 3, rng), "solid": rng.bool(),
        }),
        4..8 => {
            let kind = pick(&KINDS, rng);
            let tags: Vec<_> = (0..rng.u8(..3)).map(|_| pick(&TAGS, rng)).collect();
            json!({
                "id": id, "name": format!("{kind}_{id}"), "kind": kind, "pos": pos, "level": rng.u8(1..60),
                "speed": between(1, 9, rng), "tags": tags,
                "stats": { "hp": rng.u16(5..900), "attack": rng.u8(1..80), "armor": rng.u8(..40) },
            })
        }
        _ => {
            let (owner, count) = (rng.bool().then(|| rng.usize(..=id)), rng.u8(1..4));
            let stack = |_| json!({ "item": pick(&ITEMS, rng), "count": rng.u8(1..100) });
            let loot: Vec<_> = (0..count).map(stack).collect();
            json!({ "id": id, "pos": pos, "locked": rng.bool(), "owner": owner, "loot": loot })
        }
    }
}
