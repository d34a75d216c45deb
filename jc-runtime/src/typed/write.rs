//! The tree as serde's `Serializer`.
//!
//! With a world, objects and lists are made in it as they come. Without one they are [`Value`]s, as a recording, a
//! template or another thread needs them. Both ways have to give the same game.

use jc_core::{ErrorKind, Handle, NodeId, Pending, SERDE_HANDLE, SERDE_V2, SERDE_V3, V2, V3, Value, World};
use serde::ser::{self, Serialize, Serializer};

use super::fault::Fault;
use super::key::MapKey;
use crate::{FromValue, IntoValue};

type Result<T> = std::result::Result<T, Fault>;

/// How deep a value may nest with no world's limit at hand. Shared pointers can make one endless.
const DEEPEST: u32 = 512;

pub enum Built {
    Value(Value),
    /// It has no parent yet.
    Node(NodeId),
}

impl Built {
    /// For what a writer with no world has built.
    pub fn into_value(self) -> Value {
        match self {
            Self::Value(value) => value,
            Self::Node(_) => unreachable!("only a world has nodes"),
        }
    }
}

pub struct Writer<'w> {
    world: Option<&'w mut World>,
    depth: u32,
}

impl<'w> Writer<'w> {
    pub fn new(world: Option<&'w mut World>) -> Self {
        Self { world, depth: 0 }
    }

    fn open(mut self, empty: Value) -> Result<Holder<'w>> {
        let built = match &mut self.world {
            Some(world) => Built::Node(world.import_at(empty, self.depth).and_then(|val| world.tree.node(val))?),
            None if self.depth < DEEPEST => Built::Value(empty),
            None => return Err(Fault::new(ErrorKind::Limit, format!("nesting passes the limit of {DEEPEST} levels"))),
        };
        Ok(Holder { writer: self, built, len: 0, key: None, variant: None, form: None })
    }

    fn open_variant(self, variant: &'static str, empty: Value) -> Result<Holder<'w>> {
        let Holder { writer: Self { world, depth }, built, .. } = self.open(Value::Object(Vec::new()))?;
        Ok(Holder { variant: Some((variant, built)), ..Self { world, depth: depth + 1 }.open(empty)? })
    }
}

/// An object or a list that is being filled.
pub struct Holder<'w> {
    writer: Writer<'w>,
    built: Built,
    len: usize,
    key: Option<String>,
    /// The variant that it is the content of, and the object that is to hold it under that name.
    variant: Option<(&'static str, Built)>,
    /// The vector or native type whose fields it has.
    form: Option<&'static str>,
}

impl Holder<'_> {
    /// Adds a member, or with no name an item.
    fn add(&mut self, name: Option<&str>, part: &(impl Serialize + ?Sized)) -> Result<()> {
        let inner = Writer { world: self.writer.world.as_deref_mut(), depth: self.writer.depth + 1 };
        part.serialize(inner).and_then(|part| self.store(name, part)).map_err(|fault| {
            let fault = fault.within(name.map_or_else(|| self.len.to_string(), str::to_owned));
            self.variant.iter().fold(fault, |fault, (variant, _)| fault.within(variant))
        })
    }

    fn store(&mut self, name: Option<&str>, part: Built) -> Result<()> {
        match (&mut self.built, &mut self.writer.world, name) {
            (Built::Node(node), Some(world), _) => {
                let val = match part {
                    Built::Value(value) => world.import_at(value, self.writer.depth + 1)?,
                    Built::Node(part) => part.into(),
                };
                match name {
                    Some(name) => world.put_by_text(*node, name, val)?,
                    None => world.add(*node, val)?,
                }
            }
            (Built::Value(Value::Object(members)), _, Some(name)) => members.push((name.to_owned(), part.into_value())),
            (Built::Value(Value::List(items)), ..) => items.push(part.into_value()),
            _ => unreachable!("an object gets names, and only a world has nodes"),
        }
        self.len += 1;
        Ok(())
    }

    fn close(mut self) -> Result<Built> {
        if let Some((variant, outer)) = self.variant.take() {
            let content = std::mem::replace(&mut self.built, outer);
            self.store(Some(variant), content)?;
        }
        match (self.form, self.built) {
            (Some(form), Built::Value(Value::Object(fields))) => from_fields(form, fields).map(Built::Value),
            (_, built) => Ok(built),
        }
    }
}

fn from_fields(form: &str, fields: Vec<(String, Value)>) -> Result<Value> {
    let lane = |name: &str, count| {
        let found = fields.iter().find(|(field, _)| field == name).filter(|_| fields.len() == count);
        let wanted = || format!("a {form} has the fields {}, and no others", ["x", "y", "z"][..count].join(", "));
        let (_, value) = found.ok_or_else(|| Fault::new(ErrorKind::WrongKind, wanted()))?;
        f32::from_value(value.clone()).map_err(|error| Fault::from(error).within(name))
    };
    Ok(match form {
        "v2" => V2::new(lane("x", 2)?, lane("y", 2)?).into(),
        "v3" => V3::new(lane("x", 3)?, lane("y", 3)?, lane("z", 3)?).into(),
        _ => Pending::Native(form.to_owned(), fields).into(),
    })
}

fn plain(value: impl IntoValue) -> Result<Built> {
    match value.into_value() {
        Value::Pending(ref pending) if let Pending::Refused(error) = &**pending => Err(error.clone().into()),
        value => Ok(Built::Value(value)),
    }
}

macro_rules! plain {
    ($($method:ident $type:ty),*) => {$(
        fn $method(self, value: $type) -> Result<Built> {
            plain(value)
        }
    )*};
}

impl<'w> Serializer for Writer<'w> {
    type Ok = Built;
    type Error = Fault;
    type SerializeSeq = Holder<'w>;
    type SerializeTuple = Holder<'w>;
    type SerializeTupleStruct = Holder<'w>;
    type SerializeTupleVariant = Holder<'w>;
    type SerializeMap = Holder<'w>;
    type SerializeStruct = Holder<'w>;
    type SerializeStructVariant = Holder<'w>;

    plain!(serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64, serialize_i128 i128);
    plain!(serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64, serialize_u128 u128);
    plain!(serialize_bool bool, serialize_f32 f32, serialize_f64 f64, serialize_char char, serialize_str &str);

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Built> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result<Built> {
        plain(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Built> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Built> {
        plain(Value::Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Built> {
        plain(Value::Null)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<Built> {
        plain(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Result<Built> {
        if name != SERDE_HANDLE {
            return value.serialize(self);
        }
        // Its bits need not fit an int.
        let bits = postcard::to_slice(value, &mut [0; 10]).and_then(|bytes| postcard::from_bytes(bytes));
        plain(Handle::from_bits(bits.map_err(|error| Fault::new(ErrorKind::Invalid, error))?))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Built> {
        let mut object = self.open(Value::Object(Vec::new()))?;
        object.add(Some(variant), value).and_then(|()| object.close())
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Holder<'w>> {
        self.open(Value::List(Vec::new()))
    }

    fn serialize_tuple(self, _: usize) -> Result<Holder<'w>> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Holder<'w>> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Result<Holder<'w>> {
        self.open_variant(variant, Value::List(Vec::new()))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Holder<'w>> {
        self.open(Value::Object(Vec::new()))
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Holder<'w>> {
        let form = match name {
            SERDE_V2 => Some("v2"),
            SERDE_V3 => Some("v3"),
            name => name.strip_prefix('='),
        };
        let writer = if form.is_some() { Self { world: None, ..self } } else { self };
        Ok(Holder { form, ..writer.serialize_map(None)? })
    }

    fn serialize_struct_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Result<Holder<'w>> {
        self.open_variant(variant, Value::Object(Vec::new()))
    }

    /// The standard maps come this way. The order of members is game state, and a hash map's differs from run to run.
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> Result<Built> {
        let entries = entries.into_iter().map(|(key, value)| Ok((MapKey::of(&key)?, value)));
        let (mut entries, mut object) = (entries.collect::<Result<Vec<_>>>()?, self.serialize_map(None)?);
        entries.sort_by(|(a, _), (b, _)| a.cmp(b));
        entries.into_iter().try_for_each(|(key, value)| object.add(Some(&key.into_name()), &value))?;
        object.close()
    }
}

macro_rules! holders {
    ($($trait:ident $method:ident $(($name:ident))?;)*) => {$(
        impl ser::$trait for Holder<'_> {
            type Ok = Built;
            type Error = Fault;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                self.add(None$(.or(Some($name)))?, value)
            }

            fn end(self) -> Result<Built> {
                self.close()
            }
        }
    )*};
}

holders! {
    SerializeSeq serialize_element;
    SerializeTuple serialize_element;
    SerializeTupleStruct serialize_field;
    SerializeTupleVariant serialize_field;
    SerializeStruct serialize_field(name);
    SerializeStructVariant serialize_field(name);
}

impl ser::SerializeMap for Holder<'_> {
    type Ok = Built;
    type Error = Fault;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        MapKey::of(key).map(|key| self.key = Some(key.into_name()))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let name = self.key.take().ok_or_else(|| Fault::new(ErrorKind::Invalid, "a map's value came with no key"))?;
        self.add(Some(&name), value)
    }

    fn end(self) -> Result<Built> {
        self.close()
    }
}
