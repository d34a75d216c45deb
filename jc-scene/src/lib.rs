//! Scenes, built on the tree. Games use `jc-runtime`, which offers what they need of this.

mod assets;
mod services;

pub use assets::{AnyAsset, Asset, AssetName, Assets, asset_attacher, asset_kinds, register_asset_task};
pub use services::Services;
