//! The strings and native values that the game makes, and the kinds of values.

use std::ptr::NonNull;
use std::sync::Arc;

use super::{Flags, NodeId, Tree};
use crate::flat::Slab;
use crate::native::NativeRef;
use crate::{Defs, Error, ErrorKind, Kind, NativeValue, Result, Tag, TypeInfo, Val, with_article};

/// What a string costs beyond its text.
pub(super) const STRING_BYTES: usize = 32;

#[derive(Clone)]
pub(super) struct Counted {
    /// Shared, so that a snapshot copies no text.
    pub text: Arc<str>,
    /// How many slots and packs have it. Registers do not count.
    pub count: u32,
}

#[inline]
pub(super) fn text<'a>(defs: &'a Defs, strings: &'a Slab<Option<Counted>>, val: Val) -> &'a str {
    match val.tag() {
        Tag::TEXT => defs.store.text(val),
        _ => &strings[val.id()].as_ref().expect("a string is used after it was freed").text,
    }
}

impl Tree {
    /// The text of a string, or `None` for any other value.
    #[inline]
    pub fn text(&self, val: Val) -> Option<&str> {
        val.is_string().then(|| text(&self.defs, &self.state.strings, val))
    }

    /// A new string. It is freed when the entry ends, unless it has been stored.
    pub fn string(&mut self, text: &str) -> Result<Val> {
        self.charge(text.len() + STRING_BYTES)?;
        let id = self.state.strings.insert(Some(Counted { text: text.into(), count: 0 }));
        Ok(self.temporary(Val::new(Tag::STRING, 0, id.into()), text.len() + STRING_BYTES))
    }

    /// Moves a native value in. It is dropped when the entry ends, unless it has been stored.
    pub fn native(&mut self, value: NativeValue) -> Result<Val> {
        self.reserve(64)?;
        let (pool, index) = self.state.natives.insert(value);
        Ok(self.temporary(Val::new(Tag::NATIVE, pool, index.into()), 64))
    }

    fn temporary(&mut self, val: Val, bytes: usize) -> Val {
        self.unswept += bytes;
        self.state.garbage.push(val);
        val
    }

    /// `val`, such that a later change to the slot that it came from does not show in it.
    #[inline]
    pub fn detached(&mut self, val: Val) -> Val {
        if val.tag() != Tag::NATIVE {
            return val;
        }
        let copy = self.state.natives.duplicate(val);
        self.temporary(Val::new(Tag::NATIVE, val.aux(), copy.into()), 64)
    }

    pub(crate) fn native_ref(&self, val: Val) -> Option<NativeRef<'_>> {
        match val.tag() {
            Tag::DEF_NATIVE => Some(self.defs.natives.get(val)),
            Tag::NATIVE => Some(self.state.natives.get(val)),
            _ => None,
        }
    }

    /// The type and the address of a native value. The address holds until the world next changes.
    pub fn native_at(&self, val: Val) -> Option<(&Arc<TypeInfo>, NonNull<u8>)> {
        let pools = if val.tag() == Tag::NATIVE { &self.state.natives } else { &self.defs.natives };
        self.native_ref(val).map(|native| (native.info, pools.address(val)))
    }

    /// The kind of a value that has been read.
    #[inline]
    pub fn kind(&self, val: Val) -> Kind {
        match val.tag() {
            Tag::BOOL => Kind::Bool,
            Tag::INT => Kind::Int,
            Tag::FLOAT => Kind::Float,
            Tag::V2 => Kind::V2,
            Tag::V3 => Kind::V3,
            Tag::TEXT | Tag::STRING => Kind::String,
            Tag::METHOD => Kind::Method,
            Tag::DEF_NATIVE | Tag::NATIVE => Kind::Native,
            Tag::OBJECT | Tag::STRONG if self[val.as_node()].flags.has(Flags::LIST) => Kind::List,
            Tag::OBJECT | Tag::STRONG => Kind::Object,
            _ => Kind::Null,
        }
    }

    /// The name of its kind, or of its native type.
    pub fn type_name(&self, val: Val) -> &str {
        self.native_ref(val).map_or_else(|| self.kind(val).name(), |native| native.info.name())
    }

    /// The error for finding `val` where `wanted`, such as "a number", is needed.
    #[cold]
    pub fn wrong_kind(&self, wanted: &str, val: Val) -> Error {
        Error::new(ErrorKind::WrongKind, format!("expected {wanted}, found {}", with_article(self.type_name(val))))
    }

    /// The object or list that `val` has to be.
    #[inline]
    pub fn node(&self, val: Val) -> Result<NodeId> {
        val.to_node().ok_or_else(|| self.wrong_kind("an object or a list", val))
    }

    /// The list that `val` has to be.
    pub fn list(&self, val: Val) -> Result<NodeId> {
        val.to_node().filter(|node| self[*node].flags.has(Flags::LIST)).ok_or_else(|| self.wrong_kind("a list", val))
    }

    /// Whether two values are equal. Objects, lists and methods are equal only to themselves.
    pub fn equal(&self, a: Val, b: Val) -> bool {
        match (a.tag(), b.tag()) {
            (Tag::INT | Tag::FLOAT, _) => a.is_same_number(b),
            (Tag::TEXT | Tag::STRING, _) => self.text(a) == self.text(b),
            (Tag::OBJECT | Tag::STRONG, _) => a.to_node() == b.to_node(),
            (Tag::DEF_NATIVE | Tag::NATIVE, _) => {
                self.native_ref(a).zip(self.native_ref(b)).is_some_and(|(a, b)| a.same_as(b))
            }
            (Tag::V2 | Tag::V3, _) => a.tag() == b.tag() && a.lanes() == b.lanes(),
            _ => a.tag() == b.tag() && a.as_int() == b.as_int(),
        }
    }
}
