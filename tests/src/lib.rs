//! What the tests share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use jc_runtime::{Handle, World};

/// The top folder of the repository.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The lines that a world's scripts print.
#[derive(Clone, Default)]
pub struct Printed(Arc<Mutex<Vec<String>>>);

impl Printed {
    /// Gathers what `world` prints from now on.
    pub fn by(world: &mut World) -> Self {
        let printed = Self::default();
        let sink = printed.0.clone();
        world.on_print(move |line| sink.lock().unwrap().push(line.to_owned()));
        printed
    }

    /// The lines since the last call.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

/// Mounts `main` as `main.json` in `world`, and starts it as the game.
pub fn start(world: &mut World, main: &str) -> Handle {
    world.start_json(main).unwrap()
}

/// Gives a save or a recording that has been tampered with the right checksums again.
pub fn seal(file: &mut [u8]) {
    let body = 36 + u32::from_le_bytes([file[12], file[13], file[14], file[15]]) as usize;
    for (at, part) in [(24, 36..body), (28, body..file.len()), (32, 0..32)] {
        let checksum = crc32fast::hash(&file[part]);
        file[at..at + 4].copy_from_slice(&checksum.to_le_bytes());
    }
}

/// The manual's Rust examples.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/mods.md")]
#[doc = include_str!("../../docs/input.md")]
#[doc = include_str!("../../docs/inspector.md")]
#[doc = include_str!("../../docs/rollback.md")]
#[doc = include_str!("../../docs/rust.md")]
#[doc = include_str!("../../docs/native-types.md")]
#[doc = include_str!("../../docs/assets.md")]
#[doc = include_str!("../../docs/saves.md")]
#[doc = include_str!("../../docs/threads.md")]
#[doc = include_str!("../../docs/updates.md")]
struct Manual;
