//! Strict JSON, streamed from `serde_json` into the arenas with no tree between.

use std::fmt;

use jc_core::{Builder, Span, Val};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::spelling::Notes;

const NOWHERE: Span = Span { start: 0, end: 0 };

/// How `serde_json` passes a number when some other crate of the host's has turned on `arbitrary_precision`.
const NUMBER_AS_MAP: &str = "$serde_json::private::Number";

/// Returns false if the text has to be read by the exact parser.
pub(crate) fn parse(text: &str, builder: &mut Builder<'_>) -> bool {
    let mut json = serde_json::Deserializer::from_str(text);
    let mut sink = Sink { builder, notes: Notes::new(text) };
    let is_read = Value(&mut sink).deserialize(&mut json).and_then(|()| json.end()).is_ok();
    sink.builder.spell(sink.notes.finish().filter(|_| is_read));
    is_read
}

#[cold]
fn give_up<E: de::Error>() -> E {
    E::custom("")
}

struct Sink<'a, 'b> {
    builder: &'a mut Builder<'b>,
    notes: Notes<'a>,
}

struct Value<'s, 'a, 'b>(&'s mut Sink<'a, 'b>);

impl Value<'_, '_, '_> {
    #[inline]
    fn scalar<E>(self, val: Val) -> Result<(), E> {
        self.0.builder.scalar(val, NOWHERE);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Value<'_, '_, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Value<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.0.notes.token("null".len());
        self.scalar(Val::NULL)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.0.notes.token(if value { "true" } else { "false" }.len());
        self.scalar(Val::bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.0.notes.int(value);
        self.scalar(Val::int(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.visit_i64(value.try_into().map_err(|_| give_up())?)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        let written = self.0.notes.float();
        // These may have been written as integers: `-0`, and one beyond 64 bits.
        let may_be_int = value.abs() >= i64::MAX as f64 || value == 0.0;
        if may_be_int && !written.iter().any(|byte| b".eE".contains(byte)) {
            return Err(give_up());
        }
        self.scalar(Val::float(value))
    }

    /// Only a string with no escapes is borrowed.
    fn visit_borrowed_str<E>(self, text: &str) -> Result<(), E> {
        self.0.notes.token(text.len() + 2);
        self.0.builder.string(text, NOWHERE);
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.0.notes.escaped();
        self.0.builder.string(text, NOWHERE);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.0.notes.token(1);
        self.0.builder.begin(true, NOWHERE).map_err(|_| give_up())?;
        while items.next_element_seed(Value(self.0))?.is_some() {}
        self.0.notes.token(1);
        self.0.builder.end(NOWHERE).map_err(|_| give_up())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        self.0.notes.token(1);
        self.0.builder.begin(false, NOWHERE).map_err(|_| give_up())?;
        while members.next_key_seed(Name(self.0))?.is_some() {
            members.next_value_seed(Value(self.0))?;
        }
        self.0.notes.token(1);
        self.0.builder.end(NOWHERE).map_err(|_| give_up())
    }
}

struct Name<'s, 'a, 'b>(&'s mut Sink<'a, 'b>);

impl Name<'_, '_, '_> {
    #[inline(always)]
    fn add<E: de::Error>(self, name: &str) -> Result<(), E> {
        if name == NUMBER_AS_MAP { Err(give_up()) } else { self.0.builder.key(name, NOWHERE).map_err(|_| give_up()) }
    }
}

impl<'de> DeserializeSeed<'de> for Name<'_, '_, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for Name<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline(always)]
    fn visit_borrowed_str<E: de::Error>(self, name: &str) -> Result<(), E> {
        self.0.notes.token(name.len() + 2);
        self.add(name)
    }

    #[inline(never)]
    fn visit_str<E: de::Error>(self, name: &str) -> Result<(), E> {
        self.0.notes.escaped();
        self.add(name)
    }
}
