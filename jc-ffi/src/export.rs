//! From Rust's values to the host's, which point into memory that something here has to keep.

use std::any::Any;
use std::cell::Cell;
use std::ffi::{c_char, c_void};

use jc_runtime::{FromValue, NativeValue, Result, Value};

use crate::value::*;

/// Owns what exported values point at. Nothing in it moves until it is dropped.
#[derive(Default)]
pub(crate) struct Keep {
    texts: Vec<String>,
    natives: Vec<NativeValue>,
    arrays: Vec<Box<dyn Any>>,
}

/// `value`, if it points at nothing.
#[inline(always)]
fn plain(value: &Value) -> Option<jc_value> {
    let (kind, payload) = match *value {
        Value::Null => (JC_NULL, jc_payload { integer: 0 }),
        Value::Bool(boolean) => (JC_BOOL, jc_payload { boolean }),
        Value::Int(integer) => (JC_INT, jc_payload { integer }),
        Value::Float(number) => (JC_FLOAT, jc_payload { number }),
        Value::V2(v) => (JC_V2, jc_payload { v2: jc_vec2 { x: v.x, y: v.y } }),
        Value::V3(v) => (JC_V3, jc_payload { v3: jc_vec3 { x: v.x, y: v.y, z: v.z } }),
        Value::Handle(handle) => (JC_HANDLE, jc_payload { handle: handle.into() }),
        _ => return None,
    };
    Some(jc_value { kind, r#as: payload })
}

/// A value on its way to the host, as fields that each fit a register.
///
/// An enum or a union is written in parts and then moved whole, which stalls the processor for as long as a read takes.
pub(crate) struct Flat {
    kind: jc_kind,
    /// The first eight bytes of the payload.
    low: i64,
    z: f32,
    /// The value, if it points at something.
    owned: Option<Box<Value>>,
}

impl Flat {
    /// Writes it to `out`. If it points at something, `keep` exports it.
    #[inline(always)]
    pub unsafe fn write(self, out: *mut jc_value, keep: impl FnOnce(Value) -> jc_value) {
        match self.owned {
            Some(value) => out.write(keep(*value)),
            None => {
                (*out).kind = self.kind;
                (*out).r#as.integer = self.low;
                (*out).r#as.v3.z = self.z;
            }
        }
    }
}

impl FromValue for Flat {
    #[inline(always)]
    fn from_value(value: Value) -> Result<Self> {
        let pair = |x: f32, y: f32| {
            let ([a, b, c, d], [e, f, g, h]) = (x.to_ne_bytes(), y.to_ne_bytes());
            i64::from_ne_bytes([a, b, c, d, e, f, g, h])
        };
        let (kind, low, z) = match value {
            Value::Null => (JC_NULL, 0, 0.0),
            Value::Bool(boolean) => (JC_BOOL, i64::from_ne_bytes([boolean.into(), 0, 0, 0, 0, 0, 0, 0]), 0.0),
            Value::Int(integer) => (JC_INT, integer, 0.0),
            Value::Float(number) => (JC_FLOAT, number.to_bits() as i64, 0.0),
            Value::V2(v) => (JC_V2, pair(v.x, v.y), 0.0),
            Value::V3(v) => (JC_V3, pair(v.x, v.y), v.z),
            Value::Handle(handle) => (JC_HANDLE, handle.to_bits() as i64, 0.0),
            _ => return Ok(Self { kind: JC_NULL, low: 0, z: 0.0, owned: Some(Box::new(value)) }),
        };
        // It owns nothing, and this spares the hot path a call of the drop glue.
        std::mem::forget(value);
        Ok(Self { kind, low, z, owned: None })
    }
}

/// A result that the host has declined.
pub(crate) struct Unwanted;

impl FromValue for Unwanted {
    #[inline(always)]
    fn from_value(value: Value) -> Result<Self> {
        // Dropping a value is a call, unless its kind is known.
        if let Value::Null | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::V2(_) | Value::V3(_) = value {
            std::mem::forget(value);
        }
        Ok(Self)
    }
}

impl Keep {
    pub fn string(&mut self, text: impl Into<String>) -> jc_str {
        let mut text = text.into();
        text.push('\0');
        let string = jc_str { data: text.as_ptr().cast(), len: text.len() - 1 };
        self.texts.push(text);
        string
    }

    /// Text for people, with no length. A NUL would cut it short, so that becomes a space.
    pub fn c_text(&mut self, text: &str) -> *const c_char {
        self.string(text.replace('\0', " ")).data
    }

    pub fn array<T, U: 'static>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut convert: impl FnMut(&mut Self, T) -> U,
    ) -> (*const U, usize) {
        let items: Vec<U> = items.into_iter().map(|item| convert(self, item)).collect();
        if items.is_empty() {
            return (std::ptr::null(), 0);
        }
        let array = (items.as_ptr(), items.len());
        self.arrays.push(Box::new(items));
        array
    }

    /// An array of pointers, for a struct that may grow.
    pub fn array_apart<T, U: 'static>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut convert: impl FnMut(&mut Self, T) -> U,
    ) -> (*const *const U, usize) {
        self.array(items, |keep, item| keep.array([item], &mut convert).0)
    }

    pub fn bytes(&mut self, bytes: Vec<u8>) -> (*const c_void, usize) {
        let kept = (if bytes.is_empty() { std::ptr::null() } else { bytes.as_ptr().cast() }, bytes.len());
        self.arrays.push(Box::new(bytes));
        kept
    }

    pub fn members(&mut self, members: Vec<(String, Value)>) -> jc_members {
        let member = |keep: &mut Self, (name, value)| jc_member { name: keep.string(name), value: keep.value(value) };
        let (members, count) = self.array(members, member);
        jc_members { members, count }
    }

    #[inline]
    pub fn value(&mut self, value: Value) -> jc_value {
        plain(&value).unwrap_or_else(|| self.owned(value))
    }

    /// Lists and objects only come from a form's input, whose depth the world has limited.
    pub fn owned(&mut self, value: Value) -> jc_value {
        let (kind, payload) = match value {
            Value::String(text) => (JC_STRING, jc_payload { string: self.string(text) }),
            Value::Native(value) => {
                let native = jc_instance { type_name: self.c_text(value.type_name()), data: value.as_ptr().cast() };
                self.natives.push(value);
                (JC_NATIVE, jc_payload { native })
            }
            Value::List(items) => {
                let (items, count) = self.array(items, Self::value);
                (JC_LIST, jc_payload { list: jc_items { items, count } })
            }
            Value::Object(members) => (JC_OBJECT, jc_payload { object: self.members(members) }),
            _ => (JC_NULL, jc_payload { integer: 0 }),
        };
        jc_value { kind, r#as: payload }
    }
}

/// The functions that return pointers. Each has a shelf, so that a host can walk one's result and call the others.
#[derive(Clone, Copy)]
pub(crate) enum Shelf {
    Get,
    GetMany,
    Call,
    Keys,
    Values,
    Fields,
    TypeName,
    PathOf,
    Json,
    LoadOrder,
    Diff,
    Patch,
    Manifest,
    Explanation,
    Events,
    Words,
    State,
    States,
    Tasks,
    Tickets,
    Components,
    Found,
    Save,
    Header,
    Report,
    Recording,
    WholeRecording,
    StoredFile,
    StoredPath,
    Address,
    Reply,
    Messages,
}

/// What each function last returned, and the buffers that batches reuse.
#[derive(Default)]
pub(crate) struct Shelves {
    kept: [Cell<Keep>; Shelf::Messages as usize + 1],
    /// A batched read gathers here, since it may write its output only on success.
    pub gathered: Cell<Vec<jc_value>>,
}

impl Shelves {
    /// Keeps what `fill` exports, in place of what was on the shelf.
    pub fn keep<T>(&self, shelf: Shelf, fill: impl FnOnce(&mut Keep) -> T) -> T {
        let mut keep = Keep::default();
        let result = fill(&mut keep);
        self.kept[shelf as usize].set(keep);
        result
    }

    /// Writes `value` to `out`, and keeps what it points at.
    #[inline(always)]
    pub unsafe fn write(&self, shelf: Shelf, value: Flat, out: *mut jc_value) {
        value.write(out, |value| self.owned(shelf, value));
    }

    #[inline(never)]
    fn owned(&self, shelf: Shelf, value: Value) -> jc_value {
        self.keep(shelf, |keep| keep.owned(value))
    }

    pub fn clear(&self) {
        self.kept.iter().for_each(|keep| drop(keep.take()));
    }
}
