//! Native types of another language, described by their layout.
//!
//! Invariant: each field lies inside the type's size. The rest is the promise that `register_raw_type` asks for.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::Arc;

use jc_core::{
    Archived, Attacher, Error, ErrorKind, Field, FieldAccess, Form, Handle, Hooks, Kind, NativeValue, Result, Tree,
    TypeInfo, V2, V3, Val, Value, Why, with_article,
};

use crate::binding::RawHooks;
use crate::resource::attacher;
use crate::{ArchiveReader, ArchiveWriter, FieldType, ToPath, View, World};

/// How a field of a [`RawType`] is stored.
///
/// ```
/// # use std::alloc::Layout;
/// # use jc_runtime::binding::{RawField, RawType};
/// # use jc_runtime::World;
/// # let mut world = World::new();
/// use RawField::{Bool, F32, F64, I8, I16, I32, I64, U8, U16, U32, V2, V3};
/// // A union, in which all the fields begin at the same byte.
/// let fields = [Bool, I8, I16, I32, I64, U8, U16, U32, F32, F64, V2, V3];
/// let add = |union: RawType, field: RawField| union.field(format!("as_{field:?}"), 0, field);
/// let union = fields.into_iter().fold(RawType::new("any", Layout::new::<[u64; 2]>(), ()), add);
/// # unsafe { world.register_raw_type(union) }?;
/// let game = world.start_json(r#"{ "cell": { "=": "any", "as_I8": -1 } }"#)?;
/// assert_eq!(world.get::<i64>(game, "cell/as_U8")?, 255);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the type of the same name")]
pub enum RawField {
    /// One byte, which is true unless it is zero.
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    F32,
    F64,
    V2,
    V3,
}

type Fill = Box<dyn Fn(&Form, *mut u8) -> Result<()> + Send + Sync>;
type Save = Box<dyn Fn(*const u8, &mut ArchiveWriter) -> Result<()> + Send + Sync>;
type Load = Box<dyn Fn(*mut u8, &mut ArchiveReader) -> Result<()> + Send + Sync>;

/// Describes a type that is not Rust's, for [`World::register_raw_type`]. It has a form that sets its fields.
///
/// ```
/// # use std::alloc::Layout;
/// # use jc_runtime::binding::{RawField, RawType};
/// # use jc_runtime::World;
/// # let mut world = World::new();
/// let span = RawType::new("span", Layout::new::<[i32; 2]>(), ());
/// let span = span.field("from", 0, RawField::I32).field("to", 4, RawField::I32);
/// // SAFETY: it is plain data.
/// unsafe { world.register_raw_type(span) }?;
/// let game = world.start_json(r#"{ "damage": "=span 2 6" }"#)?;
/// assert_eq!(world.get::<i32>(game, "damage/to")?, 6);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub struct RawType {
    name: String,
    layout: Layout,
    fields: Vec<(String, usize, RawField)>,
    hooks: Box<dyn RawHooks>,
    form: Option<Fill>,
    attacher: Option<Box<dyn Attacher>>,
    archive: Option<(Save, Load)>,
}

impl RawType {
    /// A type with no fields yet.
    pub fn new(name: impl Into<String>, layout: Layout, hooks: impl RawHooks) -> Self {
        Self {
            name: name.into(),
            layout,
            fields: Vec::new(),
            hooks: Box::new(hooks),
            form: None,
            archive: None,
            attacher: None,
        }
    }

    /// Adds a field, `offset` bytes into the value.
    #[must_use]
    pub fn field(mut self, name: impl Into<String>, offset: usize, field: RawField) -> Self {
        self.fields.push((name.into(), offset, field));
        self
    }

    /// Gives the type a form of its own. `fill` is given the address of a default value to change.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use jc_runtime::binding::{RawField, RawType};
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let length = RawType::new("length_of", Layout::new::<u8>(), ()).field("bytes", 0, RawField::U8);
    /// // SAFETY: the value is one byte.
    /// let length = length.with_form(|form, value| Ok(unsafe { value.write(form.words.len() as u8) }));
    /// # unsafe { world.register_raw_type(length) }?;
    /// let game = world.start_json(r#"{ "n": "=length_of goblin" }"#)?;
    /// assert_eq!(world.get::<u8>(game, "n/bytes")?, 6);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn with_form(mut self, fill: impl Fn(&Form, *mut u8) -> Result<()> + Send + Sync + 'static) -> Self {
        self.form = Some(Box::new(fill));
        self
    }

    /// What [`Type::with_archive`](crate::Type::with_archive) does. `save` is given the address of a value, and `load`
    /// that of a default value to change, which is ended if it fails.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use jc_runtime::binding::RawType;
    /// # use jc_runtime::{LoadOptions, SaveHeader, World};
    /// # let mut world = World::new();
    /// // SAFETY: the value is one byte.
    /// let flags = RawType::new("flags", Layout::new::<u8>(), ()).with_archive(
    ///     |value, to| Ok(_ = to.write(unsafe { value.read() })),
    ///     |value, from| from.read().map(|byte| unsafe { value.write(byte) }),
    /// );
    /// # unsafe { world.register_raw_type(flags) }?;
    /// # let game = world.start_json(r#"{ "flags": "=flags" }"#)?;
    /// unsafe { world.borrow_raw_mut(game, "flags", "flags")?.write(5) };
    /// # let save = world.save(&SaveHeader::default())?;
    /// world.load(&save, LoadOptions::default())?;
    /// assert_eq!(unsafe { world.borrow_raw(game, "flags", "flags")?.read() }, 5);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn with_archive(
        mut self,
        save: impl Fn(*const u8, &mut ArchiveWriter) -> Result<()> + Send + Sync + 'static,
        load: impl Fn(*mut u8, &mut ArchiveReader) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.archive = Some((Box::new(save), Box::new(load)));
        self
    }

    /// What [`Type::with_resource`](crate::Type::with_resource) does. `attach` may read the value until it returns.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use jc_runtime::binding::{RawField, RawType};
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let pool = RawType::new("pool", Layout::new::<u8>(), ()).field("size", 0, RawField::U8);
    /// // SAFETY: the value is one byte.
    /// let pool = pool.with_resource(|_, _, size, _| Ok(vec![0_u32; unsafe { size.read() }.into()]), |_, _| {});
    /// # unsafe { world.register_raw_type(pool) }?;
    /// let game = world.start_json(r#"{ "sparks": "=pool 16" }"#)?;
    /// assert_eq!(world.resource::<Vec<u32>>(game, "sparks")?.len(), 16);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn with_resource<R: Send + 'static>(
        mut self,
        attach: impl Fn(&mut View, Handle, *const u8, Why) -> Result<R> + Send + Sync + 'static,
        detach: impl Fn(R, Why) + Send + Sync + 'static,
    ) -> Self {
        let attach = move |view: &mut View, owner, value: &NativeValue, why| attach(view, owner, value.as_ptr(), why);
        self.attacher = Some(attacher(attach, detach));
        self
    }
}

struct Bytewise {
    size: usize,
    hooks: Box<dyn RawHooks>,
    archive: Option<(Save, Load)>,
}

// SAFETY: each destination is filled whole before the host's hook sees it.
unsafe impl Hooks for Bytewise {
    unsafe fn init(&self, to: *mut u8) -> bool {
        // SAFETY: `to` is room for `size` bytes.
        unsafe {
            to.write_bytes(0, self.size);
            self.hooks.init(to);
        }
        true
    }

    unsafe fn copy(&self, to: *mut u8, from: *const u8) {
        // SAFETY: both are `size` bytes, and are different values.
        unsafe {
            to.copy_from_nonoverlapping(from, self.size);
            self.hooks.copy(to, from);
        }
    }

    unsafe fn end(&self, value: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { self.hooks.end(value) }
    }

    unsafe fn hash(&self, value: *const u8) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { self.hooks.hash(value) }
    }

    unsafe fn words(&self, value: *const u8) -> Option<String> {
        // SAFETY: the caller's promise.
        unsafe { self.hooks.words(value) }
    }

    fn has_archive(&self) -> bool {
        self.archive.is_some()
    }

    unsafe fn save(&self, value: *const u8) -> Option<Result<Vec<Archived>>> {
        self.archive.as_ref().map(|(save, _)| ArchiveWriter::gather(|writer| save(value, writer)))
    }

    unsafe fn load(&self, to: *mut u8, items: Vec<Archived>) -> Option<Result<()>> {
        let ((_, load), mut reader) = (self.archive.as_ref()?, ArchiveReader::new(items));
        // SAFETY: `to` is room for a value.
        unsafe { self.init(to) };
        // SAFETY: it is a value now, and after an error the caller takes it for empty room.
        Some(load(to, &mut reader).and_then(|()| reader.finish()).inspect_err(|_| unsafe { self.end(to) }))
    }
}

/// A field that is stored as an `S`, for which any bytes are valid, and read as an `F`.
struct AtOffset<S, F> {
    offset: usize,
    read: fn(S) -> F,
    write: fn(F) -> S,
}

impl<S: Copy, F: FieldType> FieldAccess for AtOffset<S, F> {
    unsafe fn get(&self, value: *const u8) -> Value {
        // SAFETY: the field lies inside the value.
        (self.read)(unsafe { value.add(self.offset).cast::<S>().read_unaligned() }).into_value()
    }

    unsafe fn set(&self, value: *mut u8, to: Value) -> Result<()> {
        // SAFETY: the field lies inside the value, which nothing else borrows.
        F::from_value(to).map(|to| unsafe { value.add(self.offset).cast::<S>().write_unaligned((self.write)(to)) })
    }

    fn takes(&self, value: Value) -> bool {
        F::from_value(value).is_ok()
    }
}

impl RawField {
    /// Its size, the kind that it reads as, and how it is reached.
    fn at(self, offset: usize) -> (usize, Kind, Box<dyn FieldAccess>) {
        fn plain<F: FieldType + Copy>(offset: usize) -> (usize, Kind, Box<dyn FieldAccess>) {
            (size_of::<F>(), F::KIND, Box::new(AtOffset::<F, F> { offset, read: |field| field, write: |field| field }))
        }
        match self {
            Self::Bool => {
                (1, Kind::Bool, Box::new(AtOffset::<u8, bool> { offset, read: |byte| byte != 0, write: u8::from }))
            }
            Self::I8 => plain::<i8>(offset),
            Self::I16 => plain::<i16>(offset),
            Self::I32 => plain::<i32>(offset),
            Self::I64 => plain::<i64>(offset),
            Self::U8 => plain::<u8>(offset),
            Self::U16 => plain::<u16>(offset),
            Self::U32 => plain::<u32>(offset),
            Self::F32 => plain::<f32>(offset),
            Self::F64 => plain::<f64>(offset),
            Self::V2 => plain::<V2>(offset),
            Self::V3 => plain::<V3>(offset),
        }
    }
}

pub(crate) fn raw_info<'a>(tree: &'a Tree, type_name: &str) -> Result<&'a Arc<TypeInfo>> {
    let info = tree.defs.types().iter().find(|info| info.name() == type_name && info.rust().is_none());
    info.ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format!("no type `{type_name}` has been registered by its layout"))
    })
}

fn expect_type(tree: &Tree, val: Val, type_name: &str) -> Result<NonNull<u8>> {
    let wanted = raw_info(tree, type_name)?;
    let found = tree.native_at(val).filter(|(info, _)| Arc::ptr_eq(info, wanted));
    found.map(|(_, address)| address).ok_or_else(|| tree.wrong_kind(&with_article(type_name), val))
}

impl World {
    /// Registers a type that is not Rust's.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use jc_runtime::binding::{RawField, RawType};
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let heat = RawType::new("heat", Layout::new::<f32>(), ()).field("degrees", 0, RawField::F32);
    /// // SAFETY: it is plain data.
    /// unsafe { world.register_raw_type(heat) }?;
    /// let game = world.start_json(r#"{ "kettle": "=heat 90" }"#)?;
    /// assert_eq!(world.get::<f32>(game, "kettle/degrees")?, 90.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// Its hooks and its form have to be sound for values of its layout, in which any bytes may be written to a field.
    /// A value has to stay valid when its bytes are moved, or when it is used from another thread.
    #[doc(hidden)]
    pub unsafe fn register_raw_type(&mut self, described: RawType) -> Result<()> {
        let RawType { name, layout, fields, hooks, form, archive, attacher } = described;
        if layout.size() > self.0.tree.defs.limits.memory_bytes {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("one `{name}` would pass the limit on the world's memory"),
            ));
        }
        let field = |(field_name, offset, field): (String, usize, RawField)| match field.at(offset) {
            (size, kind, access) if offset.checked_add(size).is_some_and(|end| end <= layout.size()) => {
                Ok(Field { name: field_name, kind, is_f32: field == RawField::F32, access })
            }
            _ => Err(Error::new(ErrorKind::Invalid, format!("the field `{field_name}` is not inside `{name}`"))),
        };
        let fields = fields.into_iter().map(field).collect::<Result<_>>()?;
        let hooks = Box::new(Bytewise { size: layout.size(), hooks, archive });
        // SAFETY: the fields lie inside the layout, and the caller vouches for the rest.
        let info = unsafe { TypeInfo::new(name, layout, None, hooks, fields) }?;
        let info = self.0.tree.defs.register_type(info.with_attacher(attacher))?;
        let Some(fill) = form else { return Ok(()) };
        self.register_form(info.clone().name(), move |form| {
            let value = info.default_value().expect("a raw type has a default");
            fill(form, value.as_ptr().cast_mut()).map(|()| value)
        })
    }

    /// A copy of the value at `from`, ready to be written to this world or given to a call.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use std::ptr;
    /// # use jc_runtime::binding::{RawField, RawType};
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// # let heat = RawType::new("heat", Layout::new::<f32>(), ()).field("degrees", 0, RawField::F32);
    /// # unsafe { world.register_raw_type(heat) }?;
    /// let game = world.start_json(r#"{ "kettle": "=heat 20" }"#)?;
    /// // SAFETY: a `heat` is an `f32`.
    /// let boiling = unsafe { world.native_raw("heat", ptr::from_ref(&100_f32).cast()) }?;
    /// world.set(game, "kettle", boiling)?;
    /// assert_eq!(world.get::<f32>(game, "kettle/degrees")?, 100.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// `from` points at a value of the raw type `type_name`.
    #[doc(hidden)]
    pub unsafe fn native_raw(&self, type_name: &str, from: *const u8) -> Result<NativeValue> {
        // SAFETY: the caller's promise.
        raw_info(&self.0.tree, type_name).map(|info| unsafe { info.copy(from) })
    }

    /// The address of the value at `path`, which has to be of the raw type `type_name`.
    /// It may be read, and not written, until the world next changes.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use jc_runtime::binding::{RawField, RawType};
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// # let heat = RawType::new("heat", Layout::new::<f32>(), ()).field("degrees", 0, RawField::F32);
    /// # unsafe { world.register_raw_type(heat) }?;
    /// let game = world.start_json(r#"{ "kettle": "=heat 90" }"#)?;
    /// let address = world.borrow_raw(game, "kettle", "heat")?;
    /// // SAFETY: a `heat` is an `f32`, and the world has not changed.
    /// assert_eq!(unsafe { address.cast::<f32>().read() }, 90.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[doc(hidden)]
    pub fn borrow_raw(&mut self, from: Handle, path: impl ToPath, type_name: &str) -> Result<NonNull<u8>> {
        self.peek(from, path).and_then(|val| expect_type(&self.0.tree, val, type_name))
    }

    /// The same, to change it until the world is next used. That counts as a write.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use jc_runtime::binding::{RawField, RawType};
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// # let heat = RawType::new("heat", Layout::new::<f32>(), ()).field("degrees", 0, RawField::F32);
    /// # unsafe { world.register_raw_type(heat) }?;
    /// let game = world.start_json(r#"{ "kettle": "=heat 90" }"#)?;
    /// let address = world.borrow_raw_mut(game, "kettle", "heat")?;
    /// // SAFETY: a `heat` is an `f32`, and the world has not been used.
    /// unsafe { address.cast::<f32>().write(100.0) };
    /// assert_eq!(world.get::<f32>(game, "kettle/degrees")?, 100.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[doc(hidden)]
    pub fn borrow_raw_mut(&mut self, from: Handle, path: impl ToPath, type_name: &str) -> Result<NonNull<u8>> {
        self.native_to_change(from, path, |tree, val| expect_type(tree, val, type_name).map(drop))
    }
}
