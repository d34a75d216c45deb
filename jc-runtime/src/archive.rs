//! What a native type's own hooks write to a save, and read from one.

use jc_core::{Archived, Error, ErrorKind, Handle, Result, Value};

use crate::{FromValue, IntoValue};

/// Takes the items that a value is saved as, in order. See [`Type::with_archive`](crate::Type::with_archive).
///
/// ```
/// # use std::sync::Arc;
/// # use jc_runtime::{ArchiveWriter, SaveHeader, Type, World, save_to_json};
/// # let mut world = World::new();
/// #[derive(Clone)]
/// struct Dice(u32);
/// let save = |dice: &Dice, to: &mut ArchiveWriter| _ = to.write(dice.0);
/// world.register_type(Type::new("dice").with_archive(save, |from| from.read().map(Dice)))?;
/// # let game = world.start_json(r#"{ "dice": null }"#)?;
/// world.put(game, "dice", world.native(Dice(123_456))?)?;
/// assert!(save_to_json(&world.save(&SaveHeader::default())?)?.contains("123456"));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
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
    ///
    /// ```
    /// # use std::sync::Arc;
    /// # use jc_runtime::{ArchiveReader, ArchiveWriter, Handle, LoadOptions, SaveHeader, Type, World};
    /// # let mut world = World::new();
    /// # #[derive(Clone)] struct Aim { target: Handle, range: f32 }
    /// let save = |aim: &Aim, to: &mut ArchiveWriter| _ = to.write(aim.target).write(aim.range);
    /// let load = |from: &mut ArchiveReader| Ok(Aim { target: from.read()?, range: from.read()? });
    /// world.register_type(Type::new("aim").with_archive(save, load))?;
    /// # let game = world.start_json(r#"{ "orc": {} }"#)?;
    /// # let orc = world.handle(game, "orc")?;
    /// world.put(game, "aim", world.native(Aim { target: orc, range: 5.0 })?)?;
    /// let save = world.save(&SaveHeader::default())?;
    /// world.load(&save, LoadOptions::default())?;
    /// assert_eq!(world.borrow::<Aim>(game, "aim")?.target, orc);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn write(&mut self, value: impl IntoValue) -> &mut Self {
        self.0.push(Archived::Value(value.into_value()));
        self
    }

    /// Adds bytes, as one item.
    ///
    /// ```
    /// # use std::sync::Arc;
    /// # use jc_runtime::{ArchiveWriter, LoadOptions, SaveHeader, Type, World};
    /// # let mut world = World::new();
    /// # #[derive(Clone)] struct Fog(Vec<u8>);
    /// let save = |fog: &Fog, to: &mut ArchiveWriter| _ = to.write_bytes(&fog.0);
    /// world.register_type(Type::new("fog").with_archive(save, |from| from.read_bytes().map(Fog)))?;
    /// # let game = world.start_json("{}")?;
    /// world.put(game, "fog", world.native(Fog(vec![0, 255]))?)?;
    /// let save = world.save(&SaveHeader::default())?;
    /// world.load(&save, LoadOptions::default())?;
    /// assert_eq!(world.borrow::<Fog>(game, "fog")?.0, [0, 255]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn write_bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.push(Archived::Bytes(bytes.to_vec()));
        self
    }
}

/// Gives back the items that a value was saved as, in order. A read that fails takes no item.
///
/// ```
/// # use std::sync::Arc;
/// # use jc_runtime::{ArchiveReader, ArchiveWriter, LoadOptions, SaveHeader, Type, World};
/// # let mut world = World::new();
/// # #[derive(Clone)] struct Gun { ammo: u32, heat: f32 }
/// // The first release saved only `ammo`.
/// let save = |gun: &Gun, to: &mut ArchiveWriter| _ = to.write(gun.ammo);
/// let load = |from: &mut ArchiveReader| {
///     Ok(Gun { ammo: from.read()?, heat: if from.is_at_end() { 20.0 } else { from.read()? } })
/// };
/// world.register_type(Type::new("gun").with_archive(save, load))?;
/// # let game = world.start_json("{}")?;
/// # world.put(game, "gun", world.native(Gun { ammo: 6, heat: 0.0 })?)?;
/// # let save = world.save(&SaveHeader::default())?;
/// world.load(&save, LoadOptions::default())?;
/// assert_eq!(world.borrow::<Gun>(game, "gun")?.heat, 20.0);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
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
    ///
    /// ```
    /// # use std::sync::Arc;
    /// # use jc_runtime::{ArchiveReader, Handle, LoadOptions, SaveHeader, Type, World};
    /// # let mut world = World::new();
    /// # #[derive(Clone)] struct Aim(Option<Handle>);
    /// let load = |from: &mut ArchiveReader| from.read::<Option<Handle>>().map(Aim);
    /// world.register_type(Type::new("aim").with_archive(|aim: &Aim, to| _ = to.write(aim.0), load))?;
    /// # let game = world.start_json(r#"{ "orc": {} }"#)?;
    /// # let orc = world.handle(game, "orc")?;
    /// world.put(game, "aim", world.native(Aim(Some(orc)))?)?;
    /// world.destroy(orc)?;
    /// let save = world.save(&SaveHeader::default())?;
    /// world.load(&save, LoadOptions::default())?;
    /// assert_eq!(world.borrow::<Aim>(game, "aim")?.0, None);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn read<T: FromValue>(&mut self) -> Result<T> {
        self.take(|item| match item {
            Archived::Value(Value::Null) => T::from_value(Value::Null)
                .or_else(|error| T::from_value(Value::Handle(Handle::default())).map_err(|_| error)),
            Archived::Value(value) => T::from_value(value.clone()),
            Archived::Bytes(_) => Err(Error::new(ErrorKind::WrongKind, "expected a value, found bytes")),
        })
    }

    /// The next item, which has to be bytes.
    ///
    /// ```
    /// # use std::sync::Arc;
    /// # use jc_runtime::{ArchiveReader, LoadOptions, SaveHeader, Type, World};
    /// # let mut world = World::new();
    /// # #[derive(Clone)] struct Fog(Vec<u8>);
    /// let load = |from: &mut ArchiveReader| from.read_bytes().map(Fog);
    /// world.register_type(Type::new("fog").with_archive(|fog: &Fog, to| _ = to.write_bytes(&fog.0), load))?;
    /// # let game = world.start_json("{}")?;
    /// world.put(game, "fog", world.native(Fog(vec![7; 64]))?)?;
    /// let save = world.save(&SaveHeader::default())?;
    /// world.load(&save, LoadOptions::default())?;
    /// assert_eq!(world.borrow::<Fog>(game, "fog")?.0, [7; 64]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
