//! Rows of values that a layer keeps from one entry to a later one: a waiting method's registers, a call's arguments.

use super::{Flags, NodeId, Tree};
use crate::{Result, Val};

/// A counted row of values. It keeps the objects in it readable, and keeps those with no parent from being removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PackId(pub(crate) u32);

#[derive(Clone, Copy, Default)]
pub(super) struct Pack {
    row: u32,
    len: u32,
    /// `None` while the entry is free.
    pub count: Option<u32>,
    /// The object whose method, job or call this is for. An object cannot keep itself from being removed.
    owner: NodeId,
    /// The list whose changes this follows, if it is a cursor.
    pub follows: Option<u32>,
}

impl Pack {
    /// Where its values are among the rows' slots.
    pub fn slots(&self) -> std::ops::Range<usize> {
        self.row as usize..(self.row + self.len) as usize
    }
}

impl Tree {
    /// A new pack. It is freed when the entry ends, unless it has been retained or put in another.
    pub fn new_pack(&mut self, owner: NodeId, vals: &[Val]) -> Result<PackId> {
        let pack = self.kept_pack(owner, vals)?;
        self.release(Val::pack(pack));
        Ok(pack)
    }

    /// A new pack that has been retained once.
    pub fn kept_pack(&mut self, owner: NodeId, vals: &[Val]) -> Result<PackId> {
        self.reserve(size_of::<Pack>() + size_of_val(vals))?;
        let (row, len) = (self.state.rows.allocate(vals.len() as u32), vals.len() as u32);
        for (slot, val) in (row as usize..).zip(vals) {
            self.state.rows.slots[slot] = self.keep(owner, *val);
        }
        Ok(PackId(self.state.packs.insert(Pack { row, len, count: Some(1), owner, follows: None })))
    }

    /// The values in a pack.
    #[inline]
    pub fn pack(&self, pack: PackId) -> &[Val] {
        let pack = &self.state.packs[pack.0];
        self.state.rows.get(pack.row, pack.len)
    }

    /// Replaces a value in a pack.
    pub fn set_in_pack(&mut self, pack: PackId, index: usize, val: Val) {
        let Pack { row, len, owner, .. } = self.state.packs[pack.0];
        let kept = self.keep(owner, val);
        let old = std::mem::replace(&mut self.state.rows.get_mut(row, len)[index], kept);
        self.let_go(old);
    }

    /// Adds a value at the end of a pack.
    pub fn push_in_pack(&mut self, pack: PackId, val: Val) -> Result<()> {
        self.reserve(2 * size_of::<Val>())?;
        let kept = self.keep(self.state.packs[pack.0].owner, val);
        self.append(pack, kept);
        Ok(())
    }

    /// The same for a load, which knows whether the value was pinned.
    pub(super) fn push_as_it_was(&mut self, pack: PackId, val: Val, pins: bool) -> Result<()> {
        self.reserve(2 * size_of::<Val>())?;
        let kept = self.keep(val.to_node().filter(|_| !pins).unwrap_or_default(), val);
        self.append(pack, kept);
        Ok(())
    }

    fn append(&mut self, pack: PackId, kept: Val) {
        let Pack { row, len, .. } = self.state.packs[pack.0];
        let row = self.state.rows.resize(row, len, len + 1);
        self.state.rows.slots[(row + len) as usize] = kept;
        (self.state.packs[pack.0].row, self.state.packs[pack.0].len) = (row, len + 1);
    }

    /// The object that a pack is for, if that exists, and whether the pack is a cursor in a list.
    pub(super) fn pack_keeper(&self, pack: PackId) -> (Option<NodeId>, bool) {
        let Pack { owner, follows, .. } = self.state.packs[pack.0];
        (self.exists(owner).then_some(owner), follows.is_some())
    }

    /// Takes the last value out of a pack.
    pub fn pop_from_pack(&mut self, pack: PackId) -> Option<Val> {
        let (Pack { row, len, .. }, val) = (self.state.packs[pack.0], *self.pack(pack).last()?);
        self.state.packs[pack.0].row = self.state.rows.resize(row, len, len - 1);
        self.state.packs[pack.0].len -= 1;
        self.let_go(val);
        Some(val)
    }

    /// Frees a pack that only one register has, without waiting for the entry to end.
    pub fn discard_pack(&mut self, pack: PackId) {
        if self.state.packs[pack.0].count == Some(0) {
            self.state.garbage.pop_if(|last| last.to_pack() == Some(pack));
            self.free_pack(pack);
        }
    }

    pub(super) fn free_pack(&mut self, id: PackId) {
        let Pack { row, len, follows, .. } = self.state.packs.remove(id.0);
        (row..row + len).for_each(|slot| self.let_go(self.state.rows.slots[slot as usize]));
        self.state.rows.free(row, len);
        if let Some(list) = follows {
            self.stop_following(list, id);
        }
    }

    /// Counts `val` for a pack. An object comes back marked as written if it was pinned.
    #[inline]
    fn keep(&mut self, owner: NodeId, val: Val) -> Val {
        let val = val.unmarked();
        let Some(node) = val.to_node() else {
            self.retain(val);
            return val;
        };
        self.hold(node);
        let is_own = || {
            self.parent(node).is_none()
                && owner.generation != 0
                && self.exists(owner)
                && self.outwards(owner).any(|outer| outer == node)
        };
        if node == owner || is_own() {
            return val;
        }
        self.pin(node);
        val.written()
    }

    #[inline]
    fn let_go(&mut self, val: Val) {
        let Some(node) = val.to_node() else { return self.release(val) };
        if val.is_written() {
            self.unpin(node);
        }
        self.unhold(node);
    }

    fn pin(&mut self, node: NodeId) {
        if self.state.pins.len() <= node.index() {
            self.state.pins.resize(node.index() + 1, 0);
        }
        self.state.pins[node.index()] += 1;
    }

    fn unpin(&mut self, node: NodeId) {
        self.state.pins[node.index()] -= 1;
        if self.state.pins[node.index()] == 0 && self.parent(node).is_none() {
            self.state.orphans.push(node);
        }
    }

    /// Whether `node` has no parent and nothing that keeps it from being removed.
    pub(crate) fn is_abandoned(&self, node: NodeId) -> bool {
        self.exists(node)
            && node != NodeId::ROOT
            && self.parent(node).is_none()
            && !self[node].flags.has(Flags::STOPPING.or(Flags::HOST_OWNED))
            && self.state.pins.get(node.index()).is_none_or(|pins| *pins == 0)
    }

    /// If `val` is an object with no parent, keeps it for the host until [`Tree::end_loans`].
    #[inline]
    pub fn lend(&mut self, val: Val) {
        if let Some(node) = val.to_node().filter(|node| self.is_abandoned(*node)) {
            self.lend_again(node);
        }
    }

    /// What has been lent, in order.
    pub fn lent(&self) -> &[NodeId] {
        &self.state.lent
    }

    /// Lends `node`, which exists, wherever it has been put since it was first lent.
    pub fn lend_again(&mut self, node: NodeId) {
        self.hold(node);
        self.pin(node);
        self.state.lent.push(node);
    }

    /// Lets go of all that was lent.
    pub fn end_loans(&mut self) {
        for index in 0..self.state.lent.len() {
            self.let_go(Val::object(self.state.lent[index]).written());
        }
        self.state.lent.clear();
    }
}
