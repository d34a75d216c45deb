//! Counting what keeps strings, native values, packs and removed objects in memory, and freeing what nothing does.
//!
//! Only slots and packs count. Registers need not: during an entry no object is freed, and a sweep spares the strings and
//! native values that are on the stack.

use hashbrown::HashSet;

use super::text::STRING_BYTES;
use super::{Flags, NodeId, PackId, Tree};
use crate::{Handle, Tag, Val};

/// A script may make this much garbage in one entry before any is freed.
const SWEEP_BYTES: usize = 4 << 20;

impl Tree {
    fn count(&mut self, val: Val) -> Option<&mut u32> {
        match val.tag() {
            Tag::STRING => self.state.strings.get_mut(val.id())?.as_mut().map(|string| &mut string.count),
            Tag::NATIVE => self.state.natives.count(val),
            Tag::PACK => self.state.packs.get_mut(val.id())?.count.as_mut(),
            _ => None,
        }
    }

    /// Counts one more holder of `val`. A plain object is not counted: in a slot it is a weak reference.
    #[inline]
    pub fn retain(&mut self, val: Val) {
        if val.is_inert() {
            return;
        }
        if matches!(val.tag(), Tag::STRONG | Tag::STRONG_MEMBER) {
            self.hold(val.as_node());
        } else if let Some(count) = self.count(val) {
            *count += 1;
        }
    }

    /// Undoes a [`Tree::retain`]. What is left with no holder is freed when the entry ends.
    #[inline]
    pub fn release(&mut self, val: Val) {
        if val.is_inert() {
            return;
        }
        if matches!(val.tag(), Tag::STRONG | Tag::STRONG_MEMBER) {
            self.unhold(val.as_node());
        } else if let Some(count) = self.count(val) {
            *count -= 1;
            if *count == 0 {
                self.state.garbage.push(val);
            }
        }
    }

    /// Keeps `node`, and all the removed tree that it is or may become part of, readable.
    pub(crate) fn hold(&mut self, mut node: NodeId) {
        loop {
            self[node].holds += 1;
            match self.parent(node) {
                Some(parent) if self[node].holds == 1 && self[node].flags.has(Flags::REMOVED) => node = parent,
                _ => return,
            }
        }
    }

    pub(crate) fn unhold(&mut self, mut node: NodeId) {
        // The collector frees the members of a cycle one after another, while they still hold each other.
        while self.exists(node) {
            self[node].holds -= 1;
            if !self[node].flags.has(Flags::REMOVED) {
                return;
            }
            if self[node].holds > 0 {
                return self.suspect(node);
            }
            match self.parent(node) {
                Some(parent) => node = parent,
                None => return self.state.garbage.push(Val::object(node)),
            }
        }
    }

    /// The removed `node` has lost a holder, and those that are left may all be in the same object.
    fn suspect(&mut self, node: NodeId) {
        let top = self.outwards(node).last().unwrap_or(node);
        if self[top].flags.has(Flags::SELF_HELD) {
            self[top].flags.clear(Flags::SELF_HELD);
            self.state.garbage.push(Val::object(top));
        }
    }

    pub(crate) fn hold_for_host(&mut self, handle: Handle, node: NodeId) {
        self.state.host_holds.insert(handle, node);
        *self.state.host_held.get_or_insert_with(node, || 0) += 1;
        self.hold(node);
    }

    pub(crate) fn unhold_for_host(&mut self, handle: Handle) {
        let Some(node) = self.state.host_holds.remove(&handle) else { return };
        if let Some(count @ 2..) = self.state.host_held.remove(&node) {
            self.state.host_held.insert(node, count - 1);
        }
        self.unhold(node);
    }

    /// Undoes the host's holds that a snapshot brought back. The host's retains are not game state.
    pub(crate) fn drop_host_holds(&mut self) {
        self.state.host_held = Default::default();
        std::mem::take(&mut self.state.host_holds).iter().for_each(|(_, node)| self.unhold(*node));
    }

    pub(crate) fn is_held_by_host(&self, node: NodeId) -> bool {
        self.state.host_held.contains_key(&node)
    }

    /// The host gives up a node that it made or took.
    pub(crate) fn disown(&mut self, node: NodeId) {
        self[node].flags.clear(Flags::HOST_OWNED);
        self.orphan(node);
    }

    /// Whether an entry that ends has anything to remove or free.
    #[inline(always)]
    pub(crate) fn has_garbage(&self) -> bool {
        !self.state.garbage.is_empty() | !self.state.orphans.is_empty()
    }

    pub(crate) fn free_garbage(&mut self) {
        while let Some(val) = self.state.garbage.pop() {
            match val.to_node() {
                Some(node) if self.exists(node) && self.parent(node).is_none() => {
                    if self[node].holds == 0 || self.only_holds_itself(node) {
                        self.free_node(node);
                    }
                }
                Some(_) => {}
                None => self.free_if_unheld(val),
            }
        }
        self.unswept = 0;
    }

    fn free_if_unheld(&mut self, val: Val) {
        if self.count(val).is_none_or(|count| *count > 0) {
            return;
        }
        match val.tag() {
            Tag::STRING => {
                let freed = self.state.strings.remove(val.id());
                self.refund(freed.map_or(0, |string| string.text.len() + STRING_BYTES));
            }
            Tag::NATIVE => self.state.natives.remove(val),
            _ => self.free_pack(PackId(val.id())),
        }
    }

    /// Frees, in mid-entry, the strings and native values that no slot, pack or register has, if there are many.
    #[inline]
    pub fn sweep(&mut self, registers: &[Val]) {
        if self.unswept > SWEEP_BYTES {
            self.sweep_now(registers);
        }
    }

    #[cold]
    fn sweep_now(&mut self, registers: &[Val]) {
        let is_swept = |val: &Val| matches!(val.tag(), Tag::STRING | Tag::NATIVE);
        let identity = |val: &Val| (val.tag() == Tag::STRING, val.aux(), val.id());
        let in_use: HashSet<_> = registers.iter().filter(|val| is_swept(val)).map(identity).collect();
        let mut garbage = std::mem::take(&mut self.state.garbage);
        garbage.retain(|val| {
            let frees = is_swept(val) && !in_use.contains(&identity(val));
            if frees {
                self.free_if_unheld(*val);
            }
            !frees
        });
        self.state.garbage = garbage;
        self.unswept = 0;
    }

    /// Frees a removed node and all that is in it.
    pub(super) fn free_node(&mut self, node: NodeId) {
        let flags = self[node].flags;
        if self.has_slots(node) {
            self.each_own_slot(node, |tree, val| match val.tag() {
                Tag::CHILD => tree.free_node(val.as_node()),
                _ => tree.release(val),
            });
            self.free_slots(node);
        }
        let state = &mut self.state;
        if let Some(origin) = flags.has(Flags::MOVED).then(|| state.origins.remove(&node.index)).flatten() {
            state.moved.remove(&origin);
        }
        if let Some(id) = flags.has(Flags::HAS_ID).then(|| state.ids.remove(&node.index)).flatten() {
            state.by_id.remove(&id);
        }
        if let Some(annex) = flags.has(Flags::HAS_ANNEX).then(|| state.annexes.remove(&node.index)).flatten() {
            self.free_node(annex);
        }
        self[node].generation = 0;
        self.state.free_nodes.push(node.index);
    }
}
