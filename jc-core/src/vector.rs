/// A vector of two 32-bit floats: `"=v2 3 8"` in a file.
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
