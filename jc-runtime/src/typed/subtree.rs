//! The tree as serde's `Serialize`.

use std::cell::RefCell;

use jc_core::{Error, ErrorKind, Kind, V2, V3, Val};
use serde::ser::{self, Serialize, SerializeMap, SerializeSeq, Serializer};

use super::fault::Fault;
use super::trail::{Part, Trail, Walk};

/// A value in a world and all that is in it, as something that serde can write: see [`World::subtree`](crate::World::subtree).
///
/// References are followed, an object's methods are left out, and a native value is a map of its fields.
///
/// ```
/// # use jc_runtime::{Serde, World};
/// let (mut here, mut there) = (World::new(), World::new());
/// let list = here.create(vec![1, 2, 3])?;
/// let copy = there.create(Serde(here.subtree(list, "")?))?;
/// assert_eq!(there.get::<Vec<i32>>(copy, "")?, [1, 2, 3]);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub struct Subtree<'w> {
    /// Serde shares what it writes, and looking takes the world for itself.
    world: RefCell<&'w mut jc_core::World>,
    val: Val,
}

impl<'w> Subtree<'w> {
    pub(super) fn new(world: &'w mut jc_core::World, val: Val) -> Self {
        Self { world: RefCell::new(world), val }
    }
}

impl Serialize for Subtree<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut world = self.world.try_borrow_mut().map_err(ser::Error::custom)?;
        Shown { walk: &RefCell::new(Walk::new(&mut world)), trail: &Trail::top(self.val) }.serialize(serializer)
    }
}

/// No borrow of the walk is held while a part is written.
struct Shown<'a, 'w> {
    walk: &'a RefCell<Walk<'w>>,
    trail: &'a Trail<'a>,
}

impl Shown<'_, '_> {
    /// A format's error cannot be added to on the way out, so it gets its whole path at once.
    #[cold]
    fn fail<E: ser::Error>(&self, part: Option<Part>, error: Error) -> E {
        let walk = &mut *self.walk.borrow_mut();
        let fault = if part.is_some() { error.into() } else { walk.place(self.trail, error.into()) };
        let parts = part.map(|part| (self.trail, part)).into_iter().chain(self.trail.parts_outwards());
        E::custom(parts.fold(fault, |fault: Fault, (holder, part)| fault.within(walk.name(holder, part))).into_error())
    }

    fn with_part<E: ser::Error>(&self, pos: u32, then: impl FnOnce(&Shown<'_, '_>) -> Result<(), E>) -> Result<(), E> {
        let trail = self.walk.borrow_mut().descend(self.trail, Part::At(pos));
        then(&Shown { walk: self.walk, trail: &trail.map_err(|error| self.fail(Some(Part::At(pos)), error))? })
    }

    fn items<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (len, mut positions) = self.walk.borrow().world.tree.part_positions(self.trail.val);
        let mut items = serializer.serialize_seq(Some(len))?;
        positions.try_for_each(|pos| self.with_part(pos, |item| items.serialize_element(item)))?;
        items.end()
    }

    fn members<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let val = self.trail.val;
        // Some formats have to know how many there are.
        let positions: Vec<u32> = {
            let tree = &mut self.walk.borrow_mut().world.tree;
            tree.part_positions(val).1.filter(|pos| !tree.part_is_method(val, *pos)).collect()
        };
        let mut members = serializer.serialize_map(Some(positions.len()))?;
        for pos in positions {
            members.serialize_key(&self.walk.borrow().name(self.trail, Part::At(pos)))?;
            let is_f32 = self.walk.borrow().world.tree.part_is_f32(val, pos);
            self.with_part(pos, |member| match is_f32 {
                true => members.serialize_value(&(member.trail.val.as_float() as f32)),
                false => members.serialize_value(member),
            })?;
        }
        members.end()
    }
}

impl Serialize for Shown<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (val, kind) = (self.trail.val, self.walk.borrow().kind(self.trail));
        let opened = self.walk.borrow().open(self.trail);
        opened.map_err(|error| self.fail(None, error))?;
        let [x, y, z] = val.lanes();
        match kind {
            Kind::Null => serializer.serialize_unit(),
            Kind::Bool => serializer.serialize_bool(val.is_true()),
            Kind::Int => serializer.serialize_i64(val.as_int()),
            Kind::Float => serializer.serialize_f64(val.as_float()),
            Kind::String => serializer.serialize_str(self.walk.borrow().world.tree.text(val).unwrap_or_default()),
            Kind::V2 => V2 { x, y }.serialize(serializer),
            Kind::V3 => V3 { x, y, z }.serialize(serializer),
            Kind::List => self.items(serializer),
            Kind::Method => Err(self.fail(None, Error::new(ErrorKind::WrongKind, "a method is not data"))),
            _ => self.members(serializer),
        }
    }
}
