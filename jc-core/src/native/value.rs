//! One value of a native type, borrowed or owned.
//!
//! Invariant: a [`NativeRef`] and a [`NativeValue`] each point at an initialised value of their type, and the second owns it.
#![allow(unsafe_code)]

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::any::TypeId;
use std::fmt;
use std::ptr::NonNull;
use std::sync::Arc;

use super::{Archived, Field, TypeInfo};
use crate::{Digest, Error, Handle, Result, Value};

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
    #[doc(hidden)]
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
