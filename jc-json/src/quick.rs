//! Strict JSON, streamed from `serde_json` into the arenas with no tree between.

use std::fmt;

use jc_core::{Builder, Span, Val};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

const NOWHERE: Span = Span { start: 0, end: 0 };

/// How `serde_json` passes a number when some other crate of the host's has turned on `arbitrary_precision`.
const NUMBER_AS_MAP: &str = "$serde_json::private::Number";

/// Returns false if the text has to be read by the exact parser.
pub(crate) fn parse(text: &str, builder: &mut Builder<'_>) -> bool {
    let mut json = serde_json::Deserializer::from_str(text);
    Value(builder).deserialize(&mut json).and_then(|()| json.end()).is_ok()
}

fn give_up<E: de::Error>() -> E {
    E::custom("")
}

struct Value<'a, 'b>(&'a mut Builder<'b>);

impl Value<'_, '_> {
    #[inline]
    fn scalar<E>(self, val: Val) -> Result<(), E> {
        self.0.scalar(val, NOWHERE);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Value<'_, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Value<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.scalar(Val::NULL)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.scalar(Val::bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.scalar(Val::int(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.scalar(Val::int(value.try_into().map_err(|_| give_up())?))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        // These may have been written as integers: `-0`, and one beyond 64 bits.
        if value.abs() >= i64::MAX as f64 || value == 0.0 && value.is_sign_negative() {
            return Err(give_up());
        }
        self.scalar(Val::float(value))
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.0.string(text, NOWHERE);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.0.begin(true, NOWHERE).map_err(|_| give_up())?;
        while items.next_element_seed(Value(self.0))?.is_some() {}
        self.0.end(NOWHERE).map_err(|_| give_up())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        self.0.begin(false, NOWHERE).map_err(|_| give_up())?;
        while members.next_key_seed(Name(self.0))?.is_some() {
            members.next_value_seed(Value(self.0))?;
        }
        self.0.end(NOWHERE).map_err(|_| give_up())
    }
}

struct Name<'a, 'b>(&'a mut Builder<'b>);

impl<'de> DeserializeSeed<'de> for Name<'_, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for Name<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline]
    fn visit_str<E: de::Error>(self, name: &str) -> Result<(), E> {
        if name == NUMBER_AS_MAP { Err(give_up()) } else { self.0.key(name, NOWHERE).map_err(|_| give_up()) }
    }
}
