//! What a native type is, and one owned value of it.
//!
//! Invariant: a [`TypeInfo`]'s hooks and fields are all for one type, which has its layout and may be sent between
//! threads and moved by copying its bytes. A [`NativeValue`] points at an initialised value of that type, and owns it.
#![allow(unsafe_code)]

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::any::TypeId;
use std::fmt;
use std::ptr::NonNull;
use std::sync::Arc;

use crate::{Attacher, Digest, Error, ErrorKind, Handle, Key, Kind, Result, Value, nearest};

/// One thing that a type's hook writes to a save.
#[derive(Clone, Debug, PartialEq)]
pub enum Archived {
    /// A plain value, or a handle to an object or a list.
    Value(Value),
    /// Bytes.
    Bytes(Vec<u8>),
}

/// How values of a native type begin, are copied and end.
///
/// # Safety
///
/// Each function treats its pointers as values of the one type, and leaves its destination initialised.
pub unsafe trait Hooks: Send + Sync {
    /// Writes the default value to `to`, or returns false if the type has none.
    ///
    /// # Safety
    ///
    /// `to` is room for a value.
    unsafe fn init(&self, to: *mut u8) -> bool;

    /// Writes a copy of `from` to `to`.
    ///
    /// # Safety
    ///
    /// `from` is a value, and `to` is room for another.
    unsafe fn copy(&self, to: *mut u8, from: *const u8);

    /// Ends `value`.
    ///
    /// # Safety
    ///
    /// `value` is a value that is not used again.
    unsafe fn end(&self, value: *mut u8);

    /// What the value adds to the world's hash beyond its fields.
    ///
    /// # Safety
    ///
    /// `value` is a value.
    unsafe fn hash(&self, value: *const u8) -> u64;

    /// The words of the value's string form, if the type has its own way to write them.
    ///
    /// # Safety
    ///
    /// `value` is a value.
    unsafe fn words(&self, value: *const u8) -> Option<String>;

    /// Whether the type has its own way to save and load a value.
    fn has_archive(&self) -> bool {
        false
    }

    /// What a save holds of the value, if the type has its own way to write that.
    ///
    /// # Safety
    ///
    /// `value` is a value.
    unsafe fn save(&self, _value: *const u8) -> Option<Result<Vec<Archived>>> {
        None
    }

    /// Writes the value that [`Hooks::save`] gave `archive` for to `to`, unless the result is an error or `None`.
    ///
    /// # Safety
    ///
    /// `to` is room for a value.
    unsafe fn load(&self, _to: *mut u8, _archive: Vec<Archived>) -> Option<Result<()>> {
        None
    }
}

/// Reads and writes one field of a native value.
pub trait FieldAccess: Send + Sync {
    /// The field of `value`.
    ///
    /// # Safety
    ///
    /// `value` is a value of the type that the field belongs to.
    unsafe fn get(&self, value: *const u8) -> Value;

    /// Sets the field of `value`, or changes nothing and says why.
    ///
    /// # Safety
    ///
    /// The same as for `get`, and nothing else borrows the value.
    unsafe fn set(&self, value: *mut u8, to: Value) -> Result<()>;

    /// Whether the field can be set to `value`.
    fn takes(&self, value: Value) -> bool;
}

/// A field that paths reach.
pub struct Field {
    /// Its name in paths and forms.
    pub name: String,
    /// The kind that it reads as.
    pub kind: Kind,
    /// Whether it is a 32-bit float, and so is written with no more digits than one has.
    pub is_f32: bool,
    /// How it is reached.
    pub access: Box<dyn FieldAccess>,
}

/// A native type.
pub struct TypeInfo {
    name: String,
    layout: Layout,
    rust: Option<TypeId>,
    hooks: Box<dyn Hooks>,
    fields: Vec<Field>,
    keys: Vec<Key>,
    attacher: Option<Box<dyn Attacher>>,
}

impl TypeInfo {
    /// Describes a type.
    ///
    /// # Safety
    ///
    /// The module's invariant has to hold, and `rust`, if given, is the id of that type.
    pub unsafe fn new(
        name: String,
        layout: Layout,
        rust: Option<TypeId>,
        hooks: Box<dyn Hooks>,
        fields: Vec<Field>,
    ) -> Result<Self> {
        let keys: Vec<Key> = fields.iter().map(|field| Key::new(&field.name)).collect();
        if let Some(again) = (0..keys.len()).find(|&i| keys[..i].contains(&keys[i])) {
            let message = format!("`{name}` has two fields named `{}`", fields[again].name);
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        // A value of no size still gets an address of its own.
        let layout = Layout::from_size_align(layout.size().max(1), layout.align()).unwrap_or(layout).pad_to_align();
        Ok(Self { name, layout, rust, hooks, fields, keys, attacher: None })
    }

    /// The same type, with hooks for its values in started objects.
    #[must_use]
    pub fn with_attacher(self, attacher: Option<Box<dyn Attacher>>) -> Self {
        Self { attacher, ..self }
    }

    pub(crate) fn attacher(&self) -> Option<&dyn Attacher> {
        self.attacher.as_deref()
    }

    /// Whether its values have resources, and equal values share one: see [`Attacher::is_shared`].
    pub fn is_shared(&self) -> bool {
        self.attacher().is_some_and(Attacher::is_shared)
    }

    /// The name of the type, and of its form.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its fields.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The Rust type, if it is one.
    pub fn rust(&self) -> Option<TypeId> {
        self.rust
    }

    /// The size and alignment of a value.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub(crate) fn hooks(&self) -> &dyn Hooks {
        &*self.hooks
    }

    pub(crate) fn field_index(&self, key: Key) -> Option<usize> {
        self.keys.iter().position(|field| *field == key)
    }

    pub(crate) fn no_field(&self, name: &str) -> Error {
        let error = Error::new(ErrorKind::NotFound, format!("`{name}` is not a field of `{}`", self.name));
        nearest(error, name, self.fields.iter().map(|field| &*field.name))
    }
}

/// A borrowed native value.
#[derive(Clone, Copy)]
pub(crate) struct NativeRef<'a> {
    pub info: &'a Arc<TypeInfo>,
    pub(super) pointer: NonNull<u8>,
}

impl NativeRef<'_> {
    pub fn field(self, index: usize) -> Value {
        // SAFETY: the pointer is to a value of `info`'s type.
        unsafe { self.info.fields[index].access.get(self.pointer.as_ptr()) }
    }

    pub fn words(self) -> Option<String> {
        // SAFETY: as above.
        unsafe { self.info.hooks.words(self.pointer.as_ptr()) }
    }

    pub fn to_owned(self) -> NativeValue {
        // SAFETY: as above.
        unsafe { NativeValue::copied_from(self.info.clone(), self.pointer.as_ptr()) }
    }

    pub fn same_as(self, other: Self) -> bool {
        let fields_agree = || (0..self.info.fields.len()).all(|index| self.field(index) == other.field(index));
        Arc::ptr_eq(self.info, other.info)
            && fields_agree()
            && self.own_hash() == other.own_hash()
            && self.items() == other.items()
    }

    /// A handle's bits mean nothing to another world, so `object` gives a number for what one in the archive names,
    /// unless that is gone.
    pub fn hash(self, digest: &mut Digest, mut object: impl FnMut(Handle) -> Option<u64>) {
        let add = |digest: &mut Digest, value: Value| match value {
            Value::String(text) => digest.add_text(&text),
            plain => digest.add(plain.to_inert().map_or(0, crate::tree::hash_inert)),
        };
        digest.add_text(&self.info.name);
        digest.add(self.own_hash());
        (0..self.info.fields.len()).for_each(|index| add(digest, self.field(index)));
        for item in self.items() {
            match item {
                Archived::Value(Value::Handle(handle) | Value::Strong(handle)) => match object(handle) {
                    Some(number) => digest.add(number),
                    None => add(digest, Value::Null),
                },
                Archived::Value(plain) => add(digest, plain),
                Archived::Bytes(bytes) => {
                    digest.add(bytes.len() as u64);
                    let word = |chunk: &[u8]| chunk.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
                    bytes.chunks(8).for_each(|chunk| digest.add(word(chunk)));
                }
            }
        }
    }

    /// The items of its archive. A hook that fails is an error only when the game is saved.
    pub fn items(self) -> Vec<Archived> {
        self.archive().and_then(Result::ok).unwrap_or_default()
    }

    pub fn archive(self) -> Option<Result<Vec<Archived>>> {
        // SAFETY: as above.
        unsafe { self.info.hooks.save(self.pointer.as_ptr()) }
    }

    pub fn own_hash(self) -> u64 {
        // SAFETY: as above.
        unsafe { self.info.hooks.hash(self.pointer.as_ptr()) }
    }
}

/// Memory for values of one type. It frees the memory, and knows nothing of what is in it.
pub(super) struct Room {
    pub pointer: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a room is only bytes, and by the invariant the values that are put in it may be sent.
unsafe impl Send for Room {}

impl Room {
    pub fn new(layout: Layout) -> Self {
        assert!(layout.size() > 0);
        // SAFETY: the size is not zero.
        let pointer = NonNull::new(unsafe { alloc(layout) }).unwrap_or_else(|| handle_alloc_error(layout));
        Self { pointer, layout }
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { dealloc(self.pointer.as_ptr(), self.layout) }
    }
}

/// A value of a registered type, outside any world.
///
/// ```
/// # use std::ptr;
/// # use jc_runtime::{NativeValue, World, native_type};
/// # let mut world = World::new();
/// # #[derive(Clone, Default)] struct Color { r: u8, g: u8, b: u8 }
/// world.register_type(native_type!(Color as "color" { r, g, b }))?;
/// let game = world.start_json(r#"{ "tint": "=color 255 128 0" }"#)?;
/// let tint: NativeValue = world.get(game, "tint")?;
/// assert_eq!(tint.type_name(), "color");
/// let color: &Color = tint.downcast_ref().unwrap();
/// assert_eq!((color.g, tint.as_ptr()), (128, ptr::from_ref(color).cast()));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub struct NativeValue {
    info: Arc<TypeInfo>,
    /// `None` once the value has been moved out.
    room: Option<Room>,
}

impl NativeValue {
    /// The name that the type was registered under.
    pub fn type_name(&self) -> &str {
        &self.info.name
    }

    /// The value, if it is a `T`.
    pub fn downcast_ref<T: 'static>(&self) -> Option<&T> {
        // SAFETY: the value is a `T`, and lives as long as `self`.
        (self.info.rust == Some(TypeId::of::<T>())).then(|| unsafe { self.borrow().pointer.cast().as_ref() })
    }

    /// Where the value is, for a type that is not Rust's. The pointer is valid while `self` is.
    pub fn as_ptr(&self) -> *const u8 {
        self.borrow().pointer.as_ptr()
    }

    /// # Safety
    ///
    /// `from` points at a value of `info`'s type.
    pub(crate) unsafe fn copied_from(info: Arc<TypeInfo>, from: *const u8) -> Self {
        let room = Room::new(info.layout);
        // SAFETY: the room has the type's layout, and the caller vouches for `from`.
        unsafe { info.hooks.copy(room.pointer.as_ptr(), from) };
        Self { info, room: Some(room) }
    }

    pub(crate) fn borrow(&self) -> NativeRef<'_> {
        NativeRef { info: &self.info, pointer: self.room.as_ref().expect("only `move_to` empties a value").pointer }
    }

    pub(crate) fn set_field(&mut self, index: usize, to: Value) -> Result<()> {
        // SAFETY: the pointer is to a value of `info`'s type, which `self` borrows exclusively.
        unsafe { set_field(&self.info, self.borrow().pointer, index, to) }
    }

    /// # Safety
    ///
    /// `to` is room for a value of this type, whose owner takes over the value.
    pub(super) unsafe fn move_to(mut self, to: NonNull<u8>) {
        if let Some(room) = self.room.take() {
            // SAFETY: both have the type's layout, and the room is freed without the value being dropped.
            unsafe { to.copy_from_nonoverlapping(room.pointer, self.info.layout.size()) }
        }
    }
}

/// Each field of `value`, and what it holds. It is no method, since users see those of a [`NativeValue`].
pub fn fields_of(value: &NativeValue) -> impl Iterator<Item = (&Field, Value)> {
    value.info.fields.iter().enumerate().map(|(index, field)| (field, value.borrow().field(index)))
}

impl TypeInfo {
    /// The type's default value, if it has one.
    pub fn default_value(self: &Arc<Self>) -> Option<NativeValue> {
        let room = Room::new(self.layout);
        // SAFETY: the room has the type's layout.
        unsafe { self.hooks.init(room.pointer.as_ptr()) }.then(|| NativeValue { info: self.clone(), room: Some(room) })
    }

    /// Whether its values are saved through hooks, and not by their fields.
    pub fn has_archive(&self) -> bool {
        self.hooks.has_archive()
    }

    /// The value that `archive` holds, if the type has a hook to load it.
    pub(crate) fn unarchive(self: &Arc<Self>, archive: Vec<Archived>) -> Option<Result<NativeValue>> {
        let room = Room::new(self.layout);
        // SAFETY: the room has the type's layout, and holds a value only if the hook says so.
        let loaded = unsafe { self.hooks.load(room.pointer.as_ptr(), archive) }?;
        Some(loaded.map(|()| NativeValue { info: self.clone(), room: Some(room) }))
    }

    /// Wraps `value`, if this describes `T`.
    pub fn wrap<T: 'static>(self: &Arc<Self>, value: T) -> Option<NativeValue> {
        (self.rust == Some(TypeId::of::<T>())).then(|| {
            let room = Room::new(self.layout);
            // SAFETY: the room has the layout of `T`.
            unsafe { room.pointer.cast().write(value) };
            NativeValue { info: self.clone(), room: Some(room) }
        })
    }

    /// A copy of the value at `from`.
    ///
    /// # Safety
    ///
    /// `from` points at a value of this type.
    pub unsafe fn copy(self: &Arc<Self>, from: *const u8) -> NativeValue {
        // SAFETY: the caller's promise.
        unsafe { NativeValue::copied_from(self.clone(), from) }
    }
}

/// # Safety
///
/// `pointer` is to a value of `info`'s type that nothing else borrows.
pub(super) unsafe fn set_field(info: &TypeInfo, pointer: NonNull<u8>, index: usize, to: Value) -> Result<()> {
    let field = &info.fields[index];
    // SAFETY: the caller's promise.
    unsafe { field.access.set(pointer.as_ptr(), to) }.map_err(|error| {
        Error::new(error.kind(), format!("the field `{}` of `{}`: {}", field.name, info.name, error.message()))
    })
}

impl Drop for NativeValue {
    fn drop(&mut self) {
        if let Some(room) = &self.room {
            // SAFETY: the value is initialised, and this is its last use.
            unsafe { self.info.hooks.end(room.pointer.as_ptr()) }
        }
    }
}

impl Clone for NativeValue {
    fn clone(&self) -> Self {
        self.borrow().to_owned()
    }
}

/// Values are equal if their type, their fields, their own hash and their archives are.
impl PartialEq for NativeValue {
    fn eq(&self, other: &Self) -> bool {
        self.borrow().same_as(other.borrow())
    }
}

impl fmt::Debug for NativeValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct(&self.info.name);
        for (index, field) in self.info.fields.iter().enumerate() {
            out.field(&field.name, &self.borrow().field(index));
        }
        out.finish()
    }
}
