//! Values of the host's own types.

mod info;
mod pool;
mod value;

pub use info::{Archived, Field, FieldAccess, Hooks, TypeInfo};
pub(crate) use pool::Pools;
pub(crate) use value::NativeRef;
pub use value::{NativeValue, fields_of};
