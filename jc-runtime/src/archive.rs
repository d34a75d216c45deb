//! What a native type's own hooks write to a save, and read from one.

use jc_core::{Archived, Error, ErrorKind, Handle, Result, Value};

use crate::{FromValue, IntoValue};

/// Takes the items that a value is saved as, in order. See [`Type::with_archive`](crate::Type::with_archive).
#[derive(Debug)]
pub struct ArchiveWriter(Vec<Archived>);

impl ArchiveWriter {
    /// The items that `save` writes.
    pub(crate) fn gather(save: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Archived>> {
        let mut writer = Self(Vec::new());
        save(&mut writer).map(|()| writer.0)
    }

    /// Adds null, a bool, a number, a string, a vector, or a handle to an object or list. Anything else fails the save.
    ///
    /// A handle does not keep its object. If that has been removed, the item is null.
    pub fn write(&mut self, value: impl IntoValue) -> &mut Self {
        self.0.push(Archived::Value(value.into_value()));
        self
    }

    /// Adds bytes, as one item.
    pub fn write_bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.push(Archived::Bytes(bytes.to_vec()));
        self
    }
}

/// Gives back the items that a value was saved as, in order. A read that fails takes no item.
#[derive(Debug)]
pub struct ArchiveReader {
    items: Vec<Archived>,
    next: usize,
}

impl ArchiveReader {
    /// Fails if an item is left, since loading would lose it unnoticed.
    pub(crate) fn finish(self) -> Result<()> {
        if self.is_at_end() {
            return Ok(());
        }
        let message = format!("its archive has {} items, and the type reads only {}", self.items.len(), self.next);
        Err(Error::new(ErrorKind::Invalid, message))
    }

    pub(crate) fn new(items: Vec<Archived>) -> Self {
        Self { items, next: 0 }
    }

    /// Whether every item has been read. A type that has gained items asks this, to load its older saves.
    pub fn is_at_end(&self) -> bool {
        self.next == self.items.len()
    }

    /// The next item, as a `T`. An object that is gone reads as the default [`Handle`], or as `None`.
    pub fn read<T: FromValue>(&mut self) -> Result<T> {
        self.take(|item| match item {
            Archived::Value(Value::Null) => T::from_value(Value::Null)
                .or_else(|error| T::from_value(Value::Handle(Handle::default())).map_err(|_| error)),
            Archived::Value(value) => T::from_value(value.clone()),
            Archived::Bytes(_) => Err(Error::new(ErrorKind::WrongKind, "expected a value, found bytes")),
        })
    }

    /// The next item, which has to be bytes.
    pub fn read_bytes(&mut self) -> Result<Vec<u8>> {
        self.take(|item| match item {
            Archived::Bytes(bytes) => Ok(bytes.clone()),
            Archived::Value(_) => Err(Error::new(ErrorKind::WrongKind, "expected bytes, found a value")),
        })
    }

    fn take<T>(&mut self, convert: impl FnOnce(&Archived) -> Result<T>) -> Result<T> {
        let number = self.next + 1;
        let missing = || Error::new(ErrorKind::NotFound, format!("its archive ends before item {number}"));
        let item = convert(self.items.get(self.next).ok_or_else(missing)?)
            .map_err(|error| error.with_prefix(&format!("item {number} of its archive: ")))?;
        self.next = number;
        Ok(item)
    }
}
