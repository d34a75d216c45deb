//! The tree as serde's `Deserializer`.

use jc_core::{ErrorKind, Intent, Kind, PlainParts, SERDE_HANDLE, Step};
use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, IntoDeserializer, MapAccess, SeqAccess, Unexpected,
    VariantAccess, Visitor,
};
use serde::forward_to_deserialize_any;

use super::fault::Fault;
use super::key::KeyReader;
use super::trail::{Part, Trail, Walk};

type Result<T> = std::result::Result<T, Fault>;

pub fn read<'de, S: DeserializeSeed<'de>>(walk: &mut Walk<'_>, trail: &Trail<'_>, seed: S) -> Result<S::Value> {
    seed.deserialize(Reader { walk, trail }).map_err(|fault| walk.place(trail, fault))
}

/// Runs `then` on a part of `holder`, and says in a fault which that was.
#[inline(always)]
fn in_part<'w, T>(
    walk: &mut Walk<'w>,
    (holder, part): (&Trail<'_>, Part),
    then: impl FnOnce(Reader<'_, 'w>) -> Result<T>,
) -> Result<T> {
    let descended = walk.descend(holder, part);
    in_trail(walk, (holder, part), descended, then)
}

#[inline(always)]
fn in_trail<'w, T>(
    walk: &mut Walk<'w>,
    (holder, part): (&Trail<'_>, Part),
    descended: jc_core::Result<Trail<'_>>,
    then: impl FnOnce(Reader<'_, 'w>) -> Result<T>,
) -> Result<T> {
    let result = match descended {
        Ok(trail) => then(Reader { walk, trail: &trail }).map_err(|fault| walk.place(&trail, fault)),
        Err(error) => Err(error.into()),
    };
    result.map_err(|fault| within(walk, (holder, part), fault))
}

#[cold]
fn within(walk: &Walk<'_>, (holder, part): (&Trail<'_>, Part), fault: Fault) -> Fault {
    fault.within(walk.name(holder, part))
}

struct Reader<'a, 'w> {
    walk: &'a mut Walk<'w>,
    trail: &'a Trail<'a>,
}

impl Reader<'_, '_> {
    #[inline(always)]
    fn kind(&self) -> Kind {
        self.walk.kind(self.trail)
    }

    fn has_fields(&self) -> bool {
        matches!(self.kind(), Kind::V2 | Kind::V3 | Kind::Native)
    }

    #[inline(never)]
    fn items<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.walk.open(self.trail)?;
        let (len, value, left) = if let Some(parts) = self.walk.world.tree.plain_parts(self.trail.val) {
            let mut items = Plain { holder: self, parts, fields: &[], next: 0 };
            (parts.len as usize, visitor.visit_seq(&mut items)?, items.left())
        } else {
            let (len, positions) = self.walk.world.tree.part_positions(self.trail.val);
            let mut items = Items { holder: self, positions, left: len };
            (len, visitor.visit_seq(&mut items)?, items.left)
        };
        match left {
            0 => Ok(value),
            left => Err(Fault::custom(format_args!("expected {} items, found {len}", len - left))),
        }
    }

    #[inline(never)]
    fn members<'de, V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value> {
        self.walk.open(self.trail)?;
        if let Some(parts) = self.walk.world.tree.plain_parts(self.trail.val) {
            return visitor.visit_map(Plain { holder: self, parts, fields, next: 0 });
        }
        let (_, positions) = self.walk.world.tree.part_positions(self.trail.val);
        visitor.visit_map(Members { holder: self, positions, fields, unasked: fields.iter(), next: Part::At(0) })
    }

    /// A float with no fraction passes as an int, as it does everywhere.
    fn whole<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let float = self.trail.val.as_float();
        match self.kind() {
            Kind::Float if float.fract() == 0.0 && float.abs() < i64::MAX as f64 => visitor.visit_i64(float as i64),
            _ => self.deserialize_any(visitor),
        }
    }
}

macro_rules! forward {
    ($to:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.$to(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_, '_> {
    type Error = Fault;

    #[inline(always)]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let val = self.trail.val;
        match self.kind() {
            Kind::Null => visitor.visit_unit(),
            Kind::Bool => visitor.visit_bool(val.is_true()),
            Kind::Int => visitor.visit_i64(val.as_int()),
            Kind::Float => visitor.visit_f64(val.as_float()),
            Kind::String => visitor.visit_str(self.walk.world.tree.text(val).unwrap_or_default()),
            Kind::List => self.items(visitor),
            Kind::Method => Err(Fault::invalid_type(Unexpected::Other("a method"), &visitor)),
            _ => self.members(&[], visitor),
        }
    }

    forward!(whole: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    forward!(whole: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);
    forward_to_deserialize_any!(bool f32 f64 char str string bytes byte_buf unit unit_struct map identifier);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.kind() == Kind::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        if name != SERDE_HANDLE {
            return visitor.visit_newtype_struct(self);
        }
        let val = self.walk.with_node(self.trail)?;
        let handle: jc_core::Handle = crate::FromValue::from_value(self.walk.world.export(val))?;
        visitor.visit_newtype_struct(handle.to_bits().into_deserializer())
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.has_fields() { self.items(visitor) } else { self.deserialize_any(visitor) }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &'static str, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match self.kind() {
            // As a struct it would fit, and lose its `z`.
            Kind::V3 if matches!(name, jc_core::SERDE_V2 | "=v2") => Err(Fault::custom("expected a v2, found a v3")),
            Kind::Object => self.members(fields, visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let (tree, val) = (&self.walk.world.tree, self.trail.val);
        let (len, mut positions) = tree.part_positions(val);
        match (self.kind(), positions.next().filter(|_| len == 1)) {
            (Kind::String, _) => visitor.visit_enum(StrDeserializer::new(tree.text(val).unwrap_or_default())),
            (Kind::Object, Some(pos)) => {
                self.walk.open(self.trail)?;
                visitor.visit_enum(Variant { holder: self, part: Part::At(pos) })
            }
            _ => Err(Fault::custom(format_args!(
                "expected {}: the name of a variant, or an object with that as its one member",
                &visitor as &dyn serde::de::Expected
            ))),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }
}

/// The items or members of plain data, which has no methods to pass over and no bases to ask.
struct Plain<'a, 'w> {
    holder: Reader<'a, 'w>,
    parts: PlainParts,
    fields: &'static [&'static str],
    next: u32,
}

impl Plain<'_, '_> {
    #[inline(always)]
    fn left(&self) -> usize {
        (self.parts.len - self.next) as usize
    }

    #[inline(always)]
    fn advance(&mut self) -> Option<u32> {
        (self.next < self.parts.len).then(|| {
            self.next += 1;
            self.next - 1
        })
    }

    #[inline(always)]
    fn name(&self, pos: u32) -> &str {
        self.holder.walk.world.tree.plain_name(self.parts, pos)
    }

    #[inline(always)]
    fn read<'de, S: DeserializeSeed<'de>>(&mut self, pos: u32, seed: S) -> Result<S::Value> {
        let (Reader { walk, trail }, part) = (&mut self.holder, Part::At(pos));
        let descended = walk.count().map(|()| trail.to(part, walk.world.tree.plain_part(self.parts, pos)));
        in_trail(walk, (trail, part), descended, |reader| seed.deserialize(reader))
    }
}

impl<'de> SeqAccess<'de> for Plain<'_, '_> {
    type Error = Fault;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.advance().map(|pos| self.read(pos, seed)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left())
    }
}

impl<'de> MapAccess<'de> for Plain<'_, '_> {
    type Error = Fault;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.advance().map(|pos| seed.deserialize(KeyReader(self.name(pos)))).transpose()
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let pos = self.next.checked_sub(1).ok_or_else(|| Fault::custom("a value is asked for before its key"))?;
        if !self.fields.is_empty() && !self.fields.contains(&self.name(pos)) {
            return seed.deserialize(().into_deserializer());
        }
        self.read(pos, seed)
    }
}

struct Items<'a, 'w, P> {
    holder: Reader<'a, 'w>,
    positions: P,
    left: usize,
}

impl<'de, P: Iterator<Item = u32>> SeqAccess<'de> for Items<'_, '_, P> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(pos) = self.positions.next() else { return Ok(None) };
        self.left -= 1;
        in_part(self.holder.walk, (self.holder.trail, Part::At(pos)), |item| seed.deserialize(item)).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

/// An object's own members, and then those of a struct's `fields` that it has in another way.
struct Members<'a, 'w, P> {
    holder: Reader<'a, 'w>,
    positions: P,
    fields: &'static [&'static str],
    unasked: std::slice::Iter<'static, &'static str>,
    next: Part,
}

impl<P: Iterator<Item = u32>> Members<'_, '_, P> {
    fn advance(&mut self) -> Result<Option<Part>> {
        let (tree, val) = (&mut self.holder.walk.world.tree, self.holder.trail.val);
        for pos in &mut self.positions {
            if !tree.part_is_method(val, pos)
                || tree.part_name(val, pos).is_some_and(|name| self.fields.contains(&name))
            {
                return Ok(Some(Part::At(pos)));
            }
        }
        let Some(node) = val.to_node() else { return Ok(None) };
        for name in &mut self.unasked {
            let step = Step::named(name);
            if !tree.has_own(node, step.key) && tree.has(val, step, Intent::Look)? {
                return Ok(Some(Part::Named(name)));
            }
        }
        Ok(None)
    }
}

impl<'de, P: Iterator<Item = u32>> MapAccess<'de> for Members<'_, '_, P> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(part) = self.advance()? else { return Ok(None) };
        self.next = part;
        seed.deserialize(KeyReader(&self.holder.walk.name(self.holder.trail, part))).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let Reader { walk, trail } = &mut self.holder;
        // A member that the struct does not name is not read, so it may be faulty, or a file that is not needed.
        if !self.fields.is_empty() && !self.fields.contains(&&*walk.name(trail, self.next)) {
            return seed.deserialize(().into_deserializer());
        }
        in_part(walk, (trail, self.next), |member| seed.deserialize(member))
    }
}

/// An object whose one member names a variant.
struct Variant<'a, 'w> {
    holder: Reader<'a, 'w>,
    part: Part,
}

impl<'w> Variant<'_, 'w> {
    fn content<T>(self, then: impl FnOnce(Reader<'_, 'w>) -> Result<T>) -> Result<T> {
        in_part(self.holder.walk, (self.holder.trail, self.part), then)
    }
}

impl<'de> EnumAccess<'de> for Variant<'_, '_> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let variant = seed.deserialize(KeyReader(&self.holder.walk.name(self.holder.trail, self.part)))?;
        Ok((variant, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, '_> {
    type Error = Fault;

    fn unit_variant(self) -> Result<()> {
        self.content(|content| match content.kind() {
            Kind::Null => Ok(()),
            _ => Err(Fault::new(ErrorKind::WrongKind, "expected null, since this variant holds nothing")),
        })
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.content(|content| seed.deserialize(content))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.content(|content| content.deserialize_seq(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value> {
        self.content(|content| content.deserialize_struct("", fields, visitor))
    }
}
