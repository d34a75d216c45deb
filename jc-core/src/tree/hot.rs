//! The reads and writes that need nothing made, run or counted. Whatever they decline takes the general way.

use super::node::is_alive;
use super::rope::Rope;
use super::table::Table;
use super::{Flags, Node, NodeId, Tree};
use crate::flat::Slab;
use crate::{Defs, Key, Step, Tag, Val};

/// A row longer than this is not copied merely because a method may write to it.
const EAGER_ROW: u32 = 64;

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

    /// The value that `steps` lead to from `from`, which is a value that was read.
    #[inline(always)]
    pub fn peek(&self, from: Val, steps: &[Step]) -> Option<Val> {
        let from = if from.tag() == Tag::OBJECT { from.retagged(Tag::STRONG) } else { from };
        self.fixed.value(self.fixed.walk(self.slots, from, steps)?)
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

    /// The value that `steps` lead to from such a slot.
    #[inline(always)]
    pub fn peek_slot(&self, slot: usize, steps: &[Step]) -> Option<Val> {
        self.fixed.value(self.fixed.walk(self.slots, self.raw(slot)?, steps)?)
    }

    /// Writes `val` to such a slot, if it is plain and of the slot's kind.
    #[inline(always)]
    pub fn poke_slot(&mut self, slot: usize, val: Val) -> bool {
        match self.slots.get_mut(slot) {
            Some(old) if old.tag() == val.tag() && val.is_inert() || old.is_number() && val.is_number() => {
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

    /// The shape and first slot of `node`, if its row is ready to be written and none of its events is heard.
    #[inline(always)]
    pub fn quiet_row(&self, node: NodeId) -> Option<(u32, usize)> {
        const READY: Flags = Flags::OWN_ROW.or(Flags::DIRTY);
        let node = self.fixed.nodes.get(node.index())?;
        (node.flags.only(READY.or(Flags::LIST).or(Flags::HEARD)) == READY).then_some((node.shape, node.row as usize))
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
            let (old, is_dirty) = (self.slots[slot], holder.flags.has(Flags::DIRTY));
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
        let needed = if writes { Flags::OWN_ROW.or(Flags::DIRTY) } else { Flags::OWN_ROW };
        if flags.only(needed.or(Flags::LIST)) == needed {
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
