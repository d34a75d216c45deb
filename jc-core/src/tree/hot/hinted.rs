//! Steps of a path that remember where they found their member.

use std::cell::Cell;
use std::hint::select_unpredictable;

use super::{Hot, READY, Seat};
use crate::defs::DefFlags;
use crate::tree::{Flags, Node, NodeId};
use crate::{Key, MethodId, Step, Tag, Val};

/// One line of a script often meets a few kinds of object.
const WAYS: usize = 4;

/// One step of a compiled path, with the shapes in which it last found its member, and the slot in each.
#[derive(Clone, Debug)]
pub struct Hinted {
    /// The step.
    pub step: Step,
    /// The component of a vector that it names.
    pub lane: Option<u8>,
    last: [Cell<(u32, u32)>; WAYS],
}

impl From<Step> for Hinted {
    fn from(step: Step) -> Self {
        Self { step, lane: step.lane(), ..Self::NONE }
    }
}

impl Hinted {
    /// One that names nothing.
    #[allow(clippy::declare_interior_mutable_const, reason = "each use is meant to be a new one")]
    pub const NONE: Self =
        Self { step: Step::member(Key::from_bits(0)), lane: None, last: [const { Cell::new((u32::MAX, 0)) }; WAYS] };

    /// Its slot in objects of `shape`, if it has lately met one.
    #[inline(always)]
    pub fn known_slot(&self, shape: u32) -> Option<u32> {
        // Which kind comes next is anyone's guess, so there is no branch for each.
        let pick = |found, way: &Cell<(u32, u32)>| select_unpredictable(way.get().0 == shape, way.get().1, found);
        Some(self.last.iter().fold(u32::MAX, pick)).filter(|slot| *slot != u32::MAX)
    }
}

impl<'a> Hot<'a> {
    /// The slot that `step` names in objects of `shape`.
    #[inline(always)]
    fn slot_in(&self, shape: u32, step: &Hinted) -> Option<u32> {
        step.known_slot(shape).or_else(|| self.learn(shape, step))
    }

    #[cold]
    #[inline(never)]
    fn learn(&self, shape: u32, step: &Hinted) -> Option<u32> {
        let slot = self.fixed.defs.store.shapes.find(shape, step.step.key)?;
        step.last.iter().fold((shape, slot), |newer, way| way.replace(newer));
        Some(slot)
    }

    /// The node of what a slot or a register holds, if that is an object that is alive and has its members in a row.
    #[inline(always)]
    fn usual_node(&self, raw: Val) -> Option<&Node> {
        let id = raw.is_node_in_slot().then(|| raw.as_node())?;
        let unusual = Flags::REMOVED.or(Flags::LIST).or(Flags::LARGE);
        self.fixed.nodes.get(id.index()).filter(|node| node.generation == id.generation && !node.flags.has(unusual))
    }

    /// What [`Hot::under`] gives, if that takes no call: `step` has met the shape before, or names a vector's component.
    #[inline(always)]
    pub fn just_under(&self, raw: Val, step: &Hinted) -> Option<Val> {
        if raw.is_node_in_slot() {
            let node = self.usual_node(raw)?;
            return self.fixed.in_row(self.slots, node, step.known_slot(node.shape)?);
        }
        if raw.tag() == Tag::LAZY {
            let def = Some(&self.fixed.defs.store[raw.as_def()]).filter(|def| !def.flags.has(DefFlags::LIST))?;
            return self.fixed.defs.store.vals.get((def.row + step.known_slot(def.shape)?) as usize).copied();
        }
        raw.lane(step.lane?).map(|lane| Val::float(lane.into()))
    }

    /// The same for [`Hot::slot_under`].
    #[inline(always)]
    pub fn slot_just_under(&self, raw: Val, step: &Hinted) -> Option<&'a Cell<Val>> {
        let node = self.usual_node(raw).filter(|node| Seat::of(node).is_writable())?;
        self.slots.get((node.row + step.known_slot(node.shape)?) as usize)
    }

    /// What `step` leads to from `raw`. Both are as a slot holds them.
    #[inline(always)]
    pub fn under(&self, raw: Val, step: &Hinted) -> Option<Val> {
        let store = &self.fixed.defs.store;
        if let Some(node) = self.usual_node(raw) {
            return self.fixed.in_row(self.slots, node, self.slot_in(node.shape, step)?);
        }
        match raw.tag() {
            Tag::V2 | Tag::V3 => raw.lane(step.lane?).map(|lane| Val::float(lane.into())),
            Tag::LAZY if !store[raw.as_def()].flags.has(DefFlags::LIST) => {
                let def = &store[raw.as_def()];
                store.vals.get((def.row + self.slot_in(def.shape, step)?) as usize).copied()
            }
            _ => self.under_other(raw, step.step),
        }
    }

    #[inline(never)]
    fn under_other(&self, raw: Val, step: Step) -> Option<Val> {
        self.fixed.walk(self.slots, raw, &[step])
    }

    /// The slot that `step` names in `raw`, which is as a slot holds it, if that slot is ready to be written.
    #[inline(always)]
    pub fn slot_under(&self, raw: Val, step: &Hinted) -> Option<&'a Cell<Val>> {
        match self.usual_node(raw) {
            Some(node) if Seat::of(node).is_writable() => {
                self.slots.get((node.row + self.slot_in(node.shape, step)?) as usize)
            }
            _ => self.slot_in_list(raw, step.step),
        }
    }

    #[inline(never)]
    fn slot_in_list(&self, raw: Val, step: Step) -> Option<&'a Cell<Val>> {
        let list = &self.fixed.nodes[self.value(raw)?.to_node()?.index()];
        let is_ready = list.flags.only(READY.or(Flags::WATCHED).or(Flags::LIST)) == READY.or(Flags::LIST);
        (is_ready && step.index < list.shape).then(|| &self.slots[(list.row + step.index) as usize])
    }

    /// The method that `step` names, if it is in a row of the object `node` itself, and the seat of that.
    #[inline(always)]
    pub fn method(&self, node: NodeId, step: &Hinted) -> Option<(MethodId, Seat)> {
        let node = self.fixed.nodes.get(node.index()).filter(|node| !node.flags.has(Flags::LIST.or(Flags::LARGE)))?;
        let seat = Seat::of(node);
        Some((self.fixed.in_row(self.slots, node, self.slot_in(node.shape, step)?)?.to_method()?, seat))
    }
}
