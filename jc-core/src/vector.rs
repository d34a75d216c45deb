/// A vector of two 32-bit floats: `"=v2 3 8"` in a file.
///
/// ```
/// # use jc_runtime::{V2, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "pos": "=v2 0 0", "step": ["=fn by", "@pos $by + !pos"] }"#)?;
/// world.call(game, "step", (V2::new(3.0, 8.0),))?;
/// assert_eq!(world.get::<V2>(game, "pos")?, V2 { x: 3.0, y: 8.0 });
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct V2 {
    /// The first component.
    pub x: f32,
    /// The second component.
    pub y: f32,
}

impl V2 {
    /// The vector with these components.
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }
}

/// A vector of three 32-bit floats: `"=v3 3 8 1"` in a file.
///
/// ```
/// # use jc_runtime::{V3, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "pos": "=v3 0 0 1", "step": ["=fn by", "@pos $by + !pos"] }"#)?;
/// world.call(game, "step", (V3::new(3.0, 8.0, 0.0),))?;
/// assert_eq!(world.get::<V3>(game, "pos")?, V3 { x: 3.0, y: 8.0, z: 1.0 });
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct V3 {
    /// The first component.
    pub x: f32,
    /// The second component.
    pub y: f32,
    /// The third component.
    pub z: f32,
}

impl V3 {
    /// The vector with these components.
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }
}
