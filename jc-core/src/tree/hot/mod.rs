//! The reads and writes that need nothing made, run or counted. Whatever they decline takes the general way.

mod cursor;
mod links;
mod warm;

use std::cell::Cell;
use std::hint::select_unpredictable;

use hashbrown::HashMap;

use super::node::{NO_PARENT, is_alive};
use super::pack::Pack;
use super::rope::Rope;
use super::table::Table;
use super::{Flags, Node, NodeId, Tree};
use crate::defs::{DefFlags, PlaceId};
use crate::flat::Slab;
use crate::{Defs, Key, MethodId, Step, Tag, Val};

/// A row longer than this is not copied merely because a method may write to it.
const EAGER_ROW: u32 = 64;

/// A row can be written as it is once its node has these, unless it is watched.
const READY: Flags = Flags::OWN_ROW.or(Flags::DIRTY);

/// One line of a script often meets a few kinds of object.
const WAYS: usize = 4;

/// Where the members of a method's `self` are.
#[derive(Clone, Copy)]
pub struct Seat {
    /// The shape of an object that has a row of its own, and else [`Seat::NO_SHAPE`].
    pub shape: u32,
    /// The first slot of that row.
    pub row: u32,
    /// Its node's flags.
    pub flags: Flags,
}

impl Seat {
    /// For this, a method has to run its general code.
    pub const NO_SHAPE: u32 = u32::MAX;
    const NONE: Self = Self { shape: Self::NO_SHAPE, row: 0, flags: Flags::NONE };

    #[inline(always)]
    fn of(node: &Node) -> Self {
        let has_row = node.flags.only(Flags::OWN_ROW.or(Flags::LIST)) == Flags::OWN_ROW;
        Self { shape: if has_row { node.shape } else { Self::NO_SHAPE }, row: node.row, flags: node.flags }
    }

    /// Whether its row can be written as it is.
    #[inline(always)]
    pub fn is_writable(self) -> bool {
        self.flags.only(READY.or(Flags::WATCHED).or(Flags::LIST)) == READY
    }
}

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

    /// The slots from the first of a [`Seat`] on.
    #[inline(always)]
    pub fn row(&self, row: u32) -> &'a [Cell<Val>] {
        self.slots.get(row as usize..).unwrap_or_default()
    }

    /// The value of what a slot holds.
    #[inline(always)]
    pub fn value(&self, raw: Val) -> Option<Val> {
        self.fixed.value(raw)
    }

    /// How a method would find the members of `node`.
    #[inline(always)]
    pub fn seat(&self, node: NodeId) -> Option<Seat> {
        self.fixed.nodes.get(node.index()).map(Seat::of)
    }

    /// The method that `step` names, if it is in a row of the object `node` itself, and the seat of that.
    #[inline(always)]
    pub fn method(&self, node: NodeId, step: &Hinted) -> Option<(MethodId, Seat)> {
        let node = self.fixed.nodes.get(node.index()).filter(|node| !node.flags.has(Flags::LIST.or(Flags::LARGE)))?;
        let seat = Seat::of(node);
        Some((self.fixed.in_row(self.slots, node, self.slot_in(node.shape, step)?)?.to_method()?, seat))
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

    /// How a method would find the members of `node`. That holds until anything but a [`Hot`] changes the tree.
    /// With `writes`, its row is readied to be written, if it can be.
    #[inline(always)]
    pub fn seat(&mut self, node: NodeId, writes: bool) -> Seat {
        if writes && !Seat::of(&self[node]).is_writable() {
            self.ready_row(node);
        }
        Some(Seat::of(&self[node])).filter(|seat| !writes || seat.is_writable()).unwrap_or(Seat::NONE)
    }

    #[cold]
    fn ready_row(&mut self, node: NodeId) {
        let flags = self[node].flags;
        let is_short = flags.has(Flags::OWN_ROW) || self.len(node) <= EAGER_ROW;
        if !flags.has(Flags::LIST.or(Flags::LARGE)) && is_short && self.own(node).is_ok() {
            self.mark_dirty(node);
        }
    }
}

impl Defs {
    /// The slot that `key` has in objects of `shape`.
    pub fn slot_in_shape(&self, shape: u32, key: Key) -> Option<u32> {
        self.store.shapes.find(shape, key)
    }
}
