//! The keys of a map, which in the tree are all names.

use jc_core::{ErrorKind, Value};
use serde::de::value::StrDeserializer;
use serde::de::{Deserializer, Visitor};
use serde::{Serialize, forward_to_deserialize_any};

use super::fault::Fault;
use super::write::Writer;

/// A key on its way to being a name. Numbers sort as numbers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum MapKey {
    Int(i64),
    Text(String),
}

impl MapKey {
    pub fn of(key: &(impl Serialize + ?Sized)) -> Result<Self, Fault> {
        match key.serialize(Writer::new(None))?.into_value() {
            Value::Int(int) => Ok(Self::Int(int)),
            Value::String(text) => Ok(Self::Text(text)),
            Value::Bool(value) => Ok(Self::Text(value.to_string())),
            _ => Err(Fault::new(ErrorKind::WrongKind, "a map's key has to be a string, a whole number or a bool")),
        }
    }

    pub fn into_name(self) -> String {
        match self {
            Self::Int(int) => int.to_string(),
            Self::Text(text) => text,
        }
    }
}

/// A name, as whatever key is asked for.
pub struct KeyReader<'a>(pub &'a str);

macro_rules! parsed {
    ($visit:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            match self.0.parse() {
                Ok(value) => visitor.$visit(value),
                Err(_) => visitor.visit_str(self.0),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for KeyReader<'_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_str(self.0)
    }

    parsed!(visit_bool: deserialize_bool);
    parsed!(visit_i64: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    parsed!(visit_u64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);
    forward_to_deserialize_any! {
        f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_enum(StrDeserializer::new(self.0))
    }
}
