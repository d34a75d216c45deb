//! Scenes, built on the tree. Games use `jc-runtime`, which offers what they need of this.

mod assets;
mod component;
mod grid;
pub mod input;
mod roll;
mod services;
mod shape;
mod space;
mod step;
pub mod threads;
mod transform;
mod words;

pub use assets::{AnyAsset, Asset, AssetName, Assets, asset_attacher, asset_kinds, register_asset_task};
pub use component::{FAMILIES, MARK, components, expect_component, owner};
use jc_core::{Attacher, NativeValue, Result, World};
pub use roll::{Notice, Row, era, rows, take_notices};
pub use services::Services;
pub use shape::{Bounds, Cubes, Plane, Shape};
pub use space::{Hit, awake, copy_cubes, cubes, places, search, set_cubes};
pub use step::{begin_step, is_used, sense, update, with_awake};
pub use transform::matrix;
pub use words::WORDS;

/// Adds components to `world`. `register_mark` registers the type of [`MARK`] with these hooks, and gives a value of it.
pub fn install(
    world: &mut World,
    register_mark: impl FnOnce(&mut World, Box<dyn Attacher>) -> Result<NativeValue>,
) -> Result<()> {
    let attacher = roll::install(world);
    register_mark(world, attacher).and_then(|mark| component::register_forms(world, mark))
}
