//! What a host writes for a type of another language that is more than plain data.
//!
//! Nothing here runs unsafe code: the hooks are only declared.
#![allow(unsafe_code)]

/// How values of a [`RawType`](crate::binding::RawType) begin, are copied and end. The defaults suit plain data.
///
/// Every pointer is to the type's size in bytes, at its alignment.
///
/// ```
/// # use std::alloc::Layout;
/// # use std::sync::Arc;
/// # use jc_runtime::binding::{RawHooks, RawType};
/// # use jc_runtime::{Value, World};
/// # let mut world = World::new();
/// // SAFETY: each value is an `Arc<()>`, and a clone of this one.
/// struct Counted(Arc<()>);
/// impl RawHooks for Counted {
///     unsafe fn init(&self, value: *mut u8) { unsafe { value.cast::<Arc<()>>().write(self.0.clone()) } }
///     unsafe fn copy(&self, to: *mut u8, _from: *const u8) { unsafe { self.init(to) } }
///     unsafe fn end(&self, value: *mut u8) { unsafe { value.cast::<Arc<()>>().drop_in_place() } }
/// }
/// # let object = Arc::new(());
/// # unsafe { world.register_raw_type(RawType::new("mesh", Layout::new::<Arc<()>>(), Counted(object.clone()))) }?;
/// # let game = world.start_json(r#"{ "mesh": "=mesh" }"#)?;
/// let mesh: Value = world.get(game, "mesh")?;
/// let (before, copy) = (Arc::strong_count(&object), mesh.clone());
/// assert_eq!(Arc::strong_count(&object), before + 1);
/// drop((mesh, copy, world));
/// assert_eq!(Arc::strong_count(&object), 1);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub trait RawHooks: Send + Sync + 'static {
    /// Makes the default value out of zeroed bytes.
    ///
    /// # Safety
    ///
    /// `value` is room for a value.
    unsafe fn init(&self, _value: *mut u8) {}

    /// Makes `to`, which holds the bytes of `from`, a value of its own.
    ///
    /// # Safety
    ///
    /// `from` is a value, and `to` is a copy of its bytes.
    unsafe fn copy(&self, _to: *mut u8, _from: *const u8) {}

    /// Ends a value.
    ///
    /// # Safety
    ///
    /// `value` is a value that is not used again.
    unsafe fn end(&self, _value: *mut u8) {}

    /// What the value adds to the world's hash beyond its fields.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use jc_runtime::binding::{RawHooks, RawType};
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// struct Dice;
    /// impl RawHooks for Dice {
    ///     unsafe fn hash(&self, value: *const u8) -> u64 { unsafe { value.read() }.into() }
    /// }
    /// // SAFETY: a `dice` is one byte.
    /// unsafe { world.register_raw_type(RawType::new("dice", Layout::new::<u8>(), Dice)) }?;
    /// assert_ne!(unsafe { world.native_raw("dice", &1) }?, unsafe { world.native_raw("dice", &2) }?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// `value` is a value.
    unsafe fn hash(&self, _value: *const u8) -> u64 {
        0
    }

    /// What follows the name when a value is written back, if its form is not just its fields.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use jc_runtime::binding::{RawHooks, RawType};
    /// # use jc_runtime::{JsonOptions, World};
    /// # let mut world = World::new();
    /// struct Letter;
    /// impl RawHooks for Letter {
    ///     unsafe fn words(&self, value: *const u8) -> Option<String> { Some(char::from(unsafe { *value }).into()) }
    /// }
    /// // SAFETY: a `letter` is one byte.
    /// unsafe { world.register_raw_type(RawType::new("letter", Layout::new::<u8>(), Letter)) }?;
    /// let grade = world.create(unsafe { world.native_raw("letter", &b'A') }?)?;
    /// assert_eq!(world.to_json(grade, "", JsonOptions::default().keep_forms())?, r#""=letter A""#);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// `value` is a value.
    unsafe fn words(&self, _value: *const u8) -> Option<String> {
        None
    }
}

/// Plain data.
impl RawHooks for () {}
