//! The reads and writes that need nothing made, run or counted. Whatever they decline takes the general way.

use std::cell::Cell;

use super::node::is_alive;
use super::rope::Rope;
use super::table::Table;
use super::{Flags, Node, NodeId, Tree};
use crate::defs::DefFlags;
use crate::flat::Slab;
use crate::{Defs, Key, Step, Tag, Val};

/// A row longer than this is not copied merely because a method may write to it.
const EAGER_ROW: u32 = 64;

/// A row can be written as it is once its node has these, unless it is watched.
const READY: Flags = Flags::OWN_ROW.or(Flags::DIRTY);

/// One step of a compiled path, with the shape in which it last found its member, and the slot there.
#[derive(Clone, Debug)]
pub struct Hinted {
    /// The step.
    pub step: Step,
    last: Cell<(u32, u32)>,
}

impl From<Step> for Hinted {
    fn from(step: Step) -> Self {
        Self { step, last: Cell::new((u32::MAX, 0)) }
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
    fn member(self, slots: &[Val], node: NodeId, step: Step) -> Option<Val> {
        let node = self.nodes.get(node.index())?;
        if node.flags.has(Flags::LARGE) {
            return self.large_member(node, step);
        }
        let vals = if node.flags.has(Flags::OWN_ROW) { slots } else { &self.defs.store.vals };
        vals.get((node.row + self.position(node, step)?) as usize).copied()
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
    fn walk(self, slots: &[Val], mut val: Val, steps: &[Step]) -> Option<Val> {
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
    slots: &'a mut [Val],
    fixed: Fixed<'a>,
}

impl Hot<'_> {
    /// Whether two values are equal, for the kinds that are compared most.
    #[inline(always)]
    pub fn equal(&self, a: Val, b: Val) -> Option<bool> {
        match (a.tag(), b.tag()) {
            (Tag::NULL, other) | (other, Tag::NULL) => Some(other == Tag::NULL),
            (Tag::INT, Tag::INT) | (Tag::BOOL, Tag::BOOL) | (Tag::OBJECT, Tag::OBJECT) => {
                Some(a.as_int() == b.as_int())
            }
            (Tag::FLOAT, Tag::FLOAT) => Some(a.as_float() == b.as_float()),
            (Tag::TEXT, Tag::TEXT) => Some(self.fixed.defs.store.text(a) == self.fixed.defs.store.text(b)),
            _ => None,
        }
    }

    /// The slot that `step` names in objects of `shape`.
    #[inline(always)]
    fn slot_in(&self, shape: u32, step: &Hinted) -> Option<u32> {
        match step.last.get() {
            (last, slot) if last == shape => Some(slot),
            _ => self.learn(shape, step),
        }
    }

    #[inline(never)]
    fn learn(&self, shape: u32, step: &Hinted) -> Option<u32> {
        self.fixed.defs.store.shapes.find(shape, step.step.key).inspect(|slot| step.last.set((shape, *slot)))
    }

    /// The node of what a slot holds, if it is one that a path can go on through.
    #[inline(always)]
    fn node_in(&self, raw: Val) -> Option<&Node> {
        let is_there = matches!(raw.tag(), Tag::CHILD | Tag::STRONG)
            || raw.tag() == Tag::OBJECT && is_alive(self.fixed.nodes, raw.as_node());
        self.fixed.nodes.get(raw.as_node().index()).filter(|_| is_there)
    }

    /// What `step` leads to from `raw`. Both are as a slot holds them.
    #[inline(always)]
    pub fn under(&self, raw: Val, step: &Hinted) -> Option<Val> {
        let store = &self.fixed.defs.store;
        let (vals, shape, row) = match self.node_in(raw) {
            Some(node) if node.flags.only(Flags::OWN_ROW.or(Flags::LIST)) == Flags::OWN_ROW => {
                (&*self.slots, node.shape, node.row)
            }
            Some(node) if !node.flags.has(Flags::LIST.or(Flags::LARGE)) => (&store.vals[..], node.shape, node.row),
            None if raw.tag() == Tag::LAZY && !store[raw.as_def()].flags.has(DefFlags::LIST) => {
                (&store.vals[..], store[raw.as_def()].shape, store[raw.as_def()].row)
            }
            _ => return self.under_other(raw, step.step),
        };
        vals.get((row + self.slot_in(shape, step)?) as usize).copied()
    }

    #[inline(never)]
    fn under_other(&self, raw: Val, step: Step) -> Option<Val> {
        self.fixed.walk(self.slots, raw, &[step])
    }

    /// The slot that `step` names in `raw`, which is as a slot holds it, if that slot is ready to be written.
    #[inline(always)]
    pub fn slot_under(&self, raw: Val, step: &Hinted) -> Option<usize> {
        let node = self.node_in(raw).filter(|node| node.flags.only(READY.or(Flags::WATCHED)) == READY)?;
        let slot = if node.flags.has(Flags::LIST) {
            self.fixed.position(node, step.step)
        } else {
            self.slot_in(node.shape, step)
        };
        Some((node.row + slot?) as usize)
    }

    /// What is in a slot of a row that [`Tree::row`] gave, unresolved.
    #[inline(always)]
    pub fn raw(&self, slot: usize) -> Option<Val> {
        self.slots.get(slot).copied()
    }

    /// The value of what a slot holds.
    #[inline(always)]
    pub fn value(&self, raw: Val) -> Option<Val> {
        self.fixed.value(raw)
    }

    /// Writes `val` to such a slot, if it is plain and of the slot's kind.
    #[inline(always)]
    pub fn poke_slot(&mut self, slot: usize, val: Val) -> bool {
        match self.slots.get_mut(slot) {
            Some(old) if old.takes_plainly(val) => {
                *old = val.written_over(*old);
                true
            }
            _ => false,
        }
    }

    /// Writes a number to a component of the vector in such a slot.
    #[inline(always)]
    pub fn poke_lane(&mut self, slot: usize, lane: u8, number: f64) -> bool {
        let Some(old) = self.slots.get_mut(slot) else { return false };
        old.with_lane(lane, number as f32).map(|new| *old = new.written()).is_some()
    }

    /// The shape and first slot of `node`, if its row is ready to be written, and a call of it is only its method.
    #[inline(always)]
    pub fn quiet_row(&self, node: NodeId) -> Option<(u32, usize)> {
        let node = self.fixed.nodes.get(node.index())?;
        let loud = Flags::LIST.or(Flags::HEARD).or(Flags::STATE).or(Flags::MUTED).or(Flags::WATCHED);
        (node.flags.only(READY.or(loud)) == READY).then_some((node.shape, node.row as usize))
    }

    /// Whether `node` or an ancestor is disabled.
    pub fn is_muted(&self, node: NodeId) -> bool {
        self.fixed.nodes.get(node.index()).is_some_and(|node| node.flags.has(Flags::MUTED))
    }

    /// The definitions.
    #[inline(always)]
    pub fn defs(&self) -> &Defs {
        self.fixed.defs
    }

    /// Writes `val` to what `steps` lead to from `node`, if that is in a row that the game has written before.
    #[inline(always)]
    pub fn poke(&mut self, mut node: NodeId, steps: &[Step], val: Val) -> bool {
        for (index, step) in steps.iter().enumerate() {
            let Some(holder) = self.fixed.nodes.get(node.index()).filter(|node| node.flags.has(Flags::OWN_ROW)) else {
                break;
            };
            let Some(slot) = self.fixed.position(holder, *step).map(|pos| (holder.row + pos) as usize) else { break };
            let (old, is_dirty) = (self.slots[slot], holder.flags.only(READY.or(Flags::WATCHED)) == READY);
            match steps[index + 1..] {
                [] => return is_dirty && self.poke_slot(slot, val),
                [last] if old.is_vector() => {
                    return is_dirty
                        && last
                            .lane()
                            .zip(val.to_number())
                            .is_some_and(|(lane, number)| self.poke_lane(slot, lane, number));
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

impl Tree {
    /// Borrows the tree for plain reads and writes.
    #[inline(always)]
    pub fn hot(&mut self) -> Hot<'_> {
        let state = &mut self.state;
        let fixed = Fixed { nodes: &state.nodes, defs: &self.defs, tables: &state.tables, ropes: &state.ropes };
        Hot { slots: &mut state.rows.slots, fixed }
    }

    /// The value that `steps` lead to from `node`, if it can be had without making anything.
    #[inline(always)]
    pub fn peek(&self, node: NodeId, steps: &[Step]) -> Option<Val> {
        let state = &self.state;
        let fixed = Fixed { nodes: &state.nodes, defs: &self.defs, tables: &state.tables, ropes: &state.ropes };
        fixed.value(fixed.walk(&state.rows.slots, Val::object(node).retagged(Tag::STRONG), steps)?)
    }

    /// The shape of the object `node` and its first slot, if it has a row of its own that [`Hot`] may use.
    /// They hold until anything but a `Hot` changes the tree. With `writes`, the row is readied to be written.
    #[inline(always)]
    pub fn row(&mut self, node: NodeId, writes: bool) -> Option<(u32, usize)> {
        let Node { flags, shape, row, .. } = self[node];
        let (needed, unwanted) =
            if writes { (READY, Flags::LIST.or(Flags::WATCHED)) } else { (Flags::OWN_ROW, Flags::LIST) };
        if flags.only(needed.or(unwanted)) == needed {
            return Some((shape, row as usize));
        }
        if writes { self.ready_row(node) } else { None }
    }

    #[cold]
    fn ready_row(&mut self, node: NodeId) -> Option<(u32, usize)> {
        let flags = self[node].flags;
        if flags.has(Flags::LIST.or(Flags::LARGE)) || !flags.has(Flags::OWN_ROW) && self.len(node) > EAGER_ROW {
            return None;
        }
        self.own(node).ok()?;
        self.mark_dirty(node);
        Some((self[node].shape, self[node].row as usize))
    }
}

impl Defs {
    /// The slot that `key` has in objects of `shape`.
    pub fn slot_in_shape(&self, shape: u32, key: Key) -> Option<u32> {
        self.store.shapes.find(shape, key)
    }
}
