//! Values of the host's own types.

mod info;
mod pool;

pub(crate) use info::NativeRef;
pub use info::{Archived, Field, FieldAccess, Hooks, NativeValue, TypeInfo, fields_of};
pub(crate) use pool::Pools;
