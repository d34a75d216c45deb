//! Scenes, built on the tree. Games use `jc-runtime`, which offers what they need of this.

mod shape;

pub use shape::{Bounds, Cubes, Plane, Shape};
