//! Storing values, and adding, moving and taking away members. Each checks first, so an error changes nothing.

use super::cursor::Change;
use super::node::NO_PARENT;
use super::table::MEMBER_BYTES;
use super::{Flags, Loc, NodeId, Tree};
use crate::defs::collision;
use crate::key::known;
use crate::{Error, ErrorKind, Result, Step, Tag, Val, World};

/// A member's name or an item's index that is only known at run time.
#[derive(Clone, Copy)]
pub struct Name {
    /// What it names.
    pub step: Step,
    /// The string or the number.
    pub val: Val,
}

impl Tree {
    /// `val` as a name in `holder`: a string, or a whole number, which in an object stands for its digits.
    pub fn name(&mut self, holder: Val, val: Val) -> Result<Name> {
        if let Some(text) = self.text(val) {
            return Ok(Name { step: Step::named(text), val });
        }
        let index = self.whole(val).map_err(|_| self.wrong_kind("a name or an index", val))?;
        if holder.to_node().is_some_and(|node| self[node].flags.has(Flags::LIST)) {
            return Ok(Name { step: Step::item(index.try_into().unwrap_or(Step::NO_INDEX)), val });
        }
        let digits = self.string(&index.to_string())?;
        self.name(holder, digits)
    }

    /// The int that `val` is, or the float if it has no fraction.
    #[inline]
    pub fn whole(&self, val: Val) -> Result<i64> {
        match val.tag() {
            Tag::INT => Ok(val.as_int()),
            Tag::FLOAT if val.as_float().fract() == 0.0 && val.as_float().abs() < 9.2e18 => Ok(val.as_float() as i64),
            _ => Err(self.wrong_kind("a whole number", val)),
        }
    }

    /// The error for a name that `node` lacks.
    #[cold]
    pub fn missing_name(&self, node: NodeId, name: Name) -> Error {
        let mut text = String::new();
        self.show(name.val, &mut text);
        self.missing(node, &text)
    }

    /// The node that storing `val` moves, if it is one with no parent.
    #[inline]
    pub(super) fn moves(&self, val: Val) -> Option<NodeId> {
        let is_free = |node: &NodeId| self[*node].parent == NO_PARENT && !self[*node].flags.has(Flags::STOPPING);
        val.to_node().filter(|node| is_free(node) && *node != NodeId::ROOT)
    }

    /// Fails if `val` cannot be stored in `holder`. Otherwise gives `holder` slots of its own.
    #[inline(always)]
    fn admit(&mut self, holder: NodeId, val: Val) -> Result<()> {
        if let Some(node) = self.moves(val) {
            let (mut depth, mut top) = (1, holder.index());
            while self.state.nodes[top].parent != NO_PARENT {
                (depth, top) = (depth + 1, self.state.nodes[top].parent as usize);
            }
            if top == node.index() {
                return Err(Error::new(ErrorKind::Invalid, "an object cannot be stored inside itself")
                    .with_help("give it a parent first, and it is stored as a weak reference"));
            }
            // `ROOT` and `DOCS` are no levels of the game's own.
            let room = self.defs.limits.nesting + 2;
            let bound = self[node].flags.height();
            if (bound == Flags::TALL || depth + 1 + bound > room) && depth + 1 + self.measure_height(node) > room {
                return Err(self.defs.limits.nesting_error());
            }
        }
        self.reserve(MEMBER_BYTES)?;
        self.own(holder)
    }

    /// The levels from `node` down to the deepest object that the game stored under it.
    #[cold]
    pub(super) fn measure_height(&mut self, node: NodeId) -> u32 {
        let mut height = 0;
        self.each_child(node, |tree, child| {
            let under = tree.measure_height(child);
            if under > 0 || tree[child].flags.has(Flags::MADE.or(Flags::MOVED)) {
                height = height.max(under + 1);
            }
        });
        self[node].flags.set_height(height);
        height
    }

    /// What a slot of `holder` holds for `val`, counted. This is where ownership is decided.
    #[inline(always)]
    fn stored(&mut self, holder: NodeId, val: Val) -> Val {
        self.mark_dirty(holder);
        if let Some(node) = self.moves(val) {
            self[node].parent = holder.index;
            self.note_new_parent(node);
            self[node].flags.clear(Flags::HOST_OWNED);
            let (mut outer, mut height) = (holder.index, self[node].flags.height() + 1);
            while let Some(node) = self.state.nodes.get_mut(outer as usize).filter(|node| node.flags.height() < height)
            {
                node.flags.set_height(height);
                (outer, height) = (node.parent, height + 1);
            }
            return Val::object(node).retagged(Tag::CHILD);
        }
        let val = match val.to_node() {
            Some(node) if self[node].flags.has(Flags::REMOVED) => Val::NULL,
            // A slot owns its native value, since a write to a field changes that in place.
            _ => self.detached(val),
        };
        self.retain(val);
        val
    }

    pub(super) fn guard(&self, loc: Loc) -> Result<()> {
        let is_fixed = loc.node == NodeId::ROOT && [known::DOCS, known::TIME].contains(&self.step_at(loc).key);
        if is_fixed || self.raw(loc).tag() == Tag::GAUGE {
            return Err(Error::new(ErrorKind::Invalid, format!("{} is read-only", self.describe_slot(loc))));
        }
        self.guard_states(loc, self.raw(loc))
    }

    /// Readies a list for its items to change their indices, after which the definition no longer says which is which.
    fn will_shift(&mut self, list: NodeId) -> Result<()> {
        if !self[list].flags.has(Flags::SHIFTED) {
            let defined = self.defs.store.len(self[list].def).min(self.len(list));
            (0..defined).try_for_each(|pos| self.child(Loc { node: list, pos }).map(drop))?;
            self.each_child(list, Self::note_move);
            self.mark_dirty(list);
            self[list].flags.set(Flags::SHIFTED.or(Flags::RESHAPED));
        }
        Ok(())
    }

    /// Takes a slot away. A child in it has been stopped, or is being taken.
    fn close_up(&mut self, loc: Loc) -> Result<Val> {
        self.own(loc.node)?;
        if self[loc.node].flags.has(Flags::LIST) {
            if loc.pos + 1 < self.len(loc.node) {
                self.will_shift(loc.node)?;
            }
            self.tell_cursors(loc.node, Change::Removed(loc.pos.into()))?;
        }
        let old = self.raw(loc);
        if old.is_native() {
            self.lose_resource(loc);
        }
        if self[loc.node].flags.has(Flags::LIST) {
            self.shift_resources(loc.node, Change::Removed(loc.pos.into()));
        }
        self.unlink(old);
        self.remove_slot(loc);
        self.mark_dirty(loc.node);
        self[loc.node].flags.set(Flags::RESHAPED);
        Ok(old)
    }

    /// Sorts a list. `order` has, for each new index, the old one.
    pub fn reorder(&mut self, list: NodeId, order: &[u32]) -> Result<()> {
        self.own(list)?;
        self.will_shift(list)?;
        let mut new_indices = vec![0; order.len()];
        (0..).zip(order).for_each(|(new, old)| new_indices[*old as usize] = new);
        self.tell_cursors(list, Change::Reordered(&new_indices))?;
        self.shift_resources(list, Change::Reordered(&new_indices));
        let items: Vec<Val> = order.iter().map(|pos| self.raw(Loc { node: list, pos: *pos })).collect();
        (0..).zip(items).for_each(|(pos, val)| self.set_raw(Loc { node: list, pos }, val));
        self.mark_dirty(list);
        self[list].flags.set(Flags::RESHAPED);
        Ok(())
    }

    /// Detaches `node` from its parent without stopping it. It is removed when the entry ends, unless it is kept.
    pub fn take(&mut self, node: NodeId) -> Result<()> {
        if node == NodeId::ROOT {
            return Err(Error::new(ErrorKind::Invalid, "`ROOT` cannot be taken"));
        }
        let stays = self[node].flags.has(Flags::DOOMED.or(Flags::REMOVED)) || self.is_half_stopped(node);
        let Some(loc) = self.loc_of(node).filter(|_| !stays) else { return Ok(()) };
        self.guard(loc)?;
        self.restart_idle_parts(node);
        if self[loc.node].flags.has(Flags::LIST) {
            self.close_up(loc)?;
        } else {
            let old = self.raw(loc);
            self.unlink(old);
            self.mark_dirty(loc.node);
            self.set_raw(loc, Val::NULL.written_over(old));
        }
        if self.outwards(loc.node).any(|outer| self[outer].flags.has(Flags::UNBOUND)) {
            self[node].flags.set(Flags::UNBOUND);
        }
        self.spare(node);
        self.update_muted(node);
        self.orphan(node);
        Ok(())
    }

    /// A name that `node` lacks, and that no earlier call has given.
    pub fn fresh_name(&mut self, node: NodeId) -> Result<Name> {
        loop {
            self.state.last_fresh_key += 1;
            let name = format!("#{}", self.state.last_fresh_key);
            if self.own_slot(node, Step::named(&name)).is_none() {
                return Ok(Name { step: Step::named(&name), val: self.string(&name)? });
            }
        }
    }
}

impl World {
    /// Replaces what a slot holds, whatever its kind. With `opens`, null lets the member take any kind from now on.
    pub(super) fn store(&mut self, loc: Loc, val: Val, opens: bool) -> Result<()> {
        let old = self.tree.settled(loc);
        if old.tag() == Tag::CHILD && val.to_node() == Some(old.as_node()) {
            return Ok(());
        }
        self.tree.guard(loc)?;
        self.tree.guard_new_member(loc.node, val)?;
        self.tree.admit(loc.node, val)?;
        // `deinit` runs here, and could otherwise sweep a string that only this function has.
        self.tree.retain(val);
        let vacated = self.vacate(loc);
        self.tree.release(val);
        let loc =
            vacated?.ok_or_else(|| Error::new(ErrorKind::NotFound, "`deinit` deleted the member being written"))?;
        if !old.is_inert() {
            self.tree.admit(loc.node, val)?;
        }
        let old = self.tree.raw(loc);
        self.tree.unlink(old);
        // What is being replaced has no parent for a moment, but is stopping, so it cannot move back in.
        let new = self.tree.stored(loc.node, val);
        self.tree.set_raw(loc, new.written_over(if opens && val.tag() == Tag::NULL { Val::OPEN_NULL } else { old }));
        self.tree.discard(old);
        if old.is_native() || new.is_native() {
            self.renew_resource(loc);
        }
        self.arrive(loc.node, new);
        Ok(())
    }

    #[inline(never)]
    fn renew_resource(&mut self, loc: Loc) {
        self.tree.renew_resource(loc);
        self.settle_resources();
    }

    #[inline]
    fn arrive(&mut self, holder: NodeId, new: Val) {
        if new.tag() != Tag::CHILD {
            return;
        }
        let node = new.as_node();
        if self.tree[node].flags.has(Flags::UNBOUND) {
            self.tree.bind_all(node);
        }
        if self.tree[holder].flags.has(Flags::MUTED) {
            self.tree.update_muted(node);
        }
        if self.tree[holder].flags.has(Flags::STOPPING) {
            self.share_fate(holder, node);
        }
    }

    /// Sets a member of `node`, adding it or changing its kind if need be, or replaces an item.
    pub fn put(&mut self, node: NodeId, name: Name, val: Val) -> Result<()> {
        let tree = &mut self.tree;
        let loc = tree.named_slot(node, name.step)?;
        let known = match tree.own_slot(node, name.step) {
            Some(loc) => tree.text(tree.name_at(loc)),
            None => tree.defs.name(name.step.key),
        };
        if let Some((text, known)) = tree.text(name.val).zip(known).filter(|(text, known)| text != known) {
            return Err(collision(text, known));
        }
        match loc {
            Some(loc) => self.store(loc, val, true),
            None if tree[node].flags.has(Flags::LIST) => Err(tree.missing_name(node, name)),
            None => {
                tree.guard_new_member(node, val)?;
                tree.admit(node, val)?;
                let new = tree.stored(node, val);
                tree.add_slot(node, name.step.key, name.val, first_written(new, val));
                tree[node].flags.set(Flags::RESHAPED);
                if let Some(loc) = new.is_native().then(|| tree.own_slot(node, name.step)).flatten() {
                    self.renew_resource(loc);
                }
                self.arrive(node, new);
                Ok(())
            }
        }
    }

    /// Sets a member of the object `node` to `val`. An object is stored as a weak reference, even if it has no parent.
    pub fn put_without_moving(&mut self, node: NodeId, name: Name, val: Val) -> Result<()> {
        let Some(target) = self.tree.moves(val) else { return self.put(node, name, val) };
        self.put(node, name, Val::NULL)?;
        if let Some(loc) = self.tree.own_slot(node, name.step) {
            self.tree.set_raw(loc, Val::object(target).written_over(Val::OPEN_NULL));
        }
        Ok(())
    }

    /// Inserts an item in `list`, before the one at `index` or at the end.
    #[inline]
    pub fn insert(&mut self, list: NodeId, index: i64, val: Val) -> Result<()> {
        let len = self.tree[list].shape;
        if !(0..=i64::from(len)).contains(&index) {
            return Err(self.tree.missing(list, &index.to_string()));
        }
        let tree = &mut self.tree;
        tree.admit(list, val)?;
        if index < len.into() {
            tree.will_shift(list)?;
            tree.tell_cursors(list, Change::Inserted(index))?;
            tree.shift_resources(list, Change::Inserted(index));
        }
        let new = tree.stored(list, val);
        tree.insert_slot(list, index as u32, first_written(new, val));
        tree[list].flags.set(Flags::RESHAPED);
        if new.is_native() {
            self.renew_resource(Loc { node: list, pos: index as u32 });
        }
        self.arrive(list, new);
        Ok(())
    }

    /// Adds `val` at the end of a list, or to an object under a fresh key.
    #[inline]
    pub fn add(&mut self, node: NodeId, val: Val) -> Result<()> {
        if self.tree[node].flags.has(Flags::LIST) {
            return self.insert(node, self.tree[node].shape.into(), val);
        }
        self.tree.admit(node, val)?;
        let name = self.tree.fresh_name(node)?;
        self.put(node, name, val)
    }

    /// Deletes a member or an item.
    pub fn delete(&mut self, node: NodeId, name: Name) -> Result<()> {
        let loc = self.tree.named_slot(node, name.step)?.ok_or_else(|| self.tree.missing_name(node, name))?;
        self.delete_at(loc)
    }

    fn delete_at(&mut self, loc: Loc) -> Result<()> {
        self.tree.settled(loc);
        self.tree.guard(loc)?;
        // What could run out of memory comes before anything is stopped.
        self.tree.own(loc.node)?;
        if self.tree[loc.node].flags.has(Flags::LIST) && loc.pos + 1 < self.tree.len(loc.node) {
            self.tree.will_shift(loc.node)?;
        }
        if let Some(loc) = self.vacate(loc)? {
            let step = self.tree.step_at(loc);
            let old = self.tree.close_up(loc)?;
            self.tree.bury(loc.node, step, old);
            self.settle_resources();
        }
        Ok(())
    }

    /// Stops `node`, and deletes it from its parent. Does nothing if it is being removed or has been.
    pub fn destroy(&mut self, node: NodeId) -> Result<()> {
        if node == NodeId::ROOT {
            return Err(Error::new(ErrorKind::Invalid, "`ROOT` cannot be destroyed"));
        }
        if self.tree[node].flags.has(Flags::STOPPING) {
            return Ok(());
        }
        match self.tree.loc_of(node) {
            Some(loc) => self.delete_at(loc),
            None => {
                self.stop(node);
                self.tree.discard(Val::object(node).retagged(Tag::CHILD));
                Ok(())
            }
        }
    }
}

/// `new`, which was stored for `val`, as a slot begins with it.
#[inline]
fn first_written(new: Val, val: Val) -> Val {
    new.written_over(Val::null(val.tag() == Tag::NULL))
}
