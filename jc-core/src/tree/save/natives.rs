//! Native values in a save: by their fields, or as their type's own hooks write them.

use super::loader::corrupt;
use super::{ChangeKind, Loader, Saver};
use crate::image::{self, Native, Plain};
use crate::native::Archived;
use crate::{Error, ErrorKind, Key, NativeValue, Result, Target, V2, V3, Val, Value, nearest};

impl Plain {
    /// `value`, unless it is a handle, a native value, a list or an object.
    pub fn of(value: Value) -> Option<Self> {
        Some(match value {
            Value::Null => Self::Null,
            Value::Bool(value) => Self::Bool(value),
            Value::Int(value) => Self::Int(value),
            Value::Float(value) => Self::Float(value),
            Value::V2(V2 { x, y }) => Self::V2([x, y]),
            Value::V3(V3 { x, y, z }) => Self::V3([x, y, z]),
            Value::String(text) => Self::String(text),
            _ => return None,
        })
    }

    /// The value, which is null for bytes and for an object.
    pub fn value(&self) -> Value {
        match *self {
            Self::Bool(value) => Value::Bool(value),
            Self::Int(value) => Value::Int(value),
            Self::Float(value) => Value::Float(value),
            Self::V2([x, y]) => Value::V2(V2 { x, y }),
            Self::V3([x, y, z]) => Value::V3(V3 { x, y, z }),
            Self::String(ref text) => Value::String(text.clone()),
            Self::Null | Self::Bytes(_) | Self::Object(_) => Value::Null,
        }
    }
}

impl Native {
    /// `value` as a file holds it. `object` gives what stands for a handle in its archive.
    pub fn of(value: &NativeValue, mut object: impl FnMut(crate::Handle) -> Result<Plain>) -> Result<Self> {
        let (native, type_name) = (value.borrow(), value.type_name().to_owned());
        let cannot = |why: &str| {
            Error::new(ErrorKind::Invalid, format!("a value of the type `{type_name}` cannot be saved: {why}"))
        };
        if let Some(archive) = native.archive().transpose().map_err(|error| cannot(error.message()))? {
            let plain = |item| match item {
                Archived::Bytes(bytes) => Ok(Plain::Bytes(bytes)),
                Archived::Value(Value::Handle(handle) | Value::Strong(handle)) => object(handle),
                Archived::Value(value) => {
                    Plain::of(value).ok_or_else(|| cannot("an archive holds plain values, bytes and handles"))
                }
            };
            let archive = Some(archive.into_iter().map(plain).collect::<Result<_>>()?);
            return Ok(Self { type_name, fields: Vec::new(), archive });
        }
        let help = "give the type hooks that save and load it";
        let mut again =
            native.info.default_value().ok_or_else(|| cannot("it has no default to load into").with_help(help))?;
        let mut fields = Vec::new();
        for (index, field) in native.info.fields().iter().enumerate() {
            again.set_field(index, native.field(index))?;
            fields.push((field.name.clone(), Plain::of(native.field(index)).unwrap_or(Plain::Null)));
        }
        if again.borrow().own_hash() != native.own_hash() {
            return Err(cannot("its hash shows that there is more to it than its fields").with_help(help));
        }
        Ok(Self { type_name, fields, archive: None })
    }

    /// The value again, of one of `types`. `object` gives the value for an object's number, and `dropped` is told of each
    /// field that the type no longer takes.
    pub fn value(
        &self,
        types: &[std::sync::Arc<crate::TypeInfo>],
        mut object: impl FnMut(u32) -> Result<Value>,
        mut dropped: impl FnMut(&str, &Plain),
    ) -> Result<NativeValue> {
        let name = &self.type_name;
        let info = types.iter().find(|info| info.name() == name).ok_or_else(|| {
            let error = Error::new(
                ErrorKind::NotFound,
                format!("it holds a value of the type `{name}`, which is not registered"),
            );
            nearest(error, name, types.iter().map(|info| info.name()))
        })?;
        let cannot =
            |why: &str| Error::new(ErrorKind::Invalid, format!("a value of the type `{name}` cannot be loaded: {why}"));
        if let Some(archive) = &self.archive {
            let item = |plain: &Plain| match plain {
                Plain::Bytes(bytes) => Ok(Archived::Bytes(bytes.clone())),
                Plain::Object(number) => object(*number).map(Archived::Value),
                plain => Ok(Archived::Value(plain.value())),
            };
            let loaded = info.unarchive(archive.iter().map(item).collect::<Result<_>>()?);
            return loaded
                .ok_or_else(|| cannot("it was saved by a hook, and the type has none"))?
                .map_err(|error| cannot(error.message()));
        }
        let mut value =
            info.default_value().ok_or_else(|| cannot("it was saved by its fields, and the type has no default"))?;
        for (field, plain) in &self.fields {
            if info.field_index(Key::new(field)).is_none_or(|index| value.set_field(index, plain.value()).is_err()) {
                dropped(field, plain);
            }
        }
        Ok(value)
    }
}

impl Saver<'_> {
    pub(super) fn native(&mut self, val: Val) -> Result<image::Value> {
        let value = self.world.tree.native_ref(val).expect("the tag says that it is native").to_owned();
        if let Some(memory) = &mut self.memory {
            memory.natives.push(value);
            return Ok(image::Value::InMemory(memory.natives.len() as u32 - 1));
        }
        let object = |handle| match self.world.target(handle) {
            Ok(Target::Node(node)) if self.world.tree.is_alive(node) => self.object(node).map(Plain::Object),
            Ok(Target::Node(_)) | Err(_) => Ok(Plain::Null),
            Ok(_) => Err(Error::new(ErrorKind::Invalid, "a handle in an archive has to be to an object or a list")),
        };
        Native::of(&value, object).map(|native| image::Value::Native(Box::new(native)))
    }
}

impl Loader<'_> {
    pub(super) fn native(&mut self, native: &Native, holder: Option<u32>) -> Result<NativeValue> {
        let (types, mut lost) = (self.world.tree.defs.types().to_vec(), Vec::new());
        let object = |number: u32| {
            let node = *self.nodes.get(number as usize).ok_or_else(|| corrupt("an object"))?;
            Ok(if self.world.tree.is_alive(node) { Value::Handle(self.world.handle(node)) } else { Value::Null })
        };
        let value = native.value(&types, object, |field, plain| lost.push((field.to_owned(), plain.value())))?;
        for (field, old) in lost {
            let message = format!(
                "the field `{field}` of a `{}` was {old:?}, and the type no longer takes that",
                native.type_name
            );
            self.note(ChangeKind::Dropped, holder, None, message);
        }
        Ok(value)
    }
}
