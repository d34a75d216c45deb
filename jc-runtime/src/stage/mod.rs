//! Scenes: a world with controllers and views around it, on threads of their own or all on one.

mod application;
mod model;
mod part;
mod scene;
mod shared;
mod threads;

pub use application::Application;
pub use scene::{Scene, SceneOptions};
