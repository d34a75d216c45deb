//! The reads and writes that need nothing made, run or counted. Whatever they decline takes the general way.

mod cursor;
mod hinted;
mod links;
mod seat;
mod warm;

use std::cell::Cell;

use hashbrown::HashMap;

pub use self::hinted::Hinted;
pub use self::seat::Seat;
use super::node::{NO_PARENT, is_alive};
use super::pack::Pack;
use super::rope::Rope;
use super::table::Table;
use super::{Flags, Node, NodeId, Tree};
use crate::defs::{DefFlags, PlaceId};
use crate::flat::Slab;
use crate::{Defs, Key, Step, Tag, Val};

/// A row can be written as it is once its node has these, unless it is watched.
const READY: Flags = Flags::OWN_ROW.or(Flags::DIRTY);

/// A slot, however the rows are borrowed.
trait Slot {
    fn val(&self) -> Val;
}

impl Slot for Val {
    #[inline(always)]
    fn val(&self) -> Val {
        *self
    }
}

impl Slot for Cell<Val> {
    #[inline(always)]
    fn val(&self) -> Val {
        self.get()
    }
}

/// What never changes while a [`Hot`] is in use.
#[derive(Clone, Copy)]
struct Fixed<'a> {
    nodes: &'a [Node],
    defs: &'a Defs,
    tables: &'a Slab<Table>,
    ropes: &'a Slab<Rope>,
}

impl Fixed<'_> {
    #[inline(always)]
    fn position(self, node: &Node, step: Step) -> Option<u32> {
        match node.flags.has(Flags::LIST) {
            true => (step.index < node.shape).then_some(step.index),
            false => self.defs.store.shapes.find(node.shape, step.key),
        }
    }

    #[inline(always)]
    fn member(self, slots: &[impl Slot], node: NodeId, step: Step) -> Option<Val> {
        let node = self.nodes.get(node.index())?;
        if node.flags.has(Flags::LARGE) {
            return self.large_member(node, step);
        }
        self.in_row(slots, node, self.position(node, step)?)
    }

    #[inline(always)]
    fn in_row(self, slots: &[impl Slot], node: &Node, position: u32) -> Option<Val> {
        let slot = (node.row + position) as usize;
        if node.flags.has(Flags::OWN_ROW) {
            slots.get(slot).map(Slot::val)
        } else {
            self.defs.store.vals.get(slot).copied()
        }
    }

    #[inline(never)]
    fn large_member(self, node: &Node, step: Step) -> Option<Val> {
        if node.flags.has(Flags::LIST) {
            return self.position(node, step).map(|index| self.ropes[node.row].get(index));
        }
        let table = &self.tables[node.row];
        table.find(step.key).map(|pos| table.members[pos as usize].val)
    }

    /// What `steps` lead to from `val`, which is as a slot holds it.
    #[inline(always)]
    fn walk(self, slots: &[impl Slot], mut val: Val, steps: &[Step]) -> Option<Val> {
        for step in steps {
            val = match val.tag() {
                Tag::CHILD | Tag::STRONG => self.member(slots, val.as_node(), *step)?,
                Tag::OBJECT if is_alive(self.nodes, val.as_node()) => self.member(slots, val.as_node(), *step)?,
                Tag::LAZY => {
                    let def = &self.defs.store[val.as_def()];
                    *self.defs.store.vals.get((def.row + self.defs.slot(def, *step)?) as usize)?
                }
                _ => Val::float(val.lane(step.lane()?)?.into()),
            };
        }
        Some(val)
    }

    #[inline(always)]
    fn value(self, val: Val) -> Option<Val> {
        match val.tag() {
            tag if tag <= Tag::DEF_NATIVE => Some(val),
            Tag::CHILD | Tag::STRONG => Some(Val::object(val.as_node())),
            Tag::OBJECT => {
                Some(if is_alive(self.nodes, val.as_node()) { Val::object(val.as_node()) } else { Val::NULL })
            }
            _ => None,
        }
    }
}

/// The tree, borrowed so that plain values can be read and written and nothing else can happen.
pub struct Hot<'a> {
    slots: &'a [Cell<Val>],
    fixed: Fixed<'a>,
    packs: &'a Slab<Pack>,
    place_nodes: &'a HashMap<PlaceId, NodeId>,
    random: &'a mut u64,
}

impl<'a> Hot<'a> {
    /// Whether two values are equal, for the kinds that are compared most.
    #[inline(always)]
    pub fn equal(&self, a: Val, b: Val) -> Option<bool> {
        match (a.tag(), b.tag()) {
            (Tag::NULL, other) | (other, Tag::NULL) => Some(other == Tag::NULL),
            (Tag::INT, Tag::INT) | (Tag::BOOL, Tag::BOOL) | (Tag::OBJECT, Tag::OBJECT) => {
                Some(a.as_int() == b.as_int())
            }
            (Tag::FLOAT, Tag::FLOAT) => Some(a.as_float() == b.as_float()),
            (Tag::TEXT, Tag::TEXT) if a.as_int() == b.as_int() && a.aux() == b.aux() => Some(true),
            (Tag::TEXT, Tag::TEXT) => Some(self.fixed.defs.store.text(a) == self.fixed.defs.store.text(b)),
            _ => None,
        }
    }

    /// The value of what a slot holds.
    #[inline(always)]
    pub fn value(&self, raw: Val) -> Option<Val> {
        self.fixed.value(raw)
    }

    /// The game's next random number.
    #[inline]
    pub fn random(&mut self) -> f64 {
        super::next_random(self.random)
    }

    /// Whether `node` has not been removed.
    #[inline]
    pub fn is_alive(&self, node: NodeId) -> bool {
        is_alive(self.fixed.nodes, node)
    }

    /// How many items `node` has, if it is a list.
    #[inline]
    pub fn list_len(&self, node: NodeId) -> Option<u32> {
        self.fixed.nodes.get(node.index()).filter(|node| node.flags.has(Flags::LIST)).map(|node| node.shape)
    }

    /// The text of a string that is in the files.
    pub fn text(&self, val: Val) -> Option<&str> {
        (val.tag() == Tag::TEXT).then(|| self.fixed.defs.store.text(val))
    }

    /// Writes a weak reference or null over another, where `step` leads from `holder`.
    pub fn poke_reference(&self, holder: NodeId, step: &Hinted, val: Val) -> Option<()> {
        let slot = self.slot_under(Val::object(holder).retagged(Tag::STRONG), step)?;
        let (own, old) = (&self.fixed.nodes[holder.index()], slot.get());
        let is_plain = holder != NodeId::ROOT
            && !own.flags.has(Flags::STATE)
            && !self.fixed.defs.store[own.def].flags.has(DefFlags::STATES);
        let stays = |node: &Node| node.parent != NO_PARENT && !node.flags.has(Flags::REMOVED);
        let is_weak =
            val.tag() == Tag::NULL || val.tag() == Tag::OBJECT && stays(self.fixed.nodes.get(val.as_node().index())?);
        let replaces = matches!(old.tag(), Tag::NULL | Tag::OBJECT) && !old.is_bound();
        (is_plain && is_weak && replaces).then(|| slot.set(val.written_over(old)))
    }

    /// The definitions.
    #[inline(always)]
    pub fn defs(&self) -> &Defs {
        self.fixed.defs
    }

    /// Writes `val` to what `steps` lead to from `node`, if that is in a row that the game has written before.
    #[inline(always)]
    pub fn poke(&self, mut node: NodeId, steps: &[Step], val: Val) -> bool {
        for (index, step) in steps.iter().enumerate() {
            let Some(holder) = self.fixed.nodes.get(node.index()).filter(|node| node.flags.has(Flags::OWN_ROW)) else {
                break;
            };
            let Some(slot) = self.fixed.position(holder, *step).map(|pos| (holder.row + pos) as usize) else { break };
            let (old, is_dirty) = (self.slots[slot].get(), holder.flags.only(READY.or(Flags::WATCHED)) == READY);
            match steps[index + 1..] {
                [] => return is_dirty && poke_slot(&self.slots[slot], val),
                [last] if old.is_vector() => {
                    return is_dirty
                        && last
                            .lane()
                            .zip(val.to_number())
                            .is_some_and(|(lane, number)| poke_lane(&self.slots[slot], lane, number));
                }
                _ => match self.fixed.value(old).and_then(Val::to_node) {
                    Some(next) => node = next,
                    None => break,
                },
            }
        }
        false
    }
}

/// Writes `val` to a slot that is ready for that, if it is plain and of the slot's kind.
#[inline(always)]
pub fn poke_slot(slot: &Cell<Val>, val: Val) -> bool {
    slot.get().takes_plainly(val).then(|| slot.set(val.written_over(slot.get()))).is_some()
}

/// Writes a number to a component of the vector in such a slot.
#[inline(always)]
pub fn poke_lane(slot: &Cell<Val>, lane: u8, number: f64) -> bool {
    slot.get().with_lane(lane, number as f32).map(|new| slot.set(new.written())).is_some()
}

impl Tree {
    /// Borrows the tree for plain reads and writes.
    #[inline(always)]
    pub fn hot(&mut self) -> Hot<'_> {
        let state = &mut self.state;
        let fixed = Fixed { nodes: &state.nodes, defs: &self.defs, tables: &state.tables, ropes: &state.ropes };
        let (packs, place_nodes, random) = (&state.packs, &self.place_nodes, &mut state.random);
        Hot { slots: Cell::from_mut(&mut state.rows.slots[..]).as_slice_of_cells(), fixed, packs, place_nodes, random }
    }

    /// The value that `steps` lead to from `node`, if it can be had without making anything.
    #[inline(always)]
    pub fn peek(&self, node: NodeId, steps: &[Step]) -> Option<Val> {
        let state = &self.state;
        let fixed = Fixed { nodes: &state.nodes, defs: &self.defs, tables: &state.tables, ropes: &state.ropes };
        fixed.value(fixed.walk(&state.rows.slots[..], Val::object(node).retagged(Tag::STRONG), steps)?)
    }
}

impl Defs {
    /// The slot that `key` has in objects of `shape`.
    pub fn slot_in_shape(&self, shape: u32, key: Key) -> Option<u32> {
        self.store.shapes.find(shape, key)
    }
}
