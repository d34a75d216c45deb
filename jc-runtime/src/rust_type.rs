//! Rust types as native values.
//!
//! Invariant: a `TypeInfo` whose `rust` is the id of `T` has the layout of `T`, and hooks and fields for `T`.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::any::{TypeId, type_name};
use std::sync::Arc;

use jc_core::{
    Archived, Attacher, Error, ErrorKind, Field, FieldAccess, Form, Handle, Hooks, Kind, NativeValue, Result, Tree,
    TypeInfo, V2, V3, Val, Value, Why, with_article,
};

use crate::resource::attacher;
use crate::{ArchiveReader, ArchiveWriter, FromValue, IntoValue, ToPath, View, World};

/// What a field of a native type can be.
///
/// ```
/// # use jc_runtime::{FieldType, Kind};
/// assert_eq!(<u8 as FieldType>::KIND, Kind::Int);
/// assert_eq!(<f32 as FieldType>::KIND, Kind::Float);
/// ```
pub trait FieldType: FromValue + IntoValue + Clone + 'static {
    /// The kind that it reads as: a bool, a number, a string or a vector.
    const KIND: Kind;
}

macro_rules! field_types {
    ($($kind:ident: $($type:ty),+;)*) => {$($(
        impl FieldType for $type {
            const KIND: Kind = Kind::$kind;
        }
    )+)*};
}

field_types! {
    Bool: bool;
    Int: i8, i16, i32, i64, u8, u16, u32;
    Float: f32, f64;
    String: String;
    V2: V2;
    V3: V3;
}

type Make<T> = Box<dyn Fn(&Form) -> Result<T> + Send + Sync>;

/// Describes a Rust type for [`World::register_type`]. [`native_type!`](crate::native_type) writes the usual case.
///
/// Its `Clone` is how it is copied, into snapshots too, and its `Drop` how it ends.
///
/// ```
/// # use jc_runtime::{Type, World};
/// # let mut world = World::new();
/// #[derive(Clone, Default)]
/// struct Heat(f32);
/// world.register_type(Type::<Heat>::new("heat").with_default().field("degrees", |it| &it.0, |it| &mut it.0))?;
/// let game = world.start_json(r#"{ "kettle": "=heat 90" }"#)?;
/// assert_eq!(world.borrow::<Heat>(game, "kettle")?.0, 90.0);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub struct Type<T> {
    name: String,
    fields: Vec<Field>,
    hooks: RustHooks<T>,
    form: Option<Make<T>>,
    attacher: Option<Box<dyn Attacher>>,
}

/// A [`Type`] with a name, a form and these fields. The struct has to be `Clone` and `Default`.
///
/// ```
/// # use jc_runtime::{Source, World, native_type};
/// #[derive(Clone, Default)]
/// struct Color { r: u8, g: u8, b: u8 }
///
/// let mut world = World::new();
/// world.register_type(native_type!(Color as "color" { r, g, b }))?;
/// world.mount(Source::texts([("main.json", r#"{ "tint": "=color 255 128 0" }"#)]))?;
/// let game = world.start_game("main")?;
///
/// world.borrow_mut::<Color>(game, "tint")?.b = 64;
/// assert_eq!(world.get::<i64>(game, "tint/b")?, 64);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[macro_export]
macro_rules! native_type {
    ($type:ty as $name:literal { $($field:ident),* $(,)? }) => {
        $crate::Type::<$type>::new($name)
            .with_default()
            $(.field(stringify!($field), |value| &value.$field, |value| &mut value.$field))*
    };
}

impl<T: Clone + Send + 'static> Type<T> {
    /// A type with no fields and no form, which only the host can make and look into.
    ///
    /// ```
    /// # use jc_runtime::{Type, V2, World};
    /// # let mut world = World::new();
    /// #[derive(Clone)]
    /// struct Route(Vec<V2>);
    /// world.register_type(Type::<Route>::new("route"))?;
    /// let route = world.create(world.native(Route(vec![V2::default(); 3]))?)?;
    /// assert_eq!(world.borrow::<Route>(route, "")?.0.len(), 3);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            fields: Vec::new(),
            hooks: RustHooks { default: None, hash: None, words: None, archive: None },
            form: None,
            attacher: None,
        }
    }

    /// Adds a field that paths reach, and that counts in the world's hash.
    ///
    /// ```
    /// # use jc_runtime::{Type, World};
    /// # let mut world = World::new();
    /// # #[derive(Clone)] struct Heat(f32);
    /// world.register_type(Type::<Heat>::new("heat").field("degrees", |heat| &heat.0, |heat| &mut heat.0))?;
    /// let kettle = world.create(world.native(Heat(20.0))?)?;
    /// world.set(kettle, "degrees", 90)?;
    /// assert_eq!(world.borrow::<Heat>(kettle, "")?.0, 90.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn field<F: FieldType>(
        mut self,
        name: impl Into<String>,
        get: fn(&T) -> &F,
        get_mut: fn(&mut T) -> &mut F,
    ) -> Self {
        let is_f32 = TypeId::of::<F>() == TypeId::of::<f32>();
        self.fields.push(Field {
            name: name.into(),
            kind: F::KIND,
            is_f32,
            access: Box::new(RustField { get, get_mut }),
        });
        self
    }

    /// Gives the type a form that begins with its default, and sets its fields: all in order, or any by name.
    ///
    /// ```
    /// # use jc_runtime::{Type, World};
    /// # let mut world = World::new();
    /// # #[derive(Clone, Default)] struct Heat(f32);
    /// world.register_type(Type::<Heat>::new("heat").with_default().field("degrees", |it| &it.0, |it| &mut it.0))?;
    /// let game = world.start_json(r#"{ "ice": "=heat", "tea": { "=": "heat", "degrees": 80 } }"#)?;
    /// assert_eq!(world.borrow::<Heat>(game, "ice")?.0, 0.0);
    /// assert_eq!(world.borrow::<Heat>(game, "tea")?.0, 80.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn with_default(mut self) -> Self
    where
        T: Default,
    {
        self.hooks.default = Some(T::default);
        self
    }

    /// Gives the type a form of its own. `words` gives what follows the name when a value is written back.
    ///
    /// ```
    /// # use jc_runtime::{Error, ErrorKind, Form, JsonOptions, Type, World};
    /// # let mut world = World::new();
    /// # #[derive(Clone)] struct Rgb(u32);
    /// let make = |form: &Form| {
    ///     u32::from_str_radix(&form.words, 16).map(Rgb).map_err(|_| Error::new(ErrorKind::Content, "expected RRGGBB"))
    /// };
    /// world.register_type(Type::new("rgb").with_form(make, |rgb| format!("{:06x}", rgb.0)))?;
    /// let game = world.start_json(r#"{ "tint": "=rgb ff8000" }"#)?;
    /// assert_eq!(world.borrow::<Rgb>(game, "tint")?.0, 0xff8000);
    /// assert_eq!(world.to_json(game, "tint", JsonOptions::default().keep_forms())?, r#""=rgb ff8000""#);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn with_form(
        mut self,
        make: impl Fn(&Form) -> Result<T> + Send + Sync + 'static,
        words: fn(&T) -> String,
    ) -> Self {
        self.form = Some(Box::new(make));
        self.hooks.words = Some(words);
        self
    }

    /// Has what is not in the fields count in the world's hash, and in `==`. It has to be the same on every platform.
    ///
    /// ```
    /// # use jc_runtime::{Type, World};
    /// # let mut world = World::new();
    /// # #[derive(Clone)] struct Dice { state: u64 }
    /// world.register_type(Type::<Dice>::new("dice").with_hash(|dice| dice.state))?;
    /// assert_eq!(world.native(Dice { state: 1 })?, world.native(Dice { state: 1 })?);
    /// assert_ne!(world.native(Dice { state: 1 })?, world.native(Dice { state: 2 })?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn with_hash(mut self, hash: fn(&T) -> u64) -> Self {
        self.hooks.hash = Some(hash);
        self
    }

    /// Has a value saved as what `save` writes, in place of its fields. `load` has to read every item, and an error of
    /// its own refuses the whole save.
    ///
    /// What is written also counts in the world's hash and in `==`, so the type needs no [`Type::with_hash`]. A handle
    /// counts by where its object is, and has to be left out of any hash of the type's own.
    ///
    /// ```
    /// # use std::sync::Arc;
    /// # use jc_runtime::{ArchiveWriter, LoadOptions, SaveHeader, Type, World};
    /// # let mut world = World::new();
    /// # #[derive(Clone)] struct Dice(u32);
    /// let save = |dice: &Dice, to: &mut ArchiveWriter| _ = to.write(dice.0);
    /// world.register_type(Type::new("dice").with_archive(save, |from| from.read().map(Dice)))?;
    /// # let game = world.start_json("{}")?;
    /// world.put(game, "dice", world.native(Dice(77))?)?;
    /// let save = world.save(&SaveHeader::default())?;
    /// world.load(&save, LoadOptions::default())?;
    /// assert_eq!(world.borrow::<Dice>(game, "dice")?.0, 77);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn with_archive(mut self, save: fn(&T, &mut ArchiveWriter), load: fn(&mut ArchiveReader) -> Result<T>) -> Self {
        self.hooks.archive = Some(Archive { save, load });
        self
    }

    /// Has a resource, which [`World::resource`] lends, go with each such value in a started object or list: its owner.
    ///
    /// `attach` makes it, before the owner's `init`, and `detach` ends it, after its `deinit`. A write to the value or to
    /// a field does both again. So does a load, but a rollback or a reload only where the value is no longer equal.
    /// If `attach` fails, its error goes to the log, the game goes on unchanged, and there is nothing to detach.
    ///
    /// ```
    /// # use jc_runtime::{V2, View, World, native_type};
    /// # let mut world = World::new();
    /// # #[derive(Clone, Default)] struct Pool { size: u8 }
    /// let attach = |_: &mut View, _owner, pool: &Pool, _why| Ok(vec![V2::default(); pool.size.into()]);
    /// world.register_type(native_type!(Pool as "pool" { size }).with_resource(attach, |_particles, _why| {}))?;
    /// let game = world.start_json(r#"{ "sparks": "=pool 16" }"#)?;
    /// assert_eq!(world.resource::<Vec<V2>>(game, "sparks")?.len(), 16);
    /// world.set(game, "sparks/size", 32)?;
    /// assert_eq!(world.resource::<Vec<V2>>(game, "sparks")?.len(), 32);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn with_resource<R: Send + 'static>(
        self,
        attach: impl Fn(&mut View, Handle, &T, Why) -> Result<R> + Send + Sync + 'static,
        detach: impl Fn(R, Why) + Send + Sync + 'static,
    ) -> Self {
        let attach = move |view: &mut View, owner, value: &NativeValue, why| {
            attach(view, owner, value.downcast_ref().expect("the value is of the type that has this hook"), why)
        };
        self.with_attacher(attacher(attach, detach))
    }

    pub(crate) fn with_attacher(self, attacher: Box<dyn Attacher>) -> Self {
        Self { attacher: Some(attacher), ..self }
    }
}

struct RustHooks<T> {
    default: Option<fn() -> T>,
    hash: Option<fn(&T) -> u64>,
    words: Option<fn(&T) -> String>,
    archive: Option<Archive<T>>,
}

struct Archive<T> {
    save: fn(&T, &mut ArchiveWriter),
    load: fn(&mut ArchiveReader) -> Result<T>,
}

// SAFETY: each function treats its pointers as `T`, and initialises its destination.
unsafe impl<T: Clone> Hooks for RustHooks<T> {
    unsafe fn init(&self, to: *mut u8) -> bool {
        // SAFETY: `to` is room for a `T`.
        self.default.map(|default| unsafe { to.cast::<T>().write(default()) }).is_some()
    }

    unsafe fn copy(&self, to: *mut u8, from: *const u8) {
        // SAFETY: `from` is a `T`, and `to` is room for one.
        unsafe { to.cast::<T>().write((*from.cast::<T>()).clone()) }
    }

    unsafe fn end(&self, value: *mut u8) {
        // SAFETY: `value` is a `T` that is not used again.
        unsafe { value.cast::<T>().drop_in_place() }
    }

    unsafe fn hash(&self, value: *const u8) -> u64 {
        // SAFETY: `value` is a `T`.
        self.hash.map_or(0, |hash| hash(unsafe { &*value.cast() }))
    }

    unsafe fn words(&self, value: *const u8) -> Option<String> {
        // SAFETY: `value` is a `T`.
        self.words.map(|words| words(unsafe { &*value.cast() }))
    }

    fn has_archive(&self) -> bool {
        self.archive.is_some()
    }

    unsafe fn save(&self, value: *const u8) -> Option<Result<Vec<Archived>>> {
        let save = self.archive.as_ref()?.save;
        Some(ArchiveWriter::gather(|writer| {
            // SAFETY: `value` is a `T`.
            save(unsafe { &*value.cast() }, writer);
            Ok(())
        }))
    }

    unsafe fn load(&self, to: *mut u8, items: Vec<Archived>) -> Option<Result<()>> {
        let mut reader = ArchiveReader::new(items);
        let value = (self.archive.as_ref()?.load)(&mut reader).and_then(|value| reader.finish().map(|()| value));
        // SAFETY: `to` is room for a `T`.
        Some(value.map(|value| unsafe { to.cast::<T>().write(value) }))
    }
}

struct RustField<T, F> {
    get: fn(&T) -> &F,
    get_mut: fn(&mut T) -> &mut F,
}

impl<T, F: FieldType> FieldAccess for RustField<T, F> {
    unsafe fn get(&self, value: *const u8) -> Value {
        // SAFETY: `value` is a `T`.
        (self.get)(unsafe { &*value.cast() }).clone().into_value()
    }

    unsafe fn set(&self, value: *mut u8, to: Value) -> Result<()> {
        // SAFETY: `value` is a `T` that nothing else borrows.
        F::from_value(to).map(|to| *(self.get_mut)(unsafe { &mut *value.cast() }) = to)
    }

    fn takes(&self, value: Value) -> bool {
        F::from_value(value).is_ok()
    }
}

fn expect_type<T: 'static>(tree: &Tree, val: Val) -> Result<()> {
    match tree.native_at(val) {
        Some((info, _)) if info.rust() == Some(TypeId::of::<T>()) => Ok(()),
        _ => Err(tree.wrong_kind(&with_article(info_of::<T>(tree)?.name()), val)),
    }
}

fn info_of<T: 'static>(tree: &Tree) -> Result<&Arc<TypeInfo>> {
    let info = tree.defs.types().iter().find(|info| info.rust() == Some(TypeId::of::<T>()));
    info.ok_or_else(|| Error::new(ErrorKind::Invalid, format!("the type {} is not registered", type_name::<T>())))
}

impl World {
    /// Registers a Rust type. Its values live by value in a pool of their own, and keep their address.
    ///
    /// ```
    /// # use jc_runtime::{Value, World, native_type};
    /// # let mut world = World::new();
    /// #[derive(Clone, Default)]
    /// struct Span { from: i32, to: i32 }
    /// world.register_type(native_type!(Span as "span" { from, to }))?;
    /// let game = world.start_json(r#"{ "damage": "=span 2 6", "spread": ["=fn", "@damage/to @damage/from -"] }"#)?;
    /// assert_eq!(world.call(game, "spread", ())?, Value::Int(4));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn register_type<T: Clone + Send + 'static>(&mut self, described: Type<T>) -> Result<()> {
        let Type { name, fields, hooks, form, attacher } = described;
        // SAFETY: the layout, the hooks and the fields are all for `T`, which is `Send`, and like any Rust value can be moved.
        let info =
            unsafe { TypeInfo::new(name, Layout::new::<T>(), Some(TypeId::of::<T>()), Box::new(hooks), fields) }?;
        let info = self.0.tree.defs.register_type(info.with_attacher(attacher))?;
        match form {
            Some(make) => self.register_form(info.clone().name(), move |form| make(form).map(|value| info.wrap(value))),
            None => Ok(()),
        }
    }

    /// `value`, of a registered type, ready to be written to this world or given to a call.
    ///
    /// ```
    /// # use jc_runtime::{World, native_type};
    /// # let mut world = World::new();
    /// # #[derive(Clone, Default)] struct Color { r: u8, g: u8, b: u8 }
    /// world.register_type(native_type!(Color as "color" { r, g, b }))?;
    /// let game = world.start_json(r#"{ "tint": "=color 0 0 0" }"#)?;
    /// world.set(game, "tint", world.native(Color { r: 255, g: 128, b: 0 })?)?;
    /// assert_eq!(world.get::<u8>(game, "tint/g")?, 128);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn native<T: 'static>(&self, value: T) -> Result<NativeValue> {
        info_of::<T>(&self.0.tree).map(|info| info.wrap(value).expect("the type is the one asked for"))
    }

    /// Borrows the native value at `path`, which has to be a `T`.
    ///
    /// ```
    /// # use jc_runtime::{World, native_type};
    /// # let mut world = World::new();
    /// # #[derive(Clone, Default)] struct Color { r: u8, g: u8, b: u8 }
    /// world.register_type(native_type!(Color as "color" { r, g, b }))?;
    /// let game = world.start_json(r#"{ "tint": "=color 255 128 0" }"#)?;
    /// let tint: &Color = world.borrow(game, "tint")?;
    /// assert_eq!((tint.r, tint.g, tint.b), (255, 128, 0));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn borrow<T: 'static>(&mut self, from: Handle, path: impl ToPath) -> Result<&T> {
        let val = self.peek(from, path)?;
        expect_type::<T>(&self.0.tree, val)?;
        let (_, address) = self.0.tree.native_at(val).expect("its type has been checked");
        // SAFETY: it is a `T`, and the world is borrowed for as long as the result is.
        Ok(unsafe { address.cast().as_ref() })
    }

    /// Borrows the native value at `path`, which has to be a `T`, to change it. That counts as a write.
    ///
    /// ```
    /// # use jc_runtime::{World, native_type};
    /// # let mut world = World::new();
    /// # #[derive(Clone, Default)] struct Color { r: u8, g: u8, b: u8 }
    /// world.register_type(native_type!(Color as "color" { r, g, b }))?;
    /// let game = world.start_json(r#"{ "tint": "=color 255 128 0" }"#)?;
    /// world.borrow_mut::<Color>(game, "tint")?.g /= 2;
    /// assert_eq!(world.get::<u8>(game, "tint/g")?, 64);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn borrow_mut<T: 'static>(&mut self, from: Handle, path: impl ToPath) -> Result<&mut T> {
        let address = self.native_to_change(from, path, expect_type::<T>)?;
        // SAFETY: it is a `T` that only its slot has, and the world is borrowed for as long as the result is.
        Ok(unsafe { address.cast().as_mut() })
    }
}
