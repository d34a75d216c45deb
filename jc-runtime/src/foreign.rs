//! What a binding to another language needs, since it learns at run time what Rust's types say at compile time.
//!
//! Invariant: a [`RawCopier`] is for a type that was registered by its layout.
#![allow(unsafe_code)]

use std::sync::Arc;

use jc_core::{Key, NativeValue, Path, Result, Route, Start, Step, TypeInfo};
use smallvec::SmallVec;

use crate::World;
use crate::path::Sealed;

/// A path whose spelling is chosen at run time.
///
/// ```
/// # use jc_runtime::binding::AnyPath;
/// # use jc_runtime::{Key, Path, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "bag": [7] }"#)?;
/// let (bag, compiled) = (world.handle(game, "bag")?, Path::new("0")?);
/// for path in [AnyPath::Text("0"), AnyPath::Compiled(&compiled), AnyPath::Index(0)] {
///     assert_eq!(world.get::<i64>(bag, path)?, 7);
/// }
/// assert_eq!(world.handle(game, AnyPath::Key(Key::new("bag")))?, bag);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub enum AnyPath<'a> {
    /// Text, which is parsed on each use.
    Text(&'a str),
    /// A path that was parsed once.
    Compiled(&'a Path),
    /// One member of an object.
    Key(Key),
    /// One item of a list.
    Index(u64),
}

impl<'a> AnyPath<'a> {
    /// Appends the steps, and returns where they begin and the text that they came from.
    #[inline(never)]
    fn spell(self, steps: &mut SmallVec<[Step; 8]>) -> Result<(Start, &'a str)> {
        match self {
            Self::Text(text) => {
                let add = |name: &str| {
                    steps.push(Step::named(name));
                    Ok(())
                };
                return Route::split(text, add).map(|start| (start, text));
            }
            Self::Compiled(path) => return Self::Text(Route::from(path).text).spell(steps),
            Self::Key(key) => steps.push(Step::member(key)),
            Self::Index(index) => steps.push(Step::numbered(index.try_into().unwrap_or(i64::MAX))),
        }
        Ok((Start::Up(0), ""))
    }
}

impl Sealed for AnyPath<'_> {
    /// `then` is called in one place, so that it can be inlined.
    #[inline(always)]
    fn with_route<T>(self, then: impl FnOnce(Route<'_>) -> Result<T>) -> Result<T> {
        let mut steps = SmallVec::new();
        then(match self {
            Self::Compiled(path) => path.into(),
            _ => {
                let (start, text) = self.spell(&mut steps)?;
                Route { start, steps: &steps, text }
            }
        })
    }

    #[inline(always)]
    fn with_steps<T>(&self, then: impl FnOnce(&[Step]) -> Option<T>) -> Option<T> {
        let only;
        then(match *self {
            Self::Compiled(path) => path.steps_from_here()?,
            Self::Key(key) => {
                only = [Step::member(key)];
                &only
            }
            _ => return None,
        })
    }
}

/// Does what [`World::native_raw`] does for one type, where the world is out of reach: in a form, or on another thread.
///
/// ```
/// # use std::alloc::Layout;
/// # use jc_runtime::binding::{RawCopier, RawField, RawType};
/// # use jc_runtime::World;
/// # let mut world = World::new();
/// # let heat = RawType::new("heat", Layout::new::<f32>(), ()).field("degrees", 0, RawField::F32);
/// # unsafe { world.register_raw_type(heat) }?;
/// let copier: RawCopier = world.raw_copier("heat").unwrap();
/// assert_eq!(std::thread::spawn(move || copier.type_name().to_owned()).join().unwrap(), "heat");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct RawCopier(Arc<TypeInfo>);

impl RawCopier {
    /// The name that the type was registered under.
    pub fn type_name(&self) -> &str {
        self.0.name()
    }

    /// A copy of the value at `from`.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use std::ptr;
    /// # use jc_runtime::binding::{RawField, RawType};
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// # let heat = RawType::new("heat", Layout::new::<f32>(), ()).field("degrees", 0, RawField::F32);
    /// # unsafe { world.register_raw_type(heat) }?;
    /// let copier = world.raw_copier("heat").unwrap();
    /// // SAFETY: a `heat` is an `f32`.
    /// world.register_form("boiling", move |_| Ok(unsafe { copier.copy(ptr::from_ref(&100_f32).cast()) }))?;
    /// let game = world.start_json(r#"{ "kettle": "=boiling" }"#)?;
    /// assert_eq!(world.get::<f32>(game, "kettle/degrees")?, 100.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// `from` points at a value of this type.
    pub unsafe fn copy(&self, from: *const u8) -> NativeValue {
        // SAFETY: the caller's promise.
        unsafe { self.0.copy(from) }
    }
}

impl World {
    /// The copier of the raw type `type_name`, if that has been registered.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use jc_runtime::binding::RawType;
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// assert!(world.raw_copier("heat").is_none());
    /// // SAFETY: it is plain data.
    /// unsafe { world.register_raw_type(RawType::new("heat", Layout::new::<f32>(), ())) }?;
    /// assert_eq!(world.raw_copier("heat").unwrap().type_name(), "heat");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[doc(hidden)]
    pub fn raw_copier(&self, type_name: &str) -> Option<RawCopier> {
        crate::raw_type::raw_info(&self.0.tree, type_name).ok().cloned().map(RawCopier)
    }
}
