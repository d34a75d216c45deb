//! Following a short path by the slots in which its keys were last found.
//!
//! A host reads the same few members of many objects, by keys and paths that belong to no world and that threads share.
//! So it is the world that remembers where they are.

use std::cell::Cell;
use std::hint::cold_path;

use super::{Flags, Loc, NodeId, Tree};
use crate::defs::DefFlags;
use crate::{Key, MethodId, Step, Tag, Val};

const ENTRIES: usize = 128;
/// The slot of a key that the shape lacks. From any row, that is past the end of the pool.
const ABSENT: u32 = u32::MAX;
const NO_ROW_OF_MEMBERS: Flags = Flags::LIST.or(Flags::LARGE);

#[derive(Clone, Copy)]
struct Entry {
    key: Key,
    shape: u32,
    slot: u32,
}

/// Recent answers of the shapes. It is kept beside them, and a shape never changes, so none of it goes out of date.
pub(crate) struct RecentSlots {
    /// By the key alone, so that the processor can fetch the slot while it still waits for the shape.
    latest: [Cell<Entry>; ENTRIES],
    /// What those have pushed out, by key and shape.
    earlier: [Cell<Entry>; ENTRIES],
}

impl Default for RecentSlots {
    fn default() -> Self {
        let empty = || [const { Cell::new(Entry { key: Key::from_bits(0), shape: u32::MAX, slot: ABSENT }) }; ENTRIES];
        Self { latest: empty(), earlier: empty() }
    }
}

impl RecentSlots {
    #[inline(always)]
    fn latest(&self, key: Key) -> &Cell<Entry> {
        &self.latest[key.to_bits() as usize % ENTRIES]
    }

    #[inline(always)]
    fn earlier(&self, shape: u32, key: Key) -> &Cell<Entry> {
        &self.earlier[((key.to_bits() >> 32) as u32 ^ shape) as usize % ENTRIES]
    }
}

impl Tree {
    /// The slot of `key` in `shape`, or `ABSENT`. Only without `LEARNS` can there be no answer.
    #[inline(always)]
    fn recent_slot<const LEARNS: bool>(&self, shape: u32, key: Key) -> Option<u32> {
        let latest = self.defs.store.recent.latest(key).get();
        if latest.key == key && latest.shape == shape {
            return Some(latest.slot);
        }
        cold_path();
        let earlier = self.defs.store.recent.earlier(shape, key).get();
        if earlier.key == key && earlier.shape == shape {
            return Some(earlier.slot);
        }
        if LEARNS { Some(self.learn_slot(shape, key)) } else { None }
    }

    #[inline(never)]
    fn learn_slot(&self, shape: u32, key: Key) -> u32 {
        let (recent, slot) = (&self.defs.store.recent, self.defs.store.shapes.find(shape, key).unwrap_or(ABSENT));
        let ousted = recent.latest(key).replace(Entry { key, shape, slot });
        recent.earlier(ousted.shape, ousted.key).set(ousted);
        slot
    }

    /// What `steps` lead to from `node`, as its slot holds it, if the way is only through small objects that it owns.
    ///
    /// Without `LEARNS` it also declines a key that has not been looked up lately, and so calls nothing.
    #[inline(always)]
    pub fn recall<const LEARNS: bool>(&self, node: NodeId, steps: &[Step]) -> Option<Val> {
        let mut steps = steps.iter();
        let (mut node, mut step) = (self.state.nodes.get(node.index())?, steps.next()?);
        // First come the rows that are the game's. Only those can have children with nodes.
        let (mut shape, mut row) = loop {
            if node.flags.only(NO_ROW_OF_MEMBERS.or(Flags::OWN_ROW)) != Flags::OWN_ROW {
                break (!node.flags.has(NO_ROW_OF_MEMBERS)).then_some((node.shape, node.row))?;
            }
            let val = in_row(&self.state.rows.slots, node.row, self.recent_slot::<LEARNS>(node.shape, step.key)?)?;
            let Some(next) = steps.next() else { return Some(*val) };
            step = next;
            match val.tag() {
                Tag::CHILD => node = self.state.nodes.get(val.as_node().index())?,
                Tag::LAZY => break self.defined_object(*val)?,
                _ => return last_lane(*val, step, steps.as_slice()),
            }
        };
        loop {
            let val = in_row(&self.defs.store.vals, row, self.recent_slot::<LEARNS>(shape, step.key)?)?;
            let Some(next) = steps.next() else { return Some(*val) };
            step = next;
            match val.tag() {
                Tag::LAZY => (shape, row) = self.defined_object(*val)?,
                _ => return last_lane(*val, step, steps.as_slice()),
            }
        }
    }

    /// The shape and the row of a child that has no node, unless it is a list.
    #[inline(always)]
    fn defined_object(&self, lazy: Val) -> Option<(u32, u32)> {
        let def = self.defs.store.defs.get(lazy.id() as usize)?;
        (!def.flags.has(DefFlags::LIST)).then_some((def.shape, def.row))
    }

    /// The slot of the small object `node` that has `key`, and what it holds. The outer `None` is for any other node.
    #[inline(always)]
    fn recall_member(&self, node: NodeId, key: Key) -> Option<Option<(Loc, Val)>> {
        let own = self.state.nodes.get(node.index()).filter(|own| !own.flags.has(NO_ROW_OF_MEMBERS))?;
        let pos = self.recent_slot::<true>(own.shape, key)?;
        let vals = if own.flags.has(Flags::OWN_ROW) { &self.state.rows.slots } else { &self.defs.store.vals };
        Some(in_row(vals, own.row, pos).map(|val| (Loc { node, pos }, *val)))
    }

    /// The method `name` of `node`, or that it has no such member, if its own row is enough to say so.
    #[inline(always)]
    pub fn recall_method(&self, node: NodeId, name: Key) -> Option<Option<MethodId>> {
        match self.recall_member(node, name)? {
            Some((_, member)) => member.to_method().map(Some),
            None => (!self.def_flags(node).has(DefFlags::FOLDER.or(DefFlags::HAS_BASES))).then_some(None),
        }
    }

    /// Writes a plain value over one of its kind, if the way there is only through small objects that `node` owns.
    /// Otherwise it has only looked.
    #[inline(always)]
    pub fn write_plainly(&mut self, mut node: NodeId, steps: &[Step], val: Val) -> Option<()> {
        let (last, way) = steps.split_last()?;
        for step in way {
            let (loc, child) = self.recall_member(node, step.key)??;
            node = match child.tag() {
                Tag::CHILD => child.as_node(),
                Tag::LAZY => self.make_child(loc, child.as_def()).ok()?,
                _ => return None,
            };
        }
        let (loc, old) = self.recall_member(node, last.key)?.filter(|(_, old)| old.takes_plainly(val))?;
        self.own(node).ok()?;
        self.mark_dirty(node);
        let slot = self[node].row + loc.pos;
        self.state.rows.slots[slot as usize] = val.written_over(old);
        Some(())
    }
}

#[inline(always)]
fn in_row(vals: &[Val], row: u32, slot: u32) -> Option<&Val> {
    vals.get(usize::try_from(u64::from(row) + u64::from(slot)).ok()?)
}

/// The component of a vector that `step` names, if the path ends there.
#[inline(always)]
fn last_lane(val: Val, step: &Step, further: &[Step]) -> Option<Val> {
    cold_path();
    val.lane(step.lane()?).filter(|_| further.is_empty()).map(|lane| Val::float(lane.into()))
}
