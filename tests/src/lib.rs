//! What the tests share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use jc_runtime::{Handle, Source, World};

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
    world.mount(Source::texts([("main.json", main)])).unwrap();
    world.start_game("main").unwrap()
}

/// The manual's Rust examples.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/rust.md")]
struct Manual;
