//! How an object leaves the tree: it is stopped in place, detached, marked as removed, and freed once nothing holds it.

use super::node::NO_PARENT;
use super::{Flags, Loc, NodeId, Tree};
use crate::{Result, Step, Tag, Val, World};

impl World {
    /// Stops the child in a slot, if it has one. That runs scripts, so this returns where the slot is now, if anywhere.
    #[inline]
    pub(super) fn vacate(&mut self, mut loc: Loc) -> Result<Option<Loc>> {
        loop {
            // A part that has no node has nothing to stop. But a file may yet point at one that is the files' own.
            // And a replay needs the node of one that the recorded host had looked at, and retains before it is freed.
            let old = self.tree.settled(loc);
            let needs_node =
                old.tag() == Tag::CHILD || self.tree[loc.node].flags.has(Flags::STATIC) || self.tree.roster.is_some();
            let child = if needs_node { self.tree.child(loc)? } else { None };
            let Some(child) = child.filter(|child| !self.tree[*child].flags.has(Flags::STOPPING)) else {
                return Ok(Some(loc));
            };
            let step = self.tree.step_at(loc);
            self.stop(child);
            if self.tree.parent(child) == Some(loc.node) {
                return Ok(self.tree.loc_of(child));
            }
            match self.tree.own_slot(loc.node, Step::member(step.key)) {
                Some(refilled) => loc = refilled,
                None => return Ok(None),
            }
        }
    }

    pub(super) fn stop(&mut self, node: NodeId) {
        self.tree[node].flags.set(Flags::DOOMED);
        self.tree.mark_stopping(node);
        (self.on_stop)(self, node);
    }

    /// `node` has been moved into `holder`, which is being removed or has been.
    #[cold]
    pub(super) fn share_fate(&mut self, holder: NodeId, node: NodeId) {
        self.stop(node);
        if self.tree[holder].flags.has(Flags::REMOVED) && !self.tree[node].flags.has(Flags::REMOVED) {
            self.tree.mark_removed(node);
            if self.tree[node].holds > 0 {
                self.tree.hold(holder);
            }
        } else if !self.tree[node].flags.has(Flags::REMOVED) {
            // It is a stopped part like any other, and so is spared if its holder is.
            self.tree[node].flags.clear(Flags::DOOMED);
        }
    }

    /// Removes the objects that were left with no parent and no keeper, and frees what nothing holds.
    pub(crate) fn remove_abandoned(&mut self) {
        let mut next = 0;
        loop {
            self.settle_resources();
            (self.on_tidy)(self);
            self.tree.free_garbage();
            let Some(&node) = self.tree.state.orphans.get(next) else { return self.tree.state.orphans.clear() };
            next += 1;
            if self.tree.is_abandoned(node) {
                self.stop(node);
                self.tree.discard(Val::object(node).retagged(Tag::CHILD));
            }
        }
    }
}

impl Tree {
    /// Has the parentless `node` removed when the entry ends, unless it is stored or kept by then.
    #[inline]
    pub fn orphan(&mut self, node: NodeId) {
        self.state.orphans.push(node);
    }

    fn mark_stopping(&mut self, node: NodeId) {
        self[node].flags.set(Flags::STOPPING);
        self.each_child(node, Self::mark_stopping);
    }

    /// Whether the stopping of a removed object has begun inside `node`, and not yet come to it.
    pub(super) fn is_half_stopped(&self, node: NodeId) -> bool {
        let is_inside = |inner: &NodeId| self.outwards(*inner).skip(1).any(|outer| outer == node);
        self[node].flags.has(Flags::STOPPING) && self.being_stopped.iter().any(is_inside)
    }

    /// Whether `node` need not have had a node, so that it is only by chance if stopping has come to it.
    fn is_idle_part(&self, node: NodeId) -> bool {
        let own = [Flags::MADE, Flags::MOVED, Flags::DIRTY, Flags::PREFAB, Flags::HEARD, Flags::SCOPED];
        !own.into_iter().any(|flag| self[node].flags.has(flag)) && !self.is_lively(node)
    }

    /// Gives the idle parts at and in `node`, which is about to be taken out of what is being removed, the mark that they
    /// would have if they only now got their nodes.
    pub(super) fn restart_idle_parts(&mut self, node: NodeId) {
        if self[node].flags.has(Flags::STOPPING) {
            let around = self.outwards(node).find(|outer| !self.is_idle_part(*outer));
            let started = around.map_or(Flags::NONE, |around| self[around].flags.only(Flags::STARTED));
            self[node].flags.set(started);
            self.each_child(node, Self::restart_idle_parts);
        }
    }

    /// `node` has been taken out of an object that is being removed, and goes on without it.
    pub(super) fn spare(&mut self, node: NodeId) {
        if self[node].flags.has(Flags::STOPPING) && !self[node].flags.has(Flags::DOOMED) {
            self[node].flags.clear(Flags::STOPPING.or(Flags::CLOSED));
            self.each_child(node, Self::spare);
        }
    }

    fn mark_removed(&mut self, node: NodeId) {
        self[node].flags.set(Flags::REMOVED);
        self.each_child(node, |tree, child| {
            tree.mark_removed(child);
            tree[node].holds += u32::from(tree[child].holds > 0);
        });
    }

    /// If `old` is a child, parts it from its parent. Its slot is about to be overwritten or taken away.
    #[inline]
    pub(super) fn unlink(&mut self, old: Val) {
        let Some(node) = (old.tag() == Tag::CHILD).then(|| old.as_node()) else { return };
        self.note_move(node);
        if let Some(parent) = self.parent(node).filter(|_| self[node].holds > 0 && self[node].flags.has(Flags::REMOVED))
        {
            self.unhold(parent);
        }
        self.note_leaving(node);
        self[node].parent = NO_PARENT;
    }

    /// Lets go of what a slot held. A child, which has been stopped and unlinked, is removed.
    #[inline]
    pub(super) fn discard(&mut self, old: Val) {
        if old.tag() != Tag::CHILD {
            return self.release(old);
        }
        if !self[old.as_node()].flags.has(Flags::REMOVED) {
            self.mark_removed(old.as_node());
        }
        self.state.garbage.push(Val::object(old.as_node()));
    }

    /// The same for a deleted member, which is kept if a strong reference may be bound to it.
    pub(super) fn bury(&mut self, node: NodeId, step: Step, old: Val) {
        let (flags, old) =
            (self[node].flags, if self.is_dead_reference(old) { Val::NULL.marked_like(old) } else { old });
        let is_kept = old.tag() <= Tag::NATIVE
            && !old.is_bound()
            && !flags.has(Flags::LIST)
            && flags.has(Flags::STATIC.or(Flags::AIMED_AT))
            && self.defs.slot(&self.defs.store[self[node].def], step).is_some()
            && self.annex(node).is_none_or(|annex| !self.has_own(annex, step.key));
        if is_kept { self.add_to_annex(node, step.key, old.written()) } else { self.discard(old) }
    }
}
