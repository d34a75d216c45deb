//! What a native type is.
//!
//! Invariant: a [`TypeInfo`]'s hooks and fields are all for one type, which has its layout and may be sent between
//! threads and moved by copying its bytes.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::any::TypeId;

use crate::{Attacher, Error, ErrorKind, Key, Kind, Result, Value, nearest};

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
    pub(super) name: String,
    pub(super) layout: Layout,
    pub(super) rust: Option<TypeId>,
    pub(super) hooks: Box<dyn Hooks>,
    pub(super) fields: Vec<Field>,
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
