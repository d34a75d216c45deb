//! Methods in Rhai.
//!
//! Rhai parses a method, `rewrite` changes its syntax tree so that calls and copies come through this module, and Rhai
//! runs that. Nothing of a run outlasts it, so snapshots and the hash need not know of Rhai.

mod calls;
mod collections;
mod compile;
mod engine;
mod errors;
mod file;
mod frame;
mod functions;
mod gate;
mod hooks;
mod members;
mod mentions;
mod rewrite;
mod text;
mod value;
mod weight;

use std::sync::Arc;

use jc_core::{Result, World};

pub(crate) use self::compile::{check, mentions};
pub use self::file::parse_file;
pub(crate) use self::frame::invoke;
use crate::scripts;

/// A world's engine and compiled methods. None of it is game state.
#[derive(Default)]
pub(crate) struct Library {
    machine: Option<Arc<engine::Machine>>,
    /// A method's `data` is its index here plus one.
    scripts: Vec<Result<Arc<compile::Script>>>,
}

/// Making the engine takes far longer than making a world, so a game without Rhai never does.
fn machine(world: &mut World) -> Arc<engine::Machine> {
    scripts(world).rhai.machine.get_or_insert_with(|| Arc::new(engine::Machine::new())).clone()
}
