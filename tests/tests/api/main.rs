//! What a Rust host can do with a world, and what the documentation promises it.

mod archives;
mod assets;
mod calls;
mod components;
mod connections;
mod editing;
mod errors;
mod explanations;
mod extending;
mod fake_clock;
mod files;
mod game_loop;
mod handles;
mod input;
mod jobs;
mod manifest;
mod memory;
mod mods;
mod natives;
mod patches;
mod profiling;
mod raw_types;
mod reading;
mod recording;
mod reloads;
mod resources;
mod rhai;
mod rollback;
mod save_tools;
mod saved_files;
mod saves;
mod serde_types;
mod services;
mod short_ways;
mod states;
mod tasks;
mod templates;
mod time;
mod typed;
mod updates;
mod watch;
mod world;
mod xml;

use std::fmt::Debug;

use jc_runtime::{ErrorKind, Handle, JsonOptions, Result, Value, World};

/// A world in which `main` has been started as the game.
fn game(main: &str) -> (World, Handle) {
    game_with(main, |_| Ok(()))
}

/// The same, after `prepare` has registered what the game needs.
fn game_with(main: &str, prepare: impl FnOnce(&mut World) -> Result<()>) -> (World, Handle) {
    let mut world = World::new();
    prepare(&mut world).unwrap();
    let game = jc_tests::start(&mut world, main);
    assert_eq!(world.take_messages(), []);
    (world, game)
}

/// What the game prints in so many frames of a second each.
fn run(world: &mut World, seconds: u32) -> Vec<String> {
    let printed = jc_tests::Printed::by(world);
    (0..seconds).for_each(|_| world.frame(1.0).unwrap());
    assert_eq!(world.take_messages(), []);
    printed.take()
}

#[track_caller]
fn failure<T: Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

#[track_caller]
fn at(world: &mut World, from: Handle, path: &str) -> Handle {
    world.handle(from, path).unwrap()
}

#[track_caller]
fn json(world: &mut World, from: Handle, path: &str) -> String {
    world.to_json(from, path, JsonOptions::default()).unwrap()
}

/// A new object with one member, `n`.
fn object(n: i32) -> Value {
    Value::Object(vec![("n".into(), n.into())])
}
