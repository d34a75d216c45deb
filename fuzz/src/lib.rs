//! What the fuzz targets share: their bodies, the inputs that they start from, and how those are changed.

pub mod bodies;
pub mod mutate;
mod sentences;
pub mod starts;
